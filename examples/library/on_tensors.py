"""Sorts and selects on PyTorch tensors: python3 on_tensors.py [PATH/libsortbench-cuda.so.1]"""

import ctypes
import math
import sys

import torch

ARGSORT, TOPK = 2, 3
DTYPES = "uint8 int8 uint16 int16 uint32 int32 uint64 int64 float16 bfloat16 float32 float64"
CODES = {f"torch.{name}": code for code, name in enumerate(DTYPES.split())}


class Job(ctypes.Structure):
    """sb_cuda_job, from sortbench/cuda.h."""

    _fields_ = [
        *((name, ctypes.c_uint32) for name in ("version", "size", "op", "dtype", "descending")),
        *((name, ctypes.c_uint32) for name in ("unsorted", "ragged", "payload_bytes")),
        *((name, ctypes.c_uint32) for name in ("index_bytes", "reserved")),
        *((name, ctypes.c_uint64) for name in ("rows", "n", "inner", "k", "items")),
        *((name, ctypes.c_void_p) for name in ("keys", "payload", "offsets", "out_keys")),
        *((name, ctypes.c_void_p) for name in ("out_payload", "out_indices", "scratch")),
        ("scratch_bytes", ctypes.c_uint64),
        ("kernel", ctypes.c_char_p),
    ]


class Kernels:
    """Each call gives values and int64 indices, on the current stream, and without gradients."""

    def __init__(self, path: str = "libsortbench-cuda.so.1") -> None:
        self.library = ctypes.CDLL(path)

    def sort(
        self, keys: torch.Tensor, dim: int = -1, descending: bool = False
    ) -> tuple[torch.Tensor, torch.Tensor]:
        return self._run(ARGSORT, keys, keys.shape[dim], dim, descending)

    def topk(
        self, keys: torch.Tensor, k: int, dim: int = -1, largest: bool = True
    ) -> tuple[torch.Tensor, torch.Tensor]:
        return self._run(TOPK, keys, k, dim, largest)

    def _run(
        self, op: int, keys: torch.Tensor, k: int, dim: int, descending: bool
    ) -> tuple[torch.Tensor, torch.Tensor]:
        if not keys.is_cuda or str(keys.dtype) not in CODES:
            raise ValueError(f"need a CUDA tensor of one of: {DTYPES}")
        keys = keys.contiguous()
        before, after = keys.shape[:dim], keys.shape[dim:][1:]
        values = keys.new_empty((*before, k, *after))
        indices = torch.empty_like(values, dtype=torch.int64)
        if values.numel() == 0:
            return values, indices

        job = Job(1, ctypes.sizeof(Job), op, CODES[str(keys.dtype)], descending, index_bytes=8)
        job.rows, job.n, job.inner, job.k = math.prod(before), keys.shape[dim], math.prod(after), k
        job.keys, job.out_keys, job.out_indices = (t.data_ptr() for t in (keys, values, indices))
        with torch.cuda.device(keys.device):
            needed = ctypes.c_uint64()
            self._call("sb_cuda_scratch_bytes", job, ctypes.byref(needed))
            # PyTorch reuses this only for later work on the same stream, so it may go at once.
            scratch = keys.new_empty(needed.value, dtype=torch.uint8)
            job.scratch, job.scratch_bytes = scratch.data_ptr(), needed.value
            stream = ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)
            self._call("sb_cuda_enqueue", job, stream)
        return values, indices

    def _call(self, name: str, job: Job, argument: object) -> None:
        message = ctypes.create_string_buffer(4096)
        if self.library[name](ctypes.byref(job), argument, message) != 0:
            raise RuntimeError(message.value.decode())


def main() -> None:
    kernels = Kernels(*sys.argv[1:])
    for dtype in (torch.float32, torch.bfloat16, torch.int64):
        for shape, dim in (((64, 50257), -1), ((3, 1000, 7), 1)):
            keys = (100 * torch.randn(shape, device="cuda")).to(dtype)
            expected = torch.sort(keys, dim=dim, descending=True, stable=True)
            best = tuple(tensor.narrow(dim, 0, 50) for tensor in expected)
            torch.testing.assert_close(
                kernels.sort(keys, dim, True), tuple(expected), rtol=0, atol=0
            )
            torch.testing.assert_close(kernels.topk(keys, 50, dim), best, rtol=0, atol=0)
            print(f"{dtype} {shape}: sort and topk equal torch.sort(stable=True)")


if __name__ == "__main__":
    main()
