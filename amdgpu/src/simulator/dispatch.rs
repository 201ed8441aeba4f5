//! Does the runtime's part: loads the program, lays out the arguments and starts the waves.

use eggfold_engine::launch::{Argument, Buffer, Launch, LaunchError, Part, RunResult};

use super::garbage_bytes;
use super::lds::Lds;
use super::memory::{CODE_BASE, Memory, PRIVATE_APERTURE, SCRATCH_BASE, SHARED_APERTURE};
use super::wave::Wave;
use crate::abi::{Data, Input, ValueKind, hidden};
use crate::assembly::Program;
use crate::assembly::read::{Kernel, Place};
use crate::mir::{Operand, Reg, Relocation};
use crate::subtarget::Feature;

/// The last word of the scratch resource. Its bit 23 makes each lane's offsets its own.
pub(super) const SWIZZLED: u32 = 1 << 23;
/// A scalar load may run past the arguments to the end of a cache line.
const KERNARG_SLACK: usize = 64;
const MAX_KERNARG_BYTES: u32 = 64 << 20;

/// One launch of a kernel.
pub(super) struct Dispatch<'a> {
    pub(super) program: &'a Program,
    pub(super) kernel: &'a Kernel,
    launch: &'a Launch,
    entry: usize,
    pub(super) memory: Memory,
    pub(super) lds: Lds,
    lds_bytes: u32,
    /// The address of each of the program's symbols.
    symbols: Vec<u64>,
    /// The address of a table of those.
    symbol_table: u64,
    /// The address of each argument that is a buffer.
    buffers: Vec<Option<u64>>,
    kernarg: u64,
    packet: u64,
    queue: u64,
    /// How often each statement has run.
    pub(super) executed: Vec<u64>,
}

fn put(bytes: &mut [u8], offset: u32, size: u32, value: u64) {
    let field = bytes.iter_mut().skip(offset as usize).take(size as usize);
    field.zip(value.to_le_bytes()).for_each(|(byte, value)| *byte = value);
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
        let Some(&Place::Code(entry)) = program.labels.get(&launch.kernel) else {
            return refuse(format!("the assembly has no code for `{}`", launch.kernel));
        };
        check_limits(kernel, launch)?;
        let mut dispatch = Dispatch {
            program,
            kernel,
            launch,
            entry,
            memory: Memory::default(),
            lds: Lds::default(),
            lds_bytes: kernel.description.lds_bytes,
            symbols: Vec::new(),
            symbol_table: 0,
            buffers: Vec::new(),
            kernarg: 0,
            packet: 0,
            queue: 0,
            executed: vec![0; program.code.len()],
        };
        dispatch.load_globals()?;
        let mut queue = vec![0; 256];
        put(&mut queue, 0x40, 4, SHARED_APERTURE >> 32);
        put(&mut queue, 0x44, 4, PRIVATE_APERTURE >> 32);
        dispatch.queue = dispatch.memory.allocate("the queue".into(), queue, 1, false);
        dispatch.place_arguments()?;
        dispatch.packet = dispatch.memory.allocate(
            "the dispatch packet".into(),
            dispatch.packet_bytes(),
            1,
            false,
        );
        Ok(dispatch)
    }

    fn load_globals(&mut self) -> Result<(), LaunchError> {
        let (program, memory) = (self.program, &mut self.memory);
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
                if let Some(region) = memory.region(base) {
                    put(&mut region.bytes, relocation.offset as u32, 8, target);
                }
            }
        }
        self.symbols = program.symbols.iter().map(address).collect::<Result<_, _>>()?;
        let table = self.symbols.iter().flat_map(|address| address.to_le_bytes()).collect();
        self.symbol_table = memory.allocate("the table of globals".into(), table, 1, false);
        Ok(())
    }

    fn place_arguments(&mut self) -> Result<(), LaunchError> {
        let (expected, given) = (&self.kernel.description.arguments, &self.launch.args);
        let mut segment = garbage_bytes(0, self.kernel.kernarg_bytes as usize + KERNARG_SLACK);
        for (index, (slot, argument)) in expected.iter().zip(given).enumerate() {
            let (mut buffer, launch) = (None, self.launch);
            let refuse = |message| Err(launch.error_at(Part::Argument(index), message));
            match (argument, slot.kind) {
                (Argument::Value { bytes, .. }, _) if bytes.len() <= slot.size as usize => {
                    // A vector of three may be given without its padding.
                    segment[slot.offset as usize..][..bytes.len()].copy_from_slice(bytes);
                    if bytes.len() * 2 <= slot.size as usize {
                        return refuse(format!(
                            "argument {index} has {} bytes, not {}",
                            bytes.len(),
                            slot.size
                        ));
                    }
                }
                (Argument::Buffer { bytes, .. }, ValueKind::GlobalBuffer(_)) => {
                    let address =
                        self.memory.allocate(format!("argument {index}"), bytes.clone(), 1, true);
                    put(&mut segment, slot.offset, slot.size, *buffer.insert(address));
                }
                (Argument::Local { bytes }, ValueKind::DynamicSharedPointer(alignment)) => {
                    let address =
                        u64::from(self.lds_bytes).next_multiple_of(alignment.max(16).into());
                    put(&mut segment, slot.offset, slot.size, address);
                    let limit = self.kernel.subtarget.lds_limit();
                    let Some(end) =
                        u32::try_from(address + u64::from(*bytes)).ok().filter(|&end| end <= limit)
                    else {
                        return refuse(format!(
                            "the launch needs more than the chip's {limit} bytes of LDS"
                        ));
                    };
                    self.lds_bytes = end;
                }
                _ => {
                    let wanted = match slot.kind {
                        ValueKind::GlobalBuffer(_) => "a buffer".to_owned(),
                        ValueKind::DynamicSharedPointer(_) => "local memory".to_owned(),
                        _ => format!("a value of {} bytes", slot.size),
                    };
                    return refuse(format!("argument {index} must be {wanted}"));
                }
            }
            self.buffers.push(buffer);
        }
        for (kind, slot) in &self.kernel.hidden {
            put(&mut segment, slot.offset, slot.size, self.hidden_argument(kind));
        }
        self.kernarg = self.memory.allocate("the arguments".into(), segment, 1, false);
        Ok(())
    }

    fn hidden_argument(&self, kind: &str) -> u64 {
        let (grid, group) = (self.launch.grid, self.launch.workgroup);
        match (kind, hidden::GRID.iter().position(|(known, ..)| *known == kind)) {
            (_, Some(axis @ 0..3)) => (grid[axis] / group[axis]).into(),
            (_, Some(index @ 3..6)) => group[index % 3].into(),
            (_, Some(index @ 6..9)) => (grid[index % 3] % group[index % 3]).into(),
            ("hidden_grid_dims", _) => self.launch.dimensions().into(),
            ("hidden_dynamic_lds_size", _) => {
                (self.lds_bytes - self.kernel.description.lds_bytes).into()
            }
            ("hidden_private_base", _) => PRIVATE_APERTURE >> 32,
            ("hidden_shared_base", _) => SHARED_APERTURE >> 32,
            ("hidden_queue_ptr", _) => self.queue,
            _ => 0,
        }
    }

    fn packet_bytes(&self) -> Vec<u8> {
        let mut packet = vec![0; 64];
        put(&mut packet, 2, 2, self.launch.dimensions().into());
        for axis in 0..3 {
            put(&mut packet, 4 + 2 * axis, 2, self.launch.workgroup[axis as usize].into());
            put(&mut packet, 12 + 4 * axis, 4, self.launch.grid[axis as usize].into());
        }
        put(&mut packet, 24, 4, self.kernel.description.scratch_bytes.into());
        put(&mut packet, 28, 4, self.lds_bytes.into());
        put(&mut packet, 40, 8, self.kernarg);
        packet
    }

    /// Where a wave's scratch starts in the backing store. It is never zero, so that code which
    /// forgets to add it is caught.
    pub(super) fn wave_offset(&self, wave: &Wave) -> u64 {
        u64::from(wave.index + 1) << 24
    }

    /// The waves of a workgroup, ready to run.
    pub(super) fn start(&mut self, group: [u32; 3]) -> Vec<Wave> {
        self.lds = Lds::new(self.lds_bytes as usize);
        let size = self.launch.group_size(group);
        let count = size.iter().product::<u32>().div_ceil(self.kernel.subtarget.wave_size());
        let start = |index| {
            let mut wave = Wave::new(self.kernel, index, self.entry);
            self.preload_scalars(&mut wave, group, count);
            self.preload_ids(&mut wave, size);
            wave
        };
        (0..count).map(start).collect()
    }

    fn preload_scalars(&self, wave: &mut Wave, group: [u32; 3], waves: u32) {
        let (kernel, offset) = (self.kernel, self.wave_offset(wave));
        let scratch_bytes = u64::from(kernel.description.scratch_bytes);
        let has_base = kernel.subtarget.has(Feature::GlobalInsts);
        let values = [
            (Input::PrivateSegmentBuffer, SCRATCH_BASE),
            (Input::DispatchPtr, self.packet),
            (Input::QueuePtr, self.queue),
            (Input::KernargPtr, self.kernarg),
            (Input::DispatchId, 0),
            (Input::FlatScratchInit, if has_base { SCRATCH_BASE } else { scratch_bytes << 32 }),
            (Input::PrivateSegmentSize, scratch_bytes),
            (Input::WorkgroupIdX, group[0].into()),
            (Input::WorkgroupIdY, group[1].into()),
            (Input::WorkgroupIdZ, group[2].into()),
            (Input::WorkgroupInfo, u64::from(wave.index == 0) << 31 | u64::from(waves)),
            (Input::WaveOffset, offset),
        ];
        for (input, value) in values {
            let Some(location) = kernel.layout.location(input) else { continue };
            wave.set_scalar(location.reg, value);
            if input == Input::PrivateSegmentBuffer {
                wave.set_scalar(
                    location.reg.slice(2, 2),
                    u64::from(SWIZZLED) << 32 | u64::from(u32::MAX),
                );
            }
        }
        if kernel.has_scratch_base {
            wave.set_scalar(Reg::FLAT_SCRATCH, SCRATCH_BASE + offset);
        }
    }

    fn preload_ids(&self, wave: &mut Wave, size: [u32; 3]) {
        let first = wave.index * wave.size;
        let lanes = (size.iter().product::<u32>() - first).min(wave.size);
        wave.set_scalar(Reg::EXEC, u64::MAX >> (64 - lanes));
        for (lane, flat) in (first..first + lanes).enumerate() {
            let ids = [flat % size[0], flat / size[0] % size[1], flat / size[0] / size[1]];
            for (input, id) in Input::WORKITEM_IDS.into_iter().zip(ids) {
                let Some(location) = self.kernel.layout.location(input) else { continue };
                let shift = location.shift.unwrap_or(0);
                let below = wave.lane(location.reg, lane) & ((1 << shift) - 1);
                wave.set_lane(location.reg, lane, below | u64::from(id) << shift);
            }
        }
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
