//! Whether a piece of code is part of the build.

use syn::{Attribute, Expr, Ident, Item, Meta};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Built {
    Never,
    Maybe,
    Always,
}

pub(super) fn built(attributes: &[Attribute]) -> Built {
    let judge = |attribute: &Attribute| match &attribute.meta {
        Meta::Path(path) if path.is_ident("test") => Built::Never,
        Meta::List(list) if list.path.is_ident("cfg") => {
            if list.parse_args::<Ident>().is_ok_and(|flag| flag == "test") { Built::Never } else { Built::Maybe }
        }
        Meta::List(list) if list.path.is_ident("cfg_attr") => {
            let mut words = list.tokens.clone().into_iter().map(|token| token.to_string());
            if words.any(|word| word == "path" || word == "cfg") { Built::Maybe } else { Built::Always }
        }
        _ => Built::Always,
    };
    attributes.iter().map(judge).min().unwrap_or(Built::Always)
}

macro_rules! attributes {
    ($node:ident, $kind:ident: $($variant:ident)*) => {
        match $node {
            $($kind::$variant(node) => &node.attrs,)*
            _ => &[],
        }
    };
}

pub(super) fn item_attributes(item: &Item) -> &[Attribute] {
    attributes!(item, Item: Const Enum ExternCrate Fn ForeignMod Impl Macro Mod Static Struct Trait Type Union Use)
}

pub(super) fn expr_attributes(expr: &Expr) -> &[Attribute] {
    attributes!(expr, Expr: Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field ForLoop
        If Index Let Lit Loop Macro Match MethodCall Paren Path Range RawAddr Reference Repeat Return Struct Try Tuple
        Unary Unsafe While)
}
