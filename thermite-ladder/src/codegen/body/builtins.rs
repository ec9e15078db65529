//! The Rust spelling of each row of [`Builtin`], in a body.

use proc_macro2::TokenStream;
use quote::quote;

use super::{BodyPrinter, Type};
use crate::{
    codegen::names,
    ir::{Expr, ExprKind, Ty, builtin::Builtin},
};

impl BodyPrinter<'_, '_> {
    pub(super) fn builtin(&mut self, expr: &Expr, builtin: Builtin, args: &[Expr], ty: Type) -> TokenStream {
        use Builtin::*;
        match builtin {
            Min | Max | WrappingAdd | WrappingSub | WrappingMul | SaturatingAdd | SaturatingSub | SaturatingMul
            | CheckedAdd | CheckedSub | CheckedMul | CheckedDiv | RotateLeft | RotateRight | CountOnes | CountZeros
            | LeadingZeros | LeadingOnes | TrailingOnes | TrailingZeros => {
                let receiver = self.operand(&args[0]);
                self.method(receiver, builtin.row().name, &args[1..])
            }
            Swap | Insert | Remove | CopyFrom if self.checks => self.checked(expr, builtin.row().name, args),
            Extend | Truncate | Clear | CopyFrom | Len | Contains | Swap | Push | Insert | Pop | Remove | MapRemove
            | MapLen | MapContainsKey | SetInsert | SetRemove | SetContains | IsSubset => {
                let receiver = self.receiver(&args[0]);
                self.method(receiver, builtin.row().name, &args[1..])
            }
            Last | MapGet | MapKeys | MapInsert | StringLen => self.adapted(expr, builtin, args),
            ToSet | KeySet | SetToVec | Union | Intersection | Difference => {
                let name = match builtin {
                    ToSet | SetToVec => "iter",
                    KeySet => "keys",
                    _ => builtin.row().name,
                };
                let (receiver, ty) = (self.receiver(&args[0]), self.printer.ty(&expr.ty));
                let elements = self.method(receiver, name, &args[1..]);
                quote!(#elements.cloned().collect::<#ty>())
            }
            BitTest | BitSet | BitClear => self.bit(builtin, args),
            StringFromByte | ByteAt | PushByte | StringConcat | StringSlice => self.text(expr, builtin, args),
            Clone => {
                // A receiver that Rust dereferenced by itself might be a box, or a reference, that is cloned instead.
                let original = match &args[0].kind {
                    ExprKind::Borrow(place) => self.operand(place),
                    _ if matches!(args[0].ty, Ty::Int(_)) => return self.operand(&args[0]),
                    _ => {
                        let reference = self.operand(&args[0]);
                        quote!(*#reference)
                    }
                };
                quote!((#original).clone())
            }
            ToString => self.shown(&args[0]),
            VecNew | MapNew | SetNew if ty == Type::Open => {
                let ty = self.printer.ty(&expr.ty);
                quote!(<#ty>::new())
            }
            WithCapacity => {
                let (element, count) = (expr.ty.element().map(|it| self.printer.ty(it)), self.given(&args[0]));
                quote!(rt::with_capacity::<#element>(#count))
            }
            VecNew => quote!(Vec::new()),
            MapNew => quote!(Map::new()),
            SetNew => quote!(rt::Set::new()),
            Erased => quote!(()),
            StringNew => quote!(Text::new()),
            BoxNew => {
                let content = self.part(&args[0], ty);
                quote!(Box::new(#content))
            }
            Panic => {
                let (why, place) = (self.bytes(&args[0]), self.printer.wording.place(&self.contract.name, expr.id));
                quote!(rt::panic(#why, #place))
            }
            Concat | With | Sorted | PermutationOf | Disjoint | MapWith | MapWithout | MapEmpty | Reverse | SetWith
            | SetWithout | KeysInOrder => {
                panic!("it stands only in specs")
            }
        }
    }

    fn method(&mut self, receiver: TokenStream, name: &str, args: &[Expr]) -> TokenStream {
        let (name, args) = (names::as_it_is(name), args.iter().map(|arg| self.given(arg)));
        quote!(#receiver.#name(#(#args),*))
    }

    fn checked(&mut self, expr: &Expr, name: &str, args: &[Expr]) -> TokenStream {
        let (name, site, args) = (names::as_it_is(name), self.site(expr), args.iter().map(|arg| self.given(arg)));
        quote!(rt::#name(#(#args,)* #site))
    }

    /// Those that Rust has with another result.
    fn adapted(&mut self, expr: &Expr, builtin: Builtin, args: &[Expr]) -> TokenStream {
        let receiver = self.receiver(&args[0]);
        let call = self.method(receiver, builtin.row().name, &args[1..]);
        let element = match builtin {
            Builtin::MapGet => return quote!(#call.cloned()),
            Builtin::MapKeys => return quote!(#call.cloned().collect::<Vec<_>>()),
            Builtin::MapInsert => return quote!(_ = #call),
            Builtin::StringLen => return quote!(#call as u64),
            _ => quote!(#call.cloned()),
        };
        let site = self.checks.then(|| self.site(expr));
        site.map_or(quote!(#element.unwrap()), |site| quote!(rt::element(#element, #site)))
    }

    fn bit(&mut self, builtin: Builtin, args: &[Expr]) -> TokenStream {
        let word = self.operand(&args[0]);
        // A negative position becomes one that is far too high, and has no bit either.
        let position = self.converted(&args[1], &Ty::U64);
        match builtin {
            Builtin::BitTest => quote!(#word & rt::mask(#position) != 0),
            Builtin::BitSet => quote!(#word | rt::mask(#position)),
            _ => quote!(#word & !rt::mask(#position)),
        }
    }

    fn text(&mut self, expr: &Expr, builtin: Builtin, args: &[Expr]) -> TokenStream {
        if builtin == Builtin::StringFromByte {
            let byte = self.byte(expr, &args[0]);
            return quote!(Text::from([#byte]));
        }
        let is_indexed = matches!(builtin, Builtin::ByteAt | Builtin::StringSlice) && !self.checks;
        let text = if is_indexed { self.receiver(&args[0]) } else { self.bytes(&args[0]) };
        let argument = |arg| match builtin {
            Builtin::StringConcat => self.bytes(arg),
            Builtin::PushByte => self.byte(expr, arg),
            _ => self.converted(arg, &Ty::USIZE),
        };
        let args: Vec<TokenStream> = args[1..].iter().map(argument).collect();
        match builtin {
            Builtin::StringConcat => quote!(rt::concat(#text, #(#args)*)),
            Builtin::PushByte => quote!(rt::concat(#text, &[#(#args)*])),
            Builtin::ByteAt if is_indexed => quote!(#text[#(#args)*] as u64),
            _ if let (true, [from, to]) = (is_indexed, &args[..]) => quote!(#text[(#from)..(#to)].to_vec()),
            _ => {
                let (name, site) = (names::as_it_is(builtin.row().name), self.site(expr));
                quote!(rt::#name(#text, #(#args,)* #site))
            }
        }
    }

    /// The argument that `call` takes as a byte.
    pub(super) fn byte(&mut self, call: &Expr, value: &Expr) -> TokenStream {
        if !self.checks || value.ty == Ty::U8 {
            return self.converted(value, &Ty::U8);
        }
        let (value, site) = (self.converted(value, &Ty::INT), self.site(call));
        quote!(rt::byte(#value, #site))
    }

    fn shown(&mut self, value: &Expr) -> TokenStream {
        if *value.ty.peeled() == Ty::String {
            let text = self.receiver(value);
            return quote!(#text.to_vec());
        }
        let (shape, value) = (self.printer.shape(value.ty.peeled()), self.operand(value));
        quote!(rt::show(&rt::view(&#value), #shape).into_bytes())
    }
}
