//! `!` and the integer methods in a spec, where their width is in doubt.
//!
//! `!e` flips the bits of `e`'s type, and is `-1 - e` for an `int`. But `!0`, `!(a + b)` and `!t` after `let t = a + b`
//! have that type too, and a reader takes them at the width that a body would give them. A clause such as
//! `result != Some(!0)` would then say nothing. So they may stand only where the width makes no difference: as a mask,
//! or under a cast that does not widen. Likewise a method works at its default width only on a declared `int`.

use thermite_ladder::ir::{BinaryOp, BitOp, Expr, ExprKind, IntTy, Ty, UnaryOp, builtin::Builtin};

use super::{ErrorKind, state::Lowering};

impl Lowering<'_> {
    /// Of the operands of a finished node.
    pub(super) fn require_widths_of_complements(&mut self, expr: &Expr) {
        match expr.kind {
            // Two masks make one, which is judged where it stands.
            ExprKind::Binary(BinaryOp::Bit(BitOp::And), ..) => return,
            // A method casts its receiver, but that cast is not in the source, and so tells a reader nothing.
            ExprKind::Cast(ref operand, _) if self.source_map.range(expr.id) == self.source_map.range(operand.id) => {}
            ExprKind::Cast(ref operand, to) if to.bits().is_some_and(|bits| !self.may_be_narrower(operand, bits)) => {
                return;
            }
            _ => {}
        }
        let mut doubtful = Vec::new();
        expr.each_child(|operand| doubtful.extend(self.is_in_doubt(operand).then_some(operand.id)));
        for id in doubtful {
            self.error(
                ErrorKind::Type,
                self.source_map.range(id),
                "in a spec, nothing says how many bits this `!` flips",
            )
            .help("give its operand a type, as in `!((a + b) as u32)`, or write `u32::MAX` for `!0`");
        }
    }

    /// For an operand of a method, when none of them shows a machine type.
    pub(super) fn require_declared_int(&mut self, receiver: &Expr, method: &str) {
        if !leaves(receiver).into_iter().all(|leaf| self.has_declared_type(leaf)) {
            let message = format!("in a spec this is an `int`, and nothing says how many bits `{method}` works on");
            self.error(ErrorKind::Type, self.span(receiver), message)
                .help(format!("give it a type, as in `(t as u32).{method}(..)`"));
        }
    }

    fn is_in_doubt(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Binary(BinaryOp::Bit(BitOp::And), a, b) => self.is_in_doubt(a) && self.is_in_doubt(b),
            ExprKind::Unary(UnaryOp::Not, operand) if expr.ty == Ty::INT => {
                !self.tagged_complements.contains(&self.source_map.range(expr.id))
                    && (leaves(operand).is_empty() || self.may_be_narrower(operand, u32::MAX))
            }
            _ => false,
        }
    }

    /// Whether a machine type of fewer bits may have gone into a finished node.
    fn may_be_narrower(&self, expr: &Expr, bits: u32) -> bool {
        leaves(expr).into_iter().any(|leaf| match leaf.ty.as_int().and_then(IntTy::bits) {
            Some(own) => own < bits,
            None => !self.has_declared_type(leaf),
        })
    }

    /// Whether the source spells out this value's type. Any other `int` may be made of machine integers.
    fn has_declared_type(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Local(local) | ExprKind::Old(local) => !self.scope.get(*local).is_inferred,
            ExprKind::Cast(..) | ExprKind::Const(..) | ExprKind::SpecCall(..) => true,
            ExprKind::Field(whole, _) | ExprKind::Index(whole, _) | ExprKind::Deref(whole) => {
                self.has_declared_type(whole)
            }
            _ => false,
        }
    }
}

/// The values that an integer is computed from, but for its literals.
fn leaves(expr: &Expr) -> Vec<&Expr> {
    let (mut pending, mut found) = (vec![expr], Vec::new());
    while let Some(part) = pending.pop() {
        match &part.kind {
            ExprKind::Int(_) => {}
            ExprKind::Unary(_, a) | ExprKind::Binary(BinaryOp::Shift(_), a, _) | ExprKind::Block(_, Some(a)) => {
                pending.push(a)
            }
            ExprKind::Binary(_, a, b) | ExprKind::If(_, a, Some(b)) => pending.extend([&**a, b]),
            ExprKind::Match(_, arms) => pending.extend(arms.iter().map(|arm| &arm.body)),
            ExprKind::Builtin(Builtin::Min | Builtin::Max, parts) => pending.extend(parts),
            _ => found.push(part),
        }
    }
    found
}
