//! Launches a kernel. It takes a launch, places the arguments in memory and runs each workgroup,
//! whose waves meet at barriers. It gives the contents of the buffers afterwards.

use super::access::{decode, space_of};
use super::error::{Run, at, misfit};
use super::memory::Byte;
use super::wave::{Items, Pause, Wave};
use super::{Cell, Dispatch, Machine, RunError};
use crate::ir::{Align, Function, GlobalId, Param};
use crate::launch::{Argument, Buffer, Launch, Part, RunResult};
use crate::text::print_type;

/// An argument as every lane gets it.
struct Bound {
    cells: Vec<Cell>,
    /// What the argument segment holds for it.
    bytes: Vec<u8>,
    align: Align,
}

impl<'a> Machine<'a> {
    pub(super) fn launch(&mut self, launch: &Launch) -> Result<RunResult, RunError> {
        self.run_launch(launch).map_err(|error| RunError { printed: self.printed(), ..*error })
    }

    fn run_launch(&mut self, launch: &Launch) -> Run<RunResult> {
        launch.validate().or_else(misfit)?;
        let (id, kernel) = self.kernel(launch)?;
        self.executed = Some(Default::default());
        self.wave_size = self.target.wave_size(kernel).clamp(1, 64);
        self.lay_out_group(id, launch)?;
        self.place_globals()?;
        let arguments = self.bind_all(kernel, launch).map_err(at(self.module[id].position))?;
        let is_per_group =
            |&id: &GlobalId| self.target.is_per_workgroup(self.module[id].address_space);
        let group_variables: Vec<_> = self.module.global_ids().filter(is_per_group).collect();
        let mark = self.memory.mark();
        for group in launch.groups() {
            self.group = group;
            group_variables.iter().try_for_each(|&id| self.initialize(id))?;
            let addresses = arguments.iter().map(|bound| bound.cells.first().copied());
            self.clear_dynamic_memory(&launch.args, addresses)?;
            self.run_group(id, launch.group_size(group), &arguments)?;
            self.memory.release(mark);
        }
        let buffers =
            launch.args.iter().zip(&arguments).map(|(it, bound)| self.contents(it, bound));
        let args = buffers.collect();
        let counts = self.executed.take().into_iter().flatten();
        let executed = counts.map(|(name, count)| (name.to_owned(), count)).collect();
        Ok(RunResult { args, executed, printed: self.printed() })
    }

    fn kernel(&self, launch: &Launch) -> Run<(GlobalId, &'a Function)> {
        let module = self.module;
        let mut functions: Vec<_> = module.definitions().collect();
        functions.retain(|(id, it, _)| it.is_kernel() || *module[*id].name == *launch.kernel);
        let named = functions.iter().map(|(id, it, _)| (&*module[*id].name, it.params.len()));
        let (id, kernel, _) = functions[launch.find_kernel(named).or_else(misfit)?];
        match kernel.reqd_work_group_size {
            Some(size) if size != launch.workgroup => {
                let message = format!("`{}` requires workgroups of {size:?}", launch.kernel);
                misfit(launch.error_at(Part::Workgroup, message)).map_err(at(module[id].position))
            }
            _ => Ok((id, kernel)),
        }
    }

    fn bind_all(&mut self, kernel: &Function, launch: &Launch) -> Run<Vec<Bound>> {
        let (mut arguments, mut segment) = (Vec::new(), Vec::new());
        for (index, param) in kernel.params.iter().enumerate() {
            let bound = self.bind(launch, index, param)?;
            segment
                .resize(bound.align.min(Align::of(256)).round_up(segment.len() as u64) as usize, 0);
            segment.extend(&bound.bytes);
            arguments.push(bound);
        }
        let space = self.module.types.layout().global_space();
        let host_memory = self.start_host(space)?;
        let group = &self.group_memory;
        let dispatch = Dispatch {
            module: self.module,
            launch,
            arguments: &segment,
            host_memory,
            fixed_group_bytes: group.fixed_bytes as u32,
            dynamic_group_bytes: (group.bytes - group.fixed_bytes) as u32,
        };
        for bytes in self.target.dispatch_segments(&dispatch) {
            let address = self.object_with(&bytes, Align::ONE, space, false)?;
            self.segments.push(address);
        }
        Ok(arguments)
    }

    pub(super) fn object_with(
        &mut self,
        bytes: &[u8],
        align: Align,
        space: u32,
        is_writable: bool,
    ) -> Run<Cell> {
        let address = self.allocate(bytes.len() as u64, align, space)?;
        let object = self.memory.own(address);
        (object.bytes, object.is_writable) = (known(bytes), is_writable);
        Ok(address)
    }

    fn bind(&mut self, launch: &Launch, index: usize, param: &Param) -> Run<Bound> {
        let (types, space) = (&self.module.types, space_of(param.ty));
        let is_pointer = param.ty.is_pointer() && param.ty.lanes().is_none();
        let referenced =
            param.attributes.ty("byref").or(param.attributes.ty("byval")).filter(|_| is_pointer);
        let ty = referenced.unwrap_or(param.ty);
        let stated = param.attributes.number("align").map(Align::of);
        let align = stated.filter(|_| referenced.is_some()).unwrap_or(types.align_of(ty));
        let misfit = |given: &str| {
            let message =
                format!("argument {index} is {given}, but its type is `{}`", print_type(types, ty));
            misfit(launch.error_at(Part::Argument(index), message))
        };
        let is_local = self.target.is_per_workgroup(space);
        let address = match &launch.args[index] {
            Argument::Buffer { bytes, .. } if is_pointer && referenced.is_none() && !is_local => {
                let space = if space == 0 { types.layout().global_space() } else { space };
                self.object_with(bytes, stated.unwrap_or_default(), space, true)?
            }
            Argument::Local { bytes } if is_pointer && referenced.is_none() && is_local => {
                self.allocate_local((*bytes).into(), stated.unwrap_or_default(), space)?
            }
            Argument::Value { bytes, .. } => {
                // A vector of three may be given with or without its padding.
                if !(types.store_size_of(ty)..=types.size_of(ty)).contains(&(bytes.len() as u64)) {
                    return misfit(&format!("a {}-byte value", bytes.len()));
                }
                let (mut bytes, mut cells) = (bytes.clone(), Vec::new());
                bytes.resize(types.size_of(ty) as usize, 0);
                match referenced {
                    Some(_) => cells.push(self.object_with(&bytes, align, space, false)?),
                    None => decode(types, ty, &known(&bytes), &mut cells)?,
                }
                return Ok(Bound { cells, bytes, align });
            }
            Argument::Buffer { .. } => return misfit("a buffer"),
            Argument::Local { .. } => return misfit("local memory"),
        };
        let bytes = address.bits().to_le_bytes().into_iter().take(types.size_of(ty) as usize);
        Ok(Bound { cells: vec![address], bytes: bytes.collect(), align })
    }

    fn start_wave(&mut self, kernel: GlobalId, items: Items, arguments: &[Bound]) -> Run<Wave<'a>> {
        let lanes = (items.group_size.iter().product::<u32>() - items.first).min(self.wave_size);
        let mut frame = self.frame(kernel, lanes as usize, u64::MAX >> (64 - lanes))?;
        for (index, bound) in arguments.iter().enumerate() {
            (0..lanes as usize)
                .try_for_each(|lane| self.pass(&mut frame, index, lane, &bound.cells))?;
        }
        Ok(Wave { frames: vec![frame], items, results: Vec::new(), scratch: Vec::new() })
    }

    /// A barrier opens when every wave that has not ended has reached one.
    fn run_group(&mut self, kernel: GlobalId, group_size: [u32; 3], arguments: &[Bound]) -> Run {
        let mut waves = Vec::new();
        for first in (0..group_size.iter().product()).step_by(self.wave_size as usize) {
            let mut wave = self.start_wave(kernel, Items { first, group_size }, arguments)?;
            match self.run(&mut wave)? {
                Pause::Ended => {}
                pause => waves.push((wave, pause)),
            }
        }
        while !waves.is_empty() {
            let opens = waves.iter().all(|(_, pause)| *pause == Pause::AtBarrier);
            for (wave, pause) in waves.iter_mut().filter(|it| opens || it.1 == Pause::Yielded) {
                *pause = self.run(wave)?;
            }
            waves.retain(|(_, pause)| *pause != Pause::Ended);
        }
        Ok(())
    }

    fn contents(&mut self, argument: &Argument, bound: &Bound) -> Option<Buffer> {
        let Argument::Buffer { ty, .. } = *argument else { return None };
        let stored = std::mem::take(&mut self.memory.own(bound.cells[0]).bytes);
        let settle = |byte: &Byte| match *byte {
            Byte::Known(byte) => byte,
            Byte::Undef => self.choices.choose(8).known().unwrap_or(0) as u8,
            Byte::Poison => 0,
        };
        let bytes = stored.iter().map(settle).collect();
        let poison = stored.chunks(ty.size()).map(|element| element.contains(&Byte::Poison));
        Some(Buffer { ty, bytes, poison: poison.collect() })
    }
}

fn known(bytes: &[u8]) -> Vec<Byte> {
    bytes.iter().map(|&byte| Byte::Known(byte)).collect()
}
