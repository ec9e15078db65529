//! What a recursive type has in place of Rust's drop and derives, whose recursion a deep value would overflow.
//! `runtime/nested.rs` is the other half.
//!
//! A *link* is a part of a recursive type that holds the type again. All other parts keep Rust's own operations.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{
    Module, Printer,
    names::{self, Scope},
    types::{imports, position},
};
use crate::ir::{Definitions, MapKind, Name, Ty};

/// The size of the smallest value of each struct and enum, which is its placeholder.
///
/// A value is larger than each of its parts. So following the smallest variants always ends, and with it both
/// building a placeholder and hollowing one.
pub(super) struct Smallest(BTreeMap<Name, u128>);

/// Makes a value that needs no allocation the smaller one.
const SIZE_OF_A_BOX: u128 = 1 << 20;

impl Smallest {
    pub(super) fn of(definitions: &Definitions) -> Smallest {
        let mut smallest = Smallest(BTreeMap::new());
        loop {
            let mut has_changed = false;
            for (name, def) in &definitions.types {
                let sizes = def.variants.iter().map(|it| smallest.total(it.fields.iter().map(|field| &field.ty)));
                if let Some(size) = sizes.flatten().min() {
                    has_changed |= smallest.0.insert(name.clone(), size) != Some(size);
                }
            }
            if !has_changed {
                return smallest;
            }
        }
    }

    fn total<'t>(&self, parts: impl IntoIterator<Item = &'t Ty>) -> Option<u128> {
        parts.into_iter().try_fold(1, |total: u128, part| Some(total.saturating_add(self.size(part)?)))
    }

    fn size(&self, ty: &Ty) -> Option<u128> {
        match ty {
            Ty::Bool
            | Ty::Int(_)
            | Ty::Param(_)
            | Ty::String
            | Ty::Option(_)
            | Ty::Slice(_)
            | Ty::Vec(_)
            | Ty::Map(..) => Some(1),
            Ty::Struct(name, _) | Ty::Enum(name, _) => self.0.get(name).copied(),
            Ty::Result(ok, err) => [ok, err].into_iter().filter_map(|part| self.total([&**part])).min(),
            Ty::Box(inner) => Some(self.size(inner)?.saturating_add(SIZE_OF_A_BOX)),
            Ty::Tuple(_) | Ty::Ref(_) | Ty::Array(..) => self.total(ty.arguments()),
        }
    }
}

impl Printer<'_> {
    /// Whether it is a recursive struct or enum that has a `Drop`.
    pub(super) fn is_nested(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Struct(name, _) | Ty::Enum(name, _) if self.nested.contains(name))
    }

    pub(super) fn holds_nested(&self, ty: &Ty) -> bool {
        !self.nested.is_empty() && self.definitions().has_part(ty, |part| self.is_nested(part))
    }

    fn smallest_variant(&self, ty: &Ty) -> (u32, Vec<Ty>) {
        let smallest = self.smallest.get_or_init(|| Smallest::of(self.definitions()));
        let sized = (0..).zip(self.definitions().variants(ty)).filter_map(|it| Some((smallest.total(&it.1)?, it)));
        sized.min_by_key(|(size, _)| *size).expect("every type has a finite value").1
    }

    /// Moves a value out of a `&mut`.
    pub(super) fn take(&self, reference: &TokenStream, ty: &Ty) -> TokenStream {
        let placeholder = self.placeholder(ty);
        quote!(core::mem::replace(#reference, #placeholder))
    }

    fn placeholder(&self, ty: &Ty) -> TokenStream {
        match ty {
            Ty::Bool => quote!(false),
            Ty::Int(_) => quote!(0),
            Ty::String | Ty::Vec(_) => quote!(Vec::new()),
            Ty::Map(..) if ty.is_set() => quote!(rt::Set::new()),
            Ty::Map(..) => quote!(Map::new()),
            Ty::Box(inner) => {
                let content = self.placeholder(inner);
                quote!(Box::new(#content))
            }
            Ty::Array(element, _) => {
                let element = self.placeholder(element);
                quote!(core::array::from_fn(|_| #element))
            }
            Ty::Struct(name, _) | Ty::Enum(name, _) => {
                self.wanted.borrow_mut().placeholders.insert(name.clone());
                quote!(rt::Placeholder::placeholder())
            }
            Ty::Tuple(_) | Ty::Option(_) | Ty::Result(..) => self.smallest_value(ty),
            Ty::Ref(_) | Ty::Slice(_) | Ty::Param(_) => panic!("no field of such a type is a reference or generic"),
        }
    }

    fn smallest_value(&self, ty: &Ty) -> TokenStream {
        let (variant, fields) = self.smallest_variant(ty);
        self.construct(ty, variant, (0..).zip(fields.iter().map(|field| self.placeholder(field))).collect(), quote!())
    }

    pub(super) fn nested_module(&self) -> Module {
        let owners = self.nested.iter().map(|name| self.named(&self.definitions().types[name]));
        let mut items: Vec<_> = owners.map(|owner| Links::new(self, owner).implementations()).collect();
        // A placeholder may want those of its fields.
        let mut printed = BTreeMap::new();
        while printed.len() < self.wanted.borrow().placeholders.len() {
            let wanted = self.wanted.borrow().placeholders.clone();
            for name in wanted {
                printed.entry(name).or_insert_with_key(|name| {
                    let ty = self.named(&self.definitions().types[name]);
                    let (name, value) = (self.ty(&ty), self.smallest_value(&ty));
                    quote!(impl rt::Placeholder for #name { fn placeholder() -> Self { #value } })
                });
            }
        }
        items.extend(printed.into_values());
        let purpose = "The drop and the traits of recursive types, which use little stack on a value of any depth.";
        Module::new("nested", purpose, [imports()].into_iter().chain(items))
    }
}

/// Prints the operations of one recursive type. Each `value`, `a` and `b` is an expression that gives a reference.
struct Links<'a> {
    printer: &'a Printer<'a>,
    owner: Ty,
    scope: Scope<'a>,
    stack: Ident,
    disposal: Ident,
}

impl<'a> Links<'a> {
    fn new(printer: &'a Printer<'a>, owner: Ty) -> Links<'a> {
        let mut scope = Scope::new(printer.package, &[]);
        let [stack, disposal] = ["stack", "disposal"].map(|name| scope.fresh(name));
        Links { printer, owner, scope, stack, disposal }
    }

    fn is_link(&self, ty: &Ty) -> bool {
        self.printer.definitions().has_part(ty, |part| *part == self.owner)
    }

    fn fresh(&mut self, hint: &str) -> TokenStream {
        let name = self.scope.fresh(hint);
        quote!(#name)
    }

    fn implementations(mut self) -> TokenStream {
        let (printer, owner, this) = (self.printer, self.owner.clone(), quote!(self));
        let (Ty::Struct(name, _) | Ty::Enum(name, _)) = &owner else { panic!("only a named type is recursive") };
        let (name, shape, stack, disposal) =
            (names::of_type(name), printer.shape(&owner), self.stack.clone(), self.disposal.clone());
        let [other, hasher, out] = ["other", "hasher", "out"].map(|name| self.fresh(name));
        let (hollow, compare) = (self.hollow_fields(&this, &owner), self.compare_fields(&this, &other, &owner));
        let assemble = printer.builder(&owner, "assemble");
        let clone = (!printer.is_guarded(&owner)).then(|| {
            let fields = self.clone_fields(&this, &owner);
            quote! {
                impl rt::NestedClone for #name { fn clone_fields(&self, #stack: rt::Stack) -> Self { #fields } }
                impl core::clone::Clone for #name {
                    fn clone(&self) -> Self { rt::NestedClone::clone_fields(self, rt::Stack::here()) }
                }
            }
        });
        quote! {
            impl rt::Nested for #name {
                fn definition() -> &'static rt::Definition { &shapes::#name }
                #assemble
                #[inline]
                fn hollow(&mut self, #disposal: &mut rt::Disposal) { #hollow }
                fn compare_fields(&self, #other: &Self, #stack: rt::Stack) -> core::cmp::Ordering { #compare }
            }
            #clone
            impl core::ops::Drop for #name { fn drop(&mut self) { rt::drop_nested(self) } }
            impl core::cmp::Ord for #name {
                fn cmp(&self, #other: &Self) -> core::cmp::Ordering {
                    rt::Nested::compare_fields(self, #other, rt::Stack::here())
                }
            }
            impl core::cmp::PartialOrd for #name {
                fn partial_cmp(&self, #other: &Self) -> Option<core::cmp::Ordering> { Some(core::cmp::Ord::cmp(self, #other)) }
            }
            impl core::cmp::PartialEq for #name {
                fn eq(&self, #other: &Self) -> bool { core::cmp::Ord::cmp(self, #other).is_eq() }
            }
            impl core::cmp::Eq for #name {}
            impl core::hash::Hash for #name {
                fn hash<__H: core::hash::Hasher>(&self, #hasher: &mut __H) { rt::hash_nested(self, #hasher) }
            }
            impl core::fmt::Debug for #name {
                fn fmt(&self, #out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result { rt::debug(&rt::view(self), #shape, #out) }
            }
        }
    }

    /// For each variant: a pattern, and the name and type of each field that it binds.
    fn destructured(&mut self, ty: &Ty, hint: &str) -> Vec<(TokenStream, Vec<(TokenStream, Ty)>)> {
        let variants = (0..).zip(self.printer.definitions().variants(ty)).map(|(variant, types)| {
            let names: Vec<_> = types.iter().map(|_| self.fresh(hint)).collect();
            let pattern = self.printer.construct(ty, variant, (0..).zip(names.clone()).collect(), quote!());
            (pattern, names.into_iter().zip(types).collect())
        });
        variants.collect()
    }

    /// Leaves in place only what a placeholder has too. All else goes to the disposal, and is hollowed there.
    fn hollow(&mut self, value: &TokenStream, ty: &Ty) -> TokenStream {
        if !self.is_link(ty) {
            return quote!();
        }
        let (disposal, part) = (self.disposal.clone(), self.fresh("part"));
        let (keeps, hollow) = match ty {
            Ty::Box(inner) => return self.hollow(&quote!((&mut **#value)), inner),
            Ty::Array(element, _) => return self.hollow_each(value, element),
            Ty::Tuple(_) | Ty::Struct(..) => return self.hollow_level(value, ty),
            Ty::Vec(element) => (quote!(#value.is_empty()), self.hollow_each(&part, element)),
            Ty::Map(element, ..) if ty.is_set() => {
                let each = self.fresh("element");
                let hollow = self.hollow(&quote!((&mut #each)), element);
                (quote!(#value.is_empty()), quote!(for mut #each in core::mem::take(#part) { #hollow }))
            }
            Ty::Map(key, entry, _) => {
                let [k, v] = ["key", "entry"].map(|name| self.fresh(name));
                let (key, entry) = (self.hollow(&quote!((&mut #k)), key), self.hollow(&quote!((&mut #v)), entry));
                (quote!(#value.is_empty()), quote!(for (mut #k, mut #v) in core::mem::take(#part) { #key #entry }))
            }
            Ty::Option(_) | Ty::Result(..) | Ty::Enum(..) => {
                // A variant with no link may stay too.
                let (smallest, fields) = self.printer.smallest_variant(ty);
                let kept = (0..).zip(self.printer.definitions().variants(ty));
                let kept = kept.filter(|(at, types)| *at == smallest || !types.iter().any(|it| self.is_link(it)));
                let kept: Vec<_> = kept.map(|(at, _)| self.printer.construct(ty, at, Vec::new(), quote!(..))).collect();
                let in_place = fields.iter().any(|it| self.is_link(it)).then(|| self.hollow_level(value, ty));
                let (taken, hollow) = (self.printer.take(value, ty), self.hollow_level(&part, ty));
                return quote!(match #value {
                    #(#kept)|* => { #in_place }
                    _ => #disposal.dispose(#taken, |#part, #disposal| { #hollow }),
                });
            }
            Ty::Bool | Ty::Int(_) | Ty::Param(_) | Ty::String | Ty::Ref(_) | Ty::Slice(_) => panic!("it is no link"),
        };
        quote!(if !#keeps { #disposal.dispose(core::mem::take(#value), |#part, #disposal| { #hollow }); })
    }

    fn hollow_each(&mut self, sequence: &TokenStream, element: &Ty) -> TokenStream {
        let name = self.fresh("element");
        let hollow = self.hollow(&name, element);
        quote!(for #name in #sequence.iter_mut() { #hollow })
    }

    fn hollow_level(&mut self, value: &TokenStream, ty: &Ty) -> TokenStream {
        let disposal = &self.disposal;
        if self.printer.is_nested(ty) {
            quote!(rt::Nested::hollow(#value, #disposal);)
        } else {
            self.hollow_fields(value, ty)
        }
    }

    fn hollow_fields(&mut self, value: &TokenStream, ty: &Ty) -> TokenStream {
        let arms = self.destructured(ty, "field").into_iter().map(|(pattern, fields)| {
            let steps = fields.iter().map(|(name, ty)| self.hollow(name, ty));
            quote!(#pattern => { #(#steps)* })
        });
        quote!(match #value { #(#arms)* })
    }

    fn cloned(&mut self, value: &TokenStream, ty: &Ty) -> TokenStream {
        if !self.is_link(ty) {
            return quote!(core::clone::Clone::clone(#value));
        }
        let (stack, part) = (self.stack.clone(), self.fresh("part"));
        match ty {
            Ty::Struct(..) | Ty::Enum(..) => quote!(rt::clone_nested(#value, #stack)),
            Ty::Box(inner) => {
                let content = self.cloned(&quote!((&**#value)), inner);
                quote!(Box::new(#content))
            }
            Ty::Array(element, _) => {
                let element = self.cloned(&part, element);
                quote!(#value.each_ref().map(|#part| #element))
            }
            Ty::Vec(element) | Ty::Map(element, _, MapKind::Set) => {
                let element = self.cloned(&part, element);
                quote!(#value.iter().map(|#part| #element).collect())
            }
            Ty::Map(key, entry, _) => {
                let (key, entry) = (self.cloned(&quote!(#part.0), key), self.cloned(&quote!(#part.1), entry));
                quote!(#value.iter().map(|#part| (#key, #entry)).collect())
            }
            Ty::Tuple(_) | Ty::Option(_) | Ty::Result(..) => self.clone_fields(value, ty),
            Ty::Bool | Ty::Int(_) | Ty::Param(_) | Ty::String | Ty::Ref(_) | Ty::Slice(_) => panic!("it is no link"),
        }
    }

    fn clone_fields(&mut self, value: &TokenStream, ty: &Ty) -> TokenStream {
        let arms = (0..).zip(self.destructured(ty, "field")).map(|(variant, (pattern, fields))| {
            let fields = (0..).zip(fields.iter().map(|(name, ty)| self.cloned(name, ty))).collect();
            let clone = self.printer.construct(ty, variant, fields, quote!());
            quote!(#pattern => #clone)
        });
        quote!(match #value { #(#arms,)* })
    }

    fn compared(&mut self, a: &TokenStream, b: &TokenStream, ty: &Ty) -> TokenStream {
        if !self.is_link(ty) {
            return quote!(core::cmp::Ord::cmp(#a, #b));
        }
        let (stack, [x, y]) = (self.stack.clone(), ["left", "right"].map(|name| self.fresh(name)));
        let each = match ty {
            Ty::Struct(..) | Ty::Enum(..) => return quote!(rt::compare_nested(#a, #b, #stack)),
            Ty::Box(inner) => return self.compared(&quote!((&**#a)), &quote!((&**#b)), inner),
            Ty::Tuple(_) | Ty::Option(_) | Ty::Result(..) => return self.compare_fields(a, b, ty),
            Ty::Array(element, _) | Ty::Vec(element) | Ty::Map(element, _, MapKind::Set) => {
                self.compared(&x, &y, element)
            }
            Ty::Map(key, entry, _) => {
                let keys = self.compared(&quote!(#x.0), &quote!(#y.0), key);
                in_turn(vec![keys, self.compared(&quote!(#x.1), &quote!(#y.1), entry)])
            }
            Ty::Bool | Ty::Int(_) | Ty::Param(_) | Ty::String | Ty::Ref(_) | Ty::Slice(_) => panic!("it is no link"),
        };
        quote!(rt::compare_each(#a.iter(), #b.iter(), |#x, #y| #each))
    }

    fn compare_fields(&mut self, a: &TokenStream, b: &TokenStream, ty: &Ty) -> TokenStream {
        let (mut arms, mut numbers) = (Vec::new(), Vec::new());
        let sides = self.destructured(ty, "left").into_iter().zip(self.destructured(ty, "right"));
        for (variant, ((left, xs), (right, ys))) in (0..).zip(sides) {
            let order = in_turn(xs.iter().zip(&ys).map(|((x, ty), (y, _))| self.compared(x, y, ty)).collect());
            arms.push(quote!((#left, #right) => #order));
            let (any, number) = (self.printer.construct(ty, variant, Vec::new(), quote!(..)), position(variant));
            numbers.push(quote!(#any => #number));
        }
        if arms.len() > 1 {
            let part = self.fresh("part");
            let [a, b] = ["left", "right"].map(|name| self.fresh(name));
            let (number, ty) = (self.fresh("number"), self.printer.ty(ty));
            arms.push(quote!((#a, #b) => {
                let #number = |#part: &#ty| match #part { #(#numbers,)* };
                u32::cmp(&#number(#a), &#number(#b))
            }));
        }
        quote!(match (#a, #b) { #(#arms,)* })
    }
}

/// The first of these orders that is not `Equal`.
fn in_turn(orders: Vec<TokenStream>) -> TokenStream {
    let chained = orders.into_iter().reduce(|first, next| quote!((#first).then_with(|| #next)));
    chained.unwrap_or(quote!(core::cmp::Ordering::Equal))
}
