"""A file's case is known by the file's name and contents, whatever path leads to it."""

import pytest
from program import ONE_SAMPLE

SORT = ("--op", "sort", "--dtype", "u8", "--kernel", "cpu/reference", *ONE_SAMPLE)
RAW = (*SORT, "--shape", 4)


def on_store(sortbench, *words, **options):
    return sortbench(*words, "--db", sortbench.db, **options).stdout


@pytest.mark.parametrize("words", [(*RAW, "--input"), (*SORT, "--segments")])
def test_every_path_to_a_file_gives_one_case(sortbench, words):
    absolute = sortbench.write("data/x.txt", "0 10")
    copy = sortbench.write("elsewhere/x.txt", "0 10")
    sortbench.run(*words, f"data/x.txt,./data/../data/x.txt,{absolute}")
    assert "resuming run 1" in sortbench.run(*words, absolute, "--resume").stderr
    sortbench("run", *words, copy, "--db", "other.db")
    on_store(sortbench, "merge", "other.db")

    assert [(row["run_id"], row["case_id"]) for row in sortbench.results()] == [(1, 1), (2, 1)]
    on_store(sortbench, "compare", 1, 2, "--fail-above", 1e9)
    for path in ["x.txt", "./data/x.txt", absolute]:
        assert on_store(sortbench, "history", words[-1], path).endswith("in 1 series\n")


def test_files_of_one_name_stay_apart(sortbench):
    sortbench.write("a/x.bin", "1234")
    sortbench.write("b/x.bin", "4321")
    sortbench.run(*RAW, "--input", "a/x.bin,b/x.bin")
    assert [row["input"] for row in sortbench.results()] == ["a/x.bin", "b/x.bin"]
    assert "a/x.bin" not in on_store(sortbench, "show", "--input", "b/x.bin")


def test_a_changed_file_is_another_case(sortbench):
    for keys in ["1234", "4321"]:
        sortbench.write("x.bin", keys)
        sortbench.run(*RAW, "--input", "x.bin", "--resume")
    # Old stores hold these digests, so the function may never change.
    digests = ["5d8a7d0b", "b4b0129c"]
    assert [row["case_name"] for row in sortbench.results()] == [
        f"sort u8 1x4 asc digest={digest} input=x.bin" for digest in digests
    ]
    assert "missing" in on_store(sortbench, "compare", 1, 2, expect=None)
    assert on_store(sortbench, "history").endswith("in 2 series\n")
    figure = on_store(sortbench, "plot", "--format", "text")
    assert all(f"x.bin ({digest})" in figure for digest in digests)


@pytest.mark.parametrize("path", ["x.txt", "./edges", "./None"])
def test_verify_takes_a_stored_cases_name_until_its_file_changes(sortbench, path):
    sortbench.write(path, "0 10")
    sortbench.run(*SORT, "--segments", path)
    (result,) = sortbench.results()
    assert f" segments={path} " in result["case_name"]
    words = ("verify", "--kernel", "cpu/reference", "--case", result["case_name"])
    sortbench(*words)
    sortbench.write(path, "0 9")
    assert "its files have changed" in sortbench(*words, expect=2).stderr
