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


def test_an_old_store_gets_the_schema_of_a_new_one(sortbench, old_rows):
    listing = "SELECT sql FROM sqlite_schema ORDER BY name"
    sortbench.run(*SMALL)
    upgraded = sortbench.query(listing)
    sortbench.db = sortbench.folder / "new.db"
    sortbench.run(*SMALL)
    assert sortbench.query(listing) == upgraded


@pytest.mark.parametrize("column", ["sorted", "index_bytes", "direction"])
def test_a_store_from_before_an_axis_gets_its_default(sortbench, column):
    sortbench.run("--kernel", "cpu/reference", "--op", "topk", "--n", 10, "--k", 2, *ONE_SAMPLE)
    before = sortbench.results()
    sortbench.query("DROP VIEW results")
    sortbench.query(f"ALTER TABLE cases DROP COLUMN {column}")
    assert "1x10" in sortbench("show", "--db", sortbench.db, "--sorted", "true").stdout
    sortbench.run(*SMALL)
    assert sortbench.results()[:1] == before


def test_a_store_with_a_later_axis_is_refused_and_untouched(sortbench):
    sortbench.run(*SMALL)
    sortbench.query("ALTER TABLE cases ADD COLUMN colour TEXT")
    before = sortbench.db.read_bytes()
    assert "'colour', from a newer" in sortbench.run(*SMALL, expect=2).stderr
    assert "newer" in sortbench("merge", "--db", "merged.db", sortbench.db, expect=2).stderr
    assert sortbench.db.read_bytes() == before


def add_old_results(path, count):
    """Copies of the first result, each on a case of its own."""
    with contextlib.closing(sqlite3.connect(path)) as store, store:
        store.executescript(f"""
            CREATE TEMP TABLE more AS
                WITH RECURSIVE counter (id) AS (
                    SELECT 100 UNION ALL SELECT id + 1 FROM counter WHERE id < {99 + count})
                SELECT id FROM counter;
            INSERT INTO cases
                SELECT more.id, name || more.id, op, dtype, rows, n, "inner", k, direction, dist,
                    input, segments, sorted, index_bytes, payload_bytes, threads, items,
                    moved_bytes, identity || more.id, input_digest
                FROM cases, more WHERE cases.id = 3;
            INSERT INTO measurements (
                    run_id, case_id, kernel_id, status, message, samples, median_ns)
                SELECT run_id, more.id, kernel_id, status, message, samples, 1000
                FROM measurements, more WHERE measurements.id = 1""")


@pytest.fixture
def format_1(sortbench):
    return restore(FORMATS / "format-1.sql", sortbench.db)


def test_reading_or_merging_an_old_store_leaves_it_as_it_is(sortbench, format_1):
    sortbench.query("PRAGMA journal_mode = WAL")  # as a killed run leaves it
    before = format_1.read_bytes()
    sortbench("show", "--db", format_1)
    sortbench("merge", "--db", "merged.db", format_1)
    assert format_1.read_bytes() == before


def test_an_upgrade_keeps_what_a_user_added(sortbench, format_1):
    sortbench.query("CREATE TABLE notes AS SELECT 'mine' AS note")
    sortbench.query("CREATE VIEW noted AS SELECT note, kernel FROM notes, results")
    before = sortbench.query("SELECT * FROM noted")
    sortbench("merge", "--db", format_1, format_1)
    assert sortbench.query("PRAGMA user_version") == [{"user_version": 2}]
    assert sortbench.query("SELECT * FROM noted") == before
    assert sortbench.query("PRAGMA foreign_key_check") == []


def test_an_upgrade_that_is_killed_leaves_the_old_store_whole(sortbench, format_1):
    add_old_results(format_1, 60000)
    size = format_1.stat().st_size
    count = "SELECT count(*), sum(median_ns) FROM results"
    before = sortbench.query(count)
    program = sortbench.start("merge", "--db", format_1, format_1)
    while format_1.stat().st_size == size and program.poll() is None:
        pass
    program.kill()
    program.wait()
    if not format_1.with_name("store.db-journal").exists():
        pytest.skip("the upgrade ended before it could be killed")

    sortbench("show", "--runs", "--db", format_1)
    assert sortbench.query("PRAGMA user_version") == [{"user_version": 1}]
    assert sortbench.query(count) == before
    sortbench("merge", "--db", format_1, format_1)
    assert sortbench.query("PRAGMA user_version") == [{"user_version": 2}]
    assert sortbench.query(count) == before


@pytest.mark.parametrize(
    ("segments", "offsets", "keys"),
    [("gaps", None, 86), ("o.txt", "5 15", 10), ("o.txt", "5 16", None), ("o.txt", None, None)],
    ids=["generated", "file", "changed file", "lost file"],
)
def test_an_old_store_counts_only_the_keys_in_rows(sortbench, segments, offsets, keys):
    path = sortbench.write("o.txt", "5 15")
    sortbench.run(*SMALL[:4], "--n", 100, "--segments", segments, *ONE_SAMPLE)
    (new,) = sortbench.results()
    path.write_text(offsets) if offsets else path.unlink()

    sortbench.db = restore(FORMATS / "format-1.sql", sortbench.folder / "old.db")
    edit = "UPDATE cases SET segments = ?, input_digest = ?, moved_bytes = 816 WHERE id = 3"
    sortbench.query(edit, segments, new["input_digest"])
    sortbench.query("UPDATE devices SET copy_bytes_per_second = 1e9")
    (old, *_) = sortbench.query("SELECT * FROM results WHERE case_id = 3")
    exported = json.loads(sortbench("export", "all", "--format=json", "--db=old.db").stdout)
    (row,) = [row for row in exported if row["result_id"] == old["result_id"]]
    assert row["keys"] == keys
    assert row["keys_per_second"] == (keys and pytest.approx(old["keys_per_second"] * keys / 100))
    assert row["roof_share"] == (keys and pytest.approx(old["roof_share"] * (8 * keys + 16) / 816))
