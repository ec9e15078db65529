//! The vacuity battery: whether a contract that holds also says something.
//!
//! Each question goes to the interpreter first, since one run answers most of them, and only then to the solver.
//! A contract is refused only on a proof, a second outcome or a count of mutants, never because something could not be decided.

mod comparison;
mod determinacy;
mod mutants;
mod nearby;
mod pool;
mod sameness;
mod scoring;
mod strengthening;
mod triage;
mod trivial;

use self::pool::Pool;
pub use self::{mutants::MAX_MUTANTS, sameness::is_wholly_free};
use super::quality::{Assessment, Determinacy, Refusal, RefusalKind, Screening};
use crate::{
    ir::{Body, CallableKind, Contract, Effect, Expr, Subject, Unit, own_body},
    print::Printer,
    search::{variant::truth, witness::CounterexampleSearch},
    solver::Solver,
    verify::{attempts::Session, questions::ensures_hold, settings::Settings},
};

/// A second outcome or a mutant's input is nearly always found at once. What costs is showing that there is none, and
/// no verdict rests on that. So these steps get only such a fraction of a short attempt.
const SEARCH_THRIFT: u64 = 16;
const PROOF_THRIFT: u64 = 2;

/// The first two steps, for any fn: triage by shape, and whether anything satisfies `req`.
pub fn screen(unit: &Unit, settings: &Settings, solver: &dyn Solver) -> Screening {
    let Some(contract) = unit.subject.contract().filter(|contract| contract.kind == CallableKind::Fn) else {
        return Screening::default();
    };
    let session = Session::new(settings, solver);
    let is_slag = matches!(unit.subject, Subject::Trusted { body: Some(_), .. });
    let refusal = triage::triage(contract, is_slag).or_else(|| vacuous_req(unit, contract, &session));
    Screening { refusal, timed_out: session.timed_out() }
}

/// The first three steps, for a contract that has no body yet.
pub fn vet(unit: &Unit, settings: &Settings, solver: &dyn Solver) -> Option<Refusal> {
    let contract = unit.subject.contract().filter(|contract| contract.kind == CallableKind::Fn)?;
    let session = Session::new(settings, solver);
    let says_nothing = || tautology(unit, contract, &mut Pool::gather(unit, &session), &session);
    screen(unit, settings, solver).refusal.or_else(says_nothing)
}

/// The other steps, for a fn that did not fail. Mutants are scored on up to `threads` threads, to the same result.
pub fn assess(unit: &Unit, settings: &Settings, solver: &dyn Solver, threads: usize) -> Assessment {
    let Subject::Callable { contract, body, .. } = &unit.subject else { return Assessment::default() };
    if contract.kind == CallableKind::Lemma || triage::has_nothing_to_constrain(contract) {
        return Assessment { nothing_to_constrain: contract.kind == CallableKind::Fn, ..Assessment::default() };
    }
    let session = Session::new(settings, solver);
    let bare = unit.with(Contract::clone(contract), body.without_specs()).off_cycle();
    let mut pool = Pool::gather(&bare, &session);
    let refusal =
        tautology(unit, contract, &mut pool, &session).or_else(|| never_returns(unit, contract, body, &pool, &session));
    let mut assessment = Assessment { refusal, ..Assessment::default() };
    if assessment.refusal.is_none() {
        let determinacy = determinacy::check(unit, &mut pool, &session);
        // Any mutant that differs then breaks `ens`, so the solver could find no survivor.
        let needs_solver = determinacy != Determinacy::Proved;
        let score = |session: &Session| scoring::score(&bare, &mut pool, session, threads, needs_solver);
        assessment = Assessment { determinacy, ..session.thriftily(SEARCH_THRIFT, score) };
        assessment.declares_freedom = sameness::is_declared(contract, &unit.definitions);
        assessment.stronger =
            session.thriftily(PROOF_THRIFT, |it| strengthening::advise(unit, contract, body, &pool, it));
    }
    Assessment { timed_out: session.timed_out(), ..assessment }
}

fn vacuous_req(unit: &Unit, contract: &Contract, session: &Session) -> Option<Refusal> {
    let bodies = own_body(unit);
    if CounterexampleSearch::new(unit, &unit.definitions, &bodies, session).admitted_input(None, &|_| true).is_some() {
        return None;
    }
    let conflict = |conjuncts: &[&Expr]| {
        let requires = conjuncts.iter().map(|&conjunct| conjunct.clone()).collect();
        ensures_hold(&unit.with_no_body(Contract { requires, ..contract.ensuring(truth(false)) }), session)
    };
    let mut conflicting: Vec<&Expr> = contract.requires.iter().flat_map(Expr::conjuncts).collect();
    if !conflict(&conflicting) {
        return None;
    }
    for position in (0..conflicting.len()).rev() {
        let without = [&conflicting[..position], &conflicting[position + 1..]].concat();
        if conflict(&without) {
            conflicting = without;
        }
    }
    let printer = Printer::new(&unit.definitions, &contract.locals);
    let texts: Vec<String> = conflicting.iter().map(|conjunct| format!("`{}`", printer.expr(conjunct))).collect();
    let cause = match &texts[..] {
        [] => "a parameter's type has no value that satisfies its invariant".to_owned(),
        [only] => format!("{only} is false for all values of the parameters' types"),
        _ => format!("{} cannot hold together", texts.join(" and ")),
    };
    Some(Refusal {
        kind: RefusalKind::VacuousReq,
        site: conflicting.first().copied().or(contract.requires.first()).map(|conjunct| conjunct.id),
        message: format!("no input satisfies `req`, so anything would follow: {cause}"),
        notes: conflicting.iter().skip(1).map(|conjunct| (conjunct.id, "conflicts with this".to_owned())).collect(),
        suggested_move: "weaken `req` until the inputs that the function is meant for satisfy it".into(),
    })
}

fn tautology(unit: &Unit, contract: &Contract, pool: &mut Pool, session: &Session) -> Option<Refusal> {
    let is_tautology = !pool.try_other_outcomes() && ensures_hold(&unit.with_any_body(contract.clone(), &[]), session);
    is_tautology.then(|| Refusal {
        kind: RefusalKind::Tautology,
        site: Some(contract.ensures[0].expr.id),
        message: "`ens` follows from `req` and the types alone, so any body would satisfy it".into(),
        notes: Vec::new(),
        suggested_move: "say how the result, and each `final` value, depends on the arguments".into(),
    })
}

fn never_returns(unit: &Unit, contract: &Contract, body: &Body, pool: &Pool, session: &Session) -> Option<Refusal> {
    let may_stop = contract.effects.has(&Effect::Panic) || contract.effects.has(&Effect::Diverge);
    let never = may_stop && pool.samples.is_empty() && {
        // A recursive call that does not return lets nothing after it return.
        let absurd = contract.ensuring(truth(false));
        let mut unit = unit.with(absurd.clone(), body.clone());
        unit.definitions.contracts.insert(contract.name.clone(), absurd.into());
        ensures_hold(&unit, session)
    };
    never.then(|| Refusal {
        kind: RefusalKind::NeverReturns,
        site: Some(contract.ensures[0].expr.id),
        message: "the body never returns, so it would satisfy any `ens`, even `false`".into(),
        notes: Vec::new(),
        suggested_move: "return a result on the inputs that `req` allows; a fn that only runs forever returns `()`"
            .into(),
    })
}
