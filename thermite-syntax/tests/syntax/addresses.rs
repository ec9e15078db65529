//! Addresses.

use expect_test::expect;
use thermite_syntax::{Address, TextSize, address, parse_file, parse_item};

use crate::strategies::EVERY_FORM;

const FUNCTION: &str = "fn f() -> () req a ens b ens ?7 fx pure dec n \
    { while c inv d inv e dec g { for i in 0..1 inv h { assert j; } } ?0 loop inv k dec l {} assert m; }";

#[test]
fn all_addresses_in_source_order() {
    let items = parse_file(&format!("{FUNCTION} struct S {{}} inv a const C: u8 = {{ 1 }};")).tree().items();
    let lines = items.flat_map(|item| address::all(&item)).map(|(address, node)| {
        format!("{address}: {}\n", node.to_string().chars().take(24).collect::<String>().trim_end())
    });
    expect![[r#"
        f: fn f() -> () req a ens b
        f.req: req a
        f.ens#1: ens b
        f.ens#2: ens ?7
        f.?7: ?7
        f.fx: fx pure
        f.dec: dec n
        f.body: { while c inv d inv e de
        f.loop#1: while c inv d inv e dec
        f.loop#1.inv#1: inv d
        f.loop#1.inv#2: inv e
        f.loop#1.dec: dec g
        f.loop#1.body: { for i in 0..1 inv h {
        f.loop#2: for i in 0..1 inv h { as
        f.loop#2.inv#1: inv h
        f.loop#2.body: { assert j; }
        f.assert#1: assert j;
        f.?0: ?0
        f.loop#3: loop inv k dec l {}
        f.loop#3.inv#1: inv k
        f.loop#3.dec: dec l
        f.loop#3.body: {}
        f.assert#2: assert m;
        S: struct S {} inv a
        S.inv: inv a
        C: const C: u8 = { 1 };
    "#]]
    .assert_eq(&lines.collect::<String>());
}

#[test]
fn an_address_prints_parses_and_resolves_to_its_node() {
    for item in parse_file(&format!("{EVERY_FORM}{FUNCTION}")).tree().items() {
        for (address, node) in address::all(&item) {
            assert_eq!(address.to_string().parse().as_ref(), Ok(&address));
            assert_eq!(address::of_node(&node).as_ref(), Some(&address));
            assert_eq!(address.resolve(&item), Some(node));
        }
    }
}

#[test]
fn the_innermost_address_at_an_offset() {
    let item = parse_item(FUNCTION).item().unwrap();
    let at = |needle| address::at_offset(&item, TextSize::new(FUNCTION.find(needle).unwrap() as u32)).unwrap();
    let found = ["->", "b ens", "c inv", "j;", "?0", " ?0"].map(|needle| at(needle).to_string());
    assert_eq!(found, ["f", "f.ens#1", "f.loop#1", "f.assert#1", "f.?0", "f.body"]);
}

#[test]
fn absent_parts_do_not_resolve() {
    let item = parse_item(FUNCTION).item().unwrap();
    for text in ["g", "f.ens#3", "f.inv", "f.loop#2.dec", "f.?1"] {
        assert_eq!(text.parse::<Address>().unwrap().resolve(&item), None, "{text}");
    }
}

#[test]
fn malformed_addresses() {
    for text in ["", "f.", ".req", "f g", "f.ens", "f.ens#0", "f.ens#+1", "f.loop#1.req", "f.body.body", "f.?"] {
        assert!(text.parse::<Address>().is_err(), "{text}");
    }
}
