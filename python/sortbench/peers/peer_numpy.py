"""NumPy's sorts and selection, as kernels."""

from typing import Any

import sortbench
from sortbench._peers import ALL_OPS, describe_package, order_like_numpy


@sortbench.kernel(
    name="numpy", op=ALL_OPS, ties="any", one_thread=True, peer=describe_package("numpy", "NumPy")
)
def on_numpy(
    op: str,
    keys: Any,
    payload: Any,
    k: int,
    descending: bool,
    sorted: bool,
    indices_only: bool,
    inner: int,
) -> Any:
    """numpy.sort, argsort, and argpartition for top-k"""
    import numpy

    return order_like_numpy(numpy, op, keys, payload, k, descending, sorted, indices_only)
