//! What a name or a hole is.

use thermite_ladder::ir::builtin::PRELUDE;
use thermite_syntax::{SyntaxKind, address};

use super::{
    Hover, goal,
    names::{Item, Meaning},
    scope::Binding,
};
use crate::{
    queries::{
        db::is_prelude,
        items::{comment_above, declaration},
    },
    semantics::lower::Combinator,
};

pub(super) fn hover(item: &Item, offset: usize) -> Option<Hover> {
    let node = item.token_at(offset)?.parent()?;
    let range = item.span(node.text_range()).range;
    let plain = |code: String| Hover {
        range: range.clone(),
        code,
        comment: String::new(),
        description: None,
        item: None,
        hole: None,
    };
    if node.kind() == SyntaxKind::HOLE_EXPR {
        let hole = goal::hole(item.db, &address::of_node(&node)?, &node);
        let code = format!("{node}: {}", hole.ty.as_deref().unwrap_or("_"));
        return Some(Hover { hole: Some(hole), ..plain(code) });
    }
    let Some((_, meaning)) = item.meaning_at(offset) else {
        let combinator = Combinator::named(&node.to_string())?;
        return Some(plain(format!("{node}({})", combinator.parameters().join(", "))));
    };
    if let Meaning::Builtin(builtin) = meaning {
        return Some(Hover { description: Some(builtin.row().contract.into()), ..plain(builtin.row().signature()) });
    }
    let (owner, name) = item.declaration(&meaning)?;
    let comment = match &meaning {
        Meaning::Item(name) if !is_prelude(name) => owner.place.comment(item.db),
        Meaning::Variant(..) | Meaning::Field(..) => {
            comment_above(owner.place.file.text(item.db), owner.span(name.parent()?.text_range()).range.start)
        }
        Meaning::Item(_) | Meaning::Local(_) | Meaning::Builtin(_) => String::new(),
    };
    let plain = |code| Hover { comment: comment.clone(), ..plain(code) };
    Some(match meaning {
        Meaning::Item(name) if is_prelude(&name) => {
            let comment = PRELUDE[..owner.start()].lines().last().and_then(|line| line.strip_prefix("// "));
            Hover { description: comment.map(String::from), ..plain(declaration(item.db, &name)) }
        }
        Meaning::Item(name) => Hover { item: Some(name.to_string()), ..plain(declaration(item.db, &name)) },
        Meaning::Variant(owner, _) => plain(format!("{owner}::{}", name.parent()?)),
        Meaning::Field(..) => plain(name.parent()?.to_string()),
        Meaning::Local(_) | Meaning::Builtin(_) => {
            let ty = Binding { name: node.to_string().into(), node: name }.type_in(&item.maps);
            plain(format!("{node}: {}", ty.as_deref().unwrap_or("_")))
        }
    })
}
