//! The commands, on a package that depends on another.

use std::process::Command;

use crate::sandbox::{Run, Sandbox};

const CODEC: &str = "
// Twice the number.
pub fn double(x: u32) -> u32
  req x <= 1000
  ens result == 2 * x
  fx  pure
{
  x + x
}

fn private() -> u8 req true ens result == 1 fx pure { 1 }
";
const MAIN: &str = "fn four() -> u32 req true ens result == 4 fx pure { codec::double(2) }";
const BY_PATH: &str = "[dependencies]\ncodec = { path = \"codec\" }\n";

fn user(settings: &str) -> Sandbox {
    let manifest = "format = 1\n[package]\nname = \"codec\"\n";
    Sandbox::package(settings, &[("src/main.th", MAIN), ("codec/forge.toml", manifest), ("codec/src/lib.th", CODEC)])
}

/// With the tag `v1`.
fn commit(sandbox: &Sandbox, folder: &str) {
    for arguments in ["init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm one", "tag v1"] {
        let git = Run::of(Command::new("git").args(arguments.split(' ')).current_dir(sandbox.path(folder)));
        assert_eq!(git.code, 0, "{}", git.all());
    }
}

#[test]
fn a_goal_shows_what_a_generic_callee_gives_and_needs() {
    let text = "fn id<T>(x: T) -> T req true ens result == x fx pure { x }
                fn f(x: u8) -> u8 req true ens result == x fx pure { let y = id(x); id(?0) }";
    let goal = Sandbox::package("", &[("src/main.th", text)]).forge("goal f");
    assert!(goal.stdout.contains("y == x"), "{}", goal.all());
}

#[test]
fn doc_gives_the_public_contracts_with_their_comments_and_no_body() {
    let text = user(BY_PATH).ok("doc codec").stdout;
    assert!(text.contains("// Twice the number.\n") && text.contains("ens result == 2 * x"), "{text}");
    assert!(!text.contains("x + x") && !text.contains("private"), "{text}");
}

#[test]
fn a_build_pins_a_dependency_and_a_change_needs_consent() {
    let sandbox = user(BY_PATH);
    assert_eq!(sandbox.ok("run").stdout, "4\n");
    assert!(sandbox.read("forge.lock").contains("[packages]\ncodec = "));
    sandbox.write("codec/src/lib.th", CODEC.replace('\n', "\r\n"));
    sandbox.ok("check");
    sandbox.write("codec/src/lib.th", CODEC.replace("x + x", "x * 2"));
    for command in ["check", "build"] {
        let run = sandbox.forge(command);
        assert!(run.code == 1 && run.all().contains("`forge lock`"), "{}", run.all());
    }
    sandbox.ok("lock");
    sandbox.ok("check");
}

#[test]
fn its_slag_is_our_slag() {
    let sandbox = user(&format!("{BY_PATH}[policy]\nmax-slag = 0\n"));
    let slag = "#[slag(reason = \"a test\", owner = \"tests\", review = \"required\")]\npub fn double";
    sandbox.write("codec/src/lib.th", CODEC.replace("pub fn double", slag));
    let run = sandbox.forge("check");
    assert!(
        run.code == 1 && run.all().contains("error[policy]") && run.all().contains("codec::double"),
        "{}",
        run.all()
    );
}

#[test]
fn diff_sees_a_weaker_contract_in_a_dependency() {
    let sandbox = user(BY_PATH);
    sandbox.ok("lock");
    commit(&sandbox, "");
    sandbox.write("codec/src/lib.th", CODEC.replace("x <= 1000", "x <= 10"));
    let run = sandbox.forge("diff HEAD --deny-weakening");
    assert!(run.code == 1 && run.stdout.contains("codec::double"), "{}", run.all());
}

#[test]
fn a_revision_of_a_repository_is_fetched_once() {
    let sandbox = user("[dependencies]\ncodec = { git = \"codec\", rev = \"v1\" }\n");
    commit(&sandbox, "codec");
    sandbox.write("codec/src/lib.th", "not committed");
    assert_eq!(sandbox.ok("run").stdout, "4\n");
    std::fs::remove_dir_all(sandbox.path("codec/.git")).unwrap();
    sandbox.ok("check");
    sandbox.write("forge.toml", sandbox.read("forge.toml").replace("v1", "v2"));
    assert!(sandbox.forge("check").all().contains("cannot fetch `codec`"));
}

#[test]
fn a_check_that_needs_a_spec_field_refuses_the_build() {
    let text = "struct Count { real: u8, spec calls: int }
                fn read(count: &Count) -> u8 req count.calls > 0 ens result == count.real fx pure { count.real }
                fn two() -> u8 req true ens result == 2 fx pure { read(&Count { real: 2, calls: 1 }) }";
    let sandbox = Sandbox::package("", &[("src/main.th", text)]);
    assert_eq!(sandbox.ok("run --entry two").stdout, "2\n");
    let run = sandbox.forge("build --lib");
    assert!(run.code == 1 && run.all().contains("`read` needs its `req` checked at run time"), "{}", run.all());
}
