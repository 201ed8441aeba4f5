//! The facts that proofs assume, against what the e-graph really answers.

use eggfold::prelude::*;
use eggfold_engine::prove::promises;

/// `EGGFOLD_GRAPHS` asks for more.
const GRAPHS: u64 = 1500;

/// A sum of two bytes.
#[op]
fn byte_sum(a: I32, b: I32) -> I32 {
    (a & 0xff) + (b & 0xff)
}

// Wrong: it forgets the carry.
eggfold::transfer! {
    byte_sum => |out, _| out.bound_by(0xff),
}

/// Asks the facts that users are offered, whether or not a built-in guard does.
#[combine]
fn asks_everything<T: Int>(root: V<T>) -> V<T> {
    match root {
        umin(x, y)
            if (least_unsigned(x)
                | greatest_unsigned(x)
                | least_signed(x)
                | greatest_signed(x))
                == 5
                && known_ult(x, y) & known_sle(x, y) & known_ule(x, y) =>
        {
            x
        }
    }
}

#[test]
fn every_fact_keeps_its_promise() {
    let graphs = std::env::var("EGGFOLD_GRAPHS").map_or(GRAPHS, |it| it.parse().unwrap());
    let mut found = promises::test(0..graphs, |op| op != byte_sum::OP);
    // This one is about the other lanes of a wave, which these graphs do not have.
    found.broken.remove("scalar");
    assert!(found.broken.is_empty(), "{}", found.broken.into_values().collect::<String>());
    // These depend on a lane's number, or take a struct.
    let beyond = ["mbcnt_hi", "mbcnt_lo", "extractvalue", "insertvalue"];
    found.unbuilt.retain(|op| !beyond.contains(op));
    assert!(found.unbuilt.is_empty(), "no graph had {:?}", found.unbuilt);

    let mut declared = Vec::new();
    for directory in ["engine/src", "amdgpu/src"] {
        promising_facts(
            &std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(directory),
            &mut declared,
        );
    }
    assert!(declared.len() > 20, "{declared:?}");
    declared.retain(|name| found.tested.get(name.as_str()).is_none_or(|&count| count == 0));
    assert_eq!(declared, [""; 0], "no guard asks these, or no graph made them hold");
}

/// Adds the name of each fact with a promise that the source declares, by hand or through a macro.
fn promising_facts(path: &std::path::Path, names: &mut Vec<String>) {
    static FORMS: std::sync::LazyLock<fancy_regex::Regex> = std::sync::LazyLock::new(|| {
        let forms = r#"Fact::(?:truth|wide)\(\s*"(\w+)"|\n    (\w+)(?:\([\w, ]*\) = \|graph\|| = \w+\.[01],)"#;
        fancy_regex::Regex::new(forms).unwrap()
    });
    if let Ok(entries) = path.read_dir() {
        return entries.for_each(|entry| promising_facts(&entry.unwrap().path(), names));
    }
    let text = std::fs::read_to_string(path).unwrap();
    for found in FORMS.captures_iter(if text.contains("Fact::") { &text } else { "" }) {
        names.extend(found.unwrap().iter().skip(1).flatten().map(|it| it.as_str().to_owned()));
    }
}

#[test]
fn a_wrong_transfer_function_breaks_a_promise() {
    let found = promises::test(0..20, |op| op == byte_sum::OP);
    assert!(found.broken["known_zeros"].contains("byte_sum"), "{found:#?}");
}
