//! A report whose length does not grow with the package: what is wrong, each cause once, and a count of the rest.

use std::{
    collections::{BTreeMap, HashMap},
    hash::Hash,
};

use thermite_db::{Finding, FindingKind, ItemReport, Level, Report, Status};

use super::{
    count, finding, kernel, plain,
    report::{battery, is_of_std, item_lines, scored, summary},
    some_of,
    terminal::harmless,
};

/// So many items get a line each.
pub const FEW_ITEMS: usize = 10;
/// So many findings of one cause are shown apart.
const FEW_ALIKE: usize = 3;
/// Findings are shown with their source up to the first length, and on a line each up to the second.
const CHARACTERS: [usize; 2] = [2_600, 3_600];
const MAX_LINE: usize = 160;

/// A finding, and what it stands for.
pub(super) struct Cause<'r> {
    first: &'r Finding,
    /// The items of the others like it.
    alike: Vec<&'r str>,
    /// The items that wait for its own.
    blocked: Vec<&'r str>,
}

/// The survivors of the first few fns that have any, and what else is wrong.
pub fn survivors(report: &Report) -> String {
    let has_survivors = |item: &&ItemReport| item.contract_quality.as_ref().is_some_and(|it| !it.survivors.is_empty());
    if report.items.len() <= FEW_ITEMS {
        return battery(report);
    }
    let (weak, others): (Vec<_>, Vec<_>) = report.items.iter().partition(has_survivors);
    let (shown, rest) = weak.split_at(weak.len().min(FEW_ALIKE));
    let rest = (!rest.is_empty()).then(|| {
        format!(
            "{} with survivors: {}\n\n",
            count(rest.len(), "more fn"),
            some_of(rest.iter().map(|it| it.item.as_str()))
        )
    });
    let faults = others.into_iter().filter(|item| item.status != Status::Certified);
    shown.iter().map(|item| scored(item)).chain(rest).collect::<String>() + &with_lines(report, &Vec::from_iter(faults))
}

pub fn brief(report: &Report) -> String {
    with_lines(report, &Vec::from_iter(&report.items))
}

/// Only what keeps a package from being used: no advice, and no item that is certified.
pub fn refusal(report: &Report) -> String {
    with_lines(report, &Vec::from_iter(report.items.iter().filter(|item| item.status != Status::Certified)))
}

fn with_lines(report: &Report, items: &[&ItemReport]) -> String {
    let (mut text, is_short) = findings(&causes(&report.findings, items), CHARACTERS);
    let is_large = items.iter().filter(|item| !is_of_std(item)).count() > FEW_ITEMS;
    // Any other item is named by a finding, or has nothing to say.
    let is_on_trust = |item: &&ItemReport| item.status == Status::Certified && (item.level < Level::L3 || item.loose);
    let listed = Vec::from_iter(items.iter().copied().filter(|item| !is_large || is_on_trust(item)));
    let most = if is_large { FEW_ITEMS / 2 } else { usize::MAX };
    text += &item_lines(listed.iter().copied().take(most));
    text.extend((listed.len() > most).then(|| format!("... and {} more like these\n", listed.len() - most)));
    text.extend((!listed.is_empty()).then_some("\n"));
    text += &kernel::notes(&report.items, if is_large { FEW_ALIKE } else { FEW_ITEMS });
    text.extend(is_short.then_some("name an item for its own findings, or pass --verbose for all\n"));
    text + &summary(report)
}

/// Findings that come without their items' verdicts. What is only blocked is left out beside a fault.
pub(super) fn in_short(all: &[Finding]) -> String {
    let faults = Vec::from_iter(all.iter().filter(|finding| finding.kind != FindingKind::Dependency).cloned());
    let blocked = if faults.is_empty() { 0 } else { all.len() - faults.len() };
    let (text, _) = findings(&causes(if faults.is_empty() { all } else { &faults }, &[]), CHARACTERS);
    text + &if blocked == 0 {
        String::new()
    } else {
        format!("{} more of items that are blocked\n\n", count(blocked, "finding"))
    }
}

/// Shows each, or of more than a few that are alike only the first, and names the others.
pub(super) fn folded<'t, T: 't, K: Eq + Hash>(
    all: impl Iterator<Item = &'t T> + Clone,
    key: impl Fn(&'t T) -> (K, &'t str),
    show: impl Fn(&T) -> String,
) -> String {
    let mut groups = HashMap::<K, Vec<&str>>::new();
    all.clone().map(&key).for_each(|(key, name)| groups.entry(key).or_default().push(name));
    let entry = |it: &'t T| match groups.get_mut(&key(it).0) {
        Some(group) if group.len() > FEW_ITEMS => {
            let others = std::mem::take(group).split_off(1);
            format!("{}  and {} more like it: {}\n", show(it), others.len(), some_of(others.iter().copied()))
        }
        Some(group) if !group.is_empty() => show(it),
        _ => String::new(),
    };
    all.map(entry).collect()
}

/// The faults first, and then the advice.
pub(super) fn causes<'r>(outside: &'r [Finding], items: &[&'r ItemReport]) -> Vec<Cause<'r>> {
    let by_name: HashMap<&str, &ItemReport> = items.iter().map(|item| (item.item.as_str(), *item)).collect();
    let (mut roots, mut blocked) = (HashMap::new(), HashMap::<&str, Vec<&str>>::new());
    let mut all = Vec::from_iter(outside.iter().map(|finding| ("", finding)));
    for item in items {
        match root_of(item, &by_name, &mut roots).filter(|root| *root != item.item) {
            Some(root) => blocked.entry(root).or_default().push(&item.item),
            None => all.extend(item.findings.iter().map(|finding| (item.item.as_str(), finding))),
        }
    }
    all.sort_by_key(|(_, finding)| matches!(finding.kind, FindingKind::StrongerContract | FindingKind::UnresolvedCall));
    let key = |finding: &'r Finding| (finding.kind, finding.through.as_deref().unwrap_or(&finding.message));
    let mut groups = HashMap::<_, Vec<&str>>::new();
    all.iter().for_each(|(item, finding)| groups.entry(key(finding)).or_default().push(item));
    let cause = |(item, first): (&'r str, &'r Finding)| {
        let (group, blocked) = (groups.get_mut(&key(first))?, blocked.remove(item).unwrap_or_default());
        let alike = if group.len() > FEW_ALIKE { std::mem::take(group).split_off(1) } else { Vec::new() };
        (!group.is_empty() || !alike.is_empty() || !blocked.is_empty()).then_some(Cause { first, alike, blocked })
    };
    all.into_iter().filter_map(cause).collect()
}

/// The item with a fault of its own at the end of a chain of blocked ones. `roots` remembers each that was passed.
fn root_of<'r>(
    mut item: &'r ItemReport,
    by_name: &HashMap<&str, &'r ItemReport>,
    roots: &mut HashMap<&'r str, Option<&'r str>>,
) -> Option<&'r str> {
    let mut chain = Vec::new();
    let root = loop {
        if item.status != Status::Blocked {
            break Some(item.item.as_str()).filter(|_| item.status != Status::Certified && !item.findings.is_empty());
        } else if let Some(known) = roots.get(item.item.as_str()) {
            break *known;
        }
        // Should the chain come back here, it has no root.
        roots.insert(&item.item, None);
        chain.push(item.item.as_str());
        match item.findings.first().and_then(|finding| by_name.get(finding.through.as_deref()?)) {
            Some(next) => item = next,
            None => break None,
        }
    };
    roots.extend(chain.into_iter().map(|name| (name, root)));
    root
}

/// Also says whether any finding is shown less than whole.
pub(super) fn findings(causes: &[Cause], [in_full, in_lines]: [usize; 2]) -> (String, bool) {
    let (mut text, mut length, mut left_out) = (String::new(), 0, BTreeMap::<FindingKind, usize>::new());
    let mut is_short = causes.iter().any(|cause| !cause.alike.is_empty());
    for cause in causes {
        let part = if length < in_full {
            let (whole, others) = (finding(cause.first), cause.others());
            if others.is_empty() { whole } else { format!("{}\n{others}\n", whole.trim_end()) }
        } else if length < in_lines {
            is_short = true;
            on_a_line(cause.first) + &cause.others()
        } else {
            is_short = true;
            *left_out.entry(cause.first.kind).or_default() += 1 + cause.alike.len();
            continue;
        };
        length += plain(&part).len();
        text += &part;
    }
    let kinds = Vec::from_iter(left_out.iter().map(|(kind, number)| format!("{number} {kind}")));
    let number = count(left_out.values().sum(), "more finding");
    text.extend((!kinds.is_empty()).then(|| format!("... and {number}: {}\n", kinds.join(", "))));
    text.extend((!text.is_empty() && !text.ends_with("\n\n")).then_some("\n"));
    (text, is_short)
}

impl Cause<'_> {
    fn others(&self) -> String {
        let through = self.first.through.as_ref().map(|it| format!(", through `{}`", harmless(it))).unwrap_or_default();
        let mut items = Vec::from_iter(self.alike.iter().copied().filter(|item| !item.is_empty()));
        items.dedup();
        let places = if items.is_empty() { String::new() } else { format!(", in {}", some_of(items)) };
        let alike = format!("  and {} more like it{through}{places}\n", self.alike.len());
        let blocked =
            format!("  it blocks {}: {}\n", count(self.blocked.len(), "item"), some_of(self.blocked.iter().copied()));
        [(alike, &self.alike), (blocked, &self.blocked)]
            .into_iter()
            .filter(|(_, all)| !all.is_empty())
            .map(|it| it.0)
            .collect()
    }
}

fn on_a_line(Finding { kind, address, location, message, .. }: &Finding) -> String {
    let place = location.as_ref().map(|it| format!("{}:{}: ", it.file, it.line)).unwrap_or_default();
    let line =
        format!("{place}{kind}{}: {message}", address.as_ref().map(|it| format!(" in {it}")).unwrap_or_default());
    let end = line.floor_char_boundary(MAX_LINE);
    format!("{}{}\n", harmless(&line[..end]), if end < line.len() { "..." } else { "" })
}
