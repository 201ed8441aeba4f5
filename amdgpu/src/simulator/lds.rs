//! A workgroup's LDS, with a race detector. It records which waves have read and written each byte
//! since the last barrier, and faults on a conflict that a barrier would have prevented.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Fault, FaultKind, garbage_bytes};

/// Who has touched a byte since the last barrier: a bit for each wave.
#[derive(Clone, Copy, Default)]
struct Accesses {
    /// The number of barriers before these accesses.
    phase: u32,
    readers: u32,
    /// The waves whose plain store changed it.
    writers: u32,
}

#[derive(Default)]
pub(super) struct Lds {
    bytes: Vec<u8>,
    accesses: Vec<Accesses>,
    phase: u32,
    /// Where the running instruction is in the text.
    pub(super) site: usize,
    /// The bytes that the running wave read after another wave changed them, each with the
    /// instruction that read it. That is a race, unless this wave goes on to store the same value:
    /// then the two waves only did the same work.
    suspect_reads: BTreeMap<usize, usize>,
}

impl Lds {
    pub(super) fn new(size: usize) -> Lds {
        Lds {
            bytes: garbage_bytes(1, size),
            accesses: vec![Accesses::default(); size],
            ..Lds::default()
        }
    }

    /// Judges the reads of a wave that has reached a barrier or its end.
    pub(super) fn settle(&mut self) -> Result<(), Fault> {
        match self.suspect_reads.pop_first() {
            Some((at, offset)) => Err(Fault { offset, ..race("reads", at, "wrote") }),
            None => Ok(()),
        }
    }

    pub(super) fn pass_barrier(&mut self) {
        self.phase += 1;
    }

    fn range(&mut self, address: u32, length: usize) -> Result<Range<usize>, Fault> {
        let (range, size) = (address as usize..address as usize + length, self.bytes.len());
        let Some(accesses) = self.accesses.get_mut(range.clone()) else {
            let message = format!(
                "it accesses {length} bytes at {address} of LDS, of which the launch has {size}"
            );
            return Err(Fault::new(FaultKind::BeyondDescriptor, message));
        };
        for stale in accesses.iter_mut().filter(|accesses| accesses.phase != self.phase) {
            *stale = Accesses { phase: self.phase, readers: 0, writers: 0 };
        }
        Ok(range)
    }

    /// `wave` is the wave's bit, or zero for an atomic access, which races with nothing.
    pub(super) fn read(&mut self, address: u32, out: &mut [u8], wave: u32) -> Result<(), Fault> {
        for (byte, at) in self.range(address, out.len())?.enumerate() {
            let accesses = &mut self.accesses[at];
            if wave != 0 && accesses.writers != 0 && accesses.writers & wave == 0 {
                self.suspect_reads.entry(at).or_insert(self.site);
            }
            accesses.readers |= wave;
            out[byte] = self.bytes[at];
        }
        Ok(())
    }

    /// Storing what is there already races with nothing.
    pub(super) fn write(&mut self, address: u32, bytes: &[u8], wave: u32) -> Result<(), Fault> {
        for (&byte, at) in bytes.iter().zip(self.range(address, bytes.len())?) {
            let (accesses, changes) = (&mut self.accesses[at], self.bytes[at] != byte);
            if changes && wave != 0 && accesses.readers & !wave != 0 {
                return Err(race("overwrites", at, "read"));
            }
            if !changes {
                self.suspect_reads.remove(&at);
            }
            accesses.writers = match changes {
                true => wave,
                false if accesses.writers != 0 => accesses.writers | wave,
                false => 0,
            };
            self.bytes[at] = byte;
        }
        Ok(())
    }
}

fn race(does: &str, address: usize, did: &str) -> Fault {
    let message =
        format!("it {does} byte {address} of LDS, which another wave {did} since the last barrier");
    Fault::new(FaultKind::MissingBarrier, message)
}
