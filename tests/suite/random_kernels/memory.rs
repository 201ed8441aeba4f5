//! Random loads and stores. A lane writes only its own part of each memory, so none of them race.

use super::program::Generator;
use super::types::{Ty, int};

/// The size of a lane's part.
pub(super) const OWN_BYTES: u32 = 128;

/// A lane's part of one memory, or the table that all read.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub(super) name: &'static str,
    pub(super) pointer: &'static str,
}

pub(super) const TABLE: Region = Region { name: "%table", pointer: "ptr addrspace(1)" };
pub(super) const GLOBAL: Region = Region { name: "%global", pointer: "ptr addrspace(1)" };
pub(super) const LOCAL: Region = Region { name: "%local", pointer: "ptr addrspace(3)" };
pub(super) const PRIVATE: Region = Region { name: "%private", pointer: "ptr addrspace(5)" };
pub(super) const FLAT: Region = Region { name: "%flat", pointer: "ptr" };

impl Generator {
    /// An address with room for a `ty`, and its alignment. It is often near the last one.
    fn address(&mut self, region: Region, ty: Ty, depth: u32) -> String {
        let room = (OWN_BYTES - ty.size() / 8) / 4;
        let unit = self.pick(&[1, 2, 4, 4, 4]);
        let mut index = self.random.u32(..room / 3).to_string();
        if self.random.bool() {
            if self.random.bool() || self.last_index.is_none() {
                let any = [depth, 0].map(|depth| self.expression(int(32), depth));
                self.last_index = Some(any.map(|any| {
                    self.binary("and", int(32), &any, &((1 << (room / 3).ilog2()) - 1).to_string())
                }));
            }
            for part in self.last_index.clone().into_iter().flatten() {
                index = self.binary("add nsw", int(32), &part, &index);
            }
        }
        let Region { name, pointer } = region;
        let address = self
            .value(format!("getelementptr inbounds i{}, {pointer} {name}, i32 {index}", unit * 8));
        format!("{pointer} {address}, align {unit}")
    }

    pub(super) fn load(&mut self, ty: Ty, depth: u32) -> String {
        if ty.size() > 128 {
            return self.variable(ty);
        }
        let own = self.pick(&self.regions.clone());
        let region = if self.only_uniform { TABLE } else { self.pick(&[TABLE, own]) };
        let address = self.address(region, ty, depth);
        let value = self.value(format!("load {ty}, {address}"));
        self.without_nan(ty, &value)
    }

    pub(super) fn store(&mut self, ty: Ty, value: &str) {
        let (region, value) = (self.pick(&self.regions.clone()), self.without_nan(ty, value));
        let address = self.address(region, ty, 0);
        self.line(format!("store {ty} {value}, {address}"));
    }
}
