//! What the battery adds to a cold check of the test programs.

use std::{collections::BTreeMap, time::Duration};

use super::{Bench, FOLDERS, cases, medians, programs, report};
use crate::Result;

const RUNS: usize = 3;
const FUNCTIONS: usize = 200;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut totals = BTreeMap::<&str, [Duration; 2]>::new();
    for folder in FOLDERS {
        for case in cases(&[folder])? {
            let time = |flags: &[&str]| bench.check(&case, flags).and_then(|run| run.report().map(|_| run.time));
            let times = medians(RUNS, [&|| time(&[]), &|| time(&["--no-battery"])])?;
            for total in ["test-data", folder] {
                let total = totals.entry(total).or_default();
                *total = [total[0] + times[0], total[1] + times[1]];
            }
        }
    }
    for (folder, times) in totals {
        report(&format!("{folder}, with the battery against without"), times);
    }
    let package = bench.folder.join("with_the_battery");
    programs::write_package(&package, &programs::functions(0..FUNCTIONS), FUNCTIONS / 2)?;
    let time = |flags: &[&str]| Ok(bench.pass(&package, flags)?.time);
    let times = medians(RUNS, [&|| time(&[]), &|| time(&["--no-battery"])])?;
    report(&format!("{FUNCTIONS} functions, with the battery against without"), times);
    Ok(())
}
