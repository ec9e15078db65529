//! The same functions in Why3, Dafny and forge. A peer gets two processes, each with half of the functions.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};

use super::{
    Bench, Run, medians,
    programs::{self, Function, Language},
    report,
};
use crate::Result;

const FUNCTIONS: usize = 200;
const SMALL_RUNS: usize = 11;
const LARGE_RUNS: usize = 3;
/// Dafny 2.3 works with no later Z3.
const DAFNY_Z3: &str = "z3-solver==4.8.5.0";

pub(super) fn run(bench: &Bench) -> Result<()> {
    let first_line = |program: &str, flag: &str| {
        let run = Run::of(Command::new(program).arg(flag));
        let run = run.map_err(|error| format!("{error}; install Debian's why3, z3 and dafny"))?;
        Ok::<_, String>(run.output.lines().next().unwrap_or_default().to_owned())
    };
    let peers = Peers::set_up(&bench.folder)?;
    fs::write(bench.folder.join("empty.dfy"), "")?;
    let dafny = first_line("dafny", &bench.folder.join("empty.dfy").to_string_lossy())?;
    let versions = [first_line("why3", "--version")?, first_line("z3", "--version")?];
    println!("{}; {dafny} with {DAFNY_Z3}", versions.join(" with "));

    let search = programs::functions(0..1);
    let one = bench.folder.join("one.th");
    fs::write(&one, Language::Thermite.texts(&search))?;
    let [why3, dafny] = peers.write("one", &[search], false)?;
    let [why3, dafny, forge] = medians(
        SMALL_RUNS,
        [&|| peers.why3(&why3), &|| peers.dafny(&dafny), &|| Ok(bench.pass(&one, &["--no-battery"])?.time)],
    )?;
    println!("one function: Why3 {why3:.1?}, Dafny {dafny:.1?}");
    report("one function, the faster peer against forge", [why3.min(dafny), forge]);

    let halves = [0..FUNCTIONS / 2, FUNCTIONS / 2..FUNCTIONS].map(programs::functions);
    let package = bench.folder.join("many");
    programs::write_package(&package, &halves.concat(), FUNCTIONS / 2)?;
    let [why3, dafny] = peers.write("many", &halves, true)?;
    let forge = |flags: &[&str]| Ok(bench.pass(&package, flags)?.time);
    let [why3, dafny, proofs, battery] = medians(
        LARGE_RUNS,
        [&|| peers.why3(&why3), &|| peers.dafny(&dafny), &|| forge(&["--no-battery"]), &|| forge(&[])],
    )?;
    println!("{FUNCTIONS} functions: Why3 {why3:.1?}, Dafny {dafny:.1?}");
    report(&format!("{FUNCTIONS} functions, the faster peer against forge"), [why3.min(dafny), proofs]);
    report("the same, against forge with the battery", [why3.min(dafny), battery]);
    Ok(())
}

struct Peers<'a> {
    folder: &'a Path,
}

impl Peers<'_> {
    fn set_up(folder: &Path) -> Result<Peers<'_>> {
        let peers = Peers { folder };
        Run::of(peers.why3_command("config").arg("detect"))
            .map_err(|error| format!("{error}; install Debian's why3"))?;
        let pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", DAFNY_Z3, "--target"];
        Run::of(Command::new(env::var_os("PYTHON").unwrap_or("python3".into())).args(pip).arg(folder.join("z3")))?;
        Ok(peers)
    }

    /// The files of Why3, and those of Dafny. A lone search is given no more declarations than it needs.
    fn write(&self, name: &str, parts: &[Vec<Function>], has_sums: bool) -> Result<[Vec<PathBuf>; 2]> {
        let mut files = [Vec::new(), Vec::new()];
        let languages = [(Language::WhyMl, "mlw", "val widen"), (Language::Dafny, "dfy", "function Prefix")];
        for (files, (language, extension, for_sums)) in files.iter_mut().zip(languages) {
            let head = language.head().split(for_sums).next().filter(|_| !has_sums).unwrap_or(language.head());
            for (number, functions) in parts.iter().enumerate() {
                files.push(self.folder.join(format!("{name}{number}.{extension}")));
                fs::write(&files[number], head.to_owned() + &language.texts(functions))?;
            }
        }
        Ok(files)
    }

    fn why3_command(&self, verb: &str) -> Command {
        let mut why3 = Command::new("why3");
        why3.arg("-C").arg(self.folder.join("why3.conf")).arg(verb);
        why3
    }

    fn why3(&self, files: &[PathBuf]) -> Result<Duration> {
        let is_proved = |output: &str| {
            let mut results = output.lines().filter(|line| line.starts_with("Prover result")).peekable();
            results.peek().is_some() && results.all(|line| line.contains("Valid"))
        };
        at_once(files, is_proved, |file| Run::of(self.why3_command("prove").args(["-P", "z3", "-t", "60"]).arg(file)))
    }

    fn dafny(&self, files: &[PathBuf]) -> Result<Duration> {
        let z3 = format!("/z3exe:{}", self.folder.join("z3/bin/z3").display());
        let is_proved =
            |output: &str| output.trim_end().ends_with(" verified, 0 errors") && !output.contains(" 0 verified");
        at_once(files, is_proved, |file| Run::of(Command::new("dafny").args(["/compile:0", &z3]).arg(file)))
    }
}

fn at_once(
    files: &[PathBuf],
    is_proved: fn(&str) -> bool,
    prove: impl Fn(&Path) -> Result<Run> + Sync,
) -> Result<Duration> {
    let start = Instant::now();
    thread::scope(|scope| {
        let provers: Vec<_> = files.iter().map(|file| scope.spawn(|| prove(file))).collect();
        for (prover, file) in provers.into_iter().zip(files) {
            let run = prover.join().expect("it does not panic")?;
            if !is_proved(&run.output) {
                return Err(format!("the peer did not prove {}:\n{}", file.display(), run.output).into());
            }
        }
        Ok(start.elapsed())
    })
}
