//! Describes a launch: which kernel to run, on what grid, and with what arguments. It checks a
//! launch against the limits, and gives the ids and sizes of its workgroups.

use super::ElementType;

/// One dispatch of a kernel.
///
/// ```
/// # extern crate eggfold_engine as eggfold;
/// use eggfold::launch::Launch;
///
/// let launch = Launch::from_json(
///     r#"{"kernel": "k", "grid": [6, 1, 1], "workgroup": [4, 1, 1],
///         "args": [{"kind": "buffer", "type": "f32", "data": [1, "nan"]}]}"#,
/// )?;
/// assert_eq!(launch.group_counts(), [2, 1, 1]);
/// assert_eq!(launch.group_size([1, 0, 0]), [2, 1, 1]);
/// # Ok::<(), eggfold::launch::LaunchError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Launch {
    /// The kernel's name.
    pub kernel: String,
    /// The number of work-items in each dimension.
    pub grid: [u32; 3],
    /// The size of a whole workgroup in each dimension.
    pub workgroup: [u32; 3],
    /// The explicit arguments.
    pub args: Vec<Argument>,
    /// How many bytes the kernel's unsized LDS arrays have. They all start at one address.
    pub dynamic_lds: u32,
    pub(crate) places: Places,
}

/// A part of a launch, which an error can point at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The kernel's name.
    Kernel,
    /// The size of the grid.
    Grid,
    /// The size of a workgroup.
    Workgroup,
    /// The list of arguments.
    Arguments,
    /// The argument with this index.
    Argument(usize),
    /// The size of the unsized LDS arrays.
    DynamicLds,
}

/// The byte offset of each part in the file that it was read from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Places(pub(super) Vec<(Part, usize)>);

/// How a launch was written is no part of its value.
impl PartialEq for Places {
    fn eq(&self, _: &Places) -> bool {
        true
    }
}

impl Eq for Places {}

/// An argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// A pointer to global memory.
    Buffer {
        /// The type that its result is printed in.
        ty: ElementType,
        /// What it holds at first.
        bytes: Vec<u8>,
    },
    /// A value.
    Value {
        /// The type that it was written in, which need not be the parameter's.
        ty: ElementType,
        /// Its bytes.
        bytes: Vec<u8>,
    },
    /// A pointer to memory that each workgroup has for itself.
    Local {
        /// Its size.
        bytes: u32,
    },
}

/// Why a launch was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct LaunchError {
    /// The cause.
    pub message: String,
    /// The byte offset in the file, if the cause is at one place.
    pub offset: Option<usize>,
}

impl LaunchError {
    /// An error about the launch as a whole, such as that it does not fit its kernel.
    pub fn new(message: impl Into<String>) -> LaunchError {
        LaunchError { message: message.into(), offset: None }
    }
}

impl Launch {
    /// The most work-items of a workgroup.
    #[doc(hidden)]
    pub const MAX_WORKGROUP: u64 = 1024;
    /// The most work-items of a grid.
    #[doc(hidden)]
    pub const MAX_GRID: u64 = 1 << 24;
    /// The most arguments.
    #[doc(hidden)]
    pub const MAX_ARGUMENTS: usize = 1 << 16;
    /// The most elements of one argument.
    #[doc(hidden)]
    pub const MAX_ELEMENTS: usize = 1 << 22;
    /// The most bytes of all arguments together.
    #[doc(hidden)]
    pub const MAX_BYTES: usize = 64 << 20;
    /// The most bytes of all local arguments and dynamic LDS together.
    #[doc(hidden)]
    pub const MAX_LOCAL_BYTES: u64 = 1 << 20;

    /// A launch that is checked against the limits.
    pub fn new(
        kernel: &str,
        grid: [u32; 3],
        workgroup: [u32; 3],
        args: Vec<Argument>,
    ) -> Result<Launch, LaunchError> {
        let (kernel, places) = (kernel.to_owned(), Places::default());
        let launch = Launch { kernel, grid, workgroup, args, dynamic_lds: 0, places };
        launch.validate().map(|()| launch)
    }

    /// An error that points at a part of the launch, if that was read from a file.
    pub fn error_at(&self, part: Part, message: impl Into<String>) -> LaunchError {
        let place = self.places.0.iter().find(|&&(found, _)| found == part);
        LaunchError { message: message.into(), offset: place.map(|&(_, offset)| offset) }
    }

    /// Checks it against the limits.
    pub fn validate(&self) -> Result<(), LaunchError> {
        for (part, sizes) in [(Part::Grid, self.grid), (Part::Workgroup, self.workgroup)] {
            if sizes.contains(&0) {
                return Err(self.error_at(part, "each size must be at least 1"));
            }
        }
        let volume = |sizes: [u32; 3]| sizes.map(u128::from).iter().product::<u128>();
        let (mut global, mut local) = (0, 0);
        for argument in &self.args {
            match argument {
                Argument::Buffer { bytes, .. } | Argument::Value { bytes, .. } => {
                    global += bytes.len() as u128;
                }
                Argument::Local { bytes } => local += u128::from(*bytes),
            }
        }
        let limits = [
            (
                Part::Workgroup,
                "work-items in a workgroup",
                volume(self.workgroup),
                Launch::MAX_WORKGROUP,
            ),
            (Part::Grid, "work-items", volume(self.grid), Launch::MAX_GRID),
            (Part::Arguments, "bytes of arguments", global, Launch::MAX_BYTES as u64),
            (Part::Arguments, "bytes of local memory", local, Launch::MAX_LOCAL_BYTES),
            (
                Part::DynamicLds,
                "bytes of local memory",
                local + u128::from(self.dynamic_lds),
                Launch::MAX_LOCAL_BYTES,
            ),
        ];
        match limits.into_iter().find(|&(.., found, limit)| found > limit.into()) {
            Some((part, what, found, limit)) => {
                Err(self
                    .error_at(part, format!("the launch has {found} {what}; the limit is {limit}")))
            }
            None => Ok(()),
        }
    }

    /// Finds its kernel among those of a file, each given by its name and its number of arguments.
    pub fn find_kernel<'a>(
        &self,
        kernels: impl Iterator<Item = (&'a str, usize)> + Clone,
    ) -> Result<usize, LaunchError> {
        let (name, given) = (&self.kernel, self.args.len());
        match kernels.clone().enumerate().find(|(_, (found, _))| found == name) {
            Some((index, (_, wanted))) if wanted == given => Ok(index),
            Some((_, (_, wanted))) => {
                let plural = if wanted == 1 { "" } else { "s" };
                let message = format!(
                    "`{name}` takes {wanted} argument{plural}, but the launch gives {given}"
                );
                Err(self.error_at(Part::Arguments, message))
            }
            None => {
                let names: Vec<_> = kernels.take(8).map(|(name, _)| format!("`{name}`")).collect();
                let others = if names.is_empty() { "none".into() } else { names.join(", ") };
                Err(self.error_at(
                    Part::Kernel,
                    format!("there is no kernel `{name}`; the file has {others}"),
                ))
            }
        }
    }

    /// The number of dimensions that the dispatch packet states: up to the last that is not 1.
    pub fn dimensions(&self) -> u32 {
        (1..3).rfind(|&axis| self.grid[axis] > 1).map_or(1, |axis| axis as u32 + 1)
    }

    /// The number of workgroups in each dimension, a last partial one included.
    pub fn group_counts(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.grid[axis].div_ceil(self.workgroup[axis]))
    }

    /// The id of every workgroup, with x changing fastest.
    pub fn groups(&self) -> impl Iterator<Item = [u32; 3]> + use<> {
        let [nx, ny, nz] = self.group_counts();
        (0..nz).flat_map(move |z| (0..ny).flat_map(move |y| (0..nx).map(move |x| [x, y, z])))
    }

    /// The size of one workgroup, which is smaller at the far edges of the grid.
    pub fn group_size(&self, group: [u32; 3]) -> [u32; 3] {
        [0, 1, 2].map(|axis| {
            let size = self.workgroup[axis];
            size.min(self.grid[axis].saturating_sub(group[axis].saturating_mul(size)))
        })
    }
}
