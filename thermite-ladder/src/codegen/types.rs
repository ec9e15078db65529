//! Types, their definitions, and the values of consts.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::{Module, Package, Printer, Target, names, protection::crosses};
use crate::ir::{
    FieldStyle, Int, IntTy, MapKind, Name, Ty, TypeDef, TypeParam, Value, Variant, path::unqualified,
    streams::is_stream_name,
};

/// Rust's own tuples compare and hash only up to this length.
pub(super) const LONGEST_TUPLE: usize = 12;

pub(super) fn machine(ty: IntTy) -> TokenStream {
    names::as_it_is(ty.name()).into_token_stream()
}

/// With no `suffix`, its context must give it a type.
pub(super) fn integer(value: &Int, suffix: Option<IntTy>) -> TokenStream {
    let suffix = suffix.map(|ty| format!("_{}", ty.name())).unwrap_or_default();
    format!("{value}{suffix}").parse().expect("an integer is a token")
}

pub(super) fn position(position: impl TryInto<usize>) -> Literal {
    Literal::usize_unsuffixed(position.try_into().ok().expect("a usize has 64 bits"))
}

pub(super) fn parameter_list(params: &[TypeParam], bounds: impl Fn(&TypeParam) -> TokenStream) -> TokenStream {
    let (names, bounds) = (params.iter().map(|param| names::of_type(&param.name)), params.iter().map(bounds));
    if params.is_empty() { quote!() } else { quote!(<#(#names #bounds),*>) }
}

/// Everything that names a type, for the top of a module.
pub(super) fn imports() -> TokenStream {
    quote! {
        use alloc::{boxed::Box, vec::Vec};
        use super::{reflection::{shapes, tuples}, rt::{self, Map, Text}, types::*};
    }
}

/// A shim needs the fields of the structs that cross the boundary, and of no other. In a library it can call the fns,
/// so it must not be able to make up their arguments. In a binary, all that it builds has to cross the boundary.
pub(super) fn private_structs(package: &Package, target: &Target) -> BTreeSet<Name> {
    let guarded = package.definitions.types.values().filter(|def| def.is_guarded());
    match target {
        Target::Library | Target::Kernel => {
            guarded.filter(|def| !crosses(package, def)).map(|def| def.name.clone()).collect()
        }
        Target::Binary { .. } | Target::Trials { .. } | Target::Harness => BTreeSet::new(),
    }
}

impl Printer<'_> {
    pub(super) fn ty(&self, ty: &Ty) -> TokenStream {
        self.ty_within(ty, &TokenStream::new())
    }

    /// Each reference gets this `lifetime`.
    pub(super) fn ty_within(&self, ty: &Ty, lifetime: &TokenStream) -> TokenStream {
        let parts: Vec<TokenStream> = ty.arguments().into_iter().map(|part| self.ty_within(part, lifetime)).collect();
        match ty {
            Ty::Bool => quote!(bool),
            Ty::Int(int) => machine(*int),
            Ty::Tuple(_) => match self.long_tuple(parts.len()) {
                Some(name) => quote!(#name<#(#parts),*>),
                None => quote!((#(#parts,)*)),
            },
            Ty::Struct(name, _) | Ty::Enum(name, _) => {
                // This spelling serves in expressions and patterns too.
                let (name, arguments) = (names::of_type(name), (!parts.is_empty()).then(|| quote!(::<#(#parts),*>)));
                quote!(#name #arguments)
            }
            Ty::Param(param) => names::of_type(&param.name).into_token_stream(),
            Ty::Option(_) => quote!(Option<#(#parts)*>),
            Ty::Result(..) => quote!(Result<#(#parts),*>),
            Ty::Box(_) => quote!(Box<#(#parts)*>),
            Ty::Ref(_) => quote!(&#lifetime #(#parts)*),
            Ty::Slice(_) => quote!([#(#parts)*]),
            Ty::Array(_, length) => {
                let length = position(*length);
                quote!([#(#parts)*; #length])
            }
            Ty::Vec(_) => quote!(Vec<#(#parts)*>),
            Ty::String => quote!(Text),
            Ty::Map(_, _, MapKind::Set) => {
                let element = &parts[0];
                quote!(rt::Set<#element>)
            }
            Ty::Map(..) => quote!(Map<#(#parts),*>),
        }
    }

    fn long_tuple(&self, length: usize) -> Option<TokenStream> {
        (length > LONGEST_TUPLE).then(|| {
            self.wanted.borrow_mut().long_tuples.insert(length);
            let name = format_ident!("Tuple{length}");
            quote!(tuples::#name)
        })
    }

    pub(super) fn is_guarded(&self, ty: &Ty) -> bool {
        self.definitions().holds_guarded(ty)
    }

    pub(super) fn is_copied(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Ref(_)) || !(self.definitions().has_part(ty, Ty::may_be_on_heap) || self.is_guarded(ty))
    }

    pub(super) fn member(&self, ty: &Ty, field: u32) -> TokenStream {
        match ty.peeled() {
            Ty::Struct(name, _) => {
                names::of_member(&self.definitions().types[name].variants[0].fields[field as usize].name)
                    .into_token_stream()
            }
            _ => position(field).into_token_stream(),
        }
    }

    /// A tuple, a struct or a variant, as an expression or as a pattern. `rest` is what ends a list of named fields;
    /// any other field that is left out is `_`.
    pub(super) fn construct(
        &self,
        ty: &Ty,
        variant: u32,
        fields: Vec<(u32, TokenStream)>,
        rest: TokenStream,
    ) -> TokenStream {
        let (path, declared) = self.constructor(ty.peeled(), variant);
        if let Some(declared) = declared.filter(|declared| declared.style == FieldStyle::Named) {
            let fields = fields.into_iter().map(|(position, value)| {
                let name = names::of_member(&declared.fields[position as usize].name);
                if name == value.to_string() { value } else { quote!(#name: #value) }
            });
            let seal = self.needs_seal(ty.peeled()).then(|| quote!(seal: (),));
            return quote!(#path { #(#fields,)* #seal #rest });
        }
        let mut parts = vec![quote!(_); self.definitions().variants(ty)[variant as usize].len()];
        fields.into_iter().for_each(|(position, value)| parts[position as usize] = value);
        match declared {
            _ if path.is_empty() => quote!((#(#parts,)*)),
            Some(Variant { style: FieldStyle::Unit, .. }) | None if parts.is_empty() => path,
            _ => quote!(#path(#(#parts),*)),
        }
    }

    /// Only a private field keeps the rest of the crate from building a struct, so one with no field is given one.
    fn needs_seal(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Struct(name, _) if self.private.contains(name) && self.definitions().types[name].variants[0].fields.is_empty())
    }

    pub(super) fn constructor(&self, ty: &Ty, variant: u32) -> (TokenStream, Option<&Variant>) {
        match ty {
            Ty::Option(_) => (if variant == 0 { quote!(None) } else { quote!(Some) }, None),
            Ty::Result(..) => (if variant == 0 { quote!(Ok) } else { quote!(Err) }, None),
            Ty::Struct(name, _) => (self.ty(ty), Some(&self.definitions().types[name].variants[0])),
            Ty::Enum(name, _) => {
                let declared = &self.definitions().types[name].variants[variant as usize];
                let (owner, name) = (self.ty(ty), names::of_member(&declared.name));
                (quote!(#owner::#name), Some(declared))
            }
            _ => (self.long_tuple(ty.arguments().len()).unwrap_or_default(), None),
        }
    }

    /// The value of a const, which holds nothing on the heap. With no reference in its type, it is also a pattern.
    pub(super) fn constant(&self, value: &Value, ty: &Ty, may_repeat: bool) -> TokenStream {
        match (value, ty) {
            (_, Ty::Ref(inner)) => {
                let referent = self.constant(value, inner, may_repeat);
                quote!(&#referent)
            }
            (Value::Bool(value), _) => quote!(#value),
            (Value::Int(value), _) => integer(value, None),
            (Value::Data(variant, fields), _) => {
                let types = self.definitions().variants(ty).swap_remove(*variant as usize);
                let fields = fields.iter().zip(&types).map(|(field, ty)| self.constant(field, ty, may_repeat));
                self.construct(ty, *variant, (0..).zip(fields).collect(), quote!())
            }
            (Value::Seq(elements), _) => {
                let element = |value| self.constant(value, ty.element().expect("it is a sequence"), may_repeat);
                if may_repeat && elements.len() > 1 && elements.iter().all(|each| *each == elements[0]) {
                    let (element, length) = (element(&elements[0]), position(elements.len()));
                    return quote!([const { #element }; #length]);
                }
                let elements = elements.iter().map(element);
                quote!([#(#elements),*])
            }
            (Value::Map(_), _) => panic!("a const does not allocate"),
        }
    }

    pub(super) fn consts(&self) -> impl Iterator<Item = TokenStream> {
        self.package.consts.iter().map(|(name, (ty, value))| {
            let (visibility, doc) = (self.visibility(name, 2), super::layout::prose(&self.wording.comment(name)));
            let (name, value, ty) = (names::of_value(name), self.constant(value, ty, true), self.ty(ty));
            quote!(#doc #visibility const #name: #ty = #value;)
        })
    }

    /// An error shows itself as the Thermite expression that builds it.
    pub(super) fn error_impls(&self) -> Vec<TokenStream> {
        let of_enum = |name: &Name| {
            let def = &self.definitions().types[name];
            let (ty, generics) =
                (self.named(def), parameter_list(&def.params, |_| quote!(: rt::Element + core::fmt::Debug)));
            let (shape, ty, out) = (self.shape(&ty), self.ty(&ty), names::Scope::new(self.package, &[]).fresh("out"));
            quote! {
                impl #generics core::fmt::Display for #ty {
                    fn fmt(&self, #out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                        use super::reflection::shapes;
                        #out.pad(&rt::show_outside(&rt::view(self), #shape))
                    }
                }
                impl #generics core::error::Error for #ty {}
            }
        };
        self.package.errors.iter().map(of_enum).collect()
    }

    pub(super) fn types_module(&self, impls: Vec<TokenStream>) -> Module {
        let consts = self.consts();
        let types = self.definitions().types.values().map(|def| self.type_definition(def, quote!(in super::super)));
        let imports = quote! {
            use alloc::{boxed::Box, vec::Vec};
            use super::{reflection::tuples, rt::{self, Map, Text}};
        };
        Module::new(
            "types",
            "The structs, enums and consts.",
            [imports].into_iter().chain(consts).chain(types).chain(impls),
        )
    }

    pub(super) fn named(&self, def: &TypeDef) -> Ty {
        let is_struct = self.package.structs.contains(&def.name);
        (if is_struct { Ty::Struct } else { Ty::Enum })(def.name.clone(), def.own_arguments())
    }

    /// Only code within `scope` sees the fields of an opaque or sealed struct.
    pub(super) fn type_definition(&self, def: &TypeDef, scope: TokenStream) -> TokenStream {
        let (ty, name, shown) = (self.named(def), names::of_type(&def.name), self.visibility(&def.name, 2));
        if is_stream_name(&def.name) {
            let own = names::as_it_is(unqualified(&def.name));
            return quote!(pub use super::rt::#own as #name;);
        }
        let doc = self.documentation(&def.name);
        let clone = (!self.is_guarded(&ty)).then(|| quote!(Clone,));
        let generics = parameter_list(&def.params, |_| quote!());
        // A derive asks the same of the type arguments.
        let copy = self.is_copied(&ty.map(|_| Ty::Bool)).then(|| quote!(Copy,));
        let text = self.fixed_debug_text(def);
        let debug = text.is_none().then(|| quote!(Debug,));
        let derive =
            (!self.is_nested(&ty)).then(|| quote!(#[derive(#clone #copy #debug PartialEq, Eq, PartialOrd, Ord, Hash)]));
        if let Ty::Enum(..) = ty {
            let variants = def.variants.iter().map(|variant| {
                let (name, fields) = (names::of_member(&variant.name), self.fields(variant, &quote!()));
                quote!(#name #fields)
            });
            return quote!(#doc #derive #shown enum #name #generics { #(#variants),* });
        }
        // `non_exhaustive` keeps other crates from building even a struct that has no field to hide.
        let (attribute, visibility) = if self.private.contains(&def.name) {
            (quote!(), quote!(pub(super)))
        } else if def.is_guarded() {
            (quote!(#[non_exhaustive]), quote!(pub(#scope)))
        } else {
            (quote!(), quote!(pub))
        };
        let fields = if self.needs_seal(&ty) {
            quote!({ #visibility seal: () })
        } else {
            self.fields(&def.variants[0], &visibility)
        };
        let debug = text.map(|text| {
            let out = names::Scope::new(self.package, &[]).fresh("out");
            quote!(impl #generics core::fmt::Debug for #name #generics {
                fn fmt(&self, #out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result { #out.write_str(#text) }
            })
        });
        let readers = def.variants[0].fields.iter().map(|field| {
            let (name, ty) = (names::of_member(&field.name), self.ty(&field.ty));
            quote!(pub fn #name(&self) -> &#ty { &self.#name })
        });
        let readers =
            (def.sealed.is_some() && !def.opaque).then(|| quote!(impl #generics #name #generics { #(#readers)* }));
        quote!(#doc #derive #attribute #shown struct #name #generics #fields #readers #debug)
    }

    /// Of a struct whose derived `Debug` would show a field that is not to be seen.
    fn fixed_debug_text(&self, def: &TypeDef) -> Option<String> {
        let ty = self.named(def);
        let text = if def.opaque { format!("{} {{ .. }}", def.name) } else { def.name.to_string() };
        (!self.is_nested(&ty) && (def.opaque || self.needs_seal(&ty))).then_some(text)
    }

    pub(super) fn fields(&self, variant: &Variant, visibility: &TokenStream) -> TokenStream {
        let types = variant.fields.iter().map(|field| self.ty(&field.ty));
        match variant.style {
            FieldStyle::Unit => quote!(),
            FieldStyle::Positional => quote!((#(#types),*)),
            FieldStyle::Named => {
                let names = variant.fields.iter().map(|field| names::of_member(&field.name));
                quote!({ #(#visibility #names: #types),* })
            }
        }
    }
}
