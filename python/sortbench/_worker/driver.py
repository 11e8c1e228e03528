"""CUDA's driver. Its calls keep the interpreter's lock, so no other thread runs meanwhile."""

import ctypes
import functools


@functools.cache
def driver() -> ctypes.PyDLL:
    return ctypes.PyDLL("libcuda.so.1")


def check(result: int) -> None:
    if result != 0:
        name = ctypes.c_char_p()
        driver().cuGetErrorName(result, ctypes.byref(name))
        raise RuntimeError(f"CUDA's driver gave {(name.value or b'an unknown error').decode()}")


def download(address: int, size: int) -> bytearray:
    host = bytearray(size)
    to = (ctypes.c_char * size).from_buffer(host)
    check(driver().cuMemcpyDtoH_v2(to, ctypes.c_uint64(address), ctypes.c_size_t(size)))
    return host
