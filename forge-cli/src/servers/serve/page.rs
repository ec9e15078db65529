//! The one page: the jobs, and of one its timeline, lemma tree and diff. It runs no script, and reloads itself while
//! there is work to do. maud escapes every text that is put into it.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;
use thermite_db::{
    Finding,
    repair::{Event, Outcome, Step},
};

use super::{jobs::Request, store::Job};
use crate::{
    commands::Logged,
    output::render::{self, Repairs, prose, terminal::harmless},
};

pub(super) const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";
const MAX_TREE_DEPTH: usize = 8;

pub(super) fn page(jobs: &[Job], shown: Option<&Job>, events: &[(i64, Value)]) -> String {
    let is_live = shown.is_none_or(|job| !job.is_finished());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                @if is_live { meta http-equiv="refresh" content="2"; }
                title { "forge serve" }
                style { (PreEscaped(render::STYLE)) (PreEscaped(include_str!("page.css"))) }
            }
            body {
                nav #jobs {
                    @if jobs.is_empty() { "No job has been submitted." }
                    @for job in jobs {
                        a href={ "/?job=" (job.id) } { "Job " (job.id) ", " (job.state) @if job.scripted { ", scripted" } }
                    }
                }
                @if let Some(job) = shown { (one(job, events)) }
            }
        }
    };
    page.into_string()
}

fn one(job: &Job, events: &[(i64, Value)]) -> Markup {
    let events: Vec<(i64, Option<Event>)> = events
        .iter()
        .map(|(seq, it)| (*seq, serde_json::from_value::<Logged>(it.clone()).ok().map(|it| it.event)))
        .collect();
    let since_restart = events.rsplit(|(_, event)| event.is_none()).next().unwrap_or_default();
    let tree = nodes(since_restart.iter().filter_map(|(_, event)| event.as_ref()));
    let result = job.result.clone().and_then(|result| serde_json::from_value::<Repairs>(result).ok());
    let task = serde_json::from_value::<Request>(job.request.clone()).ok().and_then(|request| request.task);
    html! {
        h1 { "Job " (job.id) ": " (job.state) }
        @if job.scripted { p.verdict.L1 #scripted { (render::SCRIPTED) } }
        @if let Some(task) = task { p { "Task: " (harmless(&task)) } }
        @if let Some(error) = &job.error { p.verdict.L0 { (prose(error)) } }
        @if let Some(result) = &result { p.verdict.(if result.repaired && result.passed { "L3" } else { "L0" }) { (prose(&render::tally(result))) } }
        section #tree { h2 { "Items and lemmas" } (branches(&tree, None, 0)) }
        section #diff {
            h2 { "Diff" }
            @match result.as_ref().map(|result| &result.changed[..]) {
                None if !job.is_finished() => p { "It is shown once the last check has passed." },
                None | Some([]) => p { "There is no change." },
                Some(changes) => @for change in changes { (diff(change.diff())) },
            }
        }
        section #timeline {
            h2 { "Timeline" }
            ol reversed { @for (seq, event) in events.iter().rev() { li value=(seq) {
                @match event { Some(event) => (entry(event)), None => "the server was restarted, and the job starts over" }
            } } }
        }
    }
}

fn entry(event: &Event) -> Markup {
    let more = match &event.step {
        Step::Drafted { code, .. } => code.clone(),
        Step::Answered { reply, .. } => reply.text.clone(),
        Step::Inferred { clauses, .. } => clauses.join("\n"),
        _ => String::new(),
    };
    html! {
        @if !event.item.is_empty() { b { code { (harmless(&event.item)) } } " " }
        (prose(&render::event(event)))
        @if !more.is_empty() { details { summary { "text" } (lines(&more)) } }
    }
}

fn lines(text: &str) -> Markup {
    html! { pre { @for line in text.lines() { (harmless(line)) "\n" } } }
}

fn diff(diff: &str) -> Markup {
    html! { article { pre { @for line in diff.lines() {
        @match line.as_bytes().first() {
            Some(b'+') => ins { (harmless(line)) },
            Some(b'-') => del { (harmless(line)) },
            _ => (harmless(line)),
        }
        "\n"
    } } } }
}

/// An item, or one statement of a lemma.
struct Node<'e> {
    name: &'e str,
    parent: Option<usize>,
    statement: &'e str,
    state: &'static str,
    counterexample: Option<&'e Finding>,
    /// Why it ended as it did, if it was not proved.
    reason: &'e str,
}

impl<'e> Node<'e> {
    fn open(name: &'e str, parent: Option<usize>, statement: &'e str) -> Node<'e> {
        Node { name, parent, statement, state: "open", counterexample: None, reason: "" }
    }
}

fn nodes<'e>(events: impl Iterator<Item = &'e Event>) -> Vec<Node<'e>> {
    let mut nodes: Vec<Node> = Vec::new();
    let latest = |nodes: &[Node], name: &str| nodes.iter().rposition(|node| node.name == name);
    let mark =
        |nodes: &mut [Node], name: &str, state| latest(nodes, name).into_iter().for_each(|at| nodes[at].state = state);
    for Event { item, step, .. } in events {
        match step {
            Step::Started { .. } => nodes.push(Node::open(item, None, "")),
            Step::Conjectured { parent, statement, .. }
                if latest(&nodes, item).is_none_or(|at| nodes[at].statement != statement) =>
            {
                nodes.push(Node::open(item, latest(&nodes, parent), statement));
            }
            Step::Challenged { counterexample: Some(found), .. } if let Some(at) = latest(&nodes, item) => {
                (nodes[at].state, nodes[at].counterexample) = ("refuted", Some(&**found));
            }
            Step::Checked { holds, .. } => {
                holds.iter().for_each(|name| mark(&mut nodes, name, "holds if its lemmas do"))
            }
            Step::Verified { .. } => mark(&mut nodes, item, "proved"),
            Step::Ended { outcome, reason, .. } if let Some(at) = latest(&nodes, item) => {
                (nodes[at].state, nodes[at].reason) =
                    (outcome.name(), if *outcome == Outcome::Exhausted { reason } else { "" });
            }
            _ => {}
        }
    }
    nodes
}

fn branches(nodes: &[Node], parent: Option<usize>, depth: usize) -> Markup {
    let children: Vec<_> = nodes.iter().enumerate().filter(|(_, node)| node.parent == parent).collect();
    let colour = |node: &Node| match node.state {
        "proved" => "L3",
        "refuted" => "L0",
        _ => "L1",
    };
    html! { @if !children.is_empty() && depth < MAX_TREE_DEPTH { ul { @for (position, node) in children {
        li {
            span.level.(colour(node)) { (node.state) } " " code { (harmless(node.name)) }
            @if !node.statement.is_empty() { (lines(node.statement)) }
            @if !node.reason.is_empty() { p { (prose(node.reason)) } }
            @if let Some(found) = node.counterexample { (lines(render::plain(&render::finding(found)).trim_end())) }
            (branches(nodes, Some(position), depth + 1))
        }
    } } } }
}
