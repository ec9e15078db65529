//! Types as a spec sees them: every integer an `i128`, every sequence a slice, and all of them `Copy`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Kani, spec::SpecPrinter};
use crate::{
    codegen::{
        names,
        types::{integer, position},
    },
    desugar::Desugarer,
    ir::{FieldStyle, IntTy, LocalId, Ty, TypeDef},
};

/// What is asked of a value at every depth.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    /// Its integers lie in their types.
    Fits,
    /// Its structs keep their invariants.
    IsValid,
}

impl Kani<'_> {
    pub(super) fn model_type(&self, ty: &Ty) -> TokenStream {
        let parts: Vec<_> = ty.arguments().into_iter().map(|part| self.model_type(part)).collect();
        match ty {
            Ty::Bool => quote!(bool),
            Ty::Param(_) => unreachable!("generic items are refused"),
            Ty::Int(_) => quote!(i128),
            Ty::Tuple(_) => quote!((#(#parts,)*)),
            Ty::Struct(name, _) | Ty::Enum(name, _) => {
                let (sign, name) = (self.is_indirect(ty).then(|| quote!(&'static)), names::of_type(name));
                quote!(#sign models::#name)
            }
            Ty::Option(_) => quote!(Option<#(#parts)*>),
            Ty::Result(..) => quote!(Result<#(#parts),*>),
            Ty::Box(_) | Ty::Ref(_) => quote!(#(#parts)*),
            Ty::Slice(_) | Ty::Array(..) | Ty::Vec(_) => quote!(rt::Seq<#(#parts)*>),
            Ty::String => quote!(rt::Seq<i128>),
            Ty::Map(..) => quote!(rt::Seq<(#(#parts),*)>),
        }
    }

    /// The model of a recursive type is a reference, so that a box needs none.
    pub(super) fn is_indirect(&self, ty: &Ty) -> bool {
        self.printer.definitions().is_recursive(ty)
    }

    /// A variant of a model, with the given fields and `_` for the others.
    pub(super) fn pattern(&self, ty: &Ty, variant: u32, fields: Vec<(u32, TokenStream)>) -> TokenStream {
        let is_whole = fields.len() == self.printer.definitions().variants(ty)[variant as usize].len();
        let module = matches!(ty, Ty::Struct(..) | Ty::Enum(..)).then(|| quote!(models::));
        let pattern = self.printer.construct(ty, variant, fields, if is_whole { quote!() } else { quote!(..) });
        quote!(#module #pattern)
    }

    pub(super) fn construct(&self, ty: &Ty, variant: u32, fields: Vec<TokenStream>) -> TokenStream {
        if let Ty::Option(_) | Ty::Result(..) = ty {
            let (path, _) = self.printer.constructor(ty, variant);
            let types = ty.arguments().into_iter().map(|part| self.model_type(part));
            return quote!(#path::<#(#types),*> #((#fields))*);
        }
        let value = self.pattern(ty, variant, (0..).zip(fields).collect());
        if self.is_indirect(ty) { quote!(rt::keep(#value)) } else { value }
    }

    /// A test of a model that may use `?`; none if every value passes.
    pub(super) fn test(&self, property: Property, value: &TokenStream, ty: &Ty) -> Option<TokenStream> {
        let (ty, definitions) = (ty.peeled(), self.printer.definitions());
        let matters = |part: &Ty| match property {
            Property::Fits => *part == Ty::String || part.as_int().is_some_and(|int| int != IntTy::Int),
            Property::IsValid => definitions.invariant_of(part).is_some(),
        };
        if !definitions.has_part(ty, matters) {
            return None;
        }
        let each = |element: &Ty| {
            let test = self.test(property, &quote!(element), element);
            quote!(rt::forall(rt::elements(#value), |element| Ok(#test))?)
        };
        Some(match ty {
            Ty::Int(int) => {
                let [lowest, highest] =
                    [int.lowest(), int.highest()].map(|it| it.map(|it| integer(&it, None)).into_iter());
                quote!(#(#lowest <= #value)* #(&& #value <= #highest)*)
            }
            Ty::Struct(..) | Ty::Enum(..) if property == Property::Fits => quote!(#value.fits()?),
            Ty::Struct(..) | Ty::Enum(..) => quote!(#value.is_valid()?),
            Ty::Map(key, entry, _) => each(&Ty::Tuple([Ty::clone(key), Ty::clone(entry)].into())),
            _ => ty.element().map_or_else(|| self.test_fields(property, value, ty), each),
        })
    }

    fn test_fields(&self, property: Property, value: &TokenStream, ty: &Ty) -> TokenStream {
        let arms = (0..).zip(self.printer.definitions().variants(ty)).map(|(variant, types)| {
            let fields = field_names(types.len());
            let tests: Vec<_> =
                fields.iter().zip(&types).filter_map(|((_, it), ty)| self.test(property, it, ty)).collect();
            let pattern = self.pattern(ty, variant, fields);
            if tests.is_empty() { quote!(#pattern => true) } else { quote!(#pattern => #((#tests))&&*) }
        });
        quote!(match (#value) { #(#arms,)* })
    }

    pub(super) fn model(&self, def: &TypeDef) -> TokenStream {
        let (ty, name) = (self.printer.named(def), names::of_type(&def.name));
        let variants = def.variants.iter().map(|variant| {
            let types = variant.fields.iter().map(|field| self.model_type(&field.ty));
            let members = variant.fields.iter().map(|field| names::of_member(&field.name));
            let visibility = matches!(ty, Ty::Struct(..)).then(|| quote!(pub));
            match variant.style {
                FieldStyle::Unit => quote!(),
                FieldStyle::Positional => quote!((#(#types),*)),
                FieldStyle::Named => quote!({ #(#visibility #members: #types),* }),
            }
        });
        let members = def.variants.iter().map(|variant| names::of_member(&variant.name));
        let definition = match ty {
            Ty::Struct(..) => quote!(pub struct #name #(#variants)*),
            _ => quote!(pub enum #name { #(#members #variants),* }),
        };
        let [fits, is_valid] = [Property::Fits, Property::IsValid].map(|it| self.test_fields(it, &quote!(self), &ty));
        let (invariant, items) = (self.invariant(def), self.list_items(&ty));
        let (modelled, input) = (self.modelled(&ty, &name), self.input(&ty, &name));
        let also = invariant.is_some().then(|| quote!(&&self.invariant()?));
        quote! {
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
            #definition
            impl #name {
                pub fn fits(self) -> rt::Spec<bool> { Ok(#fits) }
                pub fn is_valid(self) -> rt::Spec<bool> { Ok((#is_valid) #also) }
                #invariant
                #items
            }
            #modelled
            #input
        }
    }

    fn invariant(&self, def: &TypeDef) -> Option<TokenStream> {
        let invariant = self.printer.definitions().invariants.get(&def.name)?;
        let mut desugarer = Desugarer::new(self.printer.definitions(), &invariant.locals);
        let clause = desugarer.whole_clause(&invariant.clause);
        let mut printer = SpecPrinter::new(self, &def.name, &desugarer.locals);
        let members: Vec<_> = def.variants[0].fields.iter().map(|field| names::of_member(&field.name)).collect();
        let fields: Vec<_> = (0..members.len() as u32).map(|field| printer.scope.local(LocalId(field))).collect();
        let verdict = printer.value(&clause);
        Some(quote!(fn invariant(self) -> rt::Spec<bool> { #(let #fields = self.#members;)* Ok(#verdict) }))
    }

    /// Of an enum that schemes work on.
    fn list_items(&self, ty: &Ty) -> Option<TokenStream> {
        let (cons, element) = self.printer.definitions().list_cell(ty)?;
        let element = self.model_type(&element);
        let cell = self.pattern(ty, cons, field_names(2));
        Some(quote! {
            pub fn items(self) -> rt::Seq<#element> {
                match self { #cell => rt::joined(rt::seq(&[part_0]), part_1.items()), _ => rt::seq(&[]) }
            }
        })
    }

    fn modelled(&self, ty: &Ty, name: &Ident) -> TokenStream {
        let arms = (0..).zip(self.printer.definitions().variants(ty)).map(|(variant, types)| {
            let fields = field_names(types.len());
            let model = self.construct(ty, variant, fields.iter().map(|(_, it)| quote!(rt::model(#it))).collect());
            let pattern = self.printer.construct(ty, variant, fields, quote!());
            quote!(types::#pattern => #model)
        });
        let (model, star) =
            (self.model_type(ty), self.printer.definitions().variants(ty).is_empty().then(|| quote!(*)));
        quote! {
            impl rt::Modelled for types::#name {
                type Model = #model;
                fn model(&self) -> #model { match #star self { #(#arms,)* } }
            }
        }
    }

    fn input(&self, ty: &Ty, name: &Ident) -> TokenStream {
        let variants = self.printer.definitions().variants(ty);
        let arms = (0..).zip(&variants).map(|(variant, types)| {
            let fields = (0..types.len() as u32).map(|field| (field, quote!(rt::Input::any(depth)))).collect();
            let (choice, value) = (position(variant), self.printer.construct(ty, variant, fields, quote!()));
            quote!(#choice => types::#value)
        });
        let (descend, count) =
            (self.is_indirect(ty).then(|| quote!(let depth = rt::descend(depth);)), position(variants.len()));
        quote! {
            impl rt::Input for types::#name {
                fn any(depth: usize) -> Self {
                    #descend
                    match rt::below(#count) { #(#arms,)* _ => rt::skip() }
                }
            }
        }
    }
}

fn field_names(count: usize) -> Vec<(u32, TokenStream)> {
    let name = |field| format_ident!("part_{field}");
    (0..count as u32).map(|field| (field, quote::ToTokens::into_token_stream(name(field)))).collect()
}
