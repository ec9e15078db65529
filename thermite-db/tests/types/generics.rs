//! Type parameters and `spec` fields: what is refused, and how the refusal reads.

use expect_test::expect;

use crate::refuses;

#[test]
fn an_unmet_bound_or_a_growing_type_names_its_fix() {
    refuses(
        "fn first<T: Ord>(xs: &[T]) -> usize $ { 0 }
        fn unordered<T>(a: T, b: T) -> bool $ { a < b }
        fn unmet(a: Map<u8, u8>) -> usize $ { first(&[a]) }
        fn cloned<T>(a: &T) -> T % { a.clone() }
        fn added<T: Copy>(a: T) -> T $ { a + 1 }
        fn larger<T: Ord + Copy>(a: T) -> T $ { a.max(a) }
        fn idle<T>(a: u8) -> u8 $ { a }
        enum Grows<T> { End, More(T, Box<Grows<Vec<T>>>) }
        enum Changes<T> { Stop, Next(T, Box<Changes<u8>>) }
        struct Ping<T> { pongs: Vec<Pong<T>> }
        struct Pong<T> { pings: Vec<Ping<T>> }",
        expect![[r#"
            unordered Type: `T` has no order | add the bound where `T` is declared: `T: Ord`
            unmet Type: `first` needs `T: Ord`, and `Map<u8, u8>` is not `Ord` | `Map<u8, u8>` has no order: compare a key of it
            cloned Type: `clone` would copy a `T`, which is not `Clone` | add the bound where `T` is declared: `T: Clone`
            added Type: expected an integer, found `T`
            larger Name: `T` has no method `max` | it is a method of integers: write `if a <= b { a } else { b }`
            idle Type: `T` stands in no parameter and not in the result, so nothing decides it | use it there, or remove it
            Grows Type: `Grows` holds `Grows<Vec<T>>`, so its recursion changes or grows the type | in a recursion, pass each type parameter on as it is
            Changes Type: `Changes` holds `Changes<u8>`, so its recursion changes or grows the type | in a recursion, pass each type parameter on as it is
            Ping Type: `T` is only passed around the recursion of `Ping` | use it in a field, or remove it
            Pong Type: `T` is only passed around the recursion of `Pong` | use it in a field, or remove it
        "#]],
    );
}

#[test]
fn no_body_depends_on_a_spec_field() {
    refuses(
        "struct S { real: u8, spec ghost: u8 }
        enum E { V { spec ghost: u8 } }
        const C: S = S { real: 0, ghost: 0 };
        fn same<T>(a: &T, b: &T) -> bool $ { *a == *b }
        fn read(s: S) -> u8 $ { s.ghost }
        fn bound(s: S) -> u8 $ { let S { ghost, .. } = s; 0 }
        fn compared(a: Option<S>) -> bool $ { a == a }
        fn searched(all: &[S], s: S) -> bool $ { all.contains(s) }
        fn shown(s: S) -> String % { s.to_string() }
        fn keyed(all: &[S]) -> usize % { all.to_set().len() }
        fn passed(s: S) -> bool $ { same(&s, &s) }",
        expect![[r#"
            E Type: only a struct has `spec` fields | let the variant hold a struct
            C Type: a constant cannot have a `spec` field | make it a fn
            read Cage: `ghost` is a `spec` field, so a body cannot read it | read it in a spec or a `spec let`; to change it, assign it as a whole
            bound Cage: `ghost` is a `spec` field, so a body cannot read it | read it in a spec or a `spec let`; to change it, assign it as a whole
            compared Type: a body cannot compare a `S`, since its `spec` field is erased | use its other fields
            searched Type: a body cannot compare a `S`, since its `spec` field is erased | use its other fields
            shown Type: a body cannot show a `S`, since its `spec` field is erased | use its other fields
            keyed Type: a body cannot use as a key a `S`, since its `spec` field is erased | use its other fields
            keyed Type: a body cannot use as a key a `S`, since its `spec` field is erased | use its other fields
            passed Type: a body cannot pass for a type parameter a `S`, since its `spec` field is erased | use its other fields
        "#]],
    );
}
