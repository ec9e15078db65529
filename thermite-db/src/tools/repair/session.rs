//! One repair: each item in turn, cheapest step first, and then the check that alone can say `proved`.

use thermite_ladder::ir::Name;

use super::{
    Event, Orders, Outcome, Proposer, Repair, Repaired, Role, Step,
    acceptance::{self, Target, holds, in_words},
    bench::{Bench, Patch, Texts},
    consulting::Counsel,
    pins,
    rehearsal::Rehearsal,
};
use crate::{
    base::{
        error::Error,
        report::{FindingKind, ItemKind, ItemReport, Report, Status},
        settings::Settings,
        workers,
    },
    driver,
    queries::{
        db::{Database, Def, Inputs},
        packages, parts,
    },
};

pub(super) struct Repairer<'a> {
    pub(super) bench: Bench,
    pub(super) orders: &'a Orders,
    pub(super) counsel: Counsel<'a>,
    /// The package with all that has been accepted so far, and its report.
    pub(super) base: Texts,
    pub(super) report: Report,
    on_event: &'a mut (dyn FnMut(&Event) + Send),
    accepted: Vec<(Target, Patch)>,
    ended: Vec<Repaired>,
    /// Whether only the cascade is left to run, on the last item. The check of its result can then be the last.
    is_ending: bool,
    /// That check's report, by the digest of the text.
    last_check: Option<(String, Report)>,
    rehearsal: Option<Rehearsal>,
}

/// How the work on an item ended, before the last check.
pub(super) enum Ending {
    Found(Patch, String),
    Refuted(Box<crate::base::report::Finding>),
    Exhausted(String, Vec<String>),
}

pub(crate) fn run(
    db: &Database,
    settings: &Settings,
    orders: &Orders,
    proposer: Option<&dyn Proposer>,
    on_event: &mut (dyn FnMut(&Event) + Send),
) -> Result<Repair, Error> {
    Inputs::get(db).require_readable(db)?;
    let named = orders.items.iter().map(|name| driver::known(db, name)).collect::<Result<Vec<_>, _>>()?;
    let cancel = orders.cancel.clone();
    let mut bench = Bench::new(db, crate::queries::solver::services_until(db, move || cancel.is_cancelled()), settings);
    if proposer.is_none() {
        bench.do_without_witnesses();
        // The cascade changes only the items that it is given, so nothing else can be lowered but what depends on those.
        bench.scope = driver::with_dependents(&[db], named.clone());
    }
    let rehearsal =
        (proposer.is_none() && !named.is_empty()).then(|| Rehearsal::start(&bench, named.clone())).flatten();
    let (original, report) = (bench.texts(), bench.check());
    let counsel = Counsel::new(proposer);
    let mut repair = Repair {
        findings: Vec::new(),
        items: Vec::new(),
        rewrites: Vec::new(),
        passed: false,
        cancelled: false,
        proposer: proposer.map(|proposer| proposer.name(Role::Prover)),
        scripted: proposer.is_some_and(Proposer::is_scripted),
        requests: 0,
        tokens: 0,
        drafted: None,
        undrafted: None,
    };
    let report = match report {
        Err(Error::Cancelled) if orders.cancel.is_cancelled() => return Ok(Repair { cancelled: true, ..repair }),
        report => report?,
    };
    repair.findings =
        report.findings.iter().filter(|it| it.kind != FindingKind::Policy && orders.task.is_none()).cloned().collect();
    let (base, accepted, ended) = (original.clone(), Vec::new(), Vec::new());
    let (is_ending, last_check) = (false, None);
    let mut session =
        Repairer { bench, orders, counsel, base, report, on_event, accepted, ended, is_ending, last_check, rehearsal };
    match workers::run(|| session.work(named, &mut repair)) {
        Ok(()) if repair.items.iter().any(|item| item.outcome == Outcome::Proved) => {
            repair.rewrites = session.bench.rewrites_of(&original);
        }
        Ok(()) => {}
        Err(Error::Cancelled) if orders.cancel.is_cancelled() => {
            (repair.items, repair.cancelled) = (session.abandon(), true)
        }
        Err(error) => return Err(error),
    }
    (repair.requests, repair.tokens) = (session.counsel.requests, session.counsel.tokens);
    Ok(repair)
}

impl Repairer<'_> {
    pub(super) fn log(&mut self, item: &str, step: Step) {
        (self.on_event)(&Event { item: item.into(), step });
    }

    /// Unwinds if the work is cancelled.
    pub(super) fn checkpoint(&self) {
        self.bench.db.checkpoint();
    }

    fn work(&mut self, mut names: Vec<Name>, repair: &mut Repair) -> Result<(), Error> {
        let before = self.report.clone();
        if let Some(task) = &self.orders.task {
            match self.draft(task)? {
                Ok((code, drafted)) => (repair.drafted, names) = (Some(code), drafted),
                Err(why) => {
                    repair.undrafted = Some(why);
                    return Ok(());
                }
            }
        }
        let start = self.base.clone();
        let is_wanted = |item: &&ItemReport| match &names[..] {
            [] => {
                packages::is_own(&item.item)
                    && !holds(item)
                    && !(item.status == Status::Certified && (item.slag || item.boundary))
            }
            names => names.iter().any(|name| *name == item.item),
        };
        let mut items: Vec<ItemReport> = self.report.items.iter().filter(is_wanted).cloned().collect();
        // What others need comes first, since its repair may unblock them.
        items.sort_by_key(|item| {
            (item.status == Status::Blocked, item.kind == ItemKind::Fn, item.kind == ItemKind::Lemma)
        });
        self.ended = items.iter().map(cancelled).collect();
        if repair.proposer.is_none() && names.is_empty() && !items.is_empty() {
            self.rehearsal = Rehearsal::start(&self.bench, items.iter().map(|it| Name::new(&it.item)).collect());
        }
        for (position, item) in items.iter().enumerate() {
            self.is_ending = position + 1 == items.len() && repair.proposer.is_none();
            self.attend(position, item)?;
        }
        repair.passed = self.confirm(&start, &before)?;
        repair.items = self.ended.clone();
        Ok(())
    }

    fn attend(&mut self, position: usize, item: &ItemReport) -> Result<(), Error> {
        self.checkpoint();
        self.bench.restore(&self.base);
        self.log(&item.item, Step::Started { status: item.status, level: item.level });
        self.counsel.start_item();
        let name = Name::new(&item.item);
        let mut target = Target { named: self.named_by(&name).into_iter().collect(), name };
        match self.seek(&mut target)? {
            Ending::Found(patch, how) => {
                if !self.is_ending {
                    self.bench.lay(&self.base, &target.name, &patch);
                    (self.base, self.report) = (self.bench.texts(), self.bench.check()?);
                }
                self.ended[position].reason = how;
                self.accepted.push((target, patch));
            }
            Ending::Refuted(finding) => {
                let reason = format!("it fails on a real input: {}", finding.message);
                self.ended[position].counterexample = Some(*finding);
                self.end(position, Outcome::Refuted, reason);
            }
            Ending::Exhausted(reason, advice) => {
                self.ended[position].advice = advice;
                self.end(position, Outcome::Exhausted, reason);
            }
        }
        Ok(())
    }

    fn seek(&mut self, target: &mut Target) -> Result<Ending, Error> {
        let name = &target.name.clone();
        let exhausted = |reason: String| Ok(Ending::Exhausted(reason, Vec::new()));
        let item = self.report.item(name).expect("a target is in the report").clone();
        if holds(&item) {
            return Ok(Ending::Found(Patch::new(), "it needs no change".into()));
        }
        if !packages::is_own(name) {
            return exhausted("it belongs to a dependency; repair it in its own package".into());
        }
        if item.slag || item.boundary {
            return exhausted("it is trusted on purpose, and only its author may change that".into());
        }
        let start = self.with_missing_clauses(name);
        target.named.extend(self.named_by(name));
        let item = if start.is_empty() { item } else { self.bench.check()?.item(name).map_or(item, Clone::clone) };
        let source = self.bench.source(name);
        if let Some(why) = beyond_repair(&item, &source) {
            return exhausted(why);
        }
        let attempt = self.cascade(target, &self.base.clone(), start.clone())?;
        if attempt.why.is_none() {
            return Ok(Ending::Found(attempt.patch, "by the cascade".into()));
        }
        if let Some(why) = attempt.report.item(name).and_then(|it| beyond_repair(it, &source)) {
            return exhausted(why);
        }
        self.bench.lay(&self.base, name, &start);
        if let Some(finding) = self.challenge(name) {
            return Ok(Ending::Refuted(finding));
        }
        let first = || Some(attempt.report.item(name)?.findings.first()?.message.clone());
        let left = attempt.left.clone().or_else(first).map(|message| format!("; what is left: {message}"));
        let advice = self.advice(target, &start)?;
        Ok(match self.consult(target, &start, &attempt.lessons)? {
            Ok(patch) => Ending::Found(patch, "from a proposal".into()),
            Err(why) if self.counsel.requests == 0 => Ending::Exhausted(why + &left.unwrap_or_default(), advice),
            Err(why) => Ending::Exhausted(why, advice),
        })
    }

    /// The skeptic.
    pub(super) fn challenge(&mut self, name: &Name) -> Option<Box<crate::base::report::Finding>> {
        let counterexample = self.bench.counterexample(name).map(Box::new);
        self.log(name, Step::Challenged { counterexample: counterexample.clone() });
        counterexample
    }

    fn named_by(&self, name: &Name) -> Vec<Name> {
        parts::dependencies(&self.bench.db, Def::of(&self.bench.db, name))
    }

    fn new_in(&self, target: &Target, patch: &Patch) -> Vec<Name> {
        patch.keys().filter(|name| **name != target.name).cloned().collect()
    }

    /// Why the package on the bench, which has this patch, is not accepted.
    pub(super) fn objection(&self, report: &Report, target: &Target, patch: &Patch) -> Option<String> {
        let shortfall =
            acceptance::shortfall(report, target, &self.named_by(&target.name), &self.new_in(target, patch));
        shortfall.or_else(|| acceptance::regression(&self.report, report))
    }

    /// Checks the package with a patch on what has been accepted.
    pub(super) fn judge(
        &mut self,
        target: &Target,
        patch: &Patch,
        is_promising: bool,
    ) -> Result<(Report, Option<String>), Error> {
        self.bench.lay(&self.base, &target.name, patch);
        let (digest, uncached) = (self.bench.digest(), self.is_ending && is_promising);
        let report = if uncached { self.check_afresh()? } else { self.bench.check()? };
        self.last_check = uncached.then(|| (digest.clone(), report.clone()));
        let why = self.objection(&report, target, patch);
        let (holds, passed) = (holding(&report, patch.keys()), why.is_none());
        self.log(&target.name, Step::Checked { digest, uncached, passed, holds, why: why.clone() });
        Ok((report, why))
    }

    /// The whole package as it is on the bench.
    fn check_afresh(&mut self) -> Result<Report, Error> {
        self.bench.uncached(self.bench.db.services.clone(), self.rehearsal.take().map(Rehearsal::end)).check()
    }

    /// Checks all that was accepted once more, from nothing, and drops what does not stand. Says if the package passes.
    fn confirm(&mut self, start: &Texts, before: &Report) -> Result<bool, Error> {
        while !self.accepted.is_empty() {
            self.bench.restore(start);
            for (target, patch) in &self.accepted {
                self.bench.lay(&self.bench.texts(), &target.name, patch);
            }
            let digest = self.bench.digest();
            let report = match self.last_check.take() {
                Some((checked, report)) if checked == digest => report,
                _ => self.check_afresh()?,
            };
            let of_each = |(target, patch): &(Target, Patch)| {
                acceptance::shortfall(&report, target, &self.named_by(&target.name), &self.new_in(target, patch))
            };
            let fault = self.accepted.iter().enumerate().find_map(|(at, each)| Some((at, of_each(each)?)));
            let fault = fault.or_else(|| Some((self.accepted.len() - 1, acceptance::regression(before, &report)?)));
            let names = self.accepted.iter().flat_map(|(target, patch)| [&target.name].into_iter().chain(patch.keys()));
            let (holds, why) = (holding(&report, names), fault.as_ref().map(|(_, why)| why.clone()));
            let passed = why.is_none();
            self.log("", Step::Checked { digest: digest.clone(), uncached: true, passed, holds: holds.clone(), why });
            let Some((at, why)) = fault else {
                holds.iter().for_each(|name| self.log(name, Step::Verified { digest: digest.clone() }));
                for (target, _) in std::mem::take(&mut self.accepted) {
                    let position = self.position_of(&target.name);
                    let item = report.item(&target.name).expect("it holds");
                    (self.ended[position].level, self.ended[position].via) = (item.level, item.via.clone());
                    self.end(position, Outcome::Proved, self.ended[position].reason.clone());
                }
                return Ok(report.passed);
            };
            let (target, _) = self.accepted.remove(at);
            self.end(self.position_of(&target.name), Outcome::Exhausted, format!("the last check disagreed: {why}"));
        }
        self.bench.restore(start);
        self.bench.scope.clear();
        Ok(self.orders.task.is_none() && before.passed && self.bench.check()?.passed)
    }

    fn position_of(&self, name: &Name) -> usize {
        self.ended.iter().position(|item| item.item == *name).expect("each target has an entry")
    }

    fn end(&mut self, position: usize, outcome: Outcome, reason: String) {
        (self.ended[position].outcome, self.ended[position].reason) = (outcome, reason.clone());
        self.log(&self.ended[position].item.clone(), Step::Ended { outcome, reason });
    }

    /// What was found but not confirmed is dropped too.
    fn abandon(&mut self) -> Vec<Repaired> {
        for position in 0..self.ended.len() {
            if self.ended[position].outcome == Outcome::Cancelled {
                self.end(position, Outcome::Cancelled, "the work was cancelled".into());
            }
        }
        self.ended.clone()
    }
}

fn holding<'n>(report: &Report, names: impl Iterator<Item = &'n Name>) -> Vec<String> {
    let distinct: indexmap::IndexSet<&Name> = names.collect();
    distinct.into_iter().filter(|name| report.item(name).is_some_and(holds)).map(Name::to_string).collect()
}

fn cancelled(item: &ItemReport) -> Repaired {
    Repaired {
        item: item.item.clone(),
        outcome: Outcome::Cancelled,
        previous_status: item.status,
        previous_level: item.level,
        level: item.level,
        via: Vec::new(),
        reason: String::new(),
        counterexample: None,
        advice: Vec::new(),
    }
}

/// Why no annotation can help an item.
fn beyond_repair(item: &ItemReport, source: &str) -> Option<String> {
    match item.status {
        Status::Error | Status::Blocked | Status::Rejected => Some(format!("no proof can mend it: {}", in_words(item))),
        Status::Open if pins::has_pinned_hole(source) => {
            Some("its contract has a hole, which only its author may fill".into())
        }
        _ if !matches!(item.kind, ItemKind::Fn | ItemKind::Lemma | ItemKind::SpecFn) => Some(in_words(item)),
        Status::Open | Status::Failed | Status::Degraded | Status::Certified => None,
    }
}
