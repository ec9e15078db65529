//! Inputs that satisfy `req`: seeded ones if any will do, and else the solver's.

use super::{CounterexampleSearch, Found, REPLAY_STEPS, SIZES};
use crate::{
    interp::{Trial, World, sample::Sampler},
    ir::{Entry, Unit, Value},
    search::variant::truth,
    search::{
        bounds::Bounds,
        unroll::{Unrolling, unroll},
    },
    verify::{
        encode::Encoder,
        symbolic::{Goal, Goals},
    },
};

const TRIES: usize = 150;
const LONG_TRIES: usize = 16;
const ADMISSION_STEPS: u64 = 20_000;

impl CounterexampleSearch<'_> {
    /// Arguments that satisfy `req` and `is_wanted`, which `bounds` tells the solver of.
    pub(crate) fn admitted_input(&self, bounds: Option<Bounds>, is_wanted: &dyn Fn(&[Value]) -> bool) -> Option<Trial> {
        let contract = self.unit.subject.contract()?;
        let accept = |args: &[Value], steps| {
            let world = World { definitions: self.definitions, bodies: self.bodies, watched: None, steps };
            (is_wanted(args) && world.admits(contract, args))
                .then(|| Trial { args: args.to_vec(), choices: Vec::new() })
        };
        let mut sampler = Sampler::new(self.definitions, self.session.settings.seed.into());
        contract.requires.iter().for_each(|requirement| sampler.learn_literals(requirement));
        let mut seeded = |tries, steps| {
            let mut inputs = (0..tries).map_while(|_| sampler.values(contract.params.iter().map(|param| &param.ty)));
            let found = inputs.find_map(|args| accept(&args, steps));
            sampler.lengthen();
            found
        };
        seeded(TRIES, ADMISSION_STEPS).or_else(|| seeded(LONG_TRIES, REPLAY_STEPS / 4)).or_else(|| {
            let unit = self.unit.with_no_body(contract.ensuring(truth(false)));
            let (mut encoder, goals, ends) = self.ways_to_return(&unit, 0, bounds)?;
            self.ask_for_model(&mut encoder, &goals, &ends, SIZES[1..].to_vec(), |trial| {
                accept(&trial.args, REPLAY_STEPS)
            })
        })
    }

    /// An input on which the subject returns, with what its callees give.
    pub(crate) fn returning_input(&self) -> Option<Trial> {
        let returns = |trial: &Trial| {
            self.run(Entry::Subject, Some(&Default::default()), trial, REPLAY_STEPS).outcome.map(|_| trial.clone())
        };
        self.admitted_input(None, &|_| true).as_ref().and_then(returns).or_else(|| {
            let unit = self.never_right()?;
            let (mut encoder, goals, ends) = self.ways_to_return(&unit, 3, None)?;
            self.ask_for_model(&mut encoder, &goals, &ends, SIZES[1..4].to_vec(), returns)
        })
    }

    /// Whether the solver finds the subject a way to return with so few rounds and such short sequences.
    pub(crate) fn may_return_within(&self, rounds: u32, length: u32) -> bool {
        self.never_right().is_some_and(|unit| {
            self.ways_to_return(&unit, rounds, None).is_some_and(|(mut encoder, goals, ends)| {
                matches!(
                    self.ask_once(&mut encoder, &goals, &ends, length, Default::default(), &mut |trial| Some(
                        trial.clone()
                    )),
                    Found::Trial(_)
                )
            })
        })
    }

    fn never_right(&self) -> Option<Unit> {
        let (contract, body) = self.unit.subject.contract().zip(self.unit.subject.body())?;
        Some(self.unit.with(contract.ensuring(truth(false)), body.clone()))
    }

    /// For a unit with `ens false`, whose goals therefore fail wherever it returns.
    fn ways_to_return<'u>(
        &'u self,
        unit: &'u Unit,
        rounds: u32,
        bounds: Option<Bounds>,
    ) -> Option<(Encoder<'u>, Goals, Vec<Goal>)> {
        let mut encoder = Encoder::new(unit, &unit.definitions);
        let (goals, _) = unroll(&mut encoder, unit, Unrolling { rounds, bodies: self.bodies, bounds })?;
        let ends = goals
            .goals
            .iter()
            .copied()
            .filter(|goal| goal.obligation.kind == crate::ir::ObligationKind::Ensures)
            .collect();
        Some((encoder, goals, ends))
    }
}
