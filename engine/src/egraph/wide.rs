//! Builds the nodes of ops that have more than four operands, or several results.
//!
//! It takes an op and its operands as a rule or an instruction gives them, adds the operand lists
//! or the shared node that they need, and gives the node that stands for the value.

use egg::Id;

use super::rewrite::Rewriter;
use crate::graph::{Node, Point, Slots, operand_list};
use crate::ir::Type;
use crate::op::{Flags, Op};

impl Rewriter<'_> {
    /// A floating node with any number of operands. It is not added yet.
    #[inline]
    pub(super) fn node(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Id]) -> Node {
        if operands.len() <= Node::SLOTS {
            return Node::new(op, ty, flags, operands);
        }
        self.wide_node(op, ty, flags, operands)
    }

    #[cold]
    fn wide_node(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Id]) -> Node {
        let (own, rest) = operands.split_at(Node::SLOTS - 1);
        let list = self.node(operand_list::OP, Type::SEVERAL, Flags::NONE, rest);
        let slots = [own, &[self.class_of_node(list)]].concat();
        Node::new(op, ty, flags, &slots).holding(Slots::Wide)
    }

    /// Adds the node that computes all the results of an op. Another result of that op on the same
    /// operands finds the same node, so the work is done and paid for once.
    #[cold]
    pub(super) fn add_whole(&mut self, whole: Node) -> Id {
        // A rule that matches one result must not take an operand for its own: the others use it too.
        for operand in self.graph().operands(&whole).into_owned() {
            let class = self.graph_mut().class_mut(operand);
            class.uses = class.uses.max(2);
        }
        self.add(whole)
    }

    /// Adds an op whose last operand is no operand but its expansion, as
    /// [`restore_calls`](crate::codegen::restore_calls()) leaves it. The expansion refines the op.
    #[cold]
    pub(super) fn add_with_expansion(&mut self, node: Node) -> Id {
        let (operands, expansion) = node.operands().split_at(node.op().arity());
        let id = self.add(Node::new(node.op(), node.ty(), node.flags(), operands));
        let graph = self.graph_mut();
        graph.add_refinement(id, expansion[0]);
        // What a combine has made of the op may have no instructions, so users must keep the choice.
        if !graph.node(graph.best(id)).is_given() {
            graph.class_mut(id).forward = None;
        }
        id
    }

    /// The node of one result of `whole`. It is not added yet.
    #[cold]
    pub(super) fn projection(&mut self, result: Op, ty: Type, whole: Id) -> Node {
        let node = Node::new(result, ty, Flags::NONE, &[whole]).holding(Slots::Projection);
        let node = node.pinned(self.graph().node(whole).point());
        // Extraction splits a cost among the users. Those of a loaded instruction are counted already.
        if self.graph().class(whole).home == Point::NONE && self.lookup(node).is_none() {
            self.graph_mut().class_mut(whole).uses += 1;
        }
        node
    }

    /// Rules never match an operand list or an op with several results, only the nodes that use
    /// them. Adds those users to a list of nodes that are to be matched.
    pub(super) fn add_users_of_several(&mut self, nodes: &mut Vec<Id>) {
        let mut next = 0;
        while let Some(&id) = nodes.get(next) {
            if self.graph().node(id).ty() == Type::SEVERAL {
                nodes.extend(self.egg()[id].parents());
            }
            next += 1;
        }
    }
}
