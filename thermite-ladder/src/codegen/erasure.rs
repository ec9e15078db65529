//! Leaving out `spec` fields. Each becomes a `()`, and a clause that depends on one can no longer be checked.
//!
//! Proved code needs no check. Where one would be needed, [`lost_checks`] says so, and the build is refused.

use std::{borrow::Cow, collections::BTreeSet, sync::Arc};

use super::{Code, Function, Package, Target, protection};
use crate::ir::{
    BinaryOp, Contract, Definitions, Expr, ExprKind, Invariant, Name, Pat, PatKind, Stmt, Ty,
    builtin::Builtin,
    generics::type_arguments,
    streams::{READER, WRITER},
};

/// A check that a fn needs, and that reads a `spec` field.
pub enum Lost {
    Requires,
    Ensures,
    Invariant(Name),
}

/// Which specs depend on a `spec` field.
struct Readers<'a> {
    definitions: &'a Definitions,
    spec_fns: BTreeSet<&'a Name>,
}

impl<'a> Readers<'a> {
    /// `None` if there is no such field.
    fn of(definitions: &'a Definitions) -> Option<Readers<'a>> {
        definitions.types.values().find(|def| def.has_spec_field())?;
        let mut readers = Readers { definitions, spec_fns: BTreeSet::new() };
        loop {
            let found = definitions.spec_fns.iter().filter(|(_, function)| readers.reads(&function.body));
            let found: BTreeSet<&Name> = found.map(|(name, _)| name).collect();
            if found == readers.spec_fns {
                return Some(readers);
            }
            readers.spec_fns = found;
        }
    }

    fn binds(&self, pat: &Pat) -> bool {
        match &pat.kind {
            PatKind::Wild | PatKind::Bind(_) | PatKind::Value(_) => false,
            PatKind::Construct { fields, .. } => {
                fields.iter().any(|(at, field)| self.definitions.is_spec_field(&pat.ty, *at) || self.binds(field))
            }
            PatKind::Slice { prefix, suffix, .. } => prefix.iter().chain(suffix).any(|part| self.binds(part)),
            PatKind::Or(alternatives) => alternatives.iter().any(|each| self.binds(each)),
        }
    }

    fn reads(&self, spec: &Expr) -> bool {
        let holds = |ty: &Ty| self.definitions.holds_spec_field(ty);
        spec.any(|part| match &part.kind {
            ExprKind::Field(base, field) => self.definitions.is_spec_field(&base.ty, *field),
            ExprKind::Construct { .. } => {
                matches!(&part.ty, Ty::Struct(name, _) if self.definitions.types[name].has_spec_field())
            }
            ExprKind::Binary(BinaryOp::Compare(_), operand, _) | ExprKind::Index(_, operand) => holds(&operand.ty),
            ExprKind::Builtin(Builtin::Len | Builtin::MapLen | Builtin::Last, _) => false,
            ExprKind::Builtin(Builtin::MapGet | Builtin::MapContainsKey, args) => holds(&args[1].ty),
            ExprKind::Builtin(_, args) => args.iter().any(|arg| holds(&arg.ty)),
            ExprKind::Match(_, arms) => arms.iter().any(|arm| self.binds(&arm.pat)),
            ExprKind::Block(statements, _) => {
                statements.iter().any(|it| matches!(it, Stmt::Let(pat, _) if self.binds(pat)))
            }
            ExprKind::SpecCall(callee, _) => {
                let function = &self.definitions.spec_fns[callee];
                self.spec_fns.contains(callee)
                    || type_arguments(&function.params, &function.returns, part).iter().any(holds)
            }
            _ => false,
        })
    }

    fn loses_invariant(&self, name: &Name) -> bool {
        let Some(Invariant { clause, .. }) = self.definitions.invariants.get(name).map(|it| &**it) else {
            return false;
        };
        let fields = &self.definitions.types[name].variants[0].fields;
        self.reads(&clause.expr)
            || clause.expr.any(
                |part| matches!(part.kind, ExprKind::Local(it) if fields.get(it.index()).is_some_and(|it| it.is_spec)),
            )
    }

    fn without_readers(&self, contract: &Contract) -> Arc<Contract> {
        let mut contract = contract.clone();
        contract.requires.retain(|clause| !self.reads(clause));
        contract.ensures.retain(|clause| !self.reads(&clause.expr));
        contract.into()
    }

    /// What a body gives to a `spec` field becomes `()`, like the field.
    fn erase(&self, expr: &mut Expr) {
        match &expr.kind {
            ExprKind::Field(base, field) if self.definitions.is_spec_field(&base.ty, *field) => expr.ty = Ty::unit(),
            ExprKind::Block(_, Some(tail)) if matches!(tail.kind, ExprKind::Builtin(Builtin::Erased, _)) => {
                (expr.ty, expr.kind) = (Ty::unit(), ExprKind::Construct { variant: 0, fields: Vec::new(), base: None });
            }
            _ => {}
        }
        expr.each_child_mut(|child| self.erase(child));
    }
}

/// A test keeps its streams in memory, where its checks can see them.
fn with_visible_streams<'p>(package: &'p Package, target: &Target) -> Cow<'p, Package> {
    let mut package = Cow::Borrowed(package);
    for name in [READER, WRITER].into_iter().filter(|_| matches!(target, Target::Trials { .. } | Target::Harness)) {
        if package.definitions.types.contains_key(name) {
            let defs = package.to_mut().definitions.types.get_mut(name).map(Arc::make_mut);
            defs.into_iter().flat_map(|def| &mut def.variants[0].fields).for_each(|field| field.is_spec = false);
        }
    }
    package
}

pub(super) fn erased<'p>(package: &'p Package, target: &Target) -> Cow<'p, Package> {
    let package = with_visible_streams(package, target);
    let Some(readers) = Readers::of(&package.definitions) else { return package };
    let mut erased = Package::clone(&package);
    let Definitions { types, invariants, contracts, .. } = &mut erased.definitions;
    let fields = types.values_mut().flat_map(|def| &mut Arc::make_mut(def).variants).flat_map(|it| &mut it.fields);
    fields.filter(|field| field.is_spec).for_each(|field| field.ty = Ty::unit());
    invariants.retain(|name, _| !readers.loses_invariant(name));
    contracts.values_mut().for_each(|contract| *contract = readers.without_readers(contract));
    for Function { contract, code } in erased.functions.values_mut() {
        *contract = readers.without_readers(contract);
        if let Code::Proved(body) | Code::Unproved(body) = code {
            readers.erase(&mut Arc::make_mut(body).expr);
        }
    }
    Cow::Owned(erased)
}

/// Each after its fn.
pub fn lost_checks(package: &Package, target: &Target) -> Vec<(Name, Lost)> {
    // A test claims nothing of a fn that it cannot check, so it goes without the clause.
    let readers = Readers::of(&package.definitions).filter(|_| !matches!(target, Target::Trials { .. }));
    let Some(readers) = readers else { return Vec::new() };
    let protected = protection::protected(package, target);
    let is_called_unproved = |name: &Name| {
        let calls = |expr: &Expr| matches!(&expr.kind, ExprKind::Call(callee, _) if callee == name);
        package.functions.values().any(|it| matches!(&it.code, Code::Unproved(body) if body.expr.any(calls)))
    };
    let lost = |(name, function @ Function { contract, code }): (&Name, &Function)| {
        let is_exposed = !package.shims.is_empty()
            || if let Target::Binary { entry, .. } = target { entry == name } else { !package.hidden.contains(name) };
        let is_proved = matches!(code, Code::Proved(_));
        let mut met =
            Vec::from_iter(contract.params.iter().filter(|_| is_exposed || !is_proved).map(|param| &param.ty));
        if !is_proved {
            met.push(&contract.returns);
            function.body().into_iter().for_each(|body| body.expr.walk(&mut |expr| met.push(&expr.ty)));
        }
        let unchecked = package.definitions.types.values().find(|def| {
            let is_it = |part: &Ty| matches!(part, Ty::Struct(it, _) if *it == def.name);
            readers.loses_invariant(&def.name)
                && !protected.contains(&def.name)
                && met.iter().any(|ty| package.definitions.has_part(ty, is_it))
        });
        let lost = if contract.requires.iter().any(|it| readers.reads(it)) && (is_exposed || is_called_unproved(name)) {
            Lost::Requires
        } else if !is_proved && contract.ensures.iter().any(|it| readers.reads(&it.expr)) {
            Lost::Ensures
        } else {
            Lost::Invariant(unchecked?.name.clone())
        };
        Some((name.clone(), lost))
    };
    package.functions.iter().filter_map(lost).collect()
}
