//! `forge diff`, `check --changes` and `check --committed`, in real repositories.

use std::{fs, os::unix::fs::symlink, process::Command};

use insta::assert_snapshot;

use crate::sandbox::{Run, Sandbox};

const SOURCE: &str = "spec fn is_small(x: int) -> bool { x <= 100 }
fn clamp(x: u8) -> u8 req true ens is_small(result) && (x <= 100 ==> result == x) fx pure { if x > 100 { 100 } else { x } }
fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }
";
const MANIFEST: &str = "format = 1\npackage.name = \"demo\"\n";

/// Its author and its date are fixed, and so is the commit's id.
fn commit(sandbox: &Sandbox) {
    for words in ["init --object-format=sha1", "add -- . :!cache", "commit -m change"] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(words.split(' '));
        git.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2020-01-01T00:00:00Z")));
        git.envs(["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"].map(|name| (name, "/dev/null")));
        let run = Run::of(git.current_dir(sandbox.path("")));
        assert_eq!(run.code, 0, "{}", run.all());
    }
}

fn transcript<const N: usize>(sandbox: &Sandbox, calls: [&str; N]) -> String {
    calls.map(|call| format!("{call}\n{}", sandbox.forge(call).all())).join("\n")
}

#[test]
fn a_weakening_in_a_spec_fn_passes_the_check_and_fails_the_diff() {
    let sandbox = Sandbox::new(&[("a/forge.toml", MANIFEST), ("a/src/main.th", SOURCE)]);
    commit(&sandbox);
    let unchanged = transcript(&sandbox, ["diff HEAD a --deny-weakening", "check a --changes"]);
    sandbox.write("a/src/main.th", SOURCE.replace("{ x <= 100 }", "{ x <= 100 || x == 200 }"));
    sandbox.ok("diff HEAD a");
    assert_snapshot!(
        unchanged + "\n" + &transcript(&sandbox, ["check a --changes", "diff HEAD a/forge.toml --deny-weakening"])
    );
}

#[test]
fn what_is_committed_is_checked_whatever_the_working_tree_holds() {
    let sandbox = Sandbox::new(&[("a/forge.toml", MANIFEST), ("a/src/.keep", ""), ("common/lone.th", SOURCE)]);
    symlink("../../common/lone.th", sandbox.path("a/src/main.th")).unwrap();
    commit(&sandbox);
    sandbox.write("common/lone.th", SOURCE.replace("x < 255", "true"));
    sandbox.write("a/src/untracked.th", "fn");
    assert_eq!(sandbox.forge("check a").code, 1);
    assert_eq!(sandbox.ok("check a --committed --json").json()["items"][0]["file"], "src/main.th");
    assert_eq!(sandbox.forge("check common/lone.th --changes --json").json()["items"].as_array().unwrap().len(), 1);
    commit(&sandbox);
    assert_eq!(sandbox.forge("check common/lone.th --committed --changes=HEAD~1").code, 1);
    fs::remove_file(sandbox.path("common/lone.th")).unwrap();
    let report = sandbox.forge("check common/lone.th --committed --json").json();
    assert_eq!(report["items"][2]["findings"][0]["file"], "common/lone.th");
}

#[test]
fn no_repository_and_an_unknown_revision_are_said_so() {
    let sandbox = Sandbox::new(&[("a.th", SOURCE)]);
    let outside = transcript(&sandbox, ["diff HEAD a.th", "check a.th --changes"]);
    commit(&sandbox);
    sandbox.write("new.th", SOURCE);
    let calls = [
        "diff nowhere a.th",
        "diff -- --output=x a.th",
        "diff HEAD:a.th a.th",
        "check new.th --committed",
        "diff HEAD new.th",
        "check a.th next --changes",
    ];
    assert_snapshot!(outside + "\n" + &transcript(&sandbox, calls));
}

#[test]
fn neither_a_move_nor_an_absolute_link_hides_a_weakening() {
    let sandbox = Sandbox::new(&[("a/forge.toml", MANIFEST), ("a/src/.keep", ""), ("lone.th", SOURCE)]);
    symlink(sandbox.path("lone.th").canonicalize().unwrap(), sandbox.path("a/src/main.th")).unwrap();
    commit(&sandbox);
    sandbox.write("lone.th", SOURCE.replace("x < 255", "x < 254"));
    fs::rename(sandbox.path("a"), sandbox.path("b")).unwrap();
    assert!(sandbox.forge("diff HEAD b --deny-weakening").all().starts_with("[1] weaker `next`"));
}
