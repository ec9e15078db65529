//! Thermite's names as Rust's. Different names stay different, and none takes over a name of the generated code.

use proc_macro2::{Ident, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Package;
use crate::ir::{Local, LocalId};

/// These have a raw form.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type \
    typeof unsafe unsized use virtual where while yield";
/// These have none.
const NO_IDENTIFIERS: &str = "_ crate self Self super";
const TAKEN_VALUES: &str = "Some None Ok Err Forall Exists Count Filter Image First";
const TAKEN_TYPES: &str = "bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 str Box Vec Option Result String Text Map Val \
    Shape Checked Reflect Parts alloc core std rt checked requires ensures shapes tuples foreign types thermite \
    kani models program specs";

fn is_in(words: &str, name: &str) -> bool {
    words.split_whitespace().any(|word| word == name)
}

/// A name that is taken gets a `_` more, and so does each that differs from it only by those.
fn avoiding(taken: &str, name: &str) -> Ident {
    let stem = Some(name.trim_end_matches('_')).filter(|stem| !stem.is_empty()).unwrap_or("_");
    if is_in(taken, stem) || is_in(NO_IDENTIFIERS, stem) {
        Ident::new(&format!("{name}_"), Span::call_site())
    } else {
        as_it_is(name)
    }
}

/// A name that Rust has given already.
pub(super) fn as_it_is(name: &str) -> Ident {
    // Rust allows this character in a name, and Thermite does not.
    let name = &name.replace("::", "\u{b7}");
    if is_in(KEYWORDS, name) { Ident::new_raw(name, Span::call_site()) } else { Ident::new(name, Span::call_site()) }
}

pub(super) fn of_type(name: &str) -> Ident {
    avoiding(TAKEN_TYPES, name)
}

/// Of a fn or a const.
pub(super) fn of_value(name: &str) -> Ident {
    avoiding(TAKEN_VALUES, name)
}

/// Of a field or a variant.
pub(super) fn of_member(name: &str) -> Ident {
    avoiding("", name)
}

/// The variables of one function. No two share a name, and none hides an item.
pub(super) struct Scope<'a> {
    package: &'a Package,
    locals: &'a [Local],
    names: Vec<Option<Ident>>,
    used: FxHashSet<String>,
    /// The last number that each hint was given.
    tried: FxHashMap<String, usize>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(package: &'a Package, locals: &'a [Local]) -> Scope<'a> {
        Scope {
            package,
            locals,
            names: vec![None; locals.len()],
            used: FxHashSet::default(),
            tried: FxHashMap::default(),
        }
    }

    pub(super) fn local(&mut self, local: LocalId) -> Ident {
        let name = self.names[local.index()].take().unwrap_or_else(|| self.fresh(&self.locals[local.index()].name));
        self.names[local.index()].insert(name).clone()
    }

    pub(super) fn fresh(&mut self, hint: &str) -> Ident {
        let hint = if hint == "_" { "unnamed" } else { hint };
        let is_item = |name: &str| self.package.functions.contains_key(name) || self.package.consts.contains_key(name);
        let tried = self.tried.entry(hint.to_owned()).or_default();
        let mut candidates =
            (*tried + 1..).map(|it| (it, if it == 1 { hint.to_owned() } else { format!("{hint}_{it}") }));
        let (number, name) =
            candidates.find(|(_, it)| !is_item(it) && !self.used.contains(it)).expect("numbers do not end");
        *tried = number;
        let ident = of_value(&name);
        self.used.insert(name);
        ident
    }
}
