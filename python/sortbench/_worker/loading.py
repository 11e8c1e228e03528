"""Imports a plugin's file, and describes its kernels to the harness."""

import contextlib
import functools
import importlib
import importlib.util
import math
import operator
import os
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from .. import _kernel
from .._installation import PREFIX
from .._kernel import Kernel, Unsupported
from .._verify import EnoughLoaded
from . import _harness
from .fork_server import origin_of
from .problem import scalars_of

# Slow to import, and they leave the GPU's driver alone until they are used.
IMPORTED_BEFORE_FORK = ("numpy", "torch", "triton", "jax")
FRAMEWORKS = (*IMPORTED_BEFORE_FORK, "cupy")
LONGEST_MESSAGE_BYTES = 3000


def bits_of(names: Iterable[str]) -> int:
    return functools.reduce(operator.or_, (_harness.CONSTANTS[f"SB_{name}"] for name in names), 0)


def capabilities_of(wants: dict[str, bool]) -> int:
    """A function asks by naming. The worker itself can place or drop results that are returned."""
    takes = {
        "LENGTHS": "lengths" in wants,
        "STARTS": "starts" in wants,
        "STRIDE": "stride" in wants,
        "OUT_STRIDE": "out_stride" in wants or not wants.keys() & set(_kernel.OUTPUTS),
        "INDICES_ONLY": wants.get("out_values", True),
        "INDEX_ORDER": "in_index_order" in wants,
        "BIT_RANGE": "begin_bit" in wants and "end_bit" in wants,
    }
    return bits_of(f"TAKES_{name}" for name, is_taken in takes.items() if is_taken)


class Offer:
    """One kernel, in the terms of sb_kernel. python/native/tables.c reads these attributes."""

    def __init__(self, kernel: Kernel[..., Any]) -> None:
        declared = kernel.declaration
        wants = dict(declared.wants)
        self.kernel = kernel
        self.name = declared.name
        self.backend = declared.device
        self.description = declared.description or f"A Python function on {declared.arrays} arrays"
        self.library = declared.peer or ""
        self.flags = bits_of(["KERNEL_PEER"] if declared.peer else [])
        self.nan_rule = _kernel.NAN_RULES.index(declared.nans)
        self.zero_rule = _kernel.ZERO_RULES.index(declared.zeros)
        self.tie_rule = _kernel.TIE_RULES.index(declared.ties)
        self.trait_flags = bits_of(declared.flags)
        self.alignment = declared.alignment
        self.capabilities = capabilities_of(wants)
        self.thresholds = declared.thresholds
        self.parameters = tuple(declared.params.items())
        self.compile_seconds = math.ceil(declared.compile_seconds)

        self.ops = sum({1 << _kernel.OPS.index(op) for op in declared.ops})
        self.dtypes = sum({1 << dtype.code for dtype in declared.dtypes})
        self.knows_direction = "descending" in wants
        self.knows_k = bool(wants.keys() & {"k", *_kernel.OUTPUTS})
        self.knows_payload = "payload" in wants
        self.knows_inner = "inner" in wants
        self.knows_offsets = "offsets" in wants
        self.has_predicate = declared.supports is not None

    def supports(self, problem: dict[str, int], parameters: dict[str, int]) -> None:
        declared = self.kernel.declaration
        known = {**scalars_of(problem), **parameters}
        assert declared.supports
        if not declared.supports(**{name: known[name] for name in declared.supports_wants}):
            raise Unsupported("its `supports` refuses this case")

    def prepare(self, *case: Any) -> object:
        from .binding import Binding  # which needs NumPy, unlike listing the kernels

        return Binding(self.kernel, *case)


def module_name_for(path: Path) -> str:
    """Puts the file's neighbours within reach, as running it would, and imports its package."""
    root = path.parent
    while root != PREFIX and root.name.isidentifier() and (root / "__init__.py").is_file():
        root = root.parent
    package = ".".join(path.parent.relative_to(root).parts)
    if root.parent != PREFIX and str(root) not in sys.path:
        sys.path.insert(0, str(root))
    if package:
        importlib.import_module(package)
        return package if path.stem == "__init__" else f"{package}.{path.stem}"
    name = path.stem.replace(".", "_")
    while origin_of(name) not in (None, str(path)):
        name += "_"
    return name


def import_file(path: Path) -> ModuleType:
    name = module_name_for(path)
    if name in sys.modules:
        return sys.modules[name]
    specification = importlib.util.spec_from_file_location(name, path)
    assert specification
    module = sys.modules[name] = importlib.util.module_from_spec(specification)
    try:
        # Not from cached bytecode, which misses an edit within the second that keeps the size.
        with contextlib.suppress(EnoughLoaded):
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


class Loader:
    """What the harness asks of the interpreter, apart from a kernel's own hooks."""

    def __init__(self, report: Callable[[str, dict[str, str | None] | None], None]) -> None:
        self.report = report
        self.declared: list[Kernel[..., Any]] = []
        self.in_use: dict[str, set[str]] = {}

    def load(self, path: str) -> list[Offer]:
        sys.argv = [path]
        _kernel.observers.append(self.declared.append)
        try:
            module = import_file(Path(path))
        finally:
            _kernel.observers.clear()
        own = [each for each in self.declared if each.declaration.module == module.__name__]
        imported = [each for each in vars(module).values() if isinstance(each, Kernel)]
        kernels = own or list(dict.fromkeys(imported))

        needed = {"numpy", *(each.declaration.arrays for each in kernels), *sys.modules}
        self.in_use[path] = needed.intersection(FRAMEWORKS)
        origins = {name: origin_of(name) for name in IMPORTED_BEFORE_FORK if name in needed}
        # A variable that the file sets for a framework must be set before that is imported.
        self.report(path, None if b"environ" in Path(path).read_bytes() else origins)
        return [Offer(each) for each in kernels]

    def sources(self, path: str) -> bytes:
        """The files whose change makes this another plugin, each followed by a NUL."""
        roots = (sys.prefix, sys.base_prefix)
        files = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
        own = {file for file in files if isinstance(file, str) and not file.startswith(roots)}
        beside = {file for file in own if file.startswith(os.path.dirname(path) + os.sep)}
        frameworks = {origin_of(name) or "" for name in self.in_use[path]}
        versions = {os.path.join(os.path.dirname(file), "version.py") for file in frameworks}
        return b"".join(
            os.fsencode(file) + b"\0" for file in sorted({path} | beside | frameworks | versions)
        )

    @staticmethod
    def explain(error: BaseException) -> tuple[int, bytes]:
        """The status that an exception amounts to, and its message."""
        if isinstance(error, Unsupported):
            status, text = "UNSUPPORTED", str(error) or "it raised Unsupported"
        elif is_out_of_memory(error):
            status, text = "OUT_OF_MEMORY", f"{type(error).__name__}: {error}"
        else:
            status, text = "ERROR", describe(error)
        return bits_of([status]), shorten(text.encode(errors="replace"))


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError"


def describe(error: BaseException) -> str:
    """One line that says what was raised, and then the traceback without sortbench's frames."""
    summary = traceback.TracebackException.from_exception(error)
    hidden = (str(PREFIX / "_"), "<frozen importlib")
    summary.stack[:] = [frame for frame in summary.stack if not frame.filename.startswith(hidden)]
    headline = f"{type(error).__name__}: {error}".strip()
    if not summary.stack and not isinstance(error, SyntaxError):
        return headline
    return "\n".join([headline.partition("\n")[0], "".join(summary.format()).rstrip()])


def shorten(text: bytes) -> bytes:
    if len(text) > LONGEST_MESSAGE_BYTES:
        half = LONGEST_MESSAGE_BYTES // 2
        text = (text[:half] + b"\n[...]\n" + text[-half:]).decode(errors="ignore").encode()
    return text.replace(b"\0", b"?")
