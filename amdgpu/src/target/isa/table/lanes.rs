//! The rows of the instructions that see more than one lane, or that index registers by `m0`. What
//! they do is not a function of one lane's operands, so the simulator implements them by opcode.

use super::vocabulary::*;

const ONE_LANE: Row = VOP3.special().source(1, Class::Scalar).with(Traits::PLAIN);
const PERMUTE: Row = VOP3.special().since(Gfx10).source(0, Class::Vgpr);
const PERMUTE16: Row = PERMUTE.source(1, Class::Scalar).source(2, Class::Scalar).tied(3);
const SWAP: Row = VOP1
    .special()
    .source(0, Class::Vgpr)
    .with(Traits::SWAPS)
    .with(Traits::PLAIN)
    .with(Traits::SHORT_ONLY);
const CROSSBAR: Row = Row::new(Format::Ds).special();
const ACCUMULATOR_MOVE: Row = Row::new(Format::Vop3p).special().needs(Accumulators);
const RELATIVE: Row = VOP1.special().with(Traits::READS_M0).with(Traits::PLAIN).except(Gfx9);

instructions! { [effect = Convergent, variance = Uniform, shape = Whole]
    /// The value in the lowest active lane, or in lane 0 if none is.
    v_readfirstlane_b32<T>(a: T) -> T,
        VOP1.special().source(0, Class::Vgpr).with(Traits::SCALAR_RESULT).with(Traits::PLAIN)
            .with(Traits::SHORT_ONLY);
    /// The value in a lane, active or not.
    v_readlane_b32<T>(a: T, lane: I32) -> T, ONE_LANE.source(0, Class::Vgpr).with(Traits::SCALAR_RESULT);
}

instructions! { [effect = Convergent, variance = Divergent, shape = Whole]
    /// `old` with `a` in one lane, active or not.
    v_writelane_b32<T>(a: T, lane: I32, old: T) -> T, ONE_LANE.source(0, Class::Scalar).tied(2);
    /// Adds the number of the mask's bits, among lanes 0 to 31, that lie below this lane.
    v_mbcnt_lo_u32_b32(mask: I32, addend: I32) -> I32, VOP3.special().short_before(Gfx9);
    /// The same among lanes 32 to 63.
    v_mbcnt_hi_u32_b32(mask: I32, addend: I32) -> I32, VOP3.special().short_before(Gfx9);
    /// Each lane reads the lane of its row of 16 that four bits of the selectors name.
    v_permlane16_b32<T>(a: T, low: I32, high: I32, old: T) -> T, PERMUTE16;
    /// The same from the neighbouring row.
    v_permlanex16_b32<T>(a: T, low: I32, high: I32, old: T) -> T, PERMUTE16;
    /// Swaps the halves of a wave of 64.
    v_permlane64_b32<T>(a: T) -> T,
        VOP1.special().since(Gfx11).source(0, Class::Vgpr).with(Traits::PLAIN).with(Traits::SHORT_ONLY);
    /// Each lane reads `data` in the lane at `address / 4`. Its slots are those of an LDS atomic.
    ds_bpermute_b32<T>(address: I32, data: T) -> T, CROSSBAR.since(Gfx9);
    /// Each lane sends `data` to the lane at `address / 4`.
    ds_permute_b32<T>(address: I32, data: T) -> T, CROSSBAR.since(Gfx9);
}

instructions! { [effect = Convergent, variance = Divergent, shape = Whole, immediates = [pattern]]
    /// Each lane reads `data`, in the `vaddr` slot, in the lane that the offset field describes.
    ds_swizzle_b32<T>(data: T, pattern: I32) -> T, CROSSBAR;
}

instructions! { [effect = Writes, shape = Whole]
    v_swap_b32(a: I32) -> I32, SWAP.since(Gfx9);
    /// Swaps the odd rows of its result with the even rows of its source.
    v_permlane16_swap_b32(a: I32) -> I32, SWAP.needs(RowSwaps);
    /// Swaps the upper half of the lanes of its result with the lower half of its source.
    v_permlane32_swap_b32(a: I32) -> I32, SWAP.needs(RowSwaps);
    /// Reads the VGPR that lies `m0` after its source.
    v_movrels_b32(first: I32) -> I32, RELATIVE.source(0, Class::Vgpr);
    /// Writes the VGPR that lies `m0` after its def.
    v_movreld_b32(a: I32) -> I32, RELATIVE;
    /// Takes a register of each source, as `op_sel` says.
    v_pk_mov_b32(low: I64, high: I64) -> I64, Row::new(Format::Vop3p).special().needs(PackedF32);
    v_accvgpr_read_b32(a: I32) -> I32, ACCUMULATOR_MOVE.source(0, Class::Accumulator);
    v_accvgpr_write_b32(a: I32) -> I32, ACCUMULATOR_MOVE.with(Traits::ACCUMULATOR_RESULT);
    v_accvgpr_mov_b32(a: I32) -> I32,
        VOP1.special().needs(Accumulators).source(0, Class::Accumulator)
            .with(Traits::ACCUMULATOR_RESULT).with(Traits::PLAIN).with(Traits::SHORT_ONLY);
    v_nop(), VOP1.special().with(Traits::PLAIN).with(Traits::SHORT_ONLY);
}
