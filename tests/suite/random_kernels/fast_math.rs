//! Random arithmetic with fast-math flags, on operands for which the flags leave one right result.
//!
//! No operand or result breaks a promise of `nnan` or `ninf`. The sign of a zero is open, so a plain
//! addition of zero ends each expression.

use super::program::Generator;
use super::types::{Ty, int};

const FLAGS: [&str; 7] = ["nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];
const ORDERS: [&str; 8] = ["olt", "ole", "ogt", "oge", "ult", "uge", "oeq", "une"];
/// The classes of `llvm.is.fpclass` that are neither NaN nor infinite.
const FINITE: &str = "504";

impl Generator {
    pub(super) fn fast_math(&mut self, ty: Ty, depth: u32) -> String {
        let result = match self.random.u8(..4) {
            0 => self.on_finite_values(ty, depth),
            1 => {
                let (exact, divisor) = (self.exact(ty, 2), self.pick(&["2.0", "-4.0", "0.5"]));
                self.flagged("fdiv", &FLAGS, ty, &exact, &ty.splat(divisor))
            }
            _ => self.exact(ty, if ty.bits == 16 { 2 } else { 3 }),
        };
        self.binary("fadd", ty, &result, &ty.splat("0.0"))
    }

    /// Often all of these flags, and else some.
    fn flags(&mut self, allowed: &[&str]) -> String {
        let takes_all = self.random.bool();
        let chosen = allowed.iter().copied().filter(|_| takes_all || self.random.bool());
        chosen.collect::<Vec<_>>().join(" ")
    }

    fn flagged(&mut self, op: &str, allowed: &[&str], ty: Ty, a: &str, b: &str) -> String {
        let op = format!("{op} {}", self.flags(allowed));
        self.binary(&op, ty, a, b)
    }

    fn flagged_intrinsic(&mut self, name: &str, ty: Ty, operands: &[&str]) -> String {
        let typed: Vec<(Ty, &str)> = operands.iter().map(|&operand| (ty, operand)).collect();
        let flags = self.flags(&FLAGS);
        self.call_with(&flags, ty, &format!("{name}.{}", ty.suffix()), &typed)
    }

    /// A tree over integers from -4 to 4. At a depth of 2 no part of it exceeds 420, so even halves
    /// hold every part exactly, however it is fused or reassociated.
    fn exact(&mut self, ty: Ty, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            if self.random.u8(..4) == 0 {
                return ty.splat(self.pick(&["0.0", "-0.0", "1.0", "-1.0", "2.0", "3.0", "4.0"]));
            }
            let words = int(32).times(ty.lanes);
            let any = self.variable(words);
            let small = self.binary("ashr", words, &any, &words.splat(29));
            return self.value(format!("sitofp {words} {small} to {ty}"));
        };
        let less = self.random.u32(..=depth);
        let (a, b) = (self.exact(ty, depth), self.exact(ty, less));
        match self.random.u8(..10) {
            0 | 1 => {
                let (flags, difference) =
                    (self.flags(&FLAGS), self.flagged("fsub", &FLAGS, ty, &a, &b));
                self.value(format!("fneg {flags} {ty} {difference}"))
            }
            2 => {
                let (name, c) = (self.pick(&["fma", "fmuladd"]), self.exact(ty, less));
                self.flagged_intrinsic(name, ty, &[&a, &b, &c])
            }
            3 => self.choose(ty, &a, &b),
            _ => {
                let op = self.pick(&["fadd", "fsub", "fmul", "fmul"]);
                self.flagged(op, &FLAGS, ty, &a, &b)
            }
        }
    }

    /// One of two finite values.
    fn choose(&mut self, ty: Ty, a: &str, b: &str) -> String {
        if self.random.bool() {
            let name = self.pick(&["minnum", "maxnum", "minimum", "maximum"]);
            return self.flagged_intrinsic(name, ty, &[a, b]);
        }
        let compare = format!("fcmp {} {}", self.flags(&FLAGS), self.pick(&ORDERS));
        let (condition, flags) = (self.binary(&compare, ty, a, b), self.flags(&FLAGS));
        let [a, b] = self.pick(&[[a, b], [b, a]]);
        self.value(format!("select {flags} {} {condition}, {ty} {a}, {ty} {b}", ty.truth()))
    }

    /// Arithmetic on any finite values may overflow and must round, so it gets fewer flags.
    fn on_finite_values(&mut self, ty: Ty, depth: u32) -> String {
        let [a, b] = self.operands(ty, depth).map(|value| {
            let (name, truth) = (format!("is.fpclass.{}", ty.suffix()), ty.truth());
            let is_finite = self.call(truth, &name, &[(ty, &value), (int(32), FINITE)]);
            self.value(format!(
                "select {truth} {is_finite}, {ty} {value}, {ty} {}",
                ty.splat("2.5")
            ))
        });
        if self.random.bool() {
            return self.choose(ty, &a, &b);
        }
        let op = self.pick(&["fadd", "fsub", "fmul"]);
        self.flagged(op, &["nnan", "nsz"], ty, &a, &b)
    }
}
