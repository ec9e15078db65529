//! Which lanes a package gets, and their weights.

use super::{Lane, LaneKind, LaneState};
use crate::base::report::{ItemKind, ItemReport, Level, Report, Status};

/// The battery takes a sample of this many mutants.
const SAMPLE: u64 = thermite_ladder::MAX_MUTANTS as u64;

pub(super) fn plan(report: &Report, machines: &[&str]) -> Vec<Lane> {
    let lane = |kind, target: &str, why: String, weight| {
        let (state, effort, note, test, exploration) = (LaneState::Planned, 0, None, None, None);
        Lane { kind, target: target.into(), why, weight, state, effort, note, test, exploration }
    };
    let mut lanes = Vec::new();
    for item in report.items.iter().filter(|item| item.kind == ItemKind::Fn) {
        let doubt = match (item.status, item.level) {
            (Status::Failed | Status::Rejected, _) => Some((format!("it is {}", item.status), 8)),
            (_, Level::L1) if item.slag => Some(("it is slag".into(), 8)),
            (_, Level::L1) if item.boundary => Some(("its body is Rust".into(), 8)),
            (_, Level::L1) => Some(("it is L1".into(), 8)),
            (_, Level::L2) => Some(("it is checked only within bounds".into(), 4)),
            _ => None,
        };
        lanes.extend(doubt.map(|(why, weight)| lane(LaneKind::Tests, &item.item, why, weight)));
        let is_sampled = item.level > Level::L0 && mutants(item) == SAMPLE;
        lanes.extend(
            is_sampled
                .then(|| lane(LaneKind::Mutation, &item.item, format!("only {SAMPLE} of its mutants were tried"), 2)),
        );
    }
    lanes.extend(
        machines
            .iter()
            .map(|name| lane(LaneKind::Exploration, name, "no contract speaks of its reachable states".into(), 4)),
    );
    let has_proofs = report.items.iter().any(|item| item.level >= Level::L3);
    lanes
        .extend(has_proofs.then(|| {
            lane(LaneKind::Stability, "", "a proof that needs a lucky seed breaks at a small edit".into(), 1)
        }));
    lanes.sort_by_key(|lane| (u32::MAX - lane.weight, lane.kind));
    lanes
}

/// How many the battery tried, the equivalent ones too.
pub(super) fn mutants(item: &ItemReport) -> u64 {
    item.contract_quality.as_ref().map_or(0, |quality| {
        let scored = quality.mutants_killed.as_ref().and_then(|score| score.split_once('/')?.1.parse().ok());
        scored.unwrap_or(0) + u64::from(quality.equivalent_mutants)
    })
}
