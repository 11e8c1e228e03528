"""A kernel bound to one case: its arguments, and the way of its results to the checker."""

import dataclasses
import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _dtypes
from .._kernel import OPS, OUTPUTS, Kernel
from . import _harness, streams
from .frameworks import framework_for
from .problem import scalars_of
from .views import DLPACK_CPU, DLPACK_CUDA, View, compact_strides, snapshot

LARGE_CASE_ITEMS = 1 << 24


def is_like_keys(name: str, problem: dict[str, int]) -> bool:
    """Whether `offsets` would divide that array into rows."""
    is_output = name.startswith("out_")
    return OPS[problem["op"]] != "topk" if is_output else name in ("keys", "payload")


def views_of(
    problem: dict[str, int], buffers: dict[str, tuple[int, int]], device: tuple[int, int]
) -> dict[str, View]:
    """The arrays that the case has, by the names of sb_call."""
    rows, inner = problem["rows"], problem["inner"]
    key_type = _dtypes.ALL[problem["dtype"]]

    def table(name: str, dtype: _dtypes.Dtype) -> View:
        if problem["ragged"] and is_like_keys(name, problem):
            return View(buffers[name][0], dtype, (problem["items"],), (1,), device)
        length, stride = ("k", "out_stride") if name.startswith("out_") else ("n", "stride")
        shape = (rows, problem[length], inner)[: 2 if inner == 1 else 3]
        strides = (problem[stride], *compact_strides(shape)[1:])
        return View(buffers[name][0], dtype, shape, strides, device)

    types = {"keys": key_type}
    if not problem["indices_only"]:
        types["out_keys"] = key_type
    if problem["payload_bytes"]:
        types["payload"] = types["out_payload"] = _dtypes.signed(problem["payload_bytes"])
    if problem["index_bytes"]:
        types["out_indices"] = _dtypes.signed(problem["index_bytes"])
    views = {name: table(name, dtype) for name, dtype in types.items()}
    for name in ("lengths", "starts"):
        if problem[f"has_{name}"]:
            views[name] = View(buffers[name][0], _dtypes.signed(4), (rows,), (1,), device)
    if problem["ragged"]:
        views["offsets"] = View(buffers["offsets"][0], _dtypes.signed(8), (rows + 1,), (1,), device)
    return views


def as_indices(bits: NDArray[Any], given: str, wanted: _dtypes.Dtype) -> NDArray[Any]:
    """An index that does not fit must stay wrong, and so does not wrap round."""
    indices: NDArray[Any] = bits.view(given)
    if not np.can_cast(given, wanted.long_name):
        limits = np.iinfo(wanted.long_name)
        least = max(limits.min, np.iinfo(given).min)
        indices = indices.clip(*np.array([least, limits.max], given))
    return indices.astype(wanted.long_name, copy=False).view(f"u{wanted.bytes}")


class Binding:
    """python/native/hooks.c reads `launch`, `fills`, `fills_only_indices` and `synchronises`."""

    def __init__(
        self,
        kernel: Kernel[..., Any],
        problem: dict[str, int],
        parameters: dict[str, int],
        buffers: dict[str, tuple[int, int]],
        stream: int | None,
        ordinal: int,
    ) -> None:
        declared = kernel.declaration
        self.kernel = kernel
        self.problem = problem
        self.buffers = buffers
        self.scalars = {**scalars_of(problem), **parameters}
        self.views = views_of(
            problem, buffers, (DLPACK_CPU if stream is None else DLPACK_CUDA, ordinal)
        )
        self.framework = framework_for(declared.arrays, stream, ordinal)
        widest = max(view.dtype.bytes for name, view in self.views.items() if "out_" not in name)
        self.framework.begin_case(problem["threads"], 8 if declared.is_flat else widest)

        in_place = "IN_PLACE" in declared.flags and self.scalars["op"] != "topk"
        self.fills = in_place or any(name in declared.wants for name in OUTPUTS)
        self.fills_only_indices = bool(
            problem["index_bytes"] and not in_place and "out_values" not in declared.wants
        )
        self.stream = stream
        self.synchronises = stream is not None and (
            declared.arrays == "jax" or not streams.can_join()
        )
        self.bind_arguments()

    def bind_arguments(self) -> None:
        declared = self.kernel.declaration
        self.arguments: dict[str, Any] = {
            name: self.scalars[name] if name in self.scalars else self.array(name, has_default)
            for name, has_default in declared.wants.items()
        }
        call = self.framework.awaiting(functools.partial(self.kernel.function, **self.arguments))
        if self.stream is not None:
            call = streams.drained(call) if self.synchronises else streams.joined(call, self.stream)
        self.launch = call

    def as_seen(self, name: str) -> View:
        """The array as the function takes it or returns it."""
        view = self.views[name]
        if self.kernel.declaration.is_flat and is_like_keys(name, self.problem):
            return dataclasses.replace(view, shape=(math.prod(view.shape),), strides=(1,))
        return view

    def array(self, name: str, has_default: bool) -> Any:
        if name == "out_values":
            name = "out_keys"
        elif name == "out_indices" and "out_payload" not in self.kernel.declaration.wants:
            name = "out_payload" if "out_payload" in self.views else name
        if name in self.views:
            return self.framework.view(self.as_seen(name))
        if name == "offsets" and not has_default:
            rows = np.arange(self.problem["rows"] + 1, dtype=np.int64)
            return self.framework.from_host(rows * self.problem["n"])
        if name in ("lengths", "starts") and not has_default:
            whole_row = min(self.problem["n"], 2**31 - 1) if name == "lengths" else 0
            return self.framework.from_host(np.full(self.problem["rows"], whole_row, np.int32))
        return None

    def name_results(self, result: object) -> dict[str, Any]:
        op = self.scalars["op"]
        second = "out_payload" if op == "pairs" else "out_indices"
        # The base class's own iterator, since a subclass's could do the work now.
        if isinstance(result, tuple):
            results = list(tuple.__iter__(result))
        else:
            results = list.copy(result) if isinstance(result, list) else [result]
        forms = {
            "sort": [["out_keys"], ["out_keys", "ignored"]],
            "pairs": [["out_keys", second]],
        }.get(str(op), [[second], ["out_keys", second]])
        for names in forms:
            if result is not None and len(names) == len(results):
                return dict(zip(names, results, strict=True))
        expected = {"sort": "the sorted keys", "pairs": "(keys, payload)"}.get(
            str(op), "(values, indices) or indices"
        )
        raise TypeError(
            f"it returned {'None' if result is None else f'{len(results)} results'}, but {op} must "
            f"fill its out_ arrays or return {expected}"
        )

    def take(self, name: str, array: Any) -> tuple[str, NDArray[Any]]:
        """Checks a result, and gives its dtype's name and a copy of its bits."""
        what = {"out_keys": "values", "out_payload": "payload", "out_indices": "indices"}[name]
        view = self.as_seen(name)
        array_type = type(self.arguments["keys"])
        if type(array) is not array_type:
            raise TypeError(
                f"its {what} are of type {type(array).__name__}, and must be a plain "
                f"{array_type.__name__}: anything else could put off its work until after the timer"
            )
        given = _dtypes.name_of(array.dtype)
        if name == "out_indices" and not given.startswith(("int", "uint")):
            raise TypeError(f"its indices must be integers, not {given}")
        if name != "out_indices" and given != view.dtype.long_name:
            raise TypeError(f"its {what} must be {view.dtype.long_name}, not {given}")
        if tuple(array.shape) != view.shape:
            raise ValueError(f"its {what} have the shape {tuple(array.shape)}, not {view.shape}")
        return given, snapshot(self.framework.bits_on_host(array)).reshape(self.views[name].shape)

    def collect(self, result: object) -> bool:
        """Brings returned results to the outputs. True if there were only indices."""
        results = self.name_results(result)
        taken = {name: self.take(name, results[name]) for name in results if name in self.views}
        for name, (given, bits) in taken.items():
            dtype = self.views[name].dtype
            self.place(name, as_indices(bits, given, dtype) if name == "out_indices" else bits)
        if self.kernel.declaration.arrays == "jax":
            self.bind_arguments()  # a JAX array remembers what it held when it was first read
        return "out_keys" not in results and not (self.fills and not self.fills_only_indices)

    def download(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        """A buffer's bytes, and its array within them."""
        image = np.empty(self.buffers[name][1], np.uint8)
        _harness.download(name, image.ctypes.data)
        view = self.views[name]
        size = view.dtype.bytes
        strides = [size * stride for stride in view.strides]
        return image, np.ndarray(view.shape, f"u{size}", image, strides=strides)

    def window(self) -> NDArray[np.bool_] | bool:
        """The cells that a sort may write."""
        if self.scalars["op"] == "topk" or not self.views.keys() & {"lengths", "starts", "offsets"}:
            return True
        if self.problem["ragged"]:
            offsets = self.download("offsets")[1]
            in_rows = np.zeros(self.problem["items"], np.bool_)
            in_rows[offsets[0] : offsets[-1]] = True
            return in_rows
        n = self.problem["n"]
        starts, lengths = (
            self.download(name)[1].view(np.int32).astype(np.int64)[:, None].clip(0, n)
            if name in self.views
            else usual
            for name, usual in (("starts", 0), ("lengths", n))
        )
        columns = np.arange(n)
        inside: NDArray[np.bool_] = (columns >= starts) & (columns < starts + lengths)
        return inside

    def place(self, name: str, bits: NDArray[Any]) -> None:
        if bits.size == 0:
            return
        window = self.window()
        if window is not True or bits.nbytes != self.buffers[name][1]:
            image, array = self.download(name)
            np.copyto(array, bits, where=window)
            bits = image
        _harness.upload(name, bits.ctypes.data)

    def release(self) -> None:
        del self.launch, self.arguments
        if self.problem["items"] >= LARGE_CASE_ITEMS:
            self.framework.end_large_case()
