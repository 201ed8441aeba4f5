"""Compiles LLVM IR to AMDGPU code objects, without LLVM.

`compile`, `optimize`, `check` and `run` are the commands of those names. `eggfold.tinygrad` and
`eggfold.triton` put the compiler into those tools.
"""

from . import _native, tinygrad, triton
from ._check import Checked, Verdict, check
from ._compile import Compiled, Resources, compile, optimize
from ._errors import (
    ArgumentError,
    CompileError,
    Error,
    FallbackWarning,
    FaultError,
    InternalError,
    ParseError,
    UndecidedError,
    VersionError,
    VersionWarning,
)
from ._run import Local, RunResult, run

__version__: str = _native.EGGFOLD_VERSION

__all__ = [
    "ArgumentError",
    "Checked",
    "CompileError",
    "Compiled",
    "Error",
    "FallbackWarning",
    "FaultError",
    "InternalError",
    "Local",
    "ParseError",
    "Resources",
    "RunResult",
    "UndecidedError",
    "Verdict",
    "VersionError",
    "VersionWarning",
    "check",
    "compile",
    "optimize",
    "run",
    "tinygrad",
    "triton",
]
