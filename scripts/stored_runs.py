"""Reads the runs in results/, and works out speed-ups from them."""

import csv
import re
import statistics
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

AUTO, CUB, TORCH, NUMPY = "cuda/auto", "cuda/cub", "cuda/torch-topk", "cpu/numpy"
PORTABLE = {"vulkan/auto": "Vulkan", "opencl/auto": "OpenCL"}
LARGE = 2**22
LONGEST_BATCHED_ROW = 8192  # of CUB's top-k
ABSENT = "-"

Row = dict[str, str]


@dataclass
class Case:
    """One case of one run, and the results that have a time, by kernel."""

    facts: Row
    results: dict[str, Row] = field(default_factory=dict)

    def size(self, axis: str) -> int:
        return int(self.facts[axis])

    def matches(self, **axes: object) -> bool:
        return all(self.facts[axis] == str(value) for axis, value in axes.items())

    def has_bit_range(self) -> bool:
        return "-bit=" in self.facts["case_name"]

    def time(self, kernel: str) -> float | None:
        return float(self.results[kernel]["median_ns"]) if kernel in self.results else None

    def speed_up(self, kernel: str, peer: str) -> float | None:
        ours, theirs = self.time(kernel), self.time(peer)
        return theirs / ours if ours and theirs else None

    def best_time(self) -> float:
        """Of our own kernels."""
        return min(float(row["median_ns"]) for row in self.results.values() if row["peer"] == "0")

    def work(self) -> str:
        kind = {"sort": " keys", "topk": " top-k"}.get(self.facts["op"], f" {self.facts['op']}")
        return self.facts["dtype"] + kind

    def shape(self) -> str:
        axes = ["rows", "n"] + ["inner"] * (self.size("inner") > 1)
        extents = " x ".join(size_text(self.size(axis)) for axis in axes)
        if self.size("rows") == self.size("inner") == 1:
            extents = f"n = {size_text(self.size('n'))}"
        ragged = f", `{self.facts['segments']}` rows" if self.facts["segments"] else ""
        return extents + ragged + (f", k = {self.facts['k']}" if self.facts["k"] else "")

    def name(self) -> str:
        lengths = self.facts.get("lengths")
        windows = f", `{lengths}` lengths" if lengths else ""
        order = {"0": ", unsorted", "index": ", by index"}.get(self.facts["sorted"], "")
        order *= self.matches(op="topk")
        return f"{self.work()}, {self.shape()}{windows}{order}, `{self.facts['dist']}`"

    def best_rival(self, backend: str = "cuda") -> str:
        """The fastest peer that was proven right and gave all that the case asks for."""
        lacks = ["topk=unsorted"] * (self.matches(op="topk", sorted=1) and self.size("k") > 1)
        lacks += ["outputs=indices"] * self.matches(outputs="both")
        times = [
            (float(row["median_ns"]), kernel)
            for kernel, row in self.results.items()
            if (row["peer"], row["verified"], row["backend"]) == ("1", "1", backend)
            and not any(trait in row["traits"] for trait in lacks)
        ]
        return min(times, default=(0, ABSENT))[1]


class Run:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.card, self.step = path.stem.split("-", 1)
        with path.open(newline="") as file:
            self.rows = list(csv.DictReader(file))
        if not self.rows:
            sys.exit(f"{path} holds no results; record it again")
        by_name: dict[str, Case] = {}
        for row in self.rows:
            case = by_name.setdefault(row["case_name"], Case(row))
            if row["median_ns"]:
                case.results[row["kernel"]] = row
        self.cases = [case for case in by_name.values() if case.results]

    def where(self, **axes: object) -> list[Case]:
        return [case for case in self.cases if case.matches(**axes)]

    def distinct(self, column: str) -> list[str]:
        return sorted({row[column] for row in self.rows} - {""})

    def command(self) -> str:
        """A run of drawn shapes has their seed in its label."""
        _, is_drawn, seed = self.rows[0]["label"].partition("shapes-")
        command = f"scripts/record-results {self.card} {self.step}"
        return f"SHAPES_SEED={seed} {command}" if is_drawn else command

    def commit(self) -> str:
        commit = self.rows[0]["git_commit"][:7] or "unknown"
        return commit + " with changes" * (self.rows[0]["git_dirty"] == "1")

    def source(self) -> str:
        """The line under a table: how to record it, and what a reader must know of the run."""
        text = (
            f"`{self.command()}` at commit {self.commit()}, on "
            f"{listed(self.distinct('device'))}: [{self.path.name}](../results/{self.path.name})."
        )
        failed = [row for row in self.rows if row["status"] not in ("ok", "unsupported")]
        for (kernel, status), count in Counter((r["kernel"], r["status"]) for r in failed).items():
            text += f" **`{kernel}` has the status `{status}` in {count} of its cases.**"
        noted = sum(bool(re.search("noisy|throttled|suspect", row["message"])) for row in self.rows)
        timed = sum(row["status"] == "ok" for row in self.rows)
        note = f" Results noted as noisy, throttled or suspect: {noted} of {timed}."
        return text + note * (noted > 0)


class Ratios:
    """Speed-ups over a set of cases."""

    def __init__(self, pairs: Iterable[tuple[float | None, Case]]) -> None:
        self.pairs = sorted(((ratio, case) for ratio, case in pairs if ratio), key=lambda p: p[0])

    @classmethod
    def of(cls, cases: Iterable[Case], kernel: str, peer: str) -> "Ratios":
        return cls((case.speed_up(kernel, peer), case) for case in cases)

    def __add__(self, other: "Ratios") -> "Ratios":
        return Ratios(self.pairs + other.pairs)

    def cells(self) -> list[str]:
        """The count, the least, the geometric mean and the most."""
        values = [ratio for ratio, _ in self.pairs]
        if not values:
            return ["not recorded", ABSENT, ABSENT, ABSENT]
        ends = [values[0], statistics.geometric_mean(values), values[-1]]
        return [str(len(values)), *map(ratio_text, ends)]

    def devices(self) -> str:
        """Their short names, such as H100."""
        names = {case.facts["device"] for _, case in self.pairs}
        return listed(re.sub(r".*\b([A-Z]\d00|Xeon|EPYC)\b.*", r"\1", name) for name in names)

    def span(self) -> str:
        count, least, _, most = self.cells()
        return f"{least} to {most}" if self.pairs else count

    def worst_case(self) -> str:
        return self.pairs[0][1].name() if self.pairs else ABSENT


def listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(set(names)))


def size_text(size: int) -> str:
    for offset, suffix in [(0, ""), (1, " + 1"), (-1, " - 1")]:
        if size >= 2**14 and (size - offset).bit_count() == 1:
            return f"2^{(size - offset).bit_length() - 1}{suffix}"
    return str(size)


def three_digits(value: float) -> str:
    return f"{value:.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"


def ratio_text(ratio: float | None) -> str:
    return f"{three_digits(ratio)}x" if ratio else ABSENT


def time_text(nanoseconds: float | None) -> str:
    return three_digits(nanoseconds / 1e3) if nanoseconds else ABSENT
