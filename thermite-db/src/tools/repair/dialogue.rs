//! Asking for a whole proof: first attempts side by side, then retries under a critic, then lemmas.

use thermite_ladder::ir::Name;

use super::{
    Role, Step,
    acceptance::Target,
    bench::{Patch, Texts},
    pins,
    prompts::{self, Triage},
    session::Repairer,
};
use crate::{
    base::{
        error::Error,
        report::{ItemKind, Status},
    },
    queries::{
        db::Def,
        items::{declaration, kind_of},
    },
    semantics::lower::DefKind,
};

const RETRIES: usize = 3;

/// A proposal that was not accepted, with what to tell its author.
#[derive(Clone)]
pub(super) struct Setback {
    pub(super) reply: String,
    /// In a sentence.
    pub(super) why: String,
    pub(super) details: String,
    /// How many findings it left; absent if it was not even checked.
    pub(super) findings: Option<usize>,
}

impl Setback {
    pub(super) fn unchecked(reply: &str, why: String, details: String) -> Setback {
        Setback { reply: reply.into(), why, details, findings: None }
    }
}

impl Repairer<'_> {
    /// A patch that is accepted, or why there is none. `start` is the item with the clauses that it must have.
    pub(super) fn consult(
        &mut self,
        target: &Target,
        start: &Patch,
        lessons: &[String],
    ) -> Result<Result<Patch, String>, Error> {
        let name = &target.name;
        if let Some(why) = &self.counsel.closed {
            return Ok(Err(format!("the cascade found no proof, and {why}")));
        }
        self.bench.lay(&self.base, name, start);
        let (ground, brief) = (self.bench.texts(), prompts::brief(&self.bench, name, lessons)?);
        let firsts = 0..self.orders.parallel.clamp(1, self.orders.max_attempts.max(1));
        let mut questions: Vec<_> = firsts.map(|nth| (name.as_str(), prompts::first(&brief, name, nth))).collect();
        let mut setbacks: Vec<Setback> = Vec::new();
        for retry in 0..=RETRIES {
            let mut latest = Vec::new();
            for reply in self.ask_all(Role::Prover, &questions).into_iter().flatten() {
                match self.weigh(target, &ground, start, &reply)? {
                    Ok(patch) => return Ok(Ok(patch)),
                    Err(setback) => latest.push(setback),
                }
            }
            setbacks.extend(latest.into_iter().min_by_key(|setback| setback.findings.unwrap_or(usize::MAX)));
            let advice = setbacks.last().filter(|_| retry < RETRIES).map(|last| prompts::triage(&brief, last));
            let advice = advice.and_then(|prompt| self.ask_critic(name, prompt)).unwrap_or_default();
            match Triage::of(&advice) {
                Triage::Retry => questions = vec![(name, prompts::retry(&brief, name, &setbacks, &advice))],
                Triage::Decompose => break,
                Triage::GiveUp => return Ok(Err("the critic advised giving up".into())),
            }
        }
        let found = self.decompose(target, start, &mut setbacks)?;
        let why = self.counsel.closed.clone().unwrap_or_else(|| "no proposal was accepted".into());
        let last = setbacks.last().map_or(String::new(), |setback| format!("; of the last, {}", setback.why));
        Ok(found.ok_or(why + &last))
    }

    fn weigh(
        &mut self,
        target: &Target,
        ground: &Texts,
        start: &Patch,
        reply: &str,
    ) -> Result<Result<Patch, Setback>, Error> {
        let patch = match self.screen(ground, &target.name, reply) {
            Ok(patch) => merged(start, patch),
            Err(setback) => return Ok(Err(setback)),
        };
        let (report, Some(why)) = self.judge(target, &patch, false)? else { return Ok(Ok(patch)) };
        let details = prompts::findings(&report, patch.keys());
        // Code that is right may lack only what the cascade can find.
        let item = report.item(&target.name).filter(|item| item.kind == ItemKind::Fn && item.status >= Status::Failed);
        if item.is_some_and(|item| !super::acceptance::holds(item)) && self.bench.counterexample(&target.name).is_none()
        {
            let attempt = self.cascade(target, &self.base.clone(), patch.clone())?;
            if attempt.why.is_none() {
                return Ok(Ok(attempt.patch));
            }
        }
        let findings = patch.keys().filter_map(|name| report.item(name)).map(|item| item.findings.len()).sum();
        Ok(Err(Setback { reply: reply.into(), why, details, findings: Some(findings) }))
    }

    /// All that comes before any proof: the pins, and the skeptic for each new lemma.
    pub(super) fn screen(&mut self, ground: &Texts, subject: &Name, reply: &str) -> Result<Patch, Setback> {
        let patch = pins::admit(&mut self.bench, ground, subject, reply).map_err(|why| {
            let why = format!("the proposal {why}");
            self.log(subject, Step::Refused { why: why.clone() });
            Setback::unchecked(reply, why, String::new())
        })?;
        self.bench.lay(ground, subject, &patch);
        let mut refuted = Vec::new();
        for lemma in patch.keys().filter(|name| *name != subject) {
            if kind_of(&self.bench.db, Def::of(&self.bench.db, lemma)) == Some(DefKind::Lemma) {
                let statement = declaration(&self.bench.db, lemma);
                self.log(lemma, Step::Conjectured { parent: subject.to_string(), statement });
                refuted.extend(self.challenge(lemma).map(|finding| (lemma, finding)));
            }
        }
        let Some((first, _)) = refuted.first() else { return Ok(patch) };
        let details = refuted.iter().map(|(_, finding)| prompts::finding(finding)).collect();
        Err(Setback::unchecked(reply, format!("the lemma `{first}` is false"), details))
    }
}

pub(super) fn merged(earlier: &Patch, later: Patch) -> Patch {
    earlier.clone().into_iter().chain(later).collect()
}
