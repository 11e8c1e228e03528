"""The Vulkan and OpenCL backends when their surroundings are missing or damaged."""

import pytest
from program import BUILD, ONE_SAMPLE, require_kernel

pytestmark = pytest.mark.unsanitized

LOADERS = {"vulkan": "libvulkan.so.1", "opencl": "libOpenCL.so.1"}
LOADER_PACKAGES = {"vulkan": "libvulkan1", "opencl": "ocl-icd-libopencl1"}
DRIVER_VARIABLES = {"vulkan": "VK_DRIVER_FILES", "opencl": "OCL_ICD_VENDORS"}
DRIVER_PACKAGES = {"vulkan": "mesa-vulkan-drivers", "opencl": "pocl-opencl-icd"}
SMALL_CASE = ("--op", "topk", "--n", 100, "--k", 1, *ONE_SAMPLE)


@pytest.fixture(params=["vulkan", "opencl"])
def api(request):
    require_kernel(f"{request.param}/auto")
    return request.param


def assert_only_this_backend_is_lost(sortbench, api, env, remedy):
    listing = sortbench("list", "devices", env=env).stdout
    (complaint,) = [line for line in listing.splitlines() if line.startswith(api)]
    assert "unavailable" in complaint
    assert f"apt install {remedy}" in complaint

    sortbench.run(*SMALL_CASE, "--kernel", "*/auto", env=env)
    worked = {row["kernel"] for row in sortbench.results() if row["status"] == "ok"}
    assert "cpu/auto" in worked
    assert f"{api}/auto" not in worked


def test_a_missing_loader_is_named(sortbench, api):
    folder = sortbench.write(f"libraries/{LOADERS[api]}", "").parent
    env = {"LD_LIBRARY_PATH": str(folder)}
    assert_only_this_backend_is_lost(sortbench, api, env, LOADER_PACKAGES[api])


def test_a_missing_driver_is_named(sortbench, api):
    folder = sortbench.folder / "no-drivers"
    folder.mkdir()
    env = {DRIVER_VARIABLES[api]: str(folder)}
    assert_only_this_backend_is_lost(sortbench, api, env, DRIVER_PACKAGES[api])


def test_compiled_kernels_are_kept_and_damaged_ones_replaced(sortbench, api):
    env = {"XDG_CACHE_HOME": str(sortbench.folder / "cache")}
    sortbench.run(*SMALL_CASE, "--kernel", f"{api}/argmax", env=env)
    files = list((sortbench.folder / "cache" / "sortbench").glob(f"{api}-*"))
    assert files

    damaged = {file: file.read_bytes()[:-9] for file in files}
    for file, contents in damaged.items():
        file.write_bytes(contents)
    sortbench.run(*SMALL_CASE, "--kernel", f"{api}/argmax", env=env)
    assert [row["status"] for row in sortbench.results()] == ["ok", "ok"]
    assert all(file.read_bytes() != contents for file, contents in damaged.items())


@pytest.mark.parametrize(
    ("env", "note"),
    [
        ({"CLOCK_REASONS": "0x01"}, None),
        ({"CLOCK_REASONS": "0x01", "CUDA_VISIBLE_DEVICES": ""}, "takes the GPU for idle"),
        ({"CLOCK_REASONS": "0x45"}, "too hot"),
    ],
)
def test_vulkan_holds_an_nvidia_gpus_clocks_up_or_says_why_not(sortbench, env, note):
    require_kernel("vulkan/auto")
    folder = sortbench.folder / "libraries"
    folder.mkdir()
    for name in ["libnvidia-ml.so.1", "libcuda.so.1"]:
        (folder / name).symlink_to(BUILD / "tests" / "libnvidia_driver.so")
    words = [*SMALL_CASE, "--kernel", "vulkan/argmax", "--device", "llvmpipe"]
    sortbench.run(*words, env=env | {"LD_LIBRARY_PATH": str(folder)})
    (result,) = sortbench.results()
    assert result["status"] == "ok"
    assert note in result["message"] if note else "throttled" not in result["message"]


def test_a_failed_opencl_build_shows_its_log(sortbench):
    require_kernel("opencl/auto")
    if "PoCL" not in sortbench("list", "devices").stdout:
        pytest.skip("PoCL is not installed")
    env = {
        "POCL_EXTRA_BUILD_FLAGS": "-DOnChip=4",
        "XDG_CACHE_HOME": str(sortbench.folder / "cache"),
    }
    sortbench.run(
        *SMALL_CASE, "--kernel", "opencl/argmax", "--device", "pthread", env=env, expect=3
    )
    (result,) = sortbench.results()
    assert result["status"] == "error"
    assert "expected identifier" in result["message"]
