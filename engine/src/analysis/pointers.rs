//! The questions that guards ask of pointers, each with the promise that the prover takes from it.

use crate::graph::{Graph, Id};
use crate::ops::getelementptr;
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

fn are_apart(graph: &Graph, values: &[Id]) -> bool {
    let &[p, x, q, y] = values else { return false };
    let bytes = |value: Id| {
        let ty = graph.node(value).ty();
        (ty.scalar_bits() * ty.lanes().unwrap_or(1)).div_ceil(8)
    };
    let [(base, first), (other, second)] = [p, q].map(|it| base_and_offset(graph, it));
    let is_wide_enough =
        crate::rule::domain::address_width(graph.node(p).ty(), graph.layout.as_ref());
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
