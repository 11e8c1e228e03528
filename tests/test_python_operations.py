"""sortbench.topk and the rest, against NumPy's and PyTorch's stable sorts."""

import multiprocessing
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from python_package import FOLDER, package

NUMPY_DTYPES = ["?", *(f"{kind}{size}" for kind in "ui" for size in (1, 2, 4, 8)), "f2", "f4", "f8"]
TORCH_DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64"]
TORCH_DTYPES += ["float16", "bfloat16", "float32", "float64"]


def draw_keys(random):
    """Small whole numbers, so that there are ties and every dtype can hold them."""
    shape = list(random.integers(0 if random.random() < 0.1 else 1, 6, random.integers(1, 5)))
    dim = int(random.integers(-len(shape), len(shape)))
    shape[dim] = int(random.choice([shape[dim], 33, 300, 3000], p=[0.4, 0.3, 0.25, 0.05]))
    return random.integers(-50, 50, shape), dim


def draw_view(random, keys):
    """The same keys, in memory that is laid out in another way."""
    if random.random() < 0.3:
        padded = np.zeros([extent + random.integers(2) for extent in keys.shape], keys.dtype)
        view = padded[tuple(map(slice, keys.shape))]
        view[...] = keys
        return view
    order = random.permutation(keys.ndim)
    steps = tuple(slice(None, None, int(step)) for step in random.choice([1, 2, -1], keys.ndim))
    spread = np.zeros([keys.shape[axis] * abs(steps[axis].step) for axis in order], keys.dtype)
    view = spread.transpose(np.argsort(order))[steps]
    view[...] = keys
    return view


def stable_order(keys, dim, descending):
    if not descending:
        return np.argsort(keys, dim, kind="stable")
    return keys.shape[dim] - 1 - np.flip(np.argsort(np.flip(keys, dim), dim, kind="stable"), dim)


@pytest.mark.parametrize("dtype", [*NUMPY_DTYPES, ">f4"])
def test_numpy_arrays_of_any_shape_and_strides(dtype):
    random = np.random.default_rng(list(dtype.encode()))
    for _ in range(60):
        keys, dim = draw_keys(random)
        keys = keys.astype(dtype)
        if keys.dtype.kind == "f":
            special = random.choice([np.nan, np.inf, -np.inf, -0.0], keys.shape)
            keys = np.where(random.random(keys.shape) < 0.1, special, keys).astype(dtype)
        keys = draw_view(random, keys)
        descending, k = bool(random.integers(2)), int(random.integers(keys.shape[dim] + 1))
        order = stable_order(keys, dim, descending)
        best = order.take(range(k), dim)

        np.testing.assert_array_equal(package.argsort(keys, dim, descending), order)
        for result, indices in (
            (package.sort(keys, dim, descending), order),
            (package.topk(keys, k, dim, descending), best),
        ):
            np.testing.assert_array_equal(result.indices, indices)
            np.testing.assert_array_equal(result.values, np.take_along_axis(keys, indices, dim))
            assert (result.values.dtype.name, result.indices.dtype) == (keys.dtype.name, np.int64)
        unsorted = package.topk(keys, k, dim, descending, sorted=False).indices
        np.testing.assert_array_equal(np.sort(unsorted, dim), np.sort(best, dim))
        only = package.topk_indices(np.moveaxis(keys, dim, -1), k, largest=descending)
        np.testing.assert_array_equal(only, np.moveaxis(best, dim, -1))
        assert only.dtype == np.int32
        by_index = package.topk(keys, k, dim, descending, sorted="index").indices
        np.testing.assert_array_equal(by_index, np.sort(best, dim))


def test_windows_are_clamped_and_padded():
    random = np.random.default_rng(2)
    for _ in range(200):
        rows, n, k = random.integers(0, [5, 400, 40])
        keys = random.integers(-50, 50, (rows, n)).astype(np.float32)
        lengths, starts = random.integers(-20, n + 20, (2, rows)).astype(np.int32)
        starts = starts if random.integers(2) else None
        expected = np.full((rows, k), -1)
        for row in range(rows):
            start = 0 if starts is None else max(starts[row], 0)
            best = stable_order(keys[row, start : start + max(lengths[row], 0)], 0, True)[:k]
            expected[row, : len(best)] = best
        np.testing.assert_array_equal(package.topk_indices(keys, k, lengths, starts), expected)
        out = draw_view(random, np.zeros((rows, k), np.int32))
        assert package.topk_indices(keys, k, lengths, starts, out) is out
        np.testing.assert_array_equal(out, expected)


def test_padded_rows_are_read_and_written_where_they_lie():
    keys = np.random.default_rng(3).random((4, 8, 20000), np.float32)[..., 3:-5]
    padded = np.full((4, 8, 2010), 7, np.int32)
    expected = package.topk_indices(keys.copy(), 2000)
    tracemalloc.start()
    package.topk_indices(keys, 2000, out=padded[..., :2000])
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < expected.nbytes / 4
    np.testing.assert_array_equal(padded[..., :2000], expected)
    assert (padded[..., 2000:] == 7).all()


def test_out_may_lie_over_an_input():
    keys = np.random.default_rng(4).integers(0, 90, (50, 100), np.int32)
    lengths = keys[0, :50].copy()
    expected = package.topk_indices(keys, 50, lengths)
    out = np.empty((50, 50), np.int32)
    out[0] = lengths
    np.testing.assert_array_equal(package.topk_indices(keys, 50, out[0], out=out), expected)
    over_keys = keys[25:].reshape(50, 50)
    np.testing.assert_array_equal(package.topk_indices(keys, 50, lengths, out=over_keys), expected)


KEYS = np.zeros((2, 5), np.float32)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: package.topk([1, 2], 1), TypeError, "not list"),
        (lambda: package.topk(KEYS, 6), ValueError, "k is 6"),
        (lambda: package.topk(KEYS, -1), ValueError, "k is -1"),
        (lambda: package.topk(KEYS, 2.0), TypeError, "k must be an integer"),
        (lambda: package.topk(KEYS, 2, sorted="false"), ValueError, "sorted must be"),
        (
            lambda: package.topk_indices(KEYS, 1, out=np.broadcast_to(np.int32(0), (2, 1))),
            ValueError,
            "read-only",
        ),
        (lambda: package.sort(KEYS, 2), ValueError, "dim is 2"),
        (lambda: package.sort(KEYS.astype(complex)), TypeError, "complex128"),
        (lambda: package.sort(KEYS.astype(object)), TypeError, "object"),
        (lambda: package.sort(np.ma.array(KEYS)), TypeError, "mask"),
        (lambda: package.topk_indices(KEYS, 1, np.zeros(2, np.int64)), TypeError, "lengths.*int32"),
        (
            lambda: package.topk_indices(KEYS, 1, np.zeros(3, np.int32)),
            ValueError,
            "lengths.*shape",
        ),
        (lambda: package.topk_indices(KEYS, 1, starts=[0, 0]), TypeError, "starts"),
        (
            lambda: package.topk_indices(KEYS, 1, out=np.zeros(2, np.int32)),
            ValueError,
            "out.*shape",
        ),
    ],
)
def test_bad_arguments_name_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def first_of_many(seed):
    return int(package.argsort(np.random.default_rng(seed).random((64, 4096)))[0, 0])


def test_a_forked_process_does_not_wait_for_its_parents_threads():
    expected = first_of_many(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(first_of_many, [1]).get(60) == expected


def test_nor_for_those_of_another_library():
    script = """if True:
        import ctypes, os, signal, numpy, sortbench
        idle = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None)
        ctypes.CDLL("libgomp.so.1").GOMP_parallel(idle, None, 2, 0)
        if os.fork() == 0:
            signal.alarm(20)
            sortbench.sort(numpy.random.random((64, 4096)))
            os._exit(0)
        assert os.wait()[1] == 0
    """
    subprocess.run([sys.executable, "-c", script], cwd=FOLDER, check=True)


@pytest.fixture
def torch():
    return pytest.importorskip("torch", "2.4")


@pytest.fixture(params=["cpu", "cuda"])
def device(request, torch):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU here")
    return request.param


@pytest.mark.parametrize("dtype", TORCH_DTYPES)
def test_tensors_equal_torch_sort_with_views_and_gradients(torch, device, dtype):
    """With 1,500 calls for each dtype."""
    random = np.random.default_rng(list(dtype.encode()))
    for _ in range(500):
        drawn, dim = draw_keys(random)
        leaf = torch.from_numpy(drawn).to(device, getattr(torch, dtype))
        leaf.requires_grad_(leaf.is_floating_point() and bool(random.integers(2)))
        keys = leaf.transpose(0, -1) if random.integers(2) else leaf
        keys = keys[..., int(random.integers(2)) :: int(random.choice([1, 1, 2]))]
        descending, k = bool(random.integers(2)), int(random.integers(keys.shape[dim] + 1))
        ordered = torch.sort(keys, dim=dim, descending=descending, stable=True)
        assert torch.equal(package.argsort(keys, dim, descending), ordered.indices)
        for result, expected in (
            (package.sort(keys, dim, descending), ordered),
            (package.topk(keys, k, dim, descending), [each.narrow(dim, 0, k) for each in ordered]),
        ):
            assert result.values.dtype == keys.dtype
            assert all(map(torch.equal, result, expected))
            if leaf.requires_grad:
                weights = torch.from_numpy(random.random(result.values.shape)).to(leaf)
                (ours,), (theirs,) = (
                    torch.autograd.grad(values, leaf, weights, retain_graph=True)
                    for values in (result.values, expected[0])
                )
                assert torch.equal(ours, theirs)


def test_torch_func_and_forward_mode_differentiate(torch):
    keys, tangent = torch.randn(2, 3, 9, generator=torch.Generator().manual_seed(1))
    forward = torch.autograd.forward_ad

    def differentiate(topk):
        with forward.dual_level():
            pushed = forward.unpack_dual(topk(forward.make_dual(keys, tangent), 2).values).tangent
        return pushed, torch.func.grad(lambda x: topk(x, 2).values.square().sum())(keys)

    assert all(map(torch.equal, differentiate(package.topk), differentiate(torch.topk)))


def test_a_tensor_of_no_dimensions(torch):
    assert package.topk(torch.tensor(3.0), 1) == (torch.tensor(3.0), torch.tensor(0))


@pytest.mark.parametrize("dynamic", [False, True])
def test_torch_compile_makes_one_graph(torch, device, dynamic):
    def model(keys, k):
        values, indices = package.topk(keys.sin(), k)
        loss = (values * values).sum() + package.sort(keys, 0).values[0].sum()
        lengths = (keys > 0).sum(1, dtype=torch.int32)
        out = package.topk_indices(keys[:, 1:], k, lengths, out=lengths.new_empty(4, k))
        return loss, indices, package.argsort(keys), package.topk_indices(keys, k), out

    torch.compiler.reset()
    compiled = torch.compile(model, fullgraph=True, dynamic=dynamic, backend="aot_eager")
    for n, k in ((50, 3), (70, 5)):
        keys = torch.randn(4, n, generator=torch.Generator().manual_seed(n)).to(device)
        ours, eager = compiled(keys.requires_grad_(), k), model(keys, k)
        assert all(map(torch.equal, ours, eager))
        assert torch.equal(*(torch.autograd.grad(each[0], keys)[0] for each in (ours, eager)))


def test_windows_on_tensors_equal_those_on_arrays(torch, device):
    random = np.random.default_rng(5)
    for _ in range(200):
        rows, n, k = random.integers(0, [9, random.choice([40, 4000, 80000]), 600])
        padding, out_padding = random.integers(0, 3, 2) * 5
        padded = random.integers(-500, 500, (rows, n + padding)).astype(np.float32)
        lengths, starts = random.integers(-20, n + 20, (2, rows)).astype(np.int32)
        window = [(lengths, None), (None, starts), (lengths, starts)][random.integers(3)]
        options = {"largest": bool(random.integers(2)), "sorted": [True, "index"][k % 2]}
        expected = np.full((rows, k + out_padding), 7, np.int32)
        expected[:, :k] = package.topk_indices(padded[:, :n].copy(), k, *window, **options)

        keys, *window = (
            None if each is None else torch.from_numpy(each).to(device)
            for each in (padded, *window)
        )
        out = torch.full(expected.shape, 7, dtype=torch.int32, device=device)
        package.topk_indices(keys[:, :n], k, *window, out[:, :k], **options)
        np.testing.assert_array_equal(out.cpu(), expected)


def test_writing_to_out_is_seen_by_autograd(torch):
    keys = torch.randn(9, requires_grad=True)
    indices = package.topk_indices(keys, 3)
    loss = keys.index_select(0, indices).sum()
    package.topk_indices(keys, 3, out=indices, largest=False)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_tensors_whose_elements_are_not_in_their_memory(torch, device):
    keys = torch.randn(3, 4, device=device, requires_grad=True)
    (zeros,) = torch.autograd.grad(keys.sgn().sum(), keys)
    assert package.topk(zeros, 2).values.tolist() == [[0, 0]] * 3
    assert package.topk_indices(zeros, 2).tolist() == [[0, 1]] * 3
    assert package.argsort(zeros).tolist() == [[0, 1, 2, 3]] * 3

    lengths = torch.tensor([1, 2, 3], dtype=torch.int32, device=device)
    out = torch._neg_view(lengths.new_empty(3, 2))
    package.topk_indices(keys, 2, torch._neg_view(-lengths), out=out)
    assert torch.equal(out, package.topk_indices(keys, 2, lengths))


@pytest.mark.filterwarnings("ignore:.*nested")
def test_tensors_that_cannot_be_used_name_the_cause(torch):
    keys, lengths, freed = torch.randn(3, 4), torch.ones(3, dtype=torch.int32), torch.randn(3, 4)
    freed.untyped_storage().resize_(0)
    nested = torch.nested.nested_tensor([keys[0], keys[1, :2]])
    for call, error, cause in [
        (lambda: package.topk(freed, 1), ValueError, "no memory"),
        (lambda: package.topk(nested, 1), TypeError, "nested"),
        (lambda: package.topk_indices(nested, 1), TypeError, "nested"),
        (lambda: package.topk_indices(keys, 1, lengths.to_sparse()), TypeError, "lengths.*sparse"),
        (lambda: package.topk_indices(keys, 3, out=lengths.expand(3, 3)), ValueError, "expanded"),
    ]:
        with pytest.raises(error, match=cause):
            call()
