"""The Vulkan and OpenCL sorts, on keys and sizes that take each of their paths."""

import subprocess

import numpy as np
import pytest
from portable import APIS, assert_all_ok, assert_same_bits_as_reference, sort, top_k, write_sweeps
from program import (
    BUILD,
    available_kernels,
    require_kernel,
)

pytestmark = pytest.mark.unsanitized


@pytest.mark.parametrize("ranking", ["checked", "skewed", "backwards"])
def test_ranking_without_fences_is_stable_in_whatever_order_its_rounds_land(sortbench, ranking):
    dists = ["uniform", "few:3", "equal"]
    sweeps = [sort(kernel, 5000, dtype="u16", dist=dists) for kernel in ["radix", "sample"]]
    sweeps += [sort("partition", 9001, op="sort", dtype="f32", dist=["nearly-sorted", "relu"])]
    sortbench.run(*write_sweeps(sortbench, "vulkan", sweeps), env={"SORTBENCH_RANKING": ranking})
    assert_all_ok(sortbench)


def test_sorts_keep_to_the_scratch_that_cub_needs():
    if not {f"{api}/auto" for api in APIS} & set(available_kernels()):
        pytest.skip("neither Vulkan nor OpenCL is available")
    subprocess.run([BUILD / "tests/portable_scratch"], check=True)


@pytest.mark.parametrize("api", APIS)
def test_the_partition_sort_is_right_whether_or_not_it_gives_up(sortbench, api):
    dists = ["uniform", "sorted", "narrow", "normal", "few:1000", "special", "relu"]
    dtypes = ["i32", "f32", "u64"]
    with_values = dtypes if api == "vulkan" else dtypes[:2]  # PoCL takes seconds for each program
    sweeps = [
        sort("partition", 9001, op="sort", direction=["asc", "desc"], dtype=dtypes, dist=dists),
        sort("partition", 9001, op="pairs", direction="desc", dtype=with_values, dist=dists),
        sort("partition", 9001, op="pairs", payload=8, dtype="i32", dist=["uniform", "few:1000"]),
        sort("partition", 9001, index=["i32", "i64"], dtype="i32", dist="few:1000"),
        # This has more buckets than are counted at once.
        sort("partition", 620000, op="sort", dtype="i32", dist="uniform"),
    ]
    sortbench.run(*write_sweeps(sortbench, api, sweeps))
    assert_all_ok(sortbench)


@pytest.mark.parametrize("api", APIS)
def test_the_sample_sort_is_right_with_no_split_or_one_or_two(sortbench, api):
    """A software device draws so few keys that about one bucket in a hundred overflows."""
    dists = ["uniform", "reversed", "equal", "few:100", "entropy:0.337", "special"]
    dtypes = ["f32", "u64"] if api == "vulkan" else ["f32"]
    sweeps = [
        sort("sample", [1, 100, 512, 1535, 5000, 40000], op="pairs", dtype=dtypes, dist=dists),
        top_k("sample", [700, 5000], 600, rows=5, lengths="edges", starts="edges", dist="few:9"),
        sort("sample", 40000, lengths=["uniform", "short"], starts="uniform", outputs="indices"),
        sort("sample", [500, 30000], rows=3, index="i64", dist=["morton", "sorted"]),
        sort("sample", 30000, op="pairs", payload=8, inner=2, dist="few:1000"),
    ]
    sortbench.run(*write_sweeps(sortbench, api, sweeps))
    assert_all_ok(sortbench)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("direction", ["asc", "desc"])
@pytest.mark.parametrize("op", ["sort", "argsort"])
def test_the_partition_sort_keeps_zeros_and_nans_in_input_order(sortbench, api, direction, op):
    require_kernel(f"{api}/auto")
    chance = np.random.default_rng(6)
    keys = chance.integers(0, 2**32, 9001, np.uint32)  # of which some 35 are NaNs
    keys[::300] = chance.choice([0, 0x80000000], keys[::300].shape)
    case = [op, keys.view(np.float32), "--direction", direction]
    assert_same_bits_as_reference(sortbench, f"{api}/partition", *case)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("direction", ["asc", "desc"])
def test_the_partition_sort_puts_back_the_zeros_that_it_drops(sortbench, api, direction):
    require_kernel(f"{api}/auto")
    chance = np.random.default_rng(7)
    for n, share, negative_zeros in [(9001, 0.5, 0), (9001, 1, 0), (9001, 0.5, 1), (10**6, 0.3, 0)]:
        keys = chance.integers(0, 2**32, n, np.uint32)
        keys[chance.random(n) < share] = 0
        keys[:negative_zeros] = 0x80000000  # where the sample does not look
        case = ["sort", keys.view(np.float32), "--direction", direction]
        assert_same_bits_as_reference(sortbench, f"{api}/partition", *case)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("op", ["sort", "argsort"])
def test_the_partition_sort_settles_bins_of_every_size(sortbench, api, op):
    """Each cluster of keys shares a bin, and those of up to nine are left to the network."""
    require_kernel(f"{api}/auto")
    chance = np.random.default_rng(8)
    sizes = np.repeat([2, 5, 8, 9, 10, 11], [200, 200, 1500, 1500, 200, 200])
    keys = np.repeat(np.cumsum(sizes) * 1000, sizes) + chance.integers(0, 32, sizes.sum())
    case = [op, chance.permutation(keys).astype(np.int32)]
    assert_same_bits_as_reference(sortbench, f"{api}/partition", *case)


@pytest.mark.parametrize("api", APIS)
def test_a_window_is_tallied_or_split_once_or_twice_by_its_length(sortbench, api, tmp_path):
    """A software device tallies 252 keys. One split takes 20928, in fuller buckets from 16385."""
    lengths = [0, 1, 252, 253, 16384, 16385, 20928, 20929, 30000]
    for length in lengths:
        np.save(tmp_path / f"{length}.npy", np.array([length], np.int32))
    files = [str(tmp_path / f"{length}.npy") for length in lengths]
    sweeps = [sort("sample", 30000, op=["pairs", "argsort"], lengths=files, index="i64")]
    sweeps += [sort("sample", 30000, lengths=files, starts="edges", outputs=["both", "indices"])]
    sortbench.run(*write_sweeps(sortbench, api, sweeps, dtype="f32", dist=["uniform", "few:9"]))
    assert_all_ok(sortbench)


@pytest.mark.parametrize("api", APIS)
def test_the_network_is_stable_for_every_length_of_packed_row(sortbench, api):
    lengths = [2**bits - 1 for bits in range(1, 10)]
    sweeps = [sort("bitonic", lengths, rows=9, dtype=["bf16", "i64"], dist=["special", "few:3"])]
    sortbench.run(*write_sweeps(sortbench, api, sweeps))
    assert_all_ok(sortbench)


@pytest.mark.parametrize("api", APIS)
def test_auto_gives_each_ragged_row_a_list_or_passes(sortbench, api):
    axes = {"rows": [9, 90], "segments": ["uniform", "powerlaw", "gaps"], "dtype": "f32"}
    sortbench.run(*write_sweeps(sortbench, api, [sort("auto", [100, 400], **axes)]))
    assert_all_ok(sortbench)
