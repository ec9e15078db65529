//! The core form for other verifiers: as Verus, and as Rust with Kani harnesses.
//!
//! Both print bodies with the compiler's printer, and specs from the desugared form.

mod kani;
mod spec;
mod verus;

use std::{cell::RefCell, collections::BTreeSet, sync::Arc};

use super::{Package, Printer, Wording, types::LONGEST_TUPLE};
use crate::ir::{
    BinaryOp, Body, CompareOp, Contract, Definitions, Expr, ExprKind, Name, NodeId, QuantifierKind, Stmt, Ty,
    builtin::{Builtin, PRELUDE_PREFIX},
};

pub struct Lemma {
    pub contract: Arc<Contract>,
    pub body: Arc<Body>,
}

/// A crate of one file.
pub struct Export {
    pub source: String,
    /// The tables of its `Cargo.toml` that follow `[package]`.
    pub tables: String,
}

/// A construct that has no faithful translation.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Refusal {
    pub item: Name,
    /// Absent if it stands in the item's head.
    pub node: Option<NodeId>,
    pub construct: String,
}

/// The body of a [`super::Code::Unproved`] fn is not verified.
pub fn to_verus(package: &Package, lemmas: &[Lemma], wording: &dyn Wording) -> Result<Export, Vec<Refusal>> {
    export(package, lemmas, wording, |printer, refusals| verus::print(printer, lemmas, refusals))
}

pub fn to_kani(package: &Package, wording: &dyn Wording) -> Result<Export, Vec<Refusal>> {
    export(package, &[], wording, kani::print)
}

fn export(
    package: &Package,
    lemmas: &[Lemma],
    wording: &dyn Wording,
    print: impl for<'a> FnOnce(&'a Printer<'a>, &'a Refusals) -> Export,
) -> Result<Export, Vec<Refusal>> {
    let printer = Printer::for_export(package, wording);
    let refusals = Refusals::default();
    refusals.of_types(package, |ty| {
        let is_long = matches!(ty, Ty::Tuple(parts) if parts.len() > LONGEST_TUPLE);
        is_long.then(|| format!("a tuple of more than {LONGEST_TUPLE} parts"))
    });
    let unprintable = Refusals::default();
    unprintable.of_types(package, |ty| match ty {
        Ty::Param(_) => Some("a type parameter".into()),
        Ty::Struct(..) if ty.is_stream() => Some("a stream".into()),
        Ty::Struct(name, _) => package.definitions.types[name].has_spec_field().then(|| "a `spec` field".into()),
        Ty::Map(..) | Ty::Int(_) => (ty.is_set() || ty.is_wide()).then(|| format!("`{ty}`")),
        _ => None,
    });
    let bodies = package.functions.iter().filter_map(|(name, it)| Some((name, &it.body()?.expr)));
    let bodies = bodies.chain(lemmas.iter().map(|it| (&it.contract.name, &it.body.expr)));
    for (item, root) in bodies.chain(specs(&package.definitions)) {
        root.walk(&mut |expr| beyond_both(expr).into_iter().for_each(|it| unprintable.add(item, Some(expr.id), it)));
    }
    if let mut found = unprintable.0.take()
        && !found.is_empty()
    {
        // What a built-in holds shows where it is used.
        let is_written = |it: &Refusal| !it.item.starts_with(PRELUDE_PREFIX);
        if found.iter().any(is_written) {
            found.retain(is_written);
        }
        // One for each construct of an item, where it first stands.
        let mut seen = BTreeSet::new();
        return Err(found.into_iter().filter(|it| seen.insert((it.item.clone(), it.construct.clone()))).collect());
    }
    let export = print(&printer, &refusals);
    let refusals = refusals.0.take();
    if refusals.is_empty() { Ok(export) } else { Err(refusals.into_iter().collect()) }
}

/// Each after its item.
fn specs(definitions: &Definitions) -> impl Iterator<Item = (&Name, &Expr)> {
    let clauses = definitions.contracts.iter().flat_map(|(name, it)| {
        it.requires
            .iter()
            .chain(it.ensures.iter().map(|clause| &clause.expr))
            .chain(&it.measure)
            .map(move |expr| (name, expr))
    });
    let invariants = definitions.invariants.iter().map(|(name, it)| (name, &it.clause.expr));
    let spec_fns = definitions
        .spec_fns
        .iter()
        .flat_map(|(name, it)| it.measure.iter().chain([&it.body]).map(move |expr| (name, expr)));
    clauses.chain(invariants).chain(spec_fns)
}

/// What neither printer knows.
fn beyond_both(expr: &Expr) -> Option<String> {
    let is_plain = |ty: &Ty| !ty.any(&|it| !matches!(it.peeled(), Ty::Bool | Ty::Int(_) | Ty::String | Ty::Tuple(_)));
    let order = |ty: &Ty| (!is_plain(ty)).then(|| format!("an order on `{}`", ty.peeled()));
    let has_proof = |statement: &Stmt| matches!(statement, Stmt::Assert(it) if it.as_proof().is_some());
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Compare(CompareOp::Eq | CompareOp::Ne), ..) => None,
        ExprKind::Binary(BinaryOp::Compare(_), left, _) => order(&left.ty),
        _ if expr.ty.is_set() || expr.ty.is_wide() => Some(format!("`{}`", expr.ty.peeled())),
        ExprKind::Builtin(Builtin::Sorted, args) => order(args[0].ty.element()?),
        ExprKind::Builtin(builtin, _) => (!builtin.is_exported()).then(|| format!("`{}`", builtin.row().name)),
        ExprKind::Index(map, _) if map.ty.has_keys() => Some("`m[k]` on a map".into()),
        ExprKind::Quantifier(it) if !it.kind.is_logical() && it.kind != QuantifierKind::Count => {
            Some(format!("`{}`", it.name()))
        }
        ExprKind::Block(statements, _) => statements.iter().any(has_proof).then(|| "`assert .. by`".into()),
        _ => None,
    }
}

/// A printer notes a refusal and goes on, so that one run names them all. Its text is then thrown away.
#[derive(Default)]
struct Refusals(RefCell<BTreeSet<Refusal>>);

impl Refusals {
    fn add(&self, item: &Name, node: Option<NodeId>, construct: impl Into<String>) {
        self.0.borrow_mut().insert(Refusal { item: item.clone(), node, construct: construct.into() });
    }

    /// Refuses each item that uses a type which `fault` objects to, where it first does.
    fn of_types(&self, package: &Package, fault: impl Fn(&Ty) -> Option<String>) {
        fn find(ty: &Ty, fault: &impl Fn(&Ty) -> Option<String>) -> Option<String> {
            fault(ty).or_else(|| ty.arguments().into_iter().find_map(|part| find(part, fault)))
        }
        let check = |item: &Name, head: Vec<&Ty>, roots: Vec<&crate::ir::Expr>| {
            let mut found = head.into_iter().find_map(|ty| Some((None, find(ty, &fault)?)));
            for root in roots {
                root.walk(&mut |expr| found = found.take().or_else(|| Some((Some(expr.id), find(&expr.ty, &fault)?))));
            }
            found.into_iter().for_each(|(node, construct)| self.add(item, node, construct));
        };
        for (name, def) in &package.definitions.types {
            check(name, def.variants.iter().flat_map(|it| &it.fields).map(|field| &field.ty).collect(), Vec::new());
        }
        package.consts.iter().for_each(|(name, (ty, _))| check(name, vec![ty], Vec::new()));
        for (name, function) in &package.definitions.spec_fns {
            check(
                name,
                function.params.iter().map(|it| &it.ty).chain([&function.returns]).collect(),
                vec![&function.body],
            );
        }
        for (name, contract) in &package.definitions.contracts {
            let clauses = contract.requires.iter().chain(contract.ensures.iter().map(|clause| &clause.expr));
            let body = package.functions.get(name).and_then(|function| function.body()).map(|body| &body.expr);
            let head = contract.params.iter().map(|param| &param.ty).chain([&contract.returns]);
            check(name, head.collect(), clauses.chain(body).collect());
        }
    }
}

fn indented(text: &str) -> String {
    let indent = |line: &str| if line.is_empty() { String::new() } else { format!("    {line}") };
    text.lines().map(indent).collect::<Vec<_>>().join("\n")
}

fn module(name: &str, text: &str) -> String {
    format!("pub mod {name} {{\n{}\n}}\n", indented(text))
}
