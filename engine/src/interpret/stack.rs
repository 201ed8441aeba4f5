//! Executes `llvm.stacksave` and `llvm.stackrestore` on the stack slots of each lane.
//!
//! Each slot is an object of its own, so there is no stack pointer to save. A save pushes an empty
//! slot instead, and a restore frees the slots that its lane has pushed after that one.

use super::access::space_of;
use super::error::{Run, undefined};
use super::frame::Frame;
use super::{Cell, Machine, lanes_of};
use crate::codegen::StackCall;
use crate::ir::Align;

impl Machine<'_> {
    pub(super) fn move_stack(
        &mut self,
        call: StackCall,
        frame: &mut Frame,
        out: &mut Vec<Cell>,
    ) -> Run {
        for lane in lanes_of(frame.active) {
            match call {
                StackCall::Save(ty) => {
                    let mark = self.allocate(0, Align::ONE, space_of(ty))?;
                    frame.push_slot(lane, mark);
                    out.push(mark);
                }
                StackCall::Restore(saved) => {
                    let saved = frame.get(saved, lane)[0].known();
                    let slots = frame.stack_slots.get(lane).map_or(&[][..], Vec::as_slice);
                    let Some(mark) = slots.iter().rposition(|slot| slot.known() == saved) else {
                        return undefined(
                            "the stack is restored to a place that is not saved in this call",
                        );
                    };
                    frame.stack_slots[lane]
                        .drain(mark + 1..)
                        .for_each(|slot| self.memory.free(slot));
                }
            }
        }
        Ok(())
    }
}
