//! The tree of what is assumed, and the joining of its branches.
//!
//! A goal's violation is the facts on its path and the negation of its claim. A join puts the disjunction of two
//! branches' facts under their common ancestor, so it holds whenever one of them did. Two branches part at a decision
//! and its negation, so the decisions of one are false on the other, and tell which was taken.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    symbolic::Goal,
    term::{Op, Term, Terms},
};

const MAX_DECISIONS: usize = 128;
const LONG_PATH: usize = 48;
const RECENT: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PathId(u32);

struct Link {
    parent: PathId,
    fact: Term,
    /// The part of `fact` that tells this branch from its siblings. Two paths that have parted cannot both have all
    /// their decisions hold, so these can choose among the values of joined branches.
    decision: Term,
}

/// A link comes after its parent.
pub(crate) struct Paths(Vec<Link>);

impl Paths {
    pub(super) const ROOT: PathId = PathId(0);

    pub(super) fn new() -> Paths {
        Paths(vec![Link { parent: Paths::ROOT, fact: Term::TRUE, decision: Term::TRUE }])
    }

    fn link(&self, path: PathId) -> &Link {
        &self.0[path.0 as usize]
    }

    fn extend(&mut self, parent: PathId, fact: Term, decision: Term) -> PathId {
        if fact == Term::TRUE {
            return parent;
        }
        self.0.push(Link { parent, fact, decision });
        PathId(self.0.len() as u32 - 1)
    }

    pub(super) fn assume(&mut self, path: PathId, fact: Term) -> PathId {
        self.extend(path, fact, Term::TRUE)
    }

    pub(super) fn decide(&mut self, path: PathId, decision: Term) -> PathId {
        self.extend(path, decision, decision)
    }

    pub(super) fn last_fact(&self, path: PathId) -> Term {
        self.link(path).fact
    }

    /// The last decisions that lead here.
    pub(crate) fn decisions(&self, path: PathId) -> impl Iterator<Item = Term> {
        let links = std::iter::successors(Some(path), |&path| (path != Paths::ROOT).then(|| self.link(path).parent));
        links.map(|path| self.link(path).decision).filter(|&decision| decision != Term::TRUE).take(MAX_DECISIONS)
    }

    /// A path that holds if either does, and a condition that then tells whether it is `a`.
    pub(super) fn join(&mut self, terms: &mut Terms, a: PathId, b: PathId) -> (PathId, Term) {
        let mut ends = [a, b];
        let mut below: [Vec<PathId>; 2] = Default::default();
        while ends[0] != ends[1] {
            let later = usize::from(ends[1] > ends[0]);
            below[later].push(ends[later]);
            ends[later] = self.link(ends[later]).parent;
        }
        let mut side = |part: fn(&Link) -> Term| {
            let [a, b] = [0, 1].map(|side| terms.all(below[side].iter().rev().map(|&link| part(self.link(link)))));
            let not_b = terms.not(b);
            (a, if a == not_b { Term::TRUE } else { terms.or(a, b) })
        };
        let ((_, fact), (is_a, decision)) = (side(|link| link.fact), side(|link| link.decision));
        (self.extend(ends[0], fact, decision), is_a)
    }

    /// Holds if one of the goals fails. Each fact stands in it once, and positively.
    pub(crate) fn violation(&self, terms: &mut Terms, goals: &[Goal]) -> Term {
        let way = self.ways_to_fail(terms, goals);
        terms.all(way.into_iter().rev())
    }

    /// On a long path, a weaker formula that keeps the latest facts, and of the earlier only those that mention no further
    /// unknown. Its size does not grow with the code before the goals.
    pub(super) fn nearby_violation(&self, terms: &mut Terms, goals: &[Goal]) -> Option<Term> {
        let mut way = Some(self.ways_to_fail(terms, goals)).filter(|way| way.len() > LONG_PATH)?;
        let earlier = way.split_off(RECENT);
        let (mut known, mut verdicts) = (FxHashSet::default(), FxHashMap::default());
        terms.unseen(way.iter().copied(), &mut known);
        let conjuncts = earlier.into_iter().flat_map(|fact| terms.conjuncts(fact));
        way.extend(conjuncts.filter(|&fact| has_only(terms, fact, &known, &mut verdicts)));
        Some(terms.all(way.into_iter().rev()))
    }

    /// The conjuncts of the violation, innermost first. All but the first are facts on the path that the goals share.
    fn ways_to_fail(&self, terms: &mut Terms, goals: &[Goal]) -> Vec<Term> {
        let mut open = BTreeMap::<PathId, Vec<Vec<Term>>>::new();
        for goal in goals {
            open.entry(goal.path).or_default().push(vec![terms.not(goal.claim)]);
        }
        // From the leaves up. A way to fail is a conjunction, innermost first, and is closed only where ways meet.
        while let Some((path, mut ways)) = open.pop_last() {
            let mut way = if ways.len() == 1 {
                ways.remove(0)
            } else {
                let ways: Vec<Term> = ways.into_iter().map(|way| terms.all(way.into_iter().rev())).collect();
                vec![terms.any(ways)]
            };
            if path == Paths::ROOT {
                return way;
            }
            way.push(self.link(path).fact);
            open.entry(self.link(path).parent).or_default().push(way);
        }
        vec![Term::FALSE]
    }
}

fn has_only(terms: &Terms, term: Term, known: &FxHashSet<Term>, verdicts: &mut FxHashMap<Term, bool>) -> bool {
    if let Some(verdict) = known.contains(&term).then_some(true).or(verdicts.get(&term).copied()) {
        return verdict;
    }
    let verdict = !matches!(terms.op(term), Op::Const(_))
        && terms.args(term).iter().all(|&arg| has_only(terms, arg, known, verdicts));
    *verdicts.entry(term).or_insert(verdict)
}
