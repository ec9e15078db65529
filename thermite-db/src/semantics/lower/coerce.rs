//! Making an expression fit a type, with every implied borrow and dereference written out.

use rowan::TextRange;
use thermite_ladder::ir::{Expr, ExprKind};

use super::{
    ErrorKind,
    scope::Role,
    state::{Expect, Lowering},
    table::{Kind, Type},
};

impl Lowering<'_> {
    /// Whether two types agree, by the rules of the text being lowered.
    pub(super) fn agree(&mut self, a: Type, b: Type) -> bool {
        if self.in_spec() { self.types.join(a, b).is_some() } else { self.types.unify(a, b) }
    }

    pub(super) fn require_type(&mut self, found: Type, wanted: Type, range: TextRange) -> bool {
        let agrees = self.agree(found, wanted);
        if !agrees {
            self.report_mismatch(found, wanted, range);
        }
        agrees
    }

    pub(super) fn report_mismatch(&mut self, found: Type, wanted: Type, range: TextRange) {
        let (found_text, wanted_text) = (self.types.show(found), self.types.show(wanted));
        let help = match (self.types.kind(found), self.types.kind(wanted)) {
            (Kind::Unknown, _) | (_, Kind::Unknown) => Some("a type cannot contain itself".into()),
            (Kind::Int(_) | Kind::Bool, Kind::Int(_)) => Some(format!("convert it with `as {wanted_text}`")),
            (Kind::Int(_) | Kind::Integer, Kind::Bool) => Some("compare it: `x != 0`".into()),
            (Kind::Ref(_), Kind::Ref(_)) | (Kind::Box(_), Kind::Box(_)) | (Kind::Option(_), Kind::Option(_)) => None,
            (_, Kind::Ref(_)) if self.types.join(found, wanted).is_some() => Some("borrow it with `&`".into()),
            (Kind::Ref(inner) | Kind::Box(inner), _) if self.types.unify(inner, wanted) => {
                Some("dereference it with `*`, or `clone()` it".into())
            }
            (_, Kind::Box(inner)) if self.agree(found, inner) => Some("wrap it in `Box::new(..)`".into()),
            (_, Kind::Option(inner)) if self.agree(found, inner) => Some("wrap it in `Some(..)`".into()),
            (_, Kind::Result(ok, _)) if self.agree(found, ok) => Some("wrap it in `Ok(..)`".into()),
            (Kind::Option(inner) | Kind::Result(inner, _), _) if self.agree(inner, wanted) => {
                Some("take the value out with `match` or `if let`".into())
            }
            _ => None,
        };
        self.error(ErrorKind::Type, range, format!("expected `{wanted_text}`, found `{found_text}`")).maybe_help(help);
    }

    pub(super) fn coerce(&mut self, expr: Expr, wanted: Type) -> Expr {
        let (found, range) = (self.type_of(&expr), self.span(&expr));
        let fitted = match (self.types.kind(found), self.types.kind(wanted)) {
            (Kind::Ref(_), Kind::Ref(referent)) if !self.in_spec() => self.coerce_reference(expr, referent, wanted),
            _ => self.agree(found, wanted).then_some(expr),
        };
        fitted.unwrap_or_else(|| {
            self.report_mismatch(found, wanted, range);
            self.invalid(range)
        })
    }

    /// `&&T` and `&Box<T>` to `&T`; `&Vec<T>` and `&[T; N]` to `&[T]`; `&String` to `&[u8]`.
    fn coerce_reference(&mut self, expr: Expr, referent: Type, wanted: Type) -> Option<Expr> {
        let found = self.type_of(&expr);
        let steps = match self.types.peeled_kind(referent) {
            Kind::Unknown => 0,
            _ => self.pointer_depth(found).saturating_sub(self.pointer_depth(wanted)),
        };
        let becomes_slice = matches!(self.types.kind(referent), Kind::Slice(_))
            && matches!(self.types.peeled_kind(found), Kind::Vec(_) | Kind::Array(..) | Kind::String);
        if steps == 0 && !becomes_slice {
            return self.types.unify(found, wanted).then_some(expr);
        }
        let range = self.span(&expr);
        let mut place = if let ExprKind::Borrow(place) = expr.kind { *place } else { self.deref(expr) };
        for _ in 0..steps {
            place = self.deref(place);
        }
        self.fits_referent(&place, referent).then(|| self.node(range, wanted, ExprKind::Borrow(Box::new(place))))
    }

    /// Whether a borrow of `place` can be a reference to `referent`.
    pub(super) fn fits_referent(&mut self, place: &Expr, referent: Type) -> bool {
        match (self.kind_of(place).spec_element(), self.types.kind(referent)) {
            (Some(found), Kind::Slice(wanted)) => self.types.unify(found, wanted),
            _ => self.types.unify(self.type_of(place), referent),
        }
    }

    pub(super) fn pointer_depth(&self, mut ty: Type) -> usize {
        let mut depth = 0;
        while let Kind::Ref(inner) | Kind::Box(inner) = self.types.kind(ty) {
            (ty, depth) = (inner, depth + 1);
        }
        depth
    }

    /// A `&mut` parameter that is named bare is drafted as a shared borrow of itself, which `deref` takes back.
    pub(super) fn is_bare_mut_parameter(&self, expr: &Expr) -> bool {
        let ExprKind::Borrow(place) = &expr.kind else { return false };
        matches!(place.kind, ExprKind::Local(local) if self.scope.get(local).role == Role::MutParameter)
            && self.span(expr) == self.span(place)
    }

    /// What a reference or a box holds; any other expression as it is.
    pub(super) fn deref(&mut self, expr: Expr) -> Expr {
        let (Kind::Ref(inner) | Kind::Box(inner)) = self.kind_of(&expr) else { return expr };
        let (range, is_bare) = (self.span(&expr), self.is_bare_mut_parameter(&expr));
        match expr.kind {
            ExprKind::Borrow(place) if is_bare => *place,
            _ => self.node(range, inner, ExprKind::Deref(Box::new(expr))),
        }
    }

    /// Goes under all references and boxes. A spec has no need to.
    pub(super) fn autoderef(&mut self, mut expr: Expr) -> Expr {
        while !self.in_spec() && matches!(self.kind_of(&expr), Kind::Ref(_) | Kind::Box(_)) {
            expr = self.deref(expr);
        }
        expr
    }

    /// Goes under references, but not into a box.
    pub(super) fn strip_references(&mut self, mut expr: Expr) -> Expr {
        while !self.in_spec() && matches!(self.kind_of(&expr), Kind::Ref(_)) {
            expr = self.deref(expr);
        }
        expr
    }

    /// A shared reference to `place`: the one it was reached through, if there is one.
    pub(super) fn borrow(&mut self, place: Expr) -> Expr {
        let (range, ty) = (self.span(&place), self.type_of(&place));
        match place.kind {
            _ if self.in_spec() => place,
            ExprKind::Deref(pointer) if matches!(self.kind_of(&pointer), Kind::Ref(_)) => *pointer,
            _ => {
                let reference = self.types.add(Kind::Ref(ty));
                self.node(range, reference, ExprKind::Borrow(Box::new(place)))
            }
        }
    }

    /// An argument that is only read, and may be written with or without `&`.
    pub(super) fn read_only(&mut self, expr: Expr, referent: Type) -> Expr {
        let place = self.strip_references(expr);
        let reference = self.borrow(place);
        let wanted = self.types.add(Kind::Ref(referent));
        self.coerce(reference, wanted)
    }

    /// Requires an integer of any type, which may stand behind references.
    pub(super) fn integer(&mut self, expr: Expr) -> Expr {
        let expr = self.strip_references(expr);
        let any = if self.in_spec() { Type::INT } else { self.types.add(Kind::Integer) };
        if self.agree(self.type_of(&expr), any) {
            return expr;
        }
        let range = self.span(&expr);
        let help = match self.kind_of(&expr) {
            Kind::Bool => Some("`b as u64` gives 0 or 1"),
            Kind::Box(_) => Some("dereference it with `*`"),
            Kind::Option(_) | Kind::Result(..) => Some("take the value out with `match` or `if let`"),
            Kind::String => Some("join strings with `s.concat(t)`, and read a byte with `s.byte_at(i)`"),
            _ => None,
        };
        let message = format!("expected an integer, found `{}`", self.show_type_of(&expr));
        self.error(ErrorKind::Type, range, message).maybe_help(help);
        self.invalid(range)
    }

    /// Brings the branches of an `if` or a `match`, or the elements of an array, to one type.
    pub(super) fn merge(&mut self, branches: Vec<&mut Expr>, expect: Expect) -> Type {
        if self.in_spec() {
            return self.join_all(branches.into_iter().map(|branch| &*branch));
        }
        if let Expect::Exactly(ty) = expect {
            return ty;
        }
        // A slice wins, since the other references may coerce to it.
        let is_slice = |ty: &Type| matches!(self.types.peeled_kind(*ty), Kind::Slice(_));
        let slice = branches.iter().map(|branch| self.type_of(branch)).find(is_slice);
        let ty = slice.unwrap_or_else(|| self.unknown());
        for branch in branches {
            let placeholder = self.invalid(self.span(branch));
            let taken = std::mem::replace(branch, placeholder);
            *branch = self.coerce(taken, ty);
        }
        ty
    }

    pub(super) fn join_all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Type {
        let mut joined = self.unknown();
        for expr in exprs {
            match self.types.join(joined, self.type_of(expr)) {
                Some(ty) => joined = ty,
                None => self.report_mismatch(self.type_of(expr), joined, self.span(expr)),
            }
        }
        joined
    }
}
