"""`submit`, on a real Slurm where there is one."""

import contextlib
import re
import sqlite3
import subprocess

import pytest
from program import ONE_SAMPLE, Program, plugin
from slurm import running_cluster, wait_until

SWEEP = "max-samples: 1\nsweeps:\n  - {op: sort, dtype: u32, n: '10..60:+10', kernel: cpu/auto}\n"
RESULTS = "SELECT kernel, case_name, status FROM results WHERE label = ? ORDER BY 1, 2"


def write_scripts(sortbench, *words):
    sortbench.write("my sweep.yaml", SWEEP)
    done = sortbench("submit", "my sweep.yaml", "--shards", 2, "--dry-run", *words)
    (task,) = sortbench.folder.rglob("task.sh")
    return done, task


def run_script(script, shard=0):
    env = {"SLURM_ARRAY_TASK_ID": str(shard)}
    return subprocess.run(["/bin/sh", script], env=env, cwd="/", capture_output=True, text=True)


def test_the_scripts_keep_text_as_text_and_name_a_shard_that_never_ran(sortbench):
    awkward = "it's $(touch ran) 100%; `x`"
    sortbench.db = sortbench.folder / awkward / "all.db"
    words = ["--db", sortbench.db, f"--label={awkward}", "--commit", "abc-dirty", "--seed", 7]
    done, task = write_scripts(sortbench, *words, "--at-once=1", "--", "--gpus=1", "--wait")
    array, merge = done.stdout.splitlines()
    assert "--gpus=1 --array=0-1%1 " in array
    assert "--gpus=1 --wait --dependency=afterany:" in merge
    assert "no task left a store" in run_script(task.with_name("merge.sh")).stderr

    for shard, code, note in [(1, 4, "missing shards"), (0, 0, "")]:
        assert run_script(task, shard).returncode == 0
        merged = run_script(task.with_name("merge.sh"))
        assert (merged.returncode, note in merged.stderr) == (code, True)
    assert len(sortbench.query(RESULTS, awkward)) == 6
    facts = sortbench.query("SELECT DISTINCT git_commit, git_dirty, seed FROM runs")
    assert facts == [{"git_commit": "abc", "git_dirty": 1, "seed": 7}]
    assert not list(sortbench.folder.rglob("ran"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "--shards"),
        (["--shards", 0], "from 1 to 1000"),
        (["--shards", 7], "only 6 cases"),
        (["--shards", 2, "--dtype", "f33"], "f33"),
        (["--shards", 2, "--plugin", "absent.so"], "absent.so"),
        (["--shards", 2, "--db", "sweep.yaml"], "not a sortbench store"),
        (["--shards", 2, "--", "--array=1-9"], "--at-once"),
    ],
)
def test_a_mistake_is_caught_before_anything_is_queued(sortbench, words, cause):
    config = sortbench.write("sweep.yaml", SWEEP)
    assert cause in sortbench("submit", config.name, "--dry-run", *words, expect=2).stderr
    assert list(sortbench.folder.iterdir()) == [config]


def test_a_machine_without_slurm_is_told_so(sortbench):
    config = sortbench.write("sweep.yaml", SWEEP)
    done = sortbench("submit", config, "--shards", 2, env={"PATH": "/nowhere"}, expect=4)
    assert "sbatch is not on PATH" in done.stderr


def result_before_the_hang(sortbench):
    """Shard 2 has n = 12, and then the n = 13 at which one kernel hangs."""
    for store in sortbench.folder.rglob("shard-2.db"):
        reader = Program(store.parent)
        reader.db = store
        with contextlib.suppress(sqlite3.OperationalError):
            return reader.query("SELECT * FROM results WHERE status = 'ok'")
    return None


@pytest.mark.unsanitized
def test_a_requeued_task_resumes_and_the_merge_equals_an_unsharded_run(sortbench):
    sweep = ["--op", "sort", "--dtype", "u32", "--n", "10..15:+1", *ONE_SAMPLE]
    sweep += ["--plugin", plugin("misbehaving"), "--kernel", "cpu/reference,bad/hangs"]
    sortbench.db = sortbench.folder / "at 100%j" / "store.db"
    with running_cluster() as slurm:
        words = ["--db", sortbench.db, "--label", "split", "--timeout", "5s", "--shards", 3]
        refused = sortbench("submit", *sweep, *words, "--", "-p", "none", env=slurm.env, expect=4)
        assert "invalid partition" in refused.stderr
        done = sortbench("submit", *sweep, *words, "--", "--time=5", env=slurm.env)
        array, merge = re.findall(r"Job (\d+)", done.stdout)
        early = wait_until(lambda: result_before_the_hang(sortbench), "a first result")
        slurm("scontrol", "requeue", f"{array}_2")
        slurm.wait_for_jobs()
        assert "JobState=COMPLETED" in slurm("scontrol", "show", "job", merge)

    (log,) = sortbench.folder.rglob("shard-2.log")
    assert re.search("DUE TO JOB REQUEUE.*resuming run 1.*hang ", log.read_text(), re.DOTALL)
    assert early[0]["median_ns"] in [row["median_ns"] for row in sortbench.results()]
    assert len(sortbench.query("SELECT * FROM runs")) == 3
    sortbench.run(*sweep, "--label", "whole", "--timeout", "1s", expect=3)
    assert sortbench.query(RESULTS, "split") == sortbench.query(RESULTS, "whole")
