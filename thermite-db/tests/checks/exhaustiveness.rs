use expect_test::expect;
use thermite_db::FindingKind;

use crate::{check, errors, report};

const TYPES: &str = "
enum Shape { Dot, Line(u8), Rect { w: u8, filled: bool } }
enum Side { Left, Right }
const HOME: (Side, bool) = (Side::Left, true);
";

fn matching(ty: &str, arms: &[&str]) -> String {
    let arms: Vec<String> = arms.iter().map(|arm| format!("{arm} => {{}}")).collect();
    format!("{TYPES} fn f(x: {ty}) -> () req true ens true fx pure {{ match x {{ {} }} }}", arms.join("\n"))
}

fn missing(ty: &str, arms: &[&str]) -> String {
    let report = report(&matching(ty, arms));
    let message = errors(&report.item("f").unwrap().findings).next().map_or("nothing", |error| &error.message);
    message.trim_start_matches("this `match` does not cover ").to_owned()
}

#[test]
fn the_message_shows_the_missing_patterns() {
    let cases: &[(&str, &[&str])] = &[
        ("bool", &["true"]),
        ("bool", &["true | false"]),
        ("u8", &["0", "1", "3"]),
        ("&Shape", &["Dot"]),
        ("Shape", &["Dot", "Line(_)", "Rect { filled: true, .. }"]),
        ("Shape", &["Dot | Line(_)", "Rect { w, .. } if w > 0"]),
        ("(bool, Option<Side>)", &["(true, _)", "(_, Some(Left))"]),
        ("(Side, bool)", &["HOME", "(Right, _)"]),
        ("(Side, bool)", &["HOME", "(Right, _) | (_, false)"]),
        ("Result<Option<bool>, Side>", &["Ok(Some(true))", "Err(Left)"]),
        ("(Shape, Shape)", &["(Dot, Dot)", "(Line(_), Line(_))"]),
        ("&[bool]", &["[]", "[true, ..]"]),
        ("&[bool]", &["[]", "[_]", "[true, .., _]", "[_, .., true]"]),
        ("&[bool]", &["[]", "[true, ..]", "[false, ..rest]"]),
        ("&[u8]", &["[_, _]"]),
        ("[bool; 1]", &["[true, ..]", "[.., false]"]),
        ("[bool; 1000]", &["[true, ..]", "[.., false]"]),
        ("u8", &["_ if true"]),
    ];
    let lines = cases.iter().map(|(ty, arms)| format!("{ty}: {} misses {}\n", arms.join("; "), missing(ty, arms)));
    expect![[r#"
        bool: true misses `false`
        bool: true | false misses nothing
        u8: 0; 1; 3 misses `2`
        &Shape: Dot misses `Shape::Line(_)` and `Shape::Rect { .. }`
        Shape: Dot; Line(_); Rect { filled: true, .. } misses `Shape::Rect { filled: false, .. }`
        Shape: Dot | Line(_); Rect { w, .. } if w > 0 misses `Shape::Rect { .. }`
        (bool, Option<Side>): (true, _); (_, Some(Left)) misses `(false, None)` and `(false, Some(Side::Right))`
        (Side, bool): HOME; (Right, _) misses `(Side::Left, false)`
        (Side, bool): HOME; (Right, _) | (_, false) misses nothing
        Result<Option<bool>, Side>: Ok(Some(true)); Err(Left) misses `Ok(None)`, `Ok(Some(false))` and `Err(Side::Right)`
        (Shape, Shape): (Dot, Dot); (Line(_), Line(_)) misses `(Shape::Rect { .. }, _)`, `(Shape::Dot, Shape::Line(_))`, `(Shape::Dot, Shape::Rect { .. })` and more
        &[bool]: []; [true, ..] misses `[false, ..]`
        &[bool]: []; [_]; [true, .., _]; [_, .., true] misses `[false, .., false]`
        &[bool]: []; [true, ..]; [false, ..rest] misses nothing
        &[u8]: [_, _] misses `[]`, `[_]` and `[_, _, _, ..]`
        [bool; 1]: [true, ..]; [.., false] misses nothing
        [bool; 1000]: [true, ..]; [.., false] misses `[false, .., true]`
        u8: _ if true misses `_`
    "#]].assert_eq(&lines.collect::<String>());
}

#[test]
fn all_values_of_an_integer_cover_it_in_a_body_but_not_in_a_spec() {
    let values: Vec<String> = (-128..=127).map(|value: i32| value.to_string()).collect();
    let values: Vec<&str> = values.iter().map(String::as_str).collect();
    assert_eq!(missing("i8", &values), "nothing");
    assert_eq!(missing("i8", &values[1..]), "`-128`");
    let spec = report(&format!("spec fn f(x: i8) -> bool {{ match x {{ {} => true }} }}", values.join(" | ")));
    assert_eq!(spec.items[0].findings[0].message, "this `match` does not cover `_`");
}

#[test]
fn every_part_of_an_item_is_checked() {
    check(
        "
struct S { a: bool } inv match a { true => true }
const C: u8 = match true { true => 1 };
spec fn s(o: Option<Box<bool>>) -> bool { match o { Some(true) => true, None => false } }
lemma l(b: bool) req true ens true { assert match b { false => true }; }
fn contract(b: bool) -> () req match b { true => true } ens true fx pure {}
fn invariant(b: bool) -> () req true ens true fx pure { for i in 0..1 inv match b { true => true } {} }
fn refutable(o: Option<u8>) -> () req true ens true fx pure { let Some(x) = o; }
",
        expect![[r#"
            S: exhaustiveness at `a`: this `match` does not cover `false`
              help: add an arm for each, or a last arm `_ => ..`
            C: exhaustiveness at `true`: this `match` does not cover `false`
              help: add an arm for each, or a last arm `_ => ..`
            s: exhaustiveness at `o`: this `match` does not cover `Some(false)`
              help: add an arm for each, or a last arm `_ => ..`
            l: exhaustiveness at `b`: this `match` does not cover `true`
              help: add an arm for each, or a last arm `_ => ..`
            contract: exhaustiveness at `b`: this `match` does not cover `false`
              help: add an arm for each, or a last arm `_ => ..`
            invariant: exhaustiveness at `b`: this `match` does not cover `false`
              help: add an arm for each, or a last arm `_ => ..`
            refutable: exhaustiveness at `Some(x)`: this `let` does not cover `None`
              help: use `match` or `if let` for a pattern that can fail
        "#]],
    );
}

#[test]
fn a_long_table_is_within_the_budget() {
    let arms: Vec<String> = (0..2000).map(|key| format!("({key}, _)")).collect();
    assert_eq!(missing("(u32, bool)", &arms.iter().map(String::as_str).collect::<Vec<_>>()), "`(2000, _)`");
}

#[test]
fn an_exponential_match_is_refused() {
    const WIDTH: usize = 40;
    let row = |column: usize, value: bool, last: bool| {
        let mut cells = vec!["_".to_owned(); WIDTH];
        (cells[column], cells[WIDTH - 1]) = (value.to_string(), last.to_string());
        format!("[{}]", cells.join(", "))
    };
    let rows = (0..WIDTH - 1).flat_map(|at| [true, false].map(|it| [row(at, it, true), row(at, it, false)])).flatten();
    let rows: Vec<String> = rows.collect();
    let report = report(&matching("[bool; 40]", &rows.iter().map(String::as_str).collect::<Vec<_>>()));
    let finding = &report.item("f").unwrap().findings[0];
    assert_eq!(finding.kind, FindingKind::Limit);
    assert!(finding.message.contains("too many cases"), "{}", finding.message);
}
