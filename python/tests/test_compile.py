"""`compile`, `optimize` and `check`."""

import pickle
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest

import eggfold

TIMES_EIGHT = "define i32 @f(i32 %x) {\n  %y = mul i32 %x, 8\n  ret i32 %y\n}"
MULTIPLY_ADD = """define float @f(float %a, float %b, float %c) {
  %p = fmul float %a, %b
  %s = fadd float %p, %c
  ret float %s
}"""


def test_a_code_object_comes_with_its_assembly_and_figures(scale: str) -> None:
    compiled = eggfold.compile(scale, "gfx1100")
    assert bytes(compiled).startswith(b"\x7fELF")
    assert "v_mul_f32" in compiled.assembly
    (name, figures), *others = compiled.resources.items()
    assert (name, others) == ("scale", [])
    assert f".vgpr_count: {figures.vgprs}\n" in " ".join(compiled.assembly.split(" "))
    assert (figures.scratch_bytes, figures.lds_bytes) == (0, 0)
    assert (figures.occupancy, figures.limited_by) == (16, "chip")
    assert pickle.loads(pickle.dumps(compiled)) == compiled


def test_options_reach_the_compiler(scale: str) -> None:
    elf_type, abi_version = 16, 8
    assert bytes(eggfold.compile(scale, "gfx900"))[elf_type] == 3
    assert bytes(eggfold.compile(scale, "gfx900", filetype="obj"))[elf_type] == 1
    assert bytes(eggfold.compile(scale, "gfx900", code_object_version=5))[abi_version] == 3
    wide = eggfold.compile(scale, "gfx1100", mattr="+wavefrontsize64")
    assert ".amdhsa_wavefront_size32 0" in wide.assembly
    assert "v_fma" not in eggfold.compile(MULTIPLY_ADD, "gfx1100").assembly
    assert "v_fma" in eggfold.compile(MULTIPLY_ADD, "gfx1100", fast_math=["contract"]).assembly


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"mcpu": "gfx1"}, "gfx1"),
        ({"mattr": "+nonsense"}, "nonsense"),
        ({"opt_level": 0}, "opt_level"),
        ({"filetype": "exe"}, "filetype"),
        ({"code_object_version": 3}, "code_object_version"),
        ({"fast_math": ["fast"]}, "fast_math"),
        ({"disable_rules": "no_such_rule"}, "no rule matches `no_such_rule`"),
        ({"rules": sys}, "must be a module made by"),
    ],
)
def test_a_bad_option_is_named(scale: str, options: dict[str, Any], complaint: str) -> None:
    with pytest.raises(eggfold.ArgumentError, match=complaint):
        eggfold.compile(scale, **{"mcpu": "gfx900"} | options)


def test_errors_have_a_position_and_survive_pickling() -> None:
    with pytest.raises(eggfold.ParseError) as caught:
        eggfold.compile("; é\ndefine i8 @f() {\n  ret i8 %x\n}", "gfx900")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.line, copy.column) == (eggfold.ParseError, 3, 10)
    assert str(copy) == f"3:10: {copy.message}"

    unknown = "define void @f() {\n  call void @llvm.amdgcn.nothing()\n  ret void\n}"
    with pytest.raises(eggfold.CompileError, match=r"llvm\.amdgcn\.nothing") as refused:
        eggfold.compile(unknown + "\ndeclare void @llvm.amdgcn.nothing()", "gfx900")
    assert (refused.value.line, refused.value.column) == (2, 3)


def test_optimize_applies_the_rules_that_are_on() -> None:
    assert "shl i32 %x, 3" in eggfold.optimize(TIMES_EIGHT)
    assert "mul i32 %x, 8" in eggfold.optimize(TIMES_EIGHT, disable_rules=["*"])


def test_check_is_true_only_of_a_refinement() -> None:
    right = eggfold.check(TIMES_EIGHT, eggfold.optimize(TIMES_EIGHT), solver=False)
    assert right
    assert right.verdicts["f"].status == "tested"
    wrong = eggfold.check(TIMES_EIGHT, TIMES_EIGHT.replace("8", "9"))
    assert not wrong
    assert wrong.verdicts["f"].status == "refuted"
    assert "input:" in wrong.verdicts["f"].detail
    with pytest.raises(eggfold.ParseError, match="in `after`"):
        eggfold.check(TIMES_EIGHT, "nonsense")
    with pytest.raises(eggfold.ArgumentError, match="no longer defined"):
        eggfold.check(TIMES_EIGHT, "")


def test_other_threads_run_during_a_compilation() -> None:
    steps = "".join(f"  %v{i + 1} = mul i32 %v{i}, %v{i // 2}\n" for i in range(3000))
    long = f"define i32 @f(i32 %v0) {{\n{steps}  ret i32 %v3000\n}}"
    eggfold.compile(TIMES_EIGHT, "gfx900")
    worker = threading.Thread(target=eggfold.compile, args=(long, "gfx900"))
    # With so long an interval, this thread gets a turn only if the other gives up the GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        time.sleep(0.001)
        assert worker.is_alive()
    finally:
        sys.setswitchinterval(interval)
        worker.join()


def test_threads_share_a_compiler(scale: str) -> None:
    with ThreadPoolExecutor(4) as pool:
        files = set(pool.map(lambda _: bytes(eggfold.compile(scale, "gfx1030")), range(16)))
    assert len(files) == 1


def test_a_forked_child_compiles_several_functions(python: Callable[..., str]) -> None:
    program = f"""if True:
        import eggfold, os, signal
        ir = {TIMES_EIGHT + TIMES_EIGHT.replace("@f", "@g")!r}
        first = eggfold.compile(ir, "gfx900")
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(eggfold.compile(ir, "gfx900") != first)
        print(os.wait()[1])
    """
    assert python("-c", program) == "0\n"
