"""`run`, and NumPy arrays to bytes and back.

NumPy is imported on first use, since a process that only compiles should not wait for it.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _native
from ._builds import native_module
from ._compile import Compiled
from ._errors import ArgumentError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Local:
    """An argument that points to so many bytes of LDS."""

    nbytes: int


@dataclass(frozen=True, kw_only=True, eq=False)
class RunResult:
    """The outcome of a kernel that ran to its end. Buffers go by their place in `args`."""

    buffers: Mapping[int, NDArray[Any]]
    """What each holds now, in the type and shape that it was given in."""
    poison: Mapping[int, NDArray[np.bool_]]
    """Which of its elements are poison. Only IR has any."""
    executed: Mapping[str, int]
    """How often each mnemonic or opcode ran, once for each wave."""
    printed: str
    """What the kernel wrote with HIP's `printf`."""


def run(
    code: Compiled | bytes | str,
    kernel: str,
    args: Iterable[NDArray[Any] | np.generic | bytes | Local],
    *,
    grid: int | Sequence[int],
    workgroup: int | Sequence[int],
    dynamic_lds: int = 0,
    max_steps: int | None = None,
    rules: ModuleType | None = None,
) -> RunResult:
    """Runs a kernel on the CPU: IR in the interpreter, and machine code in the simulator.

    Args:
        code: A code object, or IR or assembly as text.
        args: An array is a buffer, which is copied and left as it is. A NumPy scalar or `bytes` is
            a value.
        grid: The number of work-items, in up to three dimensions.
        workgroup: The size of a workgroup, likewise.
        dynamic_lds: The bytes of the kernel's unsized LDS arrays.
        max_steps: Give up after so many steps; in the simulator, of one workgroup.
        rules: A module that declares ops or instructions of your own, which the code uses.

    Raises:
        ArgumentError, ParseError, FaultError, UndecidedError
    """
    import numpy as np

    if not isinstance(code, Compiled | bytes | str):
        raise TypeError(f"`code` must be Compiled, bytes or str, not {type(code).__name__}")
    args = list(args)
    launch: _native._Launch = {
        "kernel": kernel,
        "grid": _sizes("grid", grid),
        "workgroup": _sizes("workgroup", workgroup),
        "args": [_encode(index, arg) for index, arg in enumerate(args)],
        "dynamic_lds": _count("dynamic_lds", dynamic_lds),
        "max_steps": None if max_steps is None else _count("max_steps", max_steps, bits=64),
    }
    file = bytes(code) if isinstance(code, Compiled) else code
    outcome: _native._Outcome = native_module(rules).run(file, launch)
    buffers, poison = {}, {}
    for index, (arg, after) in enumerate(zip(args, outcome["args"], strict=True)):
        if after is not None and isinstance(arg, np.ndarray):
            data = np.frombuffer(after["data"], arg.dtype.newbyteorder("<"))
            buffers[index] = data.reshape(arg.shape).astype(arg.dtype)
            marks = np.frombuffer(after["poison"], np.bool_).reshape(*arg.shape, arg.itemsize)
            poison[index] = np.asarray(marks.any(axis=-1))
    return RunResult(
        buffers=buffers, poison=poison, executed=outcome["executed"], printed=outcome["printed"]
    )


def _encode(index: int, arg: object) -> _native._Argument:
    import numpy as np

    if isinstance(arg, Local):
        return {"local": _count(f"args[{index}]", arg.nbytes)}
    if isinstance(arg, bytes):
        return {"value": arg}
    if not isinstance(arg, np.ndarray | np.generic):
        raise TypeError(
            f"args[{index}] is of type {type(arg).__name__}: give a NumPy array, a NumPy scalar "
            "such as np.int32(1), bytes, or eggfold.Local"
        )
    if arg.dtype.hasobject or arg.dtype.itemsize == 0:
        raise TypeError(f"args[{index}] has the type {arg.dtype}, whose elements are not bytes")
    data = np.asarray(arg).astype(arg.dtype.newbyteorder("<"), copy=False).tobytes()
    return {"buffer": data} if isinstance(arg, np.ndarray) else {"value": data}


def _sizes(name: str, given: int | Sequence[int]) -> list[int]:
    sizes = list(given) if isinstance(given, Iterable) else [given]
    if not 1 <= len(sizes) <= 3:
        raise ArgumentError(f"`{name}` has {len(sizes)} dimensions, and not 1, 2 or 3")
    return [_count(name, size) for size in sizes] + [1] * (3 - len(sizes))


def _count(name: str, given: SupportsIndex, *, bits: int = 32) -> int:
    count = operator.index(given)
    if not 0 <= count < 1 << bits:
        raise ArgumentError(f"`{name}` cannot be {count}")
    return count
