"""tinygrad's LLVM renderer with our compiler, and its place among each device's renderers.

Importing this raises `ImportError` or `AttributeError` if tinygrad lacks something that it needs.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any, cast

from tinygrad.device import Compiled, Compiler
from tinygrad.helpers import Target, amdgpu_disassemble
from tinygrad.renderer.llvmir import AMDLLVMRenderer
from tinygrad.runtime.support import compiler_llvm

from ._adaptor import Settings
from ._errors import Error

_LLVMCompiler = compiler_llvm.AMDLLVMCompiler
_select_renderer = Compiled._select_renderer
_constructing = threading.Lock()


class EggfoldCompiler(Compiler):  # type: ignore[misc]
    """Has a table of its own in tinygrad's cache. What LLVM compiles goes into LLVM's."""

    def __init__(self, arch: str, settings: Settings) -> None:
        self.arch, self._settings = arch, settings
        # tinygrad's own compiler asks for `+cumode` too.
        self._options = settings.options(arch)._replace(mattr="+cumode", keeps_assembly=False)
        super().__init__(f"compile_{settings.key(self._options)}")

    def __reduce__(self) -> tuple[Any, ...]:
        return EggfoldCompiler, (self.arch, self._settings)

    @functools.cached_property
    def _llvm(self) -> Any:
        return _LLVMCompiler(self.arch)

    def compile(self, src: str) -> bytes:
        return bytes(self._settings.compile(self._options, src))

    def compile_cached(self, src: str) -> bytes:
        self._settings.dump(src)
        try:
            return cast(bytes, super().compile_cached(src))
        except Error as error:
            self._settings.refuse(src, error)
        return cast(bytes, self._llvm.compile_cached(src))

    def disassemble(self, lib: bytes) -> None:
        amdgpu_disassemble(lib)


@functools.cache
def _renderer_class(settings: Settings) -> type:
    """tinygrad keeps renderers and programs by the renderer's class, so settings get their own."""

    class Renderer(AMDLLVMRenderer):  # type: ignore[misc]
        def __init__(self, target: Target) -> None:
            # The base makes its compiler, which would load LLVM.
            with _constructing:
                compiler_llvm.AMDLLVMCompiler = lambda arch: None
                try:
                    super().__init__(target)
                finally:
                    compiler_llvm.AMDLLVMCompiler = _LLVMCompiler
            self.compiler = EggfoldCompiler(target.arch, settings)
            # What BEAM has found to be fastest is cached under this.
            self.suffix = settings.key()

        def __reduce__(self) -> tuple[Any, ...]:
            return _renderer, (settings, self.target)

    # `DEV` finds a renderer by the name of its class.
    Renderer.__name__ = AMDLLVMRenderer.__name__
    return Renderer


def _renderer(settings: Settings, target: Target) -> Any:
    """Makes the renderer again in a worker process, where nothing was installed."""
    return _renderer_class(settings)(target)


def plug_in(settings: Settings) -> Callable[[], None]:
    """Has every device, open or not, choose among renderers that include ours.

    Returns:
        What undoes that.
    """
    ours = _renderer_class(settings)

    def select_renderer(device: Any) -> Any:
        if AMDLLVMRenderer not in device.renderers:
            return _select_renderer(device)
        renderers = [ours if it is AMDLLVMRenderer else it for it in device.renderers]
        if device.device.partition(":")[0] == "AMD":
            renderers.sort(key=lambda it: it is not ours)
        return _select_renderer(_WithRenderers(device, renderers))

    Compiled._select_renderer = select_renderer
    return lambda: setattr(Compiled, "_select_renderer", _select_renderer)


class _WithRenderers:
    """A device, seen with another list of renderers. The device itself is left as it is."""

    def __init__(self, device: Any, renderers: list[type]) -> None:
        self._device, self.renderers = device, renderers

    def __getattr__(self, name: str) -> Any:
        return getattr(self._device, name)
