//! What speaks against wiring a system as it is declared.

use thermite_ladder::{
    analyses::machines::{self, Wire},
    ir::{Effects, Name, Ty},
};

use super::model::{Model, Modeller, Refusal, declarations, refusal};
use crate::{
    base::{error::Error, graph, report::Finding, settings::Settings, spelling},
    queries::{
        db::{Db, Def, Inputs},
        parts,
        solver::ItemSolver,
    },
    semantics::checks,
    workspace::package::machines::{self as declared, Port, Written},
};

/// The model of a machine or a system that is declared; or all that is wrong with it, as far as that can be told.
pub(super) fn model<'d>(
    db: &'d crate::queries::db::Database,
    settings: &Settings,
    name: &'d str,
) -> Result<Result<Model<'d>, Vec<Finding>>, Error> {
    let (mut modeller, all) = (Modeller::new(db), declarations(db));
    let system = all.systems.get(name);
    let mut refusals = match system {
        Some(system) => assemble(&mut modeller, system),
        None => Vec::from_iter(modeller.add_machine(name, &all.machines[name]).err()),
    };
    if refusals.is_empty() {
        modeller.check(settings)?;
        refusals.extend(system.into_iter().flat_map(|system| unmet_requirements(db, &modeller.model, system)));
    }
    Ok(if refusals.is_empty() { Ok(modeller.model) } else { Err(refusals.into_iter().map(|it| *it).collect()) })
}

fn assemble<'d>(modeller: &mut Modeller<'d>, system: &'d declared::System) -> Vec<Refusal> {
    let (db, all) = (modeller.db, &declarations(modeller.db).machines);
    let mut refusals = Vec::new();
    for (position, member) in system.machines.iter().enumerate() {
        refusals.extend(match all.get_key_value(&member.text) {
            _ if system.machines[..position].iter().any(|other| other.text == member.text) => Some(refusal(
                member,
                format!("`{}` is listed twice; declare a second machine with the same step", member.text),
            )),
            Some((name, machine)) => modeller.add_machine(name, machine).err(),
            None => Some(unknown(member, "machine", &member.text, all.keys().map(String::as_str))),
        });
    }
    if !refusals.is_empty() {
        return refusals;
    }
    refusals.extend(system.properties.iter().filter_map(|property| modeller.add_property(property).err()));
    refusals.extend(effects(db, &modeller.model, system));
    let model = &mut modeller.model;
    let wires: Vec<_> = system.wires.iter().map(|wire| resolve(model, wire)).collect();
    refusals.extend(wires.iter().filter_map(|wire| wire.clone().err()));
    if wires.iter().all(Result::is_ok) {
        model.system.wires = wires.into_iter().flatten().collect();
        refusals.extend(providers(model, system).into_iter().chain(cycles(model, system)));
    }
    refusals
}

fn unknown<'n>(at: &Written, what: &str, name: &str, known: impl Iterator<Item = &'n str> + Clone) -> Refusal {
    let all = || format!("there are `{}`", known.clone().collect::<Vec<_>>().join("`, `"));
    let hint = spelling::closest(name, known.clone()).map_or_else(all, |meant| format!("did you mean `{meant}`?"));
    refusal(at, format!("there is no {what} `{name}`; {hint}"))
}

fn variant(model: &Model, ty: &Ty, name: &str, at: &Written) -> Result<u32, Refusal> {
    let Ty::Enum(owner, _) = ty else {
        return Err(refusal(at, format!("only an enum's variants can be wired, and `{ty}` is none")));
    };
    let names = model.system.program.definitions.types[owner].variants.iter().map(|variant| variant.name.as_str());
    let position = names.clone().position(|each| each == name);
    position
        .map(|position| position as u32)
        .ok_or_else(|| unknown(at, &format!("variant of `{ty}` named"), name, names))
}

fn resolve(model: &Model, wire: &declared::Wire) -> Result<Wire, Refusal> {
    let end = |written: &Written, is_action: bool| {
        let misshapen =
            || refusal(written, format!("`{}` must be a machine and a variant, as in `sender.Send`", written.text));
        let (machine, name) = written.text.split_once('.').ok_or_else(misshapen)?;
        let names = model.machines.iter().map(|(name, _)| *name);
        let at = names
            .clone()
            .position(|each| each == machine)
            .ok_or_else(|| unknown(written, "machine of the system named", machine, names))?;
        let (shape, declared) = (&model.system.machines[at].shape, model.machines[at].1);
        let (ty, ports) = if is_action { (&shape.action, &declared.sends) } else { (&shape.event, &declared.receives) };
        let variant = variant(model, ty, name, written)?;
        let protocol = ports.iter().find(|port| port.variant.text == name).and_then(|port| port.end.as_ref());
        Ok::<_, Refusal>((
            (at, variant),
            model.system.program.definitions.variants(ty).swap_remove(variant as usize),
            protocol,
        ))
    };
    let ((from, sent, own), (to, taken, other)) = (end(&wire.from, true)?, end(&wire.to, false)?);
    let (source, target) = (&wire.from.text, &wire.to.text);
    if sent != taken {
        let [sent, taken] = [sent, taken].map(|types| types.iter().map(Ty::to_string).collect::<Vec<_>>().join(", "));
        return Err(refusal(
            &wire.to,
            format!("the payloads differ: `{source}` carries ({sent}), and `{target}` takes ({taken})"),
        ));
    }
    let [own_names, other_names] =
        [(&model.system.machines[from.0].shape.action, from.1), (&model.system.machines[to.0].shape.event, to.1)]
            .map(|(ty, variant)| Vec::from_iter(model.variant(ty, variant).fields.iter().map(|field| &field.name)));
    if let Some((name, _)) =
        own_names.iter().zip(&other_names).find(|(own, other)| own != other && other_names.contains(own))
    {
        let why = format!(
            "a wire passes fields by position, and `{name}` has another place in `{source}` than in `{target}`"
        );
        return Err(refusal(&wire.to, why).suggesting("give the fields of both variants the same order").into());
    }
    let spelled = |end: Option<&(String, String)>| {
        end.map_or("of no protocol".into(), |(protocol, end)| format!("`{protocol}.{end}`"))
    };
    let do_fit = own.zip(other).map_or(own == other, |(own, other)| own.0 == other.0 && own.1 != other.1);
    if !do_fit {
        let ends = format!("`{source}` is {}, and `{target}` is {}", spelled(own), spelled(other));
        return Err(refusal(&wire.to, format!("a wire must join two different ends of one protocol, but {ends}")));
    }
    let [loses, duplicates, reorders] = wire.faults;
    Ok(Wire { from, to, loses, duplicates, reorders, capacity: wire.capacity })
}

fn providers(model: &Model, system: &declared::System) -> Vec<Refusal> {
    let (wires, mut refusals) = (&model.system.wires, Vec::new());
    for (position, wire) in wires.iter().enumerate() {
        if let Some(first) = wires[..position].iter().position(|other| other.to == wire.to) {
            let (first, second) = (&system.wires[first].from.text, &system.wires[position]);
            refusals.push(refusal(
                &second.to,
                format!("`{}` has two providers: `{first}` and `{}`", second.to.text, second.from.text),
            ));
        }
    }
    for (at, ((name, declared), machine)) in model.machines.iter().zip(&model.system.machines).enumerate() {
        let mut require = |ports: &[Port], ty: &Ty, end: fn(&Wire) -> (usize, u32), lack: &str| {
            for Port { variant: port, .. } in ports {
                let is_wired =
                    variant(model, ty, &port.text, port).map(|it| wires.iter().any(|wire| end(wire) == (at, it)));
                let missing = |is_wired: bool| {
                    (!is_wired).then(|| refusal(port, format!("`{name}.{}` has no {lack}", port.text)))
                };
                refusals.extend(is_wired.map_or_else(Some, missing));
            }
        };
        require(&declared.receives, &machine.shape.event, |wire| wire.to, "provider: add a wire `to` it");
        require(&declared.sends, &machine.shape.action, |wire| wire.from, "receiver: add a wire `from` it");
    }
    refusals
}

fn cycles(model: &Model, system: &declared::System) -> Option<Refusal> {
    let name = |at: usize| Name::new(model.machines[at].0);
    let wires = &model.system.wires;
    let next =
        |from: &Name| wires.iter().filter(|wire| name(wire.from.0) == *from).map(|wire| name(wire.to.0)).collect();
    let components = graph::components((0..model.machines.len()).map(name), next);
    let around = |wire: &Wire| {
        components.iter().find(|it| [wire.from.0, wire.to.0].iter().all(|at| it.members.contains(&name(*at))))
    };
    let (wire, cycle) =
        system.wires.iter().zip(wires).rev().find_map(|(declared, wire)| Some((declared, around(wire)?)))?;
    let members: std::collections::BTreeSet<&str> = cycle.members.iter().map(Name::as_str).collect();
    let message = format!("this wire closes a cycle through `{}`", Vec::from_iter(members).join("`, `"));
    (!system.allows_cycles)
        .then(|| refusal(&wire.from, message).suggesting("if that is meant, set `allow-cycles = true`").into())
}

fn effects(db: &crate::queries::db::Database, model: &Model, system: &declared::System) -> Vec<Refusal> {
    let Some(allowed) = allowed_row(db, system) else {
        let no_row = |it: &Written| format!("`{}` is no effect row, such as `pure` or `alloc, panic`", it.text);
        return system.fx.iter().map(|written| refusal(written, no_row(written))).collect();
    };
    let of_machine = |(member, machine): (&Written, &machines::Machine)| {
        let step = machine.step.subject.contract().expect("a step is a fn");
        let beyond = checks::uncovered(&allowed, &step.effects);
        let row = system.fx.as_ref().map_or("pure", |written| &written.text);
        let message = format!("`{}` has `fx {}`, and the system's `fx` is `{row}`", step.name, beyond.join(", "));
        (!beyond.is_empty()).then(|| refusal(system.fx.as_ref().unwrap_or(member), message))
    };
    system.machines.iter().zip(&model.system.machines).filter_map(of_machine).collect()
}

/// A system's `fx`, read as the row of a fn in a package of its own.
pub(crate) fn allowed_row(db: &crate::queries::db::Database, system: &declared::System) -> Option<Effects> {
    let Some(Written { text, .. }) = &system.fx else { return Some(Effects::Row(Vec::new())) };
    let template = thermite_syntax::parse_item("fn f() -> () req true ens true fx pure {}");
    let (address, clause) =
        thermite_syntax::address::all(&template.item()?).into_iter().find(|(it, _)| it.to_string() == "f.fx")?;
    let item = thermite_syntax::edit::replace(&clause, address.part, text).ok()?;
    let mut scratch = db.copy(db.services().clone());
    scratch.set_texts(&[("row.th".into(), item.into())].into());
    parts::signature(&scratch, Def::of(&scratch, &Name::new("f"))).map(|signature| signature.effects.clone())
}

fn unmet_requirements(db: &dyn Db, model: &Model, system: &declared::System) -> Vec<Refusal> {
    let of_wire = |(declared, wire): (&declared::Wire, &Wire)| {
        let [sender, receiver] = [wire.from.0, wire.to.0].map(|at| &model.machines[at].1.step.text);
        let solver = ItemSolver::new(db, Name::new(sender));
        let witness = machines::unmet_requirement(&model.system, wire, Inputs::get(db).proving(db), &solver)?;
        let verb = if witness.is_some() { "does not give" } else { "is not proved to give" };
        let message = format!("for `{}`, the `ens` of `{sender}` {verb} the `req` of `{receiver}`", declared.from.text);
        let finding = refusal(&declared.from, message)
            .suggesting("say more of the payload in that `ens`, or ask less of it in that `req`");
        Some(Box::new(Finding {
            kind: crate::base::report::FindingKind::Requires,
            witness: witness.as_ref().map(crate::findings::remark::witness),
            ..finding
        }))
    };
    system.wires.iter().zip(&model.system.wires).filter_map(of_wire).collect()
}
