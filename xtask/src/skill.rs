//! Generates `THERMITE.skill.md` and `docs/language.md`.
//!
//! The prose is in `xtask/templates`. A line `{{name}}` there stands for a table that is made from the toolchain's own,
//! so that a new built-in, effect, finding or command cannot go unmentioned.

mod builtins;
mod prelude;
mod toolchain;
mod vocabulary;

use std::fs;

use crate::generated::{self, GeneratedFile};
use crate::{Result, workspace_root};

/// In tokens, under each of the encodings.
const BUDGET: usize = 6_000;

pub(crate) fn run() -> Result<()> {
    let files = generate()?;
    generated::write_stale(&files)?;
    for (encoding, count) in token_counts(&files[0].text)? {
        println!("{count} of {BUDGET} {encoding} tokens");
        if count > BUDGET {
            return Err("the skill file is over its budget".into());
        }
    }
    Ok(())
}

/// The skill file, then the reference.
fn generate() -> Result<[GeneratedFile; 2]> {
    let file = |template: &str, path: &str| -> Result<GeneratedFile> {
        let template = fs::read_to_string(workspace_root().join("xtask/templates").join(template))?;
        Ok(GeneratedFile { path: workspace_root().join(path), text: expand(&template)? })
    };
    Ok([file("skill.md.in", "THERMITE.skill.md")?, file("language.md.in", "docs/language.md")?])
}

fn expand(template: &str) -> Result<String> {
    let line = |line: &str| match line.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")) {
        Some(name) => Ok(table(name)?.join("\n") + "\n"),
        None => Ok(format!("{line}\n")),
    };
    template.lines().map(line).collect()
}

fn table(name: &str) -> Result<Vec<String>> {
    Ok(match name {
        "attribute list" => vocabulary::attribute_list()?,
        "builtin list" => builtins::list(),
        "builtin tables" => builtins::tables(),
        "combinator list" => vocabulary::combinator_list()?,
        "command list" => toolchain::command_list(),
        "effect list" => vocabulary::effect_list(),
        "finding table" => toolchain::finding_table(),
        "prelude list" => prelude::list(),
        "prelude text" => prelude::text(),
        "verdict list" => toolchain::verdict_list(),
        _ => return Err(format!("a template asks for `{name}`, which is no table").into()),
    })
}

fn token_counts(text: &str) -> Result<[(&'static str, usize); 2]> {
    let count = |encoding: tiktoken_rs::CoreBPE| encoding.encode_ordinary(text).len();
    Ok([("cl100k", count(tiktoken_rs::cl100k_base()?)), ("o200k", count(tiktoken_rs::o200k_base()?))])
}

#[cfg(test)]
mod tests {
    use thermite_ladder::ir::builtin::Builtin;

    use super::{BUDGET, generate, token_counts};

    #[test]
    fn generated_files_are_fresh() {
        for file in generate().unwrap() {
            assert!(file.is_fresh(), "{} is stale: run `cargo xtask skill`", file.path.display());
        }
    }

    #[test]
    fn the_skill_is_within_its_budget() {
        let [skill, _] = generate().unwrap();
        for (encoding, count) in token_counts(&skill.text).unwrap() {
            assert!(count <= BUDGET, "the skill file takes {count} {encoding} tokens");
        }
    }

    #[test]
    fn the_skill_teaches_every_builtin() {
        let [skill, _] = generate().unwrap();
        for builtin in Builtin::ALL.iter().filter(|it| **it != Builtin::Erased) {
            let call = format!("{}(", builtin.row().name);
            assert!(skill.text.contains(&call), "{call}");
        }
    }
}
