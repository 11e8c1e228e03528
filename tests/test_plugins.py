"""Finding, listing and choosing plugins, kernels and devices."""

import json
import shutil

import pytest
from program import ONE_SAMPLE, plugin
from scripted import scripted_build

CASE = ("--op", "sort", "--dtype", "u32", "--n", "100", *ONE_SAMPLE)


def listed(sortbench, what, *words):
    entries = json.loads(sortbench("list", what, "--format", "json", *words).stdout)
    return {entry["name"]: entry for entry in entries}


def test_kernels_are_listed_with_their_traits(sortbench):
    kernels = listed(sortbench, "kernels", "--plugin", plugin("misbehaving"))
    assert (kernels["cpu/auto"]["available"], kernels["cpu/auto"]["peer"]) == (True, False)
    assert kernels["good/peer"]["peer"]
    assert kernels["good/in-place"]["traits"]["in_place"]
    assert all(kernel["available"] or kernel["reason"] for kernel in kernels.values())


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("from_the_future", "newer sortbench"),
        ("crashes_on_load", "signal 6"),
        ("not_there", "No such file"),
    ],
)
def test_a_plugin_that_fails_is_listed_with_the_reason(sortbench, name, reason):
    kernels = listed(sortbench, "kernels", "--plugin", plugin(name))
    assert reason in kernels[str(plugin(name))]["reason"]
    assert kernels["cpu/auto"]["available"]
    assert reason in sortbench.run(*CASE, "--plugin", plugin(name), expect=2).stderr
    assert not sortbench.db.exists()


def test_the_current_folder_is_used_only_when_asked(sortbench):
    shutil.copy(plugin("misbehaving"), sortbench.folder / "mine.so")
    assert "good/peer" not in listed(sortbench, "kernels")
    assert "good/peer" in listed(sortbench, "kernels", "--plugin", "mine.so")
    assert "good/peer" in listed(sortbench, "kernels", "--plugin", ".")


def test_a_name_cannot_be_offered_twice(sortbench):
    shutil.copy(plugin("misbehaving"), sortbench.folder / "copy.so")
    done = sortbench.run(*CASE, "--plugin", plugin("misbehaving"), "--plugin", "copy.so", expect=2)
    assert "already offered" in done.stderr


@pytest.mark.parametrize("name", ["a,b", "a*", "a[0]", "a?", "a\\b", "a/b/c", "a/", "-a", "SORT"])
def test_a_name_that_could_not_be_chosen_is_refused(sortbench, name):
    folder = scripted_build(sortbench.folder / "build", {(name, 100): 5, 100: 5})
    cause = "already offered" if name == "SORT" else "cannot name a kernel"
    assert cause in sortbench.run(*CASE, "--plugin", folder, expect=2).stderr


def test_every_allowed_character_can_be_chosen(sortbench):
    name = "Team.2/radix_v1.5+tile=4-x"
    folder = scripted_build(sortbench.folder / "build", {(name, 100): 5, 100: 5})
    sortbench.run(*CASE, "--plugin", folder, "--kernel", name)
    assert [row["kernel"] for row in sortbench.results()] == [name]


def test_a_misspelt_kernel_gets_the_nearest_name(sortbench):
    assert "'cpu/reference'" in sortbench.run(*CASE, "--kernel", "cpu/refrence", expect=2).stderr


def test_a_missing_backend_is_skipped_unless_nothing_is_left(sortbench):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    assert "skipping cuda" in sortbench.run(*CASE, "--kernel", "cuda/*,CPU/Auto", env=hidden).stderr
    assert [row["kernel"] for row in sortbench.results()] == ["cpu/auto"]
    sortbench.run(*CASE, "--kernel", "cuda/*", env=hidden, expect=4)


def test_a_dry_run_lists_kernels_that_have_no_device_here(sortbench):
    words = ("--plugin", plugin("elsewhere"), "--kernel", "cuda/elsewhere", "--device", "H100")
    done = sortbench.run(*CASE, *words, "--dry-run", env={"CUDA_VISIBLE_DEVICES": ""})
    assert done.stdout.splitlines()[0].endswith(" cuda/elsewhere")
    assert "would skip cuda" in done.stderr


def test_a_device_is_chosen_by_number_or_name(sortbench):
    devices = listed(sortbench, "devices").values()
    (name,) = [device["name"] for device in devices if device["backend"] == "cpu"]
    for selector in ("0", "cpu:0", name[1:].lower()):
        sortbench.run(*CASE, "--kernel", "cpu/auto", "--device", selector)
    assert [row["device"] for row in sortbench.results()] == [name] * 3
    assert name in sortbench.run(*CASE, "--kernel", "cpu/auto", "--device", "7", expect=4).stderr


def test_the_closing_table_compares_with_the_peer(sortbench):
    kernels = ("--plugin", plugin("misbehaving"), "--kernel", "good/peer,cpu/auto")
    table = sortbench.run(*CASE, *kernels).stdout
    times = {row["kernel"]: row["median_ns"] for row in sortbench.results()}
    assert f"{times['good/peer'] / times['cpu/auto']:.2f}x" in table
