//! The state of a system, and the moves that lead on from it.

use rustc_hash::FxHashMap;

use super::{
    Pruning, System, Wire,
    search::Move,
    stepping::{BYTES_PER_ENTRY, Halt, Stepper},
};
use crate::{
    interp::{self, Trial, World},
    ir::Entry,
    ir::Value,
};

/// The number of each machine's state, and of each event in flight on each wire, oldest first or else sorted.
#[derive(Clone)]
pub(super) struct State {
    pub(super) machines: Vec<u32>,
    pub(super) channels: Vec<Vec<u32>>,
}

impl State {
    pub(super) fn packed(&self) -> Box<[u32]> {
        let channels =
            self.channels.iter().flat_map(|events| [events.len() as u32].into_iter().chain(events.iter().copied()));
        self.machines.iter().copied().chain(channels).collect()
    }

    pub(super) fn unpacked(packed: &[u32], machines: usize) -> State {
        let (machines, mut rest) = packed.split_at(machines);
        let mut channels = Vec::new();
        while let [length, later @ ..] = rest {
            let events;
            (events, rest) = later.split_at(*length as usize);
            channels.push(events.to_vec());
        }
        State { machines: machines.to_vec(), channels }
    }
}

/// A move, with the number of its event.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub(super) what: Move,
    pub(super) event: u32,
    /// In its channel.
    position: u32,
}

/// What a turn did.
pub(super) struct Taken {
    pub(super) next: State,
    /// The machine that stepped, and its action.
    pub(super) stepped: Option<(usize, u32)>,
    /// Each wire that was sent on, and whether that was full and lost the message.
    pub(super) sent: Vec<(usize, bool)>,
}

pub(super) struct Network<'a> {
    pub(super) system: &'a System,
    pub(super) world: World<'a>,
    pub(super) steppers: Vec<Stepper<'a>>,
    /// Each machine's events from outside.
    pub(super) alphabets: Vec<Vec<u32>>,
    /// One for each wire.
    pub(super) prunings: Vec<Pruning>,
    /// The merges of two events, by wire.
    pub(super) merged: FxHashMap<(usize, u32, u32), Option<u32>>,
}

impl Network<'_> {
    pub(super) fn bytes(&self) -> u64 {
        self.steppers.iter().map(Stepper::bytes).sum::<u64>() + self.merged.len() as u64 * BYTES_PER_ENTRY
    }

    /// `last` is the turn by which the state was first reached.
    pub(super) fn turns(&mut self, state: &State, last: Option<Turn>) -> Vec<Turn> {
        let mut turns = Vec::new();
        for (machine, events) in self.alphabets.iter().enumerate() {
            turns.extend(events.iter().map(|&event| Turn { what: Move::Event(machine), event, position: 0 }));
        }
        for (at, (wire, events)) in self.system.wires.iter().zip(&state.channels).enumerate() {
            let pruning = &mut self.prunings[at];
            for (position, &event) in events.iter().enumerate().filter(|(nth, it)| *nth == 0 || events[nth - 1] != **it)
            {
                let turn = |what| Turn { what, event, position: position as u32 };
                if wire.reorders || position == 0 {
                    // The two orders end in the same state, and the other one is taken.
                    let is_swapped = last.is_some_and(|last| last.what == Move::Delivery(at) && event < last.event);
                    turns.extend((!(is_swapped && pruning.orders.skips())).then(|| turn(Move::Delivery(at))));
                    turns.extend((wire.duplicates && !pruning.duplicates.skips()).then(|| turn(Move::Duplicate(at))));
                }
                // On a wire with no order and no bound, a lost message is one that is never delivered.
                turns.extend((wire.loses && !wire.is_a_pool()).then(|| turn(Move::Loss(at))));
            }
        }
        turns
    }

    pub(super) fn take(&mut self, state: &State, Turn { what, event, position }: Turn) -> Result<Taken, Halt> {
        let mut next = state.clone();
        if let Move::Delivery(wire) | Move::Loss(wire) = what {
            next.channels[wire].remove(position as usize);
        }
        let machine = match what {
            Move::Event(machine) => machine,
            Move::Delivery(wire) | Move::Duplicate(wire) => self.system.wires[wire].to.0,
            Move::Loss(_) => return Ok(Taken { next, stepped: None, sent: Vec::new() }),
        };
        let action;
        (next.machines[machine], action) = match self.steppers[machine].step(state.machines[machine], event) {
            Err(Halt::Disabled) if !matches!(what, Move::Event(_)) => {
                Err(Halt::Broken(None, "the event that is delivered breaks its receiver's `req`".into()))
            }
            outcome => outcome,
        }?;
        let mut sent = Vec::new();
        for (at, wire) in self.system.wires.iter().enumerate().filter(|(_, wire)| wire.from.0 == machine) {
            let action = self.steppers[machine].messages.value(action);
            if action.variant() == wire.from.1 {
                let event = self.steppers[wire.to.0].messages.number(&Value::data(wire.to.1, action.parts().to_vec()));
                sent.push((at, !self.send(at, &mut next.channels[at], event)?));
            }
        }
        self.drop_subsumed(&mut next);
        Ok(Taken { next, stepped: Some((machine, action)), sent })
    }

    /// Says whether there was room. A full wire that loses nothing makes its sender wait.
    fn send(&mut self, at: usize, channel: &mut Vec<u32>, event: u32) -> Result<bool, Halt> {
        let wire = self.system.wires[at];
        if wire.capacity.is_some_and(|capacity| channel.len() >= capacity as usize) {
            return if wire.loses { Ok(false) } else { Err(Halt::Disabled) };
        }
        // One copy can be delivered as often as two.
        let is_a_copy = wire.is_a_pool() && wire.duplicates && channel.contains(&event);
        if !is_a_copy && !self.regroups(at, channel, event) {
            let position = if wire.reorders { channel.partition_point(|other| *other < event) } else { channel.len() };
            channel.insert(position, event);
        }
        Ok(true)
    }

    /// Whether delivering the event does what delivering two that are in flight does.
    fn regroups(&mut self, at: usize, channel: &[u32], event: u32) -> bool {
        let mut pairs = channel.iter().flat_map(|a| channel.iter().map(move |b| (*a, *b)));
        self.prunings[at].groups.applies
            && pairs.any(|(a, b)| self.merge(at, a, b) == Some(event))
            && self.prunings[at].groups.skips()
    }

    fn merge(&mut self, at: usize, a: u32, b: u32) -> Option<u32> {
        let (wire, unit) = (self.system.wires[at], &self.system.merges[self.prunings[at].merge].0);
        let (messages, world) = (&mut self.steppers[wire.to.0].messages, self.world);
        *self.merged.entry((at, a, b)).or_insert_with(|| {
            let args = [a, b].map(|event| messages.value(event).parts()[0].clone()).into();
            let outcome = interp::run(unit, world, Entry::Subject, &Trial { args, choices: Vec::new() }).outcome?;
            Some(messages.number(&Value::data(wire.to.1, outcome)))
        })
    }

    /// A message that is no more than what its receiver holds can never change that.
    fn drop_subsumed(&mut self, state: &mut State) {
        for (at, wire) in self.system.wires.iter().enumerate() {
            let (pruning, receiver) = (&mut self.prunings[at], &self.steppers[wire.to.0]);
            if pruning.subsumed.applies && !state.channels[at].is_empty() {
                let whole = receiver.states.value(state.machines[wire.to.0]);
                let held = pruning.field.map_or(&whole, |field| &whole.parts()[field as usize]);
                state.channels[at]
                    .retain(|&event| receiver.messages.value(event).parts()[0] > *held || !pruning.subsumed.skips());
            }
        }
    }
}

impl Wire {
    /// Nothing shows what is in flight on such a wire but its delivery, so a message more or less blocks nothing.
    pub(super) fn is_a_pool(&self) -> bool {
        self.reorders && self.capacity.is_none()
    }
}
