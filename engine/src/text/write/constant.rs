//! Writes constants. It takes a constant and its type, and appends the text that LLVM would print
//! for it.

use super::Writer;
use crate::ir::{Compound, Constant, Expression, ExpressionKind, Type, TypeKind, TypedConstant};
use crate::semantics::{Bits, sign_extended};
use crate::text::escape::push_quoted;

/// The encoding of the double that stands for a float in text. A NaN keeps its payload.
pub(in crate::text) fn widen_exactly(bits: u128, width: u32) -> u64 {
    let value = Bits::new(width, bits).known_float().unwrap_or(f64::NAN);
    let (bits, fraction) = (bits as u64, if width == 16 { 10 } else { 23 });
    match width {
        64 => bits,
        _ if !value.is_nan() => value.to_bits(),
        _ => {
            bits >> (width - 1) << 63
                | 0x7ff << 52
                | (bits & ((1 << fraction) - 1)) << (52 - fraction)
        }
    }
}

fn float_text(bits: u128, width: u32) -> String {
    if width == 16 {
        return format!("0xH{bits:04X}");
    }
    let double = widen_exactly(bits, width);
    let short = format!("{:.5e}", f64::from_bits(double));
    match short.split_once('e') {
        Some((digits, exponent)) if short.parse().map(f64::to_bits) == Ok(double) => {
            format!("{digits}0e{:+03}", exponent.parse::<i32>().unwrap_or(0))
        }
        _ => format!("0x{double:016X}"),
    }
}

impl Writer<'_> {
    pub(super) fn typed_constant(&mut self, constant: &TypedConstant) {
        self.ty(constant.ty).push(" ").constant(constant.ty, &constant.value);
    }

    pub(super) fn constant(&mut self, ty: Type, constant: &Constant) -> &mut Self {
        match constant {
            Constant::Zero => self.push("zeroinitializer"),
            Constant::Bits(0) if ty.lanes().is_some() => self.push("zeroinitializer"),
            Constant::Bits(_) | Constant::Global(_) if ty.lanes().is_some() => {
                let element = ty.element();
                self.push("splat (").ty(element).push(" ").constant(element, constant).push(")")
            }
            Constant::Bits(bits) => self.scalar(ty, *bits),
            Constant::Poison => self.push("poison"),
            Constant::Undef => self.push("undef"),
            Constant::Elements(elements) => self.elements(ty, elements),
            Constant::Global(id) => self.global_name(&self.module[*id]),
            Constant::Bytes(bytes) => {
                push_quoted(&mut self.push("c").out, bytes);
                self
            }
            Constant::Expression(expression) => self.expression(ty, expression),
            Constant::Opaque(text) => self.push(text),
        }
    }

    fn scalar(&mut self, ty: Type, bits: u128) -> &mut Self {
        match ty.kind() {
            TypeKind::Int(1) => self.push(if bits == 0 { "false" } else { "true" }),
            TypeKind::Float(width) => self.push(&float_text(bits, width)),
            TypeKind::Pointer(_) if bits == 0 => self.push("null"),
            TypeKind::Pointer(_) => {
                self.push("inttoptr (i64 ").scalar(Type::I64, bits).push(" to ").ty(ty).push(")")
            }
            TypeKind::Int(width) => match i64::try_from(sign_extended(bits, width)) {
                Ok(small) => {
                    self.push(if small < 0 { "-" } else { "" }).number(small.unsigned_abs())
                }
                Err(_) => self.push(&sign_extended(bits, width).to_string()),
            },
            _ => self.push(&bits.to_string()),
        }
    }

    fn elements(&mut self, ty: Type, elements: &[TypedConstant]) -> &mut Self {
        let (open, close) = match self.module.types.get(ty) {
            Some(Compound::Struct { packed: true, .. }) => ("<{ ", " }>"),
            Some(Compound::Struct { .. }) => ("{ ", " }"),
            Some(Compound::Array { .. }) => ("[", "]"),
            _ => ("<", ">"),
        };
        self.push(open).list(elements, Writer::typed_constant);
        self.push(close)
    }

    pub(super) fn expression(&mut self, ty: Type, expression: &Expression) -> &mut Self {
        let Expression { kind, flags, operands } = expression;
        match *kind {
            ExpressionKind::GetElementPtr(source) => {
                self.word("getelementptr").flags(*flags).push("(").ty(source).push(", ")
            }
            ExpressionKind::Op(op) => match op.spelling() {
                crate::op::Spelling::Instruction(keyword) => self.word(keyword),
                _ => self.word(op.name()),
            }
            .flags(*flags)
            .push("("),
        };
        self.list(operands, Writer::typed_constant);
        if operands.len() == 1 && matches!(kind, ExpressionKind::Op(_)) {
            self.push(" to ").ty(ty);
        }
        self.push(")")
    }
}
