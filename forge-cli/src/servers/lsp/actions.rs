//! Code actions: the fixes of findings, and the search for a fn's invariants. Each change has been checked.

use lsp_types::{request::ApplyWorkspaceEdit, *};
use serde_json::json;
use thermite_db::{
    Finding, FindingKind, Origin, Rewrite, Status,
    ide::Symbol,
    repair::{Orders, Outcome},
};

use super::{
    capabilities::FIND_INVARIANTS,
    convert,
    requests::{BRIEFLY, Context, Reply},
};
use crate::output::render;

impl Context {
    pub(super) fn actions(&self, params: CodeActionParams) -> Reply<Vec<CodeAction>> {
        let is_wanted = |kind: &CodeActionKind| [CodeActionKind::EMPTY, CodeActionKind::QUICKFIX].contains(kind);
        if params.context.only.is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
            return Ok(Vec::new());
        }
        let (files, symbols) = (&self.run.files, self.symbols_in(params.range)?);
        let is_here = |finding: &&Finding| {
            let range = finding.location.as_ref().map(|location| files.range(location));
            range.is_some_and(|it| it.start.line <= params.range.end.line && params.range.start.line <= it.end.line)
        };
        let results =
            self.results(BRIEFLY, |it| symbols.iter().all(|symbol| it.verdict(&self.file, &symbol.name).is_some()))?;
        let findings = Vec::from_iter(results.findings(&self.file).filter(is_here).cloned());
        let is_proved =
            |it: &&Symbol| results.verdict(&self.file, &it.name).is_some_and(|it| it.status == Status::Certified);
        let unproved = Vec::from_iter(symbols.iter().filter(|symbol| !is_proved(symbol)));
        drop(results);

        let (lines, mut actions) = (self.lines()?, Vec::new());
        let action = |title, findings: &[&Finding]| CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(findings.iter().map(|finding| convert::diagnostic(finding, files)).collect()),
            ..CodeAction::default()
        };
        for finding in &findings {
            for fix in self.editor().fixes(finding)? {
                let edit = convert::replacement(lines, fix.edit.span.range, &fix.edit.text);
                let edit = Some(self.workspace_edit(vec![(self.file.clone(), edit)]));
                if actions.iter().all(|earlier: &CodeAction| earlier.edit != edit) {
                    actions.push(CodeAction { edit, ..action(fix.title, &[finding]) });
                }
            }
        }
        let (asked, open) =
            (lines.offsets(params.range), Vec::from_iter(findings.iter().filter(|it| may_lack_an_invariant(it))));
        for symbol in unproved {
            let loops = self.editor().loops(symbol.span.range.start)?;
            let is_on_a_loop = |it: &std::ops::Range<usize>| {
                let it = lines.range(it);
                it.start.line <= lines.position(asked.end).line && lines.position(asked.start).line <= it.end.line
            };
            if loops.iter().any(is_on_a_loop) || (!loops.is_empty() && !open.is_empty()) {
                let arguments = vec![json!(params.text_document.uri), json!(symbol.name)];
                let command = Some(Command::new("Find invariants".into(), FIND_INVARIANTS.into(), Some(arguments)));
                actions.push(CodeAction { command, ..action("Find invariants".into(), &open) });
            }
        }
        Ok(actions)
    }

    /// The editor is asked to make the edit. A change meanwhile cancels the search.
    pub(super) fn find_invariants(&self, item: &str) -> Reply<()> {
        let client = &self.run.commons.client;
        let _working = self.run.abilities.progress.then(|| client.begin(format!("Finding the invariants of {item}")));
        let mut orders = Orders::default();
        orders.items = vec![item.into()];
        let repair = self.snapshot.repair(&orders, None, |_| {})?;
        for ended in repair.items.iter().filter(|it| it.outcome != Outcome::Proved) {
            let witness = ended.counterexample.as_ref().and_then(|it| it.witness.as_ref());
            let values = witness.map(|it| format!(" ({})", convert::values(it))).unwrap_or_default();
            let advice = ended.advice.iter().map(|it| format!("; {it}")).collect::<String>();
            let message = format!("No invariants prove `{item}`: {}{values}{advice}", ended.reason);
            client.show(MessageType::WARNING, render::terminal::harmless(&message));
        }
        if !repair.rewrites.is_empty() {
            let label = Some(format!("Invariants of {item}"));
            client.request::<ApplyWorkspaceEdit>(ApplyWorkspaceEditParams {
                label,
                edit: self.rewriting(&repair.rewrites),
            });
        }
        Ok(())
    }

    /// With each document's version where the editor takes that, so that it refuses an edit which typing has overtaken.
    fn rewriting(&self, rewrites: &[Rewrite]) -> WorkspaceEdit {
        let files = &self.run.files;
        let edit = |it: &Rewrite| {
            Some((it.file.clone(), convert::replacement(files.lines(&it.file)?, 0..it.before.len(), &it.after)))
        };
        let edits = rewrites.iter().filter_map(edit);
        if !self.run.abilities.versioned_edits {
            return self.workspace_edit(edits.collect());
        }
        let versioned = |(file, edit): (String, TextEdit)| {
            let (uri, version) = (files.uri(&file), files.open.get(&file).map(|(_, version)| *version));
            TextDocumentEdit {
                text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
                edits: vec![OneOf::Left(edit)],
            }
        };
        WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(edits.map(versioned).collect())),
            ..Default::default()
        }
    }
}

/// A real input that breaks a loop's own clause shows only that the clause is wrong.
fn may_lack_an_invariant(finding: &Finding) -> bool {
    use FindingKind::{Decreases, Degraded, InvariantEntry, InvariantStep};
    matches!(finding.kind, Decreases | Degraded | InvariantEntry | InvariantStep)
        || finding.witness.as_ref().is_some_and(|witness| witness.origin != Origin::Input)
}
