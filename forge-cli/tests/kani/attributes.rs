//! The attributes of the stand-in for Kani. They leave their item as it is.

extern crate proc_macro;

use proc_macro::TokenStream;

#[proc_macro_attribute]
pub fn proof(_: TokenStream, item: TokenStream) -> TokenStream {
    item
}

#[proc_macro_attribute]
pub fn unwind(bound: TokenStream, item: TokenStream) -> TokenStream {
    bound.to_string().parse::<u32>().expect("Kani takes a `u32`");
    item
}
