"""The native module, whose source is in `python/src`."""

import os
from typing import Literal, TypedDict, final

from ._compile import Options, Rewriting

EGGFOLD_VERSION: str
FILE: str
FILE_STATUS: os.stat_result  # When the module was loaded.

class _Resources(TypedDict):
    vgprs: int
    sgprs: int
    scratch_bytes: int
    lds_bytes: int
    occupancy: int
    limited_by: Literal["chip", "vgprs", "sgprs", "lds"]

class _Compiled(TypedDict):
    file: bytes
    assembly: str
    resources: list[tuple[str, _Resources]]

class _Finding(TypedDict):
    function: str
    status: Literal["identical", "proved", "tested", "refuted", "undecided"]
    detail: str

class _Argument(TypedDict, total=False):
    buffer: bytes
    value: bytes
    local: int

class _Launch(TypedDict):
    kernel: str
    grid: list[int]
    workgroup: list[int]
    args: list[_Argument]
    dynamic_lds: int
    max_steps: int | None

class _Buffer(TypedDict):
    data: bytes
    poison: bytes

class _Outcome(TypedDict):
    args: list[_Buffer | None]
    executed: dict[str, int]
    printed: str

@final
class Compiler:
    def __new__(cls, options: Options) -> Compiler: ...
    def compile(self, ir: str) -> _Compiled: ...

@final
class Optimizer:
    def __new__(cls, rewriting: Rewriting) -> Optimizer: ...
    def optimize(self, ir: str) -> str: ...

def check(before: str, after: str, solver: bool) -> list[_Finding]: ...
def run(code: str | bytes, launch: _Launch) -> _Outcome: ...
