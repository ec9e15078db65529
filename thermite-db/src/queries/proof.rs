//! The queries that reach the solver, each with the disk store in front of it.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Mutex},
};

use serde::{Serialize, de::DeserializeOwned};
#[cfg(feature = "lean")]
use thermite_ladder::lean::{Reach, Replay, replay as lean_replay};
use thermite_ladder::{Assessment, Failure, Inference, Obligations, Proof, Refusal, Screening, ir::Unit};

use super::{
    db::{Db, Def, Inputs},
    lean, packages,
    solver::ItemSolver,
    standard,
    unit::{program, unit},
};
use crate::store::solver::lock;

/// A result, and whether the wall clock had a hand in it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Timed<T> {
    pub(crate) value: T,
    pub(crate) timed_out: bool,
}

/// An item's obligations. They are several times the size of its core form, so those that are proved are let go, and
/// made again for whoever still asks.
struct Memo {
    unit: Arc<Unit>,
    kept: Mutex<Option<Arc<Obligations>>>,
}

impl PartialEq for Memo {
    fn eq(&self, other: &Memo) -> bool {
        self.unit == other.unit
    }
}

#[salsa::tracked(returns(as_ref))]
fn memo<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Memo> {
    Some(Memo { unit: unit(db, def)?.clone(), kept: Mutex::default() })
}

/// What the proof, the theorems for Lean and the goal state all start from.
pub(crate) fn obligations<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Arc<Obligations>> {
    let Memo { unit, kept } = memo(db, def)?;
    let generate = || {
        let _span = tracing::info_span!("query", name = "obligations", item = %def.name(db)).entered();
        Arc::new(Obligations::of(unit.clone()))
    };
    Some(lock(kept).get_or_insert_with(generate).clone())
}

/// For an item that has a unit. `is_done` says whether the obligations can go.
fn using_obligations<'db, T>(
    db: &'db dyn Db,
    def: Def<'db>,
    work: impl FnOnce(&Obligations) -> T,
    is_done: fn(&T) -> bool,
) -> T {
    let result = work(&obligations(db, def).expect("it has a unit"));
    if let Some(memo) = memo(db, def).filter(|_| is_done(&result)) {
        lock(&memo.kept).take();
    }
    result
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn attempt<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Timed<Proof>> {
    let unit = unit(db, def)?;
    if let Some(value) = standard::shipped(db, def.name(db), unit) {
        return Some(Timed { value, timed_out: false });
    }
    let settings = packages::proving(db, def.name(db));
    Some(stored(db, def, "proof", &(unit, settings), |solver| {
        let proof = using_obligations(
            db,
            def,
            |all| thermite_ladder::prove(all, settings, solver),
            |it| it.assurance().is_some(),
        );
        Timed { timed_out: proof.timed_out(), value: proof }
    }))
}

pub(crate) fn proof<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<&'db Proof> {
    Some(&attempt(db, def)?.value)
}

/// Whether a variant of an item's unit is proved.
pub(super) fn proves<'db>(db: &'db dyn Db, def: Def<'db>, unit: &Arc<Unit>) -> bool {
    if let Some(is_proved) = standard::shipped_variant(db, def.name(db), unit) {
        return is_proved;
    }
    let settings = packages::proving(db, def.name(db));
    let proved = stored(db, def, "variant", &(unit, settings), |solver| {
        let proof = thermite_ladder::prove(&Obligations::of(unit.clone()), settings, solver);
        Timed { timed_out: proof.timed_out(), value: proof.is_complete() }
    });
    proved.value
}

/// Ask only of an item whose proof has failed: this looks into the bodies of its callees.
#[salsa::tracked(returns(as_ref))]
pub(crate) fn failures<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Timed<Vec<Failure>>> {
    let (unit, proof, program) = (unit(db, def)?, proof(db, def)?, program(db, def)?);
    let settings = packages::proving(db, def.name(db));
    if !Inputs::get(db).explains(db) {
        let value = thermite_ladder::explain_briefly(unit, proof, &program, settings);
        return Some(Timed { value, timed_out: proof.timed_out() });
    }
    Some(stored(db, def, "failures", &(unit, proof, &program, settings), |solver| {
        let failures = thermite_ladder::explain(unit, proof, &program, settings, solver);
        Timed { value: failures, timed_out: proof.timed_out() }
    }))
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn screening<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Timed<Screening>> {
    let (unit, settings) = (unit(db, def)?, packages::proving(db, def.name(db)));
    Some(stored(db, def, "screening", &(unit, settings), |solver| {
        let screening = thermite_ladder::screen(unit, settings, solver);
        Timed { timed_out: screening.timed_out, value: screening }
    }))
}

/// Ask only of a fn whose proof has an assurance.
#[salsa::tracked(returns(as_ref))]
pub(crate) fn assessment<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Timed<Assessment>> {
    let (unit, settings) = (unit(db, def)?, packages::proving(db, def.name(db)));
    Some(stored(db, def, "assessment", &(unit, settings), |solver| {
        let assessment = thermite_ladder::assess(unit, settings, solver, solver.threads());
        Timed { timed_out: assessment.timed_out, value: assessment }
    }))
}

/// Ask only of an item that is proved.
#[cfg(feature = "lean")]
#[salsa::tracked(returns(as_ref))]
pub(crate) fn replay<'db>(db: &'db dyn Db, def: Def<'db>, reach: Reach) -> Option<Timed<Replay>> {
    let (unit, settings, version) = (unit(db, def)?, packages::proving(db, def.name(db)), lean::version(db).ok()?);
    Some(stored(db, def, "replay", &(unit, settings, reach, version), |solver| {
        let (replay, _) = using_obligations(db, def, |all| lean_replay(all, settings, reach, solver, solver), |_| true);
        Timed { timed_out: replay.timed_out, value: replay }
    }))
}

/// A real input on which an item fails. Like the next two it is no query: only a repair asks, and once.
pub(crate) fn refutation<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Failure> {
    let (unit, program, settings) = (unit(db, def)?, program(db, def)?, packages::proving(db, def.name(db)));
    let solver = ItemSolver::new(db, def.name(db).clone());
    thermite_ladder::refute(unit, &program, settings, &solver).into_iter().next()
}

pub(crate) fn inference<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Inference> {
    let (unit, program, settings) = (unit(db, def)?, program(db, def)?, packages::proving(db, def.name(db)));
    Some(thermite_ladder::infer(unit, &program, settings, &ItemSolver::new(db, def.name(db).clone())))
}

/// What the battery has against a contract, whatever the body.
pub(crate) fn vetting<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Refusal> {
    thermite_ladder::vet(
        unit(db, def)?,
        packages::proving(db, def.name(db)),
        &ItemSolver::new(db, def.name(db).clone()),
    )
}

/// The `ens` clauses that hold of a proved fn, and that its contract does not give.
pub(crate) fn stronger_clauses<'db>(db: &'db dyn Db, def: Def<'db>) -> &'db [String] {
    let is_proved = proof(db, def).is_some_and(Proof::is_complete) && !super::parts::has_hole(db, def);
    is_proved.then(|| assessment(db, def)).flatten().map_or(&[], |assessment| &assessment.value.stronger)
}

/// `inputs` must be all that `compute` depends on.
fn stored<'db, T: Serialize + DeserializeOwned>(
    db: &'db dyn Db,
    def: Def<'db>,
    purpose: &str,
    inputs: &impl Serialize,
    compute: impl FnOnce(&ItemSolver) -> Timed<T>,
) -> Timed<T> {
    let _span = tracing::info_span!("query", name = purpose, item = %def.name(db)).entered();
    let services = db.services();
    let entry = services.store.as_ref().map(|store| (store, services.backend.identity.key(purpose, inputs)));
    // Salsa dates a result by its newest input. A retry has no new one, so its new result would pass for the old.
    if lock(&services.backend.timed_out_items).contains(def.name(db)) {
        db.report_untracked_read();
    }
    if let Some(value) = entry.and_then(|(store, key)| store.get(key)) {
        tracing::debug!("found in the store");
        services.meter.count_hit();
        return Timed { value, timed_out: false };
    }
    let solver = ItemSolver::new(db, def.name(db).clone());
    let mut result = panic::catch_unwind(AssertUnwindSafe(|| compute(&solver))).unwrap_or_else(|payload| {
        // A cancellation that unwound another thread may come back as a plain panic.
        db.unwind_if_revision_cancelled();
        panic::resume_unwind(payload)
    });
    result.timed_out |= solver.stopped();
    if result.timed_out {
        // Salsa must not keep it either: the next revision tries again.
        db.report_untracked_read();
        lock(&services.backend.timed_out_items).insert(def.name(db).clone());
    } else if let Some((store, key)) = entry {
        store.put(key, &result.value);
    }
    result
}
