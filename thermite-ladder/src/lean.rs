//! L4: an item's obligations as theorems that Lean checks.
//!
//! `goals` runs the obligations to goals over `logic`, with `shapes` for compound values. `sequent` splits each goal,
//! `routes` makes a `theorem` of each part through `integers`, `instances`, `bit_vectors` or `relax`, and a [`Checker`]
//! rules on it.

#[cfg(feature = "testing")]
mod agreement;
mod bit_vectors;
mod goals;
mod instances;
mod integers;
mod logic;
mod process;
mod relax;
mod routes;
mod sequent;
mod shapes;
mod text;
mod theorem;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

#[cfg(feature = "testing")]
pub use self::agreement::{Evaluation, agreement, agreement_prelude};
pub use self::process::Lean;
pub use self::theorem::{BV_DECIDE_AXIOM, Checker, Ruling, STANDARD_AXIOMS, Script, Theorem, comment};
use self::{
    goals::{Goals, goals_of},
    routes::{Prover, RealPoint, Tactic},
    sequent::{Sequent, Splitter},
};
use crate::{
    ir::{Clause, Expr, ExprKind, Obligation, Unit, builtin::Builtin},
    obligations::Obligations,
    solver::Solver,
    verify::settings::Settings,
};

const MAX_SEQUENTS: usize = 5_000;

/// How a theorem is proved, from the least that is trusted to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Route {
    /// The claim is `true` once its constants are folded, so there is no theorem.
    Trivial,
    Linear,
    Relation,
    BitVector,
    Relax,
}

/// What became of an item's obligations.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replay {
    pub obligations: Vec<Replayed>,
    /// Whether the goals outgrew what will be built, so that none was tried.
    pub too_large: bool,
    /// Whether Lean or the solver was stopped. Such a replay must not be stored.
    pub timed_out: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replayed {
    pub obligation: Obligation,
    /// Of its theorems that were accepted, sorted.
    pub routes: Vec<Route>,
    pub axioms: Vec<String>,
    /// `None` if all its theorems were accepted.
    pub why_not: Option<String>,
    /// Where it fails if its inputs may be real numbers.
    pub real_witness: Option<Vec<(String, String)>>,
}

impl Replay {
    pub fn is_complete(&self) -> bool {
        !self.too_large && self.obligations.iter().all(|replayed| replayed.why_not.is_none())
    }
}

/// Whether to spend Lean's time on an item that cannot reach L4 as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reach {
    WholeItems,
    EveryObligation,
}

/// Whether an item has a `@bv` clause or nested quantifiers, which a plain check takes to Lean.
pub fn invites(unit: &Unit) -> bool {
    let is_quantifier = |expr: &Expr| matches!(expr.kind, ExprKind::Quantifier(_));
    let is_nested = |expr: &Expr| match &expr.kind {
        ExprKind::Quantifier(outer) => outer
            .body
            .any(|inner| is_quantifier(inner) || matches!(inner.kind, ExprKind::Builtin(Builtin::Contains, _))),
        _ => false,
    };
    let is_tagged = |clauses: &[Clause]| clauses.iter().any(|clause| clause.tag.is_some());
    let has_tagged_loop = |expr: &Expr| matches!(&expr.kind, ExprKind::Loop(it) if is_tagged(&it.invariants));
    let Some(contract) = unit.subject.contract() else { return false };
    is_tagged(&contract.ensures)
        || unit.subject.roots().iter().any(|root| root.any(|it| is_nested(it) || has_tagged_loop(it)))
}

/// A sequent on its way through its routes.
struct Task {
    attempts: std::vec::IntoIter<Tactic>,
    outcome: Result<(Theorem, Vec<String>), String>,
    real_witness: Option<RealPoint>,
}

/// Has `checker` rule on the obligations of a unit, a batch for each round of attempts. Gives the accepted theorems of
/// each obligation too.
pub fn replay(
    all: &Obligations,
    settings: &Settings,
    reach: Reach,
    solver: &dyn Solver,
    checker: &dyn Checker,
) -> (Replay, Vec<(Obligation, Theorem)>) {
    let too_large = || (Replay { too_large: true, ..Replay::default() }, Vec::new());
    let Some(Goals { mut shapes, facts, goals, .. }) = goals_of(all) else { return too_large() };
    let (logic, mut splitter) = (&mut shapes.logic, Splitter::default());
    let mut tasks = IndexMap::<Sequent, Task>::new();
    let mut obligations = BTreeMap::<Obligation, IndexSet<usize>>::new();
    for goal in &goals {
        let own = obligations.entry(goal.obligation).or_default();
        for sequent in splitter.split(logic, goal, &facts) {
            let beyond = logic.traits(sequent.claim).beyond;
            let attempts =
                if beyond.is_some() { Vec::new() } else { routes::attempts(logic, &sequent, goal.is_tagged) };
            let outcome = Err(beyond.unwrap_or("no route applies").to_owned());
            own.insert(
                tasks.insert_full(sequent, Task { attempts: attempts.into_iter(), outcome, real_witness: None }).0,
            );
        }
        if tasks.len() > MAX_SEQUENTS {
            return too_large();
        }
    }
    let mut timed_out = false;
    if reach == Reach::WholeItems && tasks.values().any(|task| task.attempts.len() == 0) {
        let skipped = tasks.values_mut().filter(|task| task.attempts.len() > 0);
        skipped.for_each(|task| task.outcome = Err("it was not tried, since another has no route".into()));
    } else {
        let mut prover = Prover { logic, settings, solver };
        while let Some(was_stopped) = round(&mut prover, &mut tasks, checker) {
            timed_out |= was_stopped;
        }
    }
    let mut theorems = Vec::new();
    let replayed = obligations.into_iter().map(|(obligation, own)| {
        let own: Vec<&Task> = own.into_iter().map(|task| &tasks[task]).collect();
        theorems.extend(own.iter().filter_map(|task| Some((obligation, task.outcome.as_ref().ok()?.0.clone()))));
        summary(obligation, &own)
    });
    let mut replay = Replay { obligations: replayed.collect(), too_large: false, timed_out };
    // With no theorem to check, only a Lean that works may give the level.
    if tasks.is_empty()
        && !replay.obligations.is_empty()
        && let [Ruling::Stopped(why)] = &checker.check(&[Theorem::probe(Route::Trivial)])[..]
    {
        replay.obligations.iter_mut().for_each(|replayed| replayed.why_not = Some(why.clone()));
        timed_out = true;
    }
    (Replay { timed_out: timed_out && !replay.is_complete(), ..replay }, theorems)
}

/// Tries the next route of each open task. `None` if none has one left; else whether Lean was stopped.
fn round(prover: &mut Prover, tasks: &mut IndexMap<Sequent, Task>, checker: &dyn Checker) -> Option<bool> {
    let (mut theorems, mut asked) = (IndexSet::new(), Vec::new());
    for (sequent, task) in tasks.iter_mut().filter(|(_, task)| task.outcome.is_err()) {
        let theorem = task.attempts.find_map(|attempt| {
            prover
                .theorem(sequent, attempt)
                .map_err(|point| task.real_witness = point.or(task.real_witness.take()))
                .ok()
        });
        asked.extend(theorem.map(|theorem| (theorems.insert_full(theorem).0, task)));
    }
    let theorems = Vec::from_iter(theorems);
    let rulings = (!theorems.is_empty()).then(|| checker.check(&theorems))?;
    for (position, task) in asked {
        task.outcome = match &rulings[position] {
            Ruling::Accepted(axioms) => Ok((theorems[position].clone(), axioms.clone())),
            Ruling::Unproved => Err("Lean's tactics found no proof".into()),
            Ruling::Refused(axiom) => Err(format!("its proof rests on the axiom `{axiom}`")),
            Ruling::Stopped(why) => Err(why.clone()),
        };
    }
    Some(rulings.iter().any(|ruling| matches!(ruling, Ruling::Stopped(_))))
}

fn summary(obligation: Obligation, tasks: &[&Task]) -> Replayed {
    let accepted = || tasks.iter().filter_map(|task| task.outcome.as_ref().ok());
    let routes: BTreeSet<Route> = accepted().map(|(theorem, _)| theorem.route).collect();
    let axioms: BTreeSet<&String> = accepted().flat_map(|(_, axioms)| axioms).collect();
    let open = || tasks.iter().filter(|task| task.outcome.is_err());
    let real_witness = open().find_map(|task| task.real_witness.clone());
    let why_not = match real_witness {
        Some(_) => Some("it holds of the integers only, not of the reals".to_owned()),
        None => open().find_map(|task| task.outcome.clone().err()),
    };
    Replayed {
        obligation,
        routes: if tasks.is_empty() { vec![Route::Trivial] } else { routes.into_iter().collect() },
        axioms: axioms.into_iter().cloned().collect(),
        why_not,
        real_witness,
    }
}
