//! Blocks, branches, loops and jumps, and how long each keeps its temporaries.

use std::mem;

use thermite_ladder::ir::{Expr, ExprKind, Loop, LoopHead, NodeId, Stmt, Ty};

use super::{Builder, FUNCTION_DEPTH, Held};
use crate::semantics::checks::{
    ownership::{
        graph::{Access, Event, PointId, VarKind},
        place::Place,
    },
    types::reference_depth,
};

pub(super) struct OpenLoop {
    /// `None` in dead code.
    head: Option<PointId>,
    /// Of the scopes inside it.
    depth: usize,
    exits: Vec<PointId>,
}

impl Builder<'_> {
    pub(super) fn block(&mut self, expr: &Expr, statements: &[Stmt], tail: Option<&Expr>) -> Held {
        self.scoped(expr.id, |this| {
            statements.iter().for_each(|statement| this.statement(statement));
            this.value(tail?)
        })
        .or_else(|| self.fresh(expr))
    }

    /// A value that borrows nothing so far.
    pub(super) fn fresh(&mut self, expr: &Expr) -> Held {
        let held = self.holder(reference_depth(&expr.ty));
        self.touch(Access::Write, held, expr.id);
        held
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Let(pat, value) => {
                self.declare(pat);
                self.extend_temporaries(value);
                self.scoped(pat.id, |this| this.bind_let(pat, value));
            }
            Stmt::Assign { place, value, .. } => self.scoped(place.id, |this| this.assign(place, value)),
            Stmt::Expr(expr) => self.scoped(expr.id, |this| this.discard(expr)),
            Stmt::Assert(_) | Stmt::SpecLet(..) => {}
        }
    }

    fn assign(&mut self, target: &Expr, value: &Expr) {
        let value = self.value(value);
        let (place, _) = self.written_place(target);
        if self.graph.var(place.var).kind == VarKind::Temporary && place.references_followed() == 0 {
            let help = "give the value a name with `let mut` first".to_owned();
            self.refuse(target.id, "cannot assign to a temporary value".to_owned(), help);
        }
        self.require_mutable(&place, target.id, |place| format!("assign to {place}"));
        self.store(value, place, target.id);
    }

    /// As in Rust, `let r = &make();` keeps what it borrows to the end of the block.
    fn extend_temporaries(&mut self, value: &Expr) {
        if let ExprKind::Borrow(place) = &value.kind {
            let mut root = &**place;
            while let ExprKind::Field(base, _)
            | ExprKind::Index(base, _)
            | ExprKind::Slice(base, ..)
            | ExprKind::Deref(base) = &root.kind
            {
                root = base;
            }
            self.extended.insert(root.id, self.depth);
            self.extend_temporaries(root);
        } else if let ExprKind::Block(_, Some(tail)) = &value.kind {
            self.extend_temporaries(tail);
        } else if let ExprKind::If(_, then, Some(otherwise)) = &value.kind {
            self.extend_temporaries(then);
            self.extend_temporaries(otherwise);
        } else if let ExprKind::Match(_, arms) = &value.kind {
            arms.iter().for_each(|arm| self.extend_temporaries(&arm.body));
        } else if let (ExprKind::Construct { fields, .. }, Ty::Tuple(_)) = (&value.kind, &value.ty) {
            fields.iter().for_each(|(_, field)| self.extend_temporaries(field));
        }
    }

    pub(super) fn condition(&mut self, condition: &Expr) {
        self.scoped(condition.id, |this| this.discard(condition));
    }

    /// Evaluates one of the ways to give `joined` its value.
    pub(super) fn alternative(&mut self, expr: &Expr, joined: Held) {
        self.scoped(expr.id, |this| {
            let value = this.value(expr);
            if let Some(var) = joined {
                this.store(value, Place { var, steps: Vec::new(), ty: expr.ty.clone() }, expr.id);
            }
        });
    }

    /// An `if`, or an operator that may skip its right operand.
    pub(super) fn branch(&mut self, expr: &Expr, condition: &Expr, then: &Expr, otherwise: Option<&Expr>) -> Held {
        let joined = self.holder(reference_depth(&expr.ty));
        self.condition(condition);
        let fork = self.frontier.clone();
        self.alternative(then, joined);
        let after_then = mem::replace(&mut self.frontier, fork);
        if let Some(otherwise) = otherwise {
            self.alternative(otherwise, joined);
        }
        self.frontier.extend(after_then);
        joined
    }

    pub(super) fn repeat(&mut self, expr: &Expr, the_loop: &Loop) -> Held {
        if let LoopHead::For { from, to, .. } = &the_loop.head {
            self.discard(from);
            self.discard(to);
        }
        let head = self.emit(Event::Join, expr.id);
        let exits = match &the_loop.head {
            LoopHead::Forever => Vec::new(),
            LoopHead::While(condition) => {
                self.condition(condition);
                self.frontier.clone()
            }
            LoopHead::For { .. } => self.frontier.clone(),
        };
        self.loops.push(OpenLoop { head, depth: self.depth + 1, exits });
        self.scoped(the_loop.body.id, |this| {
            if let LoopHead::For { counter, .. } = the_loop.head {
                this.graph.vars[counter.index()].depth = this.depth;
            }
            this.discard(&the_loop.body);
        });
        self.leave_round(expr.id);
        self.graph.loops.extend(head.map(|head| head..self.graph.points.len()));
        self.frontier = self.loops.pop().map(|the_loop| the_loop.exits).unwrap_or_default();
        None
    }

    pub(super) fn leave_round(&mut self, node: NodeId) -> Held {
        let &OpenLoop { head, depth, .. } = self.loops.last()?;
        self.emit(Event::Leave(depth), node);
        self.jump_to(head?);
        None
    }

    pub(super) fn leave_loop(&mut self, node: NodeId) -> Held {
        self.emit(Event::Leave(self.loops.last()?.depth), node);
        self.loops.last_mut()?.exits.append(&mut self.frontier);
        None
    }

    pub(super) fn leave_function(&mut self, value: Option<&Expr>, node: NodeId) -> Held {
        if let Some(value) = value {
            let held = self.value(value);
            self.store(held, Place { var: self.result, steps: Vec::new(), ty: value.ty.clone() }, node);
        }
        self.emit(Event::Leave(FUNCTION_DEPTH), node);
        self.frontier.clear();
        None
    }
}
