//! Lowering, proving and running one item, and what it means for a proof and a run to disagree.

use std::{collections::BTreeSet, num::NonZeroUsize, sync::Arc, time::Duration};

use thermite_db::{Host, testing::unit_and_program};
use thermite_ladder::{
    Obligation, ObligationKind, Settings, Value,
    ir::{Program, Unit},
    prove,
    solver::{Answer, Outcome, Query, Solver, Z3},
    testing::{self, Execution},
};

const BUDGET: Duration = Duration::from_millis(100);

pub struct Bench {
    pub host: Host,
    pub z3: Z3,
}

pub struct Item {
    pub unit: Arc<Unit>,
    pub program: Program,
}

/// What is left of an item's obligations after the prover has had its turn.
pub type Unproved = BTreeSet<Obligation>;

/// Gives no models. The prover stops at a counterexample, so only without them do false claims meet every tuning.
pub struct WithoutModels<'a>(pub &'a Z3);

impl Solver for WithoutModels<'_> {
    fn solve(&self, query: &Query) -> Answer {
        if query.probes == 0 { self.0.solve(query) } else { Answer::bare(Outcome::Unsat) }
    }
}

impl Bench {
    pub fn new() -> Bench {
        let mut settings = thermite_db::Settings::default();
        settings.jobs = NonZeroUsize::new(1);
        Bench { host: Host::new(settings).unwrap(), z3: Z3::new().unwrap() }
    }

    pub fn set(&mut self, path: &str, source: &str) {
        self.host.set_file(path, source);
    }

    /// `None` for a type, or an item that has an error or is blocked.
    pub fn item(&self, name: &str) -> Option<Item> {
        unit_and_program(&self.host.snapshot(), name).unwrap().map(|(unit, program)| Item { unit, program })
    }

    /// For an item that is meant to be free of errors.
    pub fn valid_item(&self, name: &str, source: &str) -> Item {
        self.item(name).unwrap_or_else(|| {
            let report = self.host.snapshot().check().unwrap();
            let invalid = report.items.iter().filter(|item| item.item == name);
            let findings = invalid.flat_map(|item| &item.findings).chain(&report.findings);
            let findings: Vec<_> = findings.map(|finding| (&finding.message, &finding.location)).collect();
            panic!("{source}\n`{name}` does not lower: {findings:?}")
        })
    }
}

pub fn unproved(unit: &Unit, solver: &dyn Solver) -> Unproved {
    let budget = Settings::WORK_PER_SECOND * BUDGET.as_millis() as u64 / 1000;
    let proof = prove(
        &thermite_ladder::Obligations::of(thermite_ladder::ir::Unit::clone(unit).into()),
        &Settings { budget, ..Settings::default() },
        solver,
    );
    assert!(!proof.too_large());
    testing::unproved(&proof)
}

impl Item {
    pub fn inputs(&self, seed: u64, count: usize) -> Vec<Vec<Value>> {
        testing::inputs(&self.unit, seed, count)
    }

    pub fn run(&self, inputs: &[Vec<Value>]) -> Vec<Execution> {
        testing::execute(&self.unit, &self.program, inputs)
    }

    /// The obligations that a run shows to be false, whatever else is proved.
    ///
    /// An obligation is proved on the assumption that those before it hold, so only the first breach counts. Nothing
    /// assumes an `ens` but a recursive call.
    pub fn refuted_by(&self, run: &Execution) -> Vec<Obligation> {
        let is_assumed = |kind| kind != ObligationKind::Ensures || !self.unit.cycle.is_empty();
        let first_assumed = run.breaches.iter().position(|breach| is_assumed(breach.obligation.kind));
        let counted = run.breaches.iter().take(first_assumed.map_or(usize::MAX, |position| position + 1));
        counted.filter(|breach| !breach.is_unspecified).map(|breach| breach.obligation).collect()
    }

    /// Describes an obligation that was proved and that one of the runs refutes.
    pub fn contradiction(&self, unproved: &Unproved, runs: &[Execution]) -> Option<String> {
        // The prover cannot tell two indices apart, so it may want, and then assume, an invariant that no run needs.
        if unproved.iter().any(|obligation| obligation.kind == ObligationKind::TypeInvariant) {
            return None;
        }
        runs.iter().find_map(|run| {
            let obligation = self.refuted_by(run).into_iter().find(|refuted| !unproved.contains(refuted))?;
            Some(format!("{obligation:?} is proved, and fails on {:?}", run.args))
        })
    }
}
