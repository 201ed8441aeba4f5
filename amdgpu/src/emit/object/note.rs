//! Packs a module's metadata into the note that a runtime reads, as MessagePack.

use rmpv::ValueRef;

use super::elf::{NOTE_METADATA, NOTE_OWNER};
use crate::emit::EmitError;
use crate::emit::metadata::{Map, Node};

pub(super) const ALIGNMENT: usize = 4;

pub(super) fn pack(metadata: &Map<'_>) -> Result<Vec<u8>, EmitError> {
    let mut packed = Vec::new();
    rmpv::encode::write_value_ref(&mut packed, &map(metadata))
        .map_err(|error| EmitError::Elf(error.to_string()))?;
    let owner = [NOTE_OWNER, &[0]].concat();
    let mut note =
        [owner.len() as u32, packed.len() as u32, NOTE_METADATA].map(u32::to_le_bytes).concat();
    for part in [owner, packed] {
        note.extend(part);
        note.resize(note.len().next_multiple_of(ALIGNMENT), 0);
    }
    Ok(note)
}

/// The keys are sorted, as the assembler sorts them.
fn map<'a>(entries: &'a Map<'_>) -> ValueRef<'a> {
    let mut sorted: Vec<_> = entries.iter().collect();
    sorted.sort_by_key(|(key, _)| key);
    ValueRef::Map(sorted.into_iter().map(|(key, node)| ((*key).into(), value(node))).collect())
}

fn value<'a>(node: &'a Node<'_>) -> ValueRef<'a> {
    match node {
        Node::Number(number) => (*number).into(),
        Node::True => ValueRef::Boolean(true),
        Node::Word(word) => (&**word).into(),
        Node::Text(text) => (&**text).into(),
        Node::Numbers(numbers) => ValueRef::Array(numbers.iter().map(|&it| it.into()).collect()),
        Node::List(items) => ValueRef::Array(items.iter().map(value).collect()),
        Node::Map(entries) | Node::Record(entries) => map(entries),
        Node::Registers(registers) => {
            ValueRef::Map(registers.iter().map(|(&key, &it)| (key.into(), it.into())).collect())
        }
    }
}
