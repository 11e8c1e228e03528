"""Windows, strides, indices alone, index order and bit ranges, against NumPy and known answers."""

import json
import re
import subprocess

import numpy as np
import pytest
from program import ONE_SAMPLE, ROOT, plugin, require_kernel

KERNELS = ["cpu/auto", "cpu/reference"]
PORTABLE = ["vulkan/auto", "opencl/auto"]
KERNELS += [pytest.param(kernel, marks=pytest.mark.unsanitized) for kernel in PORTABLE]


def apply(sortbench, kernel, op, keys, axes):
    """Gives the values and indices, or None for those that the call lacks. Arrays go by file."""
    require_kernel(kernel)
    np.save(sortbench.folder / "in.npy", keys)
    words = ["apply", "--kernel", kernel, "--op", op, "--input", "in.npy"]
    for axis, value in axes.items():
        if isinstance(value, np.ndarray):
            np.save(sortbench.folder / f"{axis}.npy", value)
        words += [f"--{axis}", f"{axis}.npy" if isinstance(value, np.ndarray) else value]
    wanted = {"values": axes.get("outputs") != "indices", "indices": op != "sort"}
    sortbench(*words, *(f"--{name}={name}.npy" for name in wanted if wanted[name]))
    return [np.load(sortbench.folder / f"{name}.npy") if wanted[name] else None for name in wanted]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("op", "keys", "axes", "right"),
    [
        ("topk", [9.0, 1, 2, 9], {"k": 3, "starts": [1], "lengths": [2]}, [1, 0, -1]),
        ("topk", [1.0, 5, 0, 7], {"k": 2, "sorted": "index"}, [1, 3]),
        ("argsort", np.uint8([0x12, 0x21, 0x02]), {"begin-bit": 0, "end-bit": 4}, [1, 0, 2]),
        ("argsort", [4.0, 3, 2, 1], {"starts": [1], "lengths": [2]}, [-1, 1, 0, -1]),
        ("topk", [1.0, 2], {"k": 2, "lengths": [-5], "outputs": "indices"}, [-1, -1]),
        ("topk", [1.0, 2], {"k": 2, "starts": [-(2**40)], "lengths": [2**40]}, [1, 0]),
    ],
)
def test_known_answers(sortbench, kernel, op, keys, axes, right):
    axes = {name: np.array(x) if isinstance(x, list) else x for name, x in axes.items()}
    assert apply(sortbench, kernel, op, np.array(keys), axes)[1].tolist() == right


def draw_call(chance):
    op = chance.choice(["sort", "pairs", "argsort", "topk", "topk", "topk"])
    dtype = np.dtype(chance.choice(["u1", "u2", "u4", "u8", "u4", "u8", "i2", "f4", "f8"]))
    n = int(2 ** chance.uniform(0, 17.5))
    rows = int(2 ** chance.uniform(0, max(1, 14 - n.bit_length())))
    keys = chance.integers(0, 256, (rows, n * dtype.itemsize), np.uint8).view(dtype)
    if dtype.kind == "f":
        keys = chance.integers(-200, 200, (rows, n)).astype(dtype)
    k = int(n ** chance.random()) if op == "topk" else n
    axes = {"direction": chance.choice(["asc", "desc"]), "threads": chance.integers(1, 4)}
    edges = [-1, 0, 1, k - 1, k, k + 1, n // 2, n, n, n + 1, 2**31 - 1, -(2**31)]
    begin, end = sorted(chance.choice(8 * dtype.itemsize + 1, 2, replace=False))
    options = [
        {"lengths": chance.choice(edges, rows).astype(np.int32)},
        {"starts": chance.choice([*edges, *[0, 1, 3] * 4], rows).astype(np.int32)},
        {"stride": n + chance.integers(0, 40)},
        {"out-stride": k + chance.integers(0, 40)},
        {"begin-bit": begin, "end-bit": end} if dtype.kind == "u" else {},
        {"outputs": "indices"} if op in ("argsort", "topk") else {},
        {"index": "i64", "payload": 8},
    ]
    for option in options:
        axes |= option if chance.random() < 0.6 else {}
    if op == "topk":
        axes |= {"k": k, "sorted": chance.choice(["true", "false", "index"])}
    return op, keys, axes


def order_of(window, axes):
    if window.dtype.kind == "u":
        begin, end = (int(axes.get(*bit)) for bit in [("begin-bit", 0), ("end-bit", 64)])
        window = window.astype(np.uint64) & np.uint64(2**end - 2**begin)
    if axes["direction"] == "desc":
        window = -window if window.dtype.kind == "f" else ~window
    return np.argsort(window, kind="stable")


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("seed", range(4))
def test_seeded_calls_agree_with_numpy(sortbench, kernel, seed):
    chance = np.random.default_rng(seed)
    for _ in range(2 if kernel in PORTABLE else 15):  # their software drivers compile slowly
        op, keys, axes = draw_call(chance)
        values, indices = apply(sortbench, kernel, op, keys, axes)
        rows, n = keys.shape
        for row in range(rows):
            start = min(max(int(axes["starts"][row]), 0), n) if "starts" in axes else 0
            length = max(int(axes["lengths"][row]), 0) if "lengths" in axes else n
            window = keys[row, start : start + length]
            order = order_of(window, axes)[: axes.get("k")]
            first = 0 if op == "topk" else start
            places = slice(first, first + len(order))
            if axes.get("sorted") == "false":
                assert sorted(indices[row, places]) == sorted(order), axes
                order = indices[row, places]
            order = np.sort(order) if axes.get("sorted") == "index" else order
            if indices is not None:
                right = np.full(indices.shape[1], -1)
                right[places] = order
                assert np.array_equal(indices[row], right), (op, axes)
            if values is not None:
                right = (values if op == "topk" else keys)[row].copy()
                right[places] = window[order]
                assert np.array_equal(values[row], right), (op, axes)


@pytest.mark.parametrize("n", [70, 3000, 300000])
@pytest.mark.parametrize("outside", ["noise", "constant", "one key"])
def test_a_wide_range_on_the_cpu_with_ties_at_every_scale(sortbench, n, outside):
    chance = np.random.default_rng(n)
    inside = chance.integers(0, 2**56, n, np.uint64) >> chance.integers(0, 57, n, np.uint64)
    others = chance.integers(0, 16, n, np.uint64) if outside == "noise" else np.full(n, 5, "u8")
    keys = inside << np.uint64(4) | others << np.uint64(60) | others
    keys[-1] ^= np.uint64(2**63 * (outside == "one key"))
    axes = {"begin-bit": 4, "end-bit": 60, "direction": "desc", "threads": 3}
    order = order_of(keys, axes)
    assert np.array_equal(apply(sortbench, "cpu/auto", "sort", keys, axes)[0], keys[order])
    indices = apply(sortbench, "cpu/auto", "topk", keys, axes | {"k": n - 9})[1]
    assert np.array_equal(indices, order[:-9])


TOP_K = ("--op", "topk", "--rows", 4, "--n", 100, "--k", 5)
NEW_VALUES = {
    "lengths": "short",
    "starts": "uniform",
    "stride": 128,
    "out-stride": 8,
    "outputs": "indices",
    "sorted": "index",
    "begin-bit": 3,
    "end-bit": 20,
}


@pytest.mark.parametrize(("axis", "value"), NEW_VALUES.items())
def test_an_axis_is_named_stored_filtered_and_kept_from_kernels_that_did_not_ask(
    sortbench, axis, value
):
    usual = {"stride": 100, "out-stride": 5, "outputs": "both", "sorted": "true", "end-bit": 32}
    default = usual.get(axis, 0 if axis == "begin-bit" else "none")
    values = f"{default},{value}"
    kernels = ("--plugin", plugin("sly"), "--kernel", "cpu/auto,honest/records")
    sortbench.run(*TOP_K, "--dtype", "u32", f"--{axis}", values, *kernels, *ONE_SAMPLE)
    plain, old_on_plain, ours, old = sortbench.results()
    assert [row["status"] for row in (plain, old_on_plain, ours)] == ["ok"] * 3
    assert (old["status"], axis in old["message"]) == ("unsupported", True)
    assert plain["case_name"] == "topk u32 4x100 k=5 desc uniform"
    assert ours["case_name"] == f"topk u32 4x100 k=5 desc {axis}={value} uniform"
    assert ours[axis.replace("-", "_")] == value

    store = ("--db", sortbench.db)
    for wanted, result in [(value, ours), (default, plain)]:
        found = sortbench("export", "--format=json", f"--{axis}={wanted}", *store).stdout
        assert {row["case_name"] for row in json.loads(found)} == {result["case_name"]}
    sortbench("verify", "--kernel", "cpu/auto", "--case", ours["case_name"])
    sortbench("report", "--out", "report.html", *store)


def test_rates_count_the_keys_in_windows(sortbench):
    sortbench.write("lengths.csv", "\ufefflength\r\n-3\r\n4\r\n50\r\n1000\r\n")
    words = ("--lengths", "lengths.csv", "--stride", 128, "--sorted=false", "--outputs=indices")
    sortbench.run(*TOP_K, *words, "--kernel", "cpu/auto", *ONE_SAMPLE)
    (row,) = sortbench.results()
    (device,) = sortbench.query("SELECT * FROM device_details")
    assert row["keys"] == 0 + 4 + 50 + 100
    assert row["keys_per_second"] == pytest.approx(154e9 / row["median_ns"])
    moved = 4 * (50 + 100) + 4 * 4 + 4 * 4 * 5  # the rows longer than k, the lengths, the indices
    seconds = row["median_ns"] * 1e-9
    assert row["roof_share"] == pytest.approx(moved / seconds / device["read_bytes_per_second"])


def test_fixed_kinds_of_lengths_count_their_keys(sortbench):
    sortbench.run(*TOP_K, "--lengths=causal,full,most", "--kernel", "cpu/auto", *ONE_SAMPLE)
    assert [row["keys"] for row in sortbench.results()] == [97 + 98 + 99 + 100, 400, 4 * 87]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--lengths three.npy", "holds 3 numbers, but the case has 4 rows"),
        ("--starts floats.npy", "holds f64, and starts must be integers"),
        ("--lengths halves.txt", "2.5"),
        ("--lengths casual", "did you mean 'causal'"),
        ("--lengths full --inner 2", "windows need inner 1"),
        ("--starts uniform --segments gaps", "cannot go with segments"),
        ("--stride 99", "99 is below n, which is 100"),
        ("--stride 0", "too small; the default is 100"),
        ("--lengths pairs.csv", "has 2 columns"),
        ("--lengths five.txt", "is the first a heading, or are they offsets?"),
        ("--lengths 1,000", "write 1000 for one number"),
        ("--lengths anything", "octaves, a size, none, or a file"),
        ("--out-stride 4", "4 is below k, which is 5"),
        ("--stride 128 --segments gaps", "have no stride"),
        ("--stride 2^55", "over 2^56"),
        ("--dtype u32 --begin-bit 8 --end-bit 8", "is empty"),
        ("--dtype u32 --end-bit 0", "too small; the default is 32"),
        ("--dtype u32 --begin-bit 32", "is empty"),
        ("--dtype u16 --end-bit 17", "past the 16 bits of u16"),
        ("--dtype f32 --end-bit 8", "needs unsigned keys"),
    ],
)
def test_bad_input_is_refused_with_its_cause(sortbench, words, cause):
    np.save(sortbench.folder / "three.npy", np.arange(3))
    np.save(sortbench.folder / "floats.npy", np.ones(4))
    sortbench.write("five.txt", "0\n3\n5\n9\n20\n")
    sortbench.write("halves.txt", "1 2.5 3 4")
    sortbench.write("pairs.csv", "start,length\n1,3\n2,5\n")
    assert cause in sortbench.run(*TOP_K, *words.split(), expect=2).stderr
    assert not sortbench.db.exists()


@pytest.mark.parametrize("content", ["1.5\n2\n", "1\nNA\n", "1\n" + "9" * 23, None])
def test_a_bad_file_of_lengths_gets_no_advice_for_keys(sortbench, content):
    path = sortbench.write("lengths.txt", content) if content else sortbench.folder / "lengths.npy"
    if not content:
        np.save(path, np.ones(2, bool))
    done = sortbench.run("--op", "sort", "--rows", 2, "--n", 9, "--lengths", path, expect=2)
    assert "; lengths must be whole numbers" in done.stderr


@pytest.mark.parametrize("rows", [1, 8])
def test_a_kernel_that_keeps_its_first_lengths_gets_no_time(sortbench, rows):
    kernels = ("--plugin", plugin("faulty"), "--kernel", "keeps-lengths,padded/right")
    words = ("--op", "sort", "--rows", rows, "--n", 1000, "--lengths", "uniform,causal")
    sortbench.run(*words, *kernels, "--max-samples", 3, expect=3)
    assert [row["status"] for row in sortbench.results()] == ["wrong", "ok"] * 2


def test_a_kernel_that_keeps_its_first_starts_gets_no_time(sortbench):
    kernels = ("--plugin", plugin("faulty"), "--kernel", "keeps-starts,padded/right")
    words = ("--op", "sort", "--rows", 4, "--n", 1000, "--lengths", "causal", "--starts", "uniform")
    sortbench.run(*words, *kernels, "--max-samples", 3, expect=3)
    assert [row["status"] for row in sortbench.results()] == ["wrong", "ok"]


def test_a_nan_outside_ragged_rows_does_not_count(sortbench):
    np.save(sortbench.folder / "keys.npy", np.float32([np.nan, 2, 1, 3, np.nan]))
    sortbench.write("offsets.txt", "1 4")
    words = ("--op", "sort", "--input", "keys.npy", "--segments", "offsets.txt")
    sortbench.run(*words, "--plugin", plugin("faulty"), "--kernel", "padded/right", *ONE_SAMPLE)
    assert [row["status"] for row in sortbench.results()] == ["ok"]


@pytest.mark.parametrize("name", ["two words.txt", "[x]*?.txt", "k=2 input=b uniform.txt"])
def test_a_stored_name_is_read_back_whatever_its_files_are_called(sortbench, name):
    sortbench.write(name, "1 2 3 4")
    sortbench.run(*TOP_K, "--lengths", name, "--starts", name, "--kernel", "cpu/auto", *ONE_SAMPLE)
    case = sortbench.results()[0]["case_name"]
    assert "400 keys" in sortbench("verify", "--kernel=auto", "--case", case, "--dry-run").stdout


def test_a_sort_in_place_may_not_fill_the_rest_of_its_row_with_the_best_key(sortbench):
    kernel = ("--plugin", plugin("faulty"), "--kernel", "clears-the-rest")
    words = ("--op", "sort", "--dtype", "u32", "--n", 100, "--lengths", "full,short")
    sortbench.run(*words, *kernel, *ONE_SAMPLE, expect=3)
    assert [(row["status"], "a last launch" in row["message"]) for row in sortbench.results()] == [
        ("wrong", True),
        ("wrong", False),
    ]


def test_times_of_windows_from_two_seeds_are_not_set_side_by_side_in_silence(sortbench):
    words = ("--op", "sort", "--n", 1000, "--lengths", "uniform", "--threads", 1, *ONE_SAMPLE)
    sortbench.run(*words, "--kernel", "cpu/auto,cpu/scalar", "--seed", 4)
    sortbench.run(*words, "--kernel", "cpu/scalar", "--seed", 5)
    store = ("--db", sortbench.db)
    assert "another seed" not in sortbench("export", "--format=latex", *store, 1).stdout
    assert "keys, from another seed" in sortbench("export", "--format=latex", *store).stdout
    assert "another seed gives it" in sortbench("history", "--shifts", *store).stdout


def test_an_imported_time_is_judged_and_rated_by_the_keys_in_windows(sortbench):
    words = ("--op", "sort", "--n", 250000, "--lengths", "full", "--kernel", "cpu/auto")
    sortbench.run(*words, *ONE_SAMPLE)
    (own,) = sortbench.results()
    for nanoseconds, code in [(5, 2), (1e6, 0)]:
        entry = {"kernel": "x/sort", "case": own["case_name"], "nanoseconds": [nanoseconds]}
        timings = {"device": own["device"], "library": "X", "results": [entry]}
        path = sortbench.write("timings.json", json.dumps(timings))
        sortbench("import", path, "--db", sortbench.db, expect=code)
    assert sortbench.results()[1]["keys_per_second"] == pytest.approx(250e6)


def test_sizes_are_lengths_and_starts_of_every_row(sortbench):
    sortbench.write("7", "1 2 3 4")
    words = ("--lengths", "7,./7,16..256:x4", "--starts", "1e1", "--kernel", "cpu/auto")
    sortbench.run(*TOP_K, *words, "--max-samples", 3)
    rows = sortbench.results()
    keys = {row["lengths"]: row["keys"] for row in rows}
    assert keys == {"7": 28, "./7": 10, "16": 64, "64": 256, "256": 360}
    assert {row["starts"] for row in rows} == {"10"}
    sortbench("verify", "--kernel", "cpu/auto", "--case", rows[0]["case_name"])

    sortbench.write("all.csv", sortbench("export", "--db", sortbench.db, "--format", "csv").stdout)
    sortbench("import", "all.csv", "--db", "again.db")
    again = sortbench("export", "--db", "again.db", "--format", "csv").stdout
    assert all(row["case_name"] in again for row in rows)


@pytest.mark.parametrize("lengths", [0, 2])
def test_stale_windows_get_no_time_however_short(sortbench, lengths):
    kernels = ("--plugin", plugin("faulty"), "--kernel", "keeps-lengths,keeps-starts,padded/right")
    words = ("--op", "sort", "--n", 200, "--lengths", lengths, "--starts", 5)
    sortbench.run(*words, *kernels, "--max-samples", 3, expect=3)
    assert sorted(row["status"] for row in sortbench.results()) == ["ok", "wrong", "wrong"]


def test_a_file_of_lengths_above_n_gets_one_note(sortbench):
    sortbench.write("counts.txt", "30 60 90 120")
    words = ("--lengths", "counts.txt", "--dtype", "f32,u8", "--dry-run", "--kernel", "cpu/auto")
    assert (
        sortbench.run(*TOP_K, *words).stderr.count("up to 120, which are clamped to n = 100") == 1
    )


@pytest.mark.parametrize(("shape", "code"), [((3, 2), 2), ((2, 3), 0), ((2, 3, 1), 0), (6, 0)])
def test_lengths_must_not_be_shaped_unlike_the_rows(sortbench, shape, code):
    np.save(sortbench.folder / "in.npy", np.zeros((2, 3, 10)))
    np.save(sortbench.folder / "lengths.npy", np.ones(shape, np.int32))
    words = ("--op", "topk", "--k", 2, "--input", "in.npy", "--lengths", "lengths.npy")
    done = sortbench("apply", "--kernel", "cpu/auto", *words, "--values", "out.npy", expect=code)
    assert ("not shaped like the rows" if code else "only --indices shows") in done.stderr


def build_the_manuals_plugin(sortbench, old="", new=""):
    source = re.search(r"```c\n(.*?)```", (ROOT / "docs/padded-calls.md").read_text(), re.DOTALL)
    assert old in source[1]
    sortbench.write("mine.c", source[1].replace(old, new))
    words = ["cc", "-shared", "-fPIC", f"-I{ROOT}/harness/include", "mine.c", "-o", "mine.so"]
    subprocess.run(words, cwd=sortbench.folder, check=True)
    return "--plugin", "./mine.so"


def test_the_manuals_plugin_passes_padded_calls_and_lists_them(sortbench):
    mine = build_the_manuals_plugin(sortbench)
    done = sortbench("verify", *mine, "--case", "padded-calls", "--shard", "0/20")
    assert re.search(r"^padded-calls +ok", done.stdout, re.MULTILINE)
    listed = json.loads(sortbench("list", "kernels", *mine, "--format", "json").stdout)
    takes = {kernel["name"]: kernel["takes"] for kernel in listed}
    assert takes["cpu/mine"] == ["lengths", "starts", "outputs", "stride", "out-stride"]
    assert "sorted=index" in takes["cpu/auto"]


@pytest.mark.parametrize(
    ("old", "new", "code", "advice"),
    [
        ("= SB_WRITES_ONLY_INDICES", "= SB_TAKES_INDICES_ONLY", 2, "goes in .capabilities"),
        (".capabilities =", ".flags =", 2, "goes in .capabilities"),
        ("SB_TAKES_INDICES_ONLY", "SB_WRITES_ONLY_INDICES", 2, "takes only SB_TAKES_ bits"),
        ("SB_TAKES_STARTS | SB_TAKES_STRIDE |", "", 4, "lack SB_TAKES_STARTS | SB_TAKES_STRIDE"),
    ],
)
def test_a_missing_or_misplaced_bit_is_named(sortbench, old, new, code, advice):
    mine = build_the_manuals_plugin(sortbench, old, new)
    words = ("--op", "topk", "--dtype", "i32", "--n", 9, "--k", 1, "--starts", 2, "--stride", 12)
    done = sortbench.run(*mine, "--kernel", "cpu/mine", *words, *ONE_SAMPLE, expect=code)
    assert advice in done.stdout + done.stderr


def test_verify_names_the_trait_of_a_kernel_that_writes_no_keys(sortbench):
    mine = build_the_manuals_plugin(sortbench, "= SB_WRITES_ONLY_INDICES", "= 0")
    done = sortbench("verify", *mine, "--shard", "0/50", expect=3)
    assert "declares the flag SB_WRITES_ONLY_INDICES" in done.stdout
