//! Fingerprints the sources and, under the feature `bundled-z3`, gets the Z3 that the program is to carry.

mod fingerprint;
#[path = "../src/solver/z3/pin.rs"]
mod pin;

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{self, Command},
    time::UNIX_EPOCH,
};

fn main() {
    fingerprint::publish(&["src"], "");
    println!("cargo::rustc-check-cfg=cfg(bundled_z3)");
    if env::var_os("CARGO_FEATURE_BUNDLED_Z3").is_none() || env::var_os("DOCS_RS").is_some() {
        return;
    }
    println!("cargo::rerun-if-changed=requirements.txt");
    println!("cargo::rerun-if-env-changed={}", pin::VARIABLE);
    match library() {
        Ok(library) => {
            println!("cargo::rerun-if-changed={}", library.display());
            println!("cargo::rustc-env=THERMITE_BUNDLED_Z3={}", library.display());
            println!("cargo::rustc-cfg=bundled_z3");
        }
        Err(why) => {
            let (variable, release) = (pin::VARIABLE, pin::RELEASE);
            println!(
                "cargo::error={why}; set {variable} to the absolute path of a folder that holds Z3 {release} under `lib`"
            );
        }
    }
}

fn library() -> Result<PathBuf, String> {
    let [system, architecture] =
        ["OS", "ARCH"].map(|key| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default());
    let name = if system == "macos" { "lib/libz3.dylib" } else { "lib/libz3.so" };
    if let Some(folder) = pin::given_folder() {
        let library = folder.join(name);
        let is_there = library.is_absolute() && library.is_file();
        return if is_there { Ok(library) } else { Err(format!("there is no {}", library.display())) };
    }
    let platform = match (&*system, &*architecture) {
        ("linux", "x86_64") => "manylinux_2_27_x86_64",
        ("linux", "aarch64") => "manylinux_2_38_aarch64",
        ("macos", "aarch64") => "macosx_13_0_arm64",
        ("macos", "x86_64") => "macosx_13_0_x86_64",
        _ => return Err(format!("Z3 has no wheel for {system} on {architecture}")),
    };
    // From the user's folder the program starts sooner than from its own copy, and the next build needs no network.
    let is_writable = |wheel: &PathBuf| wheel.parent().is_some_and(|all| fs::create_dir_all(all).is_ok());
    let of_user = pin::unpacked_wheel(&architecture).filter(|_| system == env::consts::OS).filter(is_writable);
    let wheel = of_user.unwrap_or_else(|| PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join("wheel"));
    let library = Path::new("z3").join(name);
    if !wheel.join(&library).exists() {
        fetch(platform, &wheel, &library).map_err(|error| format!("cannot fetch Z3 with `python3 -m pip`: {error}"))?;
    }
    Ok(wheel.join(library))
}

fn fetch(platform: &str, wheel: &Path, library: &Path) -> io::Result<()> {
    let draft = wheel.with_file_name(format!("draft-{}", process::id()));
    let mut pip = Command::new("python3");
    pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", "--no-compile"]);
    pip.args(["--only-binary=:all:", "--require-hashes", "-r", "requirements.txt", "--platform", platform]);
    // The user's settings for where to install do not apply; those for where to download from do.
    pip.args(["--no-user", "--prefix=", "--target"]).arg(&draft).env("PIP_REQUIRE_VIRTUALENV", "false");
    let status = pip.stdout(io::stderr()).status()?;
    if !status.success() {
        return Err(io::Error::other(format!("it ended with {status}")));
    }
    // Or cargo would see a file that is newer than this run, and build once more.
    fs::File::open(draft.join(library))?.set_modified(UNIX_EPOCH)?;
    // Another build may have been quicker. If not, what is there is a remnant.
    if wheel.join(library).exists() {
        return fs::remove_dir_all(draft);
    }
    let _ = fs::remove_dir_all(wheel);
    fs::rename(&draft, wheel)
        .or_else(|error| if wheel.join(library).exists() { fs::remove_dir_all(&draft) } else { Err(error) })
}
