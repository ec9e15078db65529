//! Cold proofs of 1,000 and of 10,000 functions, and a check that finds them all in the store.

use std::{fs, time::Duration};

use super::{Bench, medians, programs, report};
use crate::Result;

const RUNS: usize = 3;
const TO_A_FILE: usize = 100;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let [small, large] = ["1000", "10000"].map(|name| bench.folder.join(name));
    programs::write_package(&small, &programs::functions(0..1_000), TO_A_FILE)?;
    programs::write_package(&large, &programs::functions(0..10_000), TO_A_FILE)?;

    let with_jobs = |jobs: &str| bench.pass(&small, &["--no-battery", "--jobs", jobs]);
    let alone = with_jobs("1")?;
    let in_z3 = Duration::from_millis(alone.report()?.stats.solver_time_ms);
    report(
        "1,000 functions in one job, the time outside Z3 against all",
        [alone.time.saturating_sub(in_z3), alone.time],
    );
    report("one job against two", medians(RUNS, [&|| Ok(with_jobs("1")?.time), &|| Ok(with_jobs("2")?.time)])?);

    // These fill a store, as a user's first check does.
    let cache = bench.folder.join("cache");
    let flags = ["--no-battery", "--cache-dir", cache.to_str().ok_or("the target folder's name is not UTF-8")?];
    let cold = |package| {
        let _ = fs::remove_dir_all(&cache);
        bench.pass(package, &flags)
    };
    let (before, thousand, after, many) = (cold(&small)?, cold(&small)?, cold(&small)?, cold(&large)?);
    report("10,000 functions against 1,000", [many.time, super::median(vec![before.time, thousand.time, after.time])]);
    let [more, less] = [&many, &thousand].map(|run| run.peak_bytes as f64 / 1e6);
    println!("the same, in peak memory: {more:.0} MB / {less:.0} MB = {:.2}", more / less);

    let unchanged = || {
        let run = bench.pass(&large, &flags)?;
        if run.report()?.stats.solver_queries == 0 {
            Ok(run.time)
        } else {
            Err("an unchanged package was solved".into())
        }
    };
    report("10,000 unchanged functions, with no query, against cold", [medians(RUNS, [&unchanged])?[0], many.time]);
    Ok(())
}
