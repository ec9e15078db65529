//! Patterns.

use super::*;

pub(super) fn pattern(p: &mut Parser<'_>) {
    p.nested(|p| {
        let first = alternative(p);
        if p.at(PIPE) {
            let marker = first.precede(p);
            while p.eat(PIPE) {
                alternative(p);
            }
            marker.complete(p, OR_PAT);
        }
    });
}

fn alternative(p: &mut Parser<'_>) -> CompletedMarker {
    habits::refuse_in_pattern(p);
    let pattern = match p.current() {
        UNDERSCORE => p.node(WILDCARD_PAT, Parser::bump),
        INT | CHAR | TRUE_KW | FALSE_KW | MINUS => p.node(LITERAL_PAT, signed_literal),
        L_PAREN => parentheses_or_tuple(p, PAREN_PAT, TUPLE_PAT, pattern),
        L_BRACK => p.node(SLICE_PAT, slice),
        IDENT if at_binding(p) => p.node(BINDING_PAT, name),
        IDENT => named(p),
        kind if kind.is_reserved_word() => p.node(BINDING_PAT, name),
        _ => p.node(ERROR, |p| expected(p, "a pattern")),
    };
    match p.current() {
        DOT2 | DOT2EQ => p.fail("Thermite has no range patterns", "use a guard: `n if 1 <= n && n <= 9 =>`"),
        AT => p.fail("Thermite has no `@` patterns", "bind the rest of a slice as `..rest`; otherwise use a guard"),
        _ => {}
    }
    pattern
}

fn at_binding(p: &Parser<'_>) -> bool {
    !p.nth_text(0).starts_with(|c: char| c.is_ascii_uppercase()) && !matches!(p.nth(1), COLON2 | L_PAREN | L_BRACE)
}

fn signed_literal(p: &mut Parser<'_>) {
    if p.eat(MINUS) && !matches!(p.current(), INT | CHAR) {
        expected(p, "an integer");
    }
    literal(p);
}

fn named(p: &mut Parser<'_>) -> CompletedMarker {
    let marker = p.start();
    path(p);
    let kind = match p.current() {
        L_PAREN => {
            list(p, L_PAREN, R_PAREN, pattern);
            TUPLE_VARIANT_PAT
        }
        L_BRACE => {
            p.node(RECORD_PAT_FIELD_LIST, |p| list(p, L_BRACE, R_BRACE, record_field));
            RECORD_PAT
        }
        _ => PATH_PAT,
    };
    marker.complete(p, kind)
}

fn record_field(p: &mut Parser<'_>) {
    if p.at(DOT2) {
        p.node(REST_PAT, Parser::bump);
        if !p.at(R_BRACE) {
            expected_with_help(p, "`}`", "`..` comes last, with no comma after it");
        }
        return;
    }
    habits::refuse_in_pattern(p);
    p.node(RECORD_PAT_FIELD, |p| {
        name_ref(p);
        if p.eat(COLON) {
            pattern(p);
        }
    });
}

fn slice(p: &mut Parser<'_>) {
    let mut has_rest = false;
    list(p, L_BRACK, R_BRACK, |p| {
        if !p.at(DOT2) {
            return pattern(p);
        }
        if std::mem::replace(&mut has_rest, true) {
            p.fail("a slice pattern has at most one `..`", "match the other elements one by one");
        }
        p.node(REST_PAT, |p| {
            p.bump();
            if matches!(p.current(), IDENT | UNDERSCORE) {
                binder(p);
            }
        });
    });
}
