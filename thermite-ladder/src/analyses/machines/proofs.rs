//! What the solver can say of machines: that properties are inductive, and that a wire keeps its receiver's `req`.

use super::{Machine, System, Wire, definedness, stepping::STEPS};
use crate::{
    interp::{Judgement, World},
    ir::{Clause, Contract, Definitions, Expr, ExprKind, LocalId, LogicOp, Name, NodeId, ObligationKind, Unit},
    search::{
        explain,
        failure::Witness,
        unproved,
        variant::{build, question::Question},
    },
    solver::Solver,
    verify::{
        attempts::{Effort, Session},
        settings::Settings,
    },
};

/// The ids of the claims count up from here.
const FIRST_ID: u32 = u32::MAX / 2;

impl Machine {
    /// Spec fns of a state and an event: what `req` says of the state, and what of the event.
    pub(super) fn add_requirements(&self, definitions: &mut Definitions) -> [Name; 2] {
        self.requirements().map(|claims| definitions.add_predicate(&self.contract().locals, 2, &claims))
    }
}

/// The properties of a lone machine that hold at first and that every step keeps, given them all; `None` if its own
/// `req` is not among them. The step must be total.
pub fn inductive(system: &System, settings: &Settings, solver: &dyn Solver) -> Option<Vec<Name>> {
    let (machine, session) = (&system.machines[0], Session::new(settings, solver));
    let (contract, body) = (machine.contract(), machine.step.subject.body()?);
    let mut unit = Unit { definitions: system.program.definitions.clone(), ..Unit::clone(&machine.step) };
    let [of_states, _] = machine.add_requirements(&mut unit.definitions);
    let predicates: Vec<&Name> = machine.properties.iter().chain([&of_states]).collect();
    let strict = definedness::strict_versions(&mut unit, &predicates, &session);
    let holds = |name: &Name, args: &[&Expr]| build::holds(&strict[name], args);
    let [state, event, result] = [0, 1, 2].map(|local| build::local(&contract.locals, LocalId(local)));
    let before = if contract.params[0].mutable {
        Expr { kind: ExprKind::Old(LocalId(0)), ..state.clone() }
    } else {
        state.clone()
    };
    let (next, action) = machine.shape.of_specs(&[result, state.clone()]);
    let is_of_states = |name: &&Name| unit.definitions.spec_fns[*name].params.len() == 1;
    let is_declared = |events: &Vec<_>| {
        let is_each = events.iter().map(|it| build::equal(&event, &build::constant(it, &event.ty)));
        is_each.reduce(|any, next| build::logic(&any, LogicOp::Or, &next))
    };
    // The base case is of the very predicates that the step assumes, which can be stronger than the properties.
    let world = World { definitions: &unit.definitions, bodies: &Default::default(), watched: None, steps: STEPS };
    let holds_at_first = |name: &Name| {
        let function = &unit.definitions.spec_fns[&strict[name]];
        world.judge_claim(&function.locals, vec![machine.initial.clone()], &function.body) == Judgement::Allowed
    };
    if !holds_at_first(&of_states) {
        return None;
    }
    let mut kept: Vec<&Name> = machine.properties.iter().filter(|it| !is_of_states(it) || holds_at_first(it)).collect();
    loop {
        let assumed = kept.iter().copied().filter(is_of_states).map(|name| holds(name, &[&state]));
        let assumed = assumed.chain([holds(&of_states, &[&state, &event])]);
        let requires =
            contract.requires.iter().cloned().chain(assumed).chain(machine.events.as_ref().and_then(is_declared));
        let afterwards = |name: &&Name| match is_of_states(name) {
            true => holds(name, &[&next]),
            false => holds(name, &[&before, &event, &next, &action]),
        };
        let claims = [holds(&of_states, &[&next, &event])].into_iter().chain(kept.iter().map(afterwards));
        let ensures =
            (FIRST_ID..).zip(claims).map(|(id, claim)| Clause { tag: None, expr: Expr { id: NodeId(id), ..claim } });
        let asked = Contract { requires: requires.collect(), ensures: ensures.collect(), ..contract.clone() };
        let mut open: Vec<NodeId> = asked.ensures.iter().map(|clause| clause.expr.id).collect();
        // Its contract may tell what its body hides behind calls, and its body what its contract leaves out.
        for variant in [unit.with_any_body(asked.clone(), &contract.ensures), unit.with(asked, body.clone())] {
            let failures = unproved::unproved(&variant, &session, Effort::Full, &|it| open.contains(&it.site))?;
            open.retain(|id| failures.iter().any(|failure| failure.obligation.site == *id));
        }
        match open.first() {
            None => return Some(kept.into_iter().cloned().collect()),
            Some(NodeId(FIRST_ID)) => return None,
            Some(_) => open.iter().rev().for_each(|id| _ = kept.remove((id.0 - FIRST_ID - 1) as usize)),
        }
    }
}

/// If it is not proved that all that the sender's `ens` lets it send meets the receiver's `req`: values on which it
/// does not, where some were found.
pub fn unmet_requirement(
    system: &System,
    wire: &Wire,
    settings: &Settings,
    solver: &dyn Solver,
) -> Option<Option<Witness>> {
    let [sender, receiver] = [wire.from.0, wire.to.0].map(|at| &system.machines[at]);
    let params = [("state", &sender.shape.state), ("event", &sender.shape.event), ("receiver", &receiver.shape.state)];
    let (mut question, [state, event, other]) = Question::new(&system.program.definitions, params);
    sender
        .add_requirements(&mut question.definitions)
        .iter()
        .for_each(|it| question.assume(build::holds(it, &[&state, &event])));
    let (_, action) = sender.shape.of_specs(&question.call(sender.contract(), &[&state, &event]));
    let types = question.definitions.variants(&action.ty).swap_remove(wire.from.1 as usize);
    let (patterns, fields) = types.iter().map(|ty| question.binder(ty, false)).unzip();
    let delivered = build::construct(&receiver.shape.event, wire.to.1, fields);
    let [given, wanted] =
        receiver.add_requirements(&mut question.definitions).map(|it| build::holds(&it, &[&other, &delivered]));
    question.assert(build::if_variant(&action, wire.from.1, patterns, build::logic(&given, LogicOp::Implies, &wanted)));
    explain::decide(&question.unit(), settings, solver, &|it| it.kind == ObligationKind::Assert).err()
}
