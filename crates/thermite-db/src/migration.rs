//! Rewriting the first implementation's spellings, unless that would change a verdict.

mod calls;
mod piece;
mod rewriter;

use std::collections::BTreeSet;

use rowan::TextRange;
use rustc_hash::FxHashSet;
use salsa::Setter;
use serde::{Deserialize, Serialize};
use thermite_ladder::ir::ExprKind;

use self::rewriter::{Meanings, Rewriter};
use crate::{
    Error, Finding, FindingKind, ItemReport, Level, Note, Report, Rewrite, Scope, Settings, Status,
    check::{self, position::Cursor},
    db::{Database, Db, Def, File, Inputs, file_named},
    queries::{
        items::{self, Place},
        parts,
    },
};

/// What migrating would do to a package.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Migration {
    /// The files that hold older spellings, in order. To be written only if the migration [is safe](Self::is_safe).
    pub rewrites: Vec<Rewrite>,
    /// The older spellings that stay, and the items that do not parse, each with the reason.
    pub left: Vec<Note>,
    /// The items to which the rewrites would give another verdict.
    pub changed_verdicts: Vec<ChangedVerdict>,
    /// Why a file, or the whole package, could not be read.
    pub findings: Vec<Finding>,
}

impl Migration {
    /// Whether all of the package was read, and every item keeps its status, level, scope and kinds of error.
    pub fn is_safe(&self) -> bool {
        self.changed_verdicts.is_empty() && self.findings.is_empty()
    }
}

/// One item, checked before and after the rewrites.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChangedVerdict {
    /// As it is.
    pub before: ItemReport,
    /// As it would be. Its positions are in the new text.
    pub after: ItemReport,
}

pub(crate) fn migrate(db: &Database, settings: &Settings) -> Result<Migration, Error> {
    let inputs = Inputs::get(db);
    let mut migration = Migration { findings: inputs.faults(db).clone(), ..Migration::default() };
    for &file in inputs.files(db) {
        if let Some(fault) = items::file_fault(db, file) {
            migration.findings.push(fault);
            continue;
        }
        let (before, after): (&str, _) = (file.text(db), rewrite_file(db, file, &mut migration.left));
        if after != before {
            migration.rewrites.push(Rewrite { file: file.path(db).clone(), before: before.into(), after });
        }
    }
    if migration.findings.is_empty() && !migration.rewrites.is_empty() {
        let before = check::check(db, settings, &[], &mut |_| {})?;
        let after = check::check(&rewritten(db, &migration.rewrites), settings, &[], &mut |_| {})?;
        migration.changed_verdicts = changed_verdicts(before, after)?;
    }
    Ok(migration)
}

fn rewrite_file(db: &dyn Db, file: File, left: &mut Vec<Note>) -> String {
    let text: &str = file.text(db);
    let mut cursor = Cursor::new(file.path(db), text);
    let (mut rewritten, mut copied) = (String::new(), 0);
    for place in Place::all_in(db, file) {
        let span = place.span(db).range;
        let (item, reasons) = rewrite_item(db, place);
        rewritten += &text[copied..span.start().into()];
        rewritten += &item;
        copied = span.end().into();
        cursor = cursor.moved_to(span.start().into());
        for (range, message) in reasons {
            left.push(Note { message, location: cursor.locate((range + span.start()).into()) });
        }
    }
    rewritten + &text[copied..]
}

/// The new text, and what stays in it and why.
fn rewrite_item(db: &dyn Db, place: Place) -> (String, Vec<(TextRange, String)>) {
    let parse = items::parse(db, place.text(db));
    if let Some(error) = parse.errors().first() {
        return (place.text(db).text(db).to_owned(), vec![(error.range, "this item has a syntax error".to_owned())]);
    }
    let name = place.span(db).name.as_ref();
    let meanings = name.map(|name| meanings(db, Def::of(db, name))).unwrap_or_default();
    Rewriter::rewrite(&parse.syntax(), &meanings)
}

fn meanings<'db>(db: &'db dyn Db, def: Def<'db>) -> Meanings {
    let source_maps = parts::source_maps(db, def);
    let calls = source_maps.iter().flat_map(|map| &map.older_spellings).map(|(spelling, range)| (*range, *spelling));
    let mut mixed_types = FxHashSet::default();
    let body = parts::implementation(db, def).and_then(|part| part.value.body.as_ref());
    if let (Some(body), Some(source_map)) = (body, source_maps.last()) {
        body.expr.walk(&mut |expr| {
            if matches!(&expr.kind, ExprKind::Builtin(_, args) if matches!(&args[..], [_, i, j] if i.ty != j.ty)) {
                mixed_types.insert(source_map.range(expr.id));
            }
        });
    }
    Meanings { calls: calls.collect(), mixed_types }
}

/// A database of its own, which shares the solver and its answers.
fn rewritten(db: &Database, rewrites: &[Rewrite]) -> Database {
    let mut trial = db.copy(db.services().clone());
    for Rewrite { file, after, .. } in rewrites {
        let file = file_named(&trial, file).expect("a rewrite is of a file");
        file.set_text(&mut trial).to(after.as_str().into());
    }
    trial
}

fn changed_verdicts(before: Report, after: Report) -> Result<Vec<ChangedVerdict>, Error> {
    // An item that is invalid already must not hide a new error.
    fn verdict(item: &ItemReport) -> (Status, Level, Option<Scope>, BTreeSet<FindingKind>) {
        let errors = item.findings.iter().filter(|_| item.status == Status::Error).map(|finding| finding.kind);
        (item.status, item.level, item.scope, errors.collect())
    }
    if !before.items.iter().map(|item| &item.item).eq(after.items.iter().map(|item| &item.item)) {
        return Err(Error::Bug("migrating would add or remove an item".to_owned()));
    }
    let pairs = before.items.into_iter().zip(after.items).filter(|(before, after)| verdict(before) != verdict(after));
    Ok(pairs.map(|(before, after)| ChangedVerdict { before, after }).collect())
}
