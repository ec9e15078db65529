//! Which items go to Lean, and their theorems as a file.

use indexmap::IndexMap;
use serde::Serialize;
use thermite_ladder::{
    ir::Name,
    kernel::{self, Reach, Script, Theorem, comment},
};

use crate::{
    Emitted, Error, Level, Settings, Status, check,
    check::assemble::ItemStart,
    db::{Database, Db, Def, Inputs},
    policy::Policy,
    queries::{parts, remark::obligation_kind, unit::unit},
    solver::ItemSolver,
};

pub(crate) const INSTALL: &str = "install Lean 4.33 and put it on PATH, as with `micromamba install -c conda-forge lean4=4.33` or \
     `elan default leanprover/lean4:v4.33.0`";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) enum Aim {
    #[default]
    Nothing,
    /// The items with a `@bv` clause or nested quantifiers.
    Invited,
    Everything,
}

impl Aim {
    pub(crate) fn of(settings: &Settings, policy: Policy) -> Aim {
        match (settings.level, settings.lean, policy.min_level) {
            (Level::L4, ..) | (Level::L3, true, Some(Level::L4)) => Aim::Everything,
            (Level::L3, true, _) => Aim::Invited,
            _ => Aim::Nothing,
        }
    }
}

/// Or else what is needed to get one.
pub(crate) fn version(db: &dyn Db) -> Result<&str, String> {
    let backend = &db.services().backend;
    let lean = backend.lean().ok_or_else(|| format!("Lean: {INSTALL}"))?;
    lean.version().ok_or_else(|| {
        backend.note_a_stop();
        format!("a Lean that works, since the one on PATH does not answer `lean --version`: {INSTALL}")
    })
}

/// A Lean that is there but broken costs only the level.
pub(crate) fn require(db: &dyn Db, settings: &Settings) -> Result<(), Error> {
    let is_missing = settings.level == Level::L4 && db.services().backend.lean().is_none();
    if is_missing { Err(Error::Toolchain(format!("level L4 needs Lean; {INSTALL}"))) } else { Ok(()) }
}

/// Only theorems that Lean has accepted go in. A comment names each obligation that is left out.
pub(crate) fn emit(db: &Database, settings: &Settings) -> Result<Emitted, Error> {
    let version = version(db).map_err(|need| Error::Toolchain(format!("choosing the proofs needs {need}")))?;
    let report = check::check(db, settings, &[], &mut |_| {})?;
    let is_invalid = |status| matches!(status, Status::Error | Status::Blocked);
    if !report.findings.is_empty() || report.items.iter().any(|item| is_invalid(item.status)) {
        return Ok(Emitted { report, text: None });
    }
    let mut head = comment(&format!("The obligations of a Thermite package, as {version} accepted them."));
    head += &comment("A theorem with the hypothesis `nlsat` holds only if Z3 was right about the reals.");
    let mut theorems = IndexMap::<Theorem, Vec<String>>::new();
    for item in &report.items {
        let (name, def) = (Name::new(&item.item), Def::of(db, &Name::new(&item.item)));
        if item.level < Level::L3 {
            head += &comment(&format!("Left out: {name}, which is {} at {}.", item.status, item.level));
            continue;
        }
        let Some((unit, map)) = unit(db, def).zip(parts::source_map(db, def)) else { continue };
        let (solver, start) = (ItemSolver::new(db, name.clone()), ItemStart::of(db, &name));
        let (replay, accepted) =
            kernel::replay(unit, Inputs::get(db).proving(db), Reach::EveryObligation, &solver, &solver);
        let place = |obligation: thermite_ladder::Obligation| {
            let at = start.locate(map.range(obligation.site));
            format!("{name}, {} at line {}, column {}", obligation_kind(obligation.kind), at.line, at.column)
        };
        if replay.too_large {
            head += &comment(&format!("Left out: {name}, whose theorems are too large to build."));
        }
        for (obligation, why) in replay.obligations.iter().filter_map(|it| Some((it.obligation, it.why_not.as_ref()?)))
        {
            head += &comment(&format!("Left out, at least in part: {}: {why}.", place(obligation)));
        }
        accepted
            .into_iter()
            .for_each(|(obligation, theorem)| theorems.entry(theorem).or_default().push(place(obligation)));
    }
    let script = Script::new(theorems.iter().map(|(theorem, places)| (theorem, places.clone())));
    Ok(Emitted { report, text: Some(format!("{head}\n{}", script.text)) })
}
