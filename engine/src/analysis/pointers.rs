//! The questions that guards ask of pointers, each with the promise that the prover takes from it.

use crate::graph::{Graph, Id, Node, Source};
use crate::ops::{getelementptr, store};
use crate::rule::{Fact, Matched, Witness};
use crate::semantics::{Bits, IntoBits};

/// How many steps of an address are followed.
const MAX_STEPS: usize = 8;

/// A pointer as another one and a constant number of bytes, modulo 2^32.
fn base_and_offset(graph: &Graph, mut pointer: Id) -> (Id, u32) {
    let mut offset = Bits::new(32, 0);
    for _ in 0..MAX_STEPS {
        let node = graph.node(pointer);
        let &[base, index, stride] = node.operands() else { break };
        match (graph.bits(index), graph.bits(stride)) {
            (Some(index), Some(stride)) if node.op() == getelementptr::OP => {
                (pointer, offset) = (base, offset + index.sext(32) * stride.zext(32));
            }
            _ => break,
        }
    }
    (graph.find(pointer), offset.known().unwrap_or(0) as u32)
}

/// The leaf that a pointer is some steps from, if it is known where that comes from.
fn object_of(graph: &Graph, pointer: Id) -> Option<(Id, Source)> {
    let base = |&it: &Id| {
        Some(graph.node(it)).filter(|it| it.op() == getelementptr::OP).map(|it| it.operands()[0])
    };
    let leaf = std::iter::successors(Some(pointer), base).take(MAX_STEPS).last()?;
    Some((leaf, *graph.sources.get(&leaf)?))
}

/// At least as many as a value takes in memory.
fn bytes_of(graph: &Graph, value: Id) -> u32 {
    let ty = graph.node(value).ty();
    (ty.scalar_bits() * ty.lanes().unwrap_or(1)).div_ceil(8)
}

/// Whether the match itself has both accesses, and one of them writes. `noalias` says no more than
/// that those do not overlap: two such pointers may well be equal.
fn are_matched_with_a_store(graph: &Graph, [p, x, q, y]: [Id; 4]) -> bool {
    let access = |pointer: Id, value: Id| {
        let is_it = move |node: &&Node| {
            let ty = if node.op() == store::OP {
                graph.node(node.operands()[2]).ty()
            } else {
                node.ty()
            };
            graph.find(node.operands()[1]) == graph.find(pointer) && ty == graph.node(value).ty()
        };
        graph.matched_accesses.iter().filter(is_it).map(|node| node.op() == store::OP).max()
    };
    access(p, x).zip(access(q, y)).is_some_and(|(first, second)| first || second)
}

fn are_in_other_objects(graph: &Graph, values @ [p, _, q, _]: [Id; 4]) -> bool {
    use Source::*;
    let Some(((a, first), (b, second))) = object_of(graph, p).zip(object_of(graph, q)) else {
        return false;
    };
    a != b
        && match (first, second) {
            (Stack, _) | (_, Stack) => true,
            (Variable, Variable | Constant) | (Constant, Variable) => true,
            (Restricted, _) | (_, Restricted) => are_matched_with_a_store(graph, values),
            _ => false,
        }
}

fn are_apart(graph: &Graph, values: &[Id]) -> bool {
    let &[p, x, q, y] = values else { return false };
    if are_in_other_objects(graph, [p, x, q, y]) {
        return true;
    }
    // The size of a compound type is not known here.
    let bytes = |value: Id| Some(bytes_of(graph, value)).filter(|&it| it > 0).unwrap_or(u32::MAX);
    let [(base, first), (other, second)] = [p, q].map(|it| base_and_offset(graph, it));
    let is_wide_enough = crate::rule::domain::address_width(graph.node(p).ty(), &graph.layout);
    is_wide_enough.is_some()
        && base == other
        && second.wrapping_sub(first) >= bytes(x)
        && first.wrapping_sub(second) >= bytes(y)
}

/// Two accesses that are both defined have no byte in common.
fn have_no_common_byte(values: &[Witness]) -> Bits {
    let [p, x, q, y] = values else { return Bits::TRUE };
    let (Some(first), Some(second)) = (p.pointer, q.pointer) else { return Bits::TRUE };
    let are_defined =
        !(p.value.poison | q.value.poison) & first.reaches(x.bytes) & second.reaches(y.bytes);
    let distance = second.address.zext(64) - first.address.zext(64);
    are_defined.implies(distance.uge(x.bytes) & (-distance).uge(y.bytes))
}

/// Whether an access of the size of `x` at `p` is known not to overlap one of the size of `y` at `q`.
pub fn no_alias(p: Matched<'_>, x: Matched<'_>, q: Matched<'_>, y: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::truth(
        "no_alias",
        |graph, values| are_apart(graph, values).into(),
        |yes, values| yes.implies(have_no_common_byte(values)),
    );
    FACT.ask([p, x, q, y])
}

/// Whether the address in `p` is known to be a multiple of `bytes`, which is a power of two.
pub fn is_aligned(p: Matched<'_>, bytes: impl IntoBits) -> Bits {
    let zeros = super::questions::known_zeros(p);
    (!zeros & (bytes.into_bits(64) - 1).zext(zeros.width())).equals(0)
}
