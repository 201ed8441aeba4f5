//! Uniformity analysis: how each value of a body varies between the lanes of a wave.
//!
//! It takes a body and which of its parameters are divergent, and gives an answer for each value. The
//! caller visits the instructions, definitions first, and adds what operands cannot show: that lanes
//! reach a phi at different times, or that memory may change under a load.
//!
//! The type of the answer is a parameter. [`flow`](super::flow) needs the exact
//! [`Uniformity`](eggfold_engine::graph::Uniformity), and hands its answers on to the e-graph. The
//! grouping of memory accesses runs before loops have their final form, and makes do with an
//! [`Estimate`].

use std::ops::Index;

use eggfold_engine::ir::{Body, Kind, Type, Value, ValueId};
use eggfold_engine::op::Op;

use crate::rules::bank::{Variation, of_result};

/// How a value varies between lanes, as far as a single sweep can tell without knowing which
/// branches diverge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Estimate {
    Uniform,
    Unknown,
    /// It depends on the lane's id. That is only a hint: nothing is wrong if it is uniform anyway.
    Divergent,
}

impl Variation for Estimate {
    const LEAST: Estimate = Estimate::Uniform;
    const MOST: Estimate = Estimate::Divergent;

    fn through(self, _: Op, _: Type) -> Estimate {
        self
    }
}

/// The answer for each value of a body.
pub(crate) struct Uniformities<V>(Vec<V>);

impl<V: Variation> Uniformities<V> {
    /// Knows the constants and the parameters. An instruction is `unvisited` until it is visited.
    pub(crate) fn new(
        body: &Body,
        is_divergent_parameter: impl Fn(usize) -> Option<bool>,
        unvisited: V,
    ) -> Uniformities<V> {
        let initial = |value: &Value| match value.kind {
            Kind::Constant(_) => V::LEAST,
            Kind::Param(number) => match is_divergent_parameter(number as usize) {
                Some(true) => V::MOST,
                Some(false) => V::LEAST,
                None => unvisited,
            },
            _ => unvisited,
        };
        Uniformities(body.values.iter().map(initial).collect())
    }

    /// How much an instruction varies because of its op and its operands. A branch varies as its
    /// condition does.
    #[inline]
    pub(crate) fn implied(&self, value: &Value) -> V {
        let operands = value.operands.iter().fold(V::LEAST, |most, &it| most.max(self[it]));
        match value.kind {
            Kind::Op(op) => of_result(op, value.ty, operands),
            // The output of a site.
            Kind::ExtractValue(ref path) => {
                if path[1] == 0 {
                    V::LEAST
                } else {
                    V::MOST
                }
            }
            _ => operands,
        }
    }

    /// Records how much an instruction varies: as its operands imply, but no less than `at_least`.
    #[inline]
    pub(crate) fn visit(&mut self, id: ValueId, value: &Value, at_least: V) {
        self.0[id.index()] = self.implied(value).max(at_least);
    }

    /// By value.
    pub(crate) fn all(&self) -> &[V] {
        &self.0
    }
}

impl<V> Index<ValueId> for Uniformities<V> {
    type Output = V;

    fn index(&self, id: ValueId) -> &V {
        &self.0[id.index()]
    }
}
