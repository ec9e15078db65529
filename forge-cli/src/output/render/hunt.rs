//! The lanes of a hunt.

use serde::Serialize;
use thermite_db::hunt::{Lane, LaneKind, LaneState};

use super::{BAD, DOUBTFUL, GOOD, count, finding::shortened, machines, terminal::harmless, trials};

pub fn hunt(Hunted { lanes, dry_run, .. }: &Hunted) -> String {
    let tally = |state| lanes.iter().filter(|it| it.lane.state == state).count();
    let all = count(lanes.len(), "lane");
    let summary = match dry_run {
        true => format!("{all}; each gets time by its weight\n"),
        false => format!("{} of {all} found a fault; a hunt raises no level\n", tally(LaneState::Found)),
    };
    lanes.iter().map(|it| lane(it, *dry_run)).chain([summary]).collect()
}

fn lane(Followed { lane, replay }: &Followed, is_a_plan: bool) -> String {
    let target = if lane.target.is_empty() { "all proofs".into() } else { format!("`{}`", harmless(&lane.target)) };
    if is_a_plan {
        return format!("{} of {target}, weight {}: {}\n", lane.kind, lane.weight, lane.why);
    }
    let (style, word) = match lane.state {
        LaneState::Found => (BAD, "found"),
        LaneState::Done => (GOOD, "done"),
        LaneState::OutOfTime => (GOOD, "nothing yet"),
        LaneState::Planned => (DOUBTFUL, "no time"),
        _ => (DOUBTFUL, "not run"),
    };
    let unit = match lane.kind {
        LaneKind::Tests => "case",
        LaneKind::Exploration => "state",
        LaneKind::Mutation => "mutant",
        _ => "seed",
    };
    let note = lane.note.iter().filter(|_| lane.test.is_none()).map(|note| format!(": {}", shortened(note)));
    let (effort, note) = (count(lane.effort as usize, unit), note.collect::<String>());
    let mut text = format!("{style}{word}{style:#}: {} of {target}, {effort}{note}\n", lane.kind);
    text.extend(lane.test.iter().map(|tested| trials::failure(tested, replay.as_deref())));
    text.extend(lane.exploration.iter().flat_map(|it| &it.violation).map(machines::trace));
    text
}

#[derive(Serialize)]
pub struct Hunted {
    pub schema: &'static str,
    pub found: bool,
    pub dry_run: bool,
    pub lanes: Vec<Followed>,
}

#[derive(Serialize)]
pub struct Followed {
    #[serde(flatten)]
    pub lane: Lane,
    /// Of its failing test.
    pub replay: Option<String>,
}
