//! The programs of `test-data` with one token changed: nothing that is proved of one fails when it runs.

use std::{
    collections::BTreeSet,
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use fastrand::Rng;
use thermite_ladder::ir::{Expr, ExprKind, Subject};
use thermite_syntax::{SyntaxToken, parse_file};

use crate::{
    bench::{self, Bench, Item, WithoutModels},
    seeds, with_deep_stack,
};

const MUTANTS: u64 = 120;
/// Consecutive seeds share a file, whose spec fns are then proved once.
const MUTANTS_PER_FILE: u64 = 10;
const INPUTS: usize = 80;
const FOLDERS: [&str; 4] = ["core", "kernel", "language", "stretch"];

/// A token may become another of its group.
const GROUPS: &[&[&str]] = &[
    &["+", "-", "*"],
    &["/", "%"],
    &["<", "<=", ">", ">=", "==", "!="],
    &["&&", "||"],
    &["<<", ">>"],
    &["&", "|", "^"],
    &["true", "false"],
    &["break", "continue"],
    &["old", "final"],
    &["min", "max"],
    &["MIN", "MAX"],
    &["forall_in", "exists_in"],
    &["forall_below", "forall_from"],
    &["forall_range", "exists_range"],
];

#[test]
fn no_proved_obligation_of_a_mutant_fails() {
    with_deep_stack(|| {
        let (mut bench, files, cases) = (Bench::new(), files(), seeds(MUTANTS));
        let (mut valid, mut refuted) = (0, 0);
        for seed in cases.clone() {
            let original = Rng::with_seed(seed / MUTANTS_PER_FILE).choice(&files).unwrap();
            let (source, name) = mutant(original, &mut Rng::with_seed(seed));
            bench.set("main.th", &source);
            let Some(item) = bench.item(&name).filter(is_runnable) else { continue };
            valid += 1;
            let runs = item.run(&item.inputs(seed, INPUTS));
            // A proof can be wrong only of what some run refutes.
            if runs.iter().all(|run| item.refuted_by(run).is_empty()) {
                continue;
            }
            refuted += 1;
            let unproved = bench::unproved(&item.unit, &WithoutModels(&bench.z3));
            let contradiction = item.contradiction(&unproved, &runs).filter(|_| callees_are_proved(&bench, &item));
            assert_eq!(contradiction, None, "SOUNDNESS_SEED={seed}, `{name}` in\n{source}");
        }
        let count = cases.count();
        println!("{count} mutants, {valid} valid, {refuted} refuted");
        assert!(refuted >= count / 6, "only {refuted} of {count} mutants are refuted");
    });
}

fn files() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../test-data");
    let entries = FOLDERS.iter().flat_map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let paths: BTreeSet<_> = entries.map(|entry| entry.unwrap().path()).collect();
    let is_wanted = |path: &&PathBuf| !path.file_name().unwrap().to_string_lossy().starts_with("error_");
    paths.iter().filter(is_wanted).map(|path| fs::read_to_string(path).unwrap()).collect()
}

/// The changed text, and the fn or lemma that holds the change or comes next after it.
fn mutant(source: &str, random: &mut Rng) -> (String, String) {
    let elements = parse_file(source).syntax().descendants_with_tokens();
    let tokens: Vec<SyntaxToken> =
        elements.filter_map(|element| element.into_token()).filter(|token| !token.kind().is_trivia()).collect();
    let opens_item = |at: &usize| matches!(tokens[*at].text(), "fn" | "lemma");
    let is_callable = |at: &usize| opens_item(at) && (*at == 0 || tokens[at - 1].text() != "spec");
    loop {
        let at = random.usize(..tokens.len());
        let Some(new) = replacement(&tokens, at, random).filter(|new| new != tokens[at].text()) else { continue };
        let start = (0..=at).rev().find(opens_item).unwrap_or(0);
        let Some(subject) = (start..tokens.len()).find(is_callable) else { continue };
        let mut text = source.to_owned();
        text.replace_range(Range::<usize>::from(tokens[at].text_range()), &new);
        return (text, tokens[subject + 1].text().to_owned());
    }
}

fn replacement(tokens: &[SyntaxToken], at: usize, random: &mut Rng) -> Option<String> {
    let text = tokens[at].text();
    if let Ok(number) = text.replace('_', "").parse::<u128>() {
        return Some(if random.bool() { number + 1 } else { number.saturating_sub(1) }.to_string());
    }
    let is_operand = |at: usize| {
        let is_operator =
            |near: Option<&SyntaxToken>| near.is_some_and(|near| GROUPS[..3].concat().contains(&near.text()));
        let is_plain = tokens.get(at + 1).is_some_and(|next| !["(", ".", "[", "<"].contains(&next.text()));
        at > 0 && tokens[at].text().starts_with(char::is_lowercase) && is_plain && is_operator(tokens.get(at - 1))
    };
    if is_operand(at) {
        let near: Vec<usize> =
            (at.saturating_sub(30)..tokens.len().min(at + 30)).filter(|&near| is_operand(near)).collect();
        return random.choice(near).map(|near| tokens[near].text().to_owned());
    }
    // A bracket of a type, a borrow or a closure's bar has no space on one side.
    let is_spaced = |near: Option<SyntaxToken>| near.is_some_and(|near| near.kind().is_trivia());
    let is_word_or_operator = text.starts_with(char::is_alphabetic)
        || (is_spaced(tokens[at].prev_token()) && is_spaced(tokens[at].next_token()));
    let group = GROUPS.iter().find(|group| is_word_or_operator && group.contains(&text))?;
    random.choice(*group).map(|&new| new.to_owned())
}

fn is_runnable(item: &Item) -> bool {
    let has_hole = |root: &&Expr| root.any(|expr| matches!(expr.kind, ExprKind::Hole(_)));
    matches!(item.unit.subject, Subject::Callable { .. }) && !item.unit.subject.roots().iter().any(has_hole)
}

/// A proof assumes its lemmas and its callees' contracts, and some of those in `test-data` are false on purpose.
fn callees_are_proved(bench: &Bench, item: &Item) -> bool {
    let own = &item.unit.subject.contract().unwrap().name;
    let mut callees = item.program.definitions.contracts.keys().filter(|name| *name != own);
    callees.all(|name| bench.item(name).is_some_and(|callee| bench::unproved(&callee.unit, &bench.z3).is_empty()))
}
