//! From a unit to its goals, by running it on unknown values.
//!
//! This shares no encoding with the prover: it reads the core form afresh, and one evaluator serves bodies and specs.

mod builtins;
mod calls;
mod exact_bits;
mod expressions;
mod loops;
mod operators;
mod patterns;
mod places;
mod specs;
mod subject;

use rustc_hash::FxHashSet;

pub(super) use self::subject::{Goals, goals_of};
use super::{
    logic::{Node, Op},
    shapes::{Shape, Shapes},
};
use crate::ir::{BvTag, Int, Local, NodeId, Obligation, ObligationKind, Unit};

/// An obligation on one path.
pub(super) struct Goal {
    pub(super) obligation: Obligation,
    /// The branches taken to get here.
    pub(super) decisions: Vec<Node>,
    /// Which of the facts were learned before it.
    pub(super) facts: std::ops::Range<usize>,
    pub(super) claim: Node,
    pub(super) is_tagged: bool,
}

/// What holds on the paths that take these branches. Paths that have parted never share all their decisions, so the
/// facts of every path can stand in one list.
pub(super) struct Fact {
    pub(super) decisions: Vec<Node>,
    pub(super) holds: Node,
}

#[derive(Clone, Default)]
struct State {
    values: Vec<Option<Shape>>,
    decisions: Vec<Node>,
    /// The conjuncts of the decisions and of what was assumed, which spare a spec the case of an index out of bounds.
    known: Vec<Node>,
    broken: Vec<places::Broken>,
}

/// What stays the same throughout one body or one spec.
#[derive(Clone, Default)]
struct Frame<'a> {
    locals: &'a [Local],
    entry: Vec<Shape>,
    in_spec: bool,
    tag: Option<BvTag>,
}

/// The states that have left the code in hand early.
#[derive(Default)]
struct Exits {
    returns: Vec<(State, Shape)>,
    breaks: Vec<State>,
    continues: Vec<State>,
    /// The expressions whose value is the body's, each of which is a way out of its own.
    tails: FxHashSet<NodeId>,
}

struct Run<'a> {
    unit: &'a Unit,
    shapes: Shapes<'a>,
    state: State,
    frame: Frame<'a>,
    exits: Exits,
    facts: Vec<Fact>,
    /// The first fact of the present way in.
    first_fact: usize,
    goals: Vec<Goal>,
    /// The subject's measure on entry, if it is on a cycle.
    measure: Option<Shape>,
    /// While a law runs the body, whose own obligations are asked elsewhere.
    is_inlined: bool,
    /// Counts the places where paths end, so that a join can tell whether all that parted came back.
    losses: usize,
    sides: Option<specs::Sides>,
}

/// The value of an expression, or `None` if control does not come out of it.
type Flow = Option<Shape>;

impl Run<'_> {
    fn assume(&mut self, holds: Node) {
        if holds != Node::TRUE {
            self.facts.push(Fact { decisions: self.state.decisions.clone(), holds });
            self.state.known.extend(self.shapes.logic.conjuncts(holds));
        }
    }

    fn decide(&mut self, decision: Node) {
        if decision != Node::TRUE {
            self.state.decisions.push(decision);
            self.state.known.extend(self.shapes.logic.conjuncts(decision));
        }
    }

    fn oblige(&mut self, site: NodeId, kind: ObligationKind, claim: Node, is_tagged: bool) {
        let is_vacant = claim == Node::TRUE && matches!(kind, ObligationKind::Requires | ObligationKind::TypeInvariant);
        if !self.is_inlined && !is_vacant {
            let (decisions, facts) = (self.state.decisions.clone(), self.first_fact..self.facts.len());
            self.goals.push(Goal { obligation: Obligation { site, kind }, decisions, facts, claim, is_tagged });
        }
    }

    /// An obligation without which the run does not go on.
    fn require(&mut self, site: NodeId, kind: ObligationKind, claim: Node) {
        self.oblige(site, kind, claim, false);
        self.assume(claim);
    }

    /// A condition, less the conjuncts that are known or that follow from intervals. Never for a claim, which it is
    /// Lean's job to check.
    fn unless_evident(&mut self, condition: Node) -> Node {
        let mut open = Vec::new();
        for conjunct in self.shapes.logic.conjuncts(condition) {
            let opposite = self.shapes.logic.not(conjunct);
            if self.is_evident(opposite) {
                return Node::FALSE;
            }
            open.extend((!self.is_evident(conjunct)).then_some(conjunct));
        }
        self.shapes.logic.all(open)
    }

    fn is_evident(&self, formula: Node) -> bool {
        let logic = &self.shapes.logic;
        let args = logic.args(formula);
        let gap = |low: Node, high: Node| Some(logic.interval(high).low.as_ref()? - logic.interval(low).high.as_ref()?);
        let by_shape = match logic.op(formula) {
            Op::Le => {
                let is_below = |limit: &Int| self.known_limits(args[0]).any(|most| most <= *limit);
                gap(args[0], args[1]).is_some_and(|gap| gap >= Int::ZERO) || logic.as_int(args[1]).is_some_and(is_below)
            }
            Op::Not => match (logic.op(args[0]), logic.args(args[0])) {
                (Op::Le, &[high, low]) => gap(low, high).is_some_and(|gap| gap > Int::ZERO),
                (Op::Eq, &[value, constant]) if logic.as_int(constant).is_some() => {
                    let is_another = |known: &Node| match (logic.op(*known), logic.args(*known)) {
                        (Op::Eq, &[same, other]) => same == value && other != constant && logic.as_int(other).is_some(),
                        _ => false,
                    };
                    gap(constant, value).is_some_and(|gap| gap > Int::ZERO) || self.state.known.iter().any(is_another)
                }
                _ => false,
            },
            _ => false,
        };
        by_shape || self.state.known.contains(&formula)
    }

    /// Constants that the path has shown a value not to exceed.
    fn known_limits(&self, value: Node) -> impl Iterator<Item = Int> {
        let logic = &self.shapes.logic;
        self.state.known.iter().filter_map(move |&known| {
            let is_denied = *logic.op(known) == Op::Not;
            let atom = if is_denied { logic.args(known)[0] } else { known };
            match (logic.op(atom), logic.args(atom), is_denied) {
                (Op::Le, &[low, high], false) if low == value => logic.as_int(high).cloned(),
                (Op::Le, &[high, low], true) if low == value => logic.as_int(high).map(|high| high - Int::ONE),
                _ => None,
            }
        })
    }

    /// The present state where a condition holds and where it fails, unless plainly there is none.
    fn fork(&mut self, condition: Node) -> [Option<State>; 2] {
        let before = std::mem::take(&mut self.state);
        let sides = [condition, self.shapes.logic.not(condition)].map(|decision| {
            (decision != Node::FALSE).then(|| {
                self.state = before.clone();
                self.decide(decision);
                std::mem::take(&mut self.state)
            })
        });
        self.state = before;
        sides
    }

    fn take_state(&mut self) -> State {
        std::mem::take(&mut self.state)
    }

    /// Goes on from wherever one of these ways got to.
    fn join(&mut self, ways: Vec<(State, Shape)>) -> Flow {
        let (state, value) = ways.into_iter().rev().reduce(|later, earlier| self.join_two(earlier, later))?;
        self.state = state;
        Some(value)
    }

    fn join_states(&mut self, states: impl IntoIterator<Item = State>) -> Flow {
        self.join(states.into_iter().map(|state| (state, Shape::unit())).collect())
    }

    fn join_two(&mut self, (mut a, a_value): (State, Shape), (b, b_value): (State, Shape)) -> (State, Shape) {
        let shared = |a: &[Node], b: &[Node]| a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let (parting, logic) = (shared(&a.decisions, &b.decisions), &mut self.shapes.logic);
        let [is_a, is_b] = [&a, &b].map(|state| logic.all(state.decisions[parting..].iter().copied()));
        a.decisions.truncate(parting);
        if is_a != logic.not(is_b) {
            a.decisions.push(logic.any([is_a, is_b]));
        }
        a.known.truncate(shared(&a.known, &b.known));
        for ((mine, theirs), local) in a.values.iter_mut().zip(b.values).zip(self.frame.locals) {
            // A local that cannot be written and yet differs was bound inside the branches.
            let pair = mine.take().zip(theirs).filter(|(mine, theirs)| local.mutable || mine == theirs);
            *mine = pair.map(|(mine, theirs)| self.shapes.choose(is_a, &mine, &theirs));
        }
        a.broken = self.join_broken(is_a, &a.broken, &b.broken);
        (a, self.shapes.choose(is_a, &a_value, &b_value))
    }

    /// Runs code that branches and joins. If no path ends in it, nothing has been decided when it is over.
    fn branching(&mut self, code: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (decisions, losses) = (self.state.decisions.len(), self.losses);
        let value = code(self)?;
        if self.losses == losses {
            self.state.decisions.truncate(decisions);
        }
        Some(value)
    }

    /// Ends the path in hand, and gives its state.
    fn leave(&mut self) -> State {
        self.losses += 1;
        self.state.clone()
    }
}
