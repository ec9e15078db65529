//! Which part of a false spec is to blame, and the branches and values that led a run to it.

use super::{Eval, Excerpt, Frame, Machine};
use crate::ir::{
    Arm, BinaryOp, Expr, ExprKind, Local, LocalId, LogicOp, Name, NodeId, Pat, PatKind, QuantifierKind, Ty, Value,
};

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

/// What a local held just after a node, or with no local, what a condition gave.
#[derive(Clone, Debug)]
pub(crate) struct Observed<'a> {
    pub(crate) site: NodeId,
    pub(crate) local: Option<&'a Local>,
    pub(crate) value: Value,
}

impl<'a> Machine<'a> {
    /// Whether what happens in this frame is shown with a failure.
    pub(super) fn is_on_show(&self, frame: &Frame) -> bool {
        self.record.turns.is_some() && frame.is_subject && self.depth_of_clauses == 0
    }

    pub(super) fn observe(&self, frame: &mut Frame<'a>, site: NodeId, locals: impl FnOnce(&mut Vec<LocalId>)) {
        if self.is_on_show(frame) {
            let mut wanted = Vec::new();
            locals(&mut wanted);
            for local in wanted.into_iter().map(LocalId::index) {
                let value = frame.values[local].clone().and_then(Result::ok);
                frame.trace.extend(value.map(|value| Observed { site, local: Some(&frame.locals[local]), value }));
            }
        }
    }

    pub(super) fn observe_bindings(&self, frame: &mut Frame<'a>, pat: &Pat) {
        let bound = |part: &Pat| if let PatKind::Bind(local) = part.kind { Some(local) } else { None };
        self.observe(frame, pat.id, |locals| pat.walk(&mut |part| locals.extend(bound(part))));
    }

    /// What a statement that is a call has lent to it.
    pub(super) fn observe_loans(&self, frame: &mut Frame<'a>, call: &Expr) {
        if let ExprKind::Call(_, args) | ExprKind::Builtin(_, args) = &call.kind {
            let lent = |arg: &Expr| if let ExprKind::BorrowMut(place) = &arg.kind { place.place_root() } else { None };
            self.observe(frame, call.id, |locals| locals.extend(args.iter().filter_map(lent)));
        }
    }

    pub(super) fn observe_condition(&self, frame: &mut Frame<'a>, condition: &Expr, holds: bool) {
        if self.is_on_show(frame) {
            frame.trace.push(Observed { site: condition.id, local: None, value: Value::Bool(holds) });
        }
    }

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
