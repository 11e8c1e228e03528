"""Figures and tables for a paper: time, names, ticks, parameters and LaTeX."""

import re
import shutil
import subprocess

import pytest
from scripted_store import HOSTILE_NAMES, add_run, cases, plausible_time, sizes, values_of
from test_plot import PAIR, kinds, only, plot, scripts

GRID = [
    f"gpu/tuned:block={block}:items={items}" for block in (64, 128, 1024) for items in (1, 2, 4)
]


def tuned_time(kernel, case):
    values = values_of(kernel) or {"block": 100, "items": 3}
    if values == {"block": 64, "items": 1}:
        return "wrong" if case["n"] == 1 else 1
    if values == {"block": 1024, "items": 4} and case["n"] == 1:
        return "unsupported"
    return values["block"] * (1 + case["n"] * values["items"])


def cells(figure, panel=1):
    """Each cell's text by its two values, or None for a cross."""
    ticks = {
        scale: re.findall(rf'{scale}_text\[\d+\] = "(.*)"', figure.script)
        for scale in ("place", "value")
    }
    return {
        (int(ticks["place"][int(dot[0])]), int(ticks["value"][int(dot[1])])): dot[4] or None
        for (number, _, _), dots in figure.curves.items()
        for dot in dots
        if number == panel
    }


def test_time_can_be_on_the_y_axis(sortbench):
    all_cases = cases(n=sizes(10, 14))
    add_run(sortbench, PAIR, all_cases)
    figure = only(plot(sortbench, "--kind", "throughput", "--y", "time"))
    times = {case["n"]: plausible_time("gpu/radix", case) for case in all_cases}
    assert figure.values("gpu/radix") == pytest.approx(times, rel=1e-5)
    assert figure.values("memory roof", role="guide")[1024] == pytest.approx(8192 / 2800, rel=1e-4)
    assert "time (lower is faster)" in figure.texts()
    bars = only(plot(sortbench, "--kind", "bars", "--y", "time", "--n", 1024))
    assert list(bars.values("gpu/radix").values()) == pytest.approx([times[1024]], rel=1e-5)
    assert any(re.fullmatch(r"\d+ µs", text) for text in bars.texts())


def test_ticks_stand_at_the_measured_sizes(sortbench):
    add_run(sortbench, PAIR, cases(n=[1000, 32000, 151936, 152064, 3 * 10**6, 10**8]))
    figure = only(plot(sortbench, "--kind", "throughput"))
    assert re.findall(r'place_at\[\d+\] = (\d+); \S+ = "(.*)"', figure.script) == [
        ("1000", "1000"),
        ("32000", "32000"),
        ("151936", ""),
        ("152064", ""),
        ("3000000", "3×10^6"),
        ("100000000", "10^8"),
    ]


def test_series_and_devices_take_names(sortbench):
    add_run(sortbench, PAIR, cases(n=sizes(10, 14)))
    plain = only(scripts(sortbench, "--kind", "speedup"))
    names = ("--name", "radix=Ours, k=5", "--name", "gpu/peer=CUB", "--name", "test gpu=Card")
    figure = only(plot(sortbench, "--kind", "speedup", "--baseline", "gpu/peer", *names))
    assert figure.values("Ours, k=5") == plain.values("gpu/radix")
    assert figure.style("Ours, k=5") == plain.style("gpu/radix")
    assert "speed-up over CUB against n on Card" in figure.script
    assert "gpu/" not in figure.script


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--name gpu/raddix=A", "did you mean 'gpu/radix'?"),
        ("--name radix", "not OLD=NEW"),
        ("--name radix=A --name peer=A", "would both be called 'A'"),
        ("--x blok", "did you mean 'block'?"),
        ("--y tine", "did you mean 'time'?"),
        ("--x n --y block", "x is another parameter"),
        ("--kind heatmap", "several values of two parameters"),
    ],
)
def test_bad_requests_are_refused(sortbench, words, message):
    add_run(sortbench, [*PAIR, "gpu/tuned:block=1", "gpu/tuned:block=2"], cases(n=[1, 2]))
    assert message in sortbench("plot", "--db", sortbench.db, *words.split(), expect=2).stderr


def test_a_sweep_file_names_its_series_for_one_figure(sortbench):
    text = "figures: [{kind: throughput, y: time, names: {gpu/radix: Ours}}, speedup]"
    add_run(sortbench, PAIR, cases(n=sizes(10, 14)), config_text=text)
    speed_up, time = scripts(sortbench).values()
    assert time.values("Ours").keys() == speed_up.values("gpu/radix").keys()


def test_heat_maps_show_losses_failures_and_gaps(sortbench):
    add_run(sortbench, GRID, cases(n=[1, 3]), tuned_time)
    overall, each = plot(sortbench, "--x", "block", "--y", "items").values()
    assert cells(each, 1)[64, 2] == "192 ns"
    assert cells(each, 1)[128, 2] == "2.00×"
    assert (1024, 4) not in cells(each, 1)
    assert cells(each, 2)[64, 1] is None
    assert cells(overall)[64, 1] is None
    assert cells(overall)[1024, 4] == "1 of 2"
    assert cells(overall)[128, 1] == f"{(256 / 192 * 512 / 448) ** 0.5:.2f}×"


def test_lines_run_along_a_parameter(sortbench):
    add_run(sortbench, [*GRID, "gpu/peer"], cases(n=3), tuned_time)
    figure = only(plot(sortbench, "--x", "block", "--y", "time"))
    assert figure.values("gpu/tuned:items=2") == {0: 448, 1: 896, 2: 7168}
    assert set(figure.values("baseline: gpu/peer", role="guide").values()) == {1000}
    assert kinds(scripts(sortbench, "--param", "items=2")) == {"parameter", "bars"}


def test_other_figures_keep_only_the_best_of_many_settings(sortbench):
    add_run(sortbench, GRID, cases(n=[1, 3]), tuned_time)
    figures = scripts(sortbench)
    assert kinds(figures) == {"heatmap", "throughput"}
    lines = figures["throughput-sort-u32-n-test-gpu-80gb"]
    assert {name for _, role, name in lines.curves if role == "values"} == set(GRID[1:4])
    assert "the best 3 are drawn" in lines.script


def latex(sortbench, *words):
    return sortbench("export", "--db", sortbench.db, "--format", "latex", *words).stdout


def test_a_latex_table_has_a_row_for_each_case(sortbench):
    times = {"gpu/radix": {8: 1000, 2**20: "wrong"}, "gpu/peer": {8: 2500, 2**20: "unsupported"}}
    times["gpu/my_sort"] = {8: 1250, 2**20: 3e6}
    add_run(sortbench, times, cases(n=[8, 2**20]), lambda kernel, case: times[kernel][case["n"]])
    text = latex(sortbench, "--name", "peer=R&D")
    assert [line for line in text.splitlines() if " & " in line] == [
        r"n & gpu/my\_sort & gpu/radix & R\&D \\",
        r"8 & \textbf{1.25 $\mu$s} (2.00$\times$) & 1.00 $\mu$s (2.50$\times$) & 2.50 $\mu$s \\",
        r"$2^{20}$ & \textbf{3.00 ms} & \textit{wrong} & -- \\",
    ]
    assert "gpu/radix: wrong in 1 case." in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_users_text_stays_text_in_latex(sortbench):
    names = [name for name in HOSTILE_NAMES if name.isascii()] + ["[1cm] \\input{absent} ~#%", "*"]
    add_run(sortbench, names, cases(n=[8, 2**20], input=names), device=names[-2])
    sortbench.write("table.tex", latex(sortbench))
    sortbench.write(
        "paper.tex", r"\documentclass{article}\begin{document}\input{table}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-draftmode", "paper.tex"]
    done = subprocess.run(
        command, cwd=sortbench.folder, capture_output=True, stdin=subprocess.DEVNULL, check=False
    )
    assert done.returncode == 0, done.stdout[-2000:]
    assert r"{[}1cm] \textbackslash{}input\{absent\} \textasciitilde{}\#\%" in latex(sortbench)


def test_a_latex_table_has_at_most_four_columns_of_axes(sortbench):
    axes = ("--dtype=u8,f32", "--lengths=none,full", "--direction=asc,desc", "--rows=1,2")
    sortbench.run("--op=sort", *axes, "--n=8,9", "--kernel=cpu/auto", "--max-samples=1")
    tables = sortbench("export", "--db", sortbench.db, "--format=latex").stdout
    assert tables.count("\nlengths & direction & rows & n & cpu/auto") == 2
    assert all(f"sort, {dtype}," in tables for dtype in ("u8", "f32"))
