//! Writes a module's metadata as the YAML from which the assembler makes its note.

use super::text::Text;
use crate::emit::metadata::{Map, Node};
use crate::target::abi::Os;

pub(super) fn write(out: &mut Text, metadata: &Map<'_>, os: Os) {
    let directive = if os == Os::Hsa { "amdgpu_metadata\n" } else { "amdgpu_pal_metadata\n" };
    out.put("\t.").put(directive).put("---\n");
    entries(out, metadata, 0);
    out.put("...\n\t.end_").put(directive);
}

fn indent(out: &mut Text, depth: usize) -> &mut Text {
    (0..depth).fold(out, |out, _| out.put("  "))
}

/// One entry a line. The first line is already indented.
fn entries(out: &mut Text, map: &Map<'_>, depth: usize) {
    for (index, (key, node)) in map.iter().enumerate() {
        indent(out, if index == 0 { 0 } else { depth }).put(key).put(":");
        value(out, node, depth + 1);
    }
}

/// What follows a key.
fn value(out: &mut Text, node: &Node<'_>, depth: usize) {
    match node {
        Node::Map(map) if !map.is_empty() => entries(indent(out.put("\n"), depth), map, depth),
        Node::List(items) if !items.is_empty() => {
            out.put("\n");
            for item in items {
                indent(out, depth).put("- ");
                match item {
                    Node::Map(map) if !map.is_empty() => entries(out, map, depth + 1),
                    _ => _ = inline(out, item).put("\n"),
                }
            }
        }
        Node::Registers(registers) if !registers.is_empty() => {
            out.put("\n");
            for (&register, &value) in registers {
                indent(out, depth).hex(register.into()).put(": ").hex(value.into()).put("\n");
            }
        }
        _ => _ = inline(out.put(" "), node).put("\n"),
    }
}

/// A node that takes no line of its own, which a list or a map does unless it is empty.
fn inline<'a>(out: &'a mut Text, node: &Node<'_>) -> &'a mut Text {
    match node {
        Node::Number(number) => out.number(*number),
        Node::True => out.put("true"),
        Node::Word(word) => out.put(word),
        Node::Text(text) => out.yaml(text),
        Node::Numbers(numbers) => {
            for (index, &number) in numbers.iter().enumerate() {
                out.put(if index == 0 { "[" } else { ", " }).number(number);
            }
            out.put("]")
        }
        Node::Record(map) => {
            for (index, (key, node)) in map.iter().enumerate() {
                inline(out.put(if index == 0 { "{ " } else { ", " }).put(key).put(": "), node);
            }
            out.put(" }")
        }
        Node::List(_) => out.put("[]"),
        Node::Map(_) | Node::Registers(_) => out.put("{}"),
    }
}
