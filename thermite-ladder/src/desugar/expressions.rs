//! Each kind of expression that may stand in a spec.
//!
//! Every operand is kept, and only `if`, `match` and the connectives put one under a condition.

use super::{Abbreviation, Address, Desugarer, Domain, Fold, Form, Intrinsic, Op, Spec, Step};
use crate::ir::{
    self, ArithOp, BinaryOp, BitOp, CompareOp, Expr, ExprKind, IntTy, LogicOp, NodeId, Quantifier, Scheme, SchemeKind,
    Stmt, Ty, UnaryOp, Value,
};

impl Desugarer<'_> {
    pub(crate) fn spec(&mut self, expr: &Expr) -> Spec {
        let spec = self.given.get(&Address::of(expr)).cloned().unwrap_or_else(|| self.untagged(expr));
        match self.width.filter(|_| expr.ty.as_int().is_some()) {
            Some(width) => spec.wrap(width),
            None => spec,
        }
    }

    pub(crate) fn specs(&mut self, exprs: &[Expr]) -> Vec<Spec> {
        exprs.iter().map(|expr| self.spec(expr)).collect()
    }

    fn untagged(&mut self, expr: &Expr) -> Spec {
        let form = match &expr.kind {
            ExprKind::Bool(value) => Form::Bool(*value),
            ExprKind::Int(value) => Form::Int(value.clone()),
            ExprKind::Str(bytes) => Form::Const(None, Value::string(bytes)),
            ExprKind::Const(name, value) => Form::Const(Some(name.clone()), value.clone()),
            ExprKind::Old(local) if self.locals[local.index()].mutable => Form::Old(*local),
            ExprKind::Local(local) | ExprKind::Old(local) => Form::Local(*local),
            ExprKind::Field(base, field) => {
                let base = self.spec(base);
                return self.part(base, 0, *field).at_node(expr.id);
            }
            ExprKind::Index(map, key) if map.ty.has_keys() => Form::Op(Op::Entry, vec![self.spec(map), self.spec(key)]),
            ExprKind::Index(base, index) => return self.spec(base).at(Op::Index, self.spec(index)).at_node(expr.id),
            ExprKind::Slice(base, from, to) => return self.slice(expr.id, base, from.as_deref(), to.as_deref()),
            ExprKind::Borrow(inner) | ExprKind::Deref(inner) | ExprKind::BorrowMut(inner) => return self.spec(inner),
            ExprKind::Unary(op, operand) => return self.unary(expr, *op, operand),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.spec(left), self.spec(right));
                return self.binary(expr, *op, left, right);
            }
            ExprKind::Cast(operand, IntTy::Nat) => return self.spec(operand).cast(IntTy::Nat).at_node(expr.id),
            ExprKind::Cast(operand, to) => return self.spec(operand).cast(*to),
            ExprKind::Is(operand, variant) => Form::Op(Op::Is(*variant), vec![self.spec(operand)]),
            ExprKind::Construct { variant, fields, base } => {
                let written = fields.iter().map(|(position, field)| (*position, self.spec(field))).collect();
                let base = base.as_ref().map(|base| self.spec(base));
                return self.construct(expr.id, &expr.ty, *variant, written, base);
            }
            ExprKind::Array(elements) => Form::Sequence(self.specs(elements)),
            ExprKind::Repeat(element, count) => Form::Op(Op::Repeat(*count), vec![self.spec(element)]),
            ExprKind::SpecCall(callee, args) => {
                Form::Call(callee.clone(), self.specs(args).into_iter().map(|arg| self.reduced(arg)).collect())
            }
            ExprKind::Builtin(builtin, args) => {
                let values = self.specs(args);
                return self.builtin(expr, *builtin, args.first().unwrap_or(expr).ty.machine_type(), values);
            }
            ExprKind::Quantifier(quantifier) => self.quantifier(quantifier),
            ExprKind::Scheme(scheme) => self.scheme(expr, scheme),
            ExprKind::Block(statements, tail) => return self.block(expr.id, statements, tail.as_deref()),
            ExprKind::If(condition, then, otherwise) => {
                let otherwise = otherwise.as_ref().map_or_else(|| Spec::unit(expr.id), |it| self.spec(it));
                Form::If(self.spec(condition).into(), self.spec(then).into(), otherwise.into())
            }
            ExprKind::Match(subject, arms) => return self.select_arm(expr, subject, arms),
            ExprKind::Hole(_) => Form::Intrinsic(Intrinsic::Hole, Vec::new()),
            ExprKind::LemmaCall(lemma, args) => Form::Proof(vec![Step::Lemma(lemma.clone(), self.specs(args))]),
            ExprKind::Return(_) => Form::Proof(vec![Step::Return]),
            ExprKind::Call(..) | ExprKind::Loop(_) | ExprKind::Break | ExprKind::Continue => {
                panic!("code was lowered into a spec: {:?}", expr.kind)
            }
        };
        Spec::new(expr.id, &expr.ty, form)
    }

    fn slice(&mut self, node: NodeId, base: &Expr, from: Option<&Expr>, to: Option<&Expr>) -> Spec {
        let (base, [from, to]) = (self.spec(base), [from, to].map(|bound| bound.map(|bound| self.spec(bound))));
        let cut = |base: Spec, from, to| base.then(Op::Slice, [from, to]).at_node(node);
        match (from, to) {
            (None, None) => base,
            (Some(from), None) => self.share([base], |_, [base]| cut(base.clone(), from, base.len())),
            (from, Some(to)) => cut(base, from.unwrap_or_else(|| to.int(0)), to),
        }
    }

    fn unary(&mut self, expr: &Expr, op: UnaryOp, operand: &Expr) -> Spec {
        let operand = self.spec(operand);
        match (op, expr.ty.as_int(), self.width) {
            (UnaryOp::Neg, ..) => self.arithmetic(expr.id, ArithOp::Sub, operand.int(0), operand),
            (UnaryOp::Not, None, _) => operand.not(),
            (UnaryOp::Not, Some(ty), None) => operand.apply(Op::Abbreviation(Abbreviation::ExactNot(ty)), &expr.ty, []),
            (UnaryOp::Not, Some(_), Some(width)) => operand.apply(Op::Complement(width), &expr.ty, []),
        }
    }

    pub(crate) fn binary(&mut self, expr: &Expr, op: BinaryOp, left: Spec, right: Spec) -> Spec {
        let usual = expr.ty.machine_type();
        let op = match (op, self.width) {
            (BinaryOp::Logic(op), _) => return left.logic(op, right),
            (BinaryOp::Arith(op), _) => return self.arithmetic(expr.id, op, left, right),
            (BinaryOp::Compare(op), _) => {
                let (left, right) = (self.reduced(left), self.reduced(right));
                return self.comparison(op, left, right);
            }
            (BinaryOp::Bit(op), _) if expr.ty.as_int().is_none() => {
                return self.share([left, right], |_, [left, right]| match op {
                    BitOp::And => left.and(right),
                    BitOp::Or => left.logic(LogicOp::Or, right),
                    BitOp::Xor => left.compare(CompareOp::Ne, right),
                });
            }
            (BinaryOp::Bit(op), None) => Op::ExactBit(op, usual),
            (BinaryOp::Bit(op), Some(width)) => Op::Bit(op, width),
            (BinaryOp::Shift(op), None) => Op::ExactShift(op, usual),
            (BinaryOp::Shift(op), Some(width)) => return self.tagged_shift(op, width, left, right),
        };
        Spec::new(expr.id, &expr.ty, Form::Op(op, vec![left, right]))
    }

    /// What is left to order are integers and `String`s.
    pub(crate) fn comparison(&mut self, op: CompareOp, left: Spec, right: Spec) -> Spec {
        let strictly = match op {
            CompareOp::Eq | CompareOp::Ne => return left.compare(op, right),
            CompareOp::Lt | CompareOp::Le => CompareOp::Lt,
            CompareOp::Gt | CompareOp::Ge => CompareOp::Gt,
        };
        let Ty::Tuple(types) = left.ty.clone() else {
            return left.cast(IntTy::Int).compare(op, right.cast(IntTy::Int));
        };
        self.share([left, right], |this, [left, right]| {
            (0..types.len() as u32).rfold(Spec::bool(left.node, op != strictly), |later, at| {
                let [a, b] = [&left, &right].map(|it| this.part(it.clone(), 0, at));
                a.clone().compare(CompareOp::Eq, b.clone()).select(later, this.comparison(strictly, a, b))
            })
        })
    }

    /// `base` gives the fields that are not written.
    pub(crate) fn construct(
        &mut self,
        node: NodeId,
        ty: &Ty,
        variant: u32,
        mut written: Vec<(u32, Spec)>,
        base: Option<Spec>,
    ) -> Spec {
        let build = |mut fields: Vec<(u32, Spec)>| {
            fields.sort_by_key(|(position, _)| *position);
            fields.dedup_by_key(|(position, _)| *position);
            Spec::new(node, ty, Form::Construct(variant, fields.into_iter().map(|(_, field)| field).collect()))
        };
        let Some(base) = base else { return build(written) };
        self.share([base], |this, [base]| {
            written.extend((0..).zip(this.parts(&base, variant)));
            build(written)
        })
    }

    fn quantifier(&mut self, Quantifier { kind, domain, binder, body }: &Quantifier) -> Form {
        let mut part = |expr| Box::new(self.spec(expr));
        let domain = match domain {
            ir::Domain::Elements(sequence) => Domain::Elements(part(sequence), None, None),
            ir::Domain::Below(sequence, end) => Domain::Elements(part(sequence), None, Some(part(end))),
            ir::Domain::From(sequence, start) => Domain::Elements(part(sequence), Some(part(start)), None),
            ir::Domain::Indices(sequence) => {
                let sequence = part(sequence);
                Domain::Range(sequence.int(0).into(), sequence.len().into())
            }
            ir::Domain::Range(from, to) => Domain::Range(part(from), part(to)),
            ir::Domain::Keys(map) => Domain::Keys(part(map)),
        };
        Form::Quantifier(*kind, domain, *binder, part(body))
    }

    /// Every scheme is a fold.
    fn scheme(&mut self, expr: &Expr, Scheme { kind, list, element, body }: &Scheme) -> Form {
        let (cons, _) = self.definitions.list_cell(&list.ty).expect("a scheme works on a list");
        let (list, body) = (self.spec(list), self.spec(body));
        let accumulator = match kind {
            SchemeKind::Fold { accumulator, .. } | SchemeKind::Traverse { accumulator } => *accumulator,
            SchemeKind::Map | SchemeKind::ForAll | SchemeKind::Exists => self.fresh("rest", &expr.ty),
        };
        let (rest, cell) = (self.read(expr.id, accumulator), |variant, fields| {
            Spec::new(expr.id, &expr.ty, Form::Construct(variant, fields))
        });
        let (start, body) = match kind {
            SchemeKind::Fold { start, .. } => (self.spec(start), body),
            SchemeKind::Traverse { .. } => (Spec::bool(expr.id, true), body),
            SchemeKind::ForAll => (Spec::bool(expr.id, true), body.and(rest)),
            SchemeKind::Exists => (Spec::bool(expr.id, false), body.logic(LogicOp::Or, rest)),
            SchemeKind::Map => (cell(1 - cons, Vec::new()), cell(cons, vec![body, rest])),
        };
        Form::Fold(Box::new(Fold { list, start, element: *element, accumulator, body }))
    }

    fn block(&mut self, node: NodeId, statements: &[Stmt], tail: Option<&Expr>) -> Spec {
        let last = tail.map_or_else(|| Spec::unit(node), |tail| self.spec(tail));
        statements.iter().rfold(last, |rest, statement| {
            let step = match statement {
                Stmt::Let(pat, value) => {
                    let value = self.spec(value);
                    return self.bind(pat, value, rest);
                }
                Stmt::SpecLet(local, value) => return self.spec(value).bind(*local, rest),
                Stmt::Assert(claim) => Step::Assert(self.spec(claim)),
                Stmt::Expr(expr) => match self.spec(expr) {
                    proof if proof.any(&|part| matches!(part.form, Form::Proof(_))) => Step::Nested(proof),
                    value => return value.bind(self.fresh("unused", &expr.ty), rest),
                },
                Stmt::Assign { .. } => panic!("an assignment was lowered into a spec"),
            };
            Spec { node, ty: rest.ty.clone(), form: Form::Proof(vec![step, Step::Nested(rest)]) }
        })
    }
}
