//! Provides the pinned Z3 to every binary that depends on this crate, however indirectly.
use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
    process::{self, Command},
    time::UNIX_EPOCH,
};

const PIN: &str = "5.5.0.0";

fn main() {
    println!("cargo::rerun-if-changed=requirements.txt");
    println!("cargo::rerun-if-env-changed=THERMITE_Z3_DIR");
    println!("cargo::rerun-if-env-changed=THERMITE_Z3_LOADED_FROM");
    if env::var_os("DOCS_RS").is_some() {
        return;
    }
    let target = ["CARGO_CFG_TARGET_OS", "CARGO_CFG_TARGET_ARCH"].map(|key| env::var(key).unwrap_or_default());
    assert!(
        target == ["linux", "x86_64"] || env::var_os("THERMITE_Z3_DIR").is_some(),
        "Z3 is fetched for Linux on x86-64 only; set THERMITE_Z3_DIR to a Z3 {PIN} prefix"
    );
    // A prefix holding lib/libz3.so and include/z3*.h.
    let prefix = env::var_os("THERMITE_Z3_DIR").map_or_else(installed_wheel, PathBuf::from);
    let lib = std::path::absolute(prefix.join("lib/libz3.so")).unwrap();
    assert!(lib.exists(), "no Z3 library at {}", lib.display());
    println!("cargo::rerun-if-changed={}", lib.display()); // fetch again if it is deleted

    // Cargo passes link-search paths on to dependents, but not rpaths. So link against an
    // import stub whose SONAME is the real library's absolute path; the loader opens that.
    // An archive that carries the library names it from `$ORIGIN` instead.
    let loaded_from = env::var_os("THERMITE_Z3_LOADED_FROM").unwrap_or(lib.clone().into());
    println!("cargo::rustc-env=THERMITE_Z3_LIBRARY={}", lib.display());
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let stub: String = api(&prefix).iter().map(|f| format!("void {f}(void){{}}\n")).collect();
    fs::write(out.join("stub.c"), stub).unwrap();
    run(Command::new(env::var_os("CC").unwrap_or("cc".into()))
        .current_dir(&out)
        .args(["-shared", "-fPIC", "-nostdlib", "stub.c", "-o", "libz3.so"])
        .args(["-Xlinker", "-soname", "-Xlinker"])
        .arg(loaded_from));
    println!("cargo::rustc-link-search=native={}", out.display());
    // z3-sys asks for `z3`, and may put a system's older one first on the path. This name comes before it.
    fs::copy(out.join("libz3.so"), out.join("libthermite_z3.so")).unwrap();
    println!("cargo::rustc-link-lib=thermite_z3");
}

fn api(prefix: &Path) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(prefix.join("include")).expect("Z3 headers") {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap_or_default();
        for rest in text.split("Z3_API").skip(1).map(str::trim_start) {
            let name = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            if name.starts_with("Z3_") {
                names.insert(name.to_owned());
            }
        }
    }
    names
}

fn installed_wheel() -> PathBuf {
    // The data folder, since installed binaries load the library from here and caches get wiped.
    let data = env::var_os("XDG_DATA_HOME")
        .map(PathBuf::from)
        .unwrap_or_else(|| env::home_dir().expect("home directory").join(".local/share"))
        .join("thermite");
    let dir = data.join(format!("z3-{PIN}-{}", env::consts::ARCH));
    if !dir.exists() {
        let tmp = data.join(format!("tmp-{}", process::id()));
        run(Command::new("python3")
            .args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"])
            .args(["--no-compile", "--only-binary=:all:", "--require-hashes", "-r", "requirements.txt"])
            .arg("--target")
            .arg(&tmp));
        // Backdate it, or Cargo sees a file newer than this run and rebuilds once more.
        fs::File::open(tmp.join("z3/lib/libz3.so")).unwrap().set_modified(UNIX_EPOCH).unwrap();
        if fs::rename(&tmp, &dir).is_err() {
            let _ = fs::remove_dir_all(&tmp);
        } // lost a race
    }
    dir.join("z3")
}

fn run(cmd: &mut Command) {
    let status = cmd.stdout(std::io::stderr()).status();
    assert!(
        status.as_ref().is_ok_and(|s| s.success()),
        "{cmd:?} failed ({status:?}); set THERMITE_Z3_DIR to a Z3 {PIN} prefix to skip the download"
    );
}
