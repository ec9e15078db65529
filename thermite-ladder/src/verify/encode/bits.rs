//! The exact bit operators, and what is left of them where only the low bits are wanted.
//!
//! The choice of a width is always a case split on a condition that the term holds, so a wrong guess from a type costs
//! a proof and changes no value.

use rustc_hash::FxHashMap;

use super::{Encoder, Scope};
use crate::{
    desugar::{Abbreviation, Address, Form, Op, Spec},
    ir::{IntTy, MAX_SHIFT, ShiftOp},
    verify::term::{Interval, Term},
};

type Operands = FxHashMap<Address, Term>;

fn exact_operator(spec: &Spec) -> Option<(Op, &[Spec])> {
    let Form::Op(op, operands) = &spec.form else { return None };
    matches!(op, Op::ExactBit(..) | Op::ExactShift(..) | Op::Abbreviation(Abbreviation::ExactNot(_)))
        .then_some((*op, operands))
}

impl Encoder<'_> {
    /// Exact bit operators, one inside another. An operand such as `s[i]` may lie outside its type, and then the width
    /// of each operator is a choice that blurs the next. So one choice is made for them all: where every operand lies in
    /// its type, the tree is the same term as in a body.
    pub(super) fn exact_bits(&mut self, scope: &mut Scope, tree: &Spec) -> Term {
        let (mut as_they_are, mut in_their_types, mut fit) = (Operands::default(), Operands::default(), Vec::new());
        let mut pending = vec![tree];
        while let Some(spec) = pending.pop() {
            if let Some((_, operands)) =
                exact_operator(spec).filter(|_| !scope.captures.contains_key(&Address::of(spec)))
            {
                pending.extend(operands.iter().rev());
                continue;
            }
            let value = self.spec(scope, spec);
            let range = spec.ty.as_int().filter(|ty| ty.bits().is_some()).map_or(Interval::ALL, Interval::of);
            fit.push(self.terms.lies_in(value, &range));
            as_they_are.insert(Address::of(spec), value);
            let typed = if fit.last() == Some(&Term::FALSE) { value } else { self.terms.within(value, range) };
            in_their_types.insert(Address::of(spec), typed);
        }
        let fit = self.terms.all(fit);
        let [typed, otherwise] = [in_their_types, as_they_are].map(|operands| self.on_operands(tree, &operands));
        self.terms.ite(fit, typed, otherwise)
    }

    fn on_operands(&mut self, spec: &Spec, leaves: &Operands) -> Term {
        if let Some(&value) = leaves.get(&Address::of(spec)) {
            return value;
        }
        let (op, operands) = exact_operator(spec).expect("all else is a leaf");
        let args: Vec<Term> = operands.iter().map(|operand| self.on_operands(operand, leaves)).collect();
        match op {
            Op::ExactBit(op, usual) => self.terms.exact_bitwise(op, args[0], args[1], usual),
            Op::ExactShift(op, usual) => self.terms.exact_shift(op, args[0], args[1], usual),
            Op::Abbreviation(Abbreviation::ExactNot(ty)) => self.terms.exact_not(args[0], ty),
            _ => unreachable!("{op:?} is no exact operator"),
        }
    }

    /// An integer that has the same low bits as the spec's value. Those of `&`, `|`, `^` and `<<` depend only on the
    /// low bits of what is combined or shifted, so these become the operators of a body at `ty`, term for term.
    pub(super) fn low_bits(&mut self, scope: &mut Scope, spec: &Spec, ty: IntTy) -> Term {
        match exact_operator(spec).filter(|_| !scope.captures.contains_key(&Address::of(spec))) {
            Some((Op::ExactBit(op, _), [left, right])) => {
                let (a, b) = (self.low_bits(scope, left, ty), self.low_bits(scope, right, ty));
                self.terms.bitwise(op, a, b, ty.into())
            }
            Some((Op::ExactShift(ShiftOp::Left, _), [value, by])) => {
                // An unspecified shift is a function of the whole operand.
                let by = self.spec(scope, by);
                let is_specified = self.terms.interval(by).is_within(&Interval::new(0, MAX_SHIFT));
                let value = if is_specified { self.low_bits(scope, value, ty) } else { self.spec(scope, value) };
                self.terms.wrapped_shift_left(value, by, ty)
            }
            _ => self.spec(scope, spec),
        }
    }
}
