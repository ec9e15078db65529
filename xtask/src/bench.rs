//! Times whole runs of a release `forge` against each other. Every run is cold, and the two sides of a ratio take turns.

mod compiled;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use crate::{Result, workspace_root};

const SMALL_RUNS: usize = 21;
const LARGE_RUNS: usize = 3;
/// A function that takes one small query: what any run pays for the process and for Z3.
const TRIVIAL: &str = "fn half(x: u8) -> u8 req true ens 2 * result <= x && x <= 2 * result + 1 fx pure { x / 2 }\n";

/// With no `forge` given, builds one. `one_function` is the file to time against start-up.
pub fn run(forge: Option<&str>, one_function: Option<&str>) -> Result<()> {
    let root = workspace_root();
    let forge = forge.map_or_else(|| build(&root), |given| Ok(given.into()))?;
    let trivial = env::temp_dir().join(format!("thermite-bench-{}.th", std::process::id()));
    fs::write(&trivial, TRIVIAL)?;
    let one_function = one_function.map_or_else(|| root.join("examples/lower_bound.th"), PathBuf::from);
    let start_up = medians(&forge, [(&one_function, false), (&trivial, false)], SMALL_RUNS);
    fs::remove_file(trivial)?;
    report("one function, against start-up", start_up?);
    for folders in [&["core", "language", "battery"][..], &["machines"]] {
        let mut totals = [Duration::ZERO; 2];
        for case in cases(&root, folders)? {
            let times = medians(&forge, [(&case, true), (&case, false)], LARGE_RUNS)?;
            totals = [totals[0] + times[0], totals[1] + times[1]];
        }
        report(&format!("{}, with the battery against without", folders.join(", ")), totals);
    }
    compiled::run(&forge)
}

/// Only the rows about compiled code.
pub fn run_compiled(forge: Option<&str>) -> Result<()> {
    compiled::run(&forge.map_or_else(|| build(&workspace_root()), |given| Ok(given.into()))?)
}

fn build(root: &Path) -> Result<PathBuf> {
    let cargo = env::var_os("CARGO").unwrap_or("cargo".into());
    if !Command::new(cargo).args(["build", "--release"]).current_dir(root).status()?.success() {
        return Err("the release build failed".into());
    }
    Ok(env::var_os("CARGO_TARGET_DIR").map_or_else(|| root.join("target"), PathBuf::from).join("release/forge"))
}

fn cases(root: &Path, folders: &[&str]) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for folder in folders {
        for entry in fs::read_dir(root.join("test-data").join(folder))? {
            all.push(entry?.path());
        }
    }
    Ok(all)
}

/// Each side is a file, and whether the battery runs.
fn medians(forge: &Path, sides: [(&Path, bool); 2], runs: usize) -> Result<[Duration; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..runs {
        for (times, (file, battery)) in times.iter_mut().zip(sides) {
            let mut check = Command::new(forge);
            check.args(["check", "--json", "--no-cache"]).arg(file).args((!battery).then_some("--no-battery"));
            let start = Instant::now();
            let status = check.stdout(Stdio::null()).status()?;
            times.push(start.elapsed());
            if !matches!(status.code(), Some(0 | 1)) {
                return Err(format!("forge gave no verdict on {}: {status}", file.display()).into());
            }
        }
    }
    Ok(times.map(median))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

fn report(what: &str, [first, second]: [Duration; 2]) {
    let (first_ms, second_ms) = (first.as_millis(), second.as_millis());
    println!("{what}: {first_ms} ms / {second_ms} ms = {:.2}", first.as_secs_f64() / second.as_secs_f64());
}
