//! Questions about a type that open the structs and enums in it: its parts, its size, and whether it has a value.

use std::sync::Arc;

use indexmap::IndexSet;
use rowan::TextRange;
use rustc_hash::FxHashSet;
use thermite_ladder::ir::{Field, Name, Ty, TypeDef};

use super::{ErrorKind, state::Lowering};

/// How many parts a type may have once its tuples and structs are written out.
pub(super) const MAX_FLAT_SIZE: u64 = 100_000;

fn name_of(ty: &Ty) -> Option<&Name> {
    if let Ty::Struct(name, _) | Ty::Enum(name, _) = ty { Some(name) } else { None }
}

fn field_types(def: &TypeDef) -> impl Iterator<Item = &Ty> {
    def.variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.ty)
}

fn is_inline(ty: &Ty) -> bool {
    !matches!(ty, Ty::Box(_) | Ty::Vec(_) | Ty::Map(..))
}

/// Whether `ty` has a finite value, given the structs and enums that are known to have one.
fn has_value(ty: &Ty, known: &FxHashSet<Ty>) -> bool {
    match ty {
        Ty::Struct(..) | Ty::Enum(..) => known.contains(ty),
        Ty::Bool | Ty::Int(_) | Ty::Param(_) | Ty::String | Ty::Option(_) | Ty::Slice(_) | Ty::Vec(_) | Ty::Map(..) => {
            true
        }
        Ty::Result(ok, err) => has_value(ok, known) || has_value(err, known),
        Ty::Tuple(_) | Ty::Box(_) | Ty::Ref(_) | Ty::Array(..) => ty.arguments().iter().all(|it| has_value(it, known)),
    }
}

/// Whether it is a parameter, or has none.
impl Lowering<'_> {
    /// The `roots` and the types inside them. A generic type is opened as it is declared, and its arguments stand for
    /// its parameters. So this ends, also for a recursion that grows.
    fn parts(&mut self, roots: Vec<Ty>, range: TextRange) -> Vec<Ty> {
        let (mut found, mut opened) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<(Ty, bool)> = roots.into_iter().map(|root| (root, false)).collect();
        while let Some((part, is_declared)) = pending.pop() {
            pending.extend(part.arguments().into_iter().map(|argument| (argument.clone(), is_declared)));
            match name_of(&part) {
                Some(name) if opened.insert(name.clone()) => {
                    pending.extend(self.fields_of(name, range).into_iter().map(|it| (it, true)))
                }
                None if is_declared && matches!(part, Ty::Param(_)) => continue,
                _ => {}
            }
            found.push(part);
        }
        found
    }

    /// The structs and enums in the `roots`, each at its arguments, going only into the types that pass `enter`.
    /// No recursion may grow. It stops at a limit, beyond which no unit is instantiated either.
    fn instances(&mut self, roots: Vec<Ty>, range: TextRange, enter: fn(&Ty) -> bool) -> IndexSet<Ty> {
        let (mut pending, mut found, mut left) = (roots, IndexSet::new(), MAX_FLAT_SIZE);
        while let Some(part) = pending.pop() {
            match &part {
                Ty::Struct(name, at) | Ty::Enum(name, at) => {
                    left = left.saturating_sub(if at.is_empty() { 0 } else { part.to_string().len() as u64 });
                    if left == 0 {
                        self.report_too_large(range);
                        break;
                    } else if found.insert(part.clone()) {
                        pending.extend(self.fields_of(name, range).iter().map(|field| field.at(at)));
                    }
                }
                _ => pending.extend(part.arguments().into_iter().filter(|_| enter(&part)).cloned()),
            }
        }
        found
    }

    fn fields_of(&mut self, name: &Name, range: TextRange) -> Vec<Ty> {
        self.type_def(name, range).map(|def| field_types(&def).cloned().collect()).unwrap_or_default()
    }

    /// `ty` or a type at any depth inside it that passes `test`.
    pub(super) fn find_part(&mut self, ty: &Ty, range: TextRange, test: impl Fn(&mut Self, &Ty) -> bool) -> Option<Ty> {
        self.parts(vec![ty.clone()], range).into_iter().find(|part| test(self, part))
    }

    fn holds(&mut self, outer: &Name, inner: &Name, range: TextRange) -> bool {
        let fields = self.fields_of(outer, range);
        self.parts(fields, range).iter().any(|part| name_of(part) == Some(inner))
    }

    pub(super) fn is_recursive(&mut self, ty: &Ty, range: TextRange) -> bool {
        name_of(ty).is_some_and(|name| self.holds(name, name, range))
    }

    /// A type in the fields of `name` that leads back to it, and has an argument that is no parameter.
    fn growth(&mut self, name: &Name, range: TextRange) -> Option<Ty> {
        let mut pending = self.fields_of(name, range);
        while let Some(part) = pending.pop() {
            if let Ty::Struct(other, at) | Ty::Enum(other, at) = &part
                && !at.iter().all(|argument| matches!(argument, Ty::Param(_)))
                && (other == name || self.holds(other, name, range))
            {
                return Some(part);
            }
            pending.extend(part.arguments().into_iter().cloned());
        }
        None
    }

    /// Whether a compiled value of the type can hold one of its parameter. `seen` are those that gave nothing so far.
    fn stores(&mut self, name: &Name, param: u32, seen: &mut Vec<(Name, u32)>, range: TextRange) -> bool {
        let (Ok(def), false) = (self.type_def(name, range), seen.contains(&(name.clone(), param))) else {
            return false;
        };
        seen.push((name.clone(), param));
        let mut pending =
            Vec::from_iter(def.variants.iter().flat_map(|it| &it.fields).filter(|it| !it.is_spec).map(|it| &it.ty));
        while let Some(ty) = pending.pop() {
            match ty {
                Ty::Param(it) if it.position == param => {
                    seen.retain(|it| *it != (name.clone(), param));
                    return true;
                }
                Ty::Struct(other, at) | Ty::Enum(other, at) => {
                    let stored = (0..)
                        .zip(at.iter())
                        .filter(|(position, it)| it.has_param() && self.stores(other, *position, seen, range));
                    pending.extend(stored.map(|(_, argument)| argument));
                }
                _ => pending.extend(ty.arguments()),
            }
        }
        false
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
            Ty::Struct(name, at) | Ty::Enum(name, at) => {
                let largest = at.iter().map(|argument| self.flat_size(argument, range)).max();
                self.named_flat_size(name, range).saturating_mul(largest.unwrap_or(1))
            }
            // The links of recursive types, which nothing writes out.
            Ty::Vec(_) | Ty::Map(..) => 1,
            Ty::Box(inner) if matches!(**inner, Ty::Enum(..)) => 1,
            _ => self.total_flat_size(ty.arguments(), range),
        }
    }

    /// Refuses a struct or an enum that Rust could not lay out, or that the solver could not declare.
    pub(super) fn check_layout(&mut self, def: &TypeDef, range: TextRange) {
        let name = &def.name;
        let fields: Vec<Ty> = field_types(def).cloned().collect();
        let generic = self.parts(fields.clone(), range).into_iter().filter(Ty::is_instance);
        let generic: IndexSet<Name> = generic.filter_map(|part| name_of(&part).cloned()).collect();
        let mut written = fields.clone();
        while let Some(part) = written.pop() {
            self.require_bounds_of_type(&part, range);
            written.extend(part.arguments().into_iter().cloned());
        }
        if let Some(larger) = self.growth(name, range) {
            self.error(
                ErrorKind::Type,
                range,
                format!("`{name}` holds `{larger}`, so its recursion changes or grows the type"),
            )
            .help("in a recursion, pass each type parameter on as it is");
        } else if let Some(culprit) = generic.iter().find(|other| self.growth(other, range).is_some()) {
            self.block_on(culprit, range);
        } else if self.instances(fields, range, is_inline).iter().any(|part| name_of(part) == Some(name)) {
            self.error(ErrorKind::Type, range, format!("`{name}` holds itself, so its size is infinite"))
                .help(format!("put the inner one in a box: `Box<{name}>`"));
        } else if let Some(idle) = def.params.iter().find(|it| !self.stores(name, it.position, &mut Vec::new(), range))
        {
            self.error(
                ErrorKind::Type,
                range,
                format!("`{}` is only passed around the recursion of `{name}`", idle.name),
            )
            .help("use it in a field, or remove it");
        } else if def.variants.is_empty() {
            self.error(ErrorKind::Type, range, format!("`{name}` has no variant, so it has no value"));
        } else if let Some(culprit) = self.part_without_value(def, range) {
            if self.holds(name, name, range) {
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
        // It stands for `def` at its own parameters.
        let own = Ty::Enum(Name::default(), Arc::new([]));
        let parts = self.instances(field_types(def).cloned().collect(), range, |_| true);
        let mut open: Vec<_> =
            parts.into_iter().rev().map(|ty| (name_of(&ty).and_then(|it| self.type_def(it, range).ok()), ty)).collect();
        open.push((Some(Arc::new(def.clone())), own.clone()));
        let mut known = FxHashSet::default();
        loop {
            let before = open.len();
            open.retain(|(def, ty)| {
                let at: Vec<Ty> = ty.arguments().into_iter().cloned().collect();
                let is_buildable = |fields: &[Field]| fields.iter().all(|it| has_value(&it.ty.at(&at), &known));
                let is_known = def.as_ref().is_none_or(|def| def.variants.iter().any(|it| is_buildable(&it.fields)));
                known.extend(is_known.then(|| ty.clone()));
                !is_known
            });
            if open.len() == before {
                return open
                    .first()
                    .filter(|_| !known.contains(&own))
                    .and_then(|(def, _)| Some(def.as_ref()?.name.clone()));
            }
        }
    }
}
