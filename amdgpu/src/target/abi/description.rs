//! What the output says about a function or a global besides its code: linkage, arguments, modes
//! and resources. Preparation fills these records in, allocation completes them, and the printer
//! writes descriptors and metadata from them.

use eggfold_engine::semantics::{Denormals, FloatMode};

use super::hidden::Hidden;
use super::{ArgumentSource, CodeObject, Inputs, KernelSource, PixelInputs, Platform};
use crate::target::mir::Lines;

/// The most work-items that any workgroup may have.
pub(crate) const LARGEST_WORKGROUP: u32 = 1024;

/// The room for objects of variable size where the runtime adds none. It is what llc assumes.
const ASSUMED_STACK_BYTES: u32 = 4096;

/// Who sees a symbol at link time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub(crate) enum Linkage {
    /// Everyone.
    #[default]
    External,
    /// Everyone, and another definition may win.
    Weak,
    /// This module.
    Internal,
}

/// Who sees a symbol at load time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub(crate) enum Visibility {
    /// Everyone, and it may be preempted. A relative relocation cannot reach such a global.
    #[default]
    Default,
    /// Everyone.
    Protected,
    /// This code object.
    Hidden,
}

/// A stage of the graphics pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub(crate) enum Stage {
    /// `amdgpu_cs`.
    Compute,
    /// `amdgpu_gs`.
    Geometry,
    /// `amdgpu_ps`.
    Pixel,
    /// `amdgpu_vs`.
    Vertex,
}

/// How a function is entered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub(crate) enum Kind {
    /// By a dispatch.
    #[default]
    Kernel,
    /// By a call.
    Callable,
    /// By the graphics pipeline.
    Shader(Stage),
}

/// What a kernel argument is to the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub(crate) enum ValueKind {
    /// Bytes that are copied.
    ByValue,
    /// A pointer into the address space of this number, other than LDS.
    GlobalBuffer(u32),
    /// A pointer to LDS that the launch allocates, with this alignment.
    DynamicSharedPointer(u32),
    /// An OpenCL image.
    Image,
    /// An OpenCL sampler.
    Sampler,
    /// An OpenCL pipe.
    Pipe,
    /// An OpenCL queue on the device.
    Queue,
}

impl ValueKind {
    /// Whether it is an address in global memory.
    pub(crate) fn is_address(self) -> bool {
        !matches!(self, ValueKind::ByValue | ValueKind::DynamicSharedPointer(_))
    }
}

/// An explicit argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Argument {
    /// Where it is in the argument segment.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// What it is.
    pub kind: ValueKind,
    /// What the front end said about it.
    pub source: ArgumentSource,
}

/// How many registers of each kind, from the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegisterCounts {
    pub sgprs: u32,
    pub vgprs: u32,
}

/// What a function calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Callees {
    /// The symbols that it calls directly, defined or not.
    pub(crate) direct: Vec<String>,
    pub(crate) has_indirect: bool,
}

/// A finished function. Its register counts are read off its code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub(crate) struct Description {
    /// Its symbol.
    pub name: String,
    /// Who links to it.
    pub linkage: Linkage,
    /// Who loads it.
    pub visibility: Visibility,
    /// How it is entered.
    pub kind: Kind,
    /// A kernel's inputs, as they were given to [`Layout::new`](super::Layout::new).
    pub inputs: Inputs,
    /// A kernel's explicit arguments.
    pub arguments: Vec<Argument>,
    /// The greatest alignment among them.
    pub argument_alignment: u32,
    /// The hidden arguments that it asks for. They start at [`Description::hidden_offset`].
    pub hidden: Vec<&'static Hidden>,
    /// The room for them, which is zero if it reads none.
    pub hidden_bytes: u32,
    /// What loads it.
    pub platform: Platform,
    /// What the front end said about a kernel.
    pub source: KernelSource,
    /// The section that it asks for, in place of `.text`.
    pub section: Option<String>,
    /// The alignment of its code in bytes.
    pub alignment: u32,
    /// The most registers that it may use.
    pub register_limits: RegisterCounts,
    /// Whether its workgroups are kept to one compute unit, on a chip that could spread them.
    pub cu_mode: bool,
    /// The registers that a shader's arguments fill.
    pub shader_inputs: RegisterCounts,
    /// What hardware is to supply to a pixel shader.
    pub pixel_inputs: PixelInputs,
    /// The LDS that it allocates itself, in bytes.
    pub lds_bytes: u32,
    /// The scratch of one work-item, in bytes.
    pub scratch_bytes: u32,
    /// Whether it uses scratch beyond that, whose amount is known only as it runs.
    pub has_dynamic_stack: bool,
    /// Whether its code reads [`FRAME_SIZE`](super::convention::FRAME_SIZE).
    pub reads_frame_size: bool,
    pub callees: Callees,
    /// Whether an indirect call may reach it.
    pub is_addressed: bool,
    /// The mode in which it starts.
    pub float_mode: FloatMode,
    /// The `clamp` modifier takes a NaN to zero, and so can stand for a minimum and a maximum.
    pub(crate) clamps_nan: bool,
    /// The most work-items in a workgroup.
    pub max_workgroup_size: u32,
    /// The one workgroup size that it allows, if so.
    pub required_workgroup_size: Option<[u32; 3]>,
    /// Whether the grid must be a multiple of the workgroup.
    pub uniform_workgroups: bool,
    /// The source lines that its instructions refer to.
    pub lines: Lines,
    /// The most waves that it wants on one SIMD. The registers that more would need are its to use.
    pub most_waves: Option<u32>,
    /// The name and the position of each value that is spilled from VGPRs.
    pub spilled: Vec<(String, eggfold_engine::ir::Position)>,
}

impl Description {
    /// An external function without arguments or memory.
    pub(crate) fn new(name: impl Into<String>, kind: Kind) -> Description {
        Description {
            name: name.into(),
            linkage: Linkage::External,
            visibility: Visibility::Default,
            kind,
            inputs: Inputs::default(),
            arguments: Vec::new(),
            argument_alignment: 4,
            clamps_nan: true,
            hidden: Vec::new(),
            hidden_bytes: 0,
            platform: Platform::default(),
            source: KernelSource::default(),
            section: None,
            alignment: if kind == Kind::Callable { 4 } else { 256 },
            register_limits: RegisterCounts { sgprs: u32::MAX, vgprs: u32::MAX },
            cu_mode: false,
            shader_inputs: RegisterCounts::default(),
            pixel_inputs: PixelInputs::default(),
            lds_bytes: 0,
            scratch_bytes: 0,
            has_dynamic_stack: false,
            reads_frame_size: false,
            callees: Callees::default(),
            is_addressed: false,
            float_mode: FloatMode::with_denormals(
                Denormals::KEPT,
                Denormals::KEPT,
                !matches!(kind, Kind::Shader(_)),
            ),
            max_workgroup_size: LARGEST_WORKGROUP,
            required_workgroup_size: None,
            uniform_workgroups: false,
            lines: Lines::default(),
            most_waves: None,
            spilled: Vec::new(),
        }
    }

    pub(crate) fn makes_calls(&self) -> bool {
        self.callees.has_indirect || !self.callees.direct.is_empty()
    }

    /// Whether the runtime is told to add room for a stack. Version 4 has no way to say so.
    pub(crate) fn declares_dynamic_stack(&self) -> bool {
        self.has_dynamic_stack && self.platform.code_object >= CodeObject::V5
    }

    /// The scratch bytes of a work-item that it asks the runtime for.
    pub(crate) fn declared_scratch_bytes(&self) -> u32 {
        let must_guess = self.has_dynamic_stack && !self.declares_dynamic_stack();
        self.scratch_bytes.saturating_add(if must_guess { ASSUMED_STACK_BYTES } else { 0 })
    }

    /// Where the explicit arguments end.
    pub(crate) fn explicit_bytes(&self) -> u32 {
        self.arguments.iter().map(|argument| argument.offset + argument.size).max().unwrap_or(0)
    }

    /// Where the hidden arguments start.
    pub(crate) fn hidden_offset(&self) -> u32 {
        self.explicit_bytes().next_multiple_of(8)
    }

    /// The size of a kernel's argument segment.
    pub(crate) fn kernarg_bytes(&self) -> u32 {
        let start =
            if self.hidden_bytes > 0 { self.hidden_offset() } else { self.explicit_bytes() };
        (start + self.hidden_bytes).next_multiple_of(4)
    }
}

/// An address, or the distance between two, within a global's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DataRelocation {
    /// Where it is.
    pub offset: usize,
    /// Its size, which is 4 or 8 bytes.
    pub size: usize,
    /// The global that it points into.
    pub symbol: String,
    /// The global whose address is subtracted.
    pub relative_to: Option<String>,
    /// How far.
    pub addend: i64,
}

/// A global variable or constant in device memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Data {
    /// Its symbol.
    pub name: String,
    /// Who links to it.
    pub linkage: Linkage,
    /// Who loads it.
    pub visibility: Visibility,
    /// Whether code may write it.
    pub writable: bool,
    /// Its alignment in bytes.
    pub alignment: u32,
    /// The section that it asks for, in place of the usual one.
    pub section: Option<String>,
    /// Its contents.
    pub bytes: Vec<u8>,
    /// The addresses in it, in order of offset.
    pub relocations: Vec<DataRelocation>,
    /// For an alias, which has no contents: the global that it points into, and how far.
    pub aliasee: Option<(String, i64)>,
}

/// Where a function or a global goes unless it asks for a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UsualSection {
    Code,
    Constants,
    /// Constants that hold addresses, which the loader writes.
    Relocated,
    Variables,
    /// Variables that start as zeros, and take no room in the file.
    Zeros,
}

impl UsualSection {
    pub(crate) fn name(self) -> &'static str {
        [".text", ".rodata", ".data.rel.ro", ".data", ".bss"][self as usize]
    }
}

impl Data {
    /// Who loads it. Code addresses a global relative to the program counter. That distance is not
    /// known at link time if the symbol can be preempted.
    pub(crate) fn fixed_visibility(&self) -> Visibility {
        match self.visibility {
            Visibility::Default => Visibility::Protected,
            other => other,
        }
    }

    /// Its section, unless it asks for one.
    pub(crate) fn usual_section(&self) -> UsualSection {
        let is_zero = || self.relocations.is_empty() && self.bytes.iter().all(|&byte| byte == 0);
        match self.writable {
            true if is_zero() => UsualSection::Zeros,
            true => UsualSection::Variables,
            false if self.relocations.is_empty() => UsualSection::Constants,
            false => UsualSection::Relocated,
        }
    }
}
