//! What must hold of any input. The fuzz targets call these, and so does the test of the inputs that once broke them.

use std::{num::NonZeroUsize, time::Duration};

use thermite_db::{Host, Settings, Status};
use thermite_syntax::{SyntaxKind, parse_file, resplit, split};

/// The tree holds every byte, errors lie in the text, and splitting after an edit equals splitting anew.
pub fn parse(text: &str) {
    let parse = parse_file(text);
    assert_eq!(parse.syntax().to_string(), text);
    assert!(parse.errors().iter().all(|error| text.get(std::ops::Range::from(error.range)).is_some()));
    let [start, end] = [2, 3].map(|fifths| text.floor_char_boundary(text.len() * fifths / 5));
    let shorter = [&text[..start], &text[end..]].concat();
    assert_eq!(resplit(text, &split(text), &shorter), split(&shorter));
    assert_eq!(resplit(&shorter, &split(&shorter), text), split(text));
}

/// Formatting keeps all tokens but commas, and all comments and errors, and a second time changes nothing.
pub fn format(text: &str) {
    let words = |text: &str| {
        let tokens = parse_file(text).syntax().descendants_with_tokens().filter_map(|element| element.into_token());
        let kept = tokens.filter(|token| !matches!(token.kind(), SyntaxKind::WHITESPACE | SyntaxKind::COMMA));
        kept.map(|token| token.text().trim_end().replace('\r', "")).collect::<Vec<_>>()
    };
    let formatted = thermite_syntax::format(text);
    assert_eq!(thermite_syntax::format(&formatted), formatted);
    assert_eq!(words(&formatted), words(text));
    assert_eq!(parse_file(&formatted).errors().len(), parse_file(text).errors().len());
}

/// A check, with the battery, ends in a report; whatever is not certified says why; and each item has a goal.
pub fn check(bytes: &[u8]) {
    let mut settings = Settings::default();
    (settings.budget, settings.jobs) = (Duration::from_millis(20), NonZeroUsize::new(1));
    let mut host = Host::new(settings).unwrap();
    host.set_file("fuzz.th", bytes);
    let snapshot = host.snapshot();
    let report = snapshot.check().unwrap();
    assert!(report.items.iter().all(|item| item.status == Status::Certified || !item.findings.is_empty()));
    for item in report.items.iter().filter(|item| item.status == Status::Open) {
        assert!(!snapshot.goal(&item.item).unwrap().holes.is_empty());
    }
    snapshot.editor("fuzz.th").roles().unwrap();
}
