//! From a declaration's names and expressions to the core form and the values that they stand for.

use std::{collections::BTreeSet, sync::Arc};

use thermite_ladder::{
    Value,
    analyses::machines::{self, Shape, System},
    ir::{Name, Subject, Ty, Unit, Variant, builtin::PRELUDE_PREFIX},
};
use thermite_syntax::{AstNode, ast};

use crate::{
    base::{
        error::Error,
        report::{Finding, FindingKind, Level, Report, Scope, Status},
        settings::Settings,
        spelling,
    },
    certificate::certificate,
    driver,
    queries::{
        cycles,
        db::{Database, Db, Def, Inputs},
        items::{self, kind_of},
        parts,
        unit::{self, unit},
    },
    semantics::lower::DefKind,
    workspace::package::machines::{self as declared, Written},
};

/// Holds the fn in which an expression of `forge.toml` is read. No package has a file of this name.
const SCRATCH_FILE: &str = "<forge.toml>";
const SCRATCH_FN: &str = "value_in_forge_toml";

pub(super) type Refusal = Box<Finding>;

pub(super) fn refusal(at: &Written, message: String) -> Refusal {
    Finding::new(FindingKind::Package, message).at(at.location.clone()).into()
}

pub(super) struct Model<'d> {
    pub(super) system: System,
    /// In the order of the system's machines.
    pub(super) machines: Vec<(&'d str, &'d declared::Machine)>,
    /// The items that the declarations name. It rests on these and on all that they reach.
    pub(super) roots: BTreeSet<Name>,
    /// Of the roots, and all that they reach.
    pub(super) report: Option<Report>,
}

impl Model<'_> {
    /// Of an enum.
    pub(super) fn variant(&self, ty: &Ty, variant: u32) -> &Variant {
        &self.system.program.definitions.types[&Name::from(ty.to_string())].variants[variant as usize]
    }
}

pub(super) struct Modeller<'d> {
    pub(super) db: &'d Database,
    /// A copy of the package, for the scratch file.
    scratch: Option<Database>,
    pub(super) model: Model<'d>,
}

impl<'d> Modeller<'d> {
    pub(super) fn new(db: &'d Database) -> Modeller<'d> {
        let (program, machines, wires, properties, merges, unproved) = Default::default();
        let system = System { program, machines, wires, properties, merges, unproved };
        Modeller {
            db,
            scratch: None,
            model: Model { system, machines: Vec::new(), roots: BTreeSet::new(), report: None },
        }
    }

    /// A valid item of this kind, with no hole.
    fn item(&mut self, written: &Written, kind: DefKind) -> Result<Arc<Unit>, Refusal> {
        let (db, name) = (self.db, Name::new(&written.text));
        let (def, noun) = (Def::of(db, &name), if kind == DefKind::Fn { "fn" } else { "spec fn" });
        if name.contains("::") || kind_of(db, def) != Some(kind) {
            let others = items::package_names(db).iter().filter(|it| kind_of(db, Def::of(db, it)) == Some(kind));
            let meant = spelling::closest(&name, others.map(Name::as_str)).map(|it| format!("; did you mean `{it}`?"));
            return Err(refusal(written, format!("there is no {noun} `{name}`{}", meant.unwrap_or_default())));
        }
        let unusable = || {
            refusal(written, format!("`{name}` has an error or a hole, or is blocked; `forge check {name}` says why"))
        };
        let is_unproved =
            kind == DefKind::SpecFn && certificate(db, def).is_none_or(|it| it.status != Status::Certified);
        let found = unit(db, def).filter(|_| !parts::has_hole(db, def) && !is_unproved).ok_or_else(unusable)?;
        self.model.roots.insert(name.clone());
        unit::merge(&mut self.model.system.program.definitions, found.definitions.clone());
        Ok(found.clone())
    }

    pub(super) fn add_machine(&mut self, name: &'d str, declared: &'d declared::Machine) -> Result<(), Refusal> {
        let step = self.item(&declared.step, DefKind::Fn)?;
        let shape = step.subject.contract().and_then(Shape::of).ok_or_else(|| {
            let forms =
                "`(state: S, event: E) -> (S, A)`, `(state: S, event: E) -> S` or `(state: &mut S, event: E) -> A`";
            refusal(&declared.step, format!("`{}` is no step function, which is {forms}", declared.step.text))
        })?;
        let program = unit::closed_program(self.db, &Name::new(&declared.step.text))
            .map_err(|why| refusal(&declared.step, why))?;
        self.model.system.program.bodies.extend(program.bodies);
        unit::merge(&mut self.model.system.program.definitions, program.definitions);
        let Shape { state, event, action, .. } = &shape;
        for property in &declared.properties {
            let types = self.property(property)?.into_iter().map(|(_, ty)| ty).collect::<Vec<_>>();
            if !types.iter().eq([state]) && !types.iter().eq([state, event, state, action.peeled()]) {
                let wanted = format!("`({state})`, or of a step: `({state}, {event}, {state}, {action})`");
                return Err(refusal(property, format!("`{}` must be a spec fn of a state, {wanted}", property.text)));
            }
        }
        let initial = self.value(&declared.initial, state)?;
        let events =
            declared.events.as_ref().map(|all| all.iter().map(|it| self.value(it, event)).collect()).transpose()?;
        let properties = declared.properties.iter().map(|property| Name::new(&property.text)).collect();
        self.model.system.machines.push(machines::Machine {
            step,
            shape,
            initial,
            events,
            properties,
            is_proved: false,
        });
        self.model.machines.push((name, declared));
        Ok(())
    }

    /// The names and types of its parameters.
    fn property(&mut self, written: &Written) -> Result<Vec<(Name, Ty)>, Refusal> {
        match &self.item(written, DefKind::SpecFn)?.subject {
            Subject::SpecFn(function) if function.returns == Ty::Bool => {
                Ok(function.params.iter().map(|param| (param.name.clone(), param.ty.peeled().clone())).collect())
            }
            _ => Err(refusal(written, format!("`{}` must give a `bool`", written.text))),
        }
    }

    pub(super) fn add_property(&mut self, written: &Written) -> Result<(), Refusal> {
        let params = self.property(written)?;
        let Model { system, machines, .. } = &mut self.model;
        let states: Vec<_> =
            machines.iter().zip(&system.machines).map(|(it, own)| (it.0, own.shape.state.clone())).collect();
        let machine = |(name, ty): &(Name, Ty)| {
            machine_of(name, ty, &states)
                .map_err(|why| refusal(written, format!("the parameter `{name}: {ty}` of `{}` {why}", written.text)))
        };
        let machines = params.iter().map(machine).collect::<Result<_, _>>()?;
        system.properties.push((Name::new(&written.text), machines));
        Ok(())
    }

    /// Of an expression, a const, or a fn with no parameters.
    fn value(&mut self, written: &Written, ty: &Ty) -> Result<Value, Refusal> {
        let is_a_fn = kind_of(self.db, Def::of(self.db, &Name::new(&written.text))) == Some(DefKind::Fn);
        let template = thermite_syntax::parse_item(&giving(ty)).syntax();
        let hole = template.descendants().find_map(ast::HoleExpr::cast).expect("the template has a hole");
        let code = format!("{}{}", written.text, if is_a_fn { "()" } else { "" });
        let fault = |why: &str| refusal(written, format!("`{}` is no value of `{ty}`: {why}", written.text));
        let text = thermite_syntax::edit::replace_expression(hole.syntax(), &code)
            .map_err(|it| fault(&format!("it {}", it.0)))?;
        let (db, name) = (self.db, Name::new(SCRATCH_FN));
        let scratch = self.scratch.get_or_insert_with(|| db.copy(db.services().clone()));
        let mut texts = db.texts();
        texts.insert(SCRATCH_FILE.into(), text.into());
        scratch.set_texts(&texts);
        let def = Def::of(scratch, &name);
        let Some(found) = unit(scratch, def).filter(|_| !parts::has_hole(scratch, def)) else {
            let first = certificate(scratch, def).and_then(|certificate| certificate.remarks.first());
            return Err(fault(first.map_or("it cannot be read", |remark| &remark.message)));
        };
        let program = unit::closed_program(scratch, &name).map_err(|why| fault(&why))?;
        self.model
            .roots
            .extend(parts::dependencies(scratch, def).into_iter().filter(|it| kind_of(db, Def::of(db, it)).is_some()));
        machines::value_of(found, &program).map_err(|why| fault(&why))
    }

    /// Checks all that the model rests on, and so learns which steps and laws are proved.
    pub(super) fn check(&mut self, settings: &Settings) -> Result<(), Error> {
        let (db, Model { system, machines, roots, report }) = (self.db, &mut self.model);
        roots.retain(|name| !name.starts_with(PRELUDE_PREFIX));
        let checked = driver::check(db, settings, &roots.iter().map(Name::as_str).collect::<Vec<_>>(), &mut |_| {})?;
        let is_proved = |name: &str| {
            checked.item(name).is_some_and(|it| it.level >= Level::L3 && it.scope == Some(Scope::EndToEnd))
        };
        let mut callees = BTreeSet::new();
        for (machine, (_, declared)) in system.machines.iter_mut().zip(machines) {
            machine.is_proved = is_proved(&declared.step.text);
            callees.extend(cycles::package_callees(db, &Name::new(&declared.step.text)));
        }
        for callee in callees.iter().filter(|name| is_proved(name)).filter_map(|name| unit(db, Def::of(db, name))) {
            let laws: Vec<_> =
                callee.subject.claims().into_iter().flat_map(|it| &it.laws).map(|(_, law)| *law).collect();
            system.merges.extend((!laws.is_empty()).then(|| (callee.clone(), laws)));
        }
        system.unproved = system.program.bodies.keys().filter(|name| !is_proved(name)).cloned().collect();
        *report = Some(checked);
        Ok(())
    }
}

/// A parameter of a system's property is the state of the machine of its name, or else of the only one of its type.
/// `states` has each machine's name and the type of its state.
pub(crate) fn machine_of(param: &str, ty: &Ty, states: &[(&str, Ty)]) -> Result<usize, &'static str> {
    let fitting: Vec<usize> = (0..states.len()).filter(|&at| states[at].1 == *ty).collect();
    match (fitting.iter().find(|&&at| states[at].0 == param), &fitting[..]) {
        (Some(at), _) | (None, [at]) => Ok(*at),
        (None, []) => Err("is the state of no machine of the system"),
        (None, _) => Err("must be named for its machine"),
    }
}

/// A fn that gives what is put in its hole. None can give a slice, so an array or a `Vec` is written, and copied.
fn giving(ty: &Ty) -> String {
    let (returns, body) = match ty {
        Ty::Slice(element) => {
            let copy = "for i in 0..all.len() inv true { copy.push(all[i].clone()); }";
            let returns = format!("Vec<{element}>");
            let body = format!("let all: &{ty} = &(?0); let mut copy: {returns} = Vec::new(); {copy} copy");
            (returns, body)
        }
        _ => (ty.to_string(), "(?0)".into()),
    };
    format!("fn {SCRATCH_FN}() -> {returns} req true ens true fx * {{ {body} }}")
}

pub(super) fn declarations(db: &dyn Db) -> &declared::Declared {
    &Inputs::get(db).about(db).declared
}
