//! Converts between the values that a program loads or stores and the data of merged accesses. It
//! takes scalars, each with the bytes that it covers, and emits the ops that give the value of any
//! other range of those bytes.

use eggfold_engine::ir::{Type, ValueId};
use eggfold_engine::transform::Builder;
use smallvec::SmallVec;

use super::groups::Span;
use crate::target::ops::{high, high64, join, join128, low, low64, tuple2, tuple3, tuple4};

/// A scalar that fills a span of memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub(super) span: Span,
    pub(super) value: ValueId,
}

/// The type of an access to this many bytes.
pub(super) fn carrier(size: i64) -> Type {
    if size <= 4 { Type::int(size as u32 * 8) } else { Type::I32.with_lanes(Some(size as u32 / 4)) }
}

/// A scalar as the integer that memory holds.
pub(super) fn stored_bits(builder: &mut Builder, value: ValueId) -> ValueId {
    let bits = builder[value].ty.scalar_bits();
    let integer = builder.reinterpret(value, Type::int(bits));
    builder.resize(integer, Type::int(bits.next_multiple_of(8)))
}

/// The scalar of type `ty` in `span`, which the pieces must cover.
pub(super) fn scalar(builder: &mut Builder, pieces: &[Piece], span: Span, ty: Type) -> ValueId {
    let exact = pieces.iter().find(|piece| piece.span == span && builder[piece.value].ty == ty);
    if let Some(piece) = exact {
        return piece.value;
    }
    let bits = integer(builder, pieces, span);
    let bits = builder.resize(bits, Type::int(ty.scalar_bits()));
    builder.reinterpret(bits, ty)
}

/// The data operand for a store of `span`. It is the piece that covers exactly that span if there
/// is one, and otherwise a [`carrier`].
pub(super) fn data(builder: &mut Builder, pieces: &[Piece], span: Span) -> ValueId {
    let is_exact = |piece: &&Piece| piece.span == span && is_whole(builder[piece.value].ty);
    if let Some(piece) = pieces.iter().find(is_exact) {
        return piece.value;
    }
    if span.size() <= 4 {
        return integer(builder, pieces, span);
    }
    let words = (span.start..span.end)
        .step_by(4)
        .map(|start| integer(builder, pieces, Span::new(start, 4)));
    let words: SmallVec<[ValueId; 4]> = words.collect();
    builder.op([tuple2::OP, tuple3::OP, tuple4::OP][words.len() - 2], carrier(span.size()), &words)
}

/// Whether one access can have this scalar as its data.
pub(super) fn is_whole(ty: Type) -> bool {
    matches!(ty.scalar_bits(), 8 | 16 | 32 | 64)
}

/// The bytes of `span`, of which there are at most sixteen.
pub(super) fn integer(builder: &mut Builder, pieces: &[Piece], span: Span) -> ValueId {
    let (size, ty) = (span.size(), Type::int(span.size() as u32 * 8));
    if let Some(piece) = pieces.iter().find(|piece| piece.span == span) {
        return stored_bits(builder, piece.value);
    }
    if let 8 | 16 = size {
        let halves =
            [0, size / 2].map(|at| integer(builder, pieces, Span::new(span.start + at, size / 2)));
        return builder.op(if size == 8 { join::OP } else { join128::OP }, ty, &halves);
    }
    let mut fields = SmallVec::<[(ValueId, u32); 4]>::new();
    for piece in pieces.iter().filter(|piece| piece.span.overlaps(span)) {
        for start in (piece.span.start..piece.span.end).step_by(4) {
            let word = Span::new(start, 4).intersection(piece.span);
            if word.overlaps(span) {
                let shared = word.intersection(span);
                let value = word_of(builder, piece, word);
                let field = builder.field(
                    value,
                    (shared.start - start) as u32 * 8,
                    shared.size() as u32 * 8,
                );
                fields.push((field, (shared.start - span.start) as u32 * 8));
            }
        }
    }
    if let [(only, _)] = fields[..] {
        return only;
    }
    fields.iter_mut().for_each(|field| field.0 = builder.frozen(field.0));
    builder.pack(ty, &fields)
}

/// One dword of a piece. The last one may be shorter.
fn word_of(builder: &mut Builder, piece: &Piece, word: Span) -> ValueId {
    let index = (word.start - piece.span.start) as u32 / 4;
    let mut value = stored_bits(builder, piece.value);
    if builder[value].constant().is_some() || !matches!(piece.span.size(), 8 | 16) {
        return builder.field(value, index * 32, word.size() as u32 * 8);
    }
    if piece.span.size() == 16 {
        value = builder.op([low64::OP, high64::OP][index as usize / 2], Type::I64, &[value]);
    }
    builder.op([low::OP, high::OP][index as usize % 2], Type::I32, &[value])
}
