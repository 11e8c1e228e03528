"""Stores of every released format, from tests/stores, open whole in today's program."""

import contextlib
import json
import sqlite3

import pytest
from program import ONE_SAMPLE, ROOT

FORMATS = ROOT / "tests" / "stores"
SMALL = ("--kernel", "cpu/reference", "--op", "sort", "--n", 10, *ONE_SAMPLE)


def restore(dump, path):
    with contextlib.closing(sqlite3.connect(path)) as store:
        store.executescript(dump.read_text())
    return path


def public_rows(path):
    """The rows of each view."""
    with contextlib.closing(sqlite3.connect(path)) as store:
        store.row_factory = sqlite3.Row
        views = store.execute("SELECT name FROM sqlite_schema WHERE type = 'view'").fetchall()
        return {name: [*map(dict, store.execute(f"SELECT * FROM {name}"))] for (name,) in views}


def assert_kept(old, new):
    for view, rows in old.items():
        assert rows, f"the frozen store should have something in {view}"
        for row in rows:
            assert any(row.items() <= other.items() for other in new[view]), (view, row)


@pytest.fixture(params=sorted(FORMATS.glob("*.sql")), ids=lambda dump: dump.stem)
def old_rows(request, sortbench):
    return public_rows(restore(request.param, sortbench.db))


def test_every_command_reads_an_old_store(sortbench, old_rows):
    store = ("--db", sortbench.db)
    exported = json.loads(sortbench("export", "all", "--format", "json", *store).stdout)
    times = [sorted(row["median_ns"] for row in rows) for rows in (exported, old_rows["results"])]
    assert times[0] == times[1]
    for words in [("show", "first"), ("history",), ("compare", "first", "second")]:
        assert "topk f32 1x300 k=8" in sortbench(*words, *store).stdout
    sortbench("report", "--out", "page.html", *store)
    assert "given-case" in (sortbench.folder / "page.html").read_text()


def test_an_old_store_takes_new_runs_and_loses_nothing(sortbench, old_rows):
    sortbench.run(*SMALL)
    assert len(sortbench.results()) == len(old_rows["results"]) + 1
    assert_kept(old_rows, public_rows(sortbench.db))


def test_an_old_store_merges_whole(sortbench, old_rows):
    sortbench("merge", "--db", "merged.db", sortbench.db)
    assert_kept(old_rows, public_rows(sortbench.folder / "merged.db"))


def test_a_changed_schema_needs_a_new_format(sortbench):
    sortbench.run(*SMALL)
    (version,) = sortbench.query("PRAGMA user_version")[0].values()
    listing = "SELECT sql FROM sqlite_schema ORDER BY name"
    today = sortbench.query(listing)
    sortbench.db = restore(FORMATS / f"format-{version}.sql", sortbench.folder / "frozen.db")
    assert sortbench.query(listing) == today
