//! Finds a fn's loop invariants and measures, with no model.
//!
//! ```text
//! function     the text: loops, goals, tests and stores       import, linear   making specs
//! traces       states that real runs reach                    loop_traces      one loop's terms
//! guesses      bounds, equations, goals, ranges, filtering    measures         guesses at `dec`
//! pruning      to an inductive set, then to a small one       hints            asserts and lemmas for what is left
//! ```
//!
//! Nothing here is trusted. What comes out is text, which the caller checks like any other.

mod bounds;
mod equations;
mod filtering;
mod function;
mod goals;
mod guesses;
mod hints;
mod import;
mod inputs;
mod linear;
mod loop_traces;
mod measures;
mod pruning;
mod ranges;
mod traces;

use std::{cell::LazyCell, collections::BTreeSet};

use serde::{Deserialize, Serialize};

pub(crate) use self::bounds::range;
pub use self::hints::Hint;
use self::{function::FunctionInfo, loop_traces::LoopTraces, traces::Reach};
use super::{explain, variant::build, witness::CounterexampleSearch};
use crate::{
    interp::{self, Trial, World},
    ir::{Bodies, Definitions, Expr, ExprKind, NodeId, Program, Subject, Unit, own_body},
    print::Printer,
    solver::{Scratch, Solver},
    verify::{attempts::Session, settings::Settings},
};

const THOROUGH: Reach = Reach { inputs: 2_400, states: 200 };
const BRIEF: Reach = Reach { inputs: 120, states: 40 };
/// A fn with more loops is left alone.
const MAX_LOOPS: usize = 12;
const MAX_SUGGESTED: usize = 2;

/// What [`infer`] found, as Thermite text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inference {
    /// Whether the fn was proved with it. If not, the invariants still hold, and are too weak.
    pub is_complete: bool,
    /// The `spec let`s that the body must start with.
    pub prologue: Vec<String>,
    pub loops: Vec<LoopAnnotations>,
    /// How many guesses the traces let through to the solver.
    pub guesses: usize,
    pub timed_out: bool,
    /// What is still not proved with every invariant that was found, in words.
    pub left: Option<String>,
    /// For each such obligation that no state breaks, statements of which one may close it.
    pub hints: Vec<Vec<Hint>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopAnnotations {
    pub site: NodeId,
    /// The `spec let`s that must stand before it.
    pub snapshots: Vec<String>,
    /// The positions of its own `inv`s that stay.
    pub kept: Vec<usize>,
    pub added: Vec<String>,
    /// Present if it takes the place of its own.
    pub measure: Option<String>,
}

/// Looks for annotations that prove a fn. The bodies in `program` are only run, to have states to guess from.
pub fn infer(unit: &Unit, program: &Program, settings: &Settings, solver: &dyn Solver) -> Inference {
    let Subject::Callable { contract, body, .. } = &unit.subject else { return Inference::default() };
    let function = FunctionInfo::new(&unit.definitions, contract, body);
    if function.loops.len() > MAX_LOOPS {
        return Inference::default();
    }
    let scratch = Scratch::new(solver);
    let (session, bare) = (Session::new(settings, &scratch), bare(unit, &function));
    let bodies: Bodies = program.bodies.clone().into_iter().chain(own_body(&bare)).collect();
    let unwatched = BTreeSet::new();
    let world = World { definitions: &program.definitions, bodies: &bodies, watched: Some(&unwatched), steps: 20_000 };
    let search = CounterexampleSearch::new(&bare, &program.definitions, &bodies, &session);
    let mut all_traces = all_traces(&function, &bare, world, Vec::new(), THOROUGH, settings);
    if all_traces.iter().any(|loop_traces| loop_traces.rounds().next().is_none()) {
        let known = [search.admitted_input(None, &|_| true), search.returning_input()];
        all_traces =
            self::all_traces(&function, &bare, world, known.into_iter().flatten().collect(), THOROUGH, settings);
    }
    let is_false = LazyCell::new(|| !explain::refute(unit, program, settings, solver).is_empty());
    let inference = pruning::Search::new(unit, &bare, &function, &all_traces, &session).run(&|| *is_false);
    Inference { timed_out: session.timed_out(), ..inference }
}

/// Invariants that seeded runs bear out and that rule out the state to which `trial` jumps at `site`. No solver is
/// asked, so they may not be inductive.
pub(crate) fn suggest(unit: &Unit, program: &Program, settings: &Settings, trial: &Trial, site: NodeId) -> Vec<String> {
    let Subject::Callable { contract, body, .. } = &unit.subject else { return Vec::new() };
    let function = FunctionInfo::new(&unit.definitions, contract, body);
    let bare = bare(unit, &function);
    let bodies: Bodies = program.bodies.clone().into_iter().chain(own_body(&bare)).collect();
    let unwatched = BTreeSet::new();
    let world = World { definitions: &program.definitions, bodies: &bodies, watched: Some(&unwatched), steps: 20_000 };
    let mut heads = interp::watch_loops(&bare, world, trial).heads.into_iter();
    let Some(jumped) = heads.find(|head| head.site == site && head.is_chosen) else { return Vec::new() };
    let Some(outline) = function.loops.iter().find(|outline| outline.site == site) else { return Vec::new() };
    let known = vec![Trial { args: trial.args.clone(), choices: Vec::new() }];
    let heads = traces::heads(&bare, world, &[site], known, (BRIEF, settings.seed.into())).remove(0);
    let loop_traces = LoopTraces::new(&function, outline, world, heads);
    if loop_traces.rounds().count() < filtering::MIN_SUPPORT {
        return Vec::new();
    }
    let is_nameable = |claim: &Expr| function.needed_for([claim]).is_empty();
    let excludes = |claim: &Expr| is_nameable(claim) && loop_traces.truth(&jumped, claim) == Some(false);
    let found = guesses::likeliest(&loop_traces, &excludes);
    found.iter().take(MAX_SUGGESTED).map(|claim| spell(&unit.definitions, &function, claim)).collect()
}

/// The fn with snapshots, and without its loops' own annotations.
fn bare(unit: &Unit, function: &FunctionInfo) -> Unit {
    let body = function.annotated(&|_, the_loop| (the_loop.invariants, the_loop.measure) = Default::default());
    unit.with(function.contract.clone(), body)
}

fn all_traces<'a>(
    function: &'a FunctionInfo,
    bare: &Unit,
    world: World<'a>,
    known: Vec<Trial>,
    reach: Reach,
    settings: &Settings,
) -> Vec<LoopTraces<'a>> {
    let sites: Vec<NodeId> = function.loops.iter().map(|outline| outline.site).collect();
    if sites.is_empty() {
        return Vec::new();
    }
    let heads = traces::heads(bare, world, &sites, known, (reach, settings.seed.into()));
    function.loops.iter().zip(heads).map(|(outline, heads)| LoopTraces::new(function, outline, world, heads)).collect()
}

/// As a clause, where a struct literal must be in parentheses.
fn spell(definitions: &Definitions, function: &FunctionInfo, claim: &Expr) -> String {
    let text = Printer::new(definitions, function.locals()).in_full().expr(claim);
    let has_braces = claim.any(|part| matches!(part.kind, ExprKind::Construct { .. })) && text.contains('{');
    if has_braces { format!("({text})") } else { text }
}
