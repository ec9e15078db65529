//! From procedures to goals: the [`Logic`] of terms.
//!
//! Everything assumed goes into one tree of [`Paths`], and each assertion becomes a [`Goal`] at its point of the tree. A
//! claim is left out only if it simplifies to `true`, or depends on a hole, and an item with a hole is not certified.

use rustc_hash::FxHashMap;

use super::{
    encode::{Encoder, Scope},
    paths::{PathId, Paths},
    term::{Func, Op, Replacements, Sort, Term},
};
use crate::{
    desugar::{Frame, Spec, Strength},
    ir::{Entry, NodeId, Obligation, ObligationKind, Ty},
    obligations::{Assertion, Executor, Hole, Logic, Procedure, Strategy, Summary},
};

pub(crate) struct Goals {
    pub(crate) paths: Paths,
    pub(crate) goals: Vec<Goal>,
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

#[derive(Clone, Copy)]
pub(crate) struct Path {
    pub(crate) id: PathId,
    /// Holds if a hole was passed on the way here.
    past_hole: Term,
    /// Whether something that depends on a hole was assumed on the way.
    assumes_a_hole: bool,
}

pub(crate) struct Symbolic<'e, 'a> {
    pub(crate) encoder: &'e mut Encoder<'a>,
    pub(crate) out: Goals,
    mentions_hole: FxHashMap<Term, bool>,
}

/// `None` if the goals are too large to build.
pub(crate) fn goals_of<'e, 'a>(
    encoder: &'e mut Encoder<'a>,
    procedures: &[Procedure],
    strategy: &mut impl Strategy<Symbolic<'e, 'a>>,
) -> Option<Goals> {
    let mut symbolic = Symbolic::new(encoder);
    for procedure in procedures {
        strategy.procedure(&mut Executor::new(&mut symbolic, procedure), procedure);
    }
    symbolic.finish()
}

impl<'e, 'a> Symbolic<'e, 'a> {
    pub(crate) fn new(encoder: &'e mut Encoder<'a>) -> Self {
        let (goals, inputs, choices, mentions_hole) = Default::default();
        Symbolic { encoder, out: Goals { paths: Paths::new(), goals, inputs, choices }, mentions_hole }
    }

    pub(crate) fn finish(self) -> Option<Goals> {
        (!self.encoder.is_too_large()).then_some(self.out)
    }

    /// The goal of a claim, unless there is nothing to prove. What depends on a hole is asked only before the hole.
    pub(crate) fn goal(&mut self, path: &Path, obligation: Obligation, claim: Term) -> Option<Goal> {
        let claim = self.excuse(path, claim).map_or(claim, |past_hole| self.encoder.terms.or(past_hole, claim));
        let (input, choices) = (self.out.inputs.len() - 1, self.out.choices.len());
        (claim != Term::TRUE).then_some(Goal { obligation, path: path.id, claim, input, choices })
    }

    /// Where a claim has to wait for a hole, if anywhere.
    pub(crate) fn excuse(&mut self, path: &Path, claim: Term) -> Option<Term> {
        let mut path = *path;
        self.notice_holes(&mut path, claim);
        (path.assumes_a_hole && path.past_hole != Term::FALSE).then_some(path.past_hole)
    }

    fn notice_holes(&mut self, path: &mut Path, term: Term) {
        if !self.encoder.holes.is_empty() && self.depends_on_hole(term) {
            path.assumes_a_hole = true;
            // A hole in a spec is passed without a step of the body.
            if path.past_hole == Term::FALSE {
                path.past_hole = Term::TRUE;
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

    /// The same outcome, with each unknown part of a tuple, struct or enum that the last assumption determines put
    /// in its place. The assumption stays, so this only lets what is then said about it simplify.
    fn solved(&mut self, path: &Path, outcome: Vec<Term>) -> Vec<Term> {
        let terms = &mut self.encoder.terms;
        let compound: Vec<Term> = outcome.iter().copied().filter(|&value| !terms.args(value).is_empty()).collect();
        let mut unknowns = terms.subterms(compound);
        unknowns.retain(|&part| matches!(terms.op(part), Op::Const(_)));
        let Some(&first) = unknowns.iter().min() else { return outcome };
        let mut solutions = Replacements::default();
        let mut conjuncts = terms.conjuncts(self.out.paths.last_fact(path.id));
        while let Some(conjunct) = conjuncts.pop() {
            let args = terms.args(conjunct);
            let are_unknowns = args.iter().all(|&side| matches!(terms.op(side), Op::Const(_)));
            let equations = match terms.op(conjunct) {
                Op::Inlined => {
                    conjuncts.extend(terms.conjuncts(args[0]));
                    continue;
                }
                Op::Eq if matches!(terms.sort(args[0]), Sort::INT | Sort::BOOL) => {
                    vec![(args[0], args[1]), (args[1], args[0])]
                }
                // A collection that the callee leaves as it was is then the same term on every way to a join.
                Op::Apply(Func::Same) if are_unknowns => vec![(args[0], args[1]), (args[1], args[0])],
                Op::Not => vec![(args[0], Term::FALSE)],
                _ => vec![(conjunct, Term::TRUE)],
            };
            let is_older = |value| {
                terms.subterms([value]).iter().all(|&part| part < first || !matches!(terms.op(part), Op::Const(_)))
            };
            for (unknown, value) in
                equations.into_iter().filter(|&(it, value)| unknowns.contains(&it) && is_older(value))
            {
                solutions.entry(unknown).or_insert(value);
            }
        }
        outcome.into_iter().map(|value| terms.rewrite(value, &mut solutions, &mut |_, part| part)).collect()
    }
}

impl Logic for Symbolic<'_, '_> {
    type Value = Term;
    type Path = Path;

    fn is_too_large(&mut self) -> bool {
        self.encoder.is_too_large()
    }

    fn begin(&mut self) -> Path {
        Path { id: Paths::ROOT, past_hole: Term::FALSE, assumes_a_hole: false }
    }

    fn evaluate(&mut self, frame: &mut Frame<Term>, _: &mut Path, spec: &Spec) -> Term {
        self.encoder.spec(&mut Scope::new(frame), spec)
    }

    fn havoc(&mut self, path: &mut Path, ty: &Ty, strength: Strength) -> Term {
        let value = self.encoder.fresh(ty);
        let is_typed = self.encoder.typed(value, ty, strength);
        self.assume(path, is_typed);
        value
    }

    fn assume(&mut self, path: &mut Path, fact: Term) {
        self.notice_holes(path, fact);
        path.id = self.out.paths.assume(path.id, fact);
    }

    fn assert(&mut self, frame: &mut Frame<Term>, path: &Path, Assertion { obligation, claim, .. }: &Assertion) {
        use ObligationKind::{Ensures, InvariantEntry, InvariantStep};
        let mut scope = Scope::new(frame);
        // A clause often branches as the body does, and then only the branch that was taken is encoded.
        if matches!(obligation.kind, Ensures | InvariantEntry | InvariantStep) {
            self.out.paths.decisions(path.id).for_each(|decision| self.encoder.settle(&mut scope, decision, true));
        }
        let claim = self.encoder.spec(&mut scope, claim);
        let goal = self.goal(path, *obligation, claim);
        self.out.goals.extend(goal);
    }

    fn fork(&mut self, mut path: Path, condition: Term) -> [Option<Path>; 2] {
        self.notice_holes(&mut path, condition);
        [condition, self.encoder.terms.not(condition)].map(|decision| {
            (decision != Term::FALSE).then(|| Path { id: self.out.paths.decide(path.id, decision), ..path })
        })
    }

    fn join(&mut self, a: Path, b: Path) -> (Path, Term) {
        let (id, is_a) = self.out.paths.join(&mut self.encoder.terms, a.id, b.id);
        let past_hole = self.encoder.terms.ite(is_a, a.past_hole, b.past_hole);
        (Path { id, past_hole, assumes_a_hole: a.assumes_a_hole || b.assumes_a_hole }, is_a)
    }

    fn choose(&mut self, condition: &Term, then: Term, otherwise: Term) -> Term {
        self.encoder.terms.ite(*condition, then, otherwise)
    }

    fn entered(&mut self, procedure: &Procedure, inputs: &[Term]) {
        let types = procedure.inputs.iter().map(|(_, ty)| ty.clone());
        self.out.inputs.push((procedure.entry, inputs.iter().copied().zip(types).collect()));
    }

    fn summarised(&mut self, frame: &mut Frame<Term>, path: &Path, summary: &Summary, is_call: bool) {
        let (locals, types): (Vec<_>, Vec<_>) = summary.unknowns.iter().cloned().unzip();
        let values: Vec<Term> = locals.iter().map(|&local| frame.get(local)).collect();
        self.out.choices.extend(summary.site.map(|site| (site, values.iter().copied().zip(types).collect())));
        if is_call {
            locals.into_iter().zip(self.solved(path, values)).for_each(|(local, value)| frame.set(local, value));
        }
    }

    fn met_hole(&mut self, frame: &Frame<Term>, path: &mut Path, hole: &Hole) {
        let terms = &self.encoder.terms;
        let parts = terms.subterms(hole.unknowns.iter().map(|&local| frame.get(local)));
        self.encoder.holes.extend(parts.into_iter().filter(|&part| matches!(terms.op(part), Op::Const(_))));
        self.mentions_hole.clear();
        path.past_hole = if hole.is_passed { Term::TRUE } else { path.past_hole };
        path.assumes_a_hole |= hole.holds_up_all;
    }
}
