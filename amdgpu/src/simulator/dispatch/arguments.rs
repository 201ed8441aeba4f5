//! Sets up a kernel's arguments as the runtime would. It takes a launch and the kernel's metadata,
//! allocates the buffers and the LDS that the launch asks for, and gives the bytes of the argument
//! segment.

use eggfold_engine::launch::{Argument, LaunchError, Part};

use super::Dispatch;
use crate::simulator::garbage_bytes;
use crate::simulator::memory::{PRIVATE_APERTURE, SHARED_APERTURE};
use crate::target::abi::hidden::{Content, HOSTCALL};
use crate::target::abi::packet::Field;
use crate::target::abi::{self, CodeObject, ValueKind};

/// A scalar load may run past the arguments to the end of a cache line.
const KERNARG_SLACK: usize = 64;

fn field(slot: &abi::Argument) -> Field {
    Field { offset: slot.offset, size: slot.size }
}

impl Dispatch<'_> {
    pub(super) fn place_arguments(&mut self) -> Result<(), LaunchError> {
        let (kernel, launch) = (self.kernel, self.launch);
        let mut segment = garbage_bytes(0, kernel.kernarg_bytes as usize + KERNARG_SLACK);
        self.allocate_lds(launch.dynamic_lds, 1).map_err(LaunchError::new)?;
        for index in 0..launch.args.len() {
            let placed = self.place_argument(index, &mut segment);
            self.buffers.push(placed.map_err(|why| launch.error_at(Part::Argument(index), why))?);
        }
        for (kind, slot) in &kernel.hidden {
            field(slot).put(&mut segment, self.hidden_argument(kind));
        }
        let dwords = segment.as_chunks().0.iter().skip(kernel.first_preloaded as usize);
        let dwords = dwords.take(kernel.layout.arguments().count.into());
        self.preloaded = dwords.map(|bytes| u32::from_le_bytes(*bytes)).collect();
        self.kernarg = self.memory.allocate_constant("the arguments", segment);
        Ok(())
    }

    /// Gives its address, if it is a buffer.
    fn place_argument(&mut self, index: usize, segment: &mut [u8]) -> Result<Option<u64>, String> {
        let slot = &self.kernel.description.arguments[index];
        match (&self.launch.args[index], slot.kind) {
            (Argument::Value { bytes, .. }, _) if bytes.len() <= slot.size as usize => {
                // A vector of three may be given without its padding.
                if bytes.len() * 2 <= slot.size as usize {
                    let (given, wanted) = (bytes.len(), slot.size);
                    return Err(format!("argument {index} has {given} bytes, not {wanted}"));
                }
                segment[slot.offset as usize..][..bytes.len()].copy_from_slice(bytes);
                Ok(None)
            }
            (Argument::Buffer { bytes, .. }, kind) if kind.is_address() && slot.size == 8 => {
                let address =
                    self.memory.allocate(format!("argument {index}"), bytes.clone(), 1, true);
                field(slot).put(segment, address);
                Ok(Some(address))
            }
            (&Argument::Local { bytes }, ValueKind::DynamicSharedPointer(alignment)) => {
                field(slot).put(segment, self.allocate_lds(bytes, alignment.max(16))?);
                Ok(None)
            }
            (_, kind) if kind.is_address() => Err(format!("argument {index} must be a buffer")),
            (_, ValueKind::DynamicSharedPointer(_)) => {
                Err(format!("argument {index} must be local memory"))
            }
            _ => Err(format!("argument {index} must be a value of {} bytes", slot.size)),
        }
    }

    fn allocate_lds(&mut self, bytes: u32, alignment: u32) -> Result<u64, String> {
        let address = u64::from(self.lds_bytes).next_multiple_of(alignment.into());
        let (end, limit) = (address + u64::from(bytes), self.kernel.subtarget.lds_limit());
        if end > limit.into() {
            return Err(format!("the launch needs more than the chip's {limit} bytes of LDS"));
        }
        self.lds_bytes = end as u32;
        Ok(address)
    }

    /// The pointers to services other than host calls are null.
    fn hidden_argument(&self, kind: &str) -> u64 {
        let known = CodeObject::V6.hidden_arguments().iter().find(|known| known.kind == kind);
        known.map_or(0, |known| match known.content {
            Content::DynamicLdsSize => (self.lds_bytes - self.kernel.description.lds_bytes).into(),
            Content::PrivateBase => PRIVATE_APERTURE >> 32,
            Content::SharedBase => SHARED_APERTURE >> 32,
            Content::Queue => self.queue,
            HOSTCALL => self.host_memory,
            content => content.of_grid(self.launch).unwrap_or(0).into(),
        })
    }
}
