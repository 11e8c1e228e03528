"""`export`, read back by the tools that it is meant for."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from program import ONE_SAMPLE
from scripted_store import HOSTILE_NAMES, add_hostile_runs, add_run, cases

COMPARE = Path("/usr/share/benchmark/compare.py")


def export(sortbench, form, *words):
    """Without the newline translation that would hide a carriage return."""
    with sortbench.start(
        "export", "--db", sortbench.db, "--format", form, *words, stdout=subprocess.PIPE
    ) as process:
        output = process.stdout.read().decode()
    assert process.returncode == 0
    return output


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def add_two_runs(sortbench):
    def before(kernel, case):
        return "wrong" if kernel == "gpu/broken" else 1000

    add_run(sortbench, ["gpu/radix", "gpu/broken"], cases(n=[8, 64]), before, label="before")
    add_run(sortbench, ["gpu/radix"], cases(n=[8, 64]), lambda kernel, case: 1250, label="after")


def test_csv_and_json_hold_the_whole_results_view(sortbench):
    add_two_runs(sortbench)
    sortbench.run("--op", "topk", "--n", 64, "--k", 2, "--kernel", "cpu/reference", *ONE_SAMPLE)
    stored = sortbench.results()
    as_json = json.loads(export(sortbench, "json"))
    for row, in_json, in_csv in zip(
        stored, as_json, read_csv(export(sortbench, "csv")), strict=True
    ):
        assert in_json == pytest.approx(row, rel=1e-14)
        typed = {
            key: None if row[key] is None and not text else type(row[key])(text)
            for key, text in in_csv.items()
        }
        assert typed == pytest.approx(row, rel=1e-14)


def test_flags_narrow_the_export(sortbench):
    add_two_runs(sortbench)
    (row,) = read_csv(export(sortbench, "csv", "--run", "before", "--n", 8, "--kernel", "radix"))
    assert (row["label"], row["n"], row["kernel"]) == ("before", "8", "gpu/radix")


def test_gbench_has_the_newest_times_and_none_for_a_failure(sortbench):
    add_two_runs(sortbench)
    document = json.loads(export(sortbench, "gbench"))
    assert document["context"]["caches"] == [
        {"type": "Unified", "level": 2, "size": 2**25, "num_sharing": 8}
    ]
    assert {
        entry["name"]: (entry["real_time"], entry["time_unit"]) for entry in document["benchmarks"]
    } == {
        "gpu/radix/sort u32 1x8 asc uniform": (1250, "ns"),
        "gpu/radix/sort u32 1x64 asc uniform": (1250, "ns"),
    }


def test_gbench_names_stay_unique_across_devices_and_cache_modes(sortbench):
    for device, cache in [("a", "cold"), ("b", "cold"), ("b", "warm")]:
        add_run(sortbench, ["gpu/radix"], cases(), device=device, cache=cache)
    entries = json.loads(export(sortbench, "gbench"))["benchmarks"]
    assert len({entry["name"] for entry in entries}) == 3


@pytest.mark.skipif(not COMPARE.exists(), reason="libbenchmark-tools is not installed")
def test_google_benchmarks_compare_reads_two_exports(sortbench):
    add_two_runs(sortbench)
    files = [
        sortbench.write(f"{run}.json", export(sortbench, "gbench", "--run", run))
        for run in ["before", "after"]
    ]
    table = subprocess.check_output(
        [sys.executable, COMPARE, "--no-color", "benchmarks", *files], text=True
    )
    changes = [line for line in table.splitlines() if line.startswith("gpu/radix/sort")]
    assert len(changes) == 2
    assert all("+0.2500" in line for line in changes)


def test_markdown_has_a_row_for_each_result(sortbench):
    add_two_runs(sortbench)
    text = export(sortbench, "markdown", "before")
    assert "| sort u32 1x8 asc uniform | gpu/radix | ok | 1.00 us |" in text
    assert text.count("| wrong |") == 2
    assert "it was wrong" in text


@pytest.mark.parametrize("name", [*HOSTILE_NAMES, "+1", "-1", " =1", "\t=1", "a;=1"])
def test_hostile_names_stay_text(sortbench, name):
    add_hostile_runs(sortbench, name)
    in_csv = read_csv(export(sortbench, "csv"))[0]
    in_json = json.loads(export(sortbench, "json"))[0]
    guard = "'" if name.lstrip()[0] in "=+-@" else ""
    for column in ["label", "device", "kernel", "input", "message"]:
        assert in_csv[column] == guard + name
        assert in_json[column] == name
    assert name in json.loads(export(sortbench, "gbench"))["benchmarks"][0]["name"]
    assert "<script" not in export(sortbench, "markdown")


def test_bytes_that_are_not_utf8_leave_the_json_valid(sortbench):
    add_run(sortbench, ["gpu/radix"], cases())
    sortbench.query("UPDATE runs SET label = CAST(x'61ff62' AS TEXT)")
    assert json.loads(export(sortbench, "json"))[0]["label"] == "a?b"
