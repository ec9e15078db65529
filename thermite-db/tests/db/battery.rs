//! The battery depends on an item's unit alone.

use expect_test::expect;
use thermite_db::Settings;

use crate::fixture::{CHAIN, Project, verdicts, without_costs};

#[test]
fn editing_a_callees_body_reruns_no_part_of_its_callers_batteries() {
    let mut project = Project::with(Settings::default(), CHAIN);
    let first = project.check();
    assert_eq!(["screening", "assessment"].map(|query| first.executions_of(query)), [3, 3]);

    project.edit("% 3", "% 5");
    let run = project.check();
    assert!(run.report.passed);
    assert_eq!(["attempt", "screening", "assessment"].map(|query| run.executions_of(query)), [1, 1, 1]);
    assert_eq!(run.items_sent_to_the_solver, ["double"]);
}

#[test]
fn a_battery_is_stored_with_the_proof() {
    let cache = tempfile::tempdir().unwrap();
    let mut settings = Settings::default();
    settings.cache_dir = Some(cache.path().into());
    let first = Project::with(settings.clone(), CHAIN).check().report;
    // Another report and no certificate to recall, from the same units.
    let second = Project::with(settings, &CHAIN.replace("pure\n", "pure \n")).check().report;
    assert_eq!((second.stats.solver_queries, second.stats.cache_hits), (0, 3 * 3));
    assert_eq!(without_costs(second), without_costs(first));
}

#[test]
fn a_rejected_callee_makes_its_callers_conditional() {
    let source = "
        fn any(x: u8) -> u8 req true ens result == result fx pure { x }
        fn first(x: u8) -> u8 req true ens result == x fx pure { let unused = any(x); x }";
    expect![[r#"
        any rejected L0 trivial_ens
        first certified L3 conditional(any)
    "#]]
    .assert_eq(&verdicts(&Project::with(Settings::default(), source).check().report));
}
