//! Names, types, the cage and attributes: a small program in, what the front end makes of it out.

mod bodies;
mod core_form;
mod generics;
mod items;
mod limits;
mod names;
mod specs;

use std::fmt::Write;

use expect_test::Expect;
use thermite_db::{FindingKind, Host, Report, Settings, Snapshot};

/// A `$` stands for the contract that says nothing, and a `%` for that with every effect.
fn snapshot(files: &[(&str, &str)]) -> Snapshot {
    let mut settings = Settings::default();
    settings.battery = false;
    settings.cache_dir = None;
    let mut host = Host::new(settings).unwrap();
    for (path, text) in files {
        host.set_file(
            path,
            text.replace(" $", " req true ens true fx pure").replace(" % {", " req true ens true fx * {"),
        );
    }
    host.snapshot()
}

fn report(source: &str) -> Report {
    snapshot(&[("test.th", source)]).check().unwrap()
}

fn errors(report: &Report) -> String {
    let mut text = String::new();
    for item in &report.items {
        for finding in &item.findings {
            let kind = finding.kind;
            if matches!(
                kind,
                FindingKind::Syntax
                    | FindingKind::Name
                    | FindingKind::Type
                    | FindingKind::Cage
                    | FindingKind::Attribute
            ) {
                let help = finding.suggested_move.as_ref().map(|help| format!(" | {help}")).unwrap_or_default();
                writeln!(text, "{} {kind:?}: {}{help}", item.item, finding.message).unwrap();
            }
        }
    }
    text
}

#[track_caller]
fn accepts(source: &str) {
    assert_eq!(errors(&report(source)), "");
}

#[track_caller]
fn refuses(source: &str, expected: Expect) {
    expected.assert_eq(&errors(&report(source)));
}
