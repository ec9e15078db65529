//! Which structs keep their `inv` without a check at run time.
//!
//! Only its own file can build an opaque or sealed struct, or write to one. If all the fns that do are proved, and no
//! Rust function hands one in, then every value of it is valid, wherever it has been. In a library there is one more way
//! to a broken value: a panic between two writes, which the caller catches.

use std::collections::BTreeSet;

use super::{Code, Function, Package, Target};
use crate::ir::{Contract, Effect, Expr, ExprKind, Name, Ty, TypeDef};

/// Whether a boundary fn takes or gives it, at any depth.
pub(super) fn crosses(package: &Package, def: &TypeDef) -> bool {
    let foreign = package.functions.values().filter(|function| matches!(function.code, Code::Foreign(_)));
    let mut types = foreign.flat_map(|it| it.contract.params.iter().map(|it| &it.ty).chain([&it.contract.returns]));
    types.any(|ty| package.definitions.has_part(ty, |part| matches!(part, Ty::Struct(name, _) if *name == def.name)))
}

pub(super) fn protected(package: &Package, target: &Target) -> BTreeSet<Name> {
    let guarded = package.definitions.types.values().filter(|def| def.is_guarded() && !crosses(package, def));
    let mut protected: BTreeSet<Name> = guarded.map(|def| def.name.clone()).collect();
    if protected.is_empty() || *target == Target::Harness {
        return BTreeSet::new();
    }
    let may_be_caught = matches!(target, Target::Library | Target::Kernel);
    let stopping = if may_be_caught { stopping(package) } else { BTreeSet::new() };
    for (name, function) in &package.functions {
        let is_proved = matches!(function.code, Code::Proved(_));
        let mut expose = |expr: &Expr| {
            let opened = match &expr.kind {
                ExprKind::Construct { .. } if !is_proved => &expr.ty,
                ExprKind::Field(base, _) if !is_proved || stopping.contains(name) => &base.ty,
                _ => return,
            };
            if let Ty::Struct(owner, _) = opened.peeled() {
                protected.remove(owner);
            }
        };
        function.body().into_iter().for_each(|body| body.expr.walk(&mut expose));
    }
    protected
}

/// The fns that may panic: by their rows, since they reach a check, or since I/O fails. A stream may do so when dropped.
fn stopping(package: &Package) -> BTreeSet<&Name> {
    let mut stopping = BTreeSet::new();
    let has_stream = |ty: &Ty| package.definitions.has_part(ty, Ty::is_stream);
    loop {
        let stops = |function: &Function| match &function.code {
            Code::Proved(body) => {
                let Contract { effects, params, .. } = &*function.contract;
                effects.has(&Effect::Panic)
                    || !effects.are_contained()
                    || params.iter().any(|param| has_stream(&param.ty))
                    || body.expr.any(|it| has_stream(&it.ty))
                    || body.expr.any(|it| matches!(&it.kind, ExprKind::Call(callee, _) if stopping.contains(callee)))
            }
            Code::Unproved(_) | Code::Foreign(_) => true,
        };
        let found: BTreeSet<&Name> =
            package.functions.iter().filter(|(_, it)| stops(it)).map(|(name, _)| name).collect();
        if found == stopping {
            return stopping;
        }
        stopping = found;
    }
}
