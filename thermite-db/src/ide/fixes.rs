//! A finding's mends as edits. Each is tried on a copy of the package, and offered only if it helps.

use std::collections::BTreeMap;

use salsa::Setter;
use thermite_ladder::ir::Name;
use thermite_syntax::{
    AstNode, Parse,
    SyntaxKind::*,
    SyntaxNode, TextRange,
    address::{Address, Part},
    edit,
};

use super::{Fix, TextEdit, names::Item};
use crate::{
    base::{
        hints::Mend,
        report::{Finding, FindingKind, Status},
    },
    certificate::{Certificate, certificate},
    findings::remark::Remark,
    queries::{
        db::{Database, Def, File, Inputs, file_named},
        items::Place,
        solver::services_until,
    },
};

pub(super) fn fixes(db: &Database, file: File, finding: &Finding) -> Vec<Fix> {
    let Some((item, name, before, remark)) = origin(db, file, finding) else { return Vec::new() };
    let (span, text) = (item.span(item.parse.syntax().text_range()), file.text(db));
    let mut copy = None;
    let checked = |mend: &Mend| {
        let (title, code) = apply(item.parse, remark.range, mend)?;
        let code = if text.contains("\r\n") { code.replace("\r\n", "\n").replace('\n', "\r\n") } else { code };
        let copy = copy.get_or_insert_with(|| without_witnesses(db));
        let changed = [&text[..span.range.start], &code, &text[span.range.end..]].concat();
        file_named(copy, file.path(db))?.set_text(copy).to(changed.into());
        helps(remark, before, certificate(copy, Def::of(copy, name))?)
            .then(|| Fix { title, edit: TextEdit { span: span.clone(), text: code } })
    };
    remark.mends.iter().filter_map(checked).collect()
}

fn origin<'db>(
    db: &'db Database,
    file: File,
    finding: &Finding,
) -> Option<(Item<'db>, &'db Name, &'db Certificate, &'db Remark)> {
    let range = finding.location.as_ref()?.range_in(file.text(db))?;
    let item = Item::at(db, Place::at(db, file, range.start)?);
    let (name, _) = item.place.definition(db)?;
    let certificate = certificate(db, Def::of(db, name))?;
    let is_it = |it: &&Remark| it.message == finding.message && item.span(it.range).range == range;
    let remark = certificate.remarks.iter().find(is_it)?;
    Some((item, name, certificate, remark))
}

fn without_witnesses(db: &Database) -> Database {
    let mut copy = db.copy(services_until(db, || false));
    Inputs::get(&copy).set_explains(&mut copy).to(false);
    copy
}

/// Whether the finding is gone and nothing is worse. An item that had an error was not proved, so any verdict is better.
fn helps(mended: &Remark, before: &Certificate, after: &Certificate) -> bool {
    let [had, has] = [before, after].map(|certificate| {
        let mut counts = BTreeMap::<FindingKind, usize>::new();
        certificate.remarks.iter().for_each(|remark| *counts.entry(remark.kind).or_default() += 1);
        counts
    });
    let is_no_more = |(kind, count): (&FindingKind, &usize)| {
        *kind == FindingKind::StrongerContract || had.get(kind).is_some_and(|earlier| count <= earlier)
    };
    match (before.status, after.status) {
        // The errors of a body show only once its fn has a contract.
        (Status::Error, _) if mended.mends == [Mend::Skeleton] => !has.contains_key(&FindingKind::Syntax),
        (Status::Error, later) if later != Status::Error => true,
        (_, Status::Certified) => after.level() >= before.level(),
        _ => has.get(&mended.kind) < had.get(&mended.kind) && has.iter().all(is_no_more),
    }
}

/// The title, and the item's new text.
fn apply(parse: &Parse, range: TextRange, mend: &Mend) -> Option<(String, String)> {
    let (root, item) = (parse.syntax(), parse.item()?);
    let part = |part| Address { item: item.name()?.text(), part }.resolve(&item);
    Some(match mend {
        Mend::Respell { from, to } => {
            let mut tokens = root.descendants_with_tokens().filter_map(|it| it.into_token());
            let word = tokens.find(|it| range.contains_range(it.text_range()) && it.text() == from)?.text_range();
            let mut text = root.to_string();
            text.replace_range(std::ops::Range::<usize>::from(word), to);
            (format!("Write `{to}`"), text)
        }
        Mend::Row(row) => (format!("Write `fx {row}`"), edit::replace(&part(Part::Fx)?, Part::Fx, row).ok()?),
        Mend::Require(condition) => (format!("Add `{condition}` to req"), require(&part(Part::Req)?, condition)?),
        Mend::Ensure(clause) => {
            (format!("Add `ens {clause}`"), edit::insert_after(item.ens_clauses().last()?.syntax(), clause).ok()?)
        }
        Mend::Rewrite(range, code) => {
            let node = root.covering_element(*range).ancestors().next()?;
            (format!("Write `{code}`"), edit::replace_expression(&node, code).ok()?)
        }
        Mend::Skeleton => {
            let text = thermite_syntax::format(&edit::with_missing_clauses(parse));
            ("Add the contract's clauses".into(), text.trim_end().into())
        }
    })
}

fn require(clause: &SyntaxNode, condition: &str) -> Option<String> {
    let conjunct = |text: &str| {
        let is_loose = |(kind, range): (_, TextRange)| {
            matches!(&text[range], "||" | "==>") || (kind == IDENT && matches!(&text[range], "forall" | "exists"))
        };
        if thermite_syntax::tokens(text).any(is_loose) { format!("({text})") } else { text.into() }
    };
    let old = clause.first_child()?.to_string();
    let both = if old == "true" { condition.into() } else { format!("{} && {}", conjunct(&old), conjunct(condition)) };
    edit::replace(clause, Part::Req, &both).ok()
}
