//! How many verdicts of the test programs change with the solver's seed, with other names, and in another order.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    ops::Range,
};

use thermite_db::{Host, Level, Settings, Status, ide::Role};

use super::{Bench, FOLDERS, cases};
use crate::Result;

const SEEDS: u32 = 10;

/// By the item's name in the original.
type Verdicts = BTreeMap<String, (Status, Level)>;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let (mut compared, mut changed, mut items, mut unstable) = (0, 0, 0, BTreeSet::new());
    for case in cases(&[&FOLDERS[..], &["algorithms", "prover"]].concat())? {
        let Ok(source) = fs::read_to_string(&case) else { continue };
        let original = verdicts(bench, &source, 0)?;
        items += original.len();
        let (renamed, names) = renamed(&source)?;
        let seeded = (1..=SEEDS).map(|seed| (format!("seed {seed}"), source.clone(), seed));
        for (how, text, seed) in
            seeded.chain([("renamed".into(), renamed, 0), ("reordered".into(), reversed(&source), 0)])
        {
            let now = verdicts(bench, &text, seed)?;
            for (item, before) in &original {
                let after = now.get(names.get(item).filter(|_| how == "renamed").unwrap_or(item));
                compared += 1;
                if after != Some(before) {
                    changed += 1;
                    unstable.insert((case.clone(), item.clone()));
                    println!(
                        "{} `{item}`, {how}: {before:?} became {after:?}",
                        case.file_name().unwrap_or_default().display()
                    );
                }
            }
        }
    }
    let share = |part: usize, whole: usize| format!("{part} / {whole} = {:.3}%", 100.0 * part as f64 / whole as f64);
    println!("verdicts that changed: {}", share(changed, compared));
    println!("items whose verdict ever changed: {}", share(unstable.len(), items));
    Ok(())
}

fn verdicts(bench: &Bench, source: &str, seed: u32) -> Result<Verdicts> {
    super::programs::write_package(&bench.folder, &[], 1)?;
    fs::write(bench.folder.join("src/case.th"), source)?;
    let (toolchain, solver) = (thermite_db::VERSION, thermite_ladder::solver::Z3::new()?);
    let lock = format!("format = 1\ntoolchain = \"{toolchain}\"\nsolver = \"{}\"\nseed = {seed}\n", solver.version());
    fs::write(bench.folder.join("forge.lock"), lock)?;
    let report = bench.check(&bench.folder, &[])?.report()?;
    if let Some(fault) =
        report.findings.iter().find(|it| it.location.as_ref().is_some_and(|it| it.file == "forge.lock"))
    {
        return Err(fault.message.clone().into());
    }
    Ok(report.items.into_iter().map(|item| (item.item, (item.status, item.level))).collect())
}

/// Each name that the program defines gets a prefix which scrambles their order. Also gives the new names.
fn renamed(source: &str) -> Result<(String, BTreeMap<String, String>)> {
    let mut host = Host::new(Settings::default())?;
    host.set_file("case.th", source);
    let snapshot = host.snapshot();
    let editor = snapshot.editor("case.th");
    let words: Vec<(Range<usize>, Role)> = editor.roles()?;
    let mut is_own = BTreeMap::new();
    for (range, _) in &words {
        *is_own.entry(&source[range.clone()]).or_insert(true) &=
            &source[range.clone()] != "result" && editor.definition(range.start)?.is_some();
    }
    let mut random = fastrand::Rng::with_seed(0);
    let mut prefixed = |name: &str| {
        let letter = if name.starts_with(char::is_uppercase) { random.uppercase() } else { random.lowercase() };
        (name.to_owned(), format!("{letter}{}{name}", random.u8(10..100)))
    };
    let names: BTreeMap<String, String> =
        is_own.into_iter().filter(|(_, is_own)| *is_own).map(|(name, _)| prefixed(name)).collect();
    let mut text = source.to_owned();
    for (range, _) in words.into_iter().rev() {
        names.get(&source[range.clone()]).inspect(|name| text.replace_range(range, name));
    }
    // A seal names its fn in a string.
    let sealed = |name: &str| format!("sealed(\"{name}\")");
    let text = names.iter().fold(text, |text, (old, new)| text.replace(&sealed(old), &sealed(new)));
    Ok((text, names))
}

fn reversed(source: &str) -> String {
    thermite_syntax::split(source).iter().rev().map(|span| format!("{}\n\n", &source[span.range])).collect()
}
