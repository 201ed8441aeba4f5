//! Loads the instructions that are not ops, but have one: addresses, accesses, phis and members.
//!
//! It takes such an instruction, and gives its class, or nothing if it must stay in the skeleton.

use egg::Id;

use super::Loader;
use crate::egraph::addresses::{SURE_ALIGNMENT, Step};
use crate::egraph::joins;
use crate::graph::{Node, Point, Source, leaf};
use crate::ir::{Access, Align, BlockId, Constant, Kind, Type, ValueId};
use crate::op::{Flags, Op};
use crate::ops::{extractvalue, getelementptr, insertvalue, load, phi, store};

impl Loader<'_, '_> {
    pub(super) fn structure(&mut self, id: ValueId, point: Point) -> Option<(Op, Id)> {
        let value = &self.body[id];
        let node = match (&value.kind, &value.operands[..]) {
            (&Kind::GetElementPtr(source), _) => self.address(id, source)?,
            (Kind::Phi(from), &[a, b]) if value.flags.is_empty() => {
                self.join(id, from[0], [a, b])?
            }
            (Kind::Load(access), &[address]) => {
                return Some((load::OP, self.load(id, access, address, point)?));
            }
            (Kind::Store(access), &[stored, address]) => {
                return Some((store::OP, self.store(id, access, [address, stored], point)?));
            }
            (Kind::ExtractValue(path), &[whole]) if path.len() == 1 => {
                let whole = self.class(whole);
                if let Some(class) = self.member_of_call(id, whole, path[0], point) {
                    return Some((extractvalue::OP, class));
                }
                let index = self.function.rewriter.add_bits(Type::I32, path[0].into());
                Node::new(extractvalue::OP, value.ty, Flags::NONE, &[whole, index])
            }
            (Kind::InsertValue(path), &[whole, member]) if path.len() == 1 => {
                let index = self.function.rewriter.add_bits(Type::I32, path[0].into());
                let operands = [self.class(whole), self.class_here(member), index];
                Node::new(insertvalue::OP, value.ty, Flags::NONE, &operands)
            }
            _ => return None,
        };
        let own = self.function.rewriter.add(node);
        Some((node.op(), self.adopt(id, own, point)))
    }

    fn address(&mut self, id: ValueId, source: Type) -> Option<Node> {
        let (value, sizes) = (&self.body[id], self.function.rewriter.sizes?);
        let (index, stride) = match sizes.step(self.body, value, source)? {
            Step::Index(position, element) => {
                let stride = sizes.stride(element)?;
                self.function.elements.entry(stride).or_insert(element);
                (self.class_here(value.operands[position]), stride)
            }
            Step::Offset(bytes, ty) => (self.function.rewriter.add_bits(ty, bytes.into()), 1),
        };
        let stride = self.function.rewriter.add_bits(Type::I64, stride.into());
        let operands = [self.class(value.operands[0]), index, stride];
        Some(Node::new(getelementptr::OP, value.ty, value.flags, &operands))
    }

    /// All the phis of a block are pinned at its first point, so that equal ones share a node.
    fn join(&mut self, id: ValueId, first: BlockId, mut values: [ValueId; 2]) -> Option<Node> {
        if joins::sides(self.body, self.cfg, self.block)?[0] != first {
            values.reverse();
        }
        let rewriter = &mut self.function.rewriter;
        let edge = *self.edge.get_or_insert_with(|| {
            let edge =
                rewriter.class_of_node(Node::leaf(leaf::input::OP, Type::EDGE, id.index() as u128));
            let point = rewriter.loading;
            let entry = rewriter.graph_mut().class_mut(edge);
            (entry.latest, entry.own_latest) = (point, point);
            edge
        });
        let operands = [edge, self.class(values[0]), self.class(values[1])];
        let node = Node::new(phi::OP, self.body[id].ty, Flags::NONE, &operands);
        Some(node.pinned(self.function.graph().class(edge).latest))
    }

    /// A member of a `with.overflow` call is an op on the call's operands.
    fn member_of_call(&mut self, id: ValueId, call: Id, index: u32, point: Point) -> Option<Id> {
        let (value, rewriter) = (&self.body[id], &mut self.function.rewriter);
        let op = *rewriter.note_call(call)?.get(index as usize)?;
        let whole = *rewriter.graph().node(call);
        if rewriter.graph().uses(call) > 1 {
            for &operand in whole.operands() {
                let class = rewriter.graph_mut().class_mut(operand);
                class.uses = class.uses.max(2);
            }
        }
        // A call of which only the sum is read is one instruction too many.
        self.function.has_redundancy |=
            index == 0 && self.uses[value.operands[0].index()] == 1 && rewriter.rules.normalizes();
        // A rule may give the call a user for which its attributes do not hold.
        if self.body[value.operands[0]].has_promises() {
            rewriter.mark_shared(call);
        }
        let own = rewriter.add(Node::new(op, value.ty, Flags::NONE, whole.operands()));
        let member = rewriter.offer_member(own, call, index);
        rewriter.graph_mut().class_mut(member).home = point;
        rewriter.own_nodes.extend(rewriter.settings.trace.then_some((point, own)));
        self.function.set_origin(member, id);
        Some(self.function.graph().best(own))
    }

    /// The memory that the access `id` finds, which starts a run if none is open.
    fn memory(&mut self, id: ValueId) -> Id {
        let start = Node::leaf(leaf::input::OP, Type::MEMORY, id.index() as u128);
        *self.memory.get_or_insert_with(|| self.function.rewriter.class_of_node(start))
    }

    /// Closes the open run, because the instruction at `point` may see memory or leave.
    pub(super) fn end_run(&mut self, point: Point) {
        if let Some(memory) = self.memory.take() {
            self.function.rewriter.run_ends.push(point);
            self.function.roots.push(memory);
        }
    }

    fn load(&mut self, id: ValueId, access: &Access, address: ValueId, point: Point) -> Option<Id> {
        let value = &self.body[id];
        let bytes = self.function.rewriter.alignment_as_node(value, access, value.ty)?;
        let (memory, address) = (self.memory(id), self.class(address));
        let rewriter = &mut self.function.rewriter;
        if let Some(earlier) = rewriter.graph().load_of(memory, address, value.ty) {
            self.function.has_redundancy = true;
            return Some(rewriter.graph().best(earlier));
        }
        let operands = [memory, address, rewriter.add_bits(Type::I64, bytes.into())];
        let own = rewriter
            .add_access(Node::new(load::OP, value.ty, Flags::NONE, &operands).pinned(point));
        let graph = rewriter.graph_mut();
        graph.note_load(own);
        graph.class_mut(own).facts.learn_from(value);
        graph.ranges.extend(value.range().map(|range| (own, range)));
        Some(self.adopt(id, own, point))
    }

    fn store(
        &mut self,
        id: ValueId,
        access: &Access,
        [address, stored]: [ValueId; 2],
        point: Point,
    ) -> Option<Id> {
        let (value, ty) = (&self.body[id], self.body[stored].ty);
        let bytes = self.function.rewriter.alignment_as_node(value, access, ty)?;
        let bytes = self.function.rewriter.add_bits(Type::I64, bytes.into());
        let operands = [self.memory(id), self.class(address), self.class_here(stored), bytes];
        let node = Node::new(store::OP, Type::MEMORY, Flags::NONE, &operands);
        let own = self.function.rewriter.add_access(node.pinned(point));
        let memory = self.adopt(id, own, point);
        // The next store uses it, or else the end of the run does.
        self.function.rewriter.graph_mut().class_mut(memory).uses += 1;
        self.memory = Some(memory);
        Some(memory)
    }

    /// Records what is declared of a pointer that is a leaf.
    pub(super) fn note_object(&mut self, id: ValueId, class: Id) {
        let Some(sizes) = self.function.rewriter.sizes else { return };
        let (source, alignment) = match &self.body[id].kind {
            Kind::Alloca(slot) if slot.align_is_implied && !sizes.is_layout_stated => {
                (Source::Stack, slot.align.bytes().min(SURE_ALIGNMENT))
            }
            Kind::Alloca(slot) => (Source::Stack, slot.align.bytes()),
            &Kind::Constant(Constant::Global(global))
                if let Some(variable) = sizes.module[global].variable() =>
            {
                (
                    if variable.is_constant { Source::Constant } else { Source::Variable },
                    variable.align.unwrap_or_default().bytes(),
                )
            }
            &Kind::Param(index) if let Some(param) = self.params.get(index as usize) => {
                let is_restricted = param.attributes.has("noalias");
                let source = if is_restricted { Source::Restricted } else { Source::Parameter };
                (source, param.attributes.number("align").unwrap_or(1))
            }
            _ => return,
        };
        if self.body[id].ty.is_pointer() && self.body[id].ty.lanes().is_none() {
            let graph = self.function.rewriter.graph_mut();
            graph.sources.insert(class, source);
            graph.class_mut(class).facts.zeros |=
                u128::from(Align::of(alignment.max(1)).bytes() - 1);
        }
    }
}
