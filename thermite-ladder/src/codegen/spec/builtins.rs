//! The Rust spelling of each row of [`Builtin`], in a spec.

use proc_macro2::TokenStream;
use quote::quote;

use super::SpecPrinter;
use crate::{
    codegen::reflection::width,
    ir::{Expr, IntTy, builtin::Builtin},
};

impl SpecPrinter<'_> {
    pub(super) fn builtin(&mut self, expr: &Expr, builtin: Builtin, args: &[Expr]) -> TokenStream {
        use Builtin::*;
        let takes = matches!(builtin, Concat | BoxNew);
        let mut printed = args.iter().map(|arg| if takes { self.value(arg) } else { self.operand(arg) });
        let [a, b, c] = std::array::from_fn(|_| printed.next());
        let width = width(args[0].ty.as_int().unwrap_or(IntTy::U64));
        let outside = self.why(expr, if builtin == Last { "has no element to give" } else { "is out of range" });
        match builtin {
            Min => quote!(#a.smaller(&#b)),
            Max => quote!(#a.larger(&#b)),
            WrappingAdd => quote!(#a.plus(&#b).wrapped(#width)),
            WrappingSub => quote!(#a.minus(&#b).wrapped(#width)),
            WrappingMul => quote!(#a.times(&#b).wrapped(#width)),
            SaturatingAdd => quote!(#a.plus(&#b).saturated(#width)),
            SaturatingSub => quote!(#a.minus(&#b).saturated(#width)),
            SaturatingMul => quote!(#a.times(&#b).saturated(#width)),
            CheckedAdd => quote!(#a.plus(&#b).checked(#width)),
            CheckedSub => quote!(#a.minus(&#b).checked(#width)),
            CheckedMul => quote!(#a.times(&#b).checked(#width)),
            CheckedDiv => quote!(#a.checked_quotient(&#b, #width)),
            RotateLeft => quote!(#a.rotated_left(&#b, #width)),
            RotateRight => quote!(#a.rotated_left(&#b.negated(), #width)),
            CountOnes => quote!(#a.count_ones(#width)),
            TrailingZeros => quote!(#a.trailing_zeros(#width)),
            BitTest => quote!(#a.bit_and(&#b.mask()).differs_from(&rt::int(0))),
            BitSet => quote!(#a.bit_or(&#b.mask())),
            BitClear => quote!(#a.bit_and(&#b.mask().bit_xor(&rt::int(-1)))),
            Len | StringLen | MapLen => quote!(#a.length()),
            Contains => {
                let element = self.scope.fresh("element");
                let reading = self.reduced(quote!(#element), args[0].ty.element().unwrap_or(&args[0].ty));
                let wrapped =
                    self.tag.filter(|_| args[1].ty.as_int().is_some()).map(|tag| self::width(tag.width)).into_iter();
                quote!(#a.contains(&#b, |#element| #reading #(.wrapped(#wrapped))*))
            }
            Concat => quote!(#a.concat(#b)),
            With => quote!(#a.with_element(&#b, &#c, #outside)),
            Sorted => quote!(#a.is_sorted()),
            PermutationOf => quote!(#a.is_permutation_of(&#b)),
            Disjoint => quote!(#a.is_disjoint_from(&#b)),
            Last => quote!(#a.last(#outside)),
            ByteAt => quote!(#a.at(&#b, #outside)),
            BoxNew => quote!(#a),
            MapContainsKey => quote!(#a.get(&#b).is(1)),
            MapGet => quote!(#a.get(&#b)),
            MapWith => quote!(#a.with_entry(&#b, Some(&#c))),
            MapWithout => quote!(#a.with_entry(&#b, None)),
            Clone | ToString | Swap | VecNew | Push | Insert | Pop | Remove | MapNew | MapInsert | MapRemove
            | MapKeys | StringNew | StringFromByte | PushByte | StringConcat | StringSlice | Panic => {
                panic!("it stands only in bodies")
            }
        }
    }
}
