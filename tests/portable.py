"""What the tests of the Vulkan and OpenCL kernels share."""

import json

import pytest
from program import (
    ONE_SAMPLE,
    require_kernel,
)

APIS = ["vulkan", "opencl"]


def top_k(kernel, n, k, **axes):
    return {"kernels": kernel, "op": "topk", "n": n, "k": k, **axes}


def sort(kernel, n, op="argsort", **axes):
    return {"kernels": kernel, "op": op, "n": n, **axes}


def write_sweeps(sortbench, api, sweeps, **defaults):
    require_kernel(f"{api}/auto")
    named = [{**sweep, "kernels": f"{api}/{sweep['kernels']}"} for sweep in sweeps]
    config = sortbench.write("sweeps.yaml", json.dumps({"defaults": defaults, "sweeps": named}))
    return [config, "--cache", "warm", *ONE_SAMPLE]


def assert_all_ok(sortbench):
    results = sortbench.results()
    assert results
    failed = [row for row in results if row["status"] != "ok"]
    assert not failed, failed


def software_device(sortbench, api, name, env=None):
    """The flag that picks a software device, even on a machine with a GPU."""
    listing = sortbench("list", "devices", env=env).stdout
    rows = [row for row in listing.splitlines() if row.startswith(f"{api}:") and name in row]
    if not rows:
        pytest.skip(f"no {api} device is named {name}")
    return rows[0], ["--device", rows[0].split()[0]]


def bits_from(sortbench, kernel, op, keys, *words):
    outputs = sortbench.apply(kernel, op, keys, *words)
    return [array.tobytes() for array in outputs if array is not None]


def assert_same_bits_as_reference(sortbench, kernel, *case):
    assert bits_from(sortbench, kernel, *case) == bits_from(sortbench, "cpu/reference", *case)
