"""Makes eggfold tinygrad's compiler for AMD GPUs. Tested with tinygrad 0.14."""

import importlib
import importlib.metadata
import os
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from ._adaptor import Settings, Tool
from ._compile import OptLevel

__all__ = ["install", "uninstall"]

_undo: Callable[[], None] | None = None


def install(
    *,
    strict: bool = False,
    opt_level: OptLevel = 2,
    rules: ModuleType | None = None,
    dump_dir: str | os.PathLike[str] | None = None,
) -> None:
    """From now on eggfold compiles the kernels of `DEV=AMD` and `DEV=AMD:LLVM`.

    A further call replaces the settings.

    Args:
        strict: A refused kernel raises. Otherwise LLVM compiles it, with a `FallbackWarning`.
        opt_level: How much time to trade for better code.
        rules: A module that was built with rules of your own.
        dump_dir: Write each kernel's IR into this directory.

    Raises:
        VersionError: This version of tinygrad does not fit.
    """
    global _undo
    tool = Tool("tinygrad", _version(importlib.import_module("tinygrad")), tested=(0, 14))
    try:
        from . import _tinygrad_renderer
    except (ImportError, AttributeError) as error:
        raise tool.misfit(error) from error
    settings = Settings.checked(strict=strict, opt_level=opt_level, rules=rules, dump_dir=dump_dir)
    tool.warn_if_untested()
    uninstall()
    _undo = _tinygrad_renderer.plug_in(settings)


def uninstall() -> None:
    """Gives tinygrad its own compilers back."""
    global _undo
    if _undo is not None:
        _undo()
        _undo = None


def _version(package: ModuleType) -> str | None:
    """A checkout on the path has none, even if some release is installed too."""
    try:
        release = importlib.metadata.distribution("tinygrad")
    except importlib.metadata.PackageNotFoundError:
        return None
    its_file = Path(str(release.locate_file("tinygrad/__init__.py")))
    return release.version if its_file.resolve() == Path(package.__file__ or "").resolve() else None
