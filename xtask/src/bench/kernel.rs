//! How much of the test programs reaches L4, and what that adds to a cold check.

use std::{collections::BTreeMap, time::Duration};

use thermite_db::{Level, Route};

use super::{Bench, cases, report};
use crate::Result;

pub(super) fn run(bench: &Bench) -> Result<()> {
    for folder in ["core", "machines"] {
        let (mut times, mut items) = ([Duration::ZERO; 2], Vec::new());
        for case in cases(&[folder])? {
            let [at_l4, at_l3] = ["l4", "l3"].map(|level| bench.check(&case, &["--no-battery", "--level", level]));
            let at_l4 = at_l4?;
            times = [times[0] + at_l4.time, times[1] + at_l3?.time];
            items.extend(at_l4.report()?.items.into_iter().filter_map(|item| Some((item.level, item.kernel?))));
        }
        items.retain(|(level, kernel)| !kernel.obligations.is_empty() || *level < Level::L4);
        let mut outcomes = BTreeMap::<&str, usize>::new();
        let obligations = || items.iter().flat_map(|(_, kernel)| &kernel.obligations);
        for obligation in obligations() {
            let outcome = obligation.route.map(Route::name).or(obligation.why_not.as_deref());
            *outcomes.entry(outcome.unwrap_or_default()).or_default() += 1;
        }
        let reached = obligations().filter(|obligation| obligation.route.is_some()).count();
        let whole = items.iter().filter(|(level, _)| *level == Level::L4).count();
        println!(
            "{folder}: {reached} of {} obligations; {whole} of {} items that have any",
            obligations().count(),
            items.len()
        );
        outcomes.iter().for_each(|(outcome, count)| println!("  {count} {outcome}"));
        report(&format!("{folder}, L4 against L3"), times);
    }
    Ok(())
}
