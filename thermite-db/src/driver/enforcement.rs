//! Holds a report against the policy of its package.

use thermite_ladder::ir::{
    Name,
    path::{package_of, relative_to},
};

use super::{assemble::finding_in, digest};
use crate::{
    base::report::{Finding, FindingKind, ItemReport, Level, Report},
    certificate::certificate,
    findings::remark::Remark,
    queries::{
        db::{Db, Def, Inputs},
        items::{name_range, package_names, parse_of},
        packages, parts,
    },
    semantics::lower::Trust,
    workspace::policy::{Policy, SignOff},
};

/// Who has signed off a slag fn as it now is, in the manifest of `package`; or else why nobody has.
pub(crate) fn signer<'db>(db: &'db dyn Db, package: &str, name: &Name) -> Result<&'db str, String> {
    let is_owner = |by: &str| {
        let trust = certificate(db, Def::of(db, name)).map(|certificate| &certificate.trust);
        matches!(trust, Some(Trust::Slag { owner, .. }) if owner.trim().eq_ignore_ascii_case(by.trim()))
    };
    match packages::about(db, package).sign_offs.get(relative_to(package, name)).filter(|it| !it.by.trim().is_empty()) {
        None => Err("has no sign-off".into()),
        Some(SignOff { by, .. }) if is_owner(by) => Err(format!("is signed off by its own owner, {by}")),
        Some(SignOff { by, hash }) if *hash != digest::of_meaning(db, name) => {
            Err(format!("has changed since {by} signed it off"))
        }
        Some(SignOff { by, .. }) => Ok(by),
    }
}

fn unsigned(db: &dyn Db, package: &str, item: &ItemReport) -> Option<Finding> {
    let name = Name::new(&item.item);
    let message = format!("the slag fn `{name}` {}", signer(db, package, &name).err()?);
    let key = toml::Value::from(relative_to(package, &name)).to_string();
    let key = if key.contains(':') { &key } else { key.trim_matches('"') };
    let line = format!("{key} = {{ by = \"NAME\", hash = \"{}\" }}", digest::of_meaning(db, &name));
    let remark = Remark::new(FindingKind::Policy, name_range(parse_of(db, Def::of(db, &name))?), message).suggesting(
        format!("someone other than its owner must read it, and put `{line}` under `[sign-offs]` in forge.toml"),
    );
    Some(finding_in(db, &name, &remark))
}

/// The policy of the package in hand holds of all items. That of a dependency holds of those of its own that are reached.
pub(crate) fn enforce(db: &dyn Db, report: &mut Report) {
    let inputs = Inputs::get(db);
    let mut found = breaches(db, "", inputs.policy(db), &Vec::from_iter(&report.items));
    for (package, dependency) in &inputs.dependencies(db).all {
        let items = Vec::from_iter(report.items.iter().filter(|item| package_of(&item.item) == package));
        let of_it = |it: Finding| Finding { message: format!("by the policy of `{package}`, {}", it.message), ..it };
        found.extend(breaches(db, package, dependency.policy, &items).into_iter().map(of_it));
    }
    report.fail_with(found);
}

fn breaches(db: &dyn Db, package: &str, policy: Policy, items: &[&ItemReport]) -> Vec<Finding> {
    let breaches = [
        policy.min_level.and_then(|least| below_level(items, least)),
        policy.max_slag.and_then(|most| too_many("slag", most, marked(db, package, items, |[slag, _]| slag))),
        policy.max_loose.and_then(|most| too_many("loose", most, marked(db, package, items, |[_, loose]| loose))),
    ];
    let slag = items.iter().filter(|item| item.slag && policy.requires_sign_off);
    breaches.into_iter().flatten().chain(slag.filter_map(|item| unsigned(db, package, item))).collect()
}

fn below_level(items: &[&ItemReport], least: Level) -> Option<Finding> {
    let mut below = items.iter().filter(|item| item.level < least);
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
fn marked(db: &dyn Db, package: &str, items: &[&ItemReport], pick: fn([bool; 2]) -> bool) -> Vec<Name> {
    let own: Vec<Name> = items.iter().filter(|it| pick([it.slag, it.loose])).map(|it| Name::new(&it.item)).collect();
    if own.is_empty()
        || !package.is_empty()
        || items.iter().filter(|it| packages::is_own(&it.item)).count() >= package_names(db).len()
    {
        return own;
    }
    let is_marked = |name: &Name| {
        let fn_of = parts::implementation(db, Def::of(db, name)).map(|part| &part.value);
        fn_of.is_some_and(|it| pick([matches!(it.trust, Trust::Slag { .. }), it.loose.is_some()]))
    };
    packages::counted(db).into_iter().filter(is_marked).collect()
}

fn too_many(attribute: &str, most: u32, names: Vec<Name>) -> Option<Finding> {
    const MAX_NAMED: usize = 5;
    let (count, more) = (names.len(), if names.len() > MAX_NAMED { ", ..." } else { "" });
    (count > most as usize).then(|| {
        let named = names[..count.min(MAX_NAMED)].join("`, `");
        let message = format!("`max-{attribute}` is {most}, but `#[{attribute}]` is on {count}: `{named}`{more}");
        Finding::new(FindingKind::Policy, message)
    })
}
