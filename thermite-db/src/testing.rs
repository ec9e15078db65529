//! A look inside, for this workspace's tests. None of it is stable.

use std::sync::{Arc, Mutex};

use salsa::{Database as _, EventKind, IngredientIndex};
use thermite_ladder::{
    ir::{Name, Program, Unit},
    solver::Solver,
};

use crate::{
    api::{host::Host, snapshot::Snapshot},
    base::{error::Error, report::Report, settings::Settings},
    driver,
    queries::{
        db::{Db, Def},
        items, standard, unit,
    },
    store::solver::{Backend, lock},
};

/// What the prover and a replay get of an item; `None` for a type, or an item that has an error or is blocked.
/// Only the spec fns that it needs are proved. The prelude's items are named with their prefix.
pub fn unit_and_program(snapshot: &Snapshot, item: &str) -> Result<Option<(Arc<Unit>, Program)>, Error> {
    snapshot.ask(|db| {
        let def = Def::new(db, Name::new(item));
        Ok(unit::unit(db, def).cloned().zip(unit::program(db, def)))
    })
}

/// Checks all of `std`, with the battery and without the proofs that ship. Gives the report, and those proofs anew.
pub fn check_std(settings: Settings) -> Result<(Report, String), Error> {
    let mut host = Host::new(settings.clone())?;
    host.db.services.proves_std = true;
    host.set_file("user.th", "const USER: u8 = 0;");
    host.snapshot().ask(|db| {
        let names = items::names_in(db, Def::new(db, Name::new(standard::PACKAGE)));
        let report = driver::check_exactly(db, &settings, &Vec::from_iter(names), &mut |_| {})?;
        Ok((report, standard::record(db, names)))
    })
}

/// Paths with their texts.
pub type Files = Vec<(String, String)>;

/// The files of a library that can run each fn that has a body or a shim, whatever its verdict, and their names.
/// With `checks`, each is compiled as if it had not been proved.
pub fn harness(snapshot: &Snapshot, checks: bool) -> Result<(Files, Vec<String>), Error> {
    snapshot.ask(|db| Ok(crate::build::compile::harness(db, checks)))
}

/// A host that records what it does.
pub struct ObservedHost {
    pub host: Host,
    executed: Arc<Mutex<Vec<IngredientIndex>>>,
}

/// What one check did.
#[derive(Debug)]
pub struct Observation {
    pub report: Report,
    /// Sorted.
    pub items_sent_to_the_solver: Vec<String>,
    /// The name of the query function of each execution, sorted.
    pub executed_queries: Vec<String>,
}

impl Observation {
    pub fn executions_of(&self, query: &str) -> usize {
        self.executed_queries.iter().filter(|executed| *executed == query).count()
    }
}

impl ObservedHost {
    pub fn new(settings: Settings, solver: impl Solver + Send + 'static) -> ObservedHost {
        let executed = Arc::<Mutex<Vec<IngredientIndex>>>::default();
        let log = executed.clone();
        let observer = move |event: salsa::Event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                lock(&log).push(database_key.ingredient_index());
            }
        };
        let backend = Backend::new(Box::new(solver), "a test's solver", None);
        ObservedHost { host: Host::with_backend(settings, backend, Some(Box::new(observer))), executed }
    }

    pub fn check(&self) -> Result<Observation, Error> {
        self.check_items(&[])
    }

    pub fn check_items(&self, names: &[&str]) -> Result<Observation, Error> {
        let snapshot = self.host.snapshot();
        let (settings, executed) = (snapshot.settings(), &self.executed);
        lock(executed).clear();
        snapshot.ask(|db| {
            let report = driver::check(db, settings, names, &mut |_| {})?;
            let solved = db.services().meter.items_sent_to_the_solver();
            let items_sent_to_the_solver = sorted(solved.iter().map(Name::to_string));
            let executed_queries = sorted(lock(executed).iter().map(|&query| db.ingredient_debug_name(query).into()));
            Ok(Observation { report, items_sent_to_the_solver, executed_queries })
        })
    }
}

fn sorted(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut names: Vec<String> = names.collect();
    names.sort();
    names
}
