"""Compiles a few common Triton kernels for the chip that its argument names."""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def swiglu(left, right, result, size, BLOCK: tl.constexpr):
    places = BLOCK * tl.program_id(0) + tl.arange(0, BLOCK)
    inside = places < size
    gate = tl.load(left + places, inside).to(tl.float32)
    tl.store(result + places, gate * tl.sigmoid(gate) * tl.load(right + places, inside), inside)


@triton.jit
def rms_norm(left, right, result, size, BLOCK: tl.constexpr):
    columns, row = tl.arange(0, BLOCK), size * tl.program_id(0)
    inside = columns < size
    values = tl.load(left + row + columns, inside, 0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(values * values) / size + 1e-6)
    tl.store(result + row + columns, values * scale * tl.load(right + columns, inside), inside)


@triton.jit
def product(left, right, result, size, BLOCK: tl.constexpr):
    tile = tl.arange(0, BLOCK)
    rows, columns = BLOCK * tl.program_id(0) + tile, BLOCK * tl.program_id(1) + tile
    sums = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, size, BLOCK):
        wide = tl.load(left + size * rows[:, None] + start + tile[None, :])
        tall = tl.load(right + size * (start + tile[:, None]) + columns[None, :])
        sums = tl.dot(wide, tall, sums)
    tl.store(result + size * rows[:, None] + columns[None, :], sums)


def main(chip: str) -> None:
    target = GPUTarget("hip", chip, 64 if chip.startswith("gfx9") else 32)
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(4)}
    for kernel, block in [(swiglu, 1024), (rms_norm, 2048), (product, 64)]:
        for element in ["fp16", "bf16"]:
            types = [*[f"*{element}"] * 3, "i32", "constexpr"]
            signature = dict(zip(kernel.arg_names, types, strict=True))
            triton.compile(ASTSource(kernel, signature, {"BLOCK": block}, aligned), target=target)


if __name__ == "__main__":
    main(sys.argv[1])
