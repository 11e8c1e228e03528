"""What the files in peers/ share. Every command lists them, so they import no framework early."""

import importlib.util
from pathlib import Path
from typing import Any

from ._kernel import OPS as ALL_OPS

__all__ = ["ALL_OPS", "DEVICES", "describe_package", "order_like_numpy"]

DEVICES = ("cpu", "cuda")


def describe_package(package: str, title: str) -> str | None:
    """Such as "NumPy 2.1.3", or None if it is not installed."""
    specification = importlib.util.find_spec(package)
    if not specification or not specification.origin:
        return None
    # CuPy's distributions have names such as cupy_cuda12x.
    folder = Path(specification.origin).parent.parent
    for pattern in (f"{package}-*.*-info", f"{package}_cuda*.*-info"):
        for record in folder.glob(pattern):
            return f"{title} {record.stem.split('-')[1]}"
    return title


def order_like_numpy(
    library: Any,
    op: str,
    keys: Any,
    payload: Any,
    k: int,
    descending: bool,
    is_sorted: bool,
    indices_only: bool,
) -> Any:
    """Such a library sorts only upwards, so a falling order is a reversed view."""
    step = -1 if descending else 1
    if op == "sort":
        return library.sort(keys, 1)[:, ::step]
    n = keys.shape[1]
    take = library.take_along_axis
    if 0 < k < n:
        indices = library.argpartition(keys, n - k if descending else k - 1, 1)[:, ::step][:, :k]
        if is_sorted:
            indices = take(indices, library.argsort(take(keys, indices, 1), 1)[:, ::step], 1)
    else:
        indices = library.argsort(keys, 1)[:, ::step][:, :k]
    if indices_only:
        return indices
    return take(keys, indices, 1), take(payload, indices, 1) if op == "pairs" else indices
