//! The checks that need a well-typed core form: exhaustiveness, effects and ownership.
//!
//! Like the lowering, which calls them on each part that it found no fault in, they are pure functions.

pub(crate) mod effects;
mod exhaustiveness;
mod ownership;
mod types;

use rowan::TextRange;
use thermite_ladder::ir::{Body, Contract, Expr, ExprKind, Invariant, NodeId, SpecFn, Stmt};

pub(crate) use self::effects::uncovered;
use self::types::Types;
use super::lower::{DefKind, Diagnostic, ErrorKind, Implementation, ItemSyntax, Lookup, SourceMap};

/// Whether an expression runs, or only says something.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layer {
    Body,
    Spec,
}

pub(crate) struct Checker<'a> {
    source: &'a ItemSyntax<'a>,
    source_map: &'a SourceMap,
    types: Types<'a>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(source: &'a ItemSyntax<'a>, source_map: &'a SourceMap) -> Checker<'a> {
        Checker { source, source_map, types: Types::new(source.world) }
    }

    pub(crate) fn invariant(&self, invariant: Option<&Invariant>) -> Vec<Diagnostic> {
        self.exhaustiveness(
            invariant.into_iter().flat_map(|it| [&it.clause.expr].into_iter().chain(&it.same)),
            Layer::Spec,
        )
    }

    pub(crate) fn contract(&self, contract: &Contract) -> Vec<Diagnostic> {
        let ensures = contract.ensures.iter().map(|clause| &clause.expr).chain(&contract.same);
        self.exhaustiveness(contract.requires.iter().chain(ensures).chain(&contract.measure), Layer::Spec)
    }

    pub(crate) fn spec_fn(&self, spec_fn: &SpecFn) -> Vec<Diagnostic> {
        self.exhaustiveness(spec_fn.measure.iter().chain([&spec_fn.body]), Layer::Spec)
    }

    pub(crate) fn constant(&self, constant: &Body) -> Vec<Diagnostic> {
        self.exhaustiveness([&constant.expr], Layer::Body)
    }

    pub(crate) fn implementation(&self, implementation: &Implementation) -> Vec<Diagnostic> {
        let ItemSyntax { name, world, .. } = self.source;
        let inhabitants = implementation.claims.inhabitants.iter().flat_map(|(_, arguments)| arguments);
        let mut errors = self.exhaustiveness(inhabitants, Layer::Spec);
        let (Some(body), Some(signature)) = (&implementation.body, world.signature(name)) else { return errors };
        if world.lookup(name) == Lookup::Found(DefKind::Lemma) {
            errors.extend(self.exhaustiveness([&body.expr], Layer::Spec));
        } else {
            errors.extend(self.exhaustiveness([&body.expr], Layer::Body));
            errors.extend(effects::check(self, &body.expr, &signature.effects));
            errors.extend(ownership::check(self, body, &signature.params));
        }
        errors
    }

    fn exhaustiveness<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>, layer: Layer) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        exprs.into_iter().for_each(|expr| exhaustiveness::check(self, expr, layer, &mut errors));
        errors
    }

    fn error(
        &self,
        kind: ErrorKind,
        node: NodeId,
        message: String,
        help: impl Into<crate::base::hints::Help>,
    ) -> Diagnostic {
        Diagnostic { kind, range: self.source_map.range(node), message, help: Some(help.into()), notes: Vec::new() }
    }

    fn note(&self, node: NodeId, message: String) -> (TextRange, String) {
        (self.source_map.range(node), message)
    }

    /// Whether a `BorrowMut` stands in the text as `&mut`.
    fn is_written_borrow(&self, node: NodeId) -> bool {
        self.source_map.written_mut_borrows.contains(&self.source_map.range(node))
    }
}

/// Visits the direct subexpressions of an expression that stands in `layer`, each with its own layer.
fn each_part<'a>(expr: &'a Expr, layer: Layer, mut visit: impl FnMut(&'a Expr, Layer)) {
    if let ExprKind::Block(statements, tail) = &expr.kind {
        for statement in statements {
            match statement {
                Stmt::Let(_, part) | Stmt::Expr(part) => visit(part, layer),
                Stmt::Assign { place, value, .. } => [value, place].into_iter().for_each(|part| visit(part, layer)),
                Stmt::Assert(spec) | Stmt::SpecLet(_, spec) => visit(spec, Layer::Spec),
            }
        }
        tail.iter().for_each(|tail| visit(tail, layer));
    } else if let ExprKind::Loop(the_loop) = &expr.kind {
        let specs = the_loop.invariants.iter().map(|clause| &clause.expr).chain(&the_loop.measure);
        let is_spec = |part: &Expr| specs.clone().any(|spec| std::ptr::eq(spec, part));
        expr.each_child(|part| visit(part, if is_spec(part) { Layer::Spec } else { layer }));
    } else {
        let layer = if matches!(expr.kind, ExprKind::LemmaCall(..)) { Layer::Spec } else { layer };
        expr.each_child(|part| visit(part, layer));
    }
}
