//! A `match` on variants stays one. Any other becomes tests on the value, and paths into it.

use super::{Arm, Form, Lowering, Op, Spec};
use crate::ir::{self, ArithOp, CompareOp, Expr, LocalId, LogicOp, Pat, PatKind, Ty};

type Bindings = Vec<(LocalId, Spec)>;

impl Lowering<'_> {
    /// A field of a value that is known to be this variant.
    pub(super) fn part(&self, value: &Spec, variant: u32, field: u32) -> Spec {
        let ty = &self.definitions.variants(&value.ty)[variant as usize][field as usize];
        let op = if has_variants(&value.ty) { Op::Payload(variant, field) } else { Op::Field(field) };
        value.clone().apply(op, ty, [])
    }

    pub(super) fn bind(&mut self, pat: &Pat, value: Spec, body: Spec) -> Spec {
        if let PatKind::Bind(local) = pat.kind {
            return value.bind(local, body);
        }
        self.share(value, |this, value| {
            let (matches, mut bindings) = this.matcher(pat, &value);
            for (local, part) in bindings.iter_mut().filter(|_| !pat.is_total_in_spec()) {
                let unbound = value.clone().apply(Op::Unspecified(pat.id, local.0), &part.ty, []);
                *part = matches.clone().select(part.clone(), unbound);
            }
            bound(bindings, body)
        })
    }

    pub(super) fn select_arm(&mut self, here: &Spec, subject: &Expr, arms: &[ir::Arm]) -> Spec {
        let subject = self.spec(subject);
        if let Some(heads) = arms.iter().map(plain_head).collect::<Option<Vec<_>>>()
            && (has_variants(&subject.ty) || arms.is_empty())
        {
            let arm = |((variant, bindings), arm): (_, &ir::Arm)| Arm { variant, bindings, body: self.spec(&arm.body) };
            return here.beside(&here.ty, Form::Match(subject.into(), heads.into_iter().zip(arms).map(arm).collect()));
        }
        let last = arms.iter().rposition(|arm| arm.guard.is_none()).expect("a match is exhaustive");
        let chain = self.share(subject, |this, subject| {
            // Of arms that are total, the last without a guard needs no test.
            let (tested, otherwise) = if ir::are_total_in_spec(arms) {
                (&arms[..last], bound(this.matcher(&arms[last].pat, &subject).1, this.spec(&arms[last].body)))
            } else if here.ty.is_unit() {
                (arms, here.beside(&here.ty, Form::Construct(0, Vec::new())))
            } else {
                (arms, subject.clone().apply(Op::Unspecified(here.node, 0), &here.ty, []))
            };
            tested.iter().rev().fold(otherwise, |otherwise, arm| {
                let (test, bindings) = this.matcher(&arm.pat, &subject);
                let guard = arm.guard.as_ref().map(|guard| bound(bindings.clone(), this.spec(guard)));
                guard.into_iter().fold(test, Spec::and).select(bound(bindings, this.spec(&arm.body)), otherwise)
            })
        });
        Spec { ty: here.ty.clone(), ..chain }
    }

    /// Whether the value matches, and what is then bound.
    fn matcher(&mut self, pat: &Pat, value: &Spec) -> (Spec, Bindings) {
        let (test, parts) = match &pat.kind {
            PatKind::Wild => (value.truth(true), Vec::new()),
            PatKind::Bind(local) => return (value.truth(true), vec![(*local, value.clone())]),
            PatKind::Value(wanted) => {
                let wanted = self.constant(value, wanted, &pat.ty);
                (self.reduced(value.clone()).compare(CompareOp::Eq, self.reduced(wanted)), Vec::new())
            }
            PatKind::Construct { variant, fields } => {
                let test = has_variants(&value.ty).then(|| value.clone().apply(Op::Is(*variant), &Ty::Bool, []));
                let fields = fields.iter().map(|(field, pat)| (pat, self.part(value, *variant, *field)));
                (test.unwrap_or_else(|| value.truth(true)), fields.collect())
            }
            PatKind::Slice { prefix, rest, suffix } => elements(value, prefix, rest.as_deref(), suffix),
            PatKind::Or(choices) => return self.first_choice(choices, value),
        };
        parts.into_iter().fold((test, Vec::new()), |(test, mut bindings), (pat, part)| {
            let (further, more) = self.matcher(pat, &part);
            bindings.extend(more);
            (test.and(further), bindings)
        })
    }

    /// Each name is bound as the first alternative that matches has it.
    fn first_choice(&mut self, choices: &[Pat], value: &Spec) -> (Spec, Bindings) {
        let matchers = choices.iter().map(|choice| self.matcher(choice, value));
        let either = |(test, bindings): (Spec, Bindings), (later_test, later): (Spec, Bindings)| {
            let choose = |(local, path): (LocalId, Spec)| {
                let (_, other) = later.iter().find(|(it, _)| *it == local).expect("alternatives bind the same names");
                (local, test.clone().select(path, other.clone()))
            };
            let bindings = bindings.into_iter().map(choose).collect();
            (test.logic(LogicOp::Or, later_test), bindings)
        };
        matchers.reduce(either).expect("there is an alternative")
    }
}

fn elements<'p>(
    value: &Spec,
    prefix: &'p [Pat],
    rest: Option<&'p Pat>,
    suffix: &'p [Pat],
) -> (Spec, Vec<(&'p Pat, Spec)>) {
    let length = value.clone().len();
    let from_end =
        |count: usize| if count == 0 { length.clone() } else { length.clone().arith(ArithOp::Sub, value.int(count)) };
    let front = prefix.iter().enumerate().map(|(at, pat)| (pat, value.clone().at(value.int(at))));
    let back = suffix.iter().enumerate().map(|(at, pat)| (pat, value.clone().at(from_end(suffix.len() - at))));
    let middle = value.clone().apply(Op::Slice, &value.ty, [value.int(prefix.len()), from_end(suffix.len())]);
    let op = if rest.is_some() { CompareOp::Ge } else { CompareOp::Eq };
    let parts = front.chain(back).chain(rest.map(|rest| (rest, middle))).collect();
    (length.compare(op, value.int(prefix.len() + suffix.len())), parts)
}

fn has_variants(ty: &Ty) -> bool {
    matches!(ty, Ty::Enum(_) | Ty::Option(_) | Ty::Result(..))
}

fn bound(bindings: Bindings, body: Spec) -> Spec {
    bindings.into_iter().rev().fold(body, |body, (local, value)| {
        let is_used = body.any(&|part| matches!(part.form, Form::Local(it) if it == local));
        if is_used { value.bind(local, body) } else { body }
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
