//! How many of the test programs' loop invariants `forge repair` finds again, with no model.

use std::{fs, ops::Range, path::Path, process::Command, time::Duration};

use serde_json::Value;
use thermite_db::Level;
use thermite_syntax::{AstNode, SyntaxKind, ast};

use super::{Bench, Run, cases, median, report};
use crate::Result;

/// The other build is stopped after so many seconds, which can only lower its median.
const OLDER_LIMIT: &str = "8";

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut all = [Vec::new(), Vec::new()];
    for folder in ["repair", "algorithms", "core", "language", "stretch", "components"] {
        let (mut tried, mut missed, mut times, mut compared) = (0, Vec::new(), Vec::new(), [Vec::new(), Vec::new()]);
        for case in cases(&[folder])? {
            let path = bench.folder.join(format!("{folder}_{}", case.file_name().unwrap_or_default().display()));
            let (text, fns) = without_invariants(bench, &case, folder == "repair")?;
            fs::write(&path, text)?;
            // A fn that needs no invariant says nothing of the search.
            let before = bench.check(&path, &["--no-battery"])?.report()?;
            for name in fns.iter().filter(|name| before.item(name).is_some_and(|item| item.level < Level::L3)) {
                let repair = |forge: &Path, seconds: &str| {
                    let mut repair = Command::new("timeout");
                    repair
                        .args(["--signal=KILL", seconds])
                        .arg(forge)
                        .args(["repair", "--json", "--no-cache", "--level", "l3"])
                        .arg(&path)
                        .arg(name);
                    Run::of(repair.env_remove("FORGE_MODEL"))
                };
                let older = bench.older.as_deref().map(|older| repair(older, OLDER_LIMIT)).transpose()?;
                let run = repair(&bench.forge, "0")?;
                // A build that cannot read the program says so at once, and has no search to compare.
                if let Some(older) = older.filter(|older| older.output.is_empty() || has_read(older)) {
                    compared[0].push(older.time);
                    compared[1].push(run.time);
                }
                let outcome = field_of(&run, "outcome").ok_or(run.output.as_str())?;
                missed.extend((outcome != "proved").then(|| format!("{name} ({:.0?})", run.time)));
                times.push(run.time);
                tried += 1;
            }
        }
        all.iter_mut().zip(&compared).for_each(|(all, these)| all.extend(these));
        if !compared[0].is_empty() {
            report(&format!("{folder}, the other build's median against this"), compared.map(median));
        }
        let longest = times.iter().max().copied().unwrap_or(Duration::ZERO);
        println!(
            "{folder}: {} of {tried} fns; median {:.1?}, longest {longest:.1?}",
            tried - missed.len(),
            median(times)
        );
        println!("  missed: {}", missed.join(", "));
    }
    if bench.older.is_some() {
        report(&format!("all {} that both read, the other build's median against this", all[0].len()), all.map(median));
    }
    Ok(())
}

fn has_read(run: &Run) -> bool {
    field_of(run, "previous_status").is_some_and(|status| status != "error" && status != "blocked")
}

fn field_of(run: &Run, field: &str) -> Option<String> {
    Some(serde_json::from_str::<Value>(&run.output).ok()?["items"][0][field].as_str()?.to_owned())
}

/// The text with `inv true` for the invariants of each proved fn, and the names of those. Asserts and lemmas stay.
fn without_invariants(bench: &Bench, case: &Path, takes_all: bool) -> Result<(String, Vec<String>)> {
    let (mut text, report) = (fs::read_to_string(case)?, bench.check(case, &["--no-battery"])?.report()?);
    let mut fns = Vec::new();
    for span in thermite_syntax::split(&text).into_iter().rev() {
        let is_proved = |name: &&_| takes_all || report.item(name).is_some_and(|item| item.level >= Level::L3);
        let Some(name) = span.name.as_deref().filter(is_proved) else { continue };
        let item = thermite_syntax::parse_item(&text[span.range]).syntax();
        let loops = item.descendants().filter_map(ast::AnyLoop::cast);
        let of_loop = |it: ast::AnyLoop| {
            let clauses = it.syntax().children().filter(|child| child.kind() == SyntaxKind::INV_CLAUSE);
            clauses.map(|clause| clause.text_range() + span.range.start()).reduce(|all, next| all.cover(next))
        };
        let ranges: Vec<Range<usize>> = loops.filter_map(of_loop).map(Into::into).collect();
        ranges.iter().rev().for_each(|range| text.replace_range(range.clone(), "inv true"));
        fns.extend((!ranges.is_empty()).then(|| name.to_owned()));
    }
    Ok((text, fns))
}
