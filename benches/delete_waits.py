#!/usr/bin/env python3
"""Measures how many of llc's waits and nops the simulator misses when one is deleted.

It takes IR files, each with a launch file of the same name that ends in `.json`. For each chip it
compiles them with llc, checks that the output runs, and then deletes one wait on a counter, or one
nop or wait for the ALU, at a time. It prints a table of what became of those deletions.
docs/simulator.md explains the rows.
"""

import argparse
import os
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

LLVM = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))
WAIT = re.compile(r"s_wait|[sv]_nop|s_delay_alu|s_clause")
KINDS = {"wait": r"\s+s_wait(cnt|cnt_vscnt|_\w+cnt) ", "nop": r"\s+([sv]_nop|s_waitcnt_depctr|s_wait_alu)"}
MEMORY = re.compile(r"(global|flat|buffer|scratch|ds)_|s_(buffer_)?load")
ORDERS = re.compile(r"s_barrier|buffer_(wbinvl1|gl\d_inv|inv|wbl2)|global_(inv|wb)|\w+_atomic_|"
                    r".* (glc|sc1|scope:)|ds_(?!read|write|load|store)")


def statements(assembly):
    lines = (line.split(";")[0].rstrip() for line in assembly.splitlines())
    return [line for line in lines if line]


def run(eggfold, lines, launch):
    """The message of the fault that ends the run, or None."""
    done = subprocess.run([eggfold, "run", "-", "--launch", launch], input="\n".join(lines),
                          text=True, capture_output=True)
    return done.stderr if done.returncode else None


def excuse(lines, at):
    """Why llc has a wait that the launch runs but can do without, as far as its place shows."""
    def outward(indices):
        code = (lines[index].strip() for index in indices)
        return [line for line in code if not WAIT.match(line) and not re.match(r"\.\w+(\s|$)", line)]

    before, after = outward(range(at - 1, -1, -1)), outward(range(at + 1, len(lines)))
    access = next((index for index, line in enumerate(before) if MEMORY.match(line)), len(before))
    if re.fullmatch(r"[^.]\S*:", before[0]) or after[0].startswith("s_setpc"):
        return "calling convention"
    following = next((it for it in after if MEMORY.match(it) or it.startswith("s_barrier")), "")
    if ORDERS.match(following) or ORDERS.match(before[0]) or re.match(r"\w+_store", before[0]):
        return "memory order"
    if access < len(before) and all(re.match(r"ds_(read|load)", it) for it in (before[access], after[0])):
        return "ordered overwrite"
    if any(line.endswith(":") for line in before[:access]):
        return "another path"
    return "unexplained"


def outcome(eggfold, lines, at, launch):
    if fault := run(eggfold, lines[:at] + lines[at + 1:], launch):
        return "caught" if re.search(r"no wait on|s_wait|wait states|[sv]_nop|vccz", fault) else "another fault"
    if not run(eggfold, lines[:at] + ["s_trap 3"] + lines[at + 1:], launch):
        return "never run"
    return excuse(lines, at)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eggfold")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--mcpu", nargs="+", default=["gfx700", "gfx900", "gfx1030", "gfx1100"])
    parser.add_argument("--each", type=int, default=4, help="waits, and nops, to delete in a file")
    parser.add_argument("--show", help="print the code around each deletion with this outcome")
    args = parser.parse_args()
    for chip in args.mcpu:
        counts = Counter()
        for path in args.files:
            llc = subprocess.run([LLVM / "llc", "-O3", f"-mcpu={chip}", path, "-o", "-"],
                                 text=True, capture_output=True)
            lines, launch = statements(llc.stdout), path.with_suffix(".json")
            if llc.returncode or run(args.eggfold, lines, launch):
                counts["file", "does not run"] += 1
                continue
            for kind, pattern in KINDS.items():
                places = [at for at, line in enumerate(lines) if re.match(pattern, line)]
                for at in random.Random(path.stem).sample(places, min(args.each, len(places))):
                    result = outcome(args.eggfold, lines, at, launch)
                    counts[kind, result] += 1
                    if args.show and re.fullmatch(args.show, result):
                        print(f"{path.name} {chip}: {result}", *lines[max(at - 6, 0):at],
                              ">" + lines[at], *lines[at + 1:at + 6], sep="\n")
        for (kind, result), count in sorted(counts.items()):
            print(f"{chip:8} {kind:5} {result:20} {count:5}", flush=True)


if __name__ == "__main__":
    main()
