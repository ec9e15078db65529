//! The skill file, the examples in all documents, and those in `examples/`.

use std::fs;

use crate::{
    cases,
    sandbox::{Run, Sandbox, in_workspace},
};

/// The text of each block fenced as `language`, with the line on which it opens.
pub fn examples(markdown: &str, language: &str) -> Vec<(usize, String)> {
    let mut lines = (1..).zip(markdown.lines());
    let mut examples = Vec::new();
    while let Some((number, _)) = lines.find(|(_, line)| line.trim().strip_prefix("```") == Some(language)) {
        let block = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
        examples.push((number, block.map(|line| format!("{line}\n")).collect()));
    }
    examples
}

#[test]
fn every_example_gets_its_stated_verdicts() {
    let pages = [".", "docs"].into_iter().flat_map(|folder| fs::read_dir(in_workspace(folder)).unwrap());
    let pages = pages.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "md"));
    let (mut count, mut report) = (0, String::new());
    for page in pages {
        for (line, source) in examples(&fs::read_to_string(&page).unwrap(), "thermite") {
            count += 1;
            for fault in cases::faults(&source) {
                report += &format!("{}:{line}: {fault}\n", page.file_name().unwrap().display());
            }
        }
    }
    assert!(count > 0 && report.is_empty(), "\n{report}");
}

fn on_example(arguments: &str, name: &str) -> Run {
    Run::of(Sandbox::new(&[]).command(arguments).arg(in_workspace("examples").join(name)))
}

#[test]
fn the_examples_folder_is_formatted_and_passes_unless_named_wrong() {
    let entries = fs::read_dir(in_workspace("examples")).unwrap();
    let names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    assert!(!names.is_empty());
    let packages = |name: String| match name.as_str() {
        "check_markdown" => Vec::new(),
        "from_rust" => vec![name + "/search"],
        "routes" => ["heap", "paths", "planner"].map(|it| format!("{name}/{it}")).into(),
        _ => vec![name],
    };
    for name in names.into_iter().flat_map(packages) {
        assert_eq!(on_example("fmt --check", &name).code, 0, "{name}");
        // These are slow to check, and `tools.rs` does so as it builds them.
        if ["base64", "json", "sha256sum"].contains(&name.as_str()) {
            continue;
        }
        let run = on_example("check", &name);
        assert_eq!(run.code, i32::from(name.starts_with("wrong_")), "{name}:\n{}", run.stdout);
    }
}

#[test]
fn the_wrong_example_shows_a_year_that_it_gets_wrong() {
    let report = on_example("check --json", "wrong_leap_year.th").json();
    let witness = &report["items"][0]["findings"][0]["witness"];
    assert_eq!(witness["origin"], "input");
    let year: u32 = witness["values"]["year"].as_str().unwrap().parse().unwrap();
    assert!(year >= 1583 && year.is_multiple_of(400), "{year}");
}

#[test]
fn skill_prints_the_skill_file() {
    let skill = fs::read_to_string(in_workspace("THERMITE.skill.md")).unwrap();
    let sandbox = Sandbox::new(&[]);
    assert_eq!(sandbox.forge("skill").stdout, skill);
    assert_eq!(sandbox.forge("skill --json").json()["text"], skill);
}
