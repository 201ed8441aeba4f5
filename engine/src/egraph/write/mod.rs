//! Writes the extracted nodes back into the function, as near to their old order as they allow.

mod structure;

use egg::Id;

use super::extract::Extraction;
use super::load::FunctionGraph;
use super::place::{Freedom, place};
use crate::cfg::Cfg;
use crate::graph::{Point, Slots};
use crate::ir::{BlockId, Body, Constant, Indices, Kind, Operands, Type, Value, ValueId};
use crate::op::Commute;
use crate::ops::{load, phi};

struct Writer<'a, 'r> {
    function: &'a FunctionGraph<'r>,
    extraction: &'a Extraction,
    body: &'a mut Body,
    cfg: &'a Cfg,
    blocks: Vec<Option<BlockId>>,
    /// The value of each node that has been written.
    written: Vec<Option<ValueId>>,
    /// The instructions of the block that is being written.
    out: Vec<ValueId>,
    stack: Vec<Id>,
}

impl FunctionGraph<'_> {
    /// Replaces the ops of `body`, from which this graph was loaded, by the extracted ones.
    pub(crate) fn write(
        &self,
        extraction: &Extraction,
        body: &mut Body,
        cfg: &Cfg,
        freedom: Option<Freedom<'_>>,
    ) {
        let graph = self.graph();
        let blocks = place(self, extraction, body, cfg, freedom);
        let instructions = extraction.nodes().filter(|&id| !graph.node(id).is_given());
        // Phis need only their block: they are moved to its start once it is written.
        let (mut pinned, mut floating): (Vec<Id>, Vec<Id>) = instructions.partition(|&id| {
            graph.node(id).point() != Point::NONE && graph.node(id).op() != phi::OP
        });
        // A new load reads memory as it is before the instruction at its point.
        let place_of = |id: Id| {
            let is_new_load = graph.node(id).op() == load::OP && self.origin(id).is_none();
            (graph.node(id).point().index(), !is_new_load)
        };
        pinned.sort_by_key(|&id| place_of(id));
        floating.sort_by_key(|&id| blocks[usize::from(id)]);
        body.values.reserve(pinned.len() + floating.len());
        let mut pinned = pinned.into_iter().peekable();

        let written = vec![None; graph.node_count()];
        let mut writer = Writer {
            function: self,
            extraction,
            body,
            cfg,
            blocks,
            written,
            out: Vec::new(),
            stack: Vec::new(),
        };
        let mut point = 1;
        for &block in cfg.reverse_postorder() {
            writer.out.reserve(writer.body[block].instructions.len() * 5 / 4);
            for id in std::mem::take(&mut writer.body[block].instructions) {
                if self.instructions.get(point) != Some(&id) {
                    writer.out.extend(writer.body[id].is_debug_record().then_some(id));
                    continue;
                }
                if writer.body[id].is_terminator() {
                    let start = floating
                        .partition_point(|&node| writer.blocks[usize::from(node)] < Some(block));
                    let end = floating
                        .partition_point(|&node| writer.blocks[usize::from(node)] <= Some(block));
                    // The condition goes last, next to its branch.
                    let condition = writer.body[id]
                        .operands
                        .first()
                        .and_then(|&operand| writer.node_of(operand));
                    for &node in
                        floating[start..end].iter().filter(|&&node| Some(node) != condition)
                    {
                        writer.node(node, id);
                    }
                }
                while let Some(node) = pinned.next_if(|&node| place_of(node) == (point, false)) {
                    writer.node(node, id);
                }
                writer.instruction(id, block);
                while let Some(node) = pinned.next_if(|&node| place_of(node) == (point, true)) {
                    writer.node(node, id);
                }
                point += 1;
            }
            if !graph.is_machine && cfg.predecessors(block).len() == 2 {
                writer.out.sort_by_key(|&id| !matches!(writer.body[id].kind, Kind::Phi(_)));
            }
            writer.body[block].instructions = std::mem::take(&mut writer.out);
        }
        writer.redirect_skeleton();
    }
}

impl Writer<'_, '_> {
    #[inline]
    fn node_of(&self, value: ValueId) -> Option<Id> {
        self.extraction.node(self.function.graph(), self.function.class_of(value)?)
    }

    fn instruction(&mut self, id: ValueId, block: BlockId) {
        let is_here = |writer: &Self, node: &Id| writer.blocks[usize::from(*node)] == Some(block);
        if self.function.op_of(id).is_some() {
            if let Some(node) = self.node_of(id).filter(|node| is_here(self, node)) {
                let is_new = self.written[usize::from(node)].is_none()
                    && !self.function.graph().node(node).is_given();
                let value = self.node(node, id);
                if is_new && self.body[value].name.is_none() {
                    self.body[value].name = self.body[id].name.take();
                }
            }
            return;
        }
        if !matches!(self.body[id].kind, Kind::Phi(_)) {
            for operand in self.body[id].operands.clone() {
                if let Some(node) = self.node_of(operand) {
                    self.node(node, id);
                }
            }
        }
        self.out.push(id);
    }

    /// Writes a node after whatever it needs. New instructions take the location of `at`.
    #[inline]
    fn node(&mut self, root: Id, at: ValueId) -> ValueId {
        self.written[usize::from(root)].unwrap_or_else(|| self.new_node(root, at))
    }

    fn new_node(&mut self, root: Id, at: ValueId) -> ValueId {
        let graph = self.function.graph();
        self.stack.push(root);
        while let Some(&id) = self.stack.last() {
            let classes = graph.instruction_operands(graph.node(id));
            let mut nodes =
                classes.iter().filter_map(|&operand| self.extraction.node(graph, operand));
            let mut operands = Operands::new();
            let missing = nodes.find(|&node| {
                self.written[usize::from(node)].map(|value| operands.push(value)).is_none()
            });
            match missing {
                None => {
                    self.written[usize::from(id)] = Some(self.value(id, operands, at));
                    self.stack.pop();
                }
                Some(missing) => self.stack.push(missing),
            }
        }
        self.written[usize::from(root)].unwrap_or(at)
    }

    fn value(&mut self, id: Id, mut operands: Operands, at: ValueId) -> ValueId {
        let (function, graph) = (self.function, self.function.graph());
        let node = graph.node(id);
        if let Some(input) = node.input() {
            return input;
        }
        if let Some(constant) = node.is_constant().then(|| graph.constant(id)).flatten() {
            return self.body.add_constant(node.ty(), constant);
        }
        let kind = match node.op().result_of() {
            Some((_, index)) if node.holds() == Slots::Projection => {
                Kind::ExtractValue(Indices::from_slice(&[index as u32]))
            }
            _ if node.op().is_structural() => {
                let kind;
                (kind, operands) = self.structure(id, &operands);
                kind
            }
            _ => Kind::Op(node.op()),
        };
        let value = match function.origin(id) {
            Some(origin) => {
                let was_first =
                    self.body[origin].operands.first().and_then(|&first| function.class_of(first));
                let is_swapped = |second: &Id| {
                    was_first == Some(graph.find(*second)) && !graph.node(*second).is_constant()
                };
                if node.op().commute() == Commute::Operands
                    && node.operands().get(1).is_some_and(is_swapped)
                {
                    operands.swap(0, 1);
                }
                let has_moved = self.blocks[usize::from(id)]
                    != Some(function.rewriter.blocks[graph.class(id).home.index()]);
                let value = &mut self.body[origin];
                (value.kind, value.operands) = (kind, operands);
                if has_moved
                    || at != origin
                    || function.rewriter.is_shared.get(usize::from(id)) == Some(&true)
                {
                    value.keep_only_location();
                }
                origin
            }
            None => {
                let ty = if node.ty() == Type::MEMORY { Type::VOID } else { node.ty() };
                let value = Value::new(kind, ty, &operands).with_flags(node.flags());
                let mut value = value.located_at(&self.body[at]);
                if self.stands_for_store(id, at) {
                    value.copy_metadata(&self.body[at]);
                }
                self.body.add(value)
            }
        };
        self.out.push(value);
        value
    }

    /// Points everything outside the e-graph at the new values. Only a debug record or unreachable
    /// code can use a value that is gone, and it gets poison.
    fn redirect_skeleton(&mut self) {
        let mut is_present = vec![false; self.body.values.len()];
        self.body
            .blocks
            .iter()
            .flat_map(|block| &block.instructions)
            .for_each(|id| is_present[id.index()] = true);
        for block in self.body.block_ids() {
            for index in 0..self.body[block].instructions.len() {
                let user = self.body[block].instructions[index];
                if user.index() >= self.function.classes.len()
                    || self.function.op_of(user).is_some()
                {
                    continue;
                }
                for position in 0..self.body[user].operands.len() {
                    let old = self.body[user].operands[position];
                    let graph = self.function.graph();
                    self.body[user].operands[position] = match self.node_of(old) {
                        _ if let Some(&class) = self.function.settled.get(&(user, position))
                            && let Some(constant) = graph.constant(class) =>
                        {
                            self.body.add_constant(self.body[old].ty, constant)
                        }
                        _ if matches!(self.body[old].kind, Kind::Param(_) | Kind::Constant(_)) => {
                            old
                        }
                        Some(node) => self.node(node, user),
                        None if is_present[old.index()] => old,
                        None => self.body.add_constant(self.body[old].ty, Constant::Poison),
                    };
                }
            }
        }
    }
}
