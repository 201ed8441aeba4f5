"""Makes eggfold the stages of Triton from LLVM IR to an AMD code object. Tested with Triton 3.9."""

import importlib
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ._adaptor import Settings, Tool, kernel_name
from ._compile import Compiled, OptLevel
from ._errors import CompileError, Error

__all__ = ["install", "uninstall"]

_TESTED = (3, 9)

_Stage = Callable[[str, dict[str, Any]], Any]

_installed: "_Hook | None" = None


def install(
    *,
    strict: bool = False,
    opt_level: OptLevel = 2,
    rules: ModuleType | None = None,
    dump_dir: str | os.PathLike[str] | None = None,
) -> None:
    """From now on eggfold does the stages `amdgcn` and `hsaco`.

    A further call replaces the settings. A hook that Triton already has is kept, and runs after
    ours.

    Args:
        strict: A refused kernel raises. Otherwise LLVM compiles it, with a `FallbackWarning`.
        opt_level: How much time to trade for better code.
        rules: A module that was built with rules of your own.
        dump_dir: Write each kernel's IR into this directory.

    Raises:
        VersionError: This version of Triton does not fit.
    """
    global _installed
    triton = importlib.import_module("triton")
    tool = Tool("Triton", getattr(triton, "__version__", None), _TESTED)
    knobs: Any = getattr(getattr(triton, "knobs", None), "runtime", None)
    if not hasattr(knobs, "add_stages_inspection_hook"):
        raise tool.misfit("it has no `knobs.runtime.add_stages_inspection_hook`")
    if tool.release is None or tool.release < _TESTED:
        # Some releases have the hook, but do not ask it for a part of the cache's key.
        raise tool.misfit("its cache may not keep our kernels apart from LLVM's")
    settings = Settings.checked(strict=strict, opt_level=opt_level, rules=rules, dump_dir=dump_dir)
    tool.warn_if_untested()
    uninstall()
    _installed = _Hook(settings, knobs.add_stages_inspection_hook)
    knobs.add_stages_inspection_hook = _installed


def uninstall() -> None:
    """Gives Triton its own stages back."""
    global _installed
    if _installed is None:
        return
    knobs = importlib.import_module("triton").knobs.runtime
    if knobs.add_stages_inspection_hook is _installed:
        knobs.add_stages_inspection_hook = _installed.earlier
    # A later hook may still call ours.
    _installed.is_on = False
    _installed = None


class _Hook:
    """Triton calls it without arguments for its part of a cache key, and else to edit stages."""

    def __init__(self, settings: Settings, earlier: Callable[..., Any] | None) -> None:
        self.settings, self.earlier, self.is_on = settings, earlier, True
        # A kernel from the cache passes no stage. So strict mode must not find one that LLVM
        # compiled, and a dump must find none.
        self.key = settings.key(settings.strict, settings.dump_dir and os.urandom(16))

    def __call__(self, *args: Any) -> Any:
        if not args:
            key, digest = self.earlier() if self.earlier else ("", "")
            return (f"{key}{self.key}", f"{digest}{self.key}") if self.is_on else (key, digest)
        _backend, stages, options, *_ = args
        if self.is_on and "amdgcn" in stages:
            ours = _Stages(self.settings, options, stages["amdgcn"], stages["hsaco"])
            stages.update(amdgcn=ours.amdgcn, hsaco=ours.hsaco)
        return self.earlier(*args) if self.earlier else None


class _Stages:
    """The last two stages of one kernel. The first does the work of both."""

    def __init__(self, settings: Settings, options: Any, amdgcn: _Stage, hsaco: _Stage) -> None:
        self._settings, self._llvm_amdgcn, self._llvm_hsaco = settings, amdgcn, hsaco
        # Triton's IR does not say that it may be fused. Its own stage adds the flag too.
        fast_math = ("contract",) if options.enable_fp_fusion else ()
        self._options = settings.options(options.arch)._replace(fast_math=fast_math)
        self._compiled: Compiled | None = None

    def amdgcn(self, ir: str, metadata: dict[str, Any]) -> Any:
        self._settings.dump(ir)
        try:
            name, compiled = kernel_name(ir), self._settings.compile(self._options, ir)
            if name not in compiled.resources:
                raise CompileError("the IR has no kernel with a name that Triton can load")
        except Error as error:
            self._settings.refuse(ir, error)
        else:
            self._compiled = compiled
            metadata.update(name=name, compiler="eggfold")
            return compiled.assembly
        metadata["compiler"] = "llvm"
        return self._llvm_amdgcn(ir, metadata)

    def hsaco(self, assembly: str, metadata: dict[str, Any]) -> Any:
        # Triton lets a user replace the assembly between the stages.
        if self._compiled is not None and assembly == self._compiled.assembly:
            return bytes(self._compiled)
        return self._llvm_hsaco(assembly, metadata)
