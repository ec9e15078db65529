//! How a long run is going, on stderr: a bar if that is a terminal, and the verdicts in any case.

use std::{
    collections::BTreeMap,
    io::{self, IsTerminal, Write},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use thermite_db::{
    Activity, Progress, Status,
    repair::{Event, Step},
};

use super::terminal::harmless;

/// A shorter run says nothing before its report, and a quicker item is not named.
const NOTICEABLE: Duration = Duration::from_secs(1);
const BEAT: Duration = Duration::from_millis(100);
/// Of the items that are certified, and again of those that are not. Each second allows one more.
const FIRST_LINES: u64 = 10;

/// Runs a check, and once that has lasted a while, tells verdicts as they arrive and each item that is slow.
pub fn narrated<T>(activity: Activity, check: impl FnOnce(&mut (dyn FnMut(Progress) + Send)) -> T) -> T {
    let (bar, (verdicts, inbox), mut told, start) = (&Bar::new(), mpsc::channel(), [0, 0], Instant::now());
    std::thread::scope(|scope| {
        scope.spawn(move || narrate(bar, &activity, &inbox));
        check(&mut move |progress| {
            bar.show(progress);
            let Progress { item, status, level, message, done, total, .. } = progress;
            let told = &mut told[usize::from(status == Status::Certified)];
            if *told < FIRST_LINES + start.elapsed().as_secs() {
                *told += 1;
                let why = message.map(|message| format!(": {message}")).unwrap_or_default();
                _ = verdicts.send(format!("[{done}/{total}] {status} {level} {item}{why}"));
            }
        })
    })
}

fn narrate(bar: &Bar, activity: &Activity, verdicts: &Receiver<String>) {
    let (start, mut lines, mut busy) = (Instant::now(), Vec::new(), BTreeMap::<String, (Instant, bool)>::new());
    loop {
        match verdicts.recv_timeout(BEAT) {
            Ok(line) => lines.push(line),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        for item in activity.items() {
            let (since, is_named) = busy.entry(item.clone()).or_insert((Instant::now(), false));
            if since.elapsed() >= NOTICEABLE && !std::mem::replace(is_named, true) {
                lines.push(format!("still checking {item}"));
            }
        }
        if start.elapsed() >= NOTICEABLE {
            lines.drain(..).for_each(|line| bar.say(&harmless(&line)));
        }
    }
}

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

    fn say(&self, line: &str) {
        match &self.0 {
            Some(bar) => bar.println(line),
            None => _ = writeln!(io::stderr(), "{line}"),
        }
    }

    fn show(&self, progress: Progress) {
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
