//! A package's Lean theorems as one file.

use indexmap::IndexMap;
use thermite_ladder::{
    ir::Name,
    lean::{self, Reach, Script, Theorem, comment},
};

use super::Emitted;
use crate::{
    base::{
        error::Error,
        report::{Level, Status},
        settings::Settings,
    },
    driver::{self, assemble::ItemStart},
    findings::remark::obligation_kind,
    queries::{
        db::{Database, Def},
        lean::version,
        packages, parts, proof,
        solver::ItemSolver,
    },
};

/// Only theorems that Lean has accepted go in. A comment names each obligation that is left out.
pub(crate) fn emit(db: &Database, settings: &Settings) -> Result<Emitted, Error> {
    let version = version(db).map_err(|need| Error::Toolchain(format!("choosing the proofs needs {need}")))?;
    let report = driver::check(db, settings, &[], &mut |_| {})?;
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
        let Some((all, map)) = proof::obligations(db, def).zip(parts::source_map(db, def)) else { continue };
        let (solver, start) = (ItemSolver::new(db, name.clone()), ItemStart::of(db, &name));
        let (replay, accepted) =
            lean::replay(&all, packages::proving(db, &name), Reach::EveryObligation, &solver, &solver);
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
