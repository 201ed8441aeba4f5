//! The hazards that span a call or a return, where the other side's code is not known.
//!
//! A caller lets all its own events pass before the call, and afterwards assumes each short one. So a
//! callee has to see only to its matrix instructions, which take too long to be assumed.

use super::events::Event::*;
use super::events::{Event, Recent};
use super::remedies::LONGEST_NOP;
use super::{Hazards, Remedy, has_forwarding_hazards};
use crate::target::isa;
use crate::target::mir::{Dependency, Inst, Reg};
use crate::target::subtarget::Feature;

const VGPRS: [Reg; 2] = [Reg::vgprs(0, 128), Reg::vgprs(128, 128)];
/// The numbered ones and `vcc`.
const SGPRS: Reg = Reg::sgprs(0, Reg::VCC.end() as u8);

impl Hazards {
    /// What must still come before a call or a return.
    pub(super) fn due_to_leave(&self, inst: &Inst) -> Option<Remedy> {
        let is_call = inst.opcode == isa::s_swappc_b64::OPCODE;
        if !is_call && inst.opcode != isa::s_setpc_b64::OPCODE {
            return None;
        }
        // The jump is a wait state, and so is the wait with which a callee starts.
        let passing = 1 + u8::from(is_call);
        let wait = |&Recent { event, age, .. }: &Recent| {
            let states = event.lifetime().saturating_sub(age + passing).min(LONGEST_NOP);
            (states > 0).then_some(Remedy::WaitStates(states))
        };
        let wait_for = |results: Dependency| Some(Remedy::Dependency(results.operand()));
        self.recent.iter().find_map(|recent| match recent.event {
            MatrixWrote { .. } | MatrixReads(_) | DotWrote(_) => wait(recent),
            WaveMatrixWrote => Some(Remedy::VectorNop),
            _ if !is_call => None,
            VectorWroteSgpr => wait(recent),
            Transcendental { .. } | VectorResult | ResultBeforeExec | ResultAfterExec => {
                wait_for(Dependency::VECTOR_RESULTS)
            }
            MaskOverwritten(results) => wait_for(results),
            _ => None,
        })
    }

    /// Notes all that a callee may have done just before it returned.
    pub(super) fn assume_worst(&mut self) {
        let subtarget = self.subtarget;
        let (has, forwards) = (|it| subtarget.has(it), has_forwarding_hazards(&subtarget));
        let counts_states = has(Feature::WaitStates);
        let rows: [(bool, Event, &[Reg]); 9] = [
            (counts_states, VectorWroteSgpr, &[SGPRS]),
            (counts_states && has(Feature::Dpp), WroteVgpr, &VGPRS),
            (has(Feature::SlowForwarding), StoredWideData, &VGPRS),
            (has(Feature::TransUseHazard), Transcendental { followed_by_another: false }, &VGPRS),
            (forwards, ResultBeforeExec, &VGPRS),
            (forwards, ResultAfterExec, &VGPRS),
            (forwards, MaskOverwritten(Dependency::SCALAR_RESULTS), &[SGPRS]),
            (forwards, MaskOverwritten(Dependency::VECTOR_SGPRS), &[SGPRS]),
            (forwards, MaskOverwritten(Dependency::VECTOR_VCC), &[Reg::VCC]),
        ];
        for (_, event, regs) in rows.into_iter().filter(|row| row.0) {
            regs.iter()
                .for_each(|&reg| _ = self.add(Recent { event, reg, age: counts_states.into() }));
        }
        self.assume_masks_read();
    }

    /// Other code may have read any SGPR as a mask, and no distance ends that.
    pub(super) fn assume_masks_read(&mut self) {
        if has_forwarding_hazards(&self.subtarget) {
            (0..SGPRS.end()).for_each(|index| self.note(ReadAsMask, SGPRS.unit(index)));
        }
    }
}
