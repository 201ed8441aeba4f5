//! Reads the instructions that compute or branch. It takes the tokens of one instruction and gives
//! a [`Value`]. Calls and memory instructions have modules of their own.

use smallvec::SmallVec;

use super::opcode::Opcode;
use super::{Reader, Result};
use crate::ir::{Indices, Kind, Operands, Operation, Tail, Type, Value, ValueId};
use crate::op::{Flags, Op, conditions};
use crate::text::lexer::{Token, TokenKind};
use crate::{ops, verify};

impl<'a> Reader<'a> {
    pub(super) fn instruction(&mut self) -> Result<Value> {
        let first = self.token;
        let (keyword, opcode) = match Opcode::find(self.word()) {
            Some(found) => found,
            None if first.kind == TokenKind::Record => return self.debug_record(),
            None => {
                let Some(tail) = self.eat_keyword(Tail::from_keyword) else {
                    return self.expected("an instruction");
                };
                self.expect_word("call")?;
                return self.call(first, "call", tail);
            }
        };
        self.advance();
        match opcode {
            Opcode::Binary(op) | Opcode::Compare(op) => self.binary(first, op),
            Opcode::Unary(op) => {
                let (flags, operand) = (self.flags(op.flags())?, self.typed_value()?);
                self.operation(first, op, flags, &[operand], self.type_of(operand))
            }
            Opcode::Cast(op) => {
                let (flags, operand) = (self.flags(op.flags())?, self.typed_value()?);
                self.expect_word("to")?;
                let ty = self.ty()?;
                let op = Opcode::cast(op, self.type_of(operand), ty);
                self.operation(first, op, flags, &[operand], ty)
            }
            Opcode::Select => {
                let (op, flags) = (ops::select::OP, self.flags(ops::select::OP.flags())?);
                let operands = [self.typed_value()?, self.next_operand()?, self.next_operand()?];
                self.operation(first, op, flags, &operands, self.type_of(operands[1]))
            }
            Opcode::Lanes(op) => self.lane_move(first, op),
            Opcode::Phi => self.phi(),
            Opcode::Call => self.call(first, keyword, Tail::None),
            Opcode::Branch => self.branch(),
            Opcode::Switch => self.switch(),
            Opcode::Return
                if self.word() == "void" && self.peek().kind != TokenKind::Punctuation(b'(') =>
            {
                self.advance();
                Ok(Value::new(Kind::Return, Type::VOID, &[]))
            }
            Opcode::Return => Ok(Value::new(Kind::Return, Type::VOID, &[self.typed_value()?])),
            Opcode::Unreachable => Ok(Value::new(Kind::Unreachable, Type::VOID, &[])),
            Opcode::Load => self.load(),
            Opcode::Store => self.store(),
            Opcode::Alloca => self.alloca(first),
            Opcode::GetElementPtr => self.element_pointer(first),
            Opcode::AtomicRmw => self.atomic_update(),
            Opcode::CmpXchg => self.compare_exchange(),
            Opcode::Fence => self.fence(),
            Opcode::ExtractValue => self.extract_value(first),
            Opcode::InsertValue => {
                let operands = [self.typed_value()?, self.next_operand()?];
                let kind = Kind::InsertValue(self.indices()?);
                Ok(Value::new(kind, self.type_of(operands[0]), &operands))
            }
            Opcode::PtrToAddr | Opcode::Other => self.other(first, keyword),
        }
    }

    pub(super) fn flags(&mut self, allowed: Flags) -> Result<Flags> {
        let mut flags = Flags::NONE;
        loop {
            let flag = match self.word_bytes() {
                [] | [_, b'0'..=b'9', ..] | b"float" | b"ptr" | b"void" => return Ok(flags),
                b"fast" => Flags::FAST_MATH,
                word => match Flags::KEYWORDS.iter().find(|(_, it)| it.as_bytes() == word) {
                    Some(&(flag, _)) => flag,
                    None => return Ok(flags),
                },
            };
            if !allowed.without(Flags::FPMATH1 | Flags::FPMATH2).contains(flag) {
                return self.complain(self.token, "is not a flag of this instruction");
            }
            flags |= flag;
            self.advance();
        }
    }

    /// An op if its types allow, or else an instruction that is passed through.
    #[inline]
    fn operation(
        &mut self,
        first: Token,
        op: Op,
        flags: Flags,
        operands: &[ValueId],
        ty: Type,
    ) -> Result<Value> {
        let value = Value::new(Kind::Op(op), ty, operands).with_flags(flags);
        let is_plain =
            !ty.is_compound() && operands.iter().all(|&it| !self.type_of(it).is_compound());
        let chooses = op == ops::select::OP || op == ops::freeze::OP;
        if is_plain || (chooses && self.module.types.is_aggregate(ty)) {
            return Ok(value);
        }
        self.passed_operation(first, op, &value)
    }

    #[cold]
    fn passed_operation(&mut self, first: Token, op: Op, value: &Value) -> Result<Value> {
        let &Value { ty, flags, ref operands, .. } = value;
        let types: SmallVec<[Type; 4]> = operands.iter().map(|&it| self.type_of(it)).collect();
        verify::check_op(&self.module.types, op, &types, ty)
            .or_else(|message| self.fail_at(first.start, message))?;
        let mut passed = self.pass_through(first, value.opcode(), ty, op.effect())?;
        if let Kind::Other(other) = &mut passed.kind {
            let is_comparison = operands.len() > passed.operands.len();
            let predicate = self.scope.body[operands[0]].bits().filter(|_| is_comparison);
            other.operation = Some(Operation { op, flags, predicate });
        }
        Ok(passed)
    }

    fn binary(&mut self, first: Token, op: Op) -> Result<Value> {
        let flags = self.flags(op.flags())?;
        let predicate = if op.arity() == 3 { Some(self.predicate(op)?) } else { None };
        let ty = self.ty()?;
        let a = self.value(ty)?;
        self.expect(b',')?;
        let b = self.value(ty)?;
        let Some(predicate) = predicate else {
            return self.operation(first, op, flags, &[a, b], ty);
        };
        let (_, lanes) = self.module.types.lanes_of(ty);
        let result = self.module.types.vector(Type::I1, lanes);
        self.operation(first, op, flags, &[predicate, a, b], result)
    }

    fn predicate(&mut self, op: Op) -> Result<ValueId> {
        let ty = if op == ops::icmp::OP { Type::INT_CONDITION } else { Type::FLOAT_CONDITION };
        match self.eat_keyword(|word| conditions(ty).find(|it| it.1 == word)) {
            Some((code, _)) => Ok(self.bits(ty, code)),
            None => self.expected(&format!("a predicate of `{op}`")),
        }
    }

    fn lane_move(&mut self, first: Token, op: Op) -> Result<Value> {
        let mut operands = Operands::from_slice(&[self.typed_value()?]);
        while operands.len() < op.arity() {
            operands.push(self.next_operand()?);
        }
        let vector = self.type_of(operands[0]);
        let (element, _) = self.module.types.lanes_of(vector);
        let ty = if op == ops::shufflevector::OP {
            let (_, lanes) = self.module.types.lanes_of(self.type_of(operands[2]));
            self.module.types.vector(element, lanes)
        } else if op == ops::extractelement::OP {
            element
        } else {
            vector
        };
        self.operation(first, op, Flags::NONE, &operands, ty)
    }

    fn phi(&mut self) -> Result<Value> {
        let (flags, ty) = (self.flags(Flags::FAST_MATH)?, self.ty()?);
        let (mut operands, mut blocks) = (Operands::new(), SmallVec::new());
        let mut more = self.at(b'[');
        while more {
            self.expect(b'[')?;
            operands.push(self.value(ty)?);
            self.expect(b',')?;
            blocks.push(self.block_name()?);
            self.expect(b']')?;
            more = self.eat_operand_comma();
        }
        Ok(Value { operands, flags, ..Value::new(Kind::Phi(blocks), ty, &[]) })
    }

    fn branch(&mut self) -> Result<Value> {
        if self.word() == "label" {
            return Ok(Value::new(Kind::Jump(self.label()?), Type::VOID, &[]));
        }
        let condition = self.typed_value()?;
        let mut target = || self.expect(b',').and_then(|()| self.label());
        Ok(Value::new(Kind::Branch([target()?, target()?]), Type::VOID, &[condition]))
    }

    fn switch(&mut self) -> Result<Value> {
        let (mut operands, mut blocks) = (Operands::new(), Vec::new());
        while blocks.is_empty() || !self.eat(b']') {
            operands.push(self.typed_value()?);
            self.expect(b',')?;
            blocks.push(self.label()?);
            if blocks.len() == 1 {
                self.expect(b'[')?;
            }
        }
        Ok(Value { operands, ..Value::new(Kind::Switch(blocks.into()), Type::VOID, &[]) })
    }

    fn indices(&mut self) -> Result<Indices> {
        let mut indices = Indices::new();
        self.expect(b',')?;
        while indices.is_empty() || self.eat_operand_comma() {
            indices.push(self.unsigned("an index")?);
        }
        Ok(indices)
    }

    fn extract_value(&mut self, first: Token) -> Result<Value> {
        let (aggregate, indices) = (self.typed_value()?, self.indices()?);
        let ty = verify::member_type(&self.module.types, self.type_of(aggregate), &indices)
            .or_else(|message| self.fail_at(first.start, message))?;
        Ok(Value::new(Kind::ExtractValue(indices), ty, &[aggregate]))
    }
}
