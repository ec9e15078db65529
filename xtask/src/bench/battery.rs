//! What the battery adds to a cold check of the test programs.

use std::time::Duration;

use super::{Bench, cases, medians, programs, report};
use crate::Result;

const RUNS: usize = 3;
const FUNCTIONS: usize = 200;

pub(super) fn run(bench: &Bench) -> Result<()> {
    for folders in [&["core", "language", "battery"][..], &["machines"]] {
        let mut totals = [Duration::ZERO; 2];
        for case in cases(folders)? {
            let time = |flags: &[&str]| bench.check(&case, flags).and_then(|run| run.report().map(|_| run.time));
            let times = medians(RUNS, [&|| time(&[]), &|| time(&["--no-battery"])])?;
            totals = [totals[0] + times[0], totals[1] + times[1]];
        }
        report(&format!("{}, with the battery against without", folders.join(", ")), totals);
    }
    let package = bench.folder.join("with_the_battery");
    programs::write_package(&package, &programs::functions(0..FUNCTIONS), FUNCTIONS / 2)?;
    let time = |flags: &[&str]| Ok(bench.pass(&package, flags)?.time);
    let times = medians(RUNS, [&|| time(&[]), &|| time(&["--no-battery"])])?;
    report(&format!("{FUNCTIONS} functions, with the battery against without"), times);
    Ok(())
}
