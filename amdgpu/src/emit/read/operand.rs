//! Reads one operand. It takes a word such as `v[2:3]`, `0.5` or `-|v1|`, and gives the register or
//! the constant's bits, and the source modifiers around it.

use eggfold_engine::semantics::Bits;

use super::words;
use crate::emit::syntax::SPECIAL_REGISTERS;
use crate::target::isa::Ty;
use crate::target::mir::{File, Reg};

/// A register, and whether it is written as its high half.
pub(super) fn register(word: &str) -> Option<(Reg, bool)> {
    for (name, whole) in SPECIAL_REGISTERS {
        match (word.strip_prefix(name), whole.count) {
            (Some(""), _) => return Some((whole, false)),
            (Some("_lo"), 2) => return Some((whole.unit(0), false)),
            (Some("_hi"), 2) => return Some((whole.unit(1), false)),
            _ => {}
        }
    }
    let (file, base, limit) = match word.as_bytes().first()? {
        b'v' => (File::Vgpr, 0, 256),
        b'a' => (File::Vgpr, Reg::FIRST_ACCUMULATOR, 256),
        b's' => (File::Sgpr, 0, Reg::VCC.index),
        _ => return None,
    };
    let numbers = word[1..].trim_end_matches(".l").trim_end_matches(".h");
    let numbers =
        numbers.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(numbers);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    let (index, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
    let count = u8::try_from(last.checked_sub(index)?).ok()?.checked_add(1)?;
    (last < limit).then(|| (Reg { file, index: base + index, count }, word.ends_with(".h")))
}

/// What an operand of this type reads for a number.
pub(super) fn constant(word: &str, ty: Ty) -> Option<u64> {
    if let Some(value) = words::integer(word) {
        let is_high_half = ty == Ty::F64 && (65..=0xffff_ffff).contains(&value);
        return Some(match ty.bits() {
            _ if is_high_half => (value as u64) << 32,
            width @ (16 | 32) => value as u64 & ((1 << width) - 1),
            _ => value as u64,
        });
    }
    let value = word.parse().ok().filter(|_| word.contains('.'))?;
    let width = match ty {
        Ty::F16 | Ty::F16x2 => 16,
        Ty::F64 | Ty::I64 => 64,
        _ => 32,
    };
    Bits::float(width, value).known().map(|bits| bits as u64)
}

/// A source without its modifiers, and whether it has `neg`, `abs` and `sext`.
pub(super) fn unwrap_source(mut word: &str) -> (&str, [bool; 3]) {
    let mut strip = |inner: fn(&str) -> Option<&str>| inner(word).map(|rest| word = rest).is_some();
    let neg = strip(|word| {
        let negates = |rest: &&str| !rest.starts_with(|first: char| first.is_ascii_digit());
        words::call(word, "neg").or(word.strip_prefix('-').filter(negates))
    });
    let abs = strip(|word| {
        words::call(word, "abs").or_else(|| word.strip_prefix('|')?.strip_suffix('|'))
    });
    let sext = strip(|word| words::call(word, "sext"));
    (word, [neg, abs, sext])
}
