//! A body as a control-flow graph of what it does to places.

use std::ops::Range;

use thermite_ladder::ir::{Name, NodeId};

use super::place::{Place, VarId};

/// An index into [`Graph::points`]. Points are in the order of evaluation: only a loop's edges lead back.
pub(super) type PointId = usize;

/// Holds only the code that can be reached.
#[derive(Default)]
pub(super) struct Graph {
    pub(super) vars: Vec<Var>,
    pub(super) points: Vec<Point>,
    pub(super) loans: Vec<Loan>,
    /// Whatever the first borrows, the second may borrow too. As in Rust, this holds throughout the body.
    pub(super) flows: Vec<(Region, Region)>,
    pub(super) loops: Vec<Range<PointId>>,
}

pub(super) struct Var {
    pub(super) name: Name,
    pub(super) kind: VarKind,
    /// How many scopes are open around it; none around what outlives the call.
    pub(super) depth: usize,
    /// How deeply references nest in it.
    pub(super) levels: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum VarKind {
    Immutable,
    Mutable,
    /// Passed by value or by shared reference.
    Parameter,
    MutParameter,
    Const,
    Temporary,
    /// What the caller gets.
    Result,
}

/// The references in a variable that lie behind `level` others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Region {
    pub(super) var: VarId,
    pub(super) level: u32,
}

pub(super) struct Point {
    pub(super) event: Event,
    pub(super) node: NodeId,
    pub(super) predecessors: Vec<PointId>,
    pub(super) successors: Vec<PointId>,
}

pub(super) enum Event {
    Access(Access, Place),
    /// Ends the variables of this depth and deeper.
    Leave(usize),
    Join,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// The place must exist, though parts of it may be gone: a scrutinee, before its patterns look at it.
    Mention,
    Read,
    Borrow,
    BorrowMut,
    Move,
    Write,
}

pub(super) struct Loan {
    pub(super) kind: LoanKind,
    pub(super) place: Place,
    pub(super) node: NodeId,
    pub(super) start: PointId,
    pub(super) holder: VarId,
}

/// All but `Exclusive` still let the place be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LoanKind {
    Shared,
    Exclusive,
    /// An implied `&mut`, while the later arguments are evaluated.
    Reserved,
    /// A sequence, while its index is evaluated.
    Indexed,
    /// The left operand of a comparison, while the right one is evaluated.
    Compared,
    /// What a `match` looks at, while a guard is evaluated.
    Matched,
}

impl Graph {
    pub(super) fn var(&self, var: VarId) -> &Var {
        &self.vars[var.0]
    }

    pub(super) fn describe(&self, place: &Place) -> String {
        let var = self.var(place.var);
        if var.name.is_empty() { "a temporary value".to_owned() } else { format!("`{}`", place.spell(&var.name)) }
    }

    pub(super) fn accesses(&self) -> impl Iterator<Item = (PointId, Access, &Place)> {
        self.points.iter().enumerate().filter_map(|(id, point)| match &point.event {
            Event::Access(access, place) => Some((id, *access, place)),
            Event::Leave(_) | Event::Join => None,
        })
    }
}

/// A set of points that is emptied in constant time, so that many short walks cost no more than their lengths.
pub(super) struct PointSet {
    stamps: Vec<u32>,
    current: u32,
}

impl PointSet {
    pub(super) fn new(graph: &Graph) -> PointSet {
        PointSet { stamps: vec![0; graph.points.len()], current: 1 }
    }

    pub(super) fn clear(&mut self) {
        self.current += 1;
    }

    /// Whether the point is new.
    pub(super) fn insert(&mut self, point: PointId) -> bool {
        std::mem::replace(&mut self.stamps[point], self.current) != self.current
    }

    pub(super) fn contains(&self, point: PointId) -> bool {
        self.stamps[point] == self.current
    }
}
