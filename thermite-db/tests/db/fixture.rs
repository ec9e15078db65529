//! Small packages, and short views of what checking them gives.

use std::collections::BTreeMap;

use thermite_db::{
    Finding, Report, Settings, Stats,
    testing::{Observation, ObservedHost},
};
use thermite_ladder::solver::Z3;

/// Each of its items needs the solver, and no two have the same obligations, so none is proved by another's answer.
pub const CHAIN: &str = "
fn double(x: u32) -> u32
  req x <= 1000
  ens result == 2 * x
  fx  pure
{
  let twice = x + x - x % 3 + x % 3;
  twice
}

fn quadruple(x: u32) -> u32
  req x <= 100
  ens result == 4 * x
  fx  pure
{
  double(double(x))
}

fn octuple(x: u32) -> u32
  req x <= 10
  ens result == 8 * x
  fx  pure
{
  quadruple(x) * 2
}
";

/// For the tests whose contracts say no more than they need to.
pub fn proofs_only() -> Settings {
    let mut settings = Settings::default();
    settings.battery = false;
    settings
}

pub struct Project {
    pub observed: ObservedHost,
    pub files: BTreeMap<String, String>,
}

impl Project {
    pub fn new(source: &str) -> Project {
        Project::with(proofs_only(), source)
    }

    pub fn with(settings: Settings, source: &str) -> Project {
        let mut project = Project { observed: ObservedHost::new(settings, Z3::new().unwrap()), files: BTreeMap::new() };
        project.set("main.th", source);
        project
    }

    /// One that has been checked once.
    pub fn warm(source: &str) -> Project {
        let project = Project::new(source);
        project.check();
        project
    }

    pub fn set(&mut self, path: &str, source: &str) {
        self.observed.host.set_file(path, source);
        self.files.insert(path.into(), source.into());
    }

    pub fn edit(&mut self, old: &str, new: &str) {
        let source = &self.files["main.th"];
        assert!(source.contains(old), "there is no `{old}` to replace");
        self.set("main.th", &source.replace(old, new));
    }

    pub fn check(&self) -> Observation {
        self.observed.check().unwrap()
    }
}

pub fn check(source: impl AsRef<[u8]>) -> Report {
    let mut host = thermite_db::Host::new(proofs_only()).unwrap();
    host.set_file("main.th", source);
    host.snapshot().check().unwrap()
}

/// The part of a report that is the same on every run.
pub fn without_costs(mut report: Report) -> Report {
    report.stats = Stats::default();
    report.items.iter_mut().for_each(|item| item.solver_time_ms = 0);
    report
}

/// A line for each item, and one for each finding outside them.
pub fn verdicts(report: &Report) -> String {
    let items = report.items.iter().map(|item| {
        let mut words = vec![item.item.clone(), item.status.to_string(), item.level.to_string()];
        words.extend(
            item.scope.filter(|_| !item.via.is_empty()).map(|scope| format!("{scope}({})", item.via.join(" "))),
        );
        words.extend(item.findings.iter().map(|finding| finding.kind.to_string()));
        words.dedup();
        words.join(" ") + "\n"
    });
    items.chain(report.findings.iter().map(describe)).collect()
}

pub fn describe(finding: &Finding) -> String {
    let place = finding.location.as_ref().map(|at| format!("{}:{}:{} ", at.file, at.line, at.column));
    let suggestion = finding.suggested_move.as_ref().map(|suggestion| format!(" [{suggestion}]"));
    format!("{}{}: {}{}\n", place.unwrap_or_default(), finding.kind, finding.message, suggestion.unwrap_or_default())
}
