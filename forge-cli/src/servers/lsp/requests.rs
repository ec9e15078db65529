//! The answer to each request, from one snapshot and from the check of that same state.

use std::{
    sync::{Arc, MutexGuard},
    time::Duration,
};

use lsp_server::ErrorCode;
use lsp_types::*;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use thermite_db::{
    Error, ItemKind, Snapshot,
    ide::{self, Editor},
};

use super::{
    capabilities::SHOW_GOAL,
    convert,
    run::{Results, Run},
    text::Lines,
};
use crate::output::{answer::Failure, render};

/// How long an answer waits for a verdict, before it says that there is none yet.
const BRIEFLY: Duration = Duration::from_millis(200);
const MAX_SYMBOLS: usize = 500;
const PENDING: &str = "checking…";

pub(super) struct Refusal(pub(super) ErrorCode, pub(super) String);

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        let code = match error {
            Error::Cancelled => ErrorCode::ContentModified,
            Error::Bug(_) | Error::Toolchain(_) => ErrorCode::InternalError,
            _ => ErrorCode::RequestFailed,
        };
        Refusal(code, Failure::from(error).message().into())
    }
}

type Reply<T> = Result<T, Refusal>;

pub(super) struct Context {
    pub(super) snapshot: Snapshot,
    pub(super) run: Arc<Run>,
    pub(super) file: String,
}

/// The URI of the document that a request is about.
pub(super) fn subject(params: &Value) -> Option<&str> {
    params["textDocument"]["uri"].as_str().or(params["arguments"][0].as_str())
}

fn read<P: DeserializeOwned>(params: Value) -> Reply<P> {
    serde_json::from_value(params).map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))
}

/// A document has no answers unless it is open, and its package can be read.
fn call<P: DeserializeOwned, R: Serialize>(
    (params, contexts): (Value, Vec<Context>),
    handler: fn(&Context, P) -> Reply<R>,
) -> Reply<Value> {
    let params = read(params)?;
    let context = contexts.first().filter(|context| context.run.files.texts.contains_key(&context.file));
    Ok(json!(context.map(|context| handler(context, params)).transpose()?))
}

pub(super) fn answer(method: &str, params: Value, contexts: Vec<Context>) -> Reply<Value> {
    let request = (params, contexts);
    match method {
        "textDocument/hover" => call(request, Context::hover),
        "textDocument/definition" => call(request, Context::definition),
        "textDocument/references" => call(request, Context::references),
        "textDocument/rename" => call(request, Context::rename),
        "textDocument/documentSymbol" => call(request, Context::symbols),
        "textDocument/completion" => call(request, Context::completions),
        "textDocument/signatureHelp" => call(request, Context::signature),
        "textDocument/semanticTokens/full" => call(request, Context::tokens),
        "textDocument/formatting" => call(request, Context::formatting),
        "textDocument/codeAction" => call(request, Context::actions),
        "textDocument/codeLens" => call(request, Context::lenses),
        "textDocument/inlayHint" => call(request, Context::witnesses),
        "workspace/executeCommand" => call(request, Context::goal),
        "workspace/symbol" => Ok(json!(workspace_symbols(&request.1, &read(request.0)?)?)),
        _ => Err(Refusal(ErrorCode::MethodNotFound, format!("there is no request `{method}`"))),
    }
}

/// Those whose names hold the query's letters in order, the shortest first.
fn workspace_symbols(contexts: &[Context], params: &WorkspaceSymbolParams) -> Reply<Vec<WorkspaceSymbol>> {
    let is_wanted = |symbol: &ide::Symbol| {
        let mut letters = symbol.name.chars();
        params.query.chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
    };
    let mut found = Vec::new();
    for context in contexts {
        found.extend(context.snapshot.symbols()?.into_iter().filter(is_wanted).map(|symbol| (context, symbol)));
    }
    found.sort_by_key(|(_, symbol)| symbol.name.len());
    let listed = |(context, symbol): (&Context, ide::Symbol)| {
        let (location, kind) = (OneOf::Left(context.run.files.place(&symbol.span)?), convert::symbol_kind(symbol.kind));
        Some(WorkspaceSymbol { name: symbol.name, kind, location, tags: None, container_name: None, data: None })
    };
    Ok(found.into_iter().take(MAX_SYMBOLS).filter_map(listed).collect())
}

impl Context {
    fn editor(&self) -> Editor<'_> {
        self.snapshot.editor(&self.file)
    }

    fn lines(&self) -> Reply<&Lines> {
        self.run
            .files
            .lines(&self.file)
            .ok_or_else(|| Refusal(ErrorCode::InvalidParams, "name an open document".into()))
    }

    fn offset(&self, at: &TextDocumentPositionParams) -> Reply<usize> {
        Ok(self.lines()?.offset(at.position))
    }

    fn results(&self, patience: Duration, will_do: impl Fn(&Results) -> bool) -> Reply<MutexGuard<'_, Results>> {
        Some(self.run.results_when(patience, will_do))
            .filter(|it| !it.is_superseded)
            .ok_or_else(|| Error::Cancelled.into())
    }

    /// An editor that cannot be told to ask again is kept waiting until the check has ended.
    fn final_results(&self, will_ask_again: bool) -> Reply<MutexGuard<'_, Results>> {
        self.results(if will_ask_again { BRIEFLY } else { Duration::MAX }, |_| false)
    }

    fn certificate(results: &Results, file: &str, item: &str) -> String {
        let absent = if results.has_ended { "not checked" } else { PENDING };
        results.verdict(file, item).map_or(absent.into(), convert::certificate)
    }

    fn hover(&self, params: HoverParams) -> Reply<Option<Hover>> {
        let offset = self.offset(&params.text_document_position_params)?;
        let Some(hover) = self.editor().hover(offset)? else { return Ok(None) };
        let mut parts = match &hover.hole {
            Some(hole) => vec![convert::fenced("text", &render::plain(&render::hole(hole)))],
            None => vec![convert::fenced("thermite", &hover.code)],
        };
        parts.extend(hover.description);
        if let Some((item, span)) = hover.item.zip(self.editor().definition(offset)?) {
            let results = self.results(BRIEFLY, |results| results.verdict(&span.file, &item).is_some())?;
            parts.push(format!("`{}`", Context::certificate(&results, &span.file, &item)));
        }
        let contents = HoverContents::Markup(convert::markdown(parts.join("\n\n")));
        Ok(Some(Hover { contents, range: Some(self.lines()?.range(&hover.range)) }))
    }

    fn definition(&self, params: GotoDefinitionParams) -> Reply<Option<Location>> {
        let span = self.editor().definition(self.offset(&params.text_document_position_params)?)?;
        Ok(span.and_then(|span| self.run.files.place(&span)))
    }

    fn references(&self, params: ReferenceParams) -> Reply<Vec<Location>> {
        let offset = self.offset(&params.text_document_position)?;
        let left_out = self.editor().definition(offset)?.filter(|_| !params.context.include_declaration);
        let spans = self.editor().references(offset)?.into_iter().filter(|span| Some(span) != left_out.as_ref());
        Ok(spans.filter_map(|span| self.run.files.place(&span)).collect())
    }

    fn rename(&self, params: RenameParams) -> Reply<WorkspaceEdit> {
        Ok(self.workspace_edit(
            self.editor().rename(self.offset(&params.text_document_position)?, &params.new_name)?,
            |lines, edit| TextEdit::new(lines.range(&edit.span.range), edit.text),
        ))
    }

    fn workspace_edit(
        &self,
        edits: Vec<ide::TextEdit>,
        convert: fn(&Lines, ide::TextEdit) -> TextEdit,
    ) -> WorkspaceEdit {
        let mut whole = WorkspaceEdit::default();
        for edit in edits {
            let (uri, lines) = (self.run.files.uri(&edit.span.file), self.run.files.lines(&edit.span.file));
            whole
                .changes
                .get_or_insert_default()
                .entry(uri)
                .or_default()
                .extend(lines.map(|lines| convert(lines, edit)));
        }
        whole
    }

    fn symbols(&self, _: DocumentSymbolParams) -> Reply<Vec<DocumentSymbol>> {
        let lines = self.lines()?;
        #[expect(deprecated, reason = "the struct has no default")]
        let symbol = |symbol: ide::Symbol| DocumentSymbol {
            name: symbol.name,
            detail: Some(symbol.kind.name().replace('_', " ")),
            kind: convert::symbol_kind(symbol.kind),
            range: lines.range(&symbol.span.range),
            selection_range: lines.range(&symbol.name_range),
            tags: None,
            deprecated: None,
            children: None,
        };
        Ok(self.editor().symbols()?.into_iter().map(symbol).collect())
    }

    fn completions(&self, params: CompletionParams) -> Reply<Vec<CompletionItem>> {
        let completions = self.editor().completions(self.offset(&params.text_document_position)?)?;
        Ok(completions.into_iter().enumerate().map(|(rank, it)| convert::completion(rank, it)).collect())
    }

    fn signature(&self, params: SignatureHelpParams) -> Reply<Option<SignatureHelp>> {
        let help = |ide::Signature { label, parameters, active, contract, .. }| {
            let parameter = |label| ParameterInformation { label: ParameterLabel::Simple(label), documentation: None };
            let documentation = Some(contract).filter(|it| !it.is_empty()).map(|it| convert::fenced("thermite", &it));
            let signature = SignatureInformation {
                label,
                documentation: documentation.map(|it| Documentation::MarkupContent(convert::markdown(it))),
                parameters: Some(parameters.into_iter().map(parameter).collect()),
                active_parameter: None,
            };
            SignatureHelp {
                signatures: vec![signature],
                active_signature: Some(0),
                active_parameter: Some(active as u32),
            }
        };
        Ok(self.editor().signature(self.offset(&params.text_document_position_params)?)?.map(help))
    }

    fn tokens(&self, _: SemanticTokensParams) -> Reply<SemanticTokens> {
        Ok(SemanticTokens { result_id: None, data: convert::tokens(&self.editor().roles()?, self.lines()?) })
    }

    /// There is one layout, so the editor's options are not read.
    fn formatting(&self, _: Value) -> Reply<Vec<TextEdit>> {
        let lines = self.lines()?;
        Ok(self
            .editor()
            .format()?
            .iter()
            .map(|text| convert::replacement(lines, 0..lines.text().len(), text))
            .collect())
    }

    fn actions(&self, params: CodeActionParams) -> Reply<Vec<CodeAction>> {
        let files = &self.run.files;
        let is_here = |finding: &&thermite_db::Finding| {
            let range = finding.location.as_ref().map(|location| files.range(location));
            range.is_some_and(|it| it.start.line <= params.range.end.line && params.range.start.line <= it.end.line)
        };
        let results = self.results(BRIEFLY, |results| results.findings(&self.file).iter().any(|it| is_here(&it)))?;
        let findings: Vec<_> = results.findings(&self.file).iter().filter(is_here).cloned().collect();
        drop(results);
        let mut actions = Vec::new();
        for finding in &findings {
            actions.extend(self.editor().fixes(finding)?.into_iter().map(|fix| CodeAction {
                title: fix.title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![convert::diagnostic(finding, files)]),
                edit: Some(
                    self.workspace_edit(vec![fix.edit], |lines, it| {
                        convert::replacement(lines, it.span.range, &it.text)
                    }),
                ),
                ..CodeAction::default()
            }));
        }
        actions.dedup_by(|later, earlier| later.edit == earlier.edit);
        Ok(actions)
    }

    fn lenses(&self, params: CodeLensParams) -> Reply<Vec<CodeLens>> {
        let (lines, symbols) = (self.lines()?, self.editor().symbols()?);
        let results = self.final_results(self.run.abilities.lens_refresh)?;
        let lens = |symbol: ide::Symbol| {
            let title = Context::certificate(&results, &self.file, &symbol.name);
            let command =
                Command::new(title, SHOW_GOAL.into(), Some(vec![json!(params.text_document.uri), json!(symbol.name)]));
            CodeLens { range: lines.range(&symbol.name_range), command: Some(command), data: None }
        };
        let has_proof = |symbol: &ide::Symbol| matches!(symbol.kind, ItemKind::Fn | ItemKind::SpecFn | ItemKind::Lemma);
        Ok(symbols.into_iter().filter(has_proof).map(lens).collect())
    }

    fn witnesses(&self, params: InlayHintParams) -> Reply<Vec<InlayHint>> {
        let (lines, results) = (self.lines()?, self.final_results(self.run.abilities.hint_refresh)?);
        let hints = results.findings(&self.file).iter().filter_map(|finding| convert::witness_hint(finding, lines));
        Ok(hints
            .filter(|hint| (params.range.start.line..=params.range.end.line).contains(&hint.position.line))
            .collect())
    }

    fn goal(&self, params: ExecuteCommandParams) -> Reply<String> {
        match &params.arguments[..] {
            [_, Value::String(item)] if params.command == SHOW_GOAL => {
                Ok(render::plain(&render::goal(&self.snapshot.goal(item)?)))
            }
            _ => Err(Refusal(
                ErrorCode::InvalidParams,
                format!("the one command is `{SHOW_GOAL}`, of a URI and an item"),
            )),
        }
    }
}
