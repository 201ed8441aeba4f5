//! The host's side of a launch. A [`Host`] shares a block of memory with the kernel, and answers the
//! requests that it finds there. It gives the text that the kernel has printed.

/// What serves a kernel while it runs.
pub trait Host {
    /// The size of the shared memory in bytes.
    fn shared_bytes(&self) -> usize;

    /// Fills in the shared memory, which lies at `address` and holds zeros.
    fn start(&mut self, address: u64, memory: &mut dyn SharedMemory);

    /// Answers every request that is ready.
    fn serve(&mut self, memory: &mut dyn SharedMemory);

    /// What the kernel has printed so far.
    fn printed(&self) -> String;
}

/// The memory that a [`Host`] shares with a kernel, as little-endian words at byte offsets.
pub trait SharedMemory {
    /// Bytes beyond the end, and those without a value, read as zero.
    fn read(&self, offset: usize) -> u64;

    /// Bytes beyond the end are dropped.
    fn write(&mut self, offset: usize, word: u64);
}

impl SharedMemory for Vec<u8> {
    fn read(&self, offset: usize) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|at| self.get(offset + at).copied().unwrap_or(0)))
    }

    fn write(&mut self, offset: usize, word: u64) {
        self.iter_mut().skip(offset).zip(word.to_le_bytes()).for_each(|(old, new)| *old = new);
    }
}
