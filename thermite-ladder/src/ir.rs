//! The typed core form: what the interpreter, the prover and the printers all read.
//!
//! It holds no spans and no comments, so two items that differ only in layout are equal. Operands are evaluated
//! in the order in which they are stored. The same expression type serves bodies and specs; where it stands
//! decides whether its integers are machine integers or exact.

pub mod builtin;
mod entry;
mod expr;
mod fact;
pub mod generics;
pub mod grants;
mod item;
pub(crate) mod laws;
mod obligation;
pub mod path;
pub(crate) mod places;
pub mod streams;
mod totality;
mod ty;
mod unit;
mod value;
mod visit;

pub(crate) use entry::Entry;
pub use expr::*;
pub use fact::*;
pub use item::*;
pub use obligation::*;
pub use totality::are_total_in_spec;
pub use ty::*;
pub use unit::*;
pub use value::Value;
pub use visit::Given;

/// An exact integer.
pub type Int = dashu_int::IBig;

/// The name of an item, field, variant or local. That of an item may have a package: see [`path`].
pub type Name = smol_str::SmolStr;
