//! Formulas over exact integers, as a graph with sharing.
//!
//! Little is simplified here, since whatever is, Lean does not get to check. A comparison folds only on constants and
//! on identical sides. Intervals drop a reduction that changes nothing, and give the widths of bit-vectors.

use dashu_int::ops::{Abs, BitTest};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{
    ir::{ArithOp, BitOp, Int, IntTy, ShiftOp, power_of_two},
    verify::term::Interval,
};

const MAX_BOUND_BITS: usize = 400;
/// Repeated squaring of a constant would otherwise fill the memory.
const MAX_CONSTANT_BITS: usize = 4_096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Node(u32);

impl Node {
    pub(super) const FALSE: Node = Node(0);
    pub(super) const TRUE: Node = Node(1);
    pub(super) const ZERO: Node = Node(2);
    pub(super) const ONE: Node = Node(3);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    Bool(bool),
    Int(Int),
    /// A [`Symbol`], applied to integers.
    Unknown(usize),
    Variable(usize),
    /// `/` and `%` truncate. By zero they give zero and the dividend, as in Lean.
    Arith(ArithOp),
    Wrap(IntTy),
    /// On so many low bits of each operand, giving a natural number.
    Bit(BitOp, u32),
    /// Times or over a power of two, exactly and rounding down. The amount is taken modulo this width.
    Shift(ShiftOp, u32),
    CountOnes(u32),
    TrailingZeros(u32),
    Ite,
    Eq,
    Le,
    Not,
    And,
    Or,
    /// Of a variable, its first value, the value after its last, and the body.
    Forall,
}

#[derive(Clone, Debug)]
pub(super) struct Symbol {
    /// What holds of every application, as a hypothesis of each theorem. `None` for a `bool`.
    pub(super) range: Option<Interval>,
    pub(super) nature: Nature,
    /// How the user writes it, if it is an input.
    pub(super) name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nature {
    Plain,
    /// What a spec gives out of bounds, on dividing by zero, and the like.
    Unspecified,
    /// It stands for something that no route can reason about.
    Beyond(&'static str),
}

/// What occurs in a formula.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Traits {
    pub(super) bits: bool,
    pub(super) nonlinear: bool,
    pub(super) unspecified: bool,
    pub(super) quantified: bool,
    pub(super) beyond: Option<&'static str>,
}

impl Traits {
    pub(super) fn with(self, other: Traits) -> Traits {
        Traits {
            bits: self.bits || other.bits,
            nonlinear: self.nonlinear || other.nonlinear,
            unspecified: self.unspecified || other.unspecified,
            quantified: self.quantified || other.quantified,
            beyond: self.beyond.or(other.beyond),
        }
    }
}

struct Details {
    /// `None` for a formula.
    interval: Option<Interval>,
    traits: Traits,
    free: Vec<Node>,
    /// A constant, or a choice among such: an enum's tag, as a rule.
    is_choice: bool,
}

pub(super) struct Logic {
    nodes: IndexSet<(Op, Vec<Node>), FxBuildHasher>,
    details: Vec<Details>,
    pub(super) symbols: Vec<Symbol>,
    variables: Vec<Interval>,
    equations: FxHashMap<(Node, Node), Node>,
}

impl Logic {
    pub(super) fn new() -> Logic {
        let (nodes, details, symbols, variables, equations) = Default::default();
        let mut logic = Logic { nodes, details, symbols, variables, equations };
        for op in [Op::Bool(false), Op::Bool(true), Op::Int(Int::ZERO), Op::Int(Int::ONE)] {
            logic.node(op, &[]);
        }
        logic
    }

    pub(super) fn count(&self) -> usize {
        self.details.len()
    }

    pub(super) fn op(&self, node: Node) -> &Op {
        &self.nodes[node.0 as usize].0
    }

    pub(super) fn args(&self, node: Node) -> &[Node] {
        &self.nodes[node.0 as usize].1
    }

    pub(super) fn traits(&self, node: Node) -> Traits {
        self.details[node.0 as usize].traits
    }

    /// The variables that no quantifier inside binds.
    pub(super) fn free(&self, node: Node) -> &[Node] {
        &self.details[node.0 as usize].free
    }

    pub(super) fn is_formula(&self, node: Node) -> bool {
        self.details[node.0 as usize].interval.is_none()
    }

    pub(super) fn interval(&self, node: Node) -> &Interval {
        self.details[node.0 as usize].interval.as_ref().expect("an integer")
    }

    pub(super) fn as_int(&self, node: Node) -> Option<&Int> {
        if let Op::Int(value) = self.op(node) { Some(value) } else { None }
    }

    /// Every node under the roots, each once, operands first.
    pub(super) fn reachable(&self, roots: impl IntoIterator<Item = Node>) -> IndexSet<Node, FxBuildHasher> {
        fn visit(logic: &Logic, node: Node, seen: &mut IndexSet<Node, FxBuildHasher>) {
            if !seen.contains(&node) {
                logic.args(node).iter().for_each(|&arg| visit(logic, arg, seen));
                seen.insert(node);
            }
        }
        let mut seen = IndexSet::default();
        roots.into_iter().for_each(|root| visit(self, root, &mut seen));
        seen
    }

    fn node(&mut self, op: Op, args: &[Node]) -> Node {
        let (index, is_new) = self.nodes.insert_full((op, args.to_vec()));
        let node = Node(index as u32);
        if is_new {
            self.details.push(self.describe(node));
        }
        node
    }

    fn describe(&self, node: Node) -> Details {
        let (op, args) = (self.op(node), self.args(node));
        let mut traits = args.iter().fold(Traits::default(), |all, &arg| all.with(self.traits(arg)));
        let mut free: Vec<Node> = args.iter().flat_map(|&arg| self.free(arg)).copied().collect();
        let varies = |arg: usize| self.as_int(args[arg]).is_none();
        match *op {
            Op::Unknown(symbol) => match self.symbols[symbol].nature {
                Nature::Plain => {}
                Nature::Unspecified => traits.unspecified = true,
                Nature::Beyond(reason) => traits.beyond = Some(reason),
            },
            Op::Variable(_) => free.push(node),
            Op::Arith(ArithOp::Mul) => traits.nonlinear |= varies(0) && varies(1),
            Op::Arith(ArithOp::Div | ArithOp::Rem) => traits.nonlinear |= varies(1),
            Op::Bit(..) | Op::Shift(..) | Op::CountOnes(_) | Op::TrailingZeros(_) => traits.bits = true,
            Op::Forall => {
                traits.quantified = true;
                free.retain(|&variable| variable != args[0]);
            }
            _ => {}
        }
        free.sort();
        free.dedup();
        let is_choice = matches!(op, Op::Int(_))
            || (*op == Op::Ite && args[1..].iter().all(|arg| self.details[arg.0 as usize].is_choice));
        let interval = self.bounds(op, args).map(|Interval { low, high }| {
            let [low, high] = [low, high].map(|end| end.filter(|end| end.bit_len() <= MAX_BOUND_BITS));
            Interval { low, high }
        });
        Details { interval, traits, free, is_choice }
    }

    fn bounds(&self, op: &Op, args: &[Node]) -> Option<Interval> {
        let of = |arg: usize| self.interval(args[arg]);
        let towards_zero = |interval: &Interval| interval.hull(&Interval::new(0, 0));
        Some(match op {
            Op::Int(value) => Interval::new(value.clone(), value.clone()),
            Op::Unknown(symbol) => self.symbols[*symbol].range.clone()?,
            Op::Variable(variable) => self.variables[*variable].clone(),
            Op::Arith(ArithOp::Add) => of(0).plus(of(1)),
            Op::Arith(ArithOp::Sub) => of(0).plus(&of(1).scaled(&Int::NEG_ONE)),
            Op::Arith(ArithOp::Mul) => of(0).times(of(1)),
            Op::Arith(ArithOp::Div) if of(1).is_at_least(&Int::ZERO) => towards_zero(of(0)),
            Op::Arith(ArithOp::Div) => towards_zero(of(0)).hull(&of(0).scaled(&Int::NEG_ONE)),
            Op::Arith(ArithOp::Rem) => match of(1).ends().filter(|(low, _)| **low > Int::ZERO) {
                Some((_, high)) => towards_zero(of(0)).meet(&Interval::new(Int::ONE - high, high.abs() - Int::ONE)),
                None => towards_zero(of(0)),
            },
            Op::Wrap(ty) => Interval::of(*ty),
            Op::Bit(_, width) => Interval::unsigned(*width),
            Op::Shift(ShiftOp::Left, width) => of(0).times(&Interval::new(1, power_of_two(width - 1))),
            Op::Shift(ShiftOp::Right, _) => towards_zero(of(0)),
            Op::CountOnes(width) | Op::TrailingZeros(width) => Interval::new(0, *width),
            Op::Ite if !self.is_formula(args[1]) => of(1).hull(of(2)),
            Op::Bool(_) | Op::Ite | Op::Eq | Op::Le | Op::Not | Op::And | Op::Or | Op::Forall => return None,
        })
    }

    pub(super) fn bool(value: bool) -> Node {
        if value { Node::TRUE } else { Node::FALSE }
    }

    pub(super) fn int(&mut self, value: impl Into<Int>) -> Node {
        self.node(Op::Int(value.into()), &[])
    }

    pub(super) fn unknown(&mut self, symbol: usize, args: &[Node]) -> Node {
        self.node(Op::Unknown(symbol), args)
    }

    /// A new variable. It may only be given values in `range`.
    pub(super) fn variable(&mut self, range: Interval) -> Node {
        self.variables.push(range);
        self.node(Op::Variable(self.variables.len() - 1), &[])
    }

    pub(super) fn arith(&mut self, op: ArithOp, a: Node, b: Node) -> Node {
        match (op, self.as_int(a), self.as_int(b)) {
            (ArithOp::Div, _, _) if b == Node::ZERO => Node::ZERO,
            (ArithOp::Add | ArithOp::Sub | ArithOp::Rem, _, _) if b == Node::ZERO => a,
            (ArithOp::Add, _, _) if a == Node::ZERO => b,
            (ArithOp::Sub, _, _) if a == b => Node::ZERO,
            (_, Some(x), Some(y)) if x.bit_len() + y.bit_len() <= MAX_CONSTANT_BITS => {
                self.int(crate::interp::apply(op, x, y))
            }
            _ => self.node(Op::Arith(op), &[a, b]),
        }
    }

    pub(super) fn add(&mut self, a: Node, b: Node) -> Node {
        self.arith(ArithOp::Add, a, b)
    }

    pub(super) fn sub(&mut self, a: Node, b: Node) -> Node {
        self.arith(ArithOp::Sub, a, b)
    }

    pub(super) fn wrap(&mut self, value: Node, ty: IntTy) -> Node {
        match self.as_int(value) {
            Some(constant) => self.int(ty.wrap(constant)),
            None if ty.bits().is_none() || self.interval(value).is_within(&Interval::of(ty)) => value,
            None => self.node(Op::Wrap(ty), &[value]),
        }
    }

    /// One of the operators on bits, which the theorems leave to Lean even on constants.
    pub(super) fn on_bits(&mut self, op: Op, args: &[Node]) -> Node {
        self.node(op, args)
    }

    pub(super) fn ite(&mut self, condition: Node, then: Node, otherwise: Node) -> Node {
        match (condition, then, otherwise) {
            (Node::FALSE, ..) => otherwise,
            _ if condition == Node::TRUE || then == otherwise => then,
            (_, Node::TRUE, _) => self.any([condition, otherwise]),
            (_, _, Node::FALSE) => self.all([condition, then]),
            (_, _, Node::TRUE) => self.implies(condition, then),
            (_, Node::FALSE, _) => {
                let fails = self.not(condition);
                self.all([fails, otherwise])
            }
            _ => self.node(Op::Ite, &[condition, then, otherwise]),
        }
    }

    /// Of two integers, or of two formulas.
    pub(super) fn eq(&mut self, a: Node, b: Node) -> Node {
        let is_constant = |node| matches!(self.op(node), Op::Bool(_) | Op::Int(_));
        match (is_constant(a), is_constant(b)) {
            _ if a == b => Node::TRUE,
            (true, true) => Node::FALSE,
            (true, false) => self.eq(b, a),
            _ if b == Node::TRUE => a,
            _ if b == Node::FALSE => self.not(a),
            (false, true) if self.details[a.0 as usize].is_choice => {
                if let Some(&known) = self.equations.get(&(a, b)) {
                    return known;
                }
                let args = self.args(a).to_vec();
                let (then, otherwise) = (self.eq(args[1], b), self.eq(args[2], b));
                let equation = self.ite(args[0], then, otherwise);
                *self.equations.entry((a, b)).or_insert(equation)
            }
            _ => self.node(Op::Eq, &[a, b]),
        }
    }

    pub(super) fn le(&mut self, a: Node, b: Node) -> Node {
        match self.as_int(a).zip(self.as_int(b)) {
            Some((a, b)) => Logic::bool(a <= b),
            None if a == b => Node::TRUE,
            None => self.node(Op::Le, &[a, b]),
        }
    }

    pub(super) fn lt(&mut self, a: Node, b: Node) -> Node {
        let reversed = self.le(b, a);
        self.not(reversed)
    }

    /// `from <= value < to`.
    pub(super) fn between(&mut self, from: Node, value: Node, to: Node) -> Node {
        let sides = [self.le(from, value), self.lt(value, to)];
        self.all(sides)
    }

    /// `0 <= from <= to <= length`.
    pub(super) fn is_range(&mut self, from: Node, to: Node, length: Node) -> Node {
        let steps = [self.le(Node::ZERO, from), self.le(from, to), self.le(to, length)];
        self.all(steps)
    }

    pub(super) fn lies_in(&mut self, value: Node, range: &Interval) -> Node {
        let low = range.low.clone().map(|low| self.int(low)).map(|low| self.le(low, value));
        let high = range.high.clone().map(|high| self.int(high)).map(|high| self.le(value, high));
        self.all(low.into_iter().chain(high))
    }

    pub(super) fn not(&mut self, formula: Node) -> Node {
        match self.op(formula) {
            Op::Bool(value) => Logic::bool(!value),
            Op::Not => self.args(formula)[0],
            _ => self.node(Op::Not, &[formula]),
        }
    }

    pub(super) fn all(&mut self, formulas: impl IntoIterator<Item = Node>) -> Node {
        self.junction(Op::And, Node::TRUE, Node::FALSE, formulas)
    }

    pub(super) fn any(&mut self, formulas: impl IntoIterator<Item = Node>) -> Node {
        self.junction(Op::Or, Node::FALSE, Node::TRUE, formulas)
    }

    fn junction(&mut self, op: Op, neutral: Node, absorbing: Node, formulas: impl IntoIterator<Item = Node>) -> Node {
        let parts: IndexSet<Node, FxBuildHasher> = formulas.into_iter().filter(|&part| part != neutral).collect();
        match parts.len() {
            _ if parts.contains(&absorbing) => absorbing,
            0 => neutral,
            1 => parts[0],
            _ => self.node(op, &Vec::from_iter(parts)),
        }
    }

    pub(super) fn implies(&mut self, premise: Node, conclusion: Node) -> Node {
        let fails = self.not(premise);
        self.any([fails, conclusion])
    }

    pub(super) fn forall(&mut self, variable: Node, from: Node, to: Node, body: Node) -> Node {
        if body == Node::TRUE { body } else { self.node(Op::Forall, &[variable, from, to, body]) }
    }

    /// Formulas that together say what this one does, each once.
    pub(super) fn conjuncts(&mut self, formula: Node) -> Vec<Node> {
        let (mut pending, mut seen, mut found) = (vec![formula], IndexSet::<Node, FxBuildHasher>::default(), vec![]);
        while let Some(part) = pending.pop() {
            let args = self.args(part).to_vec();
            match self.op(part) {
                _ if part == Node::TRUE || !seen.insert(part) => {}
                Op::And => pending.extend(args.into_iter().rev()),
                Op::Not if *self.op(args[0]) == Op::Or => {
                    let cases = self.args(args[0]).to_vec();
                    pending.extend(cases.into_iter().rev().map(|case| self.not(case)));
                }
                _ => found.push(part),
            }
        }
        found
    }

    /// The same operator on other operands.
    pub(super) fn rebuild(&mut self, node: Node, args: &[Node]) -> Node {
        match self.op(node).clone() {
            Op::Arith(op) => self.arith(op, args[0], args[1]),
            Op::Wrap(ty) => self.wrap(args[0], ty),
            Op::Ite => self.ite(args[0], args[1], args[2]),
            Op::Eq => self.eq(args[0], args[1]),
            Op::Le => self.le(args[0], args[1]),
            Op::Not => self.not(args[0]),
            Op::And => self.all(args.iter().copied()),
            Op::Or => self.any(args.iter().copied()),
            Op::Forall => self.forall(args[0], args[1], args[2], args[3]),
            op => self.node(op, args),
        }
    }

    /// Replaces a free variable. `done` starts out mapping it to its value.
    pub(super) fn substitute(&mut self, node: Node, variable: Node, done: &mut FxHashMap<Node, Node>) -> Node {
        if !self.free(node).contains(&variable) {
            return node;
        }
        if let Some(&known) = done.get(&node) {
            return known;
        }
        let args: Vec<Node> =
            self.args(node).to_vec().iter().map(|&arg| self.substitute(arg, variable, done)).collect();
        let replaced = self.rebuild(node, &args);
        *done.entry(node).or_insert(replaced)
    }
}
