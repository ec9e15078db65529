//! Very deep and very long input, on a small stack.

use thermite_syntax::{ErrorKind, MAX_NESTING, MAX_TREE_DEPTH, Parse, WalkEvent, address, format, parse_file};

use crate::in_body;

/// Opening, innermost and closing text, and the statement that holds them at `$`.
const NESTINGS: &[[&str; 4]] = &[
    ["(", "x", ")", "$"],
    ["[", "x", "]", "$"],
    ["{", "", "}", "$"],
    ["f(", "x", ")", "$"],
    ["S { a: ", "x", "}", "$"],
    ["!", "x", "", "$"],
    ["&", "x", "", "$"],
    ["|x| ", "x", "", "$"],
    ["return ", "x", "", "$"],
    ["forall (i: usize) in xs. ", "x", "", "$"],
    ["if a {", "x", "}", "$"],
    ["if ", "x", " {}", "$"],
    ["match a { _ => ", "x", "}", "$"],
    ["loop inv a dec b {", "x", "}", "$"],
    ["a || a && a == a | a ^ a & a << a + a * (", "x", ")", "$"],
    ["Box<", "T", ">", "let x: $ = y;"],
    ["&", "T", "", "let x: $ = y;"],
    ["Some(", "x", ")", "let $ = y;"],
];

/// The first operand and one link.
const CHAINS: &[[&str; 2]] = &[
    ["a", " && a"],
    ["a", " + a * a"],
    ["a", " ==> a"],
    ["a", " as u8"],
    ["a", ".b"],
    ["a", ".f(1)"],
    ["a", "[0]"],
    ["if a { 1 }", " else if a { 1 }"],
];

/// Parses, compares, formats and drops on a 2 MB stack.
fn error_kind(body: String) -> Option<ErrorKind> {
    let work = move || {
        let text = in_body(&body);
        let parse = parse_file(&text);
        assert!(parse == parse_file(&text));
        assert!(depth(&parse) <= MAX_TREE_DEPTH);
        assert!(parse.header_is_complete());
        assert!(parse.syntax().text() == text.as_str());
        assert!(!address::all(&parse.item().unwrap()).is_empty());
        assert_eq!(parse_file(&format(&text)).errors().len(), parse.errors().len());
        parse.errors().first().map(|error| error.kind)
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap()
}

fn depth(parse: &Parse) -> usize {
    let depths = parse.syntax().preorder().scan(0, |depth, event| {
        *depth = if matches!(event, WalkEvent::Enter(_)) { *depth + 1 } else { *depth - 1 };
        Some(*depth)
    });
    depths.max().unwrap()
}

#[test]
fn nesting_is_limited() {
    for [opening, innermost, closing, statement] in NESTINGS {
        let nest = |n| statement.replace('$', &format!("{}{innermost}{}", opening.repeat(n), closing.repeat(n)));
        assert_eq!(error_kind(nest(MAX_NESTING)), None, "{opening}");
        assert_eq!(error_kind(nest(MAX_NESTING + 2)), Some(ErrorKind::Limit), "{opening}");
        assert_eq!(error_kind(nest(3_000)), Some(ErrorKind::Limit), "{opening}");
    }
}

#[test]
fn chains_are_limited_only_by_the_depth_of_the_tree() {
    for [first, link] in CHAINS {
        let chain = |n| format!("{first}{}", link.repeat(n));
        assert_eq!(error_kind(chain(MAX_TREE_DEPTH - 10)), None, "{link}");
        assert_eq!(error_kind(chain(2 * MAX_TREE_DEPTH)), Some(ErrorKind::Limit), "{link}");
    }
}

#[test]
fn lists_are_not_limited() {
    assert_eq!(error_kind(format!("{}[{}]", "assert (a);".repeat(10_000), "1,".repeat(10_000))), None);
}

#[test]
fn a_parse_can_cross_threads() {
    let parse = parse_file("enum E {}");
    let copy = std::thread::scope(|scope| scope.spawn(|| parse.clone()).join().unwrap());
    assert_eq!(copy, parse);
    assert_ne!(copy, parse_file("enum F {}"));
}
