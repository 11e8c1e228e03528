"""The parameters and limits of the Vulkan and OpenCL kernels."""

import json
import random

import pytest
from portable import (
    APIS,
    assert_all_ok,
    software_device,
    sort,
    top_k,
    write_sweeps,
)
from program import (
    commit_number,
    require_kernel,
)

pytestmark = pytest.mark.unsanitized


@pytest.mark.parametrize("api", APIS)
def test_strategies_refuse_just_beyond_their_limits(sortbench, api):
    _, device = software_device(sortbench, api, {"vulkan": "llvmpipe", "opencl": "pthread"}[api])
    sweeps = [
        top_k("subwarp", [1024, 1025], 8),
        top_k("shortlist", 900, [32, 33]),
        top_k("filter", 900, [409, 410]),
        sort("partition", [4096, 4095], op="sort"),
    ]
    sortbench.run(*write_sweeps(sortbench, api, sweeps, dtype="i32"), *device)
    refused = {(row["n"], row["k"]) for row in sortbench.results() if row["status"] != "ok"}
    assert {row["status"] for row in sortbench.results()} == {"ok", "unsupported"}
    assert {(n, k if n != 4095 else None) for n, k in refused} == {
        (1025, 8),
        (900, 33),
        (900, 410),
        (4095, None),
    }


@pytest.mark.parametrize("api", APIS)
def test_a_chosen_shape_is_right(sortbench, api):
    """Each commit takes other strategies and shapes, since every one costs a compilation."""
    chance = random.Random(commit_number())
    sweeps = [
        top_k("argmax", [50, 40000], 1),
        sort("bitonic", [20, 9000]),
        top_k("filter", [900, 40000], 100),
        sort("partition", 9001, op="sort"),
        sort("radix", [20, 9000]),
        top_k("select", [300, 40000], 70, sorted=False),
        top_k("shortlist", [700, 40000], 20),
        top_k("subwarp", 300, 7, rows=9),
    ]
    shaped = [
        sweep
        | {"params": {"group": chance.choice([64, 128, 256]), "items": chance.choice([4, 16])}}
        for sweep in chance.sample(sweeps, 3)
    ]
    for sweep in shaped:
        if sweep["kernels"] in ("bitonic", "radix") and sweep["params"]["group"] == 256:
            sweep["params"]["group"] = 128  # lavapipe has too little shared memory
    sortbench.run(*write_sweeps(sortbench, api, shaped, dtype="i32", dist=["uniform", "few:3"]))
    assert_all_ok(sortbench)


def test_a_chosen_shape_changes_the_plan(sortbench):
    require_kernel("vulkan/auto")
    _, device = software_device(sortbench, "vulkan", "llvmpipe")
    sweeps = [top_k("subwarp", 2048, 8, params={"items": [0, 16]})]
    sortbench.run(*write_sweeps(sortbench, "vulkan", sweeps, dtype="i32"), *device)
    statuses = {json.loads(row["params"])["items"]: row["status"] for row in sortbench.results()}
    assert statuses == {0: "unsupported", 16: "ok"}


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("radix:group=96", "group is a power of two from 64 to 256"),
        ("radix:group=512", "group is a power of two from 64 to 256"),
        ("filter:group=32", "group is a power of two from 64"),
        ("select:group=4294967360", "group is a power of two"),
        ("argmax:items=-4", "items is a power of two from 4 to 16"),
        ("radix:group=256:items=16", "shared memory"),
        ("bitonic:group=256:items=16", "shared memory"),
    ],
)
def test_a_shape_that_cannot_run_is_refused(sortbench, setting, cause):
    require_kernel("vulkan/auto")
    _, device = software_device(sortbench, "vulkan", "llvmpipe")
    sweeps = [top_k(setting, 60, 1, dtype="i32")]
    sortbench.run(*write_sweeps(sortbench, "vulkan", sweeps), *device, expect=None)
    (row,) = sortbench.results()
    assert (row["status"], cause in row["message"]) == ("unsupported", True)


@pytest.mark.parametrize(("tiles", "largest_k"), [({}, 409), ({"SORTBENCH_GPU_TILES": "1"}, 2457)])
def test_verify_probes_the_limits_of_the_open_devices_plan(sortbench, tiles, largest_k):
    require_kernel("vulkan/auto")
    _, device = software_device(sortbench, "vulkan", "llvmpipe")
    cases = sortbench("verify", "--kernel", "vulkan/filter", *device, "--dry-run", env=tiles).stdout
    assert all(f" k={largest_k + step} " in cases for step in [-1, 0, 1])
