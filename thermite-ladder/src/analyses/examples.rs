//! What a reader can learn of a fn by running it: a few runs, the inputs that `req` excludes, and signs of a contract that
//! is determined and still not the one that was meant. Nothing here bears on a verdict.

mod exclusions;
pub(super) mod inputs;
mod probing;
mod signs;

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    interp::{self, Trial, World},
    ir::{BinaryOp, Body, CompareOp, Contract, Definitions, Entry, Expr, ExprKind, NodeId, Program, Ty, Unit, Value},
    print::{Printer, show},
    search::variant::{made_up, truth},
};

const SHOWN: usize = 8;
const MAX_UNTAKEN: usize = 3;
const RUN_STEPS: u64 = 100_000;
const TOTAL_STEPS: u64 = 1_000_000;
const REQ_STEPS: u64 = 5_000;
/// Fewer runs than this say nothing by having one outcome.
const MANY_RUNS: usize = 8;

/// Names with Thermite expressions.
pub type Bindings = Vec<(String, String)>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Examples {
    /// Each input with its outcome, which is `None` for a panic.
    pub runs: Vec<(Bindings, Option<Bindings>)>,
    /// Each conjunct of `req`, or of a parameter's `inv`, with an input that it is the first to exclude.
    pub excluded: Vec<(String, Option<Bindings>)>,
    /// How many runs there were, if they all had one outcome.
    pub constant_over: Option<usize>,
    /// Each parameter, or length, that `req` confines to a few values, with their number.
    pub confined: Vec<(String, u64)>,
    /// The spec fn, or `ens`, that is written as the body is.
    pub repeating: Option<String>,
    /// Conditions of the body, each with a value that it had in no run.
    pub untaken: Vec<(String, bool)>,
    /// Whether it has a `same`, and each had one value in all of many runs.
    pub shares_nothing: bool,
    /// The structs in its outcome that have a `same`.
    pub free_structs: Vec<String>,
    /// The parts of its input that made no difference to any run.
    pub ignored: Vec<String>,
    /// An input, the real outcome there, and another that the contract allows.
    pub also_allowed: Option<[Bindings; 3]>,
    /// If it takes one byte: ranges of that, each with the `bool` or the variant that it gives.
    pub ranges: Vec<(String, String)>,
}

struct Observed {
    args: Vec<Value>,
    outcome: Option<Vec<Value>>,
    path: Vec<NodeId>,
}

/// `program` has the body of each fn that the subject reaches, and its own. Without one, nothing is run.
pub fn examples(unit: &Unit, program: Option<&Program>, seed: u64) -> Examples {
    let Some(contract) = unit.subject.contract() else { return Examples::default() };
    let ((inputs, notable), no_bodies) = (inputs::candidates(unit, contract, seed), BTreeMap::new());
    let world = World { definitions: &unit.definitions, bodies: &no_bodies, watched: None, steps: REQ_STEPS };
    let branching = branching_on_numbers(unit, contract);
    let runner = || Runner { unit: &branching, program, steps_left: TOTAL_STEPS };
    let mut first = runner();
    let observed: Vec<Observed> = inputs.iter().filter_map(|args| first.run(args)).collect();
    let is_constant = observed.len() >= MANY_RUNS && observed.iter().all(|it| it.outcome == observed[0].outcome);
    let run = |it: &Observed| {
        let outcome = it.outcome.as_ref().map(|outcome| named_outcome(contract, &unit.definitions, outcome));
        (named_input(contract, &unit.definitions, &it.args), outcome)
    };
    Examples {
        runs: varied(&observed, &inputs[..notable]).into_iter().map(run).collect(),
        excluded: exclusions::list(world, contract, &inputs, seed),
        constant_over: is_constant.then_some(observed.len()),
        confined: signs::confined(unit, contract),
        repeating: signs::repeating(unit, contract),
        untaken: untaken(&branching, &observed),
        shares_nothing: shares_nothing(world, contract, &observed),
        free_structs: signs::free_structs(unit, contract),
        ignored: if is_constant { Vec::new() } else { probing::ignored(&mut runner(), contract, &observed) },
        also_allowed: probing::also_allowed(world, contract, &observed, seed),
        ranges: probing::ranges(&mut runner(), contract).unwrap_or_default(),
    }
}

/// Makes a branch of each `e == 123`, so that a number which no run hits shows as a branch that none takes.
fn branching_on_numbers(unit: &Unit, contract: &Contract) -> Unit {
    fn branch(expr: &mut Expr) {
        expr.each_child_mut(branch);
        if let ExprKind::Binary(BinaryOp::Compare(CompareOp::Eq), left, right) = &expr.kind
            && signs::is_open(left) != signs::is_open(right)
            && left.ty.as_int().is_some()
        {
            let [yes, no] = [true, false].map(|value| Box::new(truth(value)));
            *expr = made_up(Ty::Bool, ExprKind::If(Box::new(expr.clone()), yes, Some(no)));
        }
    }
    let Some(mut body) = unit.subject.body().cloned() else { return unit.clone() };
    branch(&mut body.expr);
    unit.with(contract.clone(), body)
}

/// Runs the real bodies, until its steps are spent.
struct Runner<'a> {
    unit: &'a Unit,
    program: Option<&'a Program>,
    steps_left: u64,
}

impl Runner<'_> {
    fn definitions(&self) -> &Definitions {
        &self.unit.definitions
    }

    fn run(&mut self, args: &[Value]) -> Option<Observed> {
        let (Program { definitions, bodies }, unwatched) =
            (self.program.filter(|_| self.steps_left > 0)?, Default::default());
        let world = World { definitions, bodies, watched: Some(&unwatched), steps: RUN_STEPS };
        let trial = Trial { args: args.to_vec(), choices: Vec::new() };
        let run = interp::trace(self.unit, world, Entry::Subject, &trial);
        self.steps_left = self.steps_left.saturating_sub(run.steps);
        let mut path = Vec::from_iter(run.reached);
        path.sort();
        let has_ended = run.admitted && (run.panicked || run.outcome.is_some());
        has_ended.then_some(Observed { args: trial.args, outcome: run.outcome, path })
    }
}

/// The first run along each path, then the second along each, and so on. An input like an earlier one comes last.
fn varied<'o>(observed: &'o [Observed], notable: &[Vec<Value>]) -> Vec<&'o Observed> {
    let (mut along, mut alike, mut ranked) = (BTreeMap::<_, usize>::new(), BTreeSet::new(), Vec::new());
    for (at, run) in observed.iter().enumerate() {
        let answer = run.outcome.as_ref().map(|outcome| match &outcome[0] {
            Value::Bool(value) => u32::from(*value),
            Value::Data(variant, _) => *variant,
            Value::Int(_) | Value::Seq(_) | Value::Map(_) => 0,
        });
        // Among few numbers, the constants are what a reader wants to see, and they come first.
        let is_new = run.args.iter().all(|arg| matches!(arg, Value::Int(_))) && run.args.len() < 3
            || (run.args.len() == 1 && notable.contains(&run.args))
            || alike.insert((&run.path, answer, inputs::kind(&run.args)));
        ranked.push(((!is_new, *along.entry((&run.path, answer, is_new)).and_modify(|it| *it += 1).or_default()), at));
    }
    ranked.sort_unstable();
    let mut shown: Vec<&Observed> = ranked.into_iter().take(SHOWN).map(|(_, at)| &observed[at]).collect();
    shown.sort_by_key(|run| &run.args);
    shown
}

fn untaken(unit: &Unit, observed: &[Observed]) -> Vec<(String, bool)> {
    let Some(body) = unit.subject.body() else { return Vec::new() };
    let (reached, mut found) = (BTreeSet::from_iter(observed.iter().flat_map(|run| &run.path)), Vec::new());
    let as_written = |condition: &Expr| {
        let unbranch = |expr: &mut Expr| {
            if let ExprKind::If(test, yes, Some(no)) = &expr.kind
                && (&yes.kind, &no.kind) == (&ExprKind::Bool(true), &ExprKind::Bool(false))
            {
                *expr = Expr::clone(test);
            }
        };
        let condition = Body { locals: Vec::new(), expr: condition.clone() }.edited(&unbranch).expr;
        Printer::new(&unit.definitions, &body.locals).expr(&condition)
    };
    body.expr.walk(&mut |expr| {
        let ExprKind::If(condition, then, otherwise) = &expr.kind else { return };
        for (branch, value) in [(Some(then), true), (otherwise.as_ref(), false)] {
            if found.len() < MAX_UNTAKEN
                && reached.contains(&expr.id)
                && branch.is_some_and(|it| !reached.contains(&it.id))
            {
                found.push((as_written(condition), value));
                found.dedup();
            }
        }
    });
    found
}

fn shares_nothing(world: World, contract: &Contract, observed: &[Observed]) -> bool {
    let shared = observed.iter().filter_map(|run| world.shared_by(contract, &run.args, run.outcome.as_ref()?));
    let shared: Vec<_> = shared.filter(|shared| !shared.is_empty()).collect();
    shared.len() >= MANY_RUNS && shared.iter().all(|it| *it == shared[0])
}

pub(super) fn named_input(contract: &Contract, definitions: &Definitions, args: &[Value]) -> Bindings {
    let params = contract.params.iter().zip(args);
    params.map(|(param, arg)| (param.name.to_string(), show(arg, &param.ty, definitions))).collect()
}

fn named_outcome(contract: &Contract, definitions: &Definitions, outcome: &[Value]) -> Bindings {
    let slots = contract.outcome_names().zip(contract.outcome_types().zip(outcome));
    slots.filter(|(_, (ty, _))| !ty.is_unit()).map(|(name, (ty, value))| (name, show(value, ty, definitions))).collect()
}
