"""The Vulkan and OpenCL top-k strategies, on keys and sizes that take each of their paths."""

import numpy as np
import pytest
from portable import APIS, assert_all_ok, assert_same_bits_as_reference, top_k, write_sweeps
from program import (
    require_kernel,
)

pytestmark = pytest.mark.unsanitized


@pytest.mark.parametrize("api", APIS)
def test_strategies_are_right_by_name_on_shapes_that_auto_gives_to_others(sortbench, api):
    sweeps = [
        top_k("subwarp", [7, 44], [1, 7], rows=5),
        top_k("subwarp", 30, 44, rows=9, segments="gaps"),
        top_k("shortlist", [32, 33, 40000], [1, 32], rows=11),
        top_k("shortlist", 700, 9, inner=[3, 9]),
        top_k("filter", [3, 409], [1, 3], inner=[1, 9]),
        top_k("filter", [409, 600], 409),
    ]
    sortbench.run(*write_sweeps(sortbench, api, sweeps, dtype="f32", dist=["normal", "few:3"]))
    assert_all_ok(sortbench)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("n", [4096, 49152], ids=["one group", "a pool"])
def test_top_k_recovers_from_a_guess_that_too_few_keys_meet(sortbench, api, n):
    require_kernel(f"{api}/auto")
    # The best keys go just where guess.inc samples, with a software device's 64 threads.
    share, run_length = n // 64, 8
    threads = np.arange(64, dtype=np.uint64)
    scattered = (threads + 1) ** 2 * 0x9E3779B9 % 2**32
    runs = scattered * (share // run_length) // 2**32
    keys = np.random.default_rng(7).permutation(n).astype(np.int32)
    keys[threads * share + runs * run_length] += n
    case = ["topk", keys, "--k", 100]
    assert_same_bits_as_reference(sortbench, f"{api}/auto", *case)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("n", [3000, 15000], ids=["one group", "pieces"])
def test_top_k_is_right_when_all_the_winners_lie_in_few_strided_groups(sortbench, api, n):
    """Half of these keys meet shortlist.kernel's first bound, and the worst are listed first."""
    require_kernel(f"{api}/auto")
    positions = np.arange(n, dtype=np.int32)
    case = ["topk", np.where(positions % 64 < 31, positions, -positions), "--k", 32]
    assert_same_bits_as_reference(sortbench, f"{api}/auto", *case)


@pytest.mark.parametrize("api", APIS)
def test_the_filter_keeps_the_earliest_of_many_ties(sortbench, api):
    dists = ["equal", "few:3", "few:100", "narrow", "relu"]
    sweeps = [top_k("auto", [500, 4000, 70001], [50, 256], dtype=["i8", "f32"], dist=dists)]
    # Many of these rows overflow the list, whose cut then falls among the ties.
    sweeps += [top_k("auto", 4000, 256, rows=300, dist=["few:3", "few:8", "few:24"])]
    sortbench.run(*write_sweeps(sortbench, api, sweeps))
    assert_all_ok(sortbench)


@pytest.mark.parametrize("api", APIS)
def test_the_filter_is_right_when_k_nearly_fills_its_list(sortbench, api):
    """A software device's list holds 512, and k may take four fifths of that."""
    dists = ["uniform", "sorted", "reversed", "equal", "few:3"]
    sweeps = [top_k("auto", [900, 4000, 70001], [409, 410], dtype="f32", dist=dists)]
    sortbench.run(*write_sweeps(sortbench, api, sweeps))
    assert_all_ok(sortbench)


@pytest.mark.parametrize("api", APIS)
def test_the_filter_is_right_when_its_winners_have_both_signs(sortbench, api):
    dists = ["normal", "special", "masked"]
    axes = {"dtype": ["bf16", "f32"], "dist": dists, "direction": ["asc", "desc"], "rows": 5}
    sortbench.run(*write_sweeps(sortbench, api, [top_k("filter", [450, 700], 400, **axes)]))
    assert_all_ok(sortbench)


def test_a_gpus_longest_list_is_right(sortbench):
    """Its bins are no power of two. lavapipe has too little shared memory for it."""
    dists = ["normal", "reversed", "equal", "few:3", "few:1000"]
    sweeps = [top_k("auto", 30001, [2049, 4096], rows=2, dtype="f32", dist=dists)]
    words = write_sweeps(sortbench, "opencl", sweeps)
    # On a busy machine, PoCL takes minutes to compile a program of this size.
    sortbench.run(*words, "--timeout", "5m", env={"SORTBENCH_GPU_TILES": "1"})
    assert_all_ok(sortbench)


@pytest.mark.parametrize("api", APIS)
def test_subwarps_keep_the_earliest_of_many_ties(sortbench, api):
    dists = ["equal", "few:2", "few:9", "relu"]
    sweeps = [top_k("auto", [100, 1000], [3, 44], rows=50, dtype="f32", dist=dists)]
    sortbench.run(*write_sweeps(sortbench, api, sweeps))
    assert_all_ok(sortbench)
