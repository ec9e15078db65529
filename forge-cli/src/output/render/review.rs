//! The spec layer for a reviewer, and what reviewers have said.

use std::collections::BTreeSet;

use thermite_db::{
    Scope, Status,
    review::{Agreement, Opinion, Review, Reviewed},
};

use super::{count, finding::shortened, repair::indented, terminal::harmless};

const SHOWN_DIGITS: usize = 16;

pub fn review(review: &Review) -> String {
    let mut shown = BTreeSet::new();
    let mut text = String::new();
    for item in &review.items {
        text += &format!("{}\n", harmless(&heading(item)));
        let definitions = item.definitions.iter().filter(|definition| shown.insert(&definition.item));
        text.extend(definitions.map(|definition| indented(&definition.source) + "\n"));
        text += &indented(&format!("{}{}", item.comment, item.declaration));
        text.extend(item.answers.iter().map(|it| format!("  {}\n", shortened(&opinion(it)))));
        text += "\n";
    }
    let having = |answer| {
        let says = |item: &&Reviewed| item.answers.iter().any(|it| !it.stale && it.answer == answer);
        review.items.iter().filter(says).count()
    };
    let unanswered = review.items.iter().filter(|item| item.answers.iter().all(|it| it.stale)).count();
    text += &format!(
        "{}: {} with a yes, {} with a no, {} with an unsure, {unanswered} unanswered\n",
        count(review.items.len(), "contract"),
        having(Agreement::Yes),
        having(Agreement::No),
        having(Agreement::Unsure),
    );
    if unanswered > 0 {
        text += "is each what was meant? Say so with `forge review [PATH] ITEM --answer yes|no|unsure --by NAME`\n";
    }
    text
}

fn heading(item: &Reviewed) -> String {
    let state = if item.status == Status::Certified { item.level.name() } else { item.status.name() };
    let killed = item.contract_quality.as_ref().and_then(|quality| quality.mutants_killed.as_ref());
    let score = killed.map_or(String::new(), |killed| format!(", {killed} mutants killed"));
    let scope = item.scope.filter(|it| *it != Scope::EndToEnd).map_or(String::new(), |it| format!(", {it}"));
    format!("{}: {state}{scope}{score}, hash {}", item.item, &item.hash[..SHOWN_DIGITS])
}

pub(super) fn opinion(Opinion { answer, by, source, note, stale, .. }: &Opinion) -> String {
    let stale = if *stale { "stale, as the contract has changed since: " } else { "" };
    let note = if note.is_empty() { String::new() } else { format!(": {}", note.replace('\n', " ")) };
    format!("{stale}{answer}, says {by} (a {source}){note}")
}
