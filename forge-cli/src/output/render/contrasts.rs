//! What a change did to the contracts.

use thermite_db::diff::{Contrast, Diff, Distinction, Relation, Setback};

use super::{BAD, GOOD, assignments, count, finding::shortened, terminal::harmless};

pub fn contrasts(diff: &Diff, commit: &str) -> String {
    let (same, changed): (Vec<_>, Vec<_>) = diff.contracts.iter().partition(|it| it.identical);
    let mut parts = vec![format!("{} unchanged", count(same.len(), "contract"))];
    let tally = |relation: &Relation| changed.iter().filter(|it| it.relation == *relation).count();
    parts.extend(Relation::ALL.iter().filter(|it| tally(it) > 0).map(|it| format!("{} {it}", tally(it))));
    parts.extend((!diff.setbacks.is_empty()).then(|| count(diff.setbacks.len(), "setback")));
    let (style, verdict) = if diff.weakened { (BAD, "weakened") } else { (GOOD, "nothing is weakened") };
    let summary = format!("against {}: {}; {style}{verdict}{style:#}\n", super::commit(commit), parts.join(", "));
    changed.into_iter().map(contrast).chain(diff.setbacks.iter().map(setback)).chain([summary]).collect()
}

fn contrast(Contrast { item, relation, weakens, through, reason, lost, gained, .. }: &Contrast) -> String {
    let style = if *weakens { BAD } else { GOOD };
    let mut text = format!("{style}{relation}{style:#} `{}`", harmless(item));
    text.extend((!through.is_empty()).then(|| shortened(&format!(", through `{}`", through.join("`, `")))));
    text.extend(reason.iter().map(|reason| format!(": {}", shortened(reason))));
    text += if *weakens && *relation == Relation::Undecided { "; this counts as a weakening\n" } else { "\n" };
    text.extend(lost.iter().map(|it| distinction(it, "old", "new")));
    text.extend(gained.iter().map(|it| distinction(it, "new", "old")));
    text
}

fn distinction(Distinction { clause, witness, .. }: &Distinction, better: &str, worse: &str) -> String {
    let sentence = match &**clause {
        "req" => format!("the {better} `req` takes these arguments, and the {worse} one refuses them"),
        _ => format!("the {worse} `ens` allows this, and the {better} one rules it out"),
    };
    format!("  {sentence}:\n{}", assignments(&witness.values))
}

fn setback(Setback { item, message, .. }: &Setback) -> String {
    format!("{BAD}setback{BAD:#} `{}`: {}\n", harmless(item), shortened(message))
}
