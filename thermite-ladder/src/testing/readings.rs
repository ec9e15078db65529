//! What the encoder makes of an item on given arguments: in the model, and to the solver.

use std::{cell::Cell, collections::BTreeSet};

use super::{
    model::{Assignment, Model},
    world_of,
};
use crate::{
    desugar::Strength,
    ir::{IntTy, Obligation, SpecFn, Subject, Ty, Unit, Value},
    solver::{Outcome, Query, Solver, Strategy},
    verify::{
        encode::Encoder,
        query::{self, Tuning},
        questions::all_goals,
        term::{Op, Term, Terms},
    },
};

const BUDGET: u64 = 200_000;

/// The value of a spec fn's text; `None` is unspecified.
#[derive(Debug)]
pub struct Reading {
    pub interpreted: Option<Value>,
    pub encoded: Option<Value>,
    /// By the prover's own evaluator, which may also give up.
    pub evaluated: Option<Value>,
}

/// For a subject that is a spec fn, on arguments that fit.
pub fn readings(unit: &Unit, inputs: &[Vec<Value>]) -> Vec<Reading> {
    let (mut encoder, function) = (Encoder::new(unit, &unit.definitions), spec_fn(unit));
    let (params, text) = text_on_unknowns(&mut encoder, function);
    let read = |args: &Vec<Value>| {
        let mut known = assignment(&mut encoder.terms, params.iter().copied(), args);
        let (value, met_unspecified) = evaluate(&encoder, unit, text, &mut known);
        let given: Vec<_> = known
            .iter()
            .filter(|(it, _)| matches!(encoder.terms.op(**it), Op::Const(_)))
            .map(|(a, b)| (*a, b.clone()))
            .collect();
        Reading {
            evaluated: encoder.evaluate(text, &given),
            interpreted: world_of(unit).apply(function, args.clone()),
            encoded: (!met_unspecified).then_some(value),
        }
    };
    inputs.iter().map(read).collect()
}

/// The obligations whose goals are false on each input, for a fn with no loop and no call.
pub fn broken_in_the_model(unit: &Unit, inputs: &[Vec<Value>]) -> Vec<BTreeSet<Obligation>> {
    let mut encoder = Encoder::new(unit, &unit.definitions);
    let goals = all_goals(&mut encoder, unit).expect("a small unit");
    let violations: Vec<_> =
        goals.goals.iter().map(|&goal| (goal.obligation, goals.paths.violation(&mut encoder.terms, &[goal]))).collect();
    let broken = |args: &Vec<Value>| {
        let mut known = assignment(&mut encoder.terms, goals.inputs[0].1.iter().map(|(param, _)| *param), args);
        let broken = violations.iter().filter(|(_, term)| evaluate(&encoder, unit, *term, &mut known).0.is_true());
        broken.map(|(obligation, _)| *obligation).collect()
    };
    inputs.iter().map(broken).collect()
}

/// What the solver says, under the tunings that add to a finished query, of a true formula: that a spec fn's text has
/// the interpreter's value on each input.
pub fn solve_pinned(unit: &Unit, inputs: &[Vec<Value>], solver: &dyn Solver) -> Vec<Outcome> {
    let (mut encoder, function) = (Encoder::new(unit, &unit.definitions), spec_fn(unit));
    let mut facts = Vec::new();
    for args in inputs {
        let Some(result) = world_of(unit).apply(function, args.clone()) else { continue };
        let (params, text) = text_on_unknowns(&mut encoder, function);
        let types = function.params.iter().map(|param| &param.ty).chain([&function.returns]);
        for ((term, value), ty) in params.into_iter().chain([text]).zip(args.iter().chain([&result])).zip(types) {
            let value = encoder.value(value, ty);
            facts.push(encoder.terms.equal(term, value));
        }
    }
    let (formula, basic) = (encoder.terms.all(facts), Tuning::BASIC);
    // An `int` of no fixed width keeps the query from being replaced by bit-vectors, so both readings are asserted.
    let unbounded = encoder.fresh(&Ty::INT);
    let is_natural = encoder.typed(unbounded, &Ty::Int(IntTy::Nat), Strength::Fits);
    let (mixed, bits) = (encoder.terms.and(formula, is_natural), Tuning { bits: true, ..basic });
    let attempts = [
        (formula, bits),
        (mixed, bits),
        (formula, Tuning { arithmetic: query::Arithmetic::Related, eager: true, algebra: true, ..basic }),
    ];
    let solve = |(formula, tuning)| {
        let script = query::build(&mut encoder, formula, &[], tuning);
        let strategy = if script.is_pure_bits { Strategy::BitBlast } else { Strategy::Core };
        solver
            .solve(&Query {
                text: script.text,
                strategy,
                seed: 0,
                budget: BUDGET,
                probes: 0,
                profile: false,
                is_quick: true,
            })
            .outcome
    };
    attempts.map(solve).into()
}

fn spec_fn(unit: &Unit) -> &SpecFn {
    let Subject::SpecFn(function) = &unit.subject else { panic!("the subject is not a spec fn") };
    function
}

fn text_on_unknowns(encoder: &mut Encoder, function: &SpecFn) -> (Vec<Term>, Term) {
    let params: Vec<Term> = function.params.iter().map(|param| encoder.fresh(&param.ty)).collect();
    let text = encoder.text_of(&function.name, &params, Term::TRUE);
    (params, text)
}

/// The value, and whether anything unspecified went into it.
fn evaluate(encoder: &Encoder, unit: &Unit, term: Term, known: &mut Assignment) -> (Value, bool) {
    let model =
        Model { encoder, world: world_of(unit), witnesses: &Default::default(), met_unspecified: Cell::new(false) };
    (model.value(term, known).expect("a value within reach"), model.met_unspecified.get())
}

fn assignment(terms: &mut Terms, unknowns: impl Iterator<Item = Term>, values: &[Value]) -> Assignment {
    let mut known = Assignment::default();
    unknowns.zip(values).for_each(|(unknown, value)| assign(terms, unknown, value, &mut known));
    known
}

/// Gives the leaves of an [`Encoder::fresh`] term the values that make it `value`.
fn assign(terms: &mut Terms, unknown: Term, value: &Value, known: &mut Assignment) {
    let args = terms.args(unknown);
    match terms.op(unknown) {
        Op::Construct(_) => args.iter().zip(value.parts()).for_each(|(&field, part)| assign(terms, field, part, known)),
        Op::Ite => {
            let is_front = terms.is(args[1], value.variant()) != Term::FALSE;
            known.insert(args[0], Value::Bool(is_front));
            assign(terms, if is_front { args[1] } else { args[2] }, value, known);
        }
        _ => drop(known.insert(unknown, value.clone())),
    }
}
