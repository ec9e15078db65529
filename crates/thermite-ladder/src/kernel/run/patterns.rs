//! Patterns: the condition under which one matches, and what it binds there.

use super::Run;
use crate::{
    ir::{Pat, PatKind, Ty},
    kernel::{logic::Node, shapes::Shape},
};

impl Run<'_> {
    /// The bindings are for use only where the returned condition holds.
    pub(super) fn pattern(&mut self, pat: &Pat, value: &Shape) -> Node {
        match &pat.kind {
            PatKind::Wild => Node::TRUE,
            PatKind::Bind(local) => {
                self.state.values[local.index()] = Some(value.clone());
                Node::TRUE
            }
            PatKind::Value(wanted) => {
                let (wanted, width) = (self.shapes.constant(wanted, &pat.ty), self.frame.tag.map(|tag| tag.width));
                let [value, wanted] = [value, &wanted].map(|side| self.shapes.reduce(side, &pat.ty, width));
                self.shapes.equal(&value, &wanted)
            }
            PatKind::Construct { variant, fields } => {
                let data = self.shapes.data(value);
                let Some(parts) = &data.variants[*variant as usize] else { return Node::FALSE };
                let mut conditions = vec![self.shapes.is(&data, *variant)];
                conditions
                    .extend(fields.iter().map(|(position, field)| self.pattern(field, &parts[*position as usize])));
                self.shapes.logic.all(conditions)
            }
            PatKind::Slice { prefix, rest, suffix } => self.slice_pattern(pat, prefix, rest.as_deref(), suffix, value),
            PatKind::Or(alternatives) => self.alternatives(alternatives, value),
        }
    }

    fn slice_pattern(&mut self, pat: &Pat, prefix: &[Pat], rest: Option<&Pat>, suffix: &[Pat], value: &Shape) -> Node {
        let (seq, logic) = (value.seq(), &mut self.shapes.logic);
        let [start, behind, named] = [prefix.len(), suffix.len(), prefix.len() + suffix.len()].map(|n| logic.int(n));
        let end = logic.sub(seq.length, behind);
        let is_long_enough = if rest.is_some() { logic.le(named, seq.length) } else { logic.eq(seq.length, named) };
        // A `let` in a spec takes an array apart without looking at its length.
        let is_unchecked = self.frame.in_spec && matches!(pat.ty.peeled(), Ty::Array(..));
        let mut conditions = vec![is_long_enough];
        for (from, parts) in [(Node::ZERO, prefix), (end, suffix)] {
            for (offset, part) in parts.iter().enumerate() {
                let offset = self.shapes.logic.int(offset);
                let index = self.shapes.logic.add(from, offset);
                let element = if is_unchecked {
                    self.index_in_spec(value, index, &part.ty)
                } else {
                    self.shapes.element(seq, index)
                };
                conditions.push(self.pattern(part, &element));
            }
        }
        if let Some(rest) = rest {
            let middle = if is_unchecked {
                self.cut_in_spec(value, start, end, &rest.ty)
            } else {
                self.shapes.window(seq, start, end)
            };
            self.pattern(rest, &middle);
        }
        self.shapes.logic.all(conditions)
    }

    /// The first alternative that matches gives the bindings.
    fn alternatives(&mut self, alternatives: &[Pat], value: &Shape) -> Node {
        let mut bound: Vec<(usize, Option<Shape>)> = Vec::new();
        alternatives[0].walk(&mut |part| {
            bound.extend(if let PatKind::Bind(local) = part.kind { Some((local.index(), None)) } else { None });
        });
        let mut conditions = Vec::new();
        for alternative in alternatives.iter().rev() {
            let matches = self.pattern(alternative, value);
            for (local, later) in bound.iter_mut().filter(|_| matches != Node::FALSE) {
                let here = self.state.values[*local].take().expect("alternatives bind the same locals");
                *later = Some(
                    later.as_ref().map_or_else(|| here.clone(), |later| self.shapes.choose(matches, &here, later)),
                );
            }
            conditions.push(matches);
        }
        bound.into_iter().for_each(|(local, value)| self.state.values[local] = value);
        self.shapes.logic.any(conditions.into_iter().rev())
    }
}
