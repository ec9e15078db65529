//! One finding, with its source lines.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin as FileOrigin, Renderer, Snippet};
use thermite_db::{Finding, FindingKind, Location, Origin, Profile, Witness};

use super::{survivor::survivor, terminal::harmless};

/// The JSON holds the rest of a longer message or value.
const MAX_CHARACTERS: usize = 1_000;

pub fn finding(finding: &Finding) -> String {
    let level = match finding.kind {
        FindingKind::Hole => Level::WARNING.with_name("open"),
        FindingKind::Dependency => Level::WARNING.with_name("blocked"),
        FindingKind::Degraded => Level::WARNING,
        FindingKind::StrongerContract | FindingKind::UnresolvedCall => Level::NOTE.with_name("advice"),
        _ => Level::ERROR,
    };
    // Only cargo's own words run over several lines.
    let (title, rest) = finding
        .message
        .split_once('\n')
        .filter(|_| finding.kind == FindingKind::Rust)
        .unwrap_or((&finding.message, ""));
    let mut group = Group::with_title(level.primary_title(shortened(title)).id(finding.kind.name()));
    match &finding.location {
        Some(location) if location.source.is_empty() => {
            let origin = FileOrigin::path(harmless(&location.file));
            group = group.element(origin.line(location.line as usize).char_column(location.column as usize));
        }
        Some(location) => group = group.elements(snippets(finding, location)),
        None => {}
    }
    if !rest.is_empty() {
        group = group.element(Level::NOTE.message(rest.trim().lines().map(shortened).collect::<Vec<_>>().join("\n")));
    }
    if let Some(found) = &finding.witness {
        group = group.element(Level::NOTE.with_name("witness").message(witness(found)));
    }
    if let Some(profile) = &finding.profile {
        group = group.element(Level::NOTE.with_name("profile").message(describe_profile(profile)));
    }
    if let Some(suggestion) = &finding.suggested_move {
        group = group.element(Level::HELP.message(shortened(suggestion)));
    }
    Renderer::styled().render(&[group]) + "\n\n" + &finding.survivors.iter().map(survivor).collect::<String>()
}

/// For a tool that shows the place by itself.
pub fn in_words(finding: &Finding) -> String {
    let witness = finding.witness.as_ref().map(|it| format!("\nwitness {}", witness(it)));
    let help = finding.suggested_move.as_ref().map(|it| format!("\nhelp: {it}"));
    format!("{}{}{}", finding.message, witness.unwrap_or_default(), help.unwrap_or_default())
}

/// One snippet for each line that has a label, the finding's own first.
fn snippets<'a>(finding: &Finding, primary: &Location) -> Vec<Snippet<'a, Annotation<'a>>> {
    let (here, elsewhere): (Vec<_>, Vec<_>) = finding.notes.iter().partition(|note| note.location == *primary);
    let address = finding.address.iter().map(|address| format!("in {}", shortened(address)));
    let label: Vec<String> = address.chain(here.iter().map(|note| shortened(&note.message))).collect();
    let label = (!label.is_empty()).then(|| label.join(": "));
    let mut lines = vec![(primary, vec![AnnotationKind::Primary.span(span(primary)).label(label)])];
    for note in elsewhere {
        let place = &note.location;
        let annotation = AnnotationKind::Context.span(span(place)).label(shortened(&note.message));
        match lines.iter_mut().find(|(shown, _)| show_the_same_text(shown, place)) {
            Some((_, annotations)) => annotations.push(annotation),
            None => lines.push((place, vec![annotation])),
        }
    }
    let snippet = |(place, annotations): (&Location, Vec<Annotation<'a>>)| {
        Snippet::source(shown_source(place))
            .path(harmless(&place.file))
            .line_start(place.line as usize)
            .annotations(annotations)
    };
    lines.into_iter().map(snippet).collect()
}

fn show_the_same_text(a: &Location, b: &Location) -> bool {
    (&a.file, a.line, a.source_column, &a.source) == (&b.file, b.line, b.source_column, &b.source)
}

fn shown_source(location: &Location) -> String {
    harmless(&location.source)
}

/// The bytes of the shown line to underline. What runs over several lines is underlined to the end of its first.
fn span(location: &Location) -> Range<usize> {
    let source = shown_source(location);
    let offset = |column: u32| {
        let index = column.saturating_sub(location.source_column) as usize;
        source.char_indices().nth(index).map_or(source.len(), |(offset, _)| offset)
    };
    offset(location.column)..if location.end_line == location.line { offset(location.end_column) } else { source.len() }
}

pub fn witness(witness: &Witness) -> String {
    let meaning = match witness.origin {
        Origin::Input if witness.values.is_empty() => "input: running it fails here",
        Origin::Input => "input: these arguments satisfy `req`, and running on them fails here",
        Origin::State => {
            "state: the invariants and callee contracts allow these values, and running from them fails here;\n\
             the code may be right, and an annotation too weak"
        }
        _ => "none: no failing run was found, so this may be true",
    };
    let values = witness.values.iter().map(|(name, value)| format!("\n  {} = {}", shortened(name), shortened(value)));
    [meaning.to_owned()].into_iter().chain(values).collect()
}

fn describe_profile(Profile { obligation, work, hottest, .. }: &Profile) -> String {
    let instances = hottest.as_ref().map_or("no quantifier was instantiated".to_owned(), |it| {
        format!("most instantiated: `{}` at {}, {} times", shortened(&it.what), shortened(&it.address), it.instances)
    });
    format!("{work} work units on this `{obligation}` obligation; {instances}")
}

pub(super) fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => harmless(&text[..end]) + "...",
        None => harmless(text),
    }
}
