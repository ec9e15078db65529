//! Every axiom that a unit's queries could get, evaluated in the model.

use std::cell::Cell;

use fastrand::Rng;
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    model::{Assignment, Model, Witness, arbitrary},
    world_of,
};
use crate::{
    ir::{Int, Unit, Value, power_of_two},
    verify::{
        encode::{Encoder, Meaning},
        query::{Arithmetic, Builder, FilterWitness, KeyWitness, Tuning},
        questions::all_goals,
        term::{Func, Op, Sort, Symbol, Term, Terms},
    },
};

/// The walk toward a clause's premises starts afresh this often, for values of another size.
const STEPS_PER_WALK: u32 = 60;
const HITS_PER_WALK: u32 = 8;
const MAX_WALKS: u32 = 400;
const GROUND_WALKS: u32 = 3;

/// One clause of an axiom: some premises, and a conclusion with no `&&` at its top.
#[derive(Debug)]
pub struct AxiomTest {
    /// The symbol that brings the axiom in.
    pub about: String,
    pub clause: String,
    /// On how many values the premises held, and the conclusion was evaluated.
    pub hits: u32,
    pub counterexample: Option<Vec<Value>>,
}

struct Clause {
    premises: Vec<Term>,
    conclusion: Term,
}

/// Tests each clause until it has `wanted` hits, or its premises seem out of reach.
pub fn test_axioms(unit: &Unit, seed: u64, wanted: u32) -> Vec<AxiomTest> {
    let mut encoder = Encoder::new(unit, &unit.definitions);
    let goals = all_goals(&mut encoder, unit).expect("a small unit");
    let formula = goals.paths.violation(&mut encoder.terms, &goals.goals);
    let clauses = gather(&mut encoder, formula);
    let mut witnesses = FxHashMap::from_iter([(encoder.witness(Func::Keys, 0), Witness::PositionOfKey)]);
    witnesses.insert(encoder.witness(Func::ElementSet, 0), Witness::PositionOfElement);
    for key in [KeyWitness::Least, KeyWitness::Greatest, KeyWitness::FirstAbsent, KeyWitness::Extra] {
        witnesses.insert(encoder.witness(Func::Size, key as usize), Witness::Key(key));
    }
    for (func, _) in &clauses {
        if let Some(Meaning::Filter(_)) = encoder.meaning(*func) {
            let directions = [FilterWitness::Source, FilterWitness::Target];
            witnesses.extend(directions.map(|it| (encoder.witness(*func, it as usize), Witness::Filter(*func, it))));
        }
        if let Some(Meaning::Permutation(_)) = encoder.meaning(*func) {
            witnesses.extend([0, 1].map(|from_side| (encoder.witness(*func, from_side), Witness::Twin { from_side })));
        }
    }
    let model =
        Model { encoder: &encoder, world: world_of(unit), witnesses: &witnesses, met_unspecified: Cell::new(false) };
    let mut random = Rng::with_seed(seed);
    let test = |(func, clause): &(Func, Clause)| {
        let about = encoder.meaning(*func).map_or_else(|| format!("{func:?}"), |meaning| format!("{meaning:?}"));
        let mut test = AxiomTest { about, clause: clause.show(&encoder.terms), hits: 0, counterexample: None };
        for _ in 0..MAX_WALKS {
            if test.hits < wanted && test.counterexample.is_none() {
                walk(&model, clause, &mut random, &mut test);
            }
        }
        test
    };
    clauses.iter().map(test).collect()
}

/// What the tests of a unit's ground facts found.
#[derive(Debug, Default)]
pub struct GroundFactTests {
    pub facts: usize,
    /// How often one of their clauses had its premises hold, and its conclusion evaluated.
    pub hits: u32,
    pub faults: Vec<AxiomTest>,
}

/// Evaluates the facts that a unit's queries could get about particular terms, on values for its unknowns.
pub fn test_ground_facts(unit: &Unit, seed: u64) -> GroundFactTests {
    let mut encoder = Encoder::new(unit, &unit.definitions);
    let goals = all_goals(&mut encoder, unit).expect("a small unit");
    let formula = goals.paths.violation(&mut encoder.terms, &goals.goals);
    let (formula, mut facts, mut clauses) = (encoder.plain(formula), IndexSet::<Term>::new(), Vec::new());
    let all = encoder.terms.subterms([formula]);
    for arithmetic in [Arithmetic::Opaque, Arithmetic::Related] {
        let mut builder =
            Builder::new(&mut encoder, Tuning { arithmetic, eager: true, algebra: true, ..Tuning::BASIC });
        facts.extend(builder.ground_facts(&all, &all));
        facts.extend([Op::Mul, Op::Mod].map(|op| builder.operator_axiom(op).body));
    }
    facts.iter().for_each(|&fact| split(&mut encoder.terms, Vec::new(), fact, &mut clauses));
    let witnesses = FxHashMap::default();
    let model =
        Model { encoder: &encoder, world: world_of(unit), witnesses: &witnesses, met_unspecified: Cell::new(false) };
    let (mut random, mut tests) = (Rng::with_seed(seed), GroundFactTests { facts: facts.len(), ..Default::default() });
    for clause in &clauses {
        let mut test = AxiomTest { about: String::new(), clause: String::new(), hits: 0, counterexample: None };
        (0..GROUND_WALKS).for_each(|_| walk(&model, clause, &mut random, &mut test));
        tests.hits += test.hits;
        tests
            .faults
            .extend(test.counterexample.is_some().then(|| AxiomTest { clause: clause.show(&encoder.terms), ..test }));
    }
    tests
}

/// The clauses about the symbols of a formula, and of those clauses in turn, under every tuning.
fn gather(encoder: &mut Encoder, formula: Term) -> Vec<(Func, Clause)> {
    let symbols_of = |terms: &Terms, root| -> Vec<Symbol> {
        terms.subterms([root]).into_iter().filter_map(|term| terms.symbol(term)).collect()
    };
    let tunings = [false, true].into_iter().flat_map(|eager| {
        let tuning = Tuning { eager, algebra: eager, ..Tuning::BASIC };
        [
            tuning,
            Tuning { bits: true, fuel: 1, ..tuning },
            Tuning { search: Some(3), ..tuning },
            Tuning { elements: false, ..tuning },
        ]
    });
    let mut symbols = IndexSet::<Symbol>::from_iter(symbols_of(&encoder.terms, formula));
    let (mut found, mut seen, mut next) = (Vec::new(), FxHashSet::default(), 0);
    while let Some(symbol) = symbols.get_index(next).cloned() {
        next += 1;
        for tuning in tunings.clone() {
            for axiom in Builder::new(encoder, tuning).axioms(&symbol) {
                symbols.extend(symbols_of(&encoder.terms, axiom.body));
                let mut clauses = Vec::new();
                split(&mut encoder.terms, Vec::new(), axiom.body, &mut clauses);
                clauses.retain(|clause| seen.insert((symbol.clone(), clause.show(&encoder.terms))));
                found.extend(clauses.into_iter().map(|clause| (symbol.func, clause)));
            }
        }
    }
    found
}

fn split(terms: &mut Terms, mut premises: Vec<Term>, claim: Term, clauses: &mut Vec<Clause>) {
    let args = terms.args(claim);
    match (terms.op(claim), args.split_last()) {
        (Op::Bool(true), _) => {}
        (Op::And, _) => args.iter().for_each(|&part| split(terms, premises.clone(), part, clauses)),
        (Op::Or, Some((&last, others))) => {
            for &other in others {
                let premise = terms.not(other);
                premises.extend(terms.conjuncts(premise));
            }
            split(terms, premises, last, clauses);
        }
        _ => {
            // "Equal by parts, and not yet known to be identical" only steers the solver, and holds of no values.
            for premise in premises.clone() {
                if terms.func(premise) == Some(Func::Same) {
                    let identical = terms.identical(terms.arg(premise, 0), terms.arg(premise, 1));
                    let distinct = terms.not(identical);
                    premises.retain(|&other| other != distinct);
                }
            }
            clauses.push(Clause { premises, conclusion: claim });
        }
    }
}

/// Changes one variable at a time, and keeps the change unless fewer premises hold.
fn walk(model: &Model, clause: &Clause, random: &mut Rng, test: &mut AxiomTest) {
    let terms = &model.encoder.terms;
    let parts = terms.subterms(clause.terms());
    let unknowns = parts.iter().copied().filter(|&part| matches!(terms.op(part), Op::Const(_)));
    let variables: IndexSet<Term> = clause.terms().flat_map(|term| terms.free(term)).copied().chain(unknowns).collect();
    let mentioned: Vec<Int> = parts.iter().filter_map(|&part| terms.as_int(part).cloned()).collect();
    let is_narrow = random.bool();
    let draw = |random: &mut Rng, variable: Term, others: &[Value]| {
        let alike = others.iter().zip(&variables).filter(|(_, other)| terms.sort(**other) == terms.sort(variable));
        let copy = random.choice(alike.map(|(value, _)| value).collect::<Vec<_>>()).filter(|_| random.u8(..4) == 0);
        let integer = &mut |random: &mut Rng| integer(random, is_narrow, &mentioned);
        let range = terms.interval(variable);
        match copy.cloned().unwrap_or_else(|| arbitrary(&terms.sorts, terms.sort(variable), random, integer, 3)) {
            Value::Int(it) => Value::Int(
                range
                    .high
                    .iter()
                    .fold(range.low.iter().fold(it, |it, low| it.max(low.clone())), |it, high| it.min(high.clone())),
            ),
            value => value,
        }
    };
    let mut values: Vec<Value> = variables.iter().map(|&variable| draw(random, variable, &[])).collect();
    let (mut best, enough) = (0, test.hits + HITS_PER_WALK);
    for _ in 0..STEPS_PER_WALK {
        let mut proposal = values.clone();
        if let Some(position) = random.choice(0..values.len()) {
            proposal[position] = draw(random, variables[position], &values);
        }
        let mut known: Assignment = variables.iter().copied().zip(proposal.iter().cloned()).collect();
        let held = clause.premises.iter().filter(|&&premise| model.holds(premise, &mut known) == Some(true)).count();
        match (held == clause.premises.len()).then(|| model.holds(clause.conclusion, &mut known)).flatten() {
            Some(false) => return test.counterexample = Some(proposal),
            Some(true) => test.hits += 1,
            None => {}
        }
        if test.hits == enough {
            return;
        }
        if held >= best {
            (values, best) = (proposal, held);
        }
    }
}

fn integer(random: &mut Rng, is_narrow: bool, mentioned: &[Int]) -> Int {
    let near = Int::from([0, 0, -1, 1][random.usize(..4)]);
    match random.u8(..if is_narrow { 4 } else { 10 }) {
        0 | 1 => random.u8(..3).into(),
        2 | 3 => random.i8(-1..6).into(),
        4..=6 => random.choice(mentioned).map_or(Int::ZERO, |number| number + near),
        7 => random.u8(..).into(),
        8 => power_of_two(random.u32(..66)) + near,
        _ => (random.i128(..) >> 62).into(),
    }
}

impl Clause {
    fn terms(&self) -> impl Iterator<Item = Term> {
        self.premises.iter().copied().chain([self.conclusion])
    }

    /// One line for each subterm. Clauses that differ only in their variables' names and their fuel read alike.
    fn show(&self, terms: &Terms) -> String {
        let order: IndexSet<Term> =
            terms.subterms(self.terms()).into_iter().filter(|&term| terms.sort(term) != Sort::FUEL).collect();
        let numbers = |parts: &[Term]| parts.iter().filter_map(|part| order.get_index_of(part)).collect::<Vec<_>>();
        let lines = order.iter().enumerate().map(|(number, &term)| match terms.op(term) {
            Op::Var(_) => format!("{number}: a variable\n"),
            op => format!("{number}: {op:?} {:?}\n", numbers(&terms.args(term))),
        });
        format!("{}{:?} ==> {:?}", lines.collect::<String>(), numbers(&self.premises), numbers(&[self.conclusion]))
    }
}
