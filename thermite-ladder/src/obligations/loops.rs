//! Loops, by induction on the rounds.
//!
//! The invariants are asserted on entry and on each back edge, and assumed at the head, where all that a round may write
//! is unknown. A place that is missing from the write set would keep its entry value for ever, so the write set names
//! every kind of expression. No struct invariant is pending at the head.

use super::{Command, Generator, Hole, Loop, Summary, generator::Label};
use crate::{
    desugar::{Domain, Form, Intrinsic, Op, Spec},
    ir::{
        self, CompareOp, LocalId, LoopHead, NodeId, ObligationKind, QuantifierKind, Ty,
        places::{Writes, has_statement_hole, loop_writes},
    },
};

/// The counter of a `for` and its range.
struct Count {
    counter: LocalId,
    from: Spec,
    to: Spec,
}

/// A loop whose clauses have been desugared.
struct Rounds<'l> {
    site: NodeId,
    source: &'l ir::Loop,
    count: Option<Count>,
    invariants: Vec<Spec>,
    measure: Option<Spec>,
}

impl Generator<'_> {
    pub(super) fn run_loop(&mut self, site: NodeId, source: &ir::Loop) -> Option<Spec> {
        let count = match &source.head {
            LoopHead::For { counter, from, to } => {
                let (from, to) = (self.eval(from)?, self.eval(to)?);
                self.desugarer.locals[counter.index()].mutable = true;
                self.emit(Command::Assign(*counter, from.clone()));
                Some(Count { counter: *counter, from, to })
            }
            LoopHead::Forever | LoopHead::While(_) => None,
        };
        let invariants = source.invariants.iter().map(|clause| self.desugarer.clause(clause)).collect();
        let measure = source.measure.as_ref().map(|measure| self.desugarer.spec(measure));
        let rounds = Rounds { site, source, count, invariants, measure };
        self.assert_invariants(ObligationKind::InvariantEntry, &rounds);
        self.block(site, &Ty::unit(), |this, after| {
            let (commands, unknowns) = this.nested(|this| this.havoc_loop_targets(&rounds));
            let counts_on =
                rounds.count.as_ref().map(|it| this.read(site, it.counter).compare(CompareOp::Lt, it.to.clone()));
            let (round, _) = this.nested(|this| this.round(&rounds, counts_on.clone(), after));
            let head = Summary { site: Some(site), commands, unknowns };
            this.emit(Command::Loop(Box::new(Loop { head, round, counts_on })));
            None
        })
    }

    fn assert_invariants(&mut self, kind: ObligationKind, rounds: &Rounds) {
        self.check_pending();
        for (clause, holds) in rounds.source.invariants.iter().zip(&rounds.invariants) {
            if let Some(never_wraps) = self.desugarer.never_wraps(clause, holds) {
                self.assert(clause.expr.id, ObligationKind::Overflow, never_wraps);
            }
            self.assert_clause(clause.expr.id, kind, holds.clone(), clause.tag.is_some());
        }
    }

    /// Moves to the head of any round: all that a round may write is unknown, but for what the invariants say.
    fn havoc_loop_targets(&mut self, rounds: &Rounds) -> Vec<(LocalId, Ty)> {
        let (site, typed) = (rounds.site, |local: LocalId| (local, self.declared[local.index()].ty.clone()));
        let written = loop_writes(rounds.source, self.declared, self.library.definitions);
        let unknowns: Vec<_> =
            rounds.count.iter().map(|it| it.counter).chain(written.keys().copied()).map(typed).collect();
        if let Some(Count { counter, from, to }) = &rounds.count {
            self.emit(Command::Havoc(*counter, unknowns[0].1.clone()));
            let (at, last) = (self.read(site, *counter), from.clone().then(Op::Max, [to.clone()]));
            self.assume(from.clone().compare(CompareOp::Le, at.clone()).and(at.compare(CompareOp::Le, last)));
        }
        if has_statement_hole(rounds.source) {
            let unknowns = self.leave_to_a_hole(site, |local| !written.contains_key(&local));
            self.emit(Command::Hole(Hole { unknowns, is_passed: false, holds_up_all: false }));
        }
        for (local, writes) in written {
            let value = self.overwritten(self.read(site, local), &writes);
            self.emit(Command::Assign(local, value));
        }
        rounds.invariants.iter().for_each(|holds| self.assume(holds.clone()));
        unknowns
    }

    /// Any valid value that writes of this kind can make of `old`.
    pub(super) fn overwritten(&mut self, old: Spec, writes: &Writes) -> Spec {
        let (node, ty) = (old.node, old.ty.clone());
        // A `spec` field is not valid by itself.
        let has_spec_field =
            matches!(&ty, Ty::Struct(name, _) if self.library.definitions.types[name].has_spec_field());
        let (Writes::Fields(fields), false) = (writes, has_spec_field) else {
            let new = self.havoc(node, &ty);
            let kept = self.keeps(writes, old, new.clone());
            self.assume(kept);
            return new;
        };
        let part = |(&at, writes)| (at, self.overwritten(self.desugarer.part(old.clone(), 0, at), writes));
        let written = fields.iter().map(part).collect();
        let new = self.desugarer.construct(node, &ty, 0, written, Some(old));
        let new = self.name(new);
        self.assume(new.clone().intrinsic(Intrinsic::Valid(ty), &Ty::Bool));
        new
    }

    fn keeps(&mut self, writes: &Writes, old: Spec, new: Spec) -> Spec {
        let node = old.node;
        let same = |old, new| Spec::new(node, &Ty::Bool, Form::Intrinsic(Intrinsic::Identical, vec![old, new]));
        match writes {
            Writes::Whole => Spec::bool(node, true),
            Writes::Fields(fields) => {
                let pairs = self.desugarer.parts(&old, 0).into_iter().zip(self.desugarer.parts(&new, 0));
                let kept = (0..).zip(pairs).map(|(field, (old, new))| match fields.get(&field) {
                    Some(writes) => self.keeps(writes, old, new),
                    None => same(old, new),
                });
                Spec::all(node, kept)
            }
            Writes::Values => {
                let Ty::Map(key_ty, ..) = old.ty.clone() else { panic!("only a map has values") };
                let key = self.desugarer.fresh("", &key_ty);
                let within = |a: &Spec, b: &Spec| {
                    let has = b.clone().apply(Op::MapHas, &Ty::Bool, [self.read(node, key)]);
                    let all = Form::Quantifier(QuantifierKind::Forall, Domain::Keys(a.clone().into()), key, has.into());
                    Spec::new(node, &Ty::Bool, all)
                };
                let [before, after] = [&old, &new].map(|map| map.clone().apply(Op::MapLen, &Ty::INT, []));
                Spec::all(node, [same(before, after), within(&old, &new), within(&new, &old)])
            }
            Writes::Elements(writes) => {
                let index = self.desugarer.fresh("", &Ty::USIZE);
                let [a, b] = [&old, &new].map(|whole| whole.clone().at(Op::Element, self.read(node, index)));
                let (each, indices) =
                    (self.keeps(writes, a, b), Domain::Range(new.int(0).into(), new.clone().len().into()));
                let all = Form::Quantifier(QuantifierKind::Forall, indices, index, each.into());
                same(old.len(), new.len()).and(Spec::new(node, &Ty::Bool, all))
            }
        }
    }

    /// The condition and the body, once. Each way back to the head is checked by itself.
    fn round(&mut self, rounds: &Rounds, counts_on: Option<Spec>, after: Label) -> Option<Spec> {
        let Rounds { site, source, .. } = *rounds;
        let before = rounds.measure.clone().map(|measure| self.name(measure));
        let goes_on =
            if let LoopHead::While(condition) = &source.head { Some(self.eval(condition)?) } else { counts_on };
        if let Some(goes_on) = goes_on {
            self.when(goes_on.not(), |this| this.exit(after, Spec::unit(site)));
        }
        let body = |this: &mut Self, again| {
            this.loops.push((after, again));
            let end = this.eval(&source.body);
            this.loops.pop();
            end.map(|_| Spec::unit(site))
        };
        self.block_then(site, &Ty::unit(), 1, body, |this, _| this.check_back_edge(rounds, before))
    }

    fn check_back_edge(&mut self, rounds: &Rounds, before: Option<Spec>) {
        if let Some(Count { counter, .. }) = rounds.count {
            // It is below the end of the range, which has its type.
            let next = self.computed(self.read(rounds.site, counter).offset(1), &self.declared[counter.index()].ty);
            self.emit(Command::Assign(counter, next));
        }
        self.assert_invariants(ObligationKind::InvariantStep, rounds);
        if let Some((source, after)) = rounds.source.measure.as_ref().zip(rounds.measure.clone()) {
            let after = self.name(after);
            self.assert(source.id, ObligationKind::Decreases, self.falls(source.id, before, Some(after)));
        }
    }
}
