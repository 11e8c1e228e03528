"""`verify` as a command: its cases, its exit codes, and where its verdicts go."""

import itertools
import re
import signal
import subprocess
import time
from xml.etree import ElementTree

import pytest
from program import commit_number, plugin

FAULTY = ("--plugin", plugin("faulty"))
DIFFERENT = ("--plugin", plugin("different"))
REFERENCE = ("--kernel", "cpu/reference")
ONE_CASE = ("--case", "sort u32 2x100 asc uniform")


def verify(sortbench, *words, **options):
    return sortbench("verify", "--db", sortbench.db, *words, **options)


def listed(sortbench, *words):
    lines = sortbench("verify", *REFERENCE, "--dry-run", *words).stdout.splitlines()[:-1]
    return [tuple(line.split(maxsplit=1)) for line in lines]


def conformance(sortbench):
    return sortbench.query("SELECT * FROM conformance ORDER BY verdict_id")


def test_the_seed_fixes_the_cases_and_each_level_holds_the_last(sortbench):
    quick = listed(sortbench, "--seed", 5)
    assert quick == listed(sortbench, "--seed", 5) != listed(sortbench, "--seed", 6)
    assert len({fault_class for fault_class, _ in quick}) == 26
    full = listed(sortbench, "--seed", 5, "--level", "full")
    huge = listed(sortbench, "--seed", 5, "--level", "huge")
    assert set(quick) < set(full) < set(huge)
    lengths = [int(re.search(r" \d+x(\d+)", name)[1]) for _, name in huge]
    assert max(lengths) > 2**32


def test_shards_share_out_every_case_once(sortbench):
    shards = [listed(sortbench, "--shard", f"{index}/3") for index in range(3)]
    assert sorted(case for shard in shards for case in shard) == sorted(listed(sortbench))
    assert all(len(shard) > 400 for shard in shards)


def test_every_listed_name_reads_back_as_itself(sortbench):
    names = {name for _, name in listed(sortbench, "--level", "huge")}
    ordered = sorted(names)
    parts = [[f"--case={name}" for name in ordered[first::4]] for first in range(4)]
    assert {name for words in parts for _, name in listed(sortbench, *words)} == names


def features_of(name):
    op, dtype, shape, *words = name.split()
    blocks = next(word for word in words if word.startswith("mix:")).split(".")[:-1]
    rows, n, *inner = map(int, shape.split("x"))
    form = "ragged" if "segments=" in name else "columns" if inner else "dense"
    return (op, dtype, "desc" in words, *blocks, form, "+guard-after" in words, rows > 1, n > 2**15)


@pytest.mark.parametrize("seed", [1, commit_number()])
def test_quick_crosses_every_two_features(sortbench, seed):
    *lines, summary = sortbench(
        "verify", *REFERENCE, "--dry-run", "--seed", seed, "--case", "* mix:*"
    ).stdout.splitlines()
    assert re.search(r"cover (\d{4}) of the \1 pairs of features", summary)
    columns = zip(*(features_of(line.split(maxsplit=1)[1]) for line in lines), strict=True)
    for first, second in itertools.combinations(list(columns), 2):
        assert len(set(zip(first, second, strict=True))) == len(set(first)) * len(set(second))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--kernel", "cpu/nothing*"), "unknown kernel"),
        (("--level", "ful"), "full"),
        (("--case", "nan-ordre"), "nan-order"),
        (("--case", "topk f33 1x9 k=1"), "f32"),
        (("--case", "topk f32 1x9"), "needs k"),
        (("--case", "topk f32 1x9 k=10"), "10 is more than n"),
        (("--case", "sort f32 9"), "ROWSxN"),
        (("--case", "sort f32 1x9 +misalinged"), "misaligned"),
        (("--case", "sort f32 1x9 input=missing.npy"), "missing.npy"),
        (("--case", "*no such*"), "no case of level quick"),
        (("--case", "sort f32 1x9 +misaligned +guard-after"), "cannot go with"),
        (("--case", "sort f32 1x9 +walk=3 +changing"), "no two of"),
        (("--case", "sort f32 1x9 mix:whole.runs"), "VALUES.LAYOUT.OUTLIERS.ROWS.NUMBER"),
        (("--case", "sort f32 1x9 mix:whole.rnus.none.varied.1"), "runs"),
        (("--time", "soon"), "--time"),
        (("--shard", "3/3"), "--shard"),
        (("--junit", "store.db"), "overwrite the store"),
        (("--markdown", "store.db"), "overwrite the store"),
        (("--markdown", "same", "--junit", "same"), "the same file"),
    ],
)
def test_bad_usage_is_refused_before_any_work(sortbench, words, message):
    done = verify(sortbench, *REFERENCE, *words, expect=2)
    assert message in done.stderr
    assert not sortbench.db.exists()


@pytest.mark.parametrize("globs", ["supports-nothing", "supports-nothing,cpu/reference"])
def test_a_kernel_that_supports_nothing_is_not_a_success(sortbench, globs):
    done = verify(sortbench, *FAULTY, "--kernel", globs, "--case", "empty-input", expect=4)
    assert "nothing was verified for --kernel supports-nothing" in done.stderr
    assert "takes only a device that is not here" in done.stdout


@pytest.mark.parametrize(
    ("kernel", "reason"),
    [("supports-one-key", "rows of one key"), ("never-has-room", "no room to work")],
)
def test_a_pass_needs_real_keys(sortbench, kernel, reason):
    cases = ("--case", "empty-input", "--case", "* ?x? *", "--junit", "verify.xml")
    done = verify(sortbench, *FAULTY, "--kernel", kernel, *cases, expect=4)
    assert "no case with real keys could run" in done.stderr
    assert re.search(r": [1-9]\d* passed, 0 failed", done.stdout)
    assert re.search(r"it met \d\d?% of the cases .* has 1 key\n(.*\n)?  .*" + reason, done.stdout)
    assert ElementTree.parse(sortbench.folder / "verify.xml").getroot().get("errors") == "1"


def test_empty_windows_are_no_grounds(sortbench):
    done = verify(sortbench, *REFERENCE, "--case", "topk u32 4x10 k=4 lengths=short", expect=4)
    assert "no case with real keys could run" in done.stderr
    output = verify(sortbench, *REFERENCE, "--case", "topk u32 4x80 k=4 lengths=most").stdout
    assert "the longest row that it passed has 70 keys" in output


def test_a_right_kernel_does_not_vouch_for_one_beside_it(sortbench):
    assert (
        "faulty/supports-"
        in verify(
            sortbench, *FAULTY, *DIFFERENT, "--kernel", "*/*one-[ks]*", "--budget", "1s", expect=4
        ).stderr
    )


def test_a_budget_runs_cheap_cases_and_says_what_it_left_out(sortbench):
    output = verify(sortbench, *REFERENCE, "--level", "full", "--budget", "1s").stdout
    not_run = sum(row["not_run"] for row in conformance(sortbench))
    assert f"the time budget left out {not_run} cases, supported or not, from '" in output
    assert re.search(r"it met \d\d?% of the cases and \d\d?% of their keys", output)


def test_markdown_carries_the_failure_and_keeps_text_as_text(sortbench):
    words = (*FAULTY, "--kernel", "reverses", "--case", "descending-ties", "--fail-fast")
    done = verify(sortbench, *words, "--markdown", "out/v.md", "--failures", "```<b>", expect=3)
    lines = (sortbench.folder / "out/v.md").read_text().splitlines()
    assert lines[0] == "### sortbench verify: 1 kernel failed"
    assert all(f"    {line}" in lines for line in done.stdout.split("\n\n")[0].splitlines())
    assert all(line.startswith("    ") for line in lines if "<b>" in line)
    assert any(line.startswith("| descending-ties | FAIL 1/") for line in lines)


def test_the_table_the_store_and_junit_agree(sortbench):
    done = verify(
        sortbench,
        *(*FAULTY, "--kernel", "greedy-ties,cpu/reference", "--junit", "out/verify.xml"),
        *("--case", "lost-payload", "--case", "topk * 5x13 k=7 *sc tied-kth"),
        expect=3,
    )
    rows = {(row["kernel"], row["fault_class"]): row for row in conformance(sortbench)}
    assert {key: row["status"] for key, row in rows.items()} == {
        ("cpu/reference", "ties-at-k"): "passed",
        ("cpu/reference", "lost-payload"): "passed",
        ("faulty/greedy-ties", "ties-at-k"): "failed",
        ("faulty/greedy-ties", "lost-payload"): "unsupported",
    }
    assert re.search(r"^ties-at-k +ok 2 +FAIL 2/2$", done.stdout, re.MULTILINE)
    assert re.search(r"^lost-payload +ok \d+ +unsupported$", done.stdout, re.MULTILINE)
    report = rows["faulty/greedy-ties", "ties-at-k"]["report"]
    assert "replay: " in report
    assert report in done.stdout

    tests = ElementTree.parse(sortbench.folder / "out/verify.xml").getroot()
    assert [tests.get(count) for count in ("tests", "failures", "skipped")] == ["4", "1", "1"]
    assert tests.find(".//failure").text == report


def test_edges_of_no_keys_stay_inside_the_buffer(sortbench):
    for seed in range(12):
        verify(sortbench, *REFERENCE, "--case", "topk u8 3x0 k=1 segments=edges", "--seed", seed)


def test_the_default_store_is_made_but_never_needed(sortbench):
    words = ("verify", *REFERENCE, "--case", "empty-input")
    sortbench.write("results", "a file, where the store's folder would be")
    assert "without a store" in sortbench(*words).stderr
    sortbench(*words, "--db", "results/sortbench.db", expect=2)

    (sortbench.folder / "results").unlink()
    sortbench("verify", *REFERENCE, *ONE_CASE)
    assert not (sortbench.folder / "results").exists()
    sortbench(*words)
    sortbench.db = sortbench.folder / "results/sortbench.db"
    assert [row["status"] for row in conformance(sortbench)] == ["passed"]


def test_a_plugin_alone_means_its_own_kernels(sortbench):
    verify(sortbench, *DIFFERENT, *ONE_CASE)
    assert {row["kernel"].split("/")[0] for row in conformance(sortbench)} == {"different"}


def test_cases_are_fitted_to_a_kernel_that_takes_one_shape(sortbench):
    verify(sortbench, *DIFFERENT, "--kernel", "one-shape", "--case", "* ?x??? *")
    passed = {row["fault_class"] for row in conformance(sortbench) if row["passed"]}
    assert {"nan-order", "ties-at-k", "races", "stale-state", "alignment-offsets"} <= passed


def test_against_the_contract_shows_each_way_that_a_kernel_differs(sortbench):
    cases = ("--case", "* 5x* nans:3", "--case", "* 5x* zeros")
    words = (*DIFFERENT, "--kernel", "by-bits", *cases)
    verify(sortbench, *words)
    output = verify(sortbench, *words, "--against-contract", expect=3).stdout
    inputs = re.findall(r"^  input {2,}(.*)", output, re.MULTILINE)
    assert any("-NaN" in keys for keys in inputs)
    assert any("-0" in keys.split() for keys in inputs)
    assert output.count("--against-contract --case") == len(inputs)


def test_time_goes_on_with_fresh_seeds(sortbench):
    # Only some seeds give a negative NaN here.
    case = ("--case", "argsort f32 1x2 asc nans:2", "--kernel", "nans-by-sign", *FAULTY)
    seed = next(
        s for s in range(20) if verify(sortbench, *case, "--seed", s, expect=None).returncode == 0
    )
    done = verify(sortbench, *case, "--seed", seed, "--time", "1m", "--fail-fast", expect=3)
    assert int(re.search(r"--seed (\d+)", done.stdout)[1]) != seed


def press_ctrl_c(process):
    process.send_signal(signal.SIGINT)


def keep_terminating(process):
    """`timeout` sends SIGTERM to the program, and then to its process group."""
    for _ in range(50):
        process.terminate()
        time.sleep(0.0001)


@pytest.mark.parametrize("interrupt", [press_ctrl_c, keep_terminating])
def test_an_interrupt_still_shows_what_was_found(sortbench, interrupt):
    words = ("verify", *FAULTY, "--kernel", "reverses", "--time", "10m")
    with sortbench.start(
        *words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert "first wrong result" in process.stderr.readline()
        interrupt(process)
        output, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "replay: " in output
    assert "stopped early" in output


@pytest.mark.unsanitized
def test_cpu_auto_passes_quick(sortbench):
    verify(sortbench, "--kernel", "cpu/auto")
    rows = conformance(sortbench)
    assert len(rows) == 26
    assert all(row["passed"] > 0 and row["unsupported"] == 0 for row in rows)


@pytest.mark.unsanitized
def test_the_right_cpu_kernels_pass_a_share_of_quick(sortbench):
    number = commit_number()
    all_but_vqsort = "cpu/[!v]*"  # it is wrong on some floats, as docs/peers.md says
    verify(sortbench, "--kernel", all_but_vqsort, "--seed", number, "--shard", f"{number % 40}/40")
    passing = {row["kernel"] for row in conformance(sortbench) if row["passed"]}
    assert {"cpu/auto", "cpu/reference", "cpu/scalar"} <= passing
