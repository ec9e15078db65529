//! A folder of its own for each test, with its own cache.

use std::{
    fs,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

pub struct Run {
    /// Negative for a signal.
    pub code: i32,
    pub stdout: String,
    /// Without the verdicts that a slow check tells on its way, which depend on the clock.
    pub stderr: String,
}

impl Sandbox {
    pub fn new(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    /// A package named `demo`. `settings` go at the end of its `forge.toml`.
    pub fn package(settings: &str, files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::new(files);
        sandbox.write("forge.toml", format!("format = 1\n\n[package]\nname = \"demo\"\n\n{settings}"));
        sandbox
    }

    /// Runs forge, which must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Run {
        let run = self.forge(arguments);
        assert_eq!(run.code, 0, "forge {arguments}:\n{}{}", run.stdout, run.stderr);
        run
    }

    /// The command for a program in this folder.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(self.path(name));
        command.current_dir(self.0.path());
        command
    }

    pub fn run(&self, name: &str, arguments: &[&str]) -> Run {
        Run::of(self.program(name).args(arguments))
    }

    /// Warnings are errors, for all crates that have a path.
    pub fn cargo(&self, folder: &str, arguments: &str) -> Run {
        let mut command = Command::new("cargo");
        command.args(arguments.split(' ')).current_dir(self.path(folder)).env("RUSTFLAGS", "-Dwarnings");
        let forge = Path::new(env!("CARGO_BIN_EXE_forge")).parent().unwrap().to_owned();
        let path = std::env::var_os("PATH").unwrap();
        command.env("PATH", std::env::join_paths([forge].into_iter().chain(std::env::split_paths(&path))).unwrap());
        command.env("FORGE_CACHE_DIR", self.path("cache"));
        Run::of(command.env("CARGO_TARGET_DIR", self.path("cargo-target")).env_remove("RUST_BACKTRACE"))
    }

    pub fn copy_from_workspace(&self, from: &str, to: &str) {
        for entry in
            fs::read_dir(in_workspace(from)).unwrap().map(Result::unwrap).filter(|it| it.file_name() != "target")
        {
            let name = entry.file_name().into_string().unwrap();
            let (from, to) = (format!("{from}/{name}"), format!("{to}/{name}"));
            if entry.path().is_dir() {
                self.copy_from_workspace(&from, &to)
            } else {
                self.write(&to, fs::read(entry.path()).unwrap())
            }
        }
    }

    /// The document as headless Chromium has it, unless that is not installed.
    pub fn browse(&self, page: &str) -> Option<String> {
        let mut browser = Command::new("chromium");
        browser.args(["--headless", "--disable-gpu", "--no-first-run", "--no-proxy-server", "--dump-dom"]);
        browser.args(["--disable-background-networking", "--disable-component-update"]);
        browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let output = browser.arg(format!("--user-data-dir={}", self.path("profile").display())).arg(page).output();
        output.map(|output| String::from_utf8(output.stdout).unwrap()).map_err(|_| skip("Chromium")).ok()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `arguments` are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_forge"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .env("FORGE_CACHE_DIR", self.path("cache"));
        for variable in
            ["NO_COLOR", "CLICOLOR_FORCE", "RUST_BACKTRACE", "FORGE_MODEL", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"]
        {
            command.env_remove(variable);
        }
        command
    }

    /// For arguments that hold spaces.
    pub fn forge_with(&self, arguments: &[&str]) -> Run {
        Run::of(self.command("").args(arguments))
    }

    pub fn forge(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let is_news = |line: &&str| {
            line.starts_with("still checking ") || (line.starts_with('[') && line[1..].starts_with(char::is_numeric))
        };
        let stderr = stderr.split_inclusive('\n').filter(|line| !is_news(line)).collect();
        Run { code: output.status.code().unwrap_or_else(|| -output.status.signal().unwrap()), stdout, stderr }
    }

    /// For a snapshot.
    pub fn all(&self) -> String {
        format!("[{}] {}{}", self.code, self.stdout, self.stderr)
    }

    /// Fails unless stdout is exactly one document.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}{}", self.stdout, self.stderr))
    }

    /// The JSON without the figures that vary between runs.
    pub fn stable_json(&self) -> String {
        let varies =
            |line: &&str| ["solver_time_ms", "solver_queries", "cache_hits"].iter().any(|key| line.contains(key));
        self.stdout.lines().filter(|line| !varies(line)).collect::<Vec<_>>().join("\n")
    }
}

pub fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The programs in one folder of `test-data`, sorted.
pub fn cases(folder: &str) -> Vec<PathBuf> {
    let folder = in_workspace("test-data").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut cases: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "th")).collect();
    assert!(!cases.is_empty());
    cases.sort();
    cases
}

/// A test that goes through a long list takes one in so many of it, unless `LONG_TESTS` is set.
pub fn stride() -> usize {
    if std::env::var_os("LONG_TESTS").is_some() { 1 } else { 4 }
}

/// For a test that needs a tool which a user may lack.
pub fn skip(tool: &str) {
    assert!(std::env::var_os("CI").is_none(), "CI must have {tool}");
    println!("skipped: {tool} is not installed");
}

pub fn has_lean() -> bool {
    let is_there = Command::new("lean").arg("--version").output().is_ok();
    if !is_there {
        skip("Lean");
    }
    is_there
}
