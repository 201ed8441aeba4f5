//! Creates the waves of a workgroup. It takes the workgroup's coordinates, and gives waves whose
//! preloaded registers hold what the kernel's descriptor asks for.

use super::{Dispatch, SWIZZLED};
use crate::simulator::lds::Lds;
use crate::simulator::memory::SCRATCH_BASE;
use crate::simulator::wave::Wave;
use crate::target::abi::Input;
use crate::target::mir::Reg;
use crate::target::subtarget::Feature;

impl Dispatch<'_> {
    /// Where a wave's scratch starts in the backing store. It is never zero, so that code which
    /// forgets to add it is caught.
    pub(in crate::simulator) fn wave_offset(&self, wave: &Wave) -> u64 {
        u64::from(wave.index + 1) << 24
    }

    /// The waves of a workgroup, ready to run.
    pub(in crate::simulator) fn start(&mut self, group: [u32; 3]) -> Vec<Wave> {
        self.lds = Lds::new(self.lds_bytes as usize);
        self.visibility.start_group();
        let size = self.launch.group_size(group);
        let count = size.iter().product::<u32>().div_ceil(self.kernel.subtarget.wave_size());
        let start = |index| {
            let mut wave = Wave::new(self.kernel, self.visibility.start_wave(), index, self.entry);
            self.preload_scalars(&mut wave, group, count);
            self.preload_ids(&mut wave, size);
            wave
        };
        (0..count).map(start).collect()
    }

    fn preload_scalars(&self, wave: &mut Wave, group: [u32; 3], waves: u32) {
        let (kernel, offset) = (self.kernel, self.wave_offset(wave));
        let scratch_bytes = u64::from(kernel.description.scratch_bytes);
        let has_base = kernel.subtarget.has(Feature::FlatScratchIsAddress);
        let values = [
            (Input::PrivateSegmentBuffer, SCRATCH_BASE),
            (Input::DispatchPtr, self.packet),
            (Input::QueuePtr, self.queue),
            (Input::KernargPtr, self.kernarg),
            (Input::DispatchId, 0),
            (Input::FlatScratchInit, if has_base { SCRATCH_BASE } else { scratch_bytes << 32 }),
            (Input::PrivateSegmentSize, scratch_bytes),
            (Input::WorkgroupIdX, group[0].into()),
            (Input::WorkgroupIdY, group[1].into()),
            (Input::WorkgroupIdZ, group[2].into()),
            (Input::WorkgroupInfo, u64::from(wave.index == 0) << 31 | u64::from(waves)),
            (Input::WaveOffset, offset),
        ];
        let is_architected = kernel.subtarget.has(Feature::ArchitectedSgprs);
        if is_architected {
            let [x, y, z] = [0, 1, 2].map(|axis| {
                let is_given = kernel.layout.inputs().contains(Input::WORKGROUP_IDS[axis]);
                if is_given { u64::from(group[axis]) } else { 0 }
            });
            wave.set_scalar(Reg::TTMP9, x);
            wave.set_scalar(Reg::TTMP7, y | z << 16);
            wave.set_scalar(Reg::TTMP8, u64::from(wave.index) << 25);
        }
        for (input, value) in values {
            if is_architected && Input::WORKGROUP_IDS.contains(&input) {
                continue;
            }
            let Some(location) = kernel.layout.location(input) else { continue };
            wave.set_scalar(location.reg, value);
            if input == Input::PrivateSegmentBuffer {
                wave.set_scalar(
                    location.reg.slice(2, 2),
                    u64::from(SWIZZLED) << 32 | u64::from(u32::MAX),
                );
            }
        }
        for (index, &dword) in (0..).zip(&self.preloaded) {
            wave.set_scalar(kernel.layout.arguments().unit(index), dword.into());
        }
        if kernel.has_scratch_base {
            wave.set_scalar(Reg::FLAT_SCRATCH, SCRATCH_BASE + offset);
        }
    }

    fn preload_ids(&self, wave: &mut Wave, size: [u32; 3]) {
        let first = wave.index * wave.size;
        let lanes = (size.iter().product::<u32>() - first).min(wave.size);
        wave.set_scalar(Reg::EXEC, u64::MAX >> (64 - lanes));
        for (lane, flat) in (first..first + lanes).enumerate() {
            let ids = [flat % size[0], flat / size[0] % size[1], flat / size[0] / size[1]];
            for (input, id) in Input::WORKITEM_IDS.into_iter().zip(ids) {
                let Some(location) = self.kernel.layout.location(input) else { continue };
                let shift = location.shift.unwrap_or(0);
                let below = wave.lane(location.reg, lane) & ((1 << shift) - 1);
                wave.set_lane(location.reg, lane, below | u64::from(id) << shift);
            }
        }
    }
}
