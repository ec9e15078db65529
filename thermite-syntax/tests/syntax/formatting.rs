//! The formatter.

use expect_test::{Expect, expect};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use thermite_syntax::{SyntaxKind, format, parse_file};

use crate::samples::SAMPLES;
use crate::strategies::{EVERY_FORM, any_text, tokens, valid_text};

fn check(text: &str, expect: Expect) {
    expect.assert_eq(&checked_format(text));
}

/// Formats, and checks what must hold of any text.
fn checked_format(text: &str) -> String {
    let formatted = format(text);
    assert_eq!(format(&formatted), formatted, "not idempotent");
    assert_eq!(tokens_and_comments(&formatted), tokens_and_comments(text));
    assert_eq!(parse_file(&formatted).errors().len(), parse_file(text).errors().len());
    formatted
}

/// Without the commas that stand before a closing bracket.
fn tokens_and_comments(text: &str) -> Vec<String> {
    let mut kept = Vec::new();
    let mut before_closer = false;
    for token in tokens(text).iter().rev() {
        if token.kind() != SyntaxKind::COMMA || !before_closer {
            kept.push(token.text().trim_end().replace('\r', ""));
        }
        if token.kind() != SyntaxKind::COMMENT {
            before_closer = matches!(token.text(), ")" | "]" | "}" | ">" | "|");
        }
    }
    kept
}

#[test]
fn every_form_is_already_laid_out() {
    assert_eq!(checked_format(EVERY_FORM), EVERY_FORM);
}

#[test]
fn line_endings_tabs_and_a_bom_change_nothing() {
    let foreign = format!("\u{feff}{}", EVERY_FORM.trim_end().replace('\n', "\r\n").replace("\n  req", "\n\treq"));
    assert_eq!(format(&foreign), EVERY_FORM);
}

#[test]
fn samples_keep_their_tokens_and_fit_the_width() {
    for sample in SAMPLES.iter() {
        let formatted = checked_format(&sample.text);
        let too_long = formatted.lines().find(|line| line.chars().count() > 120 && !line.contains("//"));
        assert_eq!(too_long, None, "{}", sample.path.display());
    }
}

#[test]
fn blank_lines() {
    assert_eq!(format(" \n\n"), "");
    check(
        "\n\nconst A:u8=1;const B:u8=2;\n\n\n\nconst C:u8=3;// c\n// about f\nspec fn f()->u8{\n\nlet a=1;\n\n\n\
         // alone\n\n\nlet b=2;let c=3;\n\na\n\n}enum E{A,B}\n\n\n// the end",
        expect![[r#"
            const A: u8 = 1;
            const B: u8 = 2;

            const C: u8 = 3; // c

            // about f
            spec fn f() -> u8 {
              let a = 1;

              // alone

              let b = 2;
              let c = 3;

              a
            }

            enum E {
              A,
              B,
            }

            // the end
        "#]],
    );
}

#[test]
fn long_lines_break_from_the_outside_in() {
    let text = "fn f(one_LONG: u8, two_LONG: u8, three_LONG: u8) -> (u8, u8) \
        req a_LONG && b_LONG && (c_LONG || d_LONG || e_LONG) \
        ens forall (i: usize) in xs. a_LONG + b_LONG < c_LONG \
        ens forall_range(0, a_LONG, |k| b_LONG || c_LONG) ens match a { A_LONG => b_LONG == c_LONG } fx pure { \
        if a_LONG && b_LONG && c_LONG { return g(a_LONG, S { a: b_LONG, c_LONG, ..d_LONG }); } \
        let s = a.concat(a_LONG).concat(b_LONG).concat(c_LONG); let t = [TABLE]; \
        let m = Some(match a { A_LONG | B_LONG | C_LONG => 1 }); \
        if a { a_LONG } else if b { b_LONG } else { c_LONG } }";
    check(
        &text.replace("LONG", &"x".repeat(36)).replace("TABLE", &"1_000_000, ".repeat(24)),
        expect![[r#"
        fn f(
          one_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx: u8,
          two_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx: u8,
          three_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx: u8,
        ) -> (u8, u8)
          req a_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
            && b_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
            && (c_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
              || d_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
              || e_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx)
          ens forall (i: usize) in xs.
            a_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx + b_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
              < c_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
          ens forall_range(0, a_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx, |k|
            b_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx || c_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx)
          ens match a {
            A_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx =>
              b_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx == c_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx,
          }
          fx  pure
        {
          if a_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
            && b_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
            && c_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
          {
            return g(
              a_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx,
              S {
                a: b_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx,
                c_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx,
                ..d_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
              },
            );
          }
          let s = a
            .concat(a_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx)
            .concat(b_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx)
            .concat(c_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx);
          let t = [
            1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000,
            1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000, 1_000_000,
            1_000_000, 1_000_000, 1_000_000, 1_000_000,
          ];
          let m = Some(match a {
            A_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
            | B_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
            | C_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx => 1,
          });
          if a {
            a_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
          } else if b {
            b_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
          } else {
            c_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
          }
        }
    "#]],
    );
}

#[test]
fn comments_stay_between_their_tokens() {
    check(
        "fn f(a: u8, // first\n b: u8 // second\n) -> u8 // head\n// why\nreq a // left\n && b\n ens true // tail\n\
         fx pure { // open\nlet x = // value\n1;   // aside\nif a { 1 } // then\n// otherwise\nelse { // nothing\n}\n\
         g(a, b) // last\n\n// closing\n}",
        expect![[r#"
            fn f(
              a: u8, // first
              b: u8, // second
            ) -> u8 // head
              // why
              req a // left
                && b
              ens true // tail
              fx  pure
            { // open
              let x = // value
                1; // aside
              if a {
                1
              } // then
              // otherwise
              else { // nothing
              }
              g(a, b) // last

              // closing
            }
        "#]],
    );
}

#[test]
fn an_item_that_does_not_parse_is_untouched() {
    check(
        "const  A:u8=1;\nfn  broken( {\n\tx  +=  1;  }\nuse  x;\nconst  B:u8=2;  use  y;",
        expect![[r#"
        const A: u8 = 1;

        fn  broken( {
        	x  +=  1;  }
        use  x;

        const B: u8 = 2;

        use  y;
    "#]],
    );
    assert_eq!(format("fn  a(\r\n  b\r\n"), "fn  a(\r\n  b\n");
}

#[test]
fn an_item_whose_reading_depends_on_its_spacing_is_untouched() {
    assert_eq!(format("const  A: u8 = 1 .0;"), "const  A: u8 = 1 .0;\n");
}

/// Puts each insertion after the token that its index picks.
fn inject(text: &str, insertions: &[(Index, &str)]) -> String {
    let tokens = tokens(text);
    let mut insertions: Vec<_> =
        insertions.iter().map(|(index, extra)| (index.get(&tokens).text_range().end(), extra)).collect();
    insertions.sort();
    let mut text = text.to_owned();
    for (number, (offset, extra)) in insertions.into_iter().enumerate().rev() {
        text.insert_str(offset.into(), &extra.replace('N', &number.to_string()));
    }
    text
}

fn insertions(choices: &'static [&'static str]) -> impl Strategy<Value = Vec<(Index, &'static str)>> {
    prop::collection::vec((any::<Index>(), select(choices)), 1..40)
}

proptest! {
    #[test]
    fn comments_may_stand_between_any_two_tokens(
        text in valid_text(),
        insertions in insertions(&[" // N\n\t", "\n// N\n\t", "\n\n// N\n\n// N é\n\n\t", "\n\n\t"]),
    ) {
        let formatted = checked_format(&inject(text, &insertions));
        // A tab would be left only by an item that was not laid out.
        prop_assert!(formatted.lines().all(|line| !line.split("//").next().unwrap().contains('\t')), "{formatted}");
        prop_assert!(formatted.lines().all(|line| line == line.trim_end()), "{formatted}");
    }

    #[test]
    fn spaces_do_not_affect_the_layout(text in valid_text(), insertions in insertions(&[" ", "\t  "])) {
        prop_assert_eq!(format(&inject(text, &insertions)), format(text));
    }

    #[test]
    fn any_text_keeps_its_tokens(text in any_text()) {
        checked_format(&text);
    }
}
