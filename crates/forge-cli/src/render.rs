//! Text for people. It is made from the same values as the JSON, and from nothing else.

mod finding;
pub mod progress;
mod report;
pub mod terminal;

use clap::builder::styling::{AnsiColor, Style};

pub use self::{finding::finding, report::report};

const BAD: Style = AnsiColor::BrightRed.on_default().bold();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();

/// A failure that has no place in a file. It may run over several lines.
pub fn error(message: &str) -> String {
    let lines: Vec<String> = message.split('\n').map(terminal::harmless).collect();
    format!("{BAD}error{BAD:#}: {}\n", lines.join("\n"))
}

/// Such as `1 item` or `2 items`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
