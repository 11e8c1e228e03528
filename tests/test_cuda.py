"""The CUDA plans, on any machine with the toolkit, and the CUDA library, on a GPU."""

import os
import re
import shutil
import subprocess
import tempfile

import pytest
from program import BUILD, DTYPES, ROOT, plugin, require_kernel

pytestmark = pytest.mark.unsanitized

CARDS = ["t4", "a100", "4090", "h100", "b200"]
OPS = ["sort", "pairs", "argsort", "topk"]
SKIPPED = 77


def run(name, *words, env=None):
    path = BUILD / "tests" / "cuda" / name
    if not path.exists():
        pytest.skip(f"{name} is not in this build")
    done = subprocess.run(
        [path, *map(str, words)], env=env, capture_output=True, text=True, timeout=300, check=False
    )
    if done.returncode == SKIPPED:
        pytest.skip("this driver cannot partition the device that way")
    assert done.returncode == 0, done.stderr
    return done.stdout


def thresholds(card, kernel="auto"):
    return [int(value) for value in run("cuda-plans", "thresholds", card, kernel).split()]


@pytest.mark.parametrize("card", [*CARDS, "h100:58", "h100:16", "h100:1", "a100:14", "t4:2"])
def test_every_planned_launch_fits_the_card(card):
    launches = dict(line.split() for line in run("cuda-plans", "fit", card).splitlines())
    unused = {name for name, count in launches.items() if count == "0"}
    has_clusters = card in ("h100", "b200", "h100:58", "h100:16")
    assert len(launches) > 20
    assert unused == (set() if has_clusters else {"topk/cluster"})


@pytest.mark.parametrize(
    ("card", "case", "strategy"),
    [
        ("h100", "sort u32 1000 256 0", "warp"),
        ("h100", "sort u32 1 32768 0", "tally"),
        ("h100", "sort u32 1 32769 0", "team"),
        ("h100:16", "sort u32 1 32768 0", "team"),
        ("h100", "pairs u32 64 17408 0", "block"),
        ("t4", "sort u32 64 17408 0", "team"),
        ("h100", "argsort f32 64 151936 0", "sample"),
        ("h100", "argsort f32 4 151936 0", "team"),
        ("h100", "pairs u64 1 10000000 0", "sample"),
        ("h100", "pairs u64 1 32000000 0", "hybrid"),
        ("h100", "sort u16 1 2097152 0", "counting"),
        ("h100", "pairs u32 1 2097152 0", "team"),
        ("h100", "pairs u32 1 2097153 0", "sample"),
        ("h100", "pairs u32 1 16777216 0", "sample"),
        ("b200", "pairs u32 1 32000000 0", "sample"),
        ("h100:16", "sort u32 1 1048576 0", "hybrid"),
        ("h100:16", "sort u32 100 500000 0", "radix"),
        ("h100", "topk f32 1024 65536 1", "argmax"),
        ("h100", "topk bf16 4096 640 128", "network"),
        ("h100", "topk f32 16384 256 8", "warp"),
        ("h100", "topk f32 64 256 8", "tournament"),
        ("h100", "topk f32 16384 384 1", "tournament"),
        ("h100", "topk f32 11 200000 50", "resident"),
        ("h100", "topk f32 15 200000 50", "cluster"),
        ("h100", "topk f32 16 200000 50", "filter"),
        ("h100", "topk bf16 1320 12000 512 unsorted", "resident"),
        ("h100", "topk bf16 1321 12000 512 unsorted", "filter"),
        ("h100", "topk bf16 5000 12000 1024 unsorted", "resident"),
        ("h100", "topk f32 200 24576 2048 unsorted", "resident"),
        ("h100", "topk f32 2200 20000 2048 unsorted", "filter"),
        ("h100", "topk f32 29 100000 700 unsorted", "resident"),
        ("h100", "topk f32 20 200000 2000 unsorted", "filter"),
        ("h100", "topk f32 7 300000 2000 unsorted", "resident"),
        ("h100", "topk f32 8 300000 2000 unsorted", "filter"),
        ("h100", "topk f32 78 800000 1467", "sieve"),
        ("h100", "topk f32 78 800000 1467 unsorted", "filter"),
        ("h100", "topk i32 44 16384 50", "cluster"),
        ("h100", "topk i32 45 16384 50", "filter"),
        ("t4", "topk bf16 2048 8192 512", "resident"),
        ("a100", "topk f32 1 65536 50", "sieve"),
        ("h100", "topk f32 1 1048576 2048", "filter"),
        ("a100", "topk f32 1 1048576 2048", "sieve"),
        ("h100", "topk f32 1 16777216 2048", "sieve"),
        ("h100", "topk i32 34 686983 5", "sieve"),
        ("h100", "topk f32 64 262144 8192", "filter"),
        ("t4", "topk f32 64 262144 8192", "select"),
        ("h100", "topk f64 64 4096 3000", "sort"),
    ],
)
def test_auto_plans_as_a_strategy_that_has_a_name(card, case, strategy):
    op, dtype, *sizes = case.split()
    same = run("cuda-plans", "choice", card, OPS.index(op), DTYPES.index(dtype), *sizes)
    assert strategy in same.split()


def test_thresholds_follow_the_plan_and_the_card():
    assert {15, 44, 256, 640, 8192, 17408, 32768, 250000, 2**21} <= set(thresholds("h100"))
    assert [max(thresholds(card, "block")) for card in CARDS] == [4352, 8704, 8704, 17408, 17408]
    assert max(thresholds("h100:16", "team")) * 132 == max(thresholds("h100", "team")) * 16
    assert all(len(thresholds(card)) <= 256 for card in CARDS)


def test_an_old_toolkit_is_left_out_and_named(sortbench):
    nvcc = sortbench.write(
        "nvcc", "#!/bin/sh\necho 'Cuda compilation tools, release 11.8, V11.8'\n"
    )
    nvcc.chmod(0o755)
    others = [f"-DSORTBENCH_{part}=OFF" for part in ("VULKAN", "OPENCL", "PEERS")]
    build = sortbench.folder / "build"
    configure = ["cmake", "-S", ROOT, "-B", build, f"-DCMAKE_CUDA_COMPILER={nvcc}", *others]
    subprocess.run(configure, capture_output=True, check=True)
    left_out = (build / "left-out.txt").read_text()
    assert f"CUDA: {nvcc} is release 11.8, so install CUDA Toolkit 12.0 or later" in left_out


@pytest.mark.parametrize(
    ("use", "fewest_calls"),
    [("threads", 100_000), ("graphs", 100), ("streams", 1000), ("partitions", 100)],
)
def test_the_library_is_right_inside_a_server(use, fewest_calls):
    require_kernel("cuda/auto")
    assert int(run("cuda-library", use).split()[0]) >= fewest_calls


@pytest.fixture
def mps_client():
    """The environment of a client of an MPS daemon that no other process can find."""
    require_kernel("cuda/auto")
    control = shutil.which("nvidia-cuda-mps-control")
    if not control:
        pytest.skip("needs nvidia-cuda-mps-control")
    with tempfile.TemporaryDirectory() as folder:  # short enough for a socket's path
        env = os.environ | {"CUDA_MPS_PIPE_DIRECTORY": folder, "CUDA_MPS_LOG_DIRECTORY": folder}
        if subprocess.run([control, "-d"], env=env, timeout=30, check=False).returncode != 0:
            pytest.skip("the MPS daemon does not start here")
        yield env
        subprocess.run([control], input=b"quit\n", env=env, timeout=30, check=True)


@pytest.mark.parametrize(
    ("variable", "affinity"),
    [
        ({"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE": "15"}, []),
        ({"CUDA_MPS_ENABLE_PER_CTX_DEVICE_MULTIPROCESSOR_PARTITIONING": "1"}, [10]),
    ],
    ids=["percentage", "affinity"],
)
def test_the_library_is_right_under_mps(mps_client, variable, affinity):
    _, whole = map(int, run("cuda-library", "graphs").split())
    words = ("cuda-library", "graphs", *affinity)
    calls, part = map(int, run(*words, env=mps_client | variable).split())
    if part == whole:
        pytest.skip("MPS did not limit its client here")
    assert calls >= 100


@pytest.mark.parametrize("limit", ["sm16", "sm58", "t4", "4090"])
def test_auto_passes_verify_on_less_of_the_device(sortbench, limit):
    require_kernel("cuda/auto")
    if not plugin("cuda-limited").exists():
        pytest.skip("green contexts need CUDA 12.5")
    level = os.environ.get("SORTBENCH_CUDA_LEVEL", "quick")
    words = ("--plugin", plugin("cuda-limited"), "--kernel", f"{limit}/auto", "--level", level)
    done = sortbench("verify", *words, expect=None)
    if re.search("no green context|less shared memory", done.stdout + done.stderr):
        pytest.skip(f"this device cannot stand in for {limit}")
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr
