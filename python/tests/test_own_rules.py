"""A module that was built with more rules."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import own_rules
import pytest

import eggfold

SUM = """define i32 @f(i32 %a, i32 %b) {
  %one = xor i32 %a, %b
  %both = and i32 %a, %b
  %carries = shl i32 %both, 1
  %sum = add i32 %carries, %one
  ret i32 %sum
}"""


def test_its_rules_apply_only_where_it_is_asked_for() -> None:
    assert "add i32 %a, %b" in eggfold.optimize(SUM, rules=own_rules, only_rules="sum_with_carries")
    assert "v_xor" not in eggfold.compile(SUM, "gfx900", rules=own_rules).assembly
    with pytest.raises(eggfold.ArgumentError, match="no rule matches"):
        eggfold.optimize(SUM, only_rules="own_rules::*")


def test_a_run_knows_its_ops() -> None:
    ir = """declare i32 @llvm.own.average(i32, i32)
    define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %x) {
      %mean = call i32 @llvm.own.average(i32 %x, i32 10)
      store i32 %mean, ptr addrspace(1) %p
      ret void
    }"""
    args = [np.zeros(1, np.int32), np.int32(5)]
    assert eggfold.run(ir, "k", args, grid=1, workgroup=1, rules=own_rules).buffers[0] == 7
    with pytest.raises(eggfold.UndecidedError, match="average"):
        eggfold.run(ir, "k", args, grid=1, workgroup=1)


def test_a_panic_is_an_exception_and_the_compiler_goes_on() -> None:
    for _ in range(2):
        with pytest.raises(eggfold.InternalError, match="gfx1201 was not measured"):
            eggfold.compile(SUM, "gfx1201", rules=own_rules)
    assert "v_add" in eggfold.compile(SUM, "gfx1100", rules=own_rules).assembly


def test_one_of_another_version_is_refused(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(own_rules, "EGGFOLD_VERSION", "0.0.1")
    with pytest.raises(eggfold.VersionError, match=r"built with eggfold 0\.0\.1"):
        eggfold.compile(SUM, "gfx900", rules=own_rules)


def test_old_code_does_not_use_the_cache_of_the_file_that_replaced_it(
    tmp_path: Path, python: Callable[..., str]
) -> None:
    shutil.copy(own_rules.FILE, tmp_path)
    program = f"""if True:
        import os, sys
        sys.path.insert(0, {str(tmp_path)!r})
        import eggfold, own_rules
        if sys.argv[1] == "replaced":
            os.utime(own_rules.FILE, (1, 1))
        print(eggfold._builds.fingerprint(own_rules))
    """
    intact = eggfold._builds.fingerprint(own_rules)
    assert python("-c", program, "intact").strip() == intact
    assert python("-c", program, "replaced").strip() != intact
