//! `forge skill`.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde::Serialize;

use crate::{
    output::{
        answer::{Answer, Failure, Fault},
        render::terminal::harmless,
    },
    services::models::SKILL,
};

const GUIDE: &str = ".claude/skills/thermite/SKILL.md";
const HEADER: &str = "---
name: thermite
description: Write and prove Thermite programs with forge. Use for any .th file or forge.toml, and for contracts, invariants and lemmas.
---

<!-- `forge skill --install` writes this file. -->

";
const AGENTS: &str = "AGENTS.md";

#[derive(clap::Args)]
pub struct Args {
    /// Write it under DIR for Claude Code, and point to it from AGENTS.md there [default: the current folder]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    install: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Skill {
    schema: &'static str,
    text: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    installed: Option<[String; 2]>,
}

pub fn guide() -> Skill {
    Skill { schema: "thermite/skill/1", text: SKILL, installed: None }
}

pub fn run(args: &Args) -> Result<Skill, Failure> {
    Ok(Skill { installed: args.install.as_deref().map(install).transpose()?, ..guide() })
}

fn install(folder: &Path) -> Result<[String; 2], Failure> {
    if !folder.is_dir() {
        return Err(Failure::usage(format!("{} is no folder; name the project's own", folder.display())));
    }
    let [guide, agents] = [GUIDE, AGENTS].map(|file| folder.join(file));
    let mark = HEADER.lines().find(|line| line.starts_with("<!--")).expect("the header has one");
    if Some(read(&guide)?).is_some_and(|old| !old.is_empty() && !old.contains(mark)) {
        return Err(Failure::usage(format!("{} was not written by forge; move it away first", guide.display())));
    }
    let notes = read(&agents)?;
    thermite_db::replace_file(&guide, format!("{HEADER}{SKILL}").as_bytes())?;
    if !notes.contains(GUIDE) {
        let gap = if notes.is_empty() {
            ""
        } else if notes.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        let section = format!(
            "{gap}## Thermite\n\nBefore you write or change a `.th` file, read `{GUIDE}`. Run `forge check` after each change.\n"
        );
        let section = if notes.contains("\r\n") { section.replace('\n', "\r\n") } else { section };
        thermite_db::replace_file(&agents, (notes + &section).as_bytes())?;
    }
    Ok([guide, agents].map(|path| path.strip_prefix(".").unwrap_or(&path).display().to_string()))
}

fn read(path: &Path) -> Result<String, Failure> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        outcome => outcome.map_err(|error| Failure::usage(format!("cannot read {}: {error}", path.display()))),
    }
}

impl Answer for Skill {
    fn text(&self) -> String {
        match &self.installed {
            Some([guide, agents]) => format!("wrote {}\n{} points to it\n", harmless(guide), harmless(agents)),
            None => self.text.to_owned(),
        }
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
