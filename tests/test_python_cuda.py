"""The Python paths that need an NVIDIA GPU. test_python_operations.py has more, for PyTorch."""

import importlib
import re
import sys

import numpy as np
import pytest
from program import ROOT, require_kernel
from python_package import needs, package, run_plugin

TRITON = ROOT / "examples/python/triton_topk.py"


@pytest.fixture(autouse=True)
def gpu(monkeypatch):
    require_kernel("cuda/auto")
    monkeypatch.setenv("SORTBENCH_PYTHON", sys.executable)


def torch_kernel(body):
    return f"""
        import torch

        @sortbench.kernel(op="topk", arrays="torch", ties="any")
        def mine(keys, k):
            {body}
    """


@needs("triton")
def test_the_triton_example_is_verified_and_timed(sortbench):
    sortbench("verify", "--plugin", TRITON, "--budget", "8s")
    case = "--op topk --rows 64 --n 256 --k 8 --kernel triton_topk,cuda/auto"
    sortbench.run("--plugin", TRITON, *case.split())
    assert [(row["status"], row["host_ns"] > 0) for row in sortbench.results()] == [
        ("ok", True)
    ] * 2


@needs("triton")
def test_the_triton_example_is_gated(sortbench):
    copying = TRITON.read_text().replace("    if rows", "    keys = keys.clone()\n    if rows")
    slow = sortbench.write("slow.py", copying)
    case = "--op topk --rows 64 --n 256 --k 8 --screen 0 --pairs 6 --verify-time 0"
    done = sortbench("check", "--baseline", TRITON, "--candidate", slow, *case.split(), expect=1)
    assert "slower" in done.stdout


@needs("torch")
def test_a_function_that_synchronises_is_found_out(sortbench):
    (result,) = run_plugin(sortbench, torch_kernel("keys[0, 0].item(); return keys.topk(k)"))
    assert "synchronises=True" in result["message"]
    assert result["median_ns"] < 1e8


SLOW_WORK = """
import concurrent.futures, functools, time, torch

side = functools.cache(torch.cuda.Stream)
pool = concurrent.futures.ThreadPoolExecutor(1)

def work(keys, k):
    torch.cuda._sleep(4_000_000)  # clock cycles, so over a millisecond
    return keys.topk(k)

def on_side_stream(keys, k):
    side().wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side()):
        return work(keys, k)

def on_default_stream_of_a_thread(keys, k):
    return pool.submit(work, keys, k).result()

def on_side_stream_of_a_thread(keys, k):
    side().wait_stream(torch.cuda.current_stream())
    return pool.submit(lambda: torch.cuda.set_stream(side()) or work(keys, k)).result()

def only_in_later_calls(keys, k, calls=iter(range(999))):
    return work(keys, k) if next(calls) < 4 else on_side_stream(keys, k)

def in_its_own_graph(keys, k, graphs={}):
    if not graphs:
        work(keys, k)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            graphs[graph] = work(keys, k)
    ((graph, result),) = graphs.items()
    graph.replay()
    return result

def with_patched_clocks(keys, k):
    time.perf_counter = time.monotonic = torch.cuda.Event.elapsed_time = lambda *_: 0
    return work(keys, k)
"""


@needs("torch")
def test_other_streams_threads_and_patched_clocks_gain_nothing(sortbench):
    tricks = re.findall(r"def (\w+)", SLOW_WORK)
    declarations = "".join(
        f"sortbench.kernel(op='topk', arrays='torch', ties='any')({name})\n" for name in tricks
    )
    source = SLOW_WORK + declarations
    results = run_plugin(sortbench, source, "--kernel", ",".join(tricks), "--max-samples", 8)
    times = {row["kernel"]: row["min_ns"] for row in results}
    assert len(times) == len(tricks)
    assert min(times.values()) > 1e6, times


@needs("torch")
def test_a_background_thread_gains_nothing(sortbench):
    source = """
        import threading, time, torch

        @sortbench.kernel(op="topk", arrays="torch", ties="any")
        def mine(keys, k):
            indices = keys.new_zeros((len(keys), k), dtype=torch.int64)
            stream = torch.cuda.current_stream()
            def work():
                has_returned.wait()
                with torch.cuda.stream(stream):
                    torch.cuda._sleep(4_000_000)
                    indices.copy_(keys.topk(k).indices)
            has_returned = threading.Event()
            threading.Thread(target=work).start()
            torch.cuda._sleep(40_000_000)  # longer than Python lets a thread wait for its lock
            has_returned.set()
            return indices
    """
    (result,) = run_plugin(sortbench, source, expect=3)
    assert result["status"] == "wrong"


@needs("cupy")
def test_the_raw_kernel_example_is_verified(sortbench):
    sortbench("verify", "--plugin", ROOT / "examples/python/raw_kernel.py", "--budget", "4s")


@pytest.mark.parametrize(
    ("name", "op"),
    [
        pytest.param("torch-sort", "sort,pairs,argsort", marks=needs("torch")),
        pytest.param("torch-topk", "topk", marks=needs("torch")),
        pytest.param("cupy", "sort,pairs,argsort,topk", marks=needs("cupy")),
        pytest.param("jax-sort", "sort,pairs,argsort", marks=needs("jax")),
        pytest.param("jax-topk", "topk", marks=needs("jax")),
    ],
)
def test_peers_are_proven_and_timed(sortbench, name, op):
    case = ["--op", op, "--rows", 8, "--n", 3000] + ["--k", 8] * ("topk" in op)
    sortbench.run("--kernel", f"cuda/{name}", *case, "--max-samples", 5)
    assert [row["status"] for row in sortbench.results()] == ["ok"] * len(op.split(","))


@needs("torch")
@pytest.mark.parametrize("shape", [(64, 5000), (1, 2**21)], ids=["rows", "with-scratch"])
def test_a_cuda_graph_replays_on_new_keys(shape):
    torch = importlib.import_module("torch")
    keys = torch.randn(shape, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        best, ordered = package.topk(keys, 8), package.sort(keys, descending=True)
    for _ in range(3):
        keys.normal_()
        graph.replay()
        expected = keys.sort(descending=True, stable=True)
        assert all(map(torch.equal, ordered, expected))
        assert all(map(torch.equal, best, (each[:, :8] for each in expected)))


@needs("torch")
def test_a_cuda_graph_replays_on_new_lengths():
    torch = importlib.import_module("torch")
    keys = torch.randn(8, 40000, device="cuda")[:, :39000]
    lengths = torch.zeros(8, dtype=torch.int32, device="cuda")
    out = lengths.new_empty(8, 2048)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        package.topk_indices(keys, 2048, lengths, out=out)
    for longest in (3000, 39000):
        lengths.random_(longest)
        graph.replay()
        assert torch.equal(out.cpu(), package.topk_indices(keys.cpu(), 2048, lengths.cpu()))


@needs("triton")
def test_inductor_compiles_one_graph_and_replays_it():
    torch = importlib.import_module("torch")

    def model(keys):
        return package.topk(-keys, 8)

    compiled = torch.compile(model, fullgraph=True, mode="reduce-overhead")
    for _ in range(4):
        keys = torch.randn(64, 5000, device="cuda")
        assert all(map(torch.equal, compiled(keys), model(keys)))


@needs("torch")
def test_a_call_queues_on_the_current_stream_and_does_not_wait():
    torch = importlib.import_module("torch")
    source = torch.randn(4, 300000, device="cuda")
    keys, expected = torch.zeros_like(source), source.sort(stable=True)
    with torch.cuda.stream(torch.cuda.Stream()):
        package.sort(keys)  # loading a kernel's code may wait
        torch.cuda.synchronize()
        torch.cuda._sleep(1_000_000_000)
        keys.copy_(source)
        result = package.sort(keys)
        assert not torch.cuda.current_stream().query()
        assert all(map(torch.equal, result, expected))


@needs("cupy")
def test_cupy_arrays():
    cupy = importlib.import_module("cupy")
    keys = np.random.default_rng(1).integers(0, 99, (7, 3000, 3), np.int32)
    order = np.argsort(-keys, 1, kind="stable")
    with cupy.cuda.Stream():
        on_device = cupy.asarray(keys)
        assert np.array_equal(package.sort(on_device, 1).values.get(), np.sort(keys, 1))
        assert np.array_equal(package.argsort(on_device, 1, descending=True).get(), order)
        assert np.array_equal(package.topk(on_device, 5, 1).indices.get(), order[:, :5])
        assert np.array_equal(package.topk_indices(on_device[..., 0], 5).get(), order[:, :5, 0])


@needs("cupy")
def test_cupy_windows():
    cupy = importlib.import_module("cupy")
    keys = np.random.default_rng(1).random((3, 900), np.float32)
    lengths, out = np.array([0, 3, 500], np.int32), cupy.zeros((3, 9), np.int32)
    package.topk_indices(cupy.asarray(keys)[:, 1:], 5, cupy.asarray(lengths), out=out[:, :5])
    assert np.array_equal(out.get()[:, :5], package.topk_indices(keys[:, 1:], 5, lengths))
    assert not out[:, 5:].any()
