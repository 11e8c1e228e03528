"""CuPy's sorts and selection, as kernels."""

from typing import Any

import sortbench
from sortbench._peers import ALL_OPS, describe_package, order_like_numpy

LIBRARY = describe_package("cupy", "CuPy")


def on_cupy(
    op: str, keys: Any, payload: Any, k: int, descending: bool, sorted: bool, indices_only: bool
) -> Any:
    """cupy.sort, argsort, and argpartition for top-k"""
    import cupy

    return order_like_numpy(cupy, op, keys, payload, k, descending, sorted, indices_only)


if LIBRARY:
    sortbench.kernel(
        name="cupy", op=ALL_OPS, arrays="cupy", ties="any", synchronises=True, peer=LIBRARY
    )(on_cupy)
