"""Keys from text, CSV and .safetensors files."""

import decimal
import io
import json

import numpy as np
import pytest
from program import DTYPES, ONE_SAMPLE

ARGSORT = ("apply", "--kernel=cpu/auto", "--op=argsort", "--values=v.npy", "--indices=i.npy")
TABLE = [[3.5, -1, 20], [0.25, 7, -6]]


def read(sortbench, content, *words, name="in.csv", part=""):
    """The keys as sortbench read them, put back in their places."""
    sortbench.write(name, content)
    sortbench(*ARGSORT, "--input", name + part, *words)
    values, indices = (np.load(sortbench.folder / name) for name in ["v.npy", "i.npy"])
    return np.take_along_axis(values, np.argsort(indices), -1)


def refusal(sortbench, content, *words, name="in.csv", part=""):
    sortbench.write(name, content)
    message = sortbench.run("--op=sort", "--input", name + part, *words, expect=2).stderr
    assert name in message
    assert not sortbench.db.exists()
    return message


def saved(array, **options):
    stream = io.BytesIO()
    np.savetxt(stream, array, **options)
    return stream.getvalue()


@pytest.mark.parametrize("name", ["three.csv", "three.dat", "three"])
def test_text_is_never_sorted_as_bytes(sortbench, name):
    text = "".join(f"{999 - number % 900}\n" for number in range(1000))
    keys = read(sortbench, text, "--dtype=i32", "--shape=1000", name=name)
    assert keys.tolist() == list(map(int, text.split()))
    assert "text with 4 numbers" in refusal(
        sortbench, "1,2,3,4\n", "--dtype=i32", "--shape=2", name=name
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.bin", b"3,1\n"), ("a.txt", b"\x03\0\x01\xff"), ("a.txt", b"word"), ("a", b"1\0\0\0")],
)
def test_raw_binary_is_still_raw(sortbench, name, content):
    assert read(sortbench, content, "--dtype=u8", "--shape=4", name=name).tobytes() == content
    if content != b"word":
        assert read(sortbench, content, "--dtype=i16", "--shape=2", name=name).tobytes() == content


@pytest.mark.parametrize(
    "content",
    [
        saved(TABLE),
        saved(TABLE, delimiter=",", header="a,b,c", footer='the "end'),
        saved(TABLE, fmt="%8.2f", delimiter="\t", header="a\tb\tc", comments=""),
        '\ufeff"a","b\r\n(2)","c"\r\n"3.5","-1","20"\r\n,,\r\n\r\n.25, +7, -6.\r\n',
        "sep=;\rScores for 2024;;\ra;b;c\r3,5;-1;2E1\r0,25;7;\u22126",
        ",3.5,-1,20,,\n,0.25,7,-6,,\n",
        "a\tb\tc\r\n3,5\t-1\t20\r\n0,25\t7\t-6\r\n".encode("utf-16"),
        "größe|b|c\n3.5|-1|20\n0.25|7|-6 # last\n".encode("cp1252"),
    ],
)
def test_tables_as_numpy_and_spreadsheets_save_them(sortbench, content):
    assert read(sortbench, content).tolist() == TABLE


def test_a_table_can_be_reshaped_and_swept(sortbench):
    assert read(sortbench, "3\n1\n").shape == read(sortbench, "3,1").shape == (2,)
    assert read(sortbench, "1,05\n2,25\n", "--shape=1x2x2").tolist() == [[[1, 5], [2, 25]]]
    sortbench.write("s/in.csv", saved(TABLE))
    sortbench.write(
        "s/s.yaml", "{defaults: {dtype: [f16, f32]}, sweeps: [{op: sort, input: in.csv}]}"
    )
    sortbench.run("s/s.yaml", "--kernel=cpu/auto", *ONE_SAMPLE)
    assert [(row["dtype"], row["rows"], row["n"]) for row in sortbench.results()] == [
        ("f16", 2, 3),
        ("f32", 2, 3),
    ]


@pytest.mark.parametrize("dtype", ["i8", "u8", "i64", "u64"])
def test_integers_are_exact_to_their_limits(sortbench, dtype):
    limits = np.iinfo(f"{dtype[0]}{int(dtype[1:]) // 8}")
    keys = [limits.max, limits.min, limits.max - 1, limits.min + 1, 100]
    text = "\n".join(f"{decimal.Decimal(key):.20e}" for key in keys)
    assert read(sortbench, text, "--dtype", dtype).tolist() == keys
    assert read(sortbench, " ".join(map(str, keys))).tolist() == keys
    for beyond in [limits.max + 1, limits.min - 1, "1e999999999999999999999"]:
        assert "in.csv:2: " in refusal(sortbench, f"0\n{beyond}", "--dtype", dtype)


@pytest.mark.parametrize("dtype", ["f16", "bf16", "f32"])
def test_floats_round_once_to_the_nearest(sortbench, dtype):
    def value(bits):
        wide = np.uint32(bits << 16 * (dtype == "bf16"))
        return decimal.Decimal(
            float(np.uint16(bits).view("f2") if dtype == "f16" else wide.view("f4"))
        )

    infinity = {"f16": 0x7C00, "bf16": 0x7F80, "f32": 0x7F800000}[dtype]
    lower = [
        0,
        1,
        infinity - 2,
        *np.random.default_rng(1).integers(infinity - 1, size=300).tolist(),
    ]
    texts, expected = [], []
    with decimal.localcontext(prec=200):
        for bits in lower:
            tie = (value(bits) + value(bits + 1)) / 2
            texts += [tie.next_minus(), tie, tie.next_plus()]
            expected += [bits, bits + bits % 2, bits + 1]
    keys = read(sortbench, "\n".join(map(str, texts)), "--dtype", dtype)
    assert keys.view(f"u{keys.itemsize}").tolist() == expected


def test_special_floats_keep_their_signs(sortbench):
    keys = read(sortbench, "NaN,-inf,Infinity,-0.0,-nan,1e-999", "--dtype=bf16")
    assert keys.tolist() == [0x7FC0, 0xFF80, 0x7F80, 0x8000, 0xFFC0, 0]


@pytest.mark.parametrize(
    ("content", "words", "cause"),
    [
        ("a,b\n", "", "no numbers"),
        ("1,2\n3\n", "", ":2: it has 1 number, but line 1 has 2"),
        ("1,,3\n", "", ":1: a cell is empty"),
        (",2,3\n1,2,\n", "", ":2: a cell is empty"),
        ('1\n""\n', "", ":2: a cell is empty"),
        ("1\n#N/A\n3\n", "", ":2: '#N/A'"),
        ("#DIV/0!\n3\n", "", ":1: '#DIV/0!'"),
        ("NA\n3\n", "", "write nan"),
        ("1O,2\n3,4\n", "", ":1: '1O'"),
        ("x,2\n3,4\n", "", ":1: 'x'"),
        ("1\n2\nTotal\n", "", ":3: 'Total'"),
        ("\uff15\n3\n", "", ":1: '\uff15'"),
        ('key\n""\n3\n', "", "an empty cell"),
        ('"3,500"', "--dtype=i32", "thousands"),
        ("5%\n", "", "no units"),
        ('1\n"2\n3\n', "", ":2: a quote"),
        ('"1,234.5"\n', "", "thousands"),
        ("1,234\t5\n", "", "1,234 could be for decimals or for thousands"),
        ("1.234;5\n", "", "1.234 could be for decimals or for thousands"),
        ("1,5;2.5\n", "", "one decimal mark"),
        ("1,000\n2,500\n", "", "ambiguous"),
        ("1,234.50\r\n-2,345.75\r\n", "", "may mark thousands"),
        ("1,234,567\n120,345,678\n", "", "may mark thousands"),
        ("price\n1,5\n2,25\n", "", "commas may be decimal"),
        ("0,1,2\n0.5,1.5,2.5\n", "", "pandas"),
        ("0\n1.5\n2.0\n", "", "pandas"),
        (",a,b\n0,5,6\n", "", "index=False"),
        (",0,1\n0,5,6\n", "", "row labels"),
        ("1.5", "--dtype=i32", "not a whole number"),
        ("nan", "--dtype=i32", "not a whole number"),
        ("65520", "--dtype=f16", "outside the range of f16"),
        ("-1 18446744073709551615", "", "outside the range of i64"),
        ("1,2\n".encode("utf-16-le"), "", "UTF-8"),
    ],
)
def test_doubtful_text_is_refused_with_its_cause(sortbench, content, words, cause):
    assert cause in refusal(sortbench, content, *words.split())


def safetensors(tensors, **changes):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, (dtype, array) in tensors.items():
        offsets = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": offsets} | changes
        data += array.tobytes()
    text = json.dumps(header).encode() + b"  "
    return len(text).to_bytes(8, "little") + text + data


def test_a_tensor_is_picked_by_name(sortbench):
    random = np.random.default_rng(1)
    tensors = {}
    for dtype in DTYPES:
        kind = "u2" if dtype == "bf16" else f"{dtype[0]}{int(dtype[1:]) // 8}"
        tensors[f"layer/{dtype}:0"] = (dtype.upper(), random.integers(99, size=(3, 5)).astype(kind))
    for name, (_, array) in tensors.items():
        keys = read(sortbench, safetensors(tensors), name="m.safetensors", part=f":{name}")
        assert (keys.dtype, keys.tolist()) == (array.dtype, array.tolist())


def test_a_lone_bf16_tensor_needs_no_name_or_dtype(sortbench):
    one, minus_two = 0x3F80, 0xC000
    content = safetensors({"a": ("BF16", np.uint16([one, minus_two]))})
    read(sortbench, content, name="m.safetensors")
    assert np.load(sortbench.folder / "v.npy").tolist() == [minus_two, one]
    sortbench(*ARGSORT, "--input=m.safetensors:a", "--values=m.safetensors", expect=2)


def test_tensors_of_one_file_are_different_cases(sortbench):
    tensors = {name: ("U8", np.uint8([1, 2])) for name in ["a/w", "b/w"]}
    sortbench.write("m.safetensors", safetensors(tensors))
    inputs = "--input=m.safetensors:a/w,m.safetensors:b/w"
    sortbench.run("--op=sort", inputs, "--kernel=cpu/auto", *ONE_SAMPLE)
    assert len({row["input_digest"] for row in sortbench.results()} - {None}) == 2


TENSORS = {"logits": ("F16", np.float16([1, 2])), "bias": ("I8", np.int8([3]))}


@pytest.mark.parametrize(
    ("content", "part", "cause"),
    [
        (safetensors(TENSORS), "", "FILE:NAME from logits, bias"),
        (safetensors(TENSORS), ":logit", "logits"),
        (safetensors(TENSORS)[:-1], ":bias", "cut short"),
        (safetensors(TENSORS)[:30], ":bias", "cut short"),
        (safetensors(TENSORS, dtype="F8_E4M3"), ":bias", "'F8_E4M3'"),
        (safetensors(TENSORS, shape=[2]), ":bias", "needs 2 bytes"),
        (safetensors(TENSORS, shape=[-1]), ":bias", "damaged"),
        (safetensors(TENSORS, data_offsets=[-1, 0]), ":bias", "damaged"),
        (safetensors({}), "", "no tensors"),
        (b"version https://git-lfs", "", "Git LFS"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_tensor_is_refused(sortbench, content, part, cause):
    assert cause in refusal(sortbench, content, name="m.safetensors", part=part)
