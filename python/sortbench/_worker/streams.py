"""Keeps work on other CUDA streams inside the time, whichever thread or library queued it."""

import ctypes
import functools
from collections.abc import Callable

from .driver import check, driver

EVENT_WITHOUT_TIMING = 2


def can_join() -> bool:
    """Events of a whole context came with the driver of CUDA 12.5."""
    return hasattr(driver(), "cuCtxWaitEvent")


@functools.cache
def context_and_event() -> tuple[ctypes.c_void_p, ctypes.c_void_p]:
    context, event = ctypes.c_void_p(), ctypes.c_void_p()
    check(driver().cuCtxGetCurrent(ctypes.byref(context)))
    check(driver().cuEventCreate(ctypes.byref(event), EVENT_WITHOUT_TIMING))
    return context, event


def joined(call: Callable[[], object], stream: int) -> Callable[[], object]:
    """On the device, every stream waits for the start mark, and the end mark for every stream."""
    cuda, own = driver(), ctypes.c_void_p(stream)
    context, event = context_and_event()

    def call_and_join() -> object:
        check(cuda.cuEventRecord(event, own) or cuda.cuCtxWaitEvent(context, event))
        result = call()
        check(cuda.cuCtxRecordEvent(context, event) or cuda.cuStreamWaitEvent(own, event, 0))
        return result

    return call_and_join


def drained(call: Callable[[], object]) -> Callable[[], object]:
    """The same by waiting on the host, whose latency then counts.

    A failed wait means a lost context, which the backend finds and explains straight after.
    """
    wait_for_device = driver().cuCtxSynchronize

    def call_alone() -> object:
        wait_for_device()
        result = call()
        wait_for_device()
        return result

    return call_alone
