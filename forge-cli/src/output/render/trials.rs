//! Tests of compiled fns.

use serde::Serialize;
use thermite_db::{
    Finding,
    trials::{Outcome, Tested},
};

use super::{
    BAD, DOUBTFUL, GOOD, assignments, count,
    finding::{finding, shortened},
    terminal::harmless,
};

/// The fns that did not fail are only counted, if there are too many to list.
pub fn tests(run: &TestRun, most_listed: usize) -> String {
    let tally = |outcome| run.items.iter().filter(|item| item.tested.outcome == outcome).count();
    let [passed, failed, not_run] = [Outcome::Passed, Outcome::Failed, Outcome::NotRun].map(tally);
    let is_listed = |item: &&Replayable| match item.tested.outcome {
        Outcome::Failed => true,
        Outcome::Passed => passed <= most_listed,
        _ => not_run <= most_listed,
    };
    let mut items = run
        .items
        .iter()
        .filter(is_listed)
        .map(|item| tested(&item.tested) + &failure(&item.tested, item.replay.as_deref()));
    let summary = format!("{passed} passed, {failed} failed, {not_run} not run; a test raises no level\n");
    let findings = if run.findings.len() > most_listed {
        super::brief::in_short(&run.findings)
    } else {
        run.findings.iter().map(finding).collect()
    };
    let mut shown: String = items.by_ref().take(most_listed.saturating_mul(3)).collect();
    shown += &super::left_out(items.count(), "fn");
    findings + &shown + &summary
}

fn tested(tested: &Tested) -> String {
    let (style, word) = match tested.outcome {
        Outcome::Passed => (GOOD, "passed"),
        Outcome::Failed => (BAD, "failed"),
        _ => (DOUBTFUL, "not run"),
    };
    let mut parts = vec![count(tested.cases as usize, "case")];
    parts.extend(tested.laws.iter().filter(|(_, cases)| **cases > 0).map(|(law, cases)| format!("{cases} of {law}")));
    parts.extend((tested.too_long > 0).then(|| format!("{} too long to run", tested.too_long)));
    parts.extend((tested.panicked > 0).then(|| format!("{} more on which it panics", tested.panicked)));
    parts.extend(tested.failure.iter().map(|_| format!("seed {}", tested.seed)));
    let detail = tested.reason.as_deref().map_or_else(|| parts.join(", "), shortened);
    format!("{style}{word}{style:#} `{}` ({}): {detail}\n", harmless(&tested.item), tested.level)
}

/// Nothing, if it has none.
pub(super) fn failure(tested: &Tested, replay: Option<&str>) -> String {
    const MAX_LINES: usize = 20;
    let Some(failure) = &tested.failure else { return String::new() };
    let mut text: String =
        failure.message.lines().take(MAX_LINES).map(|line| format!("  {}\n", shortened(line))).collect();
    if !failure.inputs.is_empty() {
        let shrunk = (failure.shrinks > 0).then(|| format!(", shrunk {}", count(failure.shrinks as usize, "time")));
        text += &format!("  input{}:\n{}", shrunk.unwrap_or_default(), assignments(&failure.inputs));
    }
    text.extend(replay.map(|command| format!("  replay: {}\n", harmless(command))));
    text
}

#[derive(Serialize)]
pub struct TestRun {
    pub schema: &'static str,
    pub passed: bool,
    pub items: Vec<Replayable>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Replayable {
    #[serde(flatten)]
    pub tested: Tested,
    /// The shell command that runs its failure again.
    pub replay: Option<String>,
}
