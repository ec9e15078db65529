//! A sequent as a statement about bit-vectors.
//!
//! Sums and products keep their low bits whatever the width. Where a whole value matters, as in a comparison, its
//! interval gives a width at which nothing wraps. So the statement means exactly what the integers do.

use dashu_int::ops::BitTest;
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

const MAX_WIDTH: u32 = 256;
/// The bits that are kept of an unknown with no bound. They are all that a tag or a bit operator reads.
const LOW_BITS: u32 = 64;
const MAX_CONGRUENCES: usize = 2_000;

/// A way to hold every value of an interval.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Layout {
    bits: u32,
    is_signed: bool,
}

impl Layout {
    fn of(interval: &Interval) -> Option<Layout> {
        let (low, high) = interval.ends()?;
        let is_signed = *low < Int::ZERO;
        let magnitude = |end: &Int| if *end < Int::ZERO { (!end).bit_len() } else { end.bit_len() } as u32;
        let bits = (magnitude(low).max(magnitude(high)) + u32::from(is_signed)).max(1);
        (bits <= MAX_WIDTH).then_some(Layout { bits, is_signed })
    }

    fn range(self) -> Interval {
        let half = power_of_two(self.bits - 1);
        if self.is_signed { Interval::new(-&half, half - Int::ONE) } else { Interval::unsigned(self.bits) }
    }
}

struct Printer<'a> {
    logic: &'a Logic,
    text: Text,
    /// By width, which is zero for a formula.
    done: FxHashMap<(Node, u32), Option<Piece>>,
    /// Each application of an unknown is a variable of its own.
    unknowns: IndexMap<Node, u32>,
}

/// `None` if the claim needs the whole of an integer that has no bound. The sequent must be ground.
pub(super) fn statement(logic: &mut Logic, sequent: &Sequent) -> Option<(Statement, Vec<Node>)> {
    let implied = implied(logic, sequent);
    let (text, done, unknowns) = Default::default();
    let mut printer = Printer { logic, text, done, unknowns };
    let claim = printer.truth(sequent.claim)?;
    let mut hypotheses: Vec<Piece> =
        implied.iter().chain(&sequent.hypotheses).filter_map(|&formula| printer.truth(formula)).collect();
    hypotheses.extend(printer.ranges());
    let variables = printer.unknowns.values().enumerate().map(|(position, &bits)| (format!("x{position}"), sort(bits)));
    let proposition = printer.text.implication(&hypotheses, claim);
    let statement =
        Statement { variables: variables.collect(), unknowns: Vec::new(), proposition, uses_definitions: false };
    Some((statement, printer.unknowns.into_keys().collect()))
}

/// That applications of one unknown to equal arguments are equal.
fn implied(logic: &mut Logic, sequent: &Sequent) -> Vec<Node> {
    let mut applications = IndexMap::<usize, Vec<Node>>::new();
    for node in logic.reachable(sequent.formulas()) {
        if let Op::Unknown(symbol) = logic.op(node) {
            applications.entry(*symbol).or_default().push(node);
        }
    }
    let pairs =
        applications.values().flat_map(|all| (0..all.len()).flat_map(move |a| (0..a).map(move |b| (all[a], all[b]))));
    let congruences = pairs.map(|(a, b)| {
        let args: Vec<(Node, Node)> = logic.args(a).iter().copied().zip(logic.args(b).iter().copied()).collect();
        let same: Vec<Node> = args.into_iter().map(|(a, b)| logic.eq(a, b)).collect();
        let (same_args, same_value) = (logic.all(same), logic.eq(a, b));
        logic.implies(same_args, same_value)
    });
    congruences.filter(|&congruence| congruence != Node::TRUE).take(MAX_CONGRUENCES).collect()
}

fn sort(bits: u32) -> String {
    if bits == 0 { "Bool".into() } else { format!("BitVec {bits}") }
}

fn literal(value: &Int, bits: u32) -> String {
    format!("{}#{bits}", value & (power_of_two(bits) - Int::ONE))
}

impl Printer<'_> {
    fn truth(&mut self, formula: Node) -> Option<Piece> {
        let value = self.low(formula, 0)?;
        Some(self.text.piece("Prop", "$ = true", &[value]))
    }

    fn ranges(&mut self) -> Vec<Piece> {
        let mut ranges = Vec::new();
        for (position, &node) in self.unknowns.keys().enumerate().filter(|(_, node)| !self.logic.is_formula(**node)) {
            let interval = self.logic.interval(node);
            if let Some((layout, (low, high))) =
                Layout::of(interval).filter(|it| it.range() != *interval).zip(interval.ends())
            {
                let (order, [low, high]) = (order(layout), [low, high].map(|end| literal(end, layout.bits)));
                ranges.push(format!("(({order} {low} x{position} && {order} x{position} {high}) = true)"));
            }
        }
        ranges.into_iter().map(|range| self.text.piece("Prop", range, &[])).collect()
    }

    /// The value modulo `2 ^ bits`, or a formula's truth.
    fn low(&mut self, node: Node, bits: u32) -> Option<Piece> {
        if let Some(&known) = self.done.get(&(node, bits)) {
            return known;
        }
        let piece = if bits == 0 { self.formula(node) } else { self.integer(node, bits) };
        *self.done.entry((node, bits)).or_insert(piece)
    }

    fn apply(&mut self, form: impl Into<String>, operands: &[Node], of: u32, gives: u32) -> Option<Piece> {
        let operands: Vec<Piece> = operands.iter().map(|&operand| self.low(operand, of)).collect::<Option<_>>()?;
        Some(self.text.piece(&sort(gives), form, &operands))
    }

    fn choice(&mut self, args: &[Node], bits: u32) -> Option<Piece> {
        let operands = [self.low(args[0], 0)?, self.low(args[1], bits)?, self.low(args[2], bits)?];
        Some(self.text.piece(&sort(bits), "bif $ then $ else $", &operands))
    }

    fn unknown(&mut self, node: Node, bits: u32) -> Piece {
        self.text.piece(&sort(bits), format!("x{}", self.unknowns.insert_full(node, bits).0), &[])
    }

    /// A layout that holds all of these exactly.
    fn layout(&self, nodes: &[Node]) -> Option<Layout> {
        Layout::of(&nodes.iter().map(|&node| self.logic.interval(node).clone()).reduce(|a, b| a.hull(&b))?)
    }

    fn resize(&mut self, piece: Piece, from: Layout, bits: u32) -> Piece {
        let name = if from.is_signed && bits > from.bits { "signExtend" } else { "setWidth" };
        if bits == from.bits {
            piece
        } else {
            self.text.piece(&sort(bits), format!("BitVec.{name} {bits} $"), &[piece])
        }
    }

    fn formula(&mut self, node: Node) -> Option<Piece> {
        let args = self.logic.args(node);
        match self.logic.op(node) {
            Op::Bool(value) => self.apply(value.to_string(), &[], 0, 0),
            Op::Unknown(_) => Some(self.unknown(node, 0)),
            Op::Ite => self.choice(args, 0),
            Op::Eq if self.logic.is_formula(args[0]) => self.apply("$ == $", args, 0, 0),
            Op::Eq => self.apply("$ == $", args, self.layout(args)?.bits, 0),
            Op::Le => {
                let layout = self.layout(args)?;
                self.apply(format!("{} $ $", order(layout)), args, layout.bits, 0)
            }
            Op::Not => self.apply("!$", args, 0, 0),
            Op::And => self.apply(vec!["$"; args.len()].join(" && "), args, 0, 0),
            Op::Or => self.apply(vec!["$"; args.len()].join(" || "), args, 0, 0),
            _ => None,
        }
    }

    fn integer(&mut self, node: Node, bits: u32) -> Option<Piece> {
        let (args, unsigned) = (self.logic.args(node), |bits| Layout { bits, is_signed: false });
        let (piece, layout) = match *self.logic.op(node) {
            Op::Int(ref value) => return self.apply(literal(value, bits), &[], bits, bits),
            Op::Unknown(_) => {
                let layout = self.layout(&[node]).or((bits <= LOW_BITS).then_some(unsigned(LOW_BITS)))?;
                (self.unknown(node, layout.bits), layout)
            }
            Op::Ite => return self.choice(args, bits),
            Op::Arith(op @ (ArithOp::Add | ArithOp::Sub | ArithOp::Mul)) => {
                // At its own width, if that is less, so that a product is one circuit however it is used.
                let layout = self.layout(&[node]).filter(|own| own.bits < bits).unwrap_or(unsigned(bits));
                let form = match op {
                    ArithOp::Add => "$ + $",
                    ArithOp::Sub => "$ - $",
                    _ => "$ * $",
                };
                (self.apply(form, args, layout.bits, layout.bits)?, layout)
            }
            Op::Arith(op) => {
                let layout = self.layout(&[args[0], args[1], node])?;
                let form = match (op == ArithOp::Div, layout.is_signed) {
                    (true, false) => "$ / $",
                    (false, false) => "$ % $",
                    (true, true) => "BitVec.sdiv $ $",
                    (false, true) => "BitVec.srem $ $",
                };
                (self.apply(form, args, layout.bits, layout.bits)?, layout)
            }
            Op::Wrap(ty) => {
                let layout = Layout { bits: width(ty).min(bits), is_signed: ty.is_signed() };
                (self.low(args[0], layout.bits)?, layout)
            }
            Op::Bit(op, width) => {
                let form = match op {
                    BitOp::And => "$ &&& $",
                    BitOp::Or => "$ ||| $",
                    BitOp::Xor => "$ ^^^ $",
                };
                (self.apply(form, args, width, width)?, unsigned(width))
            }
            Op::Shift(op, width) => {
                let layout = if op == ShiftOp::Left { unsigned(bits) } else { self.layout(&args[..1])? };
                (self.shift(op, args, width, layout)?, layout)
            }
            Op::CountOnes(width) => (self.apply("BitVec.cpop $", args, width, width)?, unsigned(width)),
            Op::TrailingZeros(width) => (self.apply("BitVec.ctz $", args, width, width)?, unsigned(width)),
            _ => return None,
        };
        Some(self.resize(piece, layout, bits))
    }

    fn shift(&mut self, op: ShiftOp, args: &[Node], width: u32, layout: Layout) -> Option<Piece> {
        let value = self.low(args[0], layout.bits)?;
        let constant = self.logic.as_int(args[1]).map(|by| by & Int::from(width - 1));
        let form = match (op, layout.is_signed, &constant) {
            (ShiftOp::Left, ..) => "$ <<< $",
            (ShiftOp::Right, false, _) => "$ >>> $",
            (ShiftOp::Right, true, Some(_)) => "BitVec.sshiftRight $ $",
            (ShiftOp::Right, true, None) => "BitVec.sshiftRight' $ $",
        };
        let by = match constant {
            Some(by) => self.text.piece("Nat", format!("({by} : Nat)"), &[]),
            None => self.low(args[1], width.ilog2())?,
        };
        Some(self.text.piece(&sort(layout.bits), form, &[value, by]))
    }
}

fn order(layout: Layout) -> &'static str {
    if layout.is_signed { "BitVec.sle" } else { "BitVec.ule" }
}
