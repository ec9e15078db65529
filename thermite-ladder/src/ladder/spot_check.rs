//! The second line of defence: a few seeded runs of whatever was proved, in the interpreter.
//!
//! The runs assume just what the proof did, and stop where they cannot tell whether that holds. A callee gives only
//! what its contract allows, and a call of a lemma that is false there ends the run, as does any unspecified value. So
//! a run that breaks an obligation shows a fault of the toolchain, whatever is wrong with the rest of the package.

use crate::{
    interp::{self, Trial, World, sample::Sampler},
    ir::{Entry, ExprKind, Subject, Unit, own_body},
    verify::{attempts::Session, goals::Unproved},
};

/// For each way in: the inputs that are run, and those that are drawn to find them.
const RUNS_AND_DRAWS: (usize, usize) = (6, 24);
/// The same after a proof that needed no solver, and so took next to no time.
const FEW_RUNS_AND_DRAWS: (usize, usize) = (3, 5);
/// The steps of all runs: this many, and one for so many units of the solver's work. A step takes about a tenth of the
/// time of a unit, so the runs cost a small share of the proof.
const BASE_STEPS: u64 = 1_500;
const WORK_PER_STEP: u64 = 4;

/// An obligation that a run breaks, with the run.
pub(super) fn contradiction(unit: &Unit, session: &Session) -> Option<Unproved> {
    // What depends on a hole has not been asked of the prover.
    if unit.subject.roots().iter().any(|root| root.any(|part| matches!(part.kind, ExprKind::Hole(_)))) {
        return None;
    }
    let laws = unit.subject.claims()?.laws.iter().map(|&(site, law)| Entry::Law(site, law));
    let has_proved_body = matches!(unit.subject, Subject::Callable { .. });
    let (bodies, mut sampler) = (own_body(unit), Sampler::new(&unit.definitions, session.settings.seed.into()));
    // The laws of a slag fn are proved from its contract.
    let bodies = if has_proved_body { bodies } else { Default::default() };
    unit.subject.roots().into_iter().for_each(|root| sampler.learn_literals(root));
    let (most_runs, draws) = if session.work() == 0 { FEW_RUNS_AND_DRAWS } else { RUNS_AND_DRAWS };
    for entry in has_proved_body.then_some(Entry::Subject).into_iter().chain(laws) {
        let (params, mut runs, mut steps) = (entry.params(unit), 0, BASE_STEPS + session.work() / WORK_PER_STEP);
        for _ in 0..if params.is_empty() { 1 } else { draws } {
            let trial = Trial { args: sampler.values(params.iter().map(|(_, ty)| ty))?, choices: Vec::new() };
            // One long run must not take the steps of all the others.
            let world = World { definitions: &unit.definitions, bodies: &bodies, watched: None, steps: steps / 2 };
            let run = interp::run_as_assumed(unit, world, entry, &trial);
            if let Some(violation) = run.violations.iter().find(|violation| violation.evidence.unspecified.is_none()) {
                let choices = run.chosen[..violation.choices].iter().map(|chosen| chosen.choice.clone()).collect();
                let trial = Some(Trial { choices, ..trial });
                return Some(Unproved { obligation: violation.obligation, out_of_budget: false, trial });
            }
            runs += usize::from(run.admitted);
            steps = steps.saturating_sub(run.steps + trial.args.iter().map(|arg| arg.size(steps)).sum::<u64>());
            if runs == most_runs || steps < BASE_STEPS / 10 {
                break;
            }
        }
    }
    None
}
