"""Generates LLVM IR in shapes that each strain another part of a compiler.

A shape takes a number of instructions, and yields the text of a module of about that size.
"""

import random
from collections.abc import Callable, Iterator
from functools import wraps

Text = Iterator[str]
Shape = Callable[[int], Text]

SHAPES: dict[str, Shape] = {}
GLOBAL = "ptr addrspace(1)"
PRIVATE = "ptr addrspace(5)"
INTEGER_OPS = ["add", "xor", "mul", "sub"]
DECLARATIONS = """declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
"""


def shape(module: Shape) -> Shape:
    SHAPES[module.__name__.replace("_", "-")] = module
    return module


def define(name: str, body: Text) -> Text:
    """A kernel whose body starts from the uniform %n and %u, the divergent %id and %v0, and the address %q."""
    yield f"""define amdgpu_kernel void @{name}({GLOBAL} %p, i32 %n, i32 %u) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr i32, {GLOBAL} %p, i32 %id
  %v0 = load i32, {GLOBAL} %q
"""
    yield from body
    yield "  ret void\n}\n"


def kernel(preamble: str = "") -> Callable[[Shape], Shape]:
    """Makes a shape of the body of one kernel."""
    def register(body: Shape) -> Shape:
        @wraps(body)
        def module(size: int) -> Text:
            yield DECLARATIONS + preamble
            yield from define("f", body(size))
        return shape(module)
    return register


def store(value: str, ty: str = "i32") -> str:
    return f"  store {ty} {value}, {GLOBAL} %q\n"


def load(index: int, volatile: str = "") -> str:
    """Two instructions that read %l<index> from a place of its own."""
    return (f"  %a{index} = getelementptr i32, {GLOBAL} %q, i32 {index * 64}\n"
            f"  %l{index} = load {volatile} i32, {GLOBAL} %a{index}\n")


def repeat_until(limit: str, header: str, after: str, name: str = "") -> str:
    """Three instructions that step the counter %i<name> to %j<name> and close its loop, and the next block's label."""
    return f"""  %j{name} = add nsw i32 %i{name}, 1
  %c{name} = icmp slt i32 %j{name}, {limit}
  br i1 %c{name}, label %{header}, label %{after}
{after}:
"""


def arithmetic(size: int, ty: str, ops: list[str]) -> Text:
    """Each op takes the last result and an earlier one, at distances that keep the chain from folding to zero."""
    choose = random.Random(1)
    yield from (f"  %w{i} = load volatile {ty}, {GLOBAL} %q\n" for i in range(7))
    for i in range(6, size):
        yield f"  %w{i + 1} = {choose.choice(ops)} {ty} %w{i}, %w{i - choose.choice([4, 6])}\n"
    yield store(f"%w{max(size, 6)}", ty)


@kernel()
def chain(size: int) -> Text:
    """A chain of 32-bit integer ops"""
    return arithmetic(size, "i32", INTEGER_OPS)


@kernel()
def chain_64(size: int) -> Text:
    """A chain of 64-bit integer ops"""
    return arithmetic(size, "i64", INTEGER_OPS)


@kernel()
def floats(size: int) -> Text:
    """A chain of float ops that may be fused"""
    return arithmetic(size, "float", ["fadd contract", "fmul contract"])


@kernel()
def vectors(size: int) -> Text:
    """Arithmetic, shuffles and insertions on vectors of four floats"""
    ty, count = "<4 x float>", size // 5
    yield f"  %w0 = load {ty}, {GLOBAL} %q\n"
    for i in range(count):
        yield f"""  %s{i} = shufflevector {ty} %w{i}, {ty} %w0, <4 x i32> <i32 1, i32 2, i32 3, i32 4>
  %m{i} = fmul {ty} %s{i}, %w{i}
  %e{i} = extractelement {ty} %m{i}, i32 {i % 4}
  %t{i} = insertelement {ty} %w{i}, float %e{i}, i32 {(i + 1) % 4}
  %w{i + 1} = fadd {ty} %m{i}, %t{i}
"""
    yield store(f"%w{count}", ty)


@kernel()
def selects(size: int) -> Text:
    """A chain of comparisons and selects"""
    count = size // 3
    for i in range(count):
        yield f"""  %x{i} = xor i32 %v{i}, %id
  %c{i} = icmp ult i32 %x{i}, {i + 7}
  %v{i + 1} = select i1 %c{i}, i32 %u, i32 %x{i}
"""
    yield store(f"%v{count}")


@kernel()
def spills(size: int) -> Text:
    """Volatile loads that are all live at once, so that nearly all must spill"""
    count = size // 4
    yield from (load(i, "volatile") for i in range(count))
    yield from (f"  %x{i} = xor i32 %l{i}, %u\n  store volatile i32 %x{i}, {GLOBAL} %q\n" for i in range(count))


@kernel()
def loads(size: int) -> Text:
    """All loads first, then their uses in another order"""
    count = size // 3
    order = random.Random(1).sample(range(count), count)
    yield from (load(i) for i in range(count))
    yield from (f"  %v{i + 1} = xor i32 %v{i}, %l{loaded}\n" for i, loaded in enumerate(order))
    yield store(f"%v{count}")


@kernel()
def stores(size: int) -> Text:
    """Stores to many places"""
    for i in range(size // 3):
        yield f"""  %a{i} = getelementptr i32, {GLOBAL} %q, i32 {i * 64}
  %v{i + 1} = mul i32 %v{i}, %v{i}
  store i32 %v{i + 1}, {GLOBAL} %a{i}
"""


@kernel("@tile = internal addrspace(3) global [256 x i32] poison\n")
def barriers(size: int) -> Text:
    """Exchanges through LDS, with barriers between them"""
    count = size // 7
    yield "  %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id\n"
    for i in range(count):
        yield f"""  store i32 %v{i}, ptr addrspace(3) %own
  call void @llvm.amdgcn.s.barrier()
  %k{i} = and i32 %v{i}, 255
  %a{i} = getelementptr i32, ptr addrspace(3) @tile, i32 %k{i}
  %l{i} = load i32, ptr addrspace(3) %a{i}
  call void @llvm.amdgcn.s.barrier()
  %v{i + 1} = add i32 %v{i}, %l{i}
"""
    yield store(f"%v{count}")


@kernel()
def variables(size: int) -> Text:
    """An `alloca` for each variable, set under a branch, as unoptimized code has"""
    count = size // 8
    yield from (f"  %a{i} = alloca i32, addrspace(5)\n" for i in range(count))
    for i in range(count):
        yield f"""  store i32 %v{i}, {PRIVATE} %a{i}
  %c{i} = icmp ult i32 %v{i}, {i + 7}
  br i1 %c{i}, label %then{i}, label %join{i}
then{i}:
  %t{i} = xor i32 %v{i}, %u
  store i32 %t{i}, {PRIVATE} %a{i}
  br label %join{i}
join{i}:
  %v{i + 1} = load i32, {PRIVATE} %a{i}
"""
    yield store(f"%v{count}")


@kernel()
def private_array(size: int) -> Text:
    """Loads and stores at computed places of an array in scratch memory"""
    count = size // 6
    yield "  %array = alloca [256 x i32], addrspace(5)\n"
    for i in range(count):
        yield f"""  %a{i} = getelementptr i32, {PRIVATE} %array, i32 {i % 256}
  store i32 %v{i}, {PRIVATE} %a{i}
  %k{i} = and i32 %v{i}, 255
  %b{i} = getelementptr i32, {PRIVATE} %array, i32 %k{i}
  %l{i} = load i32, {PRIVATE} %b{i}
  %v{i + 1} = add i32 %v{i}, %l{i}
"""
    yield store(f"%v{count}")


def callee(attributes: str) -> str:
    return f"""define internal i32 @g(i32 %x, i32 %y) {attributes} {{
  %m = mul i32 %x, %y
  %r = xor i32 %m, %x
  ret i32 %r
}}
"""


def calling(size: int) -> Text:
    count = size // 2
    for i in range(count):
        yield f"  %r{i} = call i32 @g(i32 %v{i}, i32 %u)\n  %v{i + 1} = add i32 %r{i}, %v{i}\n"
    yield store(f"%v{count}")


@kernel(callee("noinline"))
def calls(size: int) -> Text:
    """Real calls, with values that live across them"""
    return calling(size)


@kernel(callee("alwaysinline"))
def inlining(size: int) -> Text:
    """Calls that are inlined"""
    return calling(size)


def conditionals(size: int, is_uniform: bool, has_store: bool) -> Text:
    count = size // (5 + has_store)
    yield "  br label %join0\njoin0:\n"
    for i in range(count):
        yield f"""  %c{i} = icmp ult i32 {"%u" if is_uniform else f"%v{i}"}, {i + 7}
  br i1 %c{i}, label %then{i}, label %join{i + 1}
then{i}:
  %t{i} = xor i32 %v{i}, {i * 3 + 1}
{store(str(i)) if has_store else ""}  br label %join{i + 1}
join{i + 1}:
  %v{i + 1} = phi i32 [%t{i}, %then{i}], [%v{i}, %join{i}]
"""
    yield store(f"%v{count}")


@kernel()
def branches(size: int) -> Text:
    """Divergent branches around a store, one after another"""
    return conditionals(size, is_uniform=False, has_store=True)


@kernel()
def cheap_branches(size: int) -> Text:
    """Divergent branches that can become selects"""
    return conditionals(size, is_uniform=False, has_store=False)


@kernel()
def uniform_branches(size: int) -> Text:
    """Uniform branches around a store, one after another"""
    return conditionals(size, is_uniform=True, has_store=True)


@kernel()
def nested_branches(size: int) -> Text:
    """Divergent branches, each inside the one before"""
    count = size // 5
    for i in range(count):
        yield f"""  %v{i + 1} = mul i32 %v{i}, %v{i}
  %c{i} = icmp ugt i32 %v{i + 1}, {i}
  br i1 %c{i}, label %then{i}, label %join{i}
then{i}:
"""
    for i in reversed(range(count)):
        yield f"  store volatile i32 {i}, {GLOBAL} %q\n  br label %join{i}\njoin{i}:\n"


@kernel()
def exits(size: int) -> Text:
    """Many blocks that each may leave for the same last one"""
    count = size // 3
    yield "  br label %b0\nb0:\n"
    for i in range(count):
        yield f"""  %v{i + 1} = mul i32 %v{i}, %v{i}
  %c{i} = icmp eq i32 %v{i + 1}, {i}
  br i1 %c{i}, label %end, label %b{i + 1}
b{i + 1}:
"""
    yield "  br label %end\nend:\n  %r = phi i32 "
    yield from (f"[{i}, %b{i}], " for i in range(count))
    yield f"[%v{count}, %b{count}]\n" + store("%r")


@kernel()
def switch(size: int) -> Text:
    """One divergent `switch`, in which a case counts as an instruction"""
    cases = range(size // 3)
    yield "  switch i32 %v0, label %end [\n"
    yield from (f"    i32 {i * 3}, label %b{i}\n" for i in cases)
    yield "  ]\n"
    yield from (f"b{i}:\n  %x{i} = mul i32 %id, {i + 3}\n  br label %end\n" for i in cases)
    yield "end:\n  %r = phi i32 "
    yield from (f"[%x{i}, %b{i}], " for i in cases)
    yield "[0, %entry]\n" + store("%r")


def summing_loops(size: int, limit: str) -> Text:
    count = size // 10
    yield "  br label %before0\nbefore0:\n"
    for i in range(count):
        yield f"""  br label %loop{i}
loop{i}:
  %i{i} = phi i32 [0, %before{i}], [%j{i}, %loop{i}]
  %s{i} = phi i32 [%v{i}, %before{i}], [%v{i + 1}, %loop{i}]
  %m{i} = mul nsw i32 %i{i}, %u
  %a{i} = getelementptr inbounds i32, {GLOBAL} %q, i32 %m{i}
  %x{i} = load i32, {GLOBAL} %a{i}
  %v{i + 1} = add i32 %s{i}, %x{i}
"""
        yield repeat_until(limit, f"loop{i}", f"before{i + 1}", str(i))
    yield store(f"%v{count}")


@kernel()
def loops(size: int) -> Text:
    """Small uniform loops, one after another"""
    return summing_loops(size, "%n")


@kernel()
def divergent_loops(size: int) -> Text:
    """Small loops that lanes leave at different times"""
    return summing_loops(size, "%v0")


@kernel()
def nested_loops(size: int) -> Text:
    """Nests of three loops, one after another"""
    count, depths = size // 23, range(3)
    yield "  br label %before0\nbefore0:\n"
    for i in range(count):
        block, total = f"before{i}", f"%v{i}"
        for depth in depths:
            name = f"{i}.{depth}"
            latch = f"loop{name}" if depth == depths[-1] else f"latch{name}"
            yield f"""  br label %loop{name}
loop{name}:
  %i{name} = phi i32 [0, %{block}], [%j{name}, %{latch}]
  %s{name} = phi i32 [{total}, %{block}], [%v{i + 1}, %{latch}]
"""
            block, total = f"loop{name}", f"%s{name}"
        yield f"""  %m{i} = mul nsw i32 %i{i}.0, %i{i}.1
  %k{i} = add nsw i32 %m{i}, %i{i}.2
  %a{i} = getelementptr inbounds i32, {GLOBAL} %q, i32 %k{i}
  %x{i} = load i32, {GLOBAL} %a{i}
  %v{i + 1} = add i32 {total}, %x{i}
"""
        for depth in reversed(depths):
            after = f"latch{i}.{depth - 1}" if depth else f"before{i + 1}"
            yield repeat_until("%n", f"loop{i}.{depth}", after, f"{i}.{depth}")
    yield store(f"%v{count}")


ONE_LOOP = "  br label %loop\nloop:\n  %i = phi i32 [0, %entry], [%j, %loop]\n"


@kernel()
def long_loop(size: int) -> Text:
    """One loop, with many addresses that grow with its counter"""
    count = size // 5
    yield ONE_LOOP + f"  %s0 = phi i32 [%v0, %entry], [%s{count}, %loop]\n"
    for i in range(count):
        yield f"""  %m{i} = mul nsw i32 %i, {i + 3}
  %k{i} = add nsw i32 %m{i}, %id
  %a{i} = getelementptr inbounds i32, {GLOBAL} %p, i32 %k{i}
  %x{i} = load i32, {GLOBAL} %a{i}
  %s{i + 1} = add i32 %s{i}, %x{i}
"""
    yield repeat_until("%n", "loop", "end") + store(f"%s{count}")


@kernel()
def phis(size: int) -> Text:
    """One loop that carries many values, most of which must spill"""
    count = size // 4
    yield ONE_LOOP
    yield from (f"  %s{i} = phi i32 [%v0, %entry], [%t{i}, %loop]\n" for i in range(count))
    yield from (f"  %x{i} = xor i32 %s{i}, %u\n  %t{i} = add i32 %x{i}, %s{(i + 1) % count}\n" for i in range(count))
    yield repeat_until("%n", "loop", "end")
    yield from (f"  store volatile i32 %t{i}, {GLOBAL} %q\n" for i in range(count))


@shape
def kernels(size: int) -> Text:
    """Many small kernels"""
    yield DECLARATIONS
    for i in range(size // 25):
        yield from define(f"f{i}", arithmetic(19, "i32", INTEGER_OPS))
