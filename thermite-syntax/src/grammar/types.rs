//! Types.

use super::*;

/// `: Type`.
pub(super) fn ascription(p: &mut Parser<'_>) {
    if !p.eat(COLON) {
        expected(p, "`:` and a type");
    }
    ty(p);
}

pub(super) fn ty(p: &mut Parser<'_>) {
    p.nested(|p| match p.current() {
        IDENT => named(p),
        L_PAREN => _ = parentheses_or_tuple(p, PAREN_TYPE, TUPLE_TYPE, ty),
        L_BRACK => {
            let opener = p.range();
            if array_or_slice(p) == SLICE_TYPE {
                let help = "write `&[T]`, `[T; N]` or `Vec<T>`";
                p.fail_at(opener.cover(p.previous_range()), Complaint::new("a slice stands only behind `&`", help));
            }
        }
        AMP | AMP2 => reference(p),
        STAR => p.fail("Thermite has no raw pointers", "write `&T` or `&mut T`"),
        UNDERSCORE => p.fail("a type cannot be left as `_`", "write the type in full"),
        BANG => p.fail("Thermite has no `!` type", "write `-> ()`"),
        _ => expected(p, "a type"),
    });
}

/// The type after `as` takes no arguments, which makes `x as u64 < y` a comparison.
pub(super) fn cast_target(p: &mut Parser<'_>) {
    if p.at(IDENT) {
        p.node(PATH_TYPE, |p| _ = p.node(PATH, name_ref));
    } else {
        ty(p);
    }
}

fn named(p: &mut Parser<'_>) {
    if matches!(p.nth_text(0), "impl" | "dyn") && p.nth(1) == IDENT && !p.nth_starts_line(1) {
        p.fail(format!("Thermite has no `{}` types", p.nth_text(0)), "name a concrete type, or an enum of several");
    }
    p.node(PATH_TYPE, |p| {
        path(p);
        if p.at(LT) {
            p.node(TYPE_ARG_LIST, arguments);
        }
    });
}

fn arguments(p: &mut Parser<'_>) {
    p.bump();
    while !p.at(EOF) && !p.nth_text(0).starts_with('>') {
        ty(p);
        if !p.eat(COMMA) {
            break;
        }
    }
    match p.nth_text(0) {
        ">" => p.bump(),
        ">>" => p.bump_first_character(GT, GT),
        ">=" => p.bump_first_character(GT, EQ),
        ">>=" => p.bump_first_character(GT, GTEQ),
        _ => expected(p, "`,` or `>`"),
    }
}

fn reference(p: &mut Parser<'_>) {
    p.node(REF_TYPE, |p| {
        reference_prefix(p);
        if p.at(L_BRACK) {
            array_or_slice(p);
        } else {
            ty(p);
        }
    });
}

fn array_or_slice(p: &mut Parser<'_>) -> SyntaxKind {
    let marker = p.start();
    let opener = open(p, L_BRACK);
    ty(p);
    let kind = if p.eat(SEMICOLON) { ARRAY_TYPE } else { SLICE_TYPE };
    if kind == ARRAY_TYPE {
        expressions::expr(p);
    }
    close(p, opener, R_BRACK);
    marker.complete(p, kind).kind
}
