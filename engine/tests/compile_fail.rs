//! Mistakes in rules are compile errors at the offending token. `TRYBUILD=overwrite` renews the
//! expected messages.

#[test]
fn each_mistake_is_reported_where_it_is_made() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}
