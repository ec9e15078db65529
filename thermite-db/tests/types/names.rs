use expect_test::expect;
use thermite_db::Status;

use crate::{accepts, errors, refuses, report};

#[test]
fn unknown_names_come_with_advice() {
    refuses(
        "struct Point { north: u8, east: u8 }
        enum Colour { Red, Green }
        const LIMIT: u8 = 3;
        fn local(count: u8) -> u8 $ { cuont }
        fn constant() -> u8 $ { LIMT }
        fn function() -> u8 $ { constnat() }
        fn free(a: u8) -> u8 $ { min(a, 1) }
        fn written(p: Piont, s: &str) -> () $ { }
        fn field(p: Point) -> u8 $ { p.nort }
        fn literal() -> Point $ { Point { north: 1, west: 2 } }
        fn variant() -> Colour $ { Colour::Gren }
        fn pattern(c: Colour) -> bool $ { c is Blue }
        fn method(v: Vec<u8>) -> bool $ { v.contain(1) || v.is_empty() || v.len > 0 }
        fn unwraps(o: Option<u8>) -> u8 $ { o.unwrap() }
        fn hidden(s: String) -> String % { string_trim(&s) }
        fn kind() -> u8 $ { constant }
        fn scoped() -> u8 $ { { let inner = 1; } inner }",
        expect![[r#"
            local Name: cannot find the value `cuont` | did you mean `count`?
            constant Name: cannot find the value `LIMT` | did you mean `LIMIT`?
            function Name: cannot find the fn `constnat` | did you mean `constant`?
            free Name: cannot find the fn `min` | it is a method: write `a.min(b)` or `a.max(b)`
            written Name: cannot find the type `Piont` | did you mean `Point`?
            written Name: cannot find the type `str` | write `String`
            field Name: `Point` has no field `nort` | did you mean `north`?
            literal Name: `Point` has no field `west` | did you mean `east`?
            variant Name: `Colour` has no variant `Gren` | did you mean `Green`?
            pattern Name: cannot find the variant `Blue` | the variants are `Red`, `Green`
            method Name: `Vec<u8>` has no method `contain` | did you mean `contains`?
            method Name: `Vec<u8>` has no method `is_empty` | write `x.len() == 0`
            method Name: `Vec<u8>` has no field `len` | it is a method: write `len()`
            unwraps Name: `Option<u8>` has no method `unwrap` | take the value apart with `match` or `if let`
            hidden Name: cannot find the fn `string_trim`
            kind Name: `constant` is a fn, not a value
            scoped Name: cannot find the value `inner`
        "#]],
    );
}

#[test]
fn a_bare_variant_needs_one_meaning() {
    let enums = "enum A { Nil, One } enum B { Nil, Two, None }";
    accepts(&format!(
        "{enums}
        fn by_type(a: A) -> (B, Option<u8>, B) $ {{ if Nil == a || a is Nil {{ (Nil, None, None) }} else {{ (Two, None, Nil) }} }}"
    ));
    refuses(
        &format!("{enums} fn unclear() -> () $ {{ let x = Nil; }}"),
        expect![[r#"
        unclear Name: `Nil` is a variant of more than one enum | write `A::Nil` or `B::Nil`
    "#]],
    );
}

#[test]
fn a_programs_own_item_wins_over_a_built_in() {
    accepts(
        "struct Map { size: u8 }
        spec fn is_digit(a: bool, b: bool) -> bool { a && b }
        spec fn fold(x: u8) -> bool { is_digit(true, true) }
        fn sorted(m: Map) -> u8 $ { m.size }
        fn user(s: String) -> u8 req all_digits(s) && fold(1) ens true fx pure { sorted(Map { size: 1 }) }",
    );
}

#[test]
fn contextual_words_are_ordinary_names() {
    accepts(
        "fn f(old: &mut u8, result: u8) -> u8 req old < result ens result == old(old) && final(old) == old(result) fx pure {
            let final = *old; *old = result; assert old(old) == final; final
        }",
    );
}

#[test]
fn an_unusable_item_blocks_without_follow_on_errors() {
    let report = report(
        "struct Broken { x: Missing }
        fn twice() -> u8 $ { 1 }
        fn twice() -> u8 $ { 2 }
        fn reads(b: Broken) -> u8 $ { let Broken { x } = b; x.len() + b.y }
        fn calls() -> bool $ { let mut v = Vec::new(); v.push(twice()); v[0].field }",
    );
    let blocked = report.items.iter().filter(|item| item.status == Status::Blocked);
    assert_eq!(blocked.map(|item| item.item.as_str()).collect::<Vec<_>>(), ["reads", "calls"]);
    expect![[r#"
        Broken Name: cannot find the type `Missing`
        twice Name: `twice` is defined more than once | rename or remove one of them: all the files of a package share one namespace
        twice Name: `twice` is defined more than once | rename or remove one of them: all the files of a package share one namespace
    "#]].assert_eq(&errors(&report));
}
