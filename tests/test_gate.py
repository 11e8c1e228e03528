"""`sortbench check`, on scripted timings."""

import shutil
import xml.etree.ElementTree as xml

import numpy as np
import pytest
from program import BUILD, ONE_SAMPLE, require_kernel
from scipy import stats
from scripted import SORT, scripted_build, sizes_of

SCREEN = 6
QUICK = ("--screen", 0, "--pairs", 8)


@pytest.fixture
def check(sortbench):
    """Gates two scripted builds, and gives the output and the stored verdicts."""

    def gate(baseline, candidate, *words, device="gpu Scripted GPU", **options):
        old = scripted_build(sortbench.folder / "old", baseline, device)
        new = scripted_build(sortbench.folder / "new", candidate, device)
        sides = ("--baseline", old, "--candidate", new, "--db", sortbench.db)
        sizes = sizes_of(baseline, candidate)
        done = sortbench("check", *SORT, *sizes, *sides, "--verify-time", 0, *words, **options)
        return done, latest(sortbench) if sortbench.db.exists() else []

    return gate


def latest(sortbench):
    return sortbench.query(
        "SELECT * FROM gate_results WHERE run_id = (SELECT max(run_id) FROM gate_results) "
        "ORDER BY verdict_id"
    )


def verdicts(rows):
    return [row["verdict"] for row in rows]


def test_each_timing_verdict(check):
    done, rows = check(
        dict.fromkeys([10, 11, 12, 13, 14], 1000),
        {10: 1000, 11: 1100, 12: 800, 13: [700, 1400], 14: 1020},
        expect=1,
    )
    assert verdicts(rows) == ["same", "slower", "faster", "inconclusive", "same"]
    assert [row["pairs"] for row in rows] == [SCREEN, 12, 12, 12, SCREEN]
    assert rows[1]["ratio"] == pytest.approx(1.1)
    assert "+10.0% to +10.0%" in done.stdout
    assert "the gate failed: 1 slower" in done.stderr


def test_a_speed_up_and_noise_pass(check):
    _, rows = check({10: 1000, 11: 1000}, {10: 10, 11: [500, 2000]}, *QUICK)
    assert verdicts(rows) == ["faster", "inconclusive"]


@pytest.mark.parametrize(
    ("device", "words", "verdict"),
    [("gpu G", (), "slower"), ("cpu C", (), "same"), ("cpu C", ("--margin", "2%"), "slower")],
)
def test_the_margin_follows_the_device(check, device, words, verdict):
    _, rows = check(
        {10: 1000}, {10: 1040}, *QUICK, *words, device=device, expect=int(verdict == "slower")
    )
    assert verdicts(rows) == [verdict]


def test_a_slowdown_of_just_the_margin_is_none(check):
    _, rows = check({10: 1000}, {10: 1030}, *QUICK, expect=4)
    assert rows[0]["p_value"] == 1


def test_suspects_are_decided_on_new_pairs_alone(check):
    _, rows = check({10: 1000}, {10: [5000] * SCREEN + [1000] * 12})
    assert verdicts(rows) == ["same"]
    assert rows[0]["ratio"] == 1


def test_a_slowdown_under_noise_gets_more_pairs(check):
    noise = np.exp(np.random.default_rng(3).normal(0, 2, 100))
    _, rows = check({10: 1000, 11: 1000}, {10: (3000 * noise).tolist(), 11: 1000}, expect=1)
    assert verdicts(rows) == ["slower", "same"]
    assert rows[0]["pairs"] in (24, 48, 96)
    assert rows[1]["pairs"] == SCREEN


def test_alpha_is_shared_among_the_looks(check):
    log_ratios = np.random.default_rng(2).normal(0.1, 0.2, 96)
    times = (1000 * np.exp(log_ratios)).tolist()
    _, (row,) = check({10: 1000}, {10: times}, "--screen", 0, *ONE_SAMPLE, expect=1)
    spent = {
        pairs: stats.wilcoxon(
            log_ratios[:pairs] - np.log(1.03), alternative="greater", method="exact"
        ).pvalue
        / share
        for pairs, share in {12: 1 / 2, 24: 1 / 6, 48: 1 / 6, 96: 1 / 6}.items()
    }
    first = min(pairs for pairs, p in spent.items() if p <= 0.05)
    assert first > 12
    assert (row["pairs"], row["p_value"]) == (first, pytest.approx(spent[first]))


@pytest.mark.parametrize("times", [[700, 1600], [100, 1000, 1000, 10000]], ids=["leans", "wild"])
def test_a_possible_slowdown_that_stays_undecided_does_not_pass(check, sortbench, times):
    files = ("--markdown", "gate.md", "--junit", "gate.xml")
    words = (*QUICK, "--max-pairs", 12, *files)
    done, rows = check({10: 1000, 11: 1000}, {10: times, 11: 1000}, *words, expect=4)
    assert verdicts(rows) == ["inconclusive", "same"]
    assert [row["pairs"] for row in rows] == [12, 8]
    for text in (done.stderr, (sortbench.folder / "gate.md").read_text()):
        assert "undecided: 1 case may be slower" in text
        assert "--max-pairs 200" in text
    assert xml.parse(sortbench.folder / "gate.xml").getroot().get("errors") == "1"


def test_a_gate_that_decides_nothing_does_not_pass(check, sortbench):
    words = (*QUICK, "--threads", 2, "--junit", "gate.xml")
    done, rows = check({10: 1000}, {10: [500, 600, 1500, 1800]}, *words, device="cpu C", expect=4)
    assert (rows[0]["verdict"], rows[0]["pairs"]) == ("inconclusive", 64)
    assert "no case was decided" in done.stderr
    assert "--threads 1" in done.stderr
    assert xml.parse(sortbench.folder / "gate.xml").getroot().get("failures") == "1"


def test_a_case_that_the_timer_fails_on_does_not_pass(check, sortbench):
    _, rows = check(dict.fromkeys([10, 11, 12], 1000), {10: 1000, 11: [0, 1000], 12: 0}, expect=4)
    assert verdicts(rows) == ["same", "same", "inconclusive"]
    assert "timer" in rows[2]["message"]
    assert [row["median_ns"] for row in sortbench.results()] == [1000, 1000, None]
    assert all(row["proven"] <= row["samples"] for row in sortbench.results()[:2])


def test_a_fault_at_a_later_look_is_a_fault(check):
    _, rows = check({100: 1000}, {100: [700, 1600] * 5 + ["wrong"]}, *QUICK, expect=3)
    assert (rows[0]["verdict"], rows[0]["p_value"]) == ("wrong", None)


def test_drift_that_both_sides_share_hides_nothing(check):
    drift = [1000 * 3**step for step in range(8)]
    _, rows = check(
        {10: drift, 11: drift}, {10: drift, 11: [1.1 * t for t in drift]}, *QUICK, expect=1
    )
    assert verdicts(rows) == ["same", "slower"]


def test_figures_match_scipy(check):
    random = np.random.default_rng(5)
    pairs, shifts = 12, np.linspace(0, 0.16, 20)
    old = random.lognormal(10, 0.3, (len(shifts), pairs))
    new = old * np.exp(shifts[:, None] + random.normal(0, 0.06, old.shape))
    _, rows = check(
        {10 + i: times.tolist() for i, times in enumerate(old)},
        {10 + i: times.tolist() for i, times in enumerate(new)},
        *("--screen", 0, "--pairs", pairs, "--max-pairs", pairs, *ONE_SAMPLE),
        expect=1,
    )

    log_ratios = np.log(new / old)
    raw = [stats.wilcoxon(row - np.log(1.03), alternative="greater").pvalue for row in log_ratios]
    order = np.argsort(raw, kind="stable")
    holm = np.empty(len(raw))
    holm[order] = np.minimum(np.maximum.accumulate(np.sort(raw) * np.arange(len(raw), 0, -1)), 1)
    assert [row["p_value"] for row in rows] == pytest.approx(holm)
    assert [row["verdict"] == "slower" for row in rows] == list(holm <= 0.05)
    assert any(p <= 0.05 < corrected for p, corrected in zip(raw, holm, strict=True))

    for row, differences in zip(rows, log_ratios, strict=True):
        walsh = np.sort(np.add.outer(differences, differences)[np.triu_indices(pairs)] / 2)
        # The tables' critical value for 12 pairs at 2.5% is 13.
        expected = np.exp([np.median(walsh), walsh[13], walsh[-14]])
        assert [row["ratio"], row["ratio_low"], row["ratio_high"]] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("old", "new", "verdict", "code"),
    [
        (1000, "wrong", "wrong", 3),
        (1000, [1000, 1000, 1000, "wrong"], "wrong", 3),
        (1000, "crash", "crashed", 3),
        (1000, "error", "crashed", 3),
        (1000, "unsupported", "missing", 1),
        ("unsupported", "wrong", "wrong", 3),
        ("unsupported", 1000, "new", 0),
        ("wrong", 1000, "fixed", 0),
        ("unsupported", "unsupported", "skipped", 0),
    ],
)
def test_a_side_without_a_time(check, old, new, verdict, code):
    _, rows = check({100: old, 101: 1000}, {100: new, 101: 1000}, expect=code)
    assert verdicts(rows) == [verdict, "same"]
    assert rows[0]["ratio"] is None
    assert rows[0]["message"]


@pytest.mark.unsanitized
def test_a_hang_is_a_crash(check):
    _, rows = check({10: 1000}, {10: "hang"}, "--timeout", "200ms", expect=3)
    assert verdicts(rows) == ["crashed"]


def test_a_kernel_that_was_ever_wrong_keeps_no_time(check, sortbench):
    check({100: 1000, 101: 1000}, {100: [900, 900, "wrong"], 101: 2000}, *QUICK, expect=3)
    assert [(row["status"], row["median_ns"]) for row in sortbench.results()] == [
        ("wrong", None),
        ("ok", 2000),
    ]
    assert not sortbench.query("SELECT * FROM gate_samples WHERE nanoseconds = 900")


def test_a_lost_kernel_fails_and_an_added_one_does_not(check):
    kept = {("kept", 10): 1000}
    _, rows = check({**kept, ("lost", 10): 1000}, {**kept, ("added", 10): 1000}, expect=1)
    assert {row["kernel"]: row["verdict"] for row in rows} == {
        "scripted/kept": "same",
        "scripted/lost": "missing",
        "scripted/added": "new",
    }
    check({**kept, ("lost", 10): 1000}, kept, "--accept-weaker")
    check(kept, {**kept, ("added", 10): 1000}, "--kernel", "kept,added")
    assert "scripted/kept" in check(kept, kept, "--kernel", "scripted/kpet", expect=2)[0].stderr


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [("unsupported", "unsupported", 4), ("unsupported", 1000, 4), ("wrong", 1000, 3)],
)
def test_comparing_nothing_fails(check, sortbench, old, new, code):
    done, _ = check({100: old}, {100: new}, "--junit", "gate.xml", expect=code)
    assert "nothing was compared" in done.stderr
    assert xml.parse(sortbench.folder / "gate.xml").getroot().get("failures") == "1"


def test_a_plan_too_small_to_fire_is_refused(check, sortbench):
    old, new = dict.fromkeys(range(10, 14), 1000), dict.fromkeys(range(10, 14), 2000)
    done, _ = check(old, new, "--pairs", 6, expect=2)
    assert "at least 7" in done.stderr
    assert not sortbench.db.exists()
    _, rows = check(old, new, "--screen", 0, "--pairs", 7, expect=1)
    assert verdicts(rows) == ["slower"] * 4


def test_the_default_plan_grows_until_it_can_fire(check):
    _, rows = check({10: 1000}, {10: 2000}, "--screen", 0, "--alpha", "0.01%", expect=1)
    assert rows[0]["pairs"] > 12


def test_pairs_are_fresh_processes_in_seeded_order(check, sortbench):
    steps = dict.fromkeys([10, 11, 12], 1000)

    def trials(seed):
        log = sortbench.write("trials.log", "")
        check(steps, steps, "--seed", seed, env={"SCRIPTED_LOG": str(log)})
        return [
            (process, "/old/" in path, n)
            for process, path, _, n in map(str.split, log.read_text().splitlines())
        ]

    taken = trials(1)
    pairs = list(zip(taken[::2], taken[1::2], strict=True))
    assert all(first[1] != second[1] and first[2] == second[2] for first, second in pairs)
    assert {first[1] for first, _ in pairs} == {True, False}
    processes = {process for process, _, _ in taken}
    assert len(processes) == 2 * SCREEN
    for process in processes:
        assert [n for who, _, n in taken if who == process] == ["10", "11", "12"]

    stored = sortbench.query(
        "SELECT side FROM gate_samples WHERE went_first AND number = 0 ORDER BY pair, verdict_id"
    )
    assert [row["side"] == "baseline" for row in stored] == [first[1] for first, _ in pairs]
    order = [trial[1:] for trial in taken]
    assert [trial[1:] for trial in trials(1)] == order
    assert [trial[1:] for trial in trials(2)] != order


def test_every_sample_is_stored(check, sortbench):
    check({10: 1000}, {10: 1500}, "--max-samples", 4, "--max-time", "1m", "--label", "pr", expect=1)
    assert sortbench.query(
        "SELECT label, stage, side, nanoseconds, count(*) AS count "
        "FROM gate_samples JOIN gate_results USING (verdict_id) GROUP BY stage, side"
    ) == [
        {"label": "pr", "stage": stage, "side": side, "nanoseconds": time, "count": 4 * pairs}
        for stage, pairs in [("decide", 12), ("screen", SCREEN)]
        for side, time in [("baseline", 1000), ("candidate", 1500)]
    ]


def test_kernels_by_name(sortbench):
    folder = scripted_build(sortbench.folder / "both", {("mine", 10): 2000, ("theirs", 10): 1000})
    common = (
        *SORT,
        "--n",
        10,
        "--plugin",
        folder,
        "--db",
        sortbench.db,
        *QUICK,
        "--verify-time",
        0,
    )
    sortbench("check", *common, "--baseline", "theirs", "--candidate", "scripted/mine", expect=1)
    assert {row["kernel"]: row["median_ns"] for row in sortbench.results()} == {
        "scripted/mine": 2000,
        "scripted/theirs": 1000,
    }
    sortbench("check", *common, "--baseline", "mine", "--candidate", folder / "scripted.so")
    assert verdicts(latest(sortbench)) == ["same", "faster"]


def test_a_lost_driver_fails_the_gate_if_a_flag_named_its_kernels(sortbench):
    require_kernel("opencl/auto")
    lost = {"OCL_ICD_VENDORS": str(sortbench.write("drivers/none", "").parent)}
    words = ["--self", "--db", sortbench.db, "--margin", 500, *QUICK, *ONE_SAMPLE]
    config = sortbench.write("a.yaml", "sweeps: [{op: sort, n: 9, kernels: [opencl, cpu/auto]}]")
    sortbench("check", config, *words, "--markdown", "gate.md", env=lost)
    assert "opencl kernels were not compared" in (sortbench.folder / "gate.md").read_text()
    refusal = sortbench("check", config, *words, "--kernel", "opencl,cpu/auto", env=lost, expect=4)
    assert "--kernel opencl cannot run here" in refusal.stderr


def test_a_folder_of_kernels_borrows_the_installed_backend(sortbench):
    (sortbench.folder / "kernels").mkdir()
    shutil.copy(BUILD / "lib" / "sortbench" / "kernels-cpu.so", sortbench.folder / "kernels")
    sides = ("--baseline", BUILD, "--candidate", "kernels", "--kernel", "cpu/reference")
    sortbench(
        "check",
        *SORT,
        "--n",
        100,
        *sides,
        "--margin",
        "1e9",
        "--db",
        sortbench.db,
        "--verify-time",
        "100ms",
    )
    assert verdicts(latest(sortbench)) == ["same"]


def test_self_reports_false_alarms_and_what_the_machine_can_show(sortbench):
    noisy = np.random.default_rng(1).lognormal(10, 0.1, 36).tolist()
    folder = scripted_build(sortbench.folder / "only", {10: 1000, 11: noisy})
    done = sortbench(
        "check", "--self", *SORT, "--n", "10,11", "--candidate", folder, "--db", sortbench.db
    )
    assert "False alarms: 0 of 2 cases" in done.stdout
    quiet, loud = (row["detectable"] for row in latest(sortbench))
    assert quiet == pytest.approx(0.03)
    assert 0.1 < loud < 0.35
    assert f"from 3.0% to {loud:.1%}" in done.stdout


def test_self_fails_when_either_side_is_wrong(sortbench):
    for steps in (["wrong", *[1000] * 40], [1000, "wrong", *[1000] * 40]):
        folder = scripted_build(sortbench.folder / "only", {100: steps, 101: 1000})
        sortbench(
            "check", "--self", *SORT, "--n", "100,101", "--candidate", folder, *QUICK, expect=3
        )


def test_markdown_and_junit(check, sortbench):
    check(
        dict.fromkeys([10, 11, 12], 1000),
        {10: 1000, 11: 1500, 12: "error"},
        *(*QUICK, "--markdown", "out/gate.md", "--junit", "out/gate.xml"),
        expect=3,
    )
    markdown = (sortbench.folder / "out/gate.md").read_text()
    assert markdown.startswith("### sortbench: the gate failed: 1 crashed, 1 slower\n")
    assert (
        "| slower | sort u32 1x11 asc uniform | scripted/sort | 1.00 us | 1.50 us | +50.0% |"
        in markdown
    )
    assert r"&lt;b&gt;as&lt;/b&gt; \| \`scripted\` &amp; @&#8203;nobody |" in markdown
    assert markdown.index("| slower") < markdown.index("<details>") < markdown.index("| same")

    tests = list(xml.parse(sortbench.folder / "out/gate.xml").iter("testcase"))
    problems = [[part.tag for part in test if part.tag != "system-out"] for test in tests]
    assert problems == [[], ["failure"], ["error"]]
    assert "+50.0%" in tests[1][0].get("message")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--margin", "-1"), "not a percentage"),
        (("--pairs", 0), "from 1 to 200"),
        (("--screen", 201), "from 0 to 200"),
        (("--alpha", 5), "not a chance"),
        (("--alpha", "nan"), "not a chance"),
        (("--self",), "leave out --baseline"),
        (("--baseline", "no/such/folder"), "--baseline names no folder"),
        (("--baseline", "before"), "`sortbench compare BASELINE_RUN RUN`"),
        (("--candidate", "1"), "`sortbench compare BASELINE_RUN RUN`"),
        (("--pairs", 20, "--max-pairs", 10), "less than --pairs"),
        (("--verify-time", "soon"), "--verify-time"),
        (("--max-pairs", 3), "--max-pairs 3 is too few"),
        (("--baseline", "cpu/*"), "must name one kernel"),
        (("--markdown", "store.db"), "would overwrite"),
        (("--markdown", "same", "--junit", "./same"), "would overwrite"),
        (("--junit", "old"), "--junit"),
    ],
)
def test_bad_usage_is_refused_before_any_work(check, sortbench, words, cause):
    done, _ = check({10: 1000}, {10: 1000}, *words, expect=2)
    assert cause in done.stderr
    assert not sortbench.db.exists()


def test_a_plugin_that_only_the_candidate_cannot_load_stops_the_gate(sortbench):
    sides = {side: scripted_build(sortbench.folder / side, {10: 1000}) for side in ("old", "new")}
    words = ("check", *SORT, "--n", 10, "--verify-time", 0, "--db", sortbench.db)
    words += ("--baseline", sides["old"], "--candidate", sides["new"])
    (sides["new"] / "added.so").write_text("no plugin")
    assert "--candidate: cannot load plugin" in sortbench(*words, expect=2).stderr
    (sides["old"] / "added.so").write_text("no plugin")
    assert "added.so failed to load" in sortbench(*words).stderr
