//! Patterns: the condition under which one matches, and what it binds there.

use super::{Encoder, Unspecified};
use crate::{
    ir::{IntTy, Pat, PatKind, Ty},
    term::Term,
};

impl Encoder<'_> {
    /// The bindings are for use only where the returned condition holds.
    pub(crate) fn pattern(
        &mut self,
        values: &mut [Option<Term>],
        width: Option<IntTy>,
        pat: &Pat,
        value: Term,
    ) -> Term {
        match &pat.kind {
            PatKind::Wild => Term::TRUE,
            PatKind::Bind(local) => {
                values[local.index()] = Some(value);
                Term::TRUE
            }
            PatKind::Value(wanted) => {
                let wanted = self.value(wanted, &pat.ty);
                let (wanted, value) = (self.reduce(wanted, &pat.ty, width), self.reduce(value, &pat.ty, width));
                self.terms.equal(value, wanted)
            }
            PatKind::Construct { variant, fields } => {
                let mut conditions = vec![self.terms.is(value, *variant)];
                for (position, field) in fields {
                    let part = self.terms.select(value, *variant, *position);
                    conditions.push(self.pattern(values, width, field, part));
                }
                self.terms.all(conditions)
            }
            PatKind::Slice { prefix, rest, suffix } => {
                let (length, named) = (self.terms.len(value), self.terms.int(prefix.len() + suffix.len()));
                let is_long_enough =
                    if rest.is_some() { self.terms.le(named, length) } else { self.terms.identical(named, length) };
                let (start, end) = (self.terms.int(prefix.len()), self.terms.offset(length, -(suffix.len() as i64)));
                let front = prefix.iter().enumerate().map(|(offset, part)| (Term::ZERO, offset, part));
                // A `let` in a spec takes an array apart without looking at its length.
                let is_array = matches!(pat.ty.peeled(), Ty::Array(..));
                let mut conditions = vec![is_long_enough];
                for (from, offset, part) in
                    front.chain(suffix.iter().enumerate().map(|(offset, part)| (end, offset, part)))
                {
                    let index = self.terms.offset(from, offset);
                    let element =
                        if is_array { self.terms.read(value, index) } else { self.terms.element(value, index) };
                    conditions.push(self.pattern(values, width, part, element));
                }
                if let Some(rest) = rest {
                    let mut middle = self.terms.window(value, start, end);
                    if is_array {
                        middle = self.partial(is_long_enough, middle, Unspecified::Slice, &[value, start, end]);
                    }
                    self.pattern(values, width, rest, middle);
                }
                self.terms.all(conditions)
            }
            PatKind::Or(alternatives) => self.alternatives(values, width, alternatives, value),
        }
    }

    /// The first alternative that matches gives the bindings.
    fn alternatives(&mut self, values: &mut [Option<Term>], width: Option<IntTy>, all: &[Pat], value: Term) -> Term {
        let mut bound = Vec::new();
        all[0].walk(&mut |part| {
            bound.extend(if let PatKind::Bind(local) = part.kind { Some(local.index()) } else { None })
        });
        let mut conditions = Vec::new();
        let mut later: Vec<Option<Term>> = vec![None; bound.len()];
        for alternative in all.iter().rev() {
            let matches = self.pattern(values, width, alternative, value);
            for (&local, later) in bound.iter().zip(&mut later) {
                let here = values[local].expect("alternatives bind the same locals");
                *later = Some(later.map_or(here, |later| self.terms.ite(matches, here, later)));
                values[local] = *later;
            }
            conditions.push(matches);
        }
        self.terms.any(conditions.into_iter().rev())
    }
}
