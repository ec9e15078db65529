//! Loops: one round, from any state that the invariants allow.

use super::{Flow, Run, State};
use crate::{
    ir::{
        LocalId, Loop, LoopHead, ObligationKind, Ty,
        places::{Writes, loop_writes},
    },
    lean::{
        logic::Node,
        shapes::{Seq, Shape, Trust},
    },
    verify::term::Interval,
};

impl<'a> Run<'a> {
    pub(super) fn run_loop(&mut self, the_loop: &'a Loop) -> Flow {
        let count = match &the_loop.head {
            LoopHead::For { counter, from, to } => {
                let (from, to) = (self.scalar(from)?, self.scalar(to)?);
                self.state.values[counter.index()] = Some(Shape::Scalar(from));
                Some((*counter, from, to))
            }
            LoopHead::Forever | LoopHead::While(_) => None,
        };
        self.check_pending_invariants(|_| true);
        self.oblige_clauses(ObligationKind::InvariantEntry, &the_loop.invariants);
        self.havoc_loop_targets(the_loop, count);
        self.losses += 1;

        let is_outer: Vec<bool> = self.state.values.iter().map(Option::is_some).collect();
        let before = if let Some(measure) = &the_loop.measure { Some(self.spec(measure)?) } else { None };
        let goes_on = match (&the_loop.head, count) {
            (LoopHead::While(condition), _) => self.scalar(condition)?,
            (_, Some((counter, _, to))) => {
                let at = self.local(counter).node();
                self.shapes.logic.lt(at, to)
            }
            (_, None) => Node::TRUE,
        };
        let [inside, outside] = self.fork(goes_on);
        let (mut breaks, mut again) = inside.map(|inside| self.round(inside, the_loop)).unwrap_or_default();
        for state in breaks.iter_mut().chain(&mut again) {
            state
                .values
                .iter_mut()
                .zip(&is_outer)
                .filter(|(_, is_outer)| !**is_outer)
                .for_each(|(value, _)| *value = None);
            state.broken.retain(|broken| is_outer[broken.path.root.index()]);
        }
        for state in again {
            self.state = state;
            self.check_back_edge(the_loop, count.map(|(counter, ..)| counter), &before)?;
        }
        self.join_states(outside.into_iter().chain(breaks))
    }

    /// Moves to the head of any round: all that a round may write is unknown, but for what the invariants say.
    fn havoc_loop_targets(&mut self, the_loop: &'a Loop, count: Option<(LocalId, Node, Node)>) {
        if let Some((counter, from, to)) = count {
            let value = self.unknown(&self.frame.locals[counter.index()].ty);
            let (at, logic) = (value.node(), &mut self.shapes.logic);
            let is_no_later = [logic.le(at, to), logic.le(at, from)];
            let in_range = [logic.le(from, at), logic.any(is_no_later)];
            in_range.into_iter().for_each(|fact| self.assume(fact));
            self.state.values[counter.index()] = Some(value);
        }
        for (local, writes) in loop_writes(the_loop, self.frame.locals, self.shapes.definitions) {
            let value = self.overwritten(&self.local(local), &self.frame.locals[local.index()].ty, &writes);
            self.state.values[local.index()] = Some(value);
        }
        for invariant in &the_loop.invariants {
            let (holds, _) = self.clause(invariant);
            self.assume(holds);
        }
    }

    /// Runs the body once. Gives the states that break out, and those that come back to the head.
    fn round(&mut self, start: State, the_loop: &'a Loop) -> (Vec<State>, Vec<State>) {
        let outer = (std::mem::take(&mut self.exits.breaks), std::mem::take(&mut self.exits.continues));
        self.state = start;
        let end = self.eval(&the_loop.body).map(|_| self.take_state());
        let mut again = std::mem::replace(&mut self.exits.continues, outer.1);
        again.extend(end);
        (std::mem::replace(&mut self.exits.breaks, outer.0), again)
    }

    fn check_back_edge(&mut self, the_loop: &'a Loop, counter: Option<LocalId>, before: &Flow) -> Option<()> {
        if let Some(counter) = counter {
            let at = self.local(counter).node();
            self.state.values[counter.index()] = Some(Shape::Scalar(self.shapes.logic.add(at, Node::ONE)));
        }
        self.check_pending_invariants(|_| true);
        self.oblige_clauses(ObligationKind::InvariantStep, &the_loop.invariants);
        if let Some(measure) = &the_loop.measure {
            let after = self.spec(measure)?;
            let falls = self.falls(before.clone(), Some(after));
            self.oblige(measure.id, ObligationKind::Decreases, falls, false);
        }
        Some(())
    }

    /// Any valid value that writes of this kind may make of `old`.
    pub(super) fn overwritten(&mut self, old: &Shape, ty: &Ty, writes: &Writes) -> Shape {
        let new = self.rewritten(old, ty, writes, &[]);
        self.assume_valid(&new, ty);
        new
    }

    fn rewritten(&mut self, old: &Shape, ty: &Ty, writes: &Writes, indices: &[Node]) -> Shape {
        match writes {
            Writes::Whole => self.shapes.fresh(ty, Trust::Valid, indices),
            Writes::Fields(written) => {
                let (mut fields, types) =
                    (self.shapes.fields(old), self.shapes.definitions.variants(ty).swap_remove(0));
                for (field, writes) in written.iter().map(|(&field, writes)| (field as usize, writes)) {
                    fields[field] = self.rewritten(&fields[field], &types[field], writes, indices);
                }
                Shape::record(fields)
            }
            Writes::Elements(writes) => {
                let index = self.shapes.logic.variable(Interval::ALL);
                let (element, ty) = (self.shapes.element(old.seq(), index), ty.element().expect("a sequence"));
                let element = self.rewritten(&element, ty, writes, &[indices, &[index]].concat());
                let seq = Seq { start: Node::ZERO, length: old.seq().length, index, element };
                Shape::Seq(seq.into())
            }
        }
    }
}
