//! Launch files and results.

use eggfold::launch::{Argument, Buffer, Launch, RunResult};
use pretty_assertions::assert_eq;

fn with_argument(argument: &str) -> String {
    format!(r#"{{"kernel": "f", "grid": [1, 1, 1], "workgroup": [1, 1, 1], "args": [{argument}]}}"#)
}

#[test]
fn a_buffer_is_printed_as_it_was_written() {
    let cases = [
        ("i8", "[-128, 127]"),
        ("u64", "[18446744073709551615, 0]"),
        ("f16", r#"[0.5, -0.0, 65504, "nan", "-inf"]"#),
        ("f64", r#"[0.1, 1e300, 5e-324, "inf"]"#),
    ];
    for (ty, data) in cases {
        let file =
            with_argument(&format!(r#"{{"kind": "buffer", "type": "{ty}", "data": {data}}}"#));
        let Argument::Buffer { ty, bytes } = Launch::from_json(&file).unwrap().args.remove(0)
        else {
            panic!("not a buffer");
        };
        let mut result = RunResult::default();
        result.args = vec![Some(Buffer::new(ty, bytes)), None];
        assert_eq!(result.to_json(), format!(r#"{{"args": [{data}, null], "executed": {{}}}}"#));
    }
}

#[test]
fn a_whole_number_may_be_written_as_a_float() {
    let launch = |numbers: [&str; 5]| {
        let [grid, lds, local, large, negative] = numbers;
        Launch::from_json(&format!(
            r#"{{"kernel": "f", "grid": [{grid}, 1, 1], "workgroup": [1, {grid}, 1], "dynamic_lds": {lds},
                "args": [{{"kind": "local", "bytes": {local}}},
                         {{"kind": "value", "type": "i64", "data": [{large}, {negative}]}}]}}"#
        ))
        .unwrap()
    };
    let plain = launch(["4", "1000", "0", "9007199254740993", "-120"]);
    assert_eq!(plain.dynamic_lds, 1000);
    assert_eq!(launch(["4.0", "1e3", "-0.0", "9007199254740993.00", "-1.2E+2"]), plain);
    assert_eq!(launch(["400e-2", "0.1e4", "0e9", "9.007199254740993e15", "-120.0"]), plain);
}

#[test]
fn a_bad_launch_is_refused_with_its_cause() {
    let cases = [
        (
            with_argument(r#"{"kind": "value", "type": "u8", "data": [1, 256]}"#),
            "element 1 of `data`, 256, is not a valid u8",
        ),
        (
            with_argument(r#"{"kind": "value", "type": "i32", "data": [0.5]}"#),
            "0.5, is not a valid i32",
        ),
        (
            with_argument(r#"{"kind": "buffer", "type": "f8", "data": []}"#),
            "`f8` is not one of the types u8, i8",
        ),
        (with_argument(r#"{"kind": "buffer", "bytes": 4}"#), "has `type` and `data`"),
        (with_argument(r#"{"kind": "local", "bytes": 4000000000}"#), "the limit is 1048576"),
        (with_argument("").replace("\"grid\": [1", "\"grid\": [0"), "must be at least 1"),
        (
            with_argument("").replace("1, 1, 1], \"w", "4000000000, 4000000000, 4000000000], \"w"),
            "the limit is 16777216",
        ),
        (with_argument("").replace("1, 1, 1], \"a", "64, 64, 1], \"a"), "the limit is 1024"),
    ];
    let datum = |ty, text| {
        with_argument(&format!(r#"{{"kind": "value", "type": "{ty}", "data": [1, {text}]}}"#))
    };
    let numbers = [
        (datum("f32", "NaN"), r#"no bare `NaN`: write the string "nan""#),
        (datum("f32", "nan"), r#"no bare `nan`: write the string "nan""#),
        (datum("f32", "Infinity"), r#"no bare `Infinity`: write the string "inf""#),
        (datum("f32", "-Infinity"), r#"no bare `-Infinity`: write the string "-inf""#),
        (datum("u32", "1e-400"), "is not a valid u32"),
        (datum("u32", "1e400"), "is not a valid u32"),
        (with_argument("").replace("[1, 1, 1]", "[1.5, 1, 1]"), "three sizes"),
        (with_argument("").replace("{", r#"{"dynamic_lds": -4, "#), "a number of bytes"),
        (with_argument("").replace("{", r#"{"dynamic_lds": 2e6, "#), "the limit is 1048576"),
    ];
    for (file, expected) in cases.into_iter().chain(numbers) {
        let message = Launch::from_json(&file).unwrap_err().message;
        assert!(message.contains(expected), "{message}");
    }
}
