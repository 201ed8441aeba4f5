"""The adaptor for Triton. Kernels are compiled for a named chip, and run in the simulator."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import own_rules
import pytest
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.runtime.cache import get_override_manager

import eggfold


@triton.jit
def affine(data, FACTOR: tl.constexpr):
    places = data + tl.arange(0, 64)
    values = tl.load(places)
    tl.store(places, values * FACTOR + values * values)


def build(chip: str = "gfx942", element: str = "i32", factor: int = 3, **options: Any) -> Any:
    source = ASTSource(affine, {"data": f"*{element}", "FACTOR": "constexpr"}, {"FACTOR": factor})
    target = GPUTarget("hip", chip, 64 if chip.startswith("gfx9") else 32)
    return triton.compile(source, target=target, options={"num_warps": 1, **options})


@pytest.fixture(autouse=True)
def _uninstall() -> Iterator[None]:
    yield
    eggfold.triton.uninstall()


@pytest.mark.parametrize("chip", ["gfx942", "gfx1100"])
def test_a_kernel_is_ours_and_computes_the_right_values(chip: str) -> None:
    eggfold.triton.install(strict=True)
    kernel = build(chip, enable_fp_fusion=False)
    ours = eggfold.compile(kernel.asm["llir"], chip)
    assert (kernel.asm["hsaco"], kernel.asm["amdgcn"]) == (bytes(ours), ours.assembly)
    assert (kernel.name, kernel.metadata.compiler) == ("affine", "eggfold")
    data, lanes = np.arange(64, dtype=np.int32), kernel.metadata.warp_size
    # Triton adds two pointers to scratch memory, which are null here.
    args = [data, np.uint64(0), np.uint64(0)]
    result = eggfold.run(kernel.kernel, kernel.name, args, grid=lanes, workgroup=lanes)
    assert result.buffers[0].tolist() == (3 * data + data * data).tolist()


def test_floats_are_fused_only_if_triton_allows_it() -> None:
    eggfold.triton.install(strict=True)
    assert "v_fma" in build(element="fp32", enable_fp_fusion=True).asm["amdgcn"]
    assert "v_fma" not in build(element="fp32", enable_fp_fusion=False).asm["amdgcn"]


def test_each_compiler_has_its_own_cache() -> None:
    llvm = build()
    hashes = [llvm.hash]
    for settings in [{}, {"opt_level": 1}, {"rules": own_rules}]:
        eggfold.triton.install(**settings)
        hashes.append(build().hash)
        assert build().kernel != llvm.kernel
    assert len(set(hashes)) == len(hashes)
    eggfold.triton.install()
    assert build().hash == hashes[1]
    eggfold.triton.uninstall()
    assert (build().hash, build().kernel) == (llvm.hash, llvm.kernel)


def test_a_refused_kernel_goes_to_llvm_but_never_in_strict_mode() -> None:
    llvm = build("gfx1201")
    eggfold.triton.install(rules=own_rules)
    with pytest.warns(eggfold.FallbackWarning, match="`affine`.*not measured") as warnings:
        kernel = build("gfx1201")
    assert (len(warnings), kernel.metadata.compiler, kernel.kernel) == (1, "llvm", llvm.kernel)
    eggfold.triton.install(rules=own_rules, strict=True)
    with pytest.raises(eggfold.InternalError):
        build("gfx1201")


def test_a_cached_kernel_is_dumped_too(tmp_path: Path) -> None:
    for _ in range(2):
        eggfold.triton.install(dump_dir=tmp_path)
        ir = build().asm["llir"]
        (path,) = tmp_path.iterdir()
        assert (path.name.startswith("affine-"), path.read_text()) == (True, ir)
        path.unlink()


def test_a_users_assembly_replaces_ours(tmp_path: Path) -> None:
    eggfold.triton.install(strict=True)
    with triton.knobs.cache.scope(), triton.knobs.compilation.scope():
        triton.knobs.cache.override_dir = str(tmp_path)
        triton.knobs.compilation.override = triton.knobs.compilation.always_compile = True
        kernel = build(factor=5)
        folder = Path(get_override_manager(kernel.src.hash()).cache_dir)
        folder.mkdir(exist_ok=True)
        edited = kernel.asm["amdgcn"].replace("s_endpgm", "s_nop 5\n\ts_endpgm")
        (folder / "affine.amdgcn").write_text(edited)
        assert (0xBF800005).to_bytes(4, "little") in build(factor=5).kernel


def test_an_earlier_hook_is_kept(monkeypatch: pytest.MonkeyPatch) -> None:
    seen = []

    def hook(*args: Any) -> tuple[str, str]:
        seen.extend(args[1] if args else [])
        return "theirs", "theirs"

    monkeypatch.setattr(triton.knobs.runtime, "add_stages_inspection_hook", hook)
    eggfold.triton.install()
    assert all("theirs" in it for it in triton.knobs.runtime.add_stages_inspection_hook())
    assert build().metadata.compiler == "eggfold"
    assert "hsaco" in seen
    eggfold.triton.uninstall()
    assert triton.knobs.runtime.add_stages_inspection_hook is hook


def test_another_version_is_named(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(triton, "__version__", "3.4.0")
    with pytest.raises(eggfold.VersionError, match=r"Triton 3\.4\.0 does not fit.*Triton 3\.9"):
        eggfold.triton.install()
    monkeypatch.setattr(triton, "__version__", "3.10.0")
    with pytest.warns(eggfold.VersionWarning, match=r"3\.10\.0 is untested"):
        eggfold.triton.install()
