//! Any expression, of a body or of another item, as a spec over the subject's locals.
//!
//! What comes out has no node ids, references or `let`s, so that equal text is an equal value.

use std::collections::{BTreeMap, BTreeSet};

use super::build::{self, as_comparison, free_locals};
use crate::{
    ir::{
        BinaryOp, CompareOp, Definitions, Expr, ExprKind, Local, LocalId, Name, NodeId, Pat, PatKind, SchemeKind, Stmt,
        Ty,
        builtin::{Builtin, Usage},
    },
    search::variant::made_up,
};

/// How deeply the contracts of callees may stand in for calls.
const MAX_DEPTH: u32 = 3;
/// Each `let` can double what follows it.
const MAX_INLINED: usize = 200;

/// The subject's locals, and those that are added for snapshots and binders.
#[derive(Clone)]
pub(super) struct Table {
    pub(super) locals: Vec<Local>,
    /// The names that a new local must not have, or it would capture a use.
    taken: BTreeSet<Name>,
}

impl Table {
    pub(super) fn new(locals: Vec<Local>, taken: BTreeSet<Name>) -> Table {
        Table { locals, taken }
    }

    pub(super) fn free_name(&self, name: &str) -> Name {
        let numbered = (2..).map(|number| format!("{name}{number}").into());
        [Name::new(name)].into_iter().chain(numbered).find(|name| !self.taken.contains(name)).unwrap_or_default()
    }

    pub(super) fn reserve(&mut self, name: &str) -> Name {
        let name = self.free_name(name);
        self.taken.insert(name.clone());
        name
    }

    pub(super) fn add(&mut self, name: Name, ty: &Ty) -> LocalId {
        self.locals.push(Local { name, ty: ty.clone(), mutable: false });
        LocalId(self.locals.len() as u32 - 1)
    }
}

pub(super) struct Importer<'a> {
    definitions: &'a Definitions,
    table: &'a mut Table,
    source: &'a [Local],
    /// A local that is not here is the subject's own.
    bindings: BTreeMap<LocalId, Expr>,
    depth: u32,
}

impl<'a> Importer<'a> {
    /// `args` stand for the first of the `source` item's locals.
    pub(super) fn new(definitions: &'a Definitions, table: &'a mut Table, source: &'a [Local], args: &[Expr]) -> Self {
        Importer { definitions, table, source, bindings: (0..).map(LocalId).zip(args.to_vec()).collect(), depth: 0 }
    }

    /// `None` if no spec can say it.
    pub(super) fn spec(&mut self, expr: &Expr) -> Option<Expr> {
        self.import(expr, true)
    }

    /// Where `is_exact`, the width of an integer does not matter, so a widening cast is left out.
    fn import(&mut self, expr: &Expr, is_exact: bool) -> Option<Expr> {
        let mut kind = match &expr.kind {
            ExprKind::Local(local) if let Some(value) = self.bindings.get(local) => return Some(value.clone()),
            ExprKind::Int(value) if is_exact => return Some(build::number(value.clone())),
            ExprKind::Borrow(inner) | ExprKind::Deref(inner) | ExprKind::BorrowMut(inner) => {
                return self.import(inner, is_exact);
            }
            ExprKind::Cast(inner, _) if is_exact && widens(&inner.ty, &expr.ty) => return self.import(inner, true),
            ExprKind::Builtin(Builtin::Clone, args) => return self.import(&args[0], is_exact),
            ExprKind::Builtin(builtin, _) if matches!(builtin.row().usage, Usage::Body | Usage::Mutating) => {
                return None;
            }
            ExprKind::Call(callee, args) => return self.result_of(callee, args),
            ExprKind::Block(statements, tail) => return self.block(statements, tail.as_deref()?, is_exact),
            ExprKind::If(_, _, None)
            | ExprKind::LemmaCall(..)
            | ExprKind::Loop(_)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Return(_)
            | ExprKind::Hole(_) => return None,
            kind => kind.clone(),
        };
        self.rebind(&mut kind);
        let has_exact_parts = match kind {
            ExprKind::Binary(BinaryOp::Bit(_) | BinaryOp::Shift(_), ..) | ExprKind::Unary(..) => false,
            ExprKind::Builtin(builtin, _) => matches!(builtin, Builtin::Min | Builtin::Max | Builtin::ByteAt),
            ExprKind::Binary(BinaryOp::Arith(_), ..) | ExprKind::If(..) | ExprKind::Match(..) => is_exact,
            _ => true,
        };
        let is_a_sum = is_exact && matches!(kind, ExprKind::Binary(BinaryOp::Arith(_), ..));
        let mut spec = made_up(if is_a_sum { Ty::INT } else { expr.ty.peeled().clone() }, kind);
        let mut is_whole = true;
        spec.each_child_mut(|child| match self.import(child, has_exact_parts) {
            Some(imported) => *child = imported,
            None => is_whole = false,
        });
        is_whole.then(|| {
            build::tidy(&mut spec);
            spec
        })
    }

    fn rebind(&mut self, kind: &mut ExprKind) {
        match kind {
            ExprKind::Quantifier(quantifier) => self.bind(&mut quantifier.binder),
            ExprKind::Scheme(scheme) => {
                self.bind(&mut scheme.element);
                if let SchemeKind::Fold { accumulator, .. } | SchemeKind::Traverse { accumulator } = &mut scheme.kind {
                    self.bind(accumulator);
                }
            }
            ExprKind::Match(_, arms) => arms.iter_mut().for_each(|arm| self.rebind_pattern(&mut arm.pat)),
            _ => {}
        }
    }

    fn rebind_pattern(&mut self, pat: &mut Pat) {
        pat.id = NodeId(u32::MAX);
        match &mut pat.kind {
            PatKind::Wild | PatKind::Value(_) => {}
            PatKind::Bind(local) => self.bind(local),
            PatKind::Construct { fields, .. } => fields.iter_mut().for_each(|(_, field)| self.rebind_pattern(field)),
            PatKind::Slice { prefix, rest, suffix } => {
                prefix.iter_mut().chain(rest.as_deref_mut()).chain(suffix).for_each(|part| self.rebind_pattern(part));
            }
            PatKind::Or(alternatives) => alternatives.iter_mut().for_each(|each| self.rebind_pattern(each)),
        }
    }

    /// The alternatives of an or-pattern bind one local, and so get one new one.
    fn bind(&mut self, binder: &mut LocalId) {
        if let Some(Expr { kind: ExprKind::Local(new), .. }) = self.bindings.get(binder) {
            return *binder = *new;
        }
        let Local { name, ty, .. } = &self.source[binder.index()];
        // An argument may mention a binder of the expression that it came from.
        let is_in_use = |name: &Name| {
            self.bindings.values().flat_map(free_locals).any(|local| self.table.locals[local.index()].name == *name)
        };
        let name = Some(self.table.free_name(name)).filter(|name| !is_in_use(name));
        let name = name.unwrap_or_else(|| format!("v{}", self.table.locals.len()).into());
        let new = self.table.add(name, ty);
        self.bindings.insert(std::mem::replace(binder, new), build::local(&self.table.locals, new));
    }

    fn block(&mut self, statements: &[Stmt], tail: &Expr, is_exact: bool) -> Option<Expr> {
        for statement in statements {
            let Stmt::Let(pat, value) = statement else { return None };
            let value = self.import(value, false).filter(|value| build::size(value) <= MAX_INLINED)?;
            self.bindings.extend(destructure(pat, value)?);
        }
        self.import(tail, is_exact)
    }

    /// What an `ens result == ..` says that a call gives.
    fn result_of(&mut self, callee: &Name, args: &[Expr]) -> Option<Expr> {
        let contract = self.definitions.contracts.get(callee).filter(|_| self.depth < MAX_DEPTH)?;
        let result = ExprKind::Local(contract.result());
        let claims = contract.ensures.iter().filter(|clause| clause.tag.is_none()).flat_map(|it| it.expr.conjuncts());
        let (.., value) = claims
            .filter_map(as_comparison)
            .find(|(left, op, right)| left.kind == result && *op == CompareOp::Eq && !right.any(|it| it.kind == result))
            .filter(|_| contract.mutable_params().next().is_none())?;
        let args = args.iter().map(|arg| self.import(arg, false)).collect::<Option<Vec<_>>>()?;
        Importer { depth: self.depth + 1, ..Importer::new(self.definitions, self.table, &contract.locals, &args) }
            .spec(value)
    }
}

/// What each name of a `let` stands for.
pub(super) fn destructure(pat: &Pat, value: Expr) -> Option<Vec<(LocalId, Expr)>> {
    match &pat.kind {
        PatKind::Wild => Some(Vec::new()),
        PatKind::Bind(local) => Some(vec![(*local, value)]),
        PatKind::Construct { fields, .. } if matches!(pat.ty.peeled(), Ty::Tuple(_) | Ty::Struct(..)) => {
            let of_field = |(position, field): &(u32, Pat)| {
                let mut part = made_up(field.ty.peeled().clone(), ExprKind::Field(Box::new(value.clone()), *position));
                build::tidy(&mut part);
                destructure(field, part)
            };
            fields.iter().map(of_field).collect::<Option<Vec<_>>>().map(|all| all.concat())
        }
        PatKind::Construct { .. } | PatKind::Value(_) | PatKind::Slice { .. } | PatKind::Or(_) => None,
    }
}

fn widens(from: &Ty, to: &Ty) -> bool {
    let ends = from.as_int().and_then(|from| from.lowest().zip(from.highest()));
    ends.zip(to.as_int()).is_some_and(|((lowest, highest), to)| to.contains(&lowest) && to.contains(&highest))
}
