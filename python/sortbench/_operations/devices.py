"""Loads the kernels of each device when they are first used."""

import functools
import os

from .. import _native
from .._installation import PREFIX

CPU = -1  # in place of a CUDA device's ordinal
Addresses = tuple[int, int, int, int, int]  # of keys, values, indices, lengths and starts, or 0

is_forked = False


def note_fork() -> None:
    global is_forked
    is_forked = True


# At import, since any library in the parent may have started OpenMP's threads.
os.register_at_fork(after_in_child=note_fork)


@functools.cache
def load_cpu() -> int:
    return _native.load_cpu(os.fsencode(PREFIX / "lib/sortbench/kernels-cpu.so"))


def run_on_cpu(problem: bytes, addresses: Addresses, threads: int | None = None) -> None:
    usual_threads = load_cpu()
    # OpenMP's threads do not survive a fork, and it would wait for them for ever.
    threads = 1 if is_forked else threads or usual_threads
    _native.run_on_cpu(problem, addresses, threads)


@functools.cache
def load_cuda() -> None:
    library = PREFIX / "lib/libsortbench-cuda.so.1"
    if not library.exists():
        raise RuntimeError(
            "this sortbench was built without CUDA, so it takes no arrays on a GPU; put the CUDA "
            "Toolkit's nvcc on PATH, and install it again from source with --no-cache-dir"
        )
    _native.load_cuda(os.fsencode(library))


def cuda_scratch_bytes(problem: bytes) -> int:
    """On the current device."""
    load_cuda()
    return _native.cuda_scratch_bytes(problem)
