//! `witness` blocks, which follow a fn and are part of it.

use super::*;

pub(super) fn at_witness(p: &Parser<'_>) -> bool {
    p.at_word("witness") && p.nth(1) == L_BRACE
}

pub(super) fn witnesses(p: &mut Parser<'_>, item: SyntaxKind) {
    while at_witness(p) {
        if item == FN {
            witness(p);
        } else {
            misplaced(p);
        }
    }
}

pub(super) fn misplaced(p: &mut Parser<'_>) {
    p.fail("a `witness` block belongs to the `fn` before it", "move it to just after that function");
}

fn witness(p: &mut Parser<'_>) {
    p.node(WITNESS, |p| {
        p.bump_as(WITNESS_KW);
        let opener = open(p, L_BRACE);
        while !p.at(R_BRACE) && !p.at(EOF) {
            witness_entry(p);
        }
        close(p, opener, R_BRACE);
    });
}

fn witness_entry(p: &mut Parser<'_>) {
    let marker = p.start();
    let kind = if p.at_word("inhabit") {
        p.bump_as(INHABIT_KW);
        expressions::arguments(p);
        INHABIT
    } else if p.at_word("falsify") {
        p.bump_as(FALSIFY_KW);
        literal_of(p, INT, "the number of inputs to try");
        FALSIFY
    } else {
        expected(p, "`inhabit(..);` or `falsify N;`");
        ERROR
    };
    expect_semicolon(p);
    marker.complete(p, kind);
}
