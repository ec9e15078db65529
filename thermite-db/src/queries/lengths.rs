//! Lemmas about sequences that specs build, which may be longer than `usize::MAX`.
//!
//! A lemma is proved of the sequences that a body can hold, and may rely on their lengths. Where a caller passes it one
//! that a spec has built, the lemma is proved once more without that bound. Only then is the caller spared it.

use std::{collections::BTreeSet, sync::Arc};

use thermite_ladder::ir::{Expr, ExprKind, Name, Stmt, Unit, builtin::Builtin, generics::item_of};

use super::{
    db::{Db, Def},
    parts, proof,
    unit::gather,
};

fn builds_a_sequence(expr: &Expr) -> bool {
    expr.any(|part| {
        part.ty.element().is_some()
            && matches!(part.kind, ExprKind::SpecCall(..) | ExprKind::Builtin(Builtin::Concat, _))
    })
}

/// The lemmas that a unit gives a sequence that `may_be_long`.
fn lemmas_given(unit: &Unit, may_be_long: impl Fn(&Expr) -> bool) -> BTreeSet<Name> {
    let (mut called, is_long) = (BTreeSet::new(), |arg: &Expr| arg.ty.element().is_some() && may_be_long(arg));
    if let Some(body) = unit.subject.body() {
        body.expr.walk(&mut |expr| match &expr.kind {
            ExprKind::LemmaCall(name, args) if args.iter().any(is_long) => _ = called.insert(name.clone()),
            _ => {}
        });
    }
    called
}

/// The item's unit with the lemmas marked that it gives such a sequence and that hold of any, if there are some.
#[salsa::tracked(returns(as_ref))]
pub(super) fn with_long_lemmas<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Arc<Unit>> {
    let unit = gather(db, def).as_ref().ok()?.unit.as_ref()?;
    let binds =
        |statement: &Stmt| matches!(statement, Stmt::SpecLet(_, it) | Stmt::Let(_, it) if builds_a_sequence(it));
    let names_one =
        unit.subject.body()?.expr.any(|it| matches!(&it.kind, ExprKind::Block(all, _) if all.iter().any(binds)));
    let mut lemmas = lemmas_given(unit, |arg| names_one || builds_a_sequence(arg));
    lemmas.retain(|name| *holds_of_any_length(db, Def::new(db, Name::new(item_of(name)))));
    // A lemma that is marked itself passes its own parameters on.
    let own = lemmas.contains(def.name(db)).then(|| of_any_length(db, def)).flatten();
    own.or_else(|| (!lemmas.is_empty()).then(|| marked(unit, lemmas)))
}

fn marked(unit: &Unit, lemmas: BTreeSet<Name>) -> Arc<Unit> {
    let mut unit = unit.clone();
    unit.definitions.of_any_length = lemmas;
    Arc::new(unit)
}

/// A lemma's unit without the bound. Its own recursive calls are an induction; those of a larger cycle are not followed.
pub(super) fn of_any_length<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Arc<Unit>> {
    let unit = gather(db, def).as_ref().ok()?.unit.as_ref().filter(|unit| unit.cycle.len() <= 1)?;
    let (name, mut lemmas) = (def.name(db), lemmas_given(unit, |_| true));
    lemmas.retain(|callee| callee != name && *holds_of_any_length(db, Def::new(db, Name::new(item_of(callee)))));
    Some(marked(unit, lemmas.into_iter().chain([name.clone()]).collect()))
}

#[salsa::tracked]
fn holds_of_any_length<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    !parts::has_hole(db, def) && of_any_length(db, def).is_some_and(|unit| proof::proves(db, def, &unit))
}
