//! What the IR interpreter needs to know of AMDGPU: its waves, address spaces and intrinsics. The
//! interpreter calls [`Amdgcn`] for whatever generic IR does not define, and gets back the values
//! that the hardware and the runtime would supply.

mod control;
mod lanes;
mod matrix;
mod named;
mod segments;

use eggfold_engine::interpret::{Cell, Dispatch, GroupLayout, Progress, Target, WaveOp};
use eggfold_engine::ir::{Body, Function, GlobalId, Module};
use eggfold_engine::launch::{Host, Launch};
use eggfold_engine::op::Op;

use crate::target::abi::CodeObject;
use crate::target::abi::call_graph::CallGraph;
use crate::target::abi::hostcall::HostCalls;
use crate::target::abi::lds::LdsLayout;
use crate::target::ops;
use crate::target::ops::named::Named;
use crate::target::subtarget::Subtarget;
use segments::{Segment, Setting};

const FLAT: u32 = 0;
const REGION: u32 = 2;
const LOCAL: u32 = 3;
const PRIVATE: u32 = 5;

/// More LDS than any chip has.
const MOST_LDS_BYTES: u32 = 1 << 20;

/// The `amdgcn` target, for [`Interpreter::target`](eggfold_engine::interpret::Interpreter::target).
///
/// A wave has 64 lanes, unless the kernel's `"target-cpu"` and `"target-features"` give it 32,
/// or without those the types of its matrix products.
#[derive(Clone, Copy, Debug, Default)]
pub struct Amdgcn;

impl Target for Amdgcn {
    fn wave_size(&self, kernel: &Function) -> u32 {
        let features = kernel.attributes.string("target-features").unwrap_or("");
        let chip =
            kernel.attributes.string("target-cpu").and_then(|chip| Subtarget::new(chip).ok());
        let asks_for = |feature| features.split(',').any(|it| it == feature);
        match chip {
            _ if asks_for("+wavefrontsize32") => 32,
            Some(chip) if !asks_for("+wavefrontsize64") => chip.wave_size(),
            _ if asks_for("+wavefrontsize64") => 64,
            _ => matrix::wave_size(kernel).unwrap_or(64),
        }
    }

    fn is_per_workgroup(&self, address_space: u32) -> bool {
        address_space == LOCAL
    }

    fn reaches(&self, pointer_space: u32, object_space: u32) -> bool {
        let is_global = |space| !matches!(space, REGION | LOCAL | PRIVATE);
        pointer_space == object_space
            || pointer_space == FLAT
            || (is_global(pointer_space) && is_global(object_space))
    }

    fn null(&self, address_space: u32) -> u64 {
        if matches!(address_space, REGION | LOCAL | PRIVATE) { u32::MAX.into() } else { 0 }
    }

    fn segments(&self, launch: &Launch, arguments: &[u8]) -> Vec<Vec<u8>> {
        let (code_object, dynamic_lds) = (CodeObject::default(), launch.dynamic_lds);
        Setting { launch, arguments, code_object, fixed_lds: 0, dynamic_lds, host_calls: 0 }
            .segments()
    }

    fn dispatch_segments(&self, dispatch: &Dispatch<'_>) -> Vec<Vec<u8>> {
        let setting = Setting {
            launch: dispatch.launch,
            arguments: dispatch.arguments,
            code_object: CodeObject::of(dispatch.module, CodeObject::default()).unwrap_or_default(),
            fixed_lds: dispatch.fixed_group_bytes,
            dynamic_lds: dispatch.dynamic_group_bytes,
            host_calls: dispatch.host_memory,
        };
        setting.segments()
    }

    fn host(&self, module: &Module) -> Option<Box<dyn Host>> {
        // A wave sleeps while it waits for an answer.
        let sleeps = |(_, _, body): (_, _, &Body)| {
            body.values.iter().any(|value| value.op() == Some(ops::sleep::OP))
        };
        module.definitions().any(sleeps).then(|| Box::<HostCalls>::default() as _)
    }

    fn group_layout(
        &self,
        module: &Module,
        kernel: GlobalId,
        variables: &[GlobalId],
    ) -> Option<GroupLayout> {
        let graph = CallGraph::new(module);
        let pinned = graph.pinned(module, kernel);
        let layout = LdsLayout::new(module, kernel, variables, pinned, MOST_LDS_BYTES).ok()?;
        Some(GroupLayout::new(layout.offsets, layout.bytes))
    }

    fn op_of_call(&self, name: &str) -> Option<Op> {
        // Which op it is does not matter, since the name decides.
        Named::of(name).map(|_| ops::keep::OP)
    }

    fn execute(&self, wave: &mut WaveOp<'_>) -> Progress {
        let op = wave.op();
        let number = |value: u32| Cell::new(value.into());
        let axis = |ops: [_; 3]| ops.iter().position(|&it| it == op);
        if let Some(axis) =
            axis([ops::workitem_id_x::OP, ops::workitem_id_y::OP, ops::workitem_id_z::OP])
        {
            wave.finish(|wave, lane, _| number(wave.item(lane)[axis]))
        } else if let Some(axis) =
            axis([ops::workgroup_id_x::OP, ops::workgroup_id_y::OP, ops::workgroup_id_z::OP])
        {
            wave.finish(|wave, _, _| number(wave.group()[axis]))
        } else if let Some(segment) = Segment::ALL.iter().position(|segment| segment.op() == op) {
            wave.segment(segment)
                .map_or(Progress::Unknown, |address| wave.finish(|_, _, _| address))
        } else if op == ops::is_shared::OP || op == ops::is_private::OP {
            let space = if op == ops::is_shared::OP { LOCAL } else { PRIVATE };
            wave.finish(|wave, lane, _| match wave.operand(0, lane, 0) {
                pointer if pointer.is_poison() => pointer,
                pointer => number((wave.address_space_of(pointer) == Some(space)).into()),
            })
        } else if op == ops::wavefrontsize::OP {
            wave.finish(|wave, _, _| number(wave.wave_size() as u32))
        } else if op == ops::dispatch_id::OP {
            wave.finish(|_, _, _| number(0))
        } else if op == ops::barrier::OP || op == ops::barrier_wait::OP {
            Progress::Barrier
        } else if op == ops::wave_barrier::OP || op == ops::barrier_signal::OP {
            Progress::Done
        } else if let Some(named) = Named::of(wave.callee()) {
            named::execute(wave, named)
        } else if op == ops::make_resource::OP {
            named::make_resource(wave)
        } else if let Some(progress) = control::execute(wave) {
            progress
        } else if let Some(intrinsic) = ops::MatrixIntrinsic::of(op) {
            matrix::execute(wave, intrinsic).unwrap_or(Progress::Unknown)
        } else {
            lanes::execute(wave)
        }
    }
}
