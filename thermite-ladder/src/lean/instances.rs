//! A sequent with quantifiers as one with none, which implies it.
//!
//! A quantifier that must be shown gets a new unknown for its witness. One that may be used is used at each index that
//! occurs. In the finite-relation (EPR) fragment no witness depends on a variable, so nothing is lost.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{
    logic::{Logic, Nature, Node, Op, Symbol},
    sequent::Sequent,
};
use crate::verify::term::Interval;

const MAX_INSTANCES: usize = 3_000;

/// `None` if a quantifier stands inside an integer of the claim, there are too many instances, or a round
/// adds none.
pub(super) fn instantiated(logic: &mut Logic, sequent: &Sequent, rounds: u32) -> Option<Sequent> {
    let mut grounder = Grounder { logic, witnesses: Vec::new(), indices: None, instances: 0, done: Default::default() };
    let with_witnesses = grounder.sequent(sequent)?;
    let (mut indices, mut ground) = (IndexSet::new(), with_witnesses.clone());
    // Each round also takes the indices that the instances of the last one brought in.
    for _ in 0..rounds {
        let known = indices.len();
        indices.extend(grounder.indices_in(&ground));
        if indices.len() == known && known > 0 {
            return None;
        }
        (grounder.indices, grounder.instances) = (Some(indices.iter().copied().collect()), 0);
        grounder.done.clear();
        ground = grounder.sequent(&with_witnesses).filter(|_| grounder.instances <= MAX_INSTANCES)?;
    }
    Some(ground)
}

struct Grounder<'a> {
    logic: &'a mut Logic,
    witnesses: Vec<Node>,
    /// Absent in the first pass, which only names witnesses.
    indices: Option<Vec<Node>>,
    instances: usize,
    done: FxHashMap<(Node, bool), Option<Node>>,
}

impl Grounder<'_> {
    fn sequent(&mut self, sequent: &Sequent) -> Option<Sequent> {
        let claim = self.formula(sequent.claim, false)?;
        let hypotheses = sequent.hypotheses.iter().filter_map(|&hypothesis| self.formula(hypothesis, true)).collect();
        Some(Sequent { hypotheses, claim, is_whole: false })
    }

    fn indices_in(&self, sequent: &Sequent) -> Vec<Node> {
        let mut indices: IndexSet<Node> = self.witnesses.iter().copied().collect();
        for node in self.logic.reachable(sequent.formulas()) {
            match self.logic.op(node) {
                Op::Unknown(symbol) if self.logic.symbols[*symbol].nature == Nature::Plain => {
                    indices.extend(self.logic.args(node));
                }
                Op::Forall => drop(indices.insert(self.logic.args(node)[1])),
                _ => {}
            }
        }
        let is_ground = |&index: &Node| self.logic.free(index).is_empty() && !self.logic.is_formula(index);
        indices.into_iter().filter(is_ground).collect()
    }

    /// What follows from `node` if it is given, and else what it follows from.
    fn formula(&mut self, node: Node, is_given: bool) -> Option<Node> {
        if !self.logic.traits(node).quantified {
            return Some(node);
        }
        if let Some(&known) = self.done.get(&(node, is_given)) {
            return known;
        }
        let rewritten = self.connective(node, is_given);
        *self.done.entry((node, is_given)).or_insert(rewritten)
    }

    fn connective(&mut self, node: Node, is_given: bool) -> Option<Node> {
        let args = self.logic.args(node).to_vec();
        match self.logic.op(node) {
            Op::Not => self.formula(args[0], !is_given).map(|inner| self.logic.not(inner)),
            Op::And | Op::Or => {
                let parts: Vec<Node> = args.iter().map(|&arg| self.formula(arg, is_given)).collect::<Option<_>>()?;
                Some(self.logic.rebuild(node, &parts))
            }
            Op::Ite => {
                let cases = [self.logic.implies(args[0], args[1]), self.logic.any([args[0], args[2]])];
                let both = self.logic.all(cases);
                self.formula(both, is_given)
            }
            Op::Eq if self.logic.is_formula(args[0]) => {
                let directions = [self.logic.implies(args[0], args[1]), self.logic.implies(args[1], args[0])];
                let both = self.logic.all(directions);
                self.formula(both, is_given)
            }
            Op::Forall => self.quantifier(node, &args, is_given),
            _ => None,
        }
    }

    fn quantifier(&mut self, node: Node, args: &[Node], is_given: bool) -> Option<Node> {
        let values = match (is_given, &self.indices) {
            (true, None) => {
                return self.formula(args[3], true).map(|it| self.logic.forall(args[0], args[1], args[2], it));
            }
            (true, Some(indices)) => indices.clone(),
            (false, _) => vec![self.witness(node, args[0])],
        };
        let mut instances = Vec::new();
        for value in values {
            self.instances += 1;
            if self.instances > MAX_INSTANCES {
                return None;
            }
            let body = self.logic.substitute(args[3], args[0], &mut FxHashMap::from_iter([(args[0], value)]));
            let (in_range, body) = (self.logic.between(args[1], value, args[2]), self.formula(body, is_given)?);
            instances.push(self.logic.implies(in_range, body));
        }
        Some(self.logic.all(instances))
    }

    /// A value at which the quantifier fails, if it does. Its range must hold some value even if the variable's is empty.
    fn witness(&mut self, quantifier: Node, variable: Node) -> Node {
        let range = self.logic.interval(variable).hull(&Interval::new(0, 0));
        self.logic.symbols.push(Symbol { range: Some(range), nature: Nature::Plain, name: None });
        let outer = self.logic.free(quantifier).to_vec();
        let witness = self.logic.unknown(self.logic.symbols.len() - 1, &outer);
        self.witnesses.push(witness);
        witness
    }
}
