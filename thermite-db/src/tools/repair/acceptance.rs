//! Whether a checked package is better than it was.

use std::collections::BTreeSet;

use thermite_ladder::ir::Name;

use crate::base::report::{FindingKind, ItemReport, Level, Report, Scope, Status};

/// An item that is to be proved, with what it may take for granted.
#[derive(Clone)]
pub(super) struct Target {
    pub(super) name: Name,
    /// The items that it named before any change. It may lean on those as it did, proved or not.
    pub(super) named: BTreeSet<Name>,
}

pub(super) fn holds(item: &ItemReport) -> bool {
    item.status == Status::Certified && item.level >= Level::L3
}

pub(super) fn in_words(item: &ItemReport) -> String {
    let state = if item.status == Status::Certified { item.level.name() } else { item.status.name() };
    let why = item.findings.first().map_or(String::new(), |finding| format!(": {}", finding.message));
    format!("`{}` is {state}{why}", item.item)
}

/// Why the target is not proved, if it is not. `needs` are the new items, and those that the target now names.
pub(super) fn shortfall(after: &Report, target: &Target, needs: &[Name], new: &[Name]) -> Option<String> {
    let of = |name: &Name| after.item(name).ok_or_else(|| format!("`{name}` is gone"));
    let judge = || {
        for name in [&target.name].into_iter().chain(new) {
            Some(of(name)?).filter(|item| !holds(item)).map_or(Ok(()), |item| Err(in_words(item)))?;
        }
        // A call of a lemma that is false would prove anything, and so may one of a slag fn.
        let fresh = needs.iter().filter(|name| **name != target.name && !target.named.contains(*name));
        let is_unproved = |item: &&ItemReport| item.scope != Some(Scope::EndToEnd);
        let unproved = fresh.chain(new).filter_map(|name| after.item(name)).find(is_unproved);
        unproved.map_or(Ok(()), |item| Err(format!("it would lean on `{}`, which is not proved", item.item)))
    };
    judge().err()
}

/// What is worse than it was, if anything is.
pub(super) fn regression(before: &Report, after: &Report) -> Option<String> {
    let levels: rustc_hash::FxHashMap<&str, &ItemReport> = after.items.iter().map(|it| (&*it.item, it)).collect();
    let lowered = before.items.iter().find_map(|old| match levels.get(&*old.item) {
        Some(new) => (new.level < old.level).then(|| format!("{}, and it was {}", in_words(new), old.level)),
        None => Some(format!("`{}` is gone", old.item)),
    });
    let faults = |report: &Report| report.findings.iter().filter(|it| it.kind != FindingKind::Policy).count();
    lowered.or_else(|| after.findings.first().filter(|_| faults(after) > faults(before)).map(|it| it.message.clone()))
}
