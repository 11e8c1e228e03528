import pytest
from program import Program


@pytest.fixture
def sortbench(tmp_path):
    """The built program, run in a folder of its own with a store of its own."""
    return Program(tmp_path)
