//! Items and their attributes.

use super::expressions::expr;
use super::*;

pub(crate) fn item(p: &mut Parser<'_>) {
    let marker = p.start();
    while p.at(POUND_BRACK) {
        attribute(p);
    }
    if p.at_word("pub") && p.nth(1) != L_PAREN {
        p.bump_as(PUB_KW);
    }
    habits::skip_modifiers(p);
    let kind = match (p.nth_text(0), p.nth(1)) {
        ("fn", _) => function(p),
        ("spec", FN_KW) => spec_function(p),
        ("lemma", IDENT) => lemma(p),
        ("struct", _) => structure(p),
        ("enum", _) => enumeration(p),
        ("const", IDENT) => constant(p),
        _ => {
            habits::not_an_item(p);
            ERROR
        }
    };
    witnesses::witnesses(p, kind);
    marker.complete(p, kind);
}

fn attribute(p: &mut Parser<'_>) {
    p.node(ATTR, |p| {
        let opener = open(p, POUND_BRACK);
        name_ref(p);
        if p.at(L_PAREN) {
            p.node(ATTR_ARG_LIST, |p| list(p, L_PAREN, R_PAREN, attribute_argument));
        }
        close(p, opener, R_BRACK);
    });
}

fn attribute_argument(p: &mut Parser<'_>) {
    p.node(ATTR_ARG, |p| {
        if p.at(IDENT) {
            name_ref(p);
            if p.eat(EQ) {
                literal_of(p, STRING, "a string");
            }
        } else {
            literal_of(p, STRING, "a name or a string");
        }
    });
}

fn item_name(p: &mut Parser<'_>) {
    name(p);
    if p.at(LT) {
        p.node(TYPE_PARAM_LIST, |p| list(p, LT, GT, type_parameter));
    }
}

fn type_parameter(p: &mut Parser<'_>) {
    if p.at_word("const") && p.nth(1) == IDENT {
        p.fail("Thermite has no const generics", "take a slice, or give the length as a `const`");
    }
    p.node(TYPE_PARAM, |p| {
        name(p);
        if p.eat(COLON) {
            name_ref(p);
            while p.eat(PLUS) {
                name_ref(p);
            }
        }
    });
}

fn function(p: &mut Parser<'_>) -> SyntaxKind {
    p.bump();
    item_name(p);
    parameters(p);
    return_type(p);
    // Without a clause after it, the `{` opens the body of a function that has no contract.
    if p.at(L_BRACE) && p.after_group(0).is_some_and(|n| matches!(p.nth(n), REQ_KW | ENS_KW | FX_KW)) {
        p.fail("a type takes no condition", "state it in `ens`");
    }
    clauses::req_and_ens(p);
    clauses::same_clauses(p);
    clauses::fx(p);
    clauses::optional_dec(p);
    if p.at(SEMICOLON) {
        p.enter_body();
        p.bump();
    } else {
        body(p, "the clauses of a `fn` are `req`, `ens`, `fx` and `dec`, in that order");
    }
    FN
}

fn spec_function(p: &mut Parser<'_>) -> SyntaxKind {
    p.bump();
    p.bump();
    item_name(p);
    parameters(p);
    return_type(p);
    clauses::optional_dec(p);
    body(p, "the only clause of a `spec fn` is one `dec`; state facts about it in a `lemma`");
    SPEC_FN
}

fn lemma(p: &mut Parser<'_>) -> SyntaxKind {
    p.bump_as(LEMMA_KW);
    item_name(p);
    parameters(p);
    if p.at(THIN_ARROW) {
        p.fail("a lemma returns nothing", "remove the `->` and its type");
    }
    clauses::req_and_ens(p);
    clauses::optional_dec(p);
    body(p, "the clauses of a `lemma` are `req`, `ens` and `dec`, in that order; its body may be `{}`");
    LEMMA
}

fn body(p: &mut Parser<'_>, help: &str) {
    if p.at(L_BRACE) {
        p.enter_body();
        statements::block(p);
    } else {
        expected_with_help(p, "`{` to open the body", help);
    }
}

fn parameters(p: &mut Parser<'_>) {
    p.node(PARAM_LIST, |p| list(p, L_PAREN, R_PAREN, parameter));
}

fn parameter(p: &mut Parser<'_>) {
    habits::refuse_in_parameter(p);
    p.node(PARAM, |p| {
        binder(p);
        types::ascription(p);
        if p.at(L_BRACE) {
            p.fail("a type takes no condition", "state it in `req`, or test it with `if`");
        }
    });
}

fn return_type(p: &mut Parser<'_>) {
    if !p.at(THIN_ARROW) {
        let help = "write `-> Type` after the parameters, or `-> ()` if it returns nothing";
        let (range, complaint) = (p.previous_range(), Complaint::new("this function has no return type", help));
        return if matches!(p.current(), L_BRACE | REQ_KW) {
            p.lack(THIN_ARROW, range, complaint)
        } else {
            p.fail_at(range, complaint)
        };
    }
    p.node(RET_TYPE, |p| {
        p.bump();
        types::ty(p);
    });
}

fn structure(p: &mut Parser<'_>) -> SyntaxKind {
    p.bump();
    item_name(p);
    if matches!(p.current(), L_PAREN | SEMICOLON) {
        p.fail("a struct has named fields in braces", "write `struct Name { field: Type }`");
    }
    fields(p);
    let has_inv = p.at(INV_KW);
    if has_inv {
        clauses::inv(p);
        clauses::same_clauses(p);
    } else if p.at_word("same") {
        p.fail("a struct's `same` follows its `inv`", "write `inv true` first");
    }
    // What looks like more of the invariant must not be set aside as stray text, leaving a weaker one.
    let ends_here = p.at(EOF) || p.nth_starts_line(0) || p.at(R_BRACE) || witnesses::at_witness(p);
    if has_inv && p.at(INV_KW) {
        p.fail("a struct has one `inv`", "join the conditions with `&&`");
    } else if p.at_word("invariant") || p.at(IFF) || (has_inv && !ends_here) {
        expected(p, "the end of the struct");
    }
    STRUCT
}

fn fields(p: &mut Parser<'_>) {
    p.node(FIELD_LIST, |p| list(p, L_BRACE, R_BRACE, field));
}

fn field(p: &mut Parser<'_>) {
    if p.at_word("pub") && p.nth(1) != COLON {
        p.fail("a field takes no `pub`", "drop it: fields are visible unless the struct is `#[opaque]`");
    }
    p.node(FIELD, |p| {
        if p.at(SPEC_KW) && p.nth(1) == IDENT {
            p.bump();
        }
        name(p);
        types::ascription(p);
    });
}

fn enumeration(p: &mut Parser<'_>) -> SyntaxKind {
    p.bump();
    item_name(p);
    p.node(VARIANT_LIST, |p| list(p, L_BRACE, R_BRACE, variant));
    ENUM
}

fn variant(p: &mut Parser<'_>) {
    p.node(VARIANT, |p| {
        name(p);
        match p.current() {
            L_PAREN => _ = p.node(TUPLE_FIELD_LIST, |p| list(p, L_PAREN, R_PAREN, types::ty)),
            L_BRACE => fields(p),
            EQ => p.fail("a variant has no number", "write a function that gives each variant's number with `match`"),
            _ => {}
        }
    });
}

fn constant(p: &mut Parser<'_>) -> SyntaxKind {
    p.bump_as(CONST_KW);
    name(p);
    types::ascription(p);
    expect(p, EQ);
    p.enter_body();
    expr(p);
    expect_semicolon(p);
    CONST
}
