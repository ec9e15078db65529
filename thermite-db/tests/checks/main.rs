//! Exhaustiveness, effects and ownership, through the library's API.

mod effects;
mod exhaustiveness;
mod ownership;

use std::fmt::Write;

use expect_test::Expect;
use thermite_db::{Finding, FindingKind, Host, Location, Report, Settings};

fn report(source: &str) -> Report {
    let mut settings = Settings::default();
    settings.battery = false;
    let mut host = Host::new(settings).unwrap();
    host.set_file("test.th", source);
    host.snapshot().check().unwrap()
}

/// The findings that make an item invalid. What the prover thinks of the others does not matter here.
fn errors(findings: &[Finding]) -> impl Iterator<Item = &Finding> {
    use FindingKind::*;
    findings.iter().filter(|it| matches!(it.kind, Syntax | Name | Type | Ownership | Exhaustiveness | Effect | Cage))
}

fn excerpt(at: &Location) -> String {
    let from = (at.column - at.source_column) as usize;
    let length = if at.end_line == at.line { (at.end_column - at.column) as usize } else { usize::MAX };
    at.source.chars().skip(from).take(length).collect()
}

#[track_caller]
fn check(source: &str, expected: Expect) {
    let mut text = String::new();
    for item in report(source).items {
        for error in errors(&item.findings) {
            let at = excerpt(error.location.as_ref().unwrap());
            writeln!(text, "{}: {} at `{at}`: {}", item.item, error.kind, error.message).unwrap();
            for note in &error.notes {
                writeln!(text, "  at `{}`: {}", excerpt(&note.location), note.message).unwrap();
            }
            writeln!(text, "  help: {}", error.suggested_move.as_ref().unwrap()).unwrap();
        }
    }
    expected.assert_eq(&text);
}
