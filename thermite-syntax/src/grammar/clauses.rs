//! `req`, `ens`, `same`, `fx`, `inv` and `dec`.

use super::*;
use crate::ast::EffectKind;

const EFFECTS: &str = "a row is `pure`, `*`, or a list of `read(..)`, `write(..)`, `net(..)`, `platform(..)`, \
                       `alloc`, `time`, `rand`, `panic`, `diverge` and `term`";

pub(super) fn req_and_ens(p: &mut Parser<'_>) {
    if p.at(REQ_KW) {
        clause(p, REQ_CLAUSE);
    } else {
        missing(p, REQ_KW, "write `req true` before `ens` if any arguments will do");
    }
    if !p.at(ENS_KW) && !p.at(REQ_KW) {
        return missing(p, ENS_KW, "after `req`, say what is guaranteed, as in `ens result >= x`");
    }
    while p.at(ENS_KW) {
        clause(p, ENS_CLAUSE);
    }
    if p.at(REQ_KW) {
        p.fail("an item has one `req`", "join the conditions with `&&`");
    }
}

pub(super) fn inv(p: &mut Parser<'_>) {
    clause(p, INV_CLAUSE);
}

/// `same` is a keyword only here, where no name can stand.
pub(super) fn same_clauses(p: &mut Parser<'_>) {
    while p.at_word("same") {
        clause(p, SAME_CLAUSE);
        if p.at(ENS_KW) {
            p.fail("`same` follows the last `ens`", "move this `ens` up");
        }
    }
}

/// Gives whether there was one.
pub(super) fn optional_dec(p: &mut Parser<'_>) -> bool {
    let found = p.at(DEC_KW);
    if found {
        clause(p, DEC_CLAUSE);
        if matches!(p.current(), COMMA | DEC_KW) {
            p.fail("there is only one measure", "write several as a tuple: `dec (a, b)`");
        }
    }
    found
}

/// Says that a clause is missing only where the text goes on as if it were. Anything else spoils the clause before.
pub(super) fn missing(p: &mut Parser<'_>, keyword: SyntaxKind, help: &str) {
    let word = keyword.spelling().expect("it is a keyword");
    if matches!(p.current(), REQ_KW | ENS_KW | FX_KW | INV_KW | DEC_KW | L_BRACE | SEMICOLON | EOF) {
        p.lack(keyword, p.range(), Complaint::new(format!("the `{word}` clause is missing"), help));
    } else {
        expected(p, &format!("`{word}`"));
    }
}

fn clause(p: &mut Parser<'_>, kind: SyntaxKind) {
    p.node(kind, |p| {
        if kind == SAME_CLAUSE {
            p.bump_as(SAME_KW)
        } else {
            p.bump()
        }
        if p.at(AT) {
            if !matches!(kind, ENS_CLAUSE | INV_CLAUSE) {
                p.fail("only `ens` and `inv` take a tag", "remove the tag");
            }
            tag(p);
        }
        p.with_loop_block(false, expressions::head);
    });
    if p.at(COMMA) && kind == SAME_CLAUSE {
        p.fail("`same` holds one value", "write a tuple, or another `same`");
    } else if p.at(COMMA) && kind != DEC_CLAUSE {
        p.fail("a clause holds one condition and takes no comma", "join conditions with `&&`");
    } else if p.at(SEMICOLON) && matches!(p.nth(1), ENS_KW | FX_KW | INV_KW | DEC_KW | L_BRACE) {
        p.fail("a clause does not end with `;`", "remove the `;`");
    }
}

fn tag(p: &mut Parser<'_>) {
    p.node(BV_TAG, |p| {
        p.bump();
        if !matches!(p.nth_text(0), "bv8" | "bv16" | "bv32" | "bv64") {
            expected(p, "`bv8`, `bv16`, `bv32` or `bv64`");
        }
        name_ref(p);
        if p.at(L_PAREN) && p.nth_text(1) == "nowrap" && p.nth(2) == R_PAREN {
            p.bump();
            p.bump_as(NOWRAP_KW);
            p.bump();
        }
    });
}

pub(super) fn fx(p: &mut Parser<'_>) {
    if !p.at(FX_KW) {
        return missing(p, FX_KW, "after the last `ens`, write `fx pure` or list the effects, as in `fx alloc`");
    }
    p.node(FX_CLAUSE, |p| {
        p.bump();
        if matches!(p.current(), PURE_KW | STAR) {
            p.context.may_diverge = p.at(STAR);
            p.bump();
            if p.at(COMMA) {
                p.fail("`pure` and `*` stand alone", EFFECTS);
            }
            return;
        }
        effect(p);
        while p.eat(COMMA) {
            effect(p);
        }
    });
}

fn effect(p: &mut Parser<'_>) {
    let word = p.nth_text(0);
    let Some(kind) = EffectKind::from_name(word) else { return expected_with_help(p, "an effect", EFFECTS) };
    p.context.may_diverge |= kind == EffectKind::Diverge;
    p.node(EFFECT, |p| {
        name_ref(p);
        match (kind.has_target(), p.at(L_PAREN)) {
            (true, true) => effect_target(p),
            (true, false) => {
                let help = format!("write `{word}(name)` or `{word}(\"..\")`");
                p.fail_at(p.previous_range(), Complaint::new(format!("`{word}` needs a target"), help));
            }
            (false, true) => p.fail(format!("`{word}` takes no target"), format!("write `{word}` alone")),
            (false, false) => {}
        }
    });
}

fn effect_target(p: &mut Parser<'_>) {
    let opener = open(p, L_PAREN);
    if p.at(IDENT) {
        name_ref(p)
    } else {
        literal_of(p, STRING, "a name or a string")
    }
    close(p, opener, R_PAREN);
}
