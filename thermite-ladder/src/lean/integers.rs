//! A sequent as a statement about Lean's integers.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{
    logic::{Logic, Node, Op},
    sequent::Sequent,
    text::{Piece, Text},
    theorem::Statement,
};
use crate::{
    ir::{ArithOp, BitOp, Int, ShiftOp, power_of_two, width},
    verify::term::Interval,
};

pub(super) struct Printer<'a> {
    logic: &'a Logic,
    text: Text,
    done: FxHashMap<Node, Piece>,
    /// The arity of each symbol. It is named by its position here, so that a theorem's text is its identity.
    symbols: IndexMap<usize, usize>,
    variables: usize,
    uses_definitions: bool,
}

impl<'a> Printer<'a> {
    pub(super) fn new(logic: &'a Logic) -> Printer<'a> {
        let (text, done, symbols) = Default::default();
        Printer { logic, text, done, symbols, variables: 0, uses_definitions: false }
    }

    pub(super) fn statement(&mut self, sequent: &Sequent) -> Statement {
        let mut stated: Vec<Piece> = sequent.formulas().map(|formula| self.print(formula)).collect();
        let claim = stated.pop().expect("a sequent has a claim");
        let hypotheses = [self.ranges(sequent), stated].concat();
        let variables = self.symbols.iter().enumerate().map(|(position, (&symbol, &arity))| {
            let sort = if self.logic.symbols[symbol].range.is_some() { "Int" } else { "Bool" };
            (format!("x{position}"), "Int → ".repeat(arity) + sort)
        });
        Statement {
            variables: variables.collect(),
            unknowns: self.symbols.keys().copied().collect(),
            proposition: self.text.implication(&hypotheses, claim),
            uses_definitions: self.uses_definitions,
        }
    }

    /// A term over the variables of the statement.
    pub(super) fn term(&mut self, node: Node) -> String {
        let piece = self.print(node);
        self.text.term(piece)
    }

    /// That each unknown lies in its type.
    fn ranges(&mut self, sequent: &Sequent) -> Vec<Piece> {
        let (mut ranges, mut quantified) = (Vec::new(), Vec::new());
        for node in self.logic.reachable(sequent.formulas()) {
            let Op::Unknown(symbol) = *self.logic.op(node) else { continue };
            let Some(range) = self.logic.symbols[symbol].range.as_ref().filter(|&range| *range != Interval::ALL) else {
                continue;
            };
            let within = |value: &str| {
                let low = range.low.iter().map(|low| format!("{} ≤ {value}", literal(low)));
                low.chain(range.high.iter().map(|high| format!("{value} ≤ {}", literal(high)))).collect::<Vec<_>>()
            };
            if self.logic.free(node).is_empty() {
                let (sides, value) = (within("$"), self.print(node));
                ranges.push(self.text.piece("Prop", sides.join(" ∧ "), &vec![value; sides.len()]));
            } else if !quantified.contains(&symbol) {
                quantified.push(symbol);
                let (position, _, &arity) = self.symbols.get_full(&symbol).expect("it was printed");
                let args: String = (0..arity).map(|arg| format!(" a{arg}")).collect();
                let sides = within(&format!("x{position}{args}")).join(" ∧ ");
                ranges.push(self.text.piece("Prop", format!("(∀{args} : Int, {sides})"), &[]));
            }
        }
        ranges
    }

    fn print(&mut self, node: Node) -> Piece {
        if let Some(&piece) = self.done.get(&node) {
            return piece;
        }
        let (logic, sort) = (self.logic, if self.logic.is_formula(node) { "Prop" } else { "Int" });
        let args = logic.args(node);
        let mut operands: Vec<Piece> = args.iter().map(|&arg| self.print(arg)).collect();
        let constant = args.get(1).and_then(|&right| logic.as_int(right));
        let form = match logic.op(node) {
            Op::Bool(value) => if *value { "True" } else { "False" }.to_owned(),
            Op::Int(value) => literal(value),
            Op::Unknown(symbol) => {
                let applied =
                    format!("x{}{}", self.symbols.insert_full(*symbol, args.len()).0, " $".repeat(args.len()));
                if logic.is_formula(node) { format!("({applied} = true)") } else { applied }
            }
            Op::Variable(_) => {
                self.variables += 1;
                let variable = self.text.variable(format!("i{}", self.variables));
                return *self.done.entry(node).or_insert(variable);
            }
            Op::Forall => {
                let [variable, from, to, body] = operands[..] else { unreachable!("a quantifier has four parts") };
                let parts = [variable, from, variable, variable, to, body];
                let quantified = self.text.binder(variable, "∀ $ : Int, $ ≤ $ → $ < $ → $", &parts);
                return *self.done.entry(node).or_insert(quantified);
            }
            Op::Arith(ArithOp::Add) => "$ + $".into(),
            Op::Arith(ArithOp::Sub) => "$ - $".into(),
            Op::Arith(ArithOp::Mul) => "$ * $".into(),
            Op::Arith(op) if constant.is_some() => {
                // Lean's tactics know only its own division, which truncates where the dividend is not negative.
                let sign = if *op == ArithOp::Div { '/' } else { '%' };
                if logic.interval(args[0]).is_at_least(&Int::ZERO) {
                    format!("$ {sign} $")
                } else {
                    operands = [0, 0, 1, 0, 1].map(|at| operands[at]).into();
                    format!("if 0 ≤ $ then $ {sign} $ else -((-$) {sign} $)")
                }
            }
            Op::Arith(op) => self.defined(if *op == ArithOp::Div { "quotient $ $" } else { "remainder $ $" }),
            Op::Wrap(ty) => {
                let (size, half) = (power_of_two(width(*ty)), power_of_two(width(*ty) - 1));
                if ty.is_signed() { format!("($ + {half}) % {size} - {half}") } else { format!("$ % {size}") }
            }
            Op::Shift(op, width) => match constant {
                Some(by) => {
                    operands.pop();
                    let by = u32::try_from(by & Int::from(width - 1)).expect("less than the width");
                    format!("$ {} {}", if *op == ShiftOp::Left { '*' } else { '/' }, power_of_two(by))
                }
                None => {
                    self.defined(&format!("shift{} {width} $ $", if *op == ShiftOp::Left { "Left" } else { "Right" }))
                }
            },
            Op::Bit(op, width) => {
                let name = match op {
                    BitOp::And => "bitAnd",
                    BitOp::Or => "bitOr",
                    BitOp::Xor => "bitXor",
                };
                self.defined(&format!("{name} {width} $ $"))
            }
            Op::CountOnes(width) => self.defined(&format!("countOnes {width} $")),
            Op::TrailingZeros(width) => self.defined(&format!("trailingZeros {width} $")),
            Op::Ite => "if $ then $ else $".into(),
            Op::Eq => if logic.is_formula(args[0]) { "$ ↔ $" } else { "$ = $" }.into(),
            Op::Le => "$ ≤ $".into(),
            Op::Not => "¬$".into(),
            Op::And => vec!["$"; args.len()].join(" ∧ "),
            Op::Or => vec!["$"; args.len()].join(" ∨ "),
        };
        let piece = self.text.piece(sort, form, &operands);
        *self.done.entry(node).or_insert(piece)
    }

    fn defined(&mut self, form: &str) -> String {
        self.uses_definitions = true;
        form.to_owned()
    }
}

/// Typed, since Lean would take a term made of numerals alone for a natural number.
fn literal(value: &Int) -> String {
    format!("({value} : Int)")
}
