//! Statements that may close a goal which no run breaks and no invariant gives: the `assert` of a witness, or the call
//! of a lemma whose empty body is tried by induction.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{
    build::{self, arith, compare, distinct, free_locals, is_integer, length, logic, number, parts},
    function::FunctionInfo,
    linear::offset,
    spell,
};
use crate::{
    ir::{
        ArithOp, BinaryOp, Body, CallableKind, CompareOp, Domain, Entry, Expr, ExprKind, LogicOp, NodeId, Obligation,
        ObligationKind, QuantifierKind, Stmt, Ty, Unit, own_body,
    },
    search::{
        variant::truth,
        witness::{CounterexampleSearch, WitnessFilter},
    },
    verify::{
        attempts::{Effort, Session},
        questions,
    },
};

/// The ids of the asserts that are tried count up from here.
const FIRST_ID: u32 = u32::MAX / 4;
const MAX_ATOMS: usize = 7;
/// How many witnesses that runs bear out are put to the solver.
const MAX_WITNESSES: usize = 4;
const SAMPLING: (u64, u64) = (40, 2_000_000);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hint {
    /// It goes before the statement that holds this node, or else at the end of the body.
    pub before: Option<NodeId>,
    pub statement: String,
    /// The name and the text of the lemma that it calls, which is yet to be proved.
    pub lemma: Option<(String, String)>,
}

/// What is to be shown, and where.
struct Gap {
    obligation: Obligation,
    claim: Expr,
    before: Option<NodeId>,
    /// The conditions of the branches around it.
    conditions: Vec<Expr>,
}

/// For one obligation of `unit`, which is the fn with some invariants. The likeliest is first.
pub(super) fn hints(mut function: FunctionInfo, unit: &Unit, session: &Session, open: Obligation) -> Vec<Hint> {
    let Some(gap) = Gap::of(&mut function, open) else { return Vec::new() };
    let opened = function.opened(&gap.claim);
    if let Some(claim) = witnessed(&function, unit, session, &gap, &opened) {
        let statement = format!("assert {};", spell(function.definitions, &function, &claim));
        return vec![Hint { before: gap.before, statement, lemma: None }];
    }
    let forms = distinct([function.inlining(&gap.claim, &|_| true), gap.claim.clone()]);
    let is_a_fn = function.contract.kind == CallableKind::Fn;
    forms.iter().filter(|_| is_a_fn).filter_map(|claim| as_lemma(&function, &gap, claim)).collect()
}

impl Gap {
    fn of(function: &mut FunctionInfo, obligation: Obligation) -> Option<Gap> {
        let (contract, body) = (function.contract, function.source);
        if let Some(clause) = contract.ensures.iter().find(|clause| clause.expr.id == obligation.site) {
            let ExprKind::Block(_, tail) = &body.expr.kind else { return None };
            let tail = tail.as_ref().filter(|tail| !tail.ty.is_unit());
            let mut claim = function.spec(&clause.expr)?;
            if let Some(tail) = tail {
                let result = Expr { kind: ExprKind::Local(contract.result()), ..number(0) };
                claim = build::substituted(&claim, &result, &function.spec(tail)?);
            }
            return Some(Gap { obligation, claim, before: tail.map(|it| it.id), conditions: Vec::new() });
        }
        let path = body.expr.path_to(obligation.site)?;
        let site = *path.last()?;
        let claim = match (obligation.kind, &site.kind) {
            (ObligationKind::Assert, _) => function.spec(site)?,
            (ObligationKind::Division, ExprKind::Binary(_, _, divisor)) => {
                compare(&function.spec(divisor)?, CompareOp::Ne, &number(0))
            }
            (ObligationKind::Overflow, ExprKind::Binary(BinaryOp::Arith(op), left, right)) => {
                let (ty, value) = (site.ty.as_int()?, arith(&function.spec(left)?, *op, &function.spec(right)?));
                let [low, high] = [ty.lowest()?, ty.highest()?].map(super::bounds::spelled);
                logic(&compare(&low, CompareOp::Le, &value), LogicOp::And, &compare(&value, CompareOp::Le, &high))
            }
            (ObligationKind::Bounds, ExprKind::Index(map, key)) if map.ty.has_keys() => {
                build::has_key(&function.spec(map)?, &function.spec(key)?)
            }
            (ObligationKind::Bounds, ExprKind::Index(sequence, index)) => {
                compare(&function.spec(index)?, CompareOp::Lt, &length(&function.spec(sequence)?))
            }
            (ObligationKind::Requires, ExprKind::Call(callee, args) | ExprKind::LemmaCall(callee, args)) => {
                build::all(function.requirements(callee, args)?)
            }
            _ => return None,
        };
        let mut conditions = Vec::new();
        for step in path.windows(2) {
            if let ExprKind::If(condition, then, _) = &step[0].kind
                && condition.id != step[1].id
            {
                let taken = |it: Expr| if then.id == step[1].id { it } else { build::not(&it) };
                conditions.extend(function.spec(condition).map(taken));
            }
        }
        Some(Gap { obligation, claim, before: Some(site.id), conditions })
    }
}

/// The claim with a value in the place of its `exists`, if that can be asserted and then gives the claim.
fn witnessed(function: &FunctionInfo, unit: &Unit, session: &Session, gap: &Gap, claim: &Expr) -> Option<Expr> {
    let is_existential = |it: &&Expr| matches!(&it.kind, ExprKind::Quantifier(it) if it.kind == QuantifierKind::Exists);
    let existential = parts(claim).into_iter().find(is_existential)?;
    let ExprKind::Quantifier(exists) = &existential.kind else { return None };
    let (from, to) = match &exists.domain {
        Domain::Range(from, to) => (from.clone(), to.clone()),
        Domain::Elements(all) | Domain::Indices(all) => (number(0), length(all)),
        Domain::Below(..) | Domain::From(..) | Domain::Keys(_) => return None,
    };
    let instance = |at: &Expr| {
        let argument = if let Domain::Elements(all) = &exists.domain { build::element(all, at) } else { at.clone() };
        let holds = build::substituted(&exists.body, &build::local(function.locals(), exists.binder), &argument);
        let within = [compare(&from, CompareOp::Le, at), compare(at, CompareOp::Lt, &to)];
        build::substituted(claim, existential, &build::all(within.into_iter().chain([holds])))
    };
    let claims: Vec<Expr> = values(function, gap, claim).iter().map(instance).collect();
    let with = |asserted: &[Expr]| {
        let body = asserting(unit.subject.body().expect("it has a gap"), function, gap.before, asserted);
        unit.with(function.contract.clone(), body)
    };
    let at = |position: usize| Obligation { site: NodeId(FIRST_ID + position as u32), kind: ObligationKind::Assert };
    let (all, targets) = (with(&claims), (0..claims.len()).map(at).collect::<BTreeSet<_>>());
    let (bodies, filter) = (own_body(&all), WitnessFilter { allows_hypothetical: true, allows_unspecified: true });
    let search = CounterexampleSearch::new(&all, &all.definitions, &bodies, session);
    let broken = search.sample(Entry::Subject, Some(&targets), filter, SAMPLING);
    let likely = claims.iter().enumerate().filter(|(position, _)| !broken.contains_key(&at(*position)));
    let is_asked = |obligation| obligation == at(0) || obligation == gap.obligation;
    let closes = |claim: &&Expr| questions::holds(&with(&[(*claim).clone()]), session, Effort::Quick, &is_asked);
    likely.map(|(_, claim)| claim).take(MAX_WITNESSES).find(closes).cloned()
}

/// The integers in sight, and what one or two operations make of them.
fn values(function: &FunctionInfo, gap: &Gap, claim: &Expr) -> Vec<Expr> {
    let in_sight = function.in_sight_at(gap.before).into_iter().map(|it| build::local(function.locals(), it));
    let measured = in_sight.map(|it| if it.ty.element().is_some() { length(&it) } else { it });
    let mut atoms: Vec<Expr> = measured.filter(is_integer).collect();
    atoms.sort_by_key(|atom| !build::mentions(claim, atom));
    atoms.truncate(MAX_ATOMS);
    let operands: Vec<Expr> = atoms.iter().cloned().chain([number(2)]).collect();
    let mut values: Vec<Expr> = atoms.iter().cloned().chain([0, 1].map(number)).collect();
    for op in [ArithOp::Add, ArithOp::Sub, ArithOp::Mul, ArithOp::Div, ArithOp::Rem] {
        values.extend(atoms.iter().flat_map(|left| operands.iter().map(move |right| arith(left, op, right))));
    }
    values.extend(values.iter().flat_map(|value| [1, -1].map(|by| offset(value, by))).collect::<Vec<_>>());
    distinct(values)
}

fn asserting(body: &Body, function: &FunctionInfo, before: Option<NodeId>, claims: &[Expr]) -> Body {
    let asserts =
        claims.iter().zip(FIRST_ID..).map(|(claim, id)| Stmt::Assert(Expr { id: NodeId(id), ..claim.clone() }));
    let path = before.and_then(|node| body.expr.path_to(node)).unwrap_or_default();
    let around = path.iter().rev().skip(1).find(|it| matches!(it.kind, ExprKind::Block(..)));
    let block = around.map_or(body.expr.id, |block| block.id);
    let holds_it = |expr: &Expr| expr.any(|part| Some(part.id) == before);
    let edited = body.edited(&|expr| {
        if let ExprKind::Block(statements, _) = &mut expr.kind
            && expr.id == block
        {
            let at = statements.iter().position(|statement| match statement {
                Stmt::Let(_, it) | Stmt::Expr(it) | Stmt::Assert(it) | Stmt::SpecLet(_, it) => holds_it(it),
                Stmt::Assign { place, value, .. } => holds_it(place) || holds_it(value),
            });
            let at = at.unwrap_or(statements.len());
            statements.splice(at..at, asserts.clone());
        }
    });
    Body { locals: function.locals().to_vec(), expr: edited.expr }
}

/// The claim for all values of its locals that meet what is known of just those. A claim of plain arithmetic would
/// gain nothing from induction.
fn as_lemma(function: &FunctionInfo, gap: &Gap, claim: &Expr) -> Option<Hint> {
    let is_inductive = |part: &Expr| matches!(part.kind, ExprKind::SpecCall(..)) || build::has_combinator(part);
    let of_the_past = |claim: &Expr| claim.any(|part| matches!(part.kind, ExprKind::Old(_)));
    (claim.any(is_inductive) && !of_the_past(claim)).then_some(())?;
    let mut locals = free_locals(claim);
    let known =
        function.required.iter().cloned().chain(gap.conditions.iter().map(|it| function.inlining(it, &|_| true)));
    let known: Vec<Expr> = known.filter(|it| !of_the_past(it) && !free_locals(it).is_disjoint(&locals)).collect();
    locals.extend(known.iter().flat_map(free_locals));
    let locals: Vec<_> = locals.iter().map(|local| &function.locals()[local.index()]).collect();
    let declared = locals.iter().map(|local| match local.ty.peeled() {
        ty @ (Ty::Int(_) | Ty::Bool) => format!("{}: {ty}", local.name),
        ty => format!("{}: &{ty}", local.name),
    });
    let params = declared.collect::<Vec<_>>().join(", ");
    let args = locals.iter().map(|local| local.name.as_str()).collect::<Vec<_>>().join(", ");
    let premise = if known.is_empty() { truth(true) } else { build::all(known) };
    let [req, ens] = [&premise, claim].map(|it| spell(function.definitions, function, it));
    let name = format!("{}_lemma", function.contract.name);
    let lemma = format!("lemma {name}({params}) req {req} ens {ens} {{}}");
    Some(Hint { before: gap.before, statement: format!("{name}({args});"), lemma: Some((name, lemma)) })
}
