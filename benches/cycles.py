"""Straightens a kernel's assembly into one trace, for llvm-mca to time."""

import re

TRIPS = 4
LONGEST_REPEATED = 7500
INSTRUCTION = re.compile(r"(?:[sv]|ds|global|flat|buffer|scratch)_\w+")
UNTIMED = re.compile(r"s_(delay_alu|clause|code_end|inst_prefetch|set_inst_pref|sendmsg|endpgm)")

Edges = dict[int, list[int]]


def flow_graph(assembly: str) -> tuple[list[list[str]], Edges]:
    """The instructions of each block, and each block's successors."""
    blocks: list[list[str]] = [[]]
    labels: dict[str, int] = {}
    jumps: dict[int, str] = {}
    dead_ends: set[int] = set()
    for line in assembly.split(".amdgpu_metadata")[0].splitlines():
        text = line.split(";")[0].strip()
        if text.endswith(":"):
            labels[text[:-1]] = len(blocks)
            blocks.append([])
        elif INSTRUCTION.match(text):
            name, *operands = text.split()
            if "branch" in name:
                jumps[len(blocks) - 1], text = operands[0], f"{name} 0"
            if not UNTIMED.match(name):
                blocks[-1].append(text)
            if name in ("s_branch", "s_endpgm"):
                dead_ends.add(len(blocks) - 1)
            if "branch" in name or name == "s_endpgm":
                blocks.append([])
    edges = {at: [] if at in dead_ends or at + 1 == len(blocks) else [at + 1] for at in range(len(blocks))}
    for at, label in jumps.items():
        edges[at].append(labels[label])
    return blocks, edges


def search(edges: Edges, start: int, unseen: set[int]) -> list[int]:
    """Takes the blocks that `start` reaches out of `unseen`, and lists them in postorder."""
    unseen.remove(start)
    path, done = [start], []
    while path:
        following = max(unseen.intersection(edges[path[-1]]), default=None)
        if following is None:
            done.append(path.pop())
        else:
            unseen.remove(following)
            path.append(following)
    return done


def trace(assembly: str) -> list[str]:
    """Each block once, as under divergence, with the body of each loop repeated."""
    blocks, edges = flow_graph(assembly)
    reverse: Edges = {at: [] for at in edges}
    for source, targets in edges.items():
        for target in targets:
            reverse[target].append(source)

    def region(members: set[int]) -> list[str]:
        # Kosaraju's two searches give the loops in topological order, each at its header.
        unseen, order = set(members), []
        while unseen:
            entries = (at for at in sorted(unseen) if not members.issuperset(reverse[at]))
            order += search(edges, next(entries, min(unseen)), unseen)
        unseen, lines = set(members), []
        for header in (at for at in reversed(order) if at in unseen):
            loop = set(search(reverse, header, unseen))
            body = blocks[header] + region(loop - {header})
            repeats = not loop.isdisjoint(reverse[header]) and len(body) <= LONGEST_REPEATED
            lines += body * (TRIPS if repeats else 1)
        return lines

    return region(set(edges))
