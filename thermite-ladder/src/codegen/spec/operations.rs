//! The Rust spelling of each [`Op`] of the desugared form.

use proc_macro2::TokenStream;
use quote::quote;

use super::SpecPrinter;
use crate::{
    codegen::{
        body::{arithmetic_method, shift_method},
        reflection::width,
        types::position,
    },
    desugar::{Abbreviation, Op, Spec},
    ir::{ArithOp, BitOp, CompareOp, LogicOp, MAX_SHIFT, ShiftOp, builtin::SetOp},
};

impl SpecPrinter<'_> {
    pub(super) fn operation(&mut self, spec: &Spec, op: Op, operands: &[Spec]) -> TokenStream {
        match op {
            Op::Logic(op) => return self.logic(op, &operands[0], &operands[1]),
            // Unfolded, it would be as large as all the values of its type.
            Op::Abbreviation(Abbreviation::Reduced(ty)) => {
                let (value, width, shape) = (self.operand(&operands[0]), width(ty), self.printer.shape(&spec.ty));
                return quote!(#value.reduced(#width, #shape));
            }
            Op::Abbreviation(_) => return self.value(&spec.unfolded(self.printer.definitions())),
            _ => {}
        }
        let mut printed = operands.iter().map(|it| if op == Op::Concat { self.value(it) } else { self.operand(it) });
        let [a, b, c] = std::array::from_fn(|_| printed.next());
        let why = |reason| self.why(spec, reason);
        let wrapped = |value, ty| {
            let width = width(ty);
            quote!(#value.wrapped(#width))
        };
        match op {
            Op::Not => quote!(#a.denied()),
            Op::Compare(op) => {
                let method = comparison(op);
                quote!(#a.#method(&#b))
            }
            Op::Arith(op) | Op::Divide(op) => {
                let by_zero = matches!(op, ArithOp::Div | ArithOp::Rem).then(|| why("divides by zero")).into_iter();
                let method = arithmetic_method(op);
                quote!(#a.#method(&#b #(, #by_zero)*))
            }
            Op::Min => quote!(#a.smaller(&#b)),
            Op::Max => quote!(#a.larger(&#b)),
            Op::WrapOverflow(ty) if let Some(has_wrapped) = &self.has_wrapped => {
                let width = width(ty);
                wrapped(quote!(#a.noting_a_wrap(#width, &#has_wrapped)), ty)
            }
            Op::Wrap(ty) | Op::WrapOverflow(ty) => wrapped(quote!(#a), ty),
            Op::Natural => {
                let negative = why("is negative");
                quote!(#a.natural(#negative))
            }
            Op::Complement(ty) => wrapped(quote!(rt::int(-1).minus(&#a)), ty),
            Op::Bit(op, ty) => wrapped(bitwise(op, a, b), ty),
            Op::ExactBit(op, _) => bitwise(op, a, b),
            Op::Shift(towards, _) | Op::ExactShift(towards, _) => {
                let (method, too_far, limit) = (shift_method(towards), why("shifts too far"), position(MAX_SHIFT));
                let most = if towards == ShiftOp::Left { quote!(Some(#limit)) } else { quote!(None) };
                let shifted = |value| quote!(#value.#method(&#b, #most, #too_far));
                if let Op::Shift(_, ty) = op {
                    wrapped(shifted(wrapped(quote!(#a), ty)), ty)
                } else {
                    shifted(quote!(#a))
                }
            }
            Op::CountOnes(ty) => {
                let width = width(ty);
                quote!(#a.count_ones(#width))
            }
            Op::TrailingZeros(ty) => {
                let width = width(ty);
                quote!(#a.trailing_zeros(#width))
            }
            Op::Unspecified(_) => {
                let unmatched = why("matches no pattern");
                quote!(Val::Unspecified(#unmatched))
            }
            Op::Field(field) | Op::Payload(_, field) => {
                let field = position(field);
                quote!(#a.part(#field))
            }
            Op::Is(variant) => {
                let variant = position(variant);
                quote!(#a.is(#variant))
            }
            Op::Repeat(count) => {
                let count = position(count);
                quote!(#a.repeated(#count))
            }
            Op::Len | Op::MapLen => quote!(#a.length()),
            Op::Concat => quote!(#a.concat(#b)),
            Op::Index | Op::Element | Op::Slice | Op::Window | Op::With | Op::Update => {
                let outside = why("is out of range");
                match op {
                    Op::Index | Op::Element => quote!(#a.at(&#b, #outside)),
                    Op::Slice | Op::Window => quote!(#a.slice(&#b, &#c, #outside)),
                    _ => quote!(#a.with_element(&#b, &#c, #outside)),
                }
            }
            Op::Sorted => quote!(#a.is_sorted()),
            Op::Permutation => quote!(#a.is_permutation_of(&#b)),
            Op::Disjoint => quote!(#a.is_disjoint_from(&#b)),
            Op::Entry => {
                let absent = why("finds no such key");
                quote!(#a.entry(&#b, #absent))
            }
            Op::Reverse => quote!(#a.reversed()),
            Op::ElementSet => quote!(#a.element_set()),
            Op::Keys => quote!(#a.keys_in_order()),
            Op::KeySet => quote!(#a.key_set()),
            Op::Set(SetOp::Union) => quote!(#a.union(&#b)),
            Op::Set(SetOp::Intersection) => quote!(#a.restricted(&#b, true)),
            Op::Set(SetOp::Difference) => quote!(#a.restricted(&#b, false)),
            Op::MapHas => quote!(#a.get(&#b).is(1)),
            Op::MapGet => quote!(#a.get(&#b)),
            Op::MapWith => quote!(#a.with_entry(&#b, Some(&#c))),
            Op::MapWithout => quote!(#a.with_entry(&#b, None)),
            Op::Logic(_) | Op::Abbreviation(_) => unreachable!("it is printed above"),
        }
    }

    fn logic(&mut self, op: LogicOp, left: &Spec, right: &Spec) -> TokenStream {
        let left = self.operand(left);
        let (left, method) = match op {
            LogicOp::And => (left, "and"),
            LogicOp::Or => (left, "or"),
            LogicOp::Implies => (quote!(#left.denied()), "or"),
        };
        let value = self.value(right);
        self.with_closure(left, method, quote!(), quote!(|| #value), right)
    }
}

fn bitwise(op: BitOp, a: Option<TokenStream>, b: Option<TokenStream>) -> TokenStream {
    match op {
        BitOp::And => quote!(#a.bit_and(&#b)),
        BitOp::Or => quote!(#a.bit_or(&#b)),
        BitOp::Xor => quote!(#a.bit_xor(&#b)),
    }
}

fn comparison(op: CompareOp) -> TokenStream {
    match op {
        CompareOp::Eq => quote!(equals),
        CompareOp::Ne => quote!(differs_from),
        CompareOp::Lt => quote!(less_than),
        CompareOp::Le => quote!(at_most),
        CompareOp::Gt => quote!(greater_than),
        CompareOp::Ge => quote!(at_least),
    }
}
