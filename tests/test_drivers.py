"""The portable kernels on drivers other than the system's. docs/drivers.md lists them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from program import BUILD, ROOT, commit_number, require_kernel

pytestmark = pytest.mark.unsanitized

SCRIPT = ROOT / "scripts" / "verify-drivers"
RADV = sorted(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"))


def verify_on(sortbench, driver, *flags):
    """Returns how many cases passed, all that ran having done so."""
    place = driver.removesuffix("-64")
    if not (ROOT / "build-drivers" / place / "installed").exists():
        pytest.skip(f"{place} is not installed; run scripts/verify-drivers --install {place}")
    done = subprocess.run(
        [SCRIPT, driver, "--", *map(str, flags), "--db", sortbench.db, "--failures", "failures"],
        cwd=sortbench.folder,
        env={**os.environ, "SORTBENCH_BUILD": str(BUILD)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    (verdicts,) = sortbench.query("SELECT sum(passed) passed, sum(failed) failed FROM conformance")
    assert verdicts["failed"] == 0
    return verdicts["passed"]


@pytest.mark.parametrize(("driver", "api"), [("lavapipe", "vulkan"), ("intel", "opencl")])
def test_verify_passes_on_a_share_of_its_cases(sortbench, driver, api):
    require_kernel(f"{api}/auto")
    share = ["--seed", commit_number(), "--shard", f"{commit_number() % 600}/600"]
    assert verify_on(sortbench, driver, "--kernel", f"{api}/auto", *share) > 0


@pytest.mark.parametrize(("driver", "api"), [("lavapipe", "vulkan"), ("intel", "opencl")])
def test_bare_keys_in_dense_rows_are_sorted(sortbench, driver, api):
    """With no values or offsets, their loads must stay behind the branches that guard them."""
    require_kernel(f"{api}/radix")
    cases = ["--case", "sort u32 1x500 uniform", "--case", "sort u32 1x5000 uniform"]
    assert verify_on(sortbench, driver, "--kernel", f"{api}/radix", *cases) == 2


def test_structs_are_laid_out_as_rusticl_expects(sortbench):
    require_kernel("opencl/bitonic")
    case = ["--kernel", "opencl/bitonic", "--case", "topk u64 5x11 k=5 desc padding-like"]
    assert verify_on(sortbench, "rusticl", *case) == 1


def test_keys_are_ranked_stably_in_subgroups_of_64(sortbench):
    require_kernel("opencl/auto")
    case = ["--kernel", "opencl/radix", "--case", "argsort u16 3x500 few:100"]
    assert verify_on(sortbench, "intel-64", *case) == 1


@pytest.mark.parametrize("script", ["build", "fuzz", "get-rivals", "lint", "verify-drivers"])
def test_help_describes_a_script_and_starts_nothing(script):
    path = SCRIPT.with_name(script)
    text = subprocess.check_output([path, "--help"], text=True, timeout=10)
    assert f"scripts/{script} " in text
    assert all(f"# {line}" in path.read_text() for line in text.splitlines())


def test_without_micromamba_the_script_says_so(tmp_path):
    script = tmp_path / "scripts" / SCRIPT.name
    script.parent.mkdir()
    for source in [SCRIPT, SCRIPT.with_name("help.sh")]:
        shutil.copy(source, script.parent)
    for tool in ["bash", "cut", "dirname", "grep", "rm"]:
        (tmp_path / tool).symlink_to(shutil.which(tool))
    done = subprocess.run(
        [script, "--install", "intel"],
        env={"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout.splitlines()[-1]) == (4, "intel: not installed")
    assert "micromamba is not on the PATH" in done.stderr


SORT, ARGSORT, TOP_K = 0, 2, 3
# Kernel, op, rows, n, inner and k. Between them these need every program.
CASES = [
    ("partition", SORT, 1, 2**22, 1, 2**22),
    ("partition", ARGSORT, 1, 2**22, 1, 2**22),
    ("sample", ARGSORT, 1, 2**22, 1, 2**22),
    ("radix", SORT, 9, 100, 1, 100),
    ("bitonic", SORT, 9, 20, 1, 20),
    ("bitonic", SORT, 1, 9000, 1, 9000),
    ("argmax", TOP_K, 1, 9000, 1, 1),
    ("select", TOP_K, 1, 900, 1, 1),
    ("bitonic", TOP_K, 9, 20, 1, 30),
    ("select", TOP_K, 1, 2**20, 1, 1),
    ("auto", TOP_K, 9000, 256, 1, 8),
    ("auto", TOP_K, 1, 9000, 1, 50),
    ("auto", TOP_K, 1, 2**20, 8, 500),
]


@pytest.mark.parametrize(("family", "lanes"), [("vega10", 64), ("navi21", 32), ("gfx1100", 64)])
def test_every_program_compiles_for_amd_gpus(tmp_path, family, lanes):
    require_kernel("vulkan/auto")
    if not RADV:
        pytest.skip("RADV is not installed")
    cases = [(*case[:2], key_bytes, *case[2:]) for case in CASES for key_bytes in [4, 8]]
    done = subprocess.run(
        [BUILD / "tests/compile_shaders", BUILD / "lib/sortbench/kernels-vulkan.so", str(lanes)],
        input="".join(" ".join(map(str, case)) + "\n" for case in cases),
        cwd=tmp_path,
        env={
            **os.environ,
            "VK_DRIVER_FILES": ":".join(map(str, RADV)),
            "RADV_FORCE_FAMILY": family,
            "MESA_SHADER_CACHE_DISABLE": "true",
        },
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    compiled = {file.read_bytes() for file in tmp_path.glob("*.spv")}
    programs = [file.stem for file in (ROOT / "kernels/portable/device").glob("*.kernel")]
    shaders = [f"{name}_{width}" for name in programs for width in ["narrow", "wide"]]
    left_out = {
        name
        for name in shaders
        if (BUILD / f"kernels/vulkan/{name}.spv").read_bytes() not in compiled
    }
    assert left_out == {"fill_wide", "radix_scan_wide"}  # which see no keys
