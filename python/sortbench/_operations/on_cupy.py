"""The operations on CuPy arrays."""

from typing import Any

import cupy

from .. import _native
from .arguments import check_topk_indices
from .devices import Addresses
from .library import Library, strides_in_elements
from .plan import Plan


def compact(array: Any) -> Any:
    is_usable = array.flags.c_contiguous and array.data.ptr % array.itemsize == 0
    return array if is_usable else array.copy()


def launch(ordinal: int, plan: Plan, addresses: Addresses) -> None:
    # CuPy's pool reuses it only for later work on the same stream, so it may go at once.
    scratch = cupy.cuda.alloc(plan.scratch_bytes)
    stream = cupy.cuda.get_current_stream().ptr
    _native.run_on_cuda(plan.problem, addresses, scratch.ptr, plan.scratch_bytes, stream)


CUPY = Library(
    kind=cupy.ndarray,
    int32=cupy.int32,
    int64=cupy.int64,
    address=lambda array: array.data.ptr,
    strides=lambda array: strides_in_elements(array, array.data.ptr),
    compact=compact,
    empty=lambda shape, _, dtype: cupy.empty(shape, dtype),
    launch=launch,
)


def order(x: Any, k: int | None, dim: int, descending: bool, order: int) -> tuple[Any, Any]:
    with cupy.cuda.Device(x.device.id) as device:
        return CUPY.order(x, device.id, k, dim, descending, order)


def argsort(x: Any, dim: int, descending: bool) -> Any:
    with cupy.cuda.Device(x.device.id) as device:
        return CUPY.argsort(x, device.id, dim, descending)


def topk_indices(
    x: Any, k: int, lengths: Any, starts: Any, out: Any, descending: bool, order: int
) -> Any:
    check_topk_indices(x, k, lengths, starts, out, CUPY)
    with cupy.cuda.Device(x.device.id) as device:
        indices = CUPY.topk_indices(x, device.id, k, lengths, starts, out, descending, order)
        if out is None or indices is out:
            return indices
        out[...] = indices
    return out
