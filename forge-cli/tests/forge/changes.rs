//! `forge diff`, `check --changes` and `check --committed`, in real repositories.

use std::{fs, os::unix::fs::symlink, process::Command};

use insta::assert_snapshot;

use crate::sandbox::{Run, Sandbox};

const SOURCE: &str = "spec fn is_small(x: int) -> bool { x <= 100 }
#[loose(reason = \"any small number\")] fn clamp(x: u8) -> u8 req true ens is_small(result) && (x <= 100 ==> result == x) fx pure { if x > 100 { 100 } else { x } }
fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }
";
const MANIFEST: &str = "format = 1\npackage.name = \"demo\"\n";

/// Its author and its date are fixed, and so is the commit's id.
fn commit(sandbox: &Sandbox) {
    git(sandbox, &["init --object-format=sha1 -b main", "add -- . :!cache", "commit -m change"]);
}

fn git(sandbox: &Sandbox, calls: &[&str]) {
    for words in calls {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]);
        git.args(words.split(' '));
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
fn a_dropped_or_changed_same_is_a_setback() {
    let version = |same: &str| SOURCE.replace("result == x) fx", &format!("result == x) {same} fx"));
    let sandbox = Sandbox::new(&[("a/forge.toml", MANIFEST), ("a/src/main.th", &version("same result <= 100"))]);
    commit(&sandbox);
    for (same, code) in [("same result <= 100", 0), ("", 1), ("same result <= 200", 1)] {
        sandbox.write("a/src/main.th", version(same));
        let run = sandbox.forge("diff HEAD a --deny-weakening");
        assert!(run.code == code && run.stdout.contains("`same`") == (code == 1), "{}", run.all());
    }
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

const NEXT: &str = "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }\n";

fn weaker() -> String {
    NEXT.replace("255", "254")
}

#[track_caller]
fn assert_diff(sandbox: &Sandbox, words: &str, code: i32, says: &str) {
    let run = sandbox.forge(&format!("diff {words} --deny-weakening"));
    assert!(run.code == code && run.all().contains(says), "{}", run.all());
}

#[test]
fn a_branch_is_compared_with_where_it_left_the_revision() {
    let sandbox = Sandbox::new(&[("a.th", &weaker())]);
    commit(&sandbox);
    git(&sandbox, &["branch behind"]);
    sandbox.write("a.th", NEXT);
    commit(&sandbox);
    git(&sandbox, &["checkout behind", "commit --allow-empty -m own"]);
    assert_diff(&sandbox, "main a.th", 0, "nothing is weakened");
    assert_diff(&sandbox, "main a.th --no-merge-base", 1, "weaker `next`");

    let clone = |branch: &str, to: &str| {
        git(&sandbox, &[&format!("clone --depth=1 -b {branch} file://{} {to}", sandbox.path("").display())]);
        assert_diff(&sandbox, &format!("origin/main {to}/a.th"), 2, "fetch-depth: 0");
        git(&sandbox, &[&format!("-C {to} fetch --depth=1 origin main:refs/remotes/origin/main")]);
    };
    clone("behind", "shallow");
    assert_diff(&sandbox, "origin/main shallow/a.th", 2, "too shallow");

    // A merge that drops what the other side had gained, before it is committed and after.
    git(&sandbox, &["merge --no-commit -s ours main"]);
    assert_diff(&sandbox, "main a.th", 1, "weaker `next`");
    git(&sandbox, &["commit -m merge"]);
    clone("behind", "merged");
    assert_diff(&sandbox, "origin/main merged/a.th", 1, "weaker `next`");
}

#[test]
fn a_submodule_is_read_at_its_old_commit_or_else_refused() {
    let (sandbox, part) =
        (Sandbox::package("", &[("src/main.th", "const C: u8 = 1;")]), Sandbox::new(&[("a.th", NEXT)]));
    commit(&part);
    git(&sandbox, &["init -b main", &format!("submodule add {} src/part", part.path("").display())]);
    commit(&sandbox);
    assert_diff(&sandbox, "HEAD", 0, "1 contract unchanged");
    sandbox.write("src/part/a.th", weaker());
    git(&sandbox, &["-C src/part commit -am weaker"]);
    assert_diff(&sandbox, "HEAD", 1, "weaker `next`");
    assert_diff(&sandbox, "HEAD src/part/a.th", 1, "weaker `next`");
    assert_eq!(sandbox.ok("check --committed --json").json()["items"][1]["item"], "next");
    git(&sandbox, &["rm -f src/part"]);
    assert_diff(&sandbox, "HEAD", 1, "removed `next`");
    fs::remove_dir_all(sandbox.path(".git/modules")).unwrap();
    assert_diff(&sandbox, "HEAD", 2, "the submodule src/part lacks its commit");
    assert_eq!(sandbox.forge("check --committed").code, 2);
    assert_eq!(sandbox.ok("check --changes --json").json()["items"][0]["item"], "C");
}

#[test]
fn what_no_commit_holds_is_refused() {
    let (sandbox, outside) = (Sandbox::package("", &[(".gitignore", "made.th")]), Sandbox::new(&[("a.th", NEXT)]));
    sandbox.write("src/made.th", NEXT);
    commit(&sandbox);
    assert_diff(&sandbox, "HEAD", 2, "git ignores src/made.th");
    fs::remove_file(sandbox.path("src/made.th")).unwrap();
    symlink(outside.path("a.th"), sandbox.path("src/linked.th")).unwrap();
    commit(&sandbox);
    outside.write("a.th", weaker());
    assert_diff(&sandbox, "HEAD", 2, "the link src/linked.th leads to nothing that the commit holds");
    assert_eq!(sandbox.ok("check --changes --json").json()["items"][0]["item"], "next");
}

#[test]
fn neither_attributes_nor_a_new_link_nor_a_new_name_hide_a_weakening() {
    let sandbox = Sandbox::new(&[("a/forge.toml", MANIFEST), ("a/src/main.th", NEXT), ("lone.th", NEXT)]);
    sandbox.write(".gitattributes", "main.th filter=coded export-ignore");
    git(&sandbox, &["init -b main", "config filter.coded.clean base64", "config filter.coded.smudge base64\t-d"]);
    commit(&sandbox);
    assert_diff(&sandbox, "HEAD a", 0, "1 contract unchanged");
    fs::rename(sandbox.path("a"), sandbox.path("b")).unwrap();
    symlink("b", sandbox.path("a")).unwrap();
    sandbox.write("b/src/main.th", weaker());
    assert_diff(&sandbox, "HEAD a/", 1, "weaker `next`");
    fs::remove_file(sandbox.path("lone.th")).unwrap();
    sandbox.write("renamed.th", weaker());
    assert_diff(&sandbox, "HEAD renamed.th", 1, "weaker `next`");
}
