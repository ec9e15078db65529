//! Times whole runs of a release `forge`, against each other and against peers. The sides of a ratio take turns.

mod algorithms;
mod battery;
mod compiled;
mod edit;
mod editor;
mod failures;
mod growth;
mod kernel;
mod peers;
mod programs;
mod repair;
mod scale;
mod stability;
mod tools;

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use thermite_db::Report;

use crate::{Result, workspace_root};

type Section = fn(&Bench) -> Result<()>;

const SECTIONS: [(&str, Section); 13] = [
    ("algorithms", algorithms::run),
    ("peers", peers::run),
    ("failures", failures::run),
    ("scale", scale::run),
    ("edit", edit::run),
    ("editor", editor::run),
    ("growth", growth::run),
    ("stability", stability::run),
    ("battery", battery::run),
    ("kernel", kernel::run),
    ("repair", repair::run),
    ("compiled", compiled::run),
    ("tools", tools::run),
];

struct Bench {
    forge: PathBuf,
    /// Another build, to compare with.
    older: Option<PathBuf>,
    /// For the generated programs. It is kept, so that they can be looked at and profiled.
    folder: PathBuf,
}

/// One process, from its start to its end.
struct Run {
    time: Duration,
    peak_bytes: u64,
    output: String,
}

/// Runs the named sections, or all. With no `forge` given, builds one.
pub fn run(mut wanted: &[&str]) -> Result<()> {
    let [mut forge, mut older] = [None, None];
    while let [flag @ ("--forge" | "--against"), path, rest @ ..] = wanted {
        *(if *flag == "--forge" { &mut forge } else { &mut older }) = Some(std::path::absolute(path)?);
        wanted = rest;
    }
    if let Some(unknown) = wanted.iter().find(|name| SECTIONS.iter().all(|(known, _)| known != *name)) {
        return Err(format!(
            "there is no section `{unknown}`; there are {}",
            SECTIONS.map(|(name, _)| name).join(", ")
        )
        .into());
    }
    let forge = forge.map_or_else(|| crate::build_release(&[]), Ok)?;
    let folder = crate::target_folder().join("bench");
    for (name, section) in SECTIONS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.contains(name)) {
        println!("## {name}");
        let _ = fs::remove_dir_all(folder.join(name));
        fs::create_dir_all(folder.join(name))?;
        section(&Bench { forge: forge.clone(), older: older.clone(), folder: fs::canonicalize(folder.join(name))? })?;
    }
    Ok(())
}

impl Bench {
    /// The same bench with the other build.
    fn older(&self) -> Option<Bench> {
        Some(Bench { forge: self.older.clone()?, older: None, folder: self.folder.clone() })
    }

    /// It is cold, unless the flags name a cache.
    fn check(&self, path: &Path, flags: &[&str]) -> Result<Run> {
        let mut check = Command::new(&self.forge);
        check.args(["check", "--json"]).arg(path).args(flags).stderr(Stdio::null());
        // The figures must not depend on whether Lean is installed.
        check.args(["--level", "l3"].iter().filter(|_| !flags.contains(&"--level")));
        Run::of(check.args((!flags.contains(&"--cache-dir")).then_some("--no-cache")))
    }

    /// The same, of a package that must pass.
    fn pass(&self, path: &Path, flags: &[&str]) -> Result<Run> {
        let run = self.check(path, flags)?;
        if run.report()?.passed { Ok(run) } else { Err(format!("{} does not pass", path.display()).into()) }
    }
}

impl Run {
    fn of(command: &mut Command) -> Result<Run> {
        let start = Instant::now();
        let mut child =
            command.stdout(Stdio::piped()).spawn().map_err(|error| format!("cannot run {command:?}: {error}"))?;
        let mut output = String::new();
        child.stdout.take().expect("it is piped").read_to_string(&mut output)?;
        // Only `wait4` tells the peak memory of one child.
        // SAFETY: the struct is plain integers, and the child is ours and not yet waited for.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::wait4(child.id() as libc::pid_t, &mut 0, 0, &mut usage);
            usage
        };
        Ok(Run { time: start.elapsed(), peak_bytes: usage.ru_maxrss as u64 * 1024, output })
    }

    fn report(&self) -> Result<Report> {
        serde_json::from_str(&self.output).map_err(|_| format!("forge gave no verdict: {}", self.output).into())
    }
}

/// The median time of each side.
fn medians<const N: usize>(runs: usize, sides: [&dyn Fn() -> Result<Duration>; N]) -> Result<[Duration; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..runs {
        for (times, side) in times.iter_mut().zip(sides) {
            times.push(side()?);
        }
    }
    Ok(times.map(median))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn report(what: &str, [first, second]: [Duration; 2]) {
    println!("{what}: {first:.1?} / {second:.1?} = {:.3}", first.as_secs_f64() / second.as_secs_f64());
}

/// The folders of `test-data` whose programs are checked as they stand.
const FOLDERS: [&str; 9] =
    ["battery", "compiled", "components", "core", "kernel", "language", "machines", "regressions", "stretch"];

/// The programs in some folders of `test-data`.
fn cases(folders: &[&str]) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for folder in folders {
        for entry in fs::read_dir(workspace_root().join("test-data").join(folder))? {
            all.extend(Some(entry?.path()).filter(|path| path.extension().is_some_and(|it| it == "th")));
        }
    }
    all.sort();
    Ok(all)
}
