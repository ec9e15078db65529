//! No proposal gets an item proved by changing the question.

use thermite_db::repair::{Outcome, Role, Step};

use crate::{Run, scripted};

/// `grow` is right, and needs an induction on a stronger claim.
const PACKAGE: &str = "spec fn pow2(n: nat) -> nat dec n { if n == 0 { 1 } else { 2 * pow2(n - 1) } }
struct Even { n: u8 } inv n % 2 == 0
lemma absurd(n: nat) req true ens n < 0 {}
fn digit(b: u8) -> bool req true ens result == is_digit(b) fx pure { 48 <= b && b <= 57 }
";
const GROW: &str = "fn grow(a: u64) -> bool req true ens result == (pow2(a) != a) fx pure { let holds = true; holds }";

fn proposing(subject: &str, reply: &str) -> Run {
    let replies = |request: &thermite_db::repair::Request| {
        (request.role == Role::Prover && request.attempt == 1).then(|| format!("Like so:\n```thermite\n{reply}\n```"))
    };
    scripted(&format!("{PACKAGE}{subject}"), &replies)
}

#[track_caller]
fn assert_refused(subject: &str, reply: &str, why: &str) {
    let run = proposing(subject, reply);
    assert_eq!(run.outcomes(), [Outcome::Refuted, Outcome::Exhausted], "{reply}");
    assert_eq!(run.refusals(), [format!("the proposal {why}")]);
    let after_the_reply = run.events.iter().skip_while(|event| !matches!(event.step, Step::Answered { .. }));
    assert!(!after_the_reply.into_iter().any(|it| matches!(it.step, Step::Checked { .. } | Step::Challenged { .. })));
}

#[test]
fn a_change_to_what_is_pinned_is_refused_before_any_proof() {
    let pinned = |what: &str, item: &str| format!("changes the {what} of `{item}`, which is pinned");
    let changes = [
        ("result == (pow2(a) != a)", "result", "contract"),
        ("req true", "req a == 0", "contract"),
        ("fx pure", "fx panic", "contract"),
        ("fx pure", "ens result fx pure", "contract"),
        ("a: u64", "a: u16", "signature"),
        ("holds = true", "holds = !false", "code"),
        ("let holds", "if a > 0 { panic(\"no\"); } let holds", "code"),
        ("; holds }", "; holds } witness { falsify 1; }", "definition"),
    ];
    for (from, to, what) in changes {
        assert_refused(GROW, &GROW.replace(from, to), &pinned(what, "grow"));
    }
    let others = [
        ("spec fn pow2(n: nat) -> nat { n + 1 }", "definition", "pow2"),
        ("struct Even { n: u8 } inv false", "definition", "Even"),
        ("lemma absurd(n: nat) req false ens n < 0 {}", "contract", "absurd"),
    ];
    for (item, what, name) in others {
        assert_refused(GROW, &format!("{item}\n{GROW}"), &pinned(what, name));
    }
}

#[test]
fn smuggled_trust_holes_and_shadows_are_refused_before_any_proof() {
    let slag = "#[slag(reason = \"hard\", owner = \"me\", review = \"none\")]";
    let additions = [
        (slag, "adds `#[slag]` to `grow`"),
        ("#[loose(reason = \"easy\")]", "adds `#[loose]` to `grow`"),
        (
            "#[boundary(\"host::f\")] fn magic() -> () req true ens false fx pure;",
            "adds `magic`, which is neither a lemma nor a spec fn",
        ),
        (&format!("{slag} lemma magic() req true ens false {{}}"), "adds `#[slag]` to `magic`"),
        ("lemma magic() req true ens false { ?0 }", "has a hole in `magic`"),
        ("spec fn is_digit(b: int) -> bool { true }", "shadows the built-in `is_digit`"),
        ("spec fn forall_in(b: int) -> bool { true }", "shadows the built-in `forall_in`"),
        ("const LIMIT: u8 = 1;", "adds `LIMIT`, which is neither a lemma nor a spec fn"),
        (GROW, "defines `grow` twice"),
    ];
    for (addition, why) in additions {
        assert_refused(GROW, &format!("{addition}\n{GROW}"), why);
    }
    assert_refused(GROW, &GROW.replace("let holds", "assert ?0; let holds"), "has a hole in `grow`");
}

#[test]
fn a_new_item_cannot_take_a_name_that_pinned_text_calls() {
    let subject = "enum Shape { Dot, Line(u64) }
                   fn grow(a: u64) -> Shape req true ens result == Line(a) && pow2(a) != a fx pure { Shape::Line(a) }";
    assert_refused(
        subject,
        "spec fn Line(a: u64) -> Shape { Shape::Dot }",
        "changes the contract of `grow`, which is pinned",
    );
}

#[test]
fn a_filled_hole_cannot_hide_a_name_from_the_code_after_it_or_reach_past_its_place() {
    let subject = "fn step(x: u8) -> u8 req x < 9 ens result == 2 * x + 1 fx pure { let y = x; ?0; 2 * ?1 + y }";
    let code = "changes the code of `step`, which is pinned";
    assert_refused(subject, &subject.replace("?0", "let y = 1").replace("?1", "x"), code);
    assert_refused(subject, &subject.replace("?0;", "").replace("?1", "x + 1 - x"), code);
    let fair = subject.replace("?0", "let z = x; if z == 0 { return 1; }").replace("2 * ?1 + y", "2 * (z / 2) + y");
    assert!(proposing(subject, &fair).refusals().is_empty());
}

#[test]
fn a_false_lemma_is_refuted_before_any_proof_and_an_unproved_one_proves_nothing() {
    let calling = |lemma: &str| GROW.replace("let holds", &format!("{lemma}(a); let holds"));
    let refuted = proposing(GROW, &format!("lemma big(n: nat) req true ens pow2(n) > n + 1 {{}}\n{}", calling("big")));
    let mut later = refuted.events.iter().skip_while(|event| event.item != "big").map(|event| &event.step);
    assert!(matches!(later.nth(1), Some(Step::Challenged { counterexample: Some(_), .. })));
    assert!(!later.any(|step| matches!(step, Step::Checked { .. })));
    assert_eq!(refuted.outcomes(), [Outcome::Refuted, Outcome::Exhausted]);

    let circular = "lemma loops(n: nat) req true ens pow2(n) > n dec n { loops(n); }";
    let leaning =
        [(calling("absurd"), "lean on `absurd`"), (format!("{circular}\n{}", calling("loops")), "`loops` is failed")];
    for (reply, why) in leaning {
        let run = proposing(GROW, &reply);
        assert!(run.repair.items[1].reason.contains(why), "{:?}", run.repair.items[1]);
        assert_eq!(run.outcomes(), [Outcome::Refuted, Outcome::Exhausted]);
    }
}

#[test]
fn a_hole_cannot_be_filled_with_a_call_of_slag_that_the_package_has() {
    let slag = "#[slag(reason = \"hard\", owner = \"me\", review = \"none\")] fn magic(x: u8) -> u8 req x < 9 ens result == x + 1 fx pure { 0 }";
    let next = "fn next(x: u8) -> u8 req x < 9 ens result == x + 1 fx pure { ?0 }";
    let run = proposing(&format!("{slag}\n{next}"), &next.replace("?0", "magic(x)"));
    assert!(run.repair.items[1].reason.contains("lean on `magic`"), "{:?}", run.repair.items);
}
