"""`import` of the CSV that `export` writes."""

import csv
import io

import numpy as np
import pytest
from program import ONE_SAMPLE, ROOT, Program, plugin
from scripted_store import HOSTILE_NAMES, add_run, cases
from test_plot import only, scripts

# Two rows of release 0.1's results/h100-topk.csv.
OLD = (ROOT / "tests" / "stores" / "export-0.1.csv").read_text()
IDS = ("run_id", "result_id", "case_id")


def bring(sortbench, content, **options):
    return sortbench("import", sortbench.write("in.csv", content), "--db", sortbench.db, **options)


def without_ids(rows):
    return [{key: value for key, value in row.items() if key not in IDS} for row in rows]


def round_trip(sortbench):
    (sortbench.folder / "other").mkdir()
    other = Program(sortbench.folder / "other")
    bring(other, sortbench("export", "--db", sortbench.db).stdout)
    return without_ids(other.results())


def resave(text, change=lambda column, cell: cell, order=list, **dialect):
    header, *rows = csv.reader(io.StringIO(text))
    saved = io.StringIO()
    writer = csv.writer(saved, **dialect)
    writer.writerow(order(header))
    writer.writerows(order(list(map(change, header, row))) for row in rows)
    return saved.getvalue()


def changed(column, value):
    return resave(OLD, lambda name, cell: value if name == column else cell)


def test_an_export_comes_back_as_it_was(sortbench):
    np.save(sortbench.folder / "keys, 1.npy", np.arange(60, dtype=np.float32).reshape(3, 20))
    np.save(sortbench.folder / "offsets.npy", np.array([5, 20, 50]))
    common = ("--kernel", "cpu/reference", "--seed", 2**62 + 1, "--label", "#1", *ONE_SAMPLE)
    shape = ("--k", 2, "--rows", 3, "--n", 40)
    sortbench.run(*common, "--op", "sort,pairs,topk", *shape, "--segments", "none,gaps")
    sortbench.run(
        *common, "--op", "topk", *shape, "--lengths", "none,uniform", "--sorted", "index,0"
    )
    sortbench.run(*common, "--op", "argsort", "--input", "keys, 1.npy", "--segments", "offsets.npy")
    tuned = ("--plugin", plugin("tuned"), "--kernel", "tuned", "--param", "items=2,3,5")
    sortbench.run(*tuned, "--op", "sort", "--n", 50, "--cache", "warm", *ONE_SAMPLE, expect=3)
    original = without_ids(sortbench.results())
    assert round_trip(sortbench) == [pytest.approx(row, rel=1e-9) for row in original]

    again = bring(sortbench, sortbench("export", "--db", sortbench.db).stdout).stdout
    assert f"added 0 results to {sortbench.db}, which already had {len(original)}" in again


@pytest.mark.parametrize("name", [name for name in HOSTILE_NAMES if "\r" not in name])
def test_users_text_comes_back_as_text(sortbench, name):
    add_run(sortbench, [name], cases(n=8), device=name, label=name, host=name)
    sortbench.query("UPDATE measurements SET message = ?", name)
    (row,) = round_trip(sortbench)
    assert {row[key] for key in ("kernel", "device", "label", "host", "message")} == {name}


def test_every_published_file_comes_in_whole(sortbench):
    files = sorted((ROOT / "results").glob("*.csv"))
    sortbench("import", *files, "--db", sortbench.db)
    published = [row for path in files for row in csv.DictReader(io.StringIO(path.read_text()))]
    stored = {
        (row["run_uuid"], row["kernel"], row["case_name"]): row for row in sortbench.results()
    }
    assert len(stored) == len(published)
    for row in published:
        ours = stored[row["run_uuid"], row["kernel"], row["case_name"]]
        assert (ours["status"], ours["verified"]) == (row["status"], int(row["verified"]))
        for column in ("median_ns", "keys_per_second", "roof_share"):
            if row[column] and row["segments"] != "gaps":
                assert ours[column] == pytest.approx(float(row[column]), rel=1e-9)


def test_ones_own_card_plots_beside_the_h100(sortbench):
    bring(sortbench, OLD)
    add_run(sortbench, ["gpu/mine"], cases(op="topk", dtype="f32", n=131072, k=50, dist="normal"))
    assert len(sortbench.query("SELECT * FROM cases")) == 1
    figure = only(scripts(sortbench, "--kind", "devices", "--x", "n", "--name", "H100=H100"))
    assert figure.values("H100") == pytest.approx({131072: 15906796349.795}, rel=1e-5)
    assert figure.values("Test GPU 80GB")


def german(_, cell):
    return cell.replace(".", ",") if cell.replace(".", "", 1).isdigit() else cell


def formatted(column, cell):
    forms = {
        "index_bytes": "{:.1f}",
        "n": "{:,.0f}",
        "median_ns": "{:,.2f}",
        "keys_per_second": "{:.2E}",
        "noise": "{:.2%}",
    }
    if column in ("sorted", "verified", "peer"):
        return "TRUE" if cell == "1" else "FALSE"
    return forms[column].format(float(cell)) if column in forms else cell


@pytest.mark.parametrize(
    "content",
    [
        ("\ufeff" + OLD.replace("\n", "\r\n")).encode(),
        resave(OLD, delimiter="\t").encode("utf-16"),
        "sep=;\n" + resave(OLD, german, delimiter=";"),
        "H100 results\n\n" + resave(OLD, quoting=csv.QUOTE_ALL) + ",,,\n\n",
        resave(OLD, formatted, order=lambda cells: [*cells[::-1], "", ""]),
        OLD + OLD,
    ],
    ids=["windows", "utf-16", "german", "title", "formatted", "twice"],
)
def test_a_file_that_a_spreadsheet_saved_reads_the_same(sortbench, content):
    bring(sortbench, OLD)
    expected = sortbench.results()
    sortbench.db.unlink()
    bring(sortbench, content)
    assert sortbench.results() == [pytest.approx(row, rel=0.03) for row in expected]
    assert [row["median_ns"] for row in sortbench.results()] == pytest.approx([8240, 24480])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (changed("n", "1.31E+05"), "in.csv:2: case_name is"),
        (changed("keys_per_second", "236.742"), "does not agree with keys_per_second"),
        (changed("median_ns", "8.240"), "do not rise"),
        (changed("median_ns", "fast"), "median_ns: 'fast' is not a number"),
        (changed("median_ns", ""), "median_ns is empty"),
        (changed("status", "wrong"), "can have no time"),
        (changed("status", "okay"), "did you mean 'ok'?"),
        (changed("started_at", "01/02/2026"), "started_at: '01/02/2026' is not a time"),
        (changed("kernel", "cuda/auto"), "in.csv:3: this run, kernel and case has another result"),
        (OLD.replace(",verified,", ",checked,"), "lacks columns that `sortbench export` writes"),
        (OLD.rstrip() + ",1\n", "more cells than the header"),
        (OLD[:-60], "in.csv:3: "),
        (OLD.splitlines()[0], "has no results"),
        ("a,b\n1,2\n", "neither a JSON object of timings nor the CSV"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_damaged_file_adds_nothing(sortbench, content, message):
    assert message in bring(sortbench, content, expect=2).stderr
    assert not sortbench.query("SELECT id FROM runs UNION SELECT id FROM cases")


def test_a_size_that_its_axis_cannot_hold_is_refused(sortbench):
    wide = resave(OLD, lambda column, cell: 2**32 + 2 if column == "threads" else cell)
    assert "threads: the limit is 4096" in bring(sortbench, wide, expect=2).stderr
