//! `forge watch`.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
    sync::mpsc::{self, Sender},
    thread,
    time::{Duration, Instant},
};

use thermite_db::{Error, Report, Snapshot};

use super::check::Checking;
use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Format},
        render::terminal,
    },
    services::watcher::{self, Watcher},
};

/// An editor saves in several steps, and a file that is half written is not worth a report.
const QUIET: Duration = Duration::from_millis(10);
const LONGEST_SAVE: Duration = Duration::from_millis(200);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

#[derive(clap::Args)]
pub struct Args {
    /// A .th file or a package [default: the package around the current folder]
    path: Option<PathBuf>,
    #[command(flatten)]
    checking: Checking,
}

enum Event {
    Touched,
    /// With the number of the check.
    Checked(u64, Box<Result<Report, Error>>),
}

/// Runs until it is interrupted, or its reader has gone.
pub fn run(args: &Args, common: &Common, format: Format) -> Result<ExitCode, Failure> {
    let path = options::package_path(args.path.as_deref())?;
    let (mut host, package) = options::load(Some(&path), common, args.checking.settings(common))?;
    let (sender, events) = mpsc::channel();
    let on_change = sender.clone();
    let _watcher = Watcher::start(&path, &package, move || _ = on_change.send(Event::Touched));
    let screen = Screen { format, is_terminal: !matches!(format, Format::Json) && io::stdout().is_terminal() };
    // The revision that was read, or why none could be.
    let (mut state, mut number, mut reading) = (Ok(host.revision()), 0, Duration::ZERO);
    start(host.snapshot(), number, &sender);
    loop {
        let mut batch = Vec::from_iter(events.recv_timeout(watcher::patience(reading)));
        if matches!(batch[..], [Event::Touched]) {
            let first = Instant::now();
            let more = || (first.elapsed() < LONGEST_SAVE).then(|| events.recv_timeout(QUIET).ok())?;
            batch.extend(std::iter::from_fn(more));
        }
        let mut shown = Ok(());
        if !matches!(batch[..], [Event::Checked(..)]) {
            let began = Instant::now();
            let loaded = host.load(&path).map(|_| host.revision()).map_err(|error| error.to_string());
            reading = began.elapsed();
            if loaded != state {
                (state, number) = (loaded, number + 1);
                shown = match &state {
                    Ok(_) => screen.show_work().inspect(|()| start(host.snapshot(), number, &sender)),
                    Err(why) => screen.show(&Failure::usage(why)),
                };
            }
        }
        for event in batch {
            match event {
                Event::Checked(of, outcome) if of == number => match *outcome {
                    Ok(report) => shown = screen.show(&report),
                    // The first check has shown that a setting is wrong.
                    Err(error @ Error::Invalid(_)) => return Err(error.into()),
                    Err(error) => shown = screen.show(&Failure::from(error)),
                },
                Event::Checked(..) | Event::Touched => {}
            }
        }
        if shown.is_err() {
            return Ok(ExitCode::SUCCESS);
        }
    }
}

fn start(snapshot: Snapshot, number: u64, sender: &Sender<Event>) {
    let sender = sender.clone();
    thread::spawn(move || sender.send(Event::Checked(number, Box::new(snapshot.check()))).is_ok());
}

struct Screen {
    format: Format,
    is_terminal: bool,
}

impl Screen {
    /// On a terminal, a report that no longer holds is taken away at once.
    fn show_work(&self) -> io::Result<()> {
        if self.is_terminal { writeln!(io::stdout(), "{CLEAR_SCREEN}checking") } else { Ok(()) }
    }

    fn show(&self, answer: &impl Answer) -> io::Result<()> {
        if self.is_terminal {
            write!(io::stdout(), "{CLEAR_SCREEN}")?;
        }
        match self.format {
            Format::Json => writeln!(io::stdout(), "{}", terminal::harmless_json(serde_json::to_string(answer)?)),
            format => writeln!(anstream::stdout(), "{}waiting for a change\n", format.text(answer)),
        }
    }
}
