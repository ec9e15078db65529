//! `if`, `match` and loops.

use super::expressions::{expr, head};
use super::*;
use crate::ast::BinaryOp;

/// An `else if` chain is read in a loop: it deepens the tree, but not the parser's stack.
pub(super) fn if_expression(p: &mut Parser<'_>) -> CompletedMarker {
    let outermost = p.start();
    let mut chain = Vec::new();
    loop {
        p.bump();
        condition(p);
        statements::block(p);
        if !p.eat(ELSE_KW) {
            break;
        }
        if !p.at(IF_KW) {
            statements::block(p);
            break;
        }
        chain.push(p.start());
    }
    for marker in chain.into_iter().rev() {
        marker.complete(p, IF_EXPR);
    }
    outermost.complete(p, IF_EXPR)
}

fn condition(p: &mut Parser<'_>) {
    p.node(CONDITION, |p| {
        if p.eat(LET_KW) {
            patterns::pattern(p);
            expect(p, EQ);
        }
        head(p);
    });
}

pub(super) fn match_expression(p: &mut Parser<'_>) {
    p.bump();
    head(p);
    p.node(MATCH_ARM_LIST, |p| {
        let opener = open(p, L_BRACE);
        while !p.at(R_BRACE) && !is_past_any_list(p) {
            if match_arm(p) {
                p.eat(COMMA);
            } else {
                separator(p, R_BRACE);
            }
        }
        close(p, opener, R_BRACE);
    });
}

/// Gives whether the comma after the arm is optional.
fn match_arm(p: &mut Parser<'_>) -> bool {
    let marker = p.start();
    patterns::pattern(p);
    if p.at(IF_KW) {
        p.node(MATCH_GUARD, |p| {
            p.bump();
            expr(p);
        });
    }
    expect(p, FAT_ARROW);
    if p.at_word("assert") && matches!(p.nth(1), IDENT | INT | TRUE_KW | FALSE_KW) {
        p.fail("an `assert` is a statement, so this arm needs a block", "write `=> { assert p; }`");
    }
    let (_, is_block_like) = p.nested(|p| expressions::block_like_or_whole(p, continues_arm));
    if p.at(EQ) {
        p.fail("an assignment is a statement, so this arm needs a block", "write `=> { x = 1; }`");
    }
    marker.complete(p, MATCH_ARM);
    is_block_like
}

/// Whether what follows a block is more of the same arm, and not the next arm's pattern.
fn continues_arm(p: &Parser<'_>) -> bool {
    match p.current() {
        MINUS => !matches!(p.nth(2), FAT_ARROW | PIPE | IF_KW),
        DOT | AS_KW | IS_KW => true,
        kind => BinaryOp::from_token(kind).is_some(),
    }
}

pub(super) fn at_loop(p: &Parser<'_>) -> bool {
    matches!(p.current(), LOOP_KW | WHILE_KW) || (p.at_word("for") && at_for_binder(p))
}

/// Also true of the patterns that Rust allows there, so that they get a message about loops.
fn at_for_binder(p: &Parser<'_>) -> bool {
    match p.nth(1) {
        IDENT | UNDERSCORE | MUT_KW => true,
        AMP => p.nth_text(3) == "in",
        L_PAREN => p.after_group(1).is_some_and(|n| p.nth_text(n) == "in"),
        _ => false,
    }
}

pub(super) fn any_loop(p: &mut Parser<'_>) {
    let marker = p.start();
    let kind = if p.eat(LOOP_KW) {
        LOOP_STMT
    } else if p.eat(WHILE_KW) {
        if p.at(LET_KW) {
            p.fail("Thermite has no `while let`", "write `while e is Variant`, or a `loop` with a `match` that breaks");
        }
        p.with_loop_block(false, condition);
        WHILE_STMT
    } else {
        for_header(p);
        FOR_STMT
    };
    loop_clauses(p, kind);
    p.with_loop_block(true, statements::block);
    p.eat(SEMICOLON);
    marker.complete(p, kind);
}

fn for_header(p: &mut Parser<'_>) {
    const BY_INDEX: &str = "write `for i in 0..xs.len()` and read `xs[i]`";
    p.bump_as(FOR_KW);
    if matches!(p.current(), AMP | L_PAREN | MUT_KW) {
        p.fail("a `for` loop binds one read-only counter", BY_INDEX);
    }
    binder(p);
    expect_word(p, IN_KW);
    if p.at(L_PAREN) && p.nth(2) == DOT2 {
        p.fail("a `for` loop counts up by one over a bare range", "write `for i in a..b`, or use `while`");
    }
    p.node(RANGE, |p| {
        let start = p.range();
        head(p);
        if matches!(p.current(), INV_KW | DEC_KW | L_BRACE) {
            p.fail_at(start.cover(p.previous_range()), Complaint::new("a `for` loop runs only over a range", BY_INDEX));
        }
        expect(p, DOT2);
        head(p);
    });
}

fn loop_clauses(p: &mut Parser<'_>, kind: SyntaxKind) {
    if !p.at(INV_KW) {
        let help = "`forge repair` looks for a loop's `inv` and `dec`; \
                    or after its head, say what holds on every turn, as in `inv i <= n`";
        clauses::missing(p, INV_KW, help);
    }
    while p.at(INV_KW) {
        clauses::inv(p);
    }
    if kind == FOR_STMT {
        if p.at(DEC_KW) {
            p.fail("a `for` loop takes no `dec`", "remove it: the range already ends the loop");
        }
    } else if !clauses::optional_dec(p) && !p.context.may_diverge {
        let help = "`forge repair` looks for one; or after the last `inv`, give a measure that falls on every turn, \
                    as in `dec n - i`; or add `diverge` to `fx`";
        clauses::missing(p, DEC_KW, help);
    } else if p.at(INV_KW) {
        p.fail("every `inv` comes before `dec`", "move this line up");
    }
}
