//! The values that programs compute.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::Int;

/// References and boxes are the values that they hold. The derived order is the language's `<`, and the order of a
/// map's keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Value {
    Bool(bool),
    Int(Int),
    /// A variant and its fields. Tuples and structs are variant 0.
    Data(u32, Arc<Vec<Value>>),
    /// A slice, an array, a `Vec`, or the bytes of a `String`.
    Seq(Arc<Vec<Value>>),
    Map(Arc<BTreeMap<Value, Value>>),
}

impl Value {
    pub fn unit() -> Value {
        Value::data(0, Vec::new())
    }

    pub fn int(value: impl Into<Int>) -> Value {
        Value::Int(value.into())
    }

    pub fn data(variant: u32, fields: Vec<Value>) -> Value {
        Value::Data(variant, Arc::new(fields))
    }

    pub fn option(value: Option<Value>) -> Value {
        Value::data(u32::from(value.is_some()), value.into_iter().collect())
    }

    pub fn seq(elements: Vec<Value>) -> Value {
        Value::Seq(Arc::new(elements))
    }

    pub fn string(bytes: &[u8]) -> Value {
        Value::seq(bytes.iter().map(|&byte| Value::int(byte)).collect())
    }

    pub fn set(elements: impl IntoIterator<Item = Value>) -> Value {
        Value::Map(Arc::new(elements.into_iter().map(|element| (element, Value::unit())).collect()))
    }

    /// How many fields, elements or entries it has.
    pub(crate) fn count(&self) -> usize {
        match self {
            Value::Bool(_) | Value::Int(_) => 0,
            Value::Data(_, parts) | Value::Seq(parts) => parts.len(),
            Value::Map(entries) => entries.len(),
        }
    }

    /// Whether changing it would mean copying it.
    pub(crate) fn is_shared(&self) -> bool {
        match self {
            Value::Bool(_) | Value::Int(_) => false,
            Value::Data(_, parts) | Value::Seq(parts) => Arc::strong_count(parts) > 1,
            Value::Map(entries) => Arc::strong_count(entries) > 1,
        }
    }

    // The accessors below panic on a value of another shape, which well-typed code cannot produce.

    pub(crate) fn is_true(&self) -> bool {
        let Value::Bool(value) = self else { panic!("{self:?} is not a bool") };
        *value
    }

    pub(crate) fn as_int(&self) -> &Int {
        let Value::Int(value) = self else { panic!("{self:?} is not an integer") };
        value
    }

    pub(crate) fn variant(&self) -> u32 {
        let Value::Data(variant, _) = self else { panic!("{self:?} has no variant") };
        *variant
    }

    /// The fields of a variant, or the elements of a sequence.
    pub(crate) fn parts(&self) -> &[Value] {
        let (Value::Data(_, parts) | Value::Seq(parts)) = self else { panic!("{self:?} has no parts") };
        parts
    }

    pub(crate) fn parts_mut(&mut self) -> &mut Vec<Value> {
        let (Value::Data(_, parts) | Value::Seq(parts)) = self else { panic!("{self:?} has no parts") };
        Arc::make_mut(parts)
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.parts().iter().map(|byte| u8::try_from(crate::ir::IntTy::U8.wrap(byte.as_int())).unwrap_or(0)).collect()
    }

    pub(crate) fn entries(&self) -> &BTreeMap<Value, Value> {
        let Value::Map(entries) = self else { panic!("{self:?} is not a map") };
        entries
    }

    pub(crate) fn entries_mut(&mut self) -> &mut BTreeMap<Value, Value> {
        let Value::Map(entries) = self else { panic!("{self:?} is not a map") };
        Arc::make_mut(entries)
    }

    /// The number of values in this one, itself included, counted up to `cap`. A part is always smaller than its
    /// whole, which makes this the measure of structural recursion.
    pub(crate) fn size(&self, cap: u64) -> u64 {
        let add = |size: u64, part: &Value| if size >= cap { size } else { size + part.size(cap - size) };
        match self {
            Value::Bool(_) | Value::Int(_) => 1,
            Value::Data(_, parts) | Value::Seq(parts) => parts.iter().fold(1, add),
            Value::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).fold(1, add),
        }
    }
}
