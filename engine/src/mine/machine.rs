//! What the miner asks of a back end.

use std::error::Error;

use crate::codegen::Selector;
use crate::ir::{Body, Module};
use crate::op::Op;
use crate::prove::Model;
use crate::rule::{Matched, RuleSet};
use crate::semantics::Bits;

type Found<'a> = dyn FnMut(&str, Body, Box<dyn Selector + Send + Sync>) + 'a;

/// A back end whose selection can be mined.
pub trait Machine: Sync {
    /// The rules that it has.
    fn rules(&self) -> &RuleSet;

    /// Calls `found` with each function of a module as it enters selection: its name, its body and
    /// its selector. The selector's costs say which instructions are legal.
    fn functions(
        &self,
        module: &Module,
        found: &mut Found<'_>,
    ) -> Result<(), Box<dyn Error + Send + Sync>>;

    /// The path of the module from which a file of its rules imports everything.
    fn prelude(&self) -> &'static str;

    /// Whether a pattern may name one of its own ops.
    fn is_nameable(&self, _op: Op) -> bool {
        false
    }

    /// The instructions to try, for a value that is computed once for the whole wave or else in each lane.
    fn instructions(&self, is_scalar: bool) -> Vec<Op>;

    /// The fact that tells those two apart, if its prelude has one. It must be called `scalar`.
    fn scalar(&self) -> Option<fn(Matched<'_>) -> Bits> {
        None
    }

    /// What the prover must know of its ops.
    fn model(&self) -> Option<Model> {
        None
    }
}
