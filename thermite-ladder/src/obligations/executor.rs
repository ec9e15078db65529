//! Symbolic execution of a procedure, in any logic.
//!
//! A path holds what was assumed on the way to a point. Where ways meet, the joined path holds if one of theirs does, and
//! each variable is a choice among their values, by a condition that tells them apart. An assertion sees only the path
//! that leads to it, so it can use nothing that is learned later, its own conclusion least of all.

use super::{Assertion, Block, Command, Hole, Procedure, Summary};
use crate::{
    desugar::{Frame, Spec, Strength},
    ir::{LocalId, Ty},
};

/// Gives meaning to specs, and keeps the goals.
pub(crate) trait Logic {
    type Value: Clone;
    type Path: Clone;

    /// Once this holds, whatever was built is thrown away.
    fn is_too_large(&mut self) -> bool;
    /// A path on which nothing is assumed.
    fn begin(&mut self) -> Self::Path;
    fn evaluate(&mut self, frame: &mut Frame<Self::Value>, path: &mut Self::Path, spec: &Spec) -> Self::Value;
    fn havoc(&mut self, path: &mut Self::Path, ty: &Ty, strength: Strength) -> Self::Value;
    fn assume(&mut self, path: &mut Self::Path, fact: Self::Value);
    fn assert(&mut self, frame: &mut Frame<Self::Value>, path: &Self::Path, assertion: &Assertion);
    /// The paths on which a condition holds and fails, unless plainly there is none.
    fn fork(&mut self, path: Self::Path, condition: Self::Value) -> [Option<Self::Path>; 2];
    /// A path that holds if either does, and a condition that then tells whether it is `a`.
    fn join(&mut self, a: Self::Path, b: Self::Path) -> (Self::Path, Self::Value);
    fn choose(&mut self, condition: &Self::Value, then: Self::Value, otherwise: Self::Value) -> Self::Value;

    /// The inputs have their unknown values.
    fn entered(&mut self, _procedure: &Procedure, _inputs: &[Self::Value]) {}
    /// The head of a loop, or a callee's contract, has been run.
    fn summarised(&mut self, _frame: &mut Frame<Self::Value>, _path: &Self::Path, _summary: &Summary, _is_call: bool) {}
    fn met_hole(&mut self, _frame: &Frame<Self::Value>, _path: &mut Self::Path, _hole: &Hole) {}
}

/// Sees each command, and may give it another meaning. A proof runs under `()`, which gives none.
pub(crate) trait Strategy<L: Logic>: Sized {
    fn procedure(&mut self, executor: &mut Executor<L>, procedure: &Procedure) {
        executor.run(self, &procedure.commands);
    }

    /// `None` if control does not come out.
    fn command(&mut self, executor: &mut Executor<L>, command: &Command) -> Option<()> {
        executor.step(self, command)
    }
}

impl<L: Logic> Strategy<L> for () {}

/// A point to go on from.
pub(crate) struct State<L: Logic> {
    path: L::Path,
    variables: Vec<Option<L::Value>>,
}

/// A way out of a block, with the value that it gives.
type Way<L> = (State<L>, <L as Logic>::Value);

pub(crate) struct Executor<'l, L: Logic> {
    pub(crate) logic: &'l mut L,
    pub(crate) frame: Frame<L::Value>,
    pub(crate) path: L::Path,
    variables: &'l [LocalId],
    /// For each open block.
    exits: Vec<Vec<Way<L>>>,
}

impl<'l, L: Logic> Executor<'l, L> {
    /// At the start of a procedure, on unknown inputs.
    pub(crate) fn new(logic: &'l mut L, procedure: &'l Procedure) -> Self {
        let mut path = logic.begin();
        let args: Vec<_> =
            procedure.inputs.iter().map(|(_, ty)| logic.havoc(&mut path, ty, procedure.strength)).collect();
        logic.entered(procedure, &args);
        Executor::on(logic, procedure, path, args)
    }

    pub(crate) fn on(logic: &'l mut L, procedure: &'l Procedure, path: L::Path, args: Vec<L::Value>) -> Self {
        let Procedure { owner, inputs, trusted, locals, variables, .. } = procedure;
        let params: Vec<LocalId> = inputs.iter().map(|(local, _)| *local).collect();
        Executor {
            logic,
            frame: Frame::new(owner, trusted, *locals, &params, args),
            path,
            variables,
            exits: Vec::new(),
        }
    }

    pub(crate) fn run(&mut self, strategy: &mut impl Strategy<L>, commands: &[Command]) -> Option<()> {
        commands.iter().try_for_each(|it| if self.logic.is_too_large() { None } else { strategy.command(self, it) })
    }

    pub(crate) fn evaluate(&mut self, spec: &Spec) -> L::Value {
        self.logic.evaluate(&mut self.frame, &mut self.path, spec)
    }

    /// Gives a command the meaning that [`Command`] states.
    pub(crate) fn step(&mut self, strategy: &mut impl Strategy<L>, command: &Command) -> Option<()> {
        match command {
            Command::Assign(local, value) => {
                let value = self.evaluate(value);
                self.frame.set(*local, value);
            }
            Command::Havoc(local, ty) => self.frame.set(*local, self.logic.havoc(&mut self.path, ty, Strength::Valid)),
            Command::Assume(fact) | Command::Hint(fact) => {
                let fact = self.evaluate(fact);
                self.logic.assume(&mut self.path, fact);
            }
            Command::Assert(assertion) => self.logic.assert(&mut self.frame, &self.path, assertion),
            Command::If(condition, then) => {
                let condition = self.evaluate(condition);
                let [taken, passed] = self.logic.fork(self.path.clone(), condition);
                let passed = passed.map(|path| State { path, ..self.save() });
                let taken = taken.and_then(|path| {
                    self.path = path;
                    self.run(strategy, then).map(|()| self.save())
                });
                self.resume([passed, taken].into_iter().flatten())?;
            }
            Command::Block(block) => self.block(strategy, block)?,
            Command::Exit(block, value) => {
                let (value, state) = (self.evaluate(value), self.save());
                self.exits[*block].push((state, value));
                return None;
            }
            Command::Stop => return None,
            Command::Call(call) => {
                self.run(strategy, &call.contract.commands)?;
                self.logic.summarised(&mut self.frame, &self.path, &call.contract, true);
            }
            Command::Loop(the_loop) => {
                self.run(strategy, &the_loop.head.commands)?;
                self.logic.summarised(&mut self.frame, &self.path, &the_loop.head, false);
                self.run(strategy, &the_loop.round);
                return None;
            }
            Command::Hole(hole) => self.logic.met_hole(&self.frame, &mut self.path, hole),
        }
        Some(())
    }

    fn block(&mut self, strategy: &mut impl Strategy<L>, block: &Block) -> Option<()> {
        self.exits.push(Vec::new());
        self.run(strategy, &block.body);
        let (mut ways, mut ends) = (self.exits.pop()?.into_iter(), Vec::new());
        loop {
            let neighbours: Vec<Way<L>> = ways.by_ref().take(block.together).collect();
            let joined = neighbours.into_iter().rev().reduce(|(later, b), (earlier, a)| {
                let (state, is_earlier) = self.join(earlier, later);
                (state, self.logic.choose(&is_earlier, a, b))
            });
            let Some((state, value)) = joined else { return self.resume(ends) };
            self.resume([state]);
            self.frame.set(block.value, value);
            ends.extend(self.run(strategy, &block.after).map(|()| self.save()));
        }
    }

    pub(crate) fn save(&self) -> State<L> {
        let variables = self.variables.iter().map(|variable| self.frame.values[variable.index()].clone()).collect();
        State { path: self.path.clone(), variables }
    }

    /// Goes on from whichever of these was reached. `None` if there is none.
    pub(crate) fn resume(&mut self, states: impl IntoIterator<Item = State<L>>) -> Option<()> {
        let states = Vec::from_iter(states).into_iter();
        let State { path, variables } = states.rev().reduce(|later, earlier| self.join(earlier, later).0)?;
        self.variables.iter().zip(variables).for_each(|(variable, value)| self.frame.values[variable.index()] = value);
        self.path = path;
        Some(())
    }

    fn join(&mut self, a: State<L>, b: State<L>) -> (State<L>, L::Value) {
        let (path, is_a) = self.logic.join(a.path, b.path);
        let variables = a.variables.into_iter().zip(b.variables).map(|pair| match pair {
            (Some(a), Some(b)) => Some(self.logic.choose(&is_a, a, b)),
            // Nothing reads it on the way that did not assign it.
            (a, b) => a.or(b),
        });
        (State { path, variables: variables.collect() }, is_a)
    }
}
