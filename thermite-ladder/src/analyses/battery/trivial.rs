//! A body that plainly does not do the job, and that is proved to meet a contract all the same.

use super::{determinacy::Pair, pool::Pool, sameness};
use crate::{
    interp::Judgement,
    ir::{Body, Contract, Expr, ExprKind, LocalId, Unit, Value},
    print::show,
    search::variant::build,
    verify::{attempts::Session, questions::ensures_hold},
};

const STEPS: u64 = 40_000;
const MAX_CONSTANTS: usize = 6;
const MAX_PROOFS: usize = 2;

/// Such as "always returning `None`".
pub(super) fn implementation(unit: &Unit, pool: &Pool, pair: &Pair, session: &Session) -> Option<String> {
    let (contract, world) = (pool.contract, pool.world(STEPS));
    let known = pool.samples.iter().map(|sample| (&sample.trial.args, &sample.outcome));
    let known: Vec<_> = [(&pair.args, &pair.outcomes[0])].into_iter().chain(known).collect();
    let mut constants: Vec<&Value> =
        known.iter().map(|(_, outcome)| &outcome[0]).chain([&pair.outcomes[1][0]]).collect();
    constants.sort_by_key(|value| (value.size(STEPS), *value));
    constants.dedup();
    let constants = constants.into_iter().take(MAX_CONSTANTS).map(|value| build::constant(value, &contract.returns));
    let params = (0..contract.params.len() as u32).map(|param| build::local(&contract.locals, LocalId(param)));
    let candidates = constants.chain(params.filter(|param| param.ty.peeled() == contract.returns.peeled()));
    let fits = |result: &Expr| {
        let mut differs = false;
        let is_allowed = known.iter().all(|(args, real)| {
            let olds = contract.mutable_params().map(|param| args[param].clone());
            let outcome: Vec<Value> = [value_of(result, args)].into_iter().chain(olds).collect();
            differs |= sameness::differ(world, contract, args, [real, &outcome]);
            world.judge_outcome(contract, args, &outcome) == Judgement::Allowed
        });
        is_allowed && differs
    };
    let is_proved = |result: &Expr| {
        let body = Body { locals: contract.locals.clone(), expr: result.clone() };
        ensures_hold(&unit.with(Contract::clone(contract), body).off_cycle(), session)
    };
    let result = candidates.filter(fits).take(MAX_PROOFS).find(is_proved)?;
    let returned = match result.kind {
        ExprKind::Local(param) => contract.params[param.index()].name.to_string(),
        _ => show(&value_of(&result, &[]), &contract.returns, &unit.definitions),
    };
    Some(match (contract.returns.is_unit(), contract.mutable_params().next()) {
        (true, _) => "doing nothing".to_owned(),
        (false, None) => format!("always returning `{returned}`"),
        (false, Some(_)) => format!("changing nothing and returning `{returned}`"),
    })
}

fn value_of(result: &Expr, args: &[Value]) -> Value {
    match &result.kind {
        ExprKind::Local(param) => args[param.index()].clone(),
        ExprKind::Const(_, value) => value.clone(),
        _ => unreachable!("a trivial result is a parameter or a constant"),
    }
}
