//! What an agent reads does not grow with the package.

use crate::sandbox::Sandbox;

fn package(spec: &str) -> Sandbox {
    let user =
        |n| format!("fn f{n}(x: u8) -> u16 req true ens result == scale(x) + {n} fx pure {{ 2 * x as u16 + {n} }}\n");
    Sandbox::package("", &[("src/main.th", &format!("{spec}\n{}", String::from_iter((0..40).map(user))))])
}

#[test]
fn a_cause_is_given_once_and_the_rest_is_counted() {
    let specs = [
        "scale(x: u8) -> int { 2 * x }",
        "scale(x: u8) -> int { 2 * xx }",
        "scael(x: u8) -> int { 2 * x }",
        "scale(x: u8) -> int { 3 * x }",
    ];
    let texts = specs.map(|spec| package(&format!("spec fn {spec}")).forge("check --no-battery").stdout);
    insta::assert_snapshot!(texts.join("-----\n"));
    let sandbox = package(&format!("spec fn {}", specs[0]));
    assert_eq!(sandbox.ok("check --no-battery --verbose").stdout.matches("certified L3").count(), 41);
    let moves = [("scale.body", "2 * xx"), ("scale.body", "3 * x"), ("f1.req", "x <= 1")];
    let answer =
        |(address, code)| sandbox.forge_with(&["edit", address, "--replace", code, "--dry-run", "--no-battery"]).stdout;
    insta::assert_snapshot!(moves.map(answer).join("-----\n"));
}

#[test]
fn the_skill_is_installed_once_and_beside_what_is_there() {
    const GUIDE: &str = ".claude/skills/thermite/SKILL.md";
    let sandbox = Sandbox::new(&[("AGENTS.md", "# Notes")]);
    let [first, second] = [(); 2].map(|()| (sandbox.ok("skill --install").stdout, sandbox.read("AGENTS.md")));
    assert!(first == second && first.1.starts_with("# Notes\n\n## Thermite") && first.1.contains(GUIDE), "{first:?}");
    let guide = sandbox.read(GUIDE);
    assert!(guide.starts_with("---\nname: thermite\ndescription: ") && guide.ends_with(&sandbox.ok("skill").stdout));
    sandbox.write(GUIDE, "my own");
    assert_eq!((sandbox.forge("skill --install").code, &*sandbox.read(GUIDE)), (2, "my own"));
}
