//! The proofs of well-known algorithms, alone or against another build.

use std::time::Duration;

use super::{Bench, cases, medians, report};
use crate::Result;

const RUNS: usize = 3;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let (older, mut totals) = (bench.older(), [Duration::ZERO; 2]);
    for case in cases(&["algorithms"])? {
        let time = |bench: &Bench| Ok(bench.pass(&case, &["--no-battery"])?.time);
        let times = medians(RUNS, [&|| older.as_ref().map_or(Ok(Duration::ZERO), time), &|| time(bench)])?;
        show(&case.file_name().unwrap_or_default().to_string_lossy(), times);
        totals = [0, 1].map(|side| totals[side] + times[side]);
    }
    show("all", totals);
    Ok(())
}

fn show(what: &str, times @ [older, own]: [Duration; 2]) {
    if older.is_zero() {
        println!("{what}: {own:.1?}")
    } else {
        report(&format!("{what}, the other build against this"), times)
    }
}
