"""scripts/record-results, with its sweeps cut down to what the CPU does in a moment."""

import csv
import os
import re
import subprocess

import pytest
from program import BUILD, EXECUTABLE, ONE_SAMPLE, ROOT, plugin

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


@pytest.mark.parametrize("step", ["serving", "serving-warm", "serving-random"])
def test_servers_calls_are_not_recorded_against_lesser_peers(tmp_path, step):
    if (BUILD / "lib" / "sortbench" / "rival-sglang.so").exists():
        pytest.skip("this build has the rivals")
    done = record(tmp_path, step, "--", "--dry-run")
    assert done.returncode == 2
    assert "unknown kernel 'sglang/*'" in done.stderr


def draw_shapes(seed):
    return subprocess.check_output([ROOT / "scripts" / "draw-shapes", str(seed)], text=True)


def test_each_recording_draws_new_shapes_from_the_seed_in_its_label(tmp_path):
    drawn = []
    for _ in range(2):
        words = ["--kernel", "cpu/auto", "--rows", "1", "--n", "4096", *ONE_SAMPLE]
        assert record(tmp_path, "topk-random", "--", *words).returncode == 0
        rows = rows_of(tmp_path, "topk-random")
        shapes = re.findall(r"dtype: (\w+).*k: (\d+)", draw_shapes(rows[0]["label"].split("-")[1]))
        assert {(row["dtype"], row["k"]) for row in rows} == set(shapes)
        drawn.append(shapes)
    assert drawn[0] != drawn[1]
    assert (ROOT / "configs" / "topk-random.yaml").read_text() == draw_shapes(1)


def test_the_torch_step_adds_a_run_on_the_shapes_that_were_drawn(tmp_path, monkeypatch):
    if not (BUILD / "python").exists():
        pytest.skip("this build has no Python package")
    if subprocess.run(
        ["python3", "-c", "import torch"], capture_output=True, check=False
    ).returncode:
        pytest.skip("python3 has no PyTorch")
    monkeypatch.setenv("PYTHONPATH", str(BUILD / "python"))
    words = ["--kernel", "cpu/auto", "--rows", "1", "--n", "4096", "--inner", "1", *ONE_SAMPLE]
    for step in ["topk", "topk-random", "torch"]:
        done = record(tmp_path, step, "--", *words)
        assert done.returncode == 0, done.stderr
    rows = rows_of(tmp_path, "topk-random")
    first, second = ({row["case_name"] for row in rows if row["run_id"] == run} for run in "12")
    assert first == second


def test_a_seed_gives_sorts_of_its_own(sortbench):
    def cases(seed):
        drawn = subprocess.check_output([ROOT / "scripts" / "draw-shapes", "--sorts", seed])
        done = sortbench.run(sortbench.write("s.yaml", drawn), "--dry-run", "--kernel", "cpu/auto")
        return {line for line in done.stdout.splitlines()[:-1] if "probabilities" not in line}

    first = cases("1")
    assert len(first) == 13 * 4 + 2 * 14 + 2 * 19
    assert first == cases("1")
    assert not first & cases("2")


def test_a_seed_gives_200_serving_cases_of_its_own(sortbench):
    def cases(seed):
        drawn = subprocess.check_output([ROOT / "scripts" / "draw-shapes", "--serving", seed])
        done = sortbench.run(sortbench.write("s.yaml", drawn), "--dry-run", "--kernel", "cpu/auto")
        return set(done.stdout.splitlines()[:-1])

    first = cases("1")
    assert len(first) == 200
    assert first == cases("1")
    assert len(first & cases("2")) < 5
