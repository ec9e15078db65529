//! What a change did to the contracts.

use thermite_db::diff::{Contrast, Diff, Distinction, Relation, Setback};

use super::{BAD, GOOD, assignments, brief::folded, count, finding::shortened, some_of, terminal::harmless};

/// Of many that changed alike, only the first is shown. `older` says what the package is compared with.
pub fn contrasts(diff: &Diff, older: &str) -> String {
    let is_news = |it: &&Contrast| !(it.identical || it.relation == Relation::Added && it.item.starts_with("std::"));
    let contracts = folded(
        diff.contracts.iter().filter(is_news),
        |it| ((it.relation, it.weakens, &it.through), &it.item),
        contrast,
    );
    contracts + &folded(diff.setbacks.iter(), |it| (&it.message, &it.item), setback) + &summary(diff, older)
}

pub fn all_contrasts(diff: &Diff, older: &str) -> String {
    let contracts = diff.contracts.iter().filter(|it| !it.identical).map(contrast);
    contracts.chain(diff.setbacks.iter().map(setback)).chain([summary(diff, older)]).collect()
}

fn summary(diff: &Diff, older: &str) -> String {
    let (same, changed): (Vec<_>, Vec<_>) = diff.contracts.iter().partition(|it| it.identical);
    let mut parts = vec![format!("{} unchanged", count(same.len(), "contract"))];
    let tally = |relation: &Relation| changed.iter().filter(|it| it.relation == *relation).count();
    parts.extend(Relation::ALL.iter().filter(|it| tally(it) > 0).map(|it| format!("{} {it}", tally(it))));
    parts.extend((!diff.setbacks.is_empty()).then(|| count(diff.setbacks.len(), "setback")));
    let (style, verdict) = if diff.weakened { (BAD, "weakened") } else { (GOOD, "nothing is weakened") };
    format!("against {older}: {}; {style}{verdict}{style:#}\n", parts.join(", "))
}

/// Of a move: the first contract that is weaker with what shows it, and the others by name.
pub fn changes(diff: &Diff, uncompared: usize) -> String {
    let (weaker, others): (Vec<_>, Vec<_>) = diff.contracts.iter().partition(|it| it.weakens);
    let first = weaker.first().map(|&it| {
        let mut lost = it.clone();
        lost.gained = None;
        format!("this move weakens a contract:\n{}", contrast(&lost))
    });
    let named = |what: &str, all: &[&Contrast]| {
        (!all.is_empty()).then(|| format!("{what}: {}\n", some_of(all.iter().map(|it| it.item.as_str()))))
    };
    let more = (uncompared > 0)
        .then(|| format!("not compared: {} on it, which `diff` shows\n", count(uncompared, "more contract")));
    let lines = [
        first,
        named("it also weakens", weaker.get(1..).unwrap_or_default()),
        named("changed, and no weaker", &others),
        more,
    ];
    lines.into_iter().flatten().chain(diff.setbacks.iter().map(setback)).collect()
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
