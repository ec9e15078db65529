//! What the toolchain finds on this machine, and how to get the rest.

use std::{
    path::Path,
    process::{Command, Stdio},
};

use serde::{Deserialize, Serialize};
use thermite_ladder::{solver::Cvc5, system};

use super::host::Host;
use crate::{
    base::settings::Settings,
    queries::lean,
    store::{isolation::Isolation, solver},
};

/// One thing that the toolchain can use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Facility {
    /// Such as `z3` or `landlock`.
    pub name: String,
    /// Whether no check can run without it.
    pub required: bool,
    /// Whether it is there, and fit for use.
    pub usable: bool,
    /// What was found, or why nothing was.
    pub detail: String,
    /// What it is for.
    pub purpose: String,
    /// How to get it, unless it is usable.
    pub remedy: Option<String>,
}

/// Tries each facility. `cache_dir` is created if it is missing.
pub fn examine(cache_dir: Option<&Path>) -> Vec<Facility> {
    let rust = format!("install Rust {} or later with rustup", env!("CARGO_PKG_RUST_VERSION"));
    let cvc5 = Cvc5::find(Isolation::MEGABYTES).ok_or_else(|| "not on PATH".to_owned());
    let cvc5 = cvc5.and_then(|cvc5| version("cvc5").map(|_| cvc5.version()));
    let kernel = "use Linux 5.13 or later, and a container that does not hide it";
    let all = [
        ("z3", z3(), "every proof", "install forge again, or set THERMITE_Z3_DIR"),
        ("cvc5", cvc5, "a second try at hard arithmetic", "install it, as with `apt install cvc5`"),
        ("rustc", recent_rust("rustc"), "`forge build` and `forge run`", &rust),
        ("cargo", recent_rust("cargo"), "`forge build` and `forge run`", &rust),
        ("cc", version("cc"), "linking a binary", "install a C compiler, as with `apt install build-essential`"),
        ("lean", lean(), "level L4", lean::INSTALL),
        ("seccomp", seccomp(), "holding a binary to its effect row", kernel),
        ("landlock", landlock(), "holding foreign code to its paths", kernel),
        (
            "cache",
            cache(cache_dir),
            "keeping proofs between runs",
            "leave out --no-cache, and set FORGE_CACHE_DIR to a folder that you may write",
        ),
    ];
    let facility = |(name, outcome, purpose, remedy): (&str, Found, &str, &str)| Facility {
        name: name.into(),
        required: name == "z3",
        usable: outcome.is_ok(),
        remedy: outcome.is_err().then(|| remedy.into()),
        detail: outcome.unwrap_or_else(|why| why),
        purpose: purpose.into(),
    };
    all.map(facility).into()
}

type Found = Result<String, String>;

fn z3() -> Found {
    let mut host = Host::new(Settings { battery: false, ..Settings::default() }).map_err(|error| error.to_string())?;
    host.set_file(
        "half.th",
        "fn half(x: u8) -> u8 req true ens 2 * result <= x && x <= 2 * result + 1 fx pure { x / 2 }",
    );
    match host.snapshot().check() {
        Ok(report) if report.passed => {
            let z3 = solver::z3().map_err(|error| error.to_string())?;
            Ok(format!("{}, from {}", z3.version(), z3.path().map_or("this program".into(), Path::to_string_lossy)))
        }
        Ok(_) => Err("it fails a proof that is known to hold".into()),
        Err(error) => Err(error.to_string()),
    }
}

#[cfg(not(feature = "lean"))]
fn lean() -> Found {
    Err("this build lacks the feature `lean`".into())
}

#[cfg(feature = "lean")]
fn lean() -> Found {
    let lean = thermite_ladder::lean::Lean::find().ok_or("not on PATH")?;
    let version = lean.version().ok_or("it does not answer `lean --version`")?;
    if lean.is_too_old() {
        return Err(format!("{version} is too old"));
    }
    lean.try_out().map(|()| version.to_owned()).map_err(|why| format!("{version}, but {why}"))
}

fn version(program: &str) -> Found {
    let output =
        Command::new(program).arg("--version").stdin(Stdio::null()).output().map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => "not on PATH".to_owned(),
            _ => format!("it cannot be run: {error}"),
        })?;
    let first_line =
        |bytes: &[u8]| String::from_utf8_lossy(bytes).lines().next().unwrap_or("it says nothing").to_owned();
    if output.status.success() { Ok(first_line(&output.stdout)) } else { Err(first_line(&output.stderr)) }
}

fn recent_rust(program: &str) -> Found {
    let numbers = |version: &str| version.split('.').take(2).map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
    let line = version(program)?;
    let is_recent =
        line.split(' ').nth(1).is_some_and(|found| numbers(found) >= numbers(env!("CARGO_PKG_RUST_VERSION")));
    if is_recent { Ok(line) } else { Err(format!("{line} is too old")) }
}

fn seccomp() -> Found {
    if system::has_seccomp() {
        Ok("filters can be installed".into())
    } else {
        Err("this kernel refuses filters".into())
    }
}

fn landlock() -> Found {
    system::landlock_version().map(|it| format!("version {it}")).ok_or_else(|| "this kernel does not offer it".into())
}

fn cache(folder: Option<&Path>) -> Found {
    let folder = folder.ok_or("there is none")?;
    if folder.is_file() {
        return Err(format!("{} is not a folder", folder.display()));
    }
    let written = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
    written.map(|_| folder.display().to_string()).map_err(|error| format!("{}: {error}", folder.display()))
}
