//! Breadth-first search, so the first violation has a shortest trace.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{
    Pruning, System, alphabet,
    channels::{Network, State, Taken, Turn},
    stepping::{self, BYTES_PER_ENTRY, Halt, Stepper},
};
use crate::{interp::World, ir::Value};

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub states: u64,
    pub transitions: u64,
    pub bytes: u64,
    /// Called now and then. It may unwind.
    pub checkpoint: &'a dyn Fn(),
}

/// With the machine or the wire that it concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Event(usize),
    Delivery(usize),
    /// A delivery that leaves a copy in flight.
    Duplicate(usize),
    Loss(usize),
}

/// One move of a trace.
pub struct Stride {
    pub what: Move,
    pub event: Value,
    /// The state and the action of the machine that stepped, unless it failed to.
    pub outcome: Option<(Value, Value)>,
    /// Each wire that was sent on, and whether that was full and lost the message.
    pub sent: Vec<(usize, bool)>,
}

pub struct Violation {
    pub property: Option<String>,
    pub message: String,
    pub trace: Vec<Stride>,
}

/// How much was tried, if nothing was violated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Exhaustive,
    StateLimit,
    TransitionLimit,
    MemoryLimit,
    /// This machine has too many events to try them all.
    SampledEvents(usize),
}

pub struct Explored {
    pub states: u64,
    pub transitions: u64,
    pub depth: u32,
    pub coverage: Coverage,
    /// The first step or property of which the interpreter could not tell. The search went on without it.
    pub unknown: Option<String>,
    /// Whether any move was allowed.
    pub has_moved: bool,
    pub violation: Option<Violation>,
    /// With their counts.
    pub prunings: Vec<Pruning>,
}

/// Each state, with the one before it and the turn between.
type Seen = IndexMap<Box<[u32]>, Option<(u32, Turn)>, FxBuildHasher>;

struct Search<'a> {
    network: Network<'a>,
    limits: Limits<'a>,
    seen: Seen,
    bytes: u64,
    transitions: u64,
    coverage: Coverage,
    unknown: Option<String>,
    has_moved: bool,
}

/// `prunings` has one for each wire.
pub fn explore(system: &System, prunings: Vec<Pruning>, limits: Limits) -> Explored {
    let (program, nothing) = (&system.program, BTreeSet::new());
    let world =
        World { definitions: &program.definitions, bodies: &program.bodies, watched: None, steps: stepping::STEPS };
    let mut steppers: Vec<_> = (0..system.machines.len()).map(|at| Stepper::new(system, at, world, &nothing)).collect();
    let (mut coverage, mut alphabets, mut machines) = (Coverage::Exhaustive, Vec::new(), Vec::new());
    for (at, stepper) in steppers.iter_mut().enumerate() {
        let (events, is_complete) = alphabet::of(system, at, world);
        coverage = if is_complete { coverage } else { Coverage::SampledEvents(at) };
        alphabets.push(events.iter().map(|event| stepper.messages.number(event)).collect());
        machines.push(stepper.states.number(&system.machines[at].initial));
    }
    let network = Network { system, world, steppers, alphabets, prunings, merged: Default::default() };
    let mut search = Search {
        network,
        limits,
        seen: Seen::default(),
        bytes: 0,
        transitions: 0,
        coverage,
        unknown: None,
        has_moved: false,
    };
    let violation = search.run(State { machines, channels: vec![Vec::new(); system.wires.len()] });
    let (prunings, depth) = (search.network.prunings.clone(), search.turns_to(search.seen.len() - 1).len() as u32);
    let violation =
        violation.map(|(property, message, turns)| Violation { property, message, trace: search.replay(&turns) });
    let Search { seen, transitions, coverage, unknown, has_moved, .. } = search;
    Explored { states: seen.len() as u64, transitions, depth, coverage, unknown, has_moved, violation, prunings }
}

type Found = (Option<String>, String, Vec<Turn>);

impl Search<'_> {
    fn run(&mut self, initial: State) -> Option<Found> {
        self.seen.insert(initial.packed(), None);
        let checked = self.check(&initial, 0..initial.machines.len());
        if let Some((property, message)) = self.settle(checked) {
            return Some((property, message, Vec::new()));
        }
        for at in 0.. {
            let (packed, before) = self.seen.get_index(at)?;
            let state = State::unpacked(packed, initial.machines.len());
            for turn in self.network.turns(&state, before.map(|(_, turn)| turn)) {
                let outcome = self.advance(at, &state, turn)?;
                if let Some((property, message)) = self.settle(outcome) {
                    return Some((property, message, [self.turns_to(at), vec![turn]].concat()));
                }
            }
        }
        None
    }

    /// `None` once a limit is reached.
    fn advance(&mut self, at: usize, state: &State, turn: Turn) -> Option<Result<(), Halt>> {
        const TRANSITIONS_PER_CHECKPOINT: u64 = 256;
        if self.transitions.is_multiple_of(TRANSITIONS_PER_CHECKPOINT) {
            (self.limits.checkpoint)();
        }
        self.require_room(self.transitions < self.limits.transitions, Coverage::TransitionLimit)?;
        self.require_room(self.bytes + self.network.bytes() < self.limits.bytes, Coverage::MemoryLimit)?;
        self.transitions += 1;
        let Taken { next, stepped, .. } = match self.network.take(state, turn) {
            Ok(taken) => taken,
            Err(halt) => return Some(Err(halt)),
        };
        self.has_moved = true;
        let of_the_step = stepped.map_or(Ok(()), |(it, action)| {
            self.network.steppers[it].check_step([state.machines[it], turn.event, next.machines[it], action])
        });
        let packed = next.packed();
        if of_the_step.is_err() || self.seen.contains_key(&packed) {
            return Some(of_the_step);
        }
        self.require_room((self.seen.len() as u64) < self.limits.states.min(u32::MAX.into()), Coverage::StateLimit)?;
        self.bytes += size_of_val(&*packed) as u64 + BYTES_PER_ENTRY;
        self.seen.insert(packed, Some((at as u32, turn)));
        let changed = stepped.map(|(machine, _)| machine).filter(|&it| next.machines[it] != state.machines[it]);
        Some(changed.map_or(Ok(()), |machine| self.check(&next, machine..machine + 1)))
    }

    fn require_room(&mut self, has_room: bool, limit: Coverage) -> Option<()> {
        self.coverage = if has_room { self.coverage } else { limit };
        has_room.then_some(())
    }

    fn settle(&mut self, outcome: Result<(), Halt>) -> Option<(Option<String>, String)> {
        match outcome.err()? {
            Halt::Broken(property, message) => return Some((property, message)),
            Halt::Unknown(why) => _ = self.unknown.get_or_insert(why),
            Halt::Disabled => {}
        }
        None
    }

    fn check(&mut self, state: &State, mut changed: std::ops::Range<usize>) -> Result<(), Halt> {
        let Network { system, world, steppers, .. } = &mut self.network;
        changed.try_for_each(|machine| steppers[machine].check_state(state.machines[machine]))?;
        system.properties.iter().try_for_each(|(name, machines)| {
            stepping::holds(
                *world,
                name,
                machines.iter().map(|&it| steppers[it].states.value(state.machines[it])).collect(),
            )
        })
    }

    fn turns_to(&self, at: usize) -> Vec<Turn> {
        let mut turns: Vec<Turn> =
            std::iter::successors(self.seen[at], |(before, _)| self.seen[*before as usize]).map(|it| it.1).collect();
        turns.reverse();
        turns
    }

    fn replay(&mut self, turns: &[Turn]) -> Vec<Stride> {
        let system = self.network.system;
        let mut state = State::unpacked(self.seen.get_index(0).expect("it has the first").0, system.machines.len());
        let stride = |&turn: &Turn| {
            let taken = self.network.take(&state, turn).ok();
            let receiver = &self.network.steppers[match turn.what {
                Move::Event(machine) => machine,
                Move::Delivery(wire) | Move::Duplicate(wire) | Move::Loss(wire) => system.wires[wire].to.0,
            }];
            let mut stride =
                Stride { what: turn.what, event: receiver.messages.value(turn.event), outcome: None, sent: Vec::new() };
            if let Some(Taken { next, stepped, sent }) = taken {
                stride.outcome = stepped
                    .map(|(it, action)| (receiver.states.value(next.machines[it]), receiver.messages.value(action)));
                (state, stride.sent) = (next, sent);
            }
            stride
        };
        turns.iter().map(stride).collect()
    }
}
