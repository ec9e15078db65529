//! What a package asks of its report, beyond every item being certified.

use thermite_ladder::ir::Name;

use crate::{
    Finding, FindingKind, ItemReport, Level, Report, Settings,
    check::assemble::finding_in,
    db::{Db, Def, Inputs},
    digest,
    lower::Trust,
    queries::{
        certificate::certificate,
        items::{name_range, package_names, parse_of},
        parts,
        remark::Remark,
    },
};

const DEFAULT_FLOOR: f64 = 0.6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Policy {
    pub(crate) min_level: Option<Level>,
    pub(crate) mutation_floor: Option<f64>,
    pub(crate) max_slag: Option<u32>,
    pub(crate) max_loose: Option<u32>,
    pub(crate) requires_sign_off: bool,
    /// Unset, it holds just for a binary with foreign code.
    pub(crate) requires_sandbox: Option<bool>,
}

/// Someone's word that they have read a slag fn, as it was when it had this hash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SignOff {
    pub(crate) by: String,
    pub(crate) hash: String,
}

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

impl Policy {
    /// What the caller has set wins over the manifest.
    pub(crate) fn under(self, settings: &Settings) -> Policy {
        Policy {
            min_level: settings.min_level.or(self.min_level),
            mutation_floor: settings.mutation_floor.or(self.mutation_floor),
            ..self
        }
    }

    pub(crate) fn requires_sandbox_for(self, has_foreign_code: bool) -> bool {
        self.requires_sandbox.unwrap_or(has_foreign_code)
    }

    /// Whether some binary that `before` kept from running without a sandbox now may.
    pub(crate) fn requires_less_sandbox_than(self, before: Policy) -> bool {
        [false, true]
            .into_iter()
            .any(|foreign| before.requires_sandbox_for(foreign) && !self.requires_sandbox_for(foreign))
    }

    pub(crate) fn floor(self) -> f64 {
        self.mutation_floor.unwrap_or(DEFAULT_FLOOR)
    }

    pub(crate) fn enforce(self, db: &dyn Db, report: &mut Report) {
        let breaches = [
            self.min_level.and_then(|least| below_level(report, least)),
            self.max_slag.and_then(|most| too_many("slag", most, marked(db, report, |[slag, _]| slag))),
            self.max_loose.and_then(|most| too_many("loose", most, marked(db, report, |[_, loose]| loose))),
        ];
        let slag = report.items.iter().filter(|item| item.slag && self.requires_sign_off);
        let unsigned: Vec<Finding> = slag.filter_map(|item| unsigned(db, item)).collect();
        report.fail_with(breaches.into_iter().flatten().chain(unsigned));
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sandbox_is_asked_for_most_when_true_and_least_when_false() {
        let policies =
            [Some(false), None, Some(true)].map(|requires_sandbox| Policy { requires_sandbox, ..Policy::default() });
        for (rank, before) in policies.into_iter().enumerate() {
            assert_eq!(
                policies.map(|after| after.requires_less_sandbox_than(before)),
                [0, 1, 2].map(|other| other < rank)
            );
        }
    }
}
