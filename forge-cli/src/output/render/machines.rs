//! What became of a machine or a system.

use serde::Serialize;
use thermite_db::machines::{Exploration, Move, MoveKind, Verdict, Violation, Wire};

use super::{
    BAD, DOUBTFUL, GOOD, count,
    finding::{finding, shortened},
    left_out,
    terminal::harmless,
};
use crate::output::render;

/// Of a longer trace, the last so many moves are shown.
pub(super) const MAX_MOVES: usize = 200;

pub fn exploration(Drawn { exploration, diagram, shows_diagram }: &Drawn) -> String {
    let Exploration { name, verdict, reason, states, transitions, depth, .. } = exploration;
    let (style, word) = match verdict {
        Verdict::Certified => (GOOD, "certified"),
        Verdict::NotExhaustive => (DOUBTFUL, "not exhaustive"),
        other => (BAD, other.name()),
    };
    let mut text: String = exploration.findings.iter().map(finding).collect();
    let reason =
        if *verdict == Verdict::Refused { count(exploration.findings.len(), "error") } else { shortened(reason) };
    text += &format!("{style}{word}{style:#} `{}`: {reason}\n", harmless(name));
    let mut notes = Vec::new();
    if *states > 0 {
        notes.push(format!(
            "searched: {}, {}, depth {depth}",
            count(*states as usize, "state"),
            count(*transitions as usize, "transition")
        ));
    }
    let pruned = exploration.pruning.iter().filter(|it| it.count > 0);
    notes.extend(
        pruned.map(|it| format!("pruned on {}: {} {}, as `{}` is {}", it.wire, it.count, it.skipped, it.merge, it.law)),
    );
    let listed =
        |label: &str, names: &[String]| (!names.is_empty()).then(|| format!("{label}: `{}`", names.join("`, `")));
    match &exploration.certificate {
        Some(certificate) => {
            let only = || (*states > 0).then(|| "it declares no property, so this says only that no step fails".into());
            notes.extend(listed("holds", &certificate.properties).or_else(only));
            notes.extend(certificate.assumptions.iter().map(|it| format!("assumed: {it}")));
        }
        None => notes.extend(listed("proved inductive", &exploration.inductive)),
    }
    text.extend(notes.iter().map(|note| format!("  {}\n", shortened(note))));
    match diagram.as_ref().filter(|_| *shows_diagram) {
        Some(diagram) => format!("{text}\n```mermaid\n{diagram}```\n"),
        None => text + &exploration.violation.iter().map(trace).collect::<String>(),
    }
}

pub(super) fn trace(Violation { shortest, initial, trace, .. }: &Violation) -> String {
    let mut text =
        format!("  {} has {}:\n", if *shortest { "the shortest trace" } else { "a trace" }, count(trace.len(), "move"));
    let state = |machine: &str, state: &str| format!("{} = {}\n", harmless(machine), shortened(state));
    for (position, (machine, first)) in initial.iter().enumerate() {
        text += &format!("  {:>4} {}", if position == 0 { "0." } else { "" }, state(machine, first));
    }
    let skipped = trace.len().saturating_sub(MAX_MOVES);
    text += &left_out(skipped, "move");
    for (number, step) in (1..).zip(trace).skip(skipped) {
        text += &format!("  {number:>3}. {}\n", shortened(&sentence(step)));
        text.extend(step.state.iter().map(|after| format!("       {}", state(&step.machine, after))));
    }
    text
}

fn sentence(Move { kind, from, machine, event, action, sent_to, dropped_for, .. }: &Move) -> String {
    let from = from.as_ref().map(|sender| format!(" from {sender}")).unwrap_or_default();
    let mut text = match kind {
        MoveKind::Loss => format!("{event}{from} to {machine} is lost"),
        MoveKind::Duplicate => format!("{machine} gets a copy of {event}{from}"),
        _ => format!("{machine} gets {event}{from}"),
    };
    text.extend(action.iter().filter(|action| *action != "()").map(|action| format!(", and gives {action}")));
    text.extend((!sent_to.is_empty()).then(|| format!(", for {}", sent_to.join(" and "))));
    text.extend(dropped_for.iter().map(|machine| format!(", which the full wire to {machine} loses")));
    text
}

pub fn wire(Wire { from, to, delivery, capacity, .. }: &Wire) -> String {
    let faults =
        if delivery.is_empty() { "once and in order".into() } else { format!("may be {}", delivery.join(", ")) };
    let bound = capacity.map(|capacity| format!("; at most {capacity} in flight")).unwrap_or_default();
    format!("wire {} -> {}: {faults}{bound}\n", shortened(from), shortened(to))
}

pub fn standing(name: &str, drift: &[String]) -> String {
    let (name, reasons) =
        (shortened(name), drift.iter().map(|it| format!("  {}\n", shortened(it))).collect::<String>());
    match drift {
        [] => format!(
            "the certificate of `{name}` {GOOD}stands{GOOD:#}: nothing has drifted, and its result was found again\n"
        ),
        _ => format!("the certificate of `{name}` is {BAD}void{BAD:#}:\n{reasons}"),
    }
}

#[derive(Serialize)]
pub struct Drawn {
    #[serde(flatten)]
    pub exploration: Exploration,
    /// Of the violation, in Mermaid.
    pub diagram: Option<String>,
    #[serde(skip)]
    pub shows_diagram: bool,
}

impl Drawn {
    pub fn new(exploration: Exploration, shows_diagram: bool) -> Drawn {
        Drawn { diagram: exploration.violation.as_ref().map(render::diagram), exploration, shows_diagram }
    }
}
