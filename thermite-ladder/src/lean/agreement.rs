//! For tests: Lean's own evaluation of the statements, on given arguments, to be compared with the interpreter.

use rustc_hash::FxHashMap;

use super::{
    bit_vectors,
    goals::{Goals, goals_of},
    integers::Printer,
    logic::{Logic, Nature, Node, Op},
    sequent::{Sequent, Splitter},
    shapes::{Shape, Shapes},
};
use crate::ir::{Int, Obligation, Unit, Value};

/// Lets Lean compute a bounded quantifier.
const PRELUDE: &str = "set_option maxRecDepth 100000
instance bounded (a b : Int) (P : Int → Prop) [DecidablePred P] : Decidable (∀ i : Int, a ≤ i → i < b → P i) :=
  decidable_of_iff (∀ k : Nat, k < (b - a).toNat → P (a + k))
    ⟨fun h i _ _ => by have := h (i - a).toNat (by omega); rwa [show a + ((i - a).toNat : Int) = i by omega] at this,
     fun h k _ => h _ (by omega) (by omega)⟩
set_option synthInstance.maxSize 100000
set_option synthInstance.maxHeartbeats 2000000
set_option linter.all false
";

/// Lean commands that each print a list, with `true` or `false` for each input: whether one statement holds there.
pub struct Evaluation {
    pub obligation: Obligation,
    pub over_integers: String,
    pub over_bits: Option<String>,
}

/// The value of each symbol on the arguments where it has one.
type Tables = FxHashMap<usize, Vec<(Vec<Int>, Value)>>;

/// What must stand before the commands.
pub fn agreement_prelude() -> String {
    [PRELUDE, include_str!("Integers.lean")].concat()
}

/// `None` if a statement is about more than the arguments, as after a loop or a call.
pub fn agreement(unit: &Unit, inputs: &[Vec<Value>]) -> Option<Vec<Evaluation>> {
    let obligations = crate::obligations::Obligations::of(unit.clone().into());
    let Goals { mut shapes, facts, goals, inputs: unknowns } = goals_of(&obligations)?;
    let unknowns = unknowns.into_iter().next()?;
    let mut points = vec![Tables::default(); inputs.len()];
    for (args, tables) in inputs.iter().zip(&mut points) {
        unknowns.iter().zip(args).for_each(|(shape, value)| tabulate(&mut shapes, shape, value, tables));
    }
    let (all_inputs, logic, mut evaluations) = (symbols_in(&shapes.logic, &unknowns), &mut shapes.logic, Vec::new());
    for goal in &goals {
        for sequent in Splitter::default().split(logic, goal, &facts) {
            let is_about_inputs = logic.reachable(sequent.formulas()).into_iter().all(|node| match logic.op(node) {
                Op::Unknown(symbol) => {
                    all_inputs.contains(symbol) || logic.symbols[*symbol].nature == Nature::Unspecified
                }
                _ => true,
            });
            evaluations.push((is_about_inputs && sequent.is_whole).then(|| Evaluation {
                obligation: goal.obligation,
                over_integers: over_integers(logic, &sequent, &points),
                over_bits: over_bits(logic, &sequent, &points),
            })?);
        }
    }
    Some(evaluations)
}

fn symbols_in(logic: &Logic, shapes: &[Shape]) -> Vec<usize> {
    let (mut pending, mut nodes) = (Vec::from_iter(shapes), Vec::new());
    while let Some(shape) = pending.pop() {
        match shape {
            Shape::Scalar(node) => nodes.push(*node),
            Shape::Numbered(..) => {}
            Shape::Data(data) => {
                nodes.push(data.tag);
                pending.extend(data.variants.iter().flatten().flatten());
            }
            Shape::Seq(seq) => {
                nodes.push(seq.length);
                pending.push(&seq.element);
            }
        }
    }
    let symbol = |node| if let Op::Unknown(symbol) = logic.op(node) { Some(*symbol) } else { None };
    logic.reachable(nodes).into_iter().filter_map(symbol).collect()
}

fn tabulate(shapes: &mut Shapes, shape: &Shape, value: &Value, tables: &mut Tables) {
    match shape {
        Shape::Scalar(node) => match (shapes.logic.op(*node), shapes.logic.args(*node)) {
            (Op::Unknown(symbol), args) => {
                let args = args.iter().filter_map(|&arg| shapes.logic.as_int(arg).cloned());
                tables.entry(*symbol).or_default().push((args.collect(), value.clone()));
            }
            (Op::Ite, &[is_second, ..]) => {
                tabulate(shapes, &Shape::Scalar(is_second), &Value::Bool(*value == Value::int(1)), tables);
            }
            _ => {}
        },
        Shape::Numbered(..) => {}
        Shape::Data(data) => {
            tabulate(shapes, &Shape::Scalar(data.tag), &Value::int(value.variant()), tables);
            let fields = data.variants[value.variant() as usize].iter().flatten();
            fields.zip(value.parts()).for_each(|(field, part)| tabulate(shapes, field, part, tables));
        }
        Shape::Seq(seq) => {
            tabulate(shapes, &Shape::Scalar(seq.length), &Value::int(value.parts().len()), tables);
            for (index, part) in value.parts().iter().enumerate() {
                let index = shapes.logic.int(index);
                let element = shapes.element(seq, index);
                tabulate(shapes, &element, part, tables);
            }
        }
    }
}

fn spell(value: &Value) -> String {
    if let Value::Bool(truth) = value { truth.to_string() } else { format!("({})", value.as_int()) }
}

fn command(variables: &[(String, String)], proposition: &str, points: impl Iterator<Item = Vec<String>>) -> String {
    let binders: String = variables.iter().map(|(name, sort)| format!(" ({name} : {sort})")).collect();
    let calls: Vec<String> = points.map(|args| format!("f () {}", args.join(" "))).collect();
    format!("#eval let f (_ : Unit){binders} : Bool := decide ({proposition}); toString [{}]\n", calls.join(", "))
}

fn over_integers(logic: &Logic, sequent: &Sequent, points: &[Tables]) -> String {
    let statement = Printer::new(logic).statement(sequent);
    // That a function's values lie in their type cannot be computed, and is so of every table.
    let lines: Vec<&str> =
        statement.proposition.lines().map(|line| if line.contains("(∀ a0") { "    True →" } else { line }).collect();
    let argument = |tables: &Tables, symbol: usize, sort: &str| {
        let arity = sort.matches('→').count();
        let mut body = if sort.ends_with("Bool") { "false" } else { "0" }.to_owned();
        for (args, value) in tables.get(&symbol).into_iter().flatten() {
            let tests: String =
                args.iter().enumerate().map(|(position, arg)| format!(" ∧ a{position} = {arg}")).collect();
            body = format!("if True{tests} then {} else {body}", spell(value));
        }
        format!("({}{body})", (0..arity).map(|position| format!("fun (a{position} : Int) => ")).collect::<String>())
    };
    let args = |tables| {
        statement.unknowns.iter().zip(&statement.variables).map(|(&it, (_, sort))| argument(tables, it, sort)).collect()
    };
    command(&statement.variables, &lines.join("\n"), points.iter().map(args))
}

fn over_bits(logic: &mut Logic, sequent: &Sequent, points: &[Tables]) -> Option<String> {
    let ground = sequent.ground(logic).filter(|_| !sequent.traits(logic).quantified)?;
    let (statement, unknowns) = bit_vectors::statement(logic, &ground)?;
    let argument = |tables: &Tables, node: Node| {
        let Op::Unknown(symbol) = logic.op(node) else { return None };
        let args: Vec<Int> = logic.args(node).iter().map(|&arg| logic.as_int(arg).cloned()).collect::<Option<_>>()?;
        let value =
            tables.get(symbol).into_iter().flatten().find(|(known, _)| *known == args).map(|(_, value)| spell(value));
        Some(if logic.is_formula(node) {
            value.unwrap_or("false".into())
        } else {
            format!("(.ofInt _ {})", value.unwrap_or("0".into()))
        })
    };
    let points = points.iter().map(|tables| unknowns.iter().map(|&node| argument(tables, node)).collect());
    Some(command(&statement.variables, &statement.proposition, points.collect::<Option<Vec<_>>>()?.into_iter()))
}
