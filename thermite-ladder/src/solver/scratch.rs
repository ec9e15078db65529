//! One Z3 context for all the quick queries of a search.
//!
//! Making a context costs twice what a usual query does. But in one that is reused, an answer depends on the queries
//! before it, so nothing that is stored or certified may come from here. A search that asks in the same order still
//! gets the same answers: they are taken one at a time, and from no cache that others fill.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Answer, Outcome, Query, Solver, z3::Context};

pub(crate) struct Scratch<'a> {
    usual: &'a dyn Solver,
    state: Mutex<(Option<Context>, FxHashMap<Query, Answer>)>,
}

impl<'a> Scratch<'a> {
    pub(crate) fn new(usual: &'a dyn Solver) -> Scratch<'a> {
        Scratch { usual, state: Mutex::default() }
    }
}

impl Solver for Scratch<'_> {
    fn solve(&self, query: &Query) -> Answer {
        if !query.is_quick || self.usual.z3().is_none() {
            return self.usual.solve(query);
        }
        self.usual.checkpoint();
        let (context, answers) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let ask = || {
            *context = context.take().or_else(Context::new);
            let answer = context.as_ref().and_then(|context| context.solve(query, &|| self.usual.checkpoint()));
            let answer = answer.unwrap_or(Answer::bare(Outcome::Stopped));
            context.take_if(|_| answer.outcome == Outcome::Stopped);
            answer
        };
        answers.entry(query.clone()).or_insert_with(ask).clone()
    }
}
