//! Random cross-lane ops. None reads a lane whose value is not defined.

use super::program::Generator;
use super::types::{Ty, int};

/// The DPP controls that every chip with DPP has: permutations of quads, shifts to the left and the
/// right, rotations, and mirrors.
const DPP_CONTROLS: [std::ops::Range<u32>; 5] =
    [0..0x100, 0x101..0x110, 0x111..0x120, 0x121..0x130, 0x140..0x142];

impl Generator {
    pub(super) fn across_lanes(&mut self, ty: Ty, depth: u32) -> String {
        let is_movable = [16, 32, 64].contains(&ty.bits) && ty.lanes != 3;
        let moved = if is_movable { ty } else { int(32).times(ty.lanes) };
        // What makes a uniform result may still take a divergent operand.
        let wants_uniform = std::mem::replace(&mut self.only_uniform, false);
        let kinds = match () {
            _ if wants_uniform => 3,
            _ if self.features.permutes => 9,
            _ => 5,
        };
        let (from, value) = match self.random.u8(..kinds) {
            0 if ty.lanes == 1 => {
                let condition = self.expression(int(1), depth);
                (int(64), self.ballot(&condition))
            }
            1 => (moved, self.read_last_lane(moved, depth)),
            3 => (moved, self.write_lane(moved, depth)),
            4 if ty.lanes == 1 => (int(32), self.count_lanes_below(depth)),
            5 if ty.lanes == 1 => (int(32), self.permute(depth)),
            6.. if moved.lanes == 1 => (moved, self.data_parallel(moved, depth)),
            _ => (moved, self.read_first_lane(moved, depth)),
        };
        self.only_uniform = wants_uniform;
        self.convert(from, &value, ty)
    }

    fn ballot(&mut self, condition: &str) -> String {
        self.call("i64", "amdgcn.ballot.i64", &[(int(1), condition)])
    }

    fn read_first_lane(&mut self, ty: Ty, depth: u32) -> String {
        let value = self.expression(ty, depth);
        self.intrinsic("amdgcn.readfirstlane", ty, &[&value])
    }

    fn read_last_lane(&mut self, ty: Ty, depth: u32) -> String {
        let (value, active) = (self.expression(ty, depth), self.ballot("true"));
        let above = self.call("i64", "ctlz.i64", &[(int(64), &active), (int(1), "false")]);
        let above = self.convert(int(64), &above, int(32));
        let lane = self.binary("sub", int(32), "63", &above);
        let name = format!("amdgcn.readlane.{}", ty.suffix());
        self.call(ty, &name, &[(ty, &value), (int(32), &lane)])
    }

    fn write_lane(&mut self, ty: Ty, depth: u32) -> String {
        let (value, old) = (self.read_first_lane(ty, 0), self.expression(ty, depth));
        let (name, lane) = (format!("amdgcn.writelane.{}", ty.suffix()), self.random.u32(..8));
        self.call(ty, &name, &[(ty, &value), (int(32), &lane.to_string()), (ty, &old)])
    }

    fn count_lanes_below(&mut self, depth: u32) -> String {
        let condition = self.expression(int(1), depth);
        let (mask, base) = (self.ballot(&condition), self.expression(int(32), 0));
        [("lo", "0"), ("hi", "32")].into_iter().fold(base, |count, (half, shift)| {
            let shifted = self.binary("lshr", int(64), &mask, shift);
            let word = self.convert(int(64), &shifted, int(32));
            self.call(
                "i32",
                &format!("amdgcn.mbcnt.{half}"),
                &[(int(32), &word), (int(32), &count)],
            )
        })
    }

    /// The other lane is among the same 32, which is as far as some chips reach.
    fn permute(&mut self, depth: u32) -> String {
        let (value, any) = (self.expression(int(32), depth), self.variable(int(32)));
        let distance = self.pick(&["3", "31"]);
        let distance = self.binary("and", int(32), &any, distance);
        let lane = self.binary("xor", int(32), "%id", &distance);
        let address = self.binary("shl", int(32), &lane, "2");
        let name = self.pick(&["amdgcn.ds.bpermute", "amdgcn.ds.permute"]);
        self.call("i32", name, &[(int(32), &address), (int(32), &value)])
    }

    fn data_parallel(&mut self, ty: Ty, depth: u32) -> String {
        let (old, source) = (self.expression(ty, 0), self.expression(ty, depth));
        let controls = DPP_CONTROLS[self.random.usize(..DPP_CONTROLS.len())].clone();
        let control = self.random.u32(controls).to_string();
        let [rows, banks] = [(); 2].map(|()| self.pick(&["15", "15", "15", "5", "3", "14"]));
        let operands = [
            (ty, &*old),
            (ty, &source),
            (int(32), &control),
            (int(32), rows),
            (int(32), banks),
            (int(1), self.pick(&["true", "false"])),
        ];
        self.call(ty, &format!("amdgcn.update.dpp.{}", ty.suffix()), &operands)
    }
}
