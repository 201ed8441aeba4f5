//! Random atomics whose results do not depend on the order of the work-items.
//!
//! On a lane's own memory any operation will do, and the old value is used. A cell of the totals is
//! updated by all work-items, but only ever by one commutative operation, whose result is unused.

use super::memory::{OWN_BYTES, Region};
use super::program::Generator;
use super::types::{Ty, float, int};

/// Each has a row of the totals, in this order.
const COMMUTATIVE: [&str; 16] = [
    "add",
    "sub",
    "and",
    "or",
    "xor",
    "min",
    "max",
    "umin",
    "umax",
    "usub_sat",
    "uinc_wrap",
    "udec_wrap",
    "fadd",
    "fsub",
    "fmax",
    "fmaximum",
];
const FIRST_FLOAT_ROW: usize = 12;
const ORDER_DEPENDENT: [&str; 3] = ["xchg", "nand", "usub_cond"];
const ON_FLOATS: [&str; 7] = ["xchg", "fadd", "fsub", "fmin", "fmax", "fminimum", "fmaximum"];

const ROW_BYTES: usize = 16;
/// The width and the offset of each cell of a row. The narrow ones share a dword.
const CELLS: [(u32, usize); 5] = [(64, 0), (32, 8), (16, 12), (8, 14), (8, 15)];
/// The size of the totals in one memory.
pub(super) const TOTALS_BYTES: usize = COMMUTATIVE.len() * ROW_BYTES;

const SCOPES: [&str; 10] = [
    "",
    "agent",
    "workgroup",
    "one-as",
    "agent-one-as",
    "workgroup-one-as",
    "wavefront",
    "wavefront-one-as",
    "singlethread",
    "singlethread-one-as",
];
/// So many of the first scopes include the whole workgroup.
const WIDE_SCOPES: usize = 6;
const ORDERINGS: [&str; 6] = ["monotonic", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];
const NOTES: [&str; 3] =
    ["", ", !amdgpu.no.remote.memory !0", ", !amdgpu.no.fine.grained.memory !0"];

const TOTALS: [Region; 4] = [
    Region { name: "%totals", pointer: "ptr addrspace(1)" },
    Region { name: "%flat.totals", pointer: "ptr" },
    Region { name: "@totals", pointer: "ptr addrspace(3)" },
    Region { name: "addrspacecast (ptr addrspace(3) @totals to ptr)", pointer: "ptr" },
];

/// Whether the totals hold floats at this byte. Those start as zero, so that their sums are exact.
pub(super) fn holds_floats(offset: usize) -> bool {
    offset % TOTALS_BYTES >= FIRST_FLOAT_ROW * ROW_BYTES
}

impl Generator {
    fn synchronization(&mut self, scopes: &[&str], orderings: &[&str]) -> String {
        match (self.pick(scopes), self.pick(orderings)) {
            ("", ordering) => ordering.to_owned(),
            (scope, ordering) => format!("syncscope(\"{scope}\") {ordering}"),
        }
    }

    fn update(&mut self, op: &str, address: &str, ty: Ty, value: &str, scopes: &[&str]) -> String {
        let (order, note) = (self.synchronization(scopes, &ORDERINGS), self.pick(&NOTES));
        self.value(format!("atomicrmw {op} {address}, {ty} {value} {order}{note}"))
    }

    /// An atomic access to the lane's own memory, and what it read as a `wanted`.
    pub(super) fn own_atomic(&mut self, wanted: Ty, depth: u32) -> String {
        let ty = self.pick(&[8, 16, 32, 32, 64]);
        let ty = if ty > 8 && self.random.u8(..4) == 0 { float(ty) } else { int(ty) };
        let (Region { name, pointer }, bytes) = (self.pick(&self.regions.clone()), ty.bits / 8);
        let (value, any) = (self.expression(ty, depth), self.expression(int(32), 0));
        let index = self.binary("and", int(32), &any, &(OWN_BYTES / bytes - 1).to_string());
        let address = self.value(format!("getelementptr {ty}, {pointer} {name}, i32 {index}"));
        let address = format!("{pointer} {address}");
        let old = match self.random.u8(..6) {
            _ if ty.is_float => self.update_float(&address, ty, &value),
            0 => self.compare_and_exchange(&address, ty, &value),
            1 => {
                let order = self.synchronization(&SCOPES, &["unordered", "acquire", "seq_cst"]);
                let old = self.value(format!("load atomic {ty}, {address} {order}, align {bytes}"));
                let order = self.synchronization(&SCOPES, &["monotonic", "release", "seq_cst"]);
                self.line(format!("store atomic {ty} {value}, {address} {order}, align {bytes}"));
                old
            }
            _ => {
                let op = self.pick(&[&COMMUTATIVE[..FIRST_FLOAT_ROW], &ORDER_DEPENDENT].concat());
                self.update(op, &address, ty, &value, &SCOPES)
            }
        };
        self.convert(ty, &old, wanted)
    }

    /// Neither the bits of a NaN nor the choice between two zeros stay in memory.
    fn update_float(&mut self, address: &str, ty: Ty, value: &str) -> String {
        let settle = |this: &mut Generator| {
            let found = this.value(format!("load {ty}, {address}"));
            let found = this.without_nan(ty, &found);
            let found = this.binary("fadd", ty, &found, "0.0");
            this.line(format!("store {ty} {found}, {address}"));
        };
        settle(self);
        let (op, value) = (self.pick(&ON_FLOATS), self.without_nan(ty, value));
        let old = self.update(op, address, ty, &value, &SCOPES);
        settle(self);
        old
    }

    /// It succeeds in about half of the lanes.
    fn compare_and_exchange(&mut self, address: &str, ty: Ty, new: &str) -> String {
        let (present, fails) = (self.value(format!("load {ty}, {address}")), self.variable(int(1)));
        let difference = self.convert(int(1), &fails, ty);
        let expected = self.binary("xor", ty, &present, &difference);
        let order = self.synchronization(&SCOPES, &ORDERINGS);
        let failure = self.pick(&["monotonic", "acquire", "seq_cst"]);
        let both =
            self.value(format!("cmpxchg {address}, {ty} {expected}, {ty} {new} {order} {failure}"));
        let [old, success] =
            [0, 1].map(|at| self.value(format!("extractvalue {{ {ty}, i1 }} {both}, {at}")));
        let success = self.convert(int(1), &success, ty);
        self.binary("add", ty, &old, &success)
    }

    /// Updates a cell that all work-items share.
    pub(super) fn add_to_totals(&mut self) {
        let row = self.random.usize(..COMMUTATIVE.len());
        let (op, is_float) = (COMMUTATIVE[row], row >= FIRST_FLOAT_ROW);
        let (bits, offset) = self.pick(&CELLS[..if is_float { 3 } else { CELLS.len() }]);
        let ty = Ty { is_float, bits, lanes: 1 };
        let value = match op {
            // Steps commute only if they wrap at the same bound.
            "uinc_wrap" | "udec_wrap" => "37".to_owned(),
            _ if is_float => {
                let small = if op.starts_with("fmax") { int(7) } else { int(1) };
                let count = self.expression(small, 1);
                self.value(format!("uitofp {small} {count} to {ty}"))
            }
            _ => self.expression(ty, 1),
        };
        let (Region { name, pointer }, offset) = (self.pick(&TOTALS), row * ROW_BYTES + offset);
        let address = self.value(format!("getelementptr i8, {pointer} {name}, i32 {offset}"));
        self.update(op, &format!("{pointer} {address}"), ty, &value, &SCOPES[..WIDE_SCOPES]);
    }

    /// The totals in LDS start as the second half of the buffer `%totals`.
    pub(super) fn open_totals(&mut self) {
        self.line("%flat.totals = addrspacecast ptr addrspace(1) %totals to ptr");
        self.line(format!(
            "%kept = getelementptr i8, ptr addrspace(1) %totals, i32 {TOTALS_BYTES}"
        ));
        self.copy_in_first_work_item("open", (3, "@totals"), (1, "%kept"));
        self.barrier();
    }

    /// They end there too.
    pub(super) fn close_totals(&mut self) {
        self.barrier();
        self.copy_in_first_work_item("close", (1, "%kept"), (3, "@totals"));
    }

    /// Each pointer comes with its address space.
    fn copy_in_first_work_item(&mut self, label: &str, to: (u32, &str), from: (u32, &str)) {
        let is_first = self.binary("icmp eq", int(32), "%id", "0");
        self.line(format!("br i1 {is_first}, label %{label}, label %{label}.done\n{label}:"));
        let name = format!("memcpy.p{}.p{}.i32", to.0, from.0);
        let [to, from] = [to, from].map(|(space, name)| (format!("ptr addrspace({space})"), name));
        self.declare("void", &name, &format!("{}, {}, i32, i1", to.0, from.0));
        let [to, from] = [to, from].map(|(pointer, name)| format!("{pointer} align 16 {name}"));
        self.line(format!("call void @llvm.{name}({to}, {from}, i32 {TOTALS_BYTES}, i1 false)"));
        self.line(format!("br label %{label}.done\n{label}.done:"));
    }
}
