//! Generated programs: nothing that is proved of one fails when it runs.

use std::collections::BTreeSet;

use thermite_ladder::{
    ObligationKind, Value,
    ir::{NodeId, Unit},
    solver::Solver,
    testing::Execution,
};

use crate::{
    bench::{self, Bench, Item, Unproved, WithoutModels},
    draft::{Draft, SUBJECT},
    generate, seeds, with_deep_stack,
};

pub const CASES: u64 = 100;
/// How many inputs the clauses are fitted to, and how many more a proof is then tested on.
const FITTING_INPUTS: usize = 30;
const TESTING_INPUTS: usize = 60;
/// A near miss holds on this many runs.
const FEW_RUNS: usize = 2;
const DENIED_RUNS: usize = 2;
/// How often the clauses that are not proved are struck out, in the hope of a whole proof.
const RETRIES: usize = 2;

#[test]
fn no_proved_obligation_of_a_generated_program_fails() {
    with_deep_stack(|| {
        let mut trials = Trials::new(&|unit, solver| Some(bench::unproved(unit, solver)));
        let cases = seeds(CASES);
        cases.clone().for_each(|seed| trials.try_case(seed).unwrap_or_else(|report| panic!("{report}")));
        let (tally, count) = (&trials.tally, cases.count());
        println!("{count} cases: {tally:?}");
        assert!(tally.proved >= count / 8, "too few programs are proved: {tally:?}");
        assert!(tally.refuted >= count / 2, "too few programs are refuted: {tally:?}");
        assert!(tally.false_obligations >= count, "too few obligations are false: {tally:?}");
    });
}

#[test]
fn the_library_of_the_generated_programs_is_proved() {
    with_deep_stack(|| {
        let (mut bench, library) = (Bench::new(), generate::library());
        bench.set("library.th", &library);
        let declarations = library.lines().filter_map(|line| line.strip_prefix("fn ").or(line.strip_prefix("lemma ")));
        for name in declarations.map(|rest| rest.split(['(', '<']).next().unwrap()) {
            let item = bench.valid_item(name, "");
            assert_eq!(bench::unproved(&item.unit, &bench.z3), Unproved::new(), "{name}");
        }
    });
}

#[derive(Debug, Default)]
pub struct Tally {
    programs: usize,
    /// Those with every obligation proved, and at least one run.
    proved: usize,
    /// Those with an obligation that a run breaks.
    refuted: usize,
    /// Each was put to the prover.
    pub false_obligations: usize,
    runs: usize,
}

/// `None` passes over a program.
pub type Prover<'p> = &'p dyn Fn(&Unit, &dyn Solver) -> Option<Unproved>;

pub struct Trials<'p> {
    bench: Bench,
    prover: Prover<'p>,
    pub tally: Tally,
}

impl<'p> Trials<'p> {
    pub fn new(prover: Prover<'p>) -> Trials<'p> {
        let mut bench = Bench::new();
        bench.set("library.th", &generate::library());
        Trials { bench, prover, tally: Tally::default() }
    }

    /// Fits a draft's clauses to its runs in one of three ways. An error describes an unsound proof.
    pub fn try_case(&mut self, seed: u64) -> Result<(), String> {
        let mut draft = generate::draft(seed);
        let item = self.lower(&draft);
        let mut inputs = item.inputs(seed, FITTING_INPUTS);
        let runs = item.run(&inputs);
        inputs.extend(item.inputs(!seed, TESTING_INPUTS));
        let mut finished: Vec<&Execution> = runs.iter().filter(|run| run.outcome.is_some()).collect();
        finished.retain(|run| run.args.iter().all(is_short));
        match seed % 3 {
            0 => {
                draft.strike(&item.unit, &broken_sites(&runs, |_| true));
                return self.prove_what_can_be(seed, draft, &inputs);
            }
            1 => draft.strike(&item.unit, &broken_sites(runs.iter().take(FEW_RUNS), |_| true)),
            _ => {
                finished.iter().take(1).for_each(|run| draft.pin(&item.unit, run));
                draft.strike(&item.unit, &broken_sites(&runs, |kind| kind != ObligationKind::Ensures));
            }
        }
        if item.unit.cycle.is_empty() {
            finished.iter().rev().take(DENIED_RUNS).for_each(|run| draft.deny(&item.unit, run));
        }
        self.judge(seed, &draft, &inputs).map(drop)
    }

    fn prove_what_can_be(&mut self, seed: u64, mut draft: Draft, inputs: &[Vec<Value>]) -> Result<(), String> {
        for _ in 0..=RETRIES {
            let (before, (item, unproved)) = (draft.source(), self.judge(seed, &draft, inputs)?);
            draft.strike(&item.unit, &unproved.iter().map(|obligation| obligation.site).collect());
            if draft.source() == before {
                break;
            }
        }
        Ok(())
    }

    fn judge(&mut self, seed: u64, draft: &Draft, inputs: &[Vec<Value>]) -> Result<(Item, Unproved), String> {
        let item = self.lower(draft);
        let Some(unproved) = (self.prover)(&item.unit, &WithoutModels(&self.bench.z3)) else {
            return Ok((item, Unproved::new()));
        };
        let runs = item.run(inputs);
        if let Some(contradiction) = item.contradiction(&unproved, &runs) {
            return Err(format!("SOUNDNESS_SEED={seed}\n{}\n{contradiction}", draft.source()));
        }
        let refuted: BTreeSet<_> = runs.iter().flat_map(|run| item.refuted_by(run)).collect();
        self.tally.programs += 1;
        self.tally.proved += usize::from(unproved.is_empty() && !runs.is_empty());
        self.tally.refuted += usize::from(!refuted.is_empty());
        self.tally.false_obligations += refuted.len();
        self.tally.runs += runs.len();
        Ok((item, unproved))
    }

    fn lower(&mut self, draft: &Draft) -> Item {
        let source = draft.source();
        self.bench.set("main.th", &source);
        self.bench.valid_item(SUBJECT, &source)
    }
}

fn broken_sites<'r>(
    runs: impl IntoIterator<Item = &'r Execution>,
    is_wanted: impl Fn(ObligationKind) -> bool,
) -> BTreeSet<NodeId> {
    let broken = runs.into_iter().flat_map(|run| &run.breaches).map(|breach| breach.obligation);
    broken.filter(|obligation| is_wanted(obligation.kind)).map(|obligation| obligation.site).collect()
}

/// Whether a value is worth writing into a clause.
fn is_short(value: &Value) -> bool {
    match value {
        Value::Bool(_) | Value::Int(_) => true,
        Value::Data(_, parts) | Value::Seq(parts) => parts.len() <= 4 && parts.iter().all(is_short),
        Value::Map(entries) => entries.len() <= 4,
    }
}
