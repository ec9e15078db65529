//! Events, and the markers that let a rule decide a node's kind, or its parent, after parsing it.

use rowan::TextRange;

use super::Parser;
use crate::SyntaxKind;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Event {
    /// `parent` is the index of a later `Start` whose node wraps this one, as `a + b` wraps `a`.
    Start {
        kind: SyntaxKind,
        parent: Option<usize>,
    },
    Finish,
    Token {
        kind: SyntaxKind,
        range: TextRange,
    },
    /// The place of a marker that is not complete.
    Placeholder,
}

#[must_use = "a marker must be completed or abandoned"]
pub(crate) struct Marker(usize);

#[derive(Clone, Copy)]
pub(crate) struct CompletedMarker {
    start: usize,
    pub(crate) kind: SyntaxKind,
}

impl Parser<'_> {
    pub(crate) fn start(&mut self) -> Marker {
        self.events.push(Event::Placeholder);
        Marker(self.events.len() - 1)
    }

    /// Makes a node of whatever `rule` consumes.
    pub(crate) fn node(&mut self, kind: SyntaxKind, rule: impl FnOnce(&mut Self)) -> CompletedMarker {
        let marker = self.start();
        rule(self);
        marker.complete(self, kind)
    }
}

impl Marker {
    pub(crate) fn complete(self, p: &mut Parser<'_>, kind: SyntaxKind) -> CompletedMarker {
        p.events[self.0] = Event::Start { kind, parent: None };
        p.events.push(Event::Finish);
        CompletedMarker { start: self.0, kind }
    }

    /// Leaves what was parsed since the start to the enclosing node.
    pub(crate) fn abandon(self) {}
}

impl CompletedMarker {
    /// Starts a node whose first child is this one.
    pub(crate) fn precede(self, p: &mut Parser<'_>) -> Marker {
        let marker = p.start();
        if let Event::Start { parent, .. } = &mut p.events[self.start] {
            *parent = Some(marker.0);
        }
        marker
    }
}
