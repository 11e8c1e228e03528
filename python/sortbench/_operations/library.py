"""The operations on the arrays of any library, with nothing recorded for gradients."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .arguments import BY_KEY
from .devices import Addresses
from .plan import Extents, Plan, compact_strides, make_plan, row_stride


@dataclass(frozen=True, slots=True)
class Library:
    """A library's arrays on one kind of device. `ordinal` is always of the current device."""

    kind: type
    int32: object
    int64: object
    address: Callable[[Any], int]
    strides: Callable[[Any], Extents | None]  # in elements; None if kernels cannot use the memory
    compact: Callable[[Any], Any]  # the array, or a C-ordered copy that kernels can use
    empty: Callable[[Extents, Extents, Any], Any]  # (shape, compact strides, dtype)
    launch: Callable[[int, Plan, Addresses], None]

    def order(
        self, x: Any, ordinal: int, k: int | None, dim: int, descending: bool, order: int
    ) -> tuple[Any, Any]:
        plan = make_plan(
            x.shape, self.strides(x), x.dtype, ordinal, k, dim, descending, order, False
        )
        keys = self.compact(x) if plan.copies_keys else x
        values = self.empty(plan.shape, plan.strides, keys.dtype)
        indices = self.empty(plan.shape, plan.strides, self.int64)
        if plan.problem:
            address = self.address
            self.launch(ordinal, plan, (address(keys), address(values), address(indices), 0, 0))
        return values, indices

    def argsort(self, x: Any, ordinal: int, dim: int, descending: bool) -> Any:
        plan = make_plan(
            x.shape, self.strides(x), x.dtype, ordinal, None, dim, descending, BY_KEY, True
        )
        keys = self.compact(x) if plan.copies_keys else x
        indices = self.empty(plan.shape, plan.strides, self.int64)
        if plan.problem:
            self.launch(ordinal, plan, (self.address(keys), 0, self.address(indices), 0, 0))
        return indices

    def topk_indices(
        self,
        x: Any,
        ordinal: int,
        k: int,
        lengths: Any,
        starts: Any,
        out: Any,
        descending: bool,
        order: int,
    ) -> Any:
        """Writes straight into `out` if it can, and else gives new indices."""
        shape = tuple(x.shape)
        n, outputs = shape[-1], (*shape[:-1], k)
        out_stride = None if out is None else row_stride(outputs, self.strides(out), len(shape) - 1)
        plan = make_plan(
            *(shape, self.strides(x), x.dtype, ordinal, min(k, n), -1, descending, order, True, 4),
            *(lengths is not None, starts is not None, out_stride or k),
        )
        keys = self.compact(x) if plan.copies_keys else x
        lengths = None if lengths is None else self.compact(lengths)
        starts = None if starts is None else self.compact(starts)
        keys_at = self.address(keys)
        lengths_at = 0 if lengths is None else self.address(lengths)
        starts_at = 0 if starts is None else self.address(starts)

        if out_stride is None:
            if out is not None and repeats_elements(outputs, self.strides(out)):
                raise ValueError("out is expanded or broadcast, so its elements share memory")
            out = self.empty(outputs, compact_strides(outputs), self.int32)
        else:
            rows = math.prod(shape[:-1])
            first = self.address(out)
            end = first + 4 * ((rows - 1) * out_stride + k)
            for start, size in (
                (keys_at, plan.key_span),
                (lengths_at, 4 * rows),
                (starts_at, 4 * rows),
            ):
                if 0 < start < end and first < start + size:  # it would overwrite an input
                    return self.topk_indices(
                        x, ordinal, k, lengths, starts, None, descending, order
                    )
        if k > n:
            out[..., n:] = -1
        if plan.problem:
            self.launch(ordinal, plan, (keys_at, 0, self.address(out), lengths_at, starts_at))
        return out


def repeats_elements(shape: Extents, strides: Extents | None) -> bool:
    steps = zip(shape, strides, strict=True) if strides and 0 not in shape else ()
    return any(extent > 1 and step == 0 for extent, step in steps)


def strides_in_elements(array: Any, address: int) -> Extents | None:
    """For NumPy and CuPy, which count bytes, and whose elements may be out of line."""
    size = array.itemsize or 1
    if address % size or any(stride % size for stride in array.strides):
        return None
    return tuple(stride // size for stride in array.strides)
