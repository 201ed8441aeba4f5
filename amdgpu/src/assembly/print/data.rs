//! Writes globals.

use super::text::{Symbol, Text};
use crate::abi::{Data, Visibility};

const WORDS_PER_LINE: usize = 8;

pub(crate) fn write(out: &mut Text, data: &Data) {
    let is_zero = data.relocations.is_empty() && data.bytes.iter().all(|&byte| byte == 0);
    out.put(match data.writable {
        true if is_zero => "\t.section .bss,\"aw\",@nobits\n",
        true => "\t.data\n",
        false if data.relocations.is_empty() => "\t.section .rodata,\"a\",@progbits\n",
        false => "\t.section .data.rel.ro,\"aw\",@progbits\n",
    });
    // Code reaches a global by its distance, which is unknown if the global can be preempted.
    let visibility = match data.visibility {
        Visibility::Default => Visibility::Protected,
        other => other,
    };
    let Data { name, linkage, alignment, .. } = data;
    out.define(&Symbol {
        name,
        linkage: *linkage,
        visibility,
        alignment: *alignment,
        kind: "@object",
    });
    let mut done = 0;
    for relocation in &data.relocations {
        bytes(out, data.bytes.get(done..relocation.offset).unwrap_or_default());
        out.put("\t.quad ").symbol(&relocation.symbol);
        out.put(if relocation.addend < 0 { "" } else { "+" }).number(relocation.addend).put("\n");
        done = relocation.offset + 8;
    }
    bytes(out, data.bytes.get(done..).unwrap_or_default());
    out.put("\t.size ").symbol(name).put(", ").number(data.bytes.len() as i64).put("\n");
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
