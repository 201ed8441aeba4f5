//! Writes a global variable or an alias. It takes the global's bytes and relocations, and gives the
//! directives that define it in its section.

use super::text::{Symbol, Text};
use crate::target::abi::Data;

const WORDS_PER_LINE: usize = 8;

pub(crate) fn write(out: &mut Text, data: &Data) {
    let visibility = data.fixed_visibility();
    let Data { name, linkage, alignment, .. } = data;
    let symbol =
        Symbol { name, linkage: *linkage, visibility, alignment: *alignment, kind: "@object" };
    if let Some((target, addend)) = &data.aliasee {
        out.bind(&symbol);
        out.put("\t.set ").symbol(name).put(", ").symbol(target);
        return end_sum(out, *addend);
    }
    out.define(&symbol);
    let mut done = 0;
    for relocation in &data.relocations {
        bytes(out, data.bytes.get(done..relocation.offset).unwrap_or_default());
        out.put(if relocation.size == 8 { "\t.quad " } else { "\t.long " })
            .symbol(&relocation.symbol);
        if let Some(base) = &relocation.relative_to {
            out.put("-").symbol(base);
        }
        end_sum(out, relocation.addend);
        done = relocation.offset + relocation.size;
    }
    bytes(out, data.bytes.get(done..).unwrap_or_default());
    out.put("\t.size ").symbol(name).put(", ").number(data.bytes.len() as i64).put("\n");
}

fn end_sum(out: &mut Text, addend: i64) {
    out.put(if addend < 0 { "" } else { "+" }).number(addend).put("\n");
}

fn bytes(out: &mut Text, bytes: &[u8]) {
    let used = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let (values, zeros) = bytes.split_at(used.next_multiple_of(4).min(bytes.len()));
    let (words, rest) = values.as_chunks();
    for line in words.chunks(WORDS_PER_LINE) {
        for (index, word) in line.iter().enumerate() {
            out.put(if index == 0 { "\t.long " } else { ", " })
                .hex(u32::from_le_bytes(*word).into());
        }
        out.put("\n");
    }
    for &byte in rest {
        out.put("\t.byte ").number(byte).put("\n");
    }
    if !zeros.is_empty() {
        out.put("\t.zero ").number(zeros.len() as i64).put("\n");
    }
}
