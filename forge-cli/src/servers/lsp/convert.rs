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

/// At the end of the failing line.
pub(super) fn witness_hint(finding: &Finding, lines: &Lines) -> Option<InlayHint> {
    const MAX_CHARACTERS: usize = 120;
    let witness: &Witness = finding.witness.as_ref().filter(|it| !it.values.is_empty())?;
    let line = lines.locate(finding.location.as_ref()?).start.line;
    let values: Vec<String> = witness.values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let verb = if witness.origin == Origin::Input { "fails for" } else { "fails from" };
    Some(InlayHint {
        position: lines.position(lines.offset(Position::new(line, u32::MAX))),
        label: InlayHintLabel::String(format!("{verb} {}", values.join(", ")).chars().take(MAX_CHARACTERS).collect()),
        kind: None,
        text_edits: None,
        tooltip: Some(InlayHintTooltip::String(render::witness(witness))),
        padding_left: Some(true),
        padding_right: None,
        data: None,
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
