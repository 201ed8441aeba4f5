//! Keeps loads and stores in an order that is right whatever extraction chooses.
//!
//! It takes the accesses that are loaded or that a result would build, and adds each at a program
//! point, or refuses it.
//!
//! A *run* is a stretch of a block in which nothing but plain loads and stores touches memory, traps
//! or fails to return. Its stores form a chain of memories from a leaf, and the last is a root. A
//! result may replace the end of a chain, and so drop the memories between its root and the one that
//! it builds on. Suppose that a load read one of those. Extraction could then take both that load and
//! the result, and would have two chains to write into one block. So a memory is either *read* or
//! *dropped*, never both, and whichever comes first excludes the other. Every memory that is read
//! is therefore on the one chain that is extracted.

use egg::Id;

use super::addresses::{SURE_ALIGNMENT, Sizes};
use super::instantiate::Instance;
use super::rewrite::Rewriter;
use crate::graph::{Node, Point};
use crate::ir::{Access, Align, Ordering, Type, Value};
use crate::ops::{load, store};
use crate::pattern::TermKind;

/// The metadata that makes a load poison. With `!noundef` it makes its behaviour undefined instead.
const POISONING: [&str; 4] = ["range", "nonnull", "align", "nofpclass"];

/// The points of the ops that one match has looked through.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    /// That of the first load or store.
    first_access: Option<Point>,
    /// That of the last pinned op of any kind.
    last: Point,
}

impl Reach {
    pub(super) fn include(&mut self, node: &Node) {
        self.last = self.last.max(node.point());
        if node.is_access() && self.first_access.is_none_or(|first| node.point() < first) {
            self.first_access = Some(node.point());
        }
    }
}

impl Rewriter<'_> {
    /// The alignment in the node of an instruction that reads or writes a `ty`, if it can be a node.
    pub(super) fn alignment_as_node(
        &self,
        value: &Value,
        access: &Access,
        ty: Type,
    ) -> Option<u64> {
        let sizes = self.sizes?;
        let may_be_poisoned = !value.is_noundef()
            && (value.range().is_some() || POISONING.iter().any(|kind| value.has_metadata(kind)));
        let is_plain = !access.volatile && access.ordering == Ordering::NotAtomic;
        let is_sure = sizes.is_layout_stated || !access.align_is_implied;
        let bytes = access.align.bytes();
        (is_plain && !may_be_poisoned && self.is_accessible(ty))
            .then(|| if is_sure { bytes } else { bytes.min(SURE_ALIGNMENT) })
    }

    fn is_accessible(&self, ty: Type) -> bool {
        let is_sure = |ty| self.sizes.is_some_and(|sizes| sizes.is_pointer_sure(ty));
        (ty.is_int() || ty.is_float() || ty.is_pointer() && is_sure(ty))
            && ty.scalar_bits().is_multiple_of(8)
            && self.sizes.is_some_and(Sizes::is_layout_usual)
    }

    /// Adds a pinned load or store, and notes what it does with its memory.
    pub(super) fn add_access(&mut self, node: Node) -> Id {
        let memory = self.graph_mut().class_mut(node.operands()[0]);
        if node.op() == load::OP {
            memory.uses += 1;
            memory.span.is_read = true;
        } else {
            memory.span.end_by(node.point());
        }
        self.add(node)
    }

    /// Adds an access of a result, or gives an earlier load that does as well.
    pub(super) fn build_access(&mut self, node: Node, root: Id, reach: Reach) -> Option<Id> {
        let (graph, operands) = (self.graph(), node.operands());
        let ty = if node.op() == load::OP { node.ty() } else { graph.node(operands[2]).ty() };
        let bytes = u64::try_from(graph.node(*operands.last()?).bits()?).ok()?;
        // A proof takes it that all the matched ops run. Within one run, they do if any does.
        let first = reach.first_access?;
        let run_end =
            self.run_ends.get(self.run_ends.partition_point(|&end| end <= first)).copied();
        let is_valid = self.sizes.is_some()
            && self.is_accessible(ty)
            && graph.node(operands[1]).ty().lanes().is_none()
            && Align::of(bytes).bytes() == bytes
            && run_end.is_none_or(|end| reach.last < end);
        is_valid.then_some(())?;
        // No result depends on a later point than its root does.
        let mut point = graph.class(root).latest;
        if node.op() == load::OP {
            let (memory, address) = (graph.class(operands[0]), graph.class(operands[1]));
            let earlier = graph.load_of(operands[0], operands[1], ty);
            if let Some(earlier) = earlier.filter(|&it| graph.node(it).point() <= point) {
                return Some(earlier);
            }
            // A new load is written before whatever else is at its point.
            let in_run = run_end.map(|end| Point::new(end.index() - 1));
            point = [memory.span.end(), in_run].into_iter().flatten().fold(point, Point::min);
            (!memory.span.is_dropped && memory.latest.max(address.latest) < point).then_some(())?;
        }
        Some(self.add_access(node.pinned(point)))
    }
}

impl Instance {
    /// Marks the memories that the result drops. It may not fire if one of them is read, or unless
    /// its stores are one chain that ends at the root and starts from an earlier memory.
    pub(super) fn claim_memories(&self, rewriter: &mut Rewriter<'_>) -> Option<()> {
        let mut stores = self.arm.result_ops().filter(|&op| op == store::OP).count();
        let (graph, root) = (rewriter.graph(), self.classes[0]);
        if graph.node(root).ty() != Type::MEMORY {
            return (stores == 0).then_some(());
        }
        let mut term = self.arm.result;
        let base = loop {
            match &self.arm.term(term).kind {
                TermKind::Apply { op, operands, .. } if *op == store::OP => {
                    (term, stores) = (operands[0], stores - 1);
                }
                &TermKind::Variable(slot) if stores == 0 => break self.classes[usize::from(slot)],
                _ => return None,
            }
        };
        let before = |memory: Id| graph.node(memory).operands().first().copied();
        let (mut dropped, mut memory) = (Vec::new(), before(root)?);
        while graph.find(memory) != graph.find(base) {
            (!graph.class(memory).span.is_read && dropped.len() < self.arm.terms.len())
                .then_some(())?;
            dropped.push(memory);
            memory = before(memory)?;
        }
        dropped
            .into_iter()
            .for_each(|it| rewriter.graph_mut().class_mut(it).span.is_dropped = true);
        Some(())
    }
}
