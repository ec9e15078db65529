//! From drafts to the core form: every node gets its final id, in source order, and its inferred type.

use std::sync::Arc;

use rowan::TextRange;
use thermite_ladder::{
    Value,
    ir::{Clause, Expr, ExprKind, IntTy, Local, MapKind, NodeId, Pat, PatKind, Stmt, Ty, builtin::Builtin},
};

use super::{
    ErrorKind,
    layout::MAX_FLAT_SIZE,
    resolve::prelude_name,
    scope::Role,
    state::Lowering,
    table::{Kind, Type},
    written_types::NO_STORED_REFERENCE,
};

/// An inferred type, with what would take a walk of it to find out.
#[derive(Clone)]
pub(super) struct Exported {
    ty: Ty,
    flat_size: u64,
    /// Whether a reference stands inside a tuple or any other value, however deep.
    holds_reference: bool,
    /// Whether one stands inside an array or on the heap, which not even a temporary may have.
    stores_reference: bool,
    /// Whether a slice stands anywhere but behind a reference, or as the whole type.
    holds_slice: bool,
}

fn assemble(kind: &Kind, parts: &[Exported]) -> Ty {
    let part = |at: usize| Arc::new(parts[at].ty.clone());
    let all = || parts.iter().map(|part| part.ty.clone()).collect();
    match kind {
        Kind::Error | Kind::Unknown => Ty::unit(),
        Kind::Integer => Ty::U64,
        Kind::Bool => Ty::Bool,
        Kind::Int(int) => Ty::Int(*int),
        Kind::Tuple(_) => Ty::Tuple(all()),
        Kind::Struct(name, _) => Ty::Struct(name.clone(), all()),
        Kind::Enum(name, _) => Ty::Enum(name.clone(), all()),
        Kind::Param(param) => Ty::Param(param.clone()),
        Kind::Option(_) => Ty::Option(part(0)),
        Kind::Result(..) => Ty::Result(part(0), part(1)),
        Kind::Box(_) => Ty::Box(part(0)),
        Kind::Ref(_) => Ty::Ref(part(0)),
        Kind::Slice(_) => Ty::Slice(part(0)),
        Kind::Array(_, length) => Ty::Array(part(0), *length),
        Kind::Vec(_) => Ty::Vec(part(0)),
        Kind::String => Ty::String,
        Kind::Map(..) => Ty::Map(part(0), part(1), MapKind::Map),
        Kind::Set(_) => Ty::set(part(0)),
    }
}

impl Lowering<'_> {
    /// Ends the inference of a body, and lowers the specs that waited for it.
    pub(super) fn settle(&mut self) {
        self.types.settle();
        for (ty, range) in std::mem::take(&mut self.must_infer) {
            // What fills a hole may yet decide the type.
            if self.types.kind(ty) == Kind::Unknown && !self.has_hole {
                if self.is_clean() {
                    self.error(ErrorKind::Type, range, "nothing decides the type of this value")
                        .help("write it out, as in `let v: Vec<u32> = Vec::new();`");
                }
                self.types.unify(ty, Type::ERROR);
            }
        }
        self.lower_postponed_specs();
    }

    pub(super) fn finish(&mut self, mut expr: Expr) -> Expr {
        if self.types.is_exhausted() && !self.has_hit_limit() {
            self.error(ErrorKind::Limit, self.span(&expr), "the types here are too large to infer")
                .help("name the large ones as structs, or keep repeated parts in an array or a `Vec`");
        }
        // The checks that follow would only repeat an earlier fault.
        let is_sound = self.is_clean();
        self.write_back(&mut expr, is_sound);
        self.check_cage(&expr);
        expr
    }

    pub(super) fn finish_clause(&mut self, clause: Clause) -> Clause {
        let clause = Clause { tag: clause.tag, expr: self.finish(clause.expr) };
        self.check_tag(&clause);
        clause
    }

    pub(super) fn finish_locals(&mut self) -> Vec<Local> {
        let mut locals = Vec::new();
        for index in 0..self.scope.variables.len() {
            let variable = &self.scope.variables[index];
            let (name, role, range) = (variable.name.clone(), variable.role, variable.range);
            let exported = self.export(variable.ty, range);
            if matches!(role, Role::Variable | Role::MutVariable) && self.is_clean() {
                if exported.holds_reference {
                    self.error(ErrorKind::Type, range, format!("`{name}` would have the type `{}`", exported.ty))
                        .help(format!("{NO_STORED_REFERENCE}: copy the value with `*`, or `clone()` it"));
                } else if matches!(exported.ty, Ty::Slice(_)) {
                    self.report_bare_slice(range);
                }
            }
            self.source_map.locals.push((range, exported.ty.clone()));
            locals.push(Local {
                name,
                ty: exported.ty,
                mutable: matches!(role, Role::MutParameter | Role::MutVariable),
            });
        }
        locals
    }

    pub(super) fn final_id(&mut self, range: TextRange) -> NodeId {
        self.source_map.ranges.push(range);
        NodeId(self.source_map.ranges.len() as u32 - 1)
    }

    fn write_back(&mut self, expr: &mut Expr, is_sound: bool) {
        if let Some(spec) = self.lowered_specs.remove(&expr.id) {
            *expr = spec;
        }
        self.choose_integer_to_string(expr);
        let draft = self.drafts[expr.id.0 as usize];
        let exported = self.export(draft.ty, draft.range);
        (expr.id, expr.ty) = (self.final_id(draft.range), exported.ty);
        match &mut expr.kind {
            ExprKind::Block(statements, _) => {
                statements.iter_mut().for_each(|it| self.write_back_statement(it, is_sound))
            }
            ExprKind::Match(_, arms) => arms.iter_mut().for_each(|arm| self.write_back_pattern(&mut arm.pat, is_sound)),
            _ => {}
        }
        expr.each_child_mut(|child| self.write_back(child, is_sound));
        if !is_sound || self.has_hit_limit() {
            return;
        }
        self.validate(expr, draft.in_spec);
        if !draft.in_spec && self.is_clean() {
            if exported.stores_reference {
                self.error(ErrorKind::Type, draft.range, format!("this would have the type `{}`", expr.ty))
                    .help(format!("{NO_STORED_REFERENCE}: copy the value with `*`, or `clone()` it"));
            } else if exported.holds_slice {
                self.report_bare_slice(draft.range);
            }
        }
    }

    fn write_back_statement(&mut self, statement: &mut Stmt, is_sound: bool) {
        match statement {
            Stmt::Let(pat, _) => self.write_back_pattern(pat, is_sound),
            Stmt::Assign { id, .. } => *id = self.final_id(self.drafts[id.0 as usize].range),
            Stmt::Expr(_) | Stmt::Assert(_) | Stmt::SpecLet(..) => {}
        }
    }

    fn write_back_pattern(&mut self, pat: &mut Pat, is_sound: bool) {
        let draft = self.drafts[pat.id.0 as usize];
        (pat.id, pat.ty) = (self.final_id(draft.range), self.export(draft.ty, draft.range).ty);
        let parts: Vec<&mut Pat> = match &mut pat.kind {
            PatKind::Wild | PatKind::Bind(_) => Vec::new(),
            PatKind::Value(value) => {
                if let Value::Int(value) = value
                    && is_sound
                    && !draft.in_spec
                {
                    self.require_in_range(value, &pat.ty, draft.range);
                }
                Vec::new()
            }
            PatKind::Construct { fields, .. } => fields.iter_mut().map(|(_, field)| field).collect(),
            PatKind::Slice { prefix, rest, suffix } => {
                prefix.iter_mut().chain(rest.as_deref_mut()).chain(suffix).collect()
            }
            PatKind::Or(alternatives) => alternatives.iter_mut().collect(),
        };
        parts.into_iter().for_each(|part| self.write_back_pattern(part, is_sound));
    }

    /// Which prelude fn prints an integer depends on its sign, which inference may have found only after the call.
    fn choose_integer_to_string(&mut self, expr: &mut Expr) {
        if let ExprKind::Builtin(Builtin::ToString, arguments) = &mut expr.kind
            && let Some(Kind::Int(int)) = arguments.first().map(|number| self.kind_of(number))
            && !Ty::Int(int).is_wide()
            && let Some(number) = arguments.pop()
        {
            let (function, widest) =
                if int.is_signed() { ("signed_to_string", IntTy::I64) } else { ("unsigned_to_string", IntTy::U64) };
            let range = self.span(&number);
            expr.kind = ExprKind::Call(prelude_name(function), vec![self.cast_to(number, widest, range)]);
        }
    }

    fn export(&mut self, ty: Type, range: TextRange) -> Exported {
        let (ty, kind) = self.types.resolve(ty);
        if let Some(known) = self.exported.get(&ty) {
            return known.clone();
        }
        let parts: Vec<Exported> = kind.arguments().into_iter().map(|part| self.export(part, range)).collect();
        let own_size = match &kind {
            Kind::Struct(name, _) | Kind::Enum(name, _) => self.usable_flat_size(name, range),
            _ => 1,
        };
        let any = |test: fn(&Exported) -> bool| parts.iter().any(test);
        let is_reference = matches!(kind, Kind::Ref(_));
        let holds_reference = any(|it| it.holds_reference) || (!is_reference && any(|it| matches!(it.ty, Ty::Ref(_))));
        let is_storage = matches!(
            kind,
            Kind::Box(_) | Kind::Array(..) | Kind::Vec(_) | Kind::Map(..) | Kind::Struct(..) | Kind::Enum(..)
        );
        let mut exported = Exported {
            ty: assemble(&kind, &parts),
            flat_size: parts.iter().fold(own_size, |size, part| size + part.flat_size),
            holds_reference,
            stores_reference: any(|it| it.stores_reference) || (is_storage && holds_reference),
            holds_slice: any(|it| it.holds_slice) || (!is_reference && any(|it| matches!(it.ty, Ty::Slice(_)))),
        };
        if exported.flat_size > MAX_FLAT_SIZE {
            self.report_too_large(range);
            (exported.ty, exported.flat_size) = (Ty::unit(), 1);
        }
        self.require_bounds_of_type(&exported.ty, range);
        self.exported.insert(ty, exported.clone());
        exported
    }

    fn has_hit_limit(&self) -> bool {
        self.errors.last().is_some_and(|error| error.kind == ErrorKind::Limit)
    }

    pub(super) fn report_too_large(&mut self, range: TextRange) {
        if !self.has_hit_limit() {
            self.error(ErrorKind::Limit, range, format!("a type here has more than {MAX_FLAT_SIZE} parts"))
                .help("keep repeated parts in an array or a `Vec`");
        }
    }

    pub(super) fn report_bare_slice(&mut self, range: TextRange) {
        self.error(ErrorKind::Type, range, "a slice is a value only behind a reference").help("borrow it: `&xs[i..j]`");
    }
}
