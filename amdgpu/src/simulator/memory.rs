//! The simulator's device memory. Each allocation is a region of its own, far from the others. An
//! access names an address and gets bytes, or faults if it strays out of its region.

use super::{Fault, FaultKind, garbage};
use crate::emit::read::Section;

/// Each region has 2^33 addresses to itself.
const SLOT_BITS: u32 = 33;
/// The slots below the regions'. The first is that of null.
const RESERVED_SLOTS: u64 = 3;

/// Where the code lies.
pub(super) const CODE_BASE: u64 = 1 << SLOT_BITS;
/// Where the backing store of scratch lies. Only scratch instructions reach it.
pub(super) const SCRATCH_BASE: u64 = 2 << SLOT_BITS;
/// The flat address of LDS.
pub(super) const SHARED_APERTURE: u64 = 1 << 60;
/// The flat address of scratch.
pub(super) const PRIVATE_APERTURE: u64 = 2 << 60;

pub(super) struct Region {
    name: String,
    base: u64,
    pub(super) bytes: Vec<u8>,
    is_writable: bool,
}

#[derive(Default)]
pub(super) struct Memory {
    regions: Vec<Region>,
    /// The sections of an ELF file, in order. They keep their distances from its code.
    sections: Vec<Region>,
}

impl Memory {
    /// Adds a region and returns its address. A large enough one straddles a multiple of 2^32, so
    /// that an address whose carry is lost misses it.
    pub(super) fn allocate(
        &mut self,
        name: String,
        bytes: Vec<u8>,
        alignment: u32,
        is_writable: bool,
    ) -> u64 {
        let middle = (self.regions.len() as u64 + RESERVED_SLOTS) << SLOT_BITS | 1 << 32;
        let alignment = u64::from(alignment.max(256));
        let base = middle - bytes.len() as u64 / 2 / alignment * alignment;
        self.regions.push(Region { name, base, bytes, is_writable });
        base
    }

    /// Adds a region that the runtime fills and code only reads.
    pub(super) fn allocate_constant(&mut self, name: &str, bytes: Vec<u8>) -> u64 {
        self.allocate(name.into(), bytes, 1, false)
    }

    /// Adds a section after those that there are.
    pub(super) fn load(&mut self, section: &Section) {
        let (name, base) = (format!("the section {:?}", section.name), CODE_BASE + section.address);
        let (bytes, is_writable) = (section.bytes.clone(), section.is_writable);
        self.sections.push(Region { name, base, bytes, is_writable });
    }

    /// The region in whose slot an address lies, or the last section that starts before it.
    pub(super) fn region(&mut self, address: u64) -> Option<&mut Region> {
        if (CODE_BASE..SCRATCH_BASE).contains(&address) {
            let after = self.sections.partition_point(|section| section.base <= address);
            return self.sections[..after].last_mut();
        }
        self.regions.get_mut((address >> SLOT_BITS).checked_sub(RESERVED_SLOTS)? as usize)
    }

    /// The region of an access and its offset there, if its first `length` bytes are in bounds.
    fn locate(
        &mut self,
        address: u64,
        length: usize,
        verb: &str,
    ) -> Result<(&mut Region, usize), Fault> {
        let Some(region) = self.region(address) else {
            return Err(Fault::new(
                FaultKind::BadAccess,
                format!("it {verb} {address:#x}, where there is no memory"),
            ));
        };
        let (offset, size) = (address.wrapping_sub(region.base) as i64, region.bytes.len());
        if offset < 0 || offset as usize + length > size {
            let message = format!(
                "it {verb} out of bounds, at byte {offset} of the {size} of {}",
                region.name
            );
            return Err(Fault::new(FaultKind::BadAccess, message));
        }
        Ok((region, offset as usize))
    }

    /// A load that is aligned to its size may run past the end, as it cannot cross into a new page.
    pub(super) fn read(&mut self, address: u64, out: &mut [u8]) -> Result<(), Fault> {
        let is_aligned = address.is_multiple_of(out.len().next_power_of_two() as u64);
        let (region, offset) =
            self.locate(address, if is_aligned { 1 } else { out.len() }, "reads")?;
        for (byte, at) in out.iter_mut().zip(offset..) {
            *byte = region.bytes.get(at).copied().unwrap_or_else(|| garbage(at as u64) as u8);
        }
        Ok(())
    }

    pub(super) fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Fault> {
        let (region, offset) = self.locate(address, bytes.len(), "writes")?;
        if !region.is_writable {
            return Err(Fault::new(
                FaultKind::BadAccess,
                format!("it writes {}, which is constant", region.name),
            ));
        }
        region.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }
}
