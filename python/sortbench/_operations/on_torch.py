"""The operations on PyTorch tensors.

Each is also a custom operator, for gradients and torch.compile. A plain eager call goes round
that, since the dispatcher's way through Python costs more than a small kernel does.
"""

import dataclasses
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from .. import _native
from .arguments import check_topk_indices, key_type, output_shape
from .devices import CPU, Addresses, run_on_cpu
from .library import Library
from .plan import Plan

PLAIN_TYPES = {Tensor, torch.nn.Parameter}


def launch_on_cuda(ordinal: int, plan: Plan, addresses: Addresses) -> None:
    stream = torch._C._cuda_getCurrentRawStream(ordinal)
    size = plan.scratch_bytes
    # PyTorch reuses it only for later work on the same stream, so it may go at once.
    scratch = torch._C._cuda_cudaCachingAllocator_raw_alloc(size, stream) if size else 0
    try:
        _native.run_on_cuda(plan.problem, addresses, scratch, size, stream)
    finally:
        if scratch:
            torch._C._cuda_cudaCachingAllocator_raw_delete(scratch)


# Inductor's own allocators, which take half the time of new_empty.
ON_CPU = Library(
    kind=Tensor,
    int32=torch.int32,
    int64=torch.int64,
    address=Tensor.data_ptr,
    strides=Tensor.stride,
    compact=Tensor.contiguous,
    empty=torch._C._dynamo.guards._empty_strided_cpu,
    launch=lambda _, plan, addresses: run_on_cpu(plan.problem, addresses, torch.get_num_threads()),
)
ON_CUDA = dataclasses.replace(
    ON_CPU, empty=torch._C._dynamo.guards._empty_strided_cuda, launch=launch_on_cuda
)


def on_device(operation: Callable[..., Any], x: Tensor, *arguments: object) -> Any:
    """`operation` is a method of Library."""
    ordinal = x.get_device()
    if ordinal == CPU:
        return operation(ON_CPU, x, ordinal, *arguments)
    if ordinal == torch._C._cuda_getDevice():
        return operation(ON_CUDA, x, ordinal, *arguments)
    with torch.cuda.device(ordinal):
        return operation(ON_CUDA, x, ordinal, *arguments)


def define(name: str, schema: str, run: Callable[..., Any], describe: Callable[..., Any]) -> Any:
    operator = torch.library.custom_op(
        f"sortbench::{name}",
        lambda *arguments: on_device(run, *arguments),
        mutates_args=(),
        device_types=("cpu", "cuda"),
        schema=schema,
    )
    operator.register_fake(describe)
    return operator


def describe_order(x: Tensor, k: int | None, dim: int, *_: object) -> tuple[Tensor, Tensor]:
    shape = output_shape(x.shape, k, dim)
    return x.new_empty(shape), x.new_empty(shape, dtype=torch.int64)


def remember(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    ctx.shape, ctx.dim = inputs[0].shape, inputs[2]
    ctx.save_for_backward(output[1])


def backward(ctx: Any, gradient: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
    (indices,) = ctx.saved_tensors
    return gradient.new_zeros(ctx.shape).scatter(ctx.dim, indices, gradient), None, None, None, None


class EagerOrder(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    """The same gradient as the operator's, at a fraction of the host's time."""

    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> Any:
        output = on_device(Library.order, *inputs)
        remember(ctx, inputs, output)
        return output

    backward = staticmethod(backward)


# Past Function.apply, which only prepares for torch.func.
record_order = super(torch.autograd.Function, EagerOrder).apply

order_operator = define(
    "order",
    "(Tensor x, SymInt? k, int dim, bool descending, int order) -> (Tensor, Tensor)",
    Library.order,
    describe_order,
)
order_operator.register_autograd(backward, setup_context=remember)
argsort_operator = define(
    "argsort",
    "(Tensor x, int dim, bool descending) -> Tensor",
    Library.argsort,
    lambda x, *_: x.new_empty(x.shape, dtype=torch.int64),
)
indices_operator = define(
    "topk_indices",
    "(Tensor x, SymInt k, Tensor? lengths, Tensor? starts, bool descending, int order) -> Tensor",
    lambda library, x, ordinal, k, lengths, starts, descending, order: library.topk_indices(
        x, ordinal, k, lengths, starts, None, descending, order
    ),
    lambda x, k, *_: x.new_empty((*x.shape[:-1], k), dtype=torch.int32),
)


def is_transformed() -> bool:
    """Under torch.func, or forward-mode differentiation."""
    return bool(torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0)


def is_in_memory(tensor: Any) -> bool:
    """Whether its elements are just what lies at its address."""
    return (
        type(tensor) in PLAIN_TYPES
        and tensor.layout is torch.strided
        and not (tensor.is_nested or tensor.is_neg() or tensor._is_zerotensor())
    )


def is_plain(x: Tensor) -> bool:
    """Whether nothing is tracing or transforming this call, so the tensor's memory is all."""
    return (
        not torch.compiler.is_compiling()
        and is_in_memory(x)
        and (x.is_cuda or x.is_cpu)
        and not torch._C._len_torch_dispatch_stack()
        and not is_transformed()
        and not torch._C._is_tracing()
    )


def check_dense(name: str, tensor: object) -> None:
    if isinstance(tensor, Tensor) and (tensor.is_nested or tensor.layout != torch.strided):
        kind = "nested" if tensor.is_nested else tensor.layout
        raise TypeError(f"{name} must be a dense tensor, not {kind}")


def check_tensor(x: Tensor) -> None:
    key_type(x.dtype)
    check_dense("x", x)
    if x.device.type not in ("cpu", "cuda", "meta"):
        raise ValueError(f"x must be on the CPU or a CUDA device, not on {x.device}")


def order(x: Tensor, k: int | None, dim: int, descending: bool, order: int) -> Any:
    if is_plain(x):
        if x.requires_grad and torch.is_grad_enabled():
            return record_order(x, k, dim, descending, order)
        return on_device(Library.order, x, k, dim, descending, order)
    check_tensor(x)
    output_shape(x.shape, k, dim)
    if not torch.compiler.is_compiling() and is_transformed() and x.is_floating_point():
        # A custom operator's gradient serves only backward(), and gather's serves everything.
        _, indices = order_operator(x.detach(), k, dim, descending, order)
        return x.gather(dim, indices), indices
    return order_operator(x, k, dim, descending, order)


def argsort(x: Tensor, dim: int, descending: bool) -> Any:
    if is_plain(x):
        return on_device(Library.argsort, x, dim, descending)
    check_tensor(x)
    output_shape(x.shape, None, dim)
    return argsort_operator(x.detach(), dim, descending)


def topk_indices(
    x: Tensor, k: int, lengths: Any, starts: Any, out: Tensor | None, descending: bool, order: int
) -> Any:
    if (
        is_plain(x)
        and (lengths is None or is_in_memory(lengths))
        and (starts is None or is_in_memory(starts))
        and (out is None or is_in_memory(out))
    ):
        check_topk_indices(x, k, lengths, starts, out, ON_CPU)
        indices = on_device(Library.topk_indices, x, k, lengths, starts, out, descending, order)
    else:
        check_tensor(x)
        for name, tensor in ("lengths", lengths), ("starts", starts), ("out", out):
            check_dense(name, tensor)
        check_topk_indices(x, k, lengths, starts, out, ON_CPU)
        indices = indices_operator(x.detach(), k, lengths, starts, descending, order)
    if indices is out:
        # An earlier gather may have saved it for its gradient.
        torch.autograd.graph.increment_version(out)
    elif out is not None:
        return out.copy_(indices)
    return indices
