//! From a unit to its obligations, by running its subject on unknown values.
//!
//! Everything assumed along the way goes into one tree of paths. An obligation hangs at the point of the tree where it
//! arises, so it can use nothing that is learned later, its own conclusion least of all.

mod body;
mod calls;
mod comparison;
mod induction;
mod loops;
mod paths;
mod places;
mod subject;

use std::{collections::BTreeMap, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::{
    comparison::{compare, of_original},
    induction::{Measure, measures_to_try},
    paths::{PathId, Paths},
    subject::{all_obligations, find_tails, generate},
};
use super::{
    encode::{Bounds, Encoder, Scope, Strength},
    term::Term,
};
use crate::{
    interp::Entry,
    ir::{Body, Clause, Expr, Local, Name, NodeId, Obligation, ObligationKind, Param, Ty, Unit},
};

#[derive(Clone, Copy)]
pub(crate) enum Mode<'a> {
    /// Loops stand for their invariants and callees for their contracts. For a lemma with an empty body, a measure to
    /// try induction on.
    Prove(Option<Measure>),
    /// Loops and calls are unrolled a few times. This says nothing of longer runs, which are [`Goals::cut_short`].
    Unroll(Unrolling<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Unrolling<'a> {
    pub(crate) rounds: u32,
    /// A callee that is not here stands for its contract.
    pub(crate) bodies: &'a BTreeMap<Name, Arc<Body>>,
    /// On the arguments.
    pub(crate) bounds: Option<Bounds>,
}

pub(crate) struct Goals {
    pub(crate) paths: Paths,
    pub(crate) goals: Vec<Goal>,
    /// If it was asked for: every obligation, the plainly true ones too, and whether it waits for a hole.
    pub(crate) all_obligations: Option<BTreeMap<Obligation, bool>>,
    /// When unrolling: goals that hold if no run goes on for longer than it was unrolled.
    pub(crate) cut_short: Vec<Goal>,
    /// In a comparison: where the original first evaluates the node that is watched, and to what.
    pub(crate) watched_value: Option<(PathId, Term)>,
    /// The unknown arguments of each way in.
    pub(crate) inputs: Vec<(Entry, Vec<(Term, Ty)>)>,
    /// The unknowns of each loop head and each call, in the order of [`crate::interp::Choice::values`].
    pub(crate) choices: Vec<(NodeId, Vec<(Term, Ty)>)>,
}

/// An obligation on one path. An `ens` has one for each way out, an `inv` one for each way back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    pub(crate) obligation: Obligation,
    pub(crate) path: PathId,
    pub(crate) claim: Term,
    /// Into `inputs`.
    pub(crate) input: usize,
    /// How many `choices` were made before it.
    pub(crate) choices: usize,
}

/// The values of the locals at some point of a path.
#[derive(Clone)]
struct State {
    values: Vec<Option<Term>>,
    path: PathId,
    broken: Vec<places::Broken>,
    /// Holds if a hole was passed on the way here.
    past_hole: Term,
    /// Whether something that depends on a hole was assumed on the way.
    assumes_a_hole: bool,
}

/// What stays the same throughout one body.
struct Activation<'a> {
    params: &'a [Param],
    locals: &'a [Local],
    entry: Vec<Term>,
    /// The subject's measure on entry, if it is on a cycle.
    measure: Option<Term>,
    /// The body of a callee or of a law's application, whose obligations are not the ones being asked about.
    is_inlined: bool,
    is_lemma: bool,
    /// The expressions whose value is the body's, each of which is taken as a way out of its own.
    tails: FxHashSet<NodeId>,
    returns: Vec<(State, Term)>,
    breaks: Vec<State>,
    continues: Vec<State>,
}

struct Generator<'a, 'e> {
    encoder: &'e mut Encoder<'a>,
    unit: &'a Unit,
    mode: Mode<'a>,
    out: Goals,
    active: Activation<'a>,
    /// How many bodies are being inlined.
    depth: u32,
    mentions_hole: FxHashMap<Term, bool>,
    watched: Option<NodeId>,
    /// The paths that end in a `panic`.
    panics: Vec<PathId>,
    /// While a mutant is compared with its original: the original's calls.
    calls: Option<Vec<comparison::Call>>,
}

impl<'a> Activation<'a> {
    fn new(params: &'a [Param], locals: &'a [Local], entry: Vec<Term>) -> Activation<'a> {
        let (tails, returns, breaks, continues) = Default::default();
        Activation {
            params,
            locals,
            entry,
            measure: None,
            is_inlined: false,
            is_lemma: false,
            tails,
            returns,
            breaks,
            continues,
        }
    }

    fn start(&self, path: PathId) -> State {
        let mut values: Vec<Option<Term>> = self.entry.iter().copied().map(Some).collect();
        values.resize(self.locals.len(), None);
        State { values, path, broken: Vec::new(), past_hole: Term::FALSE, assumes_a_hole: false }
    }
}

impl Generator<'_, '_> {
    fn assume(&mut self, state: &mut State, fact: Term) {
        self.notice_holes(state, fact);
        state.path = self.out.paths.assume(state.path, fact);
    }

    /// The states in which a condition holds and fails, unless plainly there is none.
    fn fork(&mut self, mut state: State, condition: Term) -> [Option<State>; 2] {
        self.notice_holes(&mut state, condition);
        [(condition, state.clone()), (self.encoder.terms.not(condition), state)].map(|(decision, state)| {
            (decision != Term::FALSE).then(|| State { path: self.out.paths.decide(state.path, decision), ..state })
        })
    }

    /// Asks for a proof. Whatever depends on a hole cannot be asked yet.
    fn oblige(&mut self, state: &State, site: NodeId, kind: ObligationKind, mut claim: Term) {
        let mut state_then = State { values: Vec::new(), broken: Vec::new(), ..*state };
        self.notice_holes(&mut state_then, claim);
        if let Some(all_obligations) = self.out.all_obligations.as_mut().filter(|_| !self.active.is_inlined) {
            let is_about_a_contract = matches!(kind, ObligationKind::Requires | ObligationKind::TypeInvariant);
            if claim != Term::TRUE || !is_about_a_contract {
                let waits = claim != Term::TRUE && state_then.assumes_a_hole && state_then.past_hole != Term::FALSE;
                *all_obligations.entry(Obligation { site, kind }).or_default() |= waits;
            }
        }
        if state_then.assumes_a_hole {
            claim = self.encoder.terms.or(state_then.past_hole, claim);
        }
        if claim != Term::TRUE && !self.active.is_inlined {
            let (input, choices) = (self.out.inputs.len() - 1, self.out.choices.len());
            self.out.goals.push(Goal {
                obligation: Obligation { site, kind },
                path: state.path,
                claim,
                input,
                choices,
            });
        }
    }

    /// Ends a path on which the unrolling has run out.
    fn cut_short(&mut self, state: &State, site: NodeId) {
        let asked = self.out.goals.len();
        self.oblige(state, site, ObligationKind::Decreases, Term::FALSE);
        self.out.cut_short.extend(self.out.goals.drain(asked..));
    }

    /// An obligation without which the run does not go on.
    fn require(&mut self, state: &mut State, site: NodeId, kind: ObligationKind, claim: Term) {
        self.oblige(state, site, kind, claim);
        self.assume(state, claim);
    }

    fn notice_holes(&mut self, state: &mut State, term: Term) {
        if !self.encoder.holes.is_empty() && self.depends_on_hole(term) {
            state.assumes_a_hole = true;
            // A hole in a spec is passed without a step of the body.
            if state.past_hole == Term::FALSE {
                state.past_hole = Term::TRUE;
            }
        }
    }

    fn depends_on_hole(&mut self, term: Term) -> bool {
        if let Some(&known) = self.mentions_hole.get(&term) {
            return known;
        }
        let args = self.encoder.terms.args(term);
        let depends = self.encoder.holes.contains(&term) || args.iter().any(|&arg| self.depends_on_hole(arg));
        self.mentions_hole.insert(term, depends);
        depends
    }

    /// An unknown value of a type, as a body may meet one.
    fn unknown(&mut self, state: &mut State, ty: &Ty) -> Term {
        let value = self.encoder.fresh(ty);
        let is_valid = self.encoder.typed(value, ty, Strength::Valid);
        self.assume(state, is_valid);
        value
    }

    fn spec(&mut self, state: &mut State, expr: &Expr) -> Term {
        self.encoder.spec(&mut Scope::new(&mut state.values, &self.active.entry).trusting(self.active.params), expr)
    }

    /// A clause, and that nothing in it wraps against a `nowrap`.
    fn clause(&mut self, state: &mut State, clause: &Clause) -> (Term, Term) {
        self.encoder.clause(&mut Scope::new(&mut state.values, &self.active.entry).trusting(self.active.params), clause)
    }

    fn oblige_clauses(&mut self, state: &mut State, kind: ObligationKind, clauses: &[Clause]) {
        let mut scope = Scope::new(&mut state.values, &self.active.entry).trusting(self.active.params);
        self.out.paths.decisions(state.path).for_each(|decision| self.encoder.settle(&mut scope, decision, true));
        let claims: Vec<_> = clauses.iter().map(|clause| self.encoder.clause(&mut scope, clause)).collect();
        for (clause, (holds, stays_in_range)) in clauses.iter().zip(claims) {
            if stays_in_range != Term::TRUE {
                self.oblige(state, clause.expr.id, ObligationKind::Overflow, stays_in_range);
            }
            self.oblige(state, clause.expr.id, kind, holds);
        }
    }
}
