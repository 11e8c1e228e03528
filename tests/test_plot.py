"""`plot`, through the real gnuplot."""

import math
import random
import re
import subprocess
import xml.etree.ElementTree as ET

import pytest
from program import ONE_SAMPLE
from scripted_store import (
    DEVICE,
    HOSTILE_NAMES,
    add_gate,
    add_hostile_runs,
    add_run,
    cases,
    plausible_time,
    sizes,
)

PAIR = ["gpu/radix", "gpu/peer"]
NO_GNUPLOT = {"PATH": "/nonexistent"}


class Figure:
    """What `plot` left for one figure."""

    def __init__(self, script):
        self.path = script
        self.script = script.read_text()
        self.curves = {}
        for line in script.with_suffix(".dat").read_text().splitlines()[1:]:
            if heading := re.fullmatch(r'# panel (\d+), (\w+) of "(.*)"', line):
                dots = self.curves[int(heading[1]), heading[2], heading[3]] = []
            elif line:
                *numbers, text = line.split("\t")
                dots.append((*map(float, numbers), text.strip('"')))

    def values(self, name, panel=1, role="values"):
        return {dot[0]: dot[1] for dot in self.curves[panel, role, name]}

    def style(self, name):
        pattern = rf'"{name}"; colour\S+ = (\w+); marker\S+ = (\d+); dash\S+ = (\d)'
        return re.search(pattern, self.script).groups()

    def texts(self):
        root = ET.parse(self.path.with_suffix(".svg")).getroot()
        assert not root.findall(".//{*}script")
        return ["".join(text.itertext()).strip() for text in root.findall(".//{*}text")]


def plot(sortbench, *words, **options):
    folder = sortbench.folder / f"figures{len(list(sortbench.folder.glob('figures*')))}"
    sortbench("plot", "--db", sortbench.db, "--out", folder, *words, **options)
    return {script.stem: Figure(script) for script in sorted(folder.glob("*.gp"))}


def scripts(sortbench, *words):
    """The figures without their pictures, which is quicker."""
    return plot(sortbench, *words, env=NO_GNUPLOT, expect=4)


def only(figures):
    (figure,) = figures.values()
    return figure


def kinds(figures):
    return {name.split("-")[0] for name in figures}


def test_a_real_run_becomes_a_line_of_its_stored_throughputs(sortbench):
    sortbench.run("--op", "sort", "--n", "2^12..2^14", "--kernel", "cpu/reference", *ONE_SAMPLE)
    figure = only(plot(sortbench))
    results = sortbench.results()
    stored = {row["n"]: row["keys_per_second"] for row in results}
    assert figure.values("cpu/reference") == pytest.approx(stored, rel=1e-5)
    texts = figure.texts()
    assert {"throughput (keys/s)", "memory roof", "212", "214"} <= set(texts)
    assert results[0]["device"].split()[0] in " ".join(texts)


def test_the_band_and_the_roof_come_from_the_store(sortbench):
    add_run(sortbench, PAIR, cases(n=[1000, 2000]), lambda kernel, case: 1000)
    figure = only(scripts(sortbench, "--kind", "throughput"))
    first = figure.curves[1, "values", "gpu/radix"][0]
    assert first[:4] == pytest.approx((1000, 1e9, 1e9 / 1.03, 1e9 / 0.97), rel=1e-5)
    assert figure.values("memory roof", role="guide")[1000] == pytest.approx(2.8e12 / 8)


def test_the_legend_says_when_the_roof_is_off_a_linear_scale(sortbench):
    add_run(sortbench, PAIR, cases(n=[1000, 2000]), lambda kernel, case: 1000, label="slow")
    add_run(sortbench, PAIR, cases(n=[1000, 2000]), lambda kernel, case: 5.8, label="fast")
    words = ["--kind", "throughput", "--scale", "linear", "--run"]
    assert "memory roof (off the chart)" in only(plot(sortbench, *words, "slow")).texts()
    assert "memory roof" in only(plot(sortbench, *words, "fast")).texts()


@pytest.mark.parametrize(
    ("axes", "expected"),
    [
        ({"n": 1024}, {"bars"}),
        ({"n": [256, 1024]}, {"throughput", "speedup"}),
        ({"dist": ["normal", "zipf", "equal"]}, {"distributions"}),
        ({"op": "topk", "n": sizes(10, 14), "k": [1, 8]}, {"throughput", "speedup", "winners"}),
    ],
)
def test_the_figures_suit_the_sweep(sortbench, axes, expected):
    add_run(sortbench, PAIR, cases(**axes))
    assert kinds(plot(sortbench)) == expected


def test_lines_run_along_the_axis_that_was_swept(sortbench):
    add_run(sortbench, PAIR, cases(op="topk", n=[4096, 8192], k=[1, 8, 64]))
    add_run(sortbench, PAIR, [cases(n=n, rows=2**16 // n)[0] for n in [16, 256, 4096]])
    along_k = only(scripts(sortbench, "--kind", "throughput", "--op", "topk"))
    assert list(along_k.values("gpu/radix", panel=2)) == [1, 8, 64]
    along_n = only(scripts(sortbench, "--kind", "throughput", "--op", "topk", "--x", "n"))
    assert list(along_n.values("gpu/radix", panel=3)) == [4096, 8192]
    same_total = only(scripts(sortbench, "--kind", "throughput", "--op", "sort"))
    assert list(same_total.values("gpu/radix")) == [16, 256, 4096]


@pytest.mark.parametrize("seed", range(4))
def test_every_result_is_drawn_and_no_line_mixes_cases(sortbench, seed):
    chance = random.Random(seed)
    axes = {"dtype": ["u8", "f32", "f64"], "dist": ["zipf", "equal"], "rows": [1, 3]}
    everything = cases(op="topk", n=sizes(8, 14), k=[0, 1, 50], **axes)
    source_of = {}
    for device in ["first", "second"]:

        def unique_rate(kernel, case, device=device):
            rate = 100_000 + len(source_of)
            source_of[rate] = (device, kernel, case["dtype"], case["dist"])
            return 1e9 * case["rows"] * case["n"] / rate

        some = chance.sample(everything, chance.randint(5, len(everything)))
        add_run(sortbench, PAIR, some, unique_rate, device)

    drawn = set()
    for figure in scripts(sortbench, "--kind", "throughput").values():
        for (_, role, _), dots in figure.curves.items():
            if role == "values":
                assert len({source_of[dot[1]] for dot in dots}) == 1
                assert len({dot[0] for dot in dots}) == len(dots)
                drawn |= {dot[1] for dot in dots}
    assert drawn == set(source_of)


def test_speed_up_is_over_the_fastest_peer_or_the_named_baseline(sortbench):
    times = {"gpu/radix": 100, "gpu/peer": 300, "gpu/peer-slow": 500}
    add_run(sortbench, times, cases(n=[256, 1024]), lambda kernel, case: times[kernel])
    add_run(sortbench, ["cpu/auto"], cases(n=[256, 1024]), lambda kernel, case: 900, "A CPU")
    for words, ratio in [([], 3), (["--baseline", "peer-slow"], 5), (["--baseline", "cpu/*"], 9)]:
        figure = only(scripts(sortbench, "--kind", "speedup", "--kernel", "gpu/radix", *words))
        assert figure.values("gpu/radix") == {256: ratio, 1024: ratio}
    refusal = sortbench("plot", "--db", sortbench.db, "--baseline", "gpu/radx", expect=2)
    assert "gpu/radix" in refusal.stderr


def test_the_map_shows_each_winner_and_its_lead(sortbench):
    def time(kernel, case):
        return 200 if kernel == "gpu/peer" else 100 * case["k"]

    add_run(sortbench, PAIR, cases(op="topk", n=[256, 1024], k=[1, 8]), time)
    curves = only(plot(sortbench, "--kind", "winners")).curves
    cells = {
        (dot[0], dot[1]): (name, dot[4]) for (_, _, name), dots in curves.items() for dot in dots
    }
    assert cells[0, 0] == cells[1, 0] == ("gpu/radix", "2.00×")
    assert cells[0, 1] == cells[1, 1] == ("gpu/peer", "4.00×")


def test_the_map_shows_auto_only_where_it_beats_its_siblings(sortbench):
    def time(kernel, case):
        return {"gpu/auto": 99 if case["k"] == 1 else 50, "gpu/radix": 100, "gpu/peer": 300}[kernel]

    add_run(sortbench, [*PAIR, "gpu/auto"], cases(op="topk", n=[256, 1024], k=[1, 8]), time)
    curves = only(scripts(sortbench, "--kind", "winners")).curves
    cells = {(dot[1], name, dot[4]) for (_, _, name), dots in curves.items() for dot in dots}
    assert cells == {(0, "gpu/radix", "tie"), (1, "gpu/auto", "2.00×")}


def test_a_speed_up_over_imported_times_says_so(sortbench):
    add_run(sortbench, PAIR, cases(n=[256, 1024]))
    words = ["--kind", "speedup", "--kernel", "gpu/radix"]
    assert "unverified" not in only(scripts(sortbench, *words)).script
    sortbench.query("UPDATE kernels SET plugin = '' WHERE peer")
    assert "gpu/peer is imported and unverified." in only(scripts(sortbench, *words)).script


def test_unsorted_top_k_is_known_by_its_traits(sortbench):
    add_run(sortbench, PAIR, cases(op="topk", n=[256, 1024], k=[1, 8]))
    sortbench.query("UPDATE measurements SET traits = 'ties=any topk=unsorted'")
    for k, is_less_work in [(1, False), (8, True)]:
        script = only(scripts(sortbench, "--kind", "speedup", "--k", k)).script
        assert ("gpu/peer leaves its output unsorted." in script) == is_less_work


def test_a_failure_is_marked_and_breaks_the_line(sortbench):
    def outcome(kernel, case):
        return "wrong" if (kernel, case["n"]) == ("gpu/radix", 4096) else 100

    add_run(sortbench, PAIR, cases(n=sizes(10, 14)), outcome)
    for figure in plot(sortbench).values():
        assert math.isnan(figure.values("gpu/radix")[4096])
        assert list(figure.values("gpu/radix", role="failures")) == [4096]
        assert "wrong" in figure.texts()


@pytest.mark.parametrize("ending", ["svg", "txt"])
def test_sweeps_with_no_time_at_all_are_still_drawn(sortbench, ending):
    swept = (
        cases(op="topk", n=[0, 8, 64], k=[0, 1]) + cases(dist=["a", "b", "c"]) + cases(op="pairs")
    )
    add_run(sortbench, PAIR, swept, lambda kernel, case: "crash")
    figures = plot(sortbench, "--format", ending)
    assert kinds(figures) == {"throughput", "winners", "distributions", "bars"}
    for figure in figures.values():
        assert "gpu/radix" in figure.path.with_suffix(f".{ending}").read_text()


def test_a_kernel_keeps_its_own_style_and_peers_are_dashed(sortbench):
    kernels = [f"gpu/k{number}" for number in range(11)] + ["gpu/peer"]
    add_run(sortbench, kernels, cases(n=[256, 1024]))
    whole = only(scripts(sortbench, "--kind", "throughput"))
    styles = {kernel: whole.style(kernel) for kernel in kernels}
    for part in [0, 1]:
        assert len({style[part] for style in styles.values()}) == len(kernels)
    assert [kernel for kernel, style in styles.items() if style[2] == "2"] == ["gpu/peer"]

    add_run(sortbench, ["gpu/a-newcomer", "gpu/k7"], cases(n=[256, 1024]))
    for figure in scripts(sortbench, "--kernel", "gpu/k7,gpu/a-newcomer").values():
        assert figure.style("gpu/k7") == styles["gpu/k7"]


def test_auto_and_the_peer_keep_their_colours_to_themselves_in_a_crowd(sortbench):
    kernels = [f"gpu/k{number}" for number in range(20)] + ["gpu/auto", "gpu/peer"]
    add_run(sortbench, kernels, cases(n=[256, 1024]))
    figure = only(scripts(sortbench, "--kind", "throughput"))
    styles = [figure.style(kernel) for kernel in kernels]
    assert len(set(styles)) == len(kernels)
    colours = [style[0] for style in styles]
    assert [colours.count(colour) for colour in colours[-2:]] == [1, 1]


def test_the_newest_result_is_drawn_unless_runs_are_named(sortbench):
    add_run(sortbench, ["gpu/radix"], cases(n=[1, 2, 4]), lambda kernel, case: 1e9, label="old")
    add_run(sortbench, ["gpu/radix"], cases(n=[1, 2]), lambda kernel, case: 1e8, label="new")
    words = ["--kind", "throughput"]
    assert only(scripts(sortbench, *words)).values("gpu/radix") == {1: 10, 2: 20, 4: 4}
    assert only(scripts(sortbench, *words, "--run", "old")).values("gpu/radix")[2] == 2
    both = only(scripts(sortbench, *words, "old", "new"))
    assert (both.values("gpu/radix (old)")[2], both.values("gpu/radix (new)")[2]) == (2, 20)


def test_history_marks_the_commit_of_a_shift(sortbench):
    for number in range(12):

        def time(kernel, case, number=number):
            return (1000 + number % 3) * (1.5 if number >= 6 else 1)

        add_run(sortbench, ["gpu/radix"], cases(), time, git_commit=f"{number:07}")
    figure = only(plot(sortbench, "--kind", "history"))
    assert len(figure.values("gpu/radix")) == 12
    assert list(figure.values("gpu/radix", role="shifts")) == [6]
    assert "+50% at 0000006" in figure.texts()
    assert "history" in kinds(scripts(sortbench))


def test_the_forest_shows_a_gates_intervals(sortbench):
    run = add_run(sortbench, ["gpu/radix"], cases(n=[1, 2, 4]))
    add_gate(sortbench, run, "gpu/radix", [("same", 1), ("slower", 1.2), ("wrong", None)])
    figure = only(plot(sortbench, "--kind", "forest"))
    assert figure.curves[1, "values", "slower"][0][:4] == pytest.approx((1, 1.2, 1.19, 1.21))
    assert list(figure.values("wrong", role="failures")) == [0]
    assert "margin, ±3%" in figure.texts()


def test_a_sweep_file_lists_its_own_figures(sortbench):
    config = sortbench.write(
        "sweep.yaml",
        "sweeps: [{op: sort, dtype: [u8, f32], n: [8, 64], kernels: [cpu/reference, cpu/auto]}]\n"
        "figures:\n"
        "  - {kind: speedup, baseline: cpu/reference, dtype: u8, title: Bytes}\n"
        "  - bars\n",
    )
    sortbench.run(config, *ONE_SAMPLE)
    config.unlink()
    figures = scripts(sortbench)
    assert kinds(figures) == {"speedup", "bars"}
    (speed_up,) = [figure for name, figure in figures.items() if name.startswith("speedup-sort-u8")]
    assert 'main_title = "Bytes' in speed_up.script
    assert kinds(scripts(sortbench, "--kind", "auto")) == {"throughput"}


@pytest.mark.parametrize(
    ("figure", "hint"),
    [("{kind: speedop}", "speedup"), ("{basline: a}", "baseline"), ("[[]]", "expected a figure")],
)
def test_a_bad_figure_stops_the_run_before_it_starts(sortbench, figure, hint):
    config = sortbench.write("sweep.yaml", f"sweeps: [{{op: sort, n: 8}}]\nfigures: {figure}\n")
    message = sortbench.run(config, expect=2).stderr
    assert "sweep.yaml:2" in message
    assert hint in message
    assert not sortbench.db.exists()


def test_every_format_is_written_and_the_script_reruns_from_anywhere(sortbench):
    add_run(sortbench, ["gpu/radix"], cases(n=[256, 1024]))
    script = only(plot(sortbench, "--format", "svg,PNG", "--format", "pdf")).path
    assert script.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    assert script.with_suffix(".pdf").read_bytes().startswith(b"%PDF")

    script.write_text(script.read_text().replace("sort u32", "Edited"))
    rerun = subprocess.run(["gnuplot", script], cwd="/", capture_output=True, check=True)
    assert rerun.stderr == b""
    assert f"Edited: throughput against n on {DEVICE}" in Figure(script).texts()


def test_text_goes_to_the_terminal_with_each_bar_on_its_own_row(sortbench):
    kernels = [f"gpu/k{number}" for number in range(1, 10)]
    add_run(sortbench, kernels, cases(), lambda kernel, case: 100 * int(kernel[-1]))
    text = sortbench("plot", "--db", sortbench.db, "--format", "text").stdout
    assert re.findall(r"gpu/k(\d) \|-+ (\d)00 ns", text) == [
        (digit, digit) for digit in "123456789"
    ]
    assert [path.name for path in sortbench.folder.iterdir()] == ["store.db"]


def test_without_gnuplot_the_scripts_are_still_written(sortbench):
    add_run(sortbench, PAIR, cases(n=[256, 1024]), plausible_time)
    done = sortbench("plot", "--db", sortbench.db, "--out", "here", env=NO_GNUPLOT, expect=4)
    assert "apt install gnuplot" in done.stderr
    assert len(list(sortbench.folder.glob("here/*.gp"))) == 2


@pytest.mark.parametrize("command", ["plot", "report", "export"])
def test_an_empty_selection_says_what_the_store_holds(sortbench, command):
    add_run(sortbench, PAIR, cases(dtype=["u8", "f64"]))
    message = sortbench(command, "--db", sortbench.db, "--dtype", "bf16", expect=2).stderr
    for held in ["f64, u8", "gpu/peer, gpu/radix", DEVICE]:
        assert held in message


@pytest.mark.parametrize("name", HOSTILE_NAMES)
def test_hostile_names_stay_text(sortbench, name):
    add_hostile_runs(sortbench, name)
    add_gate(sortbench, 1, name, [("same", 1)])
    figures = plot(sortbench, "--device", name, "--op", "topk", "--k", "1,8", "--title", name)
    figures |= plot(sortbench, "--kind", "history", "--limit", 1, "--op", "sort")
    figures |= plot(sortbench, "--kind", "bars", "--limit", 1, "--format", "svg,png,text")
    assert kinds(figures) >= {"throughput", "winners", "distributions", "forest", "history", "bars"}
    assert not list(sortbench.folder.rglob("pwned"))
    for figure in figures.values():
        shown = "".join(figure.texts()).replace("\u2060", "")
        assert "".join(name.split()) in "".join(shown.split())


AUTO = ("--kernel", "cpu/auto", *ONE_SAMPLE)


@pytest.mark.parametrize(
    ("axis", "values", "drawn"),
    [
        ("end-bit", "16,all,45", [16, 45, 64]),
        ("stride", "1024,1000,2048", [1000, 1024, 2048]),
        ("out-stride", "1024,1000", [1000, 1024]),
    ],
)
def test_a_default_is_shown_as_the_size_that_it_stands_for(sortbench, axis, values, drawn):
    sortbench.run("--op", "sort", "--dtype", "u64", "--n", 1000, f"--{axis}", values, *AUTO)
    assert list(only(scripts(sortbench)).values("cpu/auto")) == drawn
    table = sortbench("export", "--db", sortbench.db, "--format", "latex").stdout
    assert re.findall(r"^(\d+) &", table, re.MULTILINE) == list(map(str, drawn))


def test_an_axis_of_names_gets_a_row_for_each_value(sortbench):
    sortbench.run("--op", "sort", "--n", "100,200", "--lengths", "none,full,uniform", *AUTO)
    figure = only(scripts(sortbench, "--x", "lengths"))
    assert [len(figure.values("cpu/auto", panel)) for panel in (1, 2)] == [3, 3]
    assert all(f'"{row} lengths"' in figure.script for row in ("no", "full", "uniform"))
    done = sortbench("plot", "--db", sortbench.db, "--x", "starts", expect=2)
    assert "cases that differ only in starts" in done.stderr
    done = sortbench("plot", "--db", sortbench.db, "--x", "lengths", "--kind", "bars", expect=2)
    assert "names and not sizes" in done.stderr


def test_cases_on_no_line_along_x_are_left_out(sortbench):
    add_run(sortbench, ["gpu/radix"], cases(op="topk", k=[1, 8]) + cases(n=[16, 256]))
    assert list(only(scripts(sortbench, "--x", "k")).values("gpu/radix")) == [1, 8]


def test_a_file_of_lengths_that_changed_makes_another_case(sortbench):
    for text in ["50", "90"]:
        sortbench.write("lengths.txt", text)
        sortbench.run("--op", "sort", "--n", 100, "--lengths", "lengths.txt", *AUTO)
    assert "panel_count = 2" in only(scripts(sortbench)).script
