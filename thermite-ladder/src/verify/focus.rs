//! Leaving out the facts that are about something else than a claim. Each quantified or recursive fact that the solver is
//! given sets off the others, so most steps are found far sooner without them.
//!
//! Only what is assumed is left out, and only under `&&` and `||`. So the facts still imply what is kept of them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    encode::{Encoder, Meaning},
    term::{Func, Op, Replacements, Term},
};

/// What makes a formula more than ground arithmetic.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Quantifier,
    /// One inside another of the other sign, whose witnesses set off more instances.
    Alternation,
    /// A recursive function, or all counts and permutations together.
    Recursion(Option<u32>),
}

struct Focus<'e, 'a> {
    encoder: &'e mut Encoder<'a>,
    of_claim: BTreeSet<Topic>,
    topics: FxHashMap<Term, BTreeSet<Topic>>,
    kept: Replacements,
}

pub(super) fn relevant(encoder: &mut Encoder, facts: Term, claim: Term) -> Term {
    let (of_claim, topics, kept) = Default::default();
    let mut focus = Focus { encoder, of_claim, topics, kept };
    focus.of_claim = focus.topics_of(claim);
    focus.keep(facts)
}

impl Focus<'_, '_> {
    fn keep(&mut self, fact: Term) -> Term {
        if let Some(&known) = self.kept.get(&fact) {
            return known;
        }
        let terms = &self.encoder.terms;
        let kept = if matches!(terms.op(fact), Op::And | Op::Or) {
            let parts: Vec<Term> = terms.args(fact).iter().map(|&part| self.keep(part)).collect();
            self.encoder.terms.rebuild(fact, &parts)
        } else if self.is_relevant(fact) {
            fact
        } else {
            Term::TRUE
        };
        *self.kept.entry(fact).or_insert(kept)
    }

    fn is_relevant(&mut self, fact: Term) -> bool {
        let topics = self.topics_of(fact);
        let shares_a_function = topics.intersection(&self.of_claim).any(|it| matches!(it, Topic::Recursion(_)));
        let is_plain = self.of_claim.is_empty() && topics.iter().eq([&Topic::Quantifier]);
        shares_a_function || is_plain || topics.is_subset(&self.of_claim)
    }

    fn topics_of(&mut self, root: Term) -> BTreeSet<Topic> {
        if let Some(known) = self.topics.get(&root) {
            return known.clone();
        }
        // With the sign of each term, and that of the quantifier around it.
        let (mut topics, mut seen, mut pending) = (BTreeSet::new(), FxHashSet::default(), vec![(root, true, None)]);
        while let Some(visit @ (term, sign, mut around)) = pending.pop() {
            if !seen.insert(visit) {
                continue;
            }
            let (op, args) = (self.encoder.terms.op(term).clone(), self.encoder.terms.args(term));
            match (&op, self.encoder.terms.func(term).and_then(|func| self.encoder.meaning(func))) {
                (Op::Forall, _) => {
                    topics.insert(if around == Some(!sign) { Topic::Alternation } else { Topic::Quantifier });
                    around = Some(sign);
                }
                (_, Some(Meaning::Map(_) | Meaning::MapRange(_) | Meaning::First(_))) => {
                    _ = topics.insert(Topic::Quantifier)
                }
                (_, Some(Meaning::Count(_) | Meaning::Filter(_) | Meaning::Permutation(_))) => {
                    _ = topics.insert(Topic::Recursion(None))
                }
                (&Op::Apply(func @ Func::Defined(number)), Some(Meaning::SpecFn(_) | Meaning::Fold(..))) => {
                    let definition = self.encoder.definition(func);
                    topics.extend(definition.fuel.map(|_| Topic::Recursion(Some(number))));
                    pending.push((definition.body, sign, around));
                }
                _ => {}
            }
            let parts = if op == Op::Inlined { &args[..1] } else { &args };
            pending.extend(parts.iter().map(|&part| (part, sign != (op == Op::Not), around)));
        }
        self.topics.entry(root).or_insert(topics).clone()
    }
}
