"""Forks a worker for each request, so that a command imports PyTorch and the like only once.

It never runs a plugin's code and opens no device, since a GPU context does not survive a fork.
The first worker to load a plugin says which frameworks it needs, and the server imports those.
"""

import contextlib
import gc
import importlib
import importlib.util
import json
import os
import signal
import socket
import struct
import sys
import time
import traceback
import warnings
from typing import NoReturn

CHANNEL = 3  # SB_WORKER_CHANNEL, for the server and for each worker
LONGEST_MESSAGE = 1 << 16
LONGEST_SWITCH_SECONDS = 1000


class Needs:
    """The frameworks of each plugin, as workers have reported them."""

    def __init__(self) -> None:
        self.inbox, self.outbox = socket.socketpair(type=socket.SOCK_DGRAM)
        self.inbox.setblocking(False)
        self.outbox.setblocking(False)
        self.of_plugin: dict[str, list[str]] = {}
        self.may_import = True

    def report(self, path: str, origins: dict[str, str | None] | None) -> None:
        """In a worker. None means that the plugin must do its own importing."""
        if path not in self.of_plugin:
            with contextlib.suppress(OSError):
                self.outbox.send(json.dumps([path, origins]).encode())

    def import_for(self, path: str) -> None:
        with contextlib.suppress(BlockingIOError):
            while True:
                plugin, origins = json.loads(self.inbox.recv(LONGEST_MESSAGE))
                self.of_plugin[plugin] = list(origins or ())
                self.may_import &= origins is not None and all(
                    origin_of(name) == origin for name, origin in origins.items()
                )
        for name in self.of_plugin.get(path, ()) if self.may_import else ():
            # A worker meets the same error, and can say which plugin it belongs to.
            with contextlib.suppress(Exception):
                importlib.import_module(name)
        gc.freeze()


def origin_of(name: str) -> str | None:
    if name in sys.modules:
        return getattr(sys.modules[name], "__file__", None)
    specification = importlib.util.find_spec(name)
    return specification.origin if specification else None


def work(channel: int, program_id: str, needs: Needs, forker_id: int) -> NoReturn:
    code = 1
    try:
        os.dup2(channel, CHANNEL)
        os.close(channel)
        while os.getppid() == forker_id:
            time.sleep(0.0002)
        # A kernel's threads then get the interpreter's lock only while the kernel gives it up.
        sys.setswitchinterval(LONGEST_SWITCH_SECONDS)
        from .._operations import devices
        from . import _harness, loading

        devices.is_forked = False  # the server has started no threads of OpenMP

        code = _harness.serve(program_id, loading.Loader(needs.report))
    except BaseException:
        traceback.print_exc()
    finally:
        # The device is closed by now, and frameworks would still use it as they shut down.
        os._exit(code)


def fork_worker(channel: int, program_id: str, needs: Needs) -> bytes:
    """Forks twice, so that the program adopts the worker. Gives the worker's id, packed."""
    reader, writer = os.pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about the idle threads of a BLAS
        forker_id = os.fork()
    if forker_id == 0:
        try:
            forker_id = os.getpid()
            worker_id = os.fork()
            if worker_id == 0:
                os.close(reader)
                os.close(writer)
                work(channel, program_id, needs, forker_id)
            os.setpgid(worker_id, worker_id)
            os.write(writer, struct.pack("i", worker_id))
        finally:
            os._exit(0)
    os.close(writer)
    os.waitpid(forker_id, 0)
    with open(reader, "rb", buffering=0) as pipe:
        return pipe.read(4)


def serve(program_id: str) -> NoReturn:
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    # JAX would take most of the device's memory, in every worker.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    requests = socket.socket(fileno=CHANNEL)
    needs = Needs()
    with contextlib.suppress(ConnectionError):
        while True:
            path, channels, _, _ = socket.recv_fds(requests, LONGEST_MESSAGE, 1)
            if not channels:
                break
            needs.import_for(os.fsdecode(path))
            requests.send(fork_worker(channels[0], program_id, needs))
            os.close(channels[0])
    os._exit(0)
