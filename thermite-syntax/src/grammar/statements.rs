//! Blocks and statements.

use super::expressions::{Position, expr};
use super::*;
use crate::ast::BinaryOp;

pub(super) fn block(p: &mut Parser<'_>) -> CompletedMarker {
    p.node(BLOCK, |p| {
        let opener = open(p, L_BRACE);
        while !p.at(R_BRACE) && !is_past_item(p) {
            statement(p);
        }
        close(p, opener, R_BRACE);
    })
}

fn statement(p: &mut Parser<'_>) {
    habits::refuse_in_statement(p);
    match p.current() {
        LET_KW => _ = p.node(LET_STMT, let_statement),
        SPEC_KW => _ = p.node(SPEC_LET_STMT, spec_let),
        IDENT if at_assert(p) => _ = p.node(ASSERT_STMT, assert),
        SEMICOLON => p.fail("this `;` ends no statement", "remove it"),
        _ if control::at_loop(p) => p.nested(control::any_loop),
        _ => expression_statement(p),
    }
}

fn let_statement(p: &mut Parser<'_>) {
    p.bump();
    p.eat(MUT_KW);
    patterns::pattern(p);
    if p.at(COLON) {
        types::ascription(p);
    }
    if p.at(SEMICOLON) {
        p.fail("a `let` needs a value", "write `let x = value;`, where the value may be an `if` or a `match`");
    }
    expect(p, EQ);
    expr(p);
    if p.at(ELSE_KW) {
        p.fail("Thermite has no `let .. else`", "write `let x = match e { Some(x) => x, None => { return ..; } };`");
    }
    expect_semicolon(p);
}

fn spec_let(p: &mut Parser<'_>) {
    p.bump();
    expect(p, LET_KW);
    name(p);
    if p.at(COLON) {
        p.fail("a `spec let` takes no type", "write `spec let x = value;`");
    }
    expect(p, EQ);
    expr(p);
    expect_semicolon(p);
}

fn assert(p: &mut Parser<'_>) {
    p.bump_as(ASSERT_KW);
    expr(p);
    if !p.at_word("by") || p.nth_starts_line(0) && p.nth(1) != L_BRACE {
        return expect_semicolon(p);
    }
    p.node(PROOF, |p| {
        p.bump_as(BY_KW);
        if p.at(L_BRACE) {
            p.nested(block);
        } else {
            expected_with_help(p, "`{`", "`by` takes a block of `assert`s and lemma calls, and names no prover");
        }
    });
    p.eat(SEMICOLON);
}

/// Tells the keyword from a variable named `assert`.
fn at_assert(p: &Parser<'_>) -> bool {
    p.at_word("assert")
        && match p.nth(1) {
            // Rust's `assert!(p)` must not be read as an assertion of `!(p)`.
            BANG => !(p.nth_is_joint(0) && p.nth(2) == L_PAREN),
            L_PAREN | L_BRACK | STAR | MINUS | AMP | AMP2 | PIPE | PIPE2 => is_expression_then_semicolon(p),
            next => atoms::starts_expression(next),
        }
}

/// Whether the statement ends in `;` and is no assignment.
fn is_expression_then_semicolon(p: &Parser<'_>) -> bool {
    let mut n = 1;
    let mut in_if_let = false;
    loop {
        match p.nth(n) {
            SEMICOLON | EOF => return true,
            IDENT if p.nth_text(n) == "by" && p.nth(n + 1) == L_BRACE => return true,
            R_BRACE => return false,
            EQ if !in_if_let => return false,
            LET_KW => in_if_let = true,
            _ => {}
        }
        n = p.after_group(n).unwrap_or(n + 1);
    }
}

/// An assignment, an expression statement or the block's tail.
fn expression_statement(p: &mut Parser<'_>) {
    let (expression, ends_statement) = p.nested(leading_expression);
    if p.at(R_BRACE) || is_past_item(p) {
        return;
    }
    let marker = expression.precede(p);
    let mut kind = EXPR_STMT;
    if ends_statement {
        if BinaryOp::from_token(p.current()).is_some() && !atoms::starts_expression(p.current()) {
            let help = "put the `if`, `match` or block before it in parentheses to use its value";
            p.fail(format!("the statement ends before this `{}`", p.nth_text(0)), help);
        }
        p.eat(SEMICOLON);
    } else {
        if p.eat(EQ) {
            kind = ASSIGN_STMT;
            expr(p);
            if p.at(R_BRACE) {
                p.fail_at(p.previous_range(), Complaint::new("an assignment ends with `;`", "write `{ x = 1; }`"));
            }
        }
        expect_semicolon(p);
    }
    marker.complete(p, kind);
}

/// The expression that starts a statement, and whether it needs no `;` to end it.
fn leading_expression(p: &mut Parser<'_>) -> (CompletedMarker, bool) {
    if at_hole_statement(p) {
        return (atoms::atom(p, Position::Free), true);
    }
    expressions::block_like_or_whole(p, |p| p.at(DOT))
}

/// `?0 - 1` is one expression, but a `*p = 1;` on the line after a hole is a statement of its own.
fn at_hole_statement(p: &Parser<'_>) -> bool {
    let next = p.nth(1);
    let may_continue =
        BinaryOp::from_token(next).is_some() || matches!(next, L_PAREN | L_BRACK | DOT | AS_KW | IS_KW | EQ);
    p.at(HOLE) && (!may_continue || (atoms::starts_expression(next) && p.nth_starts_line(1)))
}
