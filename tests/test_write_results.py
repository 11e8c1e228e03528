"""The manual's figures are those of the runs in results/."""

import csv
import re
import shutil
import subprocess

import pytest
from program import ROOT

pytestmark = pytest.mark.unsanitized


def write_results(*words):
    command = [ROOT / "scripts" / "write-results", *words]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_manual_agrees_with_the_stored_runs():
    done = write_results("--check")
    assert done.returncode == 0, done.stderr


def copy_results(folder):
    """Gives one of their rows."""
    shutil.copytree(ROOT / "results", folder / "results", ignore=shutil.ignore_patterns("*.db*"))
    shutil.copy(ROOT / "README.md", folder)
    (folder / "docs").mkdir()
    with next((folder / "results").glob("*-sort.csv")).open() as file:
        return next(csv.DictReader(file))


def test_the_best_rival_is_the_fastest_that_is_right_and_answers_in_full(tmp_path):
    usual = copy_results(tmp_path) | {"op": "topk", "dtype": "f32", "rows": 4, "n": 4096, "k": 512}
    usual |= {"dist": "normal", "lengths": "", "started_at": "9999", "traits": "", "peer": 1}
    with (tmp_path / "results" / "new-serving.csv").open("w") as file:
        writer = csv.DictWriter(file, usual | {"outputs": ""})
        writer.writeheader()
        for is_sorted, outputs in [(1, "both"), (0, "indices")]:
            for result in [
                {"kernel": "cuda/auto", "median_ns": 4000, "peer": 0},
                {"kernel": "a/whole", "median_ns": 8000},
                {"kernel": "a/unsorted", "median_ns": 2000, "traits": "ties=any topk=unsorted"},
                {"kernel": "a/indices", "median_ns": 3000, "traits": "outputs=indices"},
                {"kernel": "a/imported", "median_ns": 1000, "verified": 0},
                {"kernel": "a/wrong", "median_ns": "", "status": "wrong"},
            ]:
                case = {"case_name": outputs, "sorted": is_sorted, "outputs": outputs}
                writer.writerow(usual | case | result)

    assert write_results("--root", tmp_path).returncode == 0
    page = (tmp_path / "docs" / "results.md").read_text()
    assert "| decode, sorted | 1 | 2.00x |" in page
    assert "| all | 2 | 0.50x | 1.00x | 2.00x |" in page
    assert "16384 | f32 | `a/unsorted` | 1 | 4 | 4096 | 512 | 0.50x: 4.00 against 2.00 |" in page


def test_a_new_run_changes_the_figures_and_its_failures_are_shown(tmp_path):
    usual = copy_results(tmp_path)
    usual |= {"op": "sort", "dtype": "i32", "rows": 1, "dist": "uniform", "message": ""}
    usual |= {"started_at": "9999", "git_commit": "c0ffee1234", "git_dirty": 0, "device": "New GPU"}
    with (tmp_path / "results" / "new-sort.csv").open("w") as file:
        writer = csv.DictWriter(file, usual)
        writer.writeheader()
        for n, ours in [(2**10, 500), (2**28, 8000), (2**20, "")]:
            for kernel, time in [("cuda/auto", ours), ("cuda/cub", 4000)]:
                result = {"kernel": kernel, "median_ns": time, "status": "ok" if time else "wrong"}
                writer.writerow(usual | {"case_name": n, "n": n} | result)

    assert "README.md does not agree" in write_results("--check", "--root", tmp_path).stderr
    assert write_results("--root", tmp_path).returncode == 0
    readme, page = ((tmp_path / name).read_text() for name in ["README.md", "docs/results.md"])
    assert "distributions | New GPU | CUB | 2 | 0.50x | 2.00x | 8.00x |" in readme
    assert "i32 keys, which CUB sorts faster | New GPU | CUB | 1 | 0.50x |" in readme
    assert "| i32 keys, n = 2^28, `uniform` | 4.00 | 8.00 (0.50x) |" in page
    assert "record-results new sort` at commit c0ffee1, on New GPU" in page
    assert "**`cuda/auto` has the status `wrong` in 1 of its cases.**" in page


def test_a_call_with_windows_is_set_against_the_dense_call_on_as_many_keys(tmp_path):
    usual = copy_results(tmp_path) | {"op": "sort", "dtype": "u32", "rows": 1, "k": ""}
    usual |= {"kernel": "cuda/auto", "started_at": "9999", "lengths": "", "keys": 0}
    with (tmp_path / "results" / "new-windows.csv").open("w") as file:
        writer = csv.DictWriter(file, usual)
        writer.writeheader()
        for n, keys, lengths, time in [
            (1000, 1000, "", 4000),
            (2000, 2000, "", 7000),
            (2000, 1000, "count.txt", 6000),
        ]:
            result = {"n": n, "keys": keys, "lengths": lengths, "median_ns": time}
            writer.writerow(usual | {"case_name": f"{n} {lengths}"} | result)

    assert write_results("--root", tmp_path).returncode == 0
    page = (tmp_path / "docs" / "results.md").read_text()
    assert "| 1.50x | u32 keys, n = 2000, 1000 keys: 6.00 against 4.00 |" in page


def test_every_link_in_the_manual_names_a_file():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("results/*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())
    ]
    assert len(links) > 100
    assert [link for link in links if not link.exists()] == []
