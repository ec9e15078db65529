//! The commands of `forge`, and the words of its reports.

use clap::Arg;
use thermite_db::{FindingKind, Level, Origin, Scope, Status};

/// The skill file has room only for the names of these.
const FOR_PEOPLE: [&str; 14] = [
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
    let check = forge.find_subcommand("check").expect("it is a command");
    let line = |command: &clap::Command| {
        let is_shown = |argument: &&Arg| {
            let is_of_check =
                argument.get_long().is_some() && check.get_arguments().any(|it| it.get_id() == argument.get_id());
            let is_of_a_model = argument.get_help_heading() == Some("Options of the model");
            !argument.is_hide_set() && !is_of_a_model && (!is_of_check || command.get_name() == "check")
        };
        // A usage that is written out has the words and the required flags.
        let written =
            command.get_overridden_usage().and_then(|it| Some(it.to_string().split_once("[OPTIONS]")?.1.to_owned()));
        let is_left = |argument: &&Arg| written.is_none() || !(argument.is_positional() || argument.is_required_set());
        let others = command.get_arguments().filter(is_shown).filter(is_left).map(|it| format!(" {}", usage(it)));
        let arguments: String = written.clone().into_iter().chain(others).collect();
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        format!("- `forge {}{arguments}`: {}", command.get_name(), clause(&about))
    };
    let common: Vec<String> = forge.get_arguments().map(usage).collect();
    forge
        .get_subcommands()
        .filter(|command| !command.is_hide_set() && !FOR_PEOPLE.contains(&command.get_name()))
        .map(line)
        .chain([format!("- Also `{}`; each has `--help`", FOR_PEOPLE.join("`, `"))])
        .chain([format!("- All take `{}`, and all that prove take `--level` and `--budget`", common.join(" "))])
        .collect()
}

fn usage(argument: &Arg) -> String {
    let named = argument.get_value_names().and_then(|names| names.first()).map(ToString::to_string);
    let value = named.unwrap_or_else(|| argument.get_id().as_str().to_uppercase());
    let text = match argument.get_long() {
        Some(flag) if argument.get_action().takes_values() => format!("--{flag} {value}"),
        Some(flag) => format!("--{flag}"),
        None if matches!(argument.get_action(), clap::ArgAction::Append) => format!("{value}.."),
        None => value,
    };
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

pub(super) fn finding_list() -> Vec<String> {
    let names: Vec<&str> = FindingKind::ALL.iter().map(|kind| kind.name()).collect();
    vec![format!("- Finding kinds: `{}`", names.join(" "))]
}

pub(super) fn finding_table() -> Vec<String> {
    let rows = FindingKind::ALL.iter().map(|kind| format!("| `{kind}` | {} |", clause(kind.meaning())));
    ["| kind | meaning |\n|---|---|".to_owned()].into_iter().chain(rows).collect()
}
