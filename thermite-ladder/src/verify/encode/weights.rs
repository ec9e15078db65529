//! How much of a burden a spec fn's text is to the solver. This only steers the attempts.

use super::{Encoder, Meaning};
use crate::{
    desugar::{Form, Op, Spec},
    ir::{ArithOp, Name},
    verify::term::Func,
};

const MANY_NODES: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Weight {
    Light,
    /// It quantifies, or is large.
    Heavy,
    /// It multiplies or divides unknowns, wraps, or works on bits.
    Hard,
}

fn is_hard(spec: &Spec) -> bool {
    let Form::Op(op, operands) = &spec.form else { return false };
    let is_open = |operand: &Spec| operand.any(&|part| matches!(part.form, Form::Local(_)));
    match op {
        Op::Arith(ArithOp::Mul) => operands.iter().all(is_open),
        Op::Arith(ArithOp::Div | ArithOp::Rem) => is_open(&operands[1]),
        Op::Wrap(_) => matches!(operands[0].form, Form::Op(Op::Arith(_), _)),
        Op::Bit(..) | Op::Shift(..) | Op::ExactBit(..) | Op::ExactShift(..) => true,
        Op::CountOnes(_) | Op::TrailingZeros(_) => true,
        _ => false,
    }
}

impl Encoder<'_> {
    pub(crate) fn weight_of(&mut self, func: Func) -> Weight {
        match self.meaning(func).cloned() {
            Some(Meaning::SpecFn(name)) => self.weight(&name),
            _ => Weight::Light,
        }
    }

    /// A recursive fn counts as light, since it has a name already, and fuel bounds its unfolding.
    pub(super) fn weight(&mut self, name: &Name) -> Weight {
        if let Some(&known) = self.weights.get(name) {
            return known;
        }
        let (mut weight, mut nodes) = (Weight::Light, 0);
        if self.cycle_of(name).is_empty() {
            self.library.spec_fn(name).body.body.walk(&mut |part| {
                nodes += 1;
                weight = weight.max(match &part.form {
                    Form::Call(callee, _) => self.weight(callee),
                    _ if is_hard(part) => Weight::Hard,
                    Form::Quantifier(..) | Form::Op(Op::Sorted | Op::Permutation | Op::Disjoint, _) => Weight::Heavy,
                    _ if nodes > MANY_NODES => Weight::Heavy,
                    _ => Weight::Light,
                });
            });
        }
        *self.weights.entry(name.clone()).or_insert(weight)
    }
}
