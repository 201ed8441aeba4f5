#!/usr/bin/env python3
"""Builds real kernels from Debian's packages, and compares eggfold with llc -O3 on them.

Needs llvm-22, clang-22 and libclc-22. docs/performance.md explains each figure.
"""

import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from cycles import trace

HERE = Path(__file__).resolve().parent
LLVM = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))
FREE = re.compile(r"s_(nop|wait|delay_alu|clause|code_end|inst_prefetch|set_inst_pref|sendmsg)")
SLOW = re.compile(r"v_(rcp|rsq|sqrt|exp|log|sin|cos)_|v_mul_(lo|hi)_[iu]32(_e64)?$|v_mad_[iu]64|v_\w+_f64"
                  r"|v_(lshl|lshr|ashr)(rev)?_[bi]64|(global|flat|buffer|scratch|image|ds)_")
COLUMNS = ["Suite", "Chip", "Kernels", "Static cost", "Cycles", "Waves", "Speed", "Two threads", "Memory, MB",
           "One kernel, ms"]
HASHCAT_DEFINES = """KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) VENDOR_ID=64 DEVICE_TYPE=4 LOCAL_MEM_TYPE=1
    VECT_SIZE=1 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3 DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=10
    ATTACK_KERN=0 ATTACK_MODE=0 FIXED_LOCAL_SIZE=4""".split()


@dataclass(frozen=True)
class Suite:
    name: str
    package: str
    folder: str
    files: str
    kernels: str = ".*"


SUITES = [
    Suite("ufo", "ufo-filters-data", "usr/share/ufo", ".*"),
    Suite("darktable", "darktable", "usr/share/darktable/kernels",
          "atrous|basecurve|basic|bilateral|bloom|bspline|channelmixer|colorspaces|demosaic_ppg"
          "|demosaic_rcd|denoiseprofile|filmic|gaussian|hazeremoval|lut3d|negadoctor|retouch|sharpen"),
    Suite("hashcat", "hashcat-data", "usr/share/hashcat/OpenCL",
          "m0(0400|1600)-optimized|m(02100|03200|05200|10900|07100|13400)-pure", ".*_loop"),
]


def run(*command: str | Path, stdin: str | None = None, cwd: Path | None = None) -> str:
    return subprocess.run(command, input=stdin, cwd=cwd, text=True, capture_output=True, check=True).stdout


def unpack(suite: Suite, cache: Path) -> Path:
    root = cache / suite.package
    if not (root / suite.folder).exists():
        run("apt-get", "download", suite.package, cwd=cache)
        run("dpkg-deb", "-x", next(cache.glob(f"{suite.package}_*.deb")), root)
    return root / suite.folder


def split_source(suite: Suite, source: Path, out: Path) -> None:
    """Writes each kernel of an OpenCL file as an optimized module of its own, for no one chip."""
    is_hashcat = suite.name == "hashcat"
    defines = [*HASHCAT_DEFINES, f"INCLUDE_PATH={source.parent}"] if is_hashcat else ["IMAGES_AS_BUFFERS"]
    try:
        ir = run(LLVM / "clang", "-x", "cl", "-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx900",
                 "-nogpulib", "-O2", "-w", "-include", HERE / "prelude.h", *("-D" + word for word in defines),
                 "-Xclang", "-mlink-builtin-bitcode", "-Xclang", "/usr/lib/clc/amdgcn-amd-amdhsa.bc",
                 "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", source, "-o", "-")
    except subprocess.CalledProcessError:
        return  # It needs build options or an image type that the prelude lacks.
    names = [name for name in re.findall(r"^define .*amdgpu_kernel .*?@(\w+)\(", ir, re.M)
             if re.fullmatch(suite.kernels, name)]
    ir = run(LLVM / "opt", "-S", "-passes=internalize,globaldce,default<O2>", "-amdgpu-early-inline-all",
             "-amdgpu-function-calls=false", "-internalize-public-api-list=" + ",".join(names), stdin=ir)
    ir = re.sub(r' "target-(cpu|features)"="[^"]*"', "", ir)
    for name in names:
        one = run(LLVM / "opt", "-S", "-passes=internalize,globaldce,strip-dead-prototypes",
                  f"-internalize-public-api-list={name}", stdin=ir)
        if one.count("\ndefine ") == 1 and not re.search(r"^declare (?!.*@llvm\.)|call .*\basm\b", one, re.M):
            unique = re.sub(r"\W", "_", source.stem) + "__" + name
            (out / f"{unique}.ll").write_text(one.replace(f"@{name}(", f"@{unique}("))


def kernels(suite: Suite, cache: Path) -> list[Path]:
    out = cache / "kernels" / suite.name
    if not out.exists():
        partial = out.with_suffix(".partial")
        partial.mkdir(parents=True, exist_ok=True)
        sources = [path for path in unpack(suite, cache).glob("*.cl") if re.fullmatch(suite.files, path.stem)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda source: split_source(suite, source, partial), sources))
        partial.rename(out)
    return sorted(out.glob("*.ll"))


@dataclass(frozen=True)
class Quality:
    cost: int
    cycles: int
    waves: int


# The VGPRs of a SIMD, how many a wave gets at a time, and the most waves.
REGISTER_FILES = {"gfx700": (256, 4, 10), "gfx900": (256, 4, 10), "gfx942": (512, 8, 8),
                  "gfx1030": (1024, 16, 16), "gfx1100": (1536, 24, 16), "gfx1201": (1536, 24, 16)}


def quality(assembly: str, chip: str) -> Quality:
    code = assembly.split(".amdgpu_metadata")[0]
    names = re.findall(r"(?:^\s*|:: )((?:[sv]|ds|global|flat|buffer|scratch|image)_\w+)", code, re.M)
    cost = sum(0 if FREE.match(name) else 4 if SLOW.match(name) else 1 for name in names)
    timed = run(LLVM / "llvm-mca", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-iterations=1",
                "-all-views=false", "-summary-view", stdin="\n".join([*trace(assembly), "s_nop 0"]))
    cycles = int(re.findall(r"Total Cycles: +(\d+)", timed)[0])
    vgprs = max(1, *map(int, re.findall(r"\.vgpr_count: +(\d+)", assembly)))
    registers, granule, most = REGISTER_FILES[chip]
    return Quality(max(cost, 1), cycles, min(most, registers // granule // math.ceil(vgprs / granule)))


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float


def usage(command: list[str | Path]) -> Usage:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, resources = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command, stderr="")
    return Usage(time.perf_counter() - start, resources.ru_maxrss / 1024)


def compare(eggfold: Path, suite: Suite, chip: str, cache: Path) -> list[str]:
    """One row of the table."""
    def ours(path: Path, jobs: int = 1) -> list[str | Path]:
        return [eggfold, "compile", path, "--mcpu", chip, "--jobs", str(jobs)]

    def theirs(path: Path) -> list[str | Path]:
        return [LLVM / "llc", "-O3", f"-mcpu={chip}", path, "-o", "-"]

    paths = kernels(suite, cache)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        pairs = list(pool.map(lambda path: [quality(run(*way(path)), chip) for way in (ours, theirs)], paths))
    ratios = [statistics.geometric_mean(getattr(our, figure) / getattr(their, figure) for our, their in pairs)
              for figure in ("cost", "cycles", "waves")]
    linked = cache / f"{suite.name}.ll"
    run(LLVM / "llvm-link", "-S", *paths, "-o", linked)
    rounds = [[usage(command) for command in (theirs(linked), ours(linked), ours(linked, 2))] for _ in range(5)]
    speed = statistics.median(llc.seconds / one.seconds for llc, one, _ in rounds)
    threads = statistics.median(one.seconds / two.seconds for _, one, two in rounds)
    alone = statistics.median(usage(ours(path)).seconds for path in paths)
    return [suite.name, chip, str(len(paths)), *(f"{ratio:.2f}" for ratio in ratios), f"{speed:.1f}",
            f"{threads:.2f}", f"{rounds[0][1].megabytes:.0f} / {rounds[0][0].megabytes:.0f}", f"{alone * 1000:.1f}"]


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eggfold", type=Path, default=HERE.parent / "target/release/eggfold")
    parser.add_argument("--cache", type=Path, default=HERE.parent / "target/corpus")
    parser.add_argument("--mcpu", nargs="+", choices=REGISTER_FILES, default=["gfx900", "gfx1100"])
    parser.add_argument("--suite", nargs="+", default=[suite.name for suite in SUITES])
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    print_row(COLUMNS)
    print("|---" * len(COLUMNS) + "|")
    try:
        for chip in args.mcpu:
            for suite in (suite for suite in SUITES if suite.name in args.suite):
                print_row(compare(args.eggfold, suite, chip, args.cache.resolve()))
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed:\n{error.stderr}")
    except FileNotFoundError as error:
        sys.exit(f"{error.filename} is missing: run `cargo build --release`, and install llvm-22, clang-22 and libclc-22")


if __name__ == "__main__":
    main()
