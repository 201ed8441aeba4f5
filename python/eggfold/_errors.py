"""The exceptions and warnings. The native module raises them by these names."""


class Error(Exception):
    """The base of eggfold's exceptions.

    `line` and `column` count from 1 in the text that was given. They are `None` if the cause is at
    no one place.
    """

    __module__ = "eggfold"

    def __init__(self, message: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(message, line, column)
        self.message = message
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return self.message if self.line is None else f"{self.line}:{self.column}: {self.message}"


class ArgumentError(Error, ValueError):
    """An option has no such value, or the arguments do not fit each other."""

    __module__ = "eggfold"


class ParseError(Error):
    """The input is not valid IR, assembly or a code object."""

    __module__ = "eggfold"


class CompileError(Error):
    """The IR is valid, but needs something that the back end or the chip lacks."""

    __module__ = "eggfold"


class FaultError(Error):
    """A kernel trapped, had undefined behaviour, or broke a rule of the hardware."""

    __module__ = "eggfold"


class UndecidedError(Error):
    """A run reached a limit, or met something that is not modelled."""

    __module__ = "eggfold"


class InternalError(Error):
    """Rust code panicked, which is a bug in eggfold or in a rule."""

    __module__ = "eggfold"


class VersionError(Error):
    """tinygrad, Triton or a module of rules is of a version that does not fit."""

    __module__ = "eggfold"


class FallbackWarning(UserWarning):
    """eggfold refused a kernel, so LLVM compiles it."""

    __module__ = "eggfold"


class VersionWarning(UserWarning):
    """tinygrad or Triton seems to fit, but its version was not tested."""

    __module__ = "eggfold"
