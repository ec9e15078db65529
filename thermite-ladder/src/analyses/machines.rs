//! State machines, alone and wired together: what can be reached, and what is proved without a search.
//!
//! `alphabet` lists the events that the environment may give. `search` walks the states that `channels` and `stepping`
//! lead to. `proofs` asks the solver about induction and about wires, and `pruning` about what laws let the search skip.
//! `definedness` says when a property has a value.

mod alphabet;
mod channels;
mod definedness;
mod proofs;
mod pruning;
mod search;
mod stepping;

use std::{collections::BTreeSet, sync::Arc};

pub use self::{
    proofs::{inductive, unmet_requirement},
    pruning::{Pruning, prunings},
    search::{Coverage, Explored, Limits, Move, Stride, Violation, explore},
};
use crate::{
    ir::{Contract, Definitions, Effect, Expr, ExprKind, Law, Local, LocalId, Name, Param, Program, Ty, Unit, Value},
    search::variant::build,
};

/// A lone machine is a system with no wire.
pub struct System {
    /// All that the steps, the properties and the merges mention.
    pub program: Program,
    pub machines: Vec<Machine>,
    pub wires: Vec<Wire>,
    /// Each spec fn, with the machine whose state each of its parameters is.
    pub properties: Vec<(Name, Vec<usize>)>,
    /// The fns whose laws are proved.
    pub merges: Vec<(Arc<Unit>, Vec<Law>)>,
    /// The fns that are not proved with all that they call, so that a run must check their obligations.
    pub unproved: BTreeSet<Name>,
}

pub struct Machine {
    pub step: Arc<Unit>,
    pub shape: Shape,
    pub initial: Value,
    /// What the environment may give, if not every event that no wire gives.
    pub events: Option<Vec<Value>>,
    /// Spec fns of a state; or of a state, an event, the next state and the action.
    pub properties: Vec<Name>,
    /// Whether the step and all that it calls are proved, so that a run need not check their contracts.
    pub is_proved: bool,
}

/// From one variant of a machine's actions to one of another's events, which has the same fields.
#[derive(Clone, Copy, Debug)]
pub struct Wire {
    pub from: (usize, u32),
    pub to: (usize, u32),
    pub loses: bool,
    pub duplicates: bool,
    pub reorders: bool,
    pub capacity: Option<u32>,
}

/// The types of a step function.
#[derive(Clone, Debug)]
pub struct Shape {
    pub state: Ty,
    pub event: Ty,
    /// `()` if it gives none.
    pub action: Ty,
    form: Form,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    /// `(S, E) -> (S, A)`.
    Pair,
    /// `(S, E) -> S`.
    Silent,
    /// `(&mut S, E) -> A`.
    InPlace,
}

impl Shape {
    pub fn of(step: &Contract) -> Option<Shape> {
        let [state, event] = &step.params[..] else { return None };
        let (form, action) = match &step.returns {
            _ if event.mutable => return None,
            action if state.mutable => (Form::InPlace, action.clone()),
            next if next == state.ty.peeled() => (Form::Silent, Ty::unit()),
            Ty::Tuple(pair) if pair.len() == 2 && pair[0] == *state.ty.peeled() => (Form::Pair, pair[1].clone()),
            _ => return None,
        };
        Some(Shape { state: state.ty.peeled().clone(), event: event.ty.peeled().clone(), action, form })
    }

    /// The next state and the action, from the result and the `final` values.
    fn of_values(&self, outcome: &[Value]) -> (Value, Value) {
        match self.form {
            Form::Pair => (outcome[0].parts()[0].clone(), outcome[0].parts()[1].clone()),
            Form::Silent => (outcome[0].clone(), Value::unit()),
            Form::InPlace => (outcome[1].clone(), outcome[0].clone()),
        }
    }

    fn of_specs(&self, outcome: &[Expr]) -> (Expr, Expr) {
        match self.form {
            Form::Pair => (build::field(&outcome[0], 0, &self.state), build::field(&outcome[0], 1, &self.action)),
            Form::Silent => (outcome[0].clone(), build::construct(&Ty::unit(), 0, Vec::new())),
            Form::InPlace => (outcome[1].clone(), outcome[0].clone()),
        }
    }
}

impl Machine {
    fn contract(&self) -> &Contract {
        self.step.subject.contract().expect("a step is a fn")
    }

    /// Whether every call that meets `req` is proved to return. A proof says nothing of a run that panics or never
    /// ends, so only then can it stand in for running the step. The row covers those of all callees.
    pub fn is_total(&self) -> bool {
        self.is_proved && [Effect::Panic, Effect::Diverge].iter().all(|it| !self.contract().effects.has(it))
    }

    fn requirements(&self) -> [Vec<&Expr>; 2] {
        requirements(self.contract())
    }

    /// What it takes for granted of the events.
    pub fn assumptions(&self, definitions: &Definitions) -> Vec<String> {
        let printer = crate::print::Printer::new(definitions, &self.contract().locals).in_full();
        self.requirements()[1].iter().map(|claim| printer.expr(claim)).collect()
    }
}

/// The conjuncts of `req` about the state alone, which every reachable state must meet; and those that mention the
/// event, which say when it may come.
fn requirements(step: &Contract) -> [Vec<&Expr>; 2] {
    let conjuncts = step.requires.iter().flat_map(Expr::conjuncts);
    let conjuncts = conjuncts.filter(|claim| claim.kind != ExprKind::Bool(true));
    let (of_events, of_states) = conjuncts.partition(|claim| build::free_locals(claim).contains(&LocalId(1)));
    [of_states, of_events]
}

/// A contract that ensures what a step requires of the state alone, so that two versions of that can be compared.
pub fn claiming_of_states(step: &Contract) -> Contract {
    let [of_states, _] = requirements(step);
    let params = step.params.iter().map(|param| Param { mutable: false, ..param.clone() }).collect();
    let mut locals: Vec<Local> = step.locals.iter().map(|local| Local { mutable: false, ..local.clone() }).collect();
    locals[step.result().index()].ty = Ty::unit();
    let claim = step.ensuring(build::all(of_states.into_iter().cloned()));
    Contract { params, locals, returns: Ty::unit(), requires: Vec::new(), ..claim }
}

impl System {
    /// A value of one of its types, as Thermite text.
    pub fn show(&self, value: &Value, ty: &Ty) -> String {
        crate::print::show(value, ty, &self.program.definitions)
    }
}

/// The value of a fn with no parameters, or why it has none.
pub fn value_of(unit: &Unit, program: &Program) -> Result<Value, String> {
    let world = crate::interp::World {
        definitions: &program.definitions,
        bodies: &program.bodies,
        watched: None,
        steps: stepping::STEPS,
    };
    let run = crate::interp::run(unit, world, crate::ir::Entry::Subject, &Default::default());
    stepping::failure(unit, &run).map_or(Ok(()), Err)?;
    let value = run.outcome.and_then(|mut outcome| outcome.pop()).ok_or("it takes too long to run")?;
    // A const that is not certified can hold such a value, of which no proof speaks.
    let is_valid = unit.subject.contract().is_none_or(|it| world.is_valid(&value, &it.returns));
    if is_valid { Ok(value) } else { Err("it does not keep the `inv` of a struct".into()) }
}
