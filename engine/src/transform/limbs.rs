//! Integers wider than 128 bits, as rows of 32-bit limbs with the least significant first.
//!
//! Clang and SROA move large vectors and structs as such integers. [`expand`] takes one instruction
//! on them and the scalars of its operands, and gives the scalars of its result. It computes through
//! [`Scalars`], so the scalarizer emits code with it and the interpreter evaluates with it.
//!
//! Poison stays in the limbs that it reaches, and flags are ignored. That refines the instruction,
//! but it is no ground for judging a transformation, so the validator refuses these types.

use crate::ir::{Compound, Kind, Other, Type, Types, Value};
use crate::op::condition::names::{Eq, Ne};
use crate::op::{Op, conditions};
use crate::ops;

const LIMB_BITS: u32 = 32;
/// A wider integer is not taken apart.
const MOST_BITS: u32 = 1 << 16;
/// A product, or a shift by a variable amount, takes too many instructions beyond this width.
const MOST_COSTLY_BITS: u32 = 1 << 12;

/// A wide integer type, or a vector of them.
#[derive(Clone, Copy)]
pub(crate) struct Wide {
    bits: u32,
    lanes: u32,
}

impl Wide {
    #[inline]
    pub(crate) fn of(types: &Types, ty: Type) -> Option<Wide> {
        let (element, lanes) = types.lanes_of(Some(ty).filter(|ty| ty.is_compound())?);
        match (types.get(element)?, lanes.unwrap_or((1, false))) {
            (&Compound::WideInt(bits @ ..=MOST_BITS), (lanes, false)) => Some(Wide { bits, lanes }),
            _ => None,
        }
    }

    /// The integer that has the bits of a vector.
    pub(crate) fn packed(types: &Types, vector: Type) -> Option<Wide> {
        let bits = u32::try_from(types.bits_of(vector)).ok().filter(|&bits| bits <= MOST_BITS)?;
        Some(Wide { bits, lanes: 1 })
    }

    pub(crate) fn limb_count(self) -> u64 {
        u64::from(self.bits.div_ceil(LIMB_BITS)) * u64::from(self.lanes)
    }

    /// The type of each limb and its offset in bits. The last limb of a lane may be narrower.
    pub(crate) fn limbs(self) -> impl Iterator<Item = (Type, u64)> {
        (0..u64::from(self.lanes)).flat_map(move |lane| {
            (0..self.bits).step_by(LIMB_BITS as usize).map(move |low| {
                let ty = Type::int((self.bits - low).min(LIMB_BITS));
                (ty, lane * u64::from(self.bits) + u64::from(low))
            })
        })
    }
}

/// The bits of each of the [`leaves`](crate::codegen::leaves()) of a wide integer or a splat of one, which the
/// reader keeps as text.
pub fn wide_literal(
    types: &Types,
    ty: Type,
    text: &str,
) -> Option<impl Iterator<Item = u128> + use<>> {
    let wide = Wide::of(types, ty)?;
    let text = match text.strip_prefix("splat") {
        Some(splat) => splat.trim_end_matches([')', ' ']).rsplit(' ').next()?,
        None => text,
    };
    let (digits, radix) = match text.split_once("0x") {
        Some((_, digits)) => (digits, 16),
        None => (text.trim_start_matches('-'), 10),
    };
    let mut words = vec![0u32; wide.bits.div_ceil(LIMB_BITS) as usize];
    let mut multiply_and_add = |factor: u32, addend: u32, flipped: u32| {
        words.iter_mut().fold(u64::from(addend), |carry, word| {
            let sum = u64::from(*word ^ flipped) * u64::from(factor) + carry;
            *word = sum as u32;
            sum >> LIMB_BITS
        });
    };
    for digit in digits.chars() {
        multiply_and_add(radix, digit.to_digit(radix)?, 0);
    }
    if text.starts_with('-') {
        multiply_and_add(1, 1, u32::MAX);
    } else if text.starts_with('s')
        && let Some(top) = words.iter().rposition(|&word| word != 0)
    {
        // After `s0x`, the highest set bit is the sign.
        words[top] |= u32::MAX << words[top].ilog2();
        words[top + 1..].fill(u32::MAX);
    }
    let limbs = wide.limbs().zip(words.into_iter().cycle());
    Some(limbs.map(|((ty, _), word)| u128::from(word & u32::MAX >> (LIMB_BITS - ty.scalar_bits()))))
}

/// Whether an instruction needs each of its operands as one scalar, which a wide integer is not.
pub(crate) fn needs_whole_operands(value: &Value) -> bool {
    matches!(
        value.kind,
        Kind::Switch(_)
            | Kind::GetElementPtr(_)
            | Kind::Alloca(_)
            | Kind::CmpXchg(_)
            | Kind::AtomicRmw(..)
    )
}

/// A way to compute with scalars of up to 128 bits.
pub(crate) trait Scalars {
    type Scalar: Copy;

    fn type_of(&self, scalar: Self::Scalar) -> Type;
    /// Its bits, if they are known now.
    fn known(&self, scalar: Self::Scalar) -> Option<u128>;
    fn constant(&mut self, ty: Type, bits: u128) -> Self::Scalar;
    fn apply(&mut self, op: Op, ty: Type, operands: &[Self::Scalar]) -> Self::Scalar;
}

/// The type of an operand, and its scalars.
pub(crate) type Row<'a, S> = (Type, &'a [<S as Scalars>::Scalar]);

/// The scalars of an instruction's result, if it is one on wide integers that we can take apart.
/// That is every one but division and the conversions to and from floats and pointers.
pub(crate) fn expand<S: Scalars>(
    scalars: &mut S,
    types: &Types,
    instruction: &Other,
    operands: &[Row<S>],
    ty: Type,
) -> Option<Vec<S::Scalar>> {
    let is_number = |ty: Type| ty.is_int() || ty.is_float() || Wide::of(types, ty).is_some();
    if !operands.iter().map(|operand| operand.0).chain([ty]).all(is_number) {
        return None;
    }
    let mut limbs = Limbs(scalars);
    let (element, lanes) = types.lanes_of(ty);
    let lanes = lanes.map_or(1, |(lanes, _)| lanes as usize);
    let layout: Vec<Type> = match Wide::of(types, element) {
        Some(wide) => wide.limbs().map(|(ty, _)| ty).collect(),
        None => vec![element],
    };
    let size = layout.len();
    Some(match (instruction.opcode, operands) {
        ("bitcast", [(_, source)]) => limbs.cut(source, 0, &layout.repeat(lanes)),
        ("extractelement", [(_, vector), (_, [index])]) => {
            let mut chosen = vector[..size].to_vec();
            for (lane, candidate) in vector.chunks(size).enumerate().skip(1) {
                chosen = limbs.if_equal(*index, lane, candidate, &chosen);
            }
            chosen
        }
        ("insertelement", [(_, vector), (_, new), (_, [index])]) => {
            let old = vector.chunks(size).enumerate();
            old.flat_map(|(lane, old)| limbs.if_equal(*index, lane, new, old)).collect()
        }
        ("shufflevector", [(_, a), (_, b), (_, mask)]) => {
            let both: Vec<_> = a.chunks(size).chain(b.chunks(size)).collect();
            let pick = |index| both.get(limbs.0.known(index)? as usize);
            mask.iter().flat_map(|&index| *pick(index).unwrap_or(&both[0])).copied().collect()
        }
        _ => {
            let mut result = Vec::with_capacity(lanes * size);
            for lane in 0..lanes {
                let own = operands.iter().map(|&(ty, all)| match types.lanes_of(ty).1 {
                    Some(_) => all.chunks(all.len().div_ceil(lanes)).nth(lane),
                    None => Some(all),
                });
                let own: Vec<_> = own.collect::<Option<_>>()?;
                result.extend(limbs.lane(instruction, &own, &layout)?);
            }
            result
        }
    })
}

/// The bits of `source`, cut into scalars of the types `layout`.
pub(crate) fn recut<S: Scalars>(
    scalars: &mut S,
    source: &[S::Scalar],
    layout: &[Type],
) -> Vec<S::Scalar> {
    Limbs(scalars).cut(source, 0, layout)
}

struct Limbs<'a, S>(&'a mut S);

impl<S: Scalars> Limbs<'_, S> {
    /// One lane of an instruction whose lanes are independent. Its result has the types `layout`.
    fn lane(
        &mut self,
        instruction: &Other,
        operands: &[&[S::Scalar]],
        layout: &[Type],
    ) -> Option<Vec<S::Scalar>> {
        let bits: u32 = layout.iter().map(|ty| ty.scalar_bits()).sum();
        Some(match (instruction.opcode, operands) {
            ("trunc" | "zext", [source]) => self.cut(source, 0, layout),
            ("sext", [source]) => self.cut_signed(source, 0, layout),
            ("freeze", [source]) => {
                let limbs = source.iter().zip(layout);
                limbs.map(|(&limb, &ty)| self.0.apply(ops::freeze::OP, ty, &[limb])).collect()
            }
            ("select", [[condition], a, b]) => self.select(*condition, a, b),
            ("and", [a, b]) => self.each(ops::and::OP, a, b),
            ("or", [a, b]) => self.each(ops::or::OP, a, b),
            ("xor", [a, b]) => self.each(ops::xor::OP, a, b),
            ("add", [a, b]) => self.sum(ops::add::OP, a, b),
            ("sub", [a, b]) => self.sum(ops::sub::OP, a, b),
            ("mul", [a, b]) if bits <= MOST_COSTLY_BITS => self.product(a, b),
            ("icmp", [a, b]) => vec![self.compare(predicate(instruction)?, a, b)],
            (opcode @ ("shl" | "lshr" | "ashr"), [source, amount]) => {
                // An amount that needs more than one limb is out of range, so any result will do.
                match self.0.known(amount[0]) {
                    Some(known) => {
                        self.shift(opcode, source, known.min(bits.into()) as u32, layout)
                    }
                    None if bits <= MOST_COSTLY_BITS => {
                        self.shift_by(opcode, source, amount[0], layout)
                    }
                    None => return None,
                }
            }
            _ => return None,
        })
    }

    fn width(&self, scalar: S::Scalar) -> u32 {
        self.0.type_of(scalar).scalar_bits()
    }

    fn binary(&mut self, op: Op, a: S::Scalar, b: S::Scalar) -> S::Scalar {
        self.0.apply(op, self.0.type_of(a), &[a, b])
    }

    fn shifted(&mut self, op: Op, a: S::Scalar, amount: u32) -> S::Scalar {
        if amount == 0 {
            return a;
        }
        let amount = self.0.constant(self.0.type_of(a), amount.into());
        self.binary(op, a, amount)
    }

    /// The same bits as another type, cut off or extended with zeros if that is another integer.
    fn convert(&mut self, scalar: S::Scalar, ty: Type) -> S::Scalar {
        let op = match self.width(scalar).cmp(&ty.scalar_bits()) {
            _ if self.0.type_of(scalar) == ty => return scalar,
            std::cmp::Ordering::Less => ops::zext::OP,
            std::cmp::Ordering::Equal => ops::bitcast::OP,
            std::cmp::Ordering::Greater => ops::trunc::OP,
        };
        self.0.apply(op, ty, &[scalar])
    }

    /// Lays `source` end to end, with zeros on both sides, and cuts scalars of the types `layout`
    /// from bit `start` on. That is a cast or a logical shift.
    fn cut(&mut self, source: &[S::Scalar], mut start: i64, layout: &[Type]) -> Vec<S::Scalar> {
        let mut starts = vec![0];
        source
            .iter()
            .for_each(|&part| starts.push(starts[starts.len() - 1] + i64::from(self.width(part))));
        let field = |&ty: &Type| {
            let (integer, end) = (Type::int(ty.scalar_bits()), start + i64::from(ty.scalar_bits()));
            let first = starts[1..].partition_point(|&part_end| part_end <= start);
            let mut whole = None;
            for (&part, &low) in
                source[first..].iter().zip(&starts[first..]).take_while(|it| *it.1 < end)
            {
                let part = self.convert(part, Type::int(self.width(part)));
                let part = self.shifted(ops::lshr::OP, part, (start - low).max(0) as u32);
                let part = self.convert(part, integer);
                let part = self.shifted(ops::shl::OP, part, (low - start).max(0) as u32);
                whole = Some(whole.map_or(part, |below| self.binary(ops::or::OP, below, part)));
            }
            start = end;
            let whole = whole.unwrap_or_else(|| self.0.constant(integer, 0));
            self.convert(whole, ty)
        };
        layout.iter().map(field).collect()
    }

    /// The same with copies of the sign above `source`.
    fn cut_signed(&mut self, source: &[S::Scalar], start: i64, layout: &[Type]) -> Vec<S::Scalar> {
        let top = source[source.len() - 1];
        let sign = self.shifted(ops::lshr::OP, top, self.width(top) - 1);
        let sign = self.convert(sign, Type::I1);
        let signs = self.0.apply(ops::sext::OP, Type::int(LIMB_BITS), &[sign]);
        self.cut(&[source, &vec![signs; layout.len()]].concat(), start, layout)
    }

    fn shift(
        &mut self,
        opcode: &str,
        source: &[S::Scalar],
        amount: u32,
        layout: &[Type],
    ) -> Vec<S::Scalar> {
        match opcode {
            "shl" => self.cut(source, -i64::from(amount), layout),
            "lshr" => self.cut(source, amount.into(), layout),
            _ => self.cut_signed(source, amount.into(), layout),
        }
    }

    /// Shifts by each power of two whose bit is set in `amount`.
    fn shift_by(
        &mut self,
        opcode: &str,
        source: &[S::Scalar],
        amount: S::Scalar,
        layout: &[Type],
    ) -> Vec<S::Scalar> {
        let bits: u32 = layout.iter().map(|ty| ty.scalar_bits()).sum();
        (0..=(bits - 1).ilog2()).fold(source.to_vec(), |value, bit| {
            let is_set = self.shifted(ops::lshr::OP, amount, bit);
            let is_set = self.convert(is_set, Type::I1);
            let moved = self.shift(opcode, &value, 1 << bit, layout);
            self.select(is_set, &moved, &value)
        })
    }

    fn each(&mut self, op: Op, a: &[S::Scalar], b: &[S::Scalar]) -> Vec<S::Scalar> {
        a.iter().zip(b).map(|(&a, &b)| self.binary(op, a, b)).collect()
    }

    fn select(&mut self, condition: S::Scalar, a: &[S::Scalar], b: &[S::Scalar]) -> Vec<S::Scalar> {
        let choose =
            |(&a, &b)| self.0.apply(ops::select::OP, self.0.type_of(a), &[condition, a, b]);
        a.iter().zip(b).map(choose).collect()
    }

    /// `a` if `index` is `lane`, and else `b`.
    fn if_equal(
        &mut self,
        index: S::Scalar,
        lane: usize,
        a: &[S::Scalar],
        b: &[S::Scalar],
    ) -> Vec<S::Scalar> {
        let is_out_of_reach = (lane as u128).unbounded_shr(self.width(index)) != 0;
        match self.0.known(index) {
            Some(known) if known == lane as u128 => a.to_vec(),
            None if !is_out_of_reach => {
                let lane = self.0.constant(self.0.type_of(index), lane as u128);
                let is_meant = self.compare_limbs(Eq.code(), index, lane);
                self.select(is_meant, a, b)
            }
            _ => b.to_vec(),
        }
    }

    /// Adds or subtracts in 64 bits, where the high half is the carry or the borrow.
    fn sum(&mut self, op: Op, a: &[S::Scalar], b: &[S::Scalar]) -> Vec<S::Scalar> {
        let mut carry = self.0.constant(Type::I64, 0);
        let limb = |(&a, &b)| {
            let [x, y] = [a, b].map(|limb| self.convert(limb, Type::I64));
            let partial = self.binary(op, x, y);
            let total = self.binary(ops::add::OP, partial, carry);
            carry = self.shifted(ops::ashr::OP, total, LIMB_BITS);
            self.convert(total, self.0.type_of(a))
        };
        a.iter().zip(b).map(limb).collect()
    }

    /// Long multiplication. A product of two limbs plus two more limbs fits in 64 bits.
    fn product(&mut self, a: &[S::Scalar], b: &[S::Scalar]) -> Vec<S::Scalar> {
        let mut result: Vec<_> =
            a.iter().map(|&limb| self.0.constant(self.0.type_of(limb), 0)).collect();
        for (place, &x) in a.iter().enumerate() {
            let (x, mut carry) = (self.convert(x, Type::I64), self.0.constant(Type::I64, 0));
            for (limb, &y) in result[place..].iter_mut().zip(b) {
                let [y, earlier] = [y, *limb].map(|limb| self.convert(limb, Type::I64));
                let product = self.binary(ops::mul::OP, x, y);
                let total = [earlier, carry]
                    .into_iter()
                    .fold(product, |sum, term| self.binary(ops::add::OP, sum, term));
                carry = self.shifted(ops::lshr::OP, total, LIMB_BITS);
                *limb = self.convert(total, self.0.type_of(*limb));
            }
        }
        result
    }

    fn compare_limbs(&mut self, predicate: u128, a: S::Scalar, b: S::Scalar) -> S::Scalar {
        let predicate = self.0.constant(Type::INT_CONDITION, predicate);
        self.0.apply(ops::icmp::OP, Type::I1, &[predicate, a, b])
    }

    /// The highest limbs that differ decide. Only the top limb has a sign.
    fn compare(&mut self, predicate: u128, a: &[S::Scalar], b: &[S::Scalar]) -> S::Scalar {
        /// The bit of a predicate that makes its order unsigned.
        const UNSIGNED: u128 = 8;

        let is_equality = [Eq.code(), Ne.code()].contains(&predicate);
        let lower = if is_equality { predicate } else { predicate | UNSIGNED };
        (1..a.len()).fold(self.compare_limbs(lower, a[0], b[0]), |below, at| {
            let own =
                self.compare_limbs(if at + 1 == a.len() { predicate } else { lower }, a[at], b[at]);
            let is_same = self.compare_limbs(Eq.code(), a[at], b[at]);
            self.0.apply(ops::select::OP, Type::I1, &[is_same, below, own])
        })
    }
}

/// The predicate of an `icmp`, which the reader has left in its text.
fn predicate(instruction: &Other) -> Option<u128> {
    let mut words = instruction.template.0.split([' ', '<']);
    words.find_map(|word| conditions(Type::INT_CONDITION).find(|it| it.1 == word)).map(|it| it.0)
}
