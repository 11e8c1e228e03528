"""Sweep files and flags: what they expand to, and how bad ones are refused."""

import pytest
from program import ROOT

CLEAN = """\
name: sample
defaults:
  kernels: [cpu/auto]
  dist: [normal, few:16]
sweeps:
  - {op: topk, dtype: [f32, bf16], rows: 64, n: 32000, k: 50, direction: desc}
  - op: sort
    dist: uniform
    n: "2^10..2^14:x4"
"""
CLEAN_CASES = [
    "topk f32 64x32000 k=50 desc normal",
    "topk f32 64x32000 k=50 desc few:16",
    "topk bf16 64x32000 k=50 desc normal",
    "topk bf16 64x32000 k=50 desc few:16",
    "sort f32 1x1024 asc uniform",
    "sort f32 1x4096 asc uniform",
    "sort f32 1x16384 asc uniform",
]


def planned(sortbench, *words):
    lines = sortbench.run("--dry-run", "--kernel", "cpu/auto", *words).stdout.splitlines()
    assert not sortbench.db.exists()
    return [line.removesuffix("cpu/auto").strip() for line in lines[:-1]]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.upper(),
        "---\n# A comment\n\n" + CLEAN.replace("\n", "  \n\n") + "---\n",
        CLEAN.replace("topk", "Top-K").replace("f32", "float32").replace("desc", "descending"),
        CLEAN.replace("[normal, few:16]", "gaussian, few:2^4").replace("32000", "32_000"),
        CLEAN.replace("defaults:", "defaults: &usual").replace("- op:", "- <<: *usual\n    op:"),
    ],
)
def test_a_file_gives_the_same_cases_however_it_was_typed(sortbench, content):
    assert planned(sortbench, sortbench.write("sweep.yaml", content)) == CLEAN_CASES


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        (
            "1000000,1_000_001,2e6,2^20,2^20+1,64Ki,2mi",
            [10**6, 10**6 + 1, 2 * 10**6, 2**20, 2**20 + 1, 65536, 2**21],
        ),
        ("1.5e3,1.5Ki,3*2^4-1,2**5,0", [1500, 1536, 47, 32, 0]),
        ("3..24", [3, 6, 12, 24]),
        ("2^2..2^7:x4", [4, 16, 64]),
        ("0..250:+100", [0, 100, 200]),
        ("8,2^3,4..8", [8, 4]),
    ],
)
def test_sizes_and_ranges(sortbench, text, sizes):
    cases = planned(sortbench, "--op", "sort", "--n", text)
    assert cases == [f"sort f32 1x{size} asc uniform" for size in sizes]


def test_flags_override_the_file(sortbench):
    cases = planned(
        sortbench, sortbench.write("s.yaml", CLEAN), "--n=99", "--dtype=i8", "--dist=zipf"
    )
    assert cases == ["topk i8 64x99 k=50 desc zipf", "sort i8 1x99 asc zipf"]


def test_axes_apply_only_to_their_ops(sortbench):
    axes = ("--n", "9", "--k", "2", "--index", "i64", "--payload", "8", "--sorted", "false")
    assert planned(sortbench, "--op", "sort,pairs,argsort,topk", *axes) == [
        "sort f32 1x9 asc uniform",
        "pairs f32 1x9 asc payload=8 uniform",
        "argsort f32 1x9 asc index=i64 uniform",
        "topk f32 1x9 k=2 desc unsorted index=i64 uniform",
    ]


def test_k_above_n_is_dropped_and_counted(sortbench):
    done = sortbench.run("--dry-run", "--kernel=cpu/auto", "--op=topk", "--n=4,8", "--k=4,5,9")
    assert done.stdout.endswith("3 cases, 3 results to measure, 3 dropped because k > n\n")


def test_shards_split_the_cases_by_cost(sortbench):
    sweep = ("--op", "sort", "--n", "2^28,1..40:+1")
    shards = [planned(sortbench, *sweep, "--shard", f"{index}/3") for index in range(3)]
    assert sorted(sum(shards, [])) == sorted(planned(sortbench, *sweep))
    assert [len(shard) for shard in shards] == [1, 20, 20]


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        ("{op: srot, n: 8}", "did you mean 'sort'"),
        ("{op: sort, n: 8, dtpye: f32}", "did you mean 'dtype'"),
        ("{op: sort, n: 8, dtype: flaot32}", "did you mean 'f32'"),
        ("{op: sort, n: 8, dist: entropy:0.5}", "0.544"),
        ("{op: sort, n: 8, dist: few}", "few:N"),
        ("{op: sort, n: 8, segments: powerlow}", "did you mean 'powerlaw'"),
        ("{op: sort, n: 64K}", "64Ki"),
        ("{op: sort, n: '1,000'}", "write 1000"),
        ("{op: sort, n: [1,000]}", "write 1000"),
        ("{op: sort, n: 1,000}", "write 1000"),
        ("{op: sort, n: 1.5}", "not a size"),
        ("{op: sort, n: -4}", "negative"),
        ("{op: sort, n: 2^64}", "too large"),
        ("{op: sort, n: 2^40, rows: 2^40}", "limit"),
        ("{op: sort, n: 9..3}", "ends before"),
        ("{op: sort, n: 0..8}", "cannot start at 0"),
        ("{op: sort, n: '1..8:x1'}", "at least x2"),
        ("{op: sort, n: '1..1e18:+1'}", "1,000,000"),
        ("{op: sort, n: '1..2000:+1', rows: '1..2000:+1'}", "1,000,000"),
        ("{op: sort, n: []}", "empty"),
        ("{op: sort, n: 8, N: 9}", "twice"),
        ("{op: sort}", "n is missing"),
        ("{n: 8}", "op is missing"),
        ("{op: topk, n: 8}", "needs k"),
        ("{op: topk, n: 8, k: 9}", "k > n"),
        ("{op: argsort, n: 2^32, index: i32}", "use i64"),
        ("{op: sort, n: 8, inner: 2, segments: uniform}", "inner"),
        ("{op: sort, n: 8, input: x.npy}", "cannot go with input"),
        ("{op: sort, n: 8, axis: 0}", "there is no input"),
        ("{op: sort, n: 8, shape: 2x4}", "there is no input"),
        ("{op: sort, input: x.npy}", "No such file"),
        ("{op: sort, n: 8, kernels: cpu/atuo}", "did you mean 'cpu/auto'"),
        ("{op: sort, n: 8, kernels: */auto}", "quotes"),
        ("{op: sort, n: 8, seed: 3}", "at the top"),
        ("{op: sort, n: [8}", "did not find"),
        ("&loop {<<: *loop}", "expected keys"),
        pytest.param("[" * 100_000, "16 levels", id="deep"),
    ],
)
def test_a_bad_sweep_is_refused_with_its_line_and_cause(sortbench, sweep, cause):
    sortbench.write("bad.yaml", f"name: bad\nsweeps:\n  - {sweep}\n")
    message = sortbench.run("bad.yaml", expect=2).stderr
    assert "bad.yaml:3:" in message
    assert cause in message
    assert not sortbench.db.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("name: x\n", "no sweeps"),
        ("sweps: []\n", "did you mean 'sweeps'"),
        ("op: sort\n", "belongs under"),
        ("sweeps:\n\t- {op: sort}\n", "tabs"),
        (CLEAN.replace("name: ", "name:\u00a0"), "no-break space"),
        (CLEAN + "---\n" + CLEAN, "second YAML document"),
        (b"name: caf\xe9\n", "UTF-8"),
        pytest.param(CLEAN + "#" * 2**20, "1 MiB", id="long"),
    ],
)
def test_a_bad_file_is_refused(sortbench, content, cause):
    assert cause in sortbench.run(sortbench.write("bad.yaml", content), expect=2).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("rnu",), "did you mean 'run'"),
        (("run",), "needs a sweep file"),
        (("run", "--op", "sort", "--n", "1,000"), "write 1000"),
        (("run", "--op", "sort", "--n"), "needs a value"),
        (("run", "--op", "sort", "--n", "8", "--resum"), "did you mean '--resume'"),
        (("run", "--op", "sort", "--n", "8", "--shard", "2/2"), "counts from 0"),
        (("run", "--op", "sort", "--n", "8", "--cache", "tepid"), "cold, warm"),
        (("run", "missing.yaml"), "No such file"),
        (("list", "kernals"), "did you mean 'kernels'"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(sortbench, words, cause):
    assert cause in sortbench(*words, expect=2).stderr
    assert not list(sortbench.folder.iterdir())


@pytest.mark.parametrize(
    "config", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda path: path.name
)
def test_the_shipped_configs_expand(sortbench, config):
    assert planned(sortbench, config)


@pytest.mark.parametrize(("sizes", "is_noted"), [("[8, 151,936]", True), ("[8, 151, 936]", False)])
def test_a_list_that_looks_like_thousands_gets_a_note(sortbench, sizes, is_noted):
    config = sortbench.write("sweep.yaml", f"sweeps: [{{op: sort, n: {sizes}}}]")
    notes = sortbench.run(config, "--dry-run", "--kernel", "cpu/auto").stderr
    assert ("'151,936' is read as a list" in notes) == is_noted
