"""The code in the manual, and the benchmark."""

import re
from collections.abc import Callable
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_the_manuals_examples_run(monkeypatch: pytest.MonkeyPatch) -> None:
    before_the_adaptors, _ = (ROOT / "docs/python.md").read_text().split("## tinygrad and Triton")
    examples = re.findall(r"```python\n(.*?)```", before_the_adaptors, re.DOTALL)
    assert examples
    monkeypatch.chdir(ROOT)
    exec("\n".join(examples), {})


def test_the_benchmark_times_tinygrad(python: Callable[..., str]) -> None:
    script, kernel = ROOT / "python/benches/beside_llvm.py", ROOT / "examples/scale.ll"
    output = python(str(script), "tinygrad", "--rounds=1", str(kernel))
    assert re.search(r"raw text to code object: median ratio .* over 1 kernels; 0 refused", output)


def test_the_benchmark_times_triton(python: Callable[..., str]) -> None:
    output = python(str(ROOT / "python/benches/beside_llvm.py"), "triton", "--rounds=1")
    assert re.search(r"replaced stages: median ratio .* over 6 kernels; 0 refused", output)
