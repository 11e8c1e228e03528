"""What a kernel does to its worker costs one row, and what kills the program loses no result."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from program import EXECUTABLE, ONE_SAMPLE, ROOT, plugin, require_kernel

# The misbehaving kernels fail at n = 13.
SWEEP = ("--plugin", plugin("misbehaving"), "--op", "sort", "--dtype", "u32", "--n", "12,13,14")


@pytest.mark.parametrize(
    ("kernel", "status", "cause"),
    [
        ("crashes", "crash", "signal 11"),
        ("exits", "crash", "exited with code 0"),
        ("hangs", "hang", "no answer"),
        ("fails", "error", "it did not work"),
        ("loses-device", "crash", "the device is lost"),
        ("loses-a-key", "wrong", "more often than in the output"),
        ("overruns", "wrong", "past the end of the output keys"),
        ("spoils-input", "wrong", "changed the input keys"),
        ("slacks-off", "wrong", "key"),
        ("sorts-early", "wrong", "more often than in the output"),
        ("caches", "wrong", "more often than in the output"),
    ],
)
def test_a_failure_is_one_row_with_no_time(sortbench, kernel, status, cause):
    timeout = ["--timeout", "2s"] * (status == "hang")
    sortbench.run(
        *SWEEP, *ONE_SAMPLE, "--kernel", f"bad/{kernel},cpu/reference", *timeout, expect=3
    )

    results = sortbench.results()
    (failed,) = [row for row in results if row["status"] != "ok"]
    assert len(results) == 6
    assert (failed["kernel"], failed["n"], failed["status"]) == (f"bad/{kernel}", 13, status)
    assert cause in failed["message"]
    assert (failed["median_ns"], failed["min_ns"], failed["samples"]) == (None, None, 0)
    assert not sortbench.query("SELECT * FROM samples WHERE result_id = ?", failed["result_id"])


def test_a_sample_that_skipped_its_work_is_not_stored(sortbench):
    samples = ("--min-samples", "12", "--max-samples", "12")
    sortbench.run(*SWEEP[:-1], "12", *samples, "--kernel", "bad/skips-a-launch", expect=3)
    assert [row["status"] for row in sortbench.results()] == ["wrong"]


def test_one_kernel_cannot_change_the_arithmetic_of_the_next(sortbench):
    sortbench.run(*SWEEP, *ONE_SAMPLE, "--kernel", "bad/spoils-the-process")
    assert [row["status"] for row in sortbench.results()] == ["ok"] * 3


def test_a_rebuilt_plugin_is_not_resumed(sortbench):
    content = plugin("misbehaving").read_bytes()
    for build in (content, content, content + b"rebuilt"):
        mine = sortbench.write("mine.so", build)
        sortbench.run("--plugin", mine, *SWEEP[2:], *ONE_SAMPLE, "--kernel=good/peer", "--resume")
    assert [row["run_id"] for row in sortbench.results()] == [1, 1, 1, 2, 2, 2]


def test_declared_traits_are_honoured_and_chatter_stays_out_of_the_table(sortbench):
    done = sortbench.run(*SWEEP, "--max-samples", "3", "--kernel", "good/*")
    assert [row["status"] for row in sortbench.results()] == ["ok"] * 15
    assert "chatter" in done.stderr
    assert "chatter" not in done.stdout


@pytest.mark.parametrize(
    "words",
    [
        ("--kernel", "cpu/reference", "--op", "sort", "--n", "2^45"),
        (
            "--kernel",
            "cpu/reference",
            "--op",
            "sort",
            "--rows",
            "2^45",
            "--n",
            "1",
            "--segments",
            "uniform",
        ),
        (*SWEEP, "--kernel", "bad/greedy"),
    ],
)
def test_a_case_that_is_too_big_is_unsupported_with_both_sizes(sortbench, words):
    sortbench.run(*words, expect=4)
    row = sortbench.results()[0]
    assert row["status"] == "unsupported"
    assert row["message"].count("iB") == 2


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def stored_count(sortbench):
    if not Path(f"{sortbench.db}-wal").exists():
        return 0
    return len(sortbench.results())


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_killed_run_keeps_its_results_and_resumes(sortbench, signal_number):
    words = ("--db", sortbench.db, *SWEEP, *ONE_SAMPLE, "--kernel", "bad/hangs")
    program = sortbench.start("run", *words, stderr=subprocess.PIPE, text=True)
    wait_until(lambda: stored_count(sortbench) == 1)
    workers = Path(f"/proc/{program.pid}/task/{program.pid}/children").read_text().split()
    assert workers

    program.send_signal(signal_number)
    message = program.communicate()[1]
    wait_until(lambda: not any(is_alive(worker) for worker in workers))
    if signal_number != signal.SIGKILL:
        assert program.returncode == 130
        assert "--resume" in message
    assert "unfinished" in sortbench("show", "--db", sortbench.db).stdout
    assert sortbench.query("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    (before,) = sortbench.results()

    sortbench("run", *words, "--resume", env={"MISBEHAVING_NO_HANG": "1"})
    results = sortbench.results()
    assert [(row["run_id"], row["n"]) for row in results] == [(1, 12), (1, 13), (1, 14)]
    assert results[0] == before


@pytest.mark.parametrize("is_job_stopped", [True, False])
def test_a_worker_that_is_stopped_with_its_job_is_not_blamed(sortbench, is_job_stopped):
    """Slurm signals a job's processes in turn, and may reach the worker first."""
    words = ("--db", sortbench.db, *SWEEP, *ONE_SAMPLE, "--kernel", "bad/hangs")
    program = sortbench.start("run", *words)
    wait_until(lambda: stored_count(sortbench) == 1)
    time.sleep(0.5)
    for worker in Path(f"/proc/{program.pid}/task/{program.pid}/children").read_text().split():
        os.kill(int(worker), signal.SIGTERM)
    if is_job_stopped:
        time.sleep(0.2)
        program.terminate()
    assert program.wait() == (130 if is_job_stopped else 3)
    statuses = [row["status"] for row in sortbench.results()]
    assert statuses == (["ok"] if is_job_stopped else ["ok", "crash", "ok"])


def test_resume_repeats_nothing_and_remembers_failures(sortbench):
    words = (*SWEEP, *ONE_SAMPLE, "--kernel", "bad/fails", "--resume")
    sortbench.run(*words, expect=3)
    before = sortbench.results()
    sortbench.run(*words, expect=3)
    assert sortbench.results() == before

    sortbench.run(*words, "--seed", "2", expect=3)
    assert {row["run_id"] for row in sortbench.results()} == {1, 2}


def test_a_terminal_gets_a_progress_bar_with_the_time_left(sortbench):
    words = ["run", *SWEEP, *ONE_SAMPLE, "--kernel", "cpu/reference"]
    assert "left" not in sortbench(*words).stderr

    screen, terminal = os.openpty()
    subprocess.run([EXECUTABLE, *words], cwd=sortbench.folder, stderr=terminal, check=True)
    shown = os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert "0/3" in shown
    assert " left " in shown


@pytest.mark.unsanitized
def test_a_rebuilt_library_or_another_thread_count_is_not_resumed(sortbench):
    include = ROOT / "harness" / "include"
    sortbench.write("mine.c", (ROOT / "examples" / "cpu" / "mine.c").read_text())

    def build(*words):
        subprocess.run(["cc", "-shared", "-fPIC", *words], cwd=sortbench.folder, check=True)

    def resume(threads):
        words = ("--plugin=./mine.so", "--kernel=cpu/mine", *SWEEP[2:-1], 12, *ONE_SAMPLE)
        sortbench.run(*words, "--resume", env={"OMP_NUM_THREADS": threads})
        return len(sortbench.results())

    build(sortbench.write("helper.c", "int version = 1;"), "-o", "libhelper.so")
    linking = ("-L.", "-Wl,--no-as-needed,-rpath,$ORIGIN", "-lhelper")
    build(f"-I{include}", "mine.c", "-o", "mine.so", *linking)
    assert [resume("1"), resume("1"), resume("2")] == [1, 1, 2]
    build(sortbench.write("helper.c", "int version = 2;"), "-o", "libhelper.so")
    assert resume("2") == 3


@pytest.mark.unsanitized
@pytest.mark.parametrize("kernel", ["cpu/reference", "cpu/std-stable-sort"])
def test_a_kernel_of_ours_takes_no_memory_that_it_did_not_ask_for(sortbench, kernel):
    require_kernel(kernel)

    def peak_beyond_buffers(n):
        words = ("--db", sortbench.db, "--kernel", kernel, "--op", "argsort", "--dtype", "u64")
        words += ("--n", n, "--dist", "equal", *ONE_SAMPLE)
        program = sortbench.start("run", *words, stdout=subprocess.DEVNULL)
        peak = os.wait4(program.pid, 0)[2].ru_maxrss * 1024
        return peak - n * (8 + 8 + 4) - sortbench.results()[-1]["scratch_bytes"]

    assert peak_beyond_buffers(2**23) < peak_beyond_buffers(2**21) + 12 * 2**20
