//! Expressions that start with their own token.

use super::expressions::{Position, expr, expr_in};
use super::*;

pub(super) fn starts_expression(kind: SyntaxKind) -> bool {
    matches!(kind, IDENT | INT | CHAR | STRING | TRUE_KW | FALSE_KW | HOLE)
        || matches!(kind, L_PAREN | L_BRACK | L_BRACE | PIPE | PIPE2 | AMP | AMP2 | STAR | BANG | MINUS)
        || matches!(kind, IF_KW | MATCH_KW | RETURN_KW | BREAK_KW | CONTINUE_KW)
}

pub(super) fn atom(p: &mut Parser<'_>, position: Position) -> CompletedMarker {
    habits::refuse_in_expression(p, position);
    match p.current() {
        INT | CHAR | STRING | TRUE_KW | FALSE_KW => literal(p),
        HOLE => p.node(HOLE_EXPR, |p| bump_valid(p, literal::hole)),
        IDENT if at_quantifier(p) => p.node(QUANTIFIER_EXPR, |p| quantifier(p, position)),
        IDENT => path_or_record(p, position),
        L_PAREN => parentheses_or_tuple(p, PAREN_EXPR, TUPLE_EXPR, expr),
        L_BRACK => array(p),
        L_BRACE => statements::block(p),
        PIPE | PIPE2 => p.node(CLOSURE_EXPR, |p| closure(p, position)),
        IF_KW => control::if_expression(p),
        MATCH_KW => p.node(MATCH_EXPR, control::match_expression),
        RETURN_KW => p.node(RETURN_EXPR, |p| return_expression(p, position)),
        BREAK_KW => p.node(BREAK_EXPR, |p| jump(p, position)),
        CONTINUE_KW => p.node(CONTINUE_EXPR, |p| jump(p, position)),
        _ => p.node(ERROR, |p| expected(p, "an expression")),
    }
}

fn at_operand(p: &Parser<'_>, position: Position) -> bool {
    starts_expression(p.current()) && !(position == Position::Head && p.at(L_BRACE))
}

fn return_expression(p: &mut Parser<'_>, position: Position) {
    p.bump();
    if at_operand(p, position) {
        expr_in(p, position);
    }
}

fn jump(p: &mut Parser<'_>, position: Position) {
    let keyword = p.nth_text(0);
    if !p.context.in_loop_block {
        let help = "use it only between a loop's braces, not in its condition or clauses; `return` leaves a function";
        p.fail(format!("`{keyword}` outside a loop's block"), help);
    }
    p.bump();
    if at_operand(p, position) && !p.nth_starts_line(0) {
        p.fail(format!("`{keyword}` takes no value"), "assign the value to a `let mut` variable first");
    }
}

fn path_or_record(p: &mut Parser<'_>, position: Position) -> CompletedMarker {
    let marker = p.start();
    path(p);
    if !p.at(L_BRACE) {
        return marker.complete(p, PATH_EXPR);
    }
    if position == Position::Head {
        // No block starts with `name :`, so this can only have been meant as a literal.
        if p.nth(1) == IDENT && p.nth(2) == COLON {
            p.fail("a struct literal here would be read as the block", "put it in parentheses: `(Point { x: 0 })`");
        }
        return marker.complete(p, PATH_EXPR);
    }
    p.node(RECORD_EXPR_FIELD_LIST, |p| list(p, L_BRACE, R_BRACE, record_field));
    marker.complete(p, RECORD_EXPR)
}

fn record_field(p: &mut Parser<'_>) {
    if p.at(DOT2) {
        p.node(RECORD_BASE, |p| {
            p.bump();
            expr(p);
        });
        if p.at(COMMA) {
            p.fail("`..base` comes last, with no comma after it", "move it to the end");
        }
        return;
    }
    p.node(RECORD_EXPR_FIELD, |p| {
        name_ref(p);
        if p.eat(COLON) {
            expr(p);
        }
    });
}

fn array(p: &mut Parser<'_>) -> CompletedMarker {
    let marker = p.start();
    let opener = open(p, L_BRACK);
    let mut kind = ARRAY_EXPR;
    if !p.at(R_BRACK) {
        expr(p);
        if p.eat(SEMICOLON) {
            kind = REPEAT_EXPR;
            expr(p);
        } else {
            separator(p, R_BRACK);
            elements(p, R_BRACK, expr);
        }
    }
    close(p, opener, R_BRACK);
    marker.complete(p, kind)
}

fn closure(p: &mut Parser<'_>, position: Position) {
    p.node(CLOSURE_PARAM_LIST, |p| {
        if p.at(PIPE2) {
            p.bump_first_character(PIPE, PIPE);
            p.bump();
        } else {
            list(p, PIPE, PIPE, closure_parameter);
        }
    });
    p.with_loop_block(false, |p| expr_in(p, position));
}

fn closure_parameter(p: &mut Parser<'_>) {
    if matches!(p.current(), AMP | L_PAREN | MUT_KW) || p.nth(1) == COLON {
        p.fail("a closure's parameter is a plain name", "write `|x|`, with no pattern and no type");
    }
    binder(p);
}

/// `exists(l, |x| ..)` is a call; only `(name :` makes a quantifier.
fn at_quantifier(p: &Parser<'_>) -> bool {
    matches!(p.nth_text(0), "forall" | "exists") && p.nth(1) == L_PAREN && p.nth(3) == COLON && p.nth(2) == IDENT
}

fn quantifier(p: &mut Parser<'_>, position: Position) {
    p.bump_as(if p.at_word("forall") { FORALL_KW } else { EXISTS_KW });
    let opener = open(p, L_PAREN);
    p.node(PARAM, |p| {
        name(p);
        types::ascription(p);
    });
    close(p, opener, R_PAREN);
    expect_word(p, IN_KW);
    if p.at(L_PAREN) {
        p.node(PAREN_EXPR, |p| {
            let opener = open(p, L_PAREN);
            expr(p);
            close(p, opener, R_PAREN);
        });
    } else {
        p.node(PATH_EXPR, |p| _ = p.node(PATH, name_ref));
    }
    // In `in s.items. P` the first dot would end the domain, and `items.P` would pass for the body.
    let dot_is_field = p.at(DOT) && p.nth_is_joint(0) && p.nth(2) == DOT && p.nth_is_joint(1) && !p.nth_is_joint(2);
    if dot_is_field {
        p.fail("a quantifier's domain is one name", "put anything longer in parentheses: `in (s.items). P`");
    }
    expect(p, DOT);
    p.with_loop_block(false, |p| expr_in(p, position));
}
