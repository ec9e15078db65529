//! `forge lsp`: the Language Server Protocol over stdio.
//!
//! The main thread alone changes a database. Checks and requests run on other threads, each on a snapshot, and a change
//! cancels them all.
//!
//! | module | its job |
//! |---|---|
//! | `transport` | messages in and out |
//! | `server` | the open documents, and the dispatch of each message |
//! | `workspace` | one package: its database, and the start of each check |
//! | `run` | one check: its verdicts as they come, and their publication |
//! | `requests`, `capabilities` | the answers; what is offered |
//! | `proofs`, `actions` | the state of a proof at a place, and line by line; fixes, and the search for invariants |
//! | `convert`, `text` | the library's values in the protocol's terms; UTF-16 positions and URIs |

mod actions;
mod capabilities;
mod convert;
mod proofs;
mod requests;
mod run;
mod server;
mod text;
mod transport;
mod workspace;

use std::{io, process::ExitCode, sync::mpsc, thread};

use self::{server::Server, transport::Client};
use crate::{commands::Checking, options::Common, output::answer::Failure};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    checking: Checking,
    /// Some clients always pass it; there is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

enum Event {
    Message(lsp_server::Message),
    /// A file may have changed on disk.
    Touched,
    Closed,
}

pub fn run(args: &Args, common: &Common) -> Result<ExitCode, Failure> {
    let (sender, events) = mpsc::channel();
    let client = Client::new(io::stdout());
    let mut server = Server::new(client.clone(), args.checking.settings(common), common.isolation()?, sender.clone())?;
    thread::spawn(move || {
        transport::read_all(io::stdin().lock(), &client, |message| _ = sender.send(Event::Message(message)));
        sender.send(Event::Closed).is_ok()
    });
    loop {
        let first = events.recv_timeout(server.patience()).unwrap_or(Event::Touched);
        // What is already waiting is taken first, so that a burst of keystrokes starts one check.
        for event in [first].into_iter().chain(events.try_iter()) {
            if let Some(code) = server.handle(event) {
                // Exiting is quicker than freeing the databases, and ends the solvers too.
                std::mem::forget(server);
                return Ok(code);
            }
        }
        server.settle();
    }
}
