//! Follows a lane through any number of inserts and shuffles, to the scalar or the vector that it
//! comes from. What takes a fixed number of steps is a rule, in `folds`.

use egg::Id;

use crate::egraph::Graph;
use crate::egraph::rewrite::Rewriter;
use crate::ir::{Constant, Type};
use crate::ops::*;

/// How many inserts and shuffles a lane is followed through.
const MAX_STEPS: usize = 16;

enum Origin {
    Scalar(Id),
    Constant(Constant),
    Lane(Id, usize),
}

/// Where one lane of a vector comes from.
fn origin(graph: &Graph, mut vector: Id, mut lane: usize) -> Origin {
    let element = |id: Id, lane| graph.constant(id)?.element(lane, graph.node(id).ty().element());
    for _ in 0..MAX_STEPS {
        let node = graph.node(vector);
        match *node.operands() {
            [] if let Some(constant) = element(vector, lane) => return Origin::Constant(constant),
            [rest, scalar, index] if node.op() == insertelement::OP => {
                match graph.node(index).bits() {
                    Some(index) if index == lane as u128 => return Origin::Scalar(scalar),
                    Some(_) => vector = rest,
                    None => break,
                }
            }
            [a, b, mask] if node.op() == shufflevector::OP => {
                match (element(mask, lane), graph.node(a).ty().lanes()) {
                    (Some(Constant::Bits(index)), Some(count)) => {
                        vector = if index < count.into() { a } else { b };
                        lane = index as usize % count as usize;
                    }
                    (Some(Constant::Poison), _) => return Origin::Constant(Constant::Poison),
                    _ => break,
                }
            }
            _ => break,
        }
    }
    Origin::Lane(graph.find(vector), lane)
}

/// The vector that has every lane of `root` that is not poison, each in its place.
fn same_vector(graph: &Graph, root: Id) -> Option<Id> {
    let ty = graph.node(root).ty();
    let mut sources =
        (0..ty.lanes()? as usize).filter_map(|lane| match origin(graph, root, lane) {
            Origin::Constant(Constant::Poison) => None,
            Origin::Lane(vector, from) => Some((from == lane).then_some(vector)),
            Origin::Scalar(scalar) => Some(match *graph.node(scalar).operands() {
                [vector, index] if graph.node(scalar).op() == extractelement::OP => {
                    (graph.node(index).bits() == Some(lane as u128)).then(|| graph.find(vector))
                }
                _ => None,
            }),
            Origin::Constant(_) => Some(None),
        });
    let first = sources.next()??;
    (graph.node(first).ty() == ty && sources.all(|source| source == Some(first))).then_some(first)
}

pub(super) fn simplify(rewriter: &mut Rewriter<'_>, root: Id) -> Option<Id> {
    let (graph, node) = (rewriter.graph(), *rewriter.graph().node(root));
    if node.op() == insertelement::OP || node.op() == shufflevector::OP {
        return same_vector(graph, root);
    }
    let &[vector, index] = node.operands() else { return None };
    let lane = graph.node(index).bits().filter(|_| node.op() == extractelement::OP)?;
    if lane >= graph.node(vector).ty().lanes()?.into() {
        return Some(rewriter.add_constant(node.ty(), &Constant::Poison));
    }
    match origin(graph, vector, lane as usize) {
        Origin::Scalar(scalar) => Some(graph.find(scalar)),
        Origin::Constant(constant) => Some(rewriter.add_constant(node.ty(), &constant)),
        Origin::Lane(source, _) if source == graph.find(vector) => None,
        Origin::Lane(source, lane) => {
            let index = rewriter.add_bits(Type::I32, lane as u128);
            Some(rewriter.build(extractelement::OP, node.ty(), &[source, index]))
        }
    }
}
