"""`compile` and `optimize`."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Literal, NamedTuple, cast

from . import _native
from ._builds import native_module

OptLevel = Literal[1, 2, 3]


class Rewriting(NamedTuple):
    opt_level: OptLevel = 2
    disable_rules: tuple[str, ...] = ()
    only_rules: tuple[str, ...] = ()


class Options(NamedTuple):
    """All that a compiler depends on, beside its build."""

    mcpu: str
    mattr: str = ""
    filetype: str = "hsaco"
    code_object_version: int = 6
    fast_math: tuple[str, ...] = ()
    keeps_assembly: bool = True
    rewriting: Rewriting = Rewriting()


@dataclass(frozen=True, kw_only=True)
class Resources:
    """What one function needs of the chip."""

    vgprs: int
    """Vector registers, with the accumulator registers."""
    sgprs: int
    """Scalar registers, with the special ones that come from the same file."""
    scratch_bytes: int
    """The scratch memory of one work-item."""
    lds_bytes: int
    """The LDS that it allocates itself."""
    occupancy: int
    """How many of its waves fit on one SIMD."""
    limited_by: Literal["chip", "vgprs", "sgprs", "lds"]
    """What keeps more from fitting."""


@dataclass(frozen=True, kw_only=True)
class Compiled:
    """A compiled module. `bytes(...)` of it is the ELF file."""

    assembly: str = field(repr=False)
    resources: Mapping[str, Resources] = field(hash=False)
    """By the name of each function."""
    _file: bytes = field(repr=False)

    def __bytes__(self) -> bytes:
        return self._file


def compile(
    ir: str,
    mcpu: str,
    *,
    mattr: str = "",
    opt_level: OptLevel = 2,
    filetype: Literal["hsaco", "obj"] = "hsaco",
    code_object_version: Literal[4, 5, 6] = 6,
    fast_math: Iterable[Literal["contract", "nsz"]] = (),
    disable_rules: Iterable[str] = (),
    only_rules: Iterable[str] = (),
    rules: ModuleType | None = None,
) -> Compiled:
    """Compiles LLVM IR for a chip, such as "gfx1100".

    Args:
        mattr: Target features, such as "+wavefrontsize64,+cumode".
        opt_level: How much time to trade for better code.
        filetype: A code object for a runtime to load, or an object for a linker.
        code_object_version: The version of HSA's conventions, unless the IR has a flag for it.
        fast_math: Flags that every float op gets.
        disable_rules: Globs of the rules to turn off.
        only_rules: Globs of the only combines to keep on.
        rules: A module that was built with rules of your own.

    Raises:
        ArgumentError, ParseError, CompileError
    """
    rewriting = Rewriting(opt_level, _words(disable_rules), _words(only_rules))
    options = Options(
        mcpu, mattr, filetype, code_object_version, _words(fast_math), rewriting=rewriting
    )
    return compile_with(native_module(rules), options, ir)


def compile_with(native: ModuleType, options: Options, ir: str) -> Compiled:
    result = _compiler(native, options).compile(ir)
    resources = {name: Resources(**figures) for name, figures in result["resources"]}
    return Compiled(assembly=result["assembly"], resources=resources, _file=result["file"])


def optimize(
    ir: str,
    *,
    opt_level: OptLevel = 2,
    disable_rules: Iterable[str] = (),
    only_rules: Iterable[str] = (),
    rules: ModuleType | None = None,
) -> str:
    """Rewrites LLVM IR with the generic rules. The options are those of `compile`.

    Raises:
        ArgumentError, ParseError
    """
    rewriting = Rewriting(opt_level, _words(disable_rules), _words(only_rules))
    return _optimizer(native_module(rules), rewriting).optimize(ir)


def _words(given: Iterable[str]) -> tuple[str, ...]:
    """A string is one word, and not a word for each of its letters."""
    return (given,) if isinstance(given, str) else tuple(given)


# Building the rules takes longer than a small kernel does, so they are kept.
@functools.lru_cache(maxsize=32)
def _compiler(native: ModuleType, options: Options) -> _native.Compiler:
    return cast(_native.Compiler, native.Compiler(options))


@functools.lru_cache(maxsize=32)
def _optimizer(native: ModuleType, rewriting: Rewriting) -> _native.Optimizer:
    return cast(_native.Optimizer, native.Optimizer(rewriting))
