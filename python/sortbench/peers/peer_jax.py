"""JAX's sort and top-k, as kernels."""

import functools
from typing import Any

import sortbench
from sortbench._peers import DEVICES, describe_package

LIBRARY = describe_package("jax", "JAX")


@functools.cache
def compiled_sort(op: str, descending: bool, indices_only: bool) -> Any:
    import jax.numpy as jnp
    from jax import jit

    def sort(keys: Any, payload: Any) -> Any:
        if op == "sort":
            return jnp.sort(keys, 1, descending=descending)
        indices = jnp.argsort(keys, 1, descending=descending)
        if indices_only:
            return indices
        values = jnp.take_along_axis(keys, indices, 1)
        return values, jnp.take_along_axis(payload, indices, 1) if op == "pairs" else indices

    return jit(sort)


@functools.cache
def compiled_topk() -> Any:
    import jax

    return jax.jit(jax.lax.top_k, static_argnums=1)


def sort(op: str, keys: Any, payload: Any, descending: bool, inner: int, indices_only: bool) -> Any:
    """jax.numpy.sort and argsort, under jit"""
    return compiled_sort(op, descending, indices_only)(keys, payload)


def topk(keys: Any, k: int) -> Any:
    """jax.lax.top_k, under jit"""
    return compiled_topk()(keys, k)


for device in DEVICES if LIBRARY else ():
    shared: dict[str, Any] = {"arrays": "jax", "device": device, "peer": LIBRARY}
    sortbench.kernel(name="jax-sort", op=["sort", "pairs", "argsort"], **shared)(sort)
    sortbench.kernel(name="jax-topk", op="topk", nans="bits", zeros="signed", **shared)(topk)
