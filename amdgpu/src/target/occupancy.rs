//! How many waves of a function fit on one SIMD. More waves hide more latency.
//!
//! It takes a function's description and a number of VGPRs, and gives the waves, or the most VGPRs
//! that would cost no wave.

use super::abi::{Description, Kind};
use super::subtarget::{Feature, Generation, Subtarget};

/// The SIMDs that share an LDS, and among which a workgroup's waves are spread.
const SIMDS: u32 = 4;

/// What keeps more waves from fitting on a SIMD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Limit {
    /// The chip holds no more.
    Chip,
    /// The vector registers.
    Vgprs,
    /// The scalar registers.
    Sgprs,
    /// The LDS of a workgroup, for its size.
    Lds,
}

impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["the chip", "VGPRs", "SGPRs", "LDS"][*self as usize])
    }
}

/// The SGPRs of a SIMD, where waves share them, before gfx9 and on it.
const SGPR_FILES: [u32; 2] = [512, 800];

/// What decides how many waves of one function a SIMD holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Occupancy {
    /// The VGPRs of a SIMD, and how many a wave gets at a time.
    file: u32,
    granule: u32,
    /// The waves that fit however few VGPRs they use.
    most_waves: u32,
    /// The waves that the chip holds, and the most that the function asks for.
    slots: u32,
    wanted_waves: u32,
    sgpr_file: Option<u32>,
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
        let sgpr_file = SGPR_FILES[usize::from(subtarget.generation() >= Generation::Gfx9)];
        Occupancy {
            file,
            granule,
            most_waves: by_lds.clamp(1, slots),
            slots,
            wanted_waves: description.most_waves.unwrap_or(slots).max(1),
            sgpr_file: (!subtarget.has(Feature::FixedSgprAllocation)).then_some(sgpr_file),
        }
    }

    /// The waves that fit if each uses so many registers, and what keeps out a further one.
    pub(crate) fn limit(self, vgprs: u32, sgprs: u32) -> (u32, Limit) {
        let by_sgprs = self.sgpr_file.map_or(self.slots, |file| file / sgprs.max(1));
        let limits = [
            (self.slots, Limit::Chip),
            (self.most_waves, Limit::Lds),
            (self.waves(vgprs), Limit::Vgprs),
            (by_sgprs, Limit::Sgprs),
        ];
        limits.into_iter().min_by_key(|limit| limit.0).unwrap_or(limits[0])
    }

    /// The most VGPRs with which so many waves fit, if the chip holds that many.
    pub(crate) fn vgprs_for(self, waves: u32) -> Option<u32> {
        (1..=self.slots).contains(&waves).then(|| self.file / waves / self.granule * self.granule)
    }

    /// The waves that fit if each uses so many VGPRs.
    pub(crate) fn waves(self, vgprs: u32) -> u32 {
        (self.file / vgprs.max(1).next_multiple_of(self.granule)).clamp(1, self.most_waves)
    }

    /// The most VGPRs with which as many waves fit as with `vgprs`, or as the function asks for.
    pub(crate) fn free_vgprs(self, vgprs: u32) -> u32 {
        self.file / self.waves(vgprs).min(self.wanted_waves) / self.granule * self.granule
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
