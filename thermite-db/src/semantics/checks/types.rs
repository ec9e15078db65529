//! What the checks ask of types.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use thermite_ladder::ir::{Field, FieldStyle, Name, Ty, Variant};

use crate::semantics::lower::World;

pub(super) struct Types<'a> {
    world: &'a dyn World,
    contents: RefCell<FxHashMap<Ty, Contents>>,
}

/// What a value may hold, at any depth but behind no reference.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub(super) heap: bool,
    /// A sealed or opaque struct.
    pub(super) guarded: bool,
}

impl<'a> Types<'a> {
    pub(super) fn new(world: &'a dyn World) -> Types<'a> {
        Types { world, contents: RefCell::default() }
    }

    pub(super) fn is_copied(&self, ty: &Ty) -> bool {
        let contents = self.contents(ty);
        !contents.heap && !contents.guarded
    }

    pub(super) fn contents(&self, ty: &Ty) -> Contents {
        *self.contents.borrow_mut().entry(ty.clone()).or_insert_with(|| self.search(ty))
    }

    fn search(&self, ty: &Ty) -> Contents {
        let mut found = Contents::default();
        let mut opened = FxHashSet::default();
        let mut pending = vec![ty.clone()];
        while let Some(ty) = pending.pop() {
            match &ty {
                Ty::Bool | Ty::Int(_) | Ty::Ref(_) => continue,
                Ty::Box(_) | Ty::Vec(_) | Ty::String | Ty::Map(..) | Ty::Param(_) => found.heap |= ty.may_be_on_heap(),
                Ty::Tuple(_) | Ty::Option(_) | Ty::Result(..) | Ty::Slice(_) | Ty::Array(..) => {}
                Ty::Struct(name, _) | Ty::Enum(name, _) => {
                    if opened.insert(name.clone())
                        && let Some(def) = self.world.type_def(name)
                    {
                        found.guarded |= def.is_guarded();
                        // Its arguments are searched in their own right.
                        let blank = vec![Ty::Bool; def.params.len()];
                        pending.extend(def.variants.iter().flat_map(|it| &it.fields).map(|field| field.ty.at(&blank)));
                    }
                }
            }
            pending.extend(ty.arguments().into_iter().cloned());
        }
        found
    }

    /// `None` for a type that is not built from variants, or whose definition has an error.
    pub(super) fn variant_count(&self, ty: &Ty) -> Option<u32> {
        match ty {
            Ty::Tuple(_) => Some(1),
            Ty::Option(_) | Ty::Result(..) => Some(2),
            Ty::Struct(name, _) | Ty::Enum(name, _) => Some(self.world.type_def(name)?.variants.len() as u32),
            Ty::Bool | Ty::Int(_) | Ty::Param(_) | Ty::Box(_) | Ty::Ref(_) => None,
            Ty::Slice(_) | Ty::Array(..) | Ty::Vec(_) | Ty::String | Ty::Map(..) => None,
        }
    }

    /// A tuple is one variant without a name.
    pub(super) fn variant(&self, ty: &Ty, variant: u32) -> Option<Variant> {
        match ty {
            Ty::Tuple(parts) => Some(positional("", parts)),
            Ty::Option(_) if variant == 0 => Some(Variant { style: FieldStyle::Unit, ..positional("None", &[]) }),
            Ty::Option(inner) => Some(positional("Some", &[Ty::clone(inner)])),
            Ty::Result(ok, _) if variant == 0 => Some(positional("Ok", &[Ty::clone(ok)])),
            Ty::Result(_, err) => Some(positional("Err", &[Ty::clone(err)])),
            Ty::Struct(name, at) | Ty::Enum(name, at) => {
                let mut variant = self.world.type_def(name)?.variants.get(variant as usize)?.clone();
                variant.fields.iter_mut().for_each(|field| field.ty = field.ty.at(at));
                Some(variant)
            }
            Ty::Bool | Ty::Int(_) | Ty::Param(_) | Ty::Box(_) | Ty::Ref(_) => None,
            Ty::Slice(_) | Ty::Array(..) | Ty::Vec(_) | Ty::String | Ty::Map(..) => None,
        }
    }

    pub(super) fn fields(&self, ty: &Ty, variant: u32) -> Vec<Field> {
        self.variant(ty, variant).map(|variant| variant.fields).unwrap_or_default()
    }
}

fn positional(name: &str, types: &[Ty]) -> Variant {
    let field =
        |(position, ty): (usize, &Ty)| Field { name: Name::from(position.to_string()), ty: ty.clone(), is_spec: false };
    Variant { name: name.into(), style: FieldStyle::Positional, fields: types.iter().enumerate().map(field).collect() }
}

/// How deeply references nest in a type. No struct or enum holds one.
pub(super) fn reference_depth(ty: &Ty) -> u32 {
    let inside = ty.arguments().into_iter().map(reference_depth).max().unwrap_or(0);
    inside + u32::from(matches!(ty, Ty::Ref(_)))
}
