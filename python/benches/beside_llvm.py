"""Times eggfold beside the LLVM inside tinygrad or Triton, in one process and kernel by kernel.

    beside_llvm.py tinygrad --mcpu gfx1100 [FILE.ll ...]
    beside_llvm.py triton --mcpu gfx942
    beside_llvm.py triton SCRIPT.py [ARGUMENT ...]

The files are tinygrad's raw text, as `dump_dir` writes it. The script is run once, and each kernel
that it compiles is timed. Without them the kernels are those of `workloads`. No GPU is needed.

The two compilers take turns, no cache answers, and each time is the least of some rounds.
"""

import argparse
import runpy
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import eggfold

WORKLOADS = Path(__file__).parent / "workloads"

# Compiles one kernel once, and gives the seconds that each part took.
Trial = Callable[[], dict[str, float]]


@dataclass(frozen=True)
class Kernel:
    name: str
    llvm: Trial
    ours: Trial


def tinygrad_kernels(arguments: argparse.Namespace, scratch: Path) -> Iterator[Kernel]:
    from tinygrad import Context, Device
    from tinygrad.runtime.support.compiler_llvm import AMDLLVMCompiler

    def trial(compiler: Any, ir: str) -> dict[str, float]:
        start = time.perf_counter()
        compiler.compile(ir)
        return {"raw text to code object": time.perf_counter() - start}

    eggfold.tinygrad.install(strict=True, opt_level=arguments.opt_level, dump_dir=scratch)
    with Context(DEV=f"NULL:AMDLLVM:{arguments.mcpu}", PARALLEL=0, CACHELEVEL=0):
        ours, llvm = Device["NULL"].compiler, AMDLLVMCompiler(arguments.mcpu)
        if not arguments.files:
            runpy.run_path(str(WORKLOADS / "tinygrad_layers.py"), run_name="__main__")
    for path in arguments.files or sorted(scratch.glob("*.ll")):
        ir = path.read_text()
        yield Kernel(path.stem, lambda ir=ir: trial(llvm, ir), lambda ir=ir: trial(ours, ir))


def triton_kernels(arguments: argparse.Namespace, scratch: Path) -> Iterator[Kernel]:
    import triton

    spent: list[float] = []

    def timed(stage: Callable[..., Any]) -> Callable[..., Any]:
        def run(*args: Any) -> Any:
            start = time.perf_counter()
            result = stage(*args)
            spent.append(time.perf_counter() - start)
            return result

        return run

    def time_the_last_stages(*args: Any) -> tuple[str, str]:
        if args:
            args[1].update({name: timed(args[1][name]) for name in ("amdgcn", "hsaco")})
        return "", ""

    def trial(source: Any, metadata: dict[str, Any], *, is_ours: bool) -> dict[str, float]:
        if is_ours:
            eggfold.triton.install(strict=True, opt_level=arguments.opt_level)
        spent.clear()
        start = time.perf_counter()
        # Triton picks its options out of the metadata, which has them all.
        triton.compile(source, target=metadata["target"], options=metadata)
        whole = time.perf_counter() - start
        eggfold.triton.uninstall()
        return {"replaced stages": sum(spent), "whole compilation": whole}

    found: list[tuple[Any, dict[str, Any]]] = []
    knobs = triton.knobs
    knobs.cache.dir, knobs.compilation.always_compile = str(scratch), True
    knobs.compilation.listener = lambda src, metadata, **_: found.append((src, dict(metadata)))
    with command_line(arguments.script or [str(WORKLOADS / "triton_blocks.py"), arguments.mcpu]):
        runpy.run_path(sys.argv[0], run_name="__main__")
    knobs.cache.dir, knobs.compilation.listener = str(scratch), None
    knobs.runtime.add_stages_inspection_hook = time_the_last_stages
    for case in found:
        yield Kernel(
            f"{case[0].name} {case[1]['target'].arch}",
            lambda case=case: trial(*case, is_ours=False),
            lambda case=case: trial(*case, is_ours=True),
        )


@contextmanager
def command_line(words: list[str]) -> Iterator[None]:
    """Gives a script the arguments and the path that it would have if it were run by itself."""
    argv, path = sys.argv, sys.path
    sys.argv, sys.path = words, [str(Path(words[0]).parent), *path]
    try:
        yield
    finally:
        sys.argv, sys.path = argv, path


def report(kernels: Iterator[Kernel], rounds: int) -> None:
    times: dict[str, list[tuple[float, float]]] = {}
    refused = 0
    print(f"{'kernel':40} {'part':24} {'LLVM ms':>9} {'ours ms':>9} {'ratio':>7}")
    for kernel in kernels:
        try:
            trials = [(kernel.llvm(), kernel.ours()) for _ in range(rounds)]
        except eggfold.Error as error:
            print(f"{kernel.name:40.40} refused: {error}")
            refused += 1
            continue
        for part in trials[0][0]:
            llvm, ours = (1000 * min(trial[side][part] for trial in trials) for side in (0, 1))
            times.setdefault(part, []).append((llvm, ours))
            print(f"{kernel.name:40.40} {part:24} {llvm:9.2f} {ours:9.2f} {llvm / ours:7.2f}")
    if not times:
        sys.exit("no kernel was timed")
    for part, pairs in times.items():
        ratios = [llvm / ours for llvm, ours in pairs]
        llvm, ours = map(statistics.median, zip(*pairs, strict=True))
        print(
            f"\n{part}: median ratio {statistics.median(ratios):.2f}, from {min(ratios):.2f} to "
            f"{max(ratios):.2f}, over {len(pairs)} kernels; {refused} refused\n"
            f"  median time: {llvm:.2f} ms with LLVM, {ours:.2f} ms with eggfold"
        )


def main() -> None:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--mcpu", default="gfx1100", help="a script chooses its own")
    common.add_argument("--rounds", type=int, default=5, choices=range(1, 101), metavar="N")
    common.add_argument("-O", dest="opt_level", type=int, default=2, choices=[1, 2, 3])
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    tools = parser.add_subparsers(required=True)
    tinygrad = tools.add_parser("tinygrad", parents=[common])
    tinygrad.add_argument("files", nargs="*", type=Path)
    tinygrad.set_defaults(kernels=tinygrad_kernels)
    triton = tools.add_parser("triton", parents=[common])
    triton.add_argument("script", nargs=argparse.REMAINDER)
    triton.set_defaults(kernels=triton_kernels)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report(arguments.kernels(arguments, Path(scratch)), arguments.rounds)


if __name__ == "__main__":
    main()
