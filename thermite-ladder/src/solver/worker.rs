//! Z3 in another process: both ends of the pipe.

use std::{
    io::{self, Read, Write},
    process::Command,
    sync::mpsc,
    thread,
    time::Duration,
};

use super::{
    Answer, Checkpoint, Query, Solver, Z3,
    process::{Pipes, Process},
};
use crate::STACK_SIZE;

/// Starts each message, so that stray output is never taken for one.
const MARK: [u8; 4] = *b"thz3";
/// Z3 counts only what it allocates itself. The system's limit leaves room for the rest, so that Z3's comes first.
const OVERHEAD_BYTES: u64 = STACK_SIZE as u64 + (256 << 20);
/// Z3 watches the clock too, but not in all of its loops.
const GRACE: Duration = Duration::from_secs(1);

pub(super) struct Worker {
    process: Process,
    megabytes: u32,
}

impl Worker {
    pub(super) fn start(command: Command, megabytes: u32) -> Option<Worker> {
        let process = Process::spawn(command, (u64::from(megabytes) << 20) + OVERHEAD_BYTES, exchange).ok()?;
        Some(Worker { process, megabytes })
    }

    pub(super) fn is_alive(&mut self) -> bool {
        self.process.is_alive()
    }

    pub(super) fn solve(&mut self, query: &Query, checkpoint: Checkpoint) -> Option<Answer> {
        let request = postcard::to_stdvec(&(self.megabytes, query)).expect("plain data serializes");
        postcard::from_bytes(&self.process.ask(request, query.backstop() + GRACE, checkpoint)?).ok()
    }
}

fn exchange(pipes: &mut Pipes, request: &[u8]) -> io::Result<Vec<u8>> {
    send(pipes.input.as_mut().ok_or(io::ErrorKind::BrokenPipe)?, request)?;
    receive(&mut pipes.output)
}

/// Answers the queries on stdin until it is closed, even in the middle of one. The process must then exit.
pub fn serve(z3: Z3) -> io::Result<()> {
    let (requests, inbox) = mpsc::channel::<Vec<u8>>();
    thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        for request in inbox {
            // The other end takes an empty reply for a failure.
            let reply = answer(&z3, &request).unwrap_or_default();
            let _ = send(&mut io::stdout().lock(), &reply);
        }
    })?;
    loop {
        match receive(&mut io::stdin().lock()) {
            Ok(request) => requests.send(request).map_err(io::Error::other)?,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(()),
            Err(error) => return Err(error),
        }
    }
}

fn answer(z3: &Z3, request: &[u8]) -> postcard::Result<Vec<u8>> {
    let (megabytes, query): (u32, Query) = postcard::from_bytes(request)?;
    z3.cap_process_memory(megabytes);
    postcard::to_stdvec(&z3.solve(&query))
}

fn send(pipe: &mut impl Write, message: &[u8]) -> io::Result<()> {
    pipe.write_all(&[&MARK[..], &(message.len() as u64).to_le_bytes(), message].concat())?;
    pipe.flush()
}

fn receive(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
    let (mut mark, mut length) = ([0; 4], [0; 8]);
    pipe.read_exact(&mut mark)?;
    if mark != MARK {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "this is not a solver's message"));
    }
    pipe.read_exact(&mut length)?;
    let (length, mut message) = (u64::from_le_bytes(length), Vec::new());
    let is_whole = pipe.take(length).read_to_end(&mut message)? as u64 == length;
    if is_whole { Ok(message) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
