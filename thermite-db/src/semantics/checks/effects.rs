//! Whether a fn's row covers all that its body calls.

use thermite_ladder::ir::{
    Effect, Effects, Expr, ExprKind, Name, Resource,
    builtin::{Builtin, Needs, Owner, PRELUDE_PREFIX, method_name},
};

use super::{Checker, Layer, each_part};
use crate::{
    base::hints::{Help, Mend},
    semantics::lower::{Diagnostic, ErrorKind},
};

const STREAMS: [&str; 3] = ["stdin", "stdout", "stderr"];

/// In a row of the prelude, stands for whatever the caller's row names.
const ANY: &str = "any";

#[derive(Clone, PartialEq)]
enum Need {
    Everything,
    Exactly(Effect),
    /// An effect with the same verb, on anything but a stream.
    AnyLike(Effect),
}

/// One error for each effect that the row lacks, where it is first needed.
pub(super) fn check(checker: &Checker, body: &Expr, declared: &Effects) -> Vec<Diagnostic> {
    let Effects::Row(row) = declared else { return Vec::new() };
    let mut missing: Vec<(Need, &Expr)> = Vec::new();
    each_running(body, &mut |expr| {
        for need in needs(checker, expr) {
            if !row.iter().any(|held| satisfies(held, &need)) && missing.iter().all(|(known, _)| *known != need) {
                missing.push((need, expr));
            }
        }
    });
    let help = suggest_row(row, &missing);
    let diagnose = |(need, expr): &(Need, &Expr)| {
        let message =
            format!("{} needs {}, which `fx {}` does not cover", culprit(expr), describe(need), spell_row(row));
        checker.error(ErrorKind::Effect, expr.id, message, help.clone())
    };
    missing.iter().map(diagnose).collect()
}

fn each_running<'a>(expr: &'a Expr, visit: &mut impl FnMut(&'a Expr)) {
    visit(expr);
    // A literal that is a `panic`'s message, or is written to a stream, is never allocated.
    let takes_literals = matches!(&expr.kind, ExprKind::Builtin(Builtin::Panic, _))
        || matches!(&expr.kind, ExprKind::Call(callee, _) if callee == "builtin::writer_write");
    each_part(expr, Layer::Body, |part, layer| {
        if layer == Layer::Body && !(takes_literals && part.string_literal().is_some()) {
            each_running(part, visit);
        }
    });
}

/// What the expression needs itself, its operands aside.
fn needs(checker: &Checker, expr: &Expr) -> Vec<Need> {
    if let ExprKind::Call(callee, _) = &expr.kind {
        return callee_needs(checker, callee);
    }
    let effect = if let ExprKind::Builtin(builtin, _) = &expr.kind {
        match builtin.row().needs {
            Needs::Nothing => None,
            Needs::Alloc => Some(Effect::Alloc),
            Needs::AllocForHeap => checker.types.contents(&expr.ty).heap.then_some(Effect::Alloc),
            Needs::Panic => Some(Effect::Panic),
        }
    } else {
        matches!(expr.kind, ExprKind::Str(_)).then_some(Effect::Alloc)
    };
    effect.into_iter().map(Need::Exactly).collect()
}

fn callee_needs(checker: &Checker, callee: &Name) -> Vec<Need> {
    let Some(signature) = checker.source.world.signature(callee) else { return Vec::new() };
    let Effects::Row(row) = &signature.effects else { return vec![Need::Everything] };
    let need = |effect: &Effect| {
        let is_open = matches!(parts(effect).1, Some(Resource::Named(name)) if name == ANY);
        if is_open && callee.starts_with(PRELUDE_PREFIX) {
            Need::AnyLike(effect.clone())
        } else {
            Need::Exactly(effect.clone())
        }
    };
    row.iter().map(need).collect()
}

fn satisfies(held: &Effect, need: &Need) -> bool {
    let (verb, resource) = parts(held);
    match need {
        Need::Everything => false,
        Need::AnyLike(wanted) => {
            verb == parts(wanted).0
                && !matches!(resource, Some(Resource::Named(name)) if STREAMS.contains(&name.as_str()))
        }
        Need::Exactly(wanted) => match (held, wanted) {
            (Effect::Read(Resource::Literal(outer)), Effect::Read(Resource::Literal(inner)))
            | (Effect::Write(Resource::Literal(outer)), Effect::Write(Resource::Literal(inner))) => {
                path_covers(outer, inner)
            }
            _ => held == wanted,
        },
    }
}

/// Each effect of a row that another does not cover, as it is written.
pub(crate) fn uncovered(allowed: &Effects, row: &Effects) -> Vec<String> {
    match (allowed, row) {
        (Effects::All, _) => Vec::new(),
        (Effects::Row(_), Effects::All) => vec!["*".into()],
        (Effects::Row(allowed), Effects::Row(row)) => {
            let is_covered =
                |effect: &Effect| allowed.iter().any(|held| satisfies(held, &Need::Exactly(effect.clone())));
            row.iter().filter(|effect| !is_covered(effect)).map(spell).collect()
        }
    }
}

pub(crate) fn path_covers(outer: &str, inner: &str) -> bool {
    outer.starts_with('/') == inner.starts_with('/')
        && components(inner).strip_prefix(components(outer).as_slice()).is_some_and(|below| !below.contains(&".."))
}

/// With `.` and `..` resolved. Only a relative path keeps any `..`, at its start.
fn components(path: &str) -> Vec<&str> {
    let mut components = Vec::new();
    for component in path.split('/') {
        match component {
            "" | "." => {}
            ".." if components.last().is_some_and(|last| *last != "..") => components.truncate(components.len() - 1),
            ".." if path.starts_with('/') => {}
            name => components.push(name),
        }
    }
    components
}

fn parts(effect: &Effect) -> (&'static str, Option<&Resource>) {
    match effect {
        Effect::Read(resource) => ("read", Some(resource)),
        Effect::Write(resource) => ("write", Some(resource)),
        Effect::Net(resource) => ("net", Some(resource)),
        Effect::Platform(resource) => ("platform", Some(resource)),
        Effect::Alloc => ("alloc", None),
        Effect::Time => ("time", None),
        Effect::Rand => ("rand", None),
        Effect::Panic => ("panic", None),
        Effect::Diverge => ("diverge", None),
        Effect::Term => ("term", None),
    }
}

fn spell(effect: &Effect) -> String {
    match parts(effect) {
        (verb, None) => verb.to_owned(),
        (verb, Some(Resource::Named(name))) => format!("{verb}({name})"),
        (verb, Some(Resource::Literal(text))) => format!("{verb}({text:?})"),
    }
}

fn spell_row(row: &[Effect]) -> String {
    if row.is_empty() { "pure".to_owned() } else { row.iter().map(spell).collect::<Vec<_>>().join(", ") }
}

fn placeholder(effect: &Effect) -> &'static str {
    if matches!(effect, Effect::Net(_)) { "host" } else { "path" }
}

fn describe(need: &Need) -> String {
    match need {
        Need::Everything => "`fx *`".to_owned(),
        Need::Exactly(effect) => format!("`{}`", spell(effect)),
        Need::AnyLike(effect) => format!("a `{}` of some {}", parts(effect).0, placeholder(effect)),
    }
}

fn culprit(expr: &Expr) -> String {
    if let ExprKind::Call(callee, _) = &expr.kind {
        return match callee.strip_prefix(PRELUDE_PREFIX) {
            Some(name) => format!("`{}`", method_name(name).unwrap_or(name)),
            None => format!("`{callee}`"),
        };
    }
    let ExprKind::Builtin(builtin, _) = &expr.kind else { return "a string literal".to_owned() };
    let row = builtin.row();
    if let Owner::Path(owner) = row.owner { format!("`{owner}::{}`", row.name) } else { format!("`{}`", row.name) }
}

fn suggest_row(row: &[Effect], missing: &[(Need, &Expr)]) -> Help {
    let mut effects: Vec<String> = row.iter().map(spell).collect();
    for (need, _) in missing {
        effects.push(match need {
            Need::Everything => return "narrow the callee's row: only `fx *` covers `fx *`".into(),
            Need::Exactly(effect) => spell(effect),
            Need::AnyLike(effect) => format!("{}(\"<{}>\")", parts(effect).0, placeholder(effect)),
        });
    }
    let needs = |test: fn(&Need) -> bool| missing.iter().any(|(need, _)| test(need));
    let other_way = if needs(|it| matches!(it, Need::Exactly(Effect::Read(it) | Effect::Write(it)) if is_standard(it)))
    {
        "; or, under an entry that takes streams, use its `Reader` or `Writer`, as in `out.write(..)`"
    } else if needs(|it| matches!(it, Need::AnyLike(Effect::Read(_) | Effect::Write(_)))) {
        "; `args` in place of the path grants the files on the command line"
    } else {
        ""
    };
    let (row, has_a_placeholder) = (effects.join(", "), needs(|it| matches!(it, Need::AnyLike(_))));
    Help { text: format!("write `fx {row}`{other_way}"), mend: (!has_a_placeholder).then_some(Mend::Row(row)) }
}

fn is_standard(resource: &Resource) -> bool {
    matches!(resource, Resource::Named(name) if STREAMS.contains(&name.as_str()))
}
