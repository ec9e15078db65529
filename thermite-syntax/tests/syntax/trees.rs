//! The shapes of trees.

use expect_test::{Expect, expect};
use thermite_syntax::{AstNode, NodeOrToken, SyntaxKind, SyntaxNode, parse_file, parse_item};

use crate::in_body;
use crate::strategies::EVERY_FORM;

/// A node of one token is shown as that token.
fn outline(node: &SyntaxNode) -> String {
    let parts: Vec<String> = node
        .children_with_tokens()
        .filter(|part| !part.kind().is_trivia())
        .map(|part| match part {
            NodeOrToken::Node(child) => outline(&child),
            NodeOrToken::Token(token) => token.text().to_owned(),
        })
        .collect();
    match &parts[..] {
        [only] if node.kind() != SyntaxKind::EXPR_STMT => only.clone(),
        _ => format!("{:?}‹{}›", node.kind(), parts.join(" ")),
    }
}

fn check(bodies: &[&str], expect: Expect) {
    let describe = |body: &&str| {
        let parse = parse_item(&in_body(body));
        assert_eq!(parse.errors(), [], "{body}");
        let parts: Vec<_> = parse.item().unwrap().body().unwrap().syntax().children().map(|n| outline(&n)).collect();
        parts.join("  ") + "\n"
    };
    expect.assert_eq(&bodies.iter().map(describe).collect::<String>());
}

#[test]
fn every_form_parses() {
    assert_eq!(parse_file(EVERY_FORM).errors(), []);
}

#[test]
fn trivia_lies_outside_nodes() {
    expect![[r#"
        SOURCE_FILE@0..25
          CONST@0..25
            CONST_KW@0..5 "const"
            WHITESPACE@5..6 " "
            NAME@6..7
              IDENT@6..7 "A"
            COLON@7..8 ":"
            WHITESPACE@8..9 " "
            PATH_TYPE@9..11
              PATH@9..11
                NAME_REF@9..11
                  IDENT@9..11 "u8"
            WHITESPACE@11..12 " "
            EQ@12..13 "="
            WHITESPACE@13..14 " "
            COMMENT@14..20 "// why"
            WHITESPACE@20..22 "\n "
            LITERAL@22..23
              INT@22..23 "1"
            WHITESPACE@23..24 " "
            SEMICOLON@24..25 ";"

    "#]]
    .assert_debug_eq(&parse_item("const A: u8 = // why\n 1 ;").syntax());
}

#[test]
fn precedence() {
    check(
        &[
            "a - b - c * d",
            "a ==> b || c ==> d",
            "a | b ^ c & d << e + f",
            "a | b is C == d && e < f",
            "-x.y as u64 < z",
            "x as u64 << 2",
            "&&x && &mut *y",
            "a || b || || c || d",
            "a && forall (i: usize) in xs. b ==> c",
            "exists(l, |x| x | 1)",
        ],
        expect![[r#"
            BIN_EXPR‹BIN_EXPR‹a - b› - BIN_EXPR‹c * d››
            BIN_EXPR‹a ==> BIN_EXPR‹BIN_EXPR‹b || c› ==> d››
            BIN_EXPR‹a | BIN_EXPR‹b ^ BIN_EXPR‹c & BIN_EXPR‹d << BIN_EXPR‹e + f›››››
            BIN_EXPR‹BIN_EXPR‹IS_EXPR‹BIN_EXPR‹a | b› is C› == d› && BIN_EXPR‹e < f››
            BIN_EXPR‹CAST_EXPR‹PREFIX_EXPR‹- FIELD_EXPR‹x . y›› as u64› < z›
            BIN_EXPR‹CAST_EXPR‹x as u64› << 2›
            BIN_EXPR‹REF_EXPR‹& REF_EXPR‹& x›› && REF_EXPR‹& mut PREFIX_EXPR‹* y›››
            BIN_EXPR‹BIN_EXPR‹a || b› || CLOSURE_EXPR‹CLOSURE_PARAM_LIST‹| |› BIN_EXPR‹c || d›››
            BIN_EXPR‹a && QUANTIFIER_EXPR‹forall ( PARAM‹i : usize› ) in xs . BIN_EXPR‹b ==> c›››
            CALL_EXPR‹exists ARG_LIST‹( l , CLOSURE_EXPR‹CLOSURE_PARAM_LIST‹| x |› BIN_EXPR‹x | 1›› )››
        "#]],
    );
}

#[test]
fn tokens_that_split_or_join() {
    check(
        &["t.0.1", "let v: Vec<Vec<u8>>= w;", "xs[0..1][..][i]", "1.max(2)"],
        expect![[r#"
        FIELD_EXPR‹FIELD_EXPR‹t . 0› . 1›
        LET_STMT‹let v : PATH_TYPE‹Vec TYPE_ARG_LIST‹< PATH_TYPE‹Vec TYPE_ARG_LIST‹< u8 >›› >›› = w ;›
        INDEX_EXPR‹SLICE_EXPR‹SLICE_EXPR‹xs [ RANGE‹0 .. 1› ]› [ .. ]› [ i ]›
        METHOD_CALL_EXPR‹1 . max ARG_LIST‹( 2 )››
    "#]],
    );
}

#[test]
fn parentheses_and_tuples() {
    check(
        &["let (): () = ();", "let (x): (T) = (x);", "let (x,): (T,) = (x,);"],
        expect![[r#"
        LET_STMT‹let TUPLE_PAT‹( )› : TUPLE_TYPE‹( )› = TUPLE_EXPR‹( )› ;›
        LET_STMT‹let PAREN_PAT‹( x )› : PAREN_TYPE‹( T )› = PAREN_EXPR‹( x )› ;›
        LET_STMT‹let TUPLE_PAT‹( x , )› : TUPLE_TYPE‹( T , )› = TUPLE_EXPR‹( x , )› ;›
    "#]],
    );
}

#[test]
fn contextual_keywords_are_names() {
    for word in
        "len end old value proof time for in assert exists forall lemma const witness prop self ref use".split(' ')
    {
        let body = "let mut W = W; W = W + 1; W.W = W(W); W[0] = W; for W in W..W inv W { W.W(); } \
                    if W { W } else { W * 2 } match W { W => W } W";
        let text = format!("fn W(W: W) -> W req W ens W fx pure {{ {body} }}").replace('W', word);
        let parse = parse_file(&text);
        assert_eq!(parse.errors(), [], "{word}");
        assert!(parse.syntax().descendants().all(|node| node.kind() != SyntaxKind::ASSERT_STMT), "{word}");
    }
}

#[test]
fn assertions() {
    check(
        &["assert(a);", "assert (a) ==> b;", "assert *p == 1;", "assert !(a);", "assert !a;"],
        expect![[r#"
        ASSERT_STMT‹assert PAREN_EXPR‹( a )› ;›
        ASSERT_STMT‹assert BIN_EXPR‹PAREN_EXPR‹( a )› ==> b› ;›
        ASSERT_STMT‹assert BIN_EXPR‹PREFIX_EXPR‹* p› == 1› ;›
        ASSERT_STMT‹assert PREFIX_EXPR‹! PAREN_EXPR‹( a )›› ;›
        ASSERT_STMT‹assert PREFIX_EXPR‹! a› ;›
    "#]],
    );
}

#[test]
fn where_statements_end() {
    check(
        &[
            "if a {} *p = 1;",
            "{}; match a {}.len()",
            "if a == S {} (b)",
            "?0 ?1 let a = ?2; ?3 - 1",
            "?0\n*p = 1;",
            "match a { 0 => {} -1 => {} (b) => if c { 1 } else { 2 } - 1, }",
        ],
        expect![[r#"
            EXPR_STMT‹IF_EXPR‹if a BLOCK‹{ }›››  ASSIGN_STMT‹PREFIX_EXPR‹* p› = 1 ;›
            EXPR_STMT‹BLOCK‹{ }› ;›  METHOD_CALL_EXPR‹MATCH_EXPR‹match a MATCH_ARM_LIST‹{ }›› . len ARG_LIST‹( )››
            EXPR_STMT‹IF_EXPR‹if BIN_EXPR‹a == S› BLOCK‹{ }›››  PAREN_EXPR‹( b )›
            EXPR_STMT‹?0›  EXPR_STMT‹?1›  LET_STMT‹let a = ?2 ;›  BIN_EXPR‹?3 - 1›
            EXPR_STMT‹?0›  ASSIGN_STMT‹PREFIX_EXPR‹* p› = 1 ;›
            MATCH_EXPR‹match a MATCH_ARM_LIST‹{ MATCH_ARM‹0 => BLOCK‹{ }›› MATCH_ARM‹LITERAL_PAT‹- 1› => BLOCK‹{ }›› MATCH_ARM‹PAREN_PAT‹( b )› => BIN_EXPR‹IF_EXPR‹if c BLOCK‹{ 1 }› else BLOCK‹{ 2 }›› - 1›› , }››
        "#]],
    );
}
