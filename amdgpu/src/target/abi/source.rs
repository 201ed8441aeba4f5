//! What the front end said about a kernel and its arguments, which the metadata passes on.
//!
//! None of it changes the code. An OpenCL runtime reads it to check and convert arguments, and to
//! answer queries.

use eggfold_engine::ir::{Global, MetadataItem, Module, Type};

use super::ValueKind;

/// When the loader runs a kernel by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// After loading.
    Init,
    /// Before unloading.
    Fini,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct KernelSource {
    pub(crate) opencl_version: Option<[u32; 2]>,
    pub(crate) workgroup_size_hint: Option<[u32; 3]>,
    pub(crate) vector_type_hint: Option<String>,
    /// The most workgroups along each axis, where that is limited.
    pub(crate) max_workgroups: [Option<u32>; 3],
    pub(crate) phase: Option<Phase>,
}

impl KernelSource {
    pub(crate) fn of(module: &Module, kernel: &Global) -> KernelSource {
        let attribute = |key| kernel.function()?.attributes.string(key);
        let mut limits = attribute("amdgpu-max-num-workgroups").unwrap_or_default().split(',');
        let mut limit =
            || limits.next()?.trim().parse().ok().filter(|it| ![0, u32::MAX].contains(it));
        let versions = module.named_metadata("opencl.ocl.version");
        let phases = [("device-init", Phase::Init), ("device-fini", Phase::Fini)];
        KernelSource {
            opencl_version: versions.and_then(|mut nodes| numbers(nodes.next()?)),
            workgroup_size_hint: kernel.metadata("work_group_size_hint").and_then(numbers),
            vector_type_hint: kernel.metadata("vec_type_hint").and_then(hinted_type),
            max_workgroups: [limit(), limit(), limit()],
            phase: phases.into_iter().find_map(|(key, phase)| attribute(key).map(|_| phase)),
        }
    }
}

fn numbers<const N: usize>(items: &[MetadataItem]) -> Option<[u32; N]> {
    let numbers: Option<Vec<u32>> = items.iter().map(|it| it.number()?.try_into().ok()).collect();
    numbers?.try_into().ok()
}

/// The OpenCL name of the type in a `!vec_type_hint`.
fn hinted_type(hint: &[MetadataItem]) -> Option<String> {
    let [MetadataItem::Constant(ty) | MetadataItem::Number(ty, _), signed] = hint else {
        return None;
    };
    const NAMES: [(Type, &str); 7] = [
        (Type::I8, "char"),
        (Type::I16, "short"),
        (Type::I32, "int"),
        (Type::I64, "long"),
        (Type::F16, "half"),
        (Type::F32, "float"),
        (Type::F64, "double"),
    ];
    let (_, name) = NAMES.iter().find(|(known, _)| *known == ty.element())?;
    let sign = if ty.element().is_int() && signed.number()? == 0 { "u" } else { "" };
    Some(format!("{sign}{name}{}", ty.lanes().map_or(String::new(), |lanes| lanes.to_string())))
}

/// The qualifiers that the metadata has a key for.
const QUALIFIERS: [&str; 4] = ["const", "restrict", "volatile", "pipe"];
const ACCESSES: [&str; 3] = ["read_only", "write_only", "read_write"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ArgumentSource {
    pub(crate) name: Option<String>,
    pub(crate) type_name: Option<String>,
    /// One of [`ACCESSES`].
    pub(crate) access: Option<&'static str>,
    /// Some of [`QUALIFIERS`].
    pub(crate) qualifiers: Vec<&'static str>,
}

fn text_of<'a>(kernel: &'a Global, kind: &str, index: usize) -> Option<&'a str> {
    let text = str::from_utf8(kernel.metadata(kind)?.get(index)?.text()?).ok()?;
    Some(text).filter(|text| !text.is_empty())
}

impl ArgumentSource {
    pub(crate) fn of(kernel: &Global, index: usize) -> ArgumentSource {
        let text = |kind| text_of(kernel, kind, index);
        let written = text("kernel_arg_type_qual").unwrap_or_default();
        let is_written = |known: &&str| written.split(' ').any(|word| word == *known);
        ArgumentSource {
            name: text("kernel_arg_name").map(str::to_owned),
            type_name: text("kernel_arg_type").map(str::to_owned),
            access: text("kernel_arg_access_qual")
                .and_then(|access| ACCESSES.into_iter().find(|known| *known == access)),
            qualifiers: QUALIFIERS.into_iter().filter(is_written).collect(),
        }
    }

    /// The argument's kind, if it is a handle of an OpenCL object. In the IR it is a plain pointer.
    pub(crate) fn handle_kind(&self, kernel: &Global, index: usize) -> Option<ValueKind> {
        let is_image = |name: &str| {
            ["image1d_", "image2d_", "image3d_"].iter().any(|start| name.starts_with(start))
                && name.ends_with("_t")
        };
        match text_of(kernel, "kernel_arg_base_type", index).unwrap_or_default() {
            _ if self.qualifiers.contains(&"pipe") => Some(ValueKind::Pipe),
            "sampler_t" => Some(ValueKind::Sampler),
            "queue_t" => Some(ValueKind::Queue),
            name => is_image(name).then_some(ValueKind::Image),
        }
    }
}
