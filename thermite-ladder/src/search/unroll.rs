//! Runs of a bounded length, as goals: loops and calls are unrolled a few times, and nothing is assumed that the real
//! code would not make true. This says nothing of longer runs, which are cut short.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::bounds::{Bounds, lies_within};
use crate::{
    ir::{Bodies, Name, NodeId, Obligation, ObligationKind, Unit},
    obligations::{Call, Command, Executor, Logic, Loop, Procedure, Strategy, body_of, procedures},
    verify::{
        encode::Encoder,
        symbolic::{Goal, Goals, Symbolic, goals_of},
        term::Term,
    },
};

/// A call deeper than this is not unrolled.
const MAX_INLINING: u32 = 5;
const MAX_CERTAIN_ROUNDS: u32 = 130;

#[derive(Clone, Copy)]
pub(crate) struct Unrolling<'a> {
    pub(crate) rounds: u32,
    /// A callee that is not here stands for its contract.
    pub(crate) bodies: &'a Bodies,
    /// On the arguments.
    pub(crate) bounds: Option<Bounds>,
}

pub(crate) type TermExecutor<'l, 'e, 'a> = Executor<'l, Symbolic<'e, 'a>>;

/// Is told of each command that has been given its usual meaning.
pub(crate) trait Observer {
    /// Whether to keep the unknown outcomes of the calls in a muted body.
    const KEEPS_CHOICES: bool = false;

    fn after(&mut self, _run: &mut TermExecutor, _command: &Command, _is_muted: bool) {}
}

impl Observer for () {}

pub(crate) struct Unroller<'u, O> {
    unit: &'u Unit,
    unrolling: Unrolling<'u>,
    observer: O,
    bodies: FxHashMap<Name, Rc<Procedure>>,
    /// How many bodies are being run.
    depth: u32,
    /// In the body of a callee or of a law's application, whose obligations are not the ones being asked about.
    is_muted: bool,
    /// Goals that hold if no run goes on for longer than it was unrolled.
    pub(crate) cut_short: Vec<Goal>,
}

/// The goals, and those of the runs that were cut short. `None` if they are too large to build.
pub(crate) fn unroll(encoder: &mut Encoder, unit: &Unit, unrolling: Unrolling) -> Option<(Goals, Vec<Goal>)> {
    let (procedures, mut unroller) = (procedures(unit, &encoder.library, None), Unroller::new(unit, unrolling, ()));
    Some((goals_of(encoder, &procedures, &mut unroller)?, unroller.cut_short))
}

impl<'u, O: Observer> Unroller<'u, O> {
    pub(crate) fn new(unit: &'u Unit, unrolling: Unrolling<'u>, observer: O) -> Self {
        let (bodies, cut_short) = Default::default();
        Unroller { unit, unrolling, observer, bodies, depth: 0, is_muted: false, cut_short }
    }

    /// The outcome of running a body, on the paths where it does not trap.
    pub(crate) fn inline(
        &mut self,
        run: &mut TermExecutor,
        callee: &Name,
        args: Vec<Term>,
        is_muted: bool,
    ) -> Option<Vec<Term>> {
        let library = &run.logic.encoder.library;
        let own = self.unit.subject.contract().filter(|own| own.name == *callee);
        let contract = own.unwrap_or_else(|| &library.definitions.contracts[callee]);
        let make = || Rc::new(body_of(self.unit, library, contract, &self.unrolling.bodies[callee]));
        let (body, outcome) = (self.bodies.entry(callee.clone()).or_insert_with(make).clone(), contract.outcome());
        let mut inner = Executor::on(run.logic, &body, run.path, args);
        let caller = (self.depth, std::mem::replace(&mut self.is_muted, is_muted));
        self.depth += 1;
        let returns = inner.run(self, &body.commands);
        (self.depth, self.is_muted) = caller;
        run.path = returns.map(|()| inner.path)?;
        Some(outcome.map(|local| inner.frame.get(local)).collect())
    }

    /// `Err` if the callee stands for its contract.
    fn call(&mut self, run: &mut TermExecutor, Call { callee, args, contract }: &Call) -> Result<Option<()>, ()> {
        let is_own = self.unit.subject.contract().is_some_and(|own| own.name == *callee);
        if !self.unrolling.bodies.contains_key(callee) || (!is_own && self.depth >= MAX_INLINING) {
            return Err(());
        }
        if is_own && self.depth > self.unrolling.rounds {
            return Ok(self.cut_short(run, contract.site));
        }
        let args = args.iter().map(|arg| run.evaluate(arg)).collect();
        let outcome = self.inline(run, callee, args, self.is_muted || !is_own || contract.site.is_none());
        Ok(outcome.map(|all| contract.unknowns.iter().zip(all).for_each(|((local, _), it)| run.frame.set(*local, it))))
    }

    fn repeat(&mut self, run: &mut TermExecutor, the_loop: &Loop) -> Option<()> {
        let mut counted = 0;
        for _ in 0..MAX_CERTAIN_ROUNDS {
            if counted > self.unrolling.rounds {
                break;
            }
            // A round of a `for` that is sure to happen does not multiply the cases.
            counted += u32::from(the_loop.counts_on.as_ref().map(|it| run.evaluate(it)) != Some(Term::TRUE));
            run.run(self, &the_loop.round)?;
        }
        self.cut_short(run, the_loop.head.site)
    }

    /// Ends a path on which the unrolling has run out.
    fn cut_short(&mut self, run: &mut TermExecutor, site: Option<NodeId>) -> Option<()> {
        let obligation = Obligation { site: site.filter(|_| !self.is_muted)?, kind: ObligationKind::Decreases };
        self.cut_short.extend(run.logic.goal(&run.path, obligation, Term::FALSE));
        None
    }
}

impl<'e, 'a, O: Observer> Strategy<Symbolic<'e, 'a>> for Unroller<'_, O> {
    fn procedure(&mut self, run: &mut TermExecutor<'_, 'e, 'a>, procedure: &Procedure) {
        for (bounds, (local, ty)) in self.unrolling.bounds.iter().cycle().zip(&procedure.inputs) {
            let is_within = lies_within(run.logic.encoder, run.frame.get(*local), ty, *bounds);
            run.logic.assume(&mut run.path, is_within);
        }
        run.run(self, &procedure.commands);
    }

    fn command(&mut self, run: &mut TermExecutor<'_, 'e, 'a>, command: &Command) -> Option<()> {
        match command {
            Command::Hint(_) => return Some(()),
            Command::Assert(_) if self.is_muted => return Some(()),
            Command::Hole(_) => return None,
            Command::Loop(the_loop) => return self.repeat(run, the_loop),
            Command::Call(call) if let Ok(flow) = self.call(run, call) => return flow,
            _ => {}
        }
        let (choices, flow) = (run.logic.out.choices.len(), run.step(self, command));
        if let (Command::Call(_), true) = (command, self.is_muted && !O::KEEPS_CHOICES) {
            run.logic.out.choices.truncate(choices);
        }
        self.observer.after(run, command, self.is_muted);
        flow
    }
}
