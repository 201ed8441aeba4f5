"""The adaptor for tinygrad, on its device `NULL`, which compiles kernels and runs none."""

import importlib.metadata
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import own_rules
import pytest
from tinygrad import Context, Device, Tensor, dtypes
from tinygrad.device import Compiled
from tinygrad.helpers import diskcache_get
from tinygrad.renderer import Renderer
from tinygrad.renderer.llvmir import AMDLLVMRenderer

import eggfold


@pytest.fixture(autouse=True)
def _uninstall() -> Iterator[None]:
    yield
    eggfold.tinygrad.uninstall()


def multiply(factor: int, dump_dir: Path) -> tuple[str, bytes | None]:
    """Compiles a kernel. Gives its IR, and what the device's compiler has cached for that."""
    (Tensor.empty(4, dtype=dtypes.int32) * factor).realize()
    (ir,) = (path.read_text() for path in dump_dir.iterdir())
    return ir, diskcache_get(Device["NULL"].compiler.cachekey, ir)


def test_a_kernel_is_ours_and_computes_the_right_values(tmp_path: Path) -> None:
    eggfold.tinygrad.install(strict=True, dump_dir=tmp_path)
    ir, cached = multiply(7, tmp_path)
    compiled = eggfold.compile(ir, "gfx1100", mattr="+cumode")
    assert cached == bytes(compiled)
    args = [np.zeros(4, np.int32), np.arange(4, dtype=np.int32)]
    result = eggfold.run(cached, *compiled.resources, args, grid=1, workgroup=1)
    assert result.buffers[0].tolist() == [0, 7, 14, 21]


def test_each_compiler_has_its_own_caches() -> None:
    def keys() -> set[object]:
        renderer = Device["NULL"].renderer
        return {renderer.compiler.cachekey, renderer.suffix, type(renderer)}

    llvm = keys()
    seen = set(llvm)
    for settings in [{}, {"opt_level": 1}, {"rules": own_rules}]:
        eggfold.tinygrad.install(**settings)
        assert not keys() & seen
        seen |= keys()
    eggfold.tinygrad.uninstall()
    assert keys() == llvm


@Context(DEV="NULL:AMDLLVM:gfx1201")
def test_a_refused_kernel_goes_to_llvm_and_into_its_cache(tmp_path: Path) -> None:
    llvm = Device["NULL"].compiler
    eggfold.tinygrad.install(rules=own_rules, dump_dir=tmp_path)
    with pytest.warns(eggfold.FallbackWarning, match="refused `E_4`.*not measured") as warnings:
        ir, cached = multiply(3, tmp_path)
    assert (len(warnings), cached) == (1, None)
    assert diskcache_get(llvm.cachekey, ir) == llvm.compile(ir)

    eggfold.tinygrad.install(rules=own_rules, strict=True)
    with pytest.raises(eggfold.InternalError):
        multiply(3, tmp_path)


def test_an_amd_device_prefers_us_unless_told_otherwise() -> None:
    class HIPRenderer(Renderer):
        pass

    device = Compiled("AMD", None, [HIPRenderer, AMDLLVMRenderer], None, arch="gfx942")
    assert type(device.renderer) is HIPRenderer
    eggfold.tinygrad.install()
    for choice, is_ours in [("AMD", True), ("AMD:LLVM", True), ("AMD:HIP", False)]:
        with Context(DEV=choice):
            assert ("eggfold" in (device.compiler.cachekey or "")) == is_ours


def test_a_renderer_is_pickled_with_its_settings() -> None:
    eggfold.tinygrad.install(rules=own_rules, opt_level=3)
    renderer = Device["NULL"].renderer
    eggfold.tinygrad.uninstall()
    assert pickle.loads(pickle.dumps(renderer)).compiler.cachekey == renderer.compiler.cachekey


def test_worker_processes_use_us_and_nothing_calls_llvm(
    tmp_path: Path, python: Callable[..., str]
) -> None:
    program = f"""if True:
        import eggfold
        from tinygrad import Tensor
        from tinygrad.engine import worker
        eggfold.tinygrad.install(strict=True, dump_dir={str(tmp_path)!r})
        Tensor.realize(Tensor.empty(5).exp(), Tensor.empty(300).sum())
        print(worker.worker_pool is not None)
    """
    # Any call of LLVM fails, since this file is no library.
    assert python("-c", program, PARALLEL="1", LLVM_PATH=__file__) == "True\n"
    assert len(list(tmp_path.glob("*.ll"))) == 2


def test_a_bad_setting_raises_at_once() -> None:
    with pytest.raises(eggfold.ArgumentError, match="opt_level"):
        eggfold.tinygrad.install(opt_level=4)


def test_another_version_is_named(
    monkeypatch: pytest.MonkeyPatch, python: Callable[..., str]
) -> None:
    monkeypatch.setattr(importlib.metadata.PathDistribution, "version", "0.99.0")
    with pytest.warns(eggfold.VersionWarning, match=r"0\.99\.0 is untested.*tinygrad 0\.14"):
        eggfold.tinygrad.install()
    program = """if True:
        import eggfold, tinygrad.renderer.llvmir
        del tinygrad.renderer.llvmir.AMDLLVMRenderer
        try:
            eggfold.tinygrad.install()
        except eggfold.VersionError as error:
            print(error)
    """
    assert "does not fit eggfold: cannot import name 'AMDLLVMRenderer'" in python("-c", program)
