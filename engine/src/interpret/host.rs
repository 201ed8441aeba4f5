//! Connects the target's host to a launch. It allocates the memory that the two share, lets the host
//! answer when a wave waits for it, and gives what was printed.

use super::Machine;
use super::error::Run;
use super::memory::Byte;
use crate::ir::Align;
use crate::launch::SharedMemory;

impl SharedMemory for Vec<Byte> {
    fn read(&self, offset: usize) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|at| match self.get(offset + at) {
            Some(&Byte::Known(byte)) => byte,
            _ => 0,
        }))
    }

    fn write(&mut self, offset: usize, word: u64) {
        let places = self.iter_mut().skip(offset);
        places.zip(word.to_le_bytes()).for_each(|(old, new)| *old = Byte::Known(new));
    }
}

impl Machine<'_> {
    /// Gives the address of the shared memory, or zero if there is no host.
    pub(super) fn start_host(&mut self, space: u32) -> Run<u64> {
        let Some(mut host) = self.target.host(self.module) else { return Ok(0) };
        let shared = self.object_with(&vec![0; host.shared_bytes()], Align::ONE, space, true)?;
        let address = shared.bits() as u64;
        host.start(address, &mut self.memory.own(shared).bytes);
        self.host = Some((host, shared));
        Ok(address)
    }

    pub(super) fn let_host_serve(&mut self) {
        if let Some((host, shared)) = &mut self.host {
            host.serve(&mut self.memory.own(*shared).bytes);
        }
    }

    pub(super) fn printed(&self) -> String {
        self.host.as_ref().map(|(host, _)| host.printed()).unwrap_or_default()
    }
}
