"""Sorting and top-k by cpu/auto and cuda/auto, on NumPy, PyTorch and CuPy arrays.

Ties keep their input order in both directions. All NaNs are equal and above +inf, and -0 equals +0.
"""

import importlib
import sys
from typing import Any, Literal, NamedTuple, TypeVar

from . import devices as devices  # now, so that it learns of every fork
from .arguments import BY_KEY, integer, winner_order

Array = TypeVar("Array")

libraries: dict[type, Any] = {}


class Ordered(NamedTuple):
    """Arrays of the input's kind. The indices are int64."""

    values: Any
    indices: Any


def library_of(x: object) -> Any:
    """The module for this kind of array. A library that has not been imported has made none."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(x, torch.Tensor) and torch.compiler.is_compiling():
        from . import on_torch  # torch.compile can follow this, and not the cache below

        return on_torch
    library = libraries.get(type(x))
    if library is None:
        library = libraries[type(x)] = import_library_of(x)
    return library


def import_library_of(x: object) -> Any:
    for package, kind in (("torch", "Tensor"), ("numpy", "ndarray"), ("cupy", "ndarray")):
        if isinstance(x, getattr(sys.modules.get(package), kind, ())):
            return importlib.import_module(f".on_{package}", __name__)
    raise TypeError(f"x must be a NumPy, PyTorch or CuPy array, not {type(x).__name__}")


def topk(
    x: Any, k: int, dim: int = -1, largest: bool = True, sorted: bool | Literal["index"] = True
) -> Ordered:
    """The k largest or smallest keys along `dim`, and where they were, as in torch.topk."""
    k, dim = integer("k", k), integer("dim", dim)
    return Ordered(*library_of(x).order(x, k, dim, bool(largest), winner_order(sorted)))


def sort(x: Any, dim: int = -1, descending: bool = False) -> Ordered:
    """The keys in order along `dim`, and where they were, as in torch.sort(stable=True)."""
    return Ordered(*library_of(x).order(x, None, integer("dim", dim), bool(descending), BY_KEY))


def argsort(x: Array, dim: int = -1, descending: bool = False) -> Array:
    """The indices of `sort`."""
    indices: Array = library_of(x).argsort(x, integer("dim", dim), bool(descending))
    return indices


def topk_indices(
    x: Array,
    k: int,
    lengths: Array | None = None,
    starts: Array | None = None,
    out: Array | None = None,
    *,
    largest: bool = True,
    sorted: bool | Literal["index"] = True,
) -> Array:
    """The int32 indices of the top k along the last dimension, with no values.

    `lengths` and `starts` are int32, one for each row, and give the window of it that counts.
    Indices count from the window's start, and a window shorter than k is padded with -1.
    `sorted="index"` gives the winners by rising index.
    """
    indices: Array = library_of(x).topk_indices(
        x, integer("k", k), lengths, starts, out, bool(largest), winner_order(sorted)
    )
    return indices
