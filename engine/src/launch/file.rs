//! Reads a launch file. It takes JSON text, and gives a [`Launch`] with the position of each of its
//! parts, so that later errors can point at them.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::description::Places;
use super::element::whole_number;
use super::{Argument, ElementType, Launch, LaunchError, Part};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `kernel`, `grid`, `workgroup` and `args`")]
struct WrittenLaunch<'a> {
    #[serde(borrow)]
    kernel: &'a RawValue,
    grid: &'a RawValue,
    workgroup: &'a RawValue,
    args: Option<&'a RawValue>,
    dynamic_lds: Option<&'a RawValue>,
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
struct WrittenArgument<'a> {
    kind: ArgumentKind,
    #[serde(rename = "type", borrow)]
    ty: Option<&'a RawValue>,
    data: Option<List<'a, { Launch::MAX_ELEMENTS }>>,
    bytes: Option<&'a RawValue>,
}

/// A list that is refused as soon as it is too long.
struct List<'a, const MOST: usize>(Vec<&'a RawValue>);

impl<'de: 'a, 'a, const MOST: usize> Deserialize<'de> for List<'a, MOST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(List(Vec::new()))
    }
}

impl<'de: 'a, 'a, const MOST: usize> Visitor<'de> for List<'a, MOST> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(element) = list.next_element()? {
            if self.0.len() == MOST {
                return Err(Error::custom(format!("this list may have at most {MOST} elements")));
            }
            self.0.push(element);
        }
        Ok(self)
    }
}

impl Launch {
    /// Reads a launch file, and checks it against the limits.
    pub fn from_json(text: &str) -> Result<Launch, LaunchError> {
        let file = File(text);
        let json = text.trim_start_matches('\u{feff}');
        if !json.trim_start().starts_with('{') || json.contains('\0') {
            let message = "this is not a launch file, which is a JSON object as UTF-8 text";
            return Err(LaunchError::new(message));
        }
        let written: WrittenLaunch<'_> = file.read(json)?;
        let List::<{ Launch::MAX_ARGUMENTS }>(arguments) =
            written.args.map_or(Ok(List(Vec::new())), |list| file.read(list.get()))?;
        let parts = [
            (Part::Kernel, written.kernel),
            (Part::Grid, written.grid),
            (Part::Workgroup, written.workgroup),
        ];
        let parts = parts.into_iter().chain(written.args.map(|list| (Part::Arguments, list)));
        let parts = parts.chain(written.dynamic_lds.map(|bytes| (Part::DynamicLds, bytes)));
        let parts = parts.chain((0..).map(Part::Argument).zip(arguments.iter().copied()));
        let launch = Launch {
            kernel: file.read(written.kernel.get())?,
            grid: file.sizes(written.grid)?,
            workgroup: file.sizes(written.workgroup)?,
            args: arguments.iter().map(|it| file.argument(it)).collect::<Result<_, _>>()?,
            dynamic_lds: written.dynamic_lds.map_or(Ok(0), |bytes| file.bytes(bytes))?,
            places: Places(parts.map(|(part, raw)| (part, file.offset(raw.get()))).collect()),
        };
        launch.validate().map(|()| launch)
    }
}

fn size(piece: &RawValue) -> Option<u32> {
    whole_number(piece.get())?.try_into().ok()
}

/// What to say if a syntax error is at a word that Python writes for a float, which is not JSON.
fn bare_float(rest: &str, is_negated: bool) -> Option<String> {
    let spellings = [("NaN", "nan"), ("nan", "nan"), ("Infinity", "inf"), ("inf", "inf")];
    let (bare, quoted) = spellings.into_iter().find(|(bare, _)| rest.starts_with(bare))?;
    let sign = if is_negated { "-" } else { "" };
    let quoted = if quoted == "inf" { format!("{sign}inf") } else { quoted.to_owned() };
    Some(format!("JSON has no bare `{sign}{bare}`: write the string \"{quoted}\""))
}

/// The whole text. Every `piece` is a slice of it.
struct File<'a>(&'a str);

impl<'a> File<'a> {
    fn offset(&self, piece: &str) -> usize {
        piece.as_ptr().addr() - self.0.as_ptr().addr()
    }

    fn error(&self, piece: &RawValue, message: impl Into<String>) -> LaunchError {
        LaunchError { message: message.into(), offset: Some(self.offset(piece.get())) }
    }

    fn read<T: Deserialize<'a>>(&self, piece: &'a str) -> Result<T, LaunchError> {
        serde_json::from_str(piece).map_err(|error| {
            let message = error.to_string();
            let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let lines = piece.split_inclusive('\n').take(error.line().saturating_sub(1));
            let within = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            // The error is at some letter of the word that caused it.
            let before =
                piece[..piece.floor_char_boundary(within)].trim_end_matches(char::is_alphabetic);
            let advice = bare_float(&piece[before.len()..], before.ends_with('-'));
            let message =
                advice.filter(|_| error.is_syntax()).unwrap_or_else(|| message.to_owned());
            LaunchError { message, offset: Some(self.offset(piece) + within) }
        })
    }

    fn sizes(&self, piece: &'a RawValue) -> Result<[u32; 3], LaunchError> {
        match self.read::<[&RawValue; 3]>(piece.get()).map(|sizes| sizes.map(size)) {
            Ok([Some(x), Some(y), Some(z)]) => Ok([x, y, z]),
            _ => Err(self.error(piece, "expected three sizes below 2^32, such as [64, 1, 1]")),
        }
    }

    fn bytes(&self, piece: &RawValue) -> Result<u32, LaunchError> {
        size(piece).ok_or_else(|| self.error(piece, "expected a number of bytes below 2^32"))
    }

    fn argument(&self, piece: &'a RawValue) -> Result<Argument, LaunchError> {
        let WrittenArgument { kind, ty, data, bytes } = self.read(piece.get())?;
        match (kind, ty.map(|ty| self.element_type(ty)).transpose()?, data, bytes) {
            (ArgumentKind::Buffer, Some(ty), Some(data), None) => {
                Ok(Argument::Buffer { ty, bytes: self.encode(ty, &data.0)? })
            }
            (ArgumentKind::Value, Some(ty), Some(data), None) => {
                Ok(Argument::Value { ty, bytes: self.encode(ty, &data.0)? })
            }
            (ArgumentKind::Local, None, None, Some(bytes)) => {
                Ok(Argument::Local { bytes: self.bytes(bytes)? })
            }
            (ArgumentKind::Local, ..) => {
                Err(self.error(piece, "a local argument has `bytes` alone"))
            }
            _ => {
                Err(self.error(piece, "a buffer or a value has `type` and `data`, and no `bytes`"))
            }
        }
    }

    fn element_type(&self, piece: &'a RawValue) -> Result<ElementType, LaunchError> {
        let name: String = self.read(piece.get())?;
        ElementType::ALL.into_iter().find(|ty| ty.to_string() == name).ok_or_else(|| {
            let known = ElementType::ALL.map(|ty| ty.to_string()).join(", ");
            self.error(piece, format!("`{name:.40}` is not one of the types {known}"))
        })
    }

    fn encode(&self, ty: ElementType, elements: &[&RawValue]) -> Result<Vec<u8>, LaunchError> {
        let mut bytes = Vec::with_capacity(elements.len() * ty.size());
        for (index, &element) in elements.iter().enumerate() {
            let text = element.get();
            let wrong = || {
                self.error(
                    element,
                    format!("element {index} of `data`, {text:.40}, is not a valid {ty}"),
                )
            };
            bytes.extend(&ty.encode(text).ok_or_else(wrong)?.to_le_bytes()[..ty.size()]);
        }
        Ok(bytes)
    }
}
