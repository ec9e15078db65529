//! Patterns, with Rust's default binding modes: what is bound under a reference is itself a reference.

use rowan::TextRange;
use rustc_hash::FxHashMap;
use thermite_ladder::{
    Value,
    ir::{FieldStyle, LocalId, Name, Pat, PatKind, Ty},
};
use thermite_syntax::ast::{self, AstNode, LiteralValue};

use super::{
    DefKind, ErrorKind,
    resolve::{Constructor, Reported, Resolved},
    scope::Role,
    state::{Lowering, range_of},
    table::{Kind, Type},
};
use crate::base::hints;

/// The names of one whole pattern.
struct Bindings {
    role: Role,
    /// Of all alternatives, which share their locals.
    declared: FxHashMap<Name, LocalId>,
    /// Of the alternatives now being lowered.
    bound: Vec<LocalId>,
}

/// The value that a pattern takes apart.
#[derive(Clone, Copy)]
struct Subject {
    /// Without the references before it.
    ty: Type,
    is_borrowed: bool,
    range: TextRange,
}

impl Lowering<'_> {
    pub(super) fn pat(&mut self, range: TextRange, ty: Type, kind: PatKind) -> Pat {
        Pat { id: self.draft(range, ty), ty: Ty::Bool, kind }
    }

    pub(super) fn bind_pattern(&mut self, node: Option<ast::Pat>, ty: Type) -> Pat {
        self.bind_pattern_as(node, ty, Role::Variable)
    }

    /// Lowers a pattern and brings its names into scope.
    pub(super) fn bind_pattern_as(&mut self, node: Option<ast::Pat>, ty: Type, role: Role) -> Pat {
        let role = if self.in_spec() { Role::Ghost } else { role };
        let mut bindings = Bindings { role, declared: FxHashMap::default(), bound: Vec::new() };
        let pat = self.pattern(node, ty, &mut bindings);
        bindings.bound.into_iter().for_each(|local| self.scope.reveal(local));
        pat
    }

    fn pattern(&mut self, node: Option<ast::Pat>, ty: Type, bindings: &mut Bindings) -> Pat {
        let Some(node) = self.required(node) else { return self.pat(TextRange::default(), ty, PatKind::Wild) };
        let range = range_of(&node);
        let subject = self.subject(ty, range);
        let kind = match &node {
            ast::Pat::ParenPat(inner) => return self.pattern(inner.pat(), ty, bindings),
            ast::Pat::WildcardPat(_) => Ok(PatKind::Wild),
            ast::Pat::BindingPat(binding) => Ok(self.binding(binding.name().map(|it| it.text()), ty, range, bindings)),
            ast::Pat::OrPat(alternatives) => Ok(self.alternatives(alternatives, ty, bindings)),
            ast::Pat::LiteralPat(literal) => self.literal_pattern(literal, subject),
            ast::Pat::PathPat(path) => self.path_pattern(path, subject),
            ast::Pat::TuplePat(tuple) => self.tuple_pattern(tuple, subject, bindings),
            ast::Pat::TupleVariantPat(variant) => self.positional_pattern(variant, subject, bindings),
            ast::Pat::RecordPat(record) => self.record_pattern(record, subject, bindings),
            ast::Pat::SlicePat(slice) => self.slice_pattern(slice, subject, bindings),
            ast::Pat::RestPat(_) => {
                self.error(ErrorKind::Type, range, "`..` cannot stand among other fields").help("write `_` for each");
                Err(Reported)
            }
        };
        let kind = kind.unwrap_or_else(|Reported| self.salvage_bindings(&node, bindings));
        self.pat(range, ty, kind)
    }

    /// Binds the names of a pattern that could not be lowered, so that their uses are not reported too.
    fn salvage_bindings(&mut self, node: &ast::Pat, bindings: &mut Bindings) -> PatKind {
        for part in node.syntax().descendants() {
            let shorthand = ast::RecordPatField::cast(part.clone()).filter(|field| field.pat().is_none());
            let name = shorthand.and_then(|field| field.name_ref()).map(|name| name.text());
            let name = name.or_else(|| ast::Name::cast(part.clone()).map(|name| name.text()));
            if name.is_some() {
                self.binding(name, Type::ERROR, part.text_range(), bindings);
            }
        }
        PatKind::Wild
    }

    fn subject(&self, mut ty: Type, range: TextRange) -> Subject {
        if self.in_spec() {
            return Subject { ty: self.types.peel(ty), is_borrowed: false, range };
        }
        let mut is_borrowed = false;
        while let Kind::Ref(inner) = self.types.kind(ty) {
            (ty, is_borrowed) = (inner, true);
        }
        Subject { ty, is_borrowed, range }
    }

    fn part_type(&mut self, subject: Subject, part: Type) -> Type {
        match self.types.kind(subject.ty) {
            Kind::Error => Type::ERROR,
            _ if subject.is_borrowed => self.types.add(Kind::Ref(part)),
            _ => part,
        }
    }

    fn part(&mut self, node: ast::Pat, subject: Subject, ty: Type, bindings: &mut Bindings) -> Pat {
        let ty = self.part_type(subject, ty);
        self.pattern(Some(node), ty, bindings)
    }

    fn require_subject(&mut self, subject: Subject, pattern: Type) -> Resolved<()> {
        if self.agree(subject.ty, pattern) {
            return Ok(());
        }
        let (value, pattern) = (self.types.show(subject.ty), self.types.show(pattern));
        let is_boxed = matches!(self.types.kind(subject.ty), Kind::Box(_));
        self.error(
            ErrorKind::Type,
            subject.range,
            format!("this pattern is for `{pattern}`, but the value is `{value}`"),
        )
        .maybe_help(is_boxed.then_some("a pattern does not open a box: match on `*b`, or on `&**b` under a reference"));
        Err(Reported)
    }

    fn binding(&mut self, name: Option<Name>, ty: Type, range: TextRange, bindings: &mut Bindings) -> PatKind {
        let Some(name) = name.filter(|name| name != "_") else { return PatKind::Wild };
        let local = match bindings.declared.get(&name) {
            None => self.scope.declare_inferred(name.clone(), ty, bindings.role, range),
            Some(&local) if bindings.bound.contains(&local) => {
                let first = self.scope.get(local).range;
                self.error(ErrorKind::Name, range, format!("`{name}` is bound twice in one pattern"))
                    .note(first, "it is first bound here")
                    .help("use two names, and compare them in a guard");
                return PatKind::Wild;
            }
            Some(&local) => {
                let earlier = self.scope.get(local).ty;
                if self.require_type(ty, earlier, range) && self.in_spec() {
                    let joined = self.types.join(earlier, ty).unwrap_or(earlier);
                    self.scope.set_type(local, joined);
                }
                local
            }
        };
        bindings.declared.insert(name, local);
        bindings.bound.push(local);
        PatKind::Bind(local)
    }

    fn alternatives(&mut self, node: &ast::OrPat, ty: Type, bindings: &mut Bindings) -> PatKind {
        let outer = bindings.bound.len();
        let (mut pats, mut bound_by_each) = (Vec::new(), Vec::new());
        for alternative in node.pats() {
            pats.push(self.pattern(Some(alternative.clone()), ty, bindings));
            bound_by_each.push((range_of(&alternative), bindings.bound.split_off(outer)));
        }
        let mut all: Vec<LocalId> = bound_by_each.iter().flat_map(|(_, bound)| bound).copied().collect();
        all.sort();
        all.dedup();
        for (range, bound) in bound_by_each {
            if let Some(missing) = all.iter().find(|local| !bound.contains(local)) {
                let message = format!("this alternative does not bind `{}`", self.scope.get(*missing).name);
                self.error(ErrorKind::Name, range, message).help("all alternatives must bind the same names");
            }
        }
        bindings.bound.extend(all);
        PatKind::Or(pats)
    }

    fn literal_pattern(&mut self, node: &ast::LiteralPat, subject: Subject) -> Resolved<PatKind> {
        let literal = self.required(node.literal()).ok_or(Reported)?;
        let (ty, value) = match self.required(literal.value()).ok_or(Reported)? {
            LiteralValue::Bool(value) => (Type::BOOL, Value::Bool(value)),
            LiteralValue::String(bytes) => (Type::STRING, Value::string(&bytes)),
            LiteralValue::Int(_) | LiteralValue::Char(_) => {
                let magnitude = self.integer_value(&literal)?;
                let ty = if self.in_spec() { Type::INT } else { self.types.add(Kind::Integer) };
                (ty, Value::Int(if node.is_negative() { -magnitude } else { magnitude }))
            }
        };
        self.require_subject(subject, ty)?;
        Ok(PatKind::Value(value))
    }

    fn path_pattern(&mut self, node: &ast::PathPat, subject: Subject) -> Resolved<PatKind> {
        let path = self.path(node.path())?;
        if let Some((_, ty, value)) = self.named_constant(&path, Some(subject.ty))? {
            self.require_subject(subject, ty)?;
            return Ok(PatKind::Value(value));
        }
        let Some(variant) = self.variant(&path, Some(subject.ty))? else {
            let consts = self.item_names(|kind| kind == DefKind::Const, &path.name);
            return Err(self.report_missing(&path, "variant or const", Some(subject.ty), consts));
        };
        self.require_constructor(&variant, FieldStyle::Unit, 0, subject)?;
        Ok(PatKind::Construct { variant: variant.variant, fields: Vec::new() })
    }

    fn require_constructor(
        &mut self,
        of: &Constructor,
        style: FieldStyle,
        fields: usize,
        subject: Subject,
    ) -> Resolved<()> {
        self.require_subject(subject, of.ty)?;
        self.require_style(of, style, fields, subject.range)
    }

    fn tuple_pattern(&mut self, node: &ast::TuplePat, subject: Subject, bindings: &mut Bindings) -> Resolved<PatKind> {
        let parts: Vec<Type> = node.pats().map(|_| self.unknown()).collect();
        let tuple = self.types.add(Kind::Tuple(parts.as_slice().into()));
        self.require_subject(subject, tuple)?;
        let fields =
            (0..).zip(node.pats()).zip(parts).map(|((at, pat), ty)| (at, self.part(pat, subject, ty, bindings)));
        Ok(PatKind::Construct { variant: 0, fields: fields.collect() })
    }

    fn positional_pattern(
        &mut self,
        node: &ast::TupleVariantPat,
        subject: Subject,
        bindings: &mut Bindings,
    ) -> Resolved<PatKind> {
        let path = self.path(node.path())?;
        let variant = self.require_variant(&path, Some(subject.ty))?;
        self.require_constructor(&variant, FieldStyle::Positional, node.pats().count(), subject)?;
        let fields = (0..).zip(node.pats()).zip(&variant.fields);
        let fields = fields.map(|((at, pat), (_, ty))| (at, self.part(pat, subject, *ty, bindings))).collect();
        Ok(PatKind::Construct { variant: variant.variant, fields })
    }

    fn record_pattern(
        &mut self,
        node: &ast::RecordPat,
        subject: Subject,
        bindings: &mut Bindings,
    ) -> Resolved<PatKind> {
        let path = self.path(node.path())?;
        let constructor = self.record_constructor(&path, Some(subject.ty))?;
        self.require_constructor(&constructor, FieldStyle::Named, node.fields().count(), subject)?;
        if let Some(def) = constructor.def.as_ref().filter(|_| node.fields().next().is_some()) {
            self.require_transparent(def, path.range, "shows no field");
        }
        let mut given = vec![false; constructor.fields.len()];
        let mut fields = Vec::new();
        let mut may_omit = node.has_rest();
        for field in node.fields() {
            let found = self.named_field(&constructor, field.name_ref(), &mut given);
            may_omit |= found.is_err();
            let is_found = found.is_ok();
            let (position, ty) = found.unwrap_or((0, Type::ERROR));
            if is_found && self.is_erased(constructor.ty, position, subject.range) {
                self.report_erased_read(&constructor.fields[position as usize].0, range_of(&field));
            }
            let (ty, range) = (self.part_type(subject, ty), range_of(&field));
            let pat = if field.pat().is_some() {
                self.pattern(field.pat(), ty, bindings)
            } else {
                let binding = self.binding(field.name_ref().map(|name| name.text()), ty, range, bindings);
                self.pat(range, ty, binding)
            };
            fields.push((position, pat));
        }
        for (position, is_given) in (0..).zip(&mut given) {
            *is_given |= self.is_erased(constructor.ty, position, subject.range);
        }
        if !may_omit {
            self.require_all_fields(&constructor, &given, subject.range, "name every field, or end with `..`");
        }
        Ok(PatKind::Construct { variant: constructor.variant, fields })
    }

    fn slice_pattern(&mut self, node: &ast::SlicePat, subject: Subject, bindings: &mut Bindings) -> Resolved<PatKind> {
        let (element, remainder) = self.slice_parts(node, subject)?;
        let (mut prefix, mut rest, mut suffix) = (Vec::new(), None, Vec::new());
        for pat in node.pats() {
            if let ast::Pat::RestPat(pat) = pat {
                let (ty, range) = (self.part_type(subject, remainder), range_of(&pat));
                let binding = self.binding(pat.name().map(|name| name.text()), ty, range, bindings);
                rest = Some(Box::new(self.pat(range, ty, binding)));
            } else {
                let side = if rest.is_none() { &mut prefix } else { &mut suffix };
                side.push(self.part(pat, subject, element, bindings));
            }
        }
        Ok(PatKind::Slice { prefix, rest, suffix })
    }

    /// The types of an element and of what `..` takes.
    fn slice_parts(&mut self, node: &ast::SlicePat, subject: Subject) -> Resolved<(Type, Type)> {
        let named = node.pats().filter(|pat| !matches!(pat, ast::Pat::RestPat(_))).count();
        let has_rest = named < node.pats().count();
        let shown = self.types.show(subject.ty);
        let (message, help) = match self.types.kind(subject.ty) {
            Kind::Error => return Err(Reported),
            Kind::Slice(element) => return Ok((element, subject.ty)),
            Kind::String if self.in_spec() => return Ok((Type::U8, subject.ty)),
            Kind::Array(element, _) | Kind::Vec(element) if self.in_spec() => {
                return Ok((element, self.types.add(Kind::Slice(element))));
            }
            Kind::Array(element, length) => match length.checked_sub(named as u64) {
                Some(left) if has_rest || left == 0 => {
                    return Ok((element, self.types.add(Kind::Array(element, left))));
                }
                _ => (format!("this pattern has {}, but the value is `{shown}`", hints::count(named, "element")), None),
            },
            Kind::Vec(_) => (format!("a slice pattern does not match `{shown}`"), Some("match on `&v[..]`")),
            _ => (format!("a slice pattern does not match `{shown}`"), None),
        };
        self.error(ErrorKind::Type, subject.range, message).maybe_help(help);
        Err(Reported)
    }
}
