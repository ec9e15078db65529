//! Each shape of the desugared form, as a term.
//!
//! A spec's value may lie outside its type, so nothing is assumed from `ty` unless the value is *sure*. Only a trusted
//! parameter is sure, and a part of a sure value that is known to be there, and a local or a choice that holds one of
//! those.

use rustc_hash::FxHashMap;

use super::{Encoder, QuantifierOrigin, Unspecified, context::Context};
use crate::{
    desugar::{Address, Arm, Form, Frame, Intrinsic, Op, Spec, Strength},
    ir::{LocalId, LogicOp, Ty},
    verify::term::{Func, Sort, Term, Terms},
};

/// From this many arms on, a match follows the choices that make its subject, and not the order of its arms.
const WIDE_MATCH: usize = 16;

/// The values of the locals that a spec may mention.
pub(crate) struct Scope<'s> {
    pub(super) frame: &'s mut Frame<Term>,
    /// Terms that stand in for whole parts, while a closure is made into a template.
    pub(super) captures: FxHashMap<Address, Term>,
    pub(super) context: Context,
    /// The locals that the spec binds to values which are sure to fit these types.
    sure: FxHashMap<LocalId, Ty>,
}

/// A term, and whether its value is sure to fit the type of its spec wherever it is used.
#[derive(Clone, Copy)]
pub(super) struct Encoded {
    pub(super) term: Term,
    pub(super) is_sure: bool,
}

impl From<Term> for Encoded {
    fn from(term: Term) -> Encoded {
        Encoded { term, is_sure: false }
    }
}

impl<'s> Scope<'s> {
    pub(crate) fn new(frame: &'s mut Frame<Term>) -> Scope<'s> {
        let (captures, context, sure) = Default::default();
        Scope { frame, captures, context, sure }
    }

    pub(super) fn bind(&mut self, local: LocalId, value: Encoded, ty: &Ty) {
        self.frame.set(local, value.term);
        match value.is_sure {
            true => self.sure.insert(local, ty.peeled().clone()),
            false => self.sure.remove(&local),
        };
    }

    fn is_sure(&self, local: LocalId, ty: &Ty) -> bool {
        self.frame.trusted.get(local.index()).or(self.sure.get(&local)) == Some(ty)
    }
}

impl Encoder<'_> {
    pub(crate) fn spec(&mut self, scope: &mut Scope, spec: &Spec) -> Term {
        self.encode(scope, spec).term
    }

    pub(super) fn specs(&mut self, scope: &mut Scope, specs: &[Spec]) -> Vec<Term> {
        specs.iter().map(|spec| self.spec(scope, spec)).collect()
    }

    pub(super) fn encode(&mut self, scope: &mut Scope, spec: &Spec) -> Encoded {
        if let Some(&captured) = scope.captures.get(&Address::of(spec)) {
            return captured.into();
        }
        if self.is_too_large() {
            return self.anything(&spec.ty).into();
        }
        let label = match spec.form {
            Form::Quantifier(..) | Form::Fold(_) | Form::Op(Op::Sorted | Op::Permutation | Op::Disjoint, _) => {
                self.label(QuantifierOrigin::Node(scope.frame.owner.clone(), spec.node))
            }
            _ => self.terms.source,
        };
        let Encoded { term, is_sure } = self.sourced(label, |encoder| encoder.form(scope, spec));
        Encoded { term: if is_sure { self.assuming_fit(term, &spec.ty) } else { term }, is_sure }
    }

    /// Encodes what is used only where `condition` holds.
    pub(super) fn encode_if(&mut self, scope: &mut Scope, condition: Term, spec: &Spec) -> Encoded {
        let known = scope.context.natural.len();
        self.suppose(&mut scope.context, condition, true);
        let value = self.encode(scope, spec);
        scope.context.natural.truncate(known);
        value
    }

    fn anything(&mut self, ty: &Ty) -> Term {
        let sort = self.sort(ty);
        self.terms.constant(sort)
    }

    fn form(&mut self, scope: &mut Scope, spec: &Spec) -> Encoded {
        Encoded::from(match &spec.form {
            Form::Bool(value) => Terms::bool(*value),
            Form::Int(value) => self.terms.int(value.clone()),
            Form::Const(_, value) => self.value(value, &spec.ty),
            Form::Local(local) => {
                return Encoded { term: scope.frame.get(*local), is_sure: scope.is_sure(*local, &spec.ty) };
            }
            Form::Old(param) => {
                return Encoded { term: scope.frame.entry[param.index()], is_sure: scope.is_sure(*param, &spec.ty) };
            }
            Form::Construct(variant, fields) => {
                let (fields, sort) = (self.specs(scope, fields), self.sort(&spec.ty));
                self.terms.construct(sort, *variant, &fields)
            }
            Form::Sequence(elements) => {
                let (elements, element) = (self.specs(scope, elements), spec.ty.element().expect("a sequence"));
                let element = self.sort(element);
                self.terms.literal(element, &elements)
            }
            Form::Op(Op::Logic(op), operands) => self.connective(scope, *op, &operands[0], &operands[1]),
            Form::Op(op, operands) => return self.operation(scope, spec, *op, operands),
            Form::Call(callee, args) => {
                let values: Vec<Encoded> = args.iter().map(|arg| self.encode(scope, arg)).collect();
                let fits = self.evidently_fit(&scope.context, callee, args, &values);
                let value = self.call(callee, &Vec::from_iter(values.iter().map(|it| it.term)), fits);
                let value = self.taken_branch(&scope.context, value);
                if fits { self.bounded(callee, value) } else { value }
            }
            Form::Quantifier(kind, domain, binder, body) => self.quantifier(scope, *kind, domain, *binder, body),
            Form::Fold(fold) => self.fold(scope, fold, &spec.ty),
            Form::Let(local, value, body) => {
                let encoded = self.encode(scope, value);
                scope.bind(*local, encoded, &value.ty);
                let Encoded { term, is_sure } = self.encode(scope, body);
                return Encoded { term, is_sure: is_sure && body.ty == spec.ty };
            }
            Form::If(condition, then, otherwise) => {
                let condition = self.spec(scope, condition);
                match self.unless_settled(&scope.context, condition) {
                    Term::TRUE => self.spec(scope, then),
                    Term::FALSE => self.spec(scope, otherwise),
                    _ => {
                        let (a, unless) = (self.encode_if(scope, condition, then), self.terms.not(condition));
                        let b = self.encode_if(scope, unless, otherwise);
                        let is_sure = a.is_sure && b.is_sure && then.ty == spec.ty && otherwise.ty == spec.ty;
                        return Encoded { term: self.terms.ite(condition, a.term, b.term), is_sure };
                    }
                }
            }
            Form::Match(subject, arms) => self.select_arm(scope, subject, arms),
            Form::Intrinsic(intrinsic, operands) => self.intrinsic(scope, &spec.ty, intrinsic, operands),
            Form::Proof(_) => panic!("a statement was left in a spec"),
        })
    }

    fn connective(&mut self, scope: &mut Scope, op: LogicOp, left: &Spec, right: &Spec) -> Term {
        let a = self.spec(scope, left);
        let a = self.unless_settled(&scope.context, a);
        let needs_right = if op == LogicOp::Or { self.terms.not(a) } else { a };
        let b = if needs_right == Term::FALSE { Term::TRUE } else { self.encode_if(scope, needs_right, right).term };
        match op {
            LogicOp::And => self.terms.and(a, b),
            LogicOp::Or => self.terms.or(a, b),
            LogicOp::Implies => self.terms.implies(a, b),
        }
    }

    fn select_arm(&mut self, scope: &mut Scope, subject: &Spec, arms: &[Arm]) -> Term {
        let (Encoded { term: value, is_sure }, mut cases) = (self.encode(scope, subject), Vec::new());
        for (position, Arm { variant, bindings, body }) in arms.iter().enumerate() {
            let matches = variant.map_or(Term::TRUE, |variant| self.terms.is(value, variant));
            let matches = self.unless_settled(&scope.context, matches);
            if matches == Term::FALSE && (position + 1 < arms.len() || !cases.is_empty()) {
                continue;
            }
            for (variant, &(field, local)) in variant.iter().cycle().zip(bindings) {
                let part = Encoded { term: self.terms.payload(value, *variant, field), is_sure };
                scope.bind(local, part, &self.definitions.field(&subject.ty, *variant, field));
            }
            cases.push((*variant, matches, self.encode_if(scope, matches, body).term));
            if matches == Term::TRUE {
                break;
            }
        }
        let (.., last) = cases.pop().expect("a match has an arm");
        let by_variant: FxHashMap<u32, Term> =
            cases.iter().rev().filter_map(|&(variant, _, it)| Some((variant?, it))).collect();
        if cases.len() >= WIDE_MATCH
            && let Some(tree) = self.terms.by_constructor(value, &|it| *by_variant.get(&it).unwrap_or(&last))
        {
            return tree;
        }
        cases.into_iter().rfold(last, |later, (_, matches, value)| self.terms.ite(matches, value, later))
    }

    fn intrinsic(&mut self, scope: &mut Scope, ty: &Ty, intrinsic: &Intrinsic, operands: &[Spec]) -> Term {
        let args = self.specs(scope, operands);
        match intrinsic {
            Intrinsic::Inline(function) => {
                let mut frame = function.enter(args);
                let mut inner = Scope { context: std::mem::take(&mut scope.context), ..Scope::new(&mut frame) };
                let value = self.spec(&mut inner, &function.body);
                scope.context = inner.context;
                value
            }
            Intrinsic::Valid(ty) => self.typed(args[0], ty, Strength::Valid),
            Intrinsic::ValidAtAnyLength(ty) => self.typed(args[0], ty, Strength::AnyLength),
            Intrinsic::Fits(ty) | Intrinsic::MustFit(ty) => self.typed(args[0], ty, Strength::Fits),
            Intrinsic::Computed => self.assuming_fit(args[0], ty),
            Intrinsic::Identical => self.terms.identical(args[0], args[1]),
            Intrinsic::Rank => self.terms.apply(Func::Rank, &args, Sort::INT),
            Intrinsic::Text(of) => {
                let sort = self.sort(ty);
                self.unspecified(Unspecified::Text(of.clone()), &args, sort)
            }
            Intrinsic::Arbitrary => self.anything(ty),
            Intrinsic::Hole => {
                let hole = self.anything(ty);
                self.holes.insert(hole);
                hole
            }
        }
    }
}
