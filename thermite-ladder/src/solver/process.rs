//! A child process that is capped in memory, dies with this one, and is killed when dropped.

use std::{
    io::{self, BufReader},
    os::unix::process::CommandExt,
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Resource, Signal};

use super::Checkpoint;
use crate::system::{confine_child, lower_limit};

const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(3);

pub(crate) struct Pipes {
    /// Taking it closes it.
    pub(crate) input: Option<ChildStdin>,
    pub(crate) output: BufReader<ChildStdout>,
}

/// Writes a request and reads its reply, blocking for as long as that takes.
pub(crate) type Exchange = fn(&mut Pipes, &[u8]) -> io::Result<Vec<u8>>;

pub(crate) struct Process {
    child: Child,
    requests: Sender<Vec<u8>>,
    replies: Receiver<io::Result<Vec<u8>>>,
}

impl Process {
    pub(crate) fn spawn(mut command: Command, max_bytes: u64, exchange: Exchange) -> io::Result<Process> {
        confine(&mut command, max_bytes);
        let (requests, inbox) = mpsc::channel::<Vec<u8>>();
        let (outbox, replies) = mpsc::channel();
        let (started, child) = mpsc::channel();
        // Linux ties a child's life to the thread that spawned it, so that must be one that lasts as long.
        thread::Builder::new().spawn(move || {
            let mut child = match command.spawn() {
                Ok(child) => child,
                Err(error) => return drop(started.send(Err(error))),
            };
            let mut pipes =
                Pipes { input: child.stdin.take(), output: BufReader::new(child.stdout.take().expect("it is piped")) };
            let _ = started.send(Ok(child));
            inbox.iter().for_each(|request| drop(outbox.send(exchange(&mut pipes, &request))));
        })?;
        Ok(Process { child: child.recv().map_err(io::Error::other)??, requests, replies })
    }

    /// For a program that caps its own memory and starts others. Those outlive this process only by their `lifetime`.
    pub(crate) fn spawn_with_children(
        mut command: Command,
        lifetime: Duration,
        exchange: Exchange,
    ) -> io::Result<Process> {
        // SAFETY: it makes only system calls, and neither allocates nor locks.
        unsafe { command.pre_exec(move || lower_limit(Resource::Cpu, lifetime.as_secs())) };
        Process::spawn(command, u64::MAX, exchange)
    }

    pub(crate) fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// `None` if no reply came in time, and then the process is of no more use.
    pub(crate) fn ask(&mut self, request: Vec<u8>, patience: Duration, checkpoint: Checkpoint) -> Option<Vec<u8>> {
        self.requests.send(request).ok()?;
        let start = Instant::now();
        loop {
            match self.replies.recv_timeout(CHECKPOINT_INTERVAL) {
                Ok(reply) => return reply.ok(),
                Err(RecvTimeoutError::Timeout) if start.elapsed() < patience => checkpoint(),
                Err(_) => return None,
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Until it has been waited for, its id and so its group's cannot be another's.
        if self.is_alive() {
            let _ = rustix::process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.wait();
    }
}

/// The child gets a process group of its own, so that Ctrl-C reaches only us and never becomes a solver's answer.
fn confine(command: &mut Command, max_bytes: u64) {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
    let parent = rustix::process::getpid();
    let in_the_child = move || {
        confine_child(max_bytes)?;
        // The parent may have died before the signal was asked for.
        if rustix::process::getppid() == Some(parent) { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
    };
    // SAFETY: it makes only system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(in_the_child) };
}
