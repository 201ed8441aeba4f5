//! Finds or adds a node, and spares egg the functions in which no two classes ever merge.
//!
//! egg keeps each node in three tables and lists the users of each class, all for the sake of unions. Most
//! functions need none, since their rules only add refinement edges. So until the first union, nodes go
//! into the dense index alone, and a table of ids finds them. Then egg is given them all, in the same order.

use std::hash::BuildHasher;

use egg::Id;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::rewrite::Rewriter;
use crate::graph::{EGraph, Node};

impl Rewriter<'_> {
    /// Keeps nodes from egg until it is needed. Nothing may have been added, and no user may see the e-graph.
    pub(super) fn defer_egg(&mut self, capacity: usize) {
        self.deferred = Some(HashTable::with_capacity(capacity));
    }

    /// The id of a node, which is added as it stands if it is new.
    #[inline]
    pub(super) fn intern(&mut self, node: Node) -> Id {
        let Some(table) = &mut self.deferred else { return self.egraph.add_uncanonical(node) };
        let graph = &mut self.egraph.analysis;
        let rehash = |&id: &Id| FxBuildHasher.hash_one(graph.node(id));
        match table.entry(FxBuildHasher.hash_one(node), |&id| *graph.node(id) == node, rehash) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => *place.insert(graph.push(&node)).get(),
        }
    }

    /// The class of a node, which is added as it stands if it is new.
    #[inline]
    pub(super) fn class_of_node(&mut self, node: Node) -> Id {
        let id = self.intern(node);
        self.graph().find(id)
    }

    pub(super) fn lookup(&self, node: Node) -> Option<Id> {
        let Some(table) = &self.deferred else { return self.egraph.lookup(node) };
        table.find(FxBuildHasher.hash_one(node), |&id| *self.graph().node(id) == node).copied()
    }

    /// egg's e-graph, with every node in it.
    pub(super) fn egg(&mut self) -> &mut EGraph {
        if self.deferred.take().is_some() {
            for id in (0..self.graph().node_count()).map(Id::from) {
                let added = self.egraph.add_uncanonical(*self.graph().node(id));
                debug_assert_eq!(added, id);
            }
        }
        &mut self.egraph
    }
}
