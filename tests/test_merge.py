"""Joining stores loses nothing and doubles nothing."""

import contextlib
import itertools
import shutil
import sqlite3
from collections import Counter

import pytest
from program import ONE_SAMPLE

SWEEP = ("--op", "sort", "--n", "10..60:+10", "--kernel", "cpu/auto,cpu/reference")
CHECKED_WORDS = {"status": "ok", "side": "baseline", "stage": "screen"}


@contextlib.contextmanager
def opened(path):
    with contextlib.closing(sqlite3.connect(path)) as store, store:
        store.row_factory = sqlite3.Row
        yield store


def tables(store):
    """Each table's columns that refer to other tables, with those tables first."""
    names = store.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
    sql = 'SELECT "from", "table" FROM pragma_foreign_key_list(?)'
    waiting = {name: dict(store.execute(sql, [name]).fetchall()) for (name,) in names}
    ordered = {}
    while len(ordered) < len(waiting):
        ordered |= {name: refs for name, refs in waiting.items() if {*refs.values()} <= {*ordered}}
    return ordered


def contents(path):
    """Every row of every table, with each id replaced by the row that it stands for."""
    rows = {}
    with opened(path) as store:
        for table, parents in tables(store).items():
            rows[table] = {}
            for number, row in enumerate(map(dict, store.execute(f"SELECT * FROM {table}"))):
                row |= {column: rows[parent][row[column]] for column, parent in parents.items()}
                key = row.pop("id", number)
                rows[table][key] = (table, *row.items())
    return Counter(row for table in rows.values() for row in table.values())


def fill_every_column(path, numbers):
    """Three rows in each table, from the schema alone, with no value null or repeated."""
    with opened(path) as store:
        for table, parents in tables(store).items():
            store.execute(f"DELETE FROM {table}")
            columns = store.execute("SELECT name, type FROM pragma_table_info(?)", [table])
            kinds = {name: str if kind == "TEXT" else int for name, kind in columns}
            for place in range(3):
                row = {
                    name: CHECKED_WORDS.get(name, kind(next(numbers)))
                    for name, kind in kinds.items()
                }
                row |= {name: place + 1 for name in ["id", *parents] if name in row}
                row |= {"shard_count": 1} if table == "runs" else {}
                store.execute(
                    f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", [*row.values()]
                )


def run_shard(sortbench, index, *words):
    name = f"shard-{index}.db"
    sortbench("run", *SWEEP, "--max-samples", 3, "--shard", f"{index}/3", "--db", name, *words)
    return sortbench.folder / name


def interrupt(path):
    """Leaves the store as if its run had been killed after two results."""
    with opened(path) as store:
        store.execute("DELETE FROM sample_lists WHERE measurement_id > 2")
        store.execute("DELETE FROM measurements WHERE id > 2")
        store.execute("UPDATE runs SET finished_at = NULL")


def test_every_table_and_column_of_the_schema_is_merged_once(sortbench):
    left = run_shard(sortbench, 0)
    right = shutil.copy(left, sortbench.folder / "file:it's ?mode=x.db")
    numbers = itertools.count(1000)
    fill_every_column(left, numbers)
    fill_every_column(right, numbers)
    before = [left.read_bytes(), right.read_bytes()]

    for inputs in [(left, right.name), (right, left, left, sortbench.db)]:
        sortbench("merge", "--db", sortbench.db, *inputs)
        assert contents(sortbench.db) == contents(left) + contents(right)
    assert [left.read_bytes(), right.read_bytes()] == before
    assert "Added 3 runs" in sortbench("merge", "--db", left, sortbench.db).stdout
    assert contents(left) == contents(sortbench.db)


def test_shards_merge_into_the_results_of_an_unsharded_run(sortbench):
    shards = [run_shard(sortbench, index) for index in range(3)]
    done = sortbench("merge", "--complete", "--db", sortbench.db, *shards)
    assert (done.stdout, done.stderr) == (f"Added 3 runs and 12 results to {sortbench.db}\n", "")
    assert len(sortbench.query("SELECT * FROM samples")) == 36

    sortbench.run(*SWEEP, *ONE_SAMPLE, "--label", "whole")
    sql = "SELECT kernel, case_name, status FROM results WHERE (label IS 'whole') = ? ORDER BY 1, 2"
    assert sortbench.query(sql, False) == sortbench.query(sql, True)


def test_missing_and_unfinished_shards_are_named_until_they_arrive(sortbench):
    first = run_shard(sortbench, 1)
    interrupt(first)
    stale = shutil.copy(first, sortbench.folder / "stale.db")
    notes = sortbench("merge", "--db", sortbench.db, first).stderr.splitlines()
    assert ["missing" in notes[0], "unfinished" in notes[1]] == [True, True]
    assert [note.split(": ")[-1] for note in notes] == ["0/3, 2/3", "1/3"]
    sortbench("merge", "--complete", "--db", sortbench.db, first, expect=4)

    run_shard(sortbench, 1, "--resume")
    sortbench("merge", "--db", sortbench.db, first, stale)
    assert contents(sortbench.db) == contents(first)
    others = [run_shard(sortbench, index) for index in (0, 2)]
    assert not sortbench("merge", "--complete", "--db", sortbench.db, *others).stderr


def test_a_run_resumed_in_two_copies_keeps_the_first_results_with_their_own_samples(sortbench):
    first = run_shard(sortbench, 0)
    second = shutil.copy(first, sortbench.folder / "second.db")
    with opened(first) as store:
        store.execute("UPDATE measurements SET status = 'wrong', median_ns = NULL WHERE id = 3")
        store.execute("DELETE FROM sample_lists WHERE measurement_id = 3")
    done = sortbench("merge", "--db", sortbench.db, first, second)
    assert "1 result here had been measured already" in done.stderr
    assert contents(sortbench.db) == contents(first)


@pytest.mark.parametrize("fault", ["absent", "foreign", "cut short", "newer", "orphaned"])
def test_one_bad_input_means_that_nothing_is_written(sortbench, fault):
    good = run_shard(sortbench, 0)
    bad = sortbench.folder / "bad.db"
    if fault != "absent":
        spoilt = {"foreign": b"a,b\n", "cut short": good.read_bytes()[:9000]}
        bad.write_bytes(spoilt.get(fault, good.read_bytes()))
    if fault in ("newer", "orphaned"):
        with opened(bad) as store:
            store.execute("PRAGMA user_version = 99" if fault == "newer" else "DELETE FROM cases")
    assert "bad.db" in sortbench("merge", "--db", sortbench.db, good, bad, expect=2).stderr
    assert not sortbench.db.exists()
