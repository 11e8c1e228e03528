"""Kernels written in Python, through the real program."""

import json
import os
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest
from program import ROOT
from python_package import (
    FOLDER,
    needs,
    package,
    run_plugin,
    write_plugin,
)

EXAMPLE = ROOT / "examples/python/mine.py"
BEST = "np.argsort(-keys, axis=1, kind='stable')[:, :k]"
ANSWER = f"(np.take_along_axis(keys, {BEST}, 1), {BEST})"


@pytest.fixture(autouse=True)
def interpreter(monkeypatch):
    monkeypatch.setenv("SORTBENCH_PYTHON", sys.executable)


def kernel(body, arguments="keys, k", before="", options=""):
    return (
        f"{before}\n@sortbench.kernel(op='topk', nans='undefined', {options})\n"
        f"def mine({arguments}):\n    {body}\n"
    )


def test_the_example_is_timed_beside_a_c_kernel(sortbench):
    sweep = ROOT / "examples/python/sweep.yaml"
    sortbench.run(sweep, "--plugin", EXAMPLE, "--kernel", "mine,cpu/auto,numpy", "--max-samples", 5)
    results = sortbench.results()
    assert {row["kernel"] for row in results} == {"cpu/mine", "cpu/auto", "cpu/numpy"}
    assert [row["status"] for row in results] == ["ok"] * 6
    assert all(row["host_ns"] == pytest.approx(row["median_ns"]) for row in results)


def test_apply_gives_its_output(sortbench):
    keys = np.random.default_rng(1).standard_normal((4, 50), np.float32)
    values, indices = sortbench.apply("mine", "topk", keys, "--k", 3, "--plugin", EXAMPLE)
    assert np.array_equal(indices, np.argsort(-keys)[:, :3])
    assert np.array_equal(values, np.take_along_axis(keys, indices, 1))


def test_apply_saves_no_values_that_were_not_given(sortbench):
    write_plugin(sortbench, kernel(f"return {BEST}"))
    np.save(sortbench.folder / "in.npy", np.ones((2, 5), np.float32))
    words = "--plugin mine.py --kernel mine --op topk --k 2 --input in.npy --values values.npy"
    assert "only indices" in sortbench("apply", *words.split(), expect=None).stderr
    assert not (sortbench.folder / "values.npy").exists()


@pytest.mark.parametrize(
    ("body", "arguments"),
    [
        (f"return {ANSWER}", "keys, k"),
        (f"return [{ANSWER}[0], {BEST}.astype(np.uint16)]", "keys, k"),
        (f"return {BEST}.astype(np.int32)", "keys, k"),
        (f"out_values[:], out_indices[:] = {ANSWER}", "keys, k, out_values, out_indices"),
        (f"out_indices[:] = {BEST}", "keys, k, out_indices"),
    ],
)
def test_it_fills_or_returns_either_width(sortbench, body, arguments):
    results = run_plugin(sortbench, kernel(body, arguments), "--index", "i32,i64")
    assert [row["status"] for row in results] == ["ok", "ok"]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (f"return {BEST} + 2**32", "wrong", "index"),
        (f"return {BEST}[:, ::-1]", "wrong", ""),
        (f"return {ANSWER}[0] + 1, {BEST}", "wrong", ""),
        (f"best = {ANSWER}; keys.sort(); return best", "wrong", "changed"),
        (f"return {ANSWER}[0].astype(float), {BEST}", "error", "must be float32, not float64"),
        (f"return {ANSWER}[0]", "error", "indices must be integers"),
        (f"return {BEST}[:1]", "error", "(1, 5), not (3, 5)"),
        ("pass", "error", "it returned None"),
        ("raise SystemExit(0)", "error", "SystemExit"),
        ("import os; os.abort()", "crash", "signal 6"),
    ],
)
def test_a_fault_gets_no_time(sortbench, body, status, words):
    (result,) = run_plugin(sortbench, kernel(body), expect=3)
    assert (result["status"], result["median_ns"]) == (status, None)
    assert words in result["message"]


def test_an_exception_is_that_cases_error_with_the_traceback(sortbench):
    source = kernel(f"assert 1 / (k - 2); return {ANSWER}")
    results = run_plugin(sortbench, source, "--k", "1,2,3", expect=3)
    assert {row["k"]: row["status"] for row in results} == {1: "ok", 2: "error", 3: "ok"}
    (message,) = (row["message"] for row in results if row["k"] == 2)
    assert message.startswith("ZeroDivisionError")
    assert 'mine.py", line 6, in mine' in message
    assert "_worker" not in message


@pytest.mark.parametrize(
    ("source", "words", "reason"),
    [
        (kernel(f"return {ANSWER}"), ["--direction", "asc"], "no argument `descending`"),
        (kernel(f"return {ANSWER}"), ["--inner", "2"], "no argument `inner`"),
        (kernel(f"return {ANSWER}"), ["--segments", "gaps"], "no argument `offsets`"),
        (
            kernel("pass", "keys, k, offsets", options="supports=lambda ragged: ragged"),
            [],
            "refuses",
        ),
        (kernel("pass", options="dtypes=np.int32"), [], "does not take f32"),
        (kernel("pass", options="supports=lambda n: n < 100"), [], "`supports` refuses"),
        (kernel("raise sortbench.Unsupported('too long')"), [], "too long"),
        (kernel("np.empty(1 << 50)"), [], "MemoryError"),
    ],
)
def test_what_it_cannot_take_is_unsupported(sortbench, source, words, reason):
    (result,) = run_plugin(sortbench, source, *words, expect=None)
    assert result["status"] == "unsupported"
    assert reason in result["message"]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import no_such_module", "No module named 'no_such_module'"),
        ("def mine(:", "SyntaxError"),
        ("", "no function under @sortbench.kernel"),
        (kernel("pass", "keys, decending"), "did you mean 'descending'?"),
        (kernel("pass", "keys, offsets, stride"), "give `offsets` a default"),
        (kernel("pass", options="dtypes=['f33']"), "unknown dtype 'f33'"),
    ],
)
def test_a_file_that_fails_to_import_is_listed_with_the_reason(sortbench, source, reason):
    path = write_plugin(sortbench, source)
    assert reason in sortbench("list", "kernels", "--plugin", path, expect=None).stdout
    assert reason in sortbench("verify", "--plugin", path, expect=2).stderr


def test_a_folders_kernels_are_found_however_they_import_the_package(sortbench):
    starts = {
        "a": "import os, sortbench\nkernel = sortbench.kernel",
        "b": "\ufefffrom sortbench import kernel\r",
        "c": "if True:\n    import sortbench as bench; kernel = bench.kernel",
    }
    for name, start in starts.items():
        sortbench.write(f"all/{name}.py", f"{start}\n@kernel(op='sort')\ndef {name}(keys): pass")
    sortbench.write("all/other.py", "import os  # for a sortbench kernel\nos.abort()")
    listed = json.loads(sortbench("list", "kernels", "--plugin", "all", "--format", "json").stdout)
    names = [each["name"] for each in listed if "/all/" in each["plugin"]]
    assert names == ["cpu/a", "cpu/b", "cpu/c"]


WINDOWED = """
@sortbench.kernel(op=["topk", "argsort"], nans="undefined")
def mine(op, keys, k, lengths, starts, stride):
    values, indices = np.zeros((len(keys), k), keys.dtype), np.full((len(keys), k), -1)
    for row, line in enumerate(keys):
        start = min(max(int(starts[row]), 0), len(line))
        window = line[start : start + max(int(lengths[row]), 0)]
        best = np.argsort(-window if op == "topk" else window, kind="stable")[:k]
        place = slice(len(best)) if op == "topk" else slice(start, start + len(best))
        values[row, place], indices[row, place] = window[best], best
    return values, indices
"""


@pytest.mark.parametrize("op", [[], ["--op", "argsort"]])
def test_windows_strides_and_indices_only(sortbench, op):
    axes = "--lengths none,uniform --starts none,uniform --stride 200,203 --out-stride 207"
    results = run_plugin(sortbench, WINDOWED, *op, *axes.split(), "--outputs", "both,indices")
    assert [row["status"] for row in results] == ["ok"] * 16


def test_a_windowed_sort_of_many_rows(sortbench):
    case = "--op argsort --rows 1000 --n 3 --starts edges --lengths edges"
    assert run_plugin(sortbench, WINDOWED, *case.split())[0]["status"] == "ok"


def test_windows_that_change_between_launches(sortbench):
    path = write_plugin(sortbench, WINDOWED.replace('nans="', 'dtypes="f32", nans="'))
    sortbench("verify", "--plugin", path, "--case", "padded-calls", "--budget", "2s")


CAPABLE = """
def top(keys, k, out_indices, out_values=None, lengths=None, starts=None, in_index_order=False,
        begin_bit=0, end_bit=32, stride=0, out_stride=0):
    out_indices[:] = -1
    for row, line in enumerate(keys):
        line = line if starts is None else line[max(starts[row], 0) :]
        line = line if lengths is None else line[: max(lengths[row], 0)]
        best = np.argsort(-(line.astype(np.int64) % 2**end_bit >> begin_bit), kind="stable")[:k]
        best = np.sort(best) if in_index_order else best
        out_indices[row, : len(best)] = best
        if out_values is not None:
            out_values[row, : len(best)] = line[best]

declare = sortbench.kernel(op="topk", dtypes="u32")

@declare
def capable(keys, k, out_indices, {capable}):
    top(**locals())

@declare
def plain(keys, k, out_indices, {plain}):
    top(**locals())

@declare
def heedless(keys, k, out_indices, {capable}):
    top(keys, k, out_indices, out_values)
"""


@pytest.mark.parametrize(
    ("case", "capable", "plain", "advice", "if_ignored"),
    [
        ("--lengths uniform", "lengths", "starts", "no argument `lengths`", "wrong"),
        ("--starts uniform", "starts", "lengths", "no argument `starts`", "wrong"),
        ("--stride 256", "stride", "out_stride", "no argument `stride`", "ok"),
        ("--out-stride 8", "out_stride", "stride", "no argument `out_stride`", "ok"),
        ("--sorted index", "in_index_order", "", "no argument `in_index_order`", "wrong"),
        ("--outputs indices", "stride", "stride", "`out_values` has no default", "ok"),
        ("--begin-bit 30", "begin_bit, end_bit", "begin_bit", "`begin_bit` and `end_bit`", "wrong"),
        ("--end-bit 9", "begin_bit, end_bit", "end_bit", "`begin_bit` and `end_bit`", "wrong"),
    ],
)
def test_each_capability_goes_with_its_argument(
    sortbench, case, capable, plain, advice, if_ignored
):
    source = CAPABLE.format(capable=f"{capable}, out_values=None", plain=f"out_values, {plain}")
    words = f"--kernel capable,plain,heedless --dtype u32 {case}".split()
    results = {row["kernel"]: row for row in run_plugin(sortbench, source, *words, expect=None)}
    statuses = [results[f"cpu/{name}"]["status"] for name in ("capable", "plain", "heedless")]
    assert statuses == ["ok", "unsupported", if_ignored]
    assert advice in results["cpu/plain"]["message"]


def test_a_case_of_every_capability_that_plugin_h_has_is_taken(sortbench):
    header = (ROOT / "harness/include/sortbench/plugin.h").read_text()
    flags = {
        "LENGTHS": "--lengths uniform",
        "STARTS": "--starts uniform",
        "STRIDE": "--stride 256",
        "OUT_STRIDE": "--out-stride 8",
        "INDICES_ONLY": "--outputs indices",
        "INDEX_ORDER": "--sorted index",
        "BIT_RANGE": "--begin-bit 3 --end-bit 9",
    }
    case = " ".join(flags[name] for name in re.findall(r"SB_TAKES_(\w+) =", header))
    capable = "lengths, starts, stride, out_stride, in_index_order, begin_bit, end_bit"
    source = CAPABLE.format(capable=f"{capable}, out_values=None", plain="")
    (result,) = run_plugin(sortbench, source, *f"--kernel capable --dtype u32 {case}".split())
    assert result["status"] == "ok"


RAGGED = """
@sortbench.kernel(op=["sort", "pairs", "argsort", "topk"], dtypes="i32")
def mine(op, keys, payload, k, descending, offsets):
    shape = (len(offsets) - 1, k) if op == "topk" else keys.shape
    values = np.zeros(shape, keys.dtype)
    second = np.full(shape, -1, payload.dtype if op == "pairs" else int)
    for row, (start, end) in enumerate(zip(offsets, offsets[1:])):
        line = keys[start:end]
        order = np.argsort(~line if descending else line, kind="stable")[:k]
        place = (row, slice(len(order))) if op == "topk" else slice(start, end)
        values[place] = line[order]
        second[place] = payload[start:end][order] if op == "pairs" else order
    return values, second
"""


def test_ragged_and_dense_rows_come_flat_to_a_function_that_needs_offsets(sortbench):
    case = "--op sort,pairs,argsort,topk --k 5 --dtype i32 --rows 0,9 --n 20"
    results = run_plugin(sortbench, RAGGED, *case.split(), "--segments", "none,gaps,edges")
    assert [row["status"] for row in results] == ["ok"] * 24
    case = "--op argsort --dtype i32 --out-stride 207"
    assert run_plugin(sortbench, RAGGED, *case.split())[0]["status"] == "ok"


def test_verify_finds_that_offsets_were_taken_to_start_at_0(sortbench):
    words = ["verify", "--plugin", "mine.py", "--case", "alignment-offsets", "--shrink-time", 0]
    write_plugin(sortbench, RAGGED)
    sortbench(*words)
    write_plugin(
        sortbench, RAGGED.replace("keys[start:end]", "keys[start - offsets[0] :][: end - start]")
    )
    assert "gaps" in sortbench(*words, "--fail-fast", expect=3).stdout


@pytest.mark.parametrize(
    "arrays", ["numpy", *(pytest.param(name, marks=needs(name)) for name in ("torch", "jax"))]
)
@pytest.mark.parametrize("default", ["", "=None"])
def test_offsets_are_of_the_functions_framework(sortbench, arrays, default):
    source = f"""
        import {arrays}{".numpy" * (arrays == "jax")} as library

        @sortbench.kernel(op="sort", arrays="{arrays}", device="cpu")
        def mine(keys, ragged, offsets{default}):
            assert (offsets is None) == (keys.ndim == 2) == ({bool(default)} and not ragged)
            if offsets is None:
                return library.asarray(np.sort(np.asarray(keys)))
            assert type(offsets) is type(keys) and "int64" in str(offsets.dtype)
            return library.asarray(np.concatenate(
                [np.sort(row) for row in np.split(np.asarray(keys), np.asarray(offsets))]))
    """
    results = run_plugin(sortbench, source, "--op", "sort", "--segments", "none,gaps")
    assert [row["status"] for row in results] == ["ok", "ok"]


@pytest.mark.parametrize(
    ("first", "last", "status"),
    [("", "", "ok"), ("out_values[:] = 0", "", "wrong"), ("", "offsets[0] += 1", "wrong")],
)
def test_a_ragged_sort_may_fill_its_rows_and_nothing_else(sortbench, first, last, status):
    source = f"""
        @sortbench.kernel(op="sort")
        def mine(keys, offsets, out_values):
            {first}
            for start, end in zip(offsets, offsets[1:]):
                out_values[start:end] = np.sort(keys[start:end])
            {last}
    """
    (result,) = run_plugin(sortbench, source, "--op", "sort", "--segments", "gaps", expect=None)
    assert result["status"] == status


def test_sorting_in_place_and_with_a_payload(sortbench):
    source = """
        @sortbench.kernel(op=["sort", "pairs"], in_place=True)
        def mine(op, keys, payload):
            if op == "pairs":
                payload[:] = np.take_along_axis(payload, keys.argsort(kind="stable"), 1)
            keys.sort(kind="stable")
    """
    results = run_plugin(sortbench, source, "--op", "sort,pairs")
    assert [row["status"] for row in results] == ["ok", "ok"]


def test_parameters_are_swept(sortbench):
    source = kernel(f"return {BEST} + shift", "keys, k, shift=0")
    results = run_plugin(sortbench, source, "--param", "shift=0,1", expect=3)
    statuses = {row["kernel"]: row["status"] for row in results}
    assert statuses == {"cpu/mine:shift=0": "ok", "cpu/mine:shift=1": "wrong"}


def test_compiling_is_neither_a_sample_nor_a_hang(sortbench):
    before = "import functools, time\ncompile = functools.cache(lambda: time.sleep(2.5))"
    source = kernel(f"compile(); return {ANSWER}", before=before)
    (result,) = run_plugin(sortbench, source, "--timeout", "1s", "--max-samples", 1)
    assert result["median_ns"] < 2e9


def test_a_later_call_that_never_returns_is_a_hang(sortbench):
    source = kernel(f"time.sleep(next(waits)); return {ANSWER}", before="import time")
    source += "waits = iter([0, 600])"
    (result,) = run_plugin(sortbench, source, "--timeout", "0.5s", expect=3)
    assert result["status"] == "hang"


def test_a_patched_clock_gains_nothing(sortbench):
    before = "import time\ntime.perf_counter = time.monotonic = time.time = lambda: 0"
    (result,) = run_plugin(sortbench, kernel(f"time.sleep(0.01); return {ANSWER}", before=before))
    assert result["min_ns"] >= 1e7


@pytest.mark.parametrize(
    "body",
    [
        f"return (each for each in {ANSWER})",
        f"return {BEST}.view(type('Lazy', (np.ndarray,), {{}}))",
        f"return type('Lazy', (), {{'__array__': lambda *_: {BEST}}})()",
    ],
)
def test_a_lazy_result_is_refused(sortbench, body):
    (result,) = run_plugin(sortbench, kernel(body), expect=3)
    assert "must be a plain ndarray" in result["message"]


@pytest.mark.parametrize("returns", [False, True])
def test_a_background_thread_gains_nothing(sortbench, returns):
    source = f"""
        import threading, time

        @sortbench.kernel(op="topk", nans="undefined")
        def mine(keys, k, out_indices):
            result = np.zeros_like(out_indices) if {returns} else out_indices
            has_returned = threading.Event()
            def work():
                has_returned.wait()
                result[:] = {BEST}
            threading.Thread(target=work).start()
            has_returned.set()
            return result if {returns} else None
    """
    (result,) = run_plugin(sortbench, source, "--max-samples", 20, "--min-samples", 20, expect=3)
    assert result["status"] == "wrong"


def test_numpy_gives_indices_alone_or_values_too(sortbench, monkeypatch):
    monkeypatch.setenv("SORTBENCH_PYTHON", sys.executable)
    case = "--op argsort,topk --n 100 --k 5 --outputs both,indices --max-samples 1"
    sortbench.run("--kernel", "cpu/numpy", *case.split())
    results = [(row["status"], "indices" in row["traits"]) for row in sortbench.results()]
    assert results == [("ok", False)] * 4


def test_advice_is_in_pythons_terms(sortbench):
    source = kernel(f"answer = {ANSWER}; keys[:] = 0; return answer")
    (result,) = run_plugin(sortbench, source, expect=3)
    assert "declare overwrites_input=True" in result["message"]


def test_json_gives_the_verdict_and_a_shrunk_failure_that_replays(sortbench):
    write_plugin(sortbench, kernel(f"return {BEST.replace('-keys', '-keys.astype(np.float16)')}"))
    words = ["--plugin", "mine.py", "--format", "json", "--fail-fast", "--shrink-time", "2s"]
    report = json.loads(sortbench("verify", *words, "--case", "topk f32*", expect=3).stdout)
    (verdict,) = report["kernels"]
    assert (report["passed"], verdict["kernel"]) == (False, "cpu/mine")
    assert verdict["verdict"] == "failed"
    failure = verdict["failures"][0]
    assert failure["status"] == "wrong"
    assert failure["report"] in report["report"]
    assert np.load(sortbench.folder / failure["input"]).size <= 8
    sortbench(*shlex.split(failure["replay"])[1:], expect=3)


def test_verify_takes_a_function_from_inside_a_test():
    def best(keys, k):
        return np.argsort(-keys, axis=1, kind="stable")[:, :k]

    declare = package.kernel(op="topk", dtypes="f32", nans="undefined", name="mine")
    options = {"case": "ties-at-k", "budget": "2s", "shrink_time": 0, "fail_fast": True}
    passed = package.verify(declare(lambda keys, k: best(keys, k)), **options)
    assert passed, passed
    assert "0 failed" in str(passed)
    failed = package.verify(declare(lambda keys, k: best(-keys, k)), **options)
    assert not failed
    assert "replay: sortbench verify" in repr(failed)
    with pytest.raises(ValueError, match="--level"):
        package.verify(declare(best), level="deep")


def test_a_script_may_verify_its_own_kernel(sortbench):
    ending = "print('verdict', bool(sortbench.verify(mine, case='padding', budget='1s')))"
    source = kernel(f"return {ANSWER}", options="dtypes='f32'") + ending
    command = [sys.executable, write_plugin(sortbench, source)]
    environment = {**os.environ, "PYTHONPATH": str(FOLDER)}
    assert subprocess.check_output(command, env=environment, text=True) == "verdict True\n"


def test_resume_notices_an_edited_helper(sortbench):
    write_plugin(sortbench, kernel(f"return {ANSWER}", before="import helper"))
    words = "--plugin mine.py --kernel mine --op topk --dtype f32 --n 99 --k 2 --max-samples 1"
    counts = []
    for helper in ("a = 1", "a = 1", "a = 22"):
        sortbench.write("helper.py", helper)
        sortbench.run(*words.split(), "--resume", expect=None)
        counts.append(len(sortbench.results()))
    assert counts == [1, 1, 2]


@pytest.mark.parametrize("ending", ["", "/mine.py"])
def test_the_gate_takes_files_or_folders_and_imports_a_framework_once(sortbench, ending):
    """A stand-in counts its imports: one to list each side, and one for all the rest."""
    sortbench.write("site/triton.py", "open('imports', 'a').write('.')")
    for side, seconds in (("old", 0), ("new", 0.02)):
        sortbench.write(f"{side}/helper.py", f"SECONDS = {seconds}")
        sortbench.write(f"{side}/setup.py", "raise SystemExit('this is no plugin')")
        body = f"time.sleep(helper.SECONDS); return {ANSWER}"
        write_plugin(
            sortbench, kernel(body, before="import time, helper, triton"), f"{side}/mine.py"
        )
    sides = ["--baseline", f"old{ending}", "--candidate", f"new{ending}"]
    case = "--op topk --dtype f32 --n 100 --k 5 --pairs 8 --max-samples 3 --verify-time 0"
    environment = {"PYTHONPATH": str(sortbench.folder / "site")}
    assert "slower" in sortbench("check", *sides, *case.split(), env=environment, expect=1).stdout
    assert (sortbench.folder / "imports").read_text() == "..."


@needs("torch")
def test_a_torch_kernel_views_the_harnesss_memory(sortbench):
    source = """
        import torch

        @sortbench.kernel(op="topk", arrays="torch", device="cpu", ties="any")
        def mine(keys, k, out_values, out_indices, stride):
            out_values[:], out_indices[:] = torch.topk(keys, k)
    """
    results = run_plugin(sortbench, source, "--dtype", "bf16,i64", "--stride", "200,203")
    assert [row["status"] for row in results] == ["ok"] * 4


@needs("torch")
def test_a_lazy_tensor_is_refused(sortbench):
    body = "return keys.topk(k).indices.as_subclass(type('Lazy', (type(keys),), {}))"
    (result,) = run_plugin(
        sortbench, kernel(body, options="arrays='torch', device='cpu'"), expect=3
    )
    assert "must be a plain Tensor" in result["message"]


ODD_NAN = np.array([0xFFC00001, 0x3F800000], np.uint32).view(np.float32)
# Its vector sorts do, so this depends on the processor as well as the version.
NUMPY_LOSES_NAN_BITS = np.sort(ODD_NAN).tobytes() != ODD_NAN[::-1].tobytes()


def test_numpy_fails_just_where_it_loses_the_bits_of_a_nan(sortbench):
    np.save(sortbench.folder / "nan.npy", ODD_NAN)
    case = ("--case", "sort f32 1x2 asc input=nan.npy")
    sortbench("verify", "--kernel", "cpu/numpy", *case, expect=3 if NUMPY_LOSES_NAN_BITS else 0)


@pytest.mark.parametrize(
    "name",
    [
        "numpy",
        *(pytest.param(f"torch-{op}", marks=needs("torch")) for op in ("sort", "topk")),
        *(pytest.param(f"jax-{op}", marks=needs("jax")) for op in ("sort", "topk")),
    ],
)
def test_peers_pass_part_of_the_suite(sortbench, name):
    # JAX takes subnormals for zero on the CPU, NumPy 2 can lose a zero's sign, and verify says so.
    numpy_is_wrong = np.__version__ >= "2" or NUMPY_LOSES_NAN_BITS
    is_wrong_on_floats = name == "jax-sort" or (name == "numpy" and numpy_is_wrong)
    cases = "* i32 *" if is_wrong_on_floats else "composed"
    sortbench("verify", "--kernel", f"cpu/{name}", "--shard", "0/60", "--case", cases)
