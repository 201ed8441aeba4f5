//! The launch file: which kernel to run, on what grid, with what arguments.

use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::Value as Json;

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
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Launch {
    /// The kernel's name.
    pub kernel: String,
    /// The number of work-items in each dimension.
    pub grid: [u32; 3],
    /// The size of a whole workgroup in each dimension.
    pub workgroup: [u32; 3],
    /// The explicit arguments.
    #[serde(default)]
    pub args: Vec<Argument>,
}

/// An argument of a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "WrittenArgument")]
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

    fn from_json(error: &serde_json::Error, text: &str) -> LaunchError {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        LaunchError { message: message.to_owned(), offset: Some(offset) }
    }
}

impl Launch {
    /// The most work-items of a workgroup.
    pub const MAX_WORKGROUP: u64 = 1024;
    /// The most work-items of a grid.
    pub const MAX_GRID: u64 = 1 << 24;
    /// The most elements of one argument.
    pub const MAX_ELEMENTS: usize = 1 << 22;
    /// The most bytes of all arguments together.
    pub const MAX_BYTES: usize = 64 << 20;
    /// The most bytes of all local arguments together.
    pub const MAX_LOCAL_BYTES: u64 = 1 << 20;

    /// A launch that is checked against the limits.
    pub fn new(
        kernel: &str,
        grid: [u32; 3],
        workgroup: [u32; 3],
        args: Vec<Argument>,
    ) -> Result<Launch, LaunchError> {
        let launch = Launch { kernel: kernel.to_owned(), grid, workgroup, args };
        launch.validate().map(|()| launch)
    }

    /// Reads a launch file, and checks it against the limits.
    pub fn from_json(text: &str) -> Result<Launch, LaunchError> {
        let launch: Launch =
            serde_json::from_str(text).map_err(|error| LaunchError::from_json(&error, text))?;
        launch.validate().map(|()| launch)
    }

    /// Checks it against the limits.
    pub fn validate(&self) -> Result<(), LaunchError> {
        if self.grid.contains(&0) || self.workgroup.contains(&0) {
            return Err(LaunchError::new("each size in `grid` and `workgroup` must be at least 1"));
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
            ("work-items in a workgroup", volume(self.workgroup), Launch::MAX_WORKGROUP),
            ("work-items", volume(self.grid), Launch::MAX_GRID),
            ("bytes of arguments", global, Launch::MAX_BYTES as u64),
            ("bytes of local memory", local, Launch::MAX_LOCAL_BYTES),
        ];
        match limits.iter().find(|(_, found, limit)| *found > u128::from(*limit)) {
            Some((what, found, limit)) => Err(LaunchError::new(format!(
                "the launch has {found} {what}; the limit is {limit}"
            ))),
            None => Ok(()),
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

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum ArgumentKind {
    Buffer,
    Value,
    Local,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an argument")]
struct WrittenArgument {
    kind: ArgumentKind,
    #[serde(rename = "type")]
    ty: Option<ElementType>,
    data: Option<Elements>,
    bytes: Option<u32>,
}

/// A list that is refused as soon as it is too long.
struct Elements(Vec<Json>);

impl<'de> Deserialize<'de> for Elements {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Elements, D::Error> {
        deserializer.deserialize_seq(Elements(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Elements {
    type Value = Elements;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a list of numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Elements, A::Error> {
        while let Some(element) = list.next_element()? {
            if self.0.len() == Launch::MAX_ELEMENTS {
                let message = format!("an argument may have at most {} elements", self.0.len());
                return Err(serde::de::Error::custom(message));
            }
            self.0.push(element);
        }
        Ok(self)
    }
}

impl TryFrom<WrittenArgument> for Argument {
    type Error = String;

    fn try_from(written: WrittenArgument) -> Result<Argument, String> {
        match (written.kind, written.ty, written.data, written.bytes) {
            (ArgumentKind::Buffer, Some(ty), Some(data), None) => {
                Ok(Argument::Buffer { ty, bytes: encode(ty, &data.0)? })
            }
            (ArgumentKind::Value, Some(ty), Some(data), None) => {
                Ok(Argument::Value { ty, bytes: encode(ty, &data.0)? })
            }
            (ArgumentKind::Local, None, None, Some(bytes)) => Ok(Argument::Local { bytes }),
            (ArgumentKind::Local, ..) => Err("a local argument has `bytes` alone".into()),
            _ => Err("a buffer or a value has `type` and `data`, and no `bytes`".into()),
        }
    }
}

fn encode(ty: ElementType, elements: &[Json]) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::with_capacity(elements.len() * ty.size());
    for (index, element) in elements.iter().enumerate() {
        let wrong = || format!("element {index} of `data`, {element}, is not a valid {ty}");
        bytes.extend(&ty.encode(element).ok_or_else(wrong)?.to_le_bytes()[..ty.size()]);
    }
    Ok(bytes)
}
