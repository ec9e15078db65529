//! A repair, and each of its events.

use serde::{Deserialize, Serialize};
use thermite_db::{
    Finding,
    repair::{Event, Outcome, Repaired, Step},
};

use super::{
    BAD, DOUBTFUL, GOOD,
    brief::{FEW_ITEMS, folded, in_short},
    count,
    finding::{finding, shortened},
    terminal::harmless,
};

pub const SCRIPTED: &str = "This run is scripted: its replies were written beforehand, and no model gave them.";

/// Of many items that ended alike, only the first is shown.
pub fn repairs(repairs: &Repairs) -> String {
    let refuted = Vec::from_iter(repairs.items.iter().filter_map(|item| item.counterexample.clone()));
    let failures = if refuted.len() > FEW_ITEMS { in_short(&refuted) } else { refuted.iter().map(finding).collect() };
    with_outcomes(
        repairs,
        &failures,
        &folded(repairs.items.iter(), |it| ((it.outcome, it.previous_status), &it.item), outcome),
    )
}

pub fn all_repairs(repairs: &Repairs) -> String {
    let failures: String = repairs.items.iter().filter_map(|item| item.counterexample.as_ref()).map(finding).collect();
    with_outcomes(repairs, &failures, &String::from_iter(repairs.items.iter().map(outcome)))
}

fn with_outcomes(repairs: &Repairs, failures: &str, outcomes: &str) -> String {
    let mut text = if repairs.scripted { format!("{DOUBTFUL}{SCRIPTED}{DOUBTFUL:#}\n") } else { String::new() };
    text.extend(
        repairs.drafted.iter().map(|code| format!("the contract, as drafted and pinned:\n\n{}\n", indented(code))),
    );
    text.extend(repairs.undrafted.iter().map(|why| super::error(&format!("no contract was drafted: {why}"))));
    text.extend(repairs.findings.iter().map(finding));
    text += failures;
    text.extend(repairs.changed.iter().map(|change| change.text("")));
    text += outcomes;
    let files = count(repairs.changed.len(), "file");
    let change = match (repairs.changed.is_empty(), repairs.written) {
        (true, _) => String::new(),
        (false, true) => format!("; wrote {files}"),
        (false, false) => format!("; --write would change {files}"),
    };
    format!("{text}{}{change}\n", tally(repairs))
}

pub(super) fn indented(code: &str) -> String {
    code.lines().map(|line| format!("{}\n", format!("    {}", harmless(line)).trim_end())).collect()
}

fn outcome(item: &Repaired) -> String {
    let (style, level) = match item.outcome {
        Outcome::Proved if !item.via.is_empty() => {
            (DOUBTFUL, shortened(&format!(" at {}, if the unproved `{}` holds", item.level, item.via.join("`, `"))))
        }
        Outcome::Proved => (GOOD, format!(" at {}", item.level)),
        Outcome::Refuted => (BAD, String::new()),
        _ => (DOUBTFUL, String::new()),
    };
    let advice: String = item.advice.iter().map(|it| format!("  advice: {}\n", shortened(it))).collect();
    format!("{style}{}{style:#} `{}`{level}: {}\n{advice}", item.outcome, harmless(&item.item), shortened(&item.reason))
}

pub fn tally(repairs: &Repairs) -> String {
    let proved = repairs.items.iter().filter(|item| item.outcome == Outcome::Proved).count();
    let mut parts = vec![match repairs.items.len() {
        0 if repairs.cancelled => "cancelled".into(),
        0 if repairs.undrafted.is_some() => "nothing was drafted".into(),
        0 => "nothing to repair".into(),
        all => format!("{proved} of {} proved", count(all, "item")),
    }];
    parts.push(match &repairs.proposer {
        None => "no model is configured, so the cascade ran alone".into(),
        Some(who) => {
            format!("{} to {}, {} tokens", count(repairs.requests as usize, "request"), harmless(who), repairs.tokens)
        }
    });
    parts.extend((repairs.repaired && !repairs.passed).then(|| "the package still fails `forge check`".into()));
    parts.join("; ")
}

/// On one line, as plain text.
pub fn event(Event { step, .. }: &Event) -> String {
    harmless(&match step {
        Step::Drafted { .. } => "a contract is drafted, and pinned".into(),
        Step::Started { status, level, .. } => format!("taken up as {status}, at {level}"),
        Step::Challenged { counterexample: None, .. } => "the skeptic finds no failing input".into(),
        Step::Challenged { counterexample: Some(found), .. } => {
            let values = found.witness.as_ref().map(super::witness).unwrap_or_default();
            format!("the skeptic refutes it: {}; {}", found.message, values.replace('\n', "; "))
        }
        Step::Inferred { guesses, complete: true, .. } => format!("the cascade finds a proof among {guesses} guesses"),
        Step::Inferred { guesses, .. } => format!("the cascade finds no proof among {guesses} guesses"),
        Step::Asked { role, attempt, by, .. } => format!("the {role}, {by}, is asked (attempt {attempt})"),
        Step::Answered { role, attempt, reply, .. } => {
            format!("the {role} answers attempt {attempt} ({} tokens)", reply.tokens)
        }
        Step::Unanswered { role, attempt, why, .. } => format!("the {role} does not answer attempt {attempt}: {why}"),
        Step::Refused { why, .. } => format!("refused: {why}"),
        Step::Conjectured { parent, .. } => format!("stated as a lemma for `{parent}`"),
        Step::Checked { why: Some(why), .. } => format!("checked, and refused: {why}"),
        Step::Checked { uncached: true, .. } => "the proof holds in a check of the whole package with no cache".into(),
        Step::Checked { .. } => "the proof holds, until the last check".into(),
        Step::Verified { .. } => "verified".into(),
        Step::Ended { outcome, reason, .. } => format!("{outcome}: {reason}"),
        _ => String::new(),
    })
}

#[derive(Serialize, Deserialize)]
pub struct Repairs {
    pub schema: String,
    /// Whether every item that was taken up is proved.
    pub repaired: bool,
    pub passed: bool,
    pub cancelled: bool,
    pub written: bool,
    pub proposer: Option<String>,
    pub scripted: bool,
    pub requests: u32,
    pub tokens: u64,
    pub drafted: Option<String>,
    pub undrafted: Option<String>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    pub items: Vec<Repaired>,
    pub changed: Vec<Change>,
}

#[derive(Serialize, Deserialize)]
pub struct Change {
    pub file: String,
    /// Only of a change that was not written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}
