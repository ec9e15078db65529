//! The steps of the GitHub action, run as a runner would.

use std::{fs, os::unix::fs::symlink, process::Command};

use crate::sandbox::{Run, Sandbox, in_workspace};

const PACKAGE: &str = "--a $(package)";

fn step(sandbox: &Sandbox, name: &str, shard: &str) -> Run {
    let mut command = Command::new(in_workspace(".github/actions/check/steps.sh"));
    command.arg(name).current_dir(sandbox.path("checkout"));
    command.envs([("RUNNER_TEMP", sandbox.path("temp")), ("GITHUB_OUTPUT", sandbox.path("outputs"))]);
    command.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("GITHUB_RUN_ID", "7"), ("GITHUB_RUN_ATTEMPT", "1")]);
    Run::of(command.envs([("PACKAGE", PACKAGE), ("SHARD", shard), ("BASE", "HEAD"), ("WHEEL", "")]))
}

#[test]
fn the_action_fails_on_a_fault_and_on_a_weakening() {
    let sandbox = Sandbox::new(&[("temp/thermite/forge/bin/keep", "")]);
    symlink(env!("CARGO_BIN_EXE_forge"), sandbox.path("temp/thermite/forge/bin/forge")).unwrap();
    let require = |req: &str| {
        let source = format!("fn next(x: u8) -> u8 req {req} ens result == x + 1 fx pure {{ x + 1 }}");
        sandbox.write(&format!("checkout/{PACKAGE}/src/next.th"), source);
    };
    sandbox.write(&format!("checkout/{PACKAGE}/forge.toml"), "format = 1\n[package]\nname = 'demo'\n");
    require("x < 255");
    let commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm first";
    assert!(Command::new("sh").args(["-c", commit]).current_dir(sandbox.path("checkout")).status().unwrap().success());
    let codes = || ["check", "compare"].map(|name| step(&sandbox, name, "").code);

    assert_eq!(["names", "install", "check"].map(|name| step(&sandbox, name, "1/2").code), [0; 3]);
    let outputs = fs::read_to_string(sandbox.path("outputs")).unwrap();
    assert!(outputs.ends_with("run=7-1\nshard=1-2\n"), "{outputs}");
    assert_eq!(codes(), [0, 0]);
    require("x < 9");
    assert_eq!(codes(), [0, 1]);
    require("true");
    assert_eq!(step(&sandbox, "check", "").code, 1);
    assert!(fs::read_to_string(sandbox.path("temp/thermite/forge.sarif")).unwrap().contains("x = 255"));
}
