//! What is evident at a point of a spec, from the conditions around it and the types of its parameters.
//!
//! This only spares the solver cases that cannot arise: a read that is plainly in range needs no unspecified branch,
//! and an element of a `&[u8]` no negative one.
//!
//! Each thing known here is a condition under which the spec's value is used, so a term that relies on it is right
//! wherever it matters.

use rustc_hash::FxHashMap;

use super::{Encoder, Scope, spec::Encoded, types::loosened};
use crate::{
    desugar::Spec,
    ir::{Fact, Int, Name, Ty},
    verify::term::{Interval, Op, Sort, Term, Terms},
};

/// Only the innermost inequalities are looked at.
const MAX_CONSULTED: usize = 8;
const SETTLING_DEPTH: u32 = 5;

#[derive(Default)]
pub(super) struct Context {
    /// Sums that are not negative here.
    pub(super) natural: Vec<Term>,
    /// Conditions that are settled throughout the spec.
    pub(super) settled: FxHashMap<Term, bool>,
}

impl Encoder<'_> {
    /// Notes a condition that holds, or does not, wherever the spec's value is used.
    pub(crate) fn settle(&mut self, scope: &mut Scope, condition: Term, holds: bool) {
        let condition = self.plain(condition);
        match (self.terms.op(condition), holds) {
            (Op::Not, _) => self.settle(scope, self.terms.arg(condition, 0), !holds),
            (Op::And, true) | (Op::Or, false) => {
                self.terms.args(condition).iter().for_each(|&part| self.settle(scope, part, holds))
            }
            _ => drop(scope.context.settled.insert(condition, holds)),
        }
    }

    /// The condition, or its value if that is settled, so that a branch that is not taken need not be encoded.
    pub(super) fn unless_settled(&mut self, context: &Context, condition: Term) -> Term {
        if context.settled.is_empty() {
            return condition;
        }
        let plain = self.plain(condition);
        self.settled_value(context, plain, SETTLING_DEPTH).map_or(condition, Terms::bool)
    }

    /// A choice, without the branches that the settled conditions rule out.
    pub(super) fn taken_branch(&mut self, context: &Context, value: Term) -> Term {
        let args = self.terms.args(value);
        match self.terms.op(value) {
            _ if context.settled.is_empty() => value,
            Op::Inlined => {
                let text = self.taken_branch(context, args[0]);
                self.terms.inlined(text, args[1])
            }
            Op::Ite => match self.unless_settled(context, args[0]) {
                Term::TRUE => self.taken_branch(context, args[1]),
                Term::FALSE => self.taken_branch(context, args[2]),
                _ => value,
            },
            _ => value,
        }
    }

    fn settled_value(&self, context: &Context, condition: Term, depth: u32) -> Option<bool> {
        let args = self.terms.args(condition);
        let mut parts = args.iter().map(|&part| self.settled_value(context, part, depth.checked_sub(1)?));
        context.settled.get(&condition).copied().or_else(|| match self.terms.op(condition) {
            Op::Bool(value) => Some(*value),
            Op::Not => parts.next()?.map(|value| !value),
            op @ (Op::And | Op::Or) => {
                let (decisive, parts) = (*op == Op::Or, parts.collect::<Vec<_>>());
                if parts.contains(&Some(decisive)) {
                    Some(decisive)
                } else {
                    (!parts.contains(&None)).then_some(!decisive)
                }
            }
            _ => None,
        })
    }

    /// Adds the inequalities that a condition gives when it holds, or when it does not.
    pub(super) fn suppose(&mut self, context: &mut Context, condition: Term, holds: bool) {
        let args = self.terms.args(condition);
        match (self.terms.op(condition), holds) {
            (Op::Inlined, _) => self.suppose(context, args[0], holds),
            (Op::Not, _) => self.suppose(context, args[0], !holds),
            (Op::And, true) | (Op::Or, false) => args.iter().for_each(|&part| self.suppose(context, part, holds)),
            (Op::Le, true) => context.natural.push(self.gap(args[0], args[1], 0)),
            (Op::Le, false) => context.natural.push(self.gap(args[1], args[0], 1)),
            (Op::Eq, _) if self.terms.sort(args[0]) == Sort::INT => {
                for (low, high) in [(args[0], args[1]), (args[1], args[0])] {
                    let is_ordered = self.terms.le(low, high);
                    if holds || self.is_evident(context, is_ordered) {
                        context.natural.push(self.gap(low, high, u8::from(!holds)));
                    }
                }
            }
            _ => {}
        }
    }

    /// `high - low - least`.
    fn gap(&mut self, low: Term, high: Term, least: u8) -> Term {
        let (low, high) = (self.plain(low), self.plain(high));
        self.terms.sum([(Int::ONE, high), (Int::NEG_ONE, low), (-Int::from(least), Term::ONE)])
    }

    /// Whether a conjunction of inequalities each follows from at most two known ones.
    pub(super) fn is_evident(&mut self, context: &Context, condition: Term) -> bool {
        let args = self.terms.args(condition);
        let wanted = match self.terms.op(condition) {
            Op::And => return args.iter().all(|&part| self.is_evident(context, part)),
            Op::Le => self.gap(args[0], args[1], 0),
            Op::Not if *self.terms.op(args[0]) == Op::Le => {
                self.gap(self.terms.arg(args[0], 1), self.terms.arg(args[0], 0), 1)
            }
            _ => return condition == Term::TRUE,
        };
        let known: Vec<Term> = context.natural.iter().rev().take(MAX_CONSULTED).copied().chain([Term::ZERO]).collect();
        let is_left_natural = |a, b| {
            let left = self.terms.range_of_sum([(Int::ONE, wanted), (Int::NEG_ONE, a), (Int::NEG_ONE, b)]);
            left.is_at_least(&Int::ZERO)
        };
        (0..known.len()).any(|first| known[first..].iter().any(|&second| is_left_natural(known[first], second)))
    }

    /// Whether the arguments of a call evidently fit the parameters' types.
    pub(super) fn evidently_fit(
        &mut self,
        context: &Context,
        callee: &Name,
        args: &[Spec],
        values: &[Encoded],
    ) -> bool {
        let params = &self.definitions.spec_fns[callee].params;
        params.iter().zip(args).zip(values).all(|((param, arg), value)| match param.ty.as_int() {
            Some(int) => {
                let fits = self.terms.lies_in(value.term, &Interval::of(int));
                self.is_evident(context, fits)
            }
            None => *param.ty.peeled() == Ty::Bool || (value.is_sure && loosened(&arg.ty) == loosened(&param.ty)),
        })
    }

    /// The value of a call whose arguments fit, with the bounds that were proved of its function.
    pub(super) fn bounded(&mut self, callee: &Name, value: Term) -> Term {
        self.facts_of(callee).into_iter().fold(value, |value, fact| match fact {
            Fact::AtLeast(least) => self.terms.within(value, Interval { low: Some(least), high: None }),
            Fact::AtMost(most) => self.terms.within(value, Interval { low: None, high: Some(most) }),
            Fact::Fits
            | Fact::FitsAt(..)
            | Fact::AtMostLength(_)
            | Fact::Split { .. }
            | Fact::Prefix { .. }
            | Fact::Monotone { .. }
            | Fact::Satisfies(_) => value,
        })
    }
}
