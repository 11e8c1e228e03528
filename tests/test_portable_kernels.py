"""All the Vulkan and OpenCL kernels on real drivers, judged by the harness and by their tools."""

import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from portable import APIS, assert_all_ok, bits_from, software_device, sort, top_k, write_sweeps
from program import (
    BUILD,
    EXECUTABLE,
    ROOT,
    available_kernels,
    commit_number,
    require_kernel,
)

pytestmark = pytest.mark.unsanitized

KERNELS = [
    "argmax",
    "auto",
    "bitonic",
    "filter",
    "partition",
    "radix",
    "sample",
    "select",
    "shortlist",
    "subwarp",
]
VALIDATION_LAYER = Path("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json")


# Between them these launch every program, at the tile sizes of software devices.
RANKING_PATHS = [
    sort("radix", [20, 500], rows=3),
    sort("radix", 1100, op=["sort", "pairs"], payload=8),
    top_k("select", [300, 4200], 70),
    top_k("auto", 4500, 40),
    sort("sample", [100, 1500], op="pairs"),
]
OTHER_PATHS = [
    sort("bitonic", [20, 1100]),
    sort("radix", 9300, op="sort", dtype="u8"),
    sort("radix", 400, rows=6, segments="gaps"),
    top_k("bitonic", 4500, 40),
    top_k("argmax", [50, 4200], 1),
    top_k("select", 30, 9, rows=9, segments="gaps"),
    top_k("auto", 90, [5, 40], inner=9),
    top_k("auto", 600, 7, rows=3, dist="few:3"),
    top_k("auto", [1100, 4500], 20),
    top_k("auto", 16400, 250),
    sort("sample", 22000, op="pairs", dtype="f32", dist="entropy:0.544"),
    sort("partition", 4200, op="sort", dtype="f32", dist="any-bits"),
    sort("partition", 4200, op="sort", dtype="f32", dist="relu"),
    sort("partition", 4200, op="pairs", dtype="i32"),
    top_k("auto", [90, 700], 20, rows=3, lengths="edges", starts="uniform", sorted="index"),
    top_k("filter", 4500, 40, rows=2, lengths="uniform", sorted="index"),
]
# The fast paths that software devices leave out: fixed sizes, and plain layouts.
GPU_PATHS = [sort("radix", 4200, op="pairs"), top_k("auto", 250, 8, rows=9)]


def draw_sample(sortbench, kernels):
    """A shard with no case of a million rows, which can take a software device minutes."""
    seed = commit_number()
    names = ",".join(sorted(kernels))
    for shard in range(seed, seed + 200):
        sample = ["--kernel", names, "--seed", seed, "--shard", f"{shard % 200}/200"]
        cases = sortbench("verify", *sample, "--dry-run").stdout
        shapes = re.findall(r" (\d+)x\d+(?:x(\d+))? ", cases)
        if max(int(rows) * int(inner or 1) for rows, inner in shapes) < 10**6:
            return sample
    pytest.fail("every shard has a case of a million rows")


@pytest.mark.parametrize("api", APIS)
def test_verify_passes_on_a_sample_of_its_cases(sortbench, api):
    require_kernel(f"{api}/auto")
    listed = json.loads(sortbench("list", "kernels", "--format", "json").stdout)
    own = {kernel["name"] for kernel in listed if kernel["backend"] == api and not kernel["peer"]}
    assert own >= {f"{api}/{name}" for name in KERNELS}
    own.remove(f"{api}/partition")  # may meet no case
    sortbench("verify", *draw_sample(sortbench, own), "--db", sortbench.db)
    verdicts = sortbench.query(
        "SELECT kernel, sum(passed) AS passed, sum(failed) AS failed FROM conformance GROUP BY 1"
    )
    assert [row["failed"] for row in verdicts] == [0] * len(own)
    assert sum(row["passed"] for row in verdicts) > 60


@pytest.mark.parametrize("api", APIS)
def test_strided_rows_with_no_outputs_are_left_alone(sortbench, api):
    require_kernel(f"{api}/auto")
    cases = ["sort u32 2x9x0 stride=1 out-stride=1", "topk u32 2x46 k=0 out-stride=3"]
    own = ",".join(f"{api}/{name}" for name in ("auto", "filter", "sample"))
    sortbench("verify", "--kernel", own, *(f"--case={case}" for case in cases))


@pytest.mark.parametrize("api", APIS)
def test_the_kernels_include_nothing_of_a_backend_or_the_harness(api):
    require_kernel(f"{api}/auto")
    inputs = subprocess.check_output(
        ["ninja", "-t", "inputs", f"kernels-{api}"], cwd=BUILD, text=True
    )
    objects = [name for name in inputs.splitlines() if name.endswith(".o")]
    listing = subprocess.check_output(["ninja", "-t", "deps", *objects], cwd=BUILD, text=True)
    files = {(BUILD / line.strip()).resolve() for line in listing.splitlines() if line[:1] == " "}
    own = [file for file in files if file.is_relative_to(ROOT) and not file.is_relative_to(BUILD)]
    outside = [file for file in own if file.relative_to(ROOT).parts[0] not in ("apis", "kernels")]
    public = ROOT / "harness/include/sortbench"
    assert set(outside) == {public / "plugin.h", public / f"detail/{api}_status.h"}


def random_sweep(chance):
    n = int(2 ** chance.uniform(0, 13.5))
    others = int(2 ** chance.uniform(0, 15 - n.bit_length()))
    ragged = {"rows": others, "segments": chance.choice(["powerlaw", "gaps"])}
    axes = chance.choice([{"rows": others}, {"inner": others}, ragged]) | {
        "dtype": chance.choice(["u8", "i16", "bf16", "i32", "f32", "u64", "f64"]),
        "dist": chance.choice(["uniform", "few:3", "sorted", "narrow", "masked", "special"]),
        "direction": chance.choice(["asc", "desc"]),
    }
    kernel = chance.choice(["auto", "bitonic", "radix", "select", "argmax"])
    if kernel in ("select", "argmax") or chance.random() < 0.4:
        largest_k = {"argmax": 1, "bitonic": min(n, 1024)}.get(kernel, n)
        k = round(largest_k ** chance.random())
        return top_k(kernel, n, k, sorted=chance.random() < 0.7, **axes)
    widths = [{"op": "sort"}, {"op": "pairs", "payload": 8}, {"op": "pairs"}, {"index": "i64"}]
    return sort(kernel, n, **chance.choice(widths), **axes)


@pytest.mark.parametrize("api", APIS)
def test_random_cases_are_right(sortbench, api):
    chance = random.Random(3)
    sortbench.run(*write_sweeps(sortbench, api, [random_sweep(chance) for _ in range(120)]))
    assert_all_ok(sortbench)


@pytest.mark.parametrize("api", APIS)
def test_strategies_take_windows_that_make_one_piece_or_none(sortbench, api):
    windows = {"rows": 12, "lengths": "edges", "starts": "edges", "stride": 9050}
    sweeps = [
        top_k(kernel, 9001, k, sorted=order, outputs=["both", "indices"], **windows)
        for kernel, k in [("argmax", 1), ("shortlist", 30), ("filter", 300), ("select", 5000)]
        for order in [True, False]
    ]
    sweeps += [
        sort("radix", 9001, **windows),
        top_k("auto", 57, [9, 60], rows=9, segments="gaps", **{"out-stride": 64}),
        sort("partition", 9001, op=["sort", "pairs"], lengths="uniform", starts="uniform"),
        sort("partition", 9001, op="sort", **{"begin-bit": 3, "end-bit": 15}),
    ]
    sortbench.run(*write_sweeps(sortbench, api, sweeps, dtype="u32"))
    assert_all_ok(sortbench)


def test_more_groups_than_one_vulkan_dispatch_takes(sortbench):
    group_per_row = ["filter", "sample", "select", "shortlist"]
    sweeps = [top_k(kernel, 2, 1, rows=65537) for kernel in group_per_row]
    sweeps.append(top_k("subwarp", 2, 1, rows=2**21 + 1))
    sortbench.run(*write_sweeps(sortbench, "vulkan", sweeps, dtype="u8"))
    assert_all_ok(sortbench)


@pytest.mark.parametrize(
    ("vector_bits", "sweeps", "tiles"),
    [
        (128, RANKING_PATHS, {}),
        (256, RANKING_PATHS + OTHER_PATHS, {}),
        (512, RANKING_PATHS, {}),
        (256, GPU_PATHS, {"SORTBENCH_GPU_TILES": "1"}),
    ],
    ids=["subgroups of 4", "subgroups of 8", "subgroups of 16", "a GPU's programs"],
)
def test_vulkan_validation_is_silent(sortbench, vector_bits, sweeps, tiles):
    if not VALIDATION_LAYER.exists():
        pytest.skip("the Vulkan validation layers are not installed")
    env = {"LP_NATIVE_VECTOR_WIDTH": str(vector_bits), **tiles}
    description, device = software_device(sortbench, "vulkan", "llvmpipe", env)
    assert f"{vector_bits} bits" in description

    # The layer announces itself as information, which shows that it ran with these settings.
    settings = sortbench.write(
        "vk_layer_settings.txt",
        "khronos_validation.report_flags = error,warn,info\n"
        "khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT,"
        "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT\n",
    )
    env |= {
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_SETTINGS_PATH": str(settings),
    }
    words = write_sweeps(sortbench, "vulkan", sweeps, dtype="f32")
    done = sortbench.run(*words, *device, "--cache", "cold", env=env)
    log = done.stdout + done.stderr
    assert "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION" in log
    assert "Validation Error" not in log, log
    assert "Validation Warning" not in log, log
    assert_all_ok(sortbench)


def test_oclgrind_finds_no_race_or_stray_access(sortbench):
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed")
    words = write_sweeps(sortbench, "opencl", RANKING_PATHS + OTHER_PATHS, dtype="f16")
    # Its interpreter lacks some of the instructions that optimised code uses.
    simulator = ["oclgrind", "--data-races", "--uniform-writes", "--build-options", "-O1"]
    simulator += ["--global-mem-size", str(2**21)]  # which keeps the roof's buffers small
    done = subprocess.run(
        [*simulator, EXECUTABLE, "run", "--db", sortbench.db, *words],
        capture_output=True,
        text=True,
        check=False,
        env={**os.environ, "XDG_CACHE_HOME": str(sortbench.folder)},
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Kernel:" not in done.stdout + done.stderr, done.stderr[:4000]
    assert {row["device"] for row in sortbench.results()} == {"Oclgrind Simulator"}
    assert_all_ok(sortbench)


@pytest.mark.parametrize(("op", "words"), [("argsort", []), ("topk", ["--k", 100]), ("sort", [])])
def test_auto_gives_the_same_bits_on_every_backend(sortbench, monkeypatch, op, words):
    monkeypatch.delenv("POCL_WORK_GROUP_SPECIALIZATION")  # so that PoCL's default is tried too
    kernels = sorted(name for name in available_kernels() if name.endswith("/auto"))
    if kernels == ["cpu/auto"]:
        pytest.skip("only the cpu backend is available")
    chance = np.random.default_rng(5)
    keys = chance.integers(-50, 50, (3, 5000)).astype(np.float32)
    if op != "sort":  # which alone may put equal keys with different bits in any order
        specials = np.array([0, 0x80000000, 0x7FC00001, 0xFFC00002, 0x7F800000, 1], np.uint32)
        keys[:, ::70] = chance.choice(specials, keys[:, ::70].shape).view(np.float32)

    case = [op, keys, *words]
    expected = bits_from(sortbench, "cpu/reference", *case)
    assert [kernel for kernel in kernels if bits_from(sortbench, kernel, *case) != expected] == []
