//! The interpreter and the prover side by side, for this workspace's tests. None of it is stable.

mod axioms;
mod compiled;
mod functions;
mod model;
mod readings;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub use self::{
    axioms::{AxiomTest, GroundFactTests, test_axioms, test_ground_facts},
    compiled::{Prediction, predict},
    readings::{Reading, broken_in_the_model, readings, solve_pinned},
};
use crate::{
    interp::{self, Trial, World, sample::Sampler},
    ir::{Body, Entry, Name, Obligation, Program, Subject, Unit, Value, own_body},
    ladder::verdict::Proof,
};

const STEPS: u64 = 40_000;

/// One run of a subject, on arguments that fit their types and satisfy its `req`.
#[derive(Clone, Debug)]
pub struct Execution {
    pub args: Vec<Value>,
    /// If it returned: the result, and then the final value of each `&mut` argument.
    pub outcome: Option<Vec<Value>>,
    /// In the order met.
    pub breaches: Vec<Breach>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Breach {
    pub obligation: Obligation,
    /// The clause was not false: it met an unspecified value, and so may yet be provable.
    pub is_unspecified: bool,
}

/// Seeded arguments for the subject, which may or may not satisfy its `req`.
pub fn inputs(unit: &Unit, seed: u64, count: usize) -> Vec<Vec<Value>> {
    let mut sampler = Sampler::new(&unit.definitions, seed);
    unit.subject.roots().into_iter().for_each(|root| sampler.learn_literals(root));
    (0..count).filter_map(|_| sampler.values(unit.subject.params().iter().map(|param| &param.ty))).collect()
}

/// Runs the subject with the real bodies of its callees, on each input that it admits.
pub fn execute(unit: &Unit, program: &Program, inputs: &[Vec<Value>]) -> Vec<Execution> {
    let mut bodies = program.bodies.clone();
    bodies.extend(own_body(unit));
    let world = World { definitions: &program.definitions, bodies: &bodies, watched: None, steps: STEPS };
    let execute = |args: &Vec<Value>| {
        let run = interp::run(unit, world, Entry::Subject, &Trial { args: args.clone(), choices: Vec::new() });
        let breaches = run.violations.iter().map(|violation| Breach {
            obligation: violation.obligation,
            is_unspecified: violation.evidence.unspecified.is_some(),
        });
        run.admitted.then(|| Execution { args: args.clone(), breaches: breaches.collect(), outcome: run.outcome })
    };
    inputs.iter().filter_map(execute).collect()
}

/// The interpreter's value of a spec fn with no parameter; `None` if that is unspecified.
pub fn value_of(unit: &Unit) -> Option<Value> {
    let Subject::SpecFn(function) = &unit.subject else { panic!("the subject is no spec fn") };
    world_of(unit).apply(function, Vec::new())
}

/// The prover's own value of such a spec fn, if it can evaluate it.
pub fn evaluated(unit: &Unit) -> Option<Value> {
    let Subject::SpecFn(function) = &unit.subject else { panic!("the subject is no spec fn") };
    let mut encoder = crate::verify::encode::Encoder::new(unit, &unit.definitions);
    let call = encoder.call(&function.name, &[], true);
    let call = encoder.plain(call);
    encoder.evaluate(call, &[])
}

/// What the prover did not prove, whatever the runs that follow a proof make of it.
pub fn unproved(proof: &Proof) -> BTreeSet<Obligation> {
    let failed = proof.unproved().iter().filter(|_| !proof.is_contradicted()).map(|unproved| unproved.obligation);
    // A fn that has moved down a level has no failure, and yet these were not proved.
    failed.chain(proof.spent().iter().map(|spent| spent.obligation)).collect()
}

/// Whether the interpreter's code for a prelude fn keeps its contract on some arguments; `None` if it has no code.
pub fn native_keeps_contract(unit: &Unit, args: &[Value]) -> Option<bool> {
    world_of(unit).native_keeps(unit.subject.contract()?, args)
}

fn world_of(unit: &Unit) -> World<'_> {
    static NO_BODIES: BTreeMap<Name, Arc<Body>> = BTreeMap::new();
    World { definitions: &unit.definitions, bodies: &NO_BODIES, watched: None, steps: STEPS }
}
