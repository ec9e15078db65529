//! Which locals a place can name. It goes by the syntax alone, so it works in an item that has errors.

use thermite_ladder::ir::Name;
use thermite_syntax::{
    AstNode,
    SyntaxKind::{self, *},
    SyntaxNode, ast,
};

use super::goal::Variable;
use crate::{
    queries::{
        db::{Db, Def},
        parts,
    },
    semantics::lower::SourceMap,
};

#[derive(Clone, PartialEq)]
pub(crate) struct Binding {
    pub(super) name: Name,
    /// The name that binds it: of the alternatives of a pattern, the first. For `result`, the type of the result.
    pub(super) node: SyntaxNode,
}

fn named(node: SyntaxNode) -> Binding {
    Binding { name: node.to_string().into(), node }
}

/// `x` in `Point { x }`, as a pattern or an expression.
pub(super) fn is_shorthand(name: &SyntaxNode) -> bool {
    name.parent().is_some_and(|field| {
        matches!(field.kind(), RECORD_PAT_FIELD | RECORD_EXPR_FIELD) && field.children().count() == 1
    })
}

fn bound_by(pat: &SyntaxNode) -> Vec<Binding> {
    let mut bindings: Vec<Binding> = Vec::new();
    for node in pat.descendants().filter(|node| node.kind() == NAME || (node.kind() == NAME_REF && is_shorthand(node)))
    {
        let binding = named(node);
        if bindings.iter().all(|earlier| earlier.name != binding.name) {
            bindings.push(binding);
        }
    }
    bindings
}

/// The binding that a name in a pattern, or any other that binds, stands for.
pub(super) fn declared_by(name: &SyntaxNode) -> Binding {
    let pat = name.ancestors().skip(1).take_while(|it| {
        ast::Pat::can_cast(it.kind()) || matches!(it.kind(), RECORD_PAT_FIELD | RECORD_PAT_FIELD_LIST)
    });
    let own = named(name.clone());
    pat.last().and_then(|pat| bound_by(&pat).into_iter().find(|first| first.name == own.name)).unwrap_or(own)
}

fn children(node: &SyntaxNode, kind: SyntaxKind) -> impl Iterator<Item = SyntaxNode> + use<> {
    node.children().filter(move |child| child.kind() == kind)
}

fn pattern_of(node: &SyntaxNode) -> Vec<Binding> {
    node.children().find(|child| ast::Pat::can_cast(child.kind())).map(|pat| bound_by(&pat)).unwrap_or_default()
}

/// The names of the parameters or the fields in a list.
fn listed(owner: &SyntaxNode, list: SyntaxKind) -> Vec<Binding> {
    children(owner, list).flat_map(|list| list.children()).flat_map(|entry| children(&entry, NAME)).map(named).collect()
}

/// The variables of the `forall`s that a claim starts with, past any premises.
fn leading_variables(claim: Option<SyntaxNode>) -> Vec<Binding> {
    let is_forall = |node: &SyntaxNode| node.first_token().is_some_and(|word| word.text().starts_with("forall"));
    let rest = |node: &SyntaxNode| match node.kind() {
        PAREN_EXPR | CLOSURE_EXPR => node.last_child(),
        BIN_EXPR => node.last_child().filter(|_| node.children_with_tokens().any(|it| it.kind() == IMPLIES)),
        QUANTIFIER_EXPR => node.last_child().filter(|_| is_forall(node)),
        CALL_EXPR => node.last_child()?.last_child().filter(|it| it.kind() == CLOSURE_EXPR && is_forall(node)),
        _ => None,
    };
    std::iter::successors(claim, rest).filter_map(|node| Some(bound_for(&node, &rest(&node)?))).flatten().collect()
}

/// What `outer` binds for its child `inner`, in the order written.
fn bound_for(outer: &SyntaxNode, inner: &SyntaxNode) -> Vec<Binding> {
    let own_name = || children(outer, NAME).map(named).collect();
    match (outer.kind(), inner.kind()) {
        (BLOCK, _) => {
            let earlier = outer.children().take_while(|statement| statement != inner);
            let bindings = |it: SyntaxNode| match it.kind() {
                LET_STMT => pattern_of(&it),
                SPEC_LET_STMT => children(&it, NAME).map(named).collect(),
                _ => Vec::new(),
            };
            earlier.flat_map(bindings).collect()
        }
        (MATCH_ARM, kind) if !ast::Pat::can_cast(kind) => pattern_of(outer),
        (IF_EXPR, BLOCK) if children(outer, BLOCK).next().as_ref() == Some(inner) => {
            children(outer, CONDITION).flat_map(|it| pattern_of(&it)).collect()
        }
        (FOR_STMT, INV_CLAUSE | BLOCK) => own_name(),
        (CLOSURE_EXPR, _) => {
            children(outer, CLOSURE_PARAM_LIST).flat_map(|list| children(&list, NAME)).map(named).collect()
        }
        (QUANTIFIER_EXPR, _) if outer.last_child().as_ref() == Some(inner) => {
            children(outer, PARAM).flat_map(|it| children(&it, NAME)).map(named).collect()
        }
        (ASSERT_STMT, PROOF) => leading_variables(outer.first_child()),
        (STRUCT, INV_CLAUSE | SAME_CLAUSE) => listed(outer, FIELD_LIST),
        (FN, ENS_CLAUSE | SAME_CLAUSE | RET_TYPE) => {
            let result = children(outer, RET_TYPE).map(|node| Binding { name: "result".into(), node });
            listed(outer, PARAM_LIST).into_iter().chain(result).collect()
        }
        (FN | SPEC_FN | LEMMA, kind) if kind != WITNESS => listed(outer, PARAM_LIST),
        _ => Vec::new(),
    }
}

/// The latest first, with those that are hidden too.
pub(super) fn bindings(node: &SyntaxNode) -> impl Iterator<Item = Binding> {
    node.ancestors()
        .filter_map(|inner| Some(bound_for(&inner.parent()?, &inner)))
        .flat_map(|bindings| bindings.into_iter().rev())
}

/// The latest first.
pub(crate) fn visible(node: &SyntaxNode) -> Vec<Binding> {
    let mut seen = rustc_hash::FxHashSet::default();
    bindings(node).filter(|binding| binding.name != "_" && seen.insert(binding.name.clone())).collect()
}

pub(crate) fn is_in_spec(node: &SyntaxNode) -> bool {
    let is_spec = |kind| {
        matches!(
            kind,
            REQ_CLAUSE
                | ENS_CLAUSE
                | SAME_CLAUSE
                | INV_CLAUSE
                | DEC_CLAUSE
                | ASSERT_STMT
                | SPEC_LET_STMT
                | SPEC_FN
                | LEMMA
                | WITNESS
        )
    };
    node.ancestors().any(|outer| is_spec(outer.kind()))
}

impl Binding {
    pub(super) fn is_parameter(&self) -> bool {
        self.node.ancestors().nth(2).is_some_and(|list| list.kind() == PARAM_LIST)
    }

    /// As it is written, where it is; else as the lowering has found it.
    pub(super) fn type_in(&self, maps: &[&SourceMap]) -> Option<String> {
        let owner = Some(self.node.clone()).filter(|it| it.kind() == RET_TYPE).or(self.node.parent());
        let written = owner
            .filter(|it| matches!(it.kind(), PARAM | FIELD | RET_TYPE))
            .and_then(|it| it.children().find_map(ast::Type::cast));
        let locals =
            maps.iter().flat_map(|map| &map.locals).filter(|(range, _)| range.contains_range(self.node.text_range()));
        let inferred = || locals.min_by_key(|(range, _)| range.len()).map(|(_, ty)| ty.to_string());
        written.map(|ty| ty.syntax().to_string()).or_else(inferred)
    }

    pub(crate) fn variable<'db>(self, db: &'db dyn Db, def: Def<'db>) -> Variable {
        let ty = self.type_in(&parts::source_maps(db, def));
        let statement =
            self.node.ancestors().take_while(|it| !ast::Expr::can_cast(it.kind())).find_map(ast::LetStmt::cast);
        let mutable = statement.is_some_and(|it| it.is_mut()) || ty.as_ref().is_some_and(|ty| ty.starts_with("&mut"));
        Variable {
            name: self.name.to_string(),
            ty,
            mutable,
            spec_only: is_in_spec(&self.node) || self.node.kind() == RET_TYPE,
        }
    }
}
