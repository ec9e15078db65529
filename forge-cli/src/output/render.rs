//! Text for people. It is made from the same values as the JSON, and from nothing else.

mod audit;
mod brief;
mod contrasts;
mod diagram;
mod finding;
mod goal;
mod html;
mod hunt;
mod kernel;
mod machines;
mod overview;
pub mod progress;
mod repair;
mod report;
mod review;
pub mod sarif;
mod survivor;
pub mod terminal;
mod trials;

use clap::builder::styling::{AnsiColor, Style};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

pub use self::{
    audit::{audit, recheck},
    brief::{FEW_ITEMS, brief, refusal, survivors},
    contrasts::{all_contrasts, changes, contrasts},
    diagram::diagram,
    finding::{finding, in_words, witness},
    goal::{changed_verdicts, goal, hole, next_step, proof_state, shifts},
    html::{STYLE, audit_page, is_audit_page, prose},
    hunt::{Followed, Hunted, hunt},
    machines::{Drawn, exploration, standing, wire},
    repair::{Change, Repairs, SCRIPTED, all_repairs, event, repairs, tally},
    report::{battery, detail, report},
    review::review,
    trials::{Replayable, TestRun, tests},
};

/// In a URI.
pub const ESCAPED_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

const BAD: Style = AnsiColor::BrightRed.on_default().bold();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();

/// Without its colours.
pub fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// A failure that has no place in a file. It may run over several lines.
pub fn error(message: &str) -> String {
    let lines: Vec<String> = message.split('\n').map(terminal::harmless).collect();
    format!("{BAD}error{BAD:#}: {}\n", lines.join("\n"))
}

/// A unified diff, coloured, and cut short where it is very long or wide.
pub fn diff(diff: &str) -> String {
    const MAX_LINES: usize = 1_000;
    const MAX_WIDTH: usize = 400;
    let coloured = |line: &str| {
        let style = match line.as_bytes().first() {
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", terminal::harmless(&line[..line.floor_char_boundary(MAX_WIDTH)]))
    };
    let mut lines = diff.split_terminator('\n');
    let shown: String = lines.by_ref().take(MAX_LINES).map(coloured).collect();
    shown + &left_out(lines.count(), "line")
}

/// A line for each name and its value.
fn assignments<'v>(values: impl IntoIterator<Item = (&'v String, &'v String)>) -> String {
    let line = |(name, value): (&String, &String)| {
        format!("    {} = {}\n", finding::shortened(name), finding::shortened(value))
    };
    values.into_iter().map(line).collect()
}

/// The line that ends a list which was cut short; nothing if it was not.
fn left_out(number: usize, noun: &str) -> String {
    if number == 0 {
        return String::new();
    }
    format!("... and {}, which --json lists\n", count(number, &format!("more {noun}")))
}

/// The first few of some names.
fn some_of<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    const SHOWN: usize = 4;
    let mut names = names.into_iter();
    let shown = Vec::from_iter(names.by_ref().take(SHOWN).map(|name| name.chars().take(80).collect::<String>()));
    terminal::harmless(&shown.join(", ")) + if names.next().is_some() { ", ..." } else { "" }
}

/// Such as `1 item` or `2 items`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The start of a commit's id.
pub fn commit(id: &str) -> &str {
    id.get(..12).unwrap_or(id)
}
