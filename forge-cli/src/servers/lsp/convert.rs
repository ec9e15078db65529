//! The library's values, in the protocol's terms.

use lsp_types::*;
use thermite_db::{
    Finding, FindingKind, ItemKind, ItemReport, Level, Origin, Scope, Status, Witness,
    ide::{Completion, Role},
};

use super::{
    capabilities::TOKEN_TYPES,
    text::{Files, Lines},
};
use crate::output::render;

pub(super) fn diagnostic(finding: &Finding, files: &Files) -> Diagnostic {
    let severity = match finding.kind {
        FindingKind::Hole | FindingKind::Dependency | FindingKind::Degraded => DiagnosticSeverity::WARNING,
        FindingKind::StrongerContract | FindingKind::UnresolvedCall => DiagnosticSeverity::HINT,
        _ => DiagnosticSeverity::ERROR,
    };
    let related = |(location, message): (&thermite_db::Location, String)| DiagnosticRelatedInformation {
        location: Location::new(files.uri(&location.file), files.range(location)),
        message,
    };
    let notes = finding.notes.iter().map(|note| (&note.location, note.message.clone()));
    let survivors =
        finding.survivors.iter().map(|it| (&it.location, format!("the contract allows this change:\n{}", it.diff)));
    Diagnostic {
        range: finding.location.as_ref().map(|location| files.range(location)).unwrap_or_default(),
        severity: Some(severity),
        code: Some(NumberOrString::String(finding.kind.to_string())),
        source: Some("forge".into()),
        message: render::in_words(finding),
        related_information: Some(notes.chain(survivors).map(related).collect()).filter(|it: &Vec<_>| !it.is_empty()),
        ..Diagnostic::default()
    }
}

/// For a file whose text is the same, while the check of a change elsewhere has not come to it.
pub(super) fn outdated(diagnostic: &Diagnostic) -> Diagnostic {
    const MARK: &str = "(outdated) ";
    let message = format!("{MARK}{}", diagnostic.message.trim_start_matches(MARK));
    Diagnostic { message, severity: Some(DiagnosticSeverity::HINT), ..diagnostic.clone() }
}

/// An item's certificate in a line.
pub(super) fn certificate(item: &ItemReport) -> String {
    let detail = render::detail(item);
    let mut words =
        vec![if item.status == Status::Certified { item.level.to_string() } else { item.status.to_string() }];
    if item.status == Status::Certified && item.level >= Level::L3 {
        words[0] += match item.scope {
            Some(Scope::EndToEnd) => " proved",
            Some(_) => "",
            None => " (its callees are being checked)",
        };
    }
    words.extend(Some(detail).filter(|detail| !detail.is_empty()));
    let killed = item.contract_quality.as_ref().and_then(|quality| quality.mutants_killed.as_ref());
    words.extend(killed.map(|killed| format!("{killed} mutants killed")));
    words.join(" · ")
}

/// Each witness at the end of its failing line, and the values of one along its way. A second's would mix with those.
pub(super) fn witness_hints(item: &ItemReport, lines: &Lines) -> Vec<InlayHint> {
    const MAX_CHARACTERS: usize = 120;
    let hint = |line, label: String, tooltip| InlayHint {
        position: lines.end_of(line),
        label: InlayHintLabel::String(label.chars().take(MAX_CHARACTERS).collect()),
        kind: None,
        text_edits: None,
        tooltip: Some(InlayHintTooltip::String(tooltip)),
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    let failing = |finding: &Finding| {
        let witness = finding.witness.as_ref().filter(|it| !it.values.is_empty())?;
        let verb = if witness.origin == Origin::Input { "fails for" } else { "fails from" };
        Some(hint(finding.location.as_ref()?.line, format!("{verb} {}", values(witness)), render::witness(witness)))
    };
    let traced = item.findings.iter().filter(|finding| !finding.trace.is_empty());
    let traced =
        traced.min_by_key(|it| (it.witness.as_ref().map(|witness| witness.origin), std::cmp::Reverse(it.trace.len())));
    let on_the_way = traced.into_iter().flat_map(|finding| {
        finding.trace.chunk_by(|a, b| a.line == b.line).map(|seen| {
            let label = Vec::from_iter(seen.iter().map(|it| it.text.as_str())).join(", ");
            hint(seen[0].line, label, format!("on the way to this: {}", finding.message))
        })
    });
    let witness = traced.and_then(|finding| finding.witness.as_ref()).filter(|_| item.findings.len() > 1);
    let start = witness.map(|it| hint(item.line, format!("run on {}", values(it)), render::witness(it)));
    item.findings.iter().filter_map(failing).chain(start).chain(on_the_way).collect()
}

pub(super) fn values(witness: &Witness) -> String {
    Vec::from_iter(witness.values.iter().map(|(name, value)| format!("{name} = {value}"))).join(", ")
}

/// The whole form that a keyword starts, with the clauses that it must have.
pub(super) fn snippet(keyword: &Completion) -> Option<CompletionItem> {
    let body = match (keyword.role, keyword.label.as_str()) {
        (Role::Keyword, "fn") => {
            "fn ${1:name}($2) -> ${3:u64}\n  req ${4:true}\n  ens ${5:result == ?0}\n  fx  ${6:pure}\n{\n  ${0:?1}\n}"
        }
        (Role::Keyword, "spec") => "spec fn ${1:name}($2) -> ${3:bool} {\n  ${0:?0}\n}",
        (Role::Keyword, "lemma") => "lemma ${1:name}($2)\n  req ${3:true}\n  ens ${0:?0}\n{\n}",
        (Role::Keyword, "struct") => "struct ${1:Name} {\n  ${2:field}: ${0:u64},\n}",
        (Role::Keyword, "while") => "while ${1:i < n}\n  inv ${2:i <= n}\n  dec ${3:n - i}\n{\n  $0\n}",
        (Role::Keyword, "for") => "for ${1:i} in ${2:0}..${3:n}\n  inv ${4:true}\n{\n  $0\n}",
        _ => return None,
    };
    Some(CompletionItem {
        label: format!("{} …", keyword.label),
        filter_text: Some(keyword.label.clone()),
        sort_text: Some("~".into()),
        kind: Some(CompletionItemKind::SNIPPET),
        insert_text: Some(body.into()),
        insert_text_format: Some(InsertTextFormat::SNIPPET),
        ..Default::default()
    })
}

/// The fence is longer than any run of backticks inside, so that the text stays text.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

pub(super) fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub(super) fn symbol_kind(kind: ItemKind) -> SymbolKind {
    match kind {
        ItemKind::Struct => SymbolKind::STRUCT,
        ItemKind::Enum => SymbolKind::ENUM,
        ItemKind::Const => SymbolKind::CONSTANT,
        _ => SymbolKind::FUNCTION,
    }
}

pub(super) fn completion(rank: usize, Completion { label, role, detail, .. }: Completion) -> CompletionItem {
    let kind = match role {
        Role::Function => CompletionItemKind::FUNCTION,
        Role::Method => CompletionItemKind::METHOD,
        Role::Type => CompletionItemKind::STRUCT,
        Role::Variant => CompletionItemKind::ENUM_MEMBER,
        Role::Field => CompletionItemKind::FIELD,
        Role::Const => CompletionItemKind::CONSTANT,
        Role::Parameter | Role::Variable => CompletionItemKind::VARIABLE,
        _ => CompletionItemKind::KEYWORD,
    };
    CompletionItem { label, kind: Some(kind), detail, sort_text: Some(format!("{rank:06}")), ..Default::default() }
}

/// Each token's position is relative to the one before.
pub(super) fn tokens(roles: &[(std::ops::Range<usize>, Role)], lines: &Lines) -> Vec<SemanticToken> {
    let (mut last_offset, mut last_line) = (0, 0);
    let token = |(range, role): &(std::ops::Range<usize>, Role)| {
        let shown_as = if *role == Role::Const { Role::Variable } else { *role };
        let token_type = TOKEN_TYPES.iter().position(|(role, _)| *role == shown_as)? as u32;
        let between = &lines.text()[last_offset..range.start];
        // Counting from the line's start each time would be quadratic on one long line.
        let start = if between.contains(['\r', '\n']) {
            lines.position(range.start)
        } else {
            Position::new(last_line, between.encode_utf16().count() as u32)
        };
        let delta_line = start.line - last_line;
        (last_offset, last_line) = (range.start, start.line);
        let length = lines.text()[range.clone()].encode_utf16().count() as u32;
        let token_modifiers_bitset = u32::from(*role == Role::Const);
        Some(SemanticToken { delta_line, delta_start: start.character, length, token_type, token_modifiers_bitset })
    };
    roles.iter().filter_map(token).collect()
}

/// One edit, of no more than what differs, so that the cursor stays where it is.
pub(super) fn replacement(lines: &Lines, range: std::ops::Range<usize>, new: &str) -> TextEdit {
    let old = &lines.text()[range.clone()];
    let length = |same: &mut dyn Iterator<Item = (char, char)>| {
        same.take_while(|(old, new)| old == new).map(|(c, _)| c.len_utf8()).sum::<usize>()
    };
    // A position cannot lie between a carriage return and its line feed.
    let head = old[..length(&mut old.chars().zip(new.chars()))].trim_end_matches('\r').len();
    let tail = length(&mut old[head..].chars().rev().zip(new[head..].chars().rev()));
    let tail = old[old.len() - tail..].trim_start_matches('\n').len();
    TextEdit::new(lines.range(&(range.start + head..range.end - tail)), new[head..new.len() - tail].into())
}
