//! What a failure says.

use crate::{
    interp::{Blame, Descent, Excerpt, Observed, Turn, Violation},
    ir::{
        ArithOp, BinaryOp, Definitions, Expr, ExprKind, IntTy, Name, NodeId, Obligation, ObligationKind, Ty, Unit,
        Value,
        builtin::{Builtin, PRELUDE_PREFIX},
        generics::item_of,
    },
    print::{self, Printer, show},
};

/// Longer text is cut; the source line and the witness have the whole.
const MAX_QUOTE: usize = 110;
/// Only the last of the branches that a run took are shown.
const MAX_TURNS: usize = 3;
/// Likewise of the values that it had.
const MAX_OBSERVED: usize = 40;

/// An obligation, with the code around it.
pub(super) struct Site<'a> {
    pub(super) unit: &'a Unit,
    pub(super) definitions: &'a Definitions,
    pub(super) printer: Printer<'a>,
    pub(super) obligation: Obligation,
    /// The expression at the site, or the place of an assignment there.
    pub(super) expr: Option<&'a Expr>,
    /// The expressions around it, outermost first.
    pub(super) around: Vec<&'a Expr>,
}

pub(super) fn quote(text: &str) -> String {
    format!("`{}`", cut(text))
}

fn cut(text: &str) -> String {
    text.char_indices().nth(MAX_QUOTE).map_or(text.into(), |(end, _)| format!("{} ..", text[..end].trim_end()))
}

impl<'a> Site<'a> {
    pub(super) fn new(unit: &'a Unit, definitions: &'a Definitions, obligation: Obligation) -> Site<'a> {
        let mut around =
            unit.subject.roots().into_iter().find_map(|root| root.path_to(obligation.site)).unwrap_or_default();
        Site {
            unit,
            definitions,
            printer: Printer::new(definitions, unit.subject.locals()),
            obligation,
            expr: around.pop(),
            around,
        }
    }

    pub(super) fn is_in_ens(&self) -> bool {
        let root = self.around.first().copied().or(self.expr).map(|root| root.id);
        self.unit
            .subject
            .contract()
            .is_some_and(|contract| contract.ensures.iter().any(|clause| Some(clause.expr.id) == root))
    }

    /// As it is written: in an `ens`, a `&mut` parameter is `final(p)`.
    pub(super) fn text(&self, expr: &Expr) -> String {
        let params = self.unit.subject.params();
        let as_final = |part: &Expr| match part.kind {
            ExprKind::Local(local) => {
                let param = params.get(local.index()).filter(|param| param.mutable && self.is_in_ens())?;
                Some((format!("final({})", param.name), print::POSTFIX))
            }
            _ => None,
        };
        self.printer.rewriting(&as_final).expr(expr)
    }

    pub(super) fn is_own(&self, excerpt: Excerpt) -> bool {
        let is_there = |root: &&Expr| {
            root.any(|part| std::ptr::eq(part, excerpt.expr) || (part.id == excerpt.expr.id && part == excerpt.expr))
        };
        self.unit.subject.roots().iter().any(is_there)
    }

    fn quoted(&self, excerpt: Excerpt) -> String {
        quote(&if self.is_own(excerpt) {
            self.text(excerpt.expr)
        } else {
            Printer::new(self.definitions, excerpt.locals).expr(excerpt.expr)
        })
    }

    pub(super) fn message(&self, violation: Option<&Violation>, out_of_budget: bool) -> String {
        let evidence = violation.map(|violation| &violation.evidence);
        let culprit = evidence.and_then(|evidence| evidence.culprit).map(|culprit| self.quoted(culprit));
        let (claim, failure) =
            self.claim(culprit, evidence.and_then(|evidence| evidence.values.first()).map(|(.., value)| value));
        match (evidence, out_of_budget) {
            (None, true) => format!("the solver's budget ran out before it could prove that {claim}"),
            (None, false) => format!("cannot prove that {claim}"),
            (Some(evidence), _) => match evidence.unspecified {
                Some(why) => format!(
                    "cannot prove that {claim}: {} {}, so its value is unspecified",
                    self.quoted(why.source),
                    why.why
                ),
                None => {
                    failure
                        + &evidence.blame.as_ref().and_then(|it| self.blamed(it, evidence.culprit?)).unwrap_or_default()
                }
            },
        }
    }

    /// Where within a false conjunct the fault lies, unless that is all of it.
    fn blamed(&self, Blame { way, part, sides }: &Blame, conjunct: Excerpt) -> Option<String> {
        let value = |value: &Value, ty: &Ty| quote(&show(value, ty, self.definitions));
        let steps = way.iter().map(|step| match step {
            Descent::Call(name) => format!("in `{name}`"),
            Descent::Arm(arm, locals) => {
                format!("in the arm {}", quote(&Printer::new(self.definitions, locals).pattern(&arm.pat)))
            }
            Descent::Branch(condition, holds) => format!("where {} is {holds}", self.quoted(*condition)),
            Descent::Instance(name, ty, it) => format!("for `{name}` = {}", value(it, ty)),
        });
        let open = sides
            .iter()
            .filter(|(side, _)| !matches!(side.kind, ExprKind::Int(_) | ExprKind::Bool(_) | ExprKind::Str(_)));
        let sides =
            open.map(|(expr, it)| format!("{} is {}", self.quoted(Excerpt { expr, ..*part }), value(it, &expr.ty)));
        let sides =
            Some(sides.collect::<Vec<_>>().join(" and ")).filter(|it| !it.is_empty()).map(|it| format!(", as {it}"));
        let steps: String = steps.map(|step| step + ", ").collect();
        (!std::ptr::eq(part.expr, conjunct.expr))
            .then(|| format!(": {steps}{} is false{}", self.quoted(*part), sides.unwrap_or_default()))
    }

    /// What was to be proved, and how to say that it is false.
    pub(super) fn claim(&self, culprit: Option<String>, first_value: Option<&Value>) -> (String, String) {
        let whole = self.expr.map_or_else(String::new, |expr| quote(&self.text(expr)));
        let part = culprit.clone().unwrap_or_else(|| whole.clone());
        let needs = culprit.map_or_else(String::new, |culprit| format!(": {culprit} is false"));
        let kind = self.expr.map(|expr| &expr.kind);
        let both = |claim: &str, failure: &str| (format!("{whole} {claim}"), format!("{whole} {failure}"));
        match self.obligation.kind {
            ObligationKind::Ensures => (format!("{whole} holds on return"), format!("{part} can be false on return")),
            ObligationKind::Assert => (format!("{whole} holds"), format!("the assertion {part} can be false")),
            ObligationKind::InvariantEntry => (
                format!("{whole} holds when the loop is reached"),
                format!("the invariant {part} can be false when the loop is reached"),
            ),
            ObligationKind::InvariantStep => (
                format!("{whole} holds again after a round"),
                format!("a round of the loop can break the invariant {part}"),
            ),
            ObligationKind::Division => both("does not divide by zero", "can divide by zero"),
            ObligationKind::Shift => {
                let bits = self.int_type().bits().unwrap_or(64);
                both(&format!("shifts by an amount in 0..{bits}"), &format!("can shift by an amount outside 0..{bits}"))
            }
            ObligationKind::Bounds if matches!(kind, Some(ExprKind::Index(map, _)) if map.ty.has_keys()) => {
                both("finds its key", "can find no such key")
            }
            ObligationKind::Bounds => both("is in bounds", "can be out of bounds"),
            ObligationKind::Overflow => match kind {
                Some(ExprKind::Binary(BinaryOp::Arith(ArithOp::Div | ArithOp::Rem), ..)) => {
                    let case = format!("{}::MIN by -1", self.int_type().name());
                    both(&format!("does not divide {case}"), &format!("can divide {case}, which overflows"))
                }
                Some(ExprKind::Binary(BinaryOp::Arith(_), ..) | ExprKind::Unary(crate::ir::UnaryOp::Neg, _)) => {
                    let ty = self.int_type();
                    let failure = match first_value {
                        Some(Value::Int(value)) if *value >= 0.into() => format!("can exceed {}::MAX", ty.name()),
                        _ if ty.is_signed() => format!("can go below {}::MIN", ty.name()),
                        _ => "can go below zero".to_owned(),
                    };
                    both(&format!("fits {}", ty.name()), &failure)
                }
                _ => (
                    format!("nothing wraps in {whole}, as `nowrap` says"),
                    format!("an operation can wrap in {whole}, against its `nowrap`"),
                ),
            },
            ObligationKind::Requires => match kind {
                Some(ExprKind::Builtin(Builtin::PushByte | Builtin::StringFromByte, _)) => {
                    both("is given a byte", "can be given a number that is no byte")
                }
                Some(ExprKind::Builtin(Builtin::Erased, _)) => {
                    let ty = self.expr.map(|it| it.ty.to_string()).unwrap_or_default();
                    let field = format!("the `{ty}` of its `spec` field");
                    (format!("the value fits {field}"), format!("a number in the value can lie outside {field}"))
                }
                Some(ExprKind::Builtin(Builtin::CopyFrom, _)) => {
                    both("copies between slices of one length", "can be given a slice of another length")
                }
                Some(ExprKind::Builtin(..)) => both("has an element to give", "can find no element"),
                Some(ExprKind::LemmaCall(..)) if needs.is_empty() => both(
                    "fits the lemma's types and meets its `req`",
                    "can have an argument outside its parameter's type",
                ),
                Some(_) => both("meets its `req`", &format!("can break its `req`{needs}")),
                None => {
                    ("this `inhabit` satisfies `req`".into(), format!("this `inhabit` does not satisfy `req`{needs}"))
                }
            },
            ObligationKind::Decreases => match kind {
                Some(ExprKind::Call(..) | ExprKind::SpecCall(..) | ExprKind::LemmaCall(..))
                    if !self.is_loop_measure() =>
                {
                    both(
                        "makes the measure smaller and not negative",
                        "need not make the measure smaller, or can make it negative",
                    )
                }
                _ => both(
                    "falls in each round and stays at or above zero",
                    "need not fall in a round, or can go below zero",
                ),
            },
            ObligationKind::TypeInvariant => {
                let name = self.struct_name().map_or_else(|| "the struct".to_owned(), |name| format!("`{name}`"));
                let what = if matches!(kind, Some(ExprKind::Construct { .. })) {
                    "this value".into()
                } else {
                    format!("the write to {whole}")
                };
                (
                    format!("{what} keeps the invariant of {name}"),
                    format!("{what} can break the invariant of {name}{needs}"),
                )
            }
            ObligationKind::Law => {
                let mut laws = self.unit.subject.claims().into_iter().flat_map(|claims| &claims.laws);
                let law = laws.find(|(site, _)| *site == self.obligation.site).map_or("lawful", |(_, law)| law.name());
                (format!("the function is {law}"), format!("the function is not {law}"))
            }
        }
    }

    pub(super) fn is_loop_measure(&self) -> bool {
        let measure = self
            .around
            .last()
            .and_then(|outer| if let ExprKind::Loop(l) = &outer.kind { l.measure.as_ref() } else { None });
        measure.is_some_and(|measure| measure.id == self.obligation.site)
    }

    pub(super) fn int_type(&self) -> IntTy {
        self.expr.and_then(|expr| expr.ty.as_int()).unwrap_or(IntTy::U64)
    }

    /// The struct that is built, or the innermost with an invariant that the written place lies in.
    fn struct_name(&self) -> Option<&'a Ty> {
        let mut part = self.expr?.peeled();
        if let ExprKind::Construct { .. } = part.kind {
            return Some(&part.ty);
        }
        while let ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Slice(base, ..) = &part.kind {
            part = base.peeled();
            if self.definitions.invariant_of(&part.ty).is_some() {
                return Some(part.ty.peeled());
            }
        }
        None
    }

    pub(super) fn trace(&self, violation: &Violation) -> Vec<(NodeId, String)> {
        let shown = |Observed { site, local, value }: &Observed| match local {
            Some(local) => (*site, format!("{} = {}", local.name, cut(&show(value, &local.ty, self.definitions)))),
            None => (*site, value.is_true().to_string()),
        };
        violation.trace[violation.trace.len().saturating_sub(MAX_OBSERVED)..].iter().map(shown).collect()
    }

    pub(super) fn through(&self) -> Option<Name> {
        let mut first = None;
        self.expr?.walk(&mut |part| match &part.kind {
            ExprKind::Call(name, _) | ExprKind::LemmaCall(name, _) if part.id == self.obligation.site => {
                first = Some(name)
            }
            ExprKind::SpecCall(name, _) if !name.starts_with(PRELUDE_PREFIX) => first = first.or(Some(name)),
            _ => {}
        });
        first.map(|name| item_of(name).trim_start_matches(PRELUDE_PREFIX).into())
    }

    pub(super) fn notes(&self, violation: &Violation) -> Vec<(NodeId, String)> {
        let evidence = &violation.evidence;
        let values = evidence
            .values
            .iter()
            .map(|(name, ty, value)| format!("{name} is {}", quote(&show(value, ty, self.definitions))));
        let values = values.collect::<Vec<_>>().join(", ");
        let mut notes = Vec::new();
        let culprit = evidence
            .culprit
            .filter(|culprit| self.obligation.kind != ObligationKind::Requires && self.is_own(*culprit));
        match (evidence.at, self.obligation.kind) {
            (Some(at), ObligationKind::TypeInvariant) => {
                notes.push((at, "the invariant must hold again here".to_owned()))
            }
            (Some(at), _) => notes.push((at, "it returns here".to_owned())),
            (None, _) => {}
        }
        // Where the site itself stands in a branch, that needs no pointing at.
        let is_around = |node| {
            self.around.iter().any(|outer| match &outer.kind {
                ExprKind::If(condition, ..) => condition.id == node,
                _ => outer.id == node,
            })
        };
        let turns = violation.turns.iter().map(|turn| match *turn {
            Turn::Condition(node, holds) => (node, format!("on the way, this is {holds}")),
            Turn::Arm(node) => (node, "on the way, this arm is taken".to_owned()),
        });
        let mut turns: Vec<_> = turns
            .rev()
            .filter(|(node, _)| !is_around(*node) && *node != self.obligation.site)
            .take(MAX_TURNS)
            .collect();
        turns.dedup();
        notes.extend(turns.into_iter().rev());
        if !values.is_empty() {
            notes.push((culprit.map_or(self.obligation.site, |culprit| culprit.expr.id), values));
        }
        notes
    }
}
