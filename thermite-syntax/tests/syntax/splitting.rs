//! Cutting a file into items.

use expect_test::{Expect, expect};
use proptest::prelude::*;
use thermite_syntax::{ItemKind, parse_file, parse_item, resplit, split};

use crate::strategies::{EVERY_FORM, any_text, edited, soup};

fn check(text: &str, expect: Expect) {
    let describe = |span: thermite_syntax::ItemSpan| {
        let item = &text[span.range];
        let error = parse_item(item).errors().first().map(|error| format!("  !! {error}")).unwrap_or_default();
        format!("{:?} {}: {item:?}{error}\n", span.kind, span.name.as_deref().unwrap_or("-"))
    };
    expect.assert_eq(&split(text).into_iter().map(describe).collect::<String>());
}

#[test]
fn attributes_and_witnesses_are_inside_and_comments_outside() {
    check(
        "\u{feff}// fn no\n#[a] // b\n#[c] fn f() -> () req a ens b fx pure { \"fn\" } // d\n\
         witness { falsify 1; }\n// e\nspec fn p() -> bool { lemma } #[dangling]",
        expect![[r##"
            Fn f: "#[a] // b\n#[c] fn f() -> () req a ens b fx pure { \"fn\" } // d\nwitness { falsify 1; }"
            SpecFn p: "spec fn p() -> bool { lemma }"
            Stray -: "#[dangling]"  !! expected an item, found the end of the item
        "##]],
    );
}

#[test]
fn an_item_starts_wherever_it_stands() {
    check(
        "fn a( { [ struct B { const C: u8 = 1; \"open\nlemma d( spec fn e enum F {} fn",
        expect![[r#"
        Fn a: "fn a( { ["  !! expected a name, found `{`
        Struct B: "struct B {"  !! this bracket is never closed
        Const C: "const C: u8 = 1;"
        Stray -: "\"open"  !! this string is never closed
        Lemma d: "lemma d("  !! this bracket is never closed
        SpecFn e: "spec fn e"  !! expected `(`, found the end of the item
        Enum F: "enum F {}"
        Fn -: "fn"  !! expected a name, found the end of the item
    "#]],
    );
}

#[test]
fn stray_text_spoils_no_item() {
    check(
        "use a;\nstruct S { a: u8 } inv match a { _ => true }\nuse b;\nenum E {};\nimpl S {\n\
         spec fn f() -> u8 dec if a { 1 } else { 2 } { 1 }\n}\nconst C: u8 = { 1 }; mod m;",
        expect![[r#"
            Stray -: "use a;"  !! Thermite has no `use`
            Struct S: "struct S { a: u8 } inv match a { _ => true }"
            Stray -: "use b;"  !! Thermite has no `use`
            Enum E: "enum E {}"
            Stray -: ";\nimpl S {"  !! this `;` ends nothing
            SpecFn f: "spec fn f() -> u8 dec if a { 1 } else { 2 } { 1 }"
            Stray -: "}"  !! this `}` closes nothing
            Const C: "const C: u8 = { 1 };"
            Stray -: "mod m;"  !! Thermite has no `mod`
        "#]],
    );
}

#[test]
fn modifiers_are_errors_of_the_item_after_them() {
    check(
        "enum A {} pub struct B {} pub(crate) const fn c() pub extern \"C\" fn d() proof fn e()\n\
         struct F { open: bool } inv open\nstruct G { prop: bool } inv !prop\nfn h()",
        expect![[r#"
            Enum A: "enum A {}"
            Struct B: "pub struct B {}"
            Fn c: "pub(crate) const fn c()"  !! Thermite has no such `pub` before an item
            Fn d: "pub extern \"C\" fn d()"  !! Thermite has no `extern` before an item
            Fn e: "proof fn e()"  !! Thermite has no `proof` before an item
            Struct F: "struct F { open: bool } inv open"
            Struct G: "struct G { prop: bool } inv !prop"
            Fn h: "fn h()"  !! this function has no return type
        "#]],
    );
}

#[test]
fn text_that_may_be_part_of_an_invariant_is_not_stray() {
    check(
        "struct A {} inv a b\nstruct B {} inv a\ninv b\nstruct C {}\ninvariant a",
        expect![[r#"
        Struct A: "struct A {} inv a b"  !! expected the end of the struct, found `b`
        Struct B: "struct B {} inv a\ninv b"  !! a struct has one `inv`
        Struct C: "struct C {}\ninvariant a"  !! Thermite has no `invariant`
    "#]],
    );
}

fn text_and_edit() -> impl Strategy<Value = (String, String)> {
    prop_oneof![4 => soup(120), 1 => Just(EVERY_FORM.to_owned())]
        .prop_flat_map(|text| (Just(text.clone()), edited(text)))
}

proptest! {
    #[test]
    fn resplit_equals_split((old, new) in text_and_edit()) {
        prop_assert_eq!(resplit(&old, &split(&old), &new), split(&new));
        prop_assert_eq!(resplit(&new, &split(&new), &old), split(&old));
    }

    #[test]
    fn any_text_parses_losslessly(text in prop_oneof![any_text(), any::<String>()]) {
        prop_assert_eq!(parse_file(&text).syntax().to_string(), text.as_str());
        let whole = parse_item(&text);
        prop_assert_eq!(whole.syntax().to_string(), text.as_str());
        prop_assert!(whole.errors().iter().all(|error| text.get(std::ops::Range::<usize>::from(error.range)).is_some()));
    }

    #[test]
    fn a_span_agrees_with_its_tree(text in any_text()) {
        for span in split(&text) {
            let parse = parse_item(&text[span.range]);
            prop_assert!(parse.errors().len() <= 1);
            if parse.header_is_complete() {
                let item = parse.item().unwrap();
                prop_assert_ne!(span.kind, ItemKind::Stray);
                prop_assert_eq!((item.kind(), item.name().map(|name| name.text())), (span.kind, span.name));
            }
        }
    }
}
