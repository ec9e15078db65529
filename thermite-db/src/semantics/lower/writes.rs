//! Assignments and `&mut` arguments: the places that may be written.

use rowan::TextRange;
use thermite_ladder::ir::{Expr, ExprKind, PatKind, Stmt, builtin::Builtin, streams::is_stream_name};
use thermite_syntax::ast;

use super::{
    ErrorKind,
    expr::without_parentheses,
    scope::Role,
    state::{Expect, Lowering, range_of},
    table::{Kind, Type},
};

/// Whether it cannot matter if `expr` is evaluated before or after another such expression.
fn commutes(expr: &Expr) -> bool {
    use ExprKind::{Block, BorrowMut, Break, Call, Continue, Return};
    let leaves = |part: &Expr| matches!(part.kind, Return(_) | Break | Continue | ExprKind::Builtin(Builtin::Panic, _));
    !expr.peeled().any(|part| matches!(part.kind, BorrowMut(_) | Call(..) | Block(..)) || leaves(part))
}

fn is_lent_by_a_call(place: &Expr) -> bool {
    match &place.kind {
        ExprKind::Deref(_) => place.place_root().is_none(),
        ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Slice(base, ..) => is_lent_by_a_call(base),
        _ => false,
    }
}

impl Lowering<'_> {
    pub(super) fn assignment(&mut self, node: &ast::AssignStmt) -> Stmt {
        let mut place = self.infer(node.place());
        if self.is_bare_mut_parameter(&place) {
            self.error(ErrorKind::Type, self.span(&place), "this assigns to the reference, not to what it points at")
                .help("put `*` before the name");
            place = self.invalid(self.span(&place));
        } else if matches!(place.kind, ExprKind::Local(local) if self.scope.get(local).role == super::scope::Role::MutParameter)
            && matches!(self.kind_of(&place), Kind::Struct(name, _) if is_stream_name(&name))
        {
            // The caller's `final` value would be of another stream than the one that it lent.
            self.error(ErrorKind::Type, self.span(&place), "a stream that is lent cannot be replaced")
                .help("return the new one");
            place = self.invalid(self.span(&place));
        } else if matches!(self.kind_of(&place), Kind::Slice(_)) {
            self.error(ErrorKind::Type, self.span(&place), "a slice cannot be assigned as a whole")
                .help("assign its elements in a loop");
            place = self.invalid(self.span(&place));
        }
        self.require_writable(&place, "assigned");
        let value = match &place.kind {
            ExprKind::Field(owner, field) if self.is_erased(self.type_of(owner), *field, range_of(node)) => {
                self.erased_value(node.value(), self.type_of(&place), range_of(node))
            }
            _ => self.check(node.value(), self.type_of(&place)),
        };
        Stmt::Assign { id: self.draft(range_of(node), Type::UNIT), place, value }
    }

    /// Whether the local at the root may be written is left to the ownership check.
    fn require_writable(&mut self, place: &Expr, verb: &str) {
        let mut part = place;
        while let ExprKind::Field(base, _)
        | ExprKind::Index(base, _)
        | ExprKind::Slice(base, ..)
        | ExprKind::Deref(base) = &part.kind
        {
            if let Kind::Struct(name, _) = self.kind_of(base)
                && self.type_def(&name, self.span(part)).is_ok_and(|def| def.sealed.is_some())
            {
                self.error(ErrorKind::Type, self.span(part), format!("`{name}` is sealed, so no field can be {verb}"));
            }
            // Compiled code finds the key ahead of the write, by when a temporary that it borrows from is gone.
            if let ExprKind::Index(_, key) = &part.kind
                && !matches!(self.kind_of(key), Kind::Bool | Kind::Int(_) | Kind::Integer)
                && is_lent_by_a_call(key)
            {
                self.error(
                    ErrorKind::Type,
                    self.span(key),
                    "a key that is written under cannot be borrowed from a call",
                )
                .help("name it with `let` first");
            }
            part = base;
        }
        if !matches!(part.kind, ExprKind::Local(_)) && self.kind_of(part) != Kind::Error {
            self.error(ErrorKind::Type, self.span(place), format!("this is not a place, so it cannot be {verb}"))
                .help("a place is a `let mut` local or a `&mut` parameter, or a field or an element of one");
        }
    }

    pub(super) fn borrow_mutably(&mut self, place: Expr, ty: Type, range: TextRange) -> Expr {
        self.require_writable(&place, "changed");
        self.node(range, ty, ExprKind::BorrowMut(Box::new(place)))
    }

    /// The core form writes only to places, so a temporary, as in `args().pop()`, is bound to a local first.
    pub(super) fn name_temporary(&mut self, place: &mut Expr) -> Option<Stmt> {
        let (range, ty) = (self.span(place), self.type_of(place));
        if self.is_bare_mut_parameter(place) {
            return None;
        }
        match &mut place.kind {
            ExprKind::Local(_) => None,
            ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Slice(base, ..) | ExprKind::Deref(base) => {
                self.name_temporary(base)
            }
            _ => {
                let local = self.scope.declare("temporary".into(), ty, Role::MutVariable, range);
                let value = std::mem::replace(place, self.node(range, ty, ExprKind::Local(local)));
                Some(Stmt::Let(self.pat(range, ty, PatKind::Bind(local)), value))
            }
        }
    }

    pub(super) fn after_temporaries(&mut self, temporaries: Vec<Stmt>, call: Expr) -> Expr {
        if temporaries.is_empty() {
            return call;
        }
        self.node(self.span(&call), self.type_of(&call), ExprKind::Block(temporaries, Some(Box::new(call))))
    }

    /// The argument for a `&mut` parameter. A temporary is named only if that keeps the order of evaluation with the
    /// `earlier` arguments.
    pub(super) fn mutable_argument(
        &mut self,
        node: ast::Expr,
        referent: Type,
        earlier: &[Expr],
    ) -> (Expr, Option<Stmt>) {
        let range = range_of(&node);
        let mut place = self.lent_place(node, referent);
        for _ in self.pointer_depth(referent)..self.pointer_depth(self.type_of(&place)) {
            place = self.deref(place);
        }
        if !self.fits_referent(&place, referent) {
            let (wanted, found) = (self.types.show(referent), self.show_type_of(&place));
            self.error(ErrorKind::Type, range, format!("expected `&mut {wanted}`, found `&mut {found}`"));
        }
        let may_go_first = earlier.is_empty()
            || matches!(place.kind, ExprKind::Hole(_))
            || (commutes(&place) && earlier.iter().all(commutes));
        let temporary = if may_go_first { self.name_temporary(&mut place) } else { None };
        (self.borrow_mutably(place, referent, range), temporary)
    }

    /// The `place` of `&mut place`, or a `&mut` parameter that is passed on.
    fn lent_place(&mut self, node: ast::Expr, referent: Type) -> Expr {
        let range = range_of(&node);
        let (operand, is_written) = match without_parentheses(Some(node)) {
            Some(ast::Expr::RefExpr(borrow)) if borrow.is_mut() => (borrow.expr(), true),
            other => (other, false),
        };
        self.source_map.written_mut_borrows.extend(is_written.then_some(range));
        let place = self.expr(operand, Expect::Hint(referent));
        match self.kind_of(&place) {
            _ if self.is_bare_mut_parameter(&place) => self.deref(place),
            Kind::Unknown if let Kind::Slice(element) = self.types.kind(referent) => {
                let vector = self.types.add(Kind::Vec(element));
                self.coerce(place, vector)
            }
            Kind::Error | Kind::Unknown => place,
            _ if is_written => place,
            _ => {
                let (wanted, found) = (self.types.show(referent), self.show_type_of(&place));
                self.error(ErrorKind::Type, range, format!("expected `&mut {wanted}`, found `{found}`"))
                    .help("borrow it with `&mut`");
                self.invalid(range)
            }
        }
    }
}
