//! The `launch:` directive: a launch file, with the buffers that it must leave.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::programs::{Outcome, run};

pub(crate) struct Launch {
    file: Json,
    /// One entry for each argument. Without it, the interpreter's result is what is expected.
    pub(crate) expected: Option<Json>,
}

/// Stands for a long list, whose element `i` is `(first + i * step) % modulo`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sequence {
    count: i64,
    #[serde(default)]
    first: i64,
    #[serde(default)]
    step: i64,
    modulo: Option<i64>,
}

fn spell_out(list: &mut Json) -> Result<(), String> {
    if list.is_object() {
        let Sequence { count, first, step, modulo } =
            Sequence::deserialize(&*list).map_err(|error| error.to_string())?;
        *list =
            (0..count).map(|index| (first + index * step) % modulo.unwrap_or(i64::MAX)).collect();
    }
    Ok(())
}

impl Launch {
    pub(crate) fn read(text: &str) -> Result<Launch, String> {
        let mut file: Json = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let mut expected = file.as_object_mut().ok_or("a launch is an object")?.remove("expect");
        let arguments = file.get_mut("args").and_then(Json::as_array_mut).into_iter().flatten();
        let buffers = expected.iter_mut().filter_map(Json::as_array_mut).flatten();
        arguments.filter_map(|it| it.get_mut("data")).chain(buffers).try_for_each(spell_out)?;
        Ok(Launch { file, expected })
    }

    /// Runs IR or assembly.
    pub(crate) fn run(&self, program: &Path, code: &str) -> Outcome {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, self.file.to_string()).unwrap();
        run(program, &["run", "-", "--launch", file.path().to_str().unwrap()], code)
    }
}

/// What a run that ended well left in its buffers.
pub(crate) fn buffers(outcome: Outcome) -> Json {
    serde_json::from_str::<Json>(&outcome.success()).unwrap()["args"].take()
}

/// Whether an expectation has any element that is not `null`.
pub(crate) fn says_anything(expected: &Json) -> bool {
    expected.as_array().map_or(!expected.is_null(), |list| list.iter().any(says_anything))
}

/// `null` allows anything. `1` and `1.0` are the same, but the two zeros of a float are not.
pub(crate) fn allows(expected: &Json, found: &Json) -> bool {
    match (expected, found) {
        (Json::Null, _) => true,
        (Json::Array(expected), Json::Array(found)) => {
            expected.len() == found.len() && expected.iter().zip(found).all(|(a, b)| allows(a, b))
        }
        _ if expected.is_f64() || found.is_f64() => {
            expected.as_f64().map(f64::to_bits) == found.as_f64().map(f64::to_bits)
        }
        _ => expected == found,
    }
}
