//! `assert claim by { steps }`.
//!
//! The steps run on a branch that an unknown chooses and that goes no further, so nothing that they learn is known
//! afterwards. On it, the variable of each leading `forall` is any value of its domain, and each leading premise is
//! assumed. What is left of the claim is asserted there, so the whole claim holds wherever the branch could start.

use super::{Command, Generator};
use crate::{
    desugar::{Form, Intrinsic, Op, Spec},
    ir::{CompareOp, Domain, Expr, Given, ObligationKind, Quantifier, Ty},
};

impl Generator<'_> {
    pub(super) fn assert_by(&mut self, claim: &Expr, steps: &Expr) {
        let is_taken = self.havoc(claim.id, &Ty::Bool);
        self.when(is_taken, |this| {
            let mut left = claim;
            while let Some((given, rest)) = left.leading() {
                let fact = match given {
                    Given::Variable(quantifier) => this.choose(quantifier),
                    Given::Premise(premise) => this.desugarer.spec(premise),
                };
                this.assume(fact);
                left = rest;
            }
            let was_lemma = std::mem::replace(&mut this.is_lemma, true);
            this.eval(steps).expect("a proof block has no way out but its end");
            this.is_lemma = was_lemma;
            let holds = this.desugarer.spec(left);
            this.assert(claim.id, ObligationKind::Assert, holds);
            this.emit(Command::Stop);
            None
        });
        let holds = self.desugarer.spec(claim);
        self.emit(Command::Hint(holds));
    }

    /// Binds the variable, and gives what it takes to lie in the domain.
    fn choose(&mut self, Quantifier { domain, binder, body, .. }: &Quantifier) -> Spec {
        let ty = if let Domain::Keys(_) = domain { &self.declared[binder.index()].ty } else { &Ty::INT };
        let chosen = self.name(Spec::new(body.id, ty, Form::Intrinsic(Intrinsic::Arbitrary, Vec::new())));
        let mut spec = |expr| self.desugarer.spec(expr);
        let is = |op, bound| chosen.clone().compare(op, bound);
        let (lies_in_it, sequence) = match domain {
            Domain::Keys(map) => (spec(map).apply(Op::MapHas, &Ty::Bool, [chosen.clone()]), None),
            Domain::Range(from, to) => (is(CompareOp::Ge, spec(from)).and(is(CompareOp::Lt, spec(to))), None),
            Domain::Indices(sequence) => (chosen.is_below(spec(sequence).len()), None),
            Domain::Elements(sequence) => (Spec::bool(body.id, true), Some(spec(sequence))),
            Domain::Below(sequence, end) => (is(CompareOp::Lt, spec(end)), Some(spec(sequence))),
            Domain::From(sequence, start) => (is(CompareOp::Ge, spec(start)), Some(spec(sequence))),
        };
        let Some(sequence) = sequence else {
            self.emit(Command::Assign(*binder, chosen));
            return lies_in_it;
        };
        self.assume(chosen.is_below(sequence.clone().len()));
        self.emit(Command::Assign(*binder, sequence.at(Op::Element, chosen)));
        lies_in_it
    }
}
