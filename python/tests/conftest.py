"""The tests need the example `own_rules` on the path, as `.ci/python` arranges."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pytest

# The tools read these when they are imported. No test touches the user's caches.
CACHES = tempfile.TemporaryDirectory()
os.environ.update(
    CACHEDB=f"{CACHES.name}/tinygrad.db",
    DEV="NULL:AMDLLVM:gfx1100",
    PARALLEL="0",
    RUST_BACKTRACE="0",
    TRITON_CACHE_DIR=f"{CACHES.name}/triton",
    TRITON_DEFAULT_FP_FUSION="1",
)
os.environ.setdefault("LLVM_PATH", "/usr/lib/llvm-22/lib/libLLVM.so.22.1")


def pytest_unconfigure() -> None:
    CACHES.cleanup()


@pytest.fixture
def scale() -> str:
    """The kernel `scale`, which multiplies a buffer of floats by a factor."""
    return (Path(__file__).parents[2] / "examples/scale.ll").read_text()


@pytest.fixture
def python() -> Callable[..., str]:
    """Runs a new interpreter with these arguments and variables, and gives what it prints."""

    def run(*arguments: str, **variables: str) -> str:
        command, env = [sys.executable, *arguments], os.environ | variables
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
