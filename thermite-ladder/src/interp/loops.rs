//! Loops: run round by round, or entered at a chosen state.

use super::{Choice, Chosen, Eval, Evidence, Frame, Head, Machine, Stop};
use crate::ir::{
    Expr, Int, LocalId, Loop, LoopHead, NodeId, ObligationKind, Ty, Value,
    places::{Writes, loop_writes},
};

/// The counter of a `for` and its range.
struct Count {
    counter: LocalId,
    next: Int,
    end: Int,
}

impl<'a> Machine<'a> {
    pub(super) fn run_loop(&mut self, frame: &mut Frame<'a>, expr: &'a Expr, the_loop: &'a Loop) -> Eval<'a> {
        let mut count = match &the_loop.head {
            LoopHead::For { counter, from, to } => {
                let (next, end) = (self.eval(frame, from)?.as_int().clone(), self.eval(frame, to)?.as_int().clone());
                Some(Count { counter: *counter, next, end })
            }
            LoopHead::Forever | LoopHead::While(_) => None,
        };
        self.reach_head(frame, expr.id, the_loop, &count, ObligationKind::InvariantEntry)?;
        let choice = self.take_choice(frame, expr.id);
        let is_chosen = choice.is_some();
        if let Some(choice) = choice {
            self.jump(frame, the_loop, &mut count, choice)?;
        }
        let measure = the_loop.measure.as_ref().filter(|dec| self.watches(frame, dec.id, ObligationKind::Decreases));
        let (mut rounds, traced) = (0, frame.trace.len());
        let written = self.is_on_show(frame).then(|| loop_writes(the_loop, frame.locals, self.world.definitions));
        loop {
            if let Some(written) = &written {
                let counter = count.as_ref().map(|count| count.counter);
                frame.trace.truncate(traced);
                self.observe(frame, expr.id, |locals| locals.extend(counter.iter().chain(written.keys())));
            }
            self.record.rounds = self.record.rounds.max(rounds);
            self.record.turns.iter_mut().filter(|_| frame.is_subject).for_each(Vec::clear);
            if let Some(heads) = self.record.heads.as_mut().filter(|_| frame.is_subject) {
                let values = frame.values.iter().map(|value| value.clone()?.ok()).collect();
                let is_chosen = is_chosen && rounds == 0;
                heads.push(Head { site: expr.id, round: rounds, is_chosen, values, entry: frame.entry.clone() });
            }
            rounds += 1;
            let before = measure.map(|measure| self.eval_spec(frame, None, measure));
            let goes_on = match (&the_loop.head, &count) {
                (LoopHead::While(condition), _) => self.eval(frame, condition)?.is_true(),
                (_, Some(count)) => count.next < count.end,
                (_, None) => true,
            };
            if !goes_on {
                return Ok(Value::unit());
            }
            match self.eval(frame, &the_loop.body) {
                Ok(_) | Err(Stop::Continue) => {}
                Err(Stop::Break) => return Ok(Value::unit()),
                Err(stop) => return Err(stop),
            }
            if let Some(count) = &mut count {
                count.next += Int::ONE;
            }
            self.reach_head(frame, expr.id, the_loop, &count, ObligationKind::InvariantStep)?;
            if let (Some(measure), Some(before)) = (measure, before) {
                let after = self.eval_spec(frame, None, measure);
                self.check_decrease(frame, measure.id, &measure.ty, before, after)?;
            }
        }
    }

    fn reach_head(
        &mut self,
        frame: &mut Frame<'a>,
        site: NodeId,
        the_loop: &'a Loop,
        count: &Option<Count>,
        kind: ObligationKind,
    ) -> Eval<'a, ()> {
        if let Some(count) = count {
            frame.values[count.counter.index()] = Some(Ok(Value::Int(count.next.clone())));
        }
        self.check_pending_invariants(frame, site, |_| true)?;
        for invariant in &the_loop.invariants {
            self.check_clause(frame, kind, invariant, Evidence::default())?;
        }
        Ok(())
    }

    /// Takes up a chosen state, if it is one that a proof must reckon with at the loop's head.
    fn jump(
        &mut self,
        frame: &mut Frame<'a>,
        the_loop: &'a Loop,
        count: &mut Option<Count>,
        choice: Choice,
    ) -> Eval<'a, ()> {
        let mut values = choice.values.iter();
        let mut changed = Vec::new();
        if let Some(count) = count {
            let next = values.next().ok_or(Stop::Halt)?.as_int();
            if *next < count.next || next > (&count.end).max(&count.next) {
                return Err(Stop::Halt);
            }
            count.next = next.clone();
            changed.push((count.counter, Value::Int(next.clone())));
        }
        for (local, writes) in loop_writes(the_loop, frame.locals, self.world.definitions) {
            let (Some(new), Some(Ok(old))) = (values.next(), &frame.values[local.index()]) else {
                return Err(Stop::Halt);
            };
            if !keeps(&writes, old, new) || self.is_valid(new, &frame.locals[local.index()].ty)?.is_err() {
                return Err(Stop::Halt);
            }
            changed.push((local, new.clone()));
        }
        let slots = changed.iter().map(|(local, _)| &frame.locals[local.index()]);
        let slots = slots.map(|local| (local.name.to_string(), local.ty.clone())).collect();
        changed.into_iter().for_each(|(local, value)| frame.values[local.index()] = Some(Ok(value)));
        for invariant in &the_loop.invariants {
            self.judge(frame, invariant.tag, &invariant.expr)?.map_err(|_| Stop::Halt)?;
        }
        self.hypothetical = true;
        self.chosen.push(Chosen { choice, slots });
        Ok(())
    }

    pub(super) fn take_choice(&mut self, frame: &Frame, site: NodeId) -> Option<Choice> {
        let position = self.pending.iter().position(|choice| frame.is_subject && choice.site == site)?;
        Some(self.pending.remove(position))
    }

    /// A measure that does not fall ends the run, which might otherwise never end.
    pub(super) fn check_decrease(
        &mut self,
        frame: &Frame<'a>,
        site: NodeId,
        ty: &Ty,
        before: Eval<'a>,
        after: Eval<'a>,
    ) -> Eval<'a, ()> {
        let evidence = match (before, after) {
            (Ok(before), Ok(after)) => {
                self.spend_on(&before)?;
                self.spend_on(&after)?;
                if falls(ty, &before, &after) {
                    return Ok(());
                }
                let values = [("the measure before", before), ("the measure after", after)];
                let values = values.map(|(name, value)| (name.to_owned(), ty.clone(), value)).to_vec();
                Evidence { values, ..Evidence::default() }
            }
            (Err(Stop::Unspecified(unspecified)), _) | (_, Err(Stop::Unspecified(unspecified))) => {
                Evidence { unspecified: Some(unspecified), ..Evidence::default() }
            }
            (Err(stop), _) | (_, Err(stop)) => return Err(stop),
        };
        self.violate(frame, site, ObligationKind::Decreases, evidence);
        Err(Stop::Halt)
    }
}

fn falls(ty: &Ty, before: &Value, after: &Value) -> bool {
    match (ty.peeled(), before, after) {
        (_, Value::Int(before), Value::Int(after)) => Int::ZERO <= *after && after < before,
        (Ty::Tuple(types), ..) => {
            let mut parts = types.iter().zip(before.parts().iter().zip(after.parts()));
            parts.find(|(_, (old, new))| old != new).is_some_and(|(ty, (old, new))| falls(ty, old, new))
        }
        _ => after.size(u64::MAX) < before.size(u64::MAX),
    }
}

/// Whether `new` differs from `old` only where `writes` allows.
pub(super) fn keeps(writes: &Writes, old: &Value, new: &Value) -> bool {
    match writes {
        Writes::Whole => true,
        Writes::Values => old.entries().keys().eq(new.entries().keys()),
        Writes::Fields(fields) => (0..).zip(old.parts().iter().zip(new.parts())).all(|(position, (old, new))| {
            fields.get(&position).map_or_else(|| old == new, |writes| keeps(writes, old, new))
        }),
        Writes::Elements(writes) => {
            old.parts().len() == new.parts().len()
                && old.parts().iter().zip(new.parts()).all(|(old, new)| keeps(writes, old, new))
        }
    }
}
