"""`verify` catches each deliberately faulty kernel, and blames no right one."""

import os
import re
import shlex
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from program import ONE_SAMPLE, plugin, require_kernel

FAULTY = ("--plugin", plugin("faulty"))
SEEDS = range(1, 1 + int(os.environ.get("SORTBENCH_SEEDS", "3")))

# By the class of `quick` that must catch them: first those that need no more than 16 keys.
FAULTS = {
    "nan-order": (["nans-by-sign"], ["nans-by-path"]),
    "zeros-subnormals": (["zeros-apart", "flushes-subnormals"], []),
    "padding": (["finite-padding"], []),
    "key-transform": (["through-double", "negates", "ignores-low-bits"], []),
    "ties-at-k": (["greedy-ties"], []),
    "lost-payload": (["payload-by-key"], []),
    "descending-ties": (["reverses"], []),
    "candidate-buffer": ([], ["cuts-candidates"]),
    "thread-queue": ([], ["short-queues"]),
    "tails-thresholds": ([], ["loses-tail", "between-paths"]),
    "empty-input": (["empty-grid", "skips-empty-rows"], []),
    "launch-limits": ([], ["clamps-grid"]),
    "index-width": ([], ["index-16", "index-float"]),
    "subgroup-size": (["assumes-32-lanes"], []),
    "races": (["races"], []),
    "stale-state": (["assumes-zeroed-scratch", "keeps-threshold"], []),
    "out-of-bounds": (
        ["writes-past-end", "reads-past-end", "overruns-scratch", "changes-input"],
        [],
    ),
    "alignment-offsets": (["assumes-alignment", "ignores-first-offset", "writes-gaps"], []),
    "crash-hang": (["crashes", "hangs"], []),
    "outside-timer": (["caches-answer"], ["side-stream"]),
}
SMALL_FAULTS = [(name, kernel) for name, (small, _) in FAULTS.items() for kernel in small]
PADDED_FAULTS = [
    "reads-past-window",
    "trusts-negative-length",
    "keeps-lengths",
    "pads-among-entries",
    "comes-back-short",
    "writes-past-row",
    "orders-by-more-bits",
]
# Those that need two things at once, by a part of `quick` that must catch them.
COMPOUND_FAULTS = {
    "composed": [
        "keeps-row-flag",
        "skips-passes",
        "merges-pairs",
        "keeps-offsets",
        "list-of-1024",
        "loads-past-end",
        "loads-before-start",
        "borrows-input",
        "writes-far",
    ],
    "* 6x????? * mix:counted.*": ["counts-16"],
    "* 60x* mix:uniform.pivot-killer.*": ["shallow-introsort"],
    "topk * 2097153x2 *": ["clamps-grid-of-warps"],
    "* 300x2048 *": ["drops-wave"],
    "topk * 300x32000 *": ["drops-long-wave"],
    "topk f32 [69][46]x1????? *": ["approximate"],
    "padded-calls": PADDED_FAULTS,
    "topk * lengths=* +walk=*": ["misses-a-step", "skips-after-empty"],
    "topk * 48x* lengths=causal *": ["repeats-past-k"],
    "topk * +spikes": ["trusts-old-tag"],
    "topk * 66???x* starts=*": ["forgets-late-starts"],
    "topk * *x1????? * starts=*": ["columns-16"],
    "topk *f* desc * padding-like": ["drops-masked-keys"],
    "* u[36][24] * begin-bit=* mix:*": ["drops-ones-in-range"],
    "graph-replay": ["captures-lengths", "waits-in-capture"],
    "long-runs": ["tag-8", "replays-eighth", "caches-by-sample"],
    "outside-timer": ["caches-by-hash"],
}
ALL_FAULTS = {kernel for small, large in FAULTS.values() for kernel in small + large} | {
    kernel for kernels in COMPOUND_FAULTS.values() for kernel in kernels
}
# Their classes leave them no input on which to look right.
ALWAYS_WRONG = {"assumes-zeroed-scratch", "overruns-scratch", "changes-input", "races"}
SLOW_CLASSES = {"index-width", "nan-order"}


def hunt(sortbench, kernels, *words, expect=3):
    deadline = ("--timeout", "0.3s") if "hangs" in kernels else ()
    globs = ",".join(f"faulty/{kernel}" for kernel in kernels)
    return sortbench(
        "verify", "--db", sortbench.db, *FAULTY, "--kernel", globs, *deadline, *words, expect=expect
    ).stdout


def for_each_seed(action):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(action, SEEDS))


def test_no_faulty_kernel_is_left_out(sortbench):
    names = set(re.findall(r"faulty/(\S+)", sortbench("list", "kernels", *FAULTY).stdout))
    assert names == ALL_FAULTS | {
        "offset-32",
        "supports-nothing",
        "supports-one-key",
        "never-has-room",
        "two-bugs",
        "quadratic",
        "hangs-on-long-rows",
    }


def test_faulty_kernels_look_right_on_ordinary_input(sortbench):
    cases = ("--case", "topk f32 4x1000 k=8 desc uniform", "--case", "sort u32 4x1000 asc uniform")
    hunt(
        sortbench,
        sorted(
            ALL_FAULTS - ALWAYS_WRONG - {"hangs", "comes-back-short", "drops-masked-keys"}
            | {"offset-32"}
        ),
        *cases,
        expect=0,
    )


@pytest.mark.parametrize(
    "fault_class",
    [
        pytest.param(name, marks=[pytest.mark.unsanitized] * (name in SLOW_CLASSES))
        for name in FAULTS
    ],
)
def test_each_fault_is_caught_by_its_own_class_with_each_seed(sortbench, fault_class):
    kernels = [kernel for group in FAULTS[fault_class] for kernel in group]
    words = ("--level", "quick", "--case", fault_class, "--fail-fast", "--shrink-time", 0)
    for_each_seed(lambda seed: hunt(sortbench, kernels, *words, "--seed", seed))
    caught = sortbench.query(
        "SELECT kernel, seed FROM conformance WHERE fault_class = ? AND status = 'failed'",
        fault_class,
    )
    assert {(row["kernel"], row["seed"]) for row in caught} == {
        (f"faulty/{kernel}", seed) for kernel in kernels for seed in SEEDS
    }


@pytest.mark.unsanitized
@pytest.mark.parametrize("cases", COMPOUND_FAULTS)
def test_each_compound_fault_is_caught_with_each_seed(sortbench, cases):
    kernels = COMPOUND_FAULTS[cases]
    words = ("--case", cases, "--fail-fast", "--shrink-time", 0)
    for_each_seed(lambda seed: hunt(sortbench, kernels, *words, "--seed", seed))
    caught = sortbench.query("SELECT kernel, seed FROM conformance WHERE status = 'failed'")
    assert {(row["kernel"], row["seed"]) for row in caught} == {
        (f"faulty/{kernel}", seed) for kernel in kernels for seed in SEEDS
    }


@pytest.mark.parametrize(
    ("kernel", "condition", "message"),
    [
        ("loads-past-end", "+guard-after", "bytes past the end of the input keys"),
        ("loads-before-start", "+guard-before", "reaching 1 byte before the input keys"),
        ("borrows-input", "+read-only", "writing to the input keys (read-only)"),
    ],
)
def test_a_stray_access_is_named_and_needs_its_protection(sortbench, kernel, condition, message):
    case = "topk i16 3x50 k=4 desc uniform"
    hunt(sortbench, [kernel], "--case", case, expect=0)
    output = hunt(sortbench, [kernel], "--case", f"{case} {condition} +reuse")
    assert output.splitlines()[0].endswith(f".npy {condition}")
    assert message in output
    assert message in replay(sortbench, output)


@pytest.mark.parametrize(
    ("kernel", "condition"),
    [
        ("reads-past-end", "+guard-after"),
        ("reads-before-start", "+guard-before"),
        ("borrows-input", "+read-only"),
        ("writes-far", "+guard-after"),
    ],
)
def test_cuda_faults_on_a_stray_access(sortbench, kernel, condition):
    require_kernel("cuda/auto")
    words = ("verify", "--plugin", plugin("cuda-stray"), "--shrink-time", 0)
    case = ("--case", f"sort u32 1x101 asc uniform {condition}")
    sortbench(*words, *case, "--kernel", "stray/right")
    assert sortbench(*words, *case, "--kernel", f"stray/{kernel}", expect=3).stdout[:5] == "crash"


def test_a_guard_page_that_keeps_killing_a_kernel_hides_no_other_case(sortbench):
    output = hunt(sortbench, ["loads-past-end"], "--case", "* ?x?? * mix:*", "--shrink-time", 0)
    assert re.search(r"after its crashes, \d+ cases went without some protection", output)
    assert "not run" not in output


def test_a_report_gives_the_window_as_the_kernel_got_it(sortbench):
    sortbench.write("lengths.txt", "3\n-7\n")
    case = "topk u32 2x4 k=2 desc lengths=lengths.txt uniform"
    output = hunt(sortbench, ["trusts-negative-length"], "--case", case)
    assert "\n  window    length -7 (clamped to 0)\n" in output


def test_a_dense_bug_that_a_walk_meets_shrinks_to_one_dense_launch(sortbench):
    case = "argsort u32 3x90 desc stride=99 starts=uniform lengths=most uniform +walk=5 +repeats=30"
    words = ("verify", *FAULTY, "--kernel", "padded/swaps-ties", "--case", case)
    output = sortbench(*words, expect=3).stdout
    assert re.fullmatch(r".* argsort u32 1x2 desc input=\S+", output.splitlines()[0])


def test_bait_round_windows_never_reaches_a_right_kernel(sortbench):
    cases = ("--case", "* lengths=* +reuse", "--case", "* stride=* +changing")
    output = sortbench("verify", *FAULTY, "--kernel", "padded/right", *cases).stdout
    assert re.search(r"^padded-calls +ok \d\d", output, re.MULTILINE)


def test_lengths_read_at_the_capture_fail_only_in_a_replay_and_shrink(sortbench):
    case = "topk f32 6x300 k=9 desc lengths=uniform normal +changing"
    hunt(sortbench, ["captures-lengths"], "--case", case, expect=0)
    output = hunt(sortbench, ["captures-lengths"], "--case", f"{case} +captured +misaligned")
    assert output.splitlines()[0].endswith(".npy +changing +captured")
    assert np.load(sortbench.folder / re.search(r"input saved to (.*)", output)[1]).size <= 16
    assert "replayed a capture" in replay(sortbench, output)


def test_a_capture_that_fails_is_an_error_that_names_the_trait(sortbench):
    output = hunt(sortbench, ["waits-in-capture"], "--case", "sort u8 1x9 asc uniform +captured")
    assert output.startswith("error ")
    assert "a wait is not permitted in a capture\n  it declares SB_CAPTURABLE" in output


def test_only_a_kernel_that_declares_it_is_captured(sortbench):
    words = ("verify", "--db", sortbench.db, *FAULTY, "--kernel", "toy/[rc]*")
    sortbench(*words, "--case", "* ?x??? * +captured*")
    (row,) = sortbench.query("SELECT * FROM conformance")
    assert (row["kernel"], row["fault_class"]) == ("toy/capturable", "graph-replay")
    assert row["passed"] > 10
    case = ("--case", "sort u8 1x9 asc uniform +captured")
    for kernel, why in [("toy/right", "not declare SB_CAPTURABLE"), ("cpu/auto", "cannot capture")]:
        assert why in sortbench("verify", *FAULTY, "--kernel", kernel, *case, expect=4).stdout


@pytest.mark.parametrize(("kernel", "outcome"), [("lengths-on-host", "wrong"), ("waits", "error")])
def test_cuda_graphs_expose_the_host_s_part_in_a_launch(sortbench, kernel, outcome):
    require_kernel("cuda/auto")
    words = ("verify", "--plugin", plugin("cuda-captured"), "--shrink-time", 0, "--kernel")
    case = "topk u32 1x999 k=1 desc lengths=uniform sorted +changing +repeats=16"
    sortbench(*words, f"captured/{kernel}", "--case", case)
    sortbench(*words, "captured/right", "--case", f"{case} +captured")
    done = sortbench(*words, f"captured/{kernel}", "--case", f"{case} +captured", expect=3)
    assert done.stdout.startswith(outcome)


def test_a_kernel_that_refuses_all_windows_passes_no_padded_call(sortbench):
    words = ("--kernel", "refuses-windows", "--case", "padded-calls", "--shard", "0/200")
    assert "nothing was verified" in sortbench("verify", *FAULTY, *words, expect=4).stderr
    output = sortbench("verify", *FAULTY, *words, "--case", "composed").stdout
    assert not re.search(r"^padded-calls +ok", output, re.MULTILINE)
    assert re.search(r"^composed +ok", output, re.MULTILINE)


def test_a_kernel_in_place_gets_a_substitute_for_strides_that_differ(sortbench):
    words = (
        "--kernel",
        "padded/in-place",
        "--case",
        "sort u32 ?x1? asc stride=* lengths=* extremes",
    )
    assert re.search(
        r" [1-9]\d* passed, 0 failed, 0 unsupported", sortbench("verify", *FAULTY, *words).stdout
    )


@pytest.mark.parametrize("padding", ["lengths=full", "stride=400000"])
def test_the_timer_is_not_judged_where_little_need_be_read(sortbench, padding):
    words = ("--kernel", "cpu/auto", "--case", f"topk f32 4x1000 k=5 desc {padding} uniform +timed")
    assert "must read most of its input" in sortbench("verify", *words, expect=4).stdout


def test_a_report_shows_the_bits_that_count(sortbench):
    case = "argsort u32 1x99 asc begin-bit=4 end-bit=13 uniform"
    output = hunt(sortbench, ["orders-by-more-bits"], "--case", case)
    assert re.search(r"out of order: place 1 holds 0:0x[0-9a-f]+, after 1:0x1\n", output)


def test_a_crash_shrinks(sortbench):
    output = hunt(sortbench, ["list-of-1024"], "--case", "topk u8 2x131149 k=65537 desc uniform")
    assert output.startswith("crash  faulty/list-of-1024  topk u8 1x1025 k=1025 ")


@pytest.mark.parametrize(
    ("kernel", "case", "lines"),
    [
        ("reverses", "argsort i32 1x99 desc few:3", ["tie_rule = SB_TIES_ANY would make these"]),
        ("zeros-apart", "argsort f32 1x99 asc zeros", ["zero_rule = SB_ZEROS_SIGNED would make"]),
        ("drops-wave", "pairs u32 265x2048 asc uniform", ["row 264: ", "never written: 2048 of"]),
        (
            "loses-tail",
            "topk f32 1x4097 k=9 desc spread-winners",
            ["it lost 1 of the 9 winners, at index 4096", "it lies in the tail of 1 key after"],
        ),
        (
            "short-queues",
            "topk f32 1x9000 k=20 desc strided-winners:256",
            ["all the winners lie at a stride of 256"],
        ),
    ],
)
def test_a_report_points_at_the_cause(sortbench, kernel, case, lines):
    output = hunt(sortbench, [kernel], "--case", case, "--shrink-time", 0)
    assert [line for line in lines if line not in output] == []


def test_a_tie_bug_does_not_hide_the_bugs_beside_it(sortbench):
    cases = ("ties-at-k", "lost-payload", "descending-ties", "topk * 1x1025 *", "* 5x* few:*")
    done = sortbench(
        "verify", *FAULTY, "--kernel", "two-bugs", *(f"--case={name}" for name in cases), expect=3
    )
    ties, tail = done.stdout.split("\n\n")[:2]
    assert "declaring tie_rule = SB_TIES_ANY would make these pass" in ties
    assert " 1x1025 " in tail
    assert "declaring" not in tail
    assert re.search(r"^lost-payload +FAIL \d+/\d+ \(1\)$", done.stdout, re.MULTILINE)
    assert done.stdout.count("replay: ") == done.stderr.count("sortbench verify ") == 2


@pytest.mark.unsanitized
def test_a_slow_kernel_is_not_called_hung(sortbench):
    words = ("verify", *FAULTY, "--kernel", "quadratic", "--case", "sort u8 1x65536 asc uniform")
    output = sortbench(*words, expect=4).stdout
    assert "0 failed" in output
    assert "too slow to finish 1 case" in output


@pytest.mark.unsanitized
def test_a_hang_is_not_excused_by_a_slow_start(sortbench):
    words = ("--case", "sort u8 1x65536 asc uniform", "--shrink-time", 0)
    assert hunt(sortbench, ["hangs-on-long-rows"], *words).startswith("hang ")


@pytest.mark.unsanitized
def test_an_offset_of_32_bits_is_caught_at_level_huge(sortbench):
    words = ("--level", "huge", "--case", "topk * 1x10737*", "--shrink-time", 0)
    output = hunt(sortbench, ["offset-32"], *words, expect=None)
    if "of host memory" in output or "of device memory" in output:
        pytest.skip("this machine has no room for 4 GiB of keys")
    assert re.search(r"^index-width +FAIL", output, re.MULTILINE)


def replay(sortbench, output):
    (command,) = re.findall(r"^  replay: sortbench (.*)", output, re.MULTILINE)
    return sortbench(*shlex.split(command), expect=3).stdout


@pytest.mark.parametrize(
    ("fault_class", "kernel"), SMALL_FAULTS + [("padded-calls", name) for name in PADDED_FAULTS]
)
def test_a_fault_shrinks_to_16_keys_and_replays(sortbench, fault_class, kernel):
    words = ("--fail-fast", "--shrink-time", "5m", "--failures", "it's, here")
    output = hunt(sortbench, [kernel], "--case", fault_class, *words)
    saved = re.search(r"input saved to (.*)", output)[1]
    assert np.load(sortbench.folder / saved).size <= 16
    assert replay(sortbench, output).splitlines()[0] == output.splitlines()[0]


def test_a_fault_that_needs_a_long_row_shrinks_to_that_length(sortbench):
    output = hunt(sortbench, ["loses-tail"], "--case", "topk f32 3x8193 k=40 desc spread-winners")
    assert "topk f32 1x1025 k=1 desc" in output.splitlines()[0]
    assert re.search(r"place 0: expected index 1024 \(value \S+\), got index \d+ \(value", output)
    replay(sortbench, output)


def test_a_failure_is_shown_beside_the_right_answer(sortbench):
    np.save(sortbench.folder / "mine.npy", np.array([7, 5, 9, 5, 1], dtype=np.int32))
    output = hunt(sortbench, ["reverses"], "--case", "argsort i32 1x5 desc input=mine.npy")
    assert "  input     1 1\n  expected  1@0 1@1\n  got       1@1 1@0\n" in output


@pytest.mark.parametrize("kernel", ["reverses", "greedy-ties", "crashes", "writes-past-end"])
def test_failures_of_one_cause_are_shown_once_with_a_count(sortbench, kernel):
    output = hunt(sortbench, [kernel], "--case", "* 5x?? *", "--case", "* 4x?? *")
    (count,) = re.findall(r"(\d+) cases failed like this", output)
    assert f"passed, {count} failed" in output


def test_an_unwritable_folder_loses_no_failure(sortbench):
    sortbench.write("failures", "a file, where the folder would be")
    output = hunt(sortbench, ["reverses"], "--case", "descending-ties", "--fail-fast")
    assert "input saved" not in output
    replay(sortbench, output)


@pytest.mark.parametrize(
    "share",
    [
        pytest.param("0/6", marks=pytest.mark.unsanitized, id="more"),
        pytest.param("0/60", id="some"),
    ],
)
def test_no_right_kernel_is_blamed_with_each_seed(sortbench, share):
    words = ("verify", "--db", sortbench.db, "--plugin", plugin("different"), "--shard", share)
    for_each_seed(lambda seed: sortbench(*words, "--seed", seed, env={"OMP_NUM_THREADS": "1"}))
    totals = sortbench.query("SELECT sum(passed) AS passed FROM conformance GROUP BY kernel, seed")
    assert len(totals) == 5 * len(SEEDS)
    assert all(total["passed"] > 0 for total in totals)


def test_an_output_proven_under_one_nan_rule_is_judged_again_under_another(sortbench):
    cases = ["--op", "argsort", "--n", 500, "--dist", "uniform,special", *ONE_SAMPLE]
    sortbench.run(*FAULTY, "--kernel", "toy/right,toy/says-*", *cases, expect=3)
    assert [(row["kernel"], row["dist"], row["status"]) for row in sortbench.results()] == [
        ("toy/right", "uniform", "ok"),
        ("toy/says-nans-are-smallest", "uniform", "ok"),
        ("toy/right", "special", "ok"),
        ("toy/says-nans-are-smallest", "special", "wrong"),
    ]


def test_a_right_kernel_passes_where_memory_is_copied_and_subgroups_vary(sortbench):
    classes = ("subgroup-size", "outside-timer", "empty-input", "* 3x??? *+*")
    sortbench("verify", *FAULTY, "--kernel", "toy/right", *(f"--case={name}" for name in classes))
