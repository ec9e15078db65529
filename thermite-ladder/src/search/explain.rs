//! From an unproved obligation to a failure that someone can act on.
//!
//! This is the one place that looks into callees' bodies, and it decides nothing: a verdict stands whatever is found.

mod gaps;
mod message;
mod moves;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use self::message::Site;
use super::{
    failure::{Failure, Origin, Witness},
    infer, unproved,
    unroll::{Unrolling, unroll},
    witness::{CounterexampleSearch, SIZES, Size, WitnessFilter},
};
use crate::{
    interp::{Run, Trial, Violation, entry_of},
    ir::{Bodies, Entry, ExprKind, Obligation, Program, Subject, Unit, own_body},
    print::show,
    solver::Solver,
    verify::{
        attempts::{Effort, Session},
        encode::Encoder,
        goals::Unproved,
        questions::all_goals,
        settings::Settings,
        symbolic::Goal,
    },
};

pub(crate) const INPUT: WitnessFilter = WitnessFilter { allows_hypothetical: false, allows_unspecified: true };
pub(crate) const FALSE: WitnessFilter = WitnessFilter { allows_hypothetical: false, allows_unspecified: false };
/// How many seeded inputs are run in search of a real bug, and their steps in all.
const SAMPLING: (u64, u64) = (600, 600_000);
const UNROLLINGS: [u32; 2] = [2, 8];
/// Past this many failures of one item, the solver is not asked again for each.
const MAX_SOLVED: usize = 24;
const MAX_GAPS: usize = 6;

/// The failures that real inputs meet in a fn or a lemma, whatever its invariants, measures and asserts say. No proof
/// of it can exist if there is one.
pub fn refute(unit: &Unit, program: &Program, settings: &Settings, solver: &dyn Solver) -> Vec<Failure> {
    let Subject::Callable { contract, body, claims } = &unit.subject else { return Vec::new() };
    let (contract, body, claims) = (contract.clone(), Arc::new(body.without_specs()), claims.clone());
    let bare = Unit { subject: Subject::Callable { contract, body, claims }, ..unit.clone() }.off_cycle();
    let session = Session::new(settings, solver);
    let open = |unit| unproved::unproved(unit, &session, Effort::Glance, &|_| true).unwrap_or_default();
    let met_by_inputs = |unproved: Vec<Unproved>| {
        let mut failures = explain_with(&bare, &unproved, program, settings, solver, FALSE, false);
        failures.retain(|failure| matches!(failure.witness.origin, Origin::Input | Origin::Environment));
        failures
    };
    let unproved = open(&bare);
    let failures = met_by_inputs(unproved.clone());
    if !failures.is_empty() || unproved.is_empty() {
        return failures;
    }
    // An input that breaks an `inv` late in a loop often breaks the contract too, and no other search gets that far.
    let is_of_a_run = |it: &Unproved| entry_of(unit, it.obligation) == Entry::Subject;
    let hints = open(unit).into_iter().filter(is_of_a_run).filter_map(|it| it.trial).take(MAX_SOLVED);
    let hints: Vec<Trial> = hints.map(|trial| Trial { args: trial.args, choices: Vec::new() }).collect();
    let bodies: Bodies = program.bodies.clone().into_iter().chain(own_body(&bare)).collect();
    let real = CounterexampleSearch::new(&bare, &program.definitions, &bodies, &session);
    let hinted = |it: Unproved| {
        Some(Unproved { trial: Some(hints.iter().find_map(|hint| real.confirm(it.obligation, hint, FALSE))?), ..it })
    };
    met_by_inputs(unproved.into_iter().filter(is_of_a_run).take(MAX_SOLVED).filter_map(hinted).collect())
}

/// Whether some obligations of a made-up unit are proved; else values on which one is plainly false, if any are found.
pub(crate) fn decide(
    unit: &Unit,
    settings: &Settings,
    solver: &dyn Solver,
    is_asked: &dyn Fn(Obligation) -> bool,
) -> Result<(), Option<Witness>> {
    let unproved = unproved::unproved(unit, &Session::new(settings, solver), Effort::Full, is_asked).ok_or(None)?;
    if unproved.is_empty() {
        return Ok(());
    }
    let alone = Program { definitions: unit.definitions.clone(), bodies: BTreeMap::new() };
    let failures = explain_with(unit, &unproved, &alone, settings, solver, FALSE, false);
    Err(failures.into_iter().map(|failure| failure.witness).find(|witness| witness.origin != Origin::None))
}

pub(crate) fn violation_message(unit: &Unit, violation: &Violation) -> String {
    Site::new(unit, &unit.definitions, violation.obligation).message(Some(violation), false)
}

/// Whether a run can be found that meets one of these, with callees standing for their contracts.
pub(crate) fn has_witness(unit: &Unit, unproved: &[Unproved], settings: &Settings, solver: &dyn Solver) -> bool {
    let alone = Program { definitions: unit.definitions.clone(), bodies: BTreeMap::new() };
    let failures = explain_with(unit, unproved, &alone, settings, solver, INPUT, false);
    failures.iter().any(|failure| failure.witness.origin != Origin::None)
}

pub(crate) fn explain_with(
    unit: &Unit,
    all: &[Unproved],
    program: &Program,
    settings: &Settings,
    solver: &dyn Solver,
    of_inputs: WitnessFilter,
    explains_gaps: bool,
) -> Vec<Failure> {
    let session = Session::new(settings, solver);
    session.allow(1);
    let (own, of_states) = (own_body(unit), WitnessFilter { allows_hypothetical: true, ..of_inputs });
    let bodies: Bodies = program.bodies.clone().into_iter().chain(own.clone()).collect();
    let real = CounterexampleSearch::new(unit, &program.definitions, &bodies, &session);
    let by_contract = CounterexampleSearch::new(unit, &unit.definitions, &own, &session);
    let mut inputs = find_inputs(&real, unit, all, of_inputs);
    let mut failures = Vec::new();
    for (position, unproved) in all.iter().enumerate() {
        let (target, mut input) = (unproved.obligation, inputs.remove(&unproved.obligation));
        let mut state = unproved.trial.clone();
        if input.is_none() && state.is_none() && position < MAX_SOLVED {
            state = from_solver(
                &by_contract,
                Encoder::of_obligations(unit, &unit.definitions),
                unit,
                None,
                target,
                of_states,
                SIZES,
            );
            input = state.as_ref().and_then(|state| as_input(&real, target, state, of_inputs));
        }
        if input.is_none() && position < MAX_SOLVED && can_unroll(unit) {
            input = UNROLLINGS.into_iter().find_map(|rounds| {
                let unrolling = Some(Unrolling { rounds, bodies: &bodies, bounds: None });
                let encoder = Encoder::of_obligations(unit, &program.definitions);
                // With a state to show, the code may well be right, and every size would be searched in vain.
                match state {
                    Some(_) => from_solver(&real, encoder, unit, unrolling, target, of_inputs, real.thrifty_sizes()),
                    None => from_solver(&real, encoder, unit, unrolling, target, of_inputs, SIZES),
                }
            });
        }
        // A state that fails with the real callees too is no fault of their contracts.
        let state = state.map(|trial| {
            real.confirm(target, &trial, of_states)
                .map_or((&by_contract, trial, of_states), |trial| (&real, trial, of_states))
        });
        let found = input.map(|trial| (&real, trial, of_inputs)).or(state);
        let described = found.and_then(|(search, trial, filter)| {
            let is_false =
                search.confirm(target, &trial, WitnessFilter { allows_unspecified: false, ..filter }).is_some();
            let trial = search.shrink(target, trial, WitnessFilter { allows_unspecified: !is_false, ..filter });
            search.replay(target, &trial, |run, violation| {
                Some(describe(unit, program, settings, unproved, Some((&trial, run, violation))))
            })
        });
        failures.push(described.unwrap_or_else(|| {
            let failure = describe(unit, program, settings, unproved, None);
            if explains_gaps && position < MAX_GAPS {
                with_gap(failure, &Site::new(unit, &unit.definitions, target), &session)
            } else {
                failure
            }
        }));
    }
    failures
}

/// A failure with no witness, which then says what is open, and what is known that comes nearest.
fn with_gap(mut failure: Failure, site: &Site, session: &Session) -> Failure {
    let part = gaps::open_part(site, session);
    failure.message.extend(part.iter().flat_map(|part| site.name_part(part)).map(|part| format!(": {part}")));
    if let Some((note, advice)) = site.gap(part.as_ref()).filter(|_| !failure.out_of_budget) {
        failure.notes.extend(note);
        if part.is_some() || failure.suggested_move.is_none() {
            failure.suggested_move = Some(advice);
        }
    }
    failure
}

/// What an obligation asks, such as "`a + b` does not overflow".
pub(crate) fn claim(unit: &Unit, obligation: Obligation) -> String {
    Site::new(unit, &unit.definitions, obligation).claim(None, None).0
}

/// What is wrong, from the proof's own trial and with no further search.
pub(crate) fn message(unit: &Unit, session: &Session, unproved: &Unproved) -> String {
    let (site, bodies) = (Site::new(unit, &unit.definitions, unproved.obligation), own_body(unit));
    let search = CounterexampleSearch::new(unit, &unit.definitions, &bodies, session);
    let replayed = |trial| search.replay(unproved.obligation, trial, |_, met| Some(site.message(Some(met), false)));
    unproved.trial.as_ref().and_then(replayed).unwrap_or_else(|| site.message(None, unproved.out_of_budget))
}

/// Each of them, with no witness.
pub(crate) fn list_failures(
    unit: &Unit,
    unproved: &[Unproved],
    program: &Program,
    settings: &Settings,
) -> Vec<Failure> {
    unproved.iter().map(|unproved| describe(unit, program, settings, unproved, None)).collect()
}

pub(crate) fn budget_message(unit: &Unit, obligation: Obligation) -> String {
    Site::new(unit, &unit.definitions, obligation).message(None, true)
}

/// What the arguments of the proof's own trials, and seeded inputs, really meet.
fn find_inputs(
    real: &CounterexampleSearch,
    unit: &Unit,
    all: &[Unproved],
    filter: WitnessFilter,
) -> BTreeMap<Obligation, Trial> {
    let mut found = BTreeMap::new();
    for Unproved { obligation, trial, .. } in all {
        found.extend(
            trial
                .as_ref()
                .and_then(|trial| as_input(real, *obligation, trial, filter))
                .map(|trial| (*obligation, trial)),
        );
    }
    let missing: BTreeSet<Obligation> =
        all.iter().map(|unproved| unproved.obligation).filter(|o| !found.contains_key(o)).collect();
    let mut entries: Vec<Entry> = missing.iter().map(|&obligation| entry_of(unit, obligation)).collect();
    entries.dedup();
    for entry in entries {
        let targets = missing.iter().copied().filter(|&obligation| entry_of(unit, obligation) == entry).collect();
        found.extend(real.sample(entry, Some(&targets), filter, SAMPLING));
    }
    found
}

/// A trial's arguments, if they meet the target without any jump.
fn as_input(real: &CounterexampleSearch, target: Obligation, trial: &Trial, filter: WitnessFilter) -> Option<Trial> {
    real.confirm(target, trial, filter)
        .or_else(|| real.confirm(target, &Trial { args: trial.args.clone(), choices: Vec::new() }, filter))
}

fn can_unroll(unit: &Unit) -> bool {
    let has_summary = |expr: &crate::ir::Expr| matches!(expr.kind, ExprKind::Loop(_) | ExprKind::Call(..));
    unit.subject.body().is_some_and(|body| body.expr.any(has_summary))
}

fn from_solver<'a>(
    search: &CounterexampleSearch,
    mut encoder: Encoder<'a>,
    unit: &'a Unit,
    unrolling: Option<Unrolling>,
    target: Obligation,
    filter: WitnessFilter,
    sizes: impl IntoIterator<Item = Size>,
) -> Option<Trial> {
    let goals = match unrolling {
        Some(unrolling) => unroll(&mut encoder, unit, unrolling)?.0,
        None => all_goals(&mut encoder, unit)?,
    };
    let wanted: Vec<Goal> = goals.goals.iter().copied().filter(|goal| goal.obligation == target).collect();
    search.ask_for_model(&mut encoder, &goals, &wanted, sizes, |trial| search.confirm(target, trial, filter))
}

fn describe(
    unit: &Unit,
    program: &Program,
    settings: &Settings,
    unproved: &Unproved,
    met: Option<(&Trial, &Run, &Violation)>,
) -> Failure {
    let mut witness = Witness { origin: Origin::None, values: Vec::new() };
    if let Some((trial, run, violation)) = met {
        witness.origin = match (violation.hypothetical, violation.after_io) {
            (true, _) => Origin::State,
            (false, true) => Origin::Environment,
            (false, false) => Origin::Input,
        };
        let params = entry_of(unit, unproved.obligation).params(unit).into_iter().zip(&trial.args);
        let chosen = run.chosen[..violation.choices]
            .iter()
            .flat_map(|chosen| chosen.slots.iter().cloned().zip(&chosen.choice.values));
        for ((name, ty), value) in params.chain(chosen.filter(|((_, ty), _)| !ty.is_unit())) {
            // A later value of the same name, as at a loop's head, is told apart by a prime.
            let mut name = name;
            while witness.values.iter().any(|(taken, _)| *taken == name) {
                name.push('\'');
            }
            witness.values.push((name, show(value, &ty, &program.definitions)));
        }
    }
    let out_of_budget = unproved.out_of_budget && met.is_none();
    let site = Site::new(unit, &program.definitions, unproved.obligation);
    let (violation, chosen) =
        (met.map(|(.., violation)| violation), met.map_or(&[][..], |(_, run, v)| &run.chosen[..v.choices]));
    Failure {
        obligation: unproved.obligation,
        out_of_budget,
        message: site.message(violation, out_of_budget),
        notes: violation.map(|violation| site.notes(violation)).unwrap_or_default(),
        trace: violation.map(|violation| site.trace(violation)).unwrap_or_default(),
        mends: site.mends(violation),
        through: site.through(),
        suggested_move: if out_of_budget {
            Some(site.move_for_budget())
        } else {
            let invariants = |site| met.map(|(trial, ..)| infer::suggest(unit, program, settings, trial, site));
            site.suggested_move(witness.origin, violation, chosen, &|site| invariants(site).unwrap_or_default())
        },
        witness,
    }
}
