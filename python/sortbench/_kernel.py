"""Declares a function to be a kernel."""

import difflib
import functools
import inspect
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, ParamSpec, TypeVar

from . import _dtypes, _native

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# These are in the order of their constants in plugin.h.
OPS = ("sort", "pairs", "argsort", "topk")
NAN_RULES = ("largest", "smallest", "last", "bits", "undefined")
ZERO_RULES = ("equal", "signed")
TIE_RULES = ("stable", "any")

OUTPUTS = ("out_values", "out_indices", "out_payload")
ARRAYS = ("keys", "payload", "lengths", "starts", "offsets", *OUTPUTS)
SCALARS = tuple(_native.ARGUMENTS)


class Unsupported(Exception):
    """Raised by a kernel to refuse a case, which is no fault. The text says why."""


@dataclass(frozen=True)
class Declaration:
    name: str
    description: str
    ops: tuple[str, ...]
    arrays: str
    device: str
    dtypes: tuple[_dtypes.Dtype, ...]
    ties: str
    nans: str
    zeros: str
    flags: frozenset[str]
    alignment: int
    thresholds: tuple[int, ...]
    params: Mapping[str, int]
    wants: Mapping[str, bool]  # the function's arguments, and whether each has a default
    supports: Callable[..., object] | None
    supports_wants: tuple[str, ...]
    compile_seconds: float
    peer: str | None
    module: str  # where it was declared

    @property
    def is_flat(self) -> bool:
        """It needs `offsets`, so dense rows come to it as ragged ones do."""
        return not self.wants.get("offsets", True)


class Kernel(Generic[Arguments, Result]):
    """What `kernel` makes of a function. It can still be called as before."""

    def __init__(self, function: Callable[Arguments, Result], declaration: Declaration) -> None:
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.declaration = declaration

    @property
    def name(self) -> str:
        """As the program lists it, such as cpu/mine."""
        name = self.declaration.name
        return name if "/" in name else f"{self.declaration.device}/{name}"

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self.function(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<sortbench kernel {self.name}>"


# Told of each new kernel while a worker loads a file.
observers: list[Callable[[Kernel[..., Any]], None]] = []


def choose(what: str, typed: str, choices: Collection[str]) -> str:
    if typed in choices:
        return typed
    near = difflib.get_close_matches(str(typed), choices, 1)
    hint = f"did you mean {near[0]!r}?" if near else f"the choices are {', '.join(choices)}"
    raise ValueError(f"unknown {what} {typed!r}; {hint}")


def as_tuple(what: str, given: object) -> tuple[Any, ...]:
    items = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    if not items:
        raise ValueError(f"{what} is empty")
    return items


def choose_dtypes(given: object, arrays: str) -> tuple[_dtypes.Dtype, ...]:
    if given is None:
        has_bf16 = arrays in ("torch", "jax")
        return tuple(dtype for dtype in _dtypes.ALL if has_bf16 or dtype.name != "bf16")
    names = map(_dtypes.name_of, as_tuple("dtypes", given))
    return tuple(_dtypes.BY_NAME[choose("dtype", name, _dtypes.BY_NAME)] for name in names)


def named_arguments(function: Callable[..., object]) -> dict[str, object]:
    """Each argument's default, or Parameter.empty."""
    named = {}
    for name, argument in inspect.signature(function).parameters.items():
        if argument.kind == argument.POSITIONAL_ONLY:
            raise TypeError(f"arguments are passed by name, so {name!r} cannot be positional-only")
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            named[name] = argument.default
    return named


def find_wants(function: Callable[..., object], known: Collection[str]) -> dict[str, bool]:
    """An argument that sortbench does not know keeps its default, so it must have one."""
    wants = {}
    for name, default in named_arguments(function).items():
        has_default = default is not inspect.Parameter.empty
        if name in known or not has_default:
            wants[choose("argument", name, known)] = has_default
    return wants


def find_params(function: Callable[..., object], given: Mapping[str, int]) -> dict[str, int]:
    defaults = {
        name: default
        for name, default in named_arguments(function).items()
        if type(default) is int and name not in ARRAYS + SCALARS
    }
    for name, value in given.items():
        if name in ARRAYS + SCALARS:
            raise ValueError(f"the parameter {name!r} needs another name: a case has that one")
        if not isinstance(value, int):
            raise TypeError(f"the parameter {name!r} needs one integer as its default: {value!r}")
        if name not in named_arguments(function):
            raise ValueError(f"the function has no argument for the parameter {name!r}")
    return {**defaults, **given}


def check_declaration(declaration: Declaration) -> None:
    wants = declaration.wants
    if "keys" not in wants:
        raise ValueError(f"the kernel {declaration.name} needs an argument called `keys`")
    if len(declaration.ops) > 1 and "op" not in wants:
        raise ValueError("a kernel for several operations needs an argument called `op`")
    only_device = {"numpy": "cpu", "cupy": "cuda"}.get(declaration.arrays, declaration.device)
    if declaration.device != only_device:
        raise ValueError(f"{declaration.arrays} arrays need device={only_device!r}")
    if declaration.arrays == "jax" and wants.keys() & {*OUTPUTS, "stride", "out_stride"}:
        raise ValueError("JAX arrays are compact and immutable: no strides, and no out_ arrays")
    for name in ("inner", "lengths", "starts", "stride", "out_stride"):
        if declaration.is_flat and name in wants:
            raise ValueError(f"flat keys have no `{name}`: give `offsets` a default to take both")
    if any(not isinstance(value, int) or value < 1 for value in declaration.thresholds):
        raise ValueError("thresholds must be positive integers")


def kernel(
    *,
    op: str | Iterable[str],
    arrays: Literal["numpy", "torch", "cupy", "jax"] = "numpy",
    device: Literal["cpu", "cuda"] | None = None,
    dtypes: object = None,
    ties: Literal["stable", "any"] = "stable",
    nans: Literal["largest", "smallest", "last", "bits", "undefined"] = "largest",
    zeros: Literal["equal", "signed"] = "equal",
    name: str | None = None,
    params: Mapping[str, int] | None = None,
    supports: Callable[..., object] | None = None,
    thresholds: Iterable[int] = (),
    alignment: int = 0,
    in_place: bool = False,
    overwrites_input: bool = False,
    synchronises: bool = False,
    launches_often: bool = False,
    topk_unsorted: bool = False,
    one_thread: bool = False,
    compile_seconds: float | None = None,
    peer: str | None = None,
) -> Callable[[Callable[Arguments, Result]], Kernel[Arguments, Result]]:
    """Makes a function a kernel, which `sortbench verify --plugin FILE` and the rest can run.

    The function names the arguments that it wants, such as `keys`, `k` and `descending`. It fills
    `out_values` and `out_indices`, or returns its results. docs/python.md has every name.
    """
    flags = {
        "IN_PLACE": in_place,
        "OVERWRITES_INPUT": overwrites_input,
        "SYNCHRONISES": synchronises or arrays == "jax",
        "LAUNCHES_OFTEN": launches_often,
        "TOPK_UNSORTED": topk_unsorted,
        "ONE_THREAD": one_thread,
    }
    choose("arrays", arrays, ("numpy", "torch", "cupy", "jax"))
    usual_device, usual_compile_seconds = ("cpu", 20) if arrays == "numpy" else ("cuda", 300)

    def declare(function: Callable[Arguments, Result]) -> Kernel[Arguments, Result]:
        own = find_params(function, params or {})
        own_name = name or str(getattr(function, "__name__", "<lambda>"))
        if own_name == "<lambda>":
            raise ValueError("a kernel that is no named function needs name=")
        declaration = Declaration(
            name=own_name,
            description=(function.__doc__ or "").strip().partition("\n")[0],
            ops=tuple(choose("op", each, OPS) for each in as_tuple("op", op)),
            arrays=arrays,
            device=choose("device", device or usual_device, ("cpu", "cuda")),
            dtypes=choose_dtypes(dtypes, arrays),
            ties=choose("tie rule", ties, TIE_RULES),
            nans=choose("NaN rule", nans, NAN_RULES),
            zeros=choose("zero rule", zeros, ZERO_RULES),
            flags=frozenset(flag for flag, is_set in flags.items() if is_set),
            # JAX would copy memory that is less aligned.
            alignment=256 if arrays == "jax" else alignment,
            thresholds=tuple(thresholds),
            params=own,
            wants=find_wants(function, (*ARRAYS, *SCALARS, *own)),
            supports=supports,
            supports_wants=tuple(find_wants(supports, (*SCALARS, *own))) if supports else (),
            compile_seconds=usual_compile_seconds if compile_seconds is None else compile_seconds,
            peer=peer,
            module=sys._getframe(1).f_globals.get("__name__", ""),
        )
        check_declaration(declaration)
        made = Kernel(function, declaration)
        for observer in observers:
            observer(made)
        return made

    return declare
