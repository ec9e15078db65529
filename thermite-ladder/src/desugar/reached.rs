//! Claims about the inside of a spec: that nothing in it wraps, or that each of its calls is smaller.
//!
//! The result has the shape of the spec, with each claim under the conditions and the binders that lead to its part.
//! So it holds only if the claim does on every evaluation of that part.

use super::{Arm, Form, Intrinsic, Op, Spec};
use crate::ir::{CompareOp, Definitions, LogicOp, QuantifierKind, Ty};

type Claim<'c> = dyn FnMut(&Spec) -> Option<Spec> + 'c;

impl Spec {
    /// That the claim holds of each part that has one, wherever that part is evaluated. `None` if no part has.
    pub(crate) fn wherever(&self, definitions: &Definitions, claim: &mut Claim) -> Option<Spec> {
        let mut inside = |part: &Spec| part.wherever(definitions, claim);
        let (always, or_true) =
            (Spec::bool(self.node, true), |it: Option<Spec>| it.unwrap_or_else(|| Spec::bool(self.node, true)));
        let (evaluated, further) = match &self.form {
            Form::Op(Op::Logic(op), operands) => {
                let goes_on = || if *op == LogicOp::Or { operands[0].clone().not() } else { operands[0].clone() };
                (vec![&operands[0]], inside(&operands[1]).map(|it| goes_on().implies(it)))
            }
            Form::If(condition, then, otherwise) => {
                let sides = Some([inside(then), inside(otherwise)]).filter(|it| it.iter().any(Option::is_some));
                (vec![&**condition], sides.map(|[a, b]| Spec::clone(condition).select(or_true(a), or_true(b))))
            }
            Form::Let(local, value, body) => {
                (vec![&**value], inside(body).map(|it| Spec::clone(value).bind(*local, it)))
            }
            Form::Match(subject, arms) => {
                let arm = |arm: &Arm| Arm {
                    variant: arm.variant,
                    bindings: arm.bindings.clone(),
                    body: or_true(inside(&arm.body)),
                };
                let arms = Some(arms.iter().map(arm).collect::<Vec<_>>());
                let arms = arms.filter(|arms| arms.iter().any(|arm| !arm.body.is_true()));
                (vec![&**subject], arms.map(|arms| Spec { form: Form::Match(subject.clone(), arms), ..always }))
            }
            Form::Quantifier(_, domain, binder, body) => {
                let each = |it: Spec| Form::Quantifier(QuantifierKind::Forall, domain.clone(), *binder, it.into());
                (domain.parts(), inside(body).map(|it| Spec { form: each(it), ..always }))
            }
            Form::Fold(fold) => {
                // Nothing is known of the accumulator, and of the element only that it is smaller than the list.
                let each = inside(&fold.body).map(|claim| {
                    let (cons, item) = definitions.list_cell(&fold.list.ty).expect("a fold works on a list");
                    let any = |ty| Spec::new(self.node, ty, Form::Intrinsic(Intrinsic::Arbitrary, Vec::new()));
                    let element = Spec::new(self.node, &item, Form::Local(fold.element));
                    let is_member = fold.list.clone().is(cons).and(element.ranks_below(fold.list.clone()));
                    any(&item).bind(fold.element, any(&self.ty).bind(fold.accumulator, is_member.implies(claim)))
                });
                (vec![&fold.list, &fold.start], each)
            }
            Form::Bool(_)
            | Form::Int(_)
            | Form::Const(..)
            | Form::Local(_)
            | Form::Old(_)
            | Form::Construct(..)
            | Form::Sequence(_)
            | Form::Op(..)
            | Form::Call(..)
            | Form::Intrinsic(..)
            | Form::Proof(_) => (self.parts(), None),
        };
        let claims: Vec<Spec> = evaluated.into_iter().filter_map(inside).collect();
        claims.into_iter().chain(further).chain(claim(self)).reduce(Spec::and)
    }

    /// In the order of structural recursion.
    pub(crate) fn ranks_below(self, other: Spec) -> Spec {
        let [rank, other] = [self, other].map(|value| value.intrinsic(Intrinsic::Rank, &Ty::INT));
        rank.compare(CompareOp::Lt, other)
    }
}
