//! The server's own requests: the state of a proof at the cursor, and that of each line. Neither waits for a proof.

use std::{collections::BTreeMap, time::Duration};

use lsp_types::{InlayHintParams, TextDocumentPositionParams};
use serde::Serialize;
use thermite_db::{
    Claim, FindingKind, ItemReport, Obligation, ObligationState, Status,
    ide::{ProofState, Symbol},
};

use super::requests::{Context, Reply};
use crate::output::render;

pub(super) const STATE: &str = "thermite/proofState";
pub(super) const LINES: &str = "thermite/lineStates";
/// Says that either may have a new answer, and whether the check has `finished`.
pub(super) const CHANGED: &str = "thermite/proofsChanged";

#[derive(Serialize)]
pub(super) struct State {
    item: String,
    /// As a lens has it.
    verdict: String,
    /// All of it, for a reader.
    text: String,
}

#[derive(Serialize)]
pub(super) struct Line {
    /// From 0.
    line: u32,
    state: Mark,
    /// Each of its obligations, with its own state.
    obligations: Vec<String>,
}

/// A line has the last that any of its obligations has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Mark {
    Proved,
    Pending,
    Failed,
}

impl Context {
    /// Its verdict as far as that is in, and its obligations to match.
    fn standing(&self, symbol: &Symbol) -> Reply<(Option<ItemReport>, Vec<Obligation>)> {
        let verdict = self.results(Duration::ZERO, |_| true)?.verdict(&self.file, &symbol.name).cloned();
        let obligations = match &verdict {
            Some(verdict) if matches!(verdict.status, Status::Error | Status::Blocked) => Vec::new(),
            Some(_) => self.editor().obligations(symbol.span.range.start)?,
            None if self.snapshot.require_readable().is_err() => Vec::new(),
            None => self.editor().pending_obligations(symbol.span.range.start)?,
        };
        Ok((verdict, obligations))
    }

    pub(super) fn state(&self, params: TextDocumentPositionParams) -> Reply<Option<State>> {
        let (offset, line) = (self.offset(&params)?, params.position.line + 1);
        let mut symbols = self.symbols_in(lsp_types::Range::new(params.position, params.position))?;
        symbols.sort_by_key(|symbol| !symbol.span.range.contains(&offset));
        let Some(symbol) = symbols.first() else { return Ok(None) };
        let (report, mut here) = self.standing(symbol)?;
        here.retain(|obligation| obligation.line == line);
        let verdict = Context::certificate(&*self.results(Duration::ZERO, |_| true)?, &self.file, &symbol.name);
        let state = self.editor().proof_state(offset.max(symbol.span.range.start))?;
        let mut parts = vec![format!("{}, line {line}: {verdict}\n", symbol.name)];
        let without_the_name = |mut state: ProofState| {
            for Claim { origin, .. } in state.given.iter_mut().chain(&mut state.want) {
                *origin = origin.strip_prefix(&format!("{}.", symbol.name)).unwrap_or(origin).into();
            }
            state
        };
        parts.extend(state.map(|state| render::plain(&render::proof_state(&without_the_name(state), &here))));
        let mut findings =
            Vec::from_iter(report.iter().flat_map(|it| &it.findings).filter(|it| it.kind != FindingKind::Hole));
        findings.sort_by_key(|finding| finding.location.as_ref().map(|at| at.line.abs_diff(line)));
        parts.extend(findings.first().map(|nearest| {
            let place = nearest.location.as_ref().map(|at| format!(" at line {}", at.line)).unwrap_or_default();
            let words = render::in_words(nearest);
            format!("{}{place}:\n{}", nearest.kind, words.lines().map(|line| format!("  {line}\n")).collect::<String>())
        }));
        Ok(Some(State { item: symbol.name.clone(), verdict, text: parts.join("\n") }))
    }

    /// It takes a document and a range, as a request for inlay hints does.
    pub(super) fn marks(&self, params: InlayHintParams) -> Reply<Vec<Line>> {
        let mut lines = BTreeMap::<u32, Line>::new();
        let mut mark = |line: u32, state, text| {
            let entry = lines.entry(line).or_insert(Line { line: line - 1, state, obligations: Vec::new() });
            entry.state = entry.state.max(state);
            entry.obligations.push(text);
        };
        for symbol in self.symbols_in(params.range)? {
            let (verdict, obligations) = self.standing(&symbol)?;
            for Obligation { line, text, state, .. } in obligations {
                let shown = match state {
                    ObligationState::Proved => Mark::Proved,
                    ObligationState::Failed => Mark::Failed,
                    _ => Mark::Pending,
                };
                mark(line, shown, format!("{state}: {text}"));
            }
            // An error, a refused contract or a spent budget is no failed obligation, and must not look like a proof.
            let faults = verdict.iter().filter(|it| it.status != Status::Certified).flat_map(|it| &it.findings);
            for fault in faults.filter(|it| it.witness.is_none() || it.kind == FindingKind::Budget) {
                let shown = if matches!(fault.kind, FindingKind::Hole | FindingKind::Dependency) {
                    Mark::Pending
                } else {
                    Mark::Failed
                };
                fault
                    .location
                    .iter()
                    .filter(|at| at.file == self.file)
                    .for_each(|at| mark(at.line, shown, fault.message.clone()));
            }
        }
        Ok(lines.into_values().collect())
    }
}
