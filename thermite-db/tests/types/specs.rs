use expect_test::expect;

use crate::{accepts, refuses};

#[test]
fn integers_sequences_and_pointers_mix() {
    accepts(
        r#"enum List { Nil, Cons(u8, Box<List>) }
        spec fn mixed(a: u8, b: &i64, v: Vec<u32>, s: String, l: Box<List>, m: Map<u8, u8>) -> Option<(nat, &[u8])> {
            let joined = if a < b { v } else { [a, b] };
            match l {
                Cons(x, Cons(300, _)) if s == v || s.concat("a") < "b" => Some((x - b, joined.with(0, *a))),
                _ if l == Cons(a + 1, Nil) && m.with(-1, 999).get(b) == Some(b) => Some((0, [])),
                _ => None,
            }
        }"#,
    );
    refuses(
        "spec fn shape(a: u8, t: (u8, bool)) -> bool { t == (a, a) || a }",
        expect![[r#"
        shape Type: cannot compare `(u8, bool)` with `(u8, u8)`
        shape Type: expected `bool`, found `u8` | compare it: `x != 0`
    "#]],
    );
}

#[test]
fn a_spec_decides_no_type_of_the_body() {
    accepts(
        "fn f(wide: u64) -> i8 $ {
            let mut x = 0;
            spec let before = x;
            while x < 9 inv x <= wide + before dec 9 - x { let x = true; assert x; }
            x
        }",
    );
}

#[test]
fn old_final_and_result_have_their_places() {
    refuses(
        "fn bare(p: &mut u8) -> () req true ens p == 1 fx pure { }
        fn early(p: &mut u8) -> () req old(p) == 1 && result == () ens true fx pure { }
        fn shared(p: &u8) -> () req true ens final(p) == old(p) fx pure { }
        fn path(p: &mut (u8, u8)) -> () req true ens old(p.0) == 1 fx pure { }
        fn inside(p: &mut u8) -> () $ { let x = 1; assert final(p) == old(x); }
        fn running(p: &mut u8) -> u8 $ { spec let g = 1; old(p) + g }",
        expect![[r#"
            bare Name: `p` is `&mut`, so `ens` must say which value it means | write `old(p)` for its value on entry, or `final(p)` for that on return
            early Name: `old` has no meaning here, where nothing has changed | write the name alone
            early Name: `result` has no meaning here | it names the returned value, in the `ens` of a fn
            shared Name: `p` is not `&mut`, so it has no final value | write the name alone, or make the parameter `&mut`
            path Name: `old` takes the name of a parameter | put the rest outside: `old(p).field`, `old(p).len()`
            inside Name: `final` stands only in `ens` | write the name alone for the current value
            inside Name: `old` takes the name of a parameter | to remember the value of a local, write `spec let before = x;`
            running Cage: `old` stands only in specs | keep the value in a `let` before it changes
            running Cage: `g` exists only in specs, so a body cannot read it | use a plain `let` for a value that the code needs
        "#]],
    );
}

#[test]
fn bodies_and_specs_keep_apart() {
    refuses(
        "lemma fact(x: u8) req true ens true { }
        lemma changes(p: &mut u8) req true ens true { }
        lemma loops(x: u8) req true ens true { let mut y = x; y = 1; for i in 0..1 inv true { } }
        spec fn steps(x: u8) -> bool { assert x > 0; fact(x); return true }
        spec fn grows(v: Vec<u8>, s: String) -> bool { v == Vec::new() || v.pop() is Some || s.contains(s) }
        fn quantifies(xs: &[u8]) -> bool $ { sorted(xs) ==> forall_in(xs, |x| x > 0) }
        fn valued(x: u8) -> () $ { let unit = fact(x); }
        fn statements(x: u8) -> () $ { match x { 0 => fact(x), _ => if x > 1 { fact(x - 1) } } }",
        expect![[r#"
            changes Type: only a parameter of a fn can be `&mut` | use a shared reference, or the value itself
            loops Cage: `let mut` cannot stand in a lemma | a lemma changes nothing; to repeat a step, let it call itself
            loops Cage: an assignment cannot stand in a lemma | a lemma changes nothing; to repeat a step, let it call itself
            loops Cage: a loop cannot stand in a lemma | a lemma changes nothing; to repeat a step, let it call itself
            steps Cage: `assert` cannot stand in a spec | a spec uses `let`, `if`, `match` and calls, and repeats by recursion
            steps Cage: the lemma `fact` has no value | call it as a statement, in the body of a fn or a lemma
            steps Cage: `return` stands only in the body of a fn or a lemma | make the value a branch of an `if` or a `match`
            grows Cage: `Vec::new` cannot stand in a spec | write what it means: `[]`
            grows Cage: `pop` cannot stand in a spec | write what it means: `None` if `s` is empty; else `Some(s.last())`, and `s` becomes `s[..s.len() - 1]`
            grows Cage: `contains` of a `String` cannot stand in a spec | write `contains_sub(s, p)`
            quantifies Cage: `==>` stands only in specs | write `!a || b`
            quantifies Cage: `sorted` stands only in specs | compute it with a loop
            quantifies Cage: `forall_in` stands only in specs | compute it with a loop
            valued Cage: the lemma `fact` has no value | call it as a statement, in the body of a fn or a lemma
        "#]],
    );
}

#[test]
fn quantifiers_nest_only_within_the_decidable_fragment() {
    accepts(
        "spec fn least(a: &[u8]) -> bool { exists (i: usize) in a. forall (j: usize) in a. i == j || a[i] < a[j] }
        spec fn negated(a: &[u8]) -> bool { !(forall (i: usize) in a. exists (j: usize) in a. a[i] < a[j]) }
        spec fn premise(a: &[u8]) -> bool { forall (i: usize) in a. (exists (j: usize) in a. a[i] < a[j]) ==> a[i] == 0 }
        spec fn single(a: &[u8]) -> bool { forall (i: usize) in a. a[i] == i + 1 }
        spec fn beside(a: &[u8]) -> bool { forall_range(0, count_where(a, |x| x > 0), |i| least(&a[..i])) }",
    );
    refuses(
        "spec fn alternates(a: &[u8]) -> bool { forall (i: usize) in a. exists (j: usize) in a. a[i] < a[j] }
        spec fn hidden(a: &[u8]) -> bool { forall (i: usize) in a. !(forall (j: usize) in a. a[i] < a[j]) }
        spec fn equated(a: &[u8], b: bool) -> bool { b == (exists (i: usize) in a. forall (j: usize) in a. a[i] < a[j]) }
        spec fn adds(a: &[u8]) -> bool { forall (i: usize) in a. forall (j: usize) in a. a[i + 1] < a[j] }
        spec fn closure(a: &[u8]) -> bool { forall_range(0, 9, |i| sorted(&a[..i])) }",
        expect![[r#"
            alternates Cage: once negations are pushed in, this is an `exists` under a `forall` | move the inner quantifier into a spec fn, and call that
            hidden Cage: once negations are pushed in, this is an `exists` under a `forall` | move the inner quantifier into a spec fn, and call that
            equated Cage: once negations are pushed in, this is an `exists` under a `forall` | move the inner quantifier into a spec fn, and call that
            adds Cage: under nested quantifiers, `i` may stand only as an index or in a comparison | move the inner quantifier into a spec fn, and call that
            closure Cage: a combinator cannot stand inside the closure of another | move the inner one into a spec fn, and call that
        "#]],
    );
}

#[test]
fn a_tagged_clause_compares_no_unbounded_value() {
    refuses(
        "enum List { Nil, Cons(u8, Box<List>) }
        fn flat(a: &[u8], t: (u8, Option<u8>)) -> () req true ens@bv8 t == t && a.contains(1) ens a == a fx pure { }
        fn sequence(a: &[u8]) -> () req true ens@bv8 a == a && sorted(a) fx pure { }
        fn list(l: Option<List>) -> () $ { for i in 0..1 inv@bv8 l != None { } }",
        expect![[r#"
            sequence Type: a `@bv` clause cannot compare values of `[u8]` as a whole | compare the integers in them one by one, or move this to a clause without a tag
            sequence Type: a `@bv` clause cannot compare values of `[u8]` as a whole | compare the integers in them one by one, or move this to a clause without a tag
            list Type: a `@bv` clause cannot compare values of `Option<List>` as a whole | compare the integers in them one by one, or move this to a clause without a tag
        "#]],
    );
}

#[test]
fn a_measure_matters_only_where_it_is_needed() {
    refuses(
        "spec fn ignored(xs: &[u8]) -> bool dec xs { true }
        spec fn pair(a: u8, b: u8) -> bool dec (a, b) { a == 0 || pair(a - 1, b) }
        spec fn needed(xs: &[u8]) -> bool dec xs { xs.len() == 0 || needed(&xs[1..]) }
        fn nested(a: u8) -> () $ { while a > 0 inv true dec (a, (a, a)) { } }",
        expect![[r#"
            needed Type: a measure is an integer, an enum value, or a tuple of those | name a quantity that gets smaller, such as `xs.len()` or `n - i`
            nested Type: a measure is an integer, an enum value, or a tuple of those | name a quantity that gets smaller, such as `xs.len()` or `n - i`
        "#]],
    );
}
