//! Expressions and statements.

use super::{Flow, Run};
use crate::{
    ir::{
        Arm, BinaryOp, Expr, ExprKind, LogicOp, ObligationKind, Stmt, Ty, Value, are_total_in_spec, places::declared_by,
    },
    lean::{
        logic::{Logic, Node},
        shapes::Shape,
    },
};

impl<'a> Run<'a> {
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Flow {
        if self.shapes.is_too_large() {
            return None;
        }
        let mut value = self.eval_kind(expr)?;
        if let (Shape::Scalar(_), Some(tag)) = (&value, self.frame.tag) {
            value = self.shapes.reduce(&value, &expr.ty, Some(tag.width));
        }
        if !self.frame.in_spec && self.exits.tails.contains(&expr.id) {
            return self.give(value);
        }
        Some(value)
    }

    pub(super) fn scalar(&mut self, expr: &'a Expr) -> Option<Node> {
        Some(self.eval(expr)?.node())
    }

    pub(super) fn eval_all(&mut self, exprs: &'a [Expr]) -> Option<Vec<Shape>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    fn give(&mut self, result: Shape) -> Flow {
        let state = self.leave();
        self.exits.returns.push((state, result));
        None
    }

    fn eval_kind(&mut self, expr: &'a Expr) -> Flow {
        Some(match &expr.kind {
            ExprKind::Bool(value) => Shape::Scalar(Logic::bool(*value)),
            ExprKind::Int(value) => Shape::Scalar(self.shapes.logic.int(value.clone())),
            ExprKind::Str(bytes) => self.shapes.constant(&Value::string(bytes), &Ty::String),
            ExprKind::Const(_, value) => self.shapes.constant(value, &expr.ty),
            ExprKind::Old(param) => self.frame.entry[param.index()].clone(),
            ExprKind::Local(_) | ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Slice(..) => {
                if self.frame.in_spec {
                    return self.part_in_spec(expr);
                }
                let place = self.locate(expr)?;
                self.read(&place)
            }
            ExprKind::Borrow(inner) | ExprKind::Deref(inner) | ExprKind::BorrowMut(inner) => self.eval(inner)?,
            ExprKind::Unary(op, operand) => {
                let operand = self.scalar(operand)?;
                Shape::Scalar(self.unary(expr, *op, operand))
            }
            ExprKind::Binary(BinaryOp::Logic(op), left, right) => {
                let left = self.scalar(left)?;
                match op {
                    LogicOp::And => self.branch(left, Ok(right), Err(Shape::Scalar(Node::FALSE)))?,
                    LogicOp::Or => self.branch(left, Err(Shape::Scalar(Node::TRUE)), Ok(right))?,
                    LogicOp::Implies => {
                        let premise = self.settled(left);
                        self.branch(premise, Ok(right), Err(Shape::Scalar(Node::TRUE)))?
                    }
                }
            }
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (self.eval(left)?, self.eval(right)?);
                Shape::Scalar(self.binary(expr, *op, (&a, &left.ty), (&b, &right.ty)))
            }
            ExprKind::Cast(operand, to) => {
                let operand = self.scalar(operand)?;
                Shape::Scalar(self.cast(operand, *to))
            }
            ExprKind::Is(operand, variant) => {
                let operand = self.eval(operand)?;
                let data = self.shapes.data(&operand);
                Shape::Scalar(self.shapes.is(&data, *variant))
            }
            ExprKind::Construct { variant, fields, base } => self.construct(expr, *variant, fields, base.as_deref())?,
            ExprKind::Array(elements) => {
                let elements = self.eval_all(elements)?;
                self.shapes.literal(expr.ty.element().expect("an array"), &elements)
            }
            ExprKind::Repeat(element, count) => {
                let (element, count) = (self.eval(element)?, self.shapes.logic.int(*count));
                self.shapes.tabulate(count, |_, _| element)
            }
            ExprKind::Call(callee, args) => self.call(expr, callee, args)?,
            ExprKind::SpecCall(callee, args) => self.call_spec_fn(expr, callee, args)?,
            ExprKind::LemmaCall(lemma, args) => self.call_lemma(expr, lemma, args)?,
            ExprKind::Builtin(builtin, args) => self.builtin(expr, *builtin, args)?,
            ExprKind::Quantifier(quantifier) => self.quantifier(expr, quantifier)?,
            ExprKind::Scheme(_) => self.give_up(expr, "it recurses over a list"),
            ExprKind::Block(statements, tail) => {
                statements.iter().try_for_each(|statement| self.statement(statement))?;
                let value = tail.as_ref().map_or(Some(Shape::unit()), |tail| self.eval(tail))?;
                let ended = declared_by(expr);
                ended.iter().for_each(|local| self.state.values[local.index()] = None);
                if !self.frame.in_spec {
                    self.state.broken.retain(|broken| !ended.contains(&broken.path.root));
                }
                value
            }
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.scalar(condition)?;
                let condition = self.settled(condition);
                self.branch(condition, Ok(then), otherwise.as_deref().ok_or_else(Shape::unit))?
            }
            ExprKind::Match(scrutinee, arms) => {
                let value = self.eval(scrutinee)?;
                self.branching(|run| run.select_arm(expr, &value, arms))?
            }
            ExprKind::Loop(the_loop) => self.run_loop(the_loop)?,
            ExprKind::Break | ExprKind::Continue => {
                let state = self.leave();
                let exits = &mut self.exits;
                if expr.kind == ExprKind::Break { &mut exits.breaks } else { &mut exits.continues }.push(state);
                return None;
            }
            ExprKind::Return(value) => {
                let value = value.as_ref().map_or(Some(Shape::unit()), |value| self.eval(value))?;
                return self.give(value);
            }
            ExprKind::Hole(_) => self.give_up(expr, "it has a hole"),
        })
    }

    fn statement(&mut self, statement: &'a Stmt) -> Option<()> {
        match statement {
            Stmt::Let(pat, value) => {
                let value = self.eval(value)?;
                self.bind(pat, &value);
            }
            Stmt::Assign { id, place, value } => {
                let value = self.eval(value)?;
                let place = self.locate(place)?;
                self.write(*id, &place, value);
            }
            Stmt::Expr(expr) => drop(self.eval(expr)?),
            Stmt::Assert(claim) => {
                let holds = self.spec(claim)?.node();
                self.require(claim.id, ObligationKind::Assert, holds);
            }
            Stmt::SpecLet(local, value) => self.state.values[local.index()] = Some(self.spec(value)?),
        }
        Some(())
    }

    fn construct(&mut self, expr: &Expr, variant: u32, written: &'a [(u32, Expr)], base: Option<&'a Expr>) -> Flow {
        let fields = written.iter().map(|(position, field)| Some((*position, self.eval(field)?)));
        let mut fields: Vec<(u32, Shape)> = fields.collect::<Option<_>>()?;
        if let Some(base) = base {
            let base = self.eval(base)?;
            fields.extend((0..).zip(self.shapes.fields(&base)));
        }
        fields.sort_by_key(|(position, _)| *position);
        fields.dedup_by_key(|(position, _)| *position);
        let value = self.shapes.construct(&expr.ty, variant, fields.into_iter().map(|(_, field)| field).collect());
        if !self.frame.in_spec {
            self.require_invariant(expr.id, Node::TRUE, &value, &expr.ty);
        }
        Some(value)
    }

    /// A spec follows only the branch that the path has taken already, which keeps a long `ens` short on each path.
    fn settled(&mut self, condition: Node) -> Node {
        let open = if self.frame.in_spec { self.unless_evident(condition) } else { condition };
        if open == Node::TRUE || open == Node::FALSE { open } else { condition }
    }

    /// Each side is code to run, or a value that needs none.
    fn branch(&mut self, condition: Node, then: Result<&'a Expr, Shape>, otherwise: Result<&'a Expr, Shape>) -> Flow {
        self.branching(|run| {
            let mut ways = Vec::new();
            for (side, code) in run.fork(condition).into_iter().zip([then, otherwise]) {
                let Some(side) = side else { continue };
                run.state = side;
                let value = code.map_or_else(Some, |code| run.eval(code));
                ways.extend(value.map(|value| (run.take_state(), value)));
            }
            run.join(ways)
        })
    }

    fn select_arm(&mut self, expr: &Expr, value: &Shape, arms: &'a [Arm]) -> Flow {
        let is_total = !self.frame.in_spec || are_total_in_spec(arms);
        let mut ways = Vec::new();
        for (position, arm) in arms.iter().enumerate() {
            let matches = self.pattern(&arm.pat, value);
            let is_last = is_total && position + 1 == arms.len() && arm.guard.is_none() && matches != Node::FALSE;
            let test = if is_last { Node::TRUE } else { self.settled(matches) };
            let [mut taken, passed] = self.fork(test);
            let mut passed = Vec::from_iter(passed);
            if let (Some(guard), Some(tested)) = (&arm.guard, taken.take_if(|_| arm.guard.is_some())) {
                self.state = tested;
                if let Some(holds) = self.scalar(guard) {
                    let [accepted, refused] = self.fork(holds);
                    taken = accepted;
                    passed.extend(refused);
                }
            }
            if let Some(taken) = taken {
                self.state = taken;
                if is_last {
                    self.state.known.extend(self.shapes.logic.conjuncts(matches));
                }
                ways.extend(self.eval(&arm.body).map(|value| (self.take_state(), value)));
            }
            if self.join_states(passed).is_none() {
                return self.join(ways);
            }
        }
        if self.frame.in_spec && (!is_total || ways.is_empty()) {
            let unmatched = self.shapes.unspecified(format!("{expr:p}"), &expr.ty, std::slice::from_ref(value));
            ways.push((self.take_state(), unmatched));
        }
        self.join(ways)
    }
}
