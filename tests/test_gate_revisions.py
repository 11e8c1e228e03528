"""`check` and `compare` on two versions of a real kernel: its promises and its faults."""

import re
import shlex
import shutil
import xml.etree.ElementTree as xml

import pytest
from program import ONE_SAMPLE, plugin

TOP_K = ("--op", "topk", "--dtype", "f32", "--n", "100,200", "--k", 5)
SORT = ("--op", "sort", "--dtype", "u32", "--n", 100)
# No time can be beyond this margin, so the machine's noise decides nothing.
UNTIMED = ("--margin", "1e9", *ONE_SAMPLE)
ORDER = ["topk=unsorted", "ties=any", "nan=last", "nan=undefined", "zeros=signed"]
DEMANDS = ["overwrites-input", "alignment=64", "synchronises"]
UNVERIFIED = ("--verify-time", 0)


def version(sortbench, name, changes):
    sortbench.write(f"{name}/revised.so.changes", changes)
    shutil.copy(plugin("revised"), sortbench.folder / name)
    return f"{name}/revised.so"


@pytest.fixture
def check(sortbench):
    def gate(old, new, *words, **options):
        sides = ["--baseline", version(sortbench, "old", old)]
        sides += ["--candidate", version(sortbench, "new", new)]
        done = sortbench("check", *sides, "--db", sortbench.db, *UNTIMED, *words, **options)
        return done, sortbench.query(
            "SELECT * FROM gate_results WHERE run_id = (SELECT max(run_id) FROM gate_results) "
            "ORDER BY verdict_id"
        )

    return gate


def verdicts(rows):
    return [row["verdict"] for row in rows]


@pytest.mark.parametrize("change", ORDER + DEMANDS)
def test_a_weaker_promise_fails(check, change):
    done, rows = check("", change, *TOP_K, *UNVERIFIED, expect=1)
    assert verdicts(rows) == ["weaker", "weaker"]
    assert rows[0]["message"] == f"only the candidate declares {change}"
    assert "--accept-weaker" in done.stdout


def test_accepted_promises_still_show(check):
    changes = "topk=unsorted loose-on-f16 refuses-ragged"
    done, rows = check("", changes, *TOP_K, "--verify-time", "200ms", "--accept-weaker")
    assert verdicts(rows) == ["same", "same", "weaker", "weaker"]
    assert "only the candidate declares topk=unsorted" in rows[0]["message"]
    assert "in 4 cases. --accept-weaker accepts that" in done.stdout


def test_promises_that_are_kept_or_stronger_pass(check):
    loose = " ".join(ORDER + DEMANDS)
    assert not any(row["message"] for row in check(loose, loose, *TOP_K, *UNVERIFIED)[1])
    _, rows = check("ties=any nan=undefined refuses-ragged", "nan=last", *TOP_K, *UNVERIFIED)
    assert verdicts(rows) == ["same", "same"]
    assert "only the baseline declares nan=undefined ties=any" in rows[0]["message"]


def test_a_promise_dropped_for_one_case_of_the_sweep(check):
    _, rows = check("", "loose-on-200", *TOP_K, *UNVERIFIED, expect=1)
    assert verdicts(rows) == ["same", "weaker"]


@pytest.mark.parametrize(
    ("change", "case", "message"),
    [
        ("topk=unsorted", "topk", "topk=unsorted"),
        ("loose-on-f16", " f16 ", "ties=any"),
        ("refuses-ragged", "", "refuses it: takes only dense rows"),
    ],
)
def test_a_promise_dropped_outside_the_sweep(check, sortbench, change, case, message):
    _, rows = check("", change, *SORT, "--verify-time", "1ms", "--junit", "gate.xml", expect=1)
    assert verdicts(rows) == ["same", "weaker"]
    assert case in rows[1]["case_name"]
    assert message in rows[1]["message"]
    assert message in next(xml.parse(sortbench.folder / "gate.xml").iter("failure")).get("message")
    assert len(sortbench.results()) == 1


@pytest.mark.parametrize(
    ("old", "new", "sign"),
    [
        ("lengths starts", "starts", "lengths="),
        ("lengths starts", "lengths", "starts="),
        ("lengths starts", "lengths refuses-starts", "starts="),
        ("in-stride", "", " stride="),
        ("out-stride", "", "out-stride="),
        ("bit-range", "", "-bit="),
        ("capturable", "", "not-capturable"),
    ],
)
def test_a_dropped_capability_is_a_weaker_promise(check, old, new, sign):
    _, rows = check(old, new, *SORT, "--verify-time", "1ms", expect=1)
    assert verdicts(rows) == ["same", "weaker"]
    assert sign in rows[1]["case_name"] + rows[1]["message"]


def test_a_rival_is_held_only_to_the_promises_that_bear_on_the_sweep(sortbench):
    mine = version(sortbench, "mine", "ties=any nan=last")
    words = ("--plugin", mine, "--baseline", "cpu/auto", "--candidate", "cpu/revised", *UNTIMED)
    sortbench("check", *words, *SORT, *UNVERIFIED)
    assert "nan=last ties=any" in sortbench("check", *words, *TOP_K, *UNVERIFIED, expect=1).stdout


@pytest.mark.parametrize("change", ORDER + DEMANDS)
def test_compare_shows_a_weaker_promise(sortbench, change):
    for name, changes in [("old", ""), ("new", change)]:
        path = version(sortbench, name, changes)
        sortbench.run(*TOP_K, "--plugin", path, "--kernel", "revised", *ONE_SAMPLE)

    def compare(*words, expect=0):
        return sortbench("compare", "--db", sortbench.db, *words, expect=expect)

    assert f"only the candidate declares {change}" in compare(1, 2).stdout
    assert "2 weaker" in compare(1, 2, "--fail-above", "1e9", expect=1).stderr
    compare(1, 2, "--fail-above", "1e9", "--accept-weaker")
    assert f"only the baseline declares {change}" in compare(2, 1, "--fail-above", "1e9").stdout


def test_a_fault_that_the_sweep_cannot_show_is_wrong(check, sortbench):
    files = ("--markdown", "gate.md", "--junit", "gate.xml")
    done, rows = check("", "ignores-low-bits", *SORT, *files, expect=3)
    assert verdicts(rows) == ["same", "wrong"]
    assert [row["status"] for row in sortbench.results()] == ["ok", "wrong"]

    failure = next(xml.parse(sortbench.folder / "gate.xml").iter("failure"))
    markdown = (sortbench.folder / "gate.md").read_text()
    (replay,) = re.findall("replay: sortbench (.*)", failure.text)
    assert " u32 1x2 " in replay
    for text in (markdown, done.stdout):
        assert all(f"    {line}\n" in text for line in failure.text.splitlines())
    words = shlex.split(replay)
    sortbench(*words, expect=3)
    sortbench(*(word.replace("new/", "old/") for word in words))


def test_a_rivals_fault_replays_from_its_plugin(sortbench):
    mine = version(sortbench, "my kernels", "ignores-low-bits")
    sides = ("--plugin", mine, "--baseline", "cpu/auto", "--candidate", "cpu/revised")
    done = sortbench("check", *sides, *SORT, *UNTIMED, expect=3)
    sortbench(*shlex.split(re.search("replay: sortbench (.*)", done.stdout)[1]), expect=3)


def test_a_kernel_of_one_shape_meets_hard_keys(check):
    _, rows = check("one-shape", "one-shape ignores-low-bits", *SORT, expect=3)
    assert verdicts(rows) == ["same", "wrong"]


@pytest.mark.parametrize("old", ["ignores-sign", "fails-on-i64 crashes-on-u16"])
def test_a_shared_fault_neither_blocks_the_gate_nor_hides_a_new_one(check, old):
    done, rows = check(old, old, *SORT, "--verify-time", "1s")
    assert verdicts(rows) == ["same"]
    assert "that the baseline fails too" in done.stdout
    _, rows = check(old, f"{old} ignores-low-bits", *SORT, expect=3)
    assert verdicts(rows) == ["same", "wrong"]
    assert " u32 " in rows[1]["case_name"]


def test_a_new_crash_outside_the_sweep(check):
    assert verdicts(check("", "crashes-on-u16", *SORT, expect=3)[1]) == ["same", "crashed"]


def test_a_refusal_at_the_launch_is_a_weaker_promise(check):
    _, rows = check("", "gives-up-on-u8", *SORT, "--verify-time", "1s", expect=1)
    assert verdicts(rows) == ["same", "weaker"]
    assert "no room for u8" in rows[1]["message"]


def test_the_verifier_keeps_to_its_budget_and_says_so(check):
    done, _ = check("", "", *SORT, "--verify-time", "1ms")
    tried, planned = re.search(r"cpu/revised on (\d+) of (\d+) cases", done.stdout).groups()
    assert 0 < int(tried) < int(planned) / 10
    assert "The verifier was not run" in check("", "", *SORT, *UNVERIFIED)[0].stdout
