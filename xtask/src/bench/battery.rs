//! What the battery adds to a cold check of the test programs.

use std::time::Duration;

use super::{Bench, cases, medians, report};
use crate::Result;

const RUNS: usize = 3;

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
    Ok(())
}
