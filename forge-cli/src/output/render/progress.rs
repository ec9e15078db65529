//! A progress bar on stderr, if that is a terminal.

use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use thermite_db::{
    Progress,
    repair::{Event, Step},
};

use super::terminal::harmless;

/// It is wiped when dropped.
pub struct Bar(Option<ProgressBar>);

impl Bar {
    pub fn new() -> Bar {
        Bar(io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template("checking {spinner} {elapsed}").expect("the template is valid");
            let bar = ProgressBar::no_length().with_style(style);
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        }))
    }

    /// A drafted contract is printed at once, so that it can be read while its body is sought.
    pub fn tell(&self, event: &Event) {
        let Some(bar) = &self.0 else { return };
        bar.set_style(ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("the template is valid"));
        bar.set_message(format!("{} {}", harmless(&event.item), super::event(event)));
        if let Step::Drafted { code, .. } = &event.step {
            bar.println(format!("pinned:\n{}", super::repair::indented(code)));
        }
    }

    /// The bar is gone before the result is printed.
    pub fn during<T>(work: impl FnOnce(&Bar) -> T) -> T {
        work(&Bar::new())
    }

    pub fn show(&self, progress: Progress) {
        let Some(bar) = &self.0 else { return };
        if bar.length().is_none() {
            let style = ProgressStyle::with_template("checking [{bar:30}] {pos}/{len} {elapsed} {wide_msg}");
            bar.set_style(style.expect("the template is valid").progress_chars("=> "));
            bar.set_length(progress.total as u64);
        }
        bar.set_position(progress.done as u64);
        bar.set_message(harmless(progress.item));
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
