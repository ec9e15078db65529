//! Sends each query that may explode to a process that can be capped and killed.

use std::{
    process::Command,
    sync::{Mutex, MutexGuard, PoisonError},
};

use super::{Answer, Checkpoint, Cvc5, Outcome, Query, Solver, Strategy, Z3, worker::Worker};

/// Quick queries stay in this process. A worker is started when none is idle, and kept until a query stops it.
pub struct Isolated {
    z3: Z3,
    cvc5: Option<Cvc5>,
    command: Box<dyn Fn() -> Command + Send + Sync>,
    megabytes: u32,
    idle: Mutex<Vec<Worker>>,
}

impl Isolated {
    /// `command` must run a program that calls [`super::serve`]. Each worker may take `megabytes` of memory.
    pub fn new(
        z3: Z3,
        cvc5: Option<Cvc5>,
        command: impl Fn() -> Command + Send + Sync + 'static,
        megabytes: u32,
    ) -> Isolated {
        Isolated { z3, cvc5, command: Box::new(command), megabytes, idle: Mutex::default() }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn worker(&self) -> Option<Worker> {
        let waiting = std::iter::from_fn(|| self.idle().pop()).find_map(|mut it| it.is_alive().then_some(it));
        waiting.or_else(|| Worker::start((self.command)(), self.megabytes))
    }

    /// On every way out but an answer, unwinding included, the worker is dropped and so killed.
    fn ask_a_worker(&self, query: &Query, checkpoint: Checkpoint) -> Option<Answer> {
        let mut worker = self.worker()?;
        let answer = worker.solve(query, checkpoint).filter(|answer| answer.outcome != Outcome::Stopped)?;
        self.idle().push(worker);
        Some(answer)
    }

    /// A model is not replayed and a release may lack a theory, so neither `sat` nor a refusal says anything.
    fn ask_cvc5(&self, query: &Query, checkpoint: Checkpoint) -> Answer {
        let answer = self.cvc5.as_ref().map(|cvc5| cvc5.solve_watched(query, checkpoint));
        let counts = |answer: &Answer| !matches!(answer.outcome, Outcome::Sat | Outcome::Refused(_));
        answer.filter(counts).unwrap_or(Answer::bare(Outcome::GaveUp))
    }
}

impl Solver for Isolated {
    fn solve(&self, query: &Query) -> Answer {
        self.solve_watched(query, &|| {})
    }

    fn z3(&self) -> Option<&Z3> {
        Some(&self.z3)
    }

    fn solve_watched(&self, query: &Query, checkpoint: Checkpoint) -> Answer {
        if query.strategy == Strategy::Cvc5 {
            self.ask_cvc5(query, checkpoint)
        } else if query.is_quick {
            self.z3.solve_watched(query, checkpoint)
        } else {
            self.ask_a_worker(query, checkpoint).unwrap_or(Answer::bare(Outcome::Stopped))
        }
    }
}
