"""`run --profile` gives a profiler one launch to look at."""

from program import plugin

CASE = ("run", "--profile", "--op", "sort", "--dtype", "u32", "--plugin", plugin("misbehaving"))


def test_a_kernel_is_launched_once_and_nothing_is_stored(sortbench):
    done = sortbench(*CASE, "--n", 100, "--kernel", "good/prints")
    assert done.stdout == "ok  good/prints  sort u32 1x100 asc uniform\n"
    assert len(done.stderr.splitlines()) == 1
    assert not list(sortbench.folder.iterdir())


def test_the_output_is_still_checked(sortbench):
    done = sortbench(*CASE, "--n", 13, "--kernel", "bad/loses-a-key", expect=3)
    assert done.stdout.startswith("wrong  bad/loses-a-key")


def test_each_of_several_cases_is_launched_once(sortbench):
    done = sortbench(*CASE, "--n", "10,20", "--kernel", "good/prints")
    assert (done.stdout.count("ok  good/prints"), done.stderr.count("chatter")) == (2, 2)
