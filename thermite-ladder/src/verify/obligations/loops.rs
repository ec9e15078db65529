//! Loops: one round from any state that the invariants allow, or a few rounds from the real one.
//!
//! The first is induction on the rounds: the invariants are proved on entry and on each back edge, and assumed at the
//! head, where all that a round may write is unknown. A place that is missing from the write set would keep its entry
//! value for ever, so the write set names every kind of expression. The second proves nothing beyond those rounds.

use super::{Generator, Mode, State, Unrolling};
use crate::{
    ir::{
        LocalId, Loop, LoopHead, NodeId, ObligationKind, Ty,
        places::{Writes, has_statement_hole, loop_writes},
    },
    verify::{
        encode::Strength,
        term::{Term, View},
    },
};

const MAX_CERTAIN_ROUNDS: u32 = 130;

/// The counter of a `for` and its range.
#[derive(Clone, Copy)]
struct Count {
    counter: LocalId,
    from: Term,
    to: Term,
}

impl<'a> Generator<'a, '_> {
    pub(super) fn run_loop(&mut self, state: &mut State, site: NodeId, the_loop: &'a Loop) -> Option<Term> {
        let count = match &the_loop.head {
            LoopHead::For { counter, from, to } => {
                let (from, to) = (self.eval(state, from)?, self.eval(state, to)?);
                state.values[counter.index()] = Some(from);
                Some(Count { counter: *counter, from, to })
            }
            LoopHead::Forever | LoopHead::While(_) => None,
        };
        self.check_pending_invariants(state, |_| true);
        self.oblige_clauses(state, ObligationKind::InvariantEntry, &the_loop.invariants);
        let mut exits = Vec::new();
        match self.mode {
            Mode::Prove(_) => {
                self.havoc_loop_targets(state, site, the_loop, count);
                self.round(state.clone(), the_loop, count, &mut exits);
            }
            Mode::Unroll(Unrolling { rounds, .. }) => {
                let (mut head, mut counted) = (Some(state.clone()), 0);
                for _ in 0..MAX_CERTAIN_ROUNDS {
                    let Some(start) = head.take_if(|_| counted <= rounds) else { break };
                    // A round of a `for` that is sure to happen does not multiply the cases.
                    let at = count
                        .and_then(|count| Some(self.encoder.terms.lt(start.values[count.counter.index()]?, count.to)));
                    counted += u32::from(at != Some(Term::TRUE));
                    let again = self.round(start, the_loop, count, &mut exits);
                    head = self.join_states(again);
                }
                head.iter().for_each(|unfinished| self.cut_short(unfinished, site));
            }
        }
        *state = self.join_states(exits)?;
        Some(self.encoder.terms.unit())
    }

    /// Moves to the head of any round: all that a round may write is unknown, but for what the invariants say.
    fn havoc_loop_targets(&mut self, state: &mut State, site: NodeId, the_loop: &Loop, count: Option<Count>) {
        let mut unknowns = Vec::new();
        if let Some(Count { counter, from, to }) = count {
            let ty = &self.active.locals[counter.index()].ty;
            let value = self.unknown(state, ty);
            let terms = &mut self.encoder.terms;
            let last = terms.max(from, to);
            let in_range = [terms.le(from, value), terms.le(value, last)];
            let in_range = terms.all(in_range);
            self.assume(state, in_range);
            state.values[counter.index()] = Some(value);
            unknowns.push((value, ty.clone()));
        }
        let written = loop_writes(the_loop, self.active.locals, self.encoder.definitions);
        if has_statement_hole(the_loop) {
            self.leave_to_a_hole(state, |local| !written.contains_key(&local));
        }
        for (local, writes) in written {
            let (ty, old) =
                (&self.active.locals[local.index()].ty, state.values[local.index()].expect("a bound local"));
            let value = self.overwritten(state, old, ty, &writes);
            let is_valid = self.encoder.typed(value, ty, Strength::Valid);
            self.assume(state, is_valid);
            state.values[local.index()] = Some(value);
            unknowns.push((value, ty.clone()));
        }
        self.out.choices.push((site, unknowns));
        for invariant in &the_loop.invariants {
            let (holds, _) = self.clause(state, invariant);
            self.assume(state, holds);
        }
    }

    /// `old`, after any writes of this kind. The caller assumes that it is valid.
    pub(super) fn overwritten(&mut self, state: &mut State, old: Term, ty: &Ty, writes: &Writes) -> Term {
        if let Writes::Fields(fields) = writes {
            let types = self.encoder.definitions.variants(ty).swap_remove(0);
            let mut written = Vec::new();
            for (&field, writes) in fields {
                let old = self.encoder.terms.select(old, 0, field);
                written.push((field, self.overwritten(state, old, &types[field as usize], writes)));
            }
            return self.encoder.construct(ty, 0, written, Some(old));
        }
        let new = self.encoder.fresh(ty);
        let kept = self.keeps(writes, old, new);
        self.assume(state, kept);
        new
    }

    fn keeps(&mut self, writes: &Writes, old: Term, new: Term) -> Term {
        let mut kept = Vec::new();
        match writes {
            Writes::Whole => {}
            Writes::Fields(fields) => {
                let pairs = self.encoder.terms.fields(old, 0).into_iter().zip(self.encoder.terms.fields(new, 0));
                for (field, (old, new)) in (0..).zip(pairs) {
                    kept.push(match fields.get(&field) {
                        Some(writes) => self.keeps(writes, old, new),
                        None => self.encoder.terms.identical(old, new),
                    });
                }
            }
            Writes::Elements(writes) => {
                let terms = &mut self.encoder.terms;
                let View { to: length, .. } = terms.view(new);
                let (old_length, (index, in_range, _)) = (terms.len(old), terms.index_variable(Term::ZERO, length));
                kept.push(terms.identical(old_length, length));
                let (old, new) = (terms.element(old, index), terms.element(new, index));
                let each = self.keeps(writes, old, new);
                kept.push(self.encoder.terms.forall(index, in_range, each));
            }
        }
        self.encoder.terms.all(kept)
    }

    /// Runs the condition and the body once. Gives the states that come back to the head, having checked them.
    fn round(
        &mut self,
        mut state: State,
        the_loop: &'a Loop,
        count: Option<Count>,
        exits: &mut Vec<State>,
    ) -> Vec<State> {
        let is_outer: Vec<bool> = state.values.iter().map(Option::is_some).collect();
        let before = the_loop.measure.as_ref().map(|measure| self.spec(&mut state, measure));
        let goes_on = match (&the_loop.head, count) {
            (LoopHead::While(condition), _) => self.eval(&mut state, condition),
            (_, Some(Count { counter, to, .. })) => {
                state.values[counter.index()].map(|at| self.encoder.terms.lt(at, to))
            }
            (_, None) => Some(Term::TRUE),
        };
        let [inside, outside] = goes_on.map_or([None, None], |goes_on| self.fork(state, goes_on));
        exits.extend(outside);
        let Some(mut inside) = inside else { return Vec::new() };
        let outer = (std::mem::take(&mut self.active.breaks), std::mem::take(&mut self.active.continues));
        let falls_through = self.eval(&mut inside, &the_loop.body).is_some();
        let mut breaks = std::mem::replace(&mut self.active.breaks, outer.0);
        let mut again = std::mem::replace(&mut self.active.continues, outer.1);
        again.extend(falls_through.then_some(inside));
        for state in breaks.iter_mut().chain(&mut again) {
            state
                .values
                .iter_mut()
                .zip(&is_outer)
                .filter(|(_, is_outer)| !**is_outer)
                .for_each(|(value, _)| *value = None);
            state.broken.retain(|broken| is_outer[broken.path.root.index()]);
        }
        exits.extend(breaks);
        again.iter_mut().for_each(|state| self.check_back_edge(state, the_loop, count, before));
        again
    }

    fn check_back_edge(&mut self, state: &mut State, the_loop: &Loop, count: Option<Count>, before: Option<Term>) {
        if let Some(Count { counter, .. }) = count {
            let ty = &self.active.locals[counter.index()].ty;
            let next = state.values[counter.index()].map(|at| self.encoder.terms.offset(at, 1));
            state.values[counter.index()] = next.map(|next| self.encoder.assuming_fit(next, ty));
        }
        self.check_pending_invariants(state, |_| true);
        self.oblige_clauses(state, ObligationKind::InvariantStep, &the_loop.invariants);
        if let (Some(measure), Some(before)) = (&the_loop.measure, before) {
            let after = self.spec(state, measure);
            let falls = self.encoder.falls(&measure.ty, before, after);
            self.oblige(state, measure.id, ObligationKind::Decreases, falls);
        }
    }
}
