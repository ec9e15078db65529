//! A mutant beside its original, on the same unknown arguments.

use crate::{
    desugar::{Form, Intrinsic, Spec},
    ir::{Bodies, Effect, Effects, Name, NodeId, Obligation, ObligationKind, Unit},
    obligations::{Command, Executor, Logic, body_of},
    search::unroll::{Observer, TermExecutor, Unroller, Unrolling},
    verify::{
        encode::Encoder,
        paths::PathId,
        symbolic::{Goals, Symbolic},
        term::Term,
    },
};

/// A mutant may take this many more rounds than its original and still be followed to its end.
const SPARE_ROUNDS: u32 = 2;

/// Where the original first evaluates the node that is watched, and to what.
pub(super) type Watched = Option<(PathId, Term)>;

/// The goals that all hold if, wherever the original ends within `rounds`, the mutant ends in the same way. `own`
/// holds the original's body and `mutated` the mutant's. `None` if they are too large to build.
pub(super) fn compare(
    encoder: &mut Encoder,
    mutant: &Unit,
    own: &Bodies,
    mutated: &Bodies,
    rounds: u32,
    watched: Option<NodeId>,
) -> Option<(Goals, Watched)> {
    let (contract, body) = mutant.subject.contract().zip(mutant.subject.body())?;
    let (inputs, requires) =
        (body_of(mutant, &encoder.library, contract, body), encoder.library.contract(contract).requires);
    let obligation = Obligation { site: body.expr.id, kind: ObligationKind::Ensures };
    let (mut symbolic, mut both) =
        (Symbolic::new(encoder), Comparison { obligation, watched, value: None, calls: Vec::new() });
    let mut run = Executor::new(&mut symbolic, &inputs);
    let args = run.frame.entry.clone();
    let is_admitted = run.logic.evaluate(&mut requires.enter(args.clone()), &mut run.path, &requires.body);
    run.logic.assume(&mut run.path, is_admitted);
    let mut original = Unroller::new(mutant, Unrolling { rounds, bodies: own, bounds: None }, &mut both);
    if let Some(expected) = original.inline(&mut run, &contract.name, args.clone(), true) {
        let unrolling = Unrolling { rounds: rounds + SPARE_ROUNDS, bodies: mutated, bounds: None };
        let mut changed = Unroller::new(mutant, unrolling, &mut both);
        let outcome = changed.inline(&mut run, &contract.name, args, false);
        for (expected, actual) in expected.into_iter().zip(outcome.into_iter().flatten()) {
            let same = run.logic.encoder.terms.equal(expected, actual);
            let goal = run.logic.goal(&run.path, obligation, same);
            run.logic.out.goals.extend(goal);
        }
        run.logic.out.goals.append(&mut changed.cut_short);
    }
    Some((symbolic.finish()?, both.value))
}

/// Stands for a site among the choices, where the choice is the original's; and the other way around.
pub(super) fn of_original(site: NodeId) -> NodeId {
    NodeId(site.0 ^ (1 << 30))
}

/// A call of the original's that stood for its contract.
struct Call {
    site: Option<NodeId>,
    callee: Name,
    args: Vec<Term>,
    outcome: Vec<Term>,
}

struct Comparison {
    obligation: Obligation,
    watched: Option<NodeId>,
    value: Watched,
    calls: Vec<Call>,
}

impl Observer for &mut Comparison {
    const KEEPS_CHOICES: bool = true;

    fn after(&mut self, run: &mut TermExecutor, command: &Command, is_original: bool) {
        match command {
            Command::Assign(local, Spec { node, form: Form::Intrinsic(Intrinsic::Computed, _), .. })
                if self.watched == Some(*node) =>
            {
                (self.watched, self.value) = (None, Some((run.path.id, run.frame.get(*local))));
            }
            // To panic where the original returns is to differ.
            Command::Stop if !is_original => {
                let goal = run.logic.goal(&run.path, self.obligation, Term::FALSE);
                run.logic.out.goals.extend(goal);
            }
            Command::Call(call) if !run.logic.is_too_large() => {
                let args = call.args.iter().map(|arg| run.evaluate(arg)).collect();
                let outcome = call.contract.unknowns.iter().map(|(local, _)| run.frame.get(*local)).collect();
                let call = Call { site: call.contract.site, callee: call.callee.clone(), args, outcome };
                self.agree(run, &call);
                if let Some((site, _)) = run.logic.out.choices.last_mut().filter(|_| is_original) {
                    *site = of_original(*site);
                    self.calls.push(call);
                }
            }
            _ => {}
        }
    }
}

impl Comparison {
    /// A callee does the same for both, if it is pure or is called from the same place.
    fn agree(&self, run: &mut TermExecutor, call: &Call) {
        let effects = &run.logic.encoder.definitions.contracts[&call.callee].effects;
        let is_pure = matches!(effects, Effects::Row(row) if row.iter().all(|it| *it == Effect::Alloc));
        for earlier in self.calls.iter().filter(|it| it.callee == call.callee && (is_pure || it.site == call.site)) {
            let terms = &mut run.logic.encoder.terms;
            let [same_args, same_outcome] =
                [(&earlier.args, &call.args), (&earlier.outcome, &call.outcome)].map(|(before, now)| {
                    let pairs: Vec<Term> = before.iter().zip(now).map(|(&a, &b)| terms.equal(a, b)).collect();
                    terms.all(pairs)
                });
            let agrees = terms.implies(same_args, same_outcome);
            run.logic.assume(&mut run.path, agrees);
        }
    }
}
