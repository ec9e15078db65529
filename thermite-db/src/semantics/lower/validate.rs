//! The checks on an expression that need its final types.

use rowan::TextRange;
use thermite_ladder::ir::{
    BinaryOp, Clause, CompareOp, Expr, ExprKind, Int, Ty, UnaryOp,
    builtin::{Builtin, Needs},
};

use super::{
    ErrorKind,
    state::{Context, Lowering},
};

impl Lowering<'_> {
    /// Checks one finished node, but not those inside it.
    pub(super) fn validate(&mut self, expr: &Expr, in_spec: bool) {
        self.require_widths_of_complements(expr);
        let range = self.source_map.range(expr.id);
        if !in_spec {
            self.require_no_erased_use(expr, range);
        }
        match &expr.kind {
            ExprKind::Binary(BinaryOp::Compare(op), left, right) if !matches!(op, CompareOp::Eq | CompareOp::Ne) => {
                self.require_ordered(&left.ty, range);
            }
            ExprKind::Builtin(Builtin::Sorted, arguments) => {
                arguments.iter().filter_map(|it| it.ty.element()).for_each(|ty| self.require_ordered(ty, range));
            }
            ExprKind::Call(callee, _) | ExprKind::SpecCall(callee, _) | ExprKind::LemmaCall(callee, _) => {
                self.require_bounds_of_call(expr, callee, range);
                if !in_spec {
                    self.validate_in_body(expr, range);
                }
            }
            ExprKind::Cast(operand, _) => {
                self.require_scalar(if in_spec { operand.ty.peeled() } else { &operand.ty }, range)
            }
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Binary(BinaryOp::Bit(_), ..) => {
                self.require_scalar(&expr.ty, range)
            }
            ExprKind::Loop(the_loop) => the_loop.invariants.iter().for_each(|clause| self.check_tag(clause)),
            _ if in_spec => {}
            _ => self.validate_in_body(expr, range),
        }
    }

    fn validate_in_body(&mut self, expr: &Expr, range: TextRange) {
        match &expr.kind {
            ExprKind::Int(value) => self.require_in_range(value, &expr.ty, range),
            ExprKind::Unary(UnaryOp::Neg, _) if expr.ty.as_int().is_some_and(|int| !int.is_signed()) => {
                self.error(
                    ErrorKind::Type,
                    range,
                    format!("`{}` has no negative values, so `-` does not apply", expr.ty),
                )
                .help("convert to a signed type first, or write `zero.wrapping_sub(x)`");
            }
            ExprKind::Repeat(value, 2..) => self.require_repeatable(value, range),
            ExprKind::Builtin(
                builtin @ (Builtin::Clone
                | Builtin::Last
                | Builtin::MapGet
                | Builtin::MapKeys
                | Builtin::ToSet
                | Builtin::KeySet
                | Builtin::SetToVec
                | Builtin::Union
                | Builtin::Intersection
                | Builtin::Difference),
                _,
            ) => {
                self.require_duplicable(&expr.ty, &format!("`{}`", builtin.row().name), range);
            }
            ExprKind::Builtin(Builtin::Extend, arguments) => {
                self.require_duplicable(&arguments[0].ty, "`extend_from_slice`", range)
            }
            ExprKind::Builtin(Builtin::CopyFrom, arguments) => {
                if let Some(part) = arguments[0].ty.element().and_then(|element| self.moved_part(element, range)) {
                    self.error(
                        ErrorKind::Type,
                        range,
                        format!("`copy_from_slice` copies its elements, but `{part}` is moved"),
                    )
                    .help("assign a `clone()` of each in a loop");
                }
            }
            ExprKind::Builtin(Builtin::ToString, arguments) => {
                arguments.iter().for_each(|shown| self.require_showable(&shown.ty, range));
            }
            ExprKind::Block(..) | ExprKind::If(..) | ExprKind::Match(..) if matches!(expr.ty, Ty::Slice(_)) => {
                self.report_bare_slice(range);
            }
            _ => {}
        }
        if self.context == Context::Constant && self.allocates(expr, range) {
            self.error(ErrorKind::Effect, range, "a constant cannot allocate").help("make it a fn with `fx alloc`");
        }
    }

    fn allocates(&mut self, expr: &Expr, range: TextRange) -> bool {
        match &expr.kind {
            ExprKind::Builtin(builtin, _) => match builtin.row().needs {
                Needs::Nothing => false,
                Needs::AllocForHeap => self.find_part(&expr.ty, range, |_, part| part.may_be_on_heap()).is_some(),
                Needs::Alloc | Needs::Panic => true,
            },
            other => matches!(other, ExprKind::Str(_) | ExprKind::Call(..)),
        }
    }

    pub(super) fn require_in_range(&mut self, value: &Int, ty: &Ty, range: TextRange) {
        let Some(int) = ty.as_int().filter(|int| !int.contains(value)) else { return };
        let (Some(lowest), Some(highest)) = (int.lowest(), int.highest()) else { return };
        let advice = if *value < Int::ZERO && !int.is_signed() { "; give it a signed type" } else { "" };
        self.error(ErrorKind::Type, range, format!("{value} does not fit in `{}`", int.name()))
            .help(format!("`{}` holds {lowest} to {highest}{advice}", int.name()));
    }

    fn require_ordered(&mut self, ty: &Ty, range: TextRange) {
        if let Some(part) = self.unordered_part(ty, range) {
            let help = self.bound_help("Ord", &part, range);
            self.error(ErrorKind::Type, range, format!("`{}` has no order", ty.peeled())).help(help);
        }
    }

    fn require_scalar(&mut self, ty: &Ty, range: TextRange) {
        if !matches!(ty, Ty::Bool | Ty::Int(_)) {
            let help = match ty {
                Ty::Ref(_) | Ty::Box(_) => Some("dereference it with `*`"),
                Ty::Enum(..) => Some("give each variant its number with `match`"),
                _ => None,
            };
            self.error(ErrorKind::Type, range, format!("expected an integer or a `bool`, found `{ty}`"))
                .maybe_help(help);
        }
    }

    fn require_repeatable(&mut self, value: &Expr, range: TextRange) {
        self.require_duplicable(&value.ty, "`[x; n]`", range);
        if !matches!(value.kind, ExprKind::Const(..))
            && self.find_part(&value.ty, range, |_, part| part.may_be_on_heap()).is_some()
        {
            self.error(ErrorKind::Type, range, format!("`[x; n]` copies its element, but `{}` is moved", value.ty))
                .help("list the elements, or `push` them onto a `Vec`");
        }
    }

    fn require_duplicable(&mut self, ty: &Ty, copier: &str, range: TextRange) {
        match self.unique_part(ty, range) {
            Some(part @ Ty::Param(_)) => {
                let help = self.bound_help("Clone", &part, range);
                self.error(ErrorKind::Type, range, format!("{copier} would copy a `{part}`, which is not `Clone`"))
                    .help(help);
            }
            Some(part) => {
                self.error(
                    ErrorKind::Type,
                    range,
                    format!("{copier} would copy a `{part}`, which is sealed or opaque"),
                )
                .help("borrow the value, or move it");
            }
            None => {}
        }
    }

    /// `to_string` reads every field.
    fn require_showable(&mut self, ty: &Ty, range: TextRange) {
        if ty.has_param() {
            self.error(
                ErrorKind::Type,
                range,
                format!("`to_string` does not apply to `{}`, which may be of any type", ty.peeled()),
            )
            .help("let the caller make the text");
        }
        let hidden = self.find_part(ty, range, |this, part| this.is_hidden(part, range));
        if let Some(part) = hidden {
            self.error(
                ErrorKind::Type,
                range,
                format!("`to_string` would show the fields of `{part}`, which is opaque outside its file"),
            )
            .help("write a fn in the file that defines it, which gives the text that others may see");
        }
    }

    /// A `@bv` tag reduces every integer, which a comparison of values of unbounded size would have to quantify over.
    pub(super) fn check_tag(&mut self, clause: &Clause) {
        if clause.tag.is_none() {
            return;
        }
        // At an integer type the tag would reduce what the generic proof left alone.
        if clause.expr.any(|part| part.ty.has_param()) {
            let range = self.source_map.range(clause.expr.id);
            self.error(ErrorKind::Type, range, "a `@bv` clause cannot speak of a value whose type has a parameter")
                .help("move that part to a clause without a tag");
        }
        clause.expr.walk(&mut |expr| {
            let range = self.source_map.range(expr.id);
            let compared = match &expr.kind {
                ExprKind::Binary(BinaryOp::Compare(_), left, _) => Some(&left.ty),
                ExprKind::Builtin(Builtin::Contains, arguments) => arguments.first().and_then(|it| it.ty.element()),
                ExprKind::Builtin(Builtin::Sorted | Builtin::PermutationOf | Builtin::Disjoint, arguments) => {
                    arguments.first().map(|sequence| &sequence.ty)
                }
                _ => None,
            };
            if let Some(ty) = compared
                && self.find_part(ty, range, |this, part| this.is_unbounded(part, range)).is_some()
            {
                let message = format!("a `@bv` clause cannot compare values of `{}` as a whole", ty.peeled());
                self.error(ErrorKind::Type, range, message)
                    .help("compare the integers in them one by one, or move this to a clause without a tag");
            }
        });
    }

    fn is_unbounded(&mut self, ty: &Ty, range: TextRange) -> bool {
        ty.element().is_some() || matches!(ty, Ty::Map(..)) || self.is_recursive(ty, range)
    }
}
