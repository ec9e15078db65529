//! An edit costs only what it changes, and changes no verdict but those that it should.

use std::num::NonZeroUsize;

use expect_test::expect;
use thermite_db::{Settings, Status};

use crate::fixture::{CHAIN, Project, verdicts, without_costs};

const DOUBLE_ENDS: &str = "  twice\n}\n";

fn cut_double() -> (&'static str, &'static str) {
    CHAIN.split_at(CHAIN.find(DOUBLE_ENDS).unwrap() + DOUBLE_ENDS.len())
}

#[test]
fn a_first_run_proves_everything_and_a_second_runs_nothing() {
    let project = Project::new(CHAIN);
    let first = project.check();
    assert!(first.report.passed);
    assert_eq!(first.items_sent_to_the_solver, ["double", "octuple", "quadruple"]);

    let second = project.check();
    assert_eq!(second.report.stats.solver_queries, 0);
    assert_eq!(second.executed_queries, [""; 0]);
}

#[test]
fn a_comment_or_a_layout_reaches_no_unit() {
    for (old, new) in
        [("let twice", "// Twice as much.\n  let twice"), ("\n  ", "\r\n\t"), ("fn oct", "// Eight.\nfn oct")]
    {
        let mut project = Project::warm(CHAIN);
        project.edit(old, new);
        let run = project.check();
        assert!(run.report.passed);
        assert_eq!((run.report.stats.solver_queries, run.executions_of("gather")), (0, 0), "after {new:?}");
    }
}

#[test]
fn renaming_a_local_or_a_parameter_asks_the_solver_nothing() {
    for (old, new) in [("twice", "both"), ("x", "ax")] {
        let mut project = Project::warm(CHAIN);
        project.set("main.th", &CHAIN.replace(old, new).replace("fax", "fx"));
        let run = project.check();
        assert!(run.report.passed);
        assert_eq!(run.report.stats.solver_queries, 0, "after renaming {old}");
    }
}

#[test]
fn a_generic_item_is_proved_once_however_many_types_use_it() {
    let generic =
        "fn last<T: Copy>(xs: &[T]) -> T req xs.len() > 0 ens xs.contains(result) fx pure { xs[xs.len() - 1] }";
    let user = |ty: &str| {
        format!("fn of_{ty}(xs: &[{ty}]) -> {ty} req xs.len() > 1 ens xs.contains(result) fx pure {{ last(xs) }}\n")
    };
    let mut project = Project::new(generic);
    assert_eq!(project.check().items_sent_to_the_solver, ["last"]);
    project.set("users.th", &["u8", "i64", "bool"].map(user).concat());
    let run = project.check();
    assert!(run.report.passed);
    assert!(run.items_sent_to_the_solver.iter().all(|item| item.starts_with("of_")));
    assert_eq!(run.executions_of("attempt"), 3);
}

#[test]
fn moving_an_item_parses_and_proves_nothing() {
    let (double, rest) = cut_double();
    let mut project = Project::warm(CHAIN);
    let swapped = format!("{rest}{double}");
    for (main, other) in [(swapped.as_str(), ""), (rest, double)] {
        project.set("main.th", main);
        project.set("other.th", other);
        let run = project.check();
        assert!(run.report.passed);
        assert_eq!(run.report.stats.solver_queries, 0);
        for query in ["parse", "lowered_contract", "lowered_implementation", "gather", "attempt", "certificate"] {
            assert_eq!(run.executions_of(query), 0, "{query}");
        }
    }
    assert_eq!(project.check().report.item("double").unwrap().file, "other.th");
}

#[test]
fn a_body_edit_proves_that_item_alone() {
    let mut project = Project::warm(CHAIN);
    project.edit("% 3", "% 5");
    let run = project.check();
    assert!(run.report.passed);
    assert_eq!(run.items_sent_to_the_solver, ["double"]);
    assert_eq!(["gather", "attempt", "certificate"].map(|query| run.executions_of(query)), [1, 1, 1]);
    assert_eq!(["name_table", "call_graph"].map(|query| run.executions_of(query)), [0, 0]);
}

#[test]
fn a_broken_body_changes_only_the_scope_of_its_callers() {
    let mut project = Project::warm(CHAIN);
    project.edit("x + x", "x + /");
    let run = project.check();
    assert_eq!(run.executions_of("attempt"), 0);
    expect![[r#"
            double error L0 syntax
            quadruple certified L3 conditional(double)
            octuple certified L3 conditional(double)
        "#]]
    .assert_eq(&verdicts(&run.report));
}

#[test]
fn a_contract_edit_proves_the_item_and_its_direct_callers() {
    let mut project = Project::warm(CHAIN);
    project.edit("x <= 1000", "x <= 2000");
    let run = project.check();
    assert!(run.report.passed);
    assert_eq!(run.items_sent_to_the_solver, ["double", "quadruple"]);
    assert_eq!(run.executions_of("attempt"), 2);
}

#[test]
fn closing_a_call_cycle_checks_all_of_it_again() {
    let mut project = Project::warm(
        "fn a(n: u32) -> u32 req true ens result <= n fx pure dec n { b(n) }
         fn b(n: u32) -> u32 req true ens result <= n fx pure dec n { if n < 2 { 0 } else { c(n - 2) } }
         fn c(n: u32) -> u32 req true ens result <= n fx pure dec n { n / 2 }
         fn outside(n: u32) -> u32 req true ens result <= n fx pure { a(n) }",
    );
    project.edit("{ n / 2 }", "{ a(n / 2) }");
    let run = project.check();
    assert_eq!(run.executions_of("attempt"), 3);
    expect![[r#"
            a failed L0 decreases
            b certified L3 conditional(a c)
            c failed L0 decreases
            outside certified L3 conditional(a c)
        "#]]
    .assert_eq(&verdicts(&run.report));
}

#[test]
fn a_keystroke_parses_and_lowers_one_item_of_many() {
    let item = |n| format!("fn f{n}(x: u32) -> u32 req x < 9 ens result > x fx pure {{ x + {} }}\n", n + 1);
    let mut project = Project::warm(&(0..50).map(item).collect::<String>());
    project.edit("x + 25 ", "x + 251 ");
    let run = project.check();
    assert_eq!(["parse", "lowered_implementation", "attempt"].map(|query| run.executions_of(query)), [1, 1, 1]);
}

#[test]
fn an_item_that_uses_no_built_in_leaves_the_prelude_unparsed() {
    let run = Project::new("fn id(x: bool) -> bool req true ens result == x fx pure { x }").check();
    assert_eq!(run.executions_of("parse"), 1);
}

/// Each item in several versions: right, wrong, broken, on a cycle, or gone.
const VERSIONS: &[&[&str]] = &[
    &["const N: usize = 3;", "const N: usize = 4;", "const N: usize = N;", "const N: usize = 0 - 1;", ""],
    &[
        "struct P { lo: u8, hi: u8 } inv lo <= hi",
        "struct P { lo: u8, hi: u8 } inv gap(lo, hi) >= 0",
        "struct P { lo: u8, hi: u8 } inv ?0",
        "struct P { lo: u8, hi: Missing }",
    ],
    &["enum E { A, B([u8; N]) }", "enum E { A, B(u8), C }", "enum E { A,", "enum E { A } enum F { A }"],
    &[
        "spec fn gap(a: int, b: int) -> int { b - a }",
        "spec fn gap(a: int, b: int) -> int { gap(a, b) }",
        "spec fn gap(a: int, b: int) -> int dec a { gap(a, b) }",
        "spec fn gap(a: int, b: int) -> int { a - b }",
    ],
    &[
        "fn width(p: P) -> u8 req true ens result == gap(p.lo, p.hi) fx pure { p.hi - p.lo }",
        "fn width(p: P) -> u8 req true ens result <= p.hi fx pure { p.hi - p.lo }",
        "fn width(p: P) -> u8 req true ens result <= p.hi fx pure { top(p) }",
        "fn width(p: P) -> u8 req true ens result <= p.hi fx pure { ?0 }",
        "fn width(p: P) -> u8 ens result <= p.hi fx pure { 0 }",
    ],
    &[
        "fn top(p: P) -> u8 req true ens result <= p.hi fx pure { width(p) }",
        "fn top(p: P) -> u8 req true ens result <= p.hi fx pure { width(p) + 1 }",
        "fn top(p: P) -> u8 req true ens result <= p.hi fx pure { widht(p) }",
        "#[boundary(\"a::top\")] fn top(p: P) -> u8 req true ens result <= p.hi fx pure;",
    ],
    &[
        "fn first() -> E req true ens result is A fx pure { A }",
        "// é\nfn first() -> usize req true ens result == 3 fx pure { N }",
        "fn top() -> u8 req true ens result == 0 fx pure { 0 }",
        "} stray",
    ],
];

fn random_files(rng: &mut fastrand::Rng, items: &mut [(usize, &'static str)]) -> [String; 2] {
    let index = rng.usize(..items.len());
    match rng.u8(..4) {
        0 => items[index].0 ^= 1,
        1 => items[index].1 = VERSIONS[index][0],
        _ => items[index].1 = rng.choice(VERSIONS[index]).unwrap(),
    }
    [0, 1].map(|file| items.iter().filter(|item| item.0 == file).map(|item| format!("{}\n", item.1)).collect())
}

#[test]
fn after_random_edits_the_report_equals_a_cold_one() {
    let mut statuses = std::collections::BTreeSet::new();
    for seed in 0..4 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut items: Vec<_> = VERSIONS.iter().map(|versions| (0, versions[0])).collect();
        let mut project = Project::with(Settings::default(), "");
        for step in 0..30 {
            let [main, other] = random_files(&mut rng, &mut items);
            let mut cold = Project::with(Settings::default(), &main);
            cold.set("other.th", &other);
            project.set("main.th", &main);
            project.set("other.th", &other);
            let report = without_costs(project.check().report);
            assert_eq!(report, without_costs(cold.check().report), "seed {seed}, step {step}:\n{main}\n{other}");
            statuses.extend(report.items.iter().map(|item| item.status));
        }
    }
    // These proofs are too small to use up a budget.
    let missing = Status::ALL.iter().filter(|status| !statuses.contains(status));
    assert_eq!(Vec::from_iter(missing), [&Status::Degraded], "the edits should reach every other status");
}

#[test]
fn one_job_and_four_agree() {
    let versions = |nth: usize| VERSIONS.iter().map(move |versions| versions[nth]).chain([CHAIN]);
    for source in (0..4).map(|nth| versions(nth).collect::<Vec<_>>().join("\n")) {
        let [one, four] = [1, 4].map(|jobs| {
            let mut settings = Settings::default();
            settings.jobs = NonZeroUsize::new(jobs);
            without_costs(Project::with(settings, &source).check().report)
        });
        assert_eq!(one, four);
    }
}

#[test]
fn one_items_verdict_lowers_no_body_but_its_own() {
    let item = |n| format!("fn f{n}(p: P) -> u8 req true ens result <= p.x fx pure {{ f{}(p) }}\n", n + 1);
    let source: String = (0..50).map(item).collect();
    let project = Project::new(&format!(
        "struct P {{ x: u8 }} {source} fn f50(p: P) -> u8 req true ens result <= p.x fx pure {{ p.x }}"
    ));
    let run = project.observed.check_items(&["f50"]).unwrap();
    assert!(run.report.passed);
    assert_eq!(["lowered_implementation", "call_graph", "standings"].map(|query| run.executions_of(query)), [1, 0, 0]);
}

#[test]
fn a_cycle_is_found_however_its_calls_are_written_and_whatever_its_size() {
    for (size, call) in [(1, "((NEXT))(x)"), (2, "NEXT // (\n (x)"), (3, "NEXT(x)"), (40, "NEXT(x)")] {
        let item = |n| {
            format!(
                "fn f{n}(x: u8) -> u8 req true ens false fx pure {{ {} }}",
                call.replace("NEXT", &format!("f{}", (n + 1) % size))
            )
        };
        let report = Project::new(&(0..size).map(item).collect::<String>()).check().report;
        assert!(
            report.items.iter().all(|item| item.findings[0].kind == thermite_db::FindingKind::Termination),
            "{call}"
        );
    }
    let lookalike = "fn min(x: u8) -> u8 req true ens result <= x fx pure { x.min(3) }";
    assert!(Project::new(lookalike).check().report.passed);
}
