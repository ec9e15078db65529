//! Patterns: the condition under which one matches, and what it binds there.

use super::{Address, Encoder, Unspecified};
use crate::{
    ir::{IntTy, LocalId, Pat, PatKind},
    verify::term::Term,
};

impl Encoder<'_> {
    /// A `let` in a spec. Its bindings may be used anywhere.
    pub(crate) fn bind_in_spec(&mut self, values: &mut [Option<Term>], width: Option<IntTy>, pat: &Pat, value: Term) {
        let matches = self.pattern(values, width, pat, value);
        if pat.is_total_in_spec() {
            return;
        }
        for local in pat.bindings() {
            let part = values[local.index()].expect("a pattern binds its locals");
            let unbound = Unspecified::Unbound(Address::of(pat), local);
            values[local.index()] = Some(self.partial(matches, part, unbound, &[value]));
        }
    }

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
                let (is_variant, parts) = self.terms.destructure(value, *variant);
                let mut conditions = vec![is_variant];
                for (position, field) in fields {
                    conditions.push(self.pattern(values, width, field, parts[*position as usize]));
                }
                self.terms.all(conditions)
            }
            PatKind::Slice { prefix, rest, suffix } => {
                let (length, named) = (self.terms.len(value), self.terms.int(prefix.len() + suffix.len()));
                let is_long_enough =
                    if rest.is_some() { self.terms.le(named, length) } else { self.terms.identical(named, length) };
                let (start, end) = (self.terms.int(prefix.len()), self.terms.offset(length, -(suffix.len() as i64)));
                let front = prefix.iter().enumerate().map(|(offset, part)| (Term::ZERO, offset, part));
                let mut conditions = vec![is_long_enough];
                for (from, offset, part) in
                    front.chain(suffix.iter().enumerate().map(|(offset, part)| (end, offset, part)))
                {
                    let index = self.terms.offset(from, offset);
                    let element = self.terms.element(value, index);
                    conditions.push(self.pattern(values, width, part, element));
                }
                if let Some(rest) = rest {
                    let middle = self.terms.window(value, start, end);
                    self.pattern(values, width, rest, middle);
                }
                self.terms.all(conditions)
            }
            PatKind::Or(alternatives) => self.alternatives(values, width, alternatives, value),
        }
    }

    /// The first alternative that matches gives the bindings.
    fn alternatives(&mut self, values: &mut [Option<Term>], width: Option<IntTy>, all: &[Pat], value: Term) -> Term {
        let bound: Vec<usize> = all[0].bindings().into_iter().map(LocalId::index).collect();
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
