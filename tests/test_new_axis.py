"""The program built again with the manual's example of a new axis, which must take only that."""

import os
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from program import BUILD, ONE_SAMPLE, ROOT, Program, plugin

pytestmark = pytest.mark.unsanitized

MEANING = """
    for (uint64_t i = 0; i < problem->items; i++)
        sb_put(keys, i, problem->key_bytes,
               sb_load(keys, i - i % subject->streak, problem->key_bytes));
"""


def build_with_the_axis(folder):
    manual = (ROOT / "docs" / "architecture.md").read_text()
    row = re.search(r"```c\n(\[SB_AXIS_STREAK\].*?)```", manual, re.DOTALL)[1]
    folder.mkdir()
    for path in ROOT.iterdir():
        if path.name != "harness":
            (folder / path.name).symlink_to(path)
    shutil.copytree(ROOT / "harness", folder / "harness")
    for name, added, before in [
        ("common/cases/case.h", "uint32_t streak;\n", "} sb_case;"),
        ("define/axes/axes.h", "SB_AXIS_STREAK,\n", "SB_AXIS_THREADS,"),
        ("define/axes/table.c", row, "[SB_AXIS_THREADS]"),
        ("define/input/generate.c", MEANING, "if (ok)\n        sb_bait_padding"),
    ]:
        path = folder / "harness" / name
        assert path.read_text().count(before) == 1, name
        # A twin that `verify` does not draw from its row.
        twin = (
            added.replace("streak", "spree")
            .replace("STREAK", "SPREE")
            .replace("odds = 4", "odds = 0")
        )
        path.write_text(path.read_text().replace(before, added + twin + before))

    build = folder.parent / "build"
    options = [f"-DSORTBENCH_{part}=OFF" for part in ["CUDA", "VULKAN", "OPENCL", "PEERS"]]
    options += ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=-O0"]
    subprocess.run(["cmake", "-GNinja", "-S", folder, "-B", build, *options], check=True)
    subprocess.run(["ninja", "-C", build, f"-j{os.cpu_count()}", "sortbench"], check=True)
    shutil.rmtree(build / "lib", ignore_errors=True)
    (build / "lib").symlink_to(BUILD / "lib")
    return build / "bin" / "sortbench"


def test_one_row_and_its_meaning_make_an_axis(sortbench):
    """One test, since each process that took a part would build the program."""
    extended = Program(sortbench.folder, build_with_the_axis(sortbench.folder / "source"))

    words = ("--op", "sort", "--n", 100, "--kernel", "cpu/auto", *ONE_SAMPLE)
    sortbench.run(*words)
    extended.run(*words, "--streak", "1,5")
    old, same, new = extended.results()
    assert [row["streak"] for row in (old, same, new)] == [1, 1, 5]
    assert old["case_id"] == same["case_id"] != new["case_id"]
    assert new["case_name"] == "sort f32 1x100 asc streak=5 uniform"
    shown = extended("export", "--db", extended.db, "--streak", 5).stdout
    assert len(shown.splitlines()) == 2
    extended("import", extended.write("one.csv", shown), "--db", "other.db")
    assert new["case_name"] in extended("export", "--db", "other.db").stdout

    too_wide = extended.run(*words, "--streak", "2^32+2", expect=2)
    assert "the limit is 4294967295" in too_wide.stderr
    np.save(extended.folder / "keys.npy", np.arange(9))
    with_file = extended.run("--op", "sort", "--input", "keys.npy", "--streak", 2, expect=2)
    assert "cannot go with input" in with_file.stderr

    planned = extended("verify", "--kernel", "cpu/auto", "--dry-run").stdout
    assert set(re.findall(r"streak=(\d+)", planned)) == {"2", "33"}
    assert re.search(r"^empty-input .*streak=", planned, re.MULTILINE)
    assert "spree" not in planned

    faulty = ("--plugin", plugin("faulty"), "--kernel", "faulty/reverses")
    case = "argsort u32 1x200 desc spree=33 uniform"
    found = extended("verify", *faulty, "--case", case, expect=3).stdout
    replays = re.findall(r"sortbench (verify .*input=.*)", found)
    assert replays
    for replay in replays:
        extended(*shlex.split(replay), expect=3)
