//! No command loses a file of the user's, and outputs go where a shell's user expects.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pretty_assertions::assert_eq;
use tempfile::TempDir;

use crate::support::{Outcome, read, run};

/// A folder with two modules, the assembly and the launch of one, and some notes.
struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        let source = read("../examples/scale.ll");
        fs::write(folder.0.path().join("a.ll"), source).unwrap();
        fs::write(folder.0.path().join("a.json"), read("../examples/scale.json")).unwrap();
        folder.shell("cp a.ll b.ll; echo notes > notes; compile a.ll -o a.s").success();
        folder
    }

    /// Runs a script there, in which `eggfold` is a command and `compile` is that for some chip.
    fn shell(&self, script: &str) -> Outcome {
        let script = format!(
            r#"set -e; cd "$0"; program=$1; eggfold() {{ "$program" "$@"; }}
               compile() {{ eggfold compile --mcpu gfx900 "$@"; }}; {script}"#
        );
        let arguments =
            ["-c", &script, self.0.path().to_str().unwrap(), env!("CARGO_BIN_EXE_eggfold")];
        run(Path::new("sh"), &arguments, "")
    }

    fn contents(&self) -> BTreeMap<PathBuf, Option<String>> {
        let paths = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read_to_string(path).ok())).collect()
    }

    /// Each script fails with this message, and changes nothing.
    #[track_caller]
    fn refuses(&self, message: &str, scripts: &[&str]) {
        let before = self.contents();
        for script in scripts {
            let Outcome { status, stdout, stderr } = self.shell(script);
            assert!(status == 2 && stderr.contains(message), "{script}: {status}: {stderr}");
            assert_eq!((&*stdout, &self.contents()), ("", &before), "{script}");
        }
    }
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let folder = Folder::new();
    folder.shell("ln -s a.ll soft; ln a.ll hard; ln -s . here").success();
    let scripts = [
        "compile a.ll -o a.ll",
        "compile a.ll -o ./here/a.ll",
        "compile a.ll -o soft",
        "compile soft -o hard",
        "compile - -o hard < a.ll",
        "compile a.ll >> a.ll",
        "compile a.ll -o /dev/fd/3 3>> a.ll",
        "compile a.ll --report hard",
        "eggfold opt a.ll --report a.ll",
        "eggfold opt a.ll >> a.ll",
        "eggfold run a.s --launch a.json -o a.json",
        "eggfold run a.s --launch a.json -o a.s",
        "eggfold check a.ll b.ll -o b.ll",
        "eggfold explain a.ll -o a.ll",
        "eggfold graph a.ll -o a.ll",
        "eggfold experiment a.ll b.ll --csv b.ll",
        "eggfold experiment a.ll b.ll -o b.ll",
        "eggfold mine a.ll b.ll -o b.ll",
    ];
    folder.refuses("would overwrite the input", &scripts);
}

#[test]
fn an_option_that_swallows_the_first_file_of_a_glob_is_refused() {
    let folder = Folder::new();
    folder.shell("cp a.ll x.ir; cp a.ll y.ir; cp a.s b.s; echo broken > 0.ll").success();
    let scripts = [
        "eggfold experiment --csv *.ll",
        "eggfold experiment --csv *.ir",
        "eggfold experiment -o *.ll",
        "eggfold opt --report [ab].ll",
        "compile -o [ab].ll",
        "eggfold check -o *.ll",
        "eggfold run --launch a.json -o *.s",
        "eggfold rules -o a.ll",
        "eggfold verify -o a.ll infer_npo",
        "eggfold completions bash -o a.ll",
    ];
    folder.refuses("would overwrite a file of", &scripts);
}

#[test]
fn two_outputs_with_one_file_are_refused() {
    let folder = Folder::new();
    folder.shell("ln -s new dangling; ln notes hard").success();
    let scripts = [
        "compile a.ll -o new --report ./new",
        "compile a.ll -o new --report dangling",
        "eggfold opt a.ll -o notes --report hard",
        "eggfold experiment a.ll --csv new -o new",
        "eggfold experiment a.ll --csv notes >> notes",
    ];
    folder.refuses("are the same file", &scripts);
}

#[test]
fn if_one_output_cannot_be_written_none_is() {
    let folder = Folder::new();
    folder.shell("chmod a-w a.s b.ll; ln -s loop loop").success();
    folder.refuses("read-only", &["compile a.ll -o a.s --report new", "eggfold opt b.ll -o b.ll"]);
    let scripts = [
        "compile a.ll --report notes -o missing/new",
        "compile a.ll --report notes -o .",
        "compile a.ll --report notes -o new/",
        "compile a.ll --report notes -o loop",
        "compile a.ll --report notes -o /dev/fd/9",
        "compile a.ll --report missing/new",
    ];
    folder.refuses("cannot write", &scripts);
}

#[test]
fn streams_are_written_through() {
    let folder = Folder::new();
    let expected = format!("before\n{}after\n", folder.shell("cat a.s").success());
    for script in [
        "{ echo before; compile a.ll -o /dev/stdout; echo after; } > log",
        "{ echo before >&2; compile a.ll -o /dev/stderr; echo after >&2; } 2> log",
        "echo before > log; compile a.ll -o /dev/fd/3 3>> log; echo after >> log",
        "mkfifo pipe; { echo before; cat pipe; echo after; } > log &
         compile a.ll -o pipe --report /dev/null; wait; test -p pipe",
    ] {
        assert_eq!(folder.shell(&format!("{script}; cat log")).success(), expected, "{script}");
    }
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links() {
    let script = "chmod 640 notes; ln -s notes link; ln -s new dangling
        compile a.ll -o link; compile a.ll -o dangling; compile a.ll -o a.s
        test -L link; test -L dangling; cmp notes a.s; cmp new a.s; ls -l notes";
    assert!(Folder::new().shell(script).success().starts_with("-rw-r-----"));
}

#[test]
fn opt_works_in_place() {
    let script = "eggfold opt a.ll -o a.ll; eggfold opt b.ll | cmp - a.ll; ! cmp -s a.ll b.ll";
    Folder::new().shell(script).success();
}

#[test]
fn no_cell_of_a_csv_is_a_formula() {
    let script = "for name in =1 +1 -1 @1; do cp a.ll ./$name; done
        eggfold experiment --csv - -o /dev/null -- =1 +1 -1 @1 a.ll | cut -d, -f1";
    assert_eq!(Folder::new().shell(script).success(), "file\n./=1\n./+1\n./-1\n./@1\na.ll\n");
}
