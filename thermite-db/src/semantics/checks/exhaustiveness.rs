//! Whether every `match` and `let` covers all values.

mod pattern;
mod search;

use thermite_ladder::ir::{Expr, ExprKind, NodeId, Pat, Stmt, Ty};

use self::{
    pattern::Pattern,
    search::{OutOfBudget, Search},
};
use super::{Checker, Layer, each_part};
use crate::semantics::lower::{Diagnostic, ErrorKind};

/// How many missing patterns a message spells out.
const SHOWN: usize = 3;

pub(super) fn check(checker: &Checker, expr: &Expr, layer: Layer, errors: &mut Vec<Diagnostic>) {
    if let ExprKind::Match(scrutinee, arms) = &expr.kind {
        let unguarded: Vec<&Pat> = arms.iter().filter(|arm| arm.guard.is_none()).map(|arm| &arm.pat).collect();
        let mut help = "add an arm for each, or a last arm `_ => ..`".to_owned();
        if unguarded.len() < arms.len() {
            help += "; an arm with a guard does not count";
        }
        errors.extend(require_cover(checker, scrutinee.id, &scrutinee.ty, &unguarded, layer, "`match`", help));
    }
    if let ExprKind::Block(statements, _) = &expr.kind {
        for statement in statements {
            if let Stmt::Let(pat, _) = statement {
                let help = "use `match` or `if let` for a pattern that can fail".to_owned();
                errors.extend(require_cover(checker, pat.id, &pat.ty, &[pat], layer, "`let`", help));
            }
        }
    }
    each_part(expr, layer, |part, layer| check(checker, part, layer, errors));
}

fn require_cover(
    checker: &Checker,
    at: NodeId,
    ty: &Ty,
    pats: &[&Pat],
    layer: Layer,
    construct: &str,
    help: String,
) -> Option<Diagnostic> {
    let patterns: Vec<Pattern> = pats.iter().map(|pat| Pattern::of(pat)).collect();
    match Search::new(&checker.types, layer, SHOWN + 1).missing(&patterns, ty) {
        Ok(missing) if missing.is_empty() => None,
        Ok(missing) => {
            let message = format!("this {construct} does not cover {}", list(&missing));
            Some(checker.error(ErrorKind::Exhaustiveness, at, message, help))
        }
        Err(OutOfBudget) => {
            let message = format!("this {construct} has too many cases to check that it covers all values");
            let help = "add a last arm `_ => ..`, or match on fewer values at once".to_owned();
            Some(checker.error(ErrorKind::Limit, at, message, help))
        }
    }
}

fn list(missing: &[String]) -> String {
    let mut shown: Vec<String> = missing.iter().take(SHOWN).map(|pattern| format!("`{pattern}`")).collect();
    let last = if missing.len() > SHOWN { "more".to_owned() } else { shown.pop().unwrap_or_default() };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}
