#!/usr/bin/env python3
"""Shows how the time and memory of `eggfold compile` grow with the size of a function.

Time is the processor time of the whole process, on one thread. Each figure is the least of the runs.
"""

import argparse
import os
import resource
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from shapes import SHAPES

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float


class Failure(Exception):
    """A compilation that ended with an error, or ran out of time."""


def usage(command: list[str | Path], limit: int) -> Usage:
    """A child's peak memory starts at ours, so this script never holds a whole module."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (limit, limit + 1))
        message = process.stderr.read() if process.stderr else ""
        _, status, resources = os.wait4(process.pid, 0)
    code = os.waitstatus_to_exitcode(status)
    if code == -signal.SIGXCPU:
        raise Failure(f"more than {limit} s")
    if code:
        raise Failure(message.strip().partition("\n")[0] or f"status {code}")
    return Usage(resources.ru_utime + resources.ru_stime, resources.ru_maxrss / 1024)


def generate(name: str, size: int, folder: Path) -> Path:
    path = folder / f"{name}-{size}.ll"
    with path.open("w") as file:
        file.writelines(SHAPES[name](size))
    return path


def measure(name: str, folder: Path, args: argparse.Namespace) -> list[str]:
    """The figures of one row. The sizes take turns, so that a busy spell of the machine slows both."""
    command = [args.eggfold, "compile", "--jobs", "1", "--mcpu", args.mcpu, f"-O{args.level}"]
    paths = [generate(name, size, folder) for size in args.sizes]
    rounds = [[usage([*command, path], args.limit) for path in paths] for _ in range(args.runs)]
    small, large = (Usage(min(run.seconds for run in runs), min(run.megabytes for run in runs))
                    for runs in zip(*rounds))
    return [f"{small.seconds * 1000:.0f}", f"{large.seconds * 1000:.0f}", f"{large.seconds / small.seconds:.1f}",
            f"{small.megabytes:.0f}", f"{large.megabytes:.0f}", f"{large.megabytes / small.megabytes:.1f}"]


def print_row(name: str, cells: list[str]) -> None:
    print(f"| {name:16} | " + " | ".join(f"{cell:>11}" for cell in cells) + " |", flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def arguments() -> argparse.Namespace:
    shapes = "\n".join(f"  {name:18}{shape.__doc__}" for name, shape in SHAPES.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog="shapes:\n" + shapes,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--eggfold", type=Path, default=HERE.parent / "target/release/eggfold")
    parser.add_argument("--mcpu", default="gfx900")
    parser.add_argument("-O", dest="level", choices="123", default="2")
    parser.add_argument("--shape", nargs="+", choices=SHAPES, default=list(SHAPES), metavar="SHAPE")
    parser.add_argument("--sizes", nargs=2, type=positive, default=[10_000, 100_000], metavar=("SMALL", "LARGE"),
                        help="in instructions (default: 10000 100000)")
    parser.add_argument("--runs", type=positive, default=3, help="of each size (default: 3)")
    parser.add_argument("--limit", type=positive, default=60, help="the seconds that a run may take (default: 60)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the generated files here")
    return parser.parse_args()


def main() -> None:
    args = arguments()
    if not args.eggfold.is_file():
        sys.exit(f"{args.eggfold} is missing: run `cargo build --release`")
    columns = [title for unit in ("ms", "MB") for title in (*(f"{size:,}, {unit}" for size in args.sizes), "Ratio")]
    print_row("Shape", columns)
    print("|---" + "|--:" * len(columns) + "|")
    failed = False
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for name in args.shape:
            try:
                print_row(name, measure(name, folder, args))
            except Failure as failure:
                print_row(name, [str(failure)])
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
