//! Holds a report against the policy of its package.

use thermite_ladder::ir::Name;

use super::{assemble::finding_in, digest};
use crate::{
    base::report::{Finding, FindingKind, ItemReport, Level, Report},
    certificate::certificate,
    findings::remark::Remark,
    queries::{
        db::{Db, Def, Inputs},
        items::{name_range, package_names, parse_of},
        parts,
    },
    semantics::lower::Trust,
    workspace::policy::{Policy, SignOff},
};

/// Who has signed off a slag fn as it now is; or else why nobody has.
pub(crate) fn signer<'db>(db: &'db dyn Db, name: &Name) -> Result<&'db str, String> {
    let is_owner = |by: &str| {
        let trust = certificate(db, Def::of(db, name)).map(|certificate| &certificate.trust);
        matches!(trust, Some(Trust::Slag { owner, .. }) if owner.trim().eq_ignore_ascii_case(by.trim()))
    };
    match Inputs::get(db).about(db).sign_offs.get(name.as_str()).filter(|it| !it.by.trim().is_empty()) {
        None => Err("has no sign-off".into()),
        Some(SignOff { by, .. }) if is_owner(by) => Err(format!("is signed off by its own owner, {by}")),
        Some(SignOff { by, hash }) if *hash != digest::of_meaning(db, name) => {
            Err(format!("has changed since {by} signed it off"))
        }
        Some(SignOff { by, .. }) => Ok(by),
    }
}

fn unsigned(db: &dyn Db, item: &ItemReport) -> Option<Finding> {
    let name = Name::new(&item.item);
    let message = format!("the slag fn `{name}` {}", signer(db, &name).err()?);
    let line = format!("{name} = {{ by = \"NAME\", hash = \"{}\" }}", digest::of_meaning(db, &name));
    let remark = Remark::new(FindingKind::Policy, name_range(parse_of(db, Def::of(db, &name))?), message).suggesting(
        format!("someone other than its owner must read it, and put `{line}` under `[sign-offs]` in forge.toml"),
    );
    Some(finding_in(db, &name, &remark))
}

pub(crate) fn enforce(policy: Policy, db: &dyn Db, report: &mut Report) {
    let breaches = [
        policy.min_level.and_then(|least| below_level(report, least)),
        policy.max_slag.and_then(|most| too_many("slag", most, marked(db, report, |[slag, _]| slag))),
        policy.max_loose.and_then(|most| too_many("loose", most, marked(db, report, |[_, loose]| loose))),
    ];
    let slag = report.items.iter().filter(|item| item.slag && policy.requires_sign_off);
    let unsigned: Vec<Finding> = slag.filter_map(|item| unsigned(db, item)).collect();
    report.fail_with(breaches.into_iter().flatten().chain(unsigned));
}

fn below_level(report: &Report, least: Level) -> Option<Finding> {
    let mut below = report.items.iter().filter(|item| item.level < least);
    let first = below.next()?;
    let others = match below.count() {
        0 => String::new(),
        1 => ", and so is 1 other item".into(),
        count => format!(", and so are {count} other items"),
    };
    let message = format!("`{}` is below the least level asked for, {least}{others}", first.item);
    Some(Finding::new(FindingKind::Policy, message))
}

/// The fns that are slag, or loose. A cap is on the package, so a report on a part of it that has one counts them all.
fn marked<'a>(db: &'a dyn Db, report: &'a Report, pick: fn([bool; 2]) -> bool) -> Vec<&'a str> {
    let own: Vec<&str> = report.items.iter().filter(|it| pick([it.slag, it.loose])).map(|it| &*it.item).collect();
    if own.is_empty() || report.items.len() >= package_names(db).len() {
        return own;
    }
    let is_marked = |name: &&Name| {
        let fn_of = parts::implementation(db, Def::of(db, name)).map(|part| &part.value);
        fn_of.is_some_and(|it| pick([matches!(it.trust, Trust::Slag { .. }), it.loose.is_some()]))
    };
    package_names(db).iter().filter(is_marked).map(Name::as_str).collect()
}

fn too_many(attribute: &str, most: u32, names: Vec<&str>) -> Option<Finding> {
    const MAX_NAMED: usize = 5;
    let (count, more) = (names.len(), if names.len() > MAX_NAMED { ", ..." } else { "" });
    (count > most as usize).then(|| {
        let named = names[..count.min(MAX_NAMED)].join("`, `");
        let message = format!("`max-{attribute}` is {most}, but `#[{attribute}]` is on {count}: `{named}`{more}");
        Finding::new(FindingKind::Policy, message)
    })
}
