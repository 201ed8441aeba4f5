//! `eggfold new`.

use std::fs;
use std::path::Path;

use crate::programs::{Outcome, eggfold};

const SOURCE: &str = env!("CARGO_MANIFEST_DIR");

fn new(directory: &Path, options: &[&str]) -> Outcome {
    eggfold(&[&["new", directory.to_str().unwrap()], options].concat(), "")
}

#[test]
fn a_new_crate_depends_on_the_source_that_it_is_told_of() {
    let parent = tempfile::tempdir().unwrap();
    let here = format!("eggfold = {{ path = {:?} }}", Path::new(SOURCE).canonicalize().unwrap());
    let bindings = format!("path = {:?}", Path::new(SOURCE).join("python").canonicalize().unwrap());
    for (name, options, line) in [
        ("usual", &[][..], here.as_str()),
        ("by-path", &["--path", "engine/.."], &here),
        ("for-python", &["--python"], &bindings),
        ("a-module", &["--python"], "[lib]\nname = \"a_module\""),
        ("by_git", &["--git", "file:///a\"b"], r#"eggfold = { git = "file:///a\"b" }"#),
    ] {
        new(&parent.path().join(name), options).success();
        let manifest = fs::read_to_string(parent.path().join(name).join("Cargo.toml")).unwrap();
        assert!(manifest.contains(line) && manifest.contains(name), "{manifest}");
    }
}

#[test]
fn a_crate_that_is_refused_leaves_nothing() {
    let parent = tempfile::tempdir().unwrap();
    fs::create_dir(parent.path().join("taken")).unwrap();
    for (name, options, complaint) in [
        ("taken", &[][..], "already exists"),
        ("1st", &[], "cannot name a crate"),
        ("two words", &[], "cannot name a crate"),
        ("..", &[], "cannot name a crate"),
        ("match", &[], "keyword"),
        ("eggfold", &[], "has a use"),
        ("triton", &["--python"], "Python has a use"),
        ("missing/mine", &[], "cannot make"),
        ("mine", &["--path", "engine"], "source is not in engine"),
        ("mine", &["--path", ".", "--git", "file:///x"], "cannot be used with"),
    ] {
        let outcome = new(&parent.path().join(name), options);
        assert!(outcome.status == 2 && outcome.stderr.contains(complaint), "{}", outcome.stderr);
        assert_eq!(parent.path().read_dir().unwrap().count(), 1);
        assert_eq!(parent.path().join("taken").read_dir().unwrap().count(), 0);
    }
}

/// With our lock file and build directory, it takes from there whatever dependency it can.
#[test]
#[ignore = "builds eggfold again"]
#[cfg(debug_assertions)]
fn a_new_crate_passes_its_tests_until_its_rule_is_wrong() {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let directory = scratch.join("my-rules");
    fs::remove_dir_all(&directory).ok();
    new(&directory, &[]).success();
    fs::copy(Path::new(SOURCE).join("Cargo.lock"), directory.join("Cargo.lock")).unwrap();
    let test = || {
        let mut cargo = std::process::Command::new(env!("CARGO"));
        cargo
            .args(["test", "--offline", "--no-fail-fast", "--target-dir"])
            .arg(scratch.parent().unwrap());
        let output = cargo.current_dir(&directory).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let text = test();
    assert!(text.matches("ok. 1 passed").count() == 2 && !text.contains("warning"), "{text}");

    let main = directory.join("src/main.rs");
    fs::write(&main, fs::read_to_string(&main).unwrap().replace("=> add", "=> or")).unwrap();
    let text = test();
    assert!(
        text.contains("refuted: sum_with_carries") && text.contains("output differs"),
        "{text}"
    );
}
