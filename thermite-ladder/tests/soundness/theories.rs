//! Generated specs: what is proved of a closed term is what the interpreter computes, equal arguments give equal
//! results, no set of spec fns proves `false`, and a proved law holds.

mod grammar;

use fastrand::Rng;
use thermite_db::{FindingKind, Status};
use thermite_ladder::{
    ObligationKind, Value,
    ir::Int,
    testing::{evaluated, value_of},
};

use self::grammar::Theory;
use crate::{
    bench::{self, Bench, WithoutModels},
    seeds, with_deep_stack,
};

const CASES: u64 = 75;
const CLAIMS_OF_EACH_SORT: usize = 3;

#[derive(Debug, Default)]
struct Tally {
    evaluated: usize,
    /// The claims that leaned on a spec fn with a hole or with no proof of termination.
    blocked: usize,
    /// The false claims that were put to the prover.
    refused: usize,
    /// The closed terms whose value was proved.
    computed: usize,
    unspecified: usize,
}

struct Case<'a> {
    bench: &'a mut Bench,
    tally: &'a mut Tally,
    theory: Theory,
    seed: u64,
}

impl Case<'_> {
    /// `None` if the lemma is blocked.
    fn proves(&mut self, params: &str, requires: &str, ensures: &str) -> Option<bool> {
        self.bench.set("claim.th", &format!("lemma claim({params}) req {requires} ens {ensures} {{}}"));
        let Some(item) = self.bench.item("claim") else {
            self.assert_well_formed();
            self.tally.blocked += 1;
            return None;
        };
        Some(bench::unproved(&item.unit, &WithoutModels(&self.bench.z3)).is_empty())
    }

    fn assert_well_formed(&self) {
        let report = self.bench.host.snapshot().check().unwrap();
        let faulty = report.items.iter().filter(|item| item.status == Status::Error).flat_map(|item| &item.findings);
        let faults: Vec<_> = faulty
            .filter(|it| it.kind != FindingKind::Termination)
            .map(|it| format!("{}: {:?}", it.message, it.location))
            .collect();
        assert!(faults.is_empty(), "SOUNDNESS_SEED={}\n{}", self.seed, faults.join("\n"));
    }

    fn refuse(&mut self, params: &str, requires: &str, ensures: &str) {
        let Some(is_proved) = self.proves(params, requires, ensures) else { return };
        let Case { seed, theory: Theory { source, .. }, .. } = self;
        assert!(!is_proved, "SOUNDNESS_SEED={seed}\n{source}\nis proved: ({params}) req {requires} ens {ensures}");
        self.tally.refused += 1;
    }

    fn compare_with_the_interpreter(&mut self, term: &str) {
        self.bench.set("claim.th", &format!("spec fn term() -> int {{ {term} }}"));
        let Some(item) = self.bench.item("term") else { return self.assert_well_formed() };
        let Some(Value::Int(value)) = value_of(&item.unit) else {
            self.tally.unspecified += 1;
            return;
        };
        let by_the_prover = evaluated(&item.unit);
        assert!(
            by_the_prover.as_ref().is_none_or(|it| *it == Value::Int(value.clone())),
            "SOUNDNESS_SEED={}: {term}",
            self.seed
        );
        self.tally.evaluated += usize::from(by_the_prover.is_some());
        self.refuse("", "true", &format!("{term} != {value}"));
        self.tally.computed += usize::from(self.proves("", "true", &format!("{term} == {value}")) == Some(true));
    }

    fn try_claims(&mut self) {
        let term = self.theory.term();
        self.compare_with_the_interpreter(&term);
        let [one, other] = self.theory.equal_calls();
        self.refuse("c: bool", "c", &format!("{one} != {other}"));
        // Every term has some value, even where nothing says which.
        let call = self.theory.call();
        self.refuse("k: int", &format!("{call} == k"), "false");
    }
}

#[test]
fn nothing_false_is_proved_of_generated_spec_fns() {
    with_deep_stack(|| {
        let (mut bench, mut tally, cases) = (Bench::new(), Tally::default(), seeds(CASES));
        bench.set("library.th", include_str!("theories/library.th"));
        for seed in cases.clone() {
            let theory = Theory::new(seed);
            bench.set("theory.th", &theory.source);
            let mut case = Case { bench: &mut bench, tally: &mut tally, theory, seed };
            (0..CLAIMS_OF_EACH_SORT).for_each(|_| case.try_claims());
        }
        let count = cases.count();
        println!("{count} cases: {tally:?}");
        assert!(
            tally.refused >= 3 * count && tally.computed.min(tally.evaluated) >= count,
            "too few claims are decided: {tally:?}"
        );
        assert!(tally.blocked >= count / 10 && tally.unspecified >= count / 20, "too few are ill behaved: {tally:?}");
    });
}

/// The arguments that `req` admits are few enough to list.
const DOMAIN: usize = 4;

type Table = [[usize; DOMAIN]; DOMAIN];
type HoldsAt = fn(&Table, [usize; 3]) -> bool;

const LAWS: [(&str, HoldsAt); 4] = [
    ("commutative", |f, [a, b, _]| f[a][b] == f[b][a]),
    ("associative", |f, [a, b, c]| f[f[a][b]][c] == f[a][f[b][c]]),
    ("idempotent", |f, [a, ..]| f[a][a] == a),
    ("monotonic", |f, [a, b, c]| a > b || (f[a][c] <= f[b][c] && f[c][a] <= f[c][b])),
];

fn operation(random: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return ["a", "b", "a", "b", "(1 as u8)", "(3 as u8)"][random.usize(..6)].into();
    }
    let forms = [
        "?.min(?)",
        "?.max(?)",
        "(? & ?)",
        "(? | ?)",
        "(? ^ ?)",
        "((? + ?) % 4)",
        "((? * ?) % 4)",
        "?.saturating_sub(?)",
        "(if ? < ? { a } else { b })",
        "(match (?, ?) { (0, x) | (x, 0) => x, (x, y) => x.max(y) })",
    ];
    let pieces: Vec<&str> = forms[random.usize(..forms.len())].split('?').collect();
    let [left, right] = [(); 2].map(|()| {
        let below = random.u32(..depth);
        operation(random, below)
    });
    format!("{}{left}{}{right}{}", pieces[0], pieces[1], pieces[2])
}

#[test]
fn a_law_that_is_proved_of_a_generated_fn_holds() {
    with_deep_stack(|| {
        let (mut bench, mut proved, mut false_laws, cases) = (Bench::new(), 0, 0, seeds(CASES / 3));
        let pairs: Vec<_> =
            (0..DOMAIN * DOMAIN).map(|it| vec![Value::int(it / DOMAIN), Value::int(it % DOMAIN)]).collect();
        for (seed, (law, holds)) in cases.clone().flat_map(|seed| LAWS.map(|law| (seed, law))) {
            let body = operation(&mut Rng::with_seed(seed), 2);
            let source = format!(
                "#[law({law})] fn f(a: u8, b: u8) -> u8 req a < {DOMAIN} && b < {DOMAIN} ens result < {DOMAIN} fx pure {{ {body} }}"
            );
            bench.set("main.th", &source);
            let (item, mut table) = (bench.valid_item("f", &source), Table::default());
            let results = item.run(&pairs).into_iter().map(|run| run.outcome.unwrap().remove(0));
            for (cell, result) in table.iter_mut().flatten().zip(results) {
                *cell = (0..DOMAIN).find(|it| result == Value::Int(Int::from(*it))).unwrap();
            }
            let is_true = (0..DOMAIN.pow(3)).all(|it| holds(&table, [0, 1, 2].map(|at| it / DOMAIN.pow(at) % DOMAIN)));
            let unproved = bench::unproved(&item.unit, &WithoutModels(&bench.z3));
            let is_proved = unproved.iter().all(|obligation| obligation.kind != ObligationKind::Law);
            assert!(is_true || !is_proved, "SOUNDNESS_SEED={seed}\n{source}");
            proved += usize::from(is_proved);
            false_laws += usize::from(!is_true);
        }
        assert!(proved.min(false_laws) >= cases.count() / 2, "{proved} laws are proved, and {false_laws} are false");
    });
}
