"""An sb_problem, in the terms that a Python kernel sees."""

from .. import _dtypes
from .._kernel import OPS, SCALARS


def scalars_of(problem: dict[str, int]) -> dict[str, object]:
    names = {"op": OPS[problem["op"]], "dtype": _dtypes.ALL[problem["dtype"]].name}
    return {name: names.get(name, problem[name]) for name in SCALARS}
