//! What a random kernel may use beyond arithmetic, branches, loads and stores.

use fastrand::Rng;

/// More than a wave.
pub(super) const MOST_LANES: u32 = 70;

/// Each kernel has only some features, so that it stays small and uses those densely.
#[derive(Clone, Copy)]
pub(super) struct Features {
    /// The size of its one workgroup.
    pub(super) lanes: u32,
    pub(super) barriers: bool,
    /// The whole workgroup takes each of the kernel's own branches together, so a barrier may
    /// stand in any block.
    pub(super) uniform_flow: bool,
    pub(super) atomics: bool,
    pub(super) cross_lane: bool,
    /// DPP and the LDS permutations, which gfx7 lacks.
    pub(super) permutes: bool,
    pub(super) calls: bool,
    pub(super) arrays: bool,
    pub(super) fast_math: bool,
}

impl Features {
    pub(super) fn new(random: &mut Rng) -> Features {
        let mut one_in = |count: u8| random.u8(..count) == 0;
        let (barriers, cross_lane) = (one_in(5), one_in(3));
        // A few lanes are quicker to run than more than a wave.
        let lanes = if one_in(if barriers { 2 } else { 11 }) { MOST_LANES } else { 6 };
        Features {
            lanes,
            barriers,
            uniform_flow: barriers && one_in(2),
            atomics: one_in(3),
            cross_lane,
            permutes: cross_lane && one_in(2),
            calls: one_in(3),
            arrays: one_in(4),
            fast_math: one_in(3),
        }
    }
}
