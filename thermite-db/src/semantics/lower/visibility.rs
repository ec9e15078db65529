//! Who may name an item: other packages only a `pub` one, and the same goes for a `pub` contract.

use rowan::TextRange;
use thermite_ladder::ir::{
    Name,
    path::{package_of, unqualified},
};
use thermite_syntax::{AstNode, SyntaxKind::*, ast};

use super::{ErrorKind, state::Lowering};

/// What a user of a `pub` item has to read.
pub(super) fn shown_parts(item: &ast::Item) -> Vec<TextRange> {
    let is_opaque = item.is_opaque();
    let is_shown = |kind| match kind {
        PARAM_LIST | RET_TYPE | REQ_CLAUSE | ENS_CLAUSE | VARIANT_LIST => true,
        FIELD_LIST | INV_CLAUSE | SAME_CLAUSE => !is_opaque,
        BLOCK => matches!(item, ast::Item::SpecFn(_)) && !is_opaque,
        other => ast::Type::can_cast(other),
    };
    item.syntax()
        .children()
        .filter(|part| item.is_pub() && is_shown(part.kind()))
        .map(|part| part.text_range())
        .collect()
}

impl Lowering<'_> {
    pub(super) fn package(&self) -> &str {
        package_of(self.source.name)
    }

    /// Of an item that is named at `range`.
    pub(super) fn require_visible(&mut self, name: &Name, range: TextRange) {
        let (package, own) = (package_of(name), unqualified(name));
        let is_foreign = package != self.package();
        if !(is_foreign || self.shown.iter().any(|part| part.contains_range(range)))
            || self.source.world.is_public(name)
        {
            return;
        }
        if is_foreign {
            self.error(ErrorKind::Name, range, format!("`{own}` is private to the package `{package}`")).help(format!(
                "use what `forge doc {package}` lists{}",
                if package == "std" { "" } else { ", or mark it `pub` there" }
            ));
        } else {
            let user = unqualified(self.source.name);
            self.error(ErrorKind::Name, range, format!("`{user}` is `pub`, so it cannot show the private `{own}`"))
                .help(format!("mark `{own}` `pub` too, or hide it behind an `#[opaque] pub` spec fn or struct"));
        }
    }
}
