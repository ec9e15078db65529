//! A generated program whose clauses can be struck out, and to which clauses about one run can be added.

use std::collections::BTreeSet;

use thermite_ladder::{
    Value,
    ir::{Definitions, ExprKind, NodeId, Stmt, Ty, Unit},
    testing::Execution,
};

/// Stands where the next of the draft's `ensures`, or after those of its `inner`, goes.
pub const SLOT: char = '§';
pub const SUBJECT: &str = "subject";

pub struct Draft {
    /// Up to the `ens` clauses.
    pub head: String,
    /// Each is a tag, maybe empty, and a spec.
    pub ensures: Vec<(String, String)>,
    /// From the effects on, with a [`SLOT`] for each of `inner`.
    pub tail: String,
    /// The `inv` and `assert` clauses, in order.
    pub inner: Vec<String>,
}

impl Draft {
    pub fn source(&self) -> String {
        let ensures: String = self.ensures.iter().map(|(tag, spec)| format!("  ens{tag} {spec}\n")).collect();
        let clauses = self.inner.iter().map(String::as_str).chain([""]);
        let tail: String = self.tail.split(SLOT).zip(clauses).flat_map(|(text, clause)| [text, clause]).collect();
        format!("{}{ensures}{tail}", self.head)
    }

    /// Replaces the clauses at these sites of the lowered draft with `true`.
    pub fn strike(&mut self, unit: &Unit, sites: &BTreeSet<NodeId>) {
        let clauses = self.ensures.iter_mut().map(|(_, spec)| spec).chain(&mut self.inner);
        for (clause, site) in clauses.zip(clause_sites(unit)) {
            if sites.contains(&site) {
                "true".clone_into(clause);
            }
        }
    }

    /// Claims that a run cannot happen. A proof of that is unsound, whatever in the body it got wrong.
    pub fn deny(&mut self, unit: &Unit, run: &Execution) {
        let (Some(outcome), Some(contract)) = (&run.outcome, unit.subject.contract()) else { return };
        let written = contract.params.iter().filter(|param| param.mutable);
        let finals = written.map(|param| (format!("final({})", param.name), &param.ty));
        let places = [("result".to_owned(), &contract.returns)].into_iter().chain(finals);
        let facts = places.zip(outcome).map(|((place, ty), value)| is(&place, value, ty, &unit.definitions));
        let facts: Vec<String> = [arguments_are(unit, run)].into_iter().chain(facts).collect();
        self.ensures.push((String::new(), format!("!({})", facts.join(" && "))));
    }

    /// Narrows each `ens` that is false on a run to that run, where the prover can work out its value.
    pub fn pin(&mut self, unit: &Unit, run: &Execution) {
        for ((tag, spec), site) in self.ensures.iter_mut().zip(clause_sites(unit)) {
            let breach = run.breaches.iter().find(|breach| breach.obligation.site == site);
            let negation = if breach.is_some() { "" } else { "!" };
            if tag.is_empty() && breach.is_none_or(|breach| !breach.is_unspecified) {
                *spec = format!("{} ==> {negation}({spec})", arguments_are(unit, run));
            }
        }
    }
}

/// In the order of the text.
fn clause_sites(unit: &Unit) -> Vec<NodeId> {
    let mut inner = BTreeSet::new();
    unit.subject.body().unwrap().expr.walk(&mut |expr| match &expr.kind {
        ExprKind::Loop(the_loop) => inner.extend(the_loop.invariants.iter().map(|clause| clause.expr.id)),
        ExprKind::Block(statements, _) => inner.extend(
            statements.iter().filter_map(|each| if let Stmt::Assert(claim) = each { Some(claim.id) } else { None }),
        ),
        _ => {}
    });
    unit.subject.contract().unwrap().ensures.iter().map(|clause| clause.expr.id).chain(inner).collect()
}

fn arguments_are(unit: &Unit, run: &Execution) -> String {
    let facts = unit.subject.params().iter().zip(&run.args).map(|(param, value)| {
        let place = if param.mutable { format!("old({})", param.name) } else { param.name.to_string() };
        is(&place, value, &param.ty, &unit.definitions)
    });
    facts.collect::<Vec<_>>().join(" && ")
}

/// A spec that holds just if `place` has this value.
pub fn is(place: &str, value: &Value, ty: &Ty, definitions: &Definitions) -> String {
    let facts: Vec<String> = match (value, ty.peeled()) {
        (Value::Data(_, parts), Ty::Tuple(types)) => {
            let parts = parts.iter().zip(&**types).enumerate();
            parts.map(|(at, (part, ty))| is(&format!("({place}).{at}"), part, ty, definitions)).collect()
        }
        (Value::Map(entries), Ty::Map(key_ty, value_ty, _)) if !ty.is_set() => {
            let entries = entries.iter().map(|(key, value)| {
                let (key, value) = (spell(key, key_ty, definitions), spell(value, value_ty, definitions));
                format!("{place}.get({key}) == Some({value})")
            });
            [format!("{place}.len() == {}", entries.len())].into_iter().chain(entries).collect()
        }
        _ => vec![format!("{place} == {}", spell(value, ty, definitions))],
    };
    if facts.is_empty() { "true".to_owned() } else { facts.join(" && ") }
}

fn spell(value: &Value, ty: &Ty, definitions: &Definitions) -> String {
    let (variant, parts) = match (value, ty) {
        (_, Ty::Box(inner)) => return format!("Box::new({})", spell(value, inner, definitions)),
        (Value::Bool(value), _) => return value.to_string(),
        (Value::Int(value), _) => return value.to_string(),
        (Value::Seq(elements), _) => {
            let elements = elements.iter().map(|element| spell(element, ty.element().unwrap(), definitions));
            return format!("[{}]", elements.collect::<Vec<_>>().join(", "));
        }
        (Value::Data(variant, parts), _) => (*variant as usize, parts),
        (Value::Map(entries), _) => {
            let elements = entries.keys().map(|element| spell(element, ty.arguments()[0], definitions));
            return format!("[{}].to_set()", elements.collect::<Vec<_>>().join(", "));
        }
    };
    let types = definitions.variants(ty).swap_remove(variant);
    let parts: Vec<String> = parts.iter().zip(&types).map(|(part, ty)| spell(part, ty, definitions)).collect();
    let (Ty::Struct(name, _) | Ty::Enum(name, _)) = ty.peeled() else {
        return if variant == 0 { "None".to_owned() } else { format!("Some({})", parts[0]) };
    };
    let declared = &definitions.types[name].variants[variant];
    let path = if declared.name == *name { name.to_string() } else { format!("{name}::{}", declared.name) };
    match declared.fields.first() {
        None => path,
        Some(first) if first.name == "0" => format!("{path}({})", parts.join(", ")),
        Some(_) => {
            let fields = declared.fields.iter().zip(parts).map(|(field, part)| format!("{}: {part}", field.name));
            format!("({path} {{ {} }})", fields.collect::<Vec<_>>().join(", "))
        }
    }
}
