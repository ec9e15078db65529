//! From a goal to what its theorems say: a claim, and the hypotheses that may bear on it.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{
    goals::{Fact, Goal},
    logic::{Logic, Nature, Node, Op, Traits},
};

/// Leaving out a hypothesis only makes a sequent say more, so every step here and in the routes may do so.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Sequent {
    pub(super) hypotheses: Vec<Node>,
    pub(super) claim: Node,
    /// Whether no hypothesis that shares an unknown with it was left out.
    pub(super) is_whole: bool,
}

#[derive(Default)]
pub(super) struct Splitter {
    symbols: FxHashMap<Node, Rc<[usize]>>,
}

impl Splitter {
    /// Sequents that together prove a goal. The plain parts of its claim share one; each other part has its own, since
    /// it may need another route.
    pub(super) fn split(&mut self, logic: &mut Logic, goal: &Goal, facts: &[Fact]) -> Vec<Sequent> {
        let hypotheses = hypotheses(logic, goal, &facts[goal.facts.clone()]);
        let (plain, others): (Vec<Node>, Vec<Node>) =
            logic.conjuncts(goal.claim).into_iter().partition(|&part| logic.traits(part) == Traits::default());
        let claims = [logic.all(plain)].into_iter().filter(|&plain| plain != Node::TRUE).chain(others);
        claims.map(|claim| self.prune(logic, &hypotheses, claim, &goal.decisions)).collect()
    }

    /// Keeps the hypotheses that a chain of shared unknowns links to the claim or to the branches taken.
    fn prune(&mut self, logic: &Logic, hypotheses: &[Node], claim: Node, decisions: &[Node]) -> Sequent {
        let mut wanted: FxHashSet<usize> = self.symbols_of(logic, claim).iter().copied().collect();
        decisions.iter().for_each(|&decision| wanted.extend(self.symbols_of(logic, decision).iter()));
        let (mut is_kept, mut is_whole, mut has_grown) = (vec![false; hypotheses.len()], true, true);
        while std::mem::take(&mut has_grown) {
            for (&hypothesis, is_kept) in hypotheses.iter().zip(&mut is_kept).rev().filter(|(_, is_kept)| !**is_kept) {
                let symbols = self.symbols_of(logic, hypothesis);
                if symbols.is_empty() || claim == Node::FALSE || symbols.iter().any(|symbol| wanted.contains(symbol)) {
                    *is_kept = logic.traits(hypothesis).beyond.is_none();
                    (is_whole, has_grown) = (is_whole && *is_kept, has_grown || *is_kept);
                    wanted.extend(symbols.iter().filter(|_| *is_kept));
                }
            }
        }
        let kept = hypotheses.iter().zip(is_kept).filter_map(|(&hypothesis, is_kept)| is_kept.then_some(hypothesis));
        Sequent { hypotheses: kept.collect(), claim, is_whole }
    }

    fn symbols_of(&mut self, logic: &Logic, formula: Node) -> Rc<[usize]> {
        let symbol = |node| if let Op::Unknown(symbol) = logic.op(node) { Some(*symbol) } else { None };
        self.symbols
            .entry(formula)
            .or_insert_with(|| logic.reachable([formula]).into_iter().filter_map(symbol).collect())
            .clone()
    }
}

/// The decisions, and each fact under those of its own decisions that this path has not made.
fn hypotheses(logic: &mut Logic, goal: &Goal, facts: &[Fact]) -> Vec<Node> {
    let decided: Vec<Node> = goal.decisions.iter().flat_map(|&decision| logic.conjuncts(decision)).collect();
    let made: FxHashSet<Node> = decided.iter().chain(&goal.decisions).copied().collect();
    let mut all = IndexSet::<Node, FxBuildHasher>::default();
    for fact in facts {
        if !fact.decisions.iter().any(|&decision| made.contains(&logic.not(decision))) {
            let guard = logic.all(fact.decisions.iter().copied().filter(|decision| !made.contains(decision)));
            all.extend(logic.conjuncts(fact.holds).into_iter().map(|part| logic.implies(guard, part)));
        }
    }
    all.into_iter().chain(decided).collect()
}

impl Sequent {
    pub(super) fn formulas(&self) -> impl Iterator<Item = Node> {
        self.hypotheses.iter().copied().chain([self.claim])
    }

    pub(super) fn traits(&self, logic: &Logic) -> Traits {
        self.formulas().fold(Traits::default(), |all, formula| all.with(logic.traits(formula)))
    }

    pub(super) fn retaining(&self, mut is_wanted: impl FnMut(Node) -> bool) -> Sequent {
        let hypotheses: Vec<Node> = self.hypotheses.iter().copied().filter(|&formula| is_wanted(formula)).collect();
        Sequent { is_whole: self.is_whole && hypotheses.len() == self.hypotheses.len(), hypotheses, claim: self.claim }
    }

    /// One that implies this, with no quantifier and no unspecified value. `None` if the claim has a quantifier.
    pub(super) fn ground(&self, logic: &mut Logic) -> Option<Sequent> {
        let Sequent { hypotheses, claim, is_whole } = self.retaining(|formula| !logic.traits(formula).quantified);
        if logic.traits(claim).quantified {
            return None;
        }
        let mut done = FxHashMap::default();
        let hypotheses = hypotheses.into_iter().map(|hypothesis| {
            let (is_specified, holds) = specified(logic, hypothesis, &mut done);
            logic.implies(is_specified, holds)
        });
        let hypotheses = hypotheses.filter(|&hypothesis| hypothesis != Node::TRUE).collect();
        let (is_specified, holds) = specified(logic, claim, &mut done);
        Some(Sequent { hypotheses, claim: logic.all([is_specified, holds]), is_whole })
    }
}

/// A condition under which a node does not depend on an unspecified value, and what it equals there.
fn specified(logic: &mut Logic, node: Node, done: &mut FxHashMap<Node, (Node, Node)>) -> (Node, Node) {
    if !logic.traits(node).unspecified {
        return (Node::TRUE, node);
    }
    if let Some(&known) = done.get(&node) {
        return known;
    }
    let (conditions, args): (Vec<Node>, Vec<Node>) =
        logic.args(node).to_vec().into_iter().map(|arg| specified(logic, arg, done)).unzip();
    let result = match logic.op(node).clone() {
        Op::Unknown(symbol) if logic.symbols[symbol].nature == Nature::Unspecified => {
            (Node::FALSE, if logic.is_formula(node) { Node::FALSE } else { Node::ZERO })
        }
        Op::Ite => {
            let on_the_branch = logic.ite(args[0], conditions[1], conditions[2]);
            let value = match (conditions[1], conditions[2]) {
                (Node::FALSE, _) => args[2],
                (_, Node::FALSE) => args[1],
                _ => logic.rebuild(node, &args),
            };
            (logic.all([conditions[0], on_the_branch]), value)
        }
        op @ (Op::And | Op::Or) => {
            // An operand matters only if those before it have not settled the result.
            let condition = conditions.iter().zip(&args).rev().fold(Node::TRUE, |later, (&condition, &arg)| {
                let later = if op == Op::And { logic.implies(arg, later) } else { logic.any([arg, later]) };
                logic.all([condition, later])
            });
            (condition, logic.rebuild(node, &args))
        }
        _ => (logic.all(conditions), logic.rebuild(node, &args)),
    };
    *done.entry(node).or_insert(result)
}
