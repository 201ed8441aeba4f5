//! What the miner needs of this back end: functions as they enter selection, and the instructions that
//! it may try.

use std::error::Error;

use eggfold_engine::codegen::{Selector, lower_bfloat, restore_calls};
use eggfold_engine::ir::{Body, Module};
use eggfold_engine::mine::Machine;
use eggfold_engine::op::Op;
use eggfold_engine::prove::Model;
use eggfold_engine::rule::{Matched, RuleSet};
use eggfold_engine::semantics::Bits;

use super::Compiler;
use crate::job::{CompileError, Job};
use crate::lower::prepare::{contents, is_lowered_by_name, prepare};
use crate::lower::select::Standalone;
use crate::rules::bank::scalar;
use crate::rules::model::model;
use crate::target::abi::call_graph::CallGraph;
use crate::target::isa::{Behaviour, Class, Format, Opcode, Role, Traits};
use crate::target::ops;

/// The ops of ours that other rules make from generic ones, and that stand for no form of an operand.
const NAMEABLE: [Op; 7] = [
    ops::low::OP,
    ops::high::OP,
    ops::join::OP,
    ops::ubfe::OP,
    ops::sbfe::OP,
    ops::fmin_legacy::OP,
    ops::fmax_legacy::OP,
];

/// Whether it is not worth trying: a step of division or of cube mapping, or a special case of `v_alignbit_b32`.
fn is_special(opcode: Opcode) -> bool {
    let name = opcode.op(Role::Result).map_or("", Op::name);
    ["v_div_", "v_cube", "v_alignbyte"].iter().any(|start| name.starts_with(start))
}

type Found<'a> = dyn FnMut(&str, Body, Box<dyn Selector + Send + Sync>) + 'a;

impl Machine for Compiler {
    fn rules(&self) -> &RuleSet {
        &self.rules
    }

    fn functions(
        &self,
        module: &Module,
        found: &mut Found<'_>,
    ) -> Result<(), Box<dyn Error + Send + Sync>> {
        // Rules are worth nothing to what cannot be compiled, and this says best why it cannot.
        self.compile(module)?;
        let module = &*lower_bfloat(module);
        let module = &*restore_calls(module, is_lowered_by_name);
        let graph = CallGraph::new(module);
        let contents = contents(module, &graph).map_err(CompileError::from)?;
        let job = Job::new(module, graph, &contents.functions, self.subtarget, &self.options)?;
        for &(id, subtarget) in &job.functions {
            let prepared =
                prepare(module, &job.graph, id, &subtarget, job.platform, self.options.assumed);
            let (prepared, adjustment) =
                (prepared.map_err(CompileError::from)?, self.options.rewriting.adjustment.clone());
            let (body, selector) = Standalone::new(prepared, subtarget, adjustment);
            found(&module[id].name, body, Box::new(selector));
        }
        Ok(())
    }

    fn prelude(&self) -> &'static str {
        "eggfold::amdgpu::prelude"
    }

    fn is_nameable(&self, op: Op) -> bool {
        NAMEABLE.contains(&op)
    }

    fn instructions(&self, is_scalar: bool) -> Vec<Op> {
        let is_plain = |opcode: &Opcode| {
            let is_free = |class: Class| matches!(class, Class::Any | Class::Scalar);
            let is_on_unit =
                if is_scalar { opcode.format() == Format::Sop } else { opcode.format().is_valu() };
            is_on_unit
                && opcode.is_built_in()
                && opcode.exists_on(&self.subtarget)
                && matches!(opcode.behaviour(), Behaviour::Alu)
                && !opcode.has(Traits::TRANSCENDENTAL)
                && !is_special(*opcode)
                && opcode.tied_source().is_none()
                && (0..opcode.arity()).all(|index| is_free(opcode.source_class(index)))
                // A truth value is in `scc` or a lane mask, which the rules for comparisons know about.
                && !matches!(opcode.result_class(), Class::Scc | Class::Mask | Class::Vcc)
        };
        Opcode::all().filter(is_plain).filter_map(|opcode| opcode.op(Role::Result)).collect()
    }

    fn scalar(&self) -> Option<fn(Matched<'_>) -> Bits> {
        Some(scalar)
    }

    fn model(&self) -> Option<Model> {
        Some(model)
    }
}
