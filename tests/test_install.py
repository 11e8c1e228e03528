"""The installed product, as a stranger meets it: moved, and run from an unrelated folder."""

import ctypes
import re
import shlex
import shutil
import struct

import pytest
from installed import build_example, call, install
from program import BUILD, ONE_SAMPLE, Program, require_kernel

pytestmark = pytest.mark.unsanitized


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory.getbasetemp())


def require_built(prefix, path):
    if not (prefix / path).exists():
        pytest.skip(f"this build has no {path}")
    return prefix / path


def check_sweep_and_report(prefix, folder):
    program = prefix / "bin/sortbench"
    call(
        program, "run", "quick", "--kernel", "cpu/auto", *ONE_SAMPLE, "--db", "store.db", cwd=folder
    )
    call(program, "report", "--db", "store.db", "--out", "report.html", cwd=folder)
    assert {row["status"] for row in Program(folder).results()} == {"ok"}
    assert Program(folder).query("SELECT plugin FROM kernels") == [
        {"plugin": str(prefix / "lib/sortbench/kernels-cpu.so")}
    ]
    assert "image/svg+xml" in (folder / "report.html").read_text()
    for binary in [program, *prefix.glob("lib/**/*.so")]:
        assert str(BUILD) not in call("readelf", "--dynamic", binary)


def test_a_moved_prefix_sweeps_and_reports(prefix, tmp_path):
    check_sweep_and_report(prefix, tmp_path)


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_deb_names_its_libraries_and_sweeps_and_reports(tmp_path):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("sortbench_*.deb")
    assert "libsqlite3-0" in call("dpkg-deb", "--field", package, "Depends")
    call("dpkg-deb", "--extract", package, tmp_path / "root")
    check_sweep_and_report(tmp_path / "root/usr", tmp_path)


def test_the_man_page_and_completion_know_every_flag(prefix, sortbench):
    script = prefix / "share/bash-completion/completions/sortbench"

    def complete(*words):
        steps = 'source "$0"; COMP_WORDS=(sortbench "$@"); COMP_CWORD=$#; _sortbench'
        return call("bash", "-c", steps + '; echo "${COMPREPLY[@]}"', script, *words).split()

    page = (prefix / "share/man/man1/sortbench.1").read_text().replace("\\-", "-")
    assert sortbench("--version").stdout.strip() in page.splitlines()[0]
    commands = re.findall(r"^  (\w+) ", sortbench("--help").stdout, re.MULTILINE)
    assert complete("") == ["help", "--help", "--version", *commands]
    assert (complete("ver"), complete("run", "conf")) == (["verify"], [])
    for command, section in zip(commands, page.split(".SS sortbench ")[1:], strict=True):
        text = sortbench(command, "--help").stdout
        flags = re.findall(r"^  (--[\w-]+)", text, re.MULTILINE)
        assert f"Example:\n  sortbench {command}" in text
        assert complete(command, "--") == ["--help", *flags]
        assert re.findall(r"^\\fB(--[\w-]+)", section, re.MULTILINE) == flags


def test_pkg_config_is_enough_to_build_a_plugin(prefix, sortbench):
    search = {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    version = call("pkg-config", "--modversion", "sortbench", **search)
    assert sortbench("--version").stdout == f"sortbench {version}"
    flags = shlex.split(call("pkg-config", "--cflags", "sortbench", **search))
    source = prefix / "share/sortbench/examples/cpu/mine.c"
    call("cc", "-shared", "-fPIC", *flags, source, "-o", sortbench.folder / "mine.so")
    assert "cpu/mine" in sortbench("list", "kernels", "--plugin", "./mine.so").stdout


@pytest.fixture(scope="module", params=["cpu", "cuda"])  # test_shaders.py has the others
def example(request, prefix, tmp_path_factory):
    require_built(prefix, f"lib/sortbench/backend-{request.param}.so")
    folder = tmp_path_factory.mktemp(request.param)
    build_example(prefix, request.param, folder)
    return request.param, folder / "mine.so"


def test_an_example_plugin_builds_and_loads(example, prefix):
    api, plugin = example
    assert f"{api}/mine" in call(prefix / "bin/sortbench", "list", "kernels", "--plugin", plugin)


def test_an_example_plugin_is_right(example, prefix, sortbench):
    api, plugin = example
    require_kernel(f"{api}/auto")
    words = ("verify", "--plugin", plugin, "--db", sortbench.db, "--budget", "4s")
    call(prefix / "bin/sortbench", *words, cwd=sortbench.folder)
    (total,) = sortbench.query(
        "SELECT sum(passed) AS passed, sum(failed) AS failed FROM conformance"
    )
    assert total["passed"] > 100
    assert total["failed"] == 0


@pytest.fixture(scope="module")
def library(prefix):
    return require_built(prefix, "lib/libsortbench-cuda.so.1")


@pytest.fixture(scope="module")
def top_k(prefix, library, tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    build_example(prefix, "library", folder)
    return folder / "top_k"


def test_the_library_exports_its_header_and_the_c_example_links(library, top_k):
    exported = call("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    assert exported == ["sb_cuda_enqueue", "sb_cuda_scratch_bytes"]
    assert str(library) in call("ldd", top_k)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rows": 0}, ""),
        ({"version": 0}, "SB_TABLE"),
        ({"dtype": 12}, "unknown op or dtype"),
        ({"inner": 0}, "inner must be 1"),
        ({"index_bytes": 2}, "index_bytes must be 4 or 8"),
        ({"op": 1}, "payload_bytes must be 4 or 8"),
        ({"k": 11}, "k is more than n"),
        ({"n": 2**31 + 1}, "indices of 8 bytes"),
        ({"rows": 2**63}, "2^56"),
        ({"ragged": 1}, "no more than items"),
    ],
)
def test_the_library_checks_a_job_before_it_needs_a_device(library, change, cause):
    job = {"version": 1, "size": 72, "op": 3, "dtype": 10, "descending": 1, "unsorted": 0}
    job |= {"ragged": 0, "payload_bytes": 0, "index_bytes": 4, "reserved": 0}
    job |= {"rows": 1, "n": 10, "inner": 1, "k": 5}
    message = ctypes.create_string_buffer(4096)
    packed = struct.pack("10I4Q", *(job | change).values())
    status = ctypes.CDLL(library).sb_cuda_enqueue(packed, None, message)
    assert (status, cause in message.value.decode()) == (3 if cause else 0, True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rows": 0, "stride": 12, "out_stride": 5, "lengths": 256, "indices_only": 1}, ""),
        ({"stride": 9}, "stride is below n"),
        ({"out_stride": 4}, "out_stride is below"),
        ({"op": 2, "out_stride": 9}, "out_stride is below"),
        ({"stride": 2**56}, "2^56"),
        ({"ragged": 1, "stride": 10}, "have no stride"),
        ({"inner": 2, "lengths": 256}, "need inner = 1"),
        ({"ragged": 1, "starts": 256}, "not ragged"),
        ({"op": 0, "indices_only": 1}, "indices alone"),
        ({"op": 2, "in_index_order": 1}, "index order"),
        ({"begin_bit": 8, "end_bit": 8}, "bit range is empty"),
        ({"end_bit": 33}, "past the key"),
        ({"dtype": 10, "end_bit": 8}, "needs unsigned keys"),
    ],
)
def test_the_library_checks_a_padded_call(library, change, cause):
    job = {"version": 2, "size": 200, "op": 3, "dtype": 4, "descending": 1, "unsorted": 0}
    job |= {"ragged": 0, "payload_bytes": 0, "index_bytes": 4, "reserved": 0}
    job |= {"rows": 2, "n": 10, "inner": 1, "k": 5, "items": 20}
    job |= dict.fromkeys(["stride", "out_stride", "lengths", "starts"], 0)
    job |= dict.fromkeys(["indices_only", "in_index_order", "begin_bit", "end_bit"], 0)
    message = ctypes.create_string_buffer(4096)
    packed = struct.pack("10I5Q72x4Q4I", *(job | change).values())
    status = ctypes.CDLL(library).sb_cuda_enqueue(packed, None, message)
    assert (status, cause in message.value.decode()) == (3 if cause else 0, True)


def test_the_c_example_finds_the_best_scores(top_k):
    require_kernel("cuda/auto")
    assert re.findall(r"= (\d+)", call(top_k)) == [str(1000002 - rank) for rank in range(5)]
