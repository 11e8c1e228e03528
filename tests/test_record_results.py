"""scripts/record-results, with its sweeps cut down to what the CPU does in a moment."""

import csv
import os
import subprocess

import pytest
from program import EXECUTABLE, ONE_SAMPLE, ROOT, plugin

pytestmark = pytest.mark.unsanitized

SMALL = ("--rows", "1", "--n", "256,1024", "--inner", "1", *ONE_SAMPLE)


def record(folder, *words):
    return subprocess.run(
        [ROOT / "scripts" / "record-results", "card", *words],
        cwd=folder,
        env={**os.environ, "PATH": f"{EXECUTABLE.parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        check=False,
    )


def rows_of(folder, step):
    with (folder / "results" / f"card-{step}.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_step_taken_again_replaces_its_file(tmp_path):
    for threads in ["1", "2"]:
        done = record(tmp_path, "cpu", "--", *SMALL, "--kernel", "cpu/auto", "--threads", threads)
        assert done.returncode == 0, done.stderr
        found = {(row["status"], row["threads"]) for row in rows_of(tmp_path, "cpu")}
        assert found == {("ok", threads)}


def test_a_wrong_kernel_is_recorded_and_fails_the_script_after_the_last_step(tmp_path):
    faulty = ["--plugin", plugin("faulty"), "--kernel", "faulty/changes-input"]
    done = record(tmp_path, "cpu", "hard", "--", *SMALL, *faulty)
    assert done.returncode == 3, done.stderr
    assert "wrong" in {row["status"] for row in rows_of(tmp_path, "hard")}


def test_a_mistyped_step_is_refused_before_any_is_taken(tmp_path):
    done = record(tmp_path, "cpu", "sorts")
    assert done.returncode == 2
    assert "no step 'sorts'" in done.stderr
    assert not (tmp_path / "results").exists()
