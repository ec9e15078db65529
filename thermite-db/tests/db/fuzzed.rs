//! The fuzzer's properties, on the hard inputs in `test-data/regressions`. An input that breaks one is kept there.

#[path = "../../../fuzz/properties.rs"]
mod properties;

use std::{fs, path::Path};

#[test]
fn every_kept_input_has_every_property() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../test-data/regressions");
    let inputs: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!inputs.is_empty());
    for input in inputs {
        println!("{}", input.display());
        let text = fs::read_to_string(input).unwrap();
        properties::parse(&text);
        properties::format(&text);
        properties::check(text.as_bytes());
    }
}
