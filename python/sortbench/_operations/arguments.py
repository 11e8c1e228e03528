"""Checks an operation's arguments."""

import operator
from collections.abc import Sequence
from typing import Any

from .. import _dtypes

MOST_INT32 = 2**31 - 1
UNSORTED, BY_KEY, BY_INDEX = range(3)  # the orders of top-k's winners


def integer(name: str, value: Any) -> int:
    if type(value) is int:
        return value
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    return operator.index(value)


def winner_order(given: object) -> int:
    if not isinstance(given, str):
        return BY_KEY if given else UNSORTED
    if given != "index":
        raise ValueError(f"sorted must be True, False or 'index', not {given!r}")
    return BY_INDEX


def key_type(dtype: object) -> _dtypes.Dtype:
    name = _dtypes.name_of(getattr(dtype, "name", dtype))
    known = _dtypes.BY_NAME.get("u8" if name == "bool" else name)
    if known is None:
        raise TypeError(f"x must hold bools, integers or floats of 16 to 64 bits, not {name}")
    return known


def output_shape(shape: Sequence[int], k: int | None, dim: int) -> tuple[int, ...]:
    """`k` is None for a sort. An array of no dimensions counts as one row of one key."""
    extents = list(shape) or [1]
    if not -len(extents) <= dim < len(extents):
        raise ValueError(f"dim is {dim}, but x has {len(shape)} dimensions")
    if k is None:
        return tuple(shape)
    if not 0 <= k <= extents[dim]:
        raise ValueError(f"k is {k}, but must be from 0 to {extents[dim]}, the length of dim {dim}")
    extents[dim] = k
    return tuple(extents) if len(shape) > 0 or k == 0 else ()


def check_int32(name: str, array: Any, shape: tuple[int, ...], x: Any, library: Any) -> None:
    if not isinstance(array, library.kind):
        kind = library.kind.__name__
        raise TypeError(f"{name} must be a {kind}, as x is, not {type(array).__name__}")
    if array.dtype != library.int32:
        raise TypeError(f"{name} must be int32, not {_dtypes.name_of(array.dtype)}")
    if array.shape != shape:
        raise ValueError(f"{name} must have the shape {tuple(shape)}, not {tuple(array.shape)}")
    if getattr(array, "device", None) != getattr(x, "device", None):
        raise ValueError(f"{name} is on {array.device}, but x is on {x.device}")


def check_topk_indices(x: Any, k: int, lengths: Any, starts: Any, out: Any, library: Any) -> None:
    """With a window, k may exceed the row's length."""
    shape = tuple(x.shape)
    if not shape:
        raise ValueError("x must have at least one dimension")
    if shape[-1] > MOST_INT32:
        raise ValueError(f"rows of {shape[-1]} keys are too long for int32 indices; use topk")
    if k < 0 or (k > shape[-1] and lengths is None and starts is None):
        output_shape(shape, k, -1)
    if lengths is not None:
        check_int32("lengths", lengths, shape[:-1], x, library)
    if starts is not None:
        check_int32("starts", starts, shape[:-1], x, library)
    if out is not None:
        check_int32("out", out, (*shape[:-1], k), x, library)
