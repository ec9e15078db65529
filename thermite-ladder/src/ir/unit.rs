//! An item together with everything that its proof may look at.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{Body, Claims, Contract, Expr, Fact, Invariant, Local, Name, Param, SpecFn, Ty, TypeDef};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unit {
    pub subject: Subject,
    /// Closed under mention, and holding the subject's own contract or definition too.
    pub definitions: Definitions,
    /// The members of the subject's call cycle, itself included; empty when it is on none. Each has a measure, of one
    /// shape, unless it may diverge.
    pub cycle: BTreeSet<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    /// A fn or a lemma, to be proved.
    Callable { contract: Arc<Contract>, body: Arc<Body>, claims: Arc<Claims> },
    /// A slag fn, or a boundary fn, which has no body. Only its claims are checked, laws from the contract.
    Trusted { contract: Arc<Contract>, body: Option<Arc<Body>>, claims: Arc<Claims> },
    /// Its termination is proved, and then facts about it are looked for.
    SpecFn(Arc<SpecFn>),
    /// It must evaluate without a trap and satisfy its struct invariants.
    Const(Arc<Body>),
}

impl Subject {
    pub fn contract(&self) -> Option<&Contract> {
        match self {
            Subject::Callable { contract, .. } | Subject::Trusted { contract, .. } => Some(contract),
            Subject::SpecFn(_) | Subject::Const(_) => None,
        }
    }

    pub fn claims(&self) -> Option<&Claims> {
        match self {
            Subject::Callable { claims, .. } | Subject::Trusted { claims, .. } => Some(claims),
            Subject::SpecFn(_) | Subject::Const(_) => None,
        }
    }

    pub fn body(&self) -> Option<&Body> {
        match self {
            Subject::Callable { body, .. } | Subject::Const(body) => Some(body),
            Subject::Trusted { body, .. } => body.as_deref(),
            Subject::SpecFn(_) => None,
        }
    }

    pub fn params(&self) -> &[Param] {
        match self {
            Subject::Callable { contract, .. } | Subject::Trusted { contract, .. } => &contract.params,
            Subject::SpecFn(function) => &function.params,
            Subject::Const(_) => &[],
        }
    }

    pub fn locals(&self) -> &[Local] {
        match self {
            Subject::Callable { body, .. } | Subject::Trusted { body: Some(body), .. } | Subject::Const(body) => {
                &body.locals
            }
            Subject::Trusted { contract, body: None, .. } => &contract.locals,
            Subject::SpecFn(function) => &function.locals,
        }
    }

    /// The clauses of the contract, the measure and the body.
    pub fn roots(&self) -> Vec<&Expr> {
        if let Subject::SpecFn(function) = self {
            return function.measure.iter().chain([&function.body]).collect();
        }
        let clauses = self.contract().into_iter().flat_map(|contract| {
            contract.requires.iter().chain(contract.ensures.iter().map(|clause| &clause.expr)).chain(&contract.measure)
        });
        clauses.chain(self.body().map(|body| &body.expr)).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Definitions {
    pub types: BTreeMap<Name, Arc<TypeDef>>,
    /// A spec fn's unit leaves these out, since it assumes none.
    pub invariants: BTreeMap<Name, Arc<Invariant>>,
    /// Each is proved to terminate, but for those on the subject's own cycle.
    pub spec_fns: BTreeMap<Name, Arc<SpecFn>>,
    /// What [`crate::ladder::verdict::Proof::facts`] said of each spec fn that is not on the subject's own cycle.
    pub facts: BTreeMap<Name, Vec<Fact>>,
    pub contracts: BTreeMap<Name, Arc<Contract>>,
    /// The lemmas that are proved also of sequences longer than `usize::MAX`, which specs can build. If the subject is
    /// among them, it is to be proved so.
    pub of_any_length: BTreeSet<Name>,
    /// The spec fns whose definitions a run may use, and a proof may not.
    pub opaque: BTreeSet<Name>,
}

impl Definitions {
    /// The field types of each variant of a tuple, struct, enum, `Option` or `Result`; nothing for any other type.
    pub fn variants(&self, ty: &Ty) -> Vec<Vec<Ty>> {
        match ty {
            Ty::Tuple(parts) => vec![parts.to_vec()],
            Ty::Struct(name, arguments) | Ty::Enum(name, arguments) => {
                let variants = self.types[name].variants.iter();
                variants.map(|variant| variant.fields.iter().map(|field| field.ty.at(arguments)).collect()).collect()
            }
            Ty::Option(inner) => vec![Vec::new(), vec![Ty::clone(inner)]],
            Ty::Result(ok, err) => vec![vec![Ty::clone(ok)], vec![Ty::clone(err)]],
            Ty::Box(inner) | Ty::Ref(inner) => self.variants(inner),
            Ty::Bool
            | Ty::Int(_)
            | Ty::Param(_)
            | Ty::Slice(_)
            | Ty::Array(..)
            | Ty::Vec(_)
            | Ty::String
            | Ty::Map(..) => Vec::new(),
        }
    }

    pub(crate) fn field(&self, ty: &Ty, variant: u32, field: u32) -> Ty {
        match ty.peeled() {
            Ty::Struct(name, arguments) | Ty::Enum(name, arguments) => {
                self.types[name].variants[variant as usize].fields[field as usize].ty.at(arguments)
            }
            ty => self.variants(ty).swap_remove(variant as usize).swap_remove(field as usize),
        }
    }

    /// Of an enum that schemes work on: the variant that holds an element, and the element's type.
    pub(crate) fn list_cell(&self, ty: &Ty) -> Option<(u32, Ty)> {
        let variants = self.variants(ty);
        match &variants[..] {
            [nil, cons] | [cons, nil] if nil.is_empty() && cons.len() == 2 && cons[1].peeled() == ty.peeled() => {
                Some((u32::from(variants[0].is_empty()), cons[0].clone()))
            }
            _ => None,
        }
    }

    /// Whether `ty`, or a type at any depth inside it, passes `test`.
    pub fn has_part(&self, ty: &Ty, test: impl Fn(&Ty) -> bool) -> bool {
        self.has_part_besides(ty, &test, &mut BTreeSet::new())
    }

    fn has_part_besides(&self, ty: &Ty, test: &impl Fn(&Ty) -> bool, opened: &mut BTreeSet<Ty>) -> bool {
        let mut pending = vec![ty];
        while let Some(part) = pending.pop() {
            match part {
                _ if test(part) => return true,
                Ty::Struct(..) | Ty::Enum(..) if !opened.insert(part.clone()) => {}
                _ if part.is_instance() => {
                    if self.variants(part).iter().flatten().any(|field| self.has_part_besides(field, test, opened)) {
                        return true;
                    }
                }
                Ty::Struct(name, _) | Ty::Enum(name, _) => {
                    pending.extend(self.types[name].variants.iter().flat_map(|variant| &variant.fields).map(|f| &f.ty));
                }
                _ => pending.extend(part.arguments()),
            }
        }
        false
    }

    pub fn is_spec_field(&self, ty: &Ty, field: u32) -> bool {
        let Ty::Struct(name, _) = ty.peeled() else { return false };
        self.types[name].variants[0].fields[field as usize].is_spec
    }

    pub fn holds_spec_field(&self, ty: &Ty) -> bool {
        self.has_part(ty, |part| matches!(part, Ty::Struct(name, _) if self.types[name].has_spec_field()))
    }

    /// Whether a sealed or opaque struct is a part of it.
    pub fn holds_guarded(&self, ty: &Ty) -> bool {
        self.has_part(ty, |part| matches!(part, Ty::Struct(name, _) if self.types[name].is_guarded()))
    }

    /// Whether a struct or an enum holds values of its own type, at any depth.
    pub fn is_recursive(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Struct(..) | Ty::Enum(..))
            && self.variants(ty).iter().flatten().any(|field| self.has_part(field, |part| part == ty))
    }

    pub fn invariant_of(&self, ty: &Ty) -> Option<&Arc<Invariant>> {
        self.invariant_named(ty).map(|(_, invariant)| invariant)
    }

    /// That of its instance; or its generic one, in definitions that are not instantiated.
    pub(crate) fn invariant_named(&self, ty: &Ty) -> Option<(&Name, &Arc<Invariant>)> {
        let Ty::Struct(name, arguments) = ty.peeled() else { return None };
        let instance =
            || super::generics::instance_name(name, &Vec::from_iter(arguments.iter().map(super::generics::widest)));
        self.invariants.get_key_value(name).or_else(|| self.invariants.get_key_value(&instance()))
    }
}

/// What a replay may look into, and a proof may not: the bodies of the fns that the subject calls, at any depth.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program {
    /// The unit's definitions, and all that `bodies` mention.
    pub definitions: Definitions,
    /// A fn that is missing here (a boundary fn, or one with an error) stands for its contract.
    pub bodies: BTreeMap<Name, Arc<Body>>,
}

pub(crate) type Bodies = BTreeMap<Name, Arc<Body>>;

/// The subject's body alone, so that a run looks at nothing outside its unit.
pub(crate) fn own_body(unit: &Unit) -> Bodies {
    match &unit.subject {
        crate::ir::Subject::Callable { contract, body, .. }
        | crate::ir::Subject::Trusted { contract, body: Some(body), .. } => {
            BTreeMap::from([(contract.name.clone(), body.clone())])
        }
        _ => BTreeMap::new(),
    }
}
