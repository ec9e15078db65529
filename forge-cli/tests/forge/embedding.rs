//! The first program of `docs/library.md`, as a crate outside the workspace that depends on it by a git URL.

use std::{fs, path::Path, process::Command};

use crate::{
    docs,
    sandbox::{Run, Sandbox, in_workspace},
};

fn crate_elsewhere() -> Sandbox {
    let (_, program) = docs::examples(&fs::read_to_string(in_workspace("docs/library.md")).unwrap(), "rust").remove(0);
    assert!(program.lines().count() < 30);
    let sandbox = Sandbox::new(&[("outside/src/main.rs", &program)]);
    // What is tested is the working tree, which need not be a repository.
    ["forge-cli", "thermite-db", "thermite-ladder", "thermite-syntax", "xtask"]
        .iter()
        .for_each(|folder| sandbox.copy_from_workspace(folder, &format!("thermite/{folder}")));
    sandbox.write("thermite/Cargo.toml", fs::read(in_workspace("Cargo.toml")).unwrap());
    for step in
        ["init -q", "add .", "-c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm all"]
    {
        let run = Run::of(Command::new("git").args(step.split(' ')).current_dir(sandbox.path("thermite")));
        assert_eq!(run.code, 0, "{}", run.all());
    }
    let url = format!("file://{}", sandbox.path("thermite").display());
    let manifest = format!(
        "[package]\nname = \"outside\"\nedition = \"2024\"\n[dependencies]\nthermite-db = {{ git = \"{url}\" }}\n\
         [profile.dev]\ndebug = false\n"
    );
    sandbox.write("outside/Cargo.toml", manifest);
    sandbox.write("outside/Cargo.lock", fs::read(in_workspace("Cargo.lock")).unwrap());
    sandbox
}

fn cargo(sandbox: &Sandbox, arguments: &str) -> Run {
    let mut cargo = Command::new("cargo");
    cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("embedding"));
    Run::of(cargo.args(arguments.split(' ')).current_dir(sandbox.path("outside")))
}

#[test]
fn a_crate_elsewhere_gets_neither_tokio_nor_clap() {
    let sandbox = crate_elsewhere();
    // This prunes the lock file to what the crate needs, on any platform.
    let tree = cargo(&sandbox, "tree");
    assert_eq!(tree.code, 0, "{}", tree.all());
    let lock = sandbox.read("outside/Cargo.lock");
    assert_eq!(
        ["salsa", "tokio", "clap"].map(|name| lock.contains(&format!("name = \"{name}\""))),
        [true, false, false]
    );
}

#[test]
#[ignore = "it builds the library and its dependencies again"]
fn a_crate_elsewhere_checks_edits_and_checks_again() {
    assert_eq!(cargo(&crate_elsewhere(), "run --quiet").all(), "[0] failed for x = 255\ncertified L3\n");
}
