//! Blocks that follow an item and are part of it: `witness`, and the older `proof` forms.

use super::*;

pub(super) fn at_trailer(p: &Parser<'_>) -> bool {
    at_witness(p) || at_proof_for(p)
}

fn at_witness(p: &Parser<'_>) -> bool {
    p.at_word("witness") && p.nth(1) == L_BRACE
}

fn at_proof_for(p: &Parser<'_>) -> bool {
    p.at_word("proof") && p.nth_text(1) == "for"
}

pub(super) fn trailers(p: &mut Parser<'_>, item: SyntaxKind) {
    while at_trailer(p) {
        if at_proof_for(p) {
            proof_for(p);
        } else if item == FN {
            witness(p);
        } else {
            misplaced(p);
        }
    }
}

pub(super) fn misplaced(p: &mut Parser<'_>) {
    let message = format!("a `{}` block belongs to the `fn` before it", p.nth_text(0));
    p.fail(message, "move it to just after that function");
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

pub(super) fn proof_block(p: &mut Parser<'_>) {
    p.node(PROOF_BLOCK, |p| {
        p.bump_as(PROOF_KW);
        tactics(p);
    });
}

fn proof_for(p: &mut Parser<'_>) {
    p.node(PROOF_FOR, |p| {
        p.bump_as(PROOF_KW);
        p.bump_as(FOR_KW);
        name_ref(p);
        tactics(p);
    });
}

/// Tactics are in another language: only their braces must balance.
fn tactics(p: &mut Parser<'_>) {
    p.node(TACTICS, |p| {
        let opener = open(p, L_BRACE);
        let (mut count, mut depth) = (0, 0);
        loop {
            match p.nth(count) {
                EOF => break,
                R_BRACE if depth == 0 => break,
                R_BRACE => depth -= 1,
                L_BRACE => depth += 1,
                _ => {}
            }
            count += 1;
        }
        p.bump_many_as(count, TACTIC_TEXT);
        close(p, opener, R_BRACE);
    });
}
