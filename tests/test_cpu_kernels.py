"""The CPU kernels and their peers, judged by the harness's checker and by NumPy."""

import json
import random

import numpy as np
import pytest
from program import DTYPES, ONE_SAMPLE, require_kernel

VECTOR_PATHS = ["cpu/scalar", "cpu/avx2", "cpu/avx512"]
OPS = ["sort", "pairs", "argsort", "topk"]
DISTRIBUTIONS = [
    "uniform",
    "normal",
    "zipf",
    "entropy:0.201",
    "few:3",
    "equal",
    "sorted",
    "reversed",
    "narrow",
    "masked",
    "relu",
    "special",
    "morton",
    "graph-edges",
    "prices",
]


def run_sweeps(sortbench, kernel, sweeps):
    require_kernel(kernel)
    config = sortbench.write("sweeps.yaml", json.dumps({"sweeps": sweeps}))
    sortbench.run(config, "--kernel", kernel, "--cache", "warm", *ONE_SAMPLE)
    return sortbench.results()


def assert_all_ok(results):
    assert results
    assert [row for row in results if row["status"] != "ok"] == []


def random_sweep(chance, most_bits):
    """One case with up to about 2^most_bits items, of any operation and layout."""
    n = int(2 ** chance.uniform(0, most_bits))
    others = int(2 ** chance.uniform(0, most_bits - n.bit_length() + 2))
    op = chance.choice(OPS)
    layout = chance.choice(
        [
            {},
            {"rows": others},
            {"rows": chance.randint(1, 2), "inner": others},
            {"rows": others, "segments": chance.choice(["powerlaw", "gaps"])},
        ]
    )
    widths = {"sort": {}, "pairs": {"payload": chance.choice([4, 8])}}
    return {
        "op": op,
        "n": n,
        "dtype": chance.choice(DTYPES),
        "dist": chance.choice(DISTRIBUTIONS),
        "direction": chance.choice(["asc", "desc"]),
        "threads": chance.randint(1, 3),
        **layout,
        **widths.get(op, {"index": chance.choice(["i32", "i64"])}),
        **({"k": int(n ** chance.random())} if op == "topk" else {}),
    }


def random_sweeps(seed, count, most_bits):
    chance = random.Random(seed)
    return [random_sweep(chance, most_bits) for _ in range(count)]


@pytest.mark.parametrize("kernel", [*VECTOR_PATHS, "cpu/reference"])
def test_random_short_cases_are_right(sortbench, kernel):
    assert_all_ok(run_sweeps(sortbench, kernel, random_sweeps(kernel, 100, 12)))


@pytest.mark.unsanitized
@pytest.mark.parametrize("kernel", VECTOR_PATHS)
def test_random_long_cases_are_right(sortbench, kernel):
    assert_all_ok(run_sweeps(sortbench, kernel, random_sweeps(kernel, 200, 17)))


@pytest.mark.parametrize("kernel", VECTOR_PATHS)
def test_every_length_around_the_networks(sortbench, kernel):
    sweeps = [{"op": ["sort", "argsort"], "dtype": "u32", "rows": 9, "n": "0..97:+1"}]
    assert_all_ok(run_sweeps(sortbench, kernel, sweeps))


def test_long_rows_are_streamed_and_split_again(sortbench):
    long_row = {"n": 2**20 + 3, "threads": 3}
    sweeps = [
        {**long_row, "op": "sort", "dtype": ["u8", "u32"], "threads": [1, 3]},
        {**long_row, "op": "pairs", "dtype": "u32", "dist": "nearly-sorted"},
        {**long_row, "op": "pairs", "dtype": "i16", "payload": 8},
        {**long_row, "op": ["pairs", "argsort"], "dtype": "u8", "rows": 2, "dist": "sorted"},
        {**long_row, "op": "argsort", "dtype": ["f32", "u64"], "dist": ["zipf", "masked"]},
        {**long_row, "op": "topk", "k": [3, 2**17], "dist": ["normal", "sorted", "equal"]},
        {"op": "argsort", "rows": 4, "n": 2**17, "segments": "powerlaw", "threads": 3},
    ]
    assert_all_ok(run_sweeps(sortbench, "cpu/auto", sweeps))


@pytest.mark.parametrize("kernel", VECTOR_PATHS)
@pytest.mark.parametrize("n", [3000, 90000])
def test_keys_that_differ_at_every_scale(sortbench, kernel, n):
    """Each level of partition and of tie-breaking peels off only a few of these."""
    require_kernel(kernel)
    chance = np.random.default_rng(n)
    keys = chance.integers(0, 2**64, n, np.uint64) >> chance.integers(0, 64, n, np.uint64)
    values, indices = sortbench.apply(kernel, "argsort", keys)
    expected = np.argsort(keys, kind="stable")
    assert np.array_equal(indices, expected)
    assert np.array_equal(values, keys[expected])


@pytest.mark.parametrize("kernel", VECTOR_PATHS)
def test_bare_keys_are_right_on_each_side_of_the_quicksort(sortbench, kernel):
    wide = {"op": "sort", "dtype": ["i32", "f64"], "threads": 1}
    sweeps = [
        {**wide, "n": [2**bits + step for bits in range(5, 10) for step in (0, 1)]},
        {**wide, "n": 23000, "dist": ["zipf", "few:1000", "equal", "masked", "nearly-sorted"]},
        {"op": "sort", "dtype": ["i16", "bf16"], "n": [900, 23000], "dist": ["zipf", "equal"]},
    ]
    assert_all_ok(run_sweeps(sortbench, kernel, sweeps))


@pytest.mark.parametrize("dtype", [np.int32, np.float32, np.int64, np.float64])
def test_long_ranges_are_split_in_place(sortbench, dtype):
    """Runs of low, high and equal keys use up the room at one end, or at neither."""
    require_kernel("cpu/avx512")
    chance = np.random.default_rng(4)
    n = 2**21 // np.dtype(dtype).itemsize - chance.integers(1, 300)
    rows = []
    for run in (1, 7, 100, 5000):
        levels = np.repeat(chance.integers(-2, 3, n // run + 1), run)[:n]
        rows.append(levels * chance.integers(1, 2**20, n))
    keys = np.array(rows, dtype)
    ours, _ = sortbench.apply("cpu/avx512", "sort", keys, "--threads", 1)
    assert np.array_equal(ours, np.sort(keys))


@pytest.mark.parametrize("op", ["sort", "argsort"])
def test_one_fall_anywhere_is_not_taken_for_sorted_input(sortbench, op):
    def with_falls(n, places):
        keys = np.tile(np.arange(n, dtype=np.int32), (len(places), 1))
        keys[range(len(places)), places] += 2
        return keys

    # Each of three threads takes a third of the long rows.
    for keys in with_falls(600, range(600)), with_falls(90001, [29999, 30000, 89999, 90000]):
        values, indices = sortbench.apply("cpu/auto", op, keys, "--threads", 3)
        assert np.array_equal(values, np.sort(keys))
        assert op == "sort" or np.array_equal(indices, np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("kernel", VECTOR_PATHS)
@pytest.mark.parametrize("dtype", [np.int32, np.float64])
def test_a_common_key_may_fall_anywhere_in_the_order(sortbench, kernel, dtype):
    require_kernel(kernel)
    chance = np.random.default_rng(3)
    keys = chance.integers(-1000, 1000, (60, 1003)).astype(dtype)
    common = chance.integers(-1200, 1200, (60, 1)).astype(dtype)
    keys = np.where(chance.random(keys.shape) < np.linspace(0.4, 1, 60)[:, None], common, keys)
    assert np.array_equal(sortbench.apply(kernel, "sort", keys)[0], np.sort(keys))


@pytest.mark.parametrize("kernel", VECTOR_PATHS)
@pytest.mark.parametrize("dtype", [np.int32, np.float32, np.uint64])
def test_short_buckets_are_split_by_their_bounds(sortbench, kernel, dtype):
    """Between long buckets, short ones stay apart. Some are even, some lopsided, some repeat."""
    require_kernel(kernel)
    chance = np.random.default_rng(9)
    bits = np.dtype(f"u{np.dtype(dtype).itemsize}")
    shift = 8 * bits.itemsize - 8
    parts = []
    for bucket in range(0, 200, 2):
        spread = chance.random(chance.integers(65, 513)) ** chance.choice([1, 1, 8])
        short = (spread * 2**20).astype(bits) & chance.choice(np.array([0xFFFFF, 0xC0000], bits))
        long = chance.integers(0, 2**shift, 4100, bits)
        parts += [short + bits.type(bucket << shift), long + bits.type((bucket + 1) << shift)]
    keys = chance.permutation(np.concatenate(parts)).view(dtype)
    keys = keys[keys == keys]
    ours, _ = sortbench.apply(kernel, "sort", keys, "--threads", 2)
    assert np.array_equal(ours, np.sort(keys))


@pytest.mark.parametrize("kernel", VECTOR_PATHS)
@pytest.mark.parametrize(
    ("dtype", "shape", "direction"),
    [
        (np.float32, (3, 500), "asc"),
        (np.float64, (9000,), "desc"),
        (np.float32, (70000,), "desc"),
        (np.float16, (270000,), "asc"),
        # Rows so short that some hold only zeros out of order, and some only NaNs.
        (np.float32, (2000, 9), "asc"),
        (np.float64, (2000, 5), "desc"),
        (np.float16, (2000, 12), "desc"),
    ],
)
def test_bare_floats_keep_zeros_and_nans_in_input_order(sortbench, kernel, dtype, shape, direction):
    """The harness's checker lets those ties come in any order, so this compares the bits."""
    require_kernel(kernel)
    chance = np.random.default_rng(shape)
    tiny = np.finfo(dtype).smallest_subnormal
    specials = np.array([0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, tiny, -tiny], dtype)
    plain = chance.standard_normal(shape).astype(dtype)
    keys = np.where(chance.random(shape) < 0.3, chance.choice(specials, shape), plain)
    ours, _ = sortbench.apply(kernel, "sort", keys, "--direction", direction, "--threads", 3)
    numbers = np.nan_to_num(keys.astype(np.float64), nan=2e30, posinf=1e30, neginf=-1e30)
    order = np.argsort(numbers if direction == "asc" else -numbers, kind="stable")
    assert ours.tobytes() == np.take_along_axis(keys, order, -1).tobytes()


@pytest.mark.parametrize(
    ("kernel", "ops"),
    [
        ("cpu/std-sort", OPS[:3]),
        ("cpu/std-stable-sort", OPS[:3]),
        ("cpu/std-partial-sort", ["topk"]),
        ("cpu/vqsort", ["sort"]),
    ],
)
def test_peers_keep_their_traits(sortbench, kernel, ops):
    sweeps = [sweep for sweep in random_sweeps(kernel, 240, 11) if sweep["op"] in ops]
    results = run_sweeps(sortbench, kernel, sweeps)
    assert {row["status"] for row in results} == {"ok", "unsupported"}
    assert {row["op"] for row in results if row["status"] == "ok"} == set(ops)


def test_vqsort_declines_zeros_whose_sign_it_would_lose(sortbench):
    require_kernel("cpu/vqsort")
    np.save(sortbench.folder / "zeros.npy", np.array([0.0, -0.0, 1.0] * 30, np.float32))
    sweeps = [{"op": "sort", "input": "zeros.npy"}, {"op": "sort", "n": 90}]
    zeros, plain = run_sweeps(sortbench, "cpu/vqsort", sweeps)
    assert (zeros["status"], plain["status"]) == ("unsupported", "ok")
    assert "-0" in zeros["message"]
