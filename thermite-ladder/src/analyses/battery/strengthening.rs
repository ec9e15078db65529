//! Clauses that could be added to a contract for free.
//!
//! A template is offered if the original's runs bear it out, some outcome that `ens` allows breaks it, which shows it
//! to be strictly stronger, and it proves with the body unchanged. None copies the body, which would copy its bugs.

use super::pool::Pool;
use crate::{
    interp::Judgement,
    ir::{BinaryOp, Body, CompareOp, Contract, Expr, ExprKind, LocalId, Ty, Unit, Value, builtin::Builtin},
    print::{POSTFIX, Printer},
    search::variant::made_up,
    verify::{attempts::Session, questions::ensures_hold},
};

const MAX_ADVICE: usize = 3;
const MAX_PROOFS: usize = 4;
const STEPS: u64 = 20_000;

pub(super) fn advise(unit: &Unit, contract: &Contract, body: &Body, pool: &Pool, session: &Session) -> Vec<String> {
    let mut slack: Vec<_> = pool.slack.iter().collect();
    let (mut advice, mut proofs) = (Vec::new(), 0);
    for template in templates(contract, pool) {
        if slack.is_empty() || advice.len() == MAX_ADVICE || proofs == MAX_PROOFS {
            break;
        }
        let claim = contract.ensuring(template.clone());
        let refuses = |args: &[Value], outcome: &[Value]| {
            pool.world(STEPS).judge_outcome(&claim, args, outcome) == Judgement::Refused
        };
        let is_news = slack.iter().any(|(args, outcome)| refuses(args, outcome));
        if !is_news || pool.samples.iter().any(|sample| refuses(&sample.trial.args, &sample.outcome)) {
            continue;
        }
        proofs += 1;
        if ensures_hold(&unit.with(claim.clone(), body.clone()), session) {
            slack.retain(|(args, outcome)| !refuses(args, outcome));
            let as_final = |part: &Expr| {
                let ExprKind::Local(local) = part.kind else { return None };
                contract
                    .params
                    .get(local.index())
                    .filter(|param| param.mutable)
                    .map(|param| (format!("final({})", param.name), POSTFIX))
            };
            advice.push(Printer::new(&unit.definitions, &contract.locals).rewriting(&as_final).expr(&template));
        }
    }
    advice
}

fn compare(op: CompareOp, left: &Expr, right: &Expr) -> Expr {
    made_up(Ty::Bool, ExprKind::Binary(BinaryOp::Compare(op), Box::new(left.clone()), Box::new(right.clone())))
}

fn length(sequence: &Expr) -> Expr {
    made_up(Ty::USIZE, ExprKind::Builtin(Builtin::Len, vec![sequence.clone()]))
}

/// The strongest first.
fn templates(contract: &Contract, pool: &Pool) -> Vec<Expr> {
    let params = || (0..).map(LocalId).zip(&contract.params);
    let given = params().map(|(local, param)| {
        made_up(param.ty.clone(), if param.mutable { ExprKind::Old(local) } else { ExprKind::Local(local) })
    });
    let given: Vec<Expr> = given.collect();
    let written = params()
        .filter(|(_, param)| param.mutable)
        .map(|(local, param)| made_up(param.ty.clone(), ExprKind::Local(local)));
    let outputs: Vec<Expr> =
        [made_up(contract.returns.clone(), ExprKind::Local(contract.result()))].into_iter().chain(written).collect();
    let sizes = given.iter().filter_map(|given| {
        if given.ty.element().is_some() { Some(length(given)) } else { given.ty.as_int().map(|_| given.clone()) }
    });
    let sizes: Vec<Expr> = sizes.collect();
    let mut all = Vec::new();
    for (slot, output) in outputs.iter().enumerate().filter(|(_, output)| !output.ty.is_unit()) {
        let alike = given.iter().filter(|given| {
            given.ty.peeled() == output.ty.peeled()
                || (given.ty.element().is_some() && given.ty.element() == output.ty.element())
        });
        all.extend(alike.clone().map(|given| compare(CompareOp::Eq, output, given)));
        let mut seen: Vec<&Value> = pool.samples.iter().map(|sample| &sample.outcome[slot]).collect();
        seen.sort();
        if let Some(element) = output.ty.element() {
            let call = |builtin, args: &[&Expr]| {
                made_up(Ty::Bool, ExprKind::Builtin(builtin, args.iter().map(|&arg| arg.clone()).collect()))
            };
            all.extend(alike.map(|given| call(Builtin::PermutationOf, &[output, given])));
            all.extend(element.as_int().map(|_| call(Builtin::Sorted, &[output])));
            all.extend(
                [CompareOp::Eq, CompareOp::Le]
                    .into_iter()
                    .flat_map(|op| sizes.iter().map(move |size| compare(op, &length(output), size))),
            );
        } else if output.ty.as_int().is_some() {
            let ops = [CompareOp::Eq, CompareOp::Lt, CompareOp::Le, CompareOp::Gt, CompareOp::Ge];
            all.extend(ops.into_iter().flat_map(|op| sizes.iter().map(move |size| compare(op, output, size))));
            for (op, extreme) in [(CompareOp::Le, seen.last()), (CompareOp::Ge, seen.first())] {
                all.extend(
                    extreme
                        .map(|extreme| compare(op, output, &made_up(Ty::INT, ExprKind::Int(extreme.as_int().clone())))),
                );
            }
        } else if let (Some(Value::Data(variant, _)), Ty::Option(_) | Ty::Result(..) | Ty::Enum(..)) =
            (seen.first(), output.ty.peeled())
        {
            all.push(made_up(Ty::Bool, ExprKind::Is(Box::new(output.clone()), *variant)));
        }
    }
    all
}
