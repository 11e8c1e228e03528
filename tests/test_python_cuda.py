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

def after_the_trials(keys, k, calls=iter(range(999))):
    return work(keys, k) if next(calls) < 4 else on_side_stream(keys, k)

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
def test_a_cuda_graph_replays_on_new_keys():
    torch = importlib.import_module("torch")
    keys = torch.randn(64, 5000, device="cuda")
    package.topk(keys, 8)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = package.topk(keys, 8)
    keys.normal_()
    graph.replay()
    expected = keys.sort(descending=True, stable=True)
    assert all(map(torch.equal, result, (each[:, :8] for each in expected)))


@needs("cupy")
def test_cupy_arrays():
    cupy = importlib.import_module("cupy")
    keys = np.random.default_rng(1).integers(0, 99, (7, 3000, 3), np.int32)
    order = np.argsort(-keys, 1, kind="stable")
    with cupy.cuda.Stream():
        on_device = cupy.asarray(keys)
        assert np.array_equal(package.argsort(on_device, 1, descending=True).get(), order)
        assert np.array_equal(package.topk(on_device, 5, 1).indices.get(), order[:, :5])
        assert np.array_equal(package.topk_indices(on_device[..., 0], 5).get(), order[:, :5, 0])
