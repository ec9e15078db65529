//! The arms of a `match`.

use super::{Printer, show, value};
use crate::ir::{Arm, Pat, PatKind};

impl Printer<'_> {
    pub(super) fn arms(&self, arms: &[Arm]) -> String {
        let arm = |Arm { pat, guard, body }: &Arm| {
            let guard = guard.as_ref().map_or_else(String::new, |guard| format!(" if {}", self.expr(guard)));
            format!("{}{guard} => {}", self.pattern(pat), self.expr(body))
        };
        arms.iter().map(arm).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn pattern(&self, pat: &Pat) -> String {
        let all = |pats: &[Pat]| pats.iter().map(|pat| self.pattern(pat)).collect::<Vec<_>>();
        match &pat.kind {
            PatKind::Wild => "_".to_owned(),
            PatKind::Bind(local) => self.name(*local).to_owned(),
            PatKind::Value(value) => show(value, pat.ty.peeled(), self.definitions),
            PatKind::Construct { variant, fields } => {
                let field = |position: u32| {
                    let named = fields.iter().find(|(at, _)| *at == position);
                    (position, named.map_or_else(|| "_".to_owned(), |(_, field)| self.pattern(field)))
                };
                let count = self.definitions.variants(&pat.ty)[*variant as usize].len() as u32;
                value::construct(&pat.ty, *variant, (0..count).map(field).collect(), None, self.definitions)
            }
            PatKind::Slice { prefix, rest, suffix } => {
                let rest = rest
                    .iter()
                    .map(
                        |rest| {
                            if rest.kind == PatKind::Wild { "..".into() } else { format!("..{}", self.pattern(rest)) }
                        },
                    )
                    .collect();
                format!("[{}]", [all(prefix), rest, all(suffix)].concat().join(", "))
            }
            PatKind::Or(alternatives) => all(alternatives).join(" | "),
        }
    }
}
