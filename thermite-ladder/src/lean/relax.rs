//! A sequent as a formula about polynomials, to be decided over the reals.
//!
//! Whatever is not a polynomial becomes a variable. Lean checks that the formula, read over the integers, proves the
//! sequent, so only two things are trusted: nlsat, and that both printings here spell the same formula.

use indexmap::IndexSet;

use super::{
    logic::{Logic, Node, Op},
    sequent::Sequent,
};
use crate::ir::{ArithOp, Int};

/// In operators. The formula is written out as a tree.
const MAX_SIZE: usize = 1_500;

enum Tree {
    Number(Int),
    Atom(usize),
    /// By the name of its constructor in `Transfer.lean`.
    Apply(&'static str, Vec<Tree>),
}

pub(super) struct Relaxation {
    formula: Tree,
    pub(super) atoms: IndexSet<Node>,
    /// Whether every hypothesis went in.
    pub(super) is_whole: bool,
}

struct Builder<'a> {
    logic: &'a mut Logic,
    atoms: IndexSet<Node>,
    size: usize,
}

/// How a formula stands in the relaxation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    /// As it is written.
    Claim,
    /// With `a < b` as `a + 1 <= b`, which says more of the reals.
    Hypothesis,
}

impl Relaxation {
    /// The sequent must be ground. `None` if it is too large.
    pub(super) fn of(logic: &mut Logic, sequent: &Sequent) -> Option<Relaxation> {
        let mut builder = Builder { logic, atoms: IndexSet::new(), size: 0 };
        let mut cases = vec![builder.formula(sequent.claim, true, Reading::Claim)?];
        let mut premises = sequent.hypotheses.clone();
        let mut explained = 0;
        while let Some(premise) = premises.pop().or_else(|| builder.explain_next(&mut explained)) {
            if premise != Node::TRUE {
                cases.push(Tree::Apply("not", vec![builder.formula(premise, true, Reading::Hypothesis)?]));
            }
        }
        Some(Relaxation { formula: chain("or", cases), atoms: builder.atoms, is_whole: sequent.is_whole })
    }

    /// Unsatisfiable if the formula holds throughout the reals. The atoms are the probes.
    pub(super) fn smtlib(&self) -> String {
        let declarations = (0..self.atoms.len()).map(|atom| format!("(declare-const p{atom} Real)\n"));
        format!("{}(assert (not {}))\n", declarations.collect::<String>(), self.formula.smtlib())
    }

    pub(super) fn lean(&self) -> String {
        self.formula.lean()
    }
}

fn chain(name: &'static str, parts: Vec<Tree>) -> Tree {
    parts.into_iter().rev().reduce(|later, part| Tree::Apply(name, vec![part, later])).expect("at least one part")
}

impl Tree {
    fn smtlib(&self) -> String {
        match self {
            Tree::Number(value) if *value < Int::ZERO => format!("(- {}.0)", -value),
            Tree::Number(value) => format!("{value}.0"),
            Tree::Atom(atom) => format!("p{atom}"),
            Tree::Apply(name, parts) => {
                let symbols = [("add", "+"), ("sub", "-"), ("mul", "*"), ("le", "<="), ("eq", "=")];
                let symbol = symbols.iter().find(|(known, _)| known == name).map_or(*name, |(_, symbol)| symbol);
                format!("({symbol} {})", parts.iter().map(Tree::smtlib).collect::<Vec<_>>().join(" "))
            }
        }
    }

    fn lean(&self) -> String {
        match self {
            Tree::Number(value) => format!("(.num ({value}))"),
            Tree::Atom(atom) => format!("(.var {atom})"),
            Tree::Apply(name, parts) => {
                format!("(.{name} {})", parts.iter().map(Tree::lean).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

impl Builder<'_> {
    /// What the integers know of the next atom that has not been spoken of.
    fn explain_next(&mut self, explained: &mut usize) -> Option<Node> {
        let (atom, logic) = (*self.atoms.get_index(*explained)?, &mut *self.logic);
        *explained += 1;
        let args = logic.args(atom).to_vec();
        Some(match logic.op(atom).clone() {
            Op::Unknown(_) | Op::Wrap(_) => logic.lies_in(atom, &logic.interval(atom).clone()),
            // It stands for a `bool`.
            Op::Ite if matches!(logic.op(args[0]), Op::Unknown(_)) && args[1..] == [Node::ONE, Node::ZERO] => {
                Node::TRUE
            }
            Op::Ite => {
                let [then, otherwise] = [args[1], args[2]].map(|value| logic.sub(atom, value));
                let [then, otherwise] = [then, otherwise].map(|difference| logic.eq(difference, Node::ZERO));
                logic.ite(args[0], then, otherwise)
            }
            Op::Arith(ArithOp::Div | ArithOp::Rem) => {
                let [quotient, remainder] = [ArithOp::Div, ArithOp::Rem].map(|op| logic.arith(op, args[0], args[1]));
                let multiple = logic.arith(ArithOp::Mul, args[1], quotient);
                let whole = logic.add(multiple, remainder);
                let applies = [logic.le(Node::ZERO, args[0]), logic.lt(Node::ZERO, args[1])];
                let facts = [
                    logic.eq(args[0], whole),
                    logic.between(Node::ZERO, remainder, args[1]),
                    logic.le(Node::ZERO, quotient),
                ];
                let (applies, facts) = (logic.all(applies), logic.all(facts));
                logic.implies(applies, facts)
            }
            _ => Node::TRUE,
        })
    }

    /// The formula, or its negation unless `holds`.
    fn formula(&mut self, node: Node, holds: bool, reading: Reading) -> Option<Tree> {
        self.spend()?;
        let args = self.logic.args(node).to_vec();
        let atomic = match self.logic.op(node).clone() {
            Op::Not => return self.formula(args[0], !holds, reading),
            op @ (Op::And | Op::Or) => {
                let parts = args.iter().map(|&arg| self.formula(arg, holds, reading)).collect::<Option<_>>()?;
                return Some(chain(if (op == Op::And) == holds { "and" } else { "or" }, parts));
            }
            Op::Ite => return self.cases(args[0], (args[1], holds), (args[2], holds), reading),
            Op::Eq if self.logic.is_formula(args[0]) => {
                return self.cases(args[0], (args[1], holds), (args[1], !holds), reading);
            }
            Op::Le if !holds && reading == Reading::Hypothesis => {
                let next = Tree::Apply("add", vec![self.polynomial(args[1])?, Tree::Number(Int::ONE)]);
                return Some(Tree::Apply("le", vec![next, self.polynomial(args[0])?]));
            }
            Op::Eq if !holds && reading == Reading::Hypothesis => {
                let orders = [self.logic.lt(args[0], args[1]), self.logic.lt(args[1], args[0])];
                let differ = self.logic.any(orders);
                return self.formula(differ, true, reading);
            }
            Op::Le => Tree::Apply("le", vec![self.polynomial(args[0])?, self.polynomial(args[1])?]),
            Op::Eq => Tree::Apply("eq", vec![self.polynomial(args[0])?, self.polynomial(args[1])?]),
            _ => {
                let as_number = self.logic.ite(node, Node::ONE, Node::ZERO);
                Tree::Apply("eq", vec![self.polynomial(as_number)?, Tree::Number(Int::ONE)])
            }
        };
        Some(if holds { atomic } else { Tree::Apply("not", vec![atomic]) })
    }

    fn cases(
        &mut self,
        condition: Node,
        then: (Node, bool),
        otherwise: (Node, bool),
        reading: Reading,
    ) -> Option<Tree> {
        let sides = [(true, then), (false, otherwise)].map(|(taken, (value, holds))| {
            Some(Tree::Apply(
                "and",
                vec![self.formula(condition, taken, reading)?, self.formula(value, holds, reading)?],
            ))
        });
        Some(chain("or", sides.into_iter().collect::<Option<_>>()?))
    }

    fn polynomial(&mut self, node: Node) -> Option<Tree> {
        self.spend()?;
        let name = match self.logic.op(node) {
            Op::Int(value) => return Some(Tree::Number(value.clone())),
            Op::Arith(ArithOp::Add) => "add",
            Op::Arith(ArithOp::Sub) => "sub",
            Op::Arith(ArithOp::Mul) => "mul",
            _ => return Some(Tree::Atom(self.atoms.insert_full(node).0)),
        };
        let args = self.logic.args(node).to_vec();
        Some(Tree::Apply(name, args.into_iter().map(|arg| self.polynomial(arg)).collect::<Option<_>>()?))
    }

    fn spend(&mut self) -> Option<()> {
        self.size += 1;
        (self.size <= MAX_SIZE).then_some(())
    }
}
