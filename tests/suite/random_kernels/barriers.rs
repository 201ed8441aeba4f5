//! Barriers, across which the work-items of a workgroup read what others have written.

use super::memory::{GLOBAL, LOCAL, OWN_BYTES};
use super::program::Generator;
use super::types::{Ty, int};

impl Generator {
    pub(super) fn barrier(&mut self) {
        self.declare("void", "amdgcn.s.barrier", "");
        self.line("fence syncscope(\"workgroup\") release");
        self.line("call void @llvm.amdgcn.s.barrier()");
        self.line("fence syncscope(\"workgroup\") acquire");
    }

    /// Publishes a value in the lane's own part of LDS or global memory, and gives the one that
    /// another work-item has published. That one is often in another wave.
    pub(super) fn exchange(&mut self, ty: Ty, value: &str) -> String {
        let (own, all) = self.pick(&[(LOCAL, "@shared"), (LOCAL, "@shared"), (GLOBAL, "%work")]);
        let (pointer, value) = (own.pointer, self.without_nan(ty, value));
        self.line(format!("store {ty} {value}, {pointer} {}, align 16", own.name));
        self.barrier();
        let distance = self.random.u32(1..self.features.lanes).to_string();
        let ahead = self.binary("add", int(32), "%id", &distance);
        let other = self.binary("urem", int(32), &ahead, &self.features.lanes.to_string());
        let address =
            self.value(format!("getelementptr [{OWN_BYTES} x i8], {pointer} {all}, i32 {other}"));
        let found = self.value(format!("load {ty}, {pointer} {address}, align 16"));
        self.barrier();
        found
    }
}
