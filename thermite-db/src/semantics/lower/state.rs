//! The state of one lowering: where it stands, the nodes drafted so far, and what it has to report.

use std::sync::Arc;

use rowan::TextRange;
use rustc_hash::{FxHashMap, FxHashSet};
use thermite_ladder::ir::{Expr, ExprKind, Name, NodeId, Ty, TypeDef, TypeParam, builtin::PRELUDE_PREFIX};
use thermite_syntax::{AstNode, ThermiteLanguage, ast};

use super::{
    Diagnostic, ErrorKind, ItemSyntax, Lowered, SourceMap,
    finish::Exported,
    loops::Enclosing,
    scope::Scope,
    specs::Postponed,
    table::{Kind, Table, Type},
};
use crate::base::hints::Help;

/// What kind of text is being lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Context {
    Body,
    /// The initialiser of a const, or an array length.
    Constant,
    /// A `req`, or the `dec` of an item.
    Requires,
    Ensures,
    /// An `inv`, `dec`, `assert`, `spec let` or lemma argument inside a fn or a lemma.
    Annotation,
    LemmaBody,
    /// A spec fn, a struct's `inv` or a witness.
    Definition,
}

impl Context {
    /// The kind of text that an item's declared types and its body are.
    pub(super) fn of(item: &ast::Item) -> Context {
        match item {
            ast::Item::Fn(_) | ast::Item::Struct(_) | ast::Item::Enum(_) => Context::Body,
            ast::Item::Lemma(_) => Context::LemmaBody,
            ast::Item::SpecFn(_) => Context::Definition,
            ast::Item::Const(_) => Context::Constant,
        }
    }

    pub(super) fn is_spec(self) -> bool {
        !matches!(self, Context::Body | Context::Constant)
    }

    /// Whether `assert`, `spec let`, `return` and lemma calls may stand here.
    pub(super) fn has_proof_steps(self) -> bool {
        matches!(self, Context::Body | Context::LemmaBody)
    }
}

/// What the surroundings want of an expression.
#[derive(Clone, Copy, Debug)]
pub(super) enum Expect {
    Nothing,
    /// Only helps to choose among variants of one name.
    Hint(Type),
    /// The expression is coerced to this type.
    Exactly(Type),
}

impl Expect {
    pub(super) fn ty(self) -> Option<Type> {
        match self {
            Expect::Nothing => None,
            Expect::Hint(ty) | Expect::Exactly(ty) => Some(ty),
        }
    }

    pub(super) fn weakened(self) -> Expect {
        self.ty().map_or(Expect::Nothing, Expect::Hint)
    }
}

/// What is known of a node while its types are still being inferred. Until `finish`, a node's id indexes these and
/// its own `ty` means nothing.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub(super) range: TextRange,
    pub(super) ty: Type,
    pub(super) in_spec: bool,
}

pub(super) struct Lowering<'a> {
    pub(super) source: &'a ItemSyntax<'a>,
    pub(super) context: Context,
    /// The parts of a `pub` item that its users read.
    pub(super) shown: Vec<TextRange>,
    pub(super) type_params: Vec<TypeParam>,
    pub(super) types: Table,
    pub(super) scope: Scope,
    pub(super) drafts: Vec<Draft>,

    pub(super) returns: Type,
    /// Whether the row holds `diverge`.
    pub(super) may_diverge: bool,
    /// Whether control cannot reach the point being lowered.
    pub(super) unreachable: bool,
    pub(super) enclosing_loop: Enclosing,
    pub(super) has_hole: bool,
    /// Each `!` under a `@bv` tag, which gives it a width but no type.
    pub(super) tagged_complements: FxHashSet<TextRange>,
    /// Variables that the body has to determine, each with the expression that introduced it.
    pub(super) must_infer: Vec<(Type, TextRange)>,
    pub(super) postponed: Vec<Postponed>,
    /// The postponed specs once lowered, by the node that keeps their place.
    pub(super) lowered_specs: FxHashMap<NodeId, Expr>,

    pub(super) type_defs: FxHashMap<Name, Option<Arc<TypeDef>>>,
    pub(super) flat_sizes: FxHashMap<Name, u64>,
    pub(super) exported: FxHashMap<Type, Exported>,

    pub(super) source_map: SourceMap,
    pub(super) errors: Vec<Diagnostic>,
    pub(super) blockers: Vec<(Name, TextRange)>,
}

pub(super) fn range_of(node: &impl AstNode<Language = ThermiteLanguage>) -> TextRange {
    node.syntax().text_range()
}

impl Diagnostic {
    pub(super) fn help(&mut self, help: impl Into<Help>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub(super) fn maybe_help(&mut self, help: Option<impl Into<Help>>) -> &mut Self {
        self.help = help.map(Into::into);
        self
    }

    pub(super) fn note(&mut self, range: TextRange, note: impl Into<String>) -> &mut Self {
        self.notes.push((range, note.into()));
        self
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn new(source: &'a ItemSyntax<'a>, context: Context) -> Self {
        Lowering {
            source,
            context,
            shown: Vec::new(),
            type_params: Vec::new(),
            types: Table::new(),
            scope: Scope::default(),
            drafts: Vec::new(),
            returns: Type::UNIT,
            may_diverge: false,
            unreachable: false,
            enclosing_loop: Enclosing::NoLoop,
            has_hole: false,
            tagged_complements: FxHashSet::default(),
            must_infer: Vec::new(),
            postponed: Vec::new(),
            lowered_specs: FxHashMap::default(),
            type_defs: FxHashMap::default(),
            flat_sizes: FxHashMap::default(),
            exported: FxHashMap::default(),
            source_map: SourceMap::default(),
            errors: Vec::new(),
            blockers: Vec::new(),
        }
    }

    /// `value` may be absent only if something was reported.
    pub(super) fn conclude<T>(mut self, value: Option<T>) -> Lowered<T> {
        if value.is_none() && self.is_clean() {
            self.block_on(self.source.name, TextRange::default());
        }
        self.errors.sort_by_key(|error| error.range.start());
        self.errors.dedup();
        let value = value.filter(|_| self.is_clean()).map(Arc::new);
        Lowered { value, source_map: self.source_map, errors: self.errors, blockers: self.blockers }
    }

    pub(super) fn is_clean(&self) -> bool {
        self.errors.is_empty() && self.blockers.is_empty()
    }

    pub(super) fn in_spec(&self) -> bool {
        self.context.is_spec()
    }

    pub(super) fn in_prelude(&self) -> bool {
        self.source.name.starts_with(PRELUDE_PREFIX)
    }

    pub(super) fn in_context<T>(&mut self, context: Context, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = lower(self);
        self.context = outer;
        result
    }

    /// The names that `lower` reveals are gone afterwards.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.scope.mark();
        let result = lower(self);
        self.scope.restore(mark);
        result
    }

    pub(super) fn error(&mut self, kind: ErrorKind, range: TextRange, message: impl Into<String>) -> &mut Diagnostic {
        let index = self.errors.len();
        self.errors.push(Diagnostic { kind, range, message: message.into(), help: None, notes: Vec::new() });
        &mut self.errors[index]
    }

    pub(super) fn block_on(&mut self, name: &Name, range: TextRange) {
        if self.blockers.iter().all(|(known, _)| known != name) {
            self.blockers.push((name.clone(), range));
        }
    }

    /// Passes on a child that the grammar requires. Only a tree with a syntax error can lack it.
    pub(super) fn required<T>(&mut self, child: Option<T>) -> Option<T> {
        if child.is_none() {
            self.block_on(self.source.name, TextRange::default());
        }
        child
    }

    pub(super) fn draft(&mut self, range: TextRange, ty: Type) -> NodeId {
        self.drafts.push(Draft { range, ty, in_spec: self.in_spec() });
        NodeId(self.drafts.len() as u32 - 1)
    }

    pub(super) fn node(&mut self, range: TextRange, ty: Type, kind: ExprKind) -> Expr {
        Expr { id: self.draft(range, ty), ty: Ty::Bool, kind }
    }

    /// Stands for an expression that has been reported, or that needs an unusable item.
    pub(super) fn invalid(&mut self, range: TextRange) -> Expr {
        self.node(range, Type::ERROR, ExprKind::Hole(0))
    }

    pub(super) fn type_of(&self, expr: &Expr) -> Type {
        self.drafts[expr.id.0 as usize].ty
    }

    pub(super) fn kind_of(&self, expr: &Expr) -> Kind {
        self.types.kind(self.type_of(expr))
    }

    pub(super) fn peeled_kind_of(&self, expr: &Expr) -> Kind {
        self.types.peeled_kind(self.type_of(expr))
    }

    pub(super) fn show_type_of(&self, expr: &Expr) -> String {
        self.types.show(self.type_of(expr))
    }

    pub(super) fn span(&self, expr: &Expr) -> TextRange {
        self.drafts[expr.id.0 as usize].range
    }

    pub(super) fn unknown(&mut self) -> Type {
        self.types.add(Kind::Unknown)
    }

    /// A variable that it is an error for a body to leave open.
    pub(super) fn inference_variable(&mut self, range: TextRange) -> Type {
        let ty = self.unknown();
        if !self.in_spec() {
            self.must_infer.push((ty, range));
        }
        ty
    }

    /// What is wanted of a part of an expression, given what is wanted of the whole.
    pub(super) fn expect_part(&self, whole: Expect, pick: impl FnOnce(Kind) -> Option<Type>) -> Expect {
        let part = match whole {
            Expect::Nothing => None,
            Expect::Exactly(ty) if !self.in_spec() => pick(self.types.kind(ty)).map(Expect::Exactly),
            Expect::Exactly(ty) | Expect::Hint(ty) => pick(self.types.peeled_kind(ty)).map(Expect::Hint),
        };
        part.unwrap_or(Expect::Nothing)
    }
}
