use std::{collections::BTreeSet, fmt::Write, process::Command};

use expect_test::expect;

use crate::{check, errors, report};

/// One body a line, as `VERDICT NAME: BODY`. The file's head explains the verdicts.
const CASES: &str = include_str!("ownership_cases.txt");

/// A line of types, and then one fn a line.
const HELPERS: &str = include_str!("ownership_helpers.th");

struct Case {
    verdict: &'static str,
    name: &'static str,
    body: &'static str,
}

fn cases() -> impl Iterator<Item = Case> {
    CASES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (verdict, rest) = line.split_once(' ').unwrap();
        let (name, body) = rest.trim_start().split_once(": ").unwrap();
        Case { verdict, name, body }
    })
}

fn cases_with(verdicts: [&str; 2]) -> BTreeSet<String> {
    cases().filter(|case| verdicts.contains(&case.verdict)).map(|case| case.name.to_owned()).collect()
}

/// One function a line, after the line of types.
fn program(function: impl Fn(&str, &str) -> String) -> String {
    let (types, helpers) = HELPERS.split_once('\n').unwrap();
    let mut text = format!("{types}\n");
    for Case { name, body, .. } in cases() {
        let returns = if name.starts_with("returns_") { "&[u32]" } else { "()" };
        let signature = format!("{name}(c: bool, n: u32, p: &mut Vec<u32>, a: &Vec<u32>) -> {returns}");
        writeln!(text, "{}", function(&signature, body)).unwrap();
    }
    for helper in helpers.lines().map(|line| line.trim_start_matches("fn ").trim_end_matches('}')) {
        let (signature, body) = helper.split_once(" req true ens true fx alloc, panic {").unwrap();
        writeln!(text, "{}", function(signature, body)).unwrap();
    }
    text
}

#[test]
fn each_case_gets_its_verdict() {
    let source = program(|signature, body| format!("fn {signature} req true ens true fx alloc, panic {{ {body} }}"));
    let mut refused = BTreeSet::new();
    for item in report(&source).items {
        for error in errors(&item.findings) {
            assert_eq!(error.kind.name(), "ownership", "{}: {}", item.item, error.message);
            refused.insert(item.item.clone());
        }
    }
    assert_eq!(refused, cases_with(["refused", "stricter"]));
}

#[test]
fn rustc_agrees() {
    let source = program(|signature, body| {
        let signature = signature.replace('&', "&'a ").replacen('(', "<'a>(", 1);
        let body = body.replace(" inv true", "").replace("panic(", "panic!(").replace("..rest", "rest @ ..");
        format!("fn {signature} {{ {body} }}")
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cases.rs"), source).unwrap();
    let flags = ["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=short", "-Awarnings"];
    let output = Command::new("rustc").args(flags).arg("cases.rs").current_dir(&folder).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    let lines = stderr.lines().filter_map(|line| line.strip_prefix("cases.rs:")?.split(':').next()?.parse().ok());
    let refused: BTreeSet<String> = lines.map(|line: usize| cases().nth(line - 2).unwrap().name.to_owned()).collect();
    assert_eq!(refused, cases_with(["refused", "looser"]));
}

#[test]
fn a_use_after_a_move_points_at_the_move() {
    check(
        "
#[opaque] struct Token { id: u8 }
fn spend(t: Token) -> () req true ens true fx pure {}
fn twice(t: Token) -> () req true ens true fx pure { for i in 0..2 inv true { spend(t); } }
fn part(t: (String, u8)) -> () req true ens true fx pure { let s = t.0; let k = t.1; let u = t; }
fn element(v: Vec<String>) -> String req true ens true fx pure { v[0] }
",
        expect![[r#"
            twice: ownership at `t`: `t` is used after it was moved
              at `t`: moved here, in an earlier round of the loop: a value of type `Token` is not copied
              help: borrow it with `&` instead of moving it; a sealed or opaque value cannot be cloned
            part: ownership at `t`: `t` is used after `t.0` was moved
              at `t.0`: moved here: a value of type `String` is not copied
              help: borrow it with `&` instead of moving it, or move a `.clone()`, which needs `fx alloc`
            element: ownership at `v[0]`: cannot move `v[..]` out of its sequence: a `String` is not copied
              help: borrow it with `&` instead of moving it, or move a `.clone()`, which needs `fx alloc`; `remove`, `pop` and `swap` move elements
        "#]],
    );
}

#[test]
fn a_conflict_points_at_the_borrow_and_its_later_use() {
    check(
        "
fn both(a: &mut u8, b: &mut u8) -> () req true ens true fx pure {}
fn write(v: &mut [u8]) -> u8 req true ens true fx pure { let r = &v[0]; v[1] = 2; *r }
fn elements(v: &mut [u8]) -> () req true ens true fx pure { both(&mut v[0], &mut v[1]) }
fn escapes(a: &u8) -> &u8 req true ens true fx pure { let b = *a; &b }
fn parameter(n: u8) -> () req true ens true fx pure { n = 1; }
",
        expect![[r#"
            write: ownership at `v[1]`: cannot assign to `v[..]` while it is borrowed
              at `&v[0]`: `v[..]` is borrowed here
              at `*r`: the borrow is still in use here
              help: finish with the borrow first, or keep a copy of the value instead of a borrow
            elements: ownership at `&mut v[1]`: cannot borrow `v[..]` as `&mut` while it is already borrowed as `&mut`
              at `&mut v[0]`: `v[..]` is borrowed here
              at `both(&mut v[0], &mut v[1])`: the borrow is still in use here
              help: two elements of one sequence may be the same: pass the sequence and both indices, or use `swap`
            escapes: ownership at `&b`: cannot return a reference to `b`, which ends with this function
              help: return the value itself, or borrow from a reference parameter
            parameter: ownership at `n`: cannot assign to `n`: the parameter `n` is not `&mut`
              help: start with `let mut n = n;`, or make it `&mut` if the caller should see the change
        "#]],
    );
}

#[test]
fn specs_move_and_borrow_nothing() {
    check(
        "
lemma known(v: Vec<u8>) req true ens true {}
fn f(v: Vec<u8>, p: &mut u8) -> () req true ens true fx pure {
  let r = &*p;
  let w = v;
  *p = 1;
  spec let before = v;
  known(v);
  for i in 0..1 inv w == v && r == r { assert v == before; }
}
",
        expect![""],
    );
}

#[test]
fn a_long_body_is_checked_to_its_end() {
    let round = |at| format!("let v{at} = v{}; let r{at} = &v{at}; if c {{ n = r{at}.len(); }}\n", at - 1);
    let rounds: String = (1..=2000).map(round).collect();
    let source =
        format!("fn f(v0: Vec<u8>, c: bool) -> () req true ens true fx pure {{ let mut n = 0; {rounds} v7; }}");
    let report = report(&source);
    let messages: Vec<&str> = errors(&report.items[0].findings).map(|error| error.message.as_str()).collect();
    assert_eq!(messages, ["`v7` is used after it was moved"]);
}
