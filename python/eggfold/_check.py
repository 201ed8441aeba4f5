"""`check`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from . import _native


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Whether one function refines its earlier version, and how that is known."""

    status: Literal["identical", "proved", "tested", "refuted", "undecided"]
    detail: str
    """The same in words, with the counterexample or the reason."""


@dataclass(frozen=True, kw_only=True)
class Checked:
    """The outcome of `check`. It is true unless a function is refuted or undecided."""

    verdicts: Mapping[str, Verdict]
    """By the name of each function."""

    def __bool__(self) -> bool:
        return all(it.status not in ("refuted", "undecided") for it in self.verdicts.values())


def check(before: str, after: str, *, solver: bool = True) -> Checked:
    """Checks that each function of `after` refines its namesake in `before`.

    Args:
        solver: Prove with z3 if that is on the `PATH`. Without it, functions are only tested.

    Raises:
        ParseError, ArgumentError
    """
    findings = _native.check(before, after, solver)
    verdicts = {
        it["function"]: Verdict(status=it["status"], detail=it["detail"]) for it in findings
    }
    return Checked(verdicts=verdicts)
