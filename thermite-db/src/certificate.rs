//! The verdict on one item. The first that applies wins: error, blocked, open, rejected by screening, failed,
//! rejected by assessment, degraded, certified.

#[cfg(feature = "lean")]
mod kernel;
mod ladder;

use rowan::TextRange;
use rustc_hash::FxHashSet;
use thermite_ladder::{
    Assurance, Proof,
    ir::{Effect, Effects, Name, NodeId, Resource, Subject, Unit, path::unqualified},
};
use thermite_syntax::{
    AstNode, Parse, SyntaxNode,
    address::{self, Address, Part},
    ast,
};

use crate::{
    base::{
        hints::Mend,
        report::{Bounds, FindingKind, Level, Status},
    },
    findings::battery::{Battery, Quality, Review},
    findings::{foreign_effects, remark::Remark},
    queries::{
        db::{Db, Def},
        items::{kind_of, lookup, name_range, parse_of},
        mentions::Role,
        parts::{self, Diagnostics},
        proof,
        unit::{self, Defect, Gathered, Need, Obstacle},
    },
    semantics::lower::{DefKind, SourceMap, Trust},
};

/// A kernel result whose obligations have no lines yet.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct KernelResult {
    pub(crate) kernel: crate::base::report::Kernel,
    pub(crate) ranges: Vec<rowan::TextRange>,
}

const MAX_REMARKS: usize = 100;

/// It holds no scope and no position in a file, so neither a callee's verdict nor a move changes it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Certificate {
    pub(crate) status: Status,
    pub(crate) trust: Trust,
    pub(crate) is_loose: bool,
    /// It counts only if the item is certified or degraded.
    assurance: Assurance,
    pub(crate) quality: Option<Quality>,
    pub(crate) kernel: Option<KernelResult>,
    pub(crate) effects: Vec<String>,
    pub(crate) timed_out: bool,
    pub(crate) remarks: Vec<Remark>,
}

impl Certificate {
    pub(crate) fn level(&self) -> Level {
        match (self.status, &self.trust) {
            (Status::Certified | Status::Degraded, Trust::Proved) => match ladder::level(self.assurance) {
                Level::L3 if self.kernel.as_ref().is_some_and(|kernel| kernel.kernel.needs.is_none()) => Level::L4,
                level => level,
            },
            (Status::Certified | Status::Degraded, Trust::Slag { .. } | Trust::Boundary { .. }) => Level::L1,
            (Status::Error | Status::Blocked | Status::Open | Status::Rejected | Status::Failed, _) => Level::L0,
        }
    }

    pub(crate) fn bounds(&self) -> Option<Bounds> {
        match self.assurance {
            Assurance::Bounded(bounds) if self.level() == Level::L2 => Some(ladder::bounds(bounds)),
            Assurance::Proved | Assurance::Bounded(_) | Assurance::RunTime => None,
        }
    }

    pub(crate) fn is_degraded(&self) -> bool {
        self.remarks.iter().any(|remark| remark.kind == FindingKind::Degraded)
    }

    /// Of one of several definitions of a name.
    pub(crate) fn duplicate(name: &Name, parse: &Parse) -> Certificate {
        let remark = Remark::new(FindingKind::Name, name_range(parse), format!("`{name}` is defined more than once"))
            .suggesting("rename or remove one of them: all the files of a package share one namespace");
        let remarks = [remark].into_iter().chain(parse.errors().iter().map(Remark::syntax)).collect();
        let remarks = addressed(remarks, name, parse);
        Certificate {
            status: Status::Error,
            trust: Trust::Proved,
            is_loose: false,
            assurance: Assurance::Proved,
            quality: None,
            kernel: None,
            effects: Vec::new(),
            timed_out: false,
            remarks,
        }
    }
}

/// `None` unless the name is defined exactly once.
#[salsa::tracked(returns(as_ref))]
pub(crate) fn certificate<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Certificate> {
    let _span = tracing::info_span!("query", name = "certificate", item = %def.name(db)).entered();
    let item = Item::new(db, def)?;
    #[cfg_attr(not(feature = "lean"), expect(unused_mut))]
    let mut verdict = item.verdict();
    let signature = parts::signature(db, def).filter(|_| kind_of(db, def) == Some(DefKind::Fn));
    let implementation = parts::implementation(db, def).map(|part| &part.value);
    let trust = implementation.map_or(Trust::Proved, |it| it.trust.clone());
    if (verdict.status, verdict.assurance, &trust) == (Status::Certified, Assurance::Proved, &Trust::Proved) {
        #[cfg(feature = "lean")]
        item.kernel(unit::unit(db, def).map(|unit| &**unit), &mut verdict);
    }
    let Verdict { status, assurance, quality, kernel, remarks, timed_out } = verdict;
    Some(Certificate {
        status,
        trust,
        is_loose: implementation.is_some_and(|it| it.loose.is_some()),
        assurance,
        quality,
        kernel,
        effects: signature.map(|signature| spell_row(&signature.effects)).unwrap_or_default(),
        timed_out,
        remarks: addressed(remarks, item.name, item.parse),
    })
}

/// Whether an item's certificate is to be had at once, since it has an error or is defined twice.
pub(crate) fn is_invalid<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    Item::new(db, def).is_none_or(|item| !item.errors().is_empty())
}

#[salsa::tracked(returns(copy))]
fn is_certified<'db>(db: &'db dyn Db, def: Def<'db>) -> bool {
    certificate(db, def).is_some_and(|certificate| certificate.status == Status::Certified)
}

struct Verdict {
    status: Status,
    assurance: Assurance,
    quality: Option<Quality>,
    kernel: Option<KernelResult>,
    remarks: Vec<Remark>,
    timed_out: bool,
}

impl Verdict {
    fn new(status: Status, remarks: Vec<Remark>) -> Verdict {
        Verdict { status, assurance: Assurance::Proved, quality: None, kernel: None, remarks, timed_out: false }
    }

    fn add(&mut self, Review { quality, refusal, advice, timed_out }: Review) {
        (self.quality, self.timed_out) = (Some(quality), self.timed_out || timed_out);
        self.remarks.extend(advice);
        if let Some(refusal) = refusal {
            // Advice on a level means nothing of an item that has none.
            (self.status, self.remarks) = (Status::Rejected, vec![refusal]);
        }
    }
}

struct Item<'db> {
    db: &'db dyn Db,
    def: Def<'db>,
    name: &'db Name,
    parse: &'db Parse,
    diagnostics: Diagnostics<'db>,
}

impl Item<'_> {
    fn new<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Item<'db>> {
        Some(Item { db, def, name: def.name(db), parse: parse_of(db, def)?, diagnostics: parts::diagnostics(db, def) })
    }

    fn errors(&self) -> Vec<Remark> {
        let lacks_a_contract = !self.parse.header_is_complete() && !self.parse.missing_clauses().is_empty();
        let syntax_errors = self.parse.errors().iter().map(|error| Remark {
            mends: Vec::from_iter(lacks_a_contract.then_some(Mend::Skeleton)),
            ..Remark::syntax(error)
        });
        syntax_errors.chain(self.diagnostics.errors.iter().copied().map(Remark::lowering)).collect()
    }

    fn verdict(&self) -> Verdict {
        let errors = self.errors();
        if !errors.is_empty() {
            return Verdict::new(Status::Error, errors);
        }
        let (advice, errors): (Vec<_>, _) = foreign_effects::remarks(self.db, self.def)
            .into_iter()
            .partition(|remark| remark.kind == FindingKind::UnresolvedCall);
        if !errors.is_empty() {
            return Verdict::new(Status::Error, errors);
        }
        match unit::gather(self.db, self.def) {
            Ok(gathered) => {
                let mut verdict = self.verdict_on(gathered);
                verdict.remarks.extend(advice);
                verdict
            }
            Err(Obstacle::NotLowered) => Verdict::new(Status::Blocked, self.lowering_blockers()),
            Err(Obstacle::Blocked(needs)) => self.blocked(needs.iter().map(|(need, defect)| (need, *defect))),
            Err(Obstacle::TooLarge) => {
                Verdict::new(Status::Error, vec![Remark::too_many_definitions(self.name, name_range(self.parse))])
            }
            Err(Obstacle::GrowingRecursion(member)) => {
                let message = format!(
                    "`{}` recurses through `{member}` at other types than its own parameters, so the types could grow without end",
                    self.name
                );
                let help =
                    "on a cycle of calls, give every item the same type parameters, and pass them on as they are";
                Verdict::new(
                    Status::Error,
                    vec![Remark::new(FindingKind::Type, name_range(self.parse), message).suggesting(help)],
                )
            }
            Err(Obstacle::Measure(fault)) => {
                let clause = self.parse.item().and_then(|item| item.dec());
                let range = clause.map_or_else(|| name_range(self.parse), |clause| clause.syntax().text_range());
                Verdict::new(Status::Error, vec![Remark::termination(self.name, fault, range)])
            }
        }
    }

    fn verdict_on(&self, gathered: &Gathered) -> Verdict {
        let broken = self.broken_consts(gathered);
        if !broken.is_empty() {
            return self.blocked(broken.into_iter().map(|need| (need, Defect::Const)));
        }
        let holes = self.holes();
        let Some(unit) = &gathered.unit else {
            return Verdict::new(if holes.is_empty() { Status::Certified } else { Status::Open }, holes);
        };
        let attempt = proof::attempt(self.db, self.def).expect("an item with a unit has a proof");
        let mut verdict = self.verdict_of_proof(unit, &attempt.value, holes);
        verdict.timed_out |= attempt.timed_out;
        verdict
    }

    fn verdict_of_proof(&self, unit: &Unit, proof: &Proof, holes: Vec<Remark>) -> Verdict {
        let is_open = !holes.is_empty();
        let too_slow_to_evaluate = matches!(unit.subject, Subject::Const(_))
            && proof.is_complete()
            && !is_open
            && parts::const_value(self.db, self.def).is_none();
        if proof.too_large() || too_slow_to_evaluate {
            return Verdict::new(Status::Error, vec![Remark::too_large(self.name, name_range(self.parse))]);
        }
        let mut verdict = Verdict::new(if is_open { Status::Open } else { Status::Certified }, holes);
        // A refusal that needs no proof wins over a failed one.
        let battery = Battery::of(self.db, self.def).filter(|_| !is_open);
        battery.iter().for_each(|battery| verdict.add(battery.screen()));
        if verdict.status == Status::Rejected {
            return verdict;
        }
        let Some(assurance) = proof.assurance() else { return self.with_failures(verdict, proof) };
        let unproved = self.unproved_cycle_members(unit);
        if !unproved.is_empty() {
            return self.blocked(unproved.iter().map(|need| (need, Defect::Termination)));
        }
        if !is_open {
            verdict.assurance = assurance;
            verdict.remarks = self.degradations(proof, assurance);
            if !verdict.remarks.is_empty() && !self.policy_accepts(assurance) {
                verdict.status = Status::Degraded;
            }
            battery.and_then(|battery| battery.assess()).into_iter().for_each(|review| verdict.add(review));
        }
        verdict
    }

    fn with_failures(&self, mut verdict: Verdict, proof: &Proof) -> Verdict {
        let failures = proof::failures(self.db, self.def).expect("an item with a proof has failures");
        verdict.remarks.extend(failures.value.iter().map(|failure| self.failure(failure, proof)));
        verdict.status = verdict.status.min(Status::Failed);
        verdict.timed_out |= failures.timed_out;
        verdict
    }

    fn source_map(&self) -> &SourceMap {
        self.diagnostics.source_map.expect("an item with a unit was lowered")
    }

    /// A const waits only for those in its own text, which cannot lead back to it; one in an invariant could.
    fn broken_consts<'a>(&self, gathered: &'a Gathered) -> Vec<&'a Need> {
        let own_text = parts::constant(self.db, self.def).map(|part| &part.mentions.names);
        let waits_for =
            |need: &&Need| own_text.is_none_or(|names| names.contains_key(&(Role::Const, need.name.clone())));
        let is_broken = |need: &&Need| !is_certified(self.db, Def::of(self.db, &need.name));
        gathered.consts.iter().filter(waits_for).filter(is_broken).collect()
    }

    /// A spec fn is defined only if its whole cycle terminates. A fn is merely conditional on the other members.
    fn unproved_cycle_members(&self, unit: &Unit) -> Vec<Need> {
        let Some(spec_fn) = parts::spec_fn(self.db, self.def) else { return Vec::new() };
        let is_unproved = |name: &&Name| !proof::proof(self.db, Def::of(self.db, name)).is_some_and(Proof::is_complete);
        let need = |name: &Name| {
            let site = spec_fn.mentions.names.get(&(Role::SpecFn, name.clone())).copied().flatten();
            Need { name: name.clone(), through: name.clone(), site }
        };
        unit.cycle.iter().filter(is_unproved).map(need).collect()
    }

    fn blocked<'a>(&self, needs: impl Iterator<Item = (&'a Need, Defect)>) -> Verdict {
        let mut verdict = Verdict::new(Status::Blocked, Vec::new());
        for (need, defect) in needs.take(MAX_REMARKS) {
            let culprit = Def::of(self.db, &need.name);
            let range = self.range_of(need.site, &need.through);
            let what = lookup(self.db, culprit);
            verdict.remarks.push(Remark::dependency(&need.name, what, defect, &need.through, range));
            verdict.timed_out |= matches!(defect, Defect::Termination | Defect::Const)
                && proof::attempt(self.db, culprit).is_some_and(|attempt| attempt.timed_out);
        }
        verdict
    }

    fn lowering_blockers(&self) -> Vec<Remark> {
        let mut seen = FxHashSet::default();
        let distinct = self.diagnostics.blockers.iter().filter(|(name, _)| seen.insert(name));
        let remark = |(name, range): &&(Name, TextRange)| {
            Remark::dependency(name, lookup(self.db, Def::of(self.db, name)), Defect::Invalid, name, *range)
        };
        distinct.map(remark).collect()
    }

    /// Where the item names `name`. A type in a signature or a field has no node, so it is looked for in the text.
    fn range_of(&self, site: Option<NodeId>, name: &Name) -> TextRange {
        let written = || {
            let mut references = self.parse.syntax().descendants().filter_map(ast::NameRef::cast);
            references
                .find(|reference| reference.text() == unqualified(name))
                .map(|reference| reference.syntax().text_range())
        };
        let of_node = || Some(self.diagnostics.source_map?.range(site?));
        let is_type = matches!(kind_of(self.db, Def::of(self.db, name)), Some(DefKind::Struct | DefKind::Enum));
        let range = if is_type { written().or_else(of_node) } else { of_node() };
        range.unwrap_or_else(|| name_range(self.parse))
    }

    fn holes(&self) -> Vec<Remark> {
        let holes = self.parse.syntax().descendants().filter_map(ast::HoleExpr::cast);
        holes.map(|hole| Remark::hole(hole.number().unwrap_or_default(), hole.syntax().text_range())).collect()
    }
}

/// Puts remarks in source order, holes first, drops repeats and any past the cap, and gives each its address.
fn addressed(mut remarks: Vec<Remark>, name: &Name, parse: &Parse) -> Vec<Remark> {
    if remarks.is_empty() {
        return remarks;
    }
    remarks.sort_by_key(|remark| (remark.kind != FindingKind::Hole, remark.range.start()));
    remarks.dedup();
    let left_out = remarks.len().saturating_sub(MAX_REMARKS);
    remarks.truncate(MAX_REMARKS);
    if let Some(last) = remarks.last_mut().filter(|_| left_out > 0) {
        last.notes.push((last.range, format!("{left_out} more findings in this item are left out")));
    }
    let parts = parse.item().map(|item| address::all(&item)).unwrap_or_default();
    for remark in &mut remarks {
        remark.address = Some(address_of(remark.range, name, &parts));
    }
    remarks
}

pub(crate) fn address_of(range: TextRange, name: &Name, parts: &[(Address, SyntaxNode)]) -> String {
    let innermost = parts.iter().rfind(|(_, node)| node.text_range().contains_range(range));
    format!("{name}{}", innermost.map_or(Part::Whole, |(address, _)| address.part))
}

fn spell_row(effects: &Effects) -> Vec<String> {
    match effects {
        Effects::All => vec!["*".into()],
        Effects::Row(row) if row.is_empty() => vec!["pure".into()],
        Effects::Row(row) => row.iter().map(spell_effect).collect(),
    }
}

fn spell_effect(effect: &Effect) -> String {
    let on = |verb: &str, resource: &Resource| match resource {
        Resource::Named(name) => format!("{verb}({name})"),
        Resource::Literal(text) => format!("{verb}({text:?})"),
    };
    match effect {
        Effect::Read(resource) => on("read", resource),
        Effect::Write(resource) => on("write", resource),
        Effect::Net(resource) => on("net", resource),
        Effect::Platform(resource) => on("platform", resource),
        Effect::Alloc => "alloc".into(),
        Effect::Time => "time".into(),
        Effect::Rand => "rand".into(),
        Effect::Panic => "panic".into(),
        Effect::Diverge => "diverge".into(),
        Effect::Term => "term".into(),
    }
}
