//! Accesses under a live borrow.
//!
//! A loan lasts from where it is made for as long as some variable that may hold it is still going to be used.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    graph::{Access, Event, Graph, Loan, LoanKind, PointId, PointSet, Region, VarKind},
    place::{Place, VarId},
};
use crate::semantics::{
    checks::Checker,
    lower::{Diagnostic, ErrorKind},
};

/// Reports the first access that conflicts with each loan.
pub(super) fn check(checker: &Checker, graph: &Graph) -> Vec<Diagnostic> {
    let live_points = live_points(graph);
    let mut flows: FxHashMap<Region, Vec<Region>> = FxHashMap::default();
    graph.flows.iter().for_each(|(from, to)| flows.entry(*from).or_default().push(*to));
    let (mut live, mut seen) = (PointSet::new(graph), PointSet::new(graph));
    let mut errors = Vec::new();
    for loan in &graph.loans {
        let holders = holders(&flows, loan);
        let is_returned = holders.iter().any(|holder| graph.var(*holder).kind == VarKind::Result);
        live.clear();
        for point in holders.iter().flat_map(|holder| &live_points[holder.0]) {
            live.insert(*point);
        }
        let lasts = |point: PointId| is_returned || live.contains(point);
        let conflicts = |point: PointId| conflicts(graph, loan, &graph.points[point].event);
        if let Some(conflict) = first_after(graph, loan.start, &mut seen, lasts, conflicts) {
            let uses_holder =
                |point: PointId| used_var(&graph.points[point].event).is_some_and(|it| holders.contains(&it));
            let later_use = first_after(graph, conflict, &mut seen, lasts, uses_holder);
            errors.push(diagnose(checker, graph, &Conflict { loan, at: conflict, later_use, is_returned }));
        }
    }
    errors
}

/// The variable whose present value an event needs.
fn used_var(event: &Event) -> Option<VarId> {
    match event {
        Event::Access(Access::Write, place) if place.steps.is_empty() => None,
        Event::Access(_, place) => Some(place.var),
        Event::Leave(_) | Event::Join => None,
    }
}

/// For each variable that holds references, the points on entering which its value is still needed.
fn live_points(graph: &Graph) -> Vec<Vec<PointId>> {
    let mut uses = vec![Vec::new(); graph.vars.len()];
    for (id, point) in graph.points.iter().enumerate() {
        if let Some(var) = used_var(&point.event).filter(|var| graph.var(*var).levels > 0) {
            uses[var.0].push(id);
        }
    }
    let mut seen = PointSet::new(graph);
    let live_before = |(var, mut pending): (usize, Vec<PointId>)| {
        seen.clear();
        let mut live = Vec::new();
        while let Some(id) = pending.pop() {
            let point = &graph.points[id];
            let is_set_here = matches!(&point.event, Event::Access(Access::Write, place) if place.var.0 == var && place.steps.is_empty());
            if !is_set_here && seen.insert(id) {
                live.push(id);
                pending.extend(&point.predecessors);
            }
        }
        live
    };
    uses.into_iter().enumerate().map(live_before).collect()
}

fn holders(flows: &FxHashMap<Region, Vec<Region>>, loan: &Loan) -> FxHashSet<VarId> {
    let mut reached = FxHashSet::default();
    let mut pending = vec![Region { var: loan.holder, level: 0 }];
    while let Some(region) = pending.pop() {
        if reached.insert(region) {
            pending.extend(flows.get(&region).into_iter().flatten());
        }
    }
    reached.into_iter().map(|region| region.var).collect()
}

/// The earliest wanted point that control can reach from `start` while staying `within` some points.
fn first_after(
    graph: &Graph,
    start: PointId,
    seen: &mut PointSet,
    within: impl Fn(PointId) -> bool,
    is_wanted: impl Fn(PointId) -> bool,
) -> Option<PointId> {
    seen.clear();
    let mut pending: BinaryHeap<_> = graph.points[start].successors.iter().copied().map(Reverse).collect();
    while let Some(Reverse(point)) = pending.pop() {
        if within(point) && seen.insert(point) {
            if is_wanted(point) {
                return Some(point);
            }
            pending.extend(graph.points[point].successors.iter().copied().map(Reverse));
        }
    }
    None
}

fn conflicts(graph: &Graph, loan: &Loan, event: &Event) -> bool {
    match event {
        Event::Access(Access::Mention, _) | Event::Join => false,
        Event::Access(Access::Read | Access::Borrow, place) => {
            loan.kind == LoanKind::Exclusive && place.overlaps(&loan.place)
        }
        Event::Access(Access::BorrowMut | Access::Move | Access::Write, place) => place.overlaps(&loan.place),
        Event::Leave(depth) => graph.var(loan.place.var).depth >= *depth,
    }
}

struct Conflict<'a> {
    loan: &'a Loan,
    at: PointId,
    later_use: Option<PointId>,
    is_returned: bool,
}

fn diagnose(checker: &Checker, graph: &Graph, conflict: &Conflict) -> Diagnostic {
    let Conflict { loan, at, later_use, is_returned } = *conflict;
    let point = &graph.points[at];
    let mut error = if let Event::Access(access, place) = &point.event {
        let (message, help) = explain_access(graph, loan, *access, place);
        let mut error = checker.error(ErrorKind::Ownership, point.node, message, help.to_owned());
        error.notes.push(checker.note(loan.node, format!("{} is borrowed here", graph.describe(&loan.place))));
        error
    } else {
        let (message, help) = explain_escape(graph, loan, is_returned);
        checker.error(ErrorKind::Ownership, loan.node, message, help.to_owned())
    };
    if is_returned && matches!(point.event, Event::Access(..)) {
        error.notes.push(checker.note(loan.node, "the borrow may be returned, so it lasts to the end".to_owned()));
    } else if let Some(used) = later_use.filter(|_| matches!(loan.kind, LoanKind::Shared | LoanKind::Exclusive))
        && !is_returned
    {
        error.notes.push(checker.note(graph.points[used].node, "the borrow is still in use here".to_owned()));
    }
    error
}

fn explain_access(graph: &Graph, loan: &Loan, access: Access, place: &Place) -> (String, &'static str) {
    let (accessed, lent) = (graph.describe(place), graph.describe(&loan.place));
    let action = match access {
        Access::Mention | Access::Read => format!("read {accessed}"),
        Access::Borrow => format!("borrow {accessed}"),
        Access::BorrowMut => format!("borrow {accessed} as `&mut`"),
        Access::Move => format!("move {accessed}"),
        Access::Write => format!("assign to {accessed}"),
    };
    let (state, help) = match loan.kind {
        LoanKind::Shared => {
            ("borrowed", "finish with the borrow first, or keep a copy of the value instead of a borrow")
        }
        LoanKind::Exclusive if access == Access::BorrowMut && place.is_indexed() => (
            "already borrowed as `&mut`",
            "two elements of one sequence may be the same: pass the sequence and both indices, or use `swap`",
        ),
        LoanKind::Exclusive if access == Access::BorrowMut => {
            ("already borrowed as `&mut`", "`&mut` borrows must not overlap: pass separate variables or fields")
        }
        LoanKind::Exclusive => ("borrowed as `&mut`", "take what you need into a `let` before the `&mut` borrow"),
        LoanKind::Reserved => ("about to be changed by the call", "compute this argument in a `let` before the call"),
        LoanKind::Indexed => ("being indexed", "compute the index in a `let` first"),
        LoanKind::Compared => ("being compared", "compute the right operand in a `let` first"),
        LoanKind::Matched => ("being matched", "a guard cannot change what its `match` looks at: do it in the arm"),
    };
    let subject = if accessed == lent { "it" } else { &lent };
    (format!("cannot {action} while {subject} is {state}"), help)
}

fn explain_escape(graph: &Graph, loan: &Loan, is_returned: bool) -> (String, &'static str) {
    let lent = graph.describe(&loan.place);
    if is_returned {
        let help = "return the value itself, or borrow from a reference parameter";
        (format!("cannot return a reference to {lent}, which ends with this function"), help)
    } else if graph.var(loan.place.var).kind == VarKind::Temporary {
        (format!("{lent} ends while it is still borrowed"), "give the value a name with `let` first")
    } else {
        (
            format!("{lent} ends with its block while it is still borrowed"),
            "declare it before the block, or move it out",
        )
    }
}
