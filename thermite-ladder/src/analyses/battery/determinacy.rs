//! Whether `req` and `ens` allow two outcomes for one input.
//!
//! The search only proposes. A second outcome counts once the interpreter has found that `req` holds, that `ens` allows
//! both, and that no `same` makes them one.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    PROOF_THRIFT, SEARCH_THRIFT,
    pool::{Pool, Sample},
    sameness, trivial,
};
use crate::{
    analyses::{
        examples::{inputs, named_input},
        neighbours::Neighbours,
        quality::{Determinacy, Other, SecondOutcome},
    },
    interp::{Judgement, Trial, World},
    ir::{
        Body, Contract, Effect, Expr, ExprKind, LocalId, NodeId, ObligationKind, Stmt, Ty, Unit, Value,
        builtin::Builtin, own_body,
    },
    print::show,
    search::{
        unroll::{Unrolling, unroll},
        variant::{build, made_up, question::Question, truth},
        witness::{CounterexampleSearch, Oracle, SIZES, Size, minimize},
    },
    verify::{
        attempts::{Effort, Session},
        encode::Encoder,
        questions::{ensures_hold, goals_among, holds},
        symbolic::Goal,
    },
};

/// How many outcomes are put to `ens` in all, and at least for each input.
const JUDGED: usize = 1_600;
const JUDGED_OF_AN_INPUT: usize = 24;
/// Fewer are judged if they take more steps than this on average.
const STEPS_PER_OUTCOME: u64 = 600;
const STEPS: u64 = 40_000;
const SHRINKING_TRIES: u32 = 48;
/// How far a body is unrolled in search of a `panic`.
const ROUNDS: u32 = 3;
const RUNAWAYS_TRIED: usize = 2;

/// An input, and two outcomes that the contract allows there.
pub(super) struct Pair {
    pub(super) args: Vec<Value>,
    pub(super) outcomes: [Vec<Value>; 2],
}

/// `unit` has the body with its invariants, and the pool the body without.
pub(super) fn check(unit: &Unit, pool: &mut Pool, session: &Session) -> Determinacy {
    if let Some((args, other)) = stopping_input(unit, pool, session) {
        let input = named_input(pool.contract, &unit.definitions, &args);
        return Determinacy::Refuted(Box::new(SecondOutcome { input, first: Vec::new(), other, trivial: None }));
    }
    // A proof comes first, since most contracts have one at a glance, and then no search could succeed.
    let question = two_calls(unit, pool.contract);
    if question.as_ref().is_some_and(|question| is_proved(question, session)) {
        return Determinacy::Proved;
    }
    let solved = || session.thriftily(SEARCH_THRIFT, |session| by_solver(question.as_ref()?, pool, session));
    let Some(pair) = by_changes(pool).or_else(solved) else {
        return Determinacy::Unrefuted;
    };
    let pair = smallest(pool, pair);
    pool.slack.extend(pair.outcomes.iter().map(|outcome| (pair.args.clone(), outcome.clone())));
    let slots = pool
        .contract
        .outcome_names()
        .zip(pool.contract.outcome_types())
        .zip(pair.outcomes[0].iter().zip(&pair.outcomes[1]));
    let shown = |name: &String, value, ty| (name.clone(), show(value, ty, &unit.definitions));
    let (first, second) = slots
        .filter(|(_, (a, b))| a != b)
        .map(|((name, ty), (a, b))| (shown(&name, a, ty), shown(&name, b, ty)))
        .unzip();
    let (input, trivial) = (
        named_input(pool.contract, &unit.definitions, &pair.args),
        trivial::implementation(unit, pool, &pair, session),
    );
    Determinacy::Refuted(Box::new(SecondOutcome { input, first, other: Other::Outcome(second), trivial }))
}

/// A fn that calls the subject twice on one input, and asserts that the outcomes count as one.
fn two_calls(unit: &Unit, contract: &Contract) -> Option<Unit> {
    let (mut question, args) = Question::about(&unit.definitions, contract);
    let [a, b] = [(); 2].map(|()| question.call(contract, &Vec::from_iter(&args)));
    let claim = sameness::formula(&mut question, contract, [&a, &b])?;
    question.assert(claim);
    Some(question.unit())
}

fn is_proved(question: &Unit, session: &Session) -> bool {
    session.thriftily(PROOF_THRIFT, |it| holds(question, it, Effort::Glance, &|it| it.kind == ObligationKind::Assert))
}

fn world<'p>(pool: &'p Pool, sample: &Sample) -> World<'p> {
    pool.world(STEPS.max(8 * sample.steps))
}

/// An allowed outcome near a real one, among at most about `most` of them.
fn near(pool: &Pool, neighbours: &mut Neighbours, sample: &Sample, (most, turn): (usize, usize)) -> Option<Pair> {
    let (Sample { trial: Trial { args, .. }, outcome, .. }, world) = (sample, world(pool, sample));
    let others = neighbours.of_outcome(pool.contract, args, outcome);
    let stride = others.len().div_ceil(most).max(1);
    let mut spent = 0;
    for other in others.into_iter().skip(turn % stride).step_by(stride) {
        if spent > most as u64 * STEPS_PER_OUTCOME {
            break;
        }
        let (judgement, steps) = world.judge_outcome_at_a_cost(pool.contract, args, &other);
        spent += steps;
        match judgement {
            Judgement::Allowed if sameness::differ(world, pool.contract, args, [outcome, &other]) => {
                let is_allowed = world.judge_outcome(pool.contract, args, outcome) == Judgement::Allowed;
                return is_allowed.then(|| Pair { args: args.clone(), outcomes: [outcome.clone(), other] });
            }
            // The next would be no easier to confirm.
            Judgement::Unknown => return None,
            Judgement::Allowed | Judgement::Refused | Judgement::Unspecified | Judgement::Impossible => {}
        }
    }
    None
}

fn by_changes(pool: &Pool) -> Option<Pair> {
    let mut neighbours = Neighbours::new(&pool.unit.definitions, pool.seed);
    let most = JUDGED_OF_AN_INPUT.max(JUDGED / pool.samples.len().max(1));
    let usual =
        pool.samples.iter().enumerate().find_map(|(turn, sample)| near(pool, &mut neighbours, sample, (most, turn)));
    // A contract may speak of only so many elements.
    usual.or_else(|| {
        let long = inputs::long(pool.unit, pool.contract, &pool.samples.first()?.trial.args);
        let mut samples =
            long.into_iter().filter_map(|args| pool.run(&Trial { args, choices: Vec::new() }, 5 * STEPS).0);
        samples.find_map(|sample| near(pool, &mut neighbours, &sample, (JUDGED_OF_AN_INPUT, 0)))
    })
}

/// If the question is too hard for all inputs at once, it is asked of one.
fn by_solver(question: &Unit, pool: &Pool, session: &Session) -> Option<Pair> {
    let exhaustions = session.exhaustions();
    solved_for_a_pair(question, pool, session, &SIZES).or_else(|| {
        let sample = pool.samples.get(pool.samples.len() / 4).filter(|_| session.exhaustions() > exhaustions)?;
        solved_for_a_pair(
            &two_calls(question, &only_on(pool.contract, &sample.trial.args))?,
            pool,
            session,
            &SIZES[1..2],
        )
    })
}

fn only_on(contract: &Contract, args: &[Value]) -> Contract {
    let is_given = |(param, arg): (u32, &Value)| {
        let param = build::local(&contract.locals, LocalId(param));
        build::equal(&param, &build::constant(arg, &param.ty))
    };
    let requires = contract.requires.iter().cloned().chain((0..).zip(args).map(is_given)).collect();
    Contract { requires, ..contract.clone() }
}

fn solved_for_a_pair(question: &Unit, pool: &Pool, session: &Session, sizes: &[Size]) -> Option<Pair> {
    let (mut encoder, goals) = goals_among(question, &|it| it.kind == ObligationKind::Assert)?;
    let (bodies, mut found) = (own_body(question), None);
    let search = CounterexampleSearch::new(question, &question.definitions, &bodies, session);
    search.ask_for_model(
        &mut encoder,
        &goals,
        &goals.goals,
        search.thrifty_sizes().filter(|size| sizes.contains(size)),
        |trial| {
            let (args, world) = (&trial.args, pool.world(25 * STEPS));
            let real = pool.run_on(args);
            let candidates = real.outcome.iter().chain(trial.choices.iter().map(|choice| &choice.values));
            let is_allowed =
                |outcome: &&Vec<Value>| world.judge_outcome(pool.contract, args, outcome) == Judgement::Allowed;
            let mut allowed = candidates.filter(|_| real.admitted).filter(is_allowed);
            let first = allowed.next()?;
            let second = allowed.find(|other| sameness::differ(world, pool.contract, args, [first, other]))?;
            found = Some(Pair { args: args.clone(), outcomes: [first.clone(), second.clone()] });
            Some(trial.clone())
        },
    );
    found
}

/// The same fault on a smaller input, where a change to the real outcome shows it there.
fn smallest(pool: &Pool, pair: Pair) -> Pair {
    struct Shrinking<'p> {
        pool: &'p Pool<'p>,
        best: Pair,
        tries: u32,
    }
    impl Oracle for Shrinking<'_> {
        fn best(&self) -> Value {
            Value::data(0, self.best.args.clone())
        }

        fn ty(&self) -> Ty {
            Ty::Tuple(self.pool.contract.params.iter().map(|param| param.ty.clone()).collect())
        }

        fn is_spent(&self) -> bool {
            self.tries >= SHRINKING_TRIES
        }

        fn offer(&mut self, candidate: Value) -> bool {
            self.tries += 1;
            let mut neighbours = Neighbours::new(&self.pool.unit.definitions, self.pool.seed);
            let sample = self.pool.run(&Trial { args: candidate.parts().to_vec(), choices: Vec::new() }, STEPS).0;
            let smaller =
                sample.and_then(|sample| near(self.pool, &mut neighbours, &sample, (2 * JUDGED_OF_AN_INPUT, 0)));
            smaller.map(|smaller| self.best = smaller).is_some()
        }
    }
    let mut shrinking = Shrinking { pool, best: pair, tries: 0 };
    minimize(&pool.unit.definitions, &mut shrinking);
    shrinking.best
}

/// A real input on which the fn panics, or is proved never to return.
fn stopping_input(unit: &Unit, pool: &Pool, session: &Session) -> Option<(Vec<Value>, Other)> {
    let (contract, body) = unit.subject.contract().zip(unit.subject.body())?;
    if body.expr.any(|expr| matches!(expr.kind, ExprKind::Builtin(Builtin::Panic, _))) {
        let open = calls_left_open(unit, body, session);
        let recurses =
            body.expr.any(|expr| matches!(&expr.kind, ExprKind::Call(callee, _) if *callee == contract.name));
        let panics = |trial: &Trial| {
            let run = pool.replay(trial);
            // The choices of deeper levels are not recorded.
            let is_real = run.chosen.iter().all(|it| !open.contains(&it.choice.site)) && (!recurses || open.is_empty());
            run.panicked && is_real
        };
        let sampled = pool.stopped.iter().map(|args| Trial { args: args.clone(), choices: Vec::new() }).find(panics);
        if let Some(trial) = sampled.or_else(|| solved_for_a_panic(pool, session, &panics)) {
            return Some((trial.args, Other::Panic));
        }
    }
    let runaways =
        pool.stopped.iter().filter(|args| contract.effects.has(&Effect::Diverge) && pool.run_on(args).ran_away);
    let never_returns = |args: &&Vec<Value>| {
        ensures_hold(&unit.with(only_on(contract, args).ensuring(truth(false)), body.clone()), session)
    };
    runaways.take(RUNAWAYS_TRIED).find(never_returns).map(|args| (args.clone(), Other::Divergence))
}

/// A callee stands for its contract here, so a run through one is real only if that is proved to allow one outcome.
fn calls_left_open(unit: &Unit, body: &Body, session: &Session) -> BTreeSet<NodeId> {
    let (mut is_exact, mut open) = (BTreeMap::new(), BTreeSet::new());
    body.expr.walk(&mut |expr| {
        let ExprKind::Call(callee, _) = &expr.kind else { return };
        let is_exact = is_exact.entry(callee.clone()).or_insert_with(|| {
            let contract =
                unit.definitions.contracts.get(callee).filter(|it| !sameness::is_declared(it, &unit.definitions));
            unit.subject.contract().is_some_and(|own| own.name == *callee)
                || contract.and_then(|it| two_calls(unit, it)).is_some_and(|it| is_proved(&it, session))
        });
        open.extend((!*is_exact).then_some(expr.id));
    });
    open
}

fn solved_for_a_panic(pool: &Pool, session: &Session, panics: &dyn Fn(&Trial) -> bool) -> Option<Trial> {
    fn assert_unreached(expr: &mut Expr) {
        expr.each_child_mut(assert_unreached);
        if let ExprKind::Builtin(Builtin::Panic, _) = expr.kind {
            let asserted = ExprKind::Block(vec![Stmt::Assert(truth(false))], Some(Box::new(expr.clone())));
            *expr = made_up(expr.ty.clone(), asserted);
        }
    }
    let mut body = Body::clone(pool.unit.subject.body()?);
    assert_unreached(&mut body.expr);
    let unit = pool.unit.with(pool.contract.clone(), body);
    let (bodies, mut encoder) = (own_body(&unit), Encoder::new(&unit, &unit.definitions));
    let (goals, _) = unroll(&mut encoder, &unit, Unrolling { rounds: ROUNDS, bodies: &bodies, bounds: None })?;
    let wanted: Vec<Goal> =
        goals.goals.iter().copied().filter(|it| it.obligation.kind == ObligationKind::Assert).collect();
    let search = CounterexampleSearch::new(&unit, &unit.definitions, &bodies, session);
    let accept = |trial: &Trial| panics(trial).then(|| trial.clone());
    search.ask_for_model(&mut encoder, &goals, &wanted, search.thrifty_sizes(), accept)
}
