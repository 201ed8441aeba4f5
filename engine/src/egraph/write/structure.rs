//! Writes the nodes of addresses, accesses, phis and members as their instructions.
//!
//! It takes such a node and the values of its operands, and gives the kind and operands that IR has
//! for it. An instruction that was loaded keeps its own form.

use egg::Id;

use super::Writer;
use crate::egraph::addresses::Step;
use crate::ir::{Access, Align, Indices, Kind, Operands, Type, ValueId};
use crate::ops::{extractvalue, getelementptr, insertvalue, load, phi};

impl Writer<'_, '_> {
    pub(super) fn structure(&self, id: Id, values: &[ValueId]) -> (Kind, Operands) {
        let op = self.function.graph().node(id).op();
        let origin = self.function.origin(id).map(|origin| &self.body[origin]);
        let immediate = values.last().and_then(|&last| self.body[last].bits()).unwrap_or(0) as u64;
        let with = |kind: Kind, operands: &[ValueId]| {
            (origin.map_or(kind, |origin| origin.kind.clone()), Operands::from_slice(operands))
        };
        let (path, access) =
            (Indices::from_slice(&[immediate as u32]), Access::new(Align::of(immediate)));
        match op {
            _ if op == getelementptr::OP => self.address(id, values, immediate),
            _ if op == phi::OP => {
                let block = self.blocks[usize::from(id)].unwrap_or_default();
                let sides = self.cfg.predecessors(block);
                let (kind, mut operands) = with(Kind::Phi(sides.into()), &values[1..]);
                if matches!(&kind, Kind::Phi(from) if from[0] != sides[0]) {
                    operands.reverse();
                }
                (kind, operands)
            }
            _ if op == extractvalue::OP => with(Kind::ExtractValue(path), &values[..1]),
            _ if op == insertvalue::OP => with(Kind::InsertValue(path), &values[..2]),
            _ if op == load::OP => with(Kind::Load(access), &values[1..2]),
            _ => with(Kind::Store(access), &[values[2], values[1]]),
        }
    }

    fn address(&self, id: Id, values: &[ValueId], stride: u64) -> (Kind, Operands) {
        if let Some(origin) = self.function.origin(id).map(|origin| &self.body[origin])
            && let Kind::GetElementPtr(source) = origin.kind
            && let Some(step) =
                self.function.rewriter.sizes.and_then(|it| it.step(self.body, origin, source))
        {
            let mut operands = origin.operands.clone();
            operands[0] = values[0];
            if let Step::Index(position, _) = step {
                operands[position] = values[1];
            }
            return (origin.kind.clone(), operands);
        }
        match if stride == 1 { Some(&Type::I8) } else { self.function.elements.get(&stride) } {
            Some(&element) => (Kind::GetElementPtr(element), Operands::from_slice(&values[..2])),
            // Only the module can add a type of that size, which it does once all its bodies are done.
            None => (Kind::Op(getelementptr::OP), Operands::from_slice(values)),
        }
    }

    /// Whether a new store takes the place of the store `old`, and writes the same bytes with a value
    /// of the same type. The metadata of the old one then holds of it.
    pub(super) fn stands_for_store(&self, id: Id, old: ValueId) -> bool {
        let (graph, instruction) = (self.function.graph(), &self.body[old]);
        let node = graph.node(id);
        node.ty() == Type::MEMORY
            && matches!(instruction.kind, Kind::Store(_))
            && self.function.instructions[node.point().index()] == old
            && self.function.class_of(instruction.operands[1])
                == Some(graph.find(node.operands()[1]))
            && self.body[instruction.operands[0]].ty == graph.node(node.operands()[2]).ty()
    }
}
