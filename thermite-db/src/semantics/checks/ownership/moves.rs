//! Use after move.

use std::{cmp::Reverse, collections::BinaryHeap};

use thermite_ladder::ir::Ty;

use super::{
    graph::{Access, Event, Graph, PointId, PointSet},
    place::Place,
};
use crate::semantics::{
    checks::Checker,
    lower::{Diagnostic, ErrorKind},
};

/// Reports the first use that each move spoils.
pub(super) fn check(checker: &Checker, graph: &Graph) -> Vec<Diagnostic> {
    let horizons = horizons(graph);
    let mut seen = PointSet::new(graph);
    let mut errors = Vec::new();
    for (point, _, moved) in graph.accesses().filter(|(_, access, _)| *access == Access::Move) {
        if let Some(spoilt) = first_use(graph, point, moved, horizons[moved.var.0], &mut seen) {
            errors.push(diagnose(checker, graph, point, moved, spoilt));
        }
    }
    errors
}

/// For each variable, the point past which its value is not looked at again.
fn horizons(graph: &Graph) -> Vec<PointId> {
    let mut spans: Vec<Option<(PointId, PointId)>> = vec![None; graph.vars.len()];
    for (point, _, place) in graph.accesses() {
        spans[place.var.0].get_or_insert((point, point)).1 = point;
    }
    let mut loops_around = vec![Vec::new(); graph.points.len()];
    for range in &graph.loops {
        loops_around[range.clone()].iter_mut().for_each(|loops| loops.push(range));
    }
    let horizon = |(declared, last): (PointId, PointId)| {
        loops_around[last].iter().filter(|range| declared < range.start).map(|range| range.end).fold(last, usize::max)
    };
    spans.into_iter().map(|span| span.map_or(0, horizon)).collect()
}

fn first_use<'g>(
    graph: &'g Graph,
    start: PointId,
    moved: &Place,
    horizon: PointId,
    seen: &mut PointSet,
) -> Option<(PointId, Access, &'g Place)> {
    seen.clear();
    let mut pending: BinaryHeap<_> = graph.points[start].successors.iter().copied().map(Reverse).collect();
    while let Some(Reverse(point)) = pending.pop() {
        if point > horizon || !seen.insert(point) {
            continue;
        }
        if let Event::Access(access, place) = &graph.points[point].event
            && place.overlaps(moved)
        {
            match access {
                Access::Write if place.contains(moved) => continue,
                Access::Mention if !moved.contains(place) => {}
                Access::Mention | Access::Read | Access::Borrow | Access::BorrowMut | Access::Move | Access::Write => {
                    return Some((point, *access, place));
                }
            }
        }
        pending.extend(graph.points[point].successors.iter().copied().map(Reverse));
    }
    None
}

fn diagnose(
    checker: &Checker,
    graph: &Graph,
    moved_at: PointId,
    moved: &Place,
    (used_at, access, used): (PointId, Access, &Place),
) -> Diagnostic {
    let (moved_name, used_name) = (graph.describe(moved), graph.describe(used));
    let verb = match access {
        Access::Mention | Access::Read | Access::Move => "used",
        Access::Borrow | Access::BorrowMut => "borrowed",
        Access::Write => "assigned",
    };
    let subject = if moved_name == used_name { "it" } else { &moved_name };
    let message = format!("{used_name} is {verb} after {subject} was moved");
    let when = if used_at <= moved_at { ", in an earlier round of the loop" } else { "" };
    let note = format!("moved here{when}: a value of type `{}` is not copied", moved.ty);
    let help = advice(checker, &moved.ty);
    let mut error = checker.error(ErrorKind::Ownership, graph.points[used_at].node, message, help);
    error.notes.push(checker.note(graph.points[moved_at].node, note));
    error
}

/// What to do instead of moving a value.
pub(super) fn advice(checker: &Checker, ty: &Ty) -> String {
    if checker.types.contents(ty).guarded {
        "borrow it with `&` instead of moving it; a sealed or opaque value cannot be cloned".to_owned()
    } else {
        "borrow it with `&` instead of moving it, or move a `.clone()`, which needs `fx alloc`".to_owned()
    }
}
