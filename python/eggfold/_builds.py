"""Builds of the native module: the package's own, and those with a user's rules in them."""

import functools
import hashlib
import os
from pathlib import Path
from types import ModuleType

from . import _native
from ._errors import ArgumentError, VersionError


def native_module(rules: ModuleType | None) -> ModuleType:
    """The build that an argument `rules` asks for."""
    if rules is None:
        return _native
    version = getattr(rules, "EGGFOLD_VERSION", None)
    if version is None:
        raise ArgumentError(
            f"`rules` must be a module made by `eggfold_python::module!`: {rules!r}"
        )
    if version != _native.EGGFOLD_VERSION:
        raise VersionError(
            f"{rules.__name__} was built with eggfold {version}, but this is eggfold "
            f"{_native.EGGFOLD_VERSION}: build it again"
        )
    return rules


@functools.cache
def fingerprint(native: ModuleType) -> str:
    """A word that no build with other code has.

    A version cannot tell builds with other rules apart, and the rules' names and patterns say
    nothing of their guards. So it is a hash of the whole file.
    """
    try:
        with Path(native.FILE).open("rb") as file:
            now, loaded = os.fstat(file.fileno()), native.FILE_STATUS
            if (now.st_mtime_ns, now.st_size) == (loaded.st_mtime_ns, loaded.st_size):
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    # The file is no longer the code that runs here, so this process shares no cache.
    return os.urandom(32).hex()
