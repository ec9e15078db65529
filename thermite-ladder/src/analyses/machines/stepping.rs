//! One machine's steps, by the interpreter, on states and events that are known by number.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Machine, System};
use crate::{
    interp::{self, Judgement, Run, Trial, World},
    ir::{Name, Obligation, Unit, Value},
    print::Printer,
    search::explain,
};

/// For one step, or one property.
pub(super) const STEPS: u64 = 2_000_000;
/// What an entry of a table costs besides its contents, with the room that a table keeps in order to grow.
pub(super) const BYTES_PER_ENTRY: u64 = 160;

const NO_VALUE: &str = "has no value: it meets a bad index, a division by zero or the like";

/// Why a move has no next state.
#[derive(Clone)]
pub(super) enum Halt {
    /// The event may not come now, or the channel has no room.
    Disabled,
    /// Which property, if it was one, and what is wrong.
    Broken(Option<String>, String),
    /// Why the interpreter cannot tell, so that what lies beyond is not known.
    Unknown(String),
}

/// The next state and the action.
type Stepped = Result<(u32, u32), Halt>;

/// Values, kept small, in the order met.
#[derive(Default)]
pub(super) struct Table {
    entries: IndexSet<Box<[u8]>, FxBuildHasher>,
    pub(super) bytes: u64,
}

impl Table {
    pub(super) fn number(&mut self, value: &Value) -> u32 {
        let bytes = postcard::to_stdvec(value).expect("a value serializes");
        let cost = bytes.len() as u64 + BYTES_PER_ENTRY;
        let (number, is_new) = self.entries.insert_full(bytes.into());
        self.bytes += if is_new { cost } else { 0 };
        number as u32
    }

    pub(super) fn value(&self, number: u32) -> Value {
        postcard::from_bytes(&self.entries[number as usize]).expect("it was a value")
    }
}

pub(super) struct Stepper<'a> {
    machine: &'a Machine,
    world: World<'a>,
    unproved: &'a BTreeSet<Name>,
    pub(super) states: Table,
    /// Its events and its actions.
    pub(super) messages: Table,
    /// In a system, one state of a machine is met again and again.
    known: Option<FxHashMap<(u32, u32), Stepped>>,
}

impl<'a> Stepper<'a> {
    pub(super) fn new(system: &'a System, at: usize, world: World<'a>, nothing: &'a BTreeSet<Obligation>) -> Self {
        let machine = &system.machines[at];
        let world = World { watched: machine.is_proved.then_some(nothing), ..world };
        let known = (system.machines.len() > 1).then(FxHashMap::default);
        Stepper {
            machine,
            world,
            unproved: &system.unproved,
            states: Table::default(),
            messages: Table::default(),
            known,
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        self.states.bytes + self.messages.bytes + self.known.as_ref().map_or(0, |it| it.len() as u64 * BYTES_PER_ENTRY)
    }

    pub(super) fn step(&mut self, state: u32, event: u32) -> Stepped {
        if let Some(known) = self.known.as_ref().and_then(|known| known.get(&(state, event))) {
            return known.clone();
        }
        let outcome = self.run(self.states.value(state), self.messages.value(event));
        let outcome = outcome.map(|(next, action)| (self.states.number(&next), self.messages.number(&action)));
        self.known.iter_mut().for_each(|known| drop(known.insert((state, event), outcome.clone())));
        outcome
    }

    fn run(&self, state: Value, event: Value) -> Result<(Value, Value), Halt> {
        let (step, trial) = (&*self.machine.step, Trial { args: vec![state, event], choices: Vec::new() });
        let run = interp::run_checking(step, self.world, self.unproved, &trial);
        let (contract, shape) = (self.machine.contract(), &self.machine.shape);
        let unknown = |what: &str| {
            let show = |at: usize, ty| crate::print::show(&trial.args[at], ty, self.world.definitions);
            Err(Halt::Unknown(format!(
                "`{}({}, {})` {what}",
                contract.name,
                show(0, &shape.state),
                show(1, &shape.event)
            )))
        };
        match (&run.outcome, failure(step, &run)) {
            (_, Some(what)) => Err(Halt::Broken(None, format!("in `{}`, {what}", contract.name))),
            (Some(outcome), _) => Ok(shape.of_values(outcome)),
            _ if run.ran_away => unknown("takes too long to run"),
            _ if self.world.refuses(contract, &trial.args) => Err(Halt::Disabled),
            _ => unknown(&format!("may or may not be allowed: its `req` or an `inv` {NO_VALUE}")),
        }
    }

    /// The properties of one step.
    pub(super) fn check_step(&self, [state, event, next, action]: [u32; 4]) -> Result<(), Halt> {
        self.with_arity(4).try_for_each(|name| {
            let [state, next] = [state, next].map(|it| self.states.value(it));
            holds(self.world, name, vec![state, self.messages.value(event), next, self.messages.value(action)])
        })
    }

    /// The properties of a state, and what the step requires of it, unless that was done before.
    pub(super) fn check_state(&mut self, state: u32) -> Result<(), Halt> {
        // A state may be numbered by a step that is then not taken, so the numbers say nothing of what was checked.
        if self.known.as_mut().is_some_and(|known| known.insert((state, u32::MAX), Err(Halt::Disabled)).is_some()) {
            return Ok(());
        }
        let (state, contract) = (self.states.value(state), self.machine.contract());
        self.with_arity(1).try_for_each(|name| holds(self.world, name, vec![state.clone()]))?;
        // Only a step that is not proved can lead to such a state, and no event would be allowed in it.
        if !self.machine.is_proved && self.world.rules_out(&state, &self.machine.shape.state) {
            return Err(Halt::Broken(None, "the state breaks the `inv` of a struct".into()));
        }
        let [of_states, _] = self.machine.requirements();
        of_states.into_iter().try_for_each(|claim| {
            let text = || Printer::new(self.world.definitions, &contract.locals).expr(claim);
            match self.world.judge_claim(&contract.locals, vec![state.clone()], claim) {
                Judgement::Allowed => Ok(()),
                Judgement::Unknown => Err(Halt::Unknown(format!("`{}` takes too long to run", text()))),
                _ => Err(Halt::Broken(
                    None,
                    format!("the state breaks `{}`, which `{}` requires", text(), contract.name),
                )),
            }
        })
    }

    fn with_arity(&self, arity: usize) -> impl Iterator<Item = &str> {
        let has_it = move |name: &&Name| self.world.definitions.spec_fns[*name].params.len() == arity;
        self.machine.properties.iter().filter(has_it).map(|name| name.as_str())
    }
}

/// A property with no value counts as broken, as a clause does at run time.
pub(super) fn holds(world: World, property: &str, args: Vec<Value>) -> Result<(), Halt> {
    let function = &world.definitions.spec_fns[property];
    let broken = |how: &str| Err(Halt::Broken(Some(property.into()), format!("`{property}` {how}")));
    match world.judge_claim(&function.locals, args, &function.body) {
        Judgement::Allowed => Ok(()),
        Judgement::Unknown => Err(Halt::Unknown(format!("`{property}` takes too long to run"))),
        Judgement::Unspecified => broken(NO_VALUE),
        Judgement::Refused | Judgement::Impossible => broken("is false"),
    }
}

/// What went wrong in a run, if something certainly did.
pub(super) fn failure(unit: &Unit, run: &Run) -> Option<String> {
    if let Some(callee) = &run.failed_callee {
        return Some(format!("`{callee}`, which it reaches, traps or breaks a contract"));
    }
    match run.violations.first() {
        Some(violation) => Some(explain::violation_message(unit, violation)),
        None if run.outcome.is_some() || run.ran_away || !run.admitted => None,
        None if run.panicked => Some("it panics".into()),
        None => Some("a fn that it calls traps, or breaks its own contract; `forge check` shows which".into()),
    }
}
