//! Questions about a type that open the structs and enums in it: its parts, its size, and whether it has a value.

use rowan::TextRange;
use rustc_hash::FxHashSet;
use thermite_ladder::ir::{Field, Name, Ty, TypeDef};

use super::{ErrorKind, state::Lowering};

/// How many parts a type may have once its tuples and structs are written out.
pub(super) const MAX_FLAT_SIZE: u64 = 100_000;

fn name_of(ty: &Ty) -> Option<&Name> {
    if let Ty::Struct(name) | Ty::Enum(name) = ty { Some(name) } else { None }
}

fn field_types(def: &TypeDef) -> impl Iterator<Item = &Ty> {
    def.variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.ty)
}

fn is_inline(ty: &Ty) -> bool {
    !matches!(ty, Ty::Box(_) | Ty::Vec(_) | Ty::Map(..))
}

/// Whether `ty` has a finite value, given the structs and enums that are known to have one.
fn has_value(ty: &Ty, known: &FxHashSet<Name>) -> bool {
    match ty {
        Ty::Struct(name) | Ty::Enum(name) => known.contains(name),
        Ty::Bool | Ty::Int(_) | Ty::String | Ty::Option(_) | Ty::Slice(_) | Ty::Vec(_) | Ty::Map(..) => true,
        Ty::Result(ok, err) => has_value(ok, known) || has_value(err, known),
        Ty::Tuple(_) | Ty::Box(_) | Ty::Ref(_) | Ty::Array(..) => ty.arguments().iter().all(|it| has_value(it, known)),
    }
}

impl Lowering<'_> {
    /// The `roots` and the types inside them, going only into those that pass `enter`.
    fn parts(&mut self, roots: Vec<Ty>, range: TextRange, enter: fn(&Ty) -> bool) -> Vec<Ty> {
        let (mut pending, mut found, mut opened) = (roots, Vec::new(), FxHashSet::default());
        while let Some(part) = pending.pop() {
            match name_of(&part) {
                Some(name) if !opened.insert(name.clone()) => continue,
                Some(name) => pending.extend(self.fields_of(name, range)),
                None if enter(&part) => pending.extend(part.arguments().into_iter().cloned()),
                None => {}
            }
            found.push(part);
        }
        found
    }

    fn fields_of(&mut self, name: &Name, range: TextRange) -> Vec<Ty> {
        self.type_def(name, range).map(|def| field_types(&def).cloned().collect()).unwrap_or_default()
    }

    /// `ty` or a type at any depth inside it that passes `test`.
    pub(super) fn find_part(&mut self, ty: &Ty, range: TextRange, test: impl Fn(&mut Self, &Ty) -> bool) -> Option<Ty> {
        self.parts(vec![ty.clone()], range, |_| true).into_iter().find(|part| test(self, part))
    }

    fn holds_itself(&mut self, name: &Name, range: TextRange, enter: fn(&Ty) -> bool) -> bool {
        let fields = self.fields_of(name, range);
        self.parts(fields, range, enter).iter().any(|part| name_of(part) == Some(name))
    }

    pub(super) fn is_recursive(&mut self, ty: &Ty, range: TextRange) -> bool {
        name_of(ty).is_some_and(|name| self.holds_itself(name, range, |_| true))
    }

    /// A struct or an enum that is too large is reported where it is defined, and only blocks its users.
    pub(super) fn usable_flat_size(&mut self, name: &Name, range: TextRange) -> u64 {
        let size = self.named_flat_size(name, range);
        if size <= MAX_FLAT_SIZE {
            return size;
        }
        self.block_on(name, range);
        1
    }

    fn named_flat_size(&mut self, name: &Name, range: TextRange) -> u64 {
        if let Some(size) = self.flat_sizes.get(name) {
            return *size;
        }
        let Ok(def) = self.type_def(name, range) else { return 1 };
        // Where the type holds itself, it counts once.
        self.flat_sizes.insert(name.clone(), 1);
        let variants = def.variants.iter();
        let size = variants.map(|it| self.total_flat_size(it.fields.iter().map(|field| &field.ty), range)).max();
        self.flat_sizes.insert(name.clone(), size.unwrap_or(1));
        size.unwrap_or(1)
    }

    fn total_flat_size<'t>(&mut self, types: impl IntoIterator<Item = &'t Ty>, range: TextRange) -> u64 {
        types.into_iter().map(|ty| self.flat_size(ty, range)).fold(0, u64::saturating_add).max(1)
    }

    fn flat_size(&mut self, ty: &Ty, range: TextRange) -> u64 {
        match ty {
            Ty::Struct(name) | Ty::Enum(name) => self.named_flat_size(name, range),
            // The links of recursive types, which nothing writes out.
            Ty::Vec(_) | Ty::Map(..) => 1,
            Ty::Box(inner) if matches!(**inner, Ty::Enum(_)) => 1,
            _ => self.total_flat_size(ty.arguments(), range),
        }
    }

    /// Refuses a struct or an enum that Rust could not lay out, or that the solver could not declare.
    pub(super) fn check_layout(&mut self, def: &TypeDef, range: TextRange) {
        let name = &def.name;
        if self.holds_itself(name, range, is_inline) {
            self.error(ErrorKind::Type, range, format!("`{name}` holds itself, so its size is infinite"))
                .help(format!("put the inner one in a box: `Box<{name}>`"));
        } else if def.variants.is_empty() {
            self.error(ErrorKind::Type, range, format!("`{name}` has no variant, so it has no value"));
        } else if let Some(culprit) = self.part_without_value(def, range) {
            if self.holds_itself(name, range, |_| true) {
                self.error(ErrorKind::Type, range, format!("`{name}` has no finite value"))
                    .help("end the recursion with a variant that does not recurse, or with an `Option`");
            } else {
                self.block_on(&culprit, range);
            }
        } else if self.named_flat_size(name, range) > MAX_FLAT_SIZE {
            self.report_too_large(range);
        }
    }

    /// If `def` has no finite value, a type inside it that has none.
    fn part_without_value(&mut self, def: &TypeDef, range: TextRange) -> Option<Name> {
        let parts = self.parts(field_types(def).cloned().collect(), range, |_| true);
        let names = parts.iter().rev().filter_map(name_of).chain([&def.name]);
        let mut open: Vec<_> = names.map(|name| (name.clone(), self.type_def(name, range).ok())).collect();
        let mut known = FxHashSet::default();
        loop {
            let before = open.len();
            open.retain(|(name, def)| {
                let is_buildable = |fields: &[Field]| fields.iter().all(|it| has_value(&it.ty, &known));
                let is_known = def.as_ref().is_none_or(|def| def.variants.iter().any(|it| is_buildable(&it.fields)));
                if is_known {
                    known.insert(name.clone());
                }
                !is_known
            });
            if open.len() == before {
                return open.first().filter(|_| !known.contains(&def.name)).map(|(name, _)| name.clone());
            }
        }
    }
}
