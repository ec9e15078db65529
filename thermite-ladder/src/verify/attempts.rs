//! The attempts on one claim, and the budget that they share. Each gets a little before any gets more.
//!
//! Only `unsat`, or the evaluation of every case, proves. Every attempt asks about the same formula, with another choice
//! of true axioms, so one is enough. A claim may be split into pieces whose conjunction it is, and a piece may assume
//! only those before it.

use std::collections::VecDeque;

pub(crate) use super::session::Session;
use super::{
    encode::Encoder,
    focus,
    plans::{self, Recipe, Traits},
    query::{self, Script},
    term::{Op, Term, Terms},
};
use crate::solver::{Answer, Outcome, Query, Strategy};

/// What an attempt may spend, in eighths of a short one: on a group, at first, then, and then if it is not a lost cause.
const TOGETHER: u64 = 1;
const BRIEF: u64 = 2;
const SHORT: u64 = 8;
const LONG: u64 = 32;
/// An opening on bit-vectors is a short attempt up to this size.
const MAX_CIRCUIT_BYTES: usize = 20_000;
/// How many of the attempts that ran out get to be short before any other is tried, short after that, and long; and
/// the same once another has come to an end without a proof.
const FAVOURITES: [usize; 3] = [2, 6, 3];
const LONG_SHOTS: [usize; 3] = [1, 2, 1];
/// So many attempts are made ready at a time.
const WAVE: usize = 4;
const MAX_GUESS_BYTES: usize = 48_000;
const MAX_GROWTH: u64 = 3;
const MAX_PIECES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    /// The openings only.
    Glance,
    /// For a guess, which is often false: also the first few other attempts, briefly, until two run out.
    Guess,
    /// Short attempts only.
    Quick,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ClaimStatus {
    Proved,
    Failed,
    /// No attempt came to an end. Only this may ever lower an item's level rather than fail it.
    OutOfBudget,
}

struct Attempt {
    script: Script,
    strategy: Strategy,
    reseed: u32,
    /// Whether its coming to an end without a proof means that the proof has failed, whatever the others do.
    is_decisive: bool,
    /// Whether it has every fact and definition.
    is_whole: bool,
    outcome: Outcome,
    /// The most that it has been given.
    eighths: u64,
}

/// The search for a proof of one claim, which can be taken up again with more effort.
pub(crate) struct Search<'s> {
    session: &'s Session<'s>,
    left: u64,
    /// The piece in hand, which at first is the whole claim, and those to come.
    facts: Term,
    claim: Term,
    later: VecDeque<Term>,
    /// What the focused attempts on the whole claim start from, if not `facts`. It holds wherever the claim fails.
    nearby: Option<Term>,
    is_split: bool,
    is_a_guess: bool,
    is_proved: bool,
    traits: Traits,
    tried: Vec<Attempt>,
    /// How many of the openings have had their turn, and the other recipes that have not.
    opened: usize,
    others: Option<VecDeque<Recipe>>,
}

impl Session<'_> {
    pub(crate) fn search(&self, facts: Term, claim: Term) -> Search<'_> {
        let (later, nearby, is_split, is_a_guess, is_proved, traits, tried, opened, others) = Default::default();
        Search {
            session: self,
            left: self.settings.budget,
            facts,
            claim,
            later,
            nearby,
            is_split,
            is_a_guess,
            is_proved,
            traits,
            tried,
            opened,
            others,
        }
    }

    /// Whether the short attempts show that a formula has no model.
    pub(crate) fn disproves(&self, encoder: &mut Encoder, formula: Term) -> bool {
        self.search(formula, Term::FALSE).finish(encoder, Effort::Quick) == ClaimStatus::Proved
    }

    /// Gives each search its openings, side by side. One about a group of goals gets only the likeliest.
    pub(super) fn open(&self, encoder: &mut Encoder, searches: &mut [&mut Search], are_groups: bool) {
        let before: Vec<u64> = searches.iter().map(|search| search.left).collect();
        let steps = if self.allowance() > 0 { plans::OPENINGS } else { plans::PLAIN_OPENINGS };
        for step in (0..steps).filter(|step| !are_groups || plans::GROUP_OPENINGS.contains(step)) {
            let mut asking: Vec<(&mut Search, Query)> = Vec::new();
            for search in
                searches.iter_mut().filter(|it| it.opened <= step && !it.is_settled() && !(are_groups && it.ran_out()))
            {
                search.opened = step + 1;
                search.is_proved =
                    step == plans::EVALUATED_OPENING && query::holds_by_cases(encoder, search.facts, search.claim);
                let recipe =
                    plans::opening(step, [search.facts, search.claim], search.traits).filter(|_| !search.is_proved);
                let Some(at) = recipe.and_then(|recipe| search.prepare(encoder, recipe)) else { continue };
                let script = &search.tried[at].script;
                let is_circuit = script.has_bit_vectors && script.text.len() <= MAX_CIRCUIT_BYTES;
                let eighths = if is_circuit {
                    SHORT
                } else if are_groups {
                    TOGETHER
                } else {
                    BRIEF
                };
                // Thrift on a group would only have it asked again in parts.
                let query = search.query(at, if are_groups { eighths.max(self.thrift().min(BRIEF)) } else { eighths });
                asking.push((search, query));
            }
            let (asking, queries): (Vec<_>, Vec<_>) = asking.into_iter().unzip();
            for (search, answer) in asking.into_iter().zip(self.ask_all(&queries)) {
                search.record(search.tried.len() - 1, answer);
            }
        }
        let fruitless = searches.iter().zip(before).filter(|(search, _)| !search.is_proved && !are_groups);
        self.spend(fruitless.map(|(search, before)| before - search.left).sum());
    }
}

impl Search<'_> {
    pub(super) fn preferring(self, nearby: Option<Term>) -> Self {
        Search { nearby, ..self }
    }

    pub(crate) fn work(&self) -> u64 {
        self.session.settings.budget - self.left
    }

    pub(super) fn is_proved(&self) -> bool {
        self.is_proved
    }

    /// Whether an attempt used up what it was given.
    pub(super) fn ran_out(&self) -> bool {
        self.traits.ran_out
    }

    /// Whether an attempt that was told all has come to an end without a proof.
    pub(super) fn has_failed(&self) -> bool {
        self.tried.iter().any(|it| it.is_decisive && matches!(it.outcome, Outcome::Sat | Outcome::GaveUp))
    }

    /// Whether no further attempt could change anything.
    fn is_settled(&self) -> bool {
        let spent = self.tried.iter().filter(|it| matches!(it.outcome, Outcome::OutOfBudget | Outcome::Stopped));
        self.is_proved
            || (self.is_a_guess && spent.map(|it| it.eighths).sum::<u64>() > BRIEF)
            || self.tried.iter().any(|it| {
                it.is_decisive && it.outcome == Outcome::Sat && !it.script.has_quantifiers && !it.script.has_tables
            })
    }

    /// Takes the claim's conjuncts one at a time, since they may each need another kind of attempt.
    pub(crate) fn finish(&mut self, encoder: &mut Encoder, effort: Effort) -> ClaimStatus {
        self.is_a_guess = effort == Effort::Guess;
        loop {
            self.session.open(encoder, &mut [self], false);
            if !self.is_settled() && effort != Effort::Glance {
                if self.split(encoder) {
                    continue;
                }
                self.escalate(encoder, effort);
            }
            if !self.is_proved {
                let is_out_of_ideas = !self.ran_out() && self.others.as_ref().is_some_and(VecDeque::is_empty);
                let has_failed = self.has_failed() || is_out_of_ideas || effort == Effort::Glance;
                return if has_failed { ClaimStatus::Failed } else { ClaimStatus::OutOfBudget };
            }
            let Some(next) = self.later.pop_front() else { return ClaimStatus::Proved };
            self.facts = encoder.terms.and(self.facts, self.claim);
            self.take_up(next);
        }
    }

    fn take_up(&mut self, piece: Term) {
        (self.is_proved, self.traits, self.tried, self.opened, self.others, self.nearby) = Default::default();
        self.claim = piece;
    }

    fn split(&mut self, encoder: &mut Encoder) -> bool {
        if std::mem::replace(&mut self.is_split, true) {
            return false;
        }
        let (claim, mut pieces) = (encoder.plain(self.claim), VecDeque::new());
        split(&mut encoder.terms, Term::TRUE, claim, &mut pieces);
        let first = (2..=MAX_PIECES).contains(&pieces.len()).then(|| pieces.pop_front()).flatten();
        first.map(|first| (self.later, ()) = (pieces, self.take_up(first))).is_some()
    }

    /// The position of a new attempt, unless it is needless.
    fn prepare(
        &mut self,
        encoder: &mut Encoder,
        Recipe { tuning, strategy, reseed, is_focused }: Recipe,
    ) -> Option<usize> {
        let fails = encoder.terms.not(self.claim);
        let facts = match (is_focused, self.nearby.unwrap_or(self.facts)) {
            (false, _) => self.facts,
            (true, nearby) if self.claim == Term::FALSE => nearby,
            (true, nearby) => focus::relevant(encoder, nearby, self.claim),
        };
        if is_focused && facts == self.facts {
            return None;
        }
        let formula = encoder.terms.and(facts, fails);
        let script = query::build(encoder, formula, &[], tuning);
        self.traits.note(&script);
        self.is_proved |= script.is_trivially_unsat;
        let strategy = if script.is_pure_bits { Strategy::BitBlast } else { strategy };
        let is_repeat = |other: &Attempt| {
            other.script.text == script.text
                && (other.outcome == Outcome::Sat || (other.strategy, other.reseed) == (strategy, reseed))
        };
        let is_too_dear = self.is_a_guess && script.text.len() > MAX_GUESS_BYTES;
        if self.is_proved || is_too_dear || self.tried.iter().any(is_repeat) || (tuning.bits && !script.has_bit_vectors)
        {
            return None;
        }
        let is_whole = !is_focused && !script.has_folded;
        let is_told_all = is_whole && !script.has_opaque && (tuning.bits || !script.has_bit_functions);
        let is_usual = !tuning.eager && tuning.fuel == query::Tuning::BASIC.fuel && reseed == 0;
        let is_decisive = is_told_all && is_usual && (tuning.bits || strategy == Strategy::Core);
        self.tried.push(Attempt {
            script,
            strategy,
            reseed,
            is_decisive,
            is_whole,
            outcome: Outcome::OutOfBudget,
            eighths: 0,
        });
        Some(self.tried.len() - 1)
    }

    /// Lemmas and circuits make a query long, and no likelier to succeed.
    fn short(&self, at: usize) -> u64 {
        let of = |attempt: &Attempt| self.session.short(&attempt.script.text);
        let plain = self.tried.iter().filter(|it| it.is_whole).map(of).min();
        of(&self.tried[at]).min(plain.map_or(u64::MAX, |plain| MAX_GROWTH * plain))
    }

    fn query(&mut self, at: usize, eighths: u64) -> Query {
        self.tried[at].eighths = eighths;
        let attempt = &self.tried[at];
        let budget = self.short(at).saturating_mul(eighths).div_ceil(SHORT).min(self.left);
        self.session.query(&attempt.script.text, attempt.strategy, attempt.reseed, budget, 0)
    }

    fn record(&mut self, at: usize, answer: Answer) {
        self.left = self.left.saturating_sub(answer.work);
        self.is_proved |= answer.outcome == Outcome::Unsat;
        self.traits.ran_out |= matches!(answer.outcome, Outcome::OutOfBudget | Outcome::Stopped);
        self.tried[at].outcome = answer.outcome;
    }

    fn race(&mut self, wave: &[usize], eighths: u64) {
        let (mut queries, before): (Vec<Query>, _) =
            (wave.iter().map(|&at| self.query(at, eighths)).collect(), self.left);
        let share = self.left.min(self.session.allowance()) / wave.len().max(1) as u64;
        queries.iter_mut().for_each(|query| query.budget = query.budget.min(share));
        wave.iter().zip(self.session.race(&queries)).for_each(|(&at, answer)| self.record(at, answer));
        self.session.spend(before - self.left);
    }

    /// The attempts that ran out with less than `eighths`.
    fn open_below(&self, eighths: u64, most: usize) -> Vec<usize> {
        let open = (0..self.tried.len()).filter(|&at| self.tried[at].outcome == Outcome::OutOfBudget).take(most);
        open.filter(|&at| self.tried[at].eighths < eighths).collect()
    }

    fn can_go_on(&self) -> bool {
        !self.is_settled() && self.left > 0 && self.session.allowance() > 0
    }

    fn escalate(&mut self, encoder: &mut Encoder, effort: Effort) {
        let plan = || plans::others([self.facts, self.claim], self.traits, self.session.settings.has_cvc5).into();
        let mut others = self.others.take().unwrap_or_else(plan);
        self.give_more(0, SHORT);
        while !others.is_empty() && self.can_go_on() {
            let recipes = others.drain(..others.len().min(WAVE));
            let wave: Vec<usize> = recipes.filter_map(|recipe| self.prepare(encoder, recipe)).collect();
            if !self.is_proved {
                self.race(&wave, BRIEF);
            }
            if effort == Effort::Guess {
                return;
            }
        }
        self.others = Some(others);
        self.give_more(1, SHORT);
        if effort == Effort::Full {
            self.give_more(2, LONG);
            if !self.has_failed() && self.can_go_on() {
                self.spend_the_rest();
            }
        }
    }

    /// A round leaves half of what was left, for those after it.
    fn give_more(&mut self, round: usize, eighths: u64) {
        let (most, reserve) = (if self.has_failed() { LONG_SHOTS } else { FAVOURITES }[round], self.left / 2);
        for wave in self.open_below(eighths, most).chunks(WAVE / 2) {
            if self.can_go_on() && self.left > reserve {
                self.race(wave, eighths);
            }
        }
    }

    /// On the first attempt that is still open, and the decisive ones.
    fn spend_the_rest(&mut self) {
        let mut last = self.open_below(u64::MAX, usize::MAX);
        let first = last.first().copied();
        last.retain(|&at| self.tried[at].is_decisive || Some(at) == first);
        let shorts: u64 = last.iter().map(|&at| self.short(at)).sum();
        let eighths = self.left.min(self.session.allowance()).saturating_mul(SHORT) / shorts.max(1);
        last.retain(|&at| self.tried[at].eighths < eighths);
        self.race(&last, eighths);
    }
}

/// Claims that together say `condition ==> claim`.
fn split(terms: &mut Terms, condition: Term, claim: Term, pieces: &mut VecDeque<Term>) {
    let args = terms.args(claim);
    let is_compound = |terms: &Terms, term| matches!(terms.op(terms.text(term)), Op::And | Op::Ite);
    match terms.op(claim) {
        _ if pieces.len() > MAX_PIECES => {}
        Op::Inlined if is_compound(terms, claim) => split(terms, condition, args[0], pieces),
        Op::And => args.iter().for_each(|&part| split(terms, condition, part, pieces)),
        Op::Ite => {
            for (case, part) in [(args[0], args[1]), (terms.not(args[0]), args[2])] {
                let condition = terms.and(condition, case);
                split(terms, condition, part, pieces);
            }
        }
        Op::Or if is_compound(terms, args[args.len() - 1]) => {
            let others = terms.any(args[..args.len() - 1].iter().copied());
            let unless = terms.not(others);
            let condition = terms.and(condition, unless);
            split(terms, condition, args[args.len() - 1], pieces);
        }
        _ => pieces.push_back(terms.implies(condition, claim)),
    }
}
