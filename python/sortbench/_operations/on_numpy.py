"""The operations on NumPy arrays."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .arguments import check_topk_indices
from .devices import CPU, run_on_cpu
from .library import Library, strides_in_elements
from .plan import Extents

Array: TypeAlias = NDArray[Any]


def refuse_mask(array: Array) -> None:
    if "numpy.ma" in sys.modules and isinstance(array, np.ma.MaskedArray):
        raise TypeError("a masked array's mask would be ignored; pass its filled()")


def strides(array: Array) -> Extents | None:
    refuse_mask(array)
    return strides_in_elements(array, array.ctypes.data) if array.dtype.isnative else None


def compact(array: Array) -> Array:
    refuse_mask(array)
    return np.require(array, array.dtype.newbyteorder("="), ["C", "ALIGNED"])


NUMPY = Library(
    kind=np.ndarray,
    int32=np.int32,
    int64=np.int64,
    address=lambda array: array.ctypes.data,
    strides=strides,
    compact=compact,
    empty=lambda shape, _, dtype: np.empty(shape, dtype),
    launch=lambda _, plan, addresses: run_on_cpu(plan.problem, addresses),
)


def order(x: Array, k: int | None, dim: int, descending: bool, order: int) -> tuple[Array, Array]:
    return NUMPY.order(x, CPU, k, dim, descending, order)


def argsort(x: Array, dim: int, descending: bool) -> Any:
    return NUMPY.argsort(x, CPU, dim, descending)


def topk_indices(
    x: Array, k: int, lengths: Any, starts: Any, out: Array | None, descending: bool, order: int
) -> Any:
    check_topk_indices(x, k, lengths, starts, out, NUMPY)
    if out is not None and not out.flags.writeable:
        raise ValueError("out is read-only")
    indices = NUMPY.topk_indices(x, CPU, k, lengths, starts, out, descending, order)
    if out is None or indices is out:
        return indices
    out[...] = indices
    return out
