//! The disk store saves work, and whatever happens to it changes no verdict.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use thermite_db::{Level, Settings, testing::ObservedHost};
use thermite_ladder::solver::{Answer, Outcome, Query, Solver};

use crate::fixture::{self, CHAIN, Project, without_costs};

fn source() -> String {
    format!("{CHAIN}\nfn wrong(x: u8) -> u8 req true ens result > x fx pure {{ x + 1 }}\n")
}

fn cached_in(folder: &Path) -> Settings {
    let mut settings = crate::fixture::proofs_only();
    settings.cache_dir = Some(folder.into());
    settings
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let walk = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    walk.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

#[test]
fn an_unchanged_package_skips_the_front_end_in_a_new_host() {
    let cache = tempfile::tempdir().unwrap();
    let [first, second] = [(); 2].map(|()| Project::with(cached_in(cache.path()), &source()).check());
    assert!(first.report.stats.solver_queries > 0);
    assert_eq!((second.report.stats.solver_queries, second.report.stats.cache_hits), (0, 1));
    assert_eq!(second.executed_queries, [""; 0]);
    assert_eq!(without_costs(first.report), without_costs(second.report));
}

#[test]
fn proofs_and_answers_outlive_their_host() {
    let cache = tempfile::tempdir().unwrap();
    Project::with(cached_in(cache.path()), &source()).check();
    for edited in [format!("// A comment.\n{}", source()), source().replace("twice", "both")] {
        let run = Project::with(cached_in(cache.path()), &edited).check();
        assert_eq!(run.report.stats.solver_queries, 0);
        assert!(run.report.stats.cache_hits >= 4);
        assert_eq!(without_costs(run.report), without_costs(fixture::check(&edited)));
    }
}

#[test]
fn a_verdict_under_one_budget_is_not_used_under_another() {
    let cache = tempfile::tempdir().unwrap();
    let mut starved = cached_in(cache.path());
    starved.budget = Duration::from_nanos(1);
    let mut project = Project::with(starved, CHAIN);
    assert!(project.check().report.level < Level::L3);
    project.observed.host.set_settings(cached_in(cache.path()));
    assert_eq!(project.check().report.level, Level::L3);
}

#[test]
fn a_damaged_entry_is_a_miss() {
    let expected = without_costs(fixture::check(source()));
    type Damage = fn(&[u8], &[u8]) -> Vec<u8>;
    let damages: [Damage; 4] = [
        |_, _| Vec::new(),
        |entry, _| entry[..entry.len() - 1].to_vec(),
        |entry, _| [&entry[..entry.len() - 1], &[entry[entry.len() - 1] ^ 1]].concat(),
        |_, neighbour| neighbour.to_vec(),
    ];
    let cache = tempfile::tempdir().unwrap();
    Project::with(cached_in(cache.path()), &source()).check();
    for damage in damages {
        let paths = entries(cache.path());
        let contents: Vec<_> = paths.iter().map(|path| fs::read(path).unwrap()).collect();
        for (index, path) in paths.iter().enumerate() {
            fs::write(path, damage(&contents[index], &contents[(index + 1) % paths.len()])).unwrap();
        }
        let run = Project::with(cached_in(cache.path()), &source()).check();
        assert_eq!(run.items_sent_to_the_solver.len(), 4);
        assert_eq!(without_costs(run.report), expected);
    }
}

#[test]
fn a_store_that_cannot_be_written_changes_no_verdict() {
    let plain_file = tempfile::NamedTempFile::new().unwrap();
    let run = Project::with(cached_in(&plain_file.path().join("cache")), &source()).check();
    assert_eq!(without_costs(run.report), without_costs(fixture::check(source())));
}

struct OutOfTime;

impl Solver for OutOfTime {
    fn solve(&self, _: &Query) -> Answer {
        Answer::bare(Outcome::Stopped)
    }
}

#[test]
fn what_the_wall_clock_cut_short_is_said_and_never_kept() {
    let cache = tempfile::tempdir().unwrap();
    let mut observed = ObservedHost::new(cached_in(cache.path()), OutOfTime);
    observed.host.set_file("main.th", CHAIN.replace("00\n", "00000\n"));
    let report = observed.check().unwrap().report;
    assert!(report.items.iter().all(|item| item.timed_out && item.level < Level::L3), "{report:?}");
    assert_eq!(entries(cache.path()), Vec::<PathBuf>::new());

    observed.host.set_file("other.th", "");
    assert_eq!(observed.check().unwrap().items_sent_to_the_solver.len(), 3);
}
