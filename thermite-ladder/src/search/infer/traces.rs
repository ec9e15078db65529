//! The states in which real runs reach the heads of loops, and states near them that none does.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::{build, filtering::MIN_SUPPORT, inputs, loop_traces::LoopTraces};
use crate::{
    interp::{
        self, Head, Trial, World,
        sample::{Sampler, digest},
    },
    ir::{Expr, ExprKind, LocalId, NodeId, Ty, Unit, Value},
};

/// How hard to look.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub(super) inputs: usize,
    pub(super) states: usize,
}

const RUN_STEPS: u64 = 6_000;
/// For a call in `ens`. A guess gets several times as many, since it may hold two calls, and on larger arguments.
const SPEC_STEPS: u64 = 2_000;
const STEPS_PER_PART: u64 = 60;
/// Of one run, this many heads of a loop are kept from its start and from its end.
const ENDS: (usize, usize) = (7, 3);
/// Larger inputs are run only if no smaller ones are admitted.
const SMALL: u64 = 120;
/// Inputs are bent to `req` once fewer than one in so many make a round.
const PATIENCE: usize = 12;
/// Each guess that is not cheap is evaluated in them all.
const MAX_PERTURBED: usize = 96;

/// For each site, in the order met. `known` are admitted inputs that seeded ones may not find.
pub(super) fn heads(
    unit: &Unit,
    world: World,
    sites: &[NodeId],
    known: Vec<Trial>,
    effort: (Reach, u64),
) -> Vec<Vec<Head>> {
    // A state in which the contract's spec fns are too long to run would veto every guess that calls one.
    let (contract, has_skipped) = (unit.subject.contract().expect("only a fn has loops"), Cell::new(false));
    let is_of_arguments = |term: &Expr| build::free_locals(term).iter().all(|local| *local < contract.result());
    let calls = contract.ensures.iter().flat_map(|clause| build::parts(&clause.expr));
    let calls: Vec<&Expr> =
        calls.filter(|it| matches!(it.kind, ExprKind::SpecCall(..)) && is_of_arguments(it)).collect();
    let is_cheap = |args: &[Value]| {
        let head = Head::of_entry(args);
        let world = World { steps: SPEC_STEPS, ..world };
        let is_cheap = calls.iter().all(|call| world.evaluate(&contract.locals, &head, None, call).1 < SPEC_STEPS);
        has_skipped.set(has_skipped.get() || !is_cheap);
        is_cheap
    };
    let cheap = heads_of_some(unit, world, sites, known.clone(), effort, &is_cheap);
    let are_enough = |heads: &Vec<Head>| heads.iter().filter(|head| head.round > 0).count() >= MIN_SUPPORT;
    if has_skipped.get() && !cheap.iter().all(are_enough) {
        heads_of_some(unit, world, sites, known, effort, &|_| true)
    } else {
        cheap
    }
}

fn heads_of_some(
    unit: &Unit,
    world: World,
    sites: &[NodeId],
    known: Vec<Trial>,
    (reach, seed): (Reach, u64),
    is_wanted: &dyn Fn(&[Value]) -> bool,
) -> Vec<Vec<Head>> {
    let types: Vec<Ty> = unit.subject.params().iter().map(|param| param.ty.clone()).collect();
    let mut sampler = Sampler::new(world.definitions, seed);
    unit.subject.roots().into_iter().for_each(|root| sampler.learn_literals(root));
    let size = |args: &[Value]| args.iter().map(|arg| arg.size(u64::MAX)).sum::<u64>();
    let largest = known.iter().map(|trial| 2 * size(&trial.args)).min().unwrap_or(0).max(SMALL);
    let (mut known, mut seen, mut useful) = (known.into_iter(), FxHashSet::default(), Vec::<Vec<Value>>::new());
    let mut found = vec![Vec::new(); sites.len()];
    let (mut steps_left, mut by_chance) = (RUN_STEPS * reach.inputs as u64 / 4, 0);
    for attempt in 0..reach.inputs {
        sampler.set_usual_length([4, 7][attempt % 2]);
        // Where `req` is narrow, a step from an admitted input is likelier to be admitted.
        let model = (!useful.is_empty() && attempt % 3 == 2).then(|| &useful[sampler.late_index(useful.len())]);
        let is_bent = model.is_none() && attempt % 4 > 0 && attempt > PATIENCE * by_chance;
        let is_by_chance = model.is_none() && !is_bent;
        let args = known.next().map(|trial| trial.args).or_else(|| {
            let mut args = match model {
                Some(model) => sampler.near(model, &types),
                None => sampler.values(&types),
            }?;
            if is_bent {
                inputs::conform(world, unit.subject.contract()?, &mut sampler, &mut args);
            }
            Some(args)
        });
        let Some(args) = args.filter(|args| size(args) <= largest && seen.insert(digest(args)) && is_wanted(args))
        else {
            continue;
        };
        let world = World { steps: RUN_STEPS + STEPS_PER_PART * size(&args), ..world };
        let run = interp::watch_loops(unit, world, &Trial { args: args.clone(), choices: Vec::new() });
        if run.heads.iter().any(|head| head.round > 0) {
            useful.push(args);
            by_chance += usize::from(is_by_chance);
        }
        for (site, found) in sites.iter().zip(&mut found) {
            keep(run.heads.iter().filter(|head| head.site == *site).collect(), found, reach.states);
        }
        steps_left = steps_left.saturating_sub(run.steps);
        if steps_left == 0 || found.iter().all(|heads| heads.len() >= reach.states) {
            break;
        }
    }
    found
}

fn keep(of_a_run: Vec<&Head>, found: &mut Vec<Head>, enough: usize) {
    // Runs in which a loop makes no round are the commonest, and say the least.
    let is_idle = of_a_run.iter().all(|head| head.round == 0);
    if found.len() < if is_idle { enough / 3 } else { enough } {
        // What follows a gap must not seem to be the next round.
        let resumes = of_a_run.len().saturating_sub(ENDS.1);
        let seems_next =
            |at: usize| at == resumes && at > ENDS.0 && of_a_run[at].round == of_a_run[ENDS.0 - 1].round + 1;
        let is_kept = |(at, _): &(usize, &&Head)| *at < ENDS.0 || (*at >= resumes && !seems_next(*at));
        found.extend(of_a_run.iter().enumerate().filter(is_kept).map(|(_, head)| Head::clone(head)));
    }
}

/// States that differ from real ones in one local, or in one entry value. A guess that none of them refutes says
/// nothing, and one that only those refute which refute another says no more than that.
pub(super) fn perturbed(loop_traces: &LoopTraces, unit: &Unit, seed: u64) -> Vec<Head> {
    let (heads, world) = (&loop_traces.heads, loop_traces.world);
    let params = (0..unit.subject.params().len() as u32).map(LocalId);
    let written = loop_traces.outline.written.keys().copied();
    let changeable: Vec<LocalId> = written.clone().chain(written).chain(params).collect();
    let (locals, params) = (unit.subject.locals(), unit.subject.params());
    let (mut sampler, mut random) = (Sampler::new(world.definitions, seed), fastrand::Rng::with_seed(seed));
    let mut perturb = |_| {
        let mut head = random.choice(heads)?.clone();
        let local = random.choice(&changeable)?.index();
        let is_entry = params.get(local).is_some_and(|param| !param.mutable || random.u8(..3) == 0);
        let old = if is_entry { head.entry[local].clone() } else { head.values[local].clone()? };
        let new = sampler.near(std::slice::from_ref(&old), &[locals[local].ty.clone()])?.pop()?;
        let keeps_length = !matches!((&old, &new), (Value::Seq(old), Value::Seq(new)) if old.len() != new.len());
        let may_grow = !is_entry && !matches!(locals[local].ty.peeled(), Ty::Slice(_) | Ty::Array(..));
        (new != old && (keeps_length || may_grow)).then_some(())?;
        if is_entry {
            head.entry[local] = new.clone();
            world.admits(unit.subject.contract()?, &head.entry).then_some(())?;
        }
        if !is_entry || !params[local].mutable {
            head.values[local] = Some(new);
        }
        Some(head)
    };
    (0..3 * heads.len()).filter_map(&mut perturb).take(heads.len().min(MAX_PERTURBED)).collect()
}
