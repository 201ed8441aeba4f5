//! A kernel prints through host calls, as HIP's `printf` and `assert` do.

use serde_json::{Value as Json, json};

use crate::support::{eggfold, read, zeros};

#[test]
fn what_a_kernel_prints_is_in_the_result_or_in_the_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    std::fs::write(path("f.ll"), read("inputs/printing.ll")).unwrap();
    for chip in ["gfx900", "gfx1201"] {
        eggfold(&["compile", &path("f.ll"), "--mcpu", chip, "-o", &path(&format!("{chip}.s"))], "")
            .success();
    }
    for file in ["f.ll", "gfx900.s", "gfx1201.s"] {
        let run = |fails: u32| {
            let args = json!([zeros("u64", 3), {"kind": "value", "type": "u32", "data": [fails]}]);
            let launch =
                json!({"kernel": "f", "grid": [3, 1, 1], "workgroup": [3, 1, 1], "args": args});
            eggfold(&["run", &path(file), "--launch", "-"], launch.to_string())
        };
        let result: Json = serde_json::from_str(&run(0).success()).unwrap();
        assert_eq!(result["printed"], "0:0.0|1:0.5|2:1.0|", "{file}");
        assert_eq!(result["args"][0], json!([6, 6, 6]), "{file}");
        let error = run(1).stderr;
        assert!(error.contains("after it printed \"0:0.0|1:0.5|2:1.0|\""), "{file}: {error}");
    }
}
