"""No output replaces an input, the store or another output, and none is left half written."""

import contextlib
import os
import resource
import shlex
import shutil
import signal
import stat
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from program import ONE_SAMPLE, plugin

ARGSORT = ("apply", "--kernel=cpu/auto", "--op=argsort", "--input=k.npy")
BOTH = (*ARGSORT, "--values=out/v.npy", "--indices=out/i.npy")
SPELLINGS = ["missing folder", "absolute", "link", "hard link", "linked folder", "late link"]


def respell(folder, name, spelling):
    (folder / "deep/er").mkdir(parents=True, exist_ok=True)
    if spelling == "hard link":
        os.link(folder / name, folder / "alias")
    else:
        (folder / "alias").symlink_to("deep/er" if spelling == "linked folder" else name)
    return {
        "missing folder": f"new/./newer/../..//{name}",
        "absolute": f"{folder}/new/../{name}",
        "linked folder": f"alias/new/../../../{name}",
        "late link": "new/../alias",
    }.get(spelling, "alias")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def keys(sortbench):
    keys = np.random.default_rng(1).integers(0, 99, 2**18, "u1")
    np.save(sortbench.folder / "k.npy", keys)
    return keys


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_apply_keeps_its_input(sortbench, keys, spelling):
    path = respell(sortbench.folder, "k.npy", spelling)
    assert "overwrite the input" in sortbench(*ARGSORT, "--values", path, expect=2).stderr
    np.testing.assert_array_equal(np.load(sortbench.folder / "k.npy"), keys)


@pytest.mark.parametrize("spelling", [each for each in SPELLINGS if each != "hard link"])
def test_two_outputs_are_never_one_new_file(sortbench, keys, spelling):
    path = respell(sortbench.folder, "v.npy", spelling)
    assert "same file" in sortbench(*ARGSORT, "--values=v.npy", "--indices", path, expect=2).stderr
    assert not (sortbench.folder / "v.npy").exists()


CHECK = "check s.yaml --plugin mine.so --baseline cpu/auto --candidate cpu/reference"


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("report --out", "store.db"),
        ("report --out", "store.db-wal"),
        ("compare 1 1 --markdown", "store.db"),
        ("verify --kernel cpu/auto --junit", "store.db"),
        ("verify --plugin mine.so --junit", "mine.so"),
        ("verify --case 'sort u8 1x262144 asc input=k.npy' --junit", "k.npy"),
        *[(f"{CHECK} --junit", name) for name in ["store.db", "s.yaml", "k.npy", "rows.txt"]],
        (f"{CHECK} --markdown", "mine.so"),
        (f"{CHECK} --markdown gate.md --junit", "gate.md"),
    ],
)
def test_no_command_overwrites_what_it_uses(sortbench, keys, command, victim):
    sortbench.write("rows.txt", "0 5")
    sortbench.write("s.yaml", "sweeps: [{op: sort, input: k.npy, segments: rows.txt}]")
    shutil.copy(plugin("misbehaving"), sortbench.folder / "mine.so")
    sortbench.run("s.yaml", "--kernel=cpu/auto", *ONE_SAMPLE)
    path = sortbench.folder / victim
    before = path.exists() and path.read_bytes()
    done = sortbench(*shlex.split(command), f"new/../{victim}", "--db=store.db", expect=2)
    assert "would overwrite" in done.stderr
    assert (path.exists() and path.read_bytes()) == before


@pytest.mark.parametrize("ending", ["svg", "dat", "gp"])
def test_plot_keeps_a_store_that_has_a_figures_name(sortbench, ending):
    sortbench.run("--op=sort", "--n=8", "--kernel=cpu/auto", *ONE_SAMPLE)
    picture = sortbench("plot", "--db", sortbench.db, "--out=.").stdout.strip()
    sortbench.db = sortbench.db.replace((sortbench.folder / picture).with_suffix(f".{ending}"))
    sortbench("plot", "--db", sortbench.db, "--out=.", expect=2)
    assert len(sortbench.results()) == 1


def test_a_replaced_file_keeps_its_mode_and_the_links_to_it(sortbench, keys):
    values, indices = (sortbench.write(name, "old") for name in ["out/v.npy", "real/i.npy"])
    (sortbench.folder / "out/i.npy").symlink_to("../real/i.npy")
    values.chmod(0o600)
    indices.chmod(0o444)
    sortbench(*BOTH)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (values, indices)] == [0o600, 0o444]
    np.testing.assert_array_equal(keys[np.load(indices)], np.load(values))
    sortbench(*ARGSORT, "--values=new.npy", umask=0o027)
    assert stat.S_IMODE((sortbench.folder / "new.npy").stat().st_mode) == 0o640


def test_a_failure_in_the_second_file_leaves_both_old(sortbench, keys):
    def leave_room_for_the_values_alone():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2 * keys.size, 2 * keys.size))

    for name in ["out/v.npy", "out/i.npy"]:
        sortbench.write(name, "old")
    done = sortbench(*BOTH, preexec_fn=leave_room_for_the_values_alone, expect=4)
    assert "cannot write out/i.npy: File too large" in done.stderr
    assert contents(sortbench.folder / "out") == {"v.npy": b"old", "i.npy": b"old"}


def bytes_written_under(folder, process):
    """By the process and its worker, to the files that they hold open."""
    sizes = [0]
    with contextlib.suppress(OSError):
        workers = Path(f"/proc/{process}/task/{process}/children").read_text().split()
        for each in [process, *workers]:
            for link in Path(f"/proc/{each}/fd").iterdir():
                if link.readlink().parent == folder:
                    sizes.append(link.stat().st_size)
    return max(sizes)


@pytest.mark.parametrize("written", [1, 2**21 + 999, 2**24])
def test_a_kill_leaves_all_old_or_all_new_and_nothing_else(sortbench, written):
    keys = np.random.default_rng(1).integers(0, 99, 2**21, "u1")
    np.save(sortbench.folder / "k.npy", keys)
    values, indices = (sortbench.write(name, "old") for name in ["out/v.npy", "out/i.npy"])
    process = sortbench.start(*BOTH, "--index=i64", stderr=subprocess.PIPE, start_new_session=True)
    while process.poll() is None:
        if bytes_written_under(values.parent, process.pid) >= written:
            os.killpg(process.pid, signal.SIGKILL)
            break
        time.sleep(0.0002)
    process.communicate()
    left = contents(values.parent)
    assert sorted(left) == ["i.npy", "v.npy"]
    if set(left.values()) != {b"old"}:
        np.testing.assert_array_equal(keys[np.load(indices)], np.load(values))


def test_apply_writes_to_a_pipe(sortbench, keys):
    process = sortbench.start(*ARGSORT, "--values=/dev/stdout", stdout=subprocess.PIPE)
    assert process.communicate()[0].endswith(np.sort(keys).tobytes())


@pytest.mark.parametrize("name", ["other.db", "k.npy", "sweep.yaml"])
def test_no_report_replaces_a_store_keys_or_a_sweep_of_another_command(sortbench, keys, name):
    sortbench.write("sweep.yaml", "sweeps: {op: sort, input: k.npy, kernel: cpu/auto}")
    sortbench.run("sweep.yaml", *ONE_SAMPLE)
    shutil.copy(sortbench.db, sortbench.folder / "other.db")
    before = (sortbench.folder / name).read_bytes()
    sortbench("report", "--db", sortbench.db, "--out", name, expect=2)
    sortbench("compare", 1, 1, "--db", sortbench.db, "--junit", name, expect=2)
    sortbench("verify", "--kernel=cpu/auto", "--markdown", name, expect=2)
    assert (sortbench.folder / name).read_bytes() == before
    assert "is a sortbench store" in sortbench(*ARGSORT, "--values=other.db", expect=2).stderr
