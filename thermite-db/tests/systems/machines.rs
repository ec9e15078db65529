//! One machine: induction, the search, its limits, and certificates.

use expect_test::expect;
use thermite_db::machines::{Limits, Method, Verdict};

use crate::{explore, outcome, package};

const COUNTER: &str = "
const TOP: u8 = 10;
enum Event { Up, Double, Reset }
spec fn next(n: int, event: Event) -> int {
  match event { Event::Up => if n + 2 <= TOP { n + 2 } else { n }, Event::Double => if 2 * n <= TOP { 2 * n } else { n }, Event::Reset => 0 }
}
fn step(n: u8, event: Event) -> u8 req n <= TOP ens result == next(n, event) fx pure {
  match event { Event::Up if n + 2 <= TOP => n + 2, Event::Double if 2 * n <= TOP => 2 * n, Event::Reset => 0, _ => n }
}
fn in_place(n: &mut u8, event: Event) -> bool req n <= TOP ens final(n) == next(old(n), event) fx pure { *n = step(*n, event); true }
fn narrow(n: u8, event: Event) -> u8 req n < 4 ens result == next(n, event) fx pure { step(n, event) }
fn overflows(n: u8, event: Event) -> u8 req true ens result >= n fx pure { n + 100 }
fn panics(n: u8, event: Event) -> u8 req true ens result > n fx panic { if n > 1 { panic(\"no\"); } n + 1 }
fn guarded(n: u8, event: Event) -> u8 req n <= TOP && !(event is Up) ens result == next(n, event) fx pure { step(n, event) }
fn wide(n: u8, event: u64) -> u8 req true ens result < 2 fx pure { if event * 1 == 0 || n > 0 { 1 } else { 0 } }
fn prints(n: u8, event: Event) -> u8 req true ens result == n fx write(stdout), alloc { print(\"x\"); n }
fn endless(n: u8, event: Event) -> u8 req true ens result == n fx diverge { while n == 0 inv true {} n }
spec fn sum(n: nat) -> nat dec n { if n == 0 { 0 } else { n + sum(n - 1) } }
struct Deep { big: bool } inv sum(if big { 5000 } else { 1 }) >= 0
struct Odd { n: u8 } inv 10 / n == 10 / n
fn deep(n: u8, event: Deep) -> u8 req true ens result == if event.big { 7 } else { n } fx pure { if event.big { 7 } else { n } }
fn odd(n: u8, event: Odd) -> u8 req true ens result == if event.n == 0 { 7 } else { n } fx pure { if event.n == 0 { 7 } else { n } }
fn never(n: u8, event: Event) -> u8 req event is Up && event is Reset ens result == n fx pure { n }
fn copies(n: u8, event: u32) -> u8 req true ens result == n || result == 7 fx pure { if is_magic(event) { 7 } else { n } }
fn is_magic(x: u32) -> bool req true ens result == (x == 123456) fx pure { x == 123456 }
spec fn is_deep(n: u8) -> bool { n == 0 || sum(5000) == 0 }
spec fn is_even(n: u8) -> bool { n % 2 == 0 }
spec fn is_not_7(n: u8) -> bool { n != 7 }
spec fn is_not_8(n: u8) -> bool { n != 8 }
spec fn never_falls(n: u8, event: Event, then: u8, action: bool) -> bool { n <= then }
";

fn machine(step: &str, rest: &str) -> String {
    format!("[machines.m]\ninitial = \"0\"\nstep = \"{step}\"\n{rest}\n")
}

#[test]
fn a_machine_is_certified_by_induction_or_by_a_whole_search_and_else_has_its_shortest_trace() {
    let cases = [
        ("step", "properties = ['is_even']"),
        ("in_place", "properties = ['is_even', 'is_not_7']"),
        ("step", "properties = ['is_not_7']"),
        ("step", "properties = ['is_even', 'is_not_8']"),
        ("in_place", "properties = ['never_falls']"),
        ("in_place", "properties = ['never_falls']\nevents = ['Event::Up', 'Event::Double']"),
        ("narrow", ""),
        ("overflows", ""),
        ("panics", ""),
        ("guarded", "properties = ['is_not_8']"),
        ("wide", "properties = ['is_not_7']"),
        ("wide", "properties = ['is_even']"),
        ("endless", ""),
        ("deep", "properties = ['is_not_7']"),
        ("odd", "properties = ['is_not_7']"),
        ("never", "properties = ['is_not_7']"),
        ("copies", "properties = ['is_not_7']"),
        ("step", "properties = ['is_deep']"),
    ];
    let of_case = |(step, rest): (&str, &str)| {
        let host = package(&machine(step, rest), COUNTER);
        let [proved, searched] = [true, false].map(|induction| explore(&host, "m", |it| it.induction = induction));
        [&proved, &searched]
            .iter()
            .for_each(|it| assert_eq!(it.certificate.is_some(), it.verdict == Verdict::Certified));
        assert_eq!(proved.violation, searched.violation);
        let assumed = proved.certificate.iter().flat_map(|it| &it.assumptions).map(|it| format!(" [{it}]"));
        format!("{step}: {}{} / {}\n", outcome(&proved), assumed.collect::<String>(), searched.verdict)
    };
    expect![[r#"
        step: certified: its properties hold at first, and the solver proved that every step keeps them / certified
        in_place: certified: its properties hold at first, and the solver proved that every step keeps them / certified
        step: certified: every reachable state was searched / certified
        step: violated: `is_not_8` is false; Event::Up; Event::Up; Event::Double / violated
        in_place: violated: `never_falls` is false; Event::Up; Event::Reset / violated
        in_place: certified: its properties hold at first, and the solver proved that every step keeps them [from outside, `m` gets only `Event::Up`, `Event::Double`] / certified
        narrow: violated: the state breaks `n < 4`, which `narrow` requires; Event::Up; Event::Up / violated
        overflows: violated: in `overflows`, `n + 100` can exceed u8::MAX; Event::Up; Event::Up; Event::Up / violated
        panics: violated: in `panics`, it panics; Event::Up; Event::Up; Event::Up / violated
        guarded: certified: every reachable state was searched [`m` gets an event from outside only if `!(event is Event::Up)`] / certified
        wide: certified: its properties hold at first, and the solver proved that every step keeps them / not_exhaustive
        wide: violated: `is_even` is false; 0 / violated
        endless: not_exhaustive: `endless(0, Event::Up)` takes too long to run; there is no induction, as the step is not proved to return, with all that it calls / not_exhaustive
        deep: not_exhaustive: `deep(0, Deep { big: true })` takes too long to run; `is_not_7` is not proved inductive / not_exhaustive
        odd: not_exhaustive: `odd(0, Odd { n: 0 })` may or may not be allowed: its `req` or an `inv` has no value: it meets a bad index, a division by zero or the like; `is_not_7` is not proved inductive / not_exhaustive
        never: refused: `m` can never move: `req` allows no event in its first state, so a certificate would say nothing / refused
        copies: violated: `is_not_7` is false; 123456 / violated
        step: not_exhaustive: `is_deep` takes too long to run; `is_deep` is not proved inductive / not_exhaustive
    "#]].assert_eq(&cases.map(of_case).concat());
}

#[test]
fn an_inductive_property_that_is_false_at_first_is_violated() {
    let found =
        explore(&package(&machine("step", "properties = ['is_even']").replace("\"0\"", "\"3\""), COUNTER), "m", |_| {});
    assert!(found.verdict == Verdict::Violated && found.violation.unwrap().trace.is_empty());
}

#[test]
fn a_search_past_a_limit_is_not_exhaustive_and_has_no_certificate() {
    let source = "fn step(n: u64, event: bool) -> u64 req true ens true fx pure { n.wrapping_add(1) }";
    let host = package(&machine("step", ""), source);
    let limits: [fn(&mut Limits); 3] = [|it| it.states = 100, |it| it.transitions = 100, |it| it.megabytes = 1];
    let within = |limit: fn(&mut Limits)| {
        let found = explore(&host, "m", |it| (it.induction = false, limit(it)).1);
        assert!(found.certificate.is_none());
        format!("{}, {} states\n", outcome(&found), found.states)
    };
    expect![[r#"
        not_exhaustive: the limit of 100 states was reached, 100 states
        not_exhaustive: the limit of 100 transitions was reached, 51 states
        not_exhaustive: the limit of 1 MB was reached, 3197 states
    "#]]
    .assert_eq(&limits.map(within).concat());
}

#[test]
fn a_faulty_declaration_is_refused_with_its_place() {
    let declarations = [
        machine("stp", ""),
        machine("is_even", ""),
        machine("prints", ""),
        machine("step", "properties = ['next']"),
        machine("step", "properties = ['never_falls']"),
        machine("step", "events = ['Event::Down']"),
        machine("step", "").replace("\"0\"", "\"255 + 1\""),
        machine("step", "").replace("\"0\"", "\"0) } fn evil() -> u8 req true ens true fx pure { (0\""),
    ];
    let refusal = |declared: String| {
        let found = explore(&package(&declared, COUNTER), "m", |_| {});
        let place = found.findings[0].location.as_ref().unwrap();
        format!("{}:{} {}\n", place.file, place.line, outcome(&found))
    };
    expect![[r#"
        forge.toml:5 refused: there is no fn `stp`; did you mean `step`?
        forge.toml:5 refused: there is no fn `is_even`
        forge.toml:5 refused: it calls `print`, which a search cannot run; pass that in an event or an action
        forge.toml:6 refused: `next` must give a `bool`
        forge.toml:6 refused: `never_falls` must be a spec fn of a state, `(u8)`, or of a step: `(u8, Event, u8, ())`
        forge.toml:6 refused: `Event::Down` is no value of `Event`: `Event` has no variant `Down`
        forge.toml:4 refused: `255 + 1` is no value of `u8`: `255 + 1` can exceed u8::MAX
        forge.toml:4 refused: `0) } fn evil() -> u8 req true ens true fx pure { (0` is no value of `u8`: it is not one expression: its brackets do not match
    "#]].assert_eq(&declarations.map(refusal).concat());
}

#[test]
fn any_drift_voids_a_certificate_and_a_forged_one_is_not_found_again() {
    let declared = machine("step", "properties = ['is_not_7']");
    let certificate = explore(&package(&declared, COUNTER), "m", |_| {}).certificate.unwrap();
    assert_eq!(certificate.method, Method::Exhaustive);
    let drift = |declared: &str, source: &str, certificate| {
        package(declared, source).snapshot().recheck_machine(certificate, &Limits::default()).unwrap().join("; ")
    };
    let unrelated = COUNTER.replace("n != 8", "n != 9").replace("enum Event", "// A comment.\nenum   Event");
    assert_eq!(drift(&format!("\n\n{declared}"), &unrelated, &certificate), "");
    for (old, new, item) in
        [("= 10", "= 12", "TOP"), ("n != 7", "n != 9", "is_not_7"), ("=> 0, _", "=> n - n, _", "step")]
    {
        assert_eq!(
            drift(&declared, &COUNTER.replace(old, new), &certificate),
            format!("`{item}` has changed, or is gone")
        );
    }
    assert!(drift(&declared.replace("\"0\"", "\"2\""), COUNTER, &certificate).contains("the declaration"));
    let mut forged = certificate.clone();
    forged.properties.push("is_not_8".into());
    assert_eq!(drift(&declared, COUNTER, &forged), "the certificate itself has been changed");
}

#[test]
fn a_property_with_no_value_is_violated_by_either_method() {
    let source = "struct S { at: usize, xs: [u8; 2], count: u64 }
        fn step(s: S, event: bool) -> S req true ens result.at <= 2 && result.xs == s.xs fx pure {
          S { at: if s.at < 2 { s.at + 1 } else { 2 }, xs: s.xs, count: s.count.wrapping_add(1) }
        }
        spec fn half(n: nat) -> int { n / 2 }
        spec fn total(xs: &[u8]) -> int dec xs.len() { if xs.len() == 0 { 0 } else { xs[0] + total(&xs[1..]) } }
        spec fn upto(xs: &[u8], n: nat) -> int dec n { if n == 0 { 0 } else { xs[n - 1] + upto(xs, n - 1) } }
        spec fn first(a: [u8; 2]) -> int { let [x, _] = a; x }
        spec fn second(a: [u8; 2], n: nat) -> int dec n { if n == 0 { a[1] } else { second(a, n - 1) } }
        spec fn p(s: S) -> bool { CLAIM }";
    let verdict = |claim: &str| {
        let declared = machine("step", "properties = ['p']").replace("\"0\"", "'S { at: 0, xs: [1, 1], count: 0 }'");
        let found = explore(&package(&declared, &source.replace("CLAIM", claim)), "m", |it| it.states = 50);
        (found.verdict, found.reason.contains("has no value"))
    };
    for value in [
        "s.xs[s.at]",
        "10 / (2 - s.at)",
        "half(1 - s.at)",
        "(1 - s.at) as nat",
        "s.xs[s.at..1].len()",
        "upto(s.xs, s.at + 1)",
        "forall_range(0, s.at + 1, |i| s.xs[i] == s.xs[i])",
        "match s.at { 2 if s.xs[s.at] > 0 => 1, _ => 0 }",
        "first(s.xs[s.at / 2..])",
        "second(s.xs[s.at / 2..], 0)",
    ] {
        assert_eq!(verdict(&format!("({value}) == ({value})")), (Verdict::Violated, true), "{value}");
    }
    // Each has a value at first that its condition misses, so it must not be assumed.
    for claim in [
        "(10 / (s.at - s.at) == 1 || true) && s.at < 2",
        "exists_range(0, 9, |i| [0, 1][i] == s.at) && s.at < 2",
        "(s.at << 64) < (2 << 64)",
    ] {
        assert_eq!(verdict(claim).0, Verdict::Violated, "{claim}");
    }
    // There are too many states to search, so these are certified by induction.
    for claim in [
        "s.xs[0] == 1 && s.xs[1] == 1 && (s.at >= 2 || s.xs[s.at] == 1)",
        "let x = s.xs[s.at]; forall_in(s.xs, |y| y == 1) && (s.at < 2 ==> x == 1)",
        "total(s.xs) == 2 && half(s.at) <= 1",
        "upto(s.xs, 2) == 2",
        "forall_range(0, 2, |i| half(s.xs[i]) == 0)",
    ] {
        assert_eq!(verdict(claim), (Verdict::Certified, false), "{claim}");
    }
}

#[test]
fn a_contract_that_is_broken_below_the_step_is_a_violation() {
    let source = "struct Even { n: u8 } inv n % 2 == 0
        fn small(n: u8) -> u8 req n < 2 ens result == n fx pure { n }
        #[slag(reason = \"fast\", owner = \"a team\", review = \"none\")]
        fn helper(n: u8) -> u8 req true ens result == n fx pure { BODY }
        fn step(n: u8, event: bool) -> u8 req true ens result <= 3 fx pure { helper(n).min(2) + 1 }";
    let found = |body| outcome(&explore(&package(&machine("step", ""), &source.replace("BODY", body)), "m", |_| {}));
    let broken = "violated: in `step`, `helper`, which it reaches, traps or breaks a contract; false; false";
    assert_eq!(found("n"), "certified: every reachable state was searched");
    assert_eq!(found("small(n)"), format!("{broken}; false"));
    assert_eq!(found("let even = Even { n }; even.n"), broken);
    assert_eq!(found("assert n == 0; n"), broken);
}

#[test]
fn a_first_state_that_breaks_its_inv_is_refused() {
    let source = "struct Even { n: u8 } inv n % 2 == 0
        const ODD: Even = Even { n: 1 };
        fn step(s: Even, event: u16) -> Even req true ens result == s fx pure { s }";
    let found = explore(&package(&machine("step", "").replace("\"0\"", "'ODD'"), source), "m", |_| {});
    assert_eq!(outcome(&found), "refused: `ODD` is no value of `Even`: it does not keep the `inv` of a struct");
    let unspecified = source.replace("n % 2 == 0", "n == 0 || (1 / (n - 1) == 3 && 1 / (n - 1) == 4)");
    let found = explore(&package(&machine("step", "").replace("\"0\"", "'ODD'"), &unspecified), "m", |_| {});
    assert_eq!(found.verdict, Verdict::Refused);
}

#[test]
fn a_state_or_an_event_may_be_a_slice() {
    let source = "fn count(n: usize, event: &[u8]) -> usize req true ens result == event.len() fx pure { event.len() }
        fn fill(xs: &mut [u8], event: bool) -> () req xs.len() > 0 ens final(xs)[0] == 3 fx pure { xs[0] = 3; }
        spec fn is_short(n: usize) -> bool { n < 3 }
        spec fn is_low(xs: &[u8]) -> bool { xs[0] < 3 }";
    let declarations = [
        machine("count", "properties = ['is_short']\nevents = ['[1, 2]', '&[7]', '[]', 'Vec::new()']"),
        machine("count", "properties = ['is_short']\nevents = ['[1]', '[1, 2, 3]']"),
        machine("count", "events = ['true']"),
        machine("fill", "properties = ['is_low']").replace("\"0\"", "'[0; 2]'"),
    ];
    let found = |declared: String| outcome(&explore(&package(&declared, source), "m", |_| {})) + "\n";
    expect![[r#"
        certified: its properties hold at first, and the solver proved that every step keeps them
        violated: `is_short` is false; [1, 2, 3]
        refused: `true` is no value of `[u8]`: expected `&[u8]`, found `&bool`
        violated: `is_low` is false; false
    "#]]
    .assert_eq(&declarations.map(found).concat());
}
