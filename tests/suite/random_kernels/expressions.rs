//! Random expressions that have one right result: none makes poison or shows the bits of a NaN.

use super::program::Generator;
use super::types::{Ty, float, int};

const INTEGERS: [i64; 18] = [
    0,
    1,
    -1,
    2,
    3,
    7,
    8,
    16,
    31,
    100,
    255,
    0xff00,
    0xffff,
    0xff_00ff,
    -0x1_0000,
    0xff_ffff,
    0x12345,
    -0x7654_3210,
];
const FLOATS: [&str; 9] = ["0.0", "-0.0", "1.0", "-1.0", "-2.0", "0.5", "4.0", "3.25", "1000.0"];
const ORDERS: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const FLOAT_ORDERS: [&str; 14] = [
    "oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt", "uge",
    "uno",
];

impl Generator {
    pub(super) fn expression(&mut self, ty: Ty, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return if self.random.u8(..4) == 0 { self.constant(ty) } else { self.variable(ty) };
        };
        if let Some(value) = self.with_feature(ty, depth) {
            return value;
        }
        match self.random.u8(..16) {
            0 => {
                let truth = self.pick(&[int(1), ty.truth()]);
                let ([a, b], condition) = (self.operands(ty, depth), self.expression(truth, depth));
                self.value(format!("select {truth} {condition}, {ty} {a}, {ty} {b}"))
            }
            1 if ty.bits > 1 => {
                let [a, b] = self.operands(ty, depth);
                let (condition, [a, b]) =
                    (self.compare(ty, &a, &b), self.pick(&[[&a, &b], [&b, &a]]));
                self.value(format!("select {} {condition}, {ty} {a}, {ty} {b}", ty.truth()))
            }
            2 | 3 => {
                let from = self.pick(&self.variables.clone()).times(ty.lanes);
                let value = self.expression(from, depth);
                self.convert(from, &value, ty)
            }
            4 => self.move_lanes(ty, depth),
            5 if ty.bits.is_multiple_of(8) => self.load(ty, depth),
            6.. if ty.bits == 1 && self.random.bool() => self.test(ty, depth),
            _ if ty.is_float => self.float_op(ty, depth),
            _ => self.integer_op(ty, depth),
        }
    }

    /// Now and then, an expression whose root uses one of the kernel's features.
    fn with_feature(&mut self, ty: Ty, depth: u32) -> Option<String> {
        let (features, may_diverge) = (self.features, !self.only_uniform);
        let is_own_scalar = may_diverge && ty.lanes == 1;
        // What is uniform in a wave may still differ between the waves of a workgroup.
        let may_cross = self.has_known_lanes && (may_diverge || !features.uniform_flow);
        Some(match self.random.u8(..16) {
            0..3 if features.cross_lane && may_cross => self.across_lanes(ty, depth),
            3..6 if features.atomics && is_own_scalar => self.own_atomic(ty, depth),
            6..9 if may_diverge && self.may_call() => self.call_new_function(ty, depth),
            9 if features.arrays && is_own_scalar => self.read_array(ty),
            10 if features.arrays && is_own_scalar => self.with_temporary_array(ty, depth),
            11.. if features.fast_math && ty.is_float => self.fast_math(ty, depth),
            _ => return None,
        })
    }

    pub(super) fn operands(&mut self, ty: Ty, depth: u32) -> [String; 2] {
        let less = self.random.u32(..=depth);
        let mut operands = [self.expression(ty, depth), self.expression(ty, less)];
        operands.rotate_left(usize::from(self.random.u8(..4) == 0));
        operands
    }

    fn constant(&mut self, ty: Ty) -> String {
        if ty.lanes > 1 {
            let lanes: Vec<String> = (0..ty.lanes).map(|_| self.constant(ty.times(1))).collect();
            let typed: Vec<String> =
                lanes.iter().map(|it| format!("{} {it}", ty.times(1))).collect();
            return if self.random.bool() {
                ty.splat(&lanes[0])
            } else {
                format!("<{}>", typed.join(", "))
            };
        }
        let number = i128::from(self.pick(&INTEGERS)) * self.pick(&[1, 1, 0x1_0000_0001]);
        match ty {
            _ if ty.is_float => self.pick(&FLOATS).to_owned(),
            _ if ty.bits == 1 => (number & 1 == 1).to_string(),
            _ => (number << (128 - ty.bits) >> (128 - ty.bits)).to_string(),
        }
    }

    pub(super) fn binary(&mut self, op: &str, ty: Ty, a: &str, b: &str) -> String {
        self.value(format!("{op} {ty} {a}, {b}"))
    }

    pub(super) fn intrinsic(&mut self, name: &str, ty: Ty, operands: &[&str]) -> String {
        let typed: Vec<(Ty, &str)> = operands.iter().map(|&operand| (ty, operand)).collect();
        self.call(ty, &format!("{name}.{}", ty.suffix()), &typed)
    }

    fn compare(&mut self, ty: Ty, a: &str, b: &str) -> String {
        let op = match ty.is_float {
            true => format!("fcmp {}", self.pick(&FLOAT_ORDERS)),
            false => format!("icmp {}", self.pick(&ORDERS)),
        };
        self.binary(&op, ty, a, b)
    }

    fn test(&mut self, truth: Ty, depth: u32) -> String {
        let ty = self.pick(&self.variables.clone()).times(truth.lanes);
        let [a, b] = self.operands(ty, depth);
        if self.random.u8(..5) > 0 || ty.bits == 1 {
            return self.compare(ty, &a, &b);
        }
        if ty.is_float {
            // Either both kinds of NaN or neither.
            let classes = (self.random.u32(..256) << 2 | self.pick(&[0, 3])).to_string();
            return self.call(
                truth,
                &format!("is.fpclass.{}", ty.suffix()),
                &[(ty, &a), (int(32), &classes)],
            );
        }
        let op = self.pick(&["uadd", "usub", "sadd", "ssub", "umul", "smul"]);
        let pair = format!("{{ {ty}, {truth} }}");
        let both =
            self.call(&pair, &format!("{op}.with.overflow.{}", ty.suffix()), &[(ty, &a), (ty, &b)]);
        self.value(format!("extractvalue {pair} {both}, 1"))
    }

    /// The value, or a number if it is a NaN, whose sign and payload are not specified.
    pub(super) fn without_nan(&mut self, ty: Ty, value: &str) -> String {
        if !ty.is_float {
            return value.to_owned();
        }
        let is_nan = self.binary("fcmp uno", ty, value, value);
        self.value(format!(
            "select {} {is_nan}, {ty} {}, {ty} {value}",
            ty.truth(),
            ty.splat("1.5")
        ))
    }

    pub(super) fn convert(&mut self, from: Ty, value: &str, to: Ty) -> String {
        let op = match (from.is_float, to.is_float, from.bits.cmp(&to.bits)) {
            _ if from == to => return value.to_owned(),
            (false, false, order) if order.is_gt() => "trunc",
            (false, false, _) => self.pick(&["zext", "sext"]),
            (true, true, order) if order.is_gt() => "fptrunc",
            (true, true, _) => "fpext",
            (false, true, _) => self.pick(&["sitofp", "uitofp"]),
            (true, false, _) => {
                let name = format!(
                    "{}.sat.{}.{}",
                    self.pick(&["fptosi", "fptoui"]),
                    to.suffix(),
                    from.suffix()
                );
                return self.call(to, &name, &[(from, value)]);
            }
        };
        self.value(format!("{op} {from} {value} to {to}"))
    }

    /// A lane of a vector of so many, which is often known only at run time.
    fn lane(&mut self, lanes: u32) -> String {
        if self.random.bool() {
            return self.random.u32(..lanes).to_string();
        }
        let any = self.variable(int(32));
        self.binary("and", int(32), &any, &((1 << lanes.ilog2()) - 1).to_string())
    }

    fn move_lanes(&mut self, ty: Ty, depth: u32) -> String {
        let lanes = if ty.lanes > 1 { ty.lanes } else { self.pick(&[2, 4]) };
        let (vector, element) = (ty.times(lanes), ty.times(1));
        let instruction = match self.random.u8(..3) {
            0 if ty.size().is_multiple_of(16) && ty.bits > 1 && ty.size() <= 64 => {
                let lane = self.pick(&[int(8), int(16), float(16), int(ty.size())]);
                let from = lane.times(ty.size() / lane.bits);
                let value = self.expression(from, depth);
                let value = self.without_nan(from, &value);
                let cast = self.value(format!("bitcast {from} {value} to {ty}"));
                return self.without_nan(ty, &cast);
            }
            _ if ty.lanes == 1 => {
                format!(
                    "extractelement {vector} {}, i32 {}",
                    self.expression(vector, depth),
                    self.lane(lanes)
                )
            }
            1 => {
                let (whole, part) = (self.expression(ty, depth), self.expression(element, depth));
                format!("insertelement {ty} {whole}, {element} {part}, i32 {}", self.lane(lanes))
            }
            _ => {
                let ([a, b], reach) = (self.operands(ty, depth), self.pick(&[lanes, 2 * lanes]));
                let mask: Vec<String> =
                    (0..lanes).map(|_| format!("i32 {}", self.random.u32(..reach))).collect();
                format!(
                    "shufflevector {ty} {a}, {ty} {b}, {} <{}>",
                    int(32).times(lanes),
                    mask.join(", ")
                )
            }
        };
        self.value(instruction)
    }

    fn float_op(&mut self, ty: Ty, depth: u32) -> String {
        let [a, b] = self.operands(ty, depth);
        match self.random.u8(..14) {
            0 | 1 => self.value(format!("fneg {ty} {a}")),
            2 => {
                let names = ["floor", "ceil", "trunc", "rint", "round", "sqrt", "canonicalize"];
                let name = self.pick(&names);
                self.intrinsic(name, ty, &[&a])
            }
            3 => self.intrinsic("fabs", ty, &[&a]),
            4 => {
                let c = self.expression(ty, depth);
                self.intrinsic("fma", ty, &[&a, &b, &c])
            }
            5 => {
                let name =
                    self.pick(&["minimum", "maximum", "minimumnum", "maximumnum", "copysign"]);
                let b = if name == "copysign" { self.without_nan(ty, &b) } else { b };
                self.intrinsic(name, ty, &[&a, &b])
            }
            6 => {
                let [low, high] = if self.random.bool() {
                    ["0.0", "1.0"].map(|it| ty.splat(it))
                } else {
                    [b, self.constant(ty)]
                };
                let raised = self.intrinsic("maxnum", ty, &[&a, &low]);
                let clamped = self.intrinsic("minnum", ty, &[&raised, &high]);
                // Either zero may have won.
                self.binary("fadd", ty, &clamped, &ty.splat("0.0"))
            }
            7 if self.random.bool() => {
                let (count, name) = (int(32).times(ty.lanes), format!("ldexp.{}", ty.suffix()));
                let any = self.variable(count);
                let small = self.binary("ashr", count, &any, &count.splat(26));
                self.call(ty, &format!("{name}.{}", count.suffix()), &[(ty, &a), (count, &small)])
            }
            _ => {
                let op = self.pick(&["fadd", "fsub", "fmul", "fadd", "fsub", "fmul", "fdiv"]);
                self.binary(op, ty, &a, &b)
            }
        }
    }

    fn shift(&mut self, op: &str, ty: Ty, value: &str, any: &str) -> String {
        let amount = match self.random.u8(..3) {
            0 => self.binary("and", ty, any, &ty.splat((1 << ty.bits.ilog2()) - 1)),
            1 => ty.splat(self.random.u32(..ty.bits) & !7),
            _ => ty.splat(self.random.u32(..ty.bits)),
        };
        self.binary(op, ty, value, &amount)
    }

    /// A value that is cut down to a field or to some bytes, as the patterns of fused forms are.
    fn field(&mut self, ty: Ty, value: &str) -> String {
        if self.random.u8(..3) == 0 {
            let (amount, back) =
                (ty.splat(self.random.u32(..ty.bits)), self.pick(&["lshr", "ashr"]));
            let raised = self.binary("shl", ty, value, &amount);
            return self.binary(back, ty, &raised, &amount);
        }
        let (op, mask) = (self.pick(&["shl", "lshr", "ashr"]), self.constant(ty));
        let moved = self.shift(op, ty, value, &mask);
        self.binary("and", ty, &moved, &mask)
    }

    fn integer_op(&mut self, ty: Ty, depth: u32) -> String {
        let [a, b] = self.operands(ty, depth);
        let plain = self.pick(&["add", "add", "sub", "mul", "and", "or", "or", "xor"]);
        match self.random.u8(..if ty.bits < 8 { 3 } else { 16 }) {
            0 => {
                let name = self.pick(&["umin", "umax", "smin", "smax"]);
                self.intrinsic(name, ty, &[&a, &b])
            }
            3..6 => {
                let op = self.pick(&["shl", "lshr", "ashr"]);
                self.shift(op, ty, &a, &b)
            }
            6 | 7 => {
                let [a, b] = [a, b].map(|value| self.field(ty, &value));
                self.binary(plain, ty, &a, &b)
            }
            8 => self.rare_integer_op(ty, &a, &b),
            9 => self.rare_integer_op(ty, &b, &a),
            _ => self.binary(plain, ty, &a, &b),
        }
    }

    fn rare_integer_op(&mut self, ty: Ty, a: &str, b: &str) -> String {
        match self.random.u8(..5) {
            0 => {
                let (name, amount) = (self.pick(&["fshl", "fshr"]), self.expression(ty, 0));
                self.intrinsic(name, ty, &[a, b, &amount])
            }
            1 => {
                let name = format!("{}.{}", self.pick(&["ctlz", "cttz", "abs"]), ty.suffix());
                self.call(ty, &name, &[(ty, a), (int(1), "false")])
            }
            2 => {
                let names = ["ctpop", "bitreverse", "bswap"];
                let name = self.pick(&names[..if ty.bits.is_multiple_of(16) { 3 } else { 2 }]);
                self.intrinsic(name, ty, &[a])
            }
            3 if ty.size() <= 64 => {
                let amount = ty.splat(self.random.u32(1..ty.bits));
                let positive = self.binary("lshr", ty, b, &amount);
                let divisor = self.intrinsic("umax", ty, &[&positive, &ty.splat(1)]);
                let op = self.pick(&["udiv", "urem", "sdiv", "srem"]);
                self.binary(op, ty, a, &divisor)
            }
            _ => {
                let name = self.pick(&["uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]);
                self.intrinsic(name, ty, &[a, b])
            }
        }
    }
}
