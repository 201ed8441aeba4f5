//! The ops that move lanes.

use smallvec::smallvec;

use super::{Value, pick, poison_if, regroup};
use crate::op::{Op, Scalar};
use crate::ops::{extractelement, insertelement, reshape, shufflevector};
use crate::semantics::Bits;

/// The result of such an op, which has `count` lanes that are `like` one given.
pub(in crate::prove) fn evaluate(
    op: Op,
    operands: &[Value],
    like: Scalar,
    count: usize,
) -> Option<Value> {
    Some(match operands {
        [whole] if op == reshape::OP && whole[0].ty == like.ty => whole.clone(),
        [whole] if op == reshape::OP => regroup(whole, like, count),
        [vector, index] if op == extractelement::OP => smallvec![at(vector, index[0])],
        [vector, element, index] if op == insertelement::OP => {
            let is_astray = index[0].poison | wide(index[0]).uge(vector.len());
            let lanes = vector.iter().enumerate();
            lanes
                .map(|(at, &old)| {
                    poison_if(is_astray, pick(wide(index[0]).equals(at), element[0], old))
                })
                .collect()
        }
        [first, second, mask] if op == shufflevector::OP => {
            let both = [&first[..], &second[..]].concat();
            mask.iter().map(|&index| at(&both, index)).collect()
        }
        _ => return None,
    })
}

/// An index, wide enough to be compared with any lane's number.
fn wide(index: Scalar) -> Bits {
    index.bits.zext(index.bits.width().max(16))
}

/// The lane at an index; poison if there is none.
pub(super) fn at(lanes: &[Scalar], index: Scalar) -> Scalar {
    let (number, none) = (wide(index), poison_if(Bits::TRUE, lanes[0]));
    let found = match number.term() {
        None => {
            *number.known().and_then(|it| lanes.get(usize::try_from(it).ok()?)).unwrap_or(&none)
        }
        Some(_) => lanes
            .iter()
            .enumerate()
            .fold(none, |rest, (at, &lane)| pick(number.equals(at), lane, rest)),
    };
    poison_if(index.poison, found)
}
