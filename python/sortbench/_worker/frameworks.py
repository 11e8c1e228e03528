"""What differs between NumPy, PyTorch, CuPy and JAX."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _dtypes
from .._kernel import Unsupported
from .views import DLPACK_CPU, DLPACK_CUDA, View


class NumPy:
    """Also says what the others must do."""

    def __init__(self, stream: int | None, ordinal: int) -> None:
        """`stream` is None on the CPU."""

    def begin_case(self, threads: int, widest_bytes: int) -> None:
        pass

    def end_large_case(self) -> None:
        """Gives cached device memory back, since the harness may need it."""

    def view(self, view: View) -> Any:
        if view.dtype.name == "bf16":
            importlib.import_module("ml_dtypes")  # which teaches NumPy the name
        return view.bits().view(view.dtype.long_name)

    def from_host(self, array: NDArray[Any]) -> Any:
        return array

    def bits_on_host(self, array: Any) -> NDArray[Any]:
        bits: NDArray[Any] = array.view(f"u{array.itemsize}")
        return bits

    def awaiting(self, call: Callable[[], object]) -> Callable[[], object]:
        return call


class Torch(NumPy):
    def __init__(self, stream: int | None, ordinal: int) -> None:
        self.torch = torch = importlib.import_module("torch")
        self.device = torch.device("cpu") if stream is None else torch.device("cuda", ordinal)
        if stream is not None and not torch.cuda.is_available():
            raise Unsupported(f"PyTorch {torch.__version__} cannot use CUDA here")
        self.stream = None if stream is None else torch.cuda.ExternalStream(stream, self.device)

    def begin_case(self, threads: int, widest_bytes: int) -> None:
        if self.stream is None:
            self.torch.set_num_threads(threads)
        else:
            self.torch.cuda.set_device(self.device)
            self.torch.cuda.set_stream(self.stream)

    def end_large_case(self) -> None:
        self.torch.cuda.empty_cache()

    def view(self, view: View) -> Any:
        if view.is_empty:
            dtype = getattr(self.torch, view.dtype.long_name)
            return self.torch.empty(view.shape, dtype=dtype, device=self.device)
        return self.torch.from_dlpack(view.__dlpack__())

    def from_host(self, array: NDArray[Any]) -> Any:
        return self.torch.from_numpy(array).to(self.device)

    def bits_on_host(self, array: Any) -> NDArray[Any]:
        if array.device != self.device:
            raise TypeError(f"it returned a tensor on {array.device}, not on {self.device}")
        if array.is_neg() or array.layout != self.torch.strided:
            raise TypeError("it returned a tensor whose values are still to be worked out")
        dtype = _dtypes.BY_NAME[_dtypes.name_of(array.dtype)]
        device = (DLPACK_CPU if self.stream is None else DLPACK_CUDA, 0)
        return View(array.data_ptr(), dtype, tuple(array.shape), array.stride(), device).bits()


class CuPy(NumPy):
    def __init__(self, stream: int | None, ordinal: int) -> None:
        self.cupy = importlib.import_module("cupy")
        self.cupy.cuda.Device(ordinal).use()
        self.stream = self.cupy.cuda.ExternalStream(stream, ordinal)

    def begin_case(self, threads: int, widest_bytes: int) -> None:
        self.stream.use()

    def end_large_case(self) -> None:
        self.cupy.get_default_memory_pool().free_all_blocks()

    def view(self, view: View) -> Any:
        if view.is_empty:
            return self.cupy.empty(view.shape, view.dtype.long_name)
        return self.cupy.from_dlpack(view)

    def from_host(self, array: NDArray[Any]) -> Any:
        return self.cupy.asarray(array)

    def bits_on_host(self, array: Any) -> NDArray[Any]:
        strides = tuple(stride // array.itemsize for stride in array.strides)
        dtype = _dtypes.BY_NAME[array.dtype.name]
        return View(array.data.ptr, dtype, array.shape, strides, (DLPACK_CUDA, 0)).bits()


class Jax(NumPy):
    def __init__(self, stream: int | None, ordinal: int) -> None:
        self.jax = importlib.import_module("jax")
        self.had_wide_types = self.jax.config.jax_enable_x64
        try:
            self.device = self.jax.devices("cpu" if stream is None else "cuda")[ordinal]
        except RuntimeError as error:
            raise Unsupported(f"JAX cannot use this device: {error}") from error

    def begin_case(self, threads: int, widest_bytes: int) -> None:
        # Without it JAX would narrow the keys.
        self.jax.config.update("jax_enable_x64", self.had_wide_types or widest_bytes == 8)
        self.jax.config.update("jax_default_device", self.device)

    def view(self, view: View) -> Any:
        if view.is_empty:
            return self.jax.numpy.zeros(view.shape, view.dtype.long_name)
        array = self.jax.dlpack.from_dlpack(view)
        if array.unsafe_buffer_pointer() != view.address:
            raise Unsupported("JAX would copy this buffer, and miss its changes")
        return array

    def from_host(self, array: NDArray[Any]) -> Any:
        return self.jax.device_put(array, self.device)

    def bits_on_host(self, array: Any) -> NDArray[Any]:
        return super().bits_on_host(np.asarray(array))

    def awaiting(self, call: Callable[[], object]) -> Callable[[], object]:
        wait = self.jax.block_until_ready
        return lambda: wait(call())


@functools.cache
def framework_for(arrays: str, stream: int | None, ordinal: int) -> NumPy:
    return {"numpy": NumPy, "torch": Torch, "cupy": CuPy, "jax": Jax}[arrays](stream, ordinal)
