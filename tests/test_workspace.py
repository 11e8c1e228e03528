"""The workspace: zeroed once, kept between launches, guarded and counted."""

import pytest
from program import plugin

CASES = ("--plugin", plugin("keeping"), "--op", "sort", "--dtype", "u32", "--n", "100,200")


def test_it_starts_each_case_at_zero_is_kept_and_counts_as_scratch(sortbench):
    sortbench.run(*CASES, "--kernel", "keeping/right", "--max-samples", "20")
    assert [(row["status"], row["scratch_bytes"]) for row in sortbench.results()] == [
        ("ok", 2 * (n + 32) * 16 + 1003) for n in (100, 200)
    ]


def test_verify_leaves_it_alone(sortbench):
    sortbench("verify", *CASES[:2], "--kernel", "keeping/right", "--case", "stale-state")


@pytest.mark.parametrize(
    ("kernel", "status", "cause", "code"),
    [
        ("overrun", "wrong", "1 byte past the end of the workspace", 3),
        ("never-reset", "wrong", "", 3),
        ("greedy", "unsupported", "memory", 4),
    ],
)
def test_its_misuse_gets_no_time(sortbench, kernel, status, cause, code):
    sortbench.run(*CASES, "--kernel", f"keeping/{kernel}", expect=code)
    assert [(row["status"], cause in row["message"]) for row in sortbench.results()] == [
        (status, True)
    ] * 2
