//! The skill file, and the examples in all documents.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{cases, sandbox::Sandbox};

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The text of each block fenced as `thermite`, with the line on which it opens.
fn examples(markdown: &str) -> Vec<(usize, String)> {
    let mut lines = (1..).zip(markdown.lines());
    let mut examples = Vec::new();
    while let Some((number, _)) = lines.find(|(_, line)| line.trim() == "```thermite") {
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
        for (line, source) in examples(&fs::read_to_string(&page).unwrap()) {
            count += 1;
            for fault in cases::faults(&source) {
                report += &format!("{}:{line}: {fault}\n", page.file_name().unwrap().display());
            }
        }
    }
    assert!(count > 0 && report.is_empty(), "\n{report}");
}

#[test]
fn skill_prints_the_skill_file() {
    let skill = fs::read_to_string(in_workspace("THERMITE.skill.md")).unwrap();
    let sandbox = Sandbox::new(&[]);
    assert_eq!(sandbox.forge("skill").stdout, skill);
    assert_eq!(sandbox.forge("skill --json").json()["text"], skill);
}
