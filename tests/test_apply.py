"""`apply` against NumPy, known answers and real files, on every backend that is present."""

import numpy as np
import pytest
from program import DATA, DTYPES, require_kernel

KERNELS = ["cpu/reference", "cpu/auto", "cuda/auto"]
NAN, INF = np.nan, np.inf


@pytest.fixture(params=KERNELS)
def kernel(request):
    require_kernel(request.param)
    return request.param


def numpy_type(dtype):
    return np.dtype("u2" if dtype == "bf16" else f"{dtype[0]}{int(dtype[1:]) // 8}")


def random_keys(random, dtype, shape):
    """Drawn from a small pool, so that ties are common, with the awkward values in it."""
    kind = numpy_type(dtype)
    bits = np.dtype(f"u{kind.itemsize}")
    top = 1 << (8 * kind.itemsize - 1)
    pool = random.integers(0, 2 * top, 60, dtype=bits)
    pool[:6] = np.array([0, top, 1, top + 1, top - 1, 2 * top - 1], bits)
    return random.choice(pool, shape).view(kind)


def numpy_order(keys, dtype, descending, axis=-1):
    """NumPy's stable sort is ascending with NaNs last and equal zeros, as ours is."""
    if dtype == "bf16":
        keys = (keys.astype("u4") << 16).view("f4")
    if not descending:
        return np.argsort(keys, axis, kind="stable")
    backwards = np.argsort(np.flip(keys, axis), axis, kind="stable")
    return keys.shape[axis] - 1 - np.flip(backwards, axis)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_op_agrees_with_numpy(sortbench, kernel, dtype):
    random = np.random.default_rng(DTYPES.index(dtype))
    for op in ("sort", "pairs", "argsort", "topk"):
        shape = tuple(random.permutation([2, 3, random.integers(1, 700)]))
        axis = int(random.integers(-3, 3))
        descending, wide = random.integers(2, size=2)
        k = random.integers(shape[axis] + 1) if op == "topk" else shape[axis]
        keys = random_keys(random, dtype, shape)
        values, indices = sortbench.apply(
            kernel, op, keys,
            *("--dtype", dtype, "--axis", axis, "--k", k),
            *("--direction", ["asc", "desc"][descending]),
            *("--index", ["i32", "i64"][wide], "--payload", [4, 8][wide]),
        )  # fmt: skip

        order = numpy_order(keys, dtype, descending, axis).take(range(k), axis)
        expected = np.take_along_axis(keys, order, axis)
        assert (values.dtype, values.shape) == (keys.dtype, expected.shape)
        if op == "sort":
            as_numbers = (
                (lambda x: (x.astype("u4") << 16).view("f4")) if dtype == "bf16" else np.array
            )
            np.testing.assert_array_equal(as_numbers(values), as_numbers(expected))
        else:
            assert indices.dtype == ["i4", "i8"][wide]
            np.testing.assert_array_equal(indices, order)
            assert values.tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("op", "words", "keys", "expected"),
    [
        ("topk", "--k 3", np.int64([[0, 0, 0, 0], [1, 1, 1, 1], [2, 2, 1, 1]]), [[0, 1, 2]] * 3),
        (
            "topk",
            "--k 3 --direction asc",
            np.float32([[0, 1, 2, 3], [4, 5, 6, 7], [11, 10, 9, 8]]),
            [[0, 1, 2], [0, 1, 2], [3, 2, 1]],
        ),
        ("topk", "--k 3", np.float32([0.5, -INF, -INF, -INF, -INF]), [0, 1, 2]),
        ("topk", "--k 3", np.float32([2, 2, 2, 3, 4]), [4, 3, 0]),
        ("argsort", "--direction desc", np.float32([0, 1, 0]), [1, 0, 2]),
        ("argsort", "", np.int32([1, 2147483647, 2]), [0, 2, 1]),
        (
            "argsort",
            "",
            np.float32([NAN, -NAN, 0, -0.0, INF, -INF, 0, -0.0]),
            [5, 2, 3, 6, 7, 4, 0, 1],
        ),
    ],
)
def test_known_answers(sortbench, kernel, op, words, keys, expected):
    assert sortbench.apply(kernel, op, keys, *words.split())[1].tolist() == expected


@pytest.mark.skipif(not DATA.is_dir(), reason="the real files are not here; see SORTBENCH_DATA")
@pytest.mark.parametrize("name", ["cifar10", "20news"])
def test_top_1_of_real_probabilities_is_the_publishers(sortbench, kernel, name):
    keys = np.load(DATA / f"{name}_probabilities.npy")
    indices = sortbench.apply(kernel, "topk", keys, "--k", 1)[1]
    np.testing.assert_array_equal(indices[:, 0], np.load(DATA / f"{name}_top1.npy"))


def test_ragged_rows_leave_gaps_and_pad(sortbench, kernel):
    keys = np.int16([9, 5, 3, 4, 8, 2, 1])
    sortbench.write("offsets.txt", "\ufeff1, 4 4\r\n\r\n5 # the end\r\n")
    np.save(sortbench.folder / "offsets.npy", np.array([1, 4, 4, 5], ">i2"))

    values, indices = sortbench.apply(kernel, "argsort", keys, "--segments", "offsets.txt")
    assert values.tolist() == [9, 3, 4, 5, 8, 2, 1]
    assert indices.tolist() == [-1, 1, 2, 0, 0, -1, -1]
    indices = sortbench.apply(kernel, "topk", keys, "--segments", "offsets.npy", "--k", 2)[1]
    assert indices.tolist() == [[0, 2], [-1, -1], [0, -1]]


@pytest.mark.parametrize(
    "text",
    [
        "0.000000000000000000e+00\n2.000000000000000000e+00\n4.0\n",
        '"0","2","4",,\r\n',
        ",0;2;2^2",
        "0\r2\r4",
        "Offsets of run 7\r\noffset\r\n0\r\n2\r\n4\r\n",
        "[0, 2,\n 4]",
    ],
)
def test_offsets_as_numpy_and_spreadsheets_save_them(sortbench, text):
    sortbench.write("offsets.csv", text)
    values, _ = sortbench.apply(
        "cpu/auto", "sort", np.int8([4, 3, 2, 1]), "--segments", "offsets.csv"
    )
    assert values.tolist() == [3, 4, 1, 2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,,4", "a cell is empty"),
        ("0 2.5 4", "'2.5'"),
        ("0\n#N/A\n4", "'#N/A'"),
        ("#N/A\n0\n4", "'#N/A'"),
        ("begin,end\n0,2\n2,7\n7,9", "two columns"),
        ("0,0\n1,2\n2,7", "two columns"),
        (",0\n0,0\n1,2\n2,7", "row labels"),
        ("0\n1,200", "thousands marks"),
        ("0\n1 200", "thousands marks"),
    ],
)
def test_doubtful_offsets_are_refused(sortbench, text, cause):
    sortbench.write("offsets.csv", text)
    assert cause in sortbench.run("--op", "sort", "--segments", "offsets.csv", expect=2).stderr


@pytest.mark.parametrize("shape", [(0,), (0, 5), (5, 0)])
def test_empty_input_gives_empty_output(sortbench, kernel, shape):
    assert sortbench.apply(kernel, "argsort", np.zeros(shape, "f4"))[1].shape == shape
