//! What a goal says is given and wanted.

use expect_test::expect;
use thermite_db::{Goal, Host, Status};

use crate::fixture::{check, proofs_only};

fn goal(source: &str) -> Goal {
    let mut host = Host::new(proofs_only()).unwrap();
    host.set_file("a.th", source);
    host.snapshot().goal("f").unwrap()
}

fn holes(source: &str) -> String {
    let mut lines = Vec::new();
    for hole in goal(source).holes {
        let variables: Vec<_> =
            hole.variables.iter().map(|it| format!("{}: {}", it.name, it.ty.as_deref().unwrap_or("?"))).collect();
        lines.push(format!("{} {} {:?} [{}]\n", hole.address, hole.position, hole.ty, variables.join(", ")));
        lines.extend(hole.given.iter().map(|claim| format!("  given {} ({})\n", claim.text, claim.origin)));
        lines.extend(hole.want.iter().map(|claim| format!("  want {} ({})\n", claim.text, claim.origin)));
    }
    lines.concat()
}

const ITEMS: &str = "
struct Span { lo: u8, hi: u8 } inv lo <= hi
spec fn total(xs: &[u8]) -> int dec xs.len() { if xs.len() == 0 { 0 } else { xs[0] + total(&xs[1..]) } }
fn half(x: u8) -> u8 req x % 2 == 0 ens 2 * result == x fx pure { x / 2 }
fn bump(x: &mut u8) -> () req x < 255 ens final(x) == old(x) + 1 fx pure { *x = *x + 1; }
";

#[test]
fn each_hole_has_its_own_scope_and_path() {
    let source = "fn f(span: Span, o: Option<u8>, xs: &[u8]) -> u8 req span.hi < 100 ens result <= span.hi fx pure {
        let h = half(?0);
        match o { Some(v) if v > 3 => { let h = true; ?1 } _ => {} }
        for i in 0..xs.len() inv h >= 0 { ?2 }
        assert ?3;
        if h > 4 && ?4 { return h + ?5; }
        0
    }";
    expect![[r#"
        f.?0 expression Some("u8") [span: Span, o: Option<u8>, xs: &[u8]]
          given span.hi < 100 (f.req)
          want ?0 % 2 == 0 (half.req)
          want h >= 0 (f.loop#1.inv#1, on entry)
        f.?1 statements Some("()") [span: Span, o: Option<u8>, xs: &[u8], v: u8, h: bool]
          given span.hi < 100 (f.req)
          given `o` matches `Some(v)` (match)
          given v > 3 (guard)
          given h == true (let)
          want outer(h) >= 0 (f.loop#1.inv#1, on entry)
        f.?2 statements Some("()") [span: Span, o: Option<u8>, xs: &[u8], h: u8, i: usize]
          given span.hi < 100 (f.req)
          given 0 <= i && i < xs.len() (f.loop#1)
          given h >= 0 (f.loop#1.inv#1)
          want h >= 0 (f.loop#1.inv#1, after the round, with `i` one higher)
        f.?3 spec Some("bool") [span: Span, o: Option<u8>, xs: &[u8], h: u8]
          given span.hi < 100 (f.req)
          given h >= 0 (f.loop#1.inv#1)
          want result <= span.hi (f.ens#1, on return)
        f.?4 expression Some("bool") [span: Span, o: Option<u8>, xs: &[u8], h: u8]
          given span.hi < 100 (f.req)
          given h >= 0 (f.loop#1.inv#1)
          given h > 4 (branch)
          want result <= span.hi (f.ens#1, on return)
        f.?5 expression Some("u8") [span: Span, o: Option<u8>, xs: &[u8], h: u8]
          given span.hi < 100 (f.req)
          given h >= 0 (f.loop#1.inv#1)
          given h > 4 (branch)
          given `?4` gave true (branch)
          want result <= span.hi (f.ens#1, on return)
    "#]]
    .assert_eq(&holes(&format!("{ITEMS}{source}")));
}

/// A claim about a variable that has been written since would mislead.
#[test]
fn whatever_is_given_can_be_asserted_in_the_holes_place() {
    let bodies = [
        "let mut a = n; let b = a + 1; a = 0; HOLE",
        "let mut a = n; if a > 3 { bump(&mut a); HOLE }",
        "let mut a = n; if a > 3 { a = a - 2; } HOLE",
        "let a = n + 1; let n = 200; let c: u8 = n; HOLE",
        "let mut i: u8 = 0; let start = i; while i < n inv i <= n dec n - i { i = i + 1; HOLE }",
        "let mut i: u8 = 0; while i < n inv i <= n dec n - i { if i == 3 { break; } i = i + 1; } HOLE",
        "let mut i: u8 = 0; while i < n inv i <= n dec n - i { i = i + 1; } HOLE",
        "if *m < 9 { bump(m); let h = half(4); HOLE }",
        "*m = 7; let before = *m; *m = 8; HOLE",
        "let mut s = Span { lo: 0, hi: n }; assert s.lo == 0; s = Span { lo: n, hi: n }; HOLE",
        "let mut row = [n, n]; if row[0] == n { row[0] = 200; HOLE }",
        "let mut o = Some(n); match o { Some(v) => { o = None; HOLE } None => {} }",
    ];
    let mut asserted = 0;
    for body in bodies {
        let with = |code: &str| {
            format!(
                "{ITEMS}fn f(n: u8, m: &mut u8) -> () req n < 99 && m > 0 ens true fx pure {{ {} }}",
                body.replace("HOLE", code)
            )
        };
        let goal = goal(&with("?0"));
        assert_eq!(goal.verdict.status, Status::Open, "{body}");
        // What is in backticks is prose, and no spec can name what is hidden.
        for claim in
            goal.holes[0].given.iter().filter(|claim| !claim.text.contains('`') && !claim.text.contains("outer("))
        {
            let verdict = check(with(&format!("assert {};", claim.text))).item("f").unwrap().clone();
            assert_eq!(verdict.status, Status::Certified, "`{}` in `{body}`: {:?}", claim.text, verdict.findings);
            asserted += 1;
        }
    }
    assert!(asserted > 2 * bodies.len());
}

#[test]
fn a_goal_holds_the_facts_the_declarations_and_each_obligation() {
    let source = "fn f(xs: &[u8], n: u8) -> u8 req true ens result <= total(xs) fx pure {
        if n > 200 { half(n) } else if n > 100 { n - 50 - n / 2 } else { ?0 } }";
    let goal = goal(&format!("{ITEMS}{source}"));
    let obligations = goal.obligations.iter().map(|it| format!("{} {}: {}", it.state, it.kind, it.text));
    let lines: Vec<String> =
        obligations.chain(goal.facts.clone()).chain(goal.context.iter().map(|it| it.source.clone())).collect();
    expect![[r#"
        failed ensures: `result <= total(xs)` holds on return
        failed requires: `half(n)` meets its `req`
        proved overflow: `n - 50 - n / 2` fits u8
        proved overflow: `n - 50` fits u8
        proved division: `n / 2` does not divide by zero
        total(xs) >= 0
        0 <= cut && cut <= xs.len() ==> total(xs) == total(&xs[..cut]) + total(&xs[cut..]) - total([])
        spec fn total(xs: &[u8]) -> int dec xs.len() { if xs.len() == 0 { 0 } else { xs[0] + total(&xs[1..]) } }
        fn half(x: u8) -> u8 req x % 2 == 0 ens 2 * result == x fx pure"#]]
    .assert_eq(&lines.join("\n"));
}

#[test]
fn an_item_with_an_error_still_shows_its_holes() {
    expect![[r#"
        f.?0 statements None [x: u8, y: bool]
    "#]]
    .assert_eq(&holes("fn f(x: u8) -> u8 req true ens result == x fx pure { let y: bool = missing; ?0 }"));
}

#[test]
fn what_a_hole_may_write_is_neither_proved_nor_failed() {
    let state = |source: &str| {
        let obligations = goal(source).obligations;
        obligations.iter().find(|it| it.address == "f.ens#1").unwrap().state.to_string()
    };
    let counting =
        "fn f(n: u8) -> u8 req true ens result == 0 fx pure { let mut a: u8 = 0; for i in 0..n inv CLAUSE { ?0 } a }";
    let sources = [
        "fn f(p: &mut u8) -> bool req true ens final(p) == 0 ens result fx pure { ?0 }",
        "fn f(p: &mut u8) -> bool req true ens final(p) == old(p) ens result fx pure { ?0 }",
        &counting.replace("CLAUSE", "true"),
        // Once an invariant names it, the invariants alone decide.
        &counting.replace("CLAUSE", "a == 0"),
        &counting.replace("CLAUSE", "a <= i"),
    ];
    assert_eq!(sources.map(state), ["waiting", "waiting", "waiting", "proved", "failed"]);
}

#[test]
fn a_hidden_name_is_told_from_the_one_that_hides_it() {
    expect![[r#"
        f.?0 statements Some("u8") [x: u8]
          given outer(outer(x)) == 1 (f.req)
          given outer(x) == outer(outer(x)) + 1 (let)
          given x == outer(x) * 2 (let)
          want result == outer(outer(x)) (f.ens#1, on return)
    "#]]
    .assert_eq(&holes("fn f(x: u8) -> u8 req x == 1 ens result == x fx pure { let x = x + 1; let x = x * 2; ?0 }"));
}
