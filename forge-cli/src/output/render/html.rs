//! The audit as one page, which loads nothing and runs no script. maud escapes every text that is put into it.

mod graph;

use std::collections::HashSet;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use thermite_db::{Audit, AuditedItem, Exposed, ItemKind, Level, Statement};

use super::{
    audit::{
        DEPENDENCIES, HELPERS, Parts, REVIEWS, cautions, dependency, details, facts, target, title, tools, verdict,
    },
    overview::{self, TERMS},
    review::opinion,
    terminal::harmless,
};

pub const STYLE: &str = include_str!("html/audit.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
const KEYWORDS: [&str; 14] =
    ["fn", "spec", "lemma", "struct", "enum", "const", "req", "ens", "same", "fx", "inv", "dec", "old", "final"];

pub fn is_audit_page(page: &[u8]) -> bool {
    page.starts_with(DOCTYPE.0.as_bytes())
        && String::from_utf8_lossy(page).contains(&format!("content=\"{POLICY}\"><title>Audit of "))
}

pub fn audit_page(audit: &Audit) -> String {
    let statement = &audit.statement;
    let of_kinds =
        |kinds: &[ItemKind]| statement.items.iter().filter(|item| kinds.contains(&item.kind)).collect::<Vec<_>>();
    let Parts { exposed, words, helpers } = Parts::of(audit);
    let names: HashSet<&str> = statement.items.iter().map(|item| item.item.as_str()).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "Audit of " (harmless(&title(audit))) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    h1 { "Audit of " (harmless(&title(audit))) }
                    p.verdict.(if audit.passed { statement.level } else { Level::L0 }) { (verdict(audit)) }
                    nav {
                        @for (id, label) in [("contracts", "Contracts"), ("trusted", "Trust"), ("graph", "Call graph"), ("running", "At run time"), ("tools", "Tools")] {
                            a href={ "#" (id) } { (label) }
                        }
                    }
                }
                @if !audit.findings.is_empty() { (faults(audit)) }
                section #summary { dl { @for (topic, answer) in overview::summary(audit) { dt { (topic) } dd { (prose(&answer)) } } } }
                section #contracts {
                    @if !exposed.is_empty() { h2 { "What it offers" } }
                    @for (item, exposed) in exposed { (article(item, Some(exposed), &names)) }
                    @if !words.is_empty() { h2 { "The words that the contracts use, and lemmas" } }
                    @for item in words { (article(item, None, &names)) }
                }
                (trust(statement))
                @if !audit.statement.dependencies.is_empty() { section #dependencies {
                    h2 { (DEPENDENCIES) }
                    ul { @for it in &audit.statement.dependencies { li { (harmless(&dependency(it))) } } }
                } }
                @if !audit.reviews.is_empty() { section #reviews {
                    h2 { (REVIEWS) }
                    ul { @for it in &audit.reviews { li { (link(&it.item)) ": " (harmless(&opinion(it))) } } }
                } }
                section #graph { h2 { "Call graph" } (graph::picture(&of_kinds(&[ItemKind::Fn]))) }
                (enforcement(statement))
                section #terms { h2 { "Terms" } dl { @for (term, meaning) in TERMS { dt id={ "term-" (term) } { code { (term) } } dd { (prose(meaning)) } } } }
                section #tools {
                    h2 { "Tools and sources" }
                    p { (tools(statement)) }
                    table { @for (path, hash) in &statement.sources { tr { td { (harmless(path)) } td { code { (hash) } } } } }
                }
                @if !helpers.is_empty() { details #helpers { summary { (HELPERS) } @for item in helpers { (article(item, None, &names)) } } }
            }
        }
    };
    page.into_string() + "\n"
}

/// A sentence, with what stands in backticks set as code.
pub fn prose(text: &str) -> Markup {
    html! { @for (position, part) in harmless(text).split('`').enumerate() { @if position % 2 == 1 { code { (part) } } @else { (part) } } }
}

fn link(name: &str) -> Markup {
    html! { a href={ "#item-" (name) } { code { (name) } } }
}

fn faults(audit: &Audit) -> Markup {
    html! { section {
        h2 { "Why it does not pass" }
        ul { @for finding in &audit.findings { li {
            @if let Some(place) = &finding.location { (harmless(&place.file)) ":" (place.line) ": " }
            (prose(&finding.message))
        } } }
    } }
}

fn trust(statement: &Statement) -> Markup {
    let cautions = cautions(statement);
    html! { section #trusted {
        h2 { "Taken on trust" }
        @if statement.trusted.is_empty() { p { "No fn is slag, foreign, loose or left unproved. What remains is whether the contracts say what was meant." } }
        @for trusted in &statement.trusted { article.trusted {
            h3 { (link(&trusted.item)) span.tag { (trusted.kind) } span.aside { (prose(trusted.kind.meaning())) } }
            dl { @for (label, value) in details(trusted) { dt { (label) } dd { (harmless(&value)) } } }
        } }
        @if !cautions.is_empty() { h3 { "Worth a second look" } ul { @for caution in &cautions { li { (prose(caution)) } } } }
    } }
}

fn article(item: &AuditedItem, exposed: Option<&Exposed>, names: &HashSet<&str>) -> Markup {
    html! { article.item.(item.level) id={ "item-" (item.item) } {
        h3 {
            span.level { (item.level) } code { (item.item) }
            span.aside { (facts(item).join(" · ")) }
            span.place { (harmless(&item.file)) ":" (item.line) }
        }
        pre { @for line in item.declaration.lines() { (highlighted(&harmless(line), &|word| word != item.item && names.contains(word))) "\n" } }
        @if let Some(exposed) = exposed { ul {
            @for flag in &exposed.flags { li.flag.L1 { (prose(flag)) } }
            @for line in overview::observations(exposed) { li { (prose(&line)) } }
        } }
    } }
}

/// A comment is greyed, since nothing checks it.
fn highlighted(line: &str, is_item: &dyn Fn(&str) -> bool) -> Markup {
    let start = line.find("//").filter(|start| !line[..*start].contains(['"', '\'']));
    let (code, comment) = line.split_at(start.unwrap_or(line.len()));
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    html! {
        @for piece in code.split_inclusive(|c| !is_in_word(c)) {
            @let word = piece.trim_end_matches(|c| !is_in_word(c));
            @if KEYWORDS.contains(&word) && !code.contains('"') || code.trim_start().starts_with(piece) && KEYWORDS.contains(&word) {
                @if TERMS.iter().any(|(term, _)| *term == word) { a.term href={ "#term-" (word) } { b { (word) } } } @else { b { (word) } }
                (piece[word.len()..])
            } @else if is_item(word) && !code.contains('"') {
                a href={ "#item-" (word) } { (word) } (piece[word.len()..])
            } @else { (piece) }
        }
        @if !comment.is_empty() { i { (comment) } }
    }
}

fn enforcement(statement: &Statement) -> Markup {
    html! { section #running {
        h2 { "At run time" }
        h3 { (prose(&format!("Enforced in {}", target(statement)))) }
        ul { @for line in &statement.enforcement.enforced { li { (prose(line)) } } }
        h3 { "Not enforced" }
        ul { @for gap in &statement.enforcement.not_enforced { li { (prose(&gap.explanation)) @for item in &gap.items { " " (link(item)) } } } }
    } }
}
