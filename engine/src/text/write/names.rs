//! Names the values and blocks of a body for printing. It takes a body, and gives each of them a
//! name that is unique, or else the number that LLVM expects.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ir::{BlockId, Body, Kind, Type, ValueId, push_number};
use crate::text::escape::push_name;

/// Every name as it is written, without its `%`, as a range of one string.
#[derive(Default)]
pub(super) struct Names {
    text: String,
    values: Vec<Range<usize>>,
    blocks: Vec<Range<usize>>,
}

/// Hands out names and numbers in the order that LLVM expects.
struct Namer<'a> {
    text: String,
    next_number: u64,
    /// Whether each name that the body asks for has been handed out.
    wanted: FxHashMap<&'a str, bool>,
    /// A suffix is never used twice, so two invented names never meet.
    next_suffix: u64,
}

impl<'a> Namer<'a> {
    fn assign(&mut self, name: &'a Option<Arc<str>>) -> Range<usize> {
        let start = self.text.len();
        match name.as_deref().filter(|name| !name.is_empty()) {
            None => {
                push_number(&mut self.text, self.next_number);
                self.next_number += 1;
            }
            Some(name) if self.wanted.insert(name, true) != Some(true) => {
                push_name(&mut self.text, name);
            }
            Some(name) => loop {
                self.next_suffix += 1;
                let unique = format!("{name}.{}", self.next_suffix);
                if !self.wanted.contains_key(unique.as_str()) {
                    break push_name(&mut self.text, &unique);
                }
            },
        }
        start..self.text.len()
    }
}

impl Names {
    pub(super) fn new(body: &Body) -> Names {
        let instructions = body.blocks.iter().flat_map(|block| &block.instructions);
        let params = body.values.iter().take_while(|value| matches!(value.kind, Kind::Param(_)));
        let values = params.clone().chain(instructions.map(|&id| &body[id]));
        let names = values.map(|value| &value.name).chain(body.blocks.iter().map(|it| &it.name));
        let wanted = names.flatten().map(|name| (&**name, false)).collect();
        let mut namer = Namer { text: String::new(), next_number: 0, wanted, next_suffix: 0 };
        let (mut values, mut blocks) = (vec![0..0; body.values.len()], Vec::new());
        for (index, param) in params.enumerate() {
            values[index] = namer.assign(&param.name);
        }
        for block in &body.blocks {
            blocks.push(namer.assign(&block.name));
            for &id in block.instructions.iter().filter(|&&id| body[id].ty != Type::VOID) {
                values[id.index()] = namer.assign(&body[id].name);
            }
        }
        Names { text: namer.text, values, blocks }
    }

    /// Nothing, for an instruction that is in no block.
    pub(super) fn value(&self, id: ValueId) -> &str {
        &self.text[self.values[id.index()].clone()]
    }

    pub(super) fn block(&self, id: BlockId) -> &str {
        &self.text[self.blocks[id.index()].clone()]
    }
}
