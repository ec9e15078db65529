//! A whole report: the findings, a line for each item, and the level.

use thermite_db::{Determinacy, Finding, FindingKind, ItemReport, Level, Report, Scope, Status};

use super::{BAD, DOUBTFUL, GOOD, Style, count, finding, kernel, left_out, survivor::survivor, terminal::harmless};

const MAX_FINDINGS: usize = 200;
/// Of the items that are certified, and again of those that are not.
const MAX_ITEM_LINES: usize = 1_000;
const MAX_NAME_WIDTH: usize = 40;
const MAX_VIA: usize = 5;

pub fn report(report: &Report) -> String {
    let mut text = findings(report);
    text += &item_lines(&report.items);
    if !report.items.is_empty() {
        text.push('\n');
    }
    text + &kernel::notes(&report.items, MAX_FINDINGS) + &summary(report)
}

/// Every survivor, under the score of its fn.
pub fn battery(report: &Report) -> String {
    let mut text: String = report.findings.iter().map(finding).chain(report.items.iter().map(scored)).collect();
    if !text.is_empty() && !text.ends_with("\n\n") {
        text.push('\n');
    }
    text + &summary(report)
}

pub(super) fn scored(item: &ItemReport) -> String {
    let mut findings = item.findings.clone();
    findings.iter_mut().for_each(|finding| finding.survivors.clear());
    let survivors = item.contract_quality.iter().flat_map(|quality| &quality.survivors).map(survivor);
    let details: String = findings.iter().map(finding).chain(survivors).collect();
    let score = Some(score(item)).filter(|score| !score.is_empty()).map(|score| format!(": {score}"));
    let gap = if details.is_empty() { "" } else { "\n" };
    format!("{}{}\n{gap}{details}", item_line(item, 0).trim_end(), score.unwrap_or_default())
}

fn score(item: &ItemReport) -> String {
    let Some(quality) = &item.contract_quality else { return String::new() };
    if quality.nothing_to_constrain {
        return "nothing to constrain".into();
    }
    let determinacy = quality.determinacy.map(|it| match it {
        Determinacy::Unrefuted => "no second outcome found".to_owned(),
        _ => it.name().replace('_', " "),
    });
    let killed = quality.mutants_killed.as_ref().map_or("no score".into(), |killed| format!("{killed} mutants killed"));
    let equivalent = quality.equivalent_within.map(|it| {
        format!("{} equivalent up to {} elements and {} rounds", quality.equivalent_mutants, it.length, it.rounds)
    });
    let undecided = (quality.undecided_mutants > 0).then(|| format!("{} undecided", quality.undecided_mutants));
    [determinacy, Some(killed), equivalent, undecided].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn findings(report: &Report) -> String {
    let mut all = report.findings.iter().chain(report.items.iter().flat_map(|item| &item.findings));
    let shown: String = all.by_ref().take(MAX_FINDINGS).map(finding).collect();
    shown + &left_out(all.count(), "finding")
}

pub(super) fn item_lines<'r>(items: impl IntoIterator<Item = &'r ItemReport>) -> String {
    let (of_std, items): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| is_of_std(item));
    let level = of_std.iter().map(|item| item.level).min();
    let of_std = level.map(|it| format!("{GOOD}certified{GOOD:#} {it} {} of std\n", count(of_std.len(), "item")));
    let width = items.iter().map(|item| item.item.len()).max().unwrap_or(0).min(MAX_NAME_WIDTH);
    let mut seen = [0, 0];
    let has_room = |item: &&ItemReport| {
        let seen = &mut seen[usize::from(item.status == Status::Certified)];
        *seen += 1;
        *seen <= MAX_ITEM_LINES
    };
    let lines: Vec<String> = items.iter().copied().filter(has_room).map(|item| item_line(item, width)).collect();
    of_std.unwrap_or_default() + &lines.concat() + &left_out(items.len() - lines.len(), "item")
}

/// Those are only counted.
pub(super) fn is_of_std(item: &ItemReport) -> bool {
    item.status == Status::Certified && item.item.starts_with("std::")
}

/// An item's line without the room that lines it up with others.
pub(super) fn headline(item: &ItemReport) -> String {
    let (style, detail) = (style_of(item), detail(item));
    let colon = if detail.is_empty() { "" } else { ": " };
    format!("{style}{}{style:#} {} {} {}{colon}{detail}", item.status, item.level, item.kind, harmless(&item.item))
}

fn style_of(item: &ItemReport) -> Style {
    match (item.status, item.scope) {
        (Status::Certified, Some(Scope::Conditional)) | (Status::Open | Status::Blocked | Status::Degraded, _) => {
            DOUBTFUL
        }
        (Status::Certified, _) if item.level < Level::L3 => DOUBTFUL,
        (Status::Certified, _) => GOOD,
        _ => BAD,
    }
}

fn item_line(item: &ItemReport, width: usize) -> String {
    let style = style_of(item);
    let name: String = harmless(&item.item).chars().take(200).collect();
    let line =
        format!("{style}{:>9}{style:#} {} {:<7} {name:<width$}  {}", item.status, item.level, item.kind, detail(item));
    line.trim_end().to_owned() + "\n"
}

pub fn detail(item: &ItemReport) -> String {
    let mut words: Vec<String> = Vec::new();
    match item.bounds {
        Some(bounds) => words.push(format!("not proved (checked for {bounds})")),
        None if item.level == Level::L1 => words.push("not proved".into()),
        None => {}
    }
    words.extend(item.kernel.as_ref().and_then(kernel::profile));
    let kinds = item
        .findings
        .iter()
        .map(|finding| finding.kind)
        .filter(|kind| !matches!(kind, FindingKind::StrongerContract | FindingKind::UnresolvedCall));
    for kind in kinds.map(|kind| kind.to_string()) {
        if !words.contains(&kind) {
            words.push(kind);
        }
    }
    let flags =
        [(item.slag, "slag"), (item.boundary, "boundary"), (item.loose, "loose"), (item.timed_out, "cut short")];
    words.extend(flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, word)| word.to_owned()));
    let via: Vec<String> = item.via.iter().filter(|other| **other != item.item).map(|other| harmless(other)).collect();
    if let Some(scope) = item.scope.filter(|_| !via.is_empty()) {
        let more = if via.len() > MAX_VIA { ", ..." } else { "" };
        words.push(format!("{scope} via {}{more}", via[..via.len().min(MAX_VIA)].join(", ")));
    }
    words.join(", ")
}

pub(super) fn summary(report: &Report) -> String {
    let tally = |status: &Status| {
        let number = report.items.iter().filter(|item| item.status == *status).count();
        (number > 0).then(|| format!("{number} {status}"))
    };
    let mut parts: Vec<String> = Status::ALL.iter().rev().filter_map(tally).collect();
    let is_free = |item: &&ItemReport| {
        item.contract_quality.as_ref().is_some_and(|it| it.determinacy == Some(Determinacy::WhollyFree))
    };
    parts.extend(
        Some(report.items.iter().filter(is_free).count())
            .filter(|&free| free > 0)
            .map(|free| format!("{free} wholly free")),
    );
    if !report.findings.is_empty() {
        let has_place =
            |finding: &Finding| matches!(finding.kind, FindingKind::Rust | FindingKind::Effect | FindingKind::Type);
        let place = match &report.findings {
            findings if findings.iter().any(has_place) => "in building",
            findings if findings.iter().any(|finding| finding.kind == FindingKind::Export) => "in exporting",
            _ => "outside any item",
        };
        parts.push(format!("{} {place}", count(report.findings.len(), "error")));
    }
    let (style, verdict) = match report.passed {
        true if report.level < Level::L3 => (DOUBTFUL, "passed"),
        true => (GOOD, "passed"),
        false => (BAD, "not passed"),
    };
    let rung = match report.level {
        Level::L1 => " (some contracts are not proved)",
        Level::L2 => " (some contracts are checked only within bounds)",
        _ => "",
    };
    let battery = if report.battery { "" } else { " (proofs only: the vacuity battery did not run)" };
    let shard = report.shard.map(|shard| format!("shard {shard} ")).unwrap_or_default();
    let parts = if parts.is_empty() { "no item".into() } else { parts.join(", ") };
    let caveat = if report.shard.is_some() {
        "a shard does not tell what its items lean on; end with a whole check\n"
    } else {
        ""
    };
    format!("{shard}{style}{verdict}{style:#}, level {}{rung}: {parts}{battery}\n{caveat}", report.level)
}
