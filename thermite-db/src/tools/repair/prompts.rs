//! What a proposer is told, and how a critic's word is read.

use std::fmt::Write;

use thermite_ladder::ir::Name;

use super::{acceptance::holds, bench::Bench, dialogue::Setback};
use crate::{
    base::{
        error::Error,
        report::{Finding, ItemKind, Report},
    },
    ide::goal::{self, Claim, Goal},
    queries::{db::Def, items::declaration, parts, unit},
};

const MAX_LEMMAS: usize = 20;
const MAX_FINDINGS: usize = 8;
const MAX_SETBACKS: usize = 3;
const MAX_QUOTED_BYTES: usize = 12_000;

const RULES: &str = "You may change only its `inv`s, `dec`s, `assert`s, `spec let`s and calls of lemmas, fill its holes, \
and add new lemmas and spec fns. A lemma's body is yours. Every signature, contract, type and existing spec fn, and all \
existing code, is pinned: a reply that changes any, shadows a built-in, or adds an attribute or a hole is refused. \
End your reply with one ```thermite block that holds the whole item and any new ones.";

/// So that first attempts differ even where a model's replies do not vary.
const APPROACHES: [&str; 3] = [
    "Look for the smallest change that works.",
    "Start from the `ens`: say what is known of the part that is done, and of the part that is left.",
    "Consider which step the solver cannot take alone, and give it as an `assert` or a lemma.",
];

/// The goal state of an item on the bench, with all that it mentions.
pub(super) fn brief(bench: &Bench, name: &Name, lessons: &[String]) -> Result<String, Error> {
    let report = bench.check()?;
    let Goal { source, holes, facts, context, .. } = goal::goal(&bench.db, name, &report);
    let mut text = format!("# The item\n{}", fenced(&source));
    let mut section = |title: &str, body: String| {
        if !body.is_empty() {
            write!(text, "\n# {title}\n{body}").expect("a String takes any text");
        }
    };
    let code = |items: Vec<String>| if items.is_empty() { String::new() } else { fenced(&items.join("\n\n")) };
    section("What the checker says", findings(&report, [name].into_iter()));
    for hole in holes {
        let claims =
            |claims: &[Claim]| bullets(claims.iter().map(|claim| format!("{} ({})", claim.text, claim.origin)));
        let names = hole.variables.iter().map(|it| format!("{}: {}", it.name, it.ty.as_deref().unwrap_or("?")));
        let (names, given, want) = (bullets(names), claims(&hole.given), claims(&hole.want));
        section(&format!("At {}", hole.address), format!("In scope:\n{names}Given:\n{given}Wanted:\n{want}"));
    }
    section("What it mentions", code(context.into_iter().map(|it| it.source).collect()));
    section("Already known of those spec fns", bullets(facts));
    section("Proved lemmas that may help", code(related_lemmas(bench, name, &report)));
    section("Invariants that hold, and do not suffice", bullets(lessons.iter().cloned()));
    Ok(text)
}

/// Those that speak of the same spec fns come first, and then those that speak of none.
fn related_lemmas(bench: &Bench, name: &Name, report: &Report) -> Vec<String> {
    let db = &bench.db;
    let spec_fns = |name: &Name| unit::definitions(db, Def::of(db, name)).into_iter().flat_map(|it| it.spec_fns.keys());
    let called = parts::dependencies(db, Def::of(db, name));
    let proved = report.items.iter().filter(|item| item.kind == ItemKind::Lemma && holds(item));
    let others = proved.map(|item| Name::new(&item.item)).filter(|lemma| lemma != name && !called.contains(lemma));
    let shared = |lemma: &Name| spec_fns(lemma).filter(|it| spec_fns(name).any(|own| own == *it)).count();
    let mut related: Vec<Name> = others.filter(|lemma| shared(lemma) > 0 || spec_fns(lemma).next().is_none()).collect();
    related.sort_by_cached_key(|lemma| std::cmp::Reverse(shared(lemma)));
    related.iter().take(MAX_LEMMAS).map(|lemma| declaration(db, lemma)).collect()
}

pub(super) fn findings<'n>(report: &Report, names: impl Iterator<Item = &'n Name>) -> String {
    let items = names.filter_map(|name| report.item(name)).filter(|item| !holds(item));
    items.flat_map(|item| item.findings.iter().take(MAX_FINDINGS)).map(finding).collect()
}

pub(super) fn finding(finding: &Finding) -> String {
    let mut lines =
        vec![format!("- {} at {}: {}", finding.kind, finding.address.as_deref().unwrap_or(""), finding.message)];
    lines.extend(finding.location.iter().map(|location| format!("  in: {}", location.source.trim())));
    lines.extend(finding.witness.iter().map(|witness| {
        let values: Vec<String> = witness.values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        format!("  witness ({}): {}", witness.origin, quoted(&values.join(", ")))
    }));
    lines.extend(finding.suggested_move.iter().map(|suggestion| format!("  suggested: {suggestion}")));
    lines.join("\n") + "\n"
}

pub(super) fn first(brief: &str, name: &Name, nth: u32) -> String {
    format!("{brief}\n# Your task\nGet `{name}` proved. {} {RULES}\n", APPROACHES[nth as usize % APPROACHES.len()])
}

pub(super) fn retry(brief: &str, name: &Name, setbacks: &[Setback], advice: &str) -> String {
    let advice = if advice.is_empty() { String::new() } else { format!("\n# A critic's advice\n{}\n", quoted(advice)) };
    format!("{brief}{}{advice}\n# Your task\nGet `{name}` proved. {RULES}\n", history(setbacks))
}

pub(super) fn plan(brief: &str, name: &Name, setbacks: &[Setback]) -> String {
    format!(
        "{brief}{}\n# Your task\nSplit the proof of `{name}` into small new lemmas. Give each its `req` and `ens` and the \
         body `{{}}`: they are proved later, and a false one is found out at once. Give `{name}` too, with the calls and \
         annotations by which it follows from them. {RULES}\n",
        history(setbacks)
    )
}

pub(super) fn triage(brief: &str, setback: &Setback) -> String {
    format!(
        "{brief}{}\n# Your task\nYou are the critic, and write no proof. Start your reply with one word: RETRY if a \
         corrected attempt can work, DECOMPOSE if it takes lemmas that need proofs of their own, or GIVE_UP if no proof \
         can exist. Then say in a few sentences what went wrong and what to do.\n",
        history(std::slice::from_ref(setback))
    )
}

pub(super) fn draft(task: &str, declarations: &[String], setbacks: &[Setback]) -> String {
    let package = match declarations {
        [] => String::new(),
        all => format!("\n# What the package has already\n{}", fenced(quoted(&all.join("\n\n")))),
    };
    format!(
        "# What is wanted\n{task}\n{package}{}\n# Your task\nWrite the contract, and no code: a fn with the body \
         `{{ ?0 }}`, and any new types, consts and spec fns that it needs. Its `ens` must determine the outcome, and its \
         `req` must rule out only what cannot be done. It is pinned before anyone writes the body. Use no attribute, no `panic` or `diverge`, and \
         no name that the package or a built-in has. End your reply with one ```thermite block that holds the items.\n",
        history(setbacks)
    )
}

fn history(setbacks: &[Setback]) -> String {
    let told = |Setback { reply, why, details, .. }: &Setback| {
        format!("\n# An attempt that failed\n{}\n\nWhy: {why}\n{details}", quoted(reply))
    };
    setbacks[setbacks.len().saturating_sub(MAX_SETBACKS)..].iter().map(told).collect()
}

fn quoted(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_QUOTED_BYTES)]
}

fn fenced(code: &str) -> String {
    format!("```thermite\n{code}\n```\n")
}

fn bullets(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("- {line}\n")).collect()
}

/// What a critic advises.
pub(super) enum Triage {
    Retry,
    Decompose,
    GiveUp,
}

impl Triage {
    /// Anything unclear means another try.
    pub(super) fn of(reply: &str) -> Triage {
        let start = reply.trim_start_matches(|c: char| !c.is_alphabetic()).to_ascii_uppercase();
        if start.starts_with("DECOMPOSE") {
            Triage::Decompose
        } else if start.starts_with("GIVE_UP") || start.starts_with("GIVE UP") {
            Triage::GiveUp
        } else {
            Triage::Retry
        }
    }
}
