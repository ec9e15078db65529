//! Types under inference: a graph in which a variable becomes a link once it is solved.

use std::rc::Rc;

use thermite_ladder::ir::{IntTy, MapKind, Name, Ty, TypeParam};

/// Types share parts, so a walk can be exponentially longer than the text. All walks of one item share this budget.
const MAX_STEPS: u32 = 2_000_000;

/// How many parts of a type a message spells out.
const MAX_SHOWN_PARTS: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Type(u32);

impl Type {
    /// Of an expression that has already been reported. It agrees with every type.
    pub(super) const ERROR: Type = Type(0);
    pub(super) const BOOL: Type = Type(1);
    pub(super) const UNIT: Type = Type(2);
    pub(super) const STRING: Type = Type(3);
    pub(super) const INT: Type = Type(4);
    pub(super) const U8: Type = Type(5);
    pub(super) const U32: Type = Type(6);
    pub(super) const U64: Type = Type(7);
    pub(super) const USIZE: Type = Type(8);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Error,
    Unknown,
    /// Some machine type, not yet known.
    Integer,
    Bool,
    Int(IntTy),
    Tuple(Rc<[Type]>),
    Struct(Name, Rc<[Type]>),
    Enum(Name, Rc<[Type]>),
    Param(TypeParam),
    Option(Type),
    Result(Type, Type),
    Box(Type),
    Ref(Type),
    Slice(Type),
    Array(Type, u64),
    Vec(Type),
    String,
    Map(Type, Type),
    Set(Type),
}

impl Kind {
    pub(super) fn arguments(&self) -> Vec<Type> {
        let mut arguments = Vec::new();
        self.map(|argument| {
            arguments.push(argument);
            argument
        });
        arguments
    }

    fn map(&self, mut change: impl FnMut(Type) -> Type) -> Kind {
        match *self {
            Kind::Error | Kind::Unknown | Kind::Integer | Kind::Bool | Kind::Int(_) => self.clone(),
            Kind::Param(_) | Kind::String => self.clone(),
            Kind::Struct(ref name, ref parts) => {
                Kind::Struct(name.clone(), parts.iter().copied().map(change).collect())
            }
            Kind::Enum(ref name, ref parts) => Kind::Enum(name.clone(), parts.iter().copied().map(change).collect()),
            Kind::Tuple(ref parts) => Kind::Tuple(parts.iter().copied().map(change).collect()),
            Kind::Option(a) => Kind::Option(change(a)),
            Kind::Result(a, b) => Kind::Result(change(a), change(b)),
            Kind::Box(a) => Kind::Box(change(a)),
            Kind::Ref(a) => Kind::Ref(change(a)),
            Kind::Slice(a) => Kind::Slice(change(a)),
            Kind::Array(a, length) => Kind::Array(change(a), length),
            Kind::Vec(a) => Kind::Vec(change(a)),
            Kind::Set(a) => Kind::Set(change(a)),
            Kind::Map(a, b) => Kind::Map(change(a), change(b)),
        }
    }

    /// Whether the two differ in their arguments at most.
    pub(super) fn has_head_of(&self, other: &Kind) -> bool {
        self.map(|_| Type::ERROR) == other.map(|_| Type::ERROR)
    }

    /// Of a slice, an array or a `Vec`.
    pub(super) fn element(&self) -> Option<Type> {
        if let Kind::Slice(element) | Kind::Array(element, _) | Kind::Vec(element) = *self {
            Some(element)
        } else {
            None
        }
    }

    /// In a spec a `String` is a sequence too.
    pub(super) fn spec_element(&self) -> Option<Type> {
        if *self == Kind::String { Some(Type::U8) } else { self.element() }
    }

    pub(super) fn is_integer(&self) -> bool {
        matches!(self, Kind::Int(_) | Kind::Integer)
    }
}

enum Slot {
    Is(Kind),
    SameAs(Type),
}

pub(super) struct Table {
    slots: Vec<Slot>,
    steps: u32,
    /// The types below this one belong to a body whose inference is over.
    settled: Type,
}

impl Table {
    pub(super) fn new() -> Table {
        let plain = [Kind::Error, Kind::Bool, Kind::Tuple(Rc::new([])), Kind::String];
        let integers = [IntTy::Int, IntTy::U8, IntTy::U32, IntTy::U64, IntTy::Usize].map(Kind::Int);
        Table { slots: plain.into_iter().chain(integers).map(Slot::Is).collect(), steps: 0, settled: Type::ERROR }
    }

    pub(super) fn add(&mut self, kind: Kind) -> Type {
        self.slots.push(Slot::Is(kind));
        Type(self.slots.len() as u32 - 1)
    }

    pub(super) fn import(&mut self, ty: &Ty) -> Type {
        self.import_at(ty, &[])
    }

    /// With these in the place of its parameters, if there are any.
    pub(super) fn import_at(&mut self, ty: &Ty, at: &[Type]) -> Type {
        let kind = match ty {
            Ty::Bool => return Type::BOOL,
            Ty::String => return Type::STRING,
            Ty::Param(param) if at.is_empty() => Kind::Param(param.clone()),
            Ty::Param(param) => return at[param.position as usize],
            Ty::Int(int) => Kind::Int(*int),
            Ty::Tuple(parts) => Kind::Tuple(parts.iter().map(|part| self.import_at(part, at)).collect()),
            Ty::Struct(name, parts) => {
                Kind::Struct(name.clone(), parts.iter().map(|part| self.import_at(part, at)).collect())
            }
            Ty::Enum(name, parts) => {
                Kind::Enum(name.clone(), parts.iter().map(|part| self.import_at(part, at)).collect())
            }
            Ty::Option(a) => Kind::Option(self.import_at(a, at)),
            Ty::Result(a, b) => Kind::Result(self.import_at(a, at), self.import_at(b, at)),
            Ty::Box(a) => Kind::Box(self.import_at(a, at)),
            Ty::Ref(a) => Kind::Ref(self.import_at(a, at)),
            Ty::Slice(a) => Kind::Slice(self.import_at(a, at)),
            Ty::Array(a, length) => Kind::Array(self.import_at(a, at), *length),
            Ty::Vec(a) => Kind::Vec(self.import_at(a, at)),
            Ty::Map(a, _, MapKind::Set) => Kind::Set(self.import_at(a, at)),
            Ty::Map(a, b, MapKind::Map) => Kind::Map(self.import_at(a, at), self.import_at(b, at)),
        };
        self.add(kind)
    }

    /// The type that stands for all those found equal to `ty`.
    pub(super) fn resolve(&self, mut ty: Type) -> (Type, Kind) {
        loop {
            match &self.slots[ty.0 as usize] {
                Slot::Is(kind) => return (ty, kind.clone()),
                Slot::SameAs(next) => ty = *next,
            }
        }
    }

    pub(super) fn kind(&self, ty: Type) -> Kind {
        self.resolve(ty).1
    }

    /// The type under all references and boxes.
    pub(super) fn peel(&self, mut ty: Type) -> Type {
        while let Kind::Ref(inner) | Kind::Box(inner) = self.kind(ty) {
            ty = inner;
        }
        ty
    }

    pub(super) fn peeled_kind(&self, ty: Type) -> Kind {
        self.kind(self.peel(ty))
    }

    /// Once this holds, every walk succeeds at once and the item must be refused.
    pub(super) fn is_exhausted(&self) -> bool {
        self.steps >= MAX_STEPS
    }

    fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_add(1);
        !self.is_exhausted()
    }

    fn link(&mut self, variable: Type, ty: Type) {
        self.slots[variable.0 as usize] = Slot::SameAs(ty);
    }

    fn bind(&mut self, variable: Type, ty: Type) -> bool {
        if self.occurs(variable, ty) {
            return false;
        }
        self.link(variable, if self.is_exhausted() { Type::ERROR } else { ty });
        true
    }

    fn occurs(&mut self, variable: Type, within: Type) -> bool {
        let (within, kind) = self.resolve(within);
        self.step() && (within == variable || kind.arguments().into_iter().any(|part| self.occurs(variable, part)))
    }

    /// Makes two types equal, as a body needs.
    pub(super) fn unify(&mut self, a: Type, b: Type) -> bool {
        let ((a, a_kind), (b, b_kind)) = (self.resolve(a), self.resolve(b));
        if a == b || !self.step() {
            return true;
        }
        match (&a_kind, &b_kind) {
            (Kind::Unknown, Kind::Unknown) | (Kind::Integer, Kind::Integer) => self.bind(a.max(b), a.min(b)),
            (Kind::Unknown, _) | (Kind::Integer, Kind::Int(_) | Kind::Error) => self.bind(a, b),
            (_, Kind::Unknown) | (Kind::Int(_) | Kind::Error, Kind::Integer) => self.bind(b, a),
            (Kind::Error, other) | (other, Kind::Error) => {
                other.arguments().into_iter().all(|part| self.unify(part, Type::ERROR))
            }
            _ => {
                let mut pairs = a_kind.arguments().into_iter().zip(b_kind.arguments());
                a_kind.has_head_of(&b_kind) && pairs.all(|(a, b)| self.unify(a, b))
            }
        }
    }

    /// The type that holds the values of both, as a spec needs: integers mix, sequences mix, and references and
    /// boxes mean nothing. `None` if their shapes differ.
    pub(super) fn join(&mut self, a: Type, b: Type) -> Option<Type> {
        let ((a, a_kind), (b, b_kind)) = (self.resolve(self.peel(a)), self.resolve(self.peel(b)));
        if a == b || !self.step() {
            return Some(a);
        }
        match (&a_kind, &b_kind) {
            (Kind::Unknown, Kind::Unknown) => self.bind(a.max(b), a.min(b)).then_some(a),
            (Kind::Unknown, _) => self.solve_from_spec(a, b),
            (_, Kind::Unknown) => self.solve_from_spec(b, a),
            (Kind::Error, _) | (_, Kind::Error) => Some(Type::ERROR),
            (Kind::Int(x), Kind::Int(y)) => Some(if x == y { a } else { Type::INT }),
            _ if a_kind.has_head_of(&b_kind) => {
                let pairs = a_kind.arguments().into_iter().zip(b_kind.arguments());
                let mut joined = pairs.map(|(a, b)| self.join(a, b)).collect::<Option<Vec<_>>>()?.into_iter();
                Some(self.add(a_kind.map(|part| joined.next().unwrap_or(part))))
            }
            _ => {
                let element = self.join(a_kind.spec_element()?, b_kind.spec_element()?)?;
                Some(self.add(Kind::Slice(element)))
            }
        }
    }

    /// A hole can leave a type of the body open. A spec may then decide it, but only for a type that a body can have.
    fn solve_from_spec(&mut self, variable: Type, ty: Type) -> Option<Type> {
        let solution = if variable < self.settled { self.runnable(ty) } else { ty };
        self.bind(variable, solution).then_some(ty)
    }

    fn runnable(&mut self, ty: Type) -> Type {
        let (ty, kind) = self.resolve(ty);
        let kind = match kind {
            _ if !self.step() => return Type::ERROR,
            Kind::Unknown => return ty,
            Kind::Int(IntTy::Int | IntTy::Nat) => return Type::U64,
            Kind::Ref(inner) => return self.runnable(inner),
            Kind::Slice(element) => Kind::Vec(self.runnable(element)),
            other => other.map(|part| self.runnable(part)),
        };
        self.add(kind)
    }

    /// Ends the inference of a body: an integer that nothing constrained is a `u64`.
    pub(super) fn settle(&mut self) {
        for slot in &mut self.slots {
            if matches!(slot, Slot::Is(Kind::Integer)) {
                *slot = Slot::SameAs(Type::U64);
            }
        }
        self.settled = Type(self.slots.len() as u32);
    }

    pub(super) fn show(&self, ty: Type) -> String {
        self.show_within(ty, &mut { MAX_SHOWN_PARTS })
    }

    fn show_within(&self, ty: Type, budget: &mut u32) -> String {
        if *budget == 0 {
            return "..".into();
        }
        *budget -= 1;
        let kind = self.kind(ty);
        let parts = kind.arguments().into_iter().take(MAX_SHOWN_PARTS as usize);
        let inner = parts.map(|part| self.show_within(part, budget)).collect::<Vec<_>>().join(", ");
        match kind {
            Kind::Error | Kind::Unknown => "_".into(),
            Kind::Integer => "{integer}".into(),
            Kind::Bool => "bool".into(),
            Kind::Int(int) => int.name().into(),
            Kind::Tuple(parts) if parts.len() == 1 => format!("({inner},)"),
            Kind::Tuple(_) => format!("({inner})"),
            Kind::Struct(name, _) | Kind::Enum(name, _) if inner.is_empty() => {
                name.trim_start_matches(thermite_ladder::ir::builtin::PRELUDE_PREFIX).into()
            }
            Kind::Struct(name, _) | Kind::Enum(name, _) => format!("{name}<{inner}>"),
            Kind::Param(param) => param.name.into(),
            Kind::Option(_) => format!("Option<{inner}>"),
            Kind::Result(..) => format!("Result<{inner}>"),
            Kind::Box(_) => format!("Box<{inner}>"),
            Kind::Ref(_) => format!("&{inner}"),
            Kind::Slice(_) => format!("[{inner}]"),
            Kind::Array(_, length) => format!("[{inner}; {length}]"),
            Kind::Vec(_) => format!("Vec<{inner}>"),
            Kind::String => "String".into(),
            Kind::Set(_) => format!("Set<{inner}>"),
            Kind::Map(..) => format!("Map<{inner}>"),
        }
    }
}
