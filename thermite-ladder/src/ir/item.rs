//! Items: types, spec fns, and the contracts and bodies of fns and lemmas.

use serde::{Deserialize, Serialize};

use super::{Clause, Expr, Local, LocalId, Name, NodeId, Ty, TypeParam};

/// The shape of a struct or an enum. A struct has one variant, of its own name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TypeDef {
    pub name: Name,
    pub params: Vec<TypeParam>,
    pub variants: Vec<Variant>,
    pub sealed: Option<Seal>,
    pub opaque: bool,
}

impl TypeDef {
    pub fn has_spec_field(&self) -> bool {
        self.variants.iter().flat_map(|variant| &variant.fields).any(|field| field.is_spec)
    }

    /// Whether only some code may build it.
    pub fn is_guarded(&self) -> bool {
        self.opaque || self.sealed.is_some()
    }

    /// Its parameters, as the arguments of its own type.
    pub fn own_arguments(&self) -> std::sync::Arc<[Ty]> {
        self.params.iter().cloned().map(Ty::Param).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Seal {
    /// The one fn that may build the struct.
    pub builder: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variant {
    pub name: Name,
    pub style: FieldStyle,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FieldStyle {
    Unit,
    Positional,
    Named,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    /// `0`, `1`, ... in a positional variant.
    pub name: Name,
    pub ty: Ty,
    /// Compiled code leaves it out, so no body may read it, not even by comparing the struct. Its value only *fits* its
    /// type: no length is bounded in it, and no invariant holds. More would not do, since generic code can store an
    /// unspecified `T` there. Every type has a value that fits, which that one can be taken for.
    pub is_spec: bool,
}

/// A struct's `inv`. Its first locals are the fields, in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Invariant {
    pub locals: Vec<Local>,
    pub clause: Clause,
    /// If there are any, two values of the struct count as one outcome when these agree.
    pub same: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Param {
    pub name: Name,
    /// For `&mut T` this is `T`.
    pub ty: Ty,
    /// Passed by `&mut`.
    pub mutable: bool,
}

/// Its first locals are the parameters, in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SpecFn {
    pub name: Name,
    pub params: Vec<Param>,
    pub returns: Ty,
    pub locals: Vec<Local>,
    pub measure: Option<Expr>,
    pub body: Expr,
}

/// All that a caller sees of a fn or a lemma. Its first locals are the parameters, in order, and then `result`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Contract {
    pub name: Name,
    pub kind: CallableKind,
    pub params: Vec<Param>,
    pub returns: Ty,
    pub locals: Vec<Local>,
    /// The `req`, and one more for each refined parameter.
    pub requires: Vec<Expr>,
    pub ensures: Vec<Clause>,
    /// What all the outcomes that `ensures` allows for one input must share. No proof reads it.
    pub same: Vec<Expr>,
    pub effects: Effects,
    /// An integer, an enum value, or a tuple of those. Dropped under `fx diverge`.
    pub measure: Option<Expr>,
}

impl Contract {
    pub fn result(&self) -> LocalId {
        LocalId(self.params.len() as u32)
    }

    /// The positions of the `&mut` parameters.
    pub fn mutable_params(&self) -> impl Iterator<Item = usize> {
        (0..self.params.len()).filter(|&param| self.params[param].mutable)
    }

    /// The result, and then each `&mut` parameter.
    pub(crate) fn outcome(&self) -> impl Iterator<Item = LocalId> {
        [self.result()].into_iter().chain(self.mutable_params().map(|param| LocalId(param as u32)))
    }

    /// Whether it has a result or a `&mut` parameter.
    pub fn has_an_outcome(&self) -> bool {
        !self.returns.is_unit() || self.mutable_params().next().is_some()
    }

    /// `result`, and then `final(p)` for each `&mut` parameter.
    pub(crate) fn outcome_names(&self) -> impl Iterator<Item = String> {
        let finals = self.mutable_params().map(|param| format!("final({})", self.params[param].name));
        ["result".to_owned()].into_iter().chain(finals)
    }

    /// Of the result, and then of each `&mut` parameter.
    pub fn outcome_types(&self) -> impl Iterator<Item = &Ty> {
        [&self.returns].into_iter().chain(self.mutable_params().map(|param| &self.params[param].ty))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CallableKind {
    /// Proved, slag or boundary: a caller cannot tell.
    Fn,
    /// Its whole text is a spec.
    Lemma,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Effects {
    /// `fx *`.
    All,
    /// `fx pure` when empty.
    Row(Vec<Effect>),
}

impl Effects {
    /// Whether they neither read nor change the world, so that equal arguments give equal outcomes.
    pub fn are_contained(&self) -> bool {
        matches!(self, Effects::Row(row) if row.iter().all(|it| matches!(it, Effect::Alloc | Effect::Panic | Effect::Diverge)))
    }

    pub fn has(&self, effect: &Effect) -> bool {
        match self {
            Effects::All => true,
            Effects::Row(row) => row.contains(effect),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Effect {
    Read(Resource),
    Write(Resource),
    Net(Resource),
    Platform(Resource),
    Alloc,
    Time,
    Rand,
    Panic,
    Diverge,
    Term,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Resource {
    /// A bare name, such as `stdin` or `db`.
    Named(Name),
    /// A path or a host in quotes.
    Literal(String),
}

/// The code of a fn, a lemma or a const. Its locals start with those of its contract.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Body {
    pub locals: Vec<Local>,
    pub expr: Expr,
}

/// What is asked of a fn besides its contract. Callers do not see it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Claims {
    pub laws: Vec<(NodeId, Law)>,
    /// Each `inhabit`, with its arguments: specs over the body's locals that mention no parameter.
    pub inhabitants: Vec<(NodeId, Vec<Expr>)>,
    /// How many seeded inputs `falsify` asks for.
    pub falsify: u64,
}

/// The fn is pure, has no `&mut` parameter, and has the arity and types that the law needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Law {
    /// Two parameters of one type.
    Commutative,
    /// Two parameters of the result's type.
    Associative,
    /// One or two parameters of the result's type.
    Idempotent,
    /// Parameters and a result that `<=` applies to.
    Monotonic,
}

impl Law {
    pub const ALL: [Law; 4] = [Law::Commutative, Law::Associative, Law::Idempotent, Law::Monotonic];

    pub fn name(self) -> &'static str {
        match self {
            Law::Commutative => "commutative",
            Law::Associative => "associative",
            Law::Idempotent => "idempotent",
            Law::Monotonic => "monotonic",
        }
    }
}
