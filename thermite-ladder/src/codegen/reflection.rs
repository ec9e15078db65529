//! What lets a check look at the program's values: the shape of each type, and its view.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::{
    Module, Printer, Target, names,
    types::{parameter_list, position},
};
use crate::{
    ir::{FieldStyle, IntTy, Invariant, Ty, streams::is_stream_name},
    print::variant_name,
};

/// The `Width` of a machine type; `u64`'s for `int` and `nat`.
pub(super) fn width(ty: IntTy) -> TokenStream {
    let sign = if ty.bits().is_some() && ty.is_signed() { 'I' } else { 'U' };
    let name = format_ident!("{sign}{}", ty.bits().unwrap_or(64));
    quote!(rt::#name)
}

impl Printer<'_> {
    pub(super) fn shape(&self, ty: &Ty) -> TokenStream {
        let parts: Vec<TokenStream> = ty.arguments().into_iter().map(|part| self.shape(part)).collect();
        let form = match ty {
            Ty::Ref(_) => return quote!(#(#parts)*),
            Ty::Bool => quote!(Bool),
            Ty::Int(IntTy::Int) => quote!(Int),
            Ty::Int(IntTy::Nat) => quote!(Nat),
            Ty::Int(int) => {
                let width = width(*int);
                quote!(Machine(#width))
            }
            Ty::String => quote!(Text),
            Ty::Slice(_) | Ty::Vec(_) => quote!(Seq(&#(#parts)*)),
            Ty::Array(_, length) => {
                let length = position(*length);
                quote!(Array(&#(#parts)*, #length))
            }
            Ty::Box(_) => quote!(Boxed(&#(#parts)*)),
            Ty::Map(..) if ty.is_set() => {
                let element = &parts[0];
                quote!(Set(&#element))
            }
            Ty::Map(..) => quote!(Map(#(&#parts),*)),
            Ty::Tuple(_) => quote!(Tuple(&[#(#parts),*])),
            Ty::Option(_) => quote!(Option(&#(#parts)*)),
            Ty::Result(..) => quote!(Result(#(&#parts),*)),
            Ty::Param(_) => quote!(Any),
            Ty::Struct(..) | Ty::Enum(..) => {
                if self.wanted.borrow_mut().shapes.insert(ty.clone()) {
                    self.definitions().variants(ty).iter().flatten().for_each(|field| drop(self.shape(field)));
                }
                let name = self.shape_name(ty);
                quote!(Named(&shapes::#name))
            }
        };
        quote!(rt::Shape::#form)
    }

    /// Each instance of a generic type has a definition of its own.
    fn shape_name(&self, ty: &Ty) -> proc_macro2::Ident {
        let (Ty::Struct(name, _) | Ty::Enum(name, _)) = ty else { panic!("only a struct or an enum has a definition") };
        let number = self.wanted.borrow().shapes.get_index_of(ty).filter(|_| ty.is_instance());
        names::of_type(&number.map_or(name.to_string(), |number| format!("{name}::{number}")))
    }

    /// Whether a value of it has an `inv` to be checked, at any depth.
    pub(super) fn holds_invariant(&self, ty: &Ty) -> bool {
        let (mut pending, mut seen) = (vec![ty.clone()], BTreeSet::new());
        while let Some(part) = pending.pop() {
            if self.checked_invariant(&part).is_some() {
                return true;
            } else if !matches!(part, Ty::Struct(..) | Ty::Enum(..)) || self.is_protected(&part) {
                // Generic code passes on what it is given unchecked, so the arguments of a protected struct count.
                pending.extend(part.arguments().into_iter().cloned());
            } else if seen.insert(part.clone()) {
                pending.extend(self.definitions().variants(&part).into_iter().flatten());
            }
        }
        false
    }

    fn is_protected(&self, ty: &Ty) -> bool {
        matches!(ty.peeled(), Ty::Struct(name, _) if self.protected.contains(name))
    }

    fn checked_invariant(&self, ty: &Ty) -> Option<&Invariant> {
        self.definitions().invariant_of(ty).filter(|_| !self.is_protected(ty)).map(|it| &**it)
    }

    pub(super) fn reflection_module(&self) -> Module {
        let mut wanted = self.wanted.borrow().shapes.clone();
        wanted.sort();
        // Any type may be a type argument.
        let is_generic = self.definitions().has_generics();
        let defs = self.definitions().types.values().filter(|def| is_generic || wanted.contains(&self.named(def)));
        let views = defs.filter(|def| !is_stream_name(&def.name)).map(|def| {
            let generics = parameter_list(&def.params, |_| quote!(: rt::Element));
            self.view(&self.named(def), &generics, self.ty(&self.named(def)))
        });
        let imports = quote!(
            use super::{rt, types::*};
        );
        let module =
            Module::new("reflection", "How checks see the program's values.", [imports].into_iter().chain(views));
        let shapes = [quote!(
            use super::super::{contracts::invariants, reflection::shapes, rt, types};
        )];
        let shapes = Module::new(
            "shapes",
            "Types as data.",
            shapes.into_iter().chain(wanted.iter().map(|ty| self.definition(ty))),
        );
        // A type may hold one that no code names.
        self.definitions()
            .types
            .values()
            .flat_map(|def| &def.variants)
            .flat_map(|it| &it.fields)
            .for_each(|it| drop(self.ty(&it.ty)));
        self.package.consts.values().for_each(|(ty, _)| drop(self.ty(ty)));
        let lengths = self.wanted.borrow().long_tuples.clone();
        let tuples = [quote!(
            use super::{rt, tuples};
        )]
        .into_iter()
        .chain(lengths.into_iter().map(|it| self.long_tuple_definition(it)));
        let tuples = Module::new("tuples", "Tuples that are longer than Rust can compare.", tuples);
        module.nesting("pub(super)", &shapes).nesting("pub(super)", &tuples)
    }

    fn definition(&self, ty: &Ty) -> TokenStream {
        let (Ty::Struct(owner, at) | Ty::Enum(owner, at)) = ty else {
            panic!("only a struct or an enum has a definition")
        };
        let (def, name, own, ty) =
            (&self.definitions().types[owner], names::of_type(owner), self.shape_name(ty), ty.clone());
        let is_recursive = self.definitions().is_recursive(&ty);
        let variants = (0..).zip(&def.variants).map(|(position, variant)| {
            let path = variant_name(&ty, position, self.definitions());
            let names = variant.fields.iter().map(|field| field.name.as_str());
            let names = if variant.style == FieldStyle::Named { quote!(Some(&[#(#names),*])) } else { quote!(None) };
            let fields = variant.fields.iter().map(|field| self.shape(&field.ty.at(at)));
            quote!(rt::Variant { path: #path, names: #names, fields: &[#(#fields),*] })
        });
        let invariant = self.checked_invariant(&ty).map_or(quote!(None), |invariant| {
            let clause = self.site(&def.name, invariant.clause.expr.id);
            quote!(Some(rt::Invariant { clause: #clause, holds: invariants::#name }))
        });
        // A test's streams hold only what the test made up.
        let is_open = matches!(self.target, Target::Trials { .. }) && is_stream_name(&def.name);
        let (is_opaque, holds_recursive, holds_invariant) =
            (def.opaque && !is_open, self.holds_nested(&ty), self.holds_invariant(&ty));
        let assemble = if self.is_nested(&ty) { quote!(Some(rt::assemble::<types::#name>)) } else { quote!(None) };
        quote! {
            pub static #own: rt::Definition = rt::Definition {
                variants: &[#(#variants),*],
                is_opaque: #is_opaque,
                is_recursive: #is_recursive,
                assemble: #assemble,
                holds_recursive: #holds_recursive,
                holds_invariant: #holds_invariant,
                invariant: #invariant,
            };
        }
    }

    fn long_tuple_definition(&self, length: usize) -> TokenStream {
        let (name, parts) = (format_ident!("Tuple{length}"), (0..length).map(|part| format_ident!("T{part}")));
        let parts: Vec<_> = parts.collect();
        let ty = Ty::Tuple(vec![Ty::Bool; length].into());
        let view = self.view(&ty, &quote!(<#(#parts: rt::Reflect),*>), quote!(#name<#(#parts),*>));
        quote! {
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct #name<#(#parts),*>(#(pub #parts),*);
            #view
        }
    }

    /// Only the variants and fields of `ty` matter, and not their types.
    fn view(&self, ty: &Ty, generics: &TokenStream, owner: TokenStream) -> TokenStream {
        let mut scope = names::Scope::new(self.package, &[]);
        let [value, ready, at, part] = ["value", "ready", "position", "part"].map(|name| scope.fresh(name));
        let (mut numbers, mut counts, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        for (variant, fields) in (0..).zip(self.definitions().variants(ty)) {
            let any = self.construct(ty, variant, Vec::new(), quote!(..));
            let (number, count) = (Literal::u32_unsuffixed(variant), position(fields.len()));
            numbers.push(quote!(#any => #number));
            counts.push(quote!(#any => #count));
            parts.extend((0..fields.len() as u32).map(|field| (field, position(field))).map(|(field, position)| {
                let pattern = self.construct(ty, variant, vec![(field, quote!(#part))], quote!(..));
                quote!((#pattern, #position) => rt::view(#part))
            }));
        }
        let build = if self.is_nested(ty) {
            quote!(fn build(#value: &rt::Val<'_>, #ready: &mut rt::Ready) -> Option<Self> { rt::build_nested(#value, #ready) })
        } else {
            self.builder(ty, "build")
        };
        quote! {
            impl #generics rt::Parts for #owner {
                fn count(&self) -> usize { match self { #(#counts,)* } }
                fn part(&self, #at: usize) -> rt::Val<'_> { match (self, #at) { #(#parts,)* _ => unreachable!() } }
            }
            impl #generics rt::Reflect for #owner {
                fn view(&self) -> rt::Val<'_> { rt::Val::Data(match self { #(#numbers,)* }, rt::Source::Viewed(self)) }
                #build
            }
        }
    }

    /// A method that builds a value of `ty` from the fields of a `Val`.
    pub(super) fn builder(&self, ty: &Ty, name: &str) -> TokenStream {
        let mut scope = names::Scope::new(self.package, &[]);
        let ([value, ready], name) = (["value", "ready"].map(|name| scope.fresh(name)), names::as_it_is(name));
        let arms = (0..).zip(self.definitions().variants(ty)).map(|(variant, fields)| {
            let fields = (0..fields.len() as u32).map(|field| (field, position(field)));
            let fields = fields.map(|(field, position)| (field, quote!(rt::field(#value, #position, #ready)?)));
            let (number, built) = (position(variant), self.construct(ty, variant, fields.collect(), quote!()));
            quote!(rt::Val::Data(#number, _) => Some(#built))
        });
        quote!(fn #name(#value: &rt::Val<'_>, #ready: &mut rt::Ready) -> Option<Self> { match #value { #(#arms,)* _ => None } })
    }
}
