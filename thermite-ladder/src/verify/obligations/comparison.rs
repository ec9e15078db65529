//! A mutant beside its original, on the same unknown arguments.

use super::{Generator, Goals, Mode, Unrolling};
use crate::{
    interp::Entry,
    ir::{Bodies, Body, Contract, Effects, NodeId, ObligationKind, Unit},
    verify::{
        encode::{Encoder, Strength},
        term::Term,
    },
};

/// A mutant may take this many more rounds than its original and still be followed to its end.
const SPARE_ROUNDS: u32 = 2;

/// The goals that all hold if, wherever the original ends within `rounds`, the mutant ends in the same way. `own`
/// holds the original's body and `mutated` the mutant's. `None` if they are too large to build.
pub(crate) fn compare<'a>(
    encoder: &mut Encoder<'a>,
    mutant: &'a Unit,
    own: &'a Bodies,
    mutated: &'a Bodies,
    rounds: u32,
    watched: Option<NodeId>,
) -> Option<Goals> {
    let (contract, body) = mutant.subject.contract().zip(mutant.subject.body())?;
    let mut generator = Generator::new(encoder, mutant, Mode::Unroll(Unrolling { rounds, bodies: own, bounds: None }));
    (generator.calls, generator.watched) = (Some(Vec::new()), watched);
    generator.side_by_side(
        contract,
        &own[&contract.name],
        body,
        Unrolling { rounds: rounds + SPARE_ROUNDS, bodies: mutated, bounds: None },
    );
    let mut goals = generator.finish()?;
    goals.goals.append(&mut goals.cut_short);
    Some(goals)
}

/// Stands for a site among the choices, where the choice is the original's; and the other way around.
pub(crate) fn of_original(site: NodeId) -> NodeId {
    NodeId(site.0 ^ (1 << 30))
}

/// A call that stood for its contract.
pub(super) struct Call {
    site: NodeId,
    callee: crate::ir::Name,
    args: Vec<Term>,
    outcome: Vec<Term>,
}

impl<'a> Generator<'a, '_> {
    fn side_by_side(&mut self, contract: &Contract, original: &'a Body, mutant: &'a Body, for_mutant: Unrolling<'a>) {
        let mut state = self.begin(Entry::Subject, Strength::Valid);
        let args = self.active.entry.clone();
        let requirement = self.requirement(contract, &args);
        self.assume(&mut state, requirement);
        let Some(expected) = self.inline(&mut state, contract, original, args.clone(), true) else { return };
        self.mode = Mode::Unroll(for_mutant);
        let entered = state.clone();
        let outcome = self.inline(&mut state, contract, mutant, args, false);
        // To panic where the original returns is to differ.
        let panics = std::mem::take(&mut self.panics);
        for path in panics {
            self.oblige(
                &super::State { path, ..entered.clone() },
                mutant.expr.id,
                ObligationKind::Ensures,
                Term::FALSE,
            );
        }
        for (expected, actual) in expected.into_iter().zip(outcome.into_iter().flatten()) {
            let same = self.encoder.terms.equal(expected, actual);
            self.oblige(&state, mutant.expr.id, ObligationKind::Ensures, same);
        }
    }

    /// While comparing: a callee does the same for both, if it is pure or is called from the same place.
    pub(super) fn agree_with_earlier_calls(
        &mut self,
        state: &mut super::State,
        site: NodeId,
        callee: &Contract,
        args: &[Term],
        outcome: &[Term],
    ) {
        let Some(mut calls) = self.calls.take() else { return };
        let is_pure = callee.effects == Effects::Row(Vec::new())
            || callee.effects == Effects::Row(vec![crate::ir::Effect::Alloc]);
        for earlier in calls.iter().filter(|earlier| earlier.callee == callee.name && (is_pure || earlier.site == site))
        {
            let terms = &mut self.encoder.terms;
            let [same_args, same_outcome] =
                [(&earlier.args[..], args), (&earlier.outcome[..], outcome)].map(|(before, now)| {
                    let pairs: Vec<Term> =
                        before.iter().zip(now).map(|(&before, &now)| terms.equal(before, now)).collect();
                    terms.all(pairs)
                });
            let agrees = terms.implies(same_args, same_outcome);
            self.assume(state, agrees);
        }
        if self.active.is_inlined {
            calls.push(Call { site, callee: callee.name.clone(), args: args.to_vec(), outcome: outcome.to_vec() });
        }
        self.calls = Some(calls);
    }
}
