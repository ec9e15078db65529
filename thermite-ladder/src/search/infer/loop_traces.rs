//! One loop with its traces: the values that its invariants can speak of.

use std::{cell::Cell, collections::BTreeSet};

use rustc_hash::FxHashSet;

use super::{
    build::{self, as_comparison, as_element, as_length, distinct, free_locals, is_integer, length, number, parts},
    function::{FunctionInfo, Outline},
};
use crate::{
    interp::{Head, World},
    ir::{ArithOp, BinaryOp, Expr, ExprKind, Int, LocalId, Ty, Value, places::Writes},
    search::variant::made_up,
};

const FIELD_DEPTH: u32 = 2;
const MAX_PLACES: usize = 48;
const MAX_MOVING: usize = 8;
const MAX_FIXED: usize = 14;
const MAX_COMPOUND: usize = 8;
const MAX_COMPOUND_SIZE: usize = 9;
/// The interpreter's steps for all guesses about one loop, and for one guess in one state.
const STEPS: (u64, u64) = (20_000_000, 8_000);

/// An integer term, with its value in each state.
#[derive(Clone)]
pub(super) struct Column {
    pub(super) expr: Expr,
    pub(super) values: Vec<Int>,
}

pub(super) struct LoopTraces<'a> {
    pub(super) function: &'a FunctionInfo<'a>,
    pub(super) outline: &'a Outline<'a>,
    pub(super) world: World<'a>,
    pub(super) heads: Vec<Head>,
    /// The locals in sight with their fields, then the entry values of `&mut` parameters, then the snapshots.
    pub(super) places: Vec<Expr>,
    /// The integers and lengths that the loop changes.
    pub(super) moving: Vec<Column>,
    /// Those that it leaves alone, no two the same.
    pub(super) fixed: Vec<Column>,
    /// Arithmetic on the moving ones, as the loop's tests and subscripts have it.
    pub(super) compound: Vec<Column>,
    steps_left: Cell<u64>,
}

impl<'a> LoopTraces<'a> {
    pub(super) fn new(
        function: &'a FunctionInfo<'a>,
        outline: &'a Outline<'a>,
        world: World<'a>,
        heads: Vec<Head>,
    ) -> Self {
        let (places, moving, fixed, compound) = Default::default();
        let steps_left = Cell::new(STEPS.0);
        let mut loop_traces =
            LoopTraces { function, outline, world, heads, places, moving, fixed, compound, steps_left };
        loop_traces.find_places();
        loop_traces.find_columns();
        loop_traces
    }

    fn find_places(&mut self) {
        let (function, visible) = (self.function, &self.outline.visible);
        let is_snapshot =
            |local: &LocalId| function.loops.iter().flat_map(|it| &it.snapshots).any(|it| it.local == *local);
        let (snapshots, own): (BTreeSet<LocalId>, BTreeSet<LocalId>) = visible.iter().partition(|it| is_snapshot(it));
        let current = |local: &LocalId| build::local(function.locals(), *local);
        let entry = function.contract.mutable_params().map(|param| LocalId(param as u32)).filter(|it| own.contains(it));
        let entry = entry.map(|param| Expr { kind: ExprKind::Old(param), ..current(&param) });
        // A snapshot is worth a `spec let` only if nothing else has its value.
        let mut seen = FxHashSet::default();
        for root in own.iter().map(current).chain(entry).chain(snapshots.iter().map(current)) {
            let is_needless = |values: &Vec<Value>| seen.contains(values) || values.iter().all(|it| *it == values[0]);
            let Some(values) = self.values(&root) else { continue };
            if !free_locals(&root).is_subset(&snapshots) || !is_needless(&values) {
                seen.extend((!self.varies(&root)).then_some(values));
                self.add_place(root, FIELD_DEPTH);
            }
        }
        // An element that rounds write at one index is as good as a local.
        let stored: Vec<Expr> = self.outline.stores.iter().map(|(place, _)| place.clone()).collect();
        let is_a_cell = |place: &Expr| {
            let mut indices = parts(place).into_iter().filter_map(as_element).map(|(_, index)| index).peekable();
            indices.peek().is_some() && indices.all(|index| !self.varies(index)) && self.values(place).is_some()
        };
        let cells: Vec<Expr> = self.resolved(&stored).into_iter().filter(is_a_cell).collect();
        self.places.extend(cells);
        let (moving, fixed): (Vec<Expr>, Vec<Expr>) = self.places.iter().cloned().partition(|it| self.varies(it));
        self.places = moving.into_iter().chain(fixed).take(MAX_PLACES).collect();
    }

    fn add_place(&mut self, place: Expr, depth: u32) {
        let is_open = match &place.ty {
            Ty::Struct(name, _) => !self.function.definitions.types[name].opaque || self.function.opens(&place.ty),
            Ty::Tuple(_) => true,
            _ => false,
        };
        let fields =
            if is_open && depth > 0 { self.function.definitions.variants(&place.ty).remove(0) } else { vec![] };
        self.places.push(place.clone());
        for (position, ty) in (0..).zip(fields) {
            self.add_place(made_up(ty.peeled().clone(), ExprKind::Field(Box::new(place.clone()), position)), depth - 1);
        }
    }

    fn find_columns(&mut self) {
        let measured = |place: &Expr| match &place.ty {
            Ty::Int(_) => Some(place.clone()),
            ty => (ty.element().is_some() || matches!(ty, Ty::Map(..))).then(|| length(place)),
        };
        let tests = self.resolved(&self.outline.conditions);
        let operands = tests.iter().flat_map(parts).filter_map(as_comparison).flat_map(|(a, _, b)| [a, b]);
        let arithmetic = operands.cloned().chain(self.resolved(&self.outline.subscripts)).filter(|term| {
            is_integer(term) && build::size(term) <= MAX_COMPOUND_SIZE && !term.any(|part| as_element(part).is_some())
        });
        let leaves = distinct(self.places.iter().filter_map(measured));
        let terms = distinct(leaves.iter().cloned().chain(arithmetic));
        for (position, term) in terms.into_iter().enumerate() {
            let Some(column) = self.column(term) else { continue };
            let is_new = self.columns().all(|other| other.values != column.values);
            let (kept, most) = match (self.varies(&column.expr), position < leaves.len()) {
                (true, true) => (&mut self.moving, MAX_MOVING),
                (true, false) if is_new => (&mut self.compound, MAX_COMPOUND),
                (false, _) if is_new && !column.is_constant() => (&mut self.fixed, MAX_FIXED),
                _ => continue,
            };
            if kept.len() < most {
                kept.push(column);
            }
        }
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &Column> {
        self.moving.iter().chain(&self.fixed).chain(&self.compound)
    }

    /// `None` if it is unspecified there, or the steps are used up.
    pub(super) fn value(&self, head: &Head, index: Option<i64>, spec: &Expr) -> Option<Value> {
        let world = World { steps: self.steps_left.get().min(STEPS.1), ..self.world };
        let index = index.map(|index| (self.function.index, Value::int(index)));
        let (value, steps) = world.evaluate(self.function.locals(), head, index, spec);
        self.steps_left.set(self.steps_left.get().saturating_sub(steps + 10));
        value
    }

    pub(super) fn truth(&self, head: &Head, claim: &Expr) -> Option<bool> {
        self.value(head, None, claim).map(|value| value.is_true())
    }

    pub(super) fn always(&self, claim: &Expr) -> bool {
        self.scattered().all(|at| self.truth(&self.heads[at], claim) == Some(true))
    }

    /// The positions of the states, in an order that soon meets unlike ones.
    pub(super) fn scattered(&self) -> impl Iterator<Item = usize> + use<> {
        const STRIDE: usize = 13;
        let count = self.heads.len();
        (0..STRIDE).flat_map(move |start| (start..count).step_by(STRIDE).rev())
    }

    fn values(&self, spec: &Expr) -> Option<Vec<Value>> {
        self.heads.iter().map(|head| self.value(head, None, spec)).collect()
    }

    pub(super) fn column(&self, expr: Expr) -> Option<Column> {
        Some(Column { values: self.values(&expr)?.iter().map(|value| value.as_int().clone()).collect(), expr })
    }

    /// Whether a round may change its value.
    pub(super) fn varies(&self, expr: &Expr) -> bool {
        if let Some(writes) = as_length(expr).and_then(|collection| self.writes(collection)) {
            return writes == Some(&Writes::Whole);
        }
        let mut varies = false;
        match self.writes(expr) {
            Some(writes) => varies = writes.is_some(),
            None => expr.each_child(|child| varies = varies || self.varies(child)),
        }
        varies
    }

    /// What the loop may write of a local or a field; `None` for any other expression.
    fn writes(&self, place: &Expr) -> Option<Option<&Writes>> {
        match &place.kind {
            ExprKind::Local(local) => Some(self.outline.written.get(local)),
            ExprKind::Field(base, field) => Some(match self.writes(base)? {
                Some(Writes::Fields(fields)) => fields.get(field),
                other => other,
            }),
            _ => None,
        }
    }

    pub(super) fn can_see(&self, expr: &Expr) -> bool {
        free_locals(expr).iter().all(|local| self.outline.visible.contains(local) || *local == self.function.index)
    }

    /// With the value of each `let` that is out of sight in the place of its name.
    pub(super) fn inlined(&self, expr: &Expr) -> Expr {
        self.function.inlining(expr, &|local| !self.outline.visible.contains(&local))
    }

    /// Those that can be said at the loop's head.
    pub(super) fn resolved(&self, exprs: &[Expr]) -> Vec<Expr> {
        distinct(exprs.iter().map(|expr| self.inlined(expr)).filter(|expr| self.can_see(expr)))
    }

    /// The value that it had before the first round, in the plainest terms.
    pub(super) fn initial(&self, expr: &Expr) -> Option<Expr> {
        let snapshot = |part: &Expr| {
            let taken = self.outline.snapshots.iter().find(|it| part.kind == ExprKind::Local(it.of))?;
            Some(build::local(self.function.locals(), taken.local))
        };
        let taken = Some(build::replaced(expr, &snapshot)).filter(|taken| !self.varies(taken))?;
        let values = self.values(&taken)?;
        if let Some(Value::Int(first)) = values.first().filter(|first| values.iter().all(|other| other == *first)) {
            return Some(number(first.clone()));
        }
        let plain = self.fixed.iter().map(|column| &column.expr).chain(&self.places);
        let mut plain = plain.filter(|other| build::same_shape(&other.ty, &expr.ty) && !self.varies(other));
        Some(plain.find(|other| self.values(other).as_ref() == Some(&values)).cloned().unwrap_or(taken))
    }

    /// The positions of each state and the next of the same run of the loop.
    pub(super) fn rounds(&self) -> impl Iterator<Item = (usize, usize)> {
        let follows = |&at: &usize| self.heads[at].round == self.heads[at - 1].round + 1;
        (1..self.heads.len()).filter(follows).map(|at| (at - 1, at))
    }

    /// The moving integers that may say how far the loop has come: first those that it tests or indexes by.
    pub(super) fn cursors(&self) -> Vec<&Column> {
        let uses = [&self.outline.guards, &self.outline.subscripts].map(|exprs| self.resolved(exprs)).concat();
        let is_used = |column: &&Column| uses.iter().any(|expr| build::mentions(expr, &column.expr));
        let counts = |column: &&Column| {
            let step = |(before, after): (usize, usize)| &column.values[after] - &column.values[before];
            column.expr.ty == Ty::USIZE || self.rounds().map(step).all(|step| Int::NEG_ONE <= step && step <= Int::ONE)
        };
        let (used, others): (Vec<_>, Vec<_>) = self.moving.iter().partition(is_used);
        used.into_iter().chain(others.into_iter().filter(counts)).collect()
    }

    /// The integers that an outer loop moves, and this one does not.
    pub(super) fn outer_cursors(&self) -> Vec<&Column> {
        let is_written = |local: &LocalId| {
            self.outline.outer.iter().any(|&outer| self.function.loops[outer].written.contains_key(local))
        };
        let is_cursor = |it: &&Column| matches!(&it.expr.kind, ExprKind::Local(local) if is_written(local));
        self.fixed.iter().filter(is_cursor).collect()
    }

    pub(super) fn sequences(&self) -> impl Iterator<Item = &Expr> {
        self.places.iter().filter(|place| place.ty.element().is_some())
    }

    /// The sequences that the loop writes or reads, and then those that a goal names.
    pub(super) fn sequences_in_use(&self) -> Vec<&Expr> {
        let stores = self.outline.stores.iter().flat_map(|(place, value)| [place, value]);
        let code: Vec<Expr> = stores.chain(&self.outline.conditions).map(|it| self.inlined(it)).collect();
        let is_in = |exprs: &[Expr], sequence: &Expr| exprs.iter().any(|expr| build::mentions(expr, sequence));
        let (used, others): (Vec<_>, Vec<_>) = self.sequences().partition(|it| self.varies(it) || is_in(&code, it));
        used.into_iter().chain(others.into_iter().filter(|it| is_in(&self.function.goals, it))).collect()
    }

    /// What rounds add to a place or take from it.
    pub(super) fn increments(&self, place: &Expr) -> Vec<Expr> {
        let increment = |(target, value): &(Expr, Expr)| {
            let value = self.inlined(value);
            let is_a_sum = matches!(value.kind, ExprKind::Binary(BinaryOp::Arith(ArithOp::Add | ArithOp::Sub), ..));
            let step = super::linear::difference(&value, place);
            (target.kind == place.kind && is_a_sum && !build::mentions(&step, place)).then_some(step)
        };
        self.outline.stores.iter().filter_map(increment).collect()
    }
}

impl Column {
    pub(super) fn is_constant(&self) -> bool {
        self.values.iter().all(|value| *value == self.values[0])
    }
}
