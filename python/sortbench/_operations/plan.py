"""Puts a call in the kernels' terms. Plans are kept, since making one costs more than a launch."""

import functools
import math
from typing import NamedTuple

from .. import _native
from .._kernel import OPS
from .arguments import BY_INDEX, BY_KEY, key_type, output_shape
from .devices import CPU, cuda_scratch_bytes

Extents = tuple[int, ...]


class Plan(NamedTuple):
    shape: Extents  # of the outputs
    strides: Extents  # theirs, in elements
    problem: bytes = b""  # an sb_problem, unless there is nothing to write
    scratch_bytes: int = 0  # on a GPU
    copies_keys: bool = False  # the kernels cannot read them where they lie
    key_span: int = 0  # the bytes from the first key to past the last


@functools.lru_cache(maxsize=4096)
def compact_strides(shape: Extents) -> Extents:
    return tuple(
        math.prod(max(extent, 1) for extent in shape[dim + 1 :]) for dim in range(len(shape))
    )


@functools.lru_cache(maxsize=4096)
def row_stride(shape: Extents, strides: Extents | None, dim: int) -> int | None:
    """The elements from one row to the next, if rows are compact, apart and evenly spaced.

    A row is all the dimensions from `dim` on. `strides` is None for memory that needs a copy.
    """
    if strides is None:
        return None
    steps = list(zip(shape, strides, strict=True))
    within = [(extent, step) for extent, step in steps[dim:] if extent > 1]
    between = [(extent, step) for extent, step in steps[:dim] if extent > 1]
    stride = max(math.prod(shape[dim:]), between[-1][1] if between else 0)
    for part, expected in ((within, 1), (between, stride)):
        for extent, step in reversed(part):
            if step != expected:
                return None
            expected *= extent
    return stride


@functools.lru_cache(maxsize=4096)
def make_plan(
    shape: Extents,
    strides: Extents | None,
    dtype: object,
    ordinal: int,
    k: int | None,
    dim: int,
    descending: bool,
    order: int,
    indices_only: bool,
    index_bytes: int = 8,
    has_lengths: bool = False,
    has_starts: bool = False,
    out_stride: int | None = None,
) -> Plan:
    """`k` is None for a sort. The device of `ordinal` must be current."""
    keys = key_type(dtype)
    outputs = output_shape(shape, k, dim)
    if 0 in outputs:
        return Plan(outputs, compact_strides(outputs))
    if not shape:
        shape, strides = (1,), None
    dim %= len(shape)
    rows, n, inner = math.prod(shape[:dim]), shape[dim], math.prod(shape[dim + 1 :])
    stride = row_stride(shape, strides, dim)
    fields = {
        "op": OPS.index("argsort" if k is None else "topk"),
        "dtype": keys.code,
        "rows": rows,
        "n": n,
        "inner": inner,
        "k": k or n,
        "descending": descending,
        "sorted": order == BY_KEY,
        "in_index_order": order == BY_INDEX,
        "indices_only": indices_only,
        "index_bytes": index_bytes,
        "has_lengths": has_lengths,
        "has_starts": has_starts,
        "stride": stride or n * inner,
        "out_stride": out_stride or (k or n) * inner,
    }
    problem = _native.pack_problem(fields)
    return Plan(
        outputs,
        compact_strides(outputs),
        problem,
        scratch_bytes=0 if ordinal == CPU else cuda_scratch_bytes(problem),
        copies_keys=stride is None,
        key_span=((rows - 1) * fields["stride"] + n * inner) * keys.bytes,
    )
