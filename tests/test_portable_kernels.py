"""The Vulkan and OpenCL kernels on real drivers, judged by the harness and the drivers' tools."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import (
    BUILD,
    EXECUTABLE,
    ONE_SAMPLE,
    ROOT,
    available_kernels,
    commit_number,
    require_kernel,
)

pytestmark = pytest.mark.unsanitized

APIS = ["vulkan", "opencl"]
KERNELS = [
    "argmax",
    "auto",
    "bitonic",
    "filter",
    "partition",
    "radix",
    "sample",
    "select",
    "shortlist",
    "subwarp",
]
VALIDATION_LAYER = Path("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json")


def top_k(kernel, n, k, **axes):
    return {"kernels": kernel, "op": "topk", "n": n, "k": k, **axes}


def sort(kernel, n, op="argsort", **axes):
    return {"kernels": kernel, "op": op, "n": n, **axes}


# Between them these launch every program, at the tile sizes of software devices.
RANKING_PATHS = [
    sort("radix", [20, 500], rows=3),
    sort("radix", 1100, op=["sort", "pairs"], payload=8),
    top_k("select", [300, 4200], 70),
    top_k("auto", 4500, 40),
    sort("sample", [100, 1500], op="pairs"),
]
OTHER_PATHS = [
    sort("bitonic", [20, 1100]),
    sort("radix", 9300, op="sort", dtype="u8"),
    sort("radix", 400, rows=6, segments="gaps"),
    top_k("bitonic", 4500, 40),
    top_k("argmax", [50, 4200], 1),
    top_k("select", 30, 9, rows=9, segments="gaps"),
    top_k("auto", 90, [5, 40], inner=9),
    top_k("auto", 600, 7, rows=3, dist="few:3"),
    top_k("auto", [1100, 4500], 20),
    top_k("auto", 16400, 250),
    sort("sample", 22000, op="pairs", dtype="f32", dist="entropy:0.544"),
    sort("partition", 4200, op="sort", dtype="f32", dist="any-bits"),
    sort("partition", 4200, op="pairs", dtype="i32"),
    top_k("auto", [90, 700], 20, rows=3, lengths="edges", starts="uniform", sorted="index"),
    top_k("filter", 4500, 40, rows=2, lengths="uniform", sorted="index"),
]
# The fast paths that software devices leave out: fixed sizes, and plain layouts.
GPU_PATHS = [sort("radix", 4200, op="pairs"), top_k("auto", 250, 8, rows=9)]


def write_sweeps(sortbench, api, sweeps, **defaults):
    require_kernel(f"{api}/auto")
    named = [{**sweep, "kernels": f"{api}/{sweep['kernels']}"} for sweep in sweeps]
    config = sortbench.write("sweeps.yaml", json.dumps({"defaults": defaults, "sweeps": named}))
    return [config, "--cache", "warm", *ONE_SAMPLE]


def assert_all_ok(sortbench):
    results = sortbench.results()
    assert results
    assert [row for row in results if row["status"] != "ok"] == []


def software_device(sortbench, api, name, env=None):
    """The flag that picks a software device, even on a machine with a GPU."""
    listing = sortbench("list", "devices", env=env).stdout
    rows = [row for row in listing.splitlines() if row.startswith(f"{api}:") and name in row]
    if not rows:
        pytest.skip(f"no {api} device is named {name}")
    return rows[0], ["--device", rows[0].split()[0]]


@pytest.mark.parametrize("api", APIS)
def test_verify_passes_on_a_sample_of_its_cases(sortbench, api):
    require_kernel(f"{api}/auto")
    sample = ["--seed", commit_number(), "--shard", f"{commit_number() % 200}/200"]
    own = ",".join(f"{api}/{name}" for name in KERNELS if name != "partition")  # may meet no case
    sortbench("verify", "--kernel", own, *sample, "--db", sortbench.db)
    verdicts = sortbench.query(
        "SELECT kernel, sum(passed) AS passed, sum(failed) AS failed FROM conformance GROUP BY 1"
    )
    assert [row["failed"] for row in verdicts] == [0] * (len(KERNELS) - 1)
    assert sum(row["passed"] for row in verdicts) > 60


@pytest.mark.parametrize("api", APIS)
def test_strided_rows_with_no_outputs_are_left_alone(sortbench, api):
    require_kernel(f"{api}/auto")
    cases = ["sort u32 2x9x0 stride=1 out-stride=1", "topk u32 2x46 k=0 out-stride=3"]
    own = ",".join(f"{api}/{name}" for name in ("auto", "filter", "sample"))
    sortbench("verify", "--kernel", own, *(f"--case={case}" for case in cases))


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


@pytest.mark.parametrize("ranking", ["checked", "skewed", "backwards"])
def test_ranking_without_fences_is_stable_in_whatever_order_its_rounds_land(sortbench, ranking):
    dists = ["uniform", "few:3", "equal"]
    sweeps = [sort(kernel, 5000, dtype="u16", dist=dists) for kernel in ["radix", "sample"]]
    sortbench.run(*write_sweeps(sortbench, "vulkan", sweeps), env={"SORTBENCH_RANKING": ranking})
    assert_all_ok(sortbench)


@pytest.mark.parametrize("api", APIS)
def test_the_kernels_include_nothing_of_a_backend_or_the_harness(api):
    require_kernel(f"{api}/auto")
    inputs = subprocess.check_output(
        ["ninja", "-t", "inputs", f"kernels-{api}"], cwd=BUILD, text=True
    )
    objects = [name for name in inputs.splitlines() if name.endswith(".o")]
    listing = subprocess.check_output(["ninja", "-t", "deps", *objects], cwd=BUILD, text=True)
    files = {(BUILD / line.strip()).resolve() for line in listing.splitlines() if line[:1] == " "}
    own = [file for file in files if file.is_relative_to(ROOT) and not file.is_relative_to(BUILD)]
    outside = [file for file in own if file.relative_to(ROOT).parts[0] not in ("apis", "kernels")]
    public = ROOT / "harness/include/sortbench"
    assert set(outside) == {public / "plugin.h", public / f"detail/{api}_status.h"}


def test_sorts_keep_to_the_scratch_that_cub_needs():
    if not {f"{api}/auto" for api in APIS} & set(available_kernels()):
        pytest.skip("neither Vulkan nor OpenCL is available")
    subprocess.run([BUILD / "tests/portable_scratch"], check=True)


def random_sweep(chance):
    n = int(2 ** chance.uniform(0, 13.5))
    others = int(2 ** chance.uniform(0, 15 - n.bit_length()))
    ragged = {"rows": others, "segments": chance.choice(["powerlaw", "gaps"])}
    axes = chance.choice([{"rows": others}, {"inner": others}, ragged]) | {
        "dtype": chance.choice(["u8", "i16", "bf16", "i32", "f32", "u64", "f64"]),
        "dist": chance.choice(["uniform", "few:3", "sorted", "narrow", "masked", "special"]),
        "direction": chance.choice(["asc", "desc"]),
    }
    kernel = chance.choice(["auto", "bitonic", "radix", "select", "argmax"])
    if kernel in ("select", "argmax") or chance.random() < 0.4:
        largest_k = {"argmax": 1, "bitonic": min(n, 1024)}.get(kernel, n)
        k = round(largest_k ** chance.random())
        return top_k(kernel, n, k, sorted=chance.random() < 0.7, **axes)
    widths = [{"op": "sort"}, {"op": "pairs", "payload": 8}, {"op": "pairs"}, {"index": "i64"}]
    return sort(kernel, n, **chance.choice(widths), **axes)


@pytest.mark.parametrize("api", APIS)
def test_random_cases_are_right(sortbench, api):
    chance = random.Random(3)
    sortbench.run(*write_sweeps(sortbench, api, [random_sweep(chance) for _ in range(120)]))
    assert_all_ok(sortbench)


@pytest.mark.parametrize("api", APIS)
def test_the_partition_sort_is_right_whether_or_not_it_gives_up(sortbench, api):
    dists = ["uniform", "sorted", "narrow", "normal", "few:1000", "special"]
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
def test_strategies_take_windows_that_make_one_piece_or_none(sortbench, api):
    windows = {"rows": 12, "lengths": "edges", "starts": "edges", "stride": 9050}
    sweeps = [
        top_k(kernel, 9001, k, sorted=order, outputs=["both", "indices"], **windows)
        for kernel, k in [("argmax", 1), ("shortlist", 30), ("filter", 300), ("select", 5000)]
        for order in [True, False]
    ]
    sweeps += [
        sort("radix", 9001, **windows),
        top_k("auto", 57, [9, 60], rows=9, segments="gaps", **{"out-stride": 64}),
        sort("partition", 9001, op=["sort", "pairs"], lengths="uniform", starts="uniform"),
        sort("partition", 9001, op="sort", **{"begin-bit": 3, "end-bit": 15}),
    ]
    sortbench.run(*write_sweeps(sortbench, api, sweeps, dtype="u32"))
    assert_all_ok(sortbench)


def bits_from(sortbench, kernel, op, keys, *words):
    outputs = sortbench.apply(kernel, op, keys, *words)
    return [array.tobytes() for array in outputs if array is not None]


def assert_same_bits_as_reference(sortbench, kernel, *case):
    assert bits_from(sortbench, kernel, *case) == bits_from(sortbench, "cpu/reference", *case)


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


def test_more_groups_than_one_vulkan_dispatch_takes(sortbench):
    sortbench.run(
        *write_sweeps(sortbench, "vulkan", [top_k("select", 2, 1, rows=65537, dtype="u8")])
    )
    assert_all_ok(sortbench)


@pytest.mark.parametrize(
    ("vector_bits", "sweeps", "tiles"),
    [
        (128, RANKING_PATHS, {}),
        (256, RANKING_PATHS + OTHER_PATHS, {}),
        (512, RANKING_PATHS, {}),
        (256, GPU_PATHS, {"SORTBENCH_GPU_TILES": "1"}),
    ],
    ids=["subgroups of 4", "subgroups of 8", "subgroups of 16", "a GPU's programs"],
)
def test_vulkan_validation_is_silent(sortbench, vector_bits, sweeps, tiles):
    if not VALIDATION_LAYER.exists():
        pytest.skip("the Vulkan validation layers are not installed")
    env = {"LP_NATIVE_VECTOR_WIDTH": str(vector_bits), **tiles}
    description, device = software_device(sortbench, "vulkan", "llvmpipe", env)
    assert f"{vector_bits} bits" in description

    # The layer announces itself as information, which shows that it ran with these settings.
    settings = sortbench.write(
        "vk_layer_settings.txt",
        "khronos_validation.report_flags = error,warn,info\n"
        "khronos_validation.enables = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT,"
        "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT\n",
    )
    env |= {
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_SETTINGS_PATH": str(settings),
    }
    words = write_sweeps(sortbench, "vulkan", sweeps, dtype="f32")
    done = sortbench.run(*words, *device, "--cache", "cold", env=env)
    log = done.stdout + done.stderr
    assert "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION" in log
    assert "Validation Error" not in log, log
    assert "Validation Warning" not in log, log
    assert_all_ok(sortbench)


def test_oclgrind_finds_no_race_or_stray_access(sortbench):
    if not shutil.which("oclgrind"):
        pytest.skip("Oclgrind is not installed")
    words = write_sweeps(sortbench, "opencl", RANKING_PATHS + OTHER_PATHS, dtype="f16")
    # Its interpreter lacks some of the instructions that optimised code uses.
    simulator = ["oclgrind", "--data-races", "--uniform-writes", "--build-options", "-O1"]
    simulator += ["--global-mem-size", str(2**21)]  # which keeps the roof's buffers small
    done = subprocess.run(
        [*simulator, EXECUTABLE, "run", "--db", sortbench.db, *words],
        capture_output=True,
        text=True,
        check=False,
        env={**os.environ, "XDG_CACHE_HOME": str(sortbench.folder)},
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Kernel:" not in done.stdout + done.stderr, done.stderr[:4000]
    assert {row["device"] for row in sortbench.results()} == {"Oclgrind Simulator"}
    assert_all_ok(sortbench)


@pytest.mark.parametrize(("op", "words"), [("argsort", []), ("topk", ["--k", 100]), ("sort", [])])
def test_auto_gives_the_same_bits_on_every_backend(sortbench, monkeypatch, op, words):
    monkeypatch.delenv("POCL_WORK_GROUP_SPECIALIZATION")  # so that PoCL's default is tried too
    kernels = sorted(name for name in available_kernels() if name.endswith("/auto"))
    if kernels == ["cpu/auto"]:
        pytest.skip("only the cpu backend is available")
    chance = np.random.default_rng(5)
    keys = chance.integers(-50, 50, (3, 5000)).astype(np.float32)
    if op != "sort":  # which alone may put equal keys with different bits in any order
        specials = np.array([0, 0x80000000, 0x7FC00001, 0xFFC00002, 0x7F800000, 1], np.uint32)
        keys[:, ::70] = chance.choice(specials, keys[:, ::70].shape).view(np.float32)

    case = [op, keys, *words]
    expected = bits_from(sortbench, "cpu/reference", *case)
    assert [kernel for kernel in kernels if bits_from(sortbench, kernel, *case) != expected] == []
