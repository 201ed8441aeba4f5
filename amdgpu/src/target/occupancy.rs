//! How many waves of a function fit on one SIMD. More waves hide more latency.
//!
//! It takes a function's description and a number of VGPRs, and gives the waves, or the most VGPRs
//! that would cost no wave.

use super::abi::{Description, Kind};
use super::subtarget::{Feature, Subtarget};

/// The SIMDs that share an LDS, and among which a workgroup's waves are spread.
const SIMDS: u32 = 4;

/// What decides how many waves of one function a SIMD holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Occupancy {
    /// The VGPRs of a SIMD, and how many a wave gets at a time.
    file: u32,
    granule: u32,
    /// The waves that fit however few VGPRs they use.
    most_waves: u32,
}

impl Occupancy {
    pub(crate) fn new(description: &Description, subtarget: &Subtarget) -> Occupancy {
        let is_rdna = subtarget.has(Feature::LargeVgprFile);
        let halves = subtarget.wave_size() / 32;
        let (file, granule, slots) = match (is_rdna, subtarget.has(Feature::LargerVgprFile)) {
            _ if subtarget.has(Feature::Accumulators) => (512, 8, 8),
            (false, _) => (256, 4, 10),
            (true, false) => (1024 / halves, 16 / halves, 16),
            (true, true) => (1536 / halves, 24 / halves, 16),
        };
        // A workgroup processor has the LDS of two compute units.
        let lds = subtarget.lds_limit() << u32::from(subtarget.has(Feature::WorkgroupProcessors));
        let workgroups =
            lds.checked_div(description.lds_bytes).filter(|_| description.kind == Kind::Kernel);
        let waves = description.max_workgroup_size.div_ceil(subtarget.wave_size());
        let by_lds = workgroups.map_or(slots, |count| (count * waves).div_ceil(SIMDS));
        Occupancy { file, granule, most_waves: by_lds.clamp(1, slots) }
    }

    /// The waves that fit if each uses so many VGPRs.
    pub(crate) fn waves(self, vgprs: u32) -> u32 {
        (self.file / vgprs.max(1).next_multiple_of(self.granule)).clamp(1, self.most_waves)
    }

    /// The most VGPRs with which as many waves fit as with `vgprs`.
    pub(crate) fn free_vgprs(self, vgprs: u32) -> u32 {
        self.file / self.waves(vgprs) / self.granule * self.granule
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_are_free_up_to_the_next_step() {
        let steps = |chip: &str, lds_bytes: u32| {
            let subtarget = Subtarget::new(chip).unwrap();
            let description = Description {
                lds_bytes,
                max_workgroup_size: 256,
                ..Description::new("f", Kind::Kernel)
            };
            let occupancy = Occupancy::new(&description, &subtarget);
            [1, 41, 97].map(|vgprs| (occupancy.waves(vgprs), occupancy.free_vgprs(vgprs)))
        };
        assert_eq!(steps("gfx900", 0), [(10, 24), (5, 48), (2, 128)]);
        assert_eq!(steps("gfx900", 16384), [(4, 64), (4, 64), (2, 128)]);
        assert_eq!(steps("gfx1030", 0), [(16, 64), (16, 64), (9, 112)]);
        assert_eq!(steps("gfx1100", 0), [(16, 96), (16, 96), (12, 120)]);
    }
}
