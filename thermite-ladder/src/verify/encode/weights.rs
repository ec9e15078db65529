//! How much of a burden a spec fn's text is to the solver. This only steers the attempts.

use super::{Encoder, Meaning};
use crate::{
    desugar::{Form, Op, Spec},
    ir::{ArithOp, Name},
    verify::term::Func,
};

const FEW_NODES: usize = 60;
const FEW_NODES_OF_A_SEQUENCE: usize = 16;
const MANY_NODES: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Weight {
    Light,
    /// With the text of its callees, it has more than a few steps. Fewer count if it gives a sequence.
    Medium,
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

    pub(super) fn weight(&mut self, name: &Name) -> Weight {
        self.weight_and_size(name).0
    }

    /// A recursive fn counts as light, since it has a name already, and fuel bounds its unfolding.
    fn weight_and_size(&mut self, name: &Name) -> (Weight, usize) {
        if let Some(&known) = self.weights.get(name) {
            return known;
        }
        let (mut weight, mut nodes, mut of_callees) = (Weight::Light, 0, 0_usize);
        if self.cycle_of(name).is_empty() {
            self.library.spec_fn(name).body.body.walk(&mut |part| {
                nodes += 1;
                weight = weight.max(match &part.form {
                    Form::Call(callee, _) => {
                        let (weight, size) = self.weight_and_size(callee);
                        of_callees = of_callees.saturating_add(size);
                        weight
                    }
                    _ if is_hard(part) => Weight::Hard,
                    Form::Quantifier(..) | Form::Op(Op::Sorted | Op::Permutation | Op::Disjoint, _) => Weight::Heavy,
                    _ if nodes > MANY_NODES => Weight::Heavy,
                    _ => Weight::Light,
                });
            });
        }
        let size = of_callees.saturating_add(nodes);
        let few = if self.definitions.spec_fns[name].returns.element().is_some() {
            FEW_NODES_OF_A_SEQUENCE
        } else {
            FEW_NODES
        };
        let weight = if size > few { weight.max(Weight::Medium) } else { weight };
        *self.weights.entry(name.clone()).or_insert((weight, size))
    }
}
