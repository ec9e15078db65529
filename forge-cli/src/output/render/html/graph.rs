//! The call graph as SVG: callers to the left of their callees, and each fn in the colour of its level.

use std::collections::HashMap;

use maud::{Markup, html};
use thermite_db::{AuditedItem, Level};

const MAX_LABEL: usize = 28;
const CHARACTER: usize = 8;
const HEIGHT: usize = 26;
const ROW: usize = 38;
const GAP: usize = 56;
const MARGIN: usize = 12;

#[derive(Clone, Copy, Default)]
struct Frame {
    x: usize,
    y: usize,
    width: usize,
}

pub(super) fn picture(fns: &[&AuditedItem]) -> Markup {
    let positions: HashMap<&str, usize> =
        fns.iter().enumerate().map(|(position, item)| (item.item.as_str(), position)).collect();
    let callees: Vec<Vec<usize>> = fns
        .iter()
        .map(|item| item.calls.iter().filter_map(|callee| positions.get(callee.as_str()).copied()).collect())
        .collect();
    let labels: Vec<String> = fns.iter().map(|item| label(item)).collect();
    let frames = lay_out(&callees, &labels);
    let width = frames.iter().map(|frame| frame.x + frame.width).max().unwrap_or(0) + 2 * MARGIN;
    let height = frames.iter().map(|frame| frame.y).max().unwrap_or(0) + HEIGHT + MARGIN;
    let levels = Level::ALL.iter().rev().filter(|level| fns.iter().any(|item| item.level == **level));
    html! {
        p.legend { @for level in levels { span.(level) { span.level { (level) } (super::prose(level.meaning())) } } }
        div.picture { svg width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } role="img" aria-label="Which fn calls which" {
            defs { marker #arrow viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto" { path d="M0 0L8 4L0 8z" {} } }
            @for (caller, callees) in callees.iter().enumerate() { @for callee in callees {
                path.call d=(curve(frames[caller], frames[*callee])) marker-end="url(#arrow)" {}
            } }
            @for ((item, frame), label) in fns.iter().zip(&frames).zip(&labels) { a.(item.level) href={ "#item-" (item.item) } {
                title { (item.item) ": " (item.effects.join(", ")) }
                rect x=(frame.x) y=(frame.y) width=(frame.width) height=(HEIGHT) rx="5" {}
                text x=(frame.x + 8) y=(frame.y + 18) { (label) }
            } }
        } }
    }
}

/// The level is written too, for a reader who does not see the colour.
fn label(item: &AuditedItem) -> String {
    let name: String = item.item.chars().take(MAX_LABEL).collect();
    format!("{} {name}{}", item.level, if name.len() < item.item.len() { "~" } else { "" })
}

/// Callers before their callees, but for the calls that close a cycle.
fn call_order(callees: &[Vec<usize>]) -> Vec<usize> {
    let (mut seen, mut finished) = (vec![false; callees.len()], Vec::new());
    let mut pending: Vec<(usize, bool)> = (0..callees.len()).map(|node| (node, false)).collect();
    while let Some((node, is_done)) = pending.pop() {
        if is_done {
            finished.push(node);
        } else if !std::mem::replace(&mut seen[node], true) {
            pending.push((node, true));
            pending.extend(callees[node].iter().map(|callee| (*callee, false)));
        }
    }
    finished.reverse();
    finished
}

/// Each fn stands one column right of its furthest caller, and as near to its callers' height as there is room.
fn lay_out(callees: &[Vec<usize>], labels: &[String]) -> Vec<Frame> {
    let (mut depths, mut is_placed) = (vec![0; callees.len()], vec![false; callees.len()]);
    let mut columns: Vec<Vec<usize>> = Vec::new();
    for node in call_order(callees) {
        is_placed[node] = true;
        callees[node]
            .iter()
            .filter(|it| !is_placed[**it])
            .for_each(|callee| depths[*callee] = depths[*callee].max(depths[node] + 1));
        columns.resize(columns.len().max(depths[node] + 1), Vec::new());
        columns[depths[node]].push(node);
    }
    let (mut frames, mut pulls, mut x) = (vec![Frame::default(); callees.len()], vec![(0, 0); callees.len()], MARGIN);
    for mut column in columns {
        let wanted = |pulls: &[(usize, usize)], node: usize| pulls[node].0.checked_div(pulls[node].1).unwrap_or(0);
        column.sort_by_key(|node| (wanted(&pulls, *node), callees[*node].is_empty()));
        let (width, mut y) =
            (column.iter().map(|node| labels[*node].len()).max().unwrap_or(0) * CHARACTER + 14, MARGIN);
        for node in column {
            y = y.max(wanted(&pulls, node));
            frames[node] = Frame { x, y, width };
            callees[node].iter().for_each(|callee| pulls[*callee] = (pulls[*callee].0 + y, pulls[*callee].1 + 1));
            y += ROW;
        }
        x += width + GAP;
    }
    frames
}

/// A call that goes back arcs over the boxes, and one that skips a column dips under them, so that neither seems to
/// stop at one.
fn curve(from: Frame, to: Frame) -> String {
    let (x, y) = (from.x + from.width, from.y + HEIGHT / 2);
    if to.x <= from.x {
        let (end, top) = (to.x + to.width - 14, to.y as isize - 16);
        return format!("M{x} {y}C{} {y} {} {top} {end} {}", x + 24, end + 18, to.y);
    }
    let (end, level, half) = (to.x, to.y + HEIGHT / 2, GAP / 2);
    if end - x == GAP {
        return format!("M{x} {y}C{0} {y} {0} {level} {end} {level}", x + half);
    }
    let lane = to.y + (HEIGHT + ROW) / 2;
    let (start, stop) = (x + GAP, end - GAP);
    format!(
        "M{x} {y}C{0} {y} {0} {lane} {start} {lane}H{stop}C{1} {lane} {1} {level} {end} {level}",
        x + half,
        stop + half
    )
}
