//! Matching values against patterns.

use super::{Eval, Frame, Machine, Unspecified};
use crate::ir::{Pat, PatKind, Value};

impl<'a> Machine<'a> {
    /// Binds as it goes, so of several alternatives the first that matches has the last word.
    pub(super) fn matches(&mut self, frame: &mut Frame<'a>, pat: &'a Pat, value: &Value) -> Eval<'a, bool> {
        self.spend(1)?;
        match &pat.kind {
            PatKind::Wild => Ok(true),
            PatKind::Bind(local) => {
                frame.values[local.index()] = Some(Ok(value.clone()));
                Ok(true)
            }
            PatKind::Value(wanted) => {
                Ok(self.reduce(frame, wanted.clone(), &pat.ty) == self.reduce(frame, value.clone(), &pat.ty))
            }
            PatKind::Construct { variant, .. } if value.variant() != *variant => Ok(false),
            PatKind::Construct { fields, .. } => self
                .all_match(frame, fields.iter().map(|(position, field)| (field, &value.parts()[*position as usize]))),
            PatKind::Slice { prefix, rest, suffix } => {
                let elements = value.parts();
                let Some(spare) = elements.len().checked_sub(prefix.len() + suffix.len()) else { return Ok(false) };
                let (middle, back) = elements[prefix.len()..].split_at(spare);
                self.spend(spare as u64 / 8)?;
                let middle_matches = match rest {
                    Some(rest) => self.matches(frame, rest, &Value::seq(middle.to_vec()))?,
                    None => spare == 0,
                };
                Ok(middle_matches
                    && self.all_match(frame, prefix.iter().zip(elements).chain(suffix.iter().zip(back)))?)
            }
            PatKind::Or(alternatives) => {
                for alternative in alternatives {
                    if self.matches(frame, alternative, value)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    fn all_match<'v>(
        &mut self,
        frame: &mut Frame<'a>,
        pairs: impl Iterator<Item = (&'a Pat, &'v Value)>,
    ) -> Eval<'a, bool> {
        for (pat, value) in pairs {
            if !self.matches(frame, pat, value)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn poison(frame: &mut Frame<'a>, pat: &Pat, unspecified: Unspecified<'a>) {
        pat.bindings().into_iter().for_each(|local| frame.values[local.index()] = Some(Err(unspecified)));
    }
}
