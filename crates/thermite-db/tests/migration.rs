//! Rewriting older spellings, through the library's API.

use std::{fs, path::Path};

use expect_test::{Expect, expect};
use thermite_db::{Host, Migration, Settings, Status};
use walkdir::WalkDir;

fn migrate(source: &str) -> Migration {
    let mut settings = Settings::default();
    settings.battery = false;
    let mut host = Host::new(settings).unwrap();
    host.set_file("test.th", source);
    host.snapshot().migrate().unwrap()
}

/// The new text, once it is known to keep every verdict and to need no second run.
#[track_caller]
fn migrated(source: &str) -> (String, Migration) {
    let migration = migrate(source);
    assert!(migration.is_safe(), "{:#?}", migration.changed_verdicts);
    let text = migration.rewrites.first().map_or(source, |rewrite| &rewrite.after).to_owned();
    assert_eq!(migrate(&text).rewrites, []);
    (text, migration)
}

#[track_caller]
fn check(source: &str, expected: Expect) {
    let (text, migration) = migrated(source);
    let left = migration.left.iter().map(|note| format!("line {}: {}\n", note.location.line - 1, note.message));
    expected.assert_eq(&(text.trim_start().to_owned() + &left.collect::<String>()));
}

#[test]
fn every_sample_keeps_its_verdicts_and_only_the_older_ones_change() {
    let samples = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data"));
    let mut changed = Vec::new();
    for entry in samples.sort_by_file_name().into_iter().map(Result::unwrap) {
        if entry.path().extension().is_some_and(|extension| extension == "th") {
            let source = fs::read_to_string(entry.path()).unwrap();
            changed.extend((migrated(&source).0 != source).then(|| entry.file_name().display().to_string()));
        }
    }
    assert_eq!(changed, ["collections.th", "items.th"]);
}

#[test]
fn a_call_gets_parentheses_where_it_needs_them() {
    check(
        "
spec fn a(x: [u8; 2], y: [u8; 2]) -> bool { x.array_eq(y) && !x.array_eq(&y) || x.array_eq(y) == true }
spec fn b(x: [u8; 2], c: bool) -> u8 { x.array_eq(if c { x } else { [1, 2] }) as u8 }
spec fn c(v: Vec<Vec<u8>>, k: usize) -> bool { v.get(k + 1).array_same_except(v.get(0), k & 1) }
spec fn d(w: u64, i: u8) -> bool { w.bit_set_preserves_other(i + 1, 3) ==> true }
fn e(w: u64, i: u8) -> bool req true ens result == (i < 64 && i != 3) fx pure { w.bit_set_preserves_other(i, 3) }
",
        expect![[r#"
            spec fn a(x: [u8; 2], y: [u8; 2]) -> bool { x == y && !(x == y) || (x == y) == true }
            spec fn b(x: [u8; 2], c: bool) -> u8 { (x == (if c { x } else { [1, 2] })) as u8 }
            spec fn c(v: Vec<Vec<u8>>, k: usize) -> bool { v[k + 1].len() == v[0].len() && forall_range(0, v[k + 1].len(), |k2| k2 == k & 1 || v[k + 1][k2] == v[0][k2]) }
            spec fn d(w: u64, i: u8) -> bool { i + 1 < 64 && 3 < 64 && i + 1 != 3 ==> true }
            fn e(w: u64, i: u8) -> bool req true ens result == (i < 64 && i != 3) fx pure { i < 64 && 3 < 64 && i as u64 != 3 }
        "#]],
    );
}

#[test]
fn refinements_join_the_contract() {
    check(
        "
struct P { x: u8 }
fn a(p: P{p == P { x: 1 }}, n: u8 {n > 0}) -> u8{result > 0} req n < 5 ==> true ens result == n fx pure { n }
lemma b(v: Vec<u8>{exists (i: usize) in v. v.get(i) > 0}, n: u8{n > 0}) req true ens n > 0 {}
fn c(n: u8) -> u8{result == n}
    req true
    ens true // kept on its line
    fx pure
{ n }
",
        expect![[r#"
            struct P { x: u8 }
            fn a(p: P, n: u8) -> u8 req (n < 5 ==> true) && (p == P { x: 1 }) && n > 0 ens result == n ens result > 0 fx pure { n }
            lemma b(v: Vec<u8>, n: u8) req (exists (i: usize) in v. v[i] > 0) && n > 0 ens n > 0 {}
            fn c(n: u8) -> u8
                req true
                ens true // kept on its line
                ens result == n
                fx pure
            { n }
        "#]],
    );
}

#[test]
fn what_has_no_faithful_rewrite_stays_with_a_reason() {
    check(
        "
fn a(vs: &mut Vec<Vec<u8>>) -> u8 req vs.len() > 0 && vs[0].len() > 0 ens true fx pure { vs[0].pop_last() }
fn b(w: u64, i: u8) -> bool req i < 9 ens true fx pure { w.bit_set_preserves_other(i + 1, i) }
fn c(o: Option<u8>) -> () req true ens true fx diverge { while let Some(x) = o inv true {} }
spec fn d(vs: Vec<Vec<u8>>) -> bool { forall_in(vs, |v| v.array_same_except(vs.get(0), 1)) }
spec fn e(v: Vec<u8>) -> u8 { v.get( // the first
  0) }
prop fn g( -> bool { true }
",
        expect![[r#"
            fn a(vs: &mut Vec<Vec<u8>>) -> u8 req vs.len() > 0 && vs[0].len() > 0 ens true fx pure { vs[0].pop_last() }
            fn b(w: u64, i: u8) -> bool req i < 9 ens true fx pure { w.bit_set_preserves_other(i + 1, i) }
            fn c(o: Option<u8>) -> () req true ens true fx diverge { while let Some(x) = o inv true {} }
            spec fn d(vs: Vec<Vec<u8>>) -> bool { forall_in(vs, |v| v.array_same_except(vs[0], 1)) }
            spec fn e(v: Vec<u8>) -> u8 { v.get( // the first
              0) }
            prop fn g( -> bool { true }
            line 1: `v.remove(v.len() - 1)` would evaluate the receiver twice; match on `pop()` instead
            line 2: its newer spelling would skip or repeat an operand; name the operands with `let` first
            line 3: `is` cannot look into a payload; use `loop` and a `match` that breaks
            line 4: its `forall_range` cannot nest with another combinator; move it into a spec fn first
            line 5: rewriting this would lose a comment
            line 7: this item has a syntax error
        "#]],
    );
}

#[test]
fn a_name_of_the_programs_own_is_no_older_spelling() {
    let source = "
spec fn lex(a: nat, b: nat) -> nat { a + b }
spec fn down(n: nat) -> nat dec lex(n, 0) { if n == 0 { 0 } else { down(n - 1) } }
spec fn find(m: Map<u8, u8>, prop: u8, proof: u8) -> bool { m.get(prop) == Some(proof) }
";
    assert_eq!(migrate(source), Migration::default());
}

#[test]
fn no_other_byte_changes() {
    let source = "\u{feff}// é\r\nprop  fn\tt() -> bool {true}\r\nfn f(n:u8)->u8{result==n}\r\n\treq true\r\n\tens t()\r\n\tfx pure{n}";
    let expected = "\u{feff}// é\r\nspec  fn\tt() -> bool {true}\r\nfn f(n:u8)->u8\r\n\treq true\r\n\tens t()\r\n\tens result==n\r\n\tfx pure{n}";
    assert_eq!(migrated(source).0, expected);
}

#[test]
fn a_rewrite_that_changes_a_verdict_is_not_safe() {
    let migration = migrate(
        "spec fn forall_range() -> bool { true }
         spec fn near(a: [u8; 2], b: [u8; 2]) -> bool { a.array_same_except(b, 0) }",
    );
    assert!(!migration.is_safe());
    let [changed] = migration.changed_verdicts.as_slice() else { panic!("{migration:#?}") };
    assert_eq!((changed.before.status, changed.after.status), (Status::Certified, Status::Error));
}
