//! Finds or adds a node, and spares egg the functions in which no two classes ever merge.
//!
//! egg keeps each node in three tables and lists the users of each class, all for the sake of unions. Most
//! functions need none, since their rules only add refinement edges. So until the first union, nodes go
//! into the dense index alone, and a [`Table`] finds them. Then egg is given them all, in the same order.

use std::hash::BuildHasher;

use egg::Id;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::rewrite::Rewriter;
use crate::graph::{EGraph, Graph, Node};

/// How many users of one node are listed with it.
const MOST_LISTED: usize = 4;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Links {
    first_user: u32,
    /// The next node in the list that this one is in.
    next: u32,
}

/// Finds a node among the users of its newest operand. Those are few and were touched a moment ago, whereas a
/// hash table of a large function misses the cache each time. Only leaves and further users are hashed.
pub(super) struct Table {
    /// By node.
    links: Vec<Links>,
    hashed: HashTable<Id>,
}

/// Where a new node belongs.
enum Vacancy {
    AmongUsersOf(Id),
    Hashed(u64),
}

impl Table {
    #[inline]
    fn find(&self, graph: &Graph, node: &Node) -> Result<Id, Vacancy> {
        if let Some(&newest) = node.operands().iter().max() {
            let mut user = self.links[usize::from(newest)].first_user;
            for _ in 0..MOST_LISTED {
                let Some(links) = self.links.get(user as usize) else {
                    return Err(Vacancy::AmongUsersOf(newest));
                };
                if graph.node((user as usize).into()) == node {
                    return Ok((user as usize).into());
                }
                user = links.next;
            }
        }
        let hash = FxBuildHasher.hash_one(node);
        self.hashed.find(hash, |&id| graph.node(id) == node).copied().ok_or(Vacancy::Hashed(hash))
    }

    #[inline]
    fn insert(&mut self, graph: &mut Graph, node: &Node, vacancy: Vacancy) -> Id {
        let id = graph.push(node);
        let next = match vacancy {
            Vacancy::AmongUsersOf(operand) => std::mem::replace(
                &mut self.links[usize::from(operand)].first_user,
                usize::from(id) as u32,
            ),
            Vacancy::Hashed(hash) => {
                self.hashed.insert_unique(hash, id, |&id| FxBuildHasher.hash_one(graph.node(id)));
                NONE
            }
        };
        self.links.push(Links { first_user: NONE, next });
        id
    }
}

impl Rewriter<'_> {
    /// Keeps nodes from egg until it is needed. Nothing may have been added, and no user may see the e-graph.
    pub(super) fn defer_egg(&mut self, capacity: usize) {
        self.deferred = Some(Table {
            links: Vec::with_capacity(capacity),
            hashed: HashTable::with_capacity(capacity / 4),
        });
    }

    /// The id of a node, which is added as it stands if it is new.
    #[inline]
    pub(super) fn intern(&mut self, node: Node) -> Id {
        let Some(table) = &mut self.deferred else { return self.egraph.add_uncanonical(node) };
        let graph = &mut self.egraph.analysis;
        table.find(graph, &node).unwrap_or_else(|vacancy| table.insert(graph, &node, vacancy))
    }

    /// The class of a node, which is added as it stands if it is new.
    #[inline]
    pub(super) fn class_of_node(&mut self, node: Node) -> Id {
        let id = self.intern(node);
        self.graph().find(id)
    }

    pub(super) fn lookup(&self, node: Node) -> Option<Id> {
        let Some(table) = &self.deferred else { return self.egraph.lookup(node) };
        table.find(self.graph(), &node).ok()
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
