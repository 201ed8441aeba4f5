//! Appends instructions to blocks, folding what is plain.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;

use crate::ir::{BlockId, Body, Constant, Kind, Type, Value, ValueId};
use crate::op::{Condition, Flags, Op};
use crate::ops;
use crate::semantics::sign_extended;

/// Appends instructions to one block of a body at a time.
pub struct Builder<'a> {
    body: &'a mut Body,
    /// The block that is being extended.
    pub block: BlockId,
    constants: FxHashMap<(Type, u128), ValueId>,
    /// What [`Builder::frozen`] has made, in order. Only these freezes may be looked through.
    guards: Vec<ValueId>,
}

impl Deref for Builder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.body
    }
}

impl<'a> Builder<'a> {
    /// Starts at the end of the entry block.
    pub fn new(body: &'a mut Body) -> Builder<'a> {
        Builder { body, block: Body::ENTRY, constants: FxHashMap::default(), guards: Vec::new() }
    }

    /// Empties `block` to fill it anew, and gives what it held.
    pub fn restart(&mut self, block: BlockId) -> Vec<ValueId> {
        self.block = block;
        let room = Vec::with_capacity(self.body[block].instructions.len());
        std::mem::replace(&mut self.body[block].instructions, room)
    }

    /// Appends an instruction that is in no block.
    #[inline]
    pub fn place(&mut self, id: ValueId) {
        self.body[self.block].instructions.push(id);
    }

    /// Appends a new instruction.
    #[inline]
    pub fn push(&mut self, value: Value) -> ValueId {
        let id = self.body.add(value);
        self.place(id);
        id
    }

    /// The scalar constant with the low bits of `bits`.
    pub fn bits(&mut self, ty: Type, bits: u128) -> ValueId {
        let bits = bits & u128::MAX.unbounded_shr(128 - ty.scalar_bits());
        let body = &mut *self.body;
        let add = || body.add_constant(ty, Constant::Bits(bits));
        *self.constants.entry((ty, bits)).or_insert_with(add)
    }

    /// An `i32` constant.
    pub fn word(&mut self, value: u32) -> ValueId {
        self.bits(Type::I32, value.into())
    }

    /// `undef`.
    pub fn undef(&mut self, ty: Type) -> ValueId {
        self.body.add_constant(ty, Constant::Undef)
    }

    /// Whether a value is `undef` or `poison`.
    pub fn is_undefined(&self, value: ValueId) -> bool {
        matches!(self.body[value].constant(), Some(Constant::Undef | Constant::Poison))
    }

    /// The value of an integer constant, taken as signed.
    pub fn signed(&self, value: ValueId) -> Option<i128> {
        let value = &self.body[value];
        value.bits().map(|bits| sign_extended(bits, value.ty.scalar_bits()))
    }

    /// Applies an op.
    #[inline]
    pub fn op(&mut self, op: Op, ty: Type, operands: &[ValueId]) -> ValueId {
        self.push(Value::new(Kind::Op(op), ty, operands))
    }

    /// Applies an op whose result has the type of its two operands.
    pub fn binary(&mut self, op: Op, flags: Flags, a: ValueId, b: ValueId) -> ValueId {
        self.push(Value::new(Kind::Op(op), self.body[a].ty, &[a, b]).with_flags(flags))
    }

    /// Applies an op to `a` and a constant. Where a zero leaves `a` as it is, gives `a` itself.
    pub fn binary_with(&mut self, op: Op, flags: Flags, a: ValueId, constant: u128) -> ValueId {
        use ops::{add, ashr, lshr, or, shl, sub, xor};
        let ignores_zero = [add::OP, sub::OP, or::OP, xor::OP, shl::OP, lshr::OP, ashr::OP];
        if constant == 0 && ignores_zero.contains(&op) {
            return a;
        }
        let b = self.bits(self.body[a].ty, constant);
        self.binary(op, flags, a, b)
    }

    /// An integer comparison.
    pub fn compare<const FLOAT: bool>(
        &mut self,
        predicate: Condition<true, FLOAT>,
        a: ValueId,
        b: ValueId,
    ) -> ValueId {
        let predicate = self.bits(Type::INT_CONDITION, predicate.code());
        self.op(ops::icmp::OP, Type::I1, &[predicate, a, b])
    }

    /// An integer comparison with a constant.
    pub fn compare_with<const FLOAT: bool>(
        &mut self,
        predicate: Condition<true, FLOAT>,
        a: ValueId,
        constant: u128,
    ) -> ValueId {
        let b = self.bits(self.body[a].ty, constant);
        self.compare(predicate, a, b)
    }

    /// `then` or `otherwise`.
    pub fn select(&mut self, condition: ValueId, then: ValueId, otherwise: ValueId) -> ValueId {
        if then == otherwise {
            return then;
        }
        self.op(ops::select::OP, self.body[then].ty, &[condition, then, otherwise])
    }

    /// An integer truncated or zero-extended to `ty`.
    pub fn resize(&mut self, value: ValueId, ty: Type) -> ValueId {
        let from = self.body[value].ty;
        match self.body[value].bits() {
            _ if from == ty => value,
            Some(bits) => self.bits(ty, bits),
            None if from.scalar_bits() > ty.scalar_bits() => self.op(ops::trunc::OP, ty, &[value]),
            None => self.op(ops::zext::OP, ty, &[value]),
        }
    }

    /// The same bits as another scalar type of the same size in memory.
    pub fn reinterpret(&mut self, value: ValueId, ty: Type) -> ValueId {
        let source = &self.body[value];
        if source.ty == ty {
            return value;
        }
        let op = match (source.ty.is_pointer(), ty.is_pointer()) {
            (true, _) => ops::ptrtoint::OP,
            (_, true) => ops::inttoptr::OP,
            _ => ops::bitcast::OP,
        };
        match source.kind {
            Kind::Constant(Constant::Undef | Constant::Poison) => self.undef(ty),
            Kind::Constant(Constant::Bits(bits)) if !ty.is_pointer() => self.bits(ty, bits),
            Kind::Op(inner) if inner == op && self.body[source.operands[0]].ty == ty => {
                source.operands[0]
            }
            _ => self.op(op, ty, &[value]),
        }
    }

    /// The `width` bits of an integer from bit `low` up.
    pub fn field(&mut self, value: ValueId, low: u32, width: u32) -> ValueId {
        if self.is_undefined(value) {
            return self.undef(Type::int(width));
        }
        if let Some(bits) = self.body[value].bits() {
            return self.bits(Type::int(width), bits >> low);
        }
        let shifted = self.binary_with(ops::lshr::OP, Flags::NONE, value, low.into());
        self.resize(shifted, Type::int(width))
    }

    /// The integer that holds each of `fields` from its bit up, and zeros elsewhere.
    pub fn pack(&mut self, ty: Type, fields: &[(ValueId, u32)]) -> ValueId {
        if let Some((whole, low)) = self.common_source(ty, fields) {
            return self.field(whole, low, ty.scalar_bits());
        }
        let is_within_word =
            |&(field, low): &(ValueId, u32)| low % 32 + self.body[field].ty.scalar_bits() <= 32;
        if ty == Type::I64 && fields.len() > 2 && fields.iter().all(is_within_word) {
            let word = |start: u32| {
                let own = fields.iter().filter(|field| (start..start + 32).contains(&field.1));
                let own: Vec<_> = own.map(|&(field, low)| (field, low - start)).collect();
                (self.pack(Type::I32, &own), start)
            };
            let words = [0, 32].map(word);
            return self.pack(ty, &words);
        }
        let (mut known, mut packed) = (0, None);
        for &(field, low) in fields {
            if let Some(bits) = self.body[field].bits() {
                known |= bits << low;
            } else if !self.is_undefined(field) {
                let wide = self.resize(field, ty);
                let placed = self.binary_with(ops::shl::OP, Flags::NUW, wide, low.into());
                let join = |rest| self.binary(ops::or::OP, Flags::DISJOINT, rest, placed);
                packed = Some(packed.map_or(placed, join));
            }
        }
        match packed {
            Some(packed) => self.binary_with(ops::or::OP, Flags::DISJOINT, packed, known),
            None => self.bits(ty, known),
        }
    }

    /// The integer and the bit that `fields` were all cut from, if they fill `ty` in the same order.
    fn common_source(&self, ty: Type, fields: &[(ValueId, u32)]) -> Option<(ValueId, u32)> {
        let under =
            |op: Op, id: ValueId| (self.body[id].op() == Some(op)).then(|| &self.body[id].operands);
        let source = |&(field, low): &(ValueId, u32)| {
            // Parts of one integer are poison together, so they need no guard against each other.
            let is_guard = self.guards.binary_search(&field).is_ok();
            let field = if is_guard { self.body[field].operands[0] } else { field };
            let cut = under(ops::trunc::OP, field)?[0];
            let shifted =
                under(ops::lshr::OP, cut).and_then(|it| Some((it[0], self.body[it[1]].bits()?)));
            let (whole, from) = shifted.unwrap_or((cut, 0));
            Some((whole, u32::try_from(from).ok()?.checked_sub(low)?))
        };
        let (whole, low) = source(fields.first()?)?;
        let width: u32 = fields.iter().map(|field| self.body[field.0].ty.scalar_bits()).sum();
        let fits = width == ty.scalar_bits()
            && low.saturating_add(width) <= self.body[whole].ty.scalar_bits();
        (fits && fields.iter().all(|field| source(field) == Some((whole, low))))
            .then_some((whole, low))
    }

    /// The value, frozen unless it is a constant. Bytes of memory are poison one by one, so
    /// neighbours that are packed into one integer must not pass poison to each other.
    pub fn frozen(&mut self, value: ValueId) -> ValueId {
        if self.body[value].constant().is_some() {
            return value;
        }
        let guard = self.op(ops::freeze::OP, self.body[value].ty, &[value]);
        self.guards.push(guard);
        guard
    }

    /// The address that many bytes after `pointer`.
    pub fn offset(&mut self, pointer: ValueId, bytes: ValueId, flags: Flags) -> ValueId {
        if self.body[bytes].bits() == Some(0) {
            return pointer;
        }
        let kind = Kind::GetElementPtr(Type::I8);
        self.push(Value::new(kind, self.body[pointer].ty, &[pointer, bytes]).with_flags(flags))
    }

    /// Appends a phi.
    pub fn phi(&mut self, ty: Type, incoming: &[(BlockId, ValueId)]) -> ValueId {
        let phi = self.push(Value::new(Kind::Phi(Default::default()), ty, &[]));
        for &(from, value) in incoming {
            self.add_incoming(phi, from, value);
        }
        phi
    }

    /// Gives a phi one more predecessor.
    pub fn add_incoming(&mut self, phi: ValueId, from: BlockId, value: ValueId) {
        let phi = &mut self.body[phi];
        if let Kind::Phi(blocks) = &mut phi.kind {
            blocks.push(from);
            phi.operands.push(value);
        }
    }

    /// Ends the block with a jump.
    pub fn jump(&mut self, target: BlockId) {
        self.push(Value::new(Kind::Jump(target), Type::VOID, &[]));
    }

    /// Ends the block with a branch.
    pub fn branch(&mut self, condition: ValueId, then: BlockId, otherwise: BlockId) {
        self.push(Value::new(Kind::Branch([then, otherwise]), Type::VOID, &[condition]));
    }
}
