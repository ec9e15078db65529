//! From a proof with many invariants to one with few, which a person can read.

use super::{Candidate, Search, State, build};
use crate::{
    ir::CompareOp,
    verify::{attempts::Effort, questions},
};

/// Of such as `i <= xs.len()`.
const PLAIN_SIZE: usize = 4;
const THRIFT: u64 = 4;

impl Search<'_> {
    /// What the author wrote stays. Of the guesses, the longest and the latest are the first to go.
    pub(super) fn fewest(&self, effort: Effort) -> Vec<usize> {
        let mut kept = self.proved();
        // Each invariant that is needed costs a failure, so this is done with the least effort that succeeds.
        let lesser = [(Effort::Glance, THRIFT), (Effort::Guess, THRIFT), (Effort::Glance, 1), (Effort::Guess, 1)];
        let suffices = |&(effort, thrift): &(Effort, u64)| {
            self.session.thriftily(thrift, |session| questions::holds(&self.with(&kept), session, effort, &|_| true))
        };
        let (effort, thrift) =
            lesser.into_iter().filter(|_| effort == Effort::Quick).find(suffices).unwrap_or((effort, 1));
        let holds = |rest: &[usize]| {
            self.session.thriftily(thrift, |session| self.trials.allow(&self.with(rest), session, effort))
        };
        // A guess that only another needed can go once that has.
        let mut tried = Vec::new();
        while kept != tried {
            tried.clone_from(&kept);
            let mut spare: Vec<usize> =
                kept.iter().copied().filter(|&it| self.candidates[it].written.is_none()).collect();
            spare.sort_by_cached_key(|&each| std::cmp::Reverse(self.cost(each)));
            self.spare(&mut kept, &spare, &holds);
        }
        kept
    }

    /// An equation reads better than the two orders that say the same.
    fn cost(&self, each: usize) -> (bool, bool, usize, &str) {
        let Candidate { at, clause, text, .. } = &self.candidates[each];
        let size = build::size(&clause.expr);
        let is_roundabout = build::as_comparison(&clause.expr).is_some_and(|(left, op, right)| {
            let beside = self.in_state(State::Proved).map(|it| &self.candidates[it]).filter(|it| it.at == *at);
            let mut orders = beside.filter_map(|it| build::as_comparison(&it.clause.expr));
            op != CompareOp::Eq && (size > PLAIN_SIZE || orders.any(|other| other == (right, op, left)))
        });
        (is_roundabout, !self.function.needed_for([&clause.expr]).is_empty(), size, text)
    }

    fn spare(&self, kept: &mut Vec<usize>, some: &[usize], holds: &dyn Fn(&[usize]) -> bool) {
        if some.is_empty() || self.session.work() > self.most_work().saturating_mul(2) {
            return;
        }
        let rest: Vec<usize> = kept.iter().copied().filter(|each| !some.contains(each)).collect();
        if holds(&rest) {
            *kept = rest;
        } else if some.len() > 1 {
            some.chunks(some.len().div_ceil(2)).for_each(|half| self.spare(kept, half, holds));
        }
    }
}
