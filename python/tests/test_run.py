"""`run`."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import eggfold

THROUGH_LDS = """@shared = external addrspace(3) global [0 x i32]
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(3) %local, i32 %x) {
  store volatile i32 %x, ptr addrspace(3) %local
  %y = load volatile i32, ptr addrspace(3) %local
  store volatile i32 %y, ptr addrspace(3) @shared
  %z = load volatile i32, ptr addrspace(3) @shared
  store i32 %z, ptr addrspace(1) %out
  ret void
}"""


@pytest.mark.parametrize("form", ["ir", "compiled", "bytes", "assembly"])
def test_each_form_of_a_kernel_runs(scale: str, form: str) -> None:
    compiled = eggfold.compile(scale, "gfx1100")
    forms = {"ir": scale, "compiled": compiled, "bytes": bytes(compiled)}
    data = np.arange(6, dtype=np.float32)
    code = forms.get(form, compiled.assembly)
    result = eggfold.run(code, "scale", [data, np.float32(0.5)], grid=4, workgroup=(4, 1))
    assert list(result.buffers) == [0]
    assert_array_equal(result.buffers[0], [0, 0.5, 1, 1.5, 4, 5])
    assert not result.poison[0].any()
    assert result.executed["ret" if form == "ir" else "s_endpgm"] == 1
    assert_array_equal(data, range(6))


def test_an_array_keeps_its_shape_and_type_whatever_its_layout(scale: str) -> None:
    data = np.arange(6, dtype=">f4").reshape(2, 3).T
    after = eggfold.run(scale, "scale", [data, np.float32(2)], grid=2, workgroup=2).buffers[0]
    assert after.dtype == data.dtype
    assert_array_equal(after, [[0, 6], [1, 4], [2, 5]])


def test_lds_and_raw_values_are_arguments() -> None:
    args = [np.zeros(1, np.int32), eggfold.Local(4), b"\x07\x01\0\0"]
    compiled = eggfold.compile(THROUGH_LDS, "gfx900")
    assert eggfold.run(compiled, "k", args, grid=1, workgroup=1, dynamic_lds=4).buffers[0] == 263


def test_what_a_kernel_prints_is_in_the_result() -> None:
    ir = (Path(__file__).parents[2] / "tests/inputs/printing.ll").read_text()
    for code in ir, eggfold.compile(ir, "gfx900"):
        result = eggfold.run(code, "f", [np.zeros(2, np.uint64), np.uint32(0)], grid=2, workgroup=2)
        assert result.printed == "0:0.0|1:0.5|"


def test_poison_is_marked() -> None:
    ir = """define amdgpu_kernel void @k(ptr addrspace(1) %p) {
      store i8 poison, ptr addrspace(1) %p
      ret void
    }"""
    result = eggfold.run(ir, "k", [np.zeros(2, np.int32)], grid=1, workgroup=1)
    assert_array_equal(result.poison[0], [True, False])


def test_a_fault_says_where(scale: str) -> None:
    args, compiled = [np.zeros(1, np.float32), np.float32(1)], eggfold.compile(scale, "gfx900")
    for text, instruction in [(scale, "load float"), (compiled.assembly, "global_load")]:
        with pytest.raises(eggfold.FaultError) as caught:
            eggfold.run(text, "scale", args, grid=64, workgroup=64)
        assert instruction in text.splitlines()[caught.value.line - 1]
    with pytest.raises(eggfold.FaultError, match=r"at scale\+0x"):
        eggfold.run(compiled, "scale", args, grid=64, workgroup=64)


@pytest.mark.parametrize(
    ("change", "error", "complaint"),
    [
        ({"kernel": "other"}, eggfold.ArgumentError, "no kernel `other`"),
        ({"args": []}, eggfold.ArgumentError, "takes 2 arguments"),
        ({"args": [np.zeros(1), 0.5]}, TypeError, r"args\[1\] is of type float"),
        ({"args": [np.array([None]), b""]}, TypeError, "object"),
        ({"grid": 0}, eggfold.ArgumentError, "at least 1"),
        ({"grid": -1}, eggfold.ArgumentError, "`grid` cannot be -1"),
        ({"grid": (1, 1, 1, 1)}, eggfold.ArgumentError, "4 dimensions"),
        ({"dynamic_lds": 1 << 30}, eggfold.ArgumentError, "local memory"),
        ({"max_steps": 1}, eggfold.UndecidedError, "step"),
        ({"code": b"\x7fELF"}, eggfold.ParseError, "ELF"),
        ({"code": 5}, TypeError, "`code` must be"),
    ],
)
def test_a_bad_launch_is_explained(
    scale: str, change: dict[str, Any], error: type[Exception], complaint: str
) -> None:
    args = [np.zeros(1, np.float32), np.float32(1)]
    launch = {"code": scale, "kernel": "scale", "args": args, "grid": 1, "workgroup": 1}
    with pytest.raises(error, match=complaint):
        eggfold.run(**launch | change)
