//! The queries that the proofs ask, as one SMT-LIB script.

use std::sync::Mutex;

use thermite_ladder::{
    ir::Name,
    solver::{Answer, Outcome, Query, Solver},
};

use super::Emitted;
use crate::{
    base::{error::Error, report::Status, settings::Settings},
    driver,
    queries::{
        db::{Database, Def},
        packages, proof,
        solver::ItemSolver,
    },
    store::solver::lock,
};

struct Recorder {
    solver: ItemSolver,
    item: Name,
    script: Mutex<String>,
}

impl Solver for Recorder {
    fn solve(&self, query: &Query) -> Answer {
        let answer = self.solver.solve(query);
        let outcome = match answer.outcome {
            Outcome::Unsat => "unsat",
            Outcome::Sat => "sat",
            Outcome::GaveUp | Outcome::OutOfBudget | Outcome::Stopped | Outcome::Refused(_) => "unknown",
        };
        let (item, strategy, text) = (&self.item, query.strategy, &query.text);
        *lock(&self.script) += &format!(
            "; {item}: {outcome}, by the strategy {strategy:?}\n(set-logic ALL)\n{text}(check-sat)\n(reset)\n\n"
        );
        answer
    }
}

/// An item that fails has queries too, so only one that is not valid keeps the script from being given.
pub(crate) fn emit(db: &Database, settings: &Settings) -> Result<Emitted, Error> {
    let report = driver::check(db, settings, &[], &mut |_| {})?;
    if !report.findings.is_empty()
        || report.items.iter().any(|item| matches!(item.status, Status::Error | Status::Blocked))
    {
        return Ok(Emitted { report, text: None });
    }
    let mut script =
        String::from("; Each query asks for a way to break obligations of an item, so `unsat` proves them.\n\n");
    for item in report.items.iter().map(|item| Name::new(&item.item)) {
        let Some(obligations) = proof::obligations(db, Def::of(db, &item)) else { continue };
        let recorder =
            Recorder { solver: ItemSolver::new(db, item.clone()), item: item.clone(), script: Mutex::default() };
        thermite_ladder::prove(&obligations, packages::proving(db, &item), &recorder);
        script += &lock(&recorder.script);
    }
    Ok(Emitted { report, text: Some(script) })
}
