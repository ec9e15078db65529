//! Where `forge` finds Z3.

use std::{fs, os::unix::fs::symlink, path::Path, process::Command};

use thermite_ladder::solver::Z3;

use crate::sandbox::{Run, Sandbox};

const LIBRARY: &str = if cfg!(target_os = "macos") { "libz3.dylib" } else { "libz3.so" };

/// With a copy of the program in `bin`, and nothing of its builder's.
fn moved() -> Sandbox {
    let sandbox = Sandbox::new(&[("bin/keep", "")]);
    let forge = env!("CARGO_BIN_EXE_forge");
    fs::hard_link(forge, sandbox.path("bin/forge"))
        .or_else(|_| fs::copy(forge, sandbox.path("bin/forge")).map(drop))
        .unwrap();
    sandbox
}

/// What `doctor` says of Z3, which it has tried on a proof.
fn z3(sandbox: &Sandbox, given: &str) -> (i32, String) {
    let mut doctor = sandbox.program("bin/forge");
    doctor.args(["doctor", "--json"]).env_clear().env("PATH", "/nowhere");
    let run = Run::of(doctor.env("HOME", sandbox.path("home")).env("XDG_DATA_HOME", "").env("THERMITE_Z3_DIR", given));
    (run.code, run.json()["facilities"][0]["detail"].as_str().unwrap().into())
}

fn install(sandbox: &Sandbox, folder: &str, library: &Path) {
    fs::create_dir_all(sandbox.path(folder)).unwrap();
    symlink(library, sandbox.path(folder).join(LIBRARY)).unwrap();
}

#[test]
fn z3_is_found_in_the_stated_order() {
    let (sandbox, real) = (moved(), Z3::new().unwrap());
    assert_eq!(z3(&sandbox, ""), (0, format!("{}, from this program", real.version())));
    let Some(library) = real.path() else { return assert!(std::env::var_os("CI").is_none(), "there is no file of Z3") };
    let of_user = format!("home/.local/share/thermite/z3-{}-{}/z3/lib", Z3::RELEASE, std::env::consts::ARCH);
    for (folder, given) in
        [(&*of_user, ""), ("lib/python3.12/site-packages/z3/lib", ""), ("lib", ""), ("own/lib", "own")]
    {
        install(&sandbox, folder, library);
        let (code, detail) = z3(&sandbox, given);
        assert!(code == 0 && detail.ends_with(&format!("{folder}/{LIBRARY}")), "{detail}");
    }
}

#[test]
fn a_library_that_a_stranger_put_beside_the_program_is_not_loaded() {
    let sandbox = moved();
    let Some(library) = Z3::new().unwrap().path().map(Path::to_owned) else { return };
    install(&sandbox, "lib", &library);
    if std::os::unix::fs::chown(sandbox.path("lib"), Some(54_321), None).is_err() {
        return eprintln!("skipped: only root can give a folder away");
    }
    assert!(z3(&sandbox, "").1.ends_with("from this program"));
}

#[test]
fn another_version_is_passed_over_unless_it_is_the_one_given() {
    let sandbox = moved();
    sandbox.write("old.c", "void Z3_get_version(int *a, int *b, int *c, int *d) { *a = 5; *b = 51; }");
    let cc = Command::new("cc").args(["-shared", "-fPIC", "old.c", "-o", "old"]).current_dir(sandbox.path("")).status();
    assert!(cc.unwrap().success());
    install(&sandbox, "lib", &sandbox.path("old"));
    assert!(z3(&sandbox, "").1.ends_with("from this program"));
    for (given, fault) in [(".", "is z3 5.51.0; set THERMITE_Z3_DIR"), ("nowhere", "does not load")] {
        let (code, detail) = z3(&sandbox, given);
        assert!(code == 3 && detail.contains(fault), "{detail}");
    }
}
