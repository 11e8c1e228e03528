"""Memory that something else owns, as NumPy's array interface and as DLPack."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._dtypes import Dtype
from . import _harness
from .driver import download

DLPACK_CPU, DLPACK_CUDA = 1, 2


@dataclass(frozen=True)
class View:
    address: int
    dtype: Dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in elements
    device: tuple[int, int] = (DLPACK_CPU, 0)

    @property
    def is_empty(self) -> bool:
        return math.prod(self.shape) == 0

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device

    def __dlpack__(self, **_: object) -> object:
        """No stream need wait, since the harness has finished with the memory."""
        return _harness.dlpack(
            self.address, *self.device, self.dtype.code, self.shape, self.strides
        )

    def bits(self) -> NDArray[Any]:
        """As unsigned integers: a view of host memory, or a copy of a device's."""
        size = self.dtype.bytes
        if self.is_empty:
            return np.empty(self.shape, f"u{size}")
        strides = [size * stride for stride in self.strides]
        if self.device[0] == DLPACK_CPU:
            # NumPy would make a DLPack view read-only.
            return np.asarray(Interface(self.address, size, self.shape, strides))
        reaches = [(extent - 1) * step for extent, step in zip(self.shape, strides, strict=True)]
        below = sum(-reach for reach in reaches if reach < 0)
        memory = download(self.address - below, sum(map(abs, reaches)) + size)
        return np.ndarray(self.shape, f"u{size}", memory, below, strides)


class Interface:
    def __init__(self, address: int, size: int, shape: tuple[int, ...], strides: list[int]) -> None:
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "typestr": f"=u{size}",
            "shape": shape,
            "strides": tuple(strides),
        }


def compact_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[place + 1 :]) for place in range(len(shape)))


def snapshot(bits: NDArray[Any]) -> NDArray[Any]:
    """A copy that keeps the interpreter's lock, so no other thread can finish the work first."""
    return np.frombuffer(bits.data.tobytes(), bits.dtype).reshape(bits.shape)
