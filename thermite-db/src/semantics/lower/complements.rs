//! `!` on an integer in a spec, where its width is in doubt.
//!
//! `!e` flips the bits of `e`'s type, and is `-1 - e` for an `int`. But `!0` and `!(a + b)` have that type too, and a
//! reader takes them at the width that a body would give them. A clause such as `result != Some(!0)` would then say
//! nothing. So they may stand only where the width makes no difference: as a mask, or under a cast that does not widen.

use thermite_ladder::ir::{BinaryOp, BitOp, Expr, ExprKind, Ty, UnaryOp, builtin::Builtin};

use super::{ErrorKind, state::Lowering};

impl Lowering<'_> {
    /// Of the operands of a finished node.
    pub(super) fn require_widths_of_complements(&mut self, expr: &Expr) {
        match expr.kind {
            // Two masks make one, which is judged where it stands.
            ExprKind::Binary(BinaryOp::Bit(BitOp::And), ..) => return,
            ExprKind::Cast(ref operand, to) if to.bits().is_some_and(|bits| !is_widened(operand, bits)) => return,
            _ => {}
        }
        let mut doubtful = Vec::new();
        expr.each_child(|operand| doubtful.extend(is_in_doubt(operand).then_some(operand.id)));
        for id in doubtful {
            self.error(
                ErrorKind::Type,
                self.source_map.range(id),
                "in a spec, nothing says how many bits this `!` flips",
            )
            .help("give its operand a type, as in `!((a + b) as u32)`, or write `u32::MAX` for `!0`");
        }
    }
}

fn is_widened(operand: &Expr, bits: u32) -> bool {
    let mut types = Vec::new();
    find_variables(operand, &mut types);
    types.iter().filter_map(|ty| ty.as_int()?.bits()).any(|own| own < bits)
}

fn is_in_doubt(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Bit(BitOp::And), a, b) => is_in_doubt(a) && is_in_doubt(b),
        ExprKind::Unary(UnaryOp::Not, operand) if expr.ty == Ty::INT => {
            let mut types = Vec::new();
            find_variables(operand, &mut types);
            types.is_empty() || types.iter().any(|ty| ty.as_int().is_some_and(|int| int.bits().is_some()))
        }
        _ => false,
    }
}

/// The types of the values that an integer is computed from, but for its literals.
fn find_variables<'e>(expr: &'e Expr, found: &mut Vec<&'e Ty>) {
    match &expr.kind {
        ExprKind::Int(_) => {}
        ExprKind::Unary(_, part) | ExprKind::Binary(BinaryOp::Shift(_), part, _) | ExprKind::Block(_, Some(part)) => {
            find_variables(part, found)
        }
        ExprKind::Binary(_, a, b) | ExprKind::If(_, a, Some(b)) => {
            [a, b].into_iter().for_each(|it| find_variables(it, found))
        }
        ExprKind::Match(_, arms) => arms.iter().for_each(|arm| find_variables(&arm.body, found)),
        ExprKind::Builtin(Builtin::Min | Builtin::Max, parts) => parts.iter().for_each(|it| find_variables(it, found)),
        _ => found.push(&expr.ty),
    }
}
