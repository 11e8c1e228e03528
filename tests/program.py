"""Drives the real program, and reads the store that it writes."""

import contextlib
import functools
import json
import os
import sqlite3
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SORTBENCH_BUILD", ROOT / "build-test")).resolve()
EXECUTABLE = BUILD / "bin" / "sortbench"
DATA = Path(os.environ.get("SORTBENCH_DATA", ROOT.parent / "shared" / "data"))
DTYPES = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "bf16", "f32", "f64"]
ONE_SAMPLE = ("--max-samples", "1")


def plugin(name):
    """The path of a plugin built from tests/plugins."""
    return BUILD / "tests" / "plugins" / f"{name}.so"


@functools.cache
def available_kernels():
    listing = subprocess.check_output([EXECUTABLE, "list", "kernels", "--format", "json"])
    return {kernel["name"] for kernel in json.loads(listing) if kernel["available"]}


def commit_number():
    """Differs from commit to commit, so that CI works its way through a seeded suite."""
    done = subprocess.run(["git", "rev-parse", "HEAD"], cwd=ROOT, capture_output=True, check=False)
    return int(done.stdout[:7], 16) if done.returncode == 0 else 1


def require_kernel(name):
    if name not in available_kernels():
        pytest.skip(f"{name} is not available on this machine")


class Program:
    def __init__(self, folder, executable=EXECUTABLE):
        self.folder = folder
        self.executable = executable
        self.db = folder / "store.db"

    def __call__(self, *words, expect=0, env=None, timeout=600, **options):
        """Runs one command, and checks its exit code unless `expect` is None."""
        done = subprocess.run(
            [self.executable, *map(str, words)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
            **options,
        )
        assert "Sanitizer" not in done.stderr, done.stderr
        assert "runtime error" not in done.stderr, done.stderr
        assert expect is None or done.returncode == expect, done.stdout[-4000:] + done.stderr
        return done

    def run(self, *words, **options):
        return self("run", "--db", self.db, *words, **options)

    def start(self, *words, **options):
        return subprocess.Popen([self.executable, *map(str, words)], cwd=self.folder, **options)

    def query(self, sql, *values):
        with contextlib.closing(sqlite3.connect(self.db, timeout=60)) as store, store:
            store.row_factory = sqlite3.Row
            return [dict(row) for row in store.execute(sql, values)]

    def results(self):
        return self.query("SELECT * FROM results ORDER BY result_id")

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def apply(self, kernel, op, keys, *words, **options):
        """Gives the kernel's values and, except for sort, its indices."""
        np.save(self.folder / "in.npy", keys)
        outputs = ["--values", "values.npy"] + ["--indices", "indices.npy"] * (op != "sort")
        self(
            "apply",
            "--kernel",
            kernel,
            "--op",
            op,
            "--input",
            "in.npy",
            *outputs,
            *words,
            **options,
        )
        indices = None if op == "sort" else np.load(self.folder / "indices.npy")
        return np.load(self.folder / "values.npy"), indices
