//! The trust statement, and a recheck.

use std::collections::HashMap;

use thermite_db::{
    Audit, AuditedItem, Drift, Exposed, ItemKind, Level, Output, Recheck, Statement, Status, Target, Trusted,
    TrustedKind,
};

use super::{BAD, DOUBTFUL, GOOD, count, finding::shortened, kernel, left_out, overview, refusal, terminal::harmless};

const MAX_LINES: usize = 200;
pub(super) const HELPERS: &str = "Helpers, which only the fns above call";
pub(super) const REVIEWS: &str = "Is it what was meant? Opinions, which change no level";

pub(super) const DEPENDENCIES: &str = "Depends on";

pub(super) fn dependency(it: &thermite_db::Dependency) -> String {
    let version = it.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    format!(
        "{}{version} from {}: content {}, mutation floor {}",
        it.package,
        it.origin,
        &it.digest[..16],
        it.mutation_floor
    )
}

pub fn audit(audit: &Audit) -> String {
    let statement = &audit.statement;
    let mut text: String = super::brief::in_short(&audit.findings);
    let style = if !audit.passed {
        BAD
    } else if statement.level < Level::L3 {
        DOUBTFUL
    } else {
        GOOD
    };
    text += &format!("{style}{}{style:#}\n{}\n", harmless(&title(audit)), harmless(&verdict(audit)));
    let summary =
        overview::summary(audit).into_iter().map(|(topic, answer)| format!("{topic:<11}{}", harmless(&answer)));
    section(&mut text, "In short", summary, "line");

    let contract = |item: &AuditedItem| {
        let declaration: String = item.declaration.lines().map(|line| format!("    {}\n", harmless(line))).collect();
        format!(
            "{}\n{declaration}",
            harmless(&format!("{} {}: {}", item.level, item.item, facts(item).join(", "))).trim_end_matches(": ")
        )
    };
    let Parts { exposed, words, helpers } = Parts::of(audit);
    let shown = |(item, exposed): &(&AuditedItem, &Exposed)| {
        let flags = exposed.flags.iter().map(|flag| format!("    {DOUBTFUL}! {}{DOUBTFUL:#}\n", harmless(flag)));
        let seen = overview::observations(exposed).into_iter().map(|line| format!("    - {}\n", harmless(&line)));
        contract(item) + &flags.chain(seen).collect::<String>()
    };
    section(&mut text, "What it offers", exposed.iter().map(shown), "fn");
    section(&mut text, "The words that the contracts use, and lemmas", words.into_iter().map(contract), "item");
    let trusted = |it: &Trusted| {
        let details: String =
            details(it).iter().map(|(label, value)| format!("\n    {label}: {}", shortened(value))).collect();
        format!("{} ({}){details}", harmless(&it.item), it.kind)
    };
    section(&mut text, "Taken on trust", statement.trusted.iter().map(trusted), "fn");
    section(&mut text, DEPENDENCIES, statement.dependencies.iter().map(|it| harmless(&dependency(it))), "package");
    let opinions = audit.reviews.iter().map(|it| shortened(&format!("{}: {}", it.item, super::review::opinion(it))));
    section(&mut text, REVIEWS, opinions, "answer");
    section(&mut text, "Worth a second look", cautions(statement).iter().map(|line| shortened(line)), "line");
    section(
        &mut text,
        &format!("Enforced in {}", target(statement)),
        statement.enforcement.enforced.iter().cloned(),
        "line",
    );
    let gap = |gap: &thermite_db::Gap| {
        let items =
            if gap.items.is_empty() { String::new() } else { format!(" ({})", shortened(&gap.items.join(", "))) };
        format!("{}{items}", gap.explanation)
    };
    section(&mut text, "Not enforced", statement.enforcement.not_enforced.iter().map(gap), "line");
    section(&mut text, "Checked by", [tools(statement)].into_iter(), "line");
    section(&mut text, "Terms", overview::TERMS.iter().map(|(term, meaning)| format!("{term:<7}{meaning}")), "term");
    section(&mut text, HELPERS, helpers.into_iter().map(contract), "fn");
    text
}

/// The items, in the order in which a reader needs them.
pub(super) struct Parts<'a> {
    pub(super) exposed: Vec<(&'a AuditedItem, &'a Exposed)>,
    pub(super) words: Vec<&'a AuditedItem>,
    pub(super) helpers: Vec<&'a AuditedItem>,
}

impl Parts<'_> {
    pub(super) fn of(audit: &Audit) -> Parts<'_> {
        let exposed: HashMap<&String, &Exposed> = audit.exposed.iter().map(|it| (&it.item, it)).collect();
        let mut parts = Parts { exposed: Vec::new(), words: Vec::new(), helpers: Vec::new() };
        for item in &audit.statement.items {
            match exposed.get(&item.item) {
                _ if item.kind != ItemKind::Fn => parts.words.push(item),
                Some(exposed) => parts.exposed.push((item, exposed)),
                None => parts.helpers.push(item),
            }
        }
        parts
    }
}

fn section(text: &mut String, heading: &str, mut entries: impl Iterator<Item = String>, noun: &str) {
    let shown: String = entries.by_ref().take(MAX_LINES).map(|entry| format!("  {entry}\n")).collect();
    if !shown.is_empty() {
        *text += &format!("\n{}\n{}\n{}", harmless(heading), shown.trim_end(), left_out(entries.count(), noun));
    }
}

pub(super) fn title(Audit { statement, output, .. }: &Audit) -> String {
    let name = format!("{} {}", statement.package, statement.version.as_deref().unwrap_or_default());
    let output = match output {
        Some(Output::Specified) => ": its output is specified",
        Some(Output::PartlySpecified) => ": its output is only partly specified",
        Some(_) => ": its output is not specified",
        None => "",
    };
    format!("{}{output}", name.trim_end())
}

pub(super) fn target(statement: &Statement) -> String {
    match &statement.target {
        Target::Binary { entry } => format!("a binary that runs `{}`", entry.as_deref().unwrap_or_default()),
        Target::Kernel => "a kernel crate".into(),
        _ => "a library crate".into(),
    }
}

/// The statement in a sentence or two.
pub(super) fn verdict(audit: &Audit) -> String {
    let statement = &audit.statement;
    let fns = || statement.items.iter().filter(|item| item.kind == ItemKind::Fn);
    let (proved, all) = (fns().filter(|item| item.level >= Level::L3).count(), fns().count());
    let tally =
        format!("{proved} of {} {} proved for all inputs", count(all, "fn"), if proved == 1 { "is" } else { "are" });
    let uncertified = statement.items.iter().filter(|item| item.status != Status::Certified).count();
    match (audit.passed, all - proved) {
        (false, _) if uncertified > 0 => {
            format!("Not certified, for the faults of {}. {tally}.", count(uncertified, "item"))
        }
        (false, _) => format!("Not passed, for a fault of the package or of its policy. {tally}."),
        (true, 0) => format!(
            "Certified at {}, end to end: {tally}, and no proof leans on a contract that is not.",
            statement.level
        ),
        (true, rest) => format!(
            "Certified at {}, to the boundary: {tally}. The contracts of the other {rest} are assumed by their callers, and checked at run time.",
            statement.level
        ),
    }
}

/// An item's certificate, but for its level.
pub(super) fn facts(item: &AuditedItem) -> Vec<String> {
    let mut facts = Vec::new();
    facts.extend((item.status != Status::Certified).then(|| item.status.to_string()));
    facts.extend(item.bounds.map(|bounds| format!("checked only for {bounds}")));
    facts.extend((item.level == Level::L1).then(|| "not proved".to_owned()));
    let via: Vec<&str> = item.via.iter().map(String::as_str).filter(|other| *other != item.item).collect();
    facts.extend(item.scope.filter(|_| !via.is_empty()).map(|scope| format!("{scope} via {}", via.join(", "))));
    if let Some(score) = &item.contract_quality {
        facts.extend(score.mutants_killed.as_ref().map(|killed| format!("{killed} mutants killed")));
        facts.extend(score.nothing_to_constrain.then(|| "nothing to constrain".to_owned()));
    }
    facts.extend(item.kernel.as_ref().and_then(kernel::profile));
    facts.extend(item.timed_out.then(|| "cut short".to_owned()));
    facts
}

pub(super) fn details(trusted: &Trusted) -> Vec<(&'static str, String)> {
    let is_slag = trusted.kind == TrustedKind::Slag;
    let effects = match trusted.unresolved_calls.as_deref() {
        _ if trusted.kind != TrustedKind::Boundary => None,
        None => Some("its Rust is not local, and was not read".to_owned()),
        Some([]) => Some("none found outside its row, which proves nothing".to_owned()),
        Some(calls) => Some(format!("not known of {}", calls.join(", "))),
    };
    let details = [
        ("reason", trusted.reason.clone()),
        ("owner", trusted.owner.clone()),
        ("review", trusted.review.clone()),
        ("signed off by", is_slag.then(|| trusted.signed_off_by.clone().unwrap_or("nobody".into()))),
        ("hash", is_slag.then(|| trusted.hash.clone())),
        ("Rust", trusted.rust_path.clone()),
        ("effects", effects),
    ];
    details.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
}

/// What is certified, and may still mislead.
pub(super) fn cautions(statement: &Statement) -> Vec<String> {
    let shadow = |name| format!("`{name}` is this package's own, and not the built-in of that name.");
    statement.shadowed_builtins.iter().map(shadow).collect()
}

pub(super) fn tools(statement: &Statement) -> String {
    let it = &statement.toolchain;
    format!(
        "forge {} ({}), {}; seed {}, budget {} s, mutation floor {}. Every proof trusts these tools, and a build trusts rustc.",
        it.forge,
        it.fingerprint,
        it.solvers.iter().chain(&it.lean).cloned().collect::<Vec<_>>().join(", "),
        it.seed,
        it.budget_seconds,
        it.mutation_floor
    )
}

pub fn recheck(recheck: &Recheck) -> String {
    let line = |Drift { kind, what, recorded, found, .. }: &Drift| {
        let [recorded, found] = [recorded, found]
            .map(|text| text.as_deref().map_or("nothing".into(), |text| shortened(&text.replace('\n', " "))));
        format!(
            "{BAD}drift{BAD:#} in {kind} `{}`: {}\n  recorded: {recorded}\n     found: {found}\n",
            harmless(what),
            kind.meaning()
        )
    };
    let mut drift = recheck.drift.iter();
    let mut text = if recheck.report.is_buildable() { String::new() } else { refusal(&recheck.report) + "\n" };
    text.extend(drift.by_ref().take(MAX_LINES).map(line));
    text += &left_out(drift.count(), "drift");
    if recheck.passed {
        let items = count(recheck.report.items.len(), "item");
        format!(
            "{GOOD}no drift{GOOD:#}: {items} checked again with no cache, and the sources build to this very artifact\n"
        )
    } else {
        format!("{text}{BAD}not as recorded{BAD:#}: {}\n", count(recheck.drift.len(), "drift"))
    }
}
