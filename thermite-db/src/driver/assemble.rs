//! Certificates to a report, in source order, with every range turned into a place in a file.

use std::borrow::Cow;

use rowan::{TextRange, TextSize};
use rustc_hash::FxHashMap;
use thermite_ladder::ir::Name;

use super::{
    ledger::Ledger,
    scope::{self, Reliance},
};
use crate::{
    base::{
        position::Cursor,
        report::{
            ContractQuality, Finding, FindingKind, ItemKind, ItemReport, Kernel, Level, Location, Note, Observed,
            Report, Stats, Status, Survivor,
        },
        shard::Shard,
    },
    certificate::{Certificate, KernelResult},
    findings::{battery::Quality, mutant::Mutant, remark::Remark},
    queries::{
        db::{Db, Def, File, Inputs},
        items::{self, Place},
        standard,
    },
    semantics::lower::{DefKind, Trust},
};

const MAX_FINDINGS_OUTSIDE_ITEMS: usize = 100;

/// The report on `chosen`, which must hold the callees of its members, unless it is a shard and so has no scopes.
pub(super) fn report(db: &dyn Db, ledger: &Ledger, chosen: &[Name], shard: Option<Shard>) -> Report {
    let inputs = Inputs::get(db);
    let reliances = match shard {
        Some(_) => chosen.iter().map(|name| (name.clone(), None)).collect(),
        None => scope::reliances(db, ledger, chosen, |_| true)
            .into_iter()
            .map(|(name, reliance)| (name, Some(reliance)))
            .collect(),
    };
    let mut assembly = Assembly {
        db,
        ledger,
        reliances,
        items: Vec::new(),
        findings: Vec::new(),
        left_out: 0,
        duplicates: FxHashMap::default(),
    };
    let faults = inputs.faults(db).iter().chain(&inputs.dependencies(db).changed);
    faults.for_each(|fault| assembly.add_finding(|| fault.clone()));
    let of_std = inputs.std_files(db).iter().copied().filter(|_| chosen.iter().any(|name| standard::owns(name)));
    of_std.chain(inputs.all_files(db)).for_each(|file| assembly.add_file(file));
    assembly.finish(shard)
}

struct Assembly<'db> {
    db: &'db dyn Db,
    ledger: &'db Ledger,
    /// Of exactly the items to report on.
    reliances: FxHashMap<Name, Option<Reliance>>,
    items: Vec<ItemReport>,
    findings: Vec<Finding>,
    left_out: usize,
    /// The entries of each name that is defined more than once.
    duplicates: FxHashMap<Name, Vec<usize>>,
}

impl Assembly<'_> {
    fn add_finding(&mut self, finding: impl FnOnce() -> Finding) {
        if self.findings.len() < MAX_FINDINGS_OUTSIDE_ITEMS {
            self.findings.push(finding());
        } else {
            self.left_out += 1;
        }
    }

    fn add_file(&mut self, file: File) {
        let db = self.db;
        if let Some(fault) = items::file_fault(db, file) {
            self.add_finding(|| fault);
        }
        for (place, start) in ItemStart::all_in(db, file) {
            match place.definition(db) {
                Some((name, kind)) => self.add_item(name, kind, place, start),
                None => self.add_finding(|| start.stray(db, place)),
            }
        }
    }

    fn add_item(&mut self, name: &Name, kind: DefKind, place: Place, start: ItemStart) {
        let Some(reliance) = self.reliances.get(name) else { return };
        let certificate = certificate_at(self.db, self.ledger, name, place);
        if let Cow::Owned(_) = certificate {
            self.duplicates.entry(name.clone()).or_default().push(self.items.len());
        }
        let reliance = reliance.as_ref().filter(|_| certificate.level() > Level::L0);
        self.items.push(start.report(name, kind, &certificate, reliance));
    }

    /// Points the first definition of a name at the second, and all others at the first.
    fn link_duplicates(&mut self) {
        fn clash(item: &mut ItemReport) -> &mut Finding {
            item.findings.iter_mut().find(|finding| finding.kind == FindingKind::Name).expect("a duplicate says so")
        }
        for entries in self.duplicates.values() {
            for (nth, &entry) in entries.iter().enumerate() {
                let other = clash(&mut self.items[entries[usize::from(nth == 0)]]).location.clone();
                let note = other.map(|location| Note { message: "also defined here".into(), location });
                clash(&mut self.items[entry]).notes.extend(note);
            }
        }
    }

    fn finish(mut self, shard: Option<Shard>) -> Report {
        self.link_duplicates();
        let Assembly { db, items, mut findings, left_out, .. } = self;
        if left_out > 0 {
            findings.push(Finding::new(FindingKind::Limit, format!("{left_out} more findings are left out")));
        }
        if items::package_names(db).is_empty() && findings.is_empty() {
            findings.push(Finding::new(FindingKind::Package, "there is no item to check").suggesting("write a `fn`"));
        }
        Report {
            schema: Report::SCHEMA.into(),
            passed: findings.is_empty() && items.iter().all(|item| item.status == Status::Certified),
            level: items.iter().map(|item| item.level).min().unwrap_or(Level::L0),
            battery: Inputs::get(db).battery(db),
            shard,
            items,
            findings,
            stats: Stats::default(),
        }
    }
}

/// It is owned if the name is defined more than once.
fn certificate_at<'db>(db: &'db dyn Db, ledger: &'db Ledger, name: &Name, place: Place) -> Cow<'db, Certificate> {
    let duplicate = || Cow::Owned(Certificate::duplicate(name, items::parse(db, place.text(db))));
    ledger.certificate(db, name).map_or_else(duplicate, Cow::Borrowed)
}

/// A remark on an item that is defined once.
pub(crate) fn finding_in(db: &dyn Db, name: &Name, remark: &Remark) -> Finding {
    ItemStart::of(db, name).finding(remark)
}

#[derive(Clone, Copy)]
pub(crate) struct ItemStart<'a> {
    cursor: Cursor<'a>,
    offset: TextSize,
}

impl<'a> ItemStart<'a> {
    pub(crate) fn of(db: &'a dyn Db, name: &Name) -> ItemStart<'a> {
        let place = items::places(db, Def::of(db, name)).next().expect("the item is defined");
        let offset = place.span(db).range.start();
        ItemStart { cursor: Cursor::new(place.file.path(db), place.file.text(db)).moved_to(offset.into()), offset }
    }

    pub(crate) fn all_in(db: &'a dyn Db, file: File) -> impl Iterator<Item = (Place, ItemStart<'a>)> {
        ItemStart::all_from(db, file, Cursor::new(file.path(db), file.text(db)))
    }

    /// `cursor` is at the file's top.
    pub(super) fn all_from(
        db: &dyn Db,
        file: File,
        mut cursor: Cursor<'a>,
    ) -> impl Iterator<Item = (Place, ItemStart<'a>)> {
        Place::all_in(db, file).map(move |place| {
            let offset = place.span(db).range.start();
            cursor = cursor.moved_to(offset.into());
            (place, ItemStart { cursor, offset })
        })
    }

    /// Of text that is no item.
    pub(super) fn stray(self, db: &dyn Db, place: Place) -> Finding {
        let errors = items::parse(db, place.text(db)).errors();
        self.finding(&Remark::syntax(errors.first().expect("text with no name does not parse")))
    }

    pub(super) fn verdict(self, db: &dyn Db, place: Place, reliance: Option<&Reliance>) -> Option<ItemReport> {
        let (name, kind) = place.definition(db)?;
        Some(self.report(name, kind, &certificate_at(db, &Ledger::default(), name, place), reliance))
    }

    pub(crate) fn locate(self, range: TextRange) -> Location {
        self.cursor.locate((range + self.offset).into())
    }

    fn finding(self, remark: &Remark) -> Finding {
        let Remark {
            kind,
            range,
            address,
            message,
            notes,
            elsewhere,
            witness,
            survivors,
            profile,
            trace,
            through,
            suggested_move,
            mends: _,
        } = remark.clone();
        let trace = trace.into_iter().map(|(range, text)| Observed { line: self.locate(range).line, text }).collect();
        let notes = notes.into_iter().map(|(range, message)| Note { message, location: self.locate(range) });
        let notes = notes.chain(elsewhere).collect();
        let (location, survivors) = (Some(self.locate(range)), self.survivors(&survivors));
        Finding { kind, address, location, message, notes, witness, trace, through, survivors, profile, suggested_move }
    }

    fn report(self, name: &Name, kind: DefKind, certificate: &Certificate, reliance: Option<&Reliance>) -> ItemReport {
        // Advice on a dependency is for its authors.
        let is_for_this_user = certificate.status != Status::Certified || crate::queries::packages::is_own(name);
        ItemReport {
            item: name.to_string(),
            kind: item_kind(kind),
            file: self.cursor.path.into(),
            line: self.cursor.line,
            status: certificate.status,
            level: certificate.level(),
            bounds: certificate.bounds(),
            scope: reliance.map(|reliance| reliance.scope),
            via: reliance.map(Reliance::via).unwrap_or_default(),
            via_truncated: reliance.is_some_and(Reliance::is_truncated),
            effects: certificate.effects.clone(),
            slag: matches!(certificate.trust, Trust::Slag { .. }),
            boundary: matches!(certificate.trust, Trust::Boundary { .. }),
            loose: certificate.is_loose,
            lowered_assurance: certificate.is_degraded(),
            timed_out: certificate.timed_out,
            solver_time_ms: 0,
            contract_quality: certificate.quality.as_ref().map(|quality| self.quality(quality)),
            kernel: certificate.kernel.as_ref().map(|climb| self.kernel(climb)),
            findings: certificate
                .remarks
                .iter()
                .filter(|_| is_for_this_user)
                .map(|remark| self.finding(remark))
                .collect(),
        }
    }

    fn quality(self, quality: &Quality) -> ContractQuality {
        ContractQuality { survivors: self.survivors(&quality.survivors), ..quality.summary.clone() }
    }

    fn kernel(self, KernelResult { kernel, ranges }: &KernelResult) -> Kernel {
        let mut kernel = kernel.clone();
        kernel.obligations.iter_mut().zip(ranges).for_each(|(it, &range)| it.line = self.locate(range).line);
        kernel
    }

    fn survivors(self, mutants: &[Mutant]) -> Vec<Survivor> {
        let placed = |Mutant { range, diff, difference }| Survivor { location: self.locate(range), diff, difference };
        mutants.iter().cloned().map(placed).collect()
    }
}

pub(crate) fn item_kind(kind: DefKind) -> ItemKind {
    match kind {
        DefKind::Fn => ItemKind::Fn,
        DefKind::SpecFn => ItemKind::SpecFn,
        DefKind::Lemma => ItemKind::Lemma,
        DefKind::Struct => ItemKind::Struct,
        DefKind::Enum => ItemKind::Enum,
        DefKind::Const => ItemKind::Const,
    }
}
