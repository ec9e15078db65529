//! A second solver's opinion of every query that Z3 proves in `test-data`.

use std::{
    collections::BTreeSet,
    env, fs,
    path::Path,
    sync::{Arc, Mutex},
    time::Duration,
};

use rayon::prelude::*;
use thermite_db::{Isolation, Settings, testing::ObservedHost};
use thermite_ladder::solver::{Answer, Cvc5, Outcome, Query, Solver, Strategy, Z3};
use walkdir::WalkDir;

/// A third of a nominal second.
const CVC5_BUDGET: u64 = thermite_ladder::Settings::WORK_PER_SECOND / 3;

struct Recorder {
    z3: Z3,
    proved: Arc<Mutex<BTreeSet<String>>>,
}

impl Solver for Recorder {
    fn solve(&self, query: &Query) -> Answer {
        let answer = self.z3.solve(query);
        if answer.outcome == Outcome::Unsat {
            self.proved.lock().unwrap().insert(query.text.clone());
        }
        answer
    }
}

/// Those of every `stride`th program.
fn proved_queries(stride: usize) -> BTreeSet<String> {
    let proved = Arc::<Mutex<BTreeSet<String>>>::default();
    let mut settings = Settings::default();
    settings.battery = false;
    settings.budget = Duration::from_secs(1);
    let mut observed = ObservedHost::new(settings, Recorder { z3: Z3::new().unwrap(), proved: proved.clone() });
    let files = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../test-data")).sort_by_file_name();
    let files = files.into_iter().map(Result::unwrap).filter(|it| it.path().extension().is_some_and(|it| it == "th"));
    // The cases of the gate differ from one another mostly in their contracts, and add no kind of query.
    for file in files
        .filter(|it| {
            !["gate", "inference", "prover"].iter().any(|folder| it.path().parent().unwrap().ends_with(folder))
        })
        .step_by(stride)
    {
        observed.host.set_file("case.th", fs::read(file.path()).unwrap());
        observed.check().unwrap();
    }
    proved.lock().unwrap().clone()
}

#[test]
fn a_tenth_of_the_programs() {
    assert_cvc5_parses_all_contradicts_none_and_confirms_most(10);
}

#[test]
#[ignore = "it takes minutes"]
fn all_programs() {
    assert_cvc5_parses_all_contradicts_none_and_confirms_most(1);
}

fn assert_cvc5_parses_all_contradicts_none_and_confirms_most(stride: usize) {
    let Some(cvc5) = Cvc5::find(Isolation::MEGABYTES) else {
        assert!(env::var_os("CI").is_none(), "CI needs cvc5 on PATH");
        return eprintln!("skipped: there is no cvc5 on PATH");
    };
    let is_confirmed = |text: &&String| {
        let (text, strategy) = (text.to_string(), Strategy::Cvc5);
        let query = Query { text, strategy, seed: 0, budget: CVC5_BUDGET, probes: 0, profile: false, is_quick: false };
        let outcome = cvc5.solve(&query).outcome;
        assert!(!matches!(outcome, Outcome::Sat | Outcome::Refused(_)), "cvc5 says {outcome:?} of\n{}", query.text);
        outcome == Outcome::Unsat
    };
    let queries = proved_queries(stride);
    let confirmed = queries.par_iter().filter(is_confirmed).count();
    eprintln!("cvc5 confirms {confirmed} of {} queries", queries.len());
    assert!(confirmed > 0 && confirmed * 5 >= queries.len() * 4);
}
