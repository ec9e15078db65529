//! Finds a fn's loop invariants and measures, with no model.
//!
//! ```text
//! study     the text: loops, goals, tests and stores       import, linear           making specs
//! traces    states that real runs reach                    scene                    one loop's terms
//! guesses   bounds, equations, goals, ranges, sieve        measures                 guesses at `dec`
//! pruning   to an inductive set, then to a small one
//! ```
//!
//! Nothing here is trusted. What comes out is text, which the caller checks like any other.

mod bounds;
mod equations;
mod goals;
mod guesses;
mod import;
mod linear;
mod measures;
mod pruning;
mod ranges;
mod scene;
mod sieve;
mod study;
mod traces;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub(crate) use self::bounds::range;
use self::{scene::Scene, study::Study, traces::Reach};
use crate::{
    Settings,
    interp::{self, Trial, World},
    ir::{CallableKind, Definitions, Expr, ExprKind, NodeId, Program, Subject, Unit},
    print::Printer,
    prove::Session,
    solver::Solver,
    variant::build,
    witness::{Bodies, Hunter, own_body},
};

const THOROUGH: Reach = Reach { inputs: 2_400, states: 300 };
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
    let study = Study::new(&unit.definitions, contract, body);
    if contract.kind != CallableKind::Fn || !(1..=MAX_LOOPS).contains(&study.loops.len()) {
        return Inference::default();
    }
    let (session, bare) = (Session::new(settings, solver), bare(unit, &study));
    let bodies: Bodies = program.bodies.clone().into_iter().chain(own_body(&bare)).collect();
    let unwatched = BTreeSet::new();
    let world = World { definitions: &program.definitions, bodies: &bodies, watched: Some(&unwatched), steps: 20_000 };
    let hunter = Hunter::new(&bare, &program.definitions, &bodies, &session);
    let mut scenes = scenes(&study, &bare, world, Vec::new(), THOROUGH, settings);
    if scenes.iter().any(|scene| scene.rounds().next().is_none()) {
        let known = [hunter.admitted_input(None, &|_| true), hunter.returning_input()];
        scenes = self::scenes(&study, &bare, world, known.into_iter().flatten().collect(), THOROUGH, settings);
    }
    let inference = pruning::Search::new(unit, &bare, &study, &scenes, &session).run();
    Inference { timed_out: session.timed_out(), ..inference }
}

/// Invariants that seeded runs bear out and that rule out the state to which `trial` jumps at `site`. No solver is
/// asked, so they may not be inductive.
pub(crate) fn suggest(unit: &Unit, program: &Program, settings: &Settings, trial: &Trial, site: NodeId) -> Vec<String> {
    let Subject::Callable { contract, body, .. } = &unit.subject else { return Vec::new() };
    let study = Study::new(&unit.definitions, contract, body);
    let bare = bare(unit, &study);
    let bodies: Bodies = program.bodies.clone().into_iter().chain(own_body(&bare)).collect();
    let unwatched = BTreeSet::new();
    let world = World { definitions: &program.definitions, bodies: &bodies, watched: Some(&unwatched), steps: 20_000 };
    let mut heads = interp::watch_loops(&bare, world, trial).heads.into_iter();
    let Some(jumped) = heads.find(|head| head.site == site && head.is_chosen) else { return Vec::new() };
    let Some(outline) = study.loops.iter().find(|outline| outline.site == site) else { return Vec::new() };
    let known = vec![Trial { args: trial.args.clone(), choices: Vec::new() }];
    let heads = traces::heads(&bare, world, &[site], known, (BRIEF, settings.seed.into())).remove(0);
    let scene = Scene::new(&study, outline, world, heads);
    if scene.rounds().count() < sieve::MIN_SUPPORT {
        return Vec::new();
    }
    let is_nameable = |claim: &Expr| study.needed_for([claim]).is_empty();
    let excludes = |claim: &Expr| is_nameable(claim) && scene.truth(&jumped, claim) == Some(false);
    let found = guesses::likeliest(&scene, &excludes);
    found.iter().take(MAX_SUGGESTED).map(|claim| spell(&unit.definitions, &study, claim)).collect()
}

/// The fn with snapshots, and without its loops' own annotations.
fn bare(unit: &Unit, study: &Study) -> Unit {
    let body = study.annotated(&|_, the_loop| (the_loop.invariants, the_loop.measure) = Default::default());
    unit.with(study.contract.clone(), body)
}

fn scenes<'a>(
    study: &'a Study,
    bare: &Unit,
    world: World<'a>,
    known: Vec<Trial>,
    reach: Reach,
    settings: &Settings,
) -> Vec<Scene<'a>> {
    let sites: Vec<NodeId> = study.loops.iter().map(|outline| outline.site).collect();
    let heads = traces::heads(bare, world, &sites, known, (reach, settings.seed.into()));
    study.loops.iter().zip(heads).map(|(outline, heads)| Scene::new(study, outline, world, heads)).collect()
}

/// As a clause, where a struct literal must be in parentheses.
fn spell(definitions: &Definitions, study: &Study, claim: &Expr) -> String {
    let text = Printer::new(definitions, study.locals()).in_full().expr(claim);
    let has_braces = claim.any(|part| matches!(part.kind, ExprKind::Construct { .. })) && text.contains('{');
    if has_braces { format!("({text})") } else { text }
}
