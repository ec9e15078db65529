//! What is repaired with no model.

use std::{num::NonZeroUsize, time::Duration};

use expect_test::expect;
use thermite_db::{
    Level, Origin, Settings, Status,
    repair::{Orders, Outcome},
};

use crate::{alone, run, scripted};

const DOUBLE: &str = "fn double(n: u16) -> u32
  req true
  ens result == 2 * n
  fx  pure
{
  let mut total: u32 = 0;
  let mut i: u16 = 0;
  while i < n
    inv true
    dec n - i
  {
    total = total + 2;
    i = i + 1;
  }
  total
}
";

#[test]
fn a_false_invariant_goes_and_a_true_one_stays_with_its_comment() {
    let source = DOUBLE.replace("inv true", "inv i <= n // Never past the end.\n    inv total == i");
    let with_crlf = alone(&source.replace('\n', "\r\n"));
    let wanted = source.replace("total == i", "total == 2 * i");
    assert_eq!(with_crlf.after(), wanted.replace('\n', "\r\n"));
}

#[test]
fn missing_clauses_wrong_measures_and_holes_in_annotations_are_mended() {
    let wanted = alone(DOUBLE).after().to_owned();
    for (from, to) in [("    inv true\n    dec n - i\n", ""), ("n - i", "i"), ("n - i", "?0"), ("inv true", "inv ?0")] {
        assert_eq!(alone(&DOUBLE.replace(from, to)).after(), wanted, "{to}");
    }
}

#[test]
fn a_recursion_gets_its_measure_and_what_it_blocked_is_proved_too() {
    let source = "fn none() -> u8 req true ens result == rest(3, 3) fx pure { 0 }
spec fn rest(at: nat, end: nat) -> int { if at >= end { 0 } else { 1 + rest(at + 1, end) } }
#[loose(reason = \"only its measure matters\")]
fn ackermann(m: u8, n: u64) -> u64 req true ens result > 0 fx pure dec n {
  if m == 0 { n.saturating_add(1) } else if n == 0 { ackermann(m - 1, 1) } else { ackermann(m - 1, ackermann(m, n - 1)) }
}";
    let repaired = run(source, Settings::default(), &Orders::default(), None);
    assert!(
        repaired.after().contains("dec end - at\n") && repaired.after().contains("dec (m, n)\n"),
        "{}",
        repaired.after()
    );
    assert_eq!(repaired.repair.items[2].previous_status, Status::Blocked);
}

#[test]
fn a_hidden_parameter_gets_a_name() {
    let source = "fn drain(n: u8) -> u8 req true ens result == n fx pure {
        let mut n = n; let mut moved: u8 = 0;
        while n > 0 inv true dec n { n = n - 1; moved = moved + 1; }
        moved }";
    expect![[r#"
        fn drain(n: u8) -> u8
          req true
          ens result == n
          fx  pure
        {
          spec let n_given = n;
          let mut n = n;
          let mut moved: u8 = 0;
          while n > 0
            inv moved + n == n_given
            dec n
          {
            n = n - 1;
            moved = moved + 1;
          }
          moved
        }"#]]
    .assert_eq(alone(source).after());
}

#[test]
fn an_item_that_had_degraded_is_raised_to_l3() {
    // True, needless, and beyond any solver.
    let source = DOUBLE.replace(
        "inv true",
        "inv i <= n && total == 2 * i\n    inv i == 0 || i * i * i + n * n * n != total * total * total",
    );
    let mut settings = Settings::default();
    settings.budget = Duration::from_millis(50);
    let repaired = run(&source, settings, &Orders::default(), None);
    let item = &repaired.repair.items[0];
    assert!(item.previous_status == Status::Degraded && item.previous_level < Level::L3, "{item:?}");
    assert_eq!((item.outcome, item.level), (Outcome::Proved, Level::L3));
}

#[test]
fn a_refuted_item_consults_nobody_even_if_its_invariants_hide_the_bug() {
    for invariant in ["inv true", "inv false"] {
        let source = DOUBLE.replace("total + 2", "total + if i == 3 { 3 } else { 2 }").replace("inv true", invariant);
        let refuted = scripted(&source, &|_| Some(DOUBLE.into()));
        let witness = refuted.repair.items[0].counterexample.as_ref().and_then(|it| it.witness.as_ref()).unwrap();
        assert_eq!((witness.origin, &*witness.values["n"]), (Origin::Input, "4"));
        assert_eq!((refuted.outcomes(), refuted.asked.len()), (vec![Outcome::Refuted], 0));
    }
}

#[test]
fn a_callees_weak_ens_is_advice_and_no_change() {
    let source = "#[loose(reason = \"a test\")]
fn smaller(a: u8, b: u8) -> u8 req true ens result <= a fx pure { if a < b { a } else { b } }
fn gap(a: u8, b: u8) -> bool req true ens result fx pure { smaller(a, b) <= b }";
    let advised = alone(source);
    assert_eq!(advised.outcomes(), [Outcome::Exhausted]);
    expect![[r#"
        [
            "add `ens result <= b` to `smaller`",
        ]
    "#]]
    .assert_debug_eq(&advised.repair.items[0].advice);
}

#[test]
fn what_no_proof_can_mend_is_said_and_consults_nobody() {
    let source = format!(
        "{}fn typed() -> u8 req true ens result == 1 fx pure {{ true }}
         fn unsaid(x: u8) -> u8 req true ens ?0 fx pure {{ x }}
         #[slag(reason = \"r\", owner = \"o\", review = \"r\")] fn trusted(x: u8) -> u8 req true ens result == x fx pure {{ x }}",
        DOUBLE.replace("result == 2 * n", "result <= 2 * n")
    );
    let left = scripted(&source, &|_| None);
    let reasons: Vec<String> =
        left.repair.items.iter().map(|it| format!("{} {}: {}", it.item, it.outcome, it.reason)).collect();
    expect![[r#"
        double exhausted: no proof can mend it: `double` is rejected: always returning `0` meets the contract of `double`: for `n = 1`, it allows `result = 2`, and also `result = 0`
        typed exhausted: no proof can mend it: `typed` is error: expected `u8`, found `bool`
        unsaid exhausted: its contract has a hole, which only its author may fill"#]].assert_eq(&reasons.join("\n"));
    assert!(left.asked.is_empty());
}

#[test]
fn a_spec_fn_that_is_too_long_to_run_on_most_inputs_is_still_guessed() {
    let source = "spec fn power(n: nat) -> nat dec n { if n == 0 { 1 } else { 7 * power(n - 1) } }
fn last_digits(n: u32) -> u64 req true ens result == power(n) % 100 fx pure {
  let mut r: u64 = 1; for i in 0..n inv true { r = r * 7 % 100; } r
}";
    assert!(alone(source).after().contains("r == power(i) % 100"));
}

#[test]
fn an_input_that_breaks_an_invariant_late_is_tried_on_the_contract() {
    let source = "fn count(n: u32) -> u32 req n <= 5000 ens result == n fx pure {
  let mut c: u32 = 0; for i in 0..n inv c == i { if i != 4321 { c = c + 1; } } c
}";
    assert_eq!(alone(source).outcomes(), [Outcome::Refuted]);
}

#[test]
fn a_loop_over_a_reader_ends_with_its_input() {
    let drain = "fn drain(input: &mut Reader) -> () req true ens unread(final(input)).len() == 0 fx alloc {
        loop { match std::next_line(input) { None => { break; } Some(_) => {} } } }";
    assert!(alone(drain).after().contains("dec unread(input).len()"));
}

#[test]
fn the_same_is_found_on_any_number_of_threads() {
    let source = include_str!("../../../test-data/repair/reverse_in_place.th");
    let [one, four] = [1, 4].map(|jobs| {
        let mut settings = Settings::default();
        settings.jobs = NonZeroUsize::new(jobs);
        let run = run(source, settings, &Orders::default(), None);
        (run.after().to_owned(), run.events)
    });
    assert_eq!(one, four);
}
