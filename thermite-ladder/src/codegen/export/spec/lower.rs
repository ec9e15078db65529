//! From the core form.

use super::{Domain, Fold, Form, Op, Spec, Step, list_cell};
use crate::{
    codegen::export::Refusals,
    ir::{
        self, ArithOp, BinaryOp, BitOp, CompareOp, Definitions, Expr, ExprKind, IntTy, Local, LocalId, Name,
        Quantifier, QuantifierKind, Scheme, SchemeKind, Stmt, Ty, UnaryOp, Value,
    },
};

/// Of the specs of one item.
pub(in crate::codegen::export) struct Lowering<'a> {
    pub(super) definitions: &'a Definitions,
    refusals: &'a Refusals,
    item: &'a Name,
    /// The item's own, and then those that were made up.
    pub(in crate::codegen::export) locals: Vec<Local>,
    /// The width of the `@bv` clause that is being read.
    pub(super) width: Option<IntTy>,
}

impl<'a> Lowering<'a> {
    pub(in crate::codegen::export) fn new(
        definitions: &'a Definitions,
        refusals: &'a Refusals,
        item: &'a Name,
        locals: &[Local],
    ) -> Self {
        Lowering { definitions, refusals, item, locals: locals.to_vec(), width: None }
    }

    pub(in crate::codegen::export) fn fresh(&mut self, name: &str, ty: &Ty) -> LocalId {
        self.locals.push(Local { name: name.into(), ty: ty.clone(), mutable: false });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub(super) fn refuse(&self, at: &Spec, construct: &str) {
        self.refusals.add(self.item, Some(at.node), construct);
    }

    /// Lets `build` use a value many times, without copies of a large one.
    pub(super) fn share(&mut self, value: Spec, build: impl FnOnce(&mut Self, Spec) -> Spec) -> Spec {
        let is_small = |part: &Spec| match &part.form {
            Form::Op(op, _) => matches!(op, Op::Field(_) | Op::Payload(..) | Op::Wrap(_)),
            form => matches!(form, Form::Int(_) | Form::Const(_) | Form::Local(_) | Form::Old(_)),
        };
        if !value.any(&|part| !is_small(part)) {
            return build(self, value);
        }
        let local = self.fresh("value", &value.ty);
        let body = build(self, value.beside(&value.ty, Form::Local(local)));
        value.bind(local, body)
    }

    pub(in crate::codegen::export) fn spec(&mut self, expr: &Expr) -> Spec {
        let spec = self.unreduced(expr);
        match self.width.filter(|_| expr.ty.as_int().is_some()) {
            Some(width) => spec.wrap(width),
            None => spec,
        }
    }

    fn all(&mut self, exprs: &[Expr]) -> Vec<Spec> {
        exprs.iter().map(|expr| self.spec(expr)).collect()
    }

    fn unreduced(&mut self, expr: &Expr) -> Spec {
        let here = Spec { node: expr.id, ty: expr.ty.peeled().clone(), form: Form::Bool(true) };
        let form = match &expr.kind {
            ExprKind::Bool(value) => Form::Bool(*value),
            ExprKind::Int(value) => Form::Int(value.clone()),
            ExprKind::Str(bytes) => return self.constant(&here, &Value::string(bytes), &expr.ty),
            ExprKind::Const(name, Value::Int(_) | Value::Bool(_)) => Form::Const(name.clone()),
            ExprKind::Const(_, value) => return self.constant(&here, value, &expr.ty),
            ExprKind::Local(local) => Form::Local(*local),
            ExprKind::Old(local) => Form::Old(*local),
            ExprKind::Field(base, field) => Form::Op(Op::Field(*field), vec![self.spec(base)]),
            ExprKind::Index(base, index) => Form::Op(Op::Index, vec![self.spec(base), self.spec(index)]),
            ExprKind::Slice(base, from, to) => return self.slice(base, from.as_deref(), to.as_deref()),
            ExprKind::Borrow(inner) | ExprKind::Deref(inner) | ExprKind::BorrowMut(inner) => return self.spec(inner),
            ExprKind::Unary(op, operand) => return self.unary(&here, *op, operand),
            ExprKind::Binary(op, left, right) => return self.binary(&here, *op, left, right),
            ExprKind::Cast(operand, to) => return cast(self.spec(operand), *to),
            ExprKind::Is(operand, variant) => Form::Op(Op::Is(*variant), vec![self.spec(operand)]),
            ExprKind::Construct { variant, fields, base } => {
                return self.construct(&here, *variant, fields, base.as_deref());
            }
            ExprKind::Array(elements) => Form::Sequence(self.all(elements)),
            ExprKind::Repeat(element, count) => Form::Op(Op::Repeat(*count), vec![self.spec(element)]),
            ExprKind::SpecCall(callee, args) => {
                Form::Call(callee.clone(), self.all(args).into_iter().map(|arg| self.reduced(arg)).collect())
            }
            ExprKind::LemmaCall(lemma, args) => Form::Proof(vec![Step::Lemma(lemma.clone(), self.all(args))]),
            ExprKind::Builtin(builtin, args) => {
                let (receiver, args) = (args[0].ty.as_int(), self.all(args));
                return self.builtin(&here, *builtin, receiver, args);
            }
            ExprKind::Quantifier(quantifier) => self.quantifier(quantifier),
            ExprKind::Scheme(scheme) => self.scheme(&here, scheme),
            ExprKind::Block(statements, tail) => return self.block(&here, statements, tail.as_deref()),
            ExprKind::If(condition, then, otherwise) => {
                let otherwise = otherwise.as_ref().map_or_else(|| nothing(&here), |it| self.spec(it));
                Form::If(self.spec(condition).into(), self.spec(then).into(), otherwise.into())
            }
            ExprKind::Match(subject, arms) => return self.select_arm(&here, subject, arms),
            ExprKind::Return(_) if expr.ty.is_unit() => Form::Proof(vec![Step::Return]),
            ExprKind::Return(_) => return self.refused(here, "a `return` that stands for a value in a lemma"),
            ExprKind::Loop(_) | ExprKind::Break | ExprKind::Continue => return self.refused(here, "a loop in a lemma"),
            ExprKind::Call(..) | ExprKind::Hole(_) => {
                panic!("a spec that is exported has no call of a fn, and no hole")
            }
        };
        Spec { form, ..here }
    }

    /// What stands in for it has the right type.
    fn refused(&mut self, here: Spec, construct: &str) -> Spec {
        self.refuse(&here, construct);
        Spec { form: Form::Local(self.fresh("refused", &here.ty)), ..here }
    }

    pub(super) fn constant(&self, here: &Spec, value: &Value, ty: &Ty) -> Spec {
        let element = |value| self.constant(here, value, ty.element().expect("it is a sequence"));
        let form = match value {
            Value::Bool(value) => Form::Bool(*value),
            Value::Int(value) => Form::Int(value.clone()),
            Value::Data(variant, fields) => {
                let types = self.definitions.variants(ty).swap_remove(*variant as usize);
                Form::Construct(
                    *variant,
                    fields.iter().zip(&types).map(|(it, ty)| self.constant(here, it, ty)).collect(),
                )
            }
            Value::Seq(elements) if elements.len() > 2 && elements.iter().all(|each| *each == elements[0]) => {
                Form::Op(Op::Repeat(elements.len() as u64), vec![element(&elements[0])])
            }
            Value::Seq(elements) => Form::Sequence(elements.iter().map(element).collect()),
            Value::Map(_) => panic!("a const does not allocate"),
        };
        here.beside(ty, form)
    }

    fn slice(&mut self, base: &Expr, from: Option<&Expr>, to: Option<&Expr>) -> Spec {
        let (base, [from, to]) = (self.spec(base), [from, to].map(|bound| bound.map(|bound| self.spec(bound))));
        let ty = base.ty.clone();
        match (from, to) {
            (None, None) => base,
            (Some(from), None) => self.share(base, |_, base| base.clone().apply(Op::Slice, &ty, [from, base.len()])),
            (from, Some(to)) => base.apply(Op::Slice, &ty, [from.unwrap_or_else(|| to.int(0)), to]),
        }
    }

    fn bit_type(&self, here: &Spec) -> IntTy {
        self.width.unwrap_or_else(|| machine_type(here.ty.as_int()))
    }

    fn unary(&mut self, here: &Spec, op: UnaryOp, operand: &Expr) -> Spec {
        let operand = self.spec(operand);
        match op {
            UnaryOp::Neg => self.arithmetic(ArithOp::Sub, here.int(0), operand),
            UnaryOp::Not if here.ty == Ty::Bool => operand.not(),
            UnaryOp::Not if self.width.is_none() => match here.ty.as_int().and_then(|ty| Some((ty, ty.highest()?))) {
                Some((ty, ones)) if !ty.is_signed() => {
                    operand.apply(Op::ExactBit(BitOp::Xor, ty), &here.ty, [here.int(ones)])
                }
                _ => here.int(-1).arith(ArithOp::Sub, operand),
            },
            UnaryOp::Not => operand.apply(Op::Complement(self.bit_type(here)), &here.ty, []),
        }
    }

    fn binary(&mut self, here: &Spec, op: BinaryOp, left: &Expr, right: &Expr) -> Spec {
        let (left, right) = (Spec { node: here.node, ..self.spec(left) }, self.spec(right));
        match op {
            BinaryOp::Logic(op) => left.logic(op, right),
            BinaryOp::Arith(op) => self.arithmetic(op, left, right),
            BinaryOp::Compare(op) => {
                let (left, right) = (self.reduced(left), self.reduced(right));
                self.comparison(op, left, right)
            }
            BinaryOp::Bit(BitOp::And) if here.ty == Ty::Bool => left.and(right),
            BinaryOp::Bit(BitOp::Or) if here.ty == Ty::Bool => left.logic(ir::LogicOp::Or, right),
            BinaryOp::Bit(BitOp::Xor) if here.ty == Ty::Bool => left.compare(CompareOp::Ne, right),
            BinaryOp::Bit(op) if self.width.is_none() => {
                left.apply(Op::ExactBit(op, self.bit_type(here)), &here.ty, [right])
            }
            BinaryOp::Shift(op) if self.width.is_none() => left.apply(Op::ExactShift(op), &here.ty, [right]),
            BinaryOp::Bit(op) => left.apply(Op::Bit(op, self.bit_type(here)), &here.ty, [right]),
            BinaryOp::Shift(op) => self.shift(op, self.bit_type(here), left, right),
        }
    }

    /// What is left to order are integers and `String`s.
    pub(super) fn comparison(&mut self, op: CompareOp, left: Spec, right: Spec) -> Spec {
        let strictly = match op {
            CompareOp::Eq | CompareOp::Ne => return left.compare(op, right),
            CompareOp::Lt | CompareOp::Le => CompareOp::Lt,
            CompareOp::Gt | CompareOp::Ge => CompareOp::Gt,
        };
        let Ty::Tuple(types) = left.ty.clone() else {
            return cast(left, IntTy::Int).compare(op, cast(right, IntTy::Int));
        };
        self.share(left, |this, left| {
            this.share(right, |this, right| {
                (0..types.len()).rev().fold(left.truth(op != strictly), |later, at| {
                    let [a, b] = [&left, &right].map(|it| it.clone().apply(Op::Field(at as u32), &types[at], []));
                    a.clone().compare(CompareOp::Eq, b.clone()).select(later, this.comparison(strictly, a, b))
                })
            })
        })
    }

    fn construct(&mut self, here: &Spec, variant: u32, fields: &[(u32, Expr)], base: Option<&Expr>) -> Spec {
        let types = self.definitions.variants(&here.ty).swap_remove(variant as usize);
        let build = |this: &mut Self, base: Option<Spec>| {
            let field = |(at, ty): (u32, &Ty)| match fields.iter().find(|(position, _)| *position == at) {
                Some((_, field)) => this.spec(field),
                None => base.clone().expect("a base gives the other fields").apply(Op::Field(at), ty, []),
            };
            here.beside(&here.ty, Form::Construct(variant, (0..).zip(&types).map(field).collect()))
        };
        match base.map(|base| self.spec(base)) {
            Some(base) => self.share(base, |this, base| build(this, Some(base))),
            None => build(self, None),
        }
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

    fn scheme(&mut self, here: &Spec, Scheme { kind, list, element, body }: &Scheme) -> Form {
        let (cons, item) = list_cell(self.definitions, &list.ty).expect("a scheme works on a list");
        let sequence = self.spec(list).apply(Op::Items, &Ty::Slice(item.into()), []);
        let (element, body) = (*element, self.spec(body));
        let (start, accumulator, body) = match kind {
            SchemeKind::Fold { start, accumulator } => (self.spec(start), *accumulator, body),
            SchemeKind::Traverse { accumulator } => (here.truth(true), *accumulator, body),
            SchemeKind::Map => {
                let rest = self.fresh("rest", &here.ty);
                let cell = Form::Construct(cons, vec![body, here.beside(&here.ty, Form::Local(rest))]);
                (here.beside(&here.ty, Form::Construct(1 - cons, Vec::new())), rest, here.beside(&here.ty, cell))
            }
            SchemeKind::ForAll | SchemeKind::Exists => {
                let kind = if *kind == SchemeKind::ForAll { QuantifierKind::Forall } else { QuantifierKind::Exists };
                return Form::Quantifier(kind, Domain::Elements(sequence.into(), None, None), element, body.into());
            }
        };
        Form::Fold(Box::new(Fold { sequence, start, element, accumulator, body }))
    }

    fn block(&mut self, here: &Spec, statements: &[Stmt], tail: Option<&Expr>) -> Spec {
        let last = tail.map_or_else(|| nothing(here), |tail| self.spec(tail));
        statements.iter().rev().fold(last, |rest, statement| {
            let step = match statement {
                Stmt::Let(pat, value) => {
                    let value = self.spec(value);
                    return self.bind(pat, value, rest);
                }
                Stmt::SpecLet(local, value) => return self.spec(value).bind(*local, rest),
                Stmt::Assert(claim) => Step::Assert(self.spec(claim)),
                Stmt::Expr(expr) => Step::Nested(self.spec(expr)),
                Stmt::Assign { place, .. } => {
                    self.refusals.add(self.item, Some(place.id), "an assignment in a lemma");
                    return rest;
                }
            };
            match step {
                Step::Nested(value) if !value.any(&|part| matches!(part.form, Form::Proof(_))) => rest,
                _ if !rest.ty.is_unit() => self.refused(rest, "a proof step before a value in a lemma"),
                step => here.beside(&Ty::unit(), Form::Proof(vec![step, Step::Nested(rest)])),
            }
        })
    }
}

fn nothing(here: &Spec) -> Spec {
    here.beside(&Ty::unit(), Form::Construct(0, Vec::new()))
}

pub(super) fn machine_type(ty: Option<IntTy>) -> IntTy {
    ty.filter(|ty| ty.bits().is_some()).unwrap_or(IntTy::U64)
}

/// To `int`, it leaves all but a `bool` alone.
fn cast(operand: Spec, to: IntTy) -> Spec {
    match to {
        _ if operand.ty == Ty::Bool => operand.clone().select(operand.int(1), operand.int(0)),
        IntTy::Int => operand,
        IntTy::Nat => operand.apply(Op::Natural, &Ty::Int(to), []),
        _ => operand.wrap(to),
    }
}
