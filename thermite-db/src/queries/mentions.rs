//! The other items that a piece of core form names.

use std::collections::BTreeMap;

use thermite_ladder::ir::{
    Body, Contract, Expr, ExprKind, Invariant, Local, Name, NodeId, Pat, SpecFn, Stmt, Ty, TypeDef,
};

use crate::semantics::lower::Implementation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Role {
    Type,
    SpecFn,
    /// A fn or a lemma.
    Callee,
    /// A const item, or the likes of `u32::MAX`.
    Const,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mentions {
    /// Each with the first node that names it, if a node does.
    pub(crate) names: BTreeMap<(Role, Name), Option<NodeId>>,
    pub(crate) has_hole: bool,
}

impl Mentions {
    pub(crate) fn of(part: &impl Mentioning) -> Mentions {
        let mut mentions = Mentions::default();
        part.note(&mut mentions);
        mentions
    }

    pub(crate) fn in_role(&self, wanted: Role) -> impl Iterator<Item = (&Name, Option<NodeId>)> {
        self.names.iter().filter(move |((role, _), _)| *role == wanted).map(|((_, name), site)| (name, *site))
    }

    fn name(&mut self, role: Role, name: &Name, site: Option<NodeId>) {
        let first = self.names.entry((role, name.clone())).or_default();
        *first = first.or(site);
    }

    fn ty(&mut self, ty: &Ty, site: Option<NodeId>) {
        if let Ty::Struct(name, _) | Ty::Enum(name, _) = ty {
            self.name(Role::Type, name, site);
        }
        ty.arguments().into_iter().for_each(|argument| self.ty(argument, site));
    }

    fn locals(&mut self, locals: &[Local]) {
        locals.iter().for_each(|local| self.ty(&local.ty, None));
    }

    fn pat(&mut self, pat: &Pat) {
        pat.walk(&mut |pat| self.ty(&pat.ty, Some(pat.id)));
    }

    fn exprs<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| expr.walk(&mut |node| self.node(node)));
    }

    /// What one node names, leaving out its subexpressions.
    fn node(&mut self, expr: &Expr) {
        use ExprKind::*;
        let site = Some(expr.id);
        self.ty(&expr.ty, site);
        match &expr.kind {
            Call(name, _) | LemmaCall(name, _) => self.name(Role::Callee, name, site),
            SpecCall(name, _) => self.name(Role::SpecFn, name, site),
            Const(name, _) => self.name(Role::Const, name, site),
            Hole(_) => self.has_hole = true,
            Match(_, arms) => arms.iter().for_each(|arm| self.pat(&arm.pat)),
            Block(statements, _) => statements.iter().for_each(|statement| match statement {
                Stmt::Let(pat, _) => self.pat(pat),
                Stmt::Assign { .. } | Stmt::Expr(_) | Stmt::Assert(_) | Stmt::SpecLet(..) => {}
            }),
            Bool(_) | Int(_) | Str(_) | Local(_) | Old(_) | Field(..) | Index(..) | Slice(..) | Borrow(_) => {}
            Deref(_) | BorrowMut(_) | Unary(..) | Binary(..) | Cast(..) | Is(..) | Construct { .. } | Array(_) => {}
            Repeat(..) | Builtin(..) | Quantifier(_) | Scheme(_) | If(..) | Loop(_) | Break | Continue | Return(_) => {}
        }
    }
}

pub(crate) trait Mentioning {
    fn note(&self, mentions: &mut Mentions);
}

impl Mentioning for TypeDef {
    fn note(&self, mentions: &mut Mentions) {
        self.variants.iter().flat_map(|variant| &variant.fields).for_each(|field| mentions.ty(&field.ty, None));
    }
}

impl Mentioning for Option<std::sync::Arc<Invariant>> {
    fn note(&self, mentions: &mut Mentions) {
        if let Some(invariant) = self {
            mentions.locals(&invariant.locals);
            mentions.exprs([&invariant.clause.expr].into_iter().chain(&invariant.same));
        }
    }
}

impl Mentioning for SpecFn {
    fn note(&self, mentions: &mut Mentions) {
        mentions.locals(&self.locals);
        mentions.ty(&self.returns, None);
        mentions.exprs(self.measure.iter().chain([&self.body]));
    }
}

impl Mentioning for Contract {
    fn note(&self, mentions: &mut Mentions) {
        mentions.locals(&self.locals);
        mentions.ty(&self.returns, None);
        mentions.exprs(
            self.requires
                .iter()
                .chain(self.ensures.iter().map(|clause| &clause.expr))
                .chain(&self.same)
                .chain(&self.measure),
        );
    }
}

impl Mentioning for Body {
    fn note(&self, mentions: &mut Mentions) {
        mentions.locals(&self.locals);
        mentions.exprs([&self.expr]);
    }
}

impl Mentioning for Implementation {
    fn note(&self, mentions: &mut Mentions) {
        self.body.iter().for_each(|body| body.note(mentions));
        mentions.exprs(self.claims.inhabitants.iter().flat_map(|(_, arguments)| arguments));
    }
}
