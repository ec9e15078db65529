//! Types.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{Int, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum IntTy {
    U8,
    U16,
    U32,
    U64,
    U128,
    Usize,
    I8,
    I16,
    I32,
    I64,
    I128,
    /// Specs only.
    Int,
    /// Specs only.
    Nat,
}

impl IntTy {
    pub const ALL: [IntTy; 13] = {
        use IntTy::*;
        [U8, U16, U32, U64, U128, Usize, I8, I16, I32, I64, I128, Int, Nat]
    };

    pub fn name(self) -> &'static str {
        match self {
            IntTy::U8 => "u8",
            IntTy::U16 => "u16",
            IntTy::U32 => "u32",
            IntTy::U64 => "u64",
            IntTy::U128 => "u128",
            IntTy::Usize => "usize",
            IntTy::I8 => "i8",
            IntTy::I16 => "i16",
            IntTy::I32 => "i32",
            IntTy::I64 => "i64",
            IntTy::I128 => "i128",
            IntTy::Int => "int",
            IntTy::Nat => "nat",
        }
    }

    /// The width of a machine type.
    pub fn bits(self) -> Option<u32> {
        match self {
            IntTy::U8 | IntTy::I8 => Some(8),
            IntTy::U16 | IntTy::I16 => Some(16),
            IntTy::U32 | IntTy::I32 => Some(32),
            IntTy::U64 | IntTy::Usize | IntTy::I64 => Some(64),
            IntTy::U128 | IntTy::I128 => Some(128),
            IntTy::Int | IntTy::Nat => None,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, IntTy::I8 | IntTy::I16 | IntTy::I32 | IntTy::I64 | IntTy::I128 | IntTy::Int)
    }

    pub fn lowest(self) -> Option<Int> {
        if self.is_signed() { self.bits().map(|bits| -power_of_two(bits - 1)) } else { Some(Int::ZERO) }
    }

    pub fn highest(self) -> Option<Int> {
        self.bits().map(|bits| power_of_two(bits - u32::from(self.is_signed())) - Int::ONE)
    }

    pub fn contains(self, value: &Int) -> bool {
        self.lowest().is_none_or(|lowest| lowest <= *value) && self.highest().is_none_or(|highest| *value <= highest)
    }

    /// What `value as Self` gives for a machine type; `int` and `nat` leave it alone.
    pub fn wrap(self, value: &Int) -> Int {
        let (Some(bits), Some(lowest)) = (self.bits(), self.lowest()) else { return value.clone() };
        ((value - &lowest) & (power_of_two(bits) - Int::ONE)) + lowest
    }

    /// The unsigned machine type of the same width, `u64` for `int` and `nat`.
    pub fn unsigned(self) -> IntTy {
        match self.bits() {
            Some(8) => IntTy::U8,
            Some(16) => IntTy::U16,
            Some(32) => IntTy::U32,
            Some(128) => IntTy::U128,
            _ => IntTy::U64,
        }
    }
}

pub fn power_of_two(exponent: u32) -> Int {
    Int::ONE << exponent as usize
}

/// There is no `&mut` type: a `&mut T` parameter is a local of type `T` with [`super::Param::mutable`] set.
/// Nor is there a type of `return`: an expression that never ends has whatever type its context wants.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Ty {
    Bool,
    Int(IntTy),
    Tuple(Arc<[Ty]>),
    /// With its type arguments, like an enum.
    Struct(Name, Arc<[Ty]>),
    Enum(Name, Arc<[Ty]>),
    Param(TypeParam),
    /// Variant 0 is `None`, 1 is `Some`.
    Option(Arc<Ty>),
    /// Variant 0 is `Ok`, 1 is `Err`.
    Result(Arc<Ty>, Arc<Ty>),
    Box(Arc<Ty>),
    /// A shared reference.
    Ref(Arc<Ty>),
    Slice(Arc<Ty>),
    Array(Arc<Ty>, u64),
    Vec(Arc<Ty>),
    String,
    Map(Arc<Ty>, Arc<Ty>, MapKind),
}

/// A set is a map to `()`, under a name and with methods of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MapKind {
    Map,
    Set,
}

/// A type parameter of the item in which it stands. See [`super::generics`] for what a proof takes it to be.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TypeParam {
    pub position: u32,
    pub name: Name,
    pub is_ord: bool,
    /// It is if it is `Copy`.
    pub is_clone: bool,
    pub is_copy: bool,
}

impl Ty {
    pub const USIZE: Ty = Ty::Int(IntTy::Usize);
    pub const U8: Ty = Ty::Int(IntTy::U8);
    pub const U64: Ty = Ty::Int(IntTy::U64);
    pub const INT: Ty = Ty::Int(IntTy::Int);

    pub fn unit() -> Ty {
        Ty::Tuple(Arc::new([]))
    }

    pub fn set(element: Arc<Ty>) -> Ty {
        Ty::Map(element, Ty::unit().into(), MapKind::Set)
    }

    pub fn is_set(&self) -> bool {
        matches!(self.peeled(), Ty::Map(_, _, MapKind::Set))
    }

    /// Whether it is a map or a set.
    pub fn has_keys(&self) -> bool {
        matches!(self.peeled(), Ty::Map(..))
    }

    /// What `[..]` gives: an element of a sequence, or a value of a map.
    pub(crate) fn indexed(&self) -> Option<&Ty> {
        if let Ty::Map(_, value, _) = self.peeled() { Some(value) } else { self.element() }
    }

    /// Whether it is `u128` or `i128`.
    pub fn is_wide(&self) -> bool {
        matches!(self.as_int(), Some(IntTy::U128 | IntTy::I128))
    }

    pub fn is_unit(&self) -> bool {
        matches!(self, Ty::Tuple(parts) if parts.is_empty())
    }

    /// The type under all references and boxes, which hold the same values as their contents.
    pub fn peeled(&self) -> &Ty {
        match self {
            Ty::Box(inner) | Ty::Ref(inner) => inner.peeled(),
            other => other,
        }
    }

    pub fn as_int(&self) -> Option<IntTy> {
        if let Ty::Int(int) = self.peeled() { Some(*int) } else { None }
    }

    /// The width at which bits of this type are read: its own, or `u64` if it has none.
    pub(crate) fn machine_type(&self) -> IntTy {
        self.as_int().filter(|ty| ty.bits().is_some()).unwrap_or(IntTy::U64)
    }

    /// The element type of a slice, array, `Vec` or `String`.
    pub fn element(&self) -> Option<&Ty> {
        match self.peeled() {
            Ty::Slice(element) | Ty::Array(element, _) | Ty::Vec(element) => Some(element),
            Ty::String => Some(&Ty::Int(IntTy::U8)),
            _ => None,
        }
    }

    /// The types written inside this one. Structs and enums are not opened.
    pub fn arguments(&self) -> Vec<&Ty> {
        match self {
            Ty::Bool | Ty::Int(_) | Ty::Param(_) | Ty::String => Vec::new(),
            Ty::Tuple(parts) | Ty::Struct(_, parts) | Ty::Enum(_, parts) => parts.iter().collect(),
            Ty::Option(a) | Ty::Box(a) | Ty::Ref(a) | Ty::Slice(a) | Ty::Array(a, _) | Ty::Vec(a) => vec![a],
            Ty::Result(a, b) | Ty::Map(a, b, _) => vec![a, b],
        }
    }

    /// With each of its [arguments](Ty::arguments) changed.
    pub fn map(&self, mut change: impl FnMut(&Ty) -> Ty) -> Ty {
        match self {
            Ty::Bool | Ty::Int(_) | Ty::Param(_) | Ty::String => self.clone(),
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(change).collect()),
            Ty::Struct(name, parts) => Ty::Struct(name.clone(), parts.iter().map(change).collect()),
            Ty::Enum(name, parts) => Ty::Enum(name.clone(), parts.iter().map(change).collect()),
            Ty::Option(a) => Ty::Option(change(a).into()),
            Ty::Box(a) => Ty::Box(change(a).into()),
            Ty::Ref(a) => Ty::Ref(change(a).into()),
            Ty::Slice(a) => Ty::Slice(change(a).into()),
            Ty::Array(a, length) => Ty::Array(change(a).into(), *length),
            Ty::Vec(a) => Ty::Vec(change(a).into()),
            Ty::Result(a, b) => Ty::Result(change(a).into(), change(b).into()),
            Ty::Map(a, b, kind) => Ty::Map(change(a).into(), change(b).into(), *kind),
        }
    }

    /// Whether it, or a type that is written inside it, passes `test`.
    pub fn any(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self) || self.arguments().into_iter().any(|argument| argument.any(test))
    }

    /// Of the value itself, and not of its fields or elements.
    pub fn may_be_on_heap(&self) -> bool {
        matches!(self, Ty::Box(_) | Ty::Vec(_) | Ty::String | Ty::Map(..) | Ty::Param(TypeParam { is_copy: false, .. }))
    }

    pub fn has_param(&self) -> bool {
        self.any(&|part| matches!(part, Ty::Param(_)))
    }

    /// Whether it is a struct or an enum with type arguments.
    pub fn is_instance(&self) -> bool {
        matches!(self, Ty::Struct(_, arguments) | Ty::Enum(_, arguments) if !arguments.is_empty())
    }

    /// With these in the place of its parameters. With none, it stays as it is.
    pub fn at(&self, arguments: &[Ty]) -> Ty {
        match self {
            _ if arguments.is_empty() => self.clone(),
            Ty::Param(param) => arguments[param.position as usize].clone(),
            _ => self.map(|part| part.at(arguments)),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Bool => f.write_str("bool"),
            Ty::Int(int) => f.write_str(int.name()),
            Ty::Tuple(parts) if parts.len() == 1 => write!(f, "({},)", parts[0]),
            Ty::Tuple(parts) => write!(f, "({})", parts.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ")),
            Ty::Struct(name, parts) | Ty::Enum(name, parts) if parts.is_empty() => {
                f.write_str(name.trim_start_matches(super::builtin::PRELUDE_PREFIX))
            }
            Ty::Struct(name, parts) | Ty::Enum(name, parts) => {
                write!(f, "{name}<{}>", parts.iter().map(Ty::to_string).collect::<Vec<_>>().join(", "))
            }
            Ty::Param(param) => f.write_str(&param.name),
            Ty::Option(inner) => write!(f, "Option<{inner}>"),
            Ty::Result(ok, err) => write!(f, "Result<{ok}, {err}>"),
            Ty::Box(inner) => write!(f, "Box<{inner}>"),
            Ty::Ref(inner) => write!(f, "&{inner}"),
            Ty::Slice(element) => write!(f, "[{element}]"),
            Ty::Array(element, length) => write!(f, "[{element}; {length}]"),
            Ty::Vec(element) => write!(f, "Vec<{element}>"),
            Ty::String => f.write_str("String"),
            Ty::Map(element, _, MapKind::Set) => write!(f, "Set<{element}>"),
            Ty::Map(key, value, MapKind::Map) => write!(f, "Map<{key}, {value}>"),
        }
    }
}

pub(crate) fn width(ty: IntTy) -> u32 {
    ty.bits().unwrap_or(64)
}
