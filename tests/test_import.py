"""Timings from another program join a run, and are marked as unverified."""

import json

import pytest
from program import ONE_SAMPLE

GOOD = {"kernel": "other/sort", "case": "sort f32 1x8 asc uniform", "nanoseconds": [30, 10.0, 20]}


def timings_file(sortbench, *entries):
    sortbench.run("--kernel", "cpu/auto", "--op", "sort", "--n", "8", *ONE_SAMPLE)
    device = sortbench.results()[0]["device"]
    content = {"device": device, "library": "Other 1.0", "results": entries}
    return sortbench.write("timings.json", "\ufeff" + json.dumps(content))


def test_imported_timings_are_marked_and_repeatable(sortbench):
    path = timings_file(sortbench, GOOD)
    for _ in range(2):
        sortbench("import", path, "--db", sortbench.db)
    ours, theirs = sortbench.results()
    assert (ours["verified"], theirs["verified"], theirs["peer"]) == (1, 0, 1)
    assert (theirs["median_ns"], theirs["samples"], theirs["library"]) == (20, 3, "Other 1.0")
    assert "unverified" in sortbench("show", "--db", sortbench.db).stdout

    sortbench("report", "--db", sortbench.db, "--out", "report.html")
    page = (sortbench.folder / "report.html").read_text()
    assert "<b>1</b> verified and timed" in page
    assert "<b>1</b> imported and unverified" in page


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"case": "sort f32 1x9 asc uniform"}, "has no case"),
        ({"kernel": "cpu/auto"}, "measured cpu/auto itself"),
        ({"nanoseconds": [1, "2"]}, "nanoseconds[1]"),
        ({"nanoseconds": []}, "list of 1 to"),
        ({"kernel": "other/a,b"}, "cannot name a kernel"),
        ({"kernel": 5}, "Expected string"),
    ],
)
def test_a_bad_entry_imports_nothing(sortbench, change, cause):
    path = timings_file(sortbench, GOOD, GOOD | change)
    message = sortbench("import", path, "--db", sortbench.db, expect=2).stderr
    assert "results[1]" in message
    assert cause in message
    assert len(sortbench.results()) == 1
