//! Questions about a place, which `$` marks.

use expect_test::expect;
use thermite_db::{Host, ide::Editor};

use crate::fixture::{check, proofs_only};

const ITEMS: &str = "struct Span { lo: u8, hi: u8 } inv lo <= hi
enum Shape { Dot, Line(Span) }
const MOST: u8 = 9;
fn width(span: &Span, by: u8) -> u8 req by < MOST ens result == span.hi - span.lo fx pure { span.hi - span.lo }
";

fn at<T>(marked: &str, ask: impl FnOnce(Editor, usize, &str) -> T) -> T {
    let (marked, mut host) = (format!("{ITEMS}{marked}"), Host::new(proofs_only()).unwrap());
    let source = marked.replace('$', "");
    host.set_file("a.th", &source);
    ask(host.snapshot().editor("a.th"), marked.find('$').unwrap_or(0), &source)
}

fn in_a_body(code: &str) -> String {
    format!("fn f(s: Span, n: u8) -> u8 req true ens result >= 0 fx pure {{ {code} }}")
}

fn renamed(marked: &str, name: &str) -> String {
    at(marked, |editor, offset, source| match editor.rename(offset, name) {
        Ok(edits) => {
            let mut text = source.to_owned();
            edits.iter().rev().for_each(|edit| text.replace_range(edit.span.range.clone(), &edit.text));
            assert!(check(&text).passed, "{text}");
            text.lines().filter(|line| !source.contains(line)).map(|line| format!("{line}\n")).collect()
        }
        Err(error) => format!("refused: {error}\n"),
    })
}

#[test]
fn renaming_keeps_what_each_name_means() {
    let cases = [
        ("let lo = 0; let t = Span { lo, hi: n }; t.$lo", "start"),
        ("let $lo = 0; let t = Span { lo, hi: n }; t.lo", "start"),
        ("let a = $n; let n = a; n", "count"),
        ("match Shape::Line(s) { $Line(t) => t.hi, Shape::Dot => MOST }", "Bar"),
        ("let $a = 1; a / 2 + n / 2", "n"),
        ("$width(&s, 1)", "f"),
        ("$n", "while"),
        ("n.$min(1)", "least"),
        ("assert n > 0 ==> forall_range(0, 3, |$i| i < 3) by { assert i >= 0; } n", "k"),
    ];
    expect![[r#"
        struct Span { start: u8, hi: u8 } inv start <= hi
        fn width(span: &Span, by: u8) -> u8 req by < MOST ens result == span.hi - span.start fx pure { span.hi - span.start }
        fn f(s: Span, n: u8) -> u8 req true ens result >= 0 fx pure { let lo = 0; let t = Span { start: lo, hi: n }; t.start }

        fn f(s: Span, n: u8) -> u8 req true ens result >= 0 fx pure { let start = 0; let t = Span { lo: start, hi: n }; t.lo }

        fn f(s: Span, count: u8) -> u8 req true ens result >= 0 fx pure { let a = count; let n = a; n }

        enum Shape { Dot, Bar(Span) }
        fn f(s: Span, n: u8) -> u8 req true ens result >= 0 fx pure { match Shape::Bar(s) { Bar(t) => t.hi, Shape::Dot => MOST } }

        refused: in `f`, `n` would mean something else

        refused: `f` is taken

        refused: `while` is not a name

        refused: only a name that the package defines can be renamed

        fn f(s: Span, n: u8) -> u8 req true ens result >= 0 fx pure { assert n > 0 ==> forall_range(0, 3, |k| k < 3) by { assert k >= 0; } n }
    "#]].assert_eq(&cases.map(|(code, name)| renamed(&in_a_body(code), name)).join("\n"));
}

#[test]
fn hover_and_signature() {
    let hover = |code| at(&in_a_body(code), |editor, offset, _| editor.hover(offset).unwrap().unwrap().code);
    let signature =
        at(&in_a_body("width(&s, n.min(1) + $"), |editor, offset, _| editor.signature(offset).unwrap().unwrap());
    assert_eq!(signature.parameters[signature.active], "by: u8");
    expect![[r#"
        a: (u8, bool)
        hi: u8
        const MOST: u8 = 9;
        fn width(span: &Span, by: u8) -> u8 req by < MOST ens result == span.hi - span.lo fx pure
        a.min(b: T) -> T"#]]
    .assert_eq(&["let a = (n, true); $a.0", "s.$hi", "$MOST", "$width(&s, 1)", "n.$min(1)"].map(hover).join("\n"));
}

#[test]
fn completion_knows_types_while_the_code_is_unfinished() {
    let first = |code| {
        let all = at(&in_a_body(code), |editor, offset, _| editor.completions(offset).unwrap());
        all.iter().take(4).map(|it| it.label.as_str()).collect::<Vec<_>>().join(" ")
    };
    expect![[r#"
        lo hi clone to_string
        lo hi clone to_string
        Dot Line
        near n s MOST
        lo hi
        lo hi clone to_string
        lo hi clone to_string
    "#]]
    .assert_eq(
        &[
            "s.$",
            "let t = &s; t.h$",
            "Shape::$",
            "let near = 1; n$",
            "Span { $ }",
            "width(s.$)",
            "for i in 0..s.$ {}",
            "let t = \"$",
        ]
        .map(first)
        .join("\n"),
    );
}

#[test]
fn suggested_moves_become_edits_that_mend_the_fault() {
    let faulty = [
        "fn f(a: u8, b: u8) -> u8 req a <= b ens a <= result && result <= b fx pure { (a + b) / 2 }",
        "fn f(s: Span, n: u8) -> u8 req n > 1 || n == 0 ens result >= 0 fx pure { width(&s, n) }",
        "fn f(count: u8) -> u8 req true ens result == count fx pure { cuont }",
        "fn f() -> Vec<u8> req true ens result.len() == 0 fx pure { let mut v = Vec::new(); v.push(1); v.pop(); v }",
    ];
    let out_of_range =
        "fn f(xs: &[u8], i: usize) -> u8 req true ens i < xs.len() ==> result == xs[i] fx pure { xs[i] }";
    for source in faulty.into_iter().chain([out_of_range]) {
        at(source, |editor, _, source| {
            let fixes = editor.fixes(&check(source).item("f").unwrap().findings[0]).unwrap();
            assert!(!fixes.is_empty(), "{source}");
            for fix in fixes {
                let mut text = source.to_owned();
                text.replace_range(fix.edit.span.range, &fix.edit.text);
                assert!(check(&text).passed, "{}:\n{text}", fix.title);
            }
        });
    }
}

#[test]
fn a_fix_that_does_not_help_is_not_offered() {
    let titles = |source: &str| {
        let finding = check(format!("{ITEMS}{source}")).item("f").unwrap().findings[0].clone();
        at(source, |editor, _, _| Vec::from_iter(editor.fixes(&finding).unwrap().into_iter().map(|fix| fix.title)))
    };
    let unordered = "fn f(a: u8, b: u8) -> u8 req true ens result == (a + b) / 2 fx pure { (a + b) / 2 }";
    assert_eq!(titles(unordered), ["Add `a + b <= u8::MAX` to req"]);
    assert_eq!(titles("fn f(flag: bool) -> u8 req true ens result == 0 fx pure { flagg }"), [""; 0]);
}

#[test]
fn a_fn_in_the_rust_way_gets_completions_and_a_skeleton() {
    let completions =
        at("fn f(s: Span) -> u8 { while s.lo > 0 { s.h$ } 0 }", |editor, at, _| editor.completions(at).unwrap());
    assert!(completions.iter().any(|it| it.label == "hi"), "{completions:?}");
    let completions = at("fn f(s: Span) { s.h$ }", |editor, at, _| editor.completions(at).unwrap());
    assert!(completions.iter().any(|it| it.label == "hi"), "{completions:?}");
    at("fn f(n: u8) -> u8 { n + ?0 }", |editor, _, source| {
        let fixes = editor.fixes(&check(source).item("f").unwrap().findings[0]).unwrap();
        assert_eq!(fixes[0].edit.text, "fn f(n: u8) -> u8\n  req true\n  ens ?1\n  fx  pure\n{\n  n + ?0\n}");
    });
}

#[test]
fn each_statement_has_what_is_given_and_wanted() {
    const COUNT: &str = "fn f(n: u8) -> u8 req n < 9 ens result == n fx pure {
      let mut i: u8 = 0; @ while i < n inv i <= n dec n - i { @ let j = i + 1; @ assert j <= n; i = j; @ }
      @ match i { 0 => @0, _ => { assert i > 0 by { @ } i } } }";
    let state = |nth| {
        let marked = COUNT.replacen('@', "", nth).replacen('@', "$", 1).replace('@', "");
        let state = at(&marked, |editor, offset, _| editor.proof_state(offset).unwrap().unwrap());
        let [given, want] =
            [state.given, state.want].map(|all| Vec::from_iter(all.into_iter().map(|it| it.text)).join(", "));
        format!("{given} |- {want}\n")
    };
    expect![[r#"
        n < 9, i == 0 |- i <= n
        n < 9, i <= n, i < n |- j <= n, i <= n, `n - i` is smaller, and not negative
        n < 9, i <= n, i < n, j == i + 1 |- j <= n, i <= n, `n - i` is smaller, and not negative
        n < 9, j <= n, i == j |- i <= n, `n - i` is smaller, and not negative
        n < 9, i <= n, i >= n |- result == n
        n < 9, i <= n, i >= n, `i` matches `0` |- result == n
        n < 9, i <= n, i >= n, `i` does not match `0` |- i > 0, result == n
    "#]]
    .assert_eq(&String::from_iter((0..7).map(state)));
}

#[test]
fn no_question_fails_at_any_offset_of_broken_text() {
    let whole =
        in_a_body("let é = \"😀\"; while n < ?0 inv s.lo > 1 dec n { match Shape::Dot { Line(t) => width(&t, 1), } }");
    for end in (0..whole.len()).step_by(13).map(|end| whole.floor_char_boundary(end)) {
        at(&whole[..end], |editor, _, source| {
            assert!(editor.roles().unwrap().is_sorted_by(|a, b| a.0.end <= b.0.start));
            for offset in ITEMS.len()..source.len() + 2 {
                editor.hover(offset).unwrap();
                editor.proof_state(offset).unwrap();
                editor.references(offset).unwrap();
                editor.completions(offset).unwrap();
                editor.signature(offset).unwrap();
            }
        });
    }
}
