//! The programs under `test-data/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use thermite_syntax::{parse_file, parse_item, split};

pub struct Sample {
    pub path: PathBuf,
    pub text: String,
}

pub static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let mut samples = Vec::new();
    collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../test-data"), &mut samples);
    assert!(!samples.is_empty());
    samples.sort_by(|a, b| a.path.cmp(&b.path));
    samples
});

fn collect(folder: &Path, samples: &mut Vec<Sample>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            collect(&path, samples);
        } else if path.extension().is_some_and(|extension| extension == "th") {
            samples.push(Sample { text: fs::read_to_string(&path).unwrap(), path });
        }
    }
}

/// The kinds in the item's `//~ NAME error KIND|KIND` line.
fn expected_errors<'t>(text: &'t str, name: &str) -> Vec<&'t str> {
    let prefix = format!("//~ {name} error ");
    let kinds = text.lines().find_map(|line| line.strip_prefix(&prefix)?.split(' ').next());
    kinds.into_iter().flat_map(|kinds| kinds.split('|')).collect()
}

#[test]
fn only_the_marked_items_are_syntax_errors() {
    for Sample { path, text } in SAMPLES.iter() {
        for span in split(text) {
            let name = span.name.unwrap_or_default();
            let parse = parse_item(&text[span.range]);
            let expected = expected_errors(text, &name);
            match parse.errors().first() {
                None => assert_ne!(expected, ["syntax"], "{}: `{name}` parses", path.display()),
                Some(error) => assert!(expected.contains(&"syntax"), "{}: `{name}`: {error:?}", path.display()),
            }
        }
    }
}

#[test]
fn trees_hold_all_of_the_text() {
    for Sample { text, .. } in SAMPLES.iter() {
        assert_eq!(&parse_file(text).syntax().to_string(), text);
    }
}
