//! One machine or system: induction if that will do, and else a search.

use thermite_ladder::solver::Solver as _;
use thermite_ladder::{
    analyses::machines::{self, Coverage, Explored, Pruning, Stride},
    ir::Name,
};

use super::{
    Exploration, Limits, Method, Move, MoveKind, Pruned, Verdict, Violation, certificate,
    model::{Model, declarations, refusal},
    wiring,
};
use crate::{
    base::{error::Error, settings::Settings, spelling},
    queries::{
        db::{Database, Db, Inputs},
        solver::ItemSolver,
    },
};

/// How many first moves are tried to see that a machine can move at all.
const PROBED_MOVES: u64 = 1_000;

/// The names that are asked for, or all that are declared.
pub(crate) fn names<'d>(db: &'d dyn Db, asked: &[&'d str]) -> Result<Vec<&'d str>, Error> {
    Inputs::get(db).require_readable(db)?;
    let all = declarations(db).machines.keys().chain(declarations(db).systems.keys()).map(String::as_str);
    match asked.iter().find(|name| !all.clone().any(|known| known == **name)) {
        Some(name) => {
            let meant =
                spelling::closest(name, all).map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
            Err(Error::Invalid(format!("forge.toml declares no machine or system `{name}`{meant}")))
        }
        None => Ok(if asked.is_empty() { all.collect() } else { asked.to_vec() }),
    }
}

pub(crate) fn explore_all(
    db: &Database,
    settings: &Settings,
    asked: &[&str],
    limits: &Limits,
) -> Result<Vec<Exploration>, Error> {
    match names(db, asked)? {
        names if names.is_empty() => Err(Error::Invalid(
            "no machine is declared; give forge.toml a `[machines.NAME]` with `initial`, `step` and `properties`"
                .into(),
        )),
        names => names.into_iter().map(|name| explore(db, settings, name, limits)).collect(),
    }
}

/// `name` is declared.
pub(crate) fn explore(db: &Database, settings: &Settings, name: &str, limits: &Limits) -> Result<Exploration, Error> {
    Ok(match wiring::model(db, settings, name)? {
        Ok(model) => of_model(db, name, &model, limits),
        Err(findings) => refused(name, findings),
    })
}

pub(super) fn refused(name: &str, findings: Vec<crate::base::report::Finding>) -> Exploration {
    let reason = findings.first().map(|finding| finding.message.clone()).unwrap_or_default();
    let (states, transitions, depth, inductive, pruning, violation, certificate) = Default::default();
    let (name, verdict) = (name.into(), Verdict::Refused);
    Exploration {
        name,
        verdict,
        reason,
        states,
        transitions,
        depth,
        inductive,
        pruning,
        violation,
        findings,
        certificate,
    }
}

pub(super) fn of_model(db: &Database, name: &str, model: &Model, limits: &Limits) -> Exploration {
    let (system, proving, solver) = (&model.system, Inputs::get(db).proving(db), ItemSolver::new(db, name.into()));
    let checkpoint = || solver.checkpoint();
    let Limits { states, transitions, megabytes, .. } = *limits;
    let within = machines::Limits { states, transitions, bytes: u64::from(megabytes) << 20, checkpoint: &checkpoint };
    let unpruned = vec![Pruning::default(); system.wires.len()];
    let mut exploration = refused(name, Vec::new());
    let (first, is_alone) = (&system.machines[0], !declarations(db).systems.contains_key(name));
    let probe = machines::explore(
        system,
        unpruned.clone(),
        machines::Limits { states: 1, transitions: PROBED_MOVES, ..within },
    );
    if !probe.has_moved
        && probe.violation.is_none()
        && shortfall(model, &probe, limits).is_none()
        && probe.transitions > 0
    {
        let why = format!(
            "`{name}` can never move: `req` allows no event in its first state, so a certificate would say nothing"
        );
        return refused(name, vec![*refusal(&model.machines[0].1.initial, why)]);
    }
    let mut not_inductive = String::new();
    if limits.induction && is_alone {
        match induction(db, model, &solver, within) {
            Ok(kept) if kept.len() == first.properties.len() => {
                let reason = match first.properties[..] {
                    [] => "it declares no property, and the solver proved that no step fails".into(),
                    _ => "its properties hold at first, and the solver proved that every step keeps them".into(),
                };
                let certificate = Some(certificate::issue(db, name, model, Method::Inductive, 0));
                return Exploration {
                    verdict: Verdict::Certified,
                    reason,
                    certificate,
                    inductive: kept,
                    ..exploration
                };
            }
            Ok(kept) => {
                let others = first.properties.iter().map(Name::as_str).filter(|it| !kept.iter().any(|name| name == it));
                not_inductive = format!("; `{}` is not proved inductive", others.collect::<Vec<_>>().join("`, `"));
                exploration.inductive = kept;
            }
            Err(why) => not_inductive = format!("; there is no induction, as {why}"),
        }
    }
    let prunings = if limits.pruning { machines::prunings(system, proving, &solver) } else { unpruned.clone() };
    let (mut explored, mut shortest) = (machines::explore(system, prunings, within), true);
    // A message that was regrouped takes two moves in the place of one.
    if explored.violation.is_some() && explored.prunings.iter().any(|pruning| pruning.groups.count > 0) {
        let direct = machines::explore(system, unpruned, within).violation;
        shortest = direct.is_some();
        explored.violation = direct.or(explored.violation);
    }
    let shortfall = shortfall(model, &explored, limits);
    let Explored { states, transitions, depth, violation, prunings, unknown, .. } = explored;
    let violation = violation.map(|it| described(model, it, shortest && unknown.is_none()));
    let (verdict, reason) = match (&violation, shortfall) {
        (Some(violation), _) => (Verdict::Violated, violation.message.clone()),
        (None, Some(why)) => (Verdict::NotExhaustive, why + &not_inductive),
        (None, None) => (Verdict::Certified, "every reachable state was searched".into()),
    };
    let certificate =
        (verdict == Verdict::Certified).then(|| certificate::issue(db, name, model, Method::Exhaustive, states));
    let wires = declarations(db).systems.get(name).into_iter().flat_map(|system| &system.wires);
    let pruning = wires
        .zip(&prunings)
        .flat_map(|(wire, it)| pruned(model, format!("{} -> {}", wire.from.text, wire.to.text), it));
    Exploration {
        verdict,
        reason,
        states,
        transitions,
        depth,
        pruning: pruning.collect(),
        violation,
        certificate,
        ..exploration
    }
}

/// The properties that hold at first and that every step keeps, or why that cannot be asked.
fn induction(
    db: &Database,
    model: &Model,
    solver: &ItemSolver,
    within: machines::Limits,
) -> Result<Vec<String>, &'static str> {
    let (system, machine) = (&model.system, &model.system.machines[0]);
    if !machine.is_total() {
        return Err("the step is not proved to return, with all that it calls");
    }
    let start = machines::explore(system, Vec::new(), machines::Limits { transitions: 0, ..within });
    if start.violation.is_some() || start.unknown.is_some() {
        return Err("the properties are not known to hold at first");
    }
    let kept = machines::inductive(system, Inputs::get(db).proving(db), solver);
    Ok(kept.ok_or("the step is not proved to keep its own `req`")?.iter().map(Name::to_string).collect())
}

fn shortfall(model: &Model, explored: &Explored, limits: &Limits) -> Option<String> {
    Some(match explored.coverage {
        Coverage::Exhaustive => return explored.unknown.clone(),
        Coverage::StateLimit => format!("the limit of {} states was reached", limits.states),
        Coverage::TransitionLimit => format!("the limit of {} transitions was reached", limits.transitions),
        Coverage::MemoryLimit => format!("the limit of {} MB was reached", limits.megabytes),
        Coverage::SampledEvents(at) => {
            format!(
                "`{}` has too many events to try them all, so boundary values stood in; list its `events`",
                model.machines[at].0
            )
        }
    })
}

fn pruned(model: &Model, wire: String, pruning: &Pruning) -> Vec<Pruned> {
    let rules = [
        (pruning.duplicates, "idempotent", "duplicates"),
        (pruning.orders, "commutative", "orders"),
        (pruning.groups, "associative", "regrouped messages"),
        (pruning.subsumed, "monotonic", "subsumed messages"),
    ];
    let merge = || model.system.merges[pruning.merge].0.subject.contract().expect("a merge is a fn").name.to_string();
    let applied = rules.into_iter().filter(|(rule, ..)| rule.applies);
    applied
        .map(|(rule, law, skipped)| Pruned {
            wire: wire.clone(),
            merge: merge(),
            law: law.into(),
            skipped: skipped.into(),
            count: rule.count,
        })
        .collect()
}

fn described(model: &Model, violation: machines::Violation, shortest: bool) -> Violation {
    let (system, name) = (&model.system, |at: usize| model.machines[at].0.to_owned());
    let of_stride = |Stride { what, event, outcome, sent }: Stride| {
        let along = |kind, wire: usize| (kind, Some(name(system.wires[wire].from.0)), system.wires[wire].to.0);
        let (kind, from, at) = match what {
            machines::Move::Event(at) => (MoveKind::Event, None, at),
            machines::Move::Delivery(wire) => along(MoveKind::Delivery, wire),
            machines::Move::Duplicate(wire) => along(MoveKind::Duplicate, wire),
            machines::Move::Loss(wire) => along(MoveKind::Loss, wire),
        };
        let shape = &system.machines[at].shape;
        let (state, action) = outcome
            .map(|(state, action)| (system.show(&state, &shape.state), system.show(&action, &shape.action)))
            .unzip();
        let receivers =
            |is_lost| sent.iter().filter(|it| it.1 == is_lost).map(|it| name(system.wires[it.0].to.0)).collect();
        let event = system.show(&event, &shape.event);
        Move {
            kind,
            from,
            machine: name(at),
            event,
            state,
            action,
            sent_to: receivers(false),
            dropped_for: receivers(true),
        }
    };
    let initial =
        system.machines.iter().enumerate().map(|(at, it)| (name(at), system.show(&it.initial, &it.shape.state)));
    let machines::Violation { property, message, trace } = violation;
    Violation {
        property,
        message,
        shortest,
        initial: initial.collect(),
        trace: trace.into_iter().map(of_stride).collect(),
    }
}
