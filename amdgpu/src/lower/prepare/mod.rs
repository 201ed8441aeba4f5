//! Brings a function into the form that instruction selection takes. It takes a function of a
//! module, inlines its calls, splits its vectors, turns its pointers into integers, and lowers its
//! arguments and memory accesses. It gives a [`Prepared`] function, or names the construct that is
//! not supported.

mod assembly;
mod atomics;
mod buffers;
mod bypass;
mod calls;
mod constraints;
mod copies;
mod data;
mod description;
mod diamonds;
mod early_exits;
mod flatten;
mod hidden;
mod initializer;
mod inputs;
mod intrinsics;
mod iterative;
mod matrices;
mod memory;
mod named;
mod pointers;
mod provenance;
mod refusals;
mod signature;
mod sites;
mod size;
mod stack;
mod storage;
#[cfg(test)]
mod tests;
mod traps;
mod waterfall;

use eggfold_engine::cfg::reverse_postorder;
use eggfold_engine::codegen;
pub(crate) use eggfold_engine::codegen::Unsupported;
use eggfold_engine::ir::{Body, Function, GlobalId, Kind, Module, Position, Type, Value, ValueId};
use eggfold_engine::op::Flags;
use eggfold_engine::transform::{self, Builder, Substitution};
use rustc_hash::FxHashMap;

pub(crate) use data::{address_slots, contents, reference};
pub(crate) use intrinsics::is_lowered_by_name;
use provenance::{Origin, Origins};
pub(crate) use refusals::check_module;
use signature::Signature;

use crate::target::abi::call_graph::{CallGraph, is_function_call};
use crate::target::abi::{self, Description, Input, Platform};
use crate::target::mir::{Reg, Site};
use crate::target::subtarget::{Feature, Subtarget};

/// One register that a calling convention names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Register {
    /// The SGPR with this number.
    Scalar(u32),
    /// The VGPR with this number.
    Vector(u32),
}

impl Register {
    pub(crate) fn physical(self) -> Reg {
        match self {
            Register::Scalar(number) => Reg::sgprs(number, 1),
            Register::Vector(number) => Reg::vgprs(number, 1),
        }
    }
}

/// Where a parameter of a prepared body is on entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// Wherever the kernel's layout puts it. It is an `i64` if it has two registers, else an `i32`.
    Input(Input),
    /// This dword of a kernel's arguments, which hardware is asked to preload.
    Argument(u8),
    /// In this register, as an `i32`.
    Fixed(Register),
}

impl Source {
    /// Whether each lane is given its own value.
    pub(crate) fn is_divergent(self) -> bool {
        match self {
            Source::Input(input) => Input::WORKITEM_IDS.contains(&input),
            Source::Argument(_) => false,
            Source::Fixed(register) => matches!(register, Register::Vector(_)),
        }
    }
}

/// A function that is ready for the e-graph.
///
/// Its body has only parameters, scalar constants, ops of up to four operands and matrix products, phis, jumps, branches
/// to two different blocks, and one return. There are no pointers, and vectors only as the data of
/// memory ops. A [`Site`] is a call whose operands are its number and its inputs, dword by dword, and
/// each dword of its outputs is an `extractvalue` of that. Blocks are numbered in reverse postorder, and loops are as
/// [`normalize_loops`](codegen::normalize_loops) leaves them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub(crate) struct Prepared {
    /// The code. Its first values are its parameters, all of which are used.
    pub body: Body,
    /// Where each parameter is.
    pub params: Vec<Source>,
    /// Where each operand of the return goes. All are `i32`. One that goes to an SGPR may still be
    /// divergent, and then the first active lane counts.
    pub results: Vec<Register>,
    /// The variables that [`symbol_address`](crate::target::ops::symbol_address()) numbers.
    pub symbols: Vec<GlobalId>,
    /// Its calls and its inline assembly.
    pub sites: Vec<Site>,
    /// The function's description. It still lacks the scratch memory and the inputs that spills and
    /// scratch accesses will need.
    pub description: Description,
}

type Outcome<T = ()> = Result<T, Unsupported>;

/// Prepares the function `id`, whose float arithmetic gets the fast-math flags `assumed`.
pub(crate) fn prepare(
    module: &Module,
    graph: &CallGraph,
    id: GlobalId,
    subtarget: &Subtarget,
    platform: Platform,
    assumed: Flags,
) -> Outcome<Prepared> {
    let global = &module[id];
    let locate = |mut error: Unsupported| match error.position {
        Position::UNKNOWN => {
            error.position = global.position;
            error
        }
        _ => error,
    };
    let function = global
        .function()
        .ok_or_else(|| Unsupported::new("compiling a variable", global.position))?;
    let mut refused = Vec::from_iter(refusals::check_function(global, function).err());
    let prepared = scalar_body(module, graph, id, subtarget, assumed, &mut refused)
        .and_then(|body| lower(module, graph, id, function, subtarget, platform, body));
    Unsupported::all(refused.into_iter().chain(prepared.as_ref().err().cloned()))
        .map_err(locate)?;
    prepared
}

/// The passes that know little or nothing of the target. What they refuse and can go on after is
/// added to `refused`.
fn scalar_body(
    module: &Module,
    graph: &CallGraph,
    id: GlobalId,
    subtarget: &Subtarget,
    assumed: Flags,
    refused: &mut Vec<Unsupported>,
) -> Outcome<Body> {
    // A shader has no stack, so there `noinline` is passed over.
    let is_shader = module[id].function().is_some_and(|it| it.convention.is_shader());
    let stays = |callee| if is_shader { graph.is_recursive(callee) } else { graph.stays(callee) };
    let mut whole = codegen::expand_calls_except(module, id, assumed, &stays)?;
    codegen::drop_tokens(module, &mut whole)?;
    codegen::unroll_loops(&mut whole);
    calls::add_waterfalls(&mut whole);
    let mut body = codegen::scalarize(module, &whole)?;
    if let Some(function) = module[id].function() {
        codegen::flush_to_positive_zero(&mut body, function.float_mode());
    }
    size::check(&body)?;
    codegen::lower_switches(&mut body);
    // A callee may hand back a flat pointer to the kernel's stack.
    let is_kernel = module[id].function().is_some_and(Function::is_kernel)
        && !body.values.iter().any(|value| is_function_call(module, value));
    refused.extend(atomics::expand(&mut body, &module.types, subtarget, is_kernel).err());
    iterative::expand(&mut body);
    bypass::expand(&mut body);
    codegen::promote_allocas(&mut body, &module.types)?;
    stack::make_slots_private(&mut body);
    transform::remove_dead(&mut body);
    size::check(&body)?;
    transform::simplify_flow(&mut body);
    diamonds::merge(&mut body);
    early_exits::put_first(&mut body);
    Ok(body)
}

fn lower(
    module: &Module,
    graph: &CallGraph,
    id: GlobalId,
    function: &Function,
    subtarget: &Subtarget,
    platform: Platform,
    mut body: Body,
) -> Outcome<Prepared> {
    let mut description =
        description::describe(module, &module[id], function, subtarget, platform)?;
    let signature = Signature::new(module, &module[id], function, &mut description)?;
    let is_uncallable = storage::is_uncallable(module, graph, id, &description, &body);
    description.is_addressed = graph.is_addressed(id);
    // A kernel of another module may count on half of a callee's share being accumulator registers.
    if graph.is_shared(id)
        && description.kind == abi::Kind::Callable
        && subtarget.has(Feature::Accumulators)
    {
        description.register_limits.vgprs =
            subtarget.vector_register_limit(description.max_workgroup_size) / 2;
    }
    if is_uncallable {
        body = traps::unreachable_body(signature.owners.len());
    }
    let order = reverse_postorder(&body);
    let origins = Origins::new(module, function, &signature.owners, &body, &order);
    let mut lowering = Lowering {
        module,
        graph,
        id,
        function,
        subtarget,
        description,
        hidden: hidden::HiddenUse::default(),
        original_types: Vec::new(),
        builder: Builder::new(&mut body),
        substitution: Substitution::default(),
        prologue: Vec::new(),
        sources: Vec::new(),
        symbols: Vec::new(),
        targets: FxHashMap::default(),
        lanes: FxHashMap::default(),
        has_buffers: false,
        sites: Vec::new(),
        result_address: None,
    };
    if is_uncallable {
        let end = lowering.builder[Body::ENTRY].instructions[0];
        lowering.in_prologue(|lowering| lowering.trap(end))?;
    }
    let results = lowering.run(&signature, &origins, &order)?;
    lowering.declare_hidden_arguments()?;
    let Lowering { mut description, sources, symbols, targets, has_buffers, sites, .. } = lowering;
    let has_atomic_reads =
        !sites.is_empty() || targets.keys().any(|&id| memory::reads_atomically(&body[id]));
    memory::lower(
        &mut body,
        &memory::Context {
            function,
            subtarget,
            description: &description,
            sources: &sources,
            targets: &targets,
            has_atomic_reads,
            order: &order,
        },
    );
    transform::remove_dead(&mut body);
    flatten::run(&mut body, |number| sources.get(number).map(|it| it.0.is_divergent()));
    codegen::normalize_loops(&mut body, &vec![Type::I32; results.len()])?;
    let used = transform::compact(&mut body);
    let mut params: Vec<Source> = used.iter().map(|&number| sources[number as usize].0).collect();
    if has_buffers && buffers::add_waterfalls(&mut body, &params) {
        transform::remove_dead(&mut body);
        codegen::normalize_loops(&mut body, &vec![Type::I32; results.len()])?;
        params = transform::compact(&mut body).iter().map(|&it| params[it as usize]).collect();
    }
    for source in &params {
        let inputs = &mut description.inputs;
        match *source {
            Source::Input(input) => inputs.insert(input),
            Source::Argument(dword) => inputs.arguments = inputs.arguments.max(dword + 1),
            Source::Fixed(_) => {}
        }
    }
    Ok(Prepared { body, params, results, symbols, sites, description })
}

/// The pass that takes out pointers, calls and the function's own signature.
struct Lowering<'a> {
    module: &'a Module,
    graph: &'a CallGraph,
    id: GlobalId,
    function: &'a Function,
    subtarget: &'a Subtarget,
    description: Description,
    hidden: hidden::HiddenUse,
    /// Each value's type before pointers became integers.
    original_types: Vec<Type>,
    builder: Builder<'a>,
    substitution: Substitution,
    /// What goes first in the entry block.
    prologue: Vec<ValueId>,
    /// The new parameters, by number.
    sources: Vec<(Source, ValueId)>,
    symbols: Vec<GlobalId>,
    /// What each memory access reaches.
    targets: FxHashMap<ValueId, Origin>,
    /// It accesses memory through a resource.
    has_buffers: bool,
    /// The lanes of the vectors that calls gave, and the dwords of the resources that it has made.
    lanes: FxHashMap<ValueId, Vec<ValueId>>,
    sites: Vec<Site>,
    /// Where the function stores a result that does not fit in registers.
    result_address: Option<ValueId>,
}

impl Lowering<'_> {
    /// The parameter that arrives in `source`.
    fn parameter(&mut self, source: Source, ty: Type) -> ValueId {
        if let Some(&(_, known)) = self.sources.iter().find(|entry| entry.0 == source) {
            return known;
        }
        let mut value = Value::new(Kind::Param(self.sources.len() as u32), ty, &[]);
        value.set_noundef();
        self.sources.push((source, self.builder.add(value)));
        self.sources[self.sources.len() - 1].1
    }

    /// Runs `emit` with what it emits going to the prologue.
    fn in_prologue<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.builder.block;
        let before = self.builder[block].instructions.len();
        let result = emit(self);
        self.prologue.extend(self.builder[block].instructions.drain(before..));
        result
    }

    fn refuse(&self, what: impl Into<String>, at: ValueId) -> Unsupported {
        Unsupported::new(what, self.builder[at].position)
    }
}
