"""Installs the package with pip, into clean environments, and uses it from another folder.

One build serves all three ways in: the sdist is unpacked into a git repository, pip installs
that by its URL, and the wheel that pip made on the way is installed into a second environment.
"""

import os
import shutil
import subprocess
import sys
import tarfile

import pytest
from program import ROOT

pytestmark = pytest.mark.unsanitized
LEFT_OUT = " ".join(f"-DSORTBENCH_{part}=OFF" for part in ("CUDA", "VULKAN", "OPENCL", "PEERS"))
UNOPTIMISED = "-DCMAKE_C_FLAGS_RELEASE=-O0"  # which compiles in a fraction of the time


def run(*words, cwd=None, expect=0, **variables):
    environment = {name: value for name, value in os.environ.items() if "PYTHON" not in name}
    done = subprocess.run(
        list(map(str, words)),
        cwd=cwd,
        env=environment | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == expect, done.stdout[-6000:]
    return done.stdout


def commit_sdist(pip, folder):
    """Gives the URL of a repository that holds only what the sdist does."""
    tools = folder / "tools"
    run(*pip, "install", "--target", tools, "scikit-build-core")
    script = f"import scikit_build_core.build as b; b.build_sdist({str(folder)!r})"
    run(pip[0], "-c", script, cwd=ROOT, PYTHONPATH=str(tools))
    (sdist,) = folder.glob("sortbench-*.tar.gz")
    with tarfile.open(sdist) as archive:
        repository = folder / archive.getnames()[0].split("/")[0]
    run("tar", "-xf", sdist, "-C", folder)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in (["init"], ["add", "--force", "."], ["commit", "--no-gpg-sign", "-m", "sdist"]):
        run(*git, *words)
    return f"git+file://{repository}@{run(*git, 'rev-parse', 'HEAD').strip()}"


def use(environment, folder):
    sortbench = environment / "bin/sortbench"
    shutil.copytree(ROOT / "examples/python", folder)
    run(sortbench, "verify", "--plugin", "mine.py", "--case", "padding", cwd=folder)
    chosen = ["--plugin", "mine.py", "--kernel", "mine,auto,peers", "--max-samples", 3]
    table = run(sortbench, "run", "sweep.yaml", *chosen, cwd=folder)
    assert "6 ok" in table
    run(sortbench, "report", "--out", "report.html", cwd=folder)
    assert "cpu/mine" in (folder / "report.html").read_text()

    case = ["--op", "sort", "--n", 10, "--kernel", "cuda/auto"]
    assert "not in this build" in run(sortbench, "run", *case, cwd=folder, expect=4)
    script = "import numpy, sortbench; print(sortbench.topk(numpy.array([1, 3, 2]), 2).indices)"
    assert run(environment / "bin/python", "-c", script, cwd=folder) == "[1 2]\n"


def test_a_git_url_and_its_wheel_install_and_work(tmp_path):
    first, second = tmp_path / "from git", tmp_path / "from wheel"
    run(sys.executable, "-m", "venv", first)
    run(sys.executable, "-m", "venv", "--without-pip", second)
    pip = [first / "bin/python", "-m", "pip", "--cache-dir", tmp_path / "cache"]

    run(*pip, "install", commit_sdist(pip, tmp_path), CMAKE_ARGS=f"{LEFT_OUT} {UNOPTIMISED}")
    use(first, tmp_path / "first use")

    (wheel,) = (tmp_path / "cache").rglob("sortbench-*-cp310-abi3-*.whl")
    run(*pip[:3], "--python", second / "bin/python", *pip[3:], "install", wheel)
    shutil.rmtree(first)
    use(second, tmp_path / "second use")

    (package,) = second.glob("lib/*/site-packages/sortbench")
    assert (package / "py.typed").exists()
    for binary in ("bin/sortbench", "lib/sortbench/kernels-cpu.so", "_worker/_harness.abi3.so"):
        for line in run("ldd", package / binary).splitlines():
            if any(name in line for name in ("sqlite", "yaml", "jansson", "gomp")):
                assert str(package) in line
