//! Reads kernel descriptors and the metadata that goes with them. It takes their fields, and
//! gives what the simulator needs to start each kernel: its arguments, preloaded registers,
//! floating-point mode and resource limits.

use rustc_hash::FxHashMap;

use super::directives::{DescriptorText, Line, Outline};
use super::{Parsed, ReadError, words};
use crate::target::abi::{
    Argument, ArgumentSource, Description, Input, Inputs, Kind, LARGEST_WORKGROUP, Layout, Mode,
    USER_SGPRS, ValueKind,
};
use crate::target::subtarget::{Feature, Subtarget};

/// The scratch that a work-item gets beyond its frame if its kernel asks for a dynamic stack.
const DYNAMIC_STACK_BYTES: u32 = 16 << 10;

/// What the runtime knows about a kernel.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub(crate) description: Description,
    pub(crate) subtarget: Subtarget,
    pub(crate) layout: Layout,
    /// The hidden arguments that it asks for, each with its value kind.
    pub(crate) hidden: Vec<(String, Argument)>,
    pub(crate) kernarg_bytes: u32,
    /// The first dword of the arguments that is preloaded.
    pub(crate) first_preloaded: u32,
    pub(crate) vgprs: u32,
    pub(crate) accumulators: u32,
    pub(crate) sgprs: u32,
    pub(crate) reserves_vcc: bool,
    pub(crate) reserves_flat_scratch: bool,
    /// Whether hardware sets up the scratch base.
    pub(crate) has_scratch_base: bool,
    /// The mode register at its start.
    pub(crate) mode: Mode,
}

/// A value in the metadata.
#[derive(Clone, Copy)]
pub(super) enum Scalar<'a> {
    /// As assembly spells it.
    Yaml(&'a str),
    Text(&'a str),
    Number(u32),
}

/// The scalar entries of one mapping in the metadata. Nested lists and mappings are left out.
#[derive(Default)]
pub(super) struct Mapping<'a> {
    pub(super) values: FxHashMap<&'a str, Scalar<'a>>,
    pub(super) offset: usize,
}

impl Mapping<'_> {
    fn number(&self, key: &str, default: Option<u32>) -> Result<u32, ReadError> {
        let value = match self.values.get(key) {
            Some(Scalar::Yaml(text)) => words::number(text),
            Some(&Scalar::Number(number)) => Ok(number),
            Some(Scalar::Text(_)) => Err(format!("`{key}` in the metadata is not a number")),
            None => default.ok_or_else(|| format!("the metadata lacks `{key}`")),
        };
        value.map_err(|message| ReadError { message, offset: self.offset })
    }

    pub(super) fn text(&self, key: &str) -> String {
        let text = match self.values.get(key) {
            Some(Scalar::Yaml(text)) => text.trim_start_matches("!str "),
            Some(&Scalar::Text(text)) => return text.to_owned(),
            _ => "",
        };
        match text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            Some(inner) => inner.replace("''", "'"),
            None if text.starts_with('"') => words::symbol(text).unwrap_or_default().0,
            None => text.to_owned(),
        }
    }
}

/// A kernel's entry in the metadata.
#[derive(Default)]
pub(super) struct Entry<'a> {
    pub(super) own: Mapping<'a>,
    pub(super) arguments: Vec<Mapping<'a>>,
    pub(super) required_size: Vec<u32>,
}

/// Reads the little YAML that code objects use: a list of kernels, each with lists in it.
fn entries<'a>(lines: &[Line<'a>]) -> Vec<Entry<'a>> {
    let (mut entries, mut own_indent, mut list) = (Vec::<Entry<'a>>::new(), None, "");
    let kernels = lines.iter().skip_while(|line| !line.text.starts_with("amdhsa.kernels")).skip(1);
    for line in kernels.take_while(|line| line.text.is_empty() || line.text.starts_with([' ', '-']))
    {
        let item = line.text.trim_start().strip_prefix("- ");
        let text = item.unwrap_or(line.text).trim_start();
        let indent = line.text.len() - text.len();
        let is_own = indent <= *own_indent.get_or_insert(indent);
        if is_own && item.is_some() {
            entries.push(Entry::default());
        }
        let Some(entry) = entries.last_mut() else { continue };
        let pair = |text: &'a str| {
            text.split_once(':').map(|(key, value)| (key.trim(), Scalar::Yaml(value.trim())))
        };
        if is_own {
            entry.own.values.extend(pair(text));
            entry.own.offset = line.offset;
            list = pair(text).map_or("", |pair| pair.0);
        } else if list == ".args" {
            entry
                .arguments
                .extend(item.map(|_| Mapping { offset: line.offset, ..Mapping::default() }));
            let fields =
                text.strip_prefix('{').map(|flow| words::split(flow.trim_end_matches('}'), b","));
            let pairs = fields.unwrap_or(vec![text]).into_iter().filter_map(pair);
            if let Some(argument) = entry.arguments.last_mut() {
                argument.values.extend(pairs);
            }
        }
        if list == ".reqd_workgroup_size" {
            let numbers = text.split(|letter: char| !letter.is_ascii_digit());
            entry.required_size.extend(numbers.filter_map(|digits| digits.parse::<u32>().ok()));
        }
    }
    entries
}

impl Outline<'_> {
    pub(super) fn kernels(&self) -> Result<Vec<Kernel>, ReadError> {
        let entries = entries(&self.metadata);
        let by_symbol: FxHashMap<_, _> =
            entries.iter().map(|entry| (entry.own.text(".symbol"), entry)).collect();
        let read = |descriptor: &DescriptorText<'_>| {
            let mut kernel = self.kernel(descriptor)?;
            if let Some(entry) = by_symbol.get(&(descriptor.name.clone() + ".kd")) {
                kernel.describe(entry)?;
            }
            Ok(kernel)
        };
        self.descriptors.iter().map(read).collect()
    }

    fn kernel(&self, descriptor: &DescriptorText<'_>) -> Result<Kernel, ReadError> {
        let error = |message, offset| ReadError { message, offset };
        let evaluate = |text| -> Parsed<u32> {
            u32::try_from(self.variables.evaluate(text)?)
                .map_err(|_| format!("`{text}` is out of range"))
        };
        let field = |name: &str, default: Option<u32>| match descriptor.fields.get(name) {
            Some(line) => evaluate(line.text).map_err(|message| error(message, line.offset)),
            None => default
                .ok_or_else(|| error(format!("`.amdhsa_{name}` is missing"), descriptor.offset)),
        };
        Kernel::new(&descriptor.name, self.subtarget()?, field)
    }
}

impl Kernel {
    /// From its descriptor, of which `field` reads a directive by its name and its default.
    pub(super) fn new(
        name: &str,
        mut subtarget: Subtarget,
        field: impl Fn(&str, Option<u32>) -> Result<u32, ReadError>,
    ) -> Result<Kernel, ReadError> {
        let number = |name, default: u32| field(name, Some(default));
        let flag = |name, default: bool| number(name, default.into()).map(|value| value != 0);

        if !flag("wavefront_size32", true)? {
            subtarget = subtarget.with_attributes("+wavefrontsize64").unwrap_or(subtarget);
        }
        let ids = number("system_vgpr_workitem_id", 0)?.saturating_add(1);
        let mut inputs: Inputs = Input::WORKITEM_IDS.into_iter().take(ids as usize).collect();
        for (input, name) in Input::fields(&subtarget) {
            if flag(name, input == Input::WorkgroupIdX)? {
                inputs.insert(input);
            }
        }
        inputs.arguments = number("user_sgpr_kernarg_preload_length", 0)?.min(USER_SGPRS) as u8;
        let mode = Mode::read(number)?;
        let mode = if subtarget.has(Feature::NoIeeeMode) { mode.without_ieee_bits() } else { mode };
        let all_vgprs = field("next_free_vgpr", None)?;
        let vgprs = match subtarget.has(Feature::Accumulators) {
            true => all_vgprs.min(field("accum_offset", None)?),
            false => all_vgprs,
        };
        let mut description = Description::new(name, Kind::Kernel);
        description.inputs = inputs;
        description.lds_bytes = number("group_segment_fixed_size", 0)?;
        description.scratch_bytes = number("private_segment_fixed_size", 0)?;
        if flag("uses_dynamic_stack", false)? {
            let room = subtarget.scratch_limit().saturating_sub(description.scratch_bytes);
            description.scratch_bytes += room.min(DYNAMIC_STACK_BYTES);
        }
        description.cu_mode = !flag("workgroup_processor_mode", true)?;
        description.float_mode = mode.float_mode();
        Ok(Kernel {
            description,
            subtarget,
            layout: Layout::exact(inputs, number("user_sgpr_count", 0)?.min(32), &subtarget),
            hidden: Vec::new(),
            first_preloaded: number("user_sgpr_kernarg_preload_offset", 0)?,
            kernarg_bytes: number("kernarg_size", 0)?,
            vgprs,
            accumulators: all_vgprs - vgprs,
            sgprs: field("next_free_sgpr", None)?,
            reserves_vcc: flag("reserve_vcc", true)?,
            reserves_flat_scratch: flag("reserve_flat_scratch", true)?,
            has_scratch_base: subtarget.has(Feature::ArchitectedFlatScratch)
                && flag("enable_private_segment", false)?,
            mode,
        })
    }

    /// Adds what its metadata says.
    pub(super) fn describe(&mut self, entry: &Entry<'_>) -> Result<(), ReadError> {
        let description = &mut self.description;
        self.kernarg_bytes = entry.own.number(".kernarg_segment_size", Some(self.kernarg_bytes))?;
        description.argument_alignment = entry.own.number(".kernarg_segment_align", Some(4))?;
        description.max_workgroup_size =
            entry.own.number(".max_flat_workgroup_size", Some(LARGEST_WORKGROUP))?;
        description.uniform_workgroups =
            entry.own.number(".uniform_work_group_size", Some(0))? != 0;
        description.required_workgroup_size = entry.required_size[..].try_into().ok();
        for mapping in &entry.arguments {
            let (offset, size) = (mapping.number(".offset", None)?, mapping.number(".size", None)?);
            if offset.checked_add(size).is_none_or(|end| end > self.kernarg_bytes) {
                let message = "an argument lies beyond the argument segment".to_owned();
                return Err(ReadError { message, offset: mapping.offset });
            }
            let (word, space) = (mapping.text(".value_kind"), mapping.text(".address_space"));
            let kind = match &*word {
                "global_buffer" => ValueKind::GlobalBuffer(
                    words::lookup(&[("generic", 0), ("constant", 4)], &space).unwrap_or(1),
                ),
                "dynamic_shared_pointer" => {
                    ValueKind::DynamicSharedPointer(mapping.number(".pointee_align", Some(1))?)
                }
                "image" => ValueKind::Image,
                "sampler" => ValueKind::Sampler,
                "pipe" => ValueKind::Pipe,
                "queue" => ValueKind::Queue,
                _ => ValueKind::ByValue,
            };
            let argument = Argument { offset, size, kind, source: ArgumentSource::default() };
            match word.starts_with("hidden_") {
                true => self.hidden.push((word, argument)),
                false => description.arguments.push(argument),
            }
        }
        Ok(())
    }
}
