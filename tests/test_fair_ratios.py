"""No lead, ratio or credit without its grounds: in the table, the findings and the plots."""

import json
import re
import urllib.parse

import numpy as np
import pytest
from program import ONE_SAMPLE, plugin, require_kernel
from scripted_store import DEVICE, add_run, cases, sizes
from test_report import report

GRID = cases(op="topk", n=sizes(8, 12), k=[2, 8])


def add_times(sortbench, times, swept=GRID):
    return add_run(sortbench, list(times), swept, lambda kernel, case: times[kernel])


def plotted(sortbench, kind, *words):
    """The text of the scripts and their data."""
    sortbench("plot", "--db", sortbench.db, "--kind", kind, "--out", kind, *words)
    paths = [path for path in (sortbench.folder / kind).iterdir() if path.suffix != ".svg"]
    return "".join(path.read_text() for path in sorted(paths))


def test_a_lead_is_over_auto_too(sortbench):
    add_times(sortbench, {"gpu/mine": 100, "gpu/auto": 177, "gpu/radix": 216})
    assert "|gpu/mine|6 of 6|1.77×|" in report(sortbench).text["findings"]
    assert set(re.findall(r'"([\d.]+)×"', plotted(sortbench, "winners"))) == {"1.77"}


def test_nothing_is_fastest_without_a_rival(sortbench):
    add_times(sortbench, {"gpu/mine": 100, "gpu/radix": "unsupported"})
    findings = report(sortbench).text["findings"]
    assert "|fastest" not in findings
    assert "In 6 cases one kernel alone has a time" in findings
    assert plotted(sortbench, "winners").count('"no rival"') >= 6


@pytest.mark.parametrize(("time", "noise"), [(102, 0.001), (115, 0.1), (130, None)])
def test_a_lead_within_the_noise_is_a_tie(sortbench, time, noise):
    add_times(sortbench, {"gpu/mine": 100, "gpu/peer": time, "gpu/slow": 900})
    sortbench.query("UPDATE measurements SET noise = ?", noise)
    findings = report(sortbench).text["findings"]
    assert "|gpu/mine,gpu/peer|6 of 6|tie|" in findings
    assert "ahead in 0 of 6 cases, with 6 within the noise" in findings
    assert plotted(sortbench, "winners").count('"tie"') >= 6
    assert "tie" in plotted(sortbench, "bars")


def test_one_slow_sample_does_not_make_a_slower_kernel_tie(sortbench):
    add_times(sortbench, {"gpu/mine": 100, "gpu/peer": 150})
    sortbench.query("UPDATE measurements SET noise = 2.7 WHERE median_ns > 120")
    assert "tie" not in sortbench("show", "--db", sortbench.db).stdout
    assert "|tie|" not in report(sortbench).text["findings"]


def test_a_winner_that_was_wrong_elsewhere_is_marked_whatever_the_filter(sortbench):
    def outcome(kernel, case):
        return 300 if kernel == "gpu/peer" else "wrong" if case["op"] == "sort" else 100

    add_run(sortbench, ["gpu/mine", "gpu/peer"], GRID + cases(n=[5, 6]), outcome)
    findings = report(sortbench, "--op=topk").text["findings"]
    assert findings.count("gpu/mine") == findings.count("gpu/mine (wrong in 2 cases)") == 3
    assert "gpu/mine: wrong in 2 cases." in plotted(sortbench, "winners")
    add_times(sortbench, {"gpu/mine": 100}, GRID + cases(n=[5, 6]))
    assert "wrong" not in report(sortbench).text["findings"]


@pytest.mark.parametrize(("build", "is_marked"), [("first", True), ("rebuilt", False)])
def test_a_lucky_second_run_does_not_clear_a_kernel(sortbench, build, is_marked):
    kernels = ["gpu/mine", "gpu/peer"]

    def flaky(kernel, case):
        return "wrong" if kernel == "gpu/mine" and case == GRID[0] else 100

    add_run(sortbench, kernels, GRID, flaky, plugins_digest="first")
    add_run(sortbench, kernels, GRID, lambda kernel, case: 100, plugins_digest=build)
    assert ("gpu/mine (wrong in" in report(sortbench).text["findings"]) == is_marked


def assert_said_beside_every_ratio(sortbench, difference):
    assert re.search(rf"\dx +{difference}", sortbench("show", "--db", sortbench.db).stdout)
    assert difference in sortbench("export", "--db", sortbench.db, "--format=markdown").stdout
    page = report(sortbench)
    assert f"× ({difference})" in page.text["results"]
    assert f"× ({difference}) on geometric average" in page.text["findings"]
    for kind in ["speedup", "bars", "throughput"]:
        assert re.search(rf"Work differs.*: {difference}\.", plotted(sortbench, kind))
    assert re.search(r'(×|tie)\*"', plotted(sortbench, "bars"))


@pytest.mark.parametrize("is_old_store", [False, True])
def test_a_ratio_says_that_threads_differ(sortbench, is_old_store):
    require_kernel("cpu/std-sort")
    words = ("--op=sort", "--dtype=u32", "--n=64,256", "--kernel=cpu/auto,cpu/std-sort")
    sortbench.run(*words, "--threads=1", *ONE_SAMPLE)
    assert "differs" not in sortbench("show", "--db", sortbench.db).stdout
    sortbench.db.unlink()
    sortbench.run(*words, *ONE_SAMPLE, env={"OMP_NUM_THREADS": "2"})
    if is_old_store:
        sortbench.query("UPDATE measurements SET trait_flags = NULL")
    assert_said_beside_every_ratio(sortbench, "up to 2 threads vs 1")


def test_a_ratio_says_that_sortedness_differs(sortbench):
    add_times(sortbench, {"gpu/mine": 100, "gpu/peer": 300})
    sortbench.query("UPDATE measurements SET traits = 'topk=unsorted' WHERE median_ns = 300")
    assert_said_beside_every_ratio(sortbench, "sorted vs unsorted")
    assert '"3.00×*"' in plotted(sortbench, "winners")
    assert "|6 of 6|3.00× (sorted vs unsorted)|" in report(sortbench).text["findings"]


@pytest.mark.parametrize(
    ("library", "facts", "difference"),
    [
        ("Other", {"index_bytes": 4}, ""),
        ("Other", {"index_bytes": 8}, "4-byte indices vs 8, "),
        ("PyTorch 2.11", {}, "4-byte indices vs 8, "),
        ("Other", {"sorted": False}, "sorted vs unsorted, "),
    ],
)
def test_a_ratio_says_how_imported_work_differs(sortbench, library, facts, difference):
    add_times(sortbench, {"gpu/mine": 5000})
    entries = [
        {"kernel": "other/topk", "case": row["case_name"], "nanoseconds": [9000] * 3} | facts
        for row in sortbench.results()
    ]
    sortbench.write(
        "t.json", json.dumps({"device": DEVICE, "library": library, "results": entries})
    )
    sortbench("import", "t.json", "--db", sortbench.db)
    assert_said_beside_every_ratio(sortbench, f"{difference}verified vs unverified")


def test_a_right_result_with_no_time_is_in_no_ratio(sortbench):
    add_times(sortbench, {"gpu/mine": 100, "gpu/peer": 300, "gpu/peer-untimed": 1})
    sortbench.query("UPDATE measurements SET median_ns = NULL WHERE median_ns = 1")
    findings = report(sortbench).text["findings"]
    assert "12 verified and timed" in findings
    assert "6 verified, but not timed" in findings
    assert "|gpu/mine|6 of 6|3.00×|" in findings
    assert sortbench("show", "--db", sortbench.db).stdout.count("3.00x") == 6
    assert "untimed" not in sortbench("export", "--db", sortbench.db, "--format=gbench").stdout
    assert "untimed" not in plotted(sortbench, "bars")


def test_the_peak_counts_only_keys_in_rows(sortbench):
    add_times(sortbench, {"gpu/mine": 1000}, cases(n=2**22))
    sortbench.query("UPDATE cases SET keys = 10, moved_bytes = 80")
    assert "The peak is 10.0 M keys/s" in report(sortbench).text["findings"]


def test_history_keeps_thread_counts_apart(sortbench):
    for threads in "1212":
        words = ("--op=sort", "--n=64", "--kernel=cpu/auto", *ONE_SAMPLE)
        sortbench.run(*words, env={"OMP_NUM_THREADS": threads})
    lines = re.findall(r'values of "(.*)"', plotted(sortbench, "history"))
    assert lines == ["cpu/auto, 1 thread", "cpu/auto, 2 threads"]


def test_history_shows_a_wrong_run_unasked(sortbench):
    for outcome in [100, "wrong", 100]:
        add_times(sortbench, {"gpu/mine": outcome}, cases())
    assert 'failures of "gpu/mine"' in plotted(sortbench, "auto")


def test_a_report_holds_no_absolute_path(sortbench):
    home = sortbench.folder / "private name"
    for name in ["sweeps/data/a.npy", "other data/b.npy"]:
        np.save(sortbench.write(home / name, ""), np.arange(13, dtype="u4"))
    sweep = sortbench.write(
        home / "sweeps/s.yaml",
        f"sweeps:\n- op: sort\n  input:\n  - {home}/sweeps/data/a.npy\n  - {home}/other data/b.npy",
    )
    words = ("--plugin", plugin("misbehaving"), "--kernel=cpu/auto,bad/loses-a-key", *ONE_SAMPLE)
    sortbench.run(sweep, *words, expect=3)
    sortbench.folder /= "elsewhere"
    sortbench.folder.mkdir()
    page = report(sortbench)
    text = urllib.parse.unquote((sortbench.folder / "out/page.html").read_text())
    for folder in [home.parent.name, "private", "other data", str(plugin("x").parent)]:
        assert folder not in text
    assert "input=data/a.npy|" in page.text["results"]
    assert "input=b.npy|" in page.text["results"]
    assert "--db store.db 's.yaml' --plugin misbehaving.so" in page.text["reproduce"]
