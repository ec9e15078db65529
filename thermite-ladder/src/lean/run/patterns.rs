//! Patterns: the condition under which one matches, and what it binds there.

use super::Run;
use crate::{
    ir::{Pat, PatKind},
    lean::{logic::Node, shapes::Shape},
};

impl Run<'_> {
    pub(super) fn bind(&mut self, pat: &Pat, value: &Shape) {
        let matches = self.pattern(pat, value);
        if !self.frame.in_spec || pat.is_total_in_spec() {
            return;
        }
        for local in pat.bindings().into_iter().map(|local| local.index()) {
            let (operation, ty) = (format!("let {pat:p} {local}"), &self.frame.locals[local].ty);
            let operands = std::slice::from_ref(value);
            self.state.values[local] = Some(match self.state.values[local].take() {
                Some(part) => self.where_defined(matches, part, &operation, ty, operands),
                None => self.shapes.unspecified(operation, ty, operands),
            });
        }
    }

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
            PatKind::Slice { prefix, rest, suffix } => self.slice_pattern(prefix, rest.as_deref(), suffix, value),
            PatKind::Or(alternatives) => self.alternatives(alternatives, value),
        }
    }

    fn slice_pattern(&mut self, prefix: &[Pat], rest: Option<&Pat>, suffix: &[Pat], value: &Shape) -> Node {
        let (seq, logic) = (value.seq(), &mut self.shapes.logic);
        let [start, behind, named] = [prefix.len(), suffix.len(), prefix.len() + suffix.len()].map(|n| logic.int(n));
        let end = logic.sub(seq.length, behind);
        let is_long_enough = if rest.is_some() { logic.le(named, seq.length) } else { logic.eq(seq.length, named) };
        let mut conditions = vec![is_long_enough];
        for (from, parts) in [(Node::ZERO, prefix), (end, suffix)] {
            for (offset, part) in parts.iter().enumerate() {
                let offset = self.shapes.logic.int(offset);
                let index = self.shapes.logic.add(from, offset);
                let element = self.shapes.element(seq, index);
                conditions.push(self.pattern(part, &element));
            }
        }
        if let Some(rest) = rest {
            let middle = self.shapes.window(seq, start, end);
            self.pattern(rest, &middle);
        }
        self.shapes.logic.all(conditions)
    }

    /// The first alternative that matches gives the bindings.
    fn alternatives(&mut self, alternatives: &[Pat], value: &Shape) -> Node {
        let mut bound: Vec<(usize, Option<Shape>)> =
            alternatives[0].bindings().into_iter().map(|local| (local.index(), None)).collect();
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
