//! Whose fault it is that cargo failed: a boundary fn's, the user's Rust's, a dependency's, or ours.

use serde::Deserialize;
use thermite_ladder::{codegen::Crate, ir::Name, ir::path::GENERATED};
use thermite_syntax::AstNode;

use super::{cargo::Failure, project::Project};
use crate::{
    base::{
        error::Error,
        position::Cursor,
        report::{Finding, FindingKind, Location, Note},
    },
    driver::assemble::finding_in,
    findings::remark::Remark,
    queries::{
        db::{Db, Def},
        items::{name_range, parse_of},
    },
    workspace::package::MANIFEST,
};

const MAX_FINDINGS: usize = 100;

#[derive(Deserialize)]
struct Message {
    message: Diagnostic,
}

#[derive(Deserialize)]
struct Diagnostic {
    message: String,
    level: String,
    code: Option<Code>,
    spans: Vec<Span>,
    children: Vec<Diagnostic>,
    rendered: Option<String>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    byte_start: usize,
    byte_end: usize,
    line_start: usize,
    is_primary: bool,
    label: Option<String>,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

impl Span {
    /// In the user's own file, by way of the macros that it was expanded from.
    fn locate(&self, project: &Project) -> Option<Location> {
        let Some(origin) = project.origins.get(&self.file_name) else {
            return self.expansion.as_ref()?.span.locate(project);
        };
        Some(
            Cursor::new(origin, &String::from_utf8_lossy(&project.files[&self.file_name]))
                .locate(self.byte_start..self.byte_end),
        )
    }
}

impl Diagnostic {
    fn primary(&self) -> Option<&Span> {
        self.spans.iter().find(|span| span.is_primary)
    }

    fn headline(&self) -> String {
        let label = self.primary().and_then(|span| span.label.as_ref()).filter(|label| !self.message.contains(*label));
        label.map_or(self.message.clone(), |label| format!("{}: {label}", self.message))
    }

    fn notes(&self, project: &Project) -> Vec<Note> {
        let own =
            self.spans.iter().filter(|span| !span.is_primary).filter_map(|span| Some((span.label.as_ref()?, span)));
        let others = self
            .children
            .iter()
            .filter_map(|child| Some((&child.message, child.primary().filter(|_| child.level == "note")?)));
        own.chain(others)
            .filter_map(|(message, span)| Some(Note { message: message.clone(), location: span.locate(project)? }))
            .collect()
    }
}

fn errors(failure: &Failure) -> impl Iterator<Item = Diagnostic> {
    let messages = failure.messages.lines().filter_map(|line| serde_json::from_str::<Message>(line).ok());
    messages.map(|it| it.message).filter(|it| it.level.starts_with("error"))
}

/// Whether rustc has found fault with some code, as it would in any folder.
pub(super) fn points_at_code(failure: &Failure) -> bool {
    errors(failure).any(|error| error.primary().is_some())
}

/// Fails if the fault is not the program's.
pub(super) fn explain(
    db: &dyn Db,
    project: &Project,
    generated: &Crate,
    failure: &Failure,
) -> Result<Vec<Finding>, Error> {
    let errors: Vec<Diagnostic> = errors(failure).collect();
    let findings: Vec<Finding> =
        errors.iter().filter_map(|error| blame(db, project, generated, error)).take(MAX_FINDINGS).collect();
    let rendered = |error: &Diagnostic| error.rendered.clone().unwrap_or_else(|| error.headline());
    let is_ours = |error: &&Diagnostic| error.primary().is_some_and(|span| project.files.contains_key(&span.file_name));
    let log = errors.first().map_or_else(|| failure.log.clone(), rendered);
    let log = log[log.find("error").unwrap_or(0)..].trim();
    match errors.iter().find(is_ours) {
        // An error in the user's Rust may well cause one in ours.
        _ if !findings.is_empty() => Ok(findings),
        Some(error) => Err(Error::Bug(format!("rustc refuses the generated code:\n{}", rendered(error)))),
        None if project.origins.is_empty() && !project.has_dependencies => {
            Err(Error::Toolchain(format!("cargo failed:\n{log}")))
        }
        None => {
            let finding = Finding::new(FindingKind::Rust, format!("cargo cannot build the package's Rust: {log}"));
            Ok(vec![finding.at(Cursor::new(MANIFEST, "").locate(0..0))])
        }
    }
}

fn blame(db: &dyn Db, project: &Project, generated: &Crate, error: &Diagnostic) -> Option<Finding> {
    let span = error.primary()?;
    if let Some(location) = span.locate(project) {
        let help = error.children.iter().find(|child| child.level == "help" && child.spans.is_empty());
        let finding = Finding::new(FindingKind::Rust, error.headline()).at(location);
        return Some(Finding {
            notes: error.notes(project),
            suggested_move: help.map(|help| help.message.clone()),
            ..finding
        });
    }
    let (name, _) = generated.foreign_lines.iter().find(|(_, lines)| lines.contains(&span.line_start))?;
    (span.file_name == format!("src/{GENERATED}/foreign.rs")).then(|| mismatch(db, project, name, error))
}

fn mismatch(db: &dyn Db, project: &Project, name: &Name, error: &Diagnostic) -> Finding {
    let parse = parse_of(db, Def::of(db, name)).expect("what is compiled is defined once");
    let attribute = parse.item().and_then(|item| item.attrs().find(|attr| attr.name().as_deref() == Some("boundary")));
    let (range, message, help) = match error.code.as_ref().map(|code| code.code.as_str()) {
        Some("E0423" | "E0425" | "E0433" | "E0599" | "E0603") => (
            attribute.map(|attribute| attribute.syntax().text_range()).unwrap_or_default(),
            format!("the Rust function of `{name}` is not to be had"),
            "the path starts with a shim (`src/NAME.rs`) or a dependency, and ends in a `pub fn`",
        ),
        _ => (
            name_range(parse),
            format!("`{name}` does not fit its Rust function"),
            "give both the same parameters and result, or adapt it in a shim; a Thermite `String` is a `Vec<u8>`",
        ),
    };
    let remark = Remark::new(FindingKind::Rust, range, format!("{message}: {}", error.headline())).suggesting(help);
    finding_in(db, name, &Remark { elsewhere: error.notes(project), address: Some(name.to_string()), ..remark })
}
