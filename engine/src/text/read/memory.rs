//! Reads the instructions that address, read or write memory. It takes the tokens after the
//! keyword, and gives a [`Value`] with its alignment and ordering.

use smallvec::SmallVec;

use super::{Reader, Result};
use crate::ir::{Access, Align, Alloca, AtomicOp, CmpXchg, Kind, Operands, Ordering, Type, Value};
use crate::op::{Effect, Flags};
use crate::text::lexer::Token;

impl<'a> Reader<'a> {
    /// `align N`.
    pub(super) fn alignment(&mut self) -> Result<Align> {
        self.expect_word("align")?;
        let token = self.token;
        let bytes = self.unsigned("an alignment")?;
        match Align::of(bytes) {
            align if align.bytes() == bytes => Ok(align),
            _ => self.complain(token, "is not a power of two up to 2^32"),
        }
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.eat_keyword(Ordering::from_keyword).map_or_else(|| self.expected("an ordering"), Ok)
    }

    /// The scope and ordering of an atomic access.
    fn atomic(&mut self, volatile: bool) -> Result<Access> {
        let mut scope = None;
        if self.eat_word("syncscope") {
            self.expect(b'(')?;
            let name = self.string()?;
            scope = (!name.is_empty()).then(|| String::from_utf8_lossy(&name).into());
            self.expect(b')')?;
        }
        Ok(Access { volatile, scope, ordering: self.ordering()?, ..Access::default() })
    }

    /// Reads the alignment that ends an access of `ty`, or else infers it.
    fn aligned(&mut self, access: Access, ty: Type) -> Result<Access> {
        if self.eat_operand_comma() {
            return Ok(Access { align: self.alignment()?, ..access });
        }
        Ok(Access {
            align: self.module.types.implied_align(&access, ty),
            align_is_implied: true,
            ..access
        })
    }

    fn access(&mut self, [atomic, volatile]: [bool; 2], ty: Type) -> Result<Access> {
        let access = match atomic {
            true => self.atomic(volatile)?,
            false => Access { volatile, ..Access::default() },
        };
        self.aligned(access, ty)
    }

    pub(super) fn load(&mut self) -> Result<Value> {
        let markers = [self.eat_word("atomic"), self.eat_word("volatile")];
        let (ty, address) = (self.ty()?, self.next_operand()?);
        Ok(Value::new(Kind::Load(self.access(markers, ty)?), ty, &[address]))
    }

    pub(super) fn store(&mut self) -> Result<Value> {
        let markers = [self.eat_word("atomic"), self.eat_word("volatile")];
        let operands = [self.typed_value()?, self.next_operand()?];
        let access = self.access(markers, self.type_of(operands[0]))?;
        Ok(Value::new(Kind::Store(access), Type::VOID, &operands))
    }

    pub(super) fn atomic_update(&mut self) -> Result<Value> {
        let volatile = self.eat_word("volatile");
        let Some(op) = self.eat_keyword(AtomicOp::from_keyword) else {
            return self.expected("an operation of `atomicrmw`");
        };
        let operands = [self.typed_value()?, self.next_operand()?];
        let ty = self.type_of(operands[1]);
        Ok(Value::new(Kind::AtomicRmw(op, self.access([true, volatile], ty)?), ty, &operands))
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Value> {
        let (weak, volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        let operands = [self.typed_value()?, self.next_operand()?, self.next_operand()?];
        let ty = self.type_of(operands[1]);
        let (access, failure) = (self.atomic(volatile)?, self.ordering()?);
        let exchange = CmpXchg { access: self.aligned(access, ty)?, failure, weak };
        let result = self.module.types.tuple(&[ty, Type::I1]);
        Ok(Value::new(Kind::CmpXchg(Box::new(exchange)), result, &operands))
    }

    pub(super) fn fence(&mut self) -> Result<Value> {
        Ok(Value::new(Kind::Fence(self.atomic(false)?), Type::VOID, &[]))
    }

    pub(super) fn alloca(&mut self, first: Token) -> Result<Value> {
        let is_special = self.eat_word("inalloca") | self.eat_word("swifterror");
        let ty = self.ty()?;
        let mut slot = Alloca { ty, align: self.module.types.align_of(ty), align_is_implied: true };
        let (mut count, mut space) = (None, 0);
        while self.eat_operand_comma() {
            match self.word() {
                "align" => slot = Alloca::new(ty, self.alignment()?),
                "addrspace" => space = self.address_space()?.unwrap_or(0),
                _ if count.is_none() => count = Some(self.typed_value()?),
                _ => return self.expected("`align` or `addrspace`"),
            }
        }
        match is_special {
            true => self.pass_through(first, "alloca", Type::pointer(space), Effect::Writes),
            false => Ok(Value::new(Kind::Alloca(slot), Type::pointer(space), count.as_slice())),
        }
    }

    pub(super) fn address_flags(&mut self) -> Result<Flags> {
        let flags = self.flags(Flags::INBOUNDS | Flags::NUSW | Flags::NUW)?;
        Ok(if flags.contains(Flags::INBOUNDS) { flags | Flags::NUSW } else { flags })
    }

    /// The result of a `getelementptr`: a vector if any operand is one.
    pub(super) fn address_type(&mut self, first: Token, operands: &[Type]) -> Result<Type> {
        let types = &self.module.types;
        let mut vectors = operands.iter().filter_map(|&ty| types.lanes_of(ty).1);
        let lanes = vectors.next();
        if vectors.any(|other| Some(other) != lanes) {
            return self.complain(first, "has vectors of different lengths");
        }
        match operands.first().map(|&base| types.lanes_of(base).0) {
            Some(pointer) if pointer.is_pointer() => Ok(self.module.types.vector(pointer, lanes)),
            _ => self.complain(first, "needs a pointer as its base"),
        }
    }

    pub(super) fn element_pointer(&mut self, first: Token) -> Result<Value> {
        let (flags, source) = (self.address_flags()?, self.ty()?);
        let mut operands = Operands::from_slice(&[self.next_operand()?]);
        while self.eat_operand_comma() {
            operands.push(self.typed_value()?);
        }
        let types: SmallVec<[Type; 4]> = operands.iter().map(|&it| self.type_of(it)).collect();
        let ty = self.address_type(first, &types)?;
        if types.iter().any(|ty| ty.is_compound()) {
            return self.pass_through(first, "getelementptr", ty, Effect::Pure);
        }
        Ok(Value { operands, flags, ..Value::new(Kind::GetElementPtr(source), ty, &[]) })
    }
}
