//! The runs that follow a proof catch a prover that is wrong, and blame none that is right.

use thermite_db::{FindingKind, Origin, Status, testing::ObservedHost};
use thermite_ladder::solver::{Answer, Outcome, Query, Solver};

use crate::fixture::{check, proofs_only, verdicts};

/// Proves whatever it is asked.
struct Credulous;

impl Solver for Credulous {
    fn solve(&self, _: &Query) -> Answer {
        Answer::bare(Outcome::Unsat)
    }
}

#[test]
fn a_false_proof_is_blamed_on_the_toolchain_with_its_input() {
    let false_items = [
        "fn f(x: u8) -> u8 req x < 200 ens result == x + 1 fx pure { x % 7 }",
        "fn f(xs: &[u8], i: usize) -> u8 req true ens result == xs[i] fx pure { xs[i] }",
        "fn f(n: u8) -> u8 req true ens result == n fx pure { for i in 0..n inv i * i < 1 {} n }",
        "lemma f(x: u8, y: u8) req x > 0 ens x * y == y + 1 {}",
        "#[law(commutative)] fn f(a: u8, b: u8) -> u8 req true ens result == a / 2 fx pure { a / 2 }",
    ];
    for source in false_items {
        let mut observed = ObservedHost::new(proofs_only(), Credulous);
        observed.host.set_file("main.th", source);
        let report = observed.check().unwrap().report;
        let (item, finding) = (&report.items[0], &report.items[0].findings[0]);
        assert_eq!((item.status, finding.kind), (Status::Failed, FindingKind::Toolchain), "{source}");
        let witness = finding.witness.as_ref().unwrap();
        assert!(witness.origin == Origin::Input && !witness.values.is_empty() && !report.is_buildable(), "{source}");
    }
}

#[test]
fn a_proof_from_a_false_contract_is_no_fault_of_the_toolchain() {
    let report = check(
        "lemma bad(x: u8) req true ens x > 255 {}
         fn liar(x: u8) -> u8 req true ens result == x / 2 fx pure { x }
         fn by_lemma(x: u8) -> u8 req true ens result == 9 fx pure { bad(x); x }
         fn by_callee(x: u8) -> u8 req true ens result < 128 fx pure { liar(x) }",
    );
    let expected = "bad failed L0 ensures\nliar failed L0 ensures\nby_lemma certified L3 conditional(bad)\n\
                    by_callee certified L3 conditional(liar)\n";
    assert_eq!(verdicts(&report), expected);
}
