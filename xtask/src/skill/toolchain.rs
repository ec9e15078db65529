//! The commands of `forge`, and the words of its reports.

use clap::Arg;
use thermite_db::{FindingKind, Level, Origin, Scope, Status};

/// The skill file has room only for the names of these.
const FOR_PEOPLE: [&str; 20] = [
    "battery",
    "test",
    "diff",
    "audit",
    "lock",
    "fmt",
    "explore",
    "compose",
    "hunt",
    "solve",
    "review",
    "emit",
    "watch",
    "lsp",
    "mcp",
    "serve",
    "skill",
    "doctor",
    "cache",
    "completions",
];

pub(super) fn command_list() -> Vec<String> {
    let forge = forge_cli::command();
    let line = |command: &clap::Command| {
        // A usage that is written out has the words and the required flags.
        let written =
            command.get_overridden_usage().and_then(|it| Some(it.to_string().split_once("[OPTIONS]")?.1.to_owned()));
        let words = command.get_positionals().filter(|it| written.is_none() && !it.is_hide_set());
        let others = words.map(|it| format!(" {}", usage(it)));
        let arguments: String = written.clone().into_iter().chain(others).collect();
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        format!("- `forge {}{arguments}`: {}", command.get_name(), clause(&about))
    };
    forge
        .get_subcommands()
        .filter(|command| !command.is_hide_set() && !FOR_PEOPLE.contains(&command.get_name()))
        .map(line)
        .chain([format!("- Also `{}`. `--help` gives the flags of each, such as `--json`", FOR_PEOPLE.join(" "))])
        .collect()
}

fn usage(argument: &Arg) -> String {
    let named = argument.get_value_names().and_then(|names| names.first()).map(ToString::to_string);
    let value = named.unwrap_or_else(|| argument.get_id().as_str().to_uppercase());
    let text = if matches!(argument.get_action(), clap::ArgAction::Append) { format!("{value}..") } else { value };
    let text = if argument.is_last_set() { format!("-- {text}") } else { text };
    if argument.is_required_set() { text } else { format!("[{text}]") }
}

/// A sentence, to follow a colon.
fn clause(sentence: &str) -> String {
    let (first, rest) = sentence.trim().trim_end_matches('.').split_at_checked(1).unwrap_or_default();
    first.to_lowercase() + rest
}

pub(super) fn verdict_list() -> Vec<String> {
    fn line<'a>(field: &str, values: impl Iterator<Item = (&'a str, &'a str)>) -> String {
        let values: Vec<String> = values.map(|(name, meaning)| format!("`{name}`: {}.", clause(meaning))).collect();
        format!("- {field}. {}", values.join(" "))
    }
    vec![
        line("Status, the first that applies", Status::ALL.iter().map(|it| (it.name(), it.meaning()))),
        line("Level", Level::ALL.iter().map(|it| (it.name(), it.meaning()))),
        line("Scope, what a certificate leans on", Scope::ALL.iter().map(|it| (it.name(), it.meaning()))),
        line("Witness origin", Origin::ALL.iter().map(|it| (it.name(), it.meaning()))),
    ]
}

pub(super) fn finding_table() -> Vec<String> {
    let rows = FindingKind::ALL.iter().map(|kind| format!("| `{kind}` | {} |", clause(kind.meaning())));
    ["| kind | meaning |\n|---|---|".to_owned()].into_iter().chain(rows).collect()
}
