//! The result of a run: the final contents of each buffer, and how often each instruction ran. It
//! gives the JSON that `eggfold run` prints.

use std::collections::BTreeMap;

use super::ElementType;

/// A buffer after a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Buffer {
    /// The type that it is printed in.
    pub ty: ElementType,
    /// What it holds.
    pub bytes: Vec<u8>,
    /// For each element, whether any of its bytes is poison. Missing entries are not.
    pub poison: Vec<bool>,
}

impl Buffer {
    /// A buffer without poison.
    pub fn new(ty: ElementType, bytes: Vec<u8>) -> Buffer {
        Buffer { ty, bytes, poison: Vec::new() }
    }

    fn write(&self, out: &mut String) {
        out.push('[');
        for (index, element) in self.bytes.chunks_exact(self.ty.size()).enumerate() {
            out.push_str(if index == 0 { "" } else { ", " });
            match self.poison.get(index) {
                Some(true) => out.push_str("null"),
                _ => self.ty.write(element, out).expect("a string takes any text"),
            }
        }
        out.push(']');
    }
}

/// The outcome of a launch that ran to its end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunResult {
    /// One entry for each argument: its contents if it is a buffer.
    pub args: Vec<Option<Buffer>>,
    /// How often each mnemonic or opcode was executed, once for each wave.
    pub executed: BTreeMap<String, u64>,
    /// What the kernel has printed.
    pub printed: String,
}

impl RunResult {
    /// The result as `eggfold run` prints it, on one line.
    pub fn to_json(&self) -> String {
        let mut out = String::from("{\"args\": [");
        for (index, argument) in self.args.iter().enumerate() {
            out.push_str(if index == 0 { "" } else { ", " });
            match argument {
                Some(buffer) => buffer.write(&mut out),
                None => out.push_str("null"),
            }
        }
        let count = |(name, count)| format!("{}: {count}", serde_json::Value::from(name));
        let counts = self.executed.iter().map(|(name, times)| count((name.as_str(), times)));
        out.push(']');
        if !self.printed.is_empty() {
            out += &format!(", \"printed\": {}", serde_json::Value::from(&*self.printed));
        }
        out + ", \"executed\": {" + &counts.collect::<Vec<_>>().join(", ") + "}}"
    }
}
