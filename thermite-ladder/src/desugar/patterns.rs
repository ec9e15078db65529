//! A `match` on variants stays one. Any other becomes tests on the value, and guarded paths into it.
//!
//! Each path stands behind the tests that make it defined. The last arm goes untested only if the arms are total even
//! on values outside their type.

use super::{Arm, Desugarer, Form, Op, Spec};
use crate::ir::{self, CompareOp, Definitions, Expr, LocalId, LogicOp, NodeId, Pat, PatKind, Ty};

pub(crate) type Bindings = Vec<(LocalId, Spec)>;

impl Spec {
    /// A field of a value that is known to be this variant.
    pub(crate) fn field(self, variant: u32, field: u32, definitions: &Definitions) -> Spec {
        let ty = definitions.field(&self.ty, variant, field);
        let op = if has_variants(&self.ty) { Op::Payload(variant, field) } else { Op::Field(field) };
        self.apply(op, &ty, [])
    }

    pub(crate) fn fields(&self, variant: u32, definitions: &Definitions) -> Vec<Spec> {
        let count = definitions.variants(&self.ty)[variant as usize].len() as u32;
        (0..count).map(|field| self.clone().field(variant, field, definitions)).collect()
    }
}

impl Desugarer<'_> {
    pub(crate) fn part(&self, value: Spec, variant: u32, field: u32) -> Spec {
        value.field(variant, field, self.definitions)
    }

    pub(crate) fn parts(&self, value: &Spec, variant: u32) -> Vec<Spec> {
        value.fields(variant, self.definitions)
    }

    fn unspecified(&mut self, node: NodeId, ty: &Ty, value: &Spec) -> Spec {
        self.unspecified += 1;
        Spec::new(node, ty, Form::Op(Op::Unspecified(self.unspecified), vec![value.clone()]))
    }

    /// What a `let` in a spec binds, for use anywhere.
    pub(crate) fn bindings(&mut self, pat: &Pat, value: &Spec) -> Bindings {
        let (matches, mut bindings) = self.matcher(pat, value);
        for (_, part) in bindings.iter_mut().filter(|_| !pat.is_total_in_spec()) {
            *part = matches.clone().select(part.clone(), self.unspecified(value.node, &part.ty, value));
        }
        bindings
    }

    pub(super) fn bind(&mut self, pat: &Pat, value: Spec, body: Spec) -> Spec {
        if let PatKind::Bind(local) = pat.kind {
            return value.bind(local, body);
        }
        self.share([value], |this, [value]| bound(this.bindings(pat, &value), body))
    }

    pub(super) fn select_arm(&mut self, expr: &Expr, subject: &Expr, arms: &[ir::Arm]) -> Spec {
        let subject = self.spec(subject);
        if let Some(heads) = arms.iter().map(plain_head).collect::<Option<Vec<_>>>()
            && has_variants(&subject.ty)
        {
            let arm = |((variant, bindings), arm): (_, &ir::Arm)| Arm { variant, bindings, body: self.spec(&arm.body) };
            let arms = heads.into_iter().zip(arms).map(arm).collect();
            return Spec::new(expr.id, &expr.ty, Form::Match(subject.into(), arms));
        }
        let last = arms.iter().rposition(|arm| arm.guard.is_none()).expect("a match is exhaustive");
        self.share([subject], |this, [subject]| {
            // Of arms that are total, the last without a guard needs no test.
            let (tested, otherwise) = if ir::are_total_in_spec(arms) {
                (&arms[..last], bound(this.matcher(&arms[last].pat, &subject).1, this.spec(&arms[last].body)))
            } else if expr.ty.is_unit() {
                (arms, Spec::unit(expr.id))
            } else {
                (arms, this.unspecified(subject.node, &expr.ty, &subject))
            };
            tested.iter().rfold(otherwise, |otherwise, arm| {
                let (test, bindings) = this.matcher(&arm.pat, &subject);
                let guard = arm.guard.as_ref().map(|guard| bound(bindings.clone(), this.spec(guard)));
                guard.into_iter().fold(test, Spec::and).select(bound(bindings, this.spec(&arm.body)), otherwise)
            })
        })
    }

    /// Whether the value matches, and what is bound, for use only where it does. The value is copied, so keep it small.
    pub(crate) fn matcher(&mut self, pat: &Pat, value: &Spec) -> (Spec, Bindings) {
        let always = Spec::bool(value.node, true);
        let (test, parts) = match &pat.kind {
            PatKind::Wild => (always, Vec::new()),
            PatKind::Bind(local) => return (always, vec![(*local, value.clone())]),
            PatKind::Value(wanted) => {
                let wanted = Spec::constant(pat.id, &pat.ty, wanted);
                (self.reduced(value.clone()).compare(CompareOp::Eq, self.reduced(wanted)), Vec::new())
            }
            PatKind::Construct { variant, fields } => {
                let fields = fields.iter().map(|(field, pat)| (pat, self.part(value.clone(), *variant, *field)));
                (if has_variants(&value.ty) { value.clone().is(*variant) } else { always }, fields.collect())
            }
            PatKind::Slice { prefix, rest, suffix } => self.elements(value, prefix, rest.as_deref(), suffix),
            PatKind::Or(choices) => return self.first_choice(choices, value),
        };
        parts.into_iter().fold((test, Vec::new()), |(test, mut bindings), (pat, part)| {
            let (further, more) = self.matcher(pat, &part);
            bindings.extend(more);
            (test.and(further), bindings)
        })
    }

    /// Each name is bound as the first alternative that matches has it. Halving keeps a long list shallow.
    fn first_choice(&mut self, choices: &[Pat], value: &Spec) -> (Spec, Bindings) {
        if let [only] = choices {
            return self.matcher(only, value);
        }
        let (front, back) = choices.split_at(choices.len() / 2);
        let ((test, bindings), (later_test, mut later)) =
            (self.first_choice(front, value), self.first_choice(back, value));
        let choose = |(local, path): (LocalId, Spec)| {
            let at = later.iter().position(|(it, _)| *it == local).expect("alternatives bind the same names");
            (local, test.clone().select(path, later.swap_remove(at).1))
        };
        let bindings = bindings.into_iter().map(choose).collect();
        (test.logic(LogicOp::Or, later_test), bindings)
    }

    fn elements<'p>(
        &mut self,
        value: &Spec,
        prefix: &'p [Pat],
        rest: Option<&'p Pat>,
        suffix: &'p [Pat],
    ) -> (Spec, Vec<(&'p Pat, Spec)>) {
        let from_end = |value: &Spec, count: usize| value.clone().len().offset(-(count as i64));
        let front = prefix.iter().enumerate().map(|(at, pat)| (pat, value.clone().at(Op::Element, value.int(at))));
        // The path is named, or else each level of nesting would double it.
        let back = suffix.iter().enumerate().map(|(at, pat)| {
            let element = |value: Spec| value.clone().at(Op::Element, from_end(&value, suffix.len() - at));
            (pat, self.share([value.clone()], |_, [value]| element(value)))
        });
        let middle = value.clone().then(Op::Window, [value.int(prefix.len()), from_end(value, suffix.len())]);
        let op = if rest.is_some() { CompareOp::Ge } else { CompareOp::Eq };
        let parts = front.chain(back).chain(rest.map(|rest| (rest, middle))).collect();
        (value.clone().len().compare_with(op, prefix.len() + suffix.len()), parts)
    }
}

fn has_variants(ty: &Ty) -> bool {
    matches!(ty, Ty::Enum(..) | Ty::Option(_) | Ty::Result(..))
}

/// The values are paths into what is evaluated already, so one that is not used can go.
fn bound(bindings: Bindings, body: Spec) -> Spec {
    bindings.into_iter().rfold(body, |body, (local, value)| {
        if body.any(&|part| part.form == Form::Local(local)) { value.bind(local, body) } else { body }
    })
}

type Head = (Option<u32>, Vec<(u32, LocalId)>);

/// Of an arm that does no more than name a variant and its fields.
fn plain_head(arm: &ir::Arm) -> Option<Head> {
    match &arm.pat.kind {
        _ if arm.guard.is_some() => None,
        PatKind::Wild => Some((None, Vec::new())),
        PatKind::Construct { variant, fields } => {
            let named = fields.iter().filter(|(_, pat)| pat.kind != PatKind::Wild);
            let bindings =
                named.map(|(at, pat)| if let PatKind::Bind(local) = pat.kind { Some((*at, local)) } else { None });
            Some((Some(*variant), bindings.collect::<Option<_>>()?))
        }
        PatKind::Bind(_) | PatKind::Value(_) | PatKind::Slice { .. } | PatKind::Or(_) => None,
    }
}
