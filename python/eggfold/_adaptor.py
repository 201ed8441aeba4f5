"""What the adaptors share: settings, the keys of caches, dumps, and the fallback's warning."""

import hashlib
import importlib
import os
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Self

from ._builds import fingerprint, native_module
from ._compile import Compiled, Options, OptLevel, Rewriting, compile_with
from ._errors import ArgumentError, Error, FallbackWarning, VersionError, VersionWarning


@dataclass(frozen=True)
class Settings:
    """The arguments of an `install`. They can be pickled, for a tool's worker processes."""

    strict: bool
    opt_level: OptLevel
    module_name: str
    dump_dir: Path | None

    @classmethod
    def checked(
        cls,
        *,
        strict: bool,
        opt_level: OptLevel,
        rules: ModuleType | None,
        dump_dir: str | os.PathLike[str] | None,
    ) -> Self:
        """A mistake raises here, where it cannot be taken for a refused kernel."""
        if type(opt_level) is not int or opt_level not in (1, 2, 3):
            raise ArgumentError(f"opt_level is 1, 2 or 3, not {opt_level!r}")
        name = native_module(rules).__name__
        folder = None if dump_dir is None else Path(dump_dir).absolute()
        if folder is not None:
            folder.mkdir(parents=True, exist_ok=True)
        return cls(bool(strict), opt_level, name, folder)

    @property
    def native(self) -> ModuleType:
        return importlib.import_module(self.module_name)

    def options(self, mcpu: str) -> Options:
        return Options(mcpu, rewriting=Rewriting(self.opt_level))

    def key(self, *more: object) -> str:
        """A name for a cache, which differs wherever our output may."""
        native = self.native
        what = repr((native.EGGFOLD_VERSION, fingerprint(native), self.opt_level, more))
        return "eggfold_" + hashlib.sha256(what.encode()).hexdigest()[:32]

    def compile(self, options: Options, ir: str) -> Compiled:
        return compile_with(self.native, options, ir)

    def dump(self, ir: str) -> None:
        """Writes the IR under a name that only the same IR has. No reader sees half a file."""
        if self.dump_dir is None:
            return
        data = ir.encode()
        name = f"{kernel_name(ir)[:100]}-{hashlib.sha256(data).hexdigest()[:12]}.ll"
        partial = self.dump_dir / f".{os.urandom(8).hex()}.part"
        try:
            partial.write_bytes(data)
            partial.replace(self.dump_dir / name)
        finally:
            partial.unlink(missing_ok=True)

    def refuse(self, ir: str, error: Error) -> None:
        """Raises in strict mode. Otherwise it warns, and the caller goes on to LLVM."""
        if self.strict:
            raise error
        message = f"eggfold refused `{kernel_name(ir)}`, so LLVM compiles it: {error}"
        warnings.warn(message, FallbackWarning, stacklevel=2)


def kernel_name(ir: str) -> str:
    found = re.search(r"^define [^@\n]*\bamdgpu_kernel void @(\w+)", ir, re.MULTILINE | re.ASCII)
    return found[1] if found else "kernel"


@dataclass(frozen=True)
class Tool:
    """A tool as it is installed, beside the release that its adaptor was tested with."""

    name: str
    version: str | None
    tested: tuple[int, int]

    @property
    def release(self) -> tuple[int, int] | None:
        found = re.match(r"(\d+)\.(\d+)", self.version or "")
        return (int(found[1]), int(found[2])) if found else None

    def misfit(self, why: object) -> VersionError:
        return VersionError(f"{self._found()} does not fit eggfold: {why}. {self._advice()}")

    def warn_if_untested(self) -> None:
        if self.release not in (None, self.tested):
            message = f"{self._found()} is untested. {self._advice()}"
            warnings.warn(message, VersionWarning, stacklevel=3)

    def _found(self) -> str:
        return f"{self.name} {self.version}" if self.version else f"This {self.name}"

    def _advice(self) -> str:
        return f"eggfold was tested with {self.name} {self.tested[0]}.{self.tested[1]}."
