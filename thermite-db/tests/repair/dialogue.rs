//! Honest proposers: retries, lemmas, drafts, caps and cancellation.

use std::sync::Barrier;

use thermite_db::{
    Settings,
    repair::{Orders, Outcome, Request, Role, Step, Task},
};

use crate::{run, scripted};

const SPECS: &str = "spec fn pow2(n: nat) -> nat dec n { if n == 0 { 1 } else { 2 * pow2(n - 1) } }
lemma one(n: nat) req n == 0 ens pow2(n) == 1 {}
";
const GROW: &str = "fn grow(a: u64) -> bool req true ens result == (pow2(a) != a) fx pure { true }";
const LEMMA: &str = "lemma big(n: nat) req true ens pow2(n) > n dec n { if n > 0 { big(n - 1); } }";
const NEXT: &str = "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { ?0 }";

fn proof() -> String {
    format!("{LEMMA}\n{}", GROW.replace("{ true }", "{ big(a); true }"))
}

#[test]
fn first_attempts_are_asked_at_once_and_are_told_the_goal_and_the_related_lemmas() {
    let together = Barrier::new(3);
    let proved = scripted(&format!("{SPECS}{GROW}"), &|request| {
        together.wait();
        Some(if request.attempt == 3 { proof() } else { "I cannot.".into() })
    });
    assert!(proved.after().contains("big(a);") && proved.repair.scripted && proved.repair.passed);
    for told in [GROW, "cannot prove that", "spec fn pow2", "lemma one"] {
        assert!(proved.asked[0].prompt.contains(told), "{}", proved.asked[0].prompt);
    }
}

#[test]
fn a_retry_has_the_checkers_answer_and_the_critics_advice() {
    let proved = scripted(NEXT, &|request| match request.role {
        Role::Critic => Some("RETRY: it is one too many.".into()),
        _ if request.prompt.contains("witness (input): x = 0") && request.prompt.contains("one too many") => {
            Some(NEXT.replace("?0", "x + 1"))
        }
        _ => Some(NEXT.replace("?0", "x + 2")),
    });
    assert_eq!((proved.outcomes(), proved.repair.requests), (vec![Outcome::Proved], 5));
}

#[test]
fn the_cascade_finishes_code_that_lacks_only_its_invariants() {
    let open = "fn triple(n: u8) -> u16 req true ens result == 3 * n fx pure { ?0 }";
    let code = "let mut sum: u16 = 0; for i in 0..n inv true { sum = sum + 3; } sum";
    assert!(scripted(open, &|_| Some(open.replace("?0", code))).after().contains("inv sum == 3 * i"));
}

#[test]
fn lemmas_are_challenged_first_then_proved_in_one_batch_and_their_statements_are_pinned() {
    let goal = GROW.replace("(pow2(a) != a)", "(pow2(a) != a && pow2(a) >= 2 * a)");
    let stated = |name: &str, claim: &str, proof: &str| {
        format!("lemma {name}(n: nat) req true ens {claim} dec n {{ {proof} }}\n")
    };
    let plan = |twice: &str| {
        let body = goal.replace("{ true }", "{ big(a); twice(a); true }");
        [stated("big", "pow2(n) > n", "assert true;"), stated("twice", twice, "assert true;"), body].concat()
    };
    let proved =
        scripted(&format!("{SPECS}{goal}"), &|Request { role, item, attempt, .. }| match (role, &**item, attempt) {
            (Role::Critic, ..) => Some("**Decompose** it.".into()),
            (Role::Planner, _, 1) => Some(plan("pow2(n) > 2 * n")),
            (Role::Planner, ..) => Some(plan("pow2(n) >= 2 * n")),
            (_, "big", _) => Some(LEMMA.into()),
            (_, "twice", 1) => Some(stated("twice", "pow2(n) >= 0", "")),
            (_, "twice", _) => Some(stated("twice", "pow2(n) >= 2 * n", "if n > 0 { big(n - 1); }")),
            _ => Some(goal.clone()),
        });
    let step = |event: &thermite_db::repair::Event| match &event.step {
        Step::Challenged { counterexample, .. } => {
            Some(format!("{} is false: {}", event.item, counterexample.is_some()))
        }
        Step::Asked { role, .. } => Some(format!("{role} of {}", event.item)),
        Step::Checked { holds, .. } => Some(format!("checked: {}", holds.join(" "))),
        Step::Refused { why, .. } => Some(why.clone()),
        Step::Verified { .. } => Some(format!("verified {}", event.item)),
        _ => None,
    };
    let log: Vec<String> = proved.events.iter().filter_map(step).skip_while(|it| !it.starts_with("critic")).collect();
    expect_test::expect![""].assert_eq(&log.join("\n"));
    assert!(proved.repair.passed);
}

#[test]
fn the_caps_on_attempts_and_tokens_hold_and_the_critic_may_end_it() {
    let capped = |cap: fn(&mut Orders), advice: &str| {
        let mut orders = Orders::default();
        cap(&mut orders);
        let replies = |request: &Request| {
            Some(if request.role == Role::Critic { advice.into() } else { NEXT.replace("?0", "x") })
        };
        let run = run(NEXT, Settings::default(), &orders, Some(&replies));
        assert_eq!(run.outcomes(), [Outcome::Exhausted]);
        (run.asked.len(), run.repair.items[0].reason.split(';').next().unwrap().to_owned())
    };
    assert_eq!(capped(|orders| orders.max_attempts = 6, ""), (6, "all 6 attempts are spent".into()));
    assert_eq!(capped(|orders| orders.max_attempts = 0, ""), (0, "all 0 attempts are spent".into()));
    assert_eq!(capped(|orders| orders.max_tokens = 4_000, ""), (4, "the cap of 4000 tokens is reached".into()));
    assert_eq!(capped(|_| {}, "GIVE_UP"), (4, "the critic advised giving up".into()));
}

#[test]
fn a_cancelled_repair_proves_nothing() {
    let orders = Orders::default();
    let replies = |request: &Request| {
        if request.item == "next" {
            orders.cancel.cancel();
        }
        Some(if request.item == "next" { NEXT.replace("?0", "x + 1") } else { proof() })
    };
    let cancelled = run(&format!("{SPECS}{GROW}\n{NEXT}"), Settings::default(), &orders, Some(&replies));
    assert!(cancelled.repair.cancelled && cancelled.outcomes() == [Outcome::Cancelled; 2]);
}

#[test]
fn a_draft_must_pass_the_batterys_first_steps_and_is_then_pinned() {
    let mut orders = Orders::default();
    orders.task = Some(Task::new("the number after x"));
    let replies = |request: &Request| {
        Some(match (request.role, request.attempt) {
            (Role::Planner, 1) => NEXT.replace("result == x + 1", "result >= 0"),
            (Role::Planner, 2) => NEXT.replace("x < 255", "x < 0"),
            (Role::Planner, 3) => NEXT.replace("pure", "diverge"),
            (Role::Planner, _) => NEXT.replace("?0", "77"),
            (_, 1) => NEXT.replace("x + 1", "x").replace("?0", "x"),
            _ => NEXT.replace("?0", "x + 1"),
        })
    };
    let solved = run(SPECS, Settings::default(), &orders, Some(&replies));
    expect_test::expect![[r#"
        the battery rejects `next`: `ens` follows from `req` and the types alone, so any body would satisfy it
        the battery rejects `next`: no input satisfies `req`, so anything would follow: `x < 0` is false for all values of the parameters' types
        the draft gives `next` the effect `diverge`, with which a body need not return
        the proposal changes the contract of `next`, which is pinned"#]].assert_eq(&solved.refusals().join("\n"));
    assert!(solved.repair.drafted.as_ref().unwrap().contains("?0") && solved.after().ends_with("  x + 1\n}\n"));
    assert!(solved.asked[0].prompt.contains("the number after x") && solved.after().starts_with(SPECS));
}
