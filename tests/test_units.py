"""Runs the cmocka programs of tests/unit."""

import subprocess

import pytest
from program import BUILD, ROOT


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/unit").glob("*.c")))
def test_unit_program(name):
    subprocess.run([BUILD / "tests" / "unit" / name], check=True)
