//! Building values: tuples, arrays, structs and variants.

use rowan::TextRange;
use thermite_ladder::ir::{Expr, ExprKind, FieldStyle, Name, TypeDef};
use thermite_syntax::ast;

use super::{
    ErrorKind, Member,
    resolve::{Constructor, Path, Reported, Resolved},
    state::{Expect, Lowering, range_of},
    table::{Kind, Type},
};
use crate::base::hints;

impl Constructor {
    /// How it is written, in an expression or a pattern.
    fn spelling(&self) -> String {
        let name = &self.name;
        match self.style {
            FieldStyle::Unit => name.to_string(),
            FieldStyle::Positional => format!("{name}({})", vec!["_"; self.fields.len()].join(", ")),
            FieldStyle::Named => {
                let fields: Vec<_> = self.fields.iter().map(|(field, _)| field.as_str()).collect();
                format!("{name} {{ {} }}", fields.join(", "))
            }
        }
    }
}

impl Lowering<'_> {
    pub(super) fn tuple(&mut self, nodes: Vec<ast::Expr>, range: TextRange, expect: Expect) -> Expr {
        let width = nodes.len();
        let mut fields = Vec::new();
        for (position, node) in nodes.into_iter().enumerate() {
            let expect = self.expect_part(expect, |kind| match kind {
                Kind::Tuple(parts) if parts.len() == width => Some(parts[position]),
                _ => None,
            });
            fields.push((position as u32, self.expr(Some(node), expect)));
        }
        let kind = Kind::Tuple(fields.iter().map(|(_, field)| self.type_of(field)).collect());
        let ty = self.types.add(kind);
        self.node(range, ty, ExprKind::Construct { variant: 0, fields, base: None })
    }

    pub(super) fn array(&mut self, node: &ast::ArrayExpr, expect: Expect) -> Expr {
        let range = range_of(node);
        let expect = self.expect_part(expect, |kind| kind.element());
        let mut elements: Vec<Expr> = Vec::new();
        for element in node.elements() {
            let expect = self.expect_like(expect, elements.first());
            elements.push(self.expr(Some(element), expect));
        }
        let element = if elements.is_empty() {
            self.inference_variable(range)
        } else {
            self.merge(elements.iter_mut().collect(), expect)
        };
        let ty = self.types.add(Kind::Array(element, elements.len() as u64));
        self.node(range, ty, ExprKind::Array(elements))
    }

    /// Where the surroundings want nothing, an earlier sibling is the hint.
    pub(super) fn expect_like(&self, expect: Expect, sibling: Option<&Expr>) -> Expect {
        match (expect, sibling) {
            (Expect::Nothing, Some(sibling)) => Expect::Hint(self.type_of(sibling)),
            _ => expect,
        }
    }

    pub(super) fn repeat(&mut self, node: &ast::RepeatExpr, expect: Expect) -> Resolved<Expr> {
        let value = self.expr(node.value(), self.expect_part(expect, |kind| kind.element()));
        let length = self.array_length(node.length())?;
        let ty = self.types.add(Kind::Array(self.type_of(&value), length));
        Ok(self.node(range_of(node), ty, ExprKind::Repeat(Box::new(value), length)))
    }

    /// `fields` is how many stand in the parentheses of a positional variant.
    pub(super) fn require_style(
        &mut self,
        constructor: &Constructor,
        style: FieldStyle,
        fields: usize,
        range: TextRange,
    ) -> Resolved<()> {
        let (name, declared) = (&constructor.name, constructor.fields.len());
        let message = match (constructor.style, style) {
            (FieldStyle::Unit, FieldStyle::Unit) | (FieldStyle::Named, FieldStyle::Named) => return Ok(()),
            (FieldStyle::Unit | FieldStyle::Positional, FieldStyle::Named) if fields == 0 => return Ok(()),
            (FieldStyle::Positional, FieldStyle::Positional) if fields == declared => return Ok(()),
            (FieldStyle::Positional, FieldStyle::Positional | FieldStyle::Unit) => {
                format!("`{name}` has {}, not {fields}", hints::count(declared, "field"))
            }
            (FieldStyle::Positional, FieldStyle::Named) => format!("the fields of `{name}` have no names"),
            (FieldStyle::Unit, _) => format!("`{name}` has no fields"),
            (FieldStyle::Named, _) => format!("`{name}` has named fields"),
        };
        self.error(ErrorKind::Type, range, message).help(format!("write `{}`", constructor.spelling()));
        Err(Reported)
    }

    /// So that the fields are lowered against the types that the surroundings want.
    fn adopt_arguments(&mut self, of: &Constructor, expect: Expect) {
        if let (Expect::Exactly(wanted), Some(_)) = (expect, &of.def)
            && self.types.kind(wanted).has_head_of(&self.types.kind(of.ty))
        {
            self.agree(of.ty, wanted);
        }
    }

    fn build(&mut self, of: &Constructor, fields: Vec<(u32, Expr)>, base: Option<Expr>, range: TextRange) -> Expr {
        if !self.in_spec() {
            let open = self.types.kind(of.ty).arguments().into_iter();
            let open = open.filter(|argument| of.fields.iter().all(|(_, field)| field != argument));
            self.must_infer.extend(open.map(|argument| (argument, range)));
        }
        self.node(range, of.ty, ExprKind::Construct { variant: of.variant, fields, base: base.map(Box::new) })
    }

    pub(super) fn unit_variant(&mut self, variant: Constructor, range: TextRange) -> Resolved<Expr> {
        self.require_style(&variant, FieldStyle::Unit, 0, range)?;
        Ok(self.build(&variant, Vec::new(), None, range))
    }

    pub(super) fn positional_variant(
        &mut self,
        variant: Constructor,
        nodes: Vec<ast::Expr>,
        range: TextRange,
        expect: Expect,
    ) -> Resolved<Expr> {
        if self.require_style(&variant, FieldStyle::Positional, nodes.len(), range).is_err() {
            return Err(self.salvage(nodes));
        }
        self.adopt_arguments(&variant, expect);
        let payload = self.expect_part(expect, |kind| match (kind, variant.name.as_str()) {
            (Kind::Option(ty), "Some") | (Kind::Result(ty, _), "Ok") | (Kind::Result(_, ty), "Err") => Some(ty),
            (Kind::Error, _) => Some(Type::ERROR),
            _ => None,
        });
        let mut fields = Vec::new();
        for ((position, node), (_, ty)) in (0..).zip(nodes).zip(&variant.fields) {
            let value = self.expr(Some(node), if variant.def.is_some() { Expect::Exactly(*ty) } else { payload });
            fields.push((position, if variant.def.is_some() { value } else { self.coerce(value, *ty) }));
        }
        Ok(self.build(&variant, fields, None, range))
    }

    pub(super) fn record(&mut self, node: &ast::RecordExpr, expect: Expect) -> Resolved<Expr> {
        let range = range_of(node);
        let Ok(constructor) = self.record_head(node, expect) else {
            return Err(self.salvage(node.fields().filter_map(|field| field.expr()).chain(node.base())));
        };
        self.adopt_arguments(&constructor, expect);
        let mut given = vec![false; constructor.fields.len()];
        let mut fields = Vec::new();
        for field in node.fields() {
            match self.named_field(&constructor, field.name_ref(), &mut given) {
                Ok((position, ty)) if self.is_erased(constructor.ty, position, range) => {
                    fields.push((position, self.erased_value(field.expr(), ty, range_of(&field))));
                }
                Ok((position, ty)) => fields.push((position, self.field_value(&field, ty))),
                Err(Reported) => drop(self.salvage(field.expr())),
            }
        }
        let base = node.base().map(|base| self.check(Some(base), constructor.ty));
        match &base {
            Some(base) if !matches!(self.types.kind(constructor.ty), Kind::Struct(..)) => {
                self.error(ErrorKind::Type, self.span(base), "`..` takes the other fields of a struct, not a variant");
            }
            None if fields.len() == node.fields().count() => {
                self.require_all_fields(&constructor, &given, range, "give every field a value");
            }
            Some(_) | None => {}
        }
        Ok(self.build(&constructor, fields, base, range))
    }

    fn record_head(&mut self, node: &ast::RecordExpr, expect: Expect) -> Resolved<Constructor> {
        let path = self.path(node.path())?;
        let constructor = self.record_constructor(&path, expect.ty())?;
        self.require_style(&constructor, FieldStyle::Named, node.fields().count(), path.range)?;
        if let Some(def) = &constructor.def {
            self.require_may_build(def, path.range);
        }
        Ok(constructor)
    }

    fn field_value(&mut self, field: &ast::RecordExprField, ty: Type) -> Expr {
        match (field.expr(), field.name_ref()) {
            (None, Some(name)) => {
                let path = Path { qualifier: None, name: name.text(), range: range_of(&name) };
                let value = self.named_value(&path, Expect::Hint(ty)).unwrap_or_else(|_| self.invalid(path.range));
                self.coerce(value, ty)
            }
            (value, _) => self.check(value, ty),
        }
    }

    /// Finds a field of a literal or a pattern, and marks it in `given`.
    pub(super) fn named_field(
        &mut self,
        constructor: &Constructor,
        node: Option<ast::NameRef>,
        given: &mut [bool],
    ) -> Resolved<(u32, Type)> {
        let node = self.required(node).ok_or(Reported)?;
        let (name, range) = (node.text(), range_of(&node));
        let Some(position) = constructor.fields.iter().position(|(field, _)| *field == name) else {
            let fields: Vec<&Name> = constructor.fields.iter().map(|(field, _)| field).collect();
            self.source_map
                .members
                .push((range.end(), Member::Missing(fields.iter().copied().cloned().collect(), Vec::new())));
            self.error(ErrorKind::Name, range, format!("`{}` has no field `{name}`", constructor.name))
                .maybe_help(hints::choices(&name, "fields", &fields));
            return Err(Reported);
        };
        let field = constructor.def.as_ref().map(|def| Member::Field(def.name.clone(), constructor.name.clone()));
        self.source_map.members.extend(field.map(|field| (range.end(), field)));
        if std::mem::replace(&mut given[position], true) {
            self.error(ErrorKind::Name, range, format!("the field `{name}` is named twice"));
            return Err(Reported);
        }
        Ok((position as u32, constructor.fields[position].1))
    }

    pub(super) fn require_all_fields(&mut self, of: &Constructor, given: &[bool], range: TextRange, help: &str) {
        let missing = of.fields.iter().zip(given).filter(|(_, given)| !**given);
        let missing: Vec<_> = missing.map(|((name, _), _)| format!("`{name}`")).collect();
        if !missing.is_empty() {
            let noun = if missing.len() == 1 { "field" } else { "fields" };
            self.error(ErrorKind::Type, range, format!("`{}` lacks the {noun} {}", of.name, missing.join(", ")))
                .help(help);
        }
    }

    fn require_may_build(&mut self, def: &TypeDef, range: TextRange) {
        let name = &def.name;
        match &def.sealed {
            Some(seal) if seal.builder.as_ref() != Some(self.source.name) => {
                let help = match &seal.builder {
                    Some(builder) => format!("only `{builder}` may build one: call it"),
                    None => "its values come from boundary fns".into(),
                };
                self.error(ErrorKind::Type, range, format!("`{name}` is sealed, so it has no literal")).help(help);
            }
            Some(_) | None => self.require_transparent(def, range, "has no literal"),
        }
    }

    pub(super) fn require_transparent(&mut self, def: &TypeDef, range: TextRange, consequence: &str) {
        if def.opaque && !self.source.world.is_in_same_file(&def.name) {
            self.error(
                ErrorKind::Type,
                range,
                format!("`{}` is opaque, so outside its file it {consequence}", def.name),
            )
            .help("go through a fn or a spec fn of the file that defines it");
        }
    }
}
