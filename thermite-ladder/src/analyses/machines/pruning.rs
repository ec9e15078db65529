//! What the proved laws of a merge let the search skip on a wire, with no change to the states that machines reach.
//!
//! All of it needs the solver's proof that a delivery of `m` does nothing but `x = merge(x, m)`, on the receiver's
//! state or one of its fields. That speaks only of deliveries that return, and one that is skipped is never run, so the
//! step must be total. Nor can a skipped delivery break the receiver's `req`: the wiring has proved it from the sender's
//! `ens`, in every state of the receiver.

use super::{Machine, System, Wire};
use crate::{
    ir::{CompareOp, Contract, Expr, ExprKind, Law, LogicOp, ObligationKind, Ty},
    search::variant::{build, question::Question},
    solver::Solver,
    verify::{
        attempts::{Effort, Session},
        questions,
        settings::Settings,
    },
};

#[derive(Clone, Debug, Default)]
pub struct Pruning {
    /// Into [`System::merges`].
    pub merge: usize,
    pub(super) field: Option<u32>,
    /// Idempotent and associative: `m` changes nothing just after its delivery. With the proof that no step undoes
    /// that, it never does again.
    pub duplicates: Rule,
    /// Commutative and associative: two deliveries in a row end in one state in either order.
    pub orders: Rule,
    /// Associative: a message that is the merge of two in flight does what they do, if they can be used again.
    pub groups: Rule,
    /// Monotonic and idempotent: `m <= x` gives `merge(x, m) <= x`. With the proof that no step lowers `x`, such a
    /// message never changes it.
    pub subsumed: Rule,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rule {
    pub applies: bool,
    /// How often it has.
    pub count: u64,
}

impl Rule {
    pub(super) fn skips(&mut self) -> bool {
        self.count += u64::from(self.applies);
        self.applies
    }
}

/// One for each wire.
pub fn prunings(system: &System, settings: &Settings, solver: &dyn Solver) -> Vec<Pruning> {
    let session = Session::new(settings, solver);
    let of_wire = |wire: &Wire| {
        let receiver = &system.machines[wire.to.0];
        let definitions = &system.program.definitions;
        let [payload] = &definitions.variants(&receiver.shape.event)[wire.to.1 as usize][..] else { return None };
        // A property of steps would see the very deliveries that are skipped.
        let sees_steps = receiver.properties.iter().any(|name| definitions.spec_fns[name].params.len() > 1);
        let state = &receiver.shape.state;
        let fields =
            if matches!(state, Ty::Struct(..) | Ty::Tuple(_)) { definitions.variants(state).remove(0) } else { vec![] };
        let places = (0..).zip(&fields).filter(|(_, ty)| *ty == payload).map(|(field, _)| Some(field));
        let places: Vec<Option<u32>> = places.chain((state == payload).then_some(None)).collect();
        let mut ways = (0..system.merges.len()).flat_map(|merge| places.iter().map(move |&field| (merge, field)));
        ways.find_map(|(merge, field)| {
            let contract = system.merges[merge].0.subject.contract().filter(|it| merges(it, payload))?;
            let asker = Asker { system, session: &session, wire, receiver, merge: contract, field };
            (receiver.is_total() && !sees_steps && asker.delivery_merges(&fields)).then(|| asker.pruning(merge))
        })
    };
    system.wires.iter().map(|wire| of_wire(wire).unwrap_or_default()).collect()
}

/// With a `req`, a law would hold only where that does.
fn merges(contract: &Contract, ty: &Ty) -> bool {
    let takes_two = contract.params.len() == 2 && contract.params.iter().all(|param| param.ty == *ty && !param.mutable);
    takes_two && contract.returns == *ty && contract.requires.iter().all(|claim| claim.kind == ExprKind::Bool(true))
}

struct Asker<'a> {
    system: &'a System,
    session: &'a Session<'a>,
    wire: &'a Wire,
    receiver: &'a Machine,
    merge: &'a Contract,
    field: Option<u32>,
}

/// One step of the receiver from any state, and any message.
struct Step {
    question: Question,
    before: Expr,
    after: Expr,
    action: Expr,
    message: Expr,
}

impl Asker<'_> {
    fn pruning(&self, merge: usize) -> Pruning {
        let has = |laws: &[Law]| laws.iter().all(|law| self.system.merges[merge].1.contains(law));
        let (wire, rule) = (self.wire, |applies| Rule { applies, count: 0 });
        let absorbs = has(&[Law::Idempotent, Law::Associative]) && self.absorbed_stays_so();
        Pruning {
            merge,
            field: self.field,
            duplicates: rule(wire.duplicates && absorbs),
            orders: rule(wire.reorders && has(&[Law::Commutative, Law::Associative])),
            groups: rule(wire.is_a_pool() && has(&[Law::Associative]) && (wire.duplicates || absorbs)),
            subsumed: rule(wire.is_a_pool() && has(&[Law::Monotonic, Law::Idempotent]) && self.never_falls()),
        }
    }

    fn step(&self, is_the_delivery: bool) -> Step {
        let shape = &self.receiver.shape;
        let params = [("state", &shape.state), ("event", &shape.event), ("message", &self.merge.returns)];
        let (mut question, [before, event, message]) = Question::new(&self.system.program.definitions, params);
        let event =
            if is_the_delivery { build::construct(&shape.event, self.wire.to.1, vec![message.clone()]) } else { event };
        for predicate in self.receiver.add_requirements(&mut question.definitions) {
            question.assume(build::holds(&predicate, &[&before, &event]));
        }
        let (after, action) = shape.of_specs(&question.call(self.receiver.contract(), &[&before, &event]));
        Step { question, before, after, action, message }
    }

    fn held(&self, state: &Expr) -> Expr {
        self.field.map_or_else(|| state.clone(), |field| build::field(state, field, &self.merge.returns))
    }

    fn proves(&self, mut question: Question, claim: Expr) -> bool {
        question.assert(claim);
        questions::holds(&question.unit(), self.session, Effort::Full, &|it| it.kind == ObligationKind::Assert)
    }

    fn delivery_merges(&self, fields: &[Ty]) -> bool {
        let Step { mut question, before, after, action, message } = self.step(true);
        let merged = question.call(self.merge, &[&self.held(&before), &message]).remove(0);
        let others = (0..).zip(fields).filter(|(field, _)| self.field.is_some_and(|own| own != *field));
        let kept = others.map(|(at, ty)| build::equal(&build::field(&after, at, ty), &build::field(&before, at, ty)));
        let outgoing = self.system.wires.iter().filter(|wire| wire.from.0 == self.wire.to.0);
        let silent = outgoing.map(|wire| build::not(&build::is_variant(&action, wire.from.1)));
        self.proves(question, build::all(kept.chain(silent).chain([build::equal(&self.held(&after), &merged)])))
    }

    fn absorbed_stays_so(&self) -> bool {
        let Step { mut question, before, after, message, .. } = self.step(false);
        let [before, after] = [before, after].map(|state| {
            let held = self.held(&state);
            build::equal(&question.call(self.merge, &[&held, &message])[0], &held)
        });
        self.proves(question, build::logic(&before, LogicOp::Implies, &after))
    }

    fn never_falls(&self) -> bool {
        let Step { question, before, after, .. } = self.step(false);
        self.proves(question, build::compare(&self.held(&before), CompareOp::Le, &self.held(&after)))
    }
}
