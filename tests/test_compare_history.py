"""`sortbench compare` and `history`, on runs of scripted timings."""

import json
import re

import pytest
from program import ONE_SAMPLE
from scripted import SORT, scripted_build, sizes_of


@pytest.fixture
def record(sortbench):
    def run(steps, *words, device="gpu Scripted GPU", **options):
        folder = scripted_build(sortbench.folder / "build", steps, device)
        plugin = ("--plugin", folder, "--kernel", "scripted/*")
        sortbench.run(*SORT, *sizes_of(steps), *plugin, *ONE_SAMPLE, *words, **options)

    return run


def compare(sortbench, *words, **options):
    return sortbench("compare", "--db", sortbench.db, *words, **options)


def verdicts(output):
    """By n."""
    rows = [line.split() for line in output.splitlines() if "scripted/sort" in line]
    return {int(row[3].removeprefix("1x")): row[0] for row in rows}


def test_compare_advises_unless_given_a_limit(sortbench, record):
    record({10: 1000, 11: 1000, 12: 1000}, "--label", "before")
    record({10: 1010, 11: 1200, 12: 100}, "--label", "after")
    done = compare(sortbench, "before", "after")
    assert verdicts(done.stdout) == {10: "same", 11: "slower", 12: "faster"}
    assert "+20.0%" in done.stdout
    assert "unpaired, which is weaker evidence" in done.stdout
    assert compare(sortbench, 1, 2).stdout == done.stdout

    compare(sortbench, 1, 2, "--fail-above", "19%", "--markdown", "out.md", expect=1)
    assert "1 slower" in (sortbench.folder / "out.md").read_text()
    compare(sortbench, 1, 2, "--fail-above", 20)
    compare(sortbench, 1, 2, "--fail-above", 5, "--n", "10,12")
    assert "no run 'later'" in compare(sortbench, 1, "later", expect=2).stderr


def test_compare_fails_what_is_lost_or_wrong_or_not_compared(sortbench, record):
    record({100: 1000, 101: 1000})
    record({100: 1000, 102: 1000})
    record({100: 1000, 101: "wrong"}, expect=3)
    done = compare(sortbench, 1, 2, "--fail-above", 5, expect=1)
    assert verdicts(done.stdout) == {100: "same", 101: "missing", 102: "new"}
    compare(sortbench, 1, 3, "--fail-above", 5, expect=3)
    assert "nothing was compared" in compare(sortbench, 1, 2, "--n", 102, expect=4).stderr


def test_compare_refuses_other_devices_and_cache_modes(sortbench, record):
    record({10: 1000})
    record({10: 1000}, device="gpu Another")
    record({10: 1000}, "--cache", "warm")
    for run, difference in [(2, "devices (Scripted GPU, then Another)"), (3, "cache modes")]:
        assert difference in compare(sortbench, 1, run, expect=2).stderr
        assert difference in compare(sortbench, 1, run, "--force").stdout


def test_compare_joins_shards(sortbench, record):
    for label, time in [("before", 1000), ("after", 2000)]:
        for shard in ("0/2", "1/2"):
            record({10: time, 11: time}, "--label", label, "--shard", shard)
    assert verdicts(compare(sortbench, "before", "after").stdout) == {10: "slower", 11: "slower"}


def test_history_marks_the_commit_where_the_level_shifted(sortbench, record):
    stepped = [1000, 1004, 997, 1001, 1250, 1246, 1255, 1251]
    spiked = [1000, 1004, 997, 3000, 1001, 998, 1003, 1000]
    for number, times in enumerate(zip(stepped, spiked, strict=True)):
        record({10: times[0], 11: times[1]}, "--commit", f"c0ffee{number}")
    record({10: 5000}, "--cache", "warm")
    record({10: 5000}, device="gpu Another")

    def history(*words):
        return sortbench("history", "--db", sortbench.db, *words).stdout

    (marked,) = (line for line in history().splitlines() if "<-" in line)
    assert "c0ffee4" in marked
    assert "slower by 25.0%" in marked
    assert history().endswith("1 shift in 4 series\n")
    assert history().count("c0ffee") == 16
    assert history("--shifts").count("c0ffee") == 2
    assert history("--margin", 30).endswith("0 shifts in 4 series\n")
    assert history("--n", 11).endswith("0 shifts in 1 series\n")
    sortbench("history", "--db", sortbench.db, "--n", 12, expect=2)


def test_history_keeps_thread_counts_apart_on_a_cpu(sortbench, record):
    for threads, time in [(1, 2000), (1, 2000), (2, 1000), (2, 1000)]:
        for device in ("cpu C", "gpu G"):
            record({10: time}, device=device, env={"OMP_NUM_THREADS": str(threads)})
    on_cpu = sortbench("history", "--db", sortbench.db, "--device", "C").stdout
    assert on_cpu.endswith("0 shifts in 2 series\n")
    assert "1 thread\n" in on_cpu
    assert "2 threads\n" in on_cpu
    on_gpu = sortbench("history", "--db", sortbench.db, "--device", "G").stdout
    assert on_gpu.endswith("1 shift in 1 series\n")


def test_history_shows_the_runs_in_which_the_kernel_failed(sortbench, record):
    steps = ["crash", 1000, "wrong", 1000, "unsupported", "crash"]
    for number, step in enumerate(steps):
        record({100: step}, "--label", f"try{number}", device="cpu C", expect=None)

    def history(*words):
        output = sortbench("history", "--db", sortbench.db, *words).stdout
        assert output.endswith("0 shifts in 1 series\n")
        return re.findall(r"try(\d) +(\S+)", output)

    failures = [("0", "crash"), ("2", "wrong"), ("5", "crash")]
    assert history() == sorted([*failures, ("1", "1.00"), ("3", "1.00")])
    assert history("--shifts") == failures
    assert history("try2") == [("2", "wrong")]


def test_compare_says_beside_the_ratio_that_the_threads_differ(sortbench, record):
    for threads in (1, 2):
        record({10: 1000 / threads}, device="cpu C", env={"OMP_NUM_THREADS": str(threads)})
    assert re.search("-50.0% +2 threads against the baseline's 1", compare(sortbench, 1, 2).stdout)


def test_compare_says_beside_the_ratio_that_a_side_is_unverified(sortbench, record):
    entry = {"kernel": "other/sort", "case": "sort u32 1x10 asc uniform", "nanoseconds": [9000]}
    content = {"device": "Scripted GPU", "library": "Other 1.0", "results": [entry]}
    for _ in range(2):
        record({10: 1000})
        sortbench("import", sortbench.write("t.json", json.dumps(content)), "--db", sortbench.db)
    assert re.search("other/sort .* the candidate is unverified", compare(sortbench, 1, 2).stdout)


def test_a_change_from_the_timing_method_of_release_0_1_is_pointed_out(sortbench):
    for _ in range(2):
        sortbench.run("--op", "sort", "--n", 100, "--kernel", "cpu/auto", "--max-samples", 1)
    commands = [("compare", 1, 2), ("history", "--shifts")]
    for is_old in [False, True]:
        sortbench.query("UPDATE measurements SET proven = NULL WHERE run_id = 1 AND ?", is_old)
        for command in commands:
            assert ("release 0.1" in sortbench(*command, "--db", sortbench.db).stdout) == is_old
