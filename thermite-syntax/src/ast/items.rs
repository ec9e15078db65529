//! Conveniences on names, items, attributes and types.

use smol_str::SmolStr;

use super::*;
use crate::{ItemKind, SyntaxToken};

fn text_of(token: Option<SyntaxToken>) -> SmolStr {
    token.map(|token| token.text().into()).unwrap_or_default()
}

impl Name {
    /// A parameter, a closure's parameter, a loop counter or the rest of a slice may be named `_`.
    pub fn text(&self) -> SmolStr {
        text_of(self.ident_token())
    }
}

impl NameRef {
    pub fn text(&self) -> SmolStr {
        text_of(self.ident_token())
    }
}

impl Path {
    /// The only segment, if there is no `::`.
    pub fn as_single_name(&self) -> Option<NameRef> {
        let mut segments = self.segments();
        segments.next().filter(|_| segments.next().is_none())
    }
}

/// Each part is absent for the kinds of item that do not have it.
impl Item {
    pub fn kind(&self) -> ItemKind {
        match self {
            Self::Fn(_) => ItemKind::Fn,
            Self::SpecFn(_) => ItemKind::SpecFn,
            Self::Lemma(_) => ItemKind::Lemma,
            Self::Struct(_) => ItemKind::Struct,
            Self::Enum(_) => ItemKind::Enum,
            Self::Const(_) => ItemKind::Const,
        }
    }

    pub fn name(&self) -> Option<Name> {
        support::child(self.syntax())
    }

    pub fn attrs(&self) -> AstChildren<Attr> {
        support::children(self.syntax())
    }

    pub fn is_pub(&self) -> bool {
        support::token(self.syntax(), crate::SyntaxKind::PUB_KW).is_some()
    }

    pub fn is_opaque(&self) -> bool {
        self.attrs().any(|attr| attr.name().is_some_and(|name| name == "opaque"))
    }

    pub fn type_params(&self) -> impl Iterator<Item = TypeParam> + use<> {
        elements(support::child::<TypeParamList>(self.syntax()))
    }

    pub fn params(&self) -> impl Iterator<Item = Param> + use<> {
        elements(support::child::<ParamList>(self.syntax()))
    }

    pub fn ret_type(&self) -> Option<RetType> {
        support::child(self.syntax())
    }

    pub fn req(&self) -> Option<ReqClause> {
        support::child(self.syntax())
    }

    pub fn ens_clauses(&self) -> AstChildren<EnsClause> {
        support::children(self.syntax())
    }

    pub fn same_clauses(&self) -> AstChildren<SameClause> {
        support::children(self.syntax())
    }

    pub fn dec(&self) -> Option<DecClause> {
        support::child(self.syntax())
    }

    pub fn body(&self) -> Option<Block> {
        support::child(self.syntax()).filter(|_| self.kind() != ItemKind::Const)
    }
}

impl Struct {
    pub fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        elements(self.field_list())
    }
}

impl Enum {
    pub fn variants(&self) -> impl Iterator<Item = Variant> + use<> {
        elements(self.variant_list())
    }
}

impl Attr {
    pub fn name(&self) -> Option<SmolStr> {
        Some(self.name_ref()?.text())
    }

    pub fn args(&self) -> impl Iterator<Item = AttrArg> + use<> {
        elements(self.attr_arg_list())
    }
}

impl AttrArg {
    /// The string of `key = ".."` or of a lone `".."`. Bytes that are not UTF-8 become U+FFFD.
    pub fn string(&self) -> Option<String> {
        self.value()?.lossy_string()
    }
}

impl PathType {
    pub fn args(&self) -> impl Iterator<Item = Type> + use<> {
        elements(self.type_arg_list())
    }
}

impl RefType {
    pub fn is_mut(&self) -> bool {
        self.mut_token().is_some()
    }
}
