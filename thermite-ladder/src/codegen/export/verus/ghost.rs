//! What a body or a lemma holds for the proof alone.

use super::{
    models::{Property, at_every_index},
    spec::{Moment, SpecPrinter},
    text::{self, Level, Text, block},
};
use crate::{
    codegen::names,
    desugar::{Arm, Form, Op, Spec, Step},
    ir::{LocalId, Ty, places::Writes},
};

pub(super) enum Ghost {
    /// Lemma calls and assertions.
    Proof(Spec),
    Assert(Spec),
    Let(LocalId, Spec),
    /// The local holds a struct that has just been built.
    Literal(LocalId),
    /// The first local takes the model of the second.
    Snapshot(LocalId, LocalId),
    /// Stands first in a loop's block, and is printed before it.
    Head {
        invariants: Vec<Spec>,
        measure: Option<Spec>,
        written: Vec<Written>,
    },
}

/// A variable that a loop writes.
pub(super) struct Written {
    pub(super) local: LocalId,
    pub(super) writes: Writes,
    /// Its model before the loop, unless the loop may write all of it.
    pub(super) before: Option<LocalId>,
}

impl SpecPrinter<'_, '_> {
    pub(super) fn ghost(&mut self, ghost: &Ghost) -> String {
        match ghost {
            Ghost::Proof(proof) => format!("proof {}", block(self.steps(proof))),
            Ghost::Assert(claim) => format!("assert({});", self.value(claim)),
            Ghost::Let(local, value) => format!("let ghost {} = {};", self.name(*local), self.value(value)),
            Ghost::Literal(local) => self.validity(*local).map(|it| format!("assert({it});")).unwrap_or_default(),
            Ghost::Snapshot(copy, of) => format!("let ghost {} = {};", self.name(*copy), self.local(*of, Moment::Now)),
            Ghost::Head { invariants, measure, written } => {
                let mut clauses: Vec<Text> = written.iter().flat_map(|written| self.kept(written)).collect();
                clauses.extend(self.values(invariants));
                text::clauses("invariant", clauses) + &self.measure(measure.as_ref())
            }
        }
    }

    /// That the structs in a local keep their invariants.
    pub(super) fn validity(&mut self, local: LocalId) -> Option<Text> {
        self.verus.test(Property::IsValid, &self.local(local, self.moment), &self.locals[local.index()].ty)
    }

    /// Both languages order tuples by the first part that changes.
    pub(super) fn measure(&mut self, measure: Option<&Spec>) -> String {
        fn parts(measure: Spec) -> Vec<Spec> {
            match (&measure.ty, &measure.form) {
                (Ty::Tuple(_), Form::Construct(_, fields)) => fields.iter().cloned().flat_map(parts).collect(),
                (Ty::Tuple(types), _) => {
                    let field = |(at, ty): (u32, &Ty)| parts(measure.clone().apply(Op::Field(at), ty, []));
                    (0..).zip(types.iter()).flat_map(field).collect()
                }
                _ => vec![measure],
            }
        }
        text::clauses("decreases", self.values(&measure.cloned().map(parts).unwrap_or_default()))
    }

    /// What Thermite knows of a written variable in every round, and Verus must be told.
    fn kept(&mut self, Written { local, writes, before }: &Written) -> Vec<Text> {
        let (now, ty) = (self.local(*local, Moment::Now), &self.locals[local.index()].ty);
        let before = before.map(|before| Text::atom(self.name(before)));
        let unchanged = before.map(|before| self.unchanged(&now, &before, ty, writes, 0)).unwrap_or_default();
        unchanged.into_iter().chain(self.validity(*local)).collect()
    }

    fn unchanged(&self, now: &Text, before: &Text, ty: &Ty, writes: &Writes, depth: usize) -> Vec<Text> {
        let ty = ty.peeled();
        match writes {
            Writes::Whole | Writes::Values => Vec::new(),
            Writes::Fields(written) => {
                let field = |(at, field): (u32, Ty)| {
                    let [now, before] = [now, before].map(|whole| self.verus.field(whole, ty, at));
                    match written.get(&at) {
                        Some(writes) => self.unchanged(&now, &before, &field, writes, depth),
                        None => vec![now.infix("==", &before)],
                    }
                };
                (0..).zip(self.verus.printer.definitions().variants(ty).swap_remove(0)).flat_map(field).collect()
            }
            Writes::Elements(writes) => {
                let (index, element) = (format!("the_index_{depth}"), ty.element().expect("it is a sequence"));
                let [a, b] = [now, before].map(|whole| whole.then(format!("[{index}]")));
                let each = Text::all(self.unchanged(&a, &b, element, writes, depth + 1));
                let length = now.then(".len()").infix("==", &before.then(".len()"));
                [length].into_iter().chain(each.map(|each| at_every_index(now, &index, &each))).collect()
            }
        }
    }

    /// The statements of a proof.
    pub(super) fn steps(&mut self, proof: &Spec) -> Vec<String> {
        let (mut lines, proof) = self.bindings(proof);
        match &proof.form {
            _ if !proof.any(&|part| matches!(part.form, Form::Proof(_))) => {}
            Form::Proof(steps) => lines.extend(steps.iter().flat_map(|step| self.step(step))),
            Form::If(condition, then, otherwise) => {
                let (condition, then, otherwise) = (self.value(condition), self.steps(then), self.steps(otherwise));
                let otherwise =
                    if otherwise.is_empty() { String::new() } else { format!(" else {}", block(otherwise)) };
                lines.push(format!("if {} {}{otherwise}", condition.operand(Level::Implies), block(then)));
            }
            Form::Match(subject, arms) => {
                let arm = |arm: &Arm| {
                    let (pattern, bindings) = self.head(&subject.ty, arm);
                    (pattern, Text::new(Level::Block, block(bindings.into_iter().chain(self.steps(&arm.body)))))
                };
                let arms: Vec<_> = arms.iter().map(arm).collect();
                lines.push(self.value(subject).select_arm(arms).to_string());
            }
            _ => _ = self.refuse(proof, "a proof step inside a value"),
        }
        lines
    }

    fn step(&mut self, step: &Step) -> Vec<String> {
        match step {
            Step::Assert(claim) => vec![format!("assert({});", self.value(claim))],
            Step::Lemma(lemma, args) => {
                vec![format!("lemmas::{}({});", text::word(names::of_value(lemma)), text::list(self.values(args)))]
            }
            Step::Nested(proof) => self.steps(proof),
            Step::Return => vec!["return;".into()],
        }
    }
}
