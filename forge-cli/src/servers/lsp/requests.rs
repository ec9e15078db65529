//! The answer to each request, from one snapshot and from the check of that same state.

use std::{
    collections::BTreeMap,
    sync::{Arc, MutexGuard},
    time::{Duration, Instant},
};

use lsp_server::ErrorCode;
use lsp_types::*;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use thermite_db::{
    Cancel, Error, ItemKind, ItemReport, Level, Snapshot,
    ide::{self, Editor},
};

use super::{
    capabilities::{FIND_INVARIANTS, RUN, SHOW_GOAL},
    convert, proofs,
    run::{Results, Run},
    text::{self, Lines},
};
use crate::output::{answer::Failure, render};

/// How long an answer waits for a verdict, before it says that there is none yet.
pub(super) const BRIEFLY: Duration = Duration::from_millis(200);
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

pub(super) type Reply<T> = Result<T, Refusal>;

pub(super) struct Context {
    pub(super) snapshot: Snapshot,
    pub(super) run: Arc<Run>,
    pub(super) file: String,
    pub(super) cancel: Cancel,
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
        "textDocument/documentHighlight" => call(request, Context::highlights),
        "textDocument/foldingRange" => call(request, Context::folds),
        proofs::STATE => call(request, Context::state),
        proofs::LINES => call(request, Context::marks),
        "workspace/executeCommand" => call(request, Context::command),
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
    pub(super) fn editor(&self) -> Editor<'_> {
        self.snapshot.editor(&self.file)
    }

    pub(super) fn lines(&self) -> Reply<&Lines> {
        self.run
            .files
            .lines(&self.file)
            .ok_or_else(|| Refusal(ErrorCode::InvalidParams, "name an open document".into()))
    }

    pub(super) fn offset(&self, at: &TextDocumentPositionParams) -> Reply<usize> {
        Ok(self.lines()?.offset(at.position))
    }

    pub(super) fn results(
        &self,
        patience: Duration,
        will_do: impl Fn(&Results) -> bool,
    ) -> Reply<MutexGuard<'_, Results>> {
        let start = Instant::now();
        loop {
            let results = self.run.results_when(patience.min(BRIEFLY), &will_do);
            if results.is_superseded || self.cancel.is_cancelled() {
                return Err(Error::Cancelled.into());
            } else if results.has_ended || will_do(&results) || start.elapsed() >= patience {
                return Ok(results);
            }
        }
    }

    /// An editor that cannot be told to ask again is kept waiting until each of these items is `settled`.
    fn results_of(
        &self,
        items: &[ide::Symbol],
        will_ask_again: bool,
        settled: fn(&ItemReport) -> bool,
    ) -> Reply<MutexGuard<'_, Results>> {
        let will_do =
            |results: &Results| items.iter().rev().all(|it| results.verdict(&self.file, &it.name).is_some_and(settled));
        self.results(if will_ask_again { BRIEFLY } else { Duration::MAX }, will_do)
    }

    /// The items that touch these lines.
    pub(super) fn symbols_in(&self, range: Range) -> Reply<Vec<ide::Symbol>> {
        let (lines, mut symbols) = (self.lines()?, self.editor().symbols()?);
        let [start, end] =
            [Position::new(range.start.line, 0), Position::new(range.end.line, u32::MAX)].map(|it| lines.offset(it));
        symbols.retain(|symbol| symbol.span.range.start <= end && start <= symbol.span.range.end);
        Ok(symbols)
    }

    pub(super) fn certificate(results: &Results, file: &str, item: &str) -> String {
        let absent = if results.has_ended { "not checked" } else { PENDING };
        results.verdict(file, item).map_or(absent.into(), convert::certificate)
    }

    fn hover(&self, params: HoverParams) -> Reply<Option<Hover>> {
        let offset = self.offset(&params.text_document_position_params)?;
        let Some(hover) = self.editor().hover(offset)? else { return Ok(None) };
        let mut parts = match &hover.hole {
            Some(hole) => vec![convert::fenced("text", &render::plain(&render::hole(hole)))],
            None => vec![convert::fenced("thermite", &format!("{}{}", hover.comment, hover.code))],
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
        let edits = self.editor().rename(self.offset(&params.text_document_position)?, &params.new_name)?;
        let placed = |ide::TextEdit { span, text, .. }| {
            Some((span.file.clone(), TextEdit::new(self.run.files.place(&span)?.range, text)))
        };
        Ok(self.workspace_edit(edits.into_iter().filter_map(placed).collect()))
    }

    pub(super) fn workspace_edit(&self, edits: Vec<(String, TextEdit)>) -> WorkspaceEdit {
        let (files, mut by_file) = (&self.run.files, BTreeMap::<String, Vec<TextEdit>>::new());
        edits.into_iter().for_each(|(file, edit)| by_file.entry(file).or_default().push(edit));
        WorkspaceEdit::new(by_file.into_iter().map(|(file, edits)| (files.uri(&file), edits)).collect())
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
        let snippets = completions.iter().filter(|_| self.run.abilities.snippets).filter_map(convert::snippet);
        let snippets = Vec::from_iter(snippets);
        Ok(completions
            .into_iter()
            .enumerate()
            .map(|(rank, it)| convert::completion(rank, it))
            .chain(snippets)
            .collect())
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

    fn highlights(&self, params: DocumentHighlightParams) -> Reply<Vec<DocumentHighlight>> {
        let (lines, spans) =
            (self.lines()?, self.editor().references(self.offset(&params.text_document_position_params)?)?);
        let here = spans.into_iter().filter(|span| span.file == self.file);
        Ok(here.map(|span| DocumentHighlight { range: lines.range(&span.range), kind: None }).collect())
    }

    fn folds(&self, _: FoldingRangeParams) -> Reply<Vec<FoldingRange>> {
        let lines = self.lines()?;
        let fold = |range: std::ops::Range<usize>| {
            let (is_comment, Range { start, end }) =
                (lines.text()[range.clone()].trim_start().starts_with("//"), lines.range(&range));
            // The closing bracket stays in sight.
            let (end_line, kind) =
                if is_comment { (end.line, Some(FoldingRangeKind::Comment)) } else { (end.line - 1, None) };
            (start.line < end_line).then(|| FoldingRange {
                start_line: start.line,
                end_line,
                kind,
                ..Default::default()
            })
        };
        let mut folds = Vec::from_iter(self.editor().folds()?.into_iter().filter_map(fold));
        folds.dedup_by_key(|fold| fold.start_line);
        Ok(folds)
    }

    fn lenses(&self, params: CodeLensParams) -> Reply<Vec<CodeLens>> {
        let (lines, mut symbols) = (self.lines()?, self.editor().symbols()?);
        symbols.retain(|symbol| matches!(symbol.kind, ItemKind::Fn | ItemKind::SpecFn | ItemKind::Lemma));
        let results = self
            .results_of(&symbols, self.run.abilities.lens_refresh, |it| it.scope.is_some() || it.level == Level::L0)?;
        let lens = |symbol: &ide::Symbol, title, command: &str, arguments| {
            let command = Some(Command::new(title, command.into(), Some(arguments)));
            CodeLens { range: lines.range(&symbol.name_range), command, data: None }
        };
        let verdicts = symbols.iter().map(|it| {
            let title = Context::certificate(&results, &self.file, &it.name);
            lens(it, title, SHOW_GOAL, vec![json!(params.text_document.uri), json!(it.name)])
        });
        let root = &self.run.files.root;
        let package =
            if root.as_os_str().is_empty() { text::path_of(&params.text_document.uri) } else { Some(root.clone()) };
        let main = symbols.iter().find(|it| it.name == "main" && it.kind == ItemKind::Fn);
        let run = main.zip(package).map(|(it, path)| lens(it, "Run".into(), RUN, vec![json!(path.to_string_lossy())]));
        Ok(verdicts.chain(run).collect())
    }

    fn witnesses(&self, params: InlayHintParams) -> Reply<Vec<InlayHint>> {
        let (lines, symbols) = (self.lines()?, self.symbols_in(params.range)?);
        let results = self.results_of(&symbols, self.run.abilities.hint_refresh, |_| true)?;
        let verdicts = symbols.iter().filter_map(|symbol| results.verdict(&self.file, &symbol.name));
        let hints = verdicts.flat_map(|verdict| convert::witness_hints(verdict, lines));
        Ok(hints
            .filter(|hint| (params.range.start.line..=params.range.end.line).contains(&hint.position.line))
            .collect())
    }

    fn command(&self, params: ExecuteCommandParams) -> Reply<Option<String>> {
        match (params.command.as_str(), &params.arguments[..]) {
            (SHOW_GOAL, [_, Value::String(item)]) => Ok(Some(render::plain(&render::goal(&self.snapshot.goal(item)?)))),
            (FIND_INVARIANTS, [_, Value::String(item)]) => self.find_invariants(item).map(|()| None),
            _ => Err(Refusal(
                ErrorCode::InvalidParams,
                format!("the commands are `{SHOW_GOAL}` and `{FIND_INVARIANTS}`, each of a URI and an item"),
            )),
        }
    }
}
