//! What an item promises, as data.

use serde::Serialize;
use thermite_ladder::ir::Name;
use thermite_syntax::{AstNode, ast};

use crate::{
    base::{
        data::{self, Expr, Param, Type},
        error::Error,
        report::ItemKind,
    },
    driver::assemble::item_kind,
    queries::{
        db::{Db, Def},
        items,
    },
};

/// The answer of [`crate::Snapshot::contract`]. A part that its kind of item does not have is empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Contract {
    /// The item's name.
    pub item: String,
    /// What sort of item it is.
    pub kind: ItemKind,
    /// The names of its type parameters.
    pub type_params: Vec<String>,
    /// Its parameters, or a struct's fields.
    pub params: Vec<Param>,
    /// The type of its result, or of a const.
    pub result: Option<Type>,
    /// Its `req`.
    pub requires: Option<Clause>,
    /// Each `ens`.
    pub ensures: Vec<Clause>,
    /// Each `same`.
    pub same: Vec<Clause>,
    /// A struct's `inv`.
    pub invariant: Option<Clause>,
    /// Its row; none under `fx pure`.
    pub effects: Vec<Effect>,
    /// The body of a spec fn, or the value of a const.
    pub definition: Option<Expr>,
}

/// One clause of a contract.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Clause {
    /// As written, without its keyword.
    pub text: String,
    /// The same as a tree.
    pub expr: Expr,
    /// The 32 of `@bv32`, under which its arithmetic wraps.
    pub bits: Option<u32>,
}

/// One effect of a row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// Such as `read` or `alloc`; `*` stands for every effect.
    pub name: String,
    /// What stands in its parentheses: a name, or a string.
    pub target: Option<Expr>,
}

pub(crate) fn contract(db: &dyn Db, name: &Name) -> Result<Contract, Error> {
    let place = items::places(db, Def::of(db, name)).next();
    let parse = place.map(|place| items::parse(db, place.text(db))).filter(|parse| parse.errors().is_empty());
    parse.and_then(|parse| read(name, item_kind(items::kind_of(db, Def::of(db, name))?), &parse.item()?)).ok_or_else(
        || Error::Invalid(format!("`{name}` has a syntax error, or code that no spec may hold; a check shows where")),
    )
}

fn read(name: &Name, kind: ItemKind, item: &ast::Item) -> Option<Contract> {
    let mut contract = Contract {
        item: name.to_string(),
        kind,
        type_params: item.type_params().filter_map(|it| Some(it.name()?.text().into())).collect(),
        params: item.params().map(data::param).collect::<Option<_>>()?,
        result: item.ret_type().and_then(|it| data::ty(it.ty()?)),
        requires: None,
        ensures: Vec::new(),
        same: Vec::new(),
        invariant: None,
        effects: Vec::new(),
        definition: None,
    };
    for node in item.syntax().children().filter_map(ast::Clause::cast) {
        let (expr, bits) = (node.expr()?, node.tag().and_then(|tag| tag.width()));
        let clause = Clause { text: expr.syntax().to_string(), expr: data::expr(expr)?, bits };
        match node {
            ast::Clause::ReqClause(_) => contract.requires = Some(clause),
            ast::Clause::EnsClause(_) => contract.ensures.push(clause),
            ast::Clause::SameClause(_) => contract.same.push(clause),
            ast::Clause::InvClause(_) => contract.invariant = Some(clause),
            ast::Clause::DecClause(_) => {}
        }
    }
    match item {
        ast::Item::Fn(it) => contract.effects = effects(&it.fx()?)?,
        ast::Item::SpecFn(it) => contract.definition = Some(data::expr(it.body()?.into())?),
        ast::Item::Const(it) => {
            (contract.result, contract.definition) = (data::ty(it.ty()?), Some(data::expr(it.value()?)?))
        }
        ast::Item::Struct(it) => {
            let field = |it: ast::Field| Some(Param { name: it.name()?.text().into(), ty: data::ty(it.ty()?)? });
            contract.params = it.fields().map(field).collect::<Option<_>>()?;
        }
        ast::Item::Lemma(_) | ast::Item::Enum(_) => {}
    }
    Some(contract)
}

fn effects(row: &ast::FxClause) -> Option<Vec<Effect>> {
    if row.is_everything() {
        return Some(vec![Effect { name: "*".into(), target: None }]);
    }
    let effect = |it: ast::Effect| {
        let named = it.target_name().map(|name| Expr::Name(name.text().into()));
        let target = named.or_else(|| data::expr(it.target_literal()?.into()));
        Some(Effect { name: it.name_ref()?.text().into(), target })
    };
    row.effects().map(effect).collect()
}
