//! Decides where a value can live: in SGPRs if the scalar unit can compute it, and otherwise in
//! VGPRs. It takes an op and the uniformity of its operands, and gives that of its result. Guards
//! ask for this through `scalar` and `uniform`.

use std::sync::LazyLock;

use eggfold_engine::egraph::Node;
use eggfold_engine::graph::Uniformity;
use eggfold_engine::ir::Type;
use eggfold_engine::op::{Op, Variance};
use eggfold_engine::prelude::*;

use crate::target::isa::{Class, Format, Opcode};
use crate::target::ops::{self, pseudo::Pseudo};

/// Uniform, and computed on the scalar unit.
pub(crate) const SCALAR: Uniformity = Uniformity::Scalar;
/// Uniform, but computed on the vector unit.
pub(crate) const UNIFORM: Uniformity = Uniformity::Uniform;
/// It may differ from lane to lane.
pub(crate) const DIVERGENT: Uniformity = Uniformity::Divergent;

/// Ops besides float arithmetic that only the vector unit does.
const VECTOR_ONLY: &[Op] = &[
    ops::load_buffer::OP,
    ops::int_dot2::OP,
    ops::int_dot4::OP,
    ops::int_dot8::OP,
    ops::half_dot2::OP,
    ops::bfloat_dot2::OP,
    ops::pack_fp8::OP,
    ops::pack_scaled_fp8::OP,
    ops::fp8_to_float::OP,
    ops::unpack_fp8::OP,
    ops::unpack_scaled_fp8::OP,
    ops::trig_preop::OP,
    float_to_bfloat::OP,
    bswap::OP,
    ops::load_global::OP,
    ops::load_local::OP,
    ops::load_local_pair::OP,
    fptosi::OP,
    fptoui::OP,
    fptosi_sat::OP,
    fptoui_sat::OP,
    sitofp::OP,
    uitofp::OP,
    is_fpclass::OP,
    copysign::OP,
    ops::class::OP,
    ops::perm::OP,
    ops::alignbyte::OP,
    ops::fmin_legacy::OP,
    ops::fmax_legacy::OP,
];

/// A lattice of answers to how a value varies between lanes. The lesser of two answers is the more
/// uniform.
pub(crate) trait Variation: Copy + Ord {
    /// That of a constant.
    const LEAST: Self;
    /// That of a lane's id.
    const MOST: Self;

    /// The answer for the result of an op that computes the same function in each lane, if this is
    /// the answer for its operands.
    fn through(self, op: Op, ty: Type) -> Self;
}

impl Variation for Uniformity {
    const LEAST: Uniformity = SCALAR;
    const MOST: Uniformity = DIVERGENT;

    #[inline]
    fn through(self, op: Op, ty: Type) -> Uniformity {
        match self {
            UNIFORM if op == ops::scalar_if_uniform::OP => SCALAR,
            SCALAR if ty != Type::VOID && needs_vector_unit(op) => UNIFORM,
            _ => self,
        }
    }
}

/// How an op's result varies, given the most that any operand does. Every stage asks this.
#[inline]
pub(crate) fn of_result<V: Variation>(op: Op, ty: Type, operands: V) -> V {
    match op.variance() {
        Variance::Uniform => V::LEAST,
        Variance::Inherited => operands.through(op, ty),
        _ => V::MOST,
    }
}

/// The same for an e-node, which the e-graph asks of each node that a rule adds.
pub(crate) fn node_uniformity(node: &Node, operands: Uniformity) -> Uniformity {
    if node.operands().is_empty() && node.is_given() {
        SCALAR
    } else {
        of_result(node.op(), node.ty(), operands)
    }
}

/// The same on a chip whose scalar unit computes with floats.
pub(crate) fn with_scalar_floats(node: &Node, operands: Uniformity) -> Uniformity {
    const OPS: [Op; 13] = [
        fadd::OP,
        fsub::OP,
        fmul::OP,
        fma::OP,
        fmuladd::OP,
        minnum::OP,
        maxnum::OP,
        ffloor::OP,
        fceil::OP,
        ftrunc::OP,
        frint::OP,
        sitofp::OP,
        uitofp::OP,
    ];
    match operands == SCALAR && node.ty() == Type::F32 && OPS.contains(&node.op()) {
        true => SCALAR,
        false => node_uniformity(node, operands),
    }
}

#[inline]
fn needs_vector_unit(op: Op) -> bool {
    static BY_OP: LazyLock<Vec<bool>> = LazyLock::new(|| Op::all().map(is_vector_only).collect());
    BY_OP[op.index()]
}

fn is_vector_only(op: Op) -> bool {
    match Opcode::of(op) {
        Some(opcode) if opcode.format().is_valu() => opcode.result_class() != Class::Scalar,
        Some(opcode) => opcode.format().is_memory() && opcode.format() != Format::Smem,
        None if matches!(Pseudo::of(op), Some(Pseudo::Packed(..))) => true,
        None => op.is_arithmetic() || VECTOR_ONLY.contains(&op),
    }
}

/// Whether `x` is uniform and best computed on the scalar unit.
pub fn scalar(x: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::uniformity("scalar", SCALAR, |yes, x| {
        yes.implies(crate::rules::model::is_uniform(x[0].value.bits))
    });
    FACT.ask([x])
}

/// Whether `x` is the same in every active lane.
pub fn uniform(x: Matched<'_>) -> Bits {
    static FACT: Fact = Fact::uniformity("uniform", UNIFORM, |_, _| Bits::TRUE);
    FACT.ask([x])
}
