//! Plays the runtime's part in a launch. It takes a program and a launch, checks them against each
//! other, and loads the globals and arguments into device memory. It gives the state that all waves
//! share.

mod arguments;
mod host;
mod waves;

use eggfold_engine::launch::{Argument, Buffer, Host, Launch, LaunchError, Part, RunResult};

use super::lds::Lds;
use super::memory::{CODE_BASE, Memory, PRIVATE_APERTURE, SHARED_APERTURE};
use super::visibility::Visibility;
use crate::emit::read::Program;
use crate::emit::read::{Kernel, Place};
use crate::target::abi::hostcall::HostCalls;
use crate::target::abi::packet::{self, Field};
use crate::target::abi::{Data, PRELOAD_HEADER_BYTES};
use crate::target::mir::{Operand, Relocation};

/// The last word of the scratch resource. Its bit 23 makes each lane's offsets its own.
pub(super) const SWIZZLED: u32 = 1 << 23;
const MAX_KERNARG_BYTES: u32 = 64 << 20;

/// One launch of a kernel.
pub(super) struct Dispatch<'a> {
    pub(super) program: &'a Program,
    pub(super) kernel: &'a Kernel,
    launch: &'a Launch,
    entry: usize,
    pub(super) memory: Memory,
    pub(super) lds: Lds,
    pub(super) visibility: Visibility,
    lds_bytes: u32,
    /// The address of each of the program's symbols.
    symbols: Vec<u64>,
    /// The address of a table of those.
    symbol_table: u64,
    /// The address of each argument that is a buffer.
    buffers: Vec<Option<u64>>,
    kernarg: u64,
    /// The dwords of the arguments that each wave starts with.
    preloaded: Vec<u32>,
    packet: u64,
    pub(super) queue: u64,
    pub(super) host: HostCalls,
    /// The address of the buffer for host calls, or zero.
    host_memory: u64,
    /// How often each statement has run.
    pub(super) executed: Vec<u64>,
}

fn refuse<T>(message: String) -> Result<T, LaunchError> {
    Err(LaunchError::new(message))
}

impl<'a> Dispatch<'a> {
    pub(super) fn new(
        program: &'a Program,
        launch: &'a Launch,
    ) -> Result<Dispatch<'a>, LaunchError> {
        launch.validate()?;
        let descriptions = program.kernels.iter().map(|kernel| &kernel.description);
        let named = descriptions.map(|it| (&*it.name, it.arguments.len()));
        let kernel = &program.kernels[launch.find_kernel(named)?];
        let Some(&Place::Code(mut entry)) = program.labels.get(&launch.kernel) else {
            return refuse(format!("the assembly has no code for `{}`", launch.kernel));
        };
        check_limits(kernel, launch)?;
        if kernel.layout.arguments().count > 0 {
            let start = program.code.get(entry).map_or(0, |first| first.address);
            let skipped = start + u64::from(PRELOAD_HEADER_BYTES);
            let Ok(index) = program.code.binary_search_by_key(&skipped, |it| it.address) else {
                return refuse(
                    "a kernel with preloaded arguments has no code after its header".into(),
                );
            };
            entry = index;
        }
        let mut dispatch = Dispatch {
            program,
            kernel,
            launch,
            entry,
            memory: Memory::default(),
            lds: Lds::default(),
            visibility: Visibility::new(program, kernel),
            lds_bytes: kernel.description.lds_bytes,
            symbols: Vec::new(),
            symbol_table: 0,
            buffers: Vec::new(),
            kernarg: 0,
            preloaded: Vec::new(),
            packet: 0,
            queue: 0,
            host: HostCalls::default(),
            host_memory: 0,
            executed: vec![0; program.code.len()],
        };
        dispatch.load_globals()?;
        dispatch.queue = dispatch.memory.allocate_constant("the queue", queue());
        dispatch.start_host();
        dispatch.place_arguments()?;
        dispatch.packet =
            dispatch.memory.allocate_constant("the dispatch packet", dispatch.packet());
        Ok(dispatch)
    }

    fn load_globals(&mut self) -> Result<(), LaunchError> {
        let (program, memory) = (self.program, &mut self.memory);
        program.sections.iter().filter(|it| !it.is_code).for_each(|it| memory.load(it));
        let load = |global: &Data| {
            memory.allocate(
                format!("`{}`", global.name),
                global.bytes.clone(),
                global.alignment,
                global.writable,
            )
        };
        let bases: Vec<u64> = program.globals.iter().map(load).collect();
        let address = |name: &String| match program.labels.get(name) {
            Some(&Place::Data { global, offset }) => Ok(bases[global] + offset as u64),
            Some(&Place::Code(index)) => {
                Ok(CODE_BASE + program.code.get(index).map_or(u32::MAX.into(), |at| at.address))
            }
            None => refuse(format!("the assembly does not define `{name}`")),
        };
        for (global, &base) in program.globals.iter().zip(&bases) {
            for relocation in &global.relocations {
                let target = address(&relocation.symbol)?.wrapping_add_signed(relocation.addend);
                let target =
                    target.wrapping_sub(relocation.relative_to.as_ref().map_or(Ok(0), address)?);
                if let Some(region) = memory.region(base) {
                    Field { offset: relocation.offset as u32, size: relocation.size as u32 }
                        .put(&mut region.bytes, target);
                }
            }
        }
        self.symbols = program.symbols.iter().map(address).collect::<Result<_, _>>()?;
        let table = self.symbols.iter().flat_map(|address| address.to_le_bytes()).collect();
        self.symbol_table = memory.allocate_constant("the table of globals", table);
        Ok(())
    }

    fn packet(&self) -> Vec<u8> {
        let mut bytes = packet::of(self.launch);
        packet::SCRATCH_BYTES.put(&mut bytes, self.kernel.description.scratch_bytes);
        packet::LDS_BYTES.put(&mut bytes, self.lds_bytes);
        packet::KERNARG_ADDRESS.put(&mut bytes, self.kernarg);
        bytes
    }

    /// A source that is not a register, in the instruction at `pc`.
    pub(super) fn literal(&self, operand: Operand, pc: usize) -> u64 {
        let Operand::Symbol { symbol, relocation, addend } = operand else {
            return operand.constant().unwrap_or(0);
        };
        let here = CODE_BASE + self.program.code[pc].address + 4;
        let (address, entry) =
            (self.symbols[symbol.0 as usize], self.symbol_table + 8 * u64::from(symbol.0));
        let (value, shift) = match relocation {
            Relocation::Rel32Lo => (address.wrapping_sub(here), 0),
            Relocation::Rel32Hi => (address.wrapping_sub(here), 32),
            Relocation::GotRel32Lo => (entry.wrapping_sub(here), 0),
            Relocation::GotRel32Hi => (entry.wrapping_sub(here), 32),
            Relocation::Abs32Lo => (address, 0),
            Relocation::Abs32Hi => (address, 32),
        };
        value.wrapping_add_signed(addend.into()) >> shift & 0xffff_ffff
    }

    pub(super) fn into_result(mut self) -> RunResult {
        let mut result = RunResult::default();
        result.printed = self.host.printed();
        for (argument, address) in self.launch.args.iter().zip(&self.buffers) {
            result.args.push(
                match (argument, address.and_then(|address| self.memory.region(address))) {
                    (Argument::Buffer { ty, .. }, Some(region)) => {
                        Some(Buffer::new(*ty, std::mem::take(&mut region.bytes)))
                    }
                    _ => None,
                },
            );
        }
        for (statement, &count) in
            self.program.code.iter().zip(&self.executed).filter(|(_, count)| **count > 0)
        {
            *result.executed.entry(statement.mnemonic.to_string()).or_default() += count;
        }
        result
    }
}

fn queue() -> Vec<u8> {
    let mut bytes = vec![0; packet::QUEUE_BYTES];
    packet::QUEUE_SHARED_BASE.put(&mut bytes, SHARED_APERTURE >> 32);
    packet::QUEUE_PRIVATE_BASE.put(&mut bytes, PRIVATE_APERTURE >> 32);
    bytes
}

/// Refuses what the runtime would.
fn check_limits(kernel: &Kernel, launch: &Launch) -> Result<(), LaunchError> {
    let (description, subtarget) = (&kernel.description, &kernel.subtarget);
    let size = launch.workgroup.iter().product();
    let misfit =
        |part, rule: String| Err(launch.error_at(part, format!("`{}` {rule}", launch.kernel)));
    if size > description.max_workgroup_size {
        let most = description.max_workgroup_size;
        return misfit(Part::Workgroup, format!("allows at most {most} work-items in a workgroup"));
    }
    let limits = [
        ("VGPRs", kernel.vgprs, subtarget.vgpr_limit(size)),
        (
            "vector registers",
            kernel.vgprs + kernel.accumulators,
            subtarget.vector_register_limit(size),
        ),
        ("accumulator registers", kernel.accumulators, 256),
        ("bytes of LDS", description.lds_bytes, subtarget.lds_limit()),
        ("bytes of scratch", description.scratch_bytes, subtarget.scratch_limit()),
        ("bytes of arguments", kernel.kernarg_bytes, MAX_KERNARG_BYTES),
    ];
    if let Some((what, needed, limit)) =
        limits.into_iter().find(|(_, needed, limit)| needed > limit)
    {
        return refuse(format!("the launch needs {needed} {what}; the limit is {limit}"));
    }
    let is_ragged = (0..3).any(|axis| !launch.grid[axis].is_multiple_of(launch.workgroup[axis]));
    match description.required_workgroup_size {
        Some(required) if required != launch.workgroup => {
            misfit(Part::Workgroup, format!("requires workgroups of {required:?}"))
        }
        _ if description.uniform_workgroups && is_ragged => {
            misfit(Part::Grid, "requires a grid that is a multiple of the workgroup".into())
        }
        _ => Ok(()),
    }
}
