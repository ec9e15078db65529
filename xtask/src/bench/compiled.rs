//! Times compiled Thermite: `xtask/bench` against the same by hand, and a call of Rust under another row.

use std::{
    fs,
    process::Command,
    time::{Duration, Instant},
};

use super::{Bench, medians, report};
use crate::{Result, workspace_root};

const CROSSINGS: u32 = 500_000;
const CROSSING_RUNS: usize = 5;

/// Both sides are compiled alike. Aligned loops keep the placing of the code from deciding the race.
const MANIFEST: &str = "[package]\nname = \"by-hand\"\nedition = \"2024\"\n[dependencies]\nproved = { path = \"proved\" }\n\
    [profile.release]\ncodegen-units = 1\n[workspace]\n";
const FLAGS: &str = "-Cllvm-args=-align-loops=64";

pub(super) fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if output.status.success() { Ok(stdout) } else { Err(format!("{command:?} failed:\n{stdout}{stderr}").into()) }
}

pub(super) fn run(Bench { forge, folder, .. }: &Bench) -> Result<()> {
    let package = workspace_root().join("xtask/bench");
    let build = |flags: &[&str], out: &str| {
        output_of(
            Command::new(forge)
                .args(["build", "--no-cache"])
                .arg(&package)
                .args(flags)
                .arg("--out")
                .arg(folder.join(out)),
        )
    };
    build(&["--lib"], "proved")?;
    fs::create_dir(folder.join("src"))?;
    fs::copy(package.join("by_hand.rs"), folder.join("src/main.rs"))?;
    fs::write(folder.join("Cargo.toml"), MANIFEST)?;
    for line in
        output_of(Command::new("cargo").args(["run", "--release"]).env("RUSTFLAGS", FLAGS).current_dir(folder))?.lines()
    {
        let [name, proved, by_hand] = line.split(' ').collect::<Vec<_>>()[..] else { return Err(line.into()) };
        report(
            &format!("{name}, proved against by hand"),
            [proved.parse()?, by_hand.parse()?].map(Duration::from_nanos),
        );
    }

    let entries = ["cross_confined", "cross"];
    entries.iter().try_for_each(|entry| build(&["--entry", entry], entry).map(drop))?;
    let time = |entry: &str| {
        let start = Instant::now();
        output_of(Command::new(folder.join(entry)).arg(CROSSINGS.to_string())).map(|_| start.elapsed())
    };
    let times = medians(CROSSING_RUNS, [&|| time(entries[0]), &|| time(entries[1])])?;
    report(&format!("{CROSSINGS} checked calls of Rust, on another thread against the same"), times);
    Ok(())
}
