//! Which part of a false spec is to blame, and the branches that led a run to it.

use super::{Eval, Excerpt, Frame, Machine};
use crate::ir::{Arm, BinaryOp, Expr, ExprKind, Local, LogicOp, Name, NodeId, QuantifierKind, Ty, Value};

/// A recursive spec fn would otherwise be followed all the way down.
const MAX_CALLS: usize = 4;

/// One step from a spec to a part of it.
#[derive(Clone, Debug)]
pub(crate) enum Descent<'a> {
    Call(&'a Name),
    Arm(&'a Arm, &'a [Local]),
    Branch(Excerpt<'a>, bool),
    /// The value of a quantifier's variable.
    Instance(&'a Name, &'a Ty, Value),
}

#[derive(Clone, Debug)]
pub(crate) struct Blame<'a> {
    pub(crate) way: Vec<Descent<'a>>,
    pub(crate) part: Excerpt<'a>,
    /// Of a comparison.
    pub(crate) sides: Vec<(&'a Expr, Value)>,
}

/// The condition of an `if` with its value, or the body of the arm that a `match` took.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Turn {
    Condition(NodeId, bool),
    Arm(NodeId),
}

impl<'a> Machine<'a> {
    pub(super) fn note_turn(&mut self, frame: &Frame, turn: Turn) {
        if let Some(turns) = self.record.turns.as_mut().filter(|_| frame.is_subject && self.depth_of_clauses == 0) {
            turns.push(turn);
        }
    }

    /// For a spec that has just been found false, so that the frame still has the locals which it bound.
    pub(super) fn blame(
        &mut self,
        frame: &mut Frame<'a>,
        spec: &'a Expr,
        mut way: Vec<Descent<'a>>,
    ) -> Eval<'a, Blame<'a>> {
        let is_false = |machine: &mut Self, frame: &mut Frame<'a>, part| {
            matches!(machine.eval(frame, part), Ok(Value::Bool(false)))
        };
        let part = match &spec.kind {
            ExprKind::Binary(BinaryOp::Logic(LogicOp::And), left, right) => {
                [&**left, right].into_iter().find(|part| is_false(self, frame, part))
            }
            ExprKind::Binary(BinaryOp::Logic(LogicOp::Implies), _, right) => Some(&**right),
            ExprKind::Block(_, Some(tail)) => Some(&**tail),
            ExprKind::If(condition, then, Some(otherwise)) => {
                let holds = self.eval(frame, condition)?.is_true();
                way.push(Descent::Branch(frame.excerpt(condition), holds));
                Some(if holds { &**then } else { otherwise })
            }
            ExprKind::Match(scrutinee, arms) => {
                let arm = self.arm_taken(frame, scrutinee, arms)?;
                way.push(Descent::Arm(arm, frame.locals));
                Some(&arm.body)
            }
            ExprKind::Quantifier(all) if all.kind == QuantifierKind::Forall => {
                let (Local { name, ty, .. }, value) =
                    (&frame.locals[all.binder.index()], frame.values[all.binder.index()].clone());
                way.extend(value.and_then(Result::ok).map(|value| Descent::Instance(name, ty, value)));
                Some(&all.body)
            }
            ExprKind::SpecCall(callee, args)
                if way.iter().filter(|it| matches!(it, Descent::Call(_))).count() < MAX_CALLS =>
            {
                let function = &*self.world.definitions.spec_fns[callee];
                let mut inner = Frame::new(&function.locals, self.eval_all(frame, args)?);
                // Under a tag the arguments are reduced first, and then this is not the call that was made.
                if frame.tag.is_none() && !callee.contains("::") && is_false(self, &mut inner, &function.body) {
                    way.push(Descent::Call(callee));
                    return self.blame(&mut inner, &function.body, way);
                }
                None
            }
            _ => None,
        };
        if let Some(part) = part {
            return self.blame(frame, part, way);
        }
        let mut sides = Vec::new();
        if let ExprKind::Binary(BinaryOp::Compare(_), left, right) = &spec.kind {
            sides = vec![(&**left, self.eval(frame, left)?), (right, self.eval(frame, right)?)];
        }
        Ok(Blame { way, part: frame.excerpt(spec), sides })
    }
}
