//! Proof by decomposition: a plan of lemmas, each tried by the skeptic and then proved beside its siblings.

use indexmap::IndexMap;
use thermite_ladder::ir::Name;

use super::{
    Role,
    acceptance::{Target, holds, in_words},
    bench::Patch,
    dialogue::{Setback, merged},
    prompts,
    session::Repairer,
};
use crate::base::{error::Error, report::Report};

const PLANS: usize = 2;
/// How often each lemma's proof is asked for, before it is split in its turn.
const ROUNDS: usize = 2;
const MAX_DEPTH: usize = 2;

impl Repairer<'_> {
    pub(super) fn decompose(
        &mut self,
        target: &Target,
        start: &Patch,
        setbacks: &mut Vec<Setback>,
    ) -> Result<Option<Patch>, Error> {
        let Some(patch) = self.split(target, start, &target.name, 1, setbacks)? else { return Ok(None) };
        let (_, why) = self.judge(target, &patch, false)?;
        setbacks.extend(why.clone().map(|why| Setback::unchecked("", why, String::new())));
        Ok(why.is_none().then_some(patch))
    }

    /// `ground` with a proof of `goal` by new lemmas, and with theirs.
    fn split(
        &mut self,
        target: &Target,
        ground: &Patch,
        goal: &Name,
        depth: usize,
        setbacks: &mut Vec<Setback>,
    ) -> Result<Option<Patch>, Error> {
        for _ in 0..PLANS {
            self.bench.lay(&self.base, &target.name, ground);
            let (texts, brief) = (self.bench.texts(), prompts::brief(&self.bench, goal, &[])?);
            let Some(reply) = self.ask(Role::Planner, goal, prompts::plan(&brief, goal, setbacks)) else { continue };
            let plan = match self.screen(&texts, goal, &reply) {
                Ok(plan) => plan,
                Err(setback) => {
                    setbacks.push(setback);
                    continue;
                }
            };
            let patch = merged(ground, plan.clone());
            let (report, _) = self.judge(target, &patch, false)?;
            let details = prompts::findings(&report, plan.keys());
            // No lemma is worth a proof unless the goal follows from their statements.
            let why = match report.item(goal).filter(|item| !holds(item)) {
                Some(item) => format!("even with the lemmas, {}", in_words(item)),
                None => match self.prove_all(target, patch, unproved(&report, plan.keys()), depth)? {
                    Ok(patch) => return Ok(Some(patch)),
                    Err(lemma) => format!("no proof of `{lemma}` was found"),
                },
            };
            setbacks.push(Setback { reply, why, details, findings: None });
        }
        Ok(None)
    }

    /// The patch with proofs of all the lemmas, or one that has none.
    fn prove_all(
        &mut self,
        target: &Target,
        mut patch: Patch,
        lemmas: Vec<Name>,
        depth: usize,
    ) -> Result<Result<Patch, Name>, Error> {
        let mut open: IndexMap<Name, Vec<Setback>> = lemmas.into_iter().map(|lemma| (lemma, Vec::new())).collect();
        for _ in 0..ROUNDS {
            patch = self.round(target, patch, &mut open)?;
        }
        for (lemma, mut setbacks) in open {
            let split =
                if depth < MAX_DEPTH { self.split(target, &patch, &lemma, depth + 1, &mut setbacks)? } else { None };
            let Some(with_proof) = split else { return Ok(Err(lemma)) };
            patch = with_proof;
        }
        Ok(Ok(patch))
    }

    /// Asks for a proof of each open lemma at once, checks them in one batch, and keeps those that hold.
    fn round(
        &mut self,
        target: &Target,
        patch: Patch,
        open: &mut IndexMap<Name, Vec<Setback>>,
    ) -> Result<Patch, Error> {
        self.bench.lay(&self.base, &target.name, &patch);
        let mut questions = Vec::new();
        for (lemma, setbacks) in open.iter() {
            questions
                .push((lemma.as_str(), prompts::retry(&prompts::brief(&self.bench, lemma, &[])?, lemma, setbacks, "")));
        }
        let replies = self.ask_all(Role::Prover, &questions);
        let (mut batch, mut proposed) = (patch.clone(), Vec::new());
        for ((lemma, setbacks), reply) in open.iter_mut().zip(replies) {
            let Some(reply) = reply else { continue };
            self.bench.lay(&self.base, &target.name, &batch);
            match self.screen(&self.bench.texts(), lemma, &reply) {
                Ok(own) => {
                    batch = merged(&batch, own.clone());
                    proposed.push((lemma.clone(), reply, own));
                }
                Err(setback) => setbacks.push(setback),
            }
        }
        if proposed.is_empty() {
            return Ok(patch);
        }
        let (mut kept, (report, _)) = (patch, self.judge(target, &batch, false)?);
        for (lemma, reply, own) in proposed {
            match unproved(&report, own.keys().chain([&lemma])).first().and_then(|name| report.item(name)) {
                Some(item) => {
                    let details = prompts::findings(&report, own.keys());
                    open[&lemma].push(Setback { reply, why: in_words(item), details, findings: None });
                }
                None => {
                    kept = merged(&kept, own);
                    open.shift_remove(&lemma);
                }
            }
        }
        Ok(kept)
    }
}

fn unproved<'n>(report: &Report, names: impl Iterator<Item = &'n Name>) -> Vec<Name> {
    names.filter(|name| !report.item(name).is_some_and(holds)).cloned().collect()
}
