"""Input files in every form that NumPy writes, and the refusal of damaged ones."""

import io

import numpy as np
import pytest
from program import ONE_SAMPLE, plugin

KEYS = np.random.default_rng(1).standard_normal((3, 4, 5)).astype("f4")
APPLY = ("apply", "--kernel", "cpu/reference", "--op", "sort", "--values", "out.npy")


def npy_bytes(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def sorted_by_apply(sortbench, name, content, *words):
    sortbench(*APPLY, "--input", sortbench.write(name, content), *words)
    return np.load(sortbench.folder / "out.npy")


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["<f4", ">f4", ">f2", ">f8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_every_npy_layout_reads_the_same(sortbench, version, dtype, order):
    keys = KEYS.astype(dtype, order=order)
    values = sorted_by_apply(sortbench, "in.npy", npy_bytes(keys, version), "--axis", 1)
    np.testing.assert_array_equal(values, np.sort(keys, 1))


@pytest.mark.parametrize("shape", ["3x4x5", "3,4,5"])
def test_raw_binary_takes_a_dtype_and_shape(sortbench, shape):
    values = sorted_by_apply(sortbench, "a, b.bin", KEYS.tobytes(), "--dtype=f32", "--shape", shape)
    np.testing.assert_array_equal(values, np.sort(KEYS))


@pytest.mark.parametrize("stored_as", ["u2", "i2", "V2", "f2"])
def test_any_two_byte_array_can_be_bf16(sortbench, stored_as):
    one, minus_two, huge = 0x3F80, 0xC000, 0x7E00
    content = npy_bytes(np.uint16([huge, one, minus_two]).view(stored_as))
    values = sorted_by_apply(sortbench, "in.npy", content, "--dtype", "bf16")
    assert values.tolist() == [minus_two, one, huge]


def test_a_sweep_finds_its_file_beside_it_and_keeps_the_files_dtype(sortbench):
    sortbench.write("sweeps/logits.npy", npy_bytes(KEYS.astype("f2")))
    sortbench.write(
        "sweeps/s.yaml",
        "defaults: {dtype: [f32, bf16], dist: [normal, masked], n: 7}\n"
        "sweeps: [{op: topk, input: logits.npy, k: [1, 5]}]",
    )
    sortbench.run("sweeps/s.yaml", "--kernel", "cpu/auto", *ONE_SAMPLE)
    rows = sortbench.results()
    digest = rows[0]["input_digest"][:8]
    assert [(row["case_name"], row["status"]) for row in rows] == [
        (f"topk f16 12x5 k={k} desc digest={digest} input=logits.npy", "ok") for k in (1, 5)
    ]


GOOD = npy_bytes(KEYS)


def test_axis_and_shape_need_some_sweep_with_a_file(sortbench):
    for flag in ["--axis", "--shape"]:
        message = sortbench.run("--op", "sort", "--n", 8, flag, 1, expect=2).stderr
        assert f"{flag}: this describes a file" in message
    sortbench.write("in.npy", GOOD)
    sortbench.write("s.yaml", "sweeps: [{op: sort, n: 8}, {op: sort, input: in.npy}]")
    assert "3x4x5" in sortbench.run("s.yaml", "--axis", 1, "--dry-run").stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"1,2,3\n", "not a .npy file"),
        (b"PK\x03\x04", ".npz"),
        (GOOD[:9], "cut short"),
        (GOOD[:50], "cut short"),
        (GOOD[:-1], "needs 240 bytes of data, and it holds 239"),
        (GOOD[:6] + b"\x09" + GOOD[7:], "version 9"),
        (GOOD.replace(b"shape", b"shope"), "damaged"),
        (GOOD.replace(b"(3, 4, 5)", b"(-3,4, 5)"), "damaged"),
        (GOOD.replace(b"(3, 4, 5), }" + b" " * 20, b"(3, 4, 999999999999999999999), }"), "limit"),
        (npy_bytes(KEYS.astype("c8")), "'<c8'"),
        (npy_bytes(KEYS > 0), "'|b1'"),
        (npy_bytes(np.array([{}])), "'|O'"),
        (npy_bytes(np.zeros(2, "i4,f4")), "records"),
        (npy_bytes(np.zeros(2, "V2")), "bf16"),
        (npy_bytes(np.array(1.0)), "single number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_npy_file_is_refused_before_anything_is_stored(sortbench, content, cause):
    sortbench.write("bad.npy", content)
    message = sortbench.run("--op", "sort", "--input", "bad.npy", expect=2).stderr
    assert "bad.npy" in message
    assert cause in message
    assert not sortbench.db.exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--input in.npy --dtype i32", "holds f32, not i32"),
        ("--input in.npy --axis 3", "no axis 3"),
        ("--input in.npy --values ./in.npy", "overwrite the input"),
        ("--input in.npy --indices where.npy", "argsort"),
        ("--input in.npy --segments falling.txt", "must not fall"),
        ("--input in.npy --segments long.txt", "only 60 keys"),
        ("--input in.bin", "give dtype and shape"),
        ("--input in.bin --dtype f32 --shape 7x9", "has 240 bytes"),
    ],
)
def test_apply_refuses_what_does_not_fit_the_file(sortbench, words, cause):
    sortbench.write("in.npy", GOOD)
    sortbench.write("in.bin", KEYS.tobytes())
    sortbench.write("falling.txt", "0 5 3")
    sortbench.write("long.txt", "0 61")
    assert cause in sortbench(*APPLY, *words.split(), expect=2).stderr
    assert (sortbench.folder / "in.npy").read_bytes() == GOOD
    assert not (sortbench.folder / "out.npy").exists()


def test_a_wrong_result_is_never_written(sortbench):
    keys = np.arange(13, dtype="u4")
    sortbench.write("in.npy", npy_bytes(keys))
    old = sortbench.write("out.npy", "an earlier result")
    words = ("--op=sort", "--input=in.npy", "--values=out.npy", "--plugin", plugin("misbehaving"))
    assert "wrong" in sortbench("apply", "--kernel=bad/loses-a-key", *words, expect=3).stderr
    assert old.read_text() == "an earlier result"


def test_a_full_disk_under_apply_exits_4(sortbench):
    sortbench.write("in.npy", GOOD)
    message = sortbench(*APPLY, "--input", "in.npy", "--values", "/dev/full", expect=4).stderr
    assert "No space" in message
