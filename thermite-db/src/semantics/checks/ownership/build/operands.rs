//! Expressions as values, as places and as arguments.

use thermite_ladder::ir::{
    BinaryOp, Expr, ExprKind, Name, Ty,
    builtin::{Builtin, Owner, Shape},
};

use super::{Builder, Held};
use crate::semantics::checks::{
    ownership::{
        graph::{Access, LoanKind, Region, Var, VarKind},
        place::{Place, Step},
    },
    types::reference_depth,
};

impl Builder<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Held {
        match &expr.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Str(_) | ExprKind::Const(..) | ExprKind::Hole(_) => None,
            // These stand in specs only, or take only specs.
            ExprKind::Old(_) | ExprKind::SpecCall(..) | ExprKind::LemmaCall(..) => None,
            ExprKind::Quantifier(_) | ExprKind::Scheme(_) | ExprKind::Builtin(Builtin::Erased, _) => None,
            ExprKind::Local(_)
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Slice(..)
            | ExprKind::Deref(_) => {
                let place = self.place(expr);
                self.take(place, expr.id)
            }
            ExprKind::Borrow(inner) | ExprKind::BorrowMut(inner) => {
                let place = self.place(inner);
                self.borrow(LoanKind::Shared, place, expr.id)
            }
            ExprKind::Unary(_, operand) | ExprKind::Cast(operand, _) | ExprKind::Repeat(operand, _) => {
                self.operation(expr, [&**operand])
            }
            ExprKind::Binary(BinaryOp::Arith(_) | BinaryOp::Bit(_) | BinaryOp::Shift(_), left, right) => {
                self.operation(expr, [&**left, right])
            }
            ExprKind::Binary(BinaryOp::Compare(_), left, right) => {
                let operands = [left, right].map(|operand| self.inspect(operand, LoanKind::Compared));
                self.combine(expr, &operands)
            }
            ExprKind::Binary(BinaryOp::Logic(_), left, right) => self.branch(expr, left, right, None),
            ExprKind::Is(operand, _) => {
                let place = self.place(operand);
                self.access(Access::Read, place, operand.id);
                None
            }
            ExprKind::Construct { variant, fields, base } => self.construct(expr, *variant, fields, base.as_deref()),
            ExprKind::Array(elements) => self.operation(expr, elements),
            ExprKind::Call(_, args) => self.call(expr, args, |_| false),
            ExprKind::Builtin(builtin, args) => self.builtin(expr, *builtin, args),
            ExprKind::Block(statements, tail) => self.block(expr, statements, tail.as_deref()),
            ExprKind::If(condition, then, otherwise) => self.branch(expr, condition, then, otherwise.as_deref()),
            ExprKind::Match(scrutinee, arms) => self.match_arms(expr, scrutinee, arms),
            ExprKind::Loop(the_loop) => self.repeat(expr, the_loop),
            ExprKind::Break => self.leave_loop(expr.id),
            ExprKind::Continue => self.leave_round(expr.id),
            ExprKind::Return(value) => self.leave_function(value.as_deref(), expr.id),
        }
    }

    /// Evaluates the indices of a place. Any other expression is put in a temporary.
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        if let ExprKind::Local(local) = expr.kind {
            self.local(local)
        } else if let ExprKind::Field(base, position) = &expr.kind {
            let base = self.place(base).peeled();
            let fields = self.checker.types.fields(&base.ty, 0);
            fields.get(*position as usize).map_or_else(|| base.clone(), |field| base.field(0, field))
        } else if let ExprKind::Index(base, index) = &expr.kind {
            self.element(expr, base, &[Some(index)])
        } else if let ExprKind::Slice(base, from, to) = &expr.kind {
            self.element(expr, base, &[from.as_deref(), to.as_deref()])
        } else if let ExprKind::Deref(inner) = &expr.kind {
            let inner = self.place(inner);
            inner.contents().unwrap_or(inner)
        } else {
            self.temporary(expr)
        }
    }

    /// A map is searched while it is borrowed for the write, so its key must not be borrowed from it. Also gives the
    /// borrowed keys, which compiled code may hold until the write.
    pub(super) fn written_place(&mut self, expr: &Expr) -> (Place, Vec<Held>) {
        let first = self.keys.len();
        let (place, keys) = (self.place(expr), self.keys.split_off(first));
        if !keys.is_empty() {
            let exclusive = self.lend(LoanKind::Exclusive, place.clone(), expr.id);
            keys.iter().chain([&exclusive]).for_each(|held| _ = self.touch(Access::Read, *held, expr.id));
        }
        (place, keys)
    }

    fn element(&mut self, expr: &Expr, base: &Expr, indices: &[Option<&Expr>]) -> Place {
        let sequence = self.place(base).peeled();
        // Rust finds a plain array or slice only after it has the index. Any other sequence it has in hand before.
        let is_found_late = matches!(expr.kind, ExprKind::Index(..))
            && matches!(sequence.ty, Ty::Array(..) | Ty::Slice(_))
            && sequence.steps.iter().all(|step| matches!(step, Step::Field { .. }));
        let held = if is_found_late { None } else { self.lend(LoanKind::Indexed, sequence.clone(), expr.id) };
        for index in indices.iter().flatten() {
            let key = self.inspect(index, LoanKind::Shared);
            self.touch(Access::Read, key, index.id);
            self.keys.extend(key.map(Some));
        }
        self.touch(Access::Read, held, expr.id);
        sequence.indexed(expr.ty.clone())
    }

    fn temporary(&mut self, expr: &Expr) -> Place {
        let (name, kind, depth) = if let ExprKind::Const(name, _) = &expr.kind {
            (name.clone(), VarKind::Const, 0)
        } else if is_literal(expr) && self.checker.types.is_copied(&expr.ty) {
            (Name::default(), VarKind::Temporary, 0)
        } else {
            (Name::default(), VarKind::Temporary, self.extended.get(&expr.id).copied().unwrap_or(self.depth))
        };
        let value = self.value(expr);
        let var = self.new_var(Var { name, kind, depth, levels: reference_depth(&expr.ty) });
        let place = Place { var, steps: Vec::new(), ty: expr.ty.clone() };
        self.store(value, place.clone(), expr.id);
        place
    }

    pub(super) fn discard(&mut self, expr: &Expr) {
        let value = self.value(expr);
        self.touch(Access::Read, value, expr.id);
    }

    /// An operand that is read and not moved: a number or a `bool` is copied, and anything else borrowed.
    fn inspect(&mut self, expr: &Expr, kind: LoanKind) -> Held {
        if matches!(expr.ty, Ty::Bool | Ty::Int(_)) {
            return self.value(expr);
        }
        let place = self.place(expr);
        self.lend(kind, place, expr.id)
    }

    fn operation<'e>(&mut self, expr: &Expr, operands: impl IntoIterator<Item = &'e Expr>) -> Held {
        let operands: Vec<Held> = operands.into_iter().map(|operand| self.value(operand)).collect();
        self.combine(expr, &operands)
    }

    /// Uses up the operands of `expr`, whose value may borrow from them all.
    fn combine(&mut self, expr: &Expr, operands: &[Held]) -> Held {
        let combined = self.fresh(expr);
        for operand in operands {
            self.touch(Access::Read, *operand, expr.id);
        }
        let combined = combined?;
        for &operand in operands.iter().flatten() {
            for from in (0..self.graph.var(operand).levels).map(|level| Region { var: operand, level }) {
                let targets = (0..self.graph.var(combined).levels).map(|level| Region { var: combined, level });
                self.graph.flows.extend(targets.map(|to| (from, to)));
            }
        }
        Some(combined)
    }

    fn construct(&mut self, expr: &Expr, variant: u32, fields: &[(u32, Expr)], base: Option<&Expr>) -> Held {
        let mut operands: Vec<Held> = fields.iter().map(|(_, field)| self.value(field)).collect();
        if let Some(base) = base {
            let source = self.place(base).peeled();
            for (position, field) in (0..).zip(self.checker.types.fields(&source.ty, variant)) {
                if fields.iter().all(|(written, _)| *written != position) {
                    operands.push(self.take(source.field(variant, &field), base.id));
                }
            }
        }
        self.combine(expr, &operands)
    }

    fn builtin(&mut self, expr: &Expr, builtin: Builtin, args: &[Expr]) -> Held {
        let row = builtin.row();
        let receivers = usize::from(!matches!(row.owner, Owner::Path(_) | Owner::Free));
        let is_only_read = |position: usize| {
            position < receivers || matches!(row.params.get(position - receivers), Some((_, Shape::Read(_))))
        };
        let held = self.call(expr, args, is_only_read);
        if row.returns == Shape::Never {
            self.frontier.clear();
        }
        held
    }

    /// An implied `&mut` is taken in two phases: the later arguments may still read the place, and it becomes
    /// exclusive only once they are evaluated.
    fn call(&mut self, expr: &Expr, args: &[Expr], is_only_read: impl Fn(usize) -> bool) -> Held {
        let mut operands = Vec::new();
        let (mut reserved, mut keys) = (Vec::new(), Vec::new());
        for (position, arg) in args.iter().enumerate() {
            if let ExprKind::BorrowMut(target) = &arg.kind {
                let (place, borrowed) = self.written_place(target);
                keys.extend(borrowed);
                self.require_mutable(&place, arg.id, |place| format!("borrow {place} as `&mut`"));
                // Rust reaches into a `Vec` by a call, which needs the `&mut` at once.
                if self.checker.is_written_borrow(arg.id) || place.steps.contains(&Step::Index { of_vec: true }) {
                    operands.push(self.borrow(LoanKind::Exclusive, place, arg.id));
                } else {
                    reserved.push((self.borrow(LoanKind::Reserved, place.clone(), arg.id), place, arg.id));
                }
            } else if is_only_read(position) && !matches!(arg.ty, Ty::Ref(_)) {
                operands.push(self.inspect(arg, LoanKind::Shared));
            } else {
                operands.push(self.value(arg));
            }
        }
        for held in reserved.iter().map(|(reservation, ..)| *reservation).chain(keys) {
            self.touch(Access::Read, held, expr.id);
        }
        for (_, place, node) in reserved {
            operands.push(self.borrow(LoanKind::Exclusive, place, node));
        }
        self.combine(expr, &operands)
    }
}

/// Whether Rust keeps the value for the whole run, so that a borrow of it never ends too early.
fn is_literal(expr: &Expr) -> bool {
    !expr.any(|part| {
        use ExprKind::{Array, Bool, Const, Construct, Int, Repeat};
        !matches!(part.kind, Bool(_) | Int(_) | Const(..) | Array(_) | Repeat(..) | Construct { .. })
    })
}
