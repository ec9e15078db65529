//! The steps that need no model: missing clauses, invariants and measures, and advice on callees.

use std::ops::Range;

use thermite_ladder::{Inference, LoopAnnotations, ir::Name};
use thermite_syntax::{AstNode, SyntaxNode, ast};

use super::{
    Step,
    acceptance::{Target, holds},
    bench::{Patch, Texts},
    session::Repairer,
};
use crate::{
    base::{error::Error, report::Report},
    queries::{cycles, db::Def, items::parse_of, packages, parts, proof},
};

/// A patch, with the checker's answer.
pub(super) struct Attempt {
    pub(super) patch: Patch,
    pub(super) report: Report,
    /// Absent if it is accepted.
    pub(super) why: Option<String>,
    /// Invariants that were proved, and did not suffice.
    pub(super) lessons: Vec<String>,
    /// The obligation that stays open with those.
    pub(super) left: Option<String>,
}

type Splice = (Range<usize>, String);

impl Repairer<'_> {
    /// Puts on the bench the item with some `inv` and `dec` wherever it must have one, so that it is valid.
    pub(super) fn with_missing_clauses(&mut self, name: &Name) -> Patch {
        let source = self.bench.source(name);
        let parse = thermite_syntax::parse_item(&source);
        let is_bare = parse.fatal_error().is_none() && !parse.missing_clauses().is_empty();
        let completed = || laid_out(&thermite_syntax::edit::with_missing_clauses(&parse));
        let mut patch = Patch::from_iter(is_bare.then(|| (name.clone(), completed())));
        self.bench.lay(&self.base, name, &patch);
        if let Some(measured) = self.with_first_measure(name) {
            patch.insert(name.clone(), measured);
            self.bench.lay(&self.base, name, &patch);
        }
        patch
    }

    /// Tries a patch with the measures and the invariants that can be found for it.
    pub(super) fn cascade(&mut self, target: &Target, base: &Texts, patch: Patch) -> Result<Attempt, Error> {
        let (mut patch, mut inference) = self.annotate(&target.name, base, patch);
        if let Some(hinted) = self.with_hints(&target.name, base, &patch, &inference.hints) {
            let (hinted, anew) = self.annotate(&target.name, base, hinted);
            // With nothing left, it is proved as it stands or with what was inferred.
            if anew.left.is_none() {
                (patch, inference) = (hinted, anew);
            }
        }
        let lessons: Vec<String> = inference.loops.iter().flat_map(clauses).collect();
        let (guesses, complete) = (inference.guesses, inference.is_complete);
        if !inference.loops.is_empty() {
            self.log(&target.name, Step::Inferred { guesses, clauses: lessons.clone(), complete });
        }
        let (report, why) = self.judge(target, &patch, complete)?;
        Ok(Attempt { patch, report, why, lessons, left: inference.left })
    }

    fn annotate(&mut self, name: &Name, base: &Texts, mut patch: Patch) -> (Patch, Inference) {
        patch.extend(self.with_falling_measure(name, base, &patch).map(|text| (name.clone(), text)));
        self.bench.lay(base, name, &patch);
        let (db, def) = (&self.bench.db, Def::of(&self.bench.db, name));
        let is_proved = proof::proof(db, def).is_some_and(|proof| proof.is_complete()) && !parts::has_hole(db, def);
        let inference = if is_proved { None } else { proof::inference(db, def) }.unwrap_or_default();
        if inference.is_complete && !inference.loops.is_empty() {
            patch.extend(annotated(self, name, &inference).map(|text| (name.clone(), text)));
        }
        (patch, inference)
    }

    /// The fewest clauses that hold of callees, are not in their contracts, and would let the item be proved.
    pub(super) fn advice(&mut self, target: &Target, start: &Patch) -> Result<Vec<String>, Error> {
        let (name, base) = (&target.name, self.base.clone());
        self.bench.lay(&base, name, start);
        let db = &self.bench.db;
        let callees =
            cycles::package_callees(db, name).into_iter().filter(|callee| callee != name && packages::is_own(callee));
        let of_callee = |callee: Name| {
            let (source, clauses) = (self.bench.source(&callee), proof::stronger_clauses(db, Def::of(db, &callee)));
            clauses.iter().map(|clause| (callee.clone(), source.clone(), clause.clone())).collect::<Vec<_>>()
        };
        let mut clauses: Vec<(Name, String, String)> = callees.flat_map(of_callee).collect();
        let mut suffice = |clauses: &[(Name, String, String)]| {
            let mut patch = start.clone();
            for (callee, source, clause) in clauses {
                let text = patch.entry(callee.clone()).or_insert_with(|| source.clone());
                *text = with_ens(text, clause);
            }
            let (patch, _) = self.annotate(name, &base, patch);
            self.bench.lay(&base, name, &patch);
            Ok::<_, Error>(self.bench.check()?.item(name).is_some_and(holds))
        };
        if clauses.is_empty() || !suffice(&clauses)? {
            return Ok(Vec::new());
        }
        for position in (0..clauses.len()).rev() {
            let others = [&clauses[..position], &clauses[position + 1..]].concat();
            if !others.is_empty() && suffice(&others)? {
                clauses = others;
            }
        }
        Ok(clauses.iter().map(|(callee, _, clause)| format!("add `ens {clause}` to `{callee}`")).collect())
    }
}

fn clauses(annotations: &LoopAnnotations) -> Vec<String> {
    let invariants = annotations.added.iter().map(|claim| format!("inv {claim}"));
    let measure = annotations.measure.iter().map(|measure| format!("dec {measure}"));
    annotations.snapshots.iter().cloned().chain(invariants).chain(measure).collect()
}

fn with_ens(source: &str, clause: &str) -> String {
    let last = thermite_syntax::parse_item(source).item().and_then(|item| item.ens_clauses().last());
    last.and_then(|last| thermite_syntax::edit::insert_after(last.syntax(), clause).ok()).unwrap_or(source.into())
}

fn annotated(session: &Repairer, name: &Name, inference: &Inference) -> Option<String> {
    let (db, def) = (&session.bench.db, Def::of(&session.bench.db, name));
    let (item, source_map) = (parse_of(db, def)?.item()?, parts::source_map(db, def)?);
    let start = range(item.body()?.syntax()).start + 1;
    let mut splices: Vec<Splice> = inference.prologue.iter().map(|it| (start..start, format!("\n{it}"))).collect();
    for annotations in &inference.loops {
        let mut loops = item.syntax().descendants().filter_map(ast::AnyLoop::cast);
        let site = source_map.range(annotations.site);
        splices.extend(of_loop(&loops.find(|it| it.syntax().text_range() == site)?, annotations)?);
    }
    Some(spliced(&session.bench.source(name), splices))
}

fn of_loop(the_loop: &ast::AnyLoop, annotations: &LoopAnnotations) -> Option<Vec<Splice>> {
    let start = range(the_loop.syntax()).start;
    let mut splices: Vec<Splice> = annotations.snapshots.iter().map(|it| (start..start, format!("{it}\n"))).collect();
    let mut added: Vec<String> = annotations.added.iter().map(|claim| format!("inv {claim}")).collect();
    added.extend((added.is_empty() && annotations.kept.is_empty()).then(|| "inv true".into()));
    let mut added = Some(added.join("\n"));
    // The new ones take the place of the first that goes, and so its comment.
    for (_, dropped) in the_loop.invs().enumerate().filter(|(position, _)| !annotations.kept.contains(position)) {
        splices.push((range(dropped.syntax()), added.take().unwrap_or_default()));
    }
    let next = the_loop.dec().map_or(range(the_loop.body()?.syntax()), |measure| range(measure.syntax()));
    splices.extend(added.map(|added| (next.start..next.start, format!("{added}\n"))));
    splices.extend(annotations.measure.iter().map(|measure| (next.clone(), format!("dec {measure}"))));
    Some(splices)
}

pub(super) fn range(node: &SyntaxNode) -> Range<usize> {
    node.text_range().into()
}

pub(super) fn spliced(source: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let mut text = source.to_owned();
    splices.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
    laid_out(&text)
}

pub(super) fn laid_out(item: &str) -> String {
    thermite_syntax::format(item).trim_end().into()
}
