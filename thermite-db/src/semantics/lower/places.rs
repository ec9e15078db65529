//! Fields, indices, slices, `&` and `*`.

use rowan::TextRange;
use thermite_ladder::ir::{Expr, ExprKind, Name};
use thermite_syntax::ast::{self, AstNode};

use super::{
    ErrorKind, Member,
    resolve::{Reported, Resolved},
    state::{Expect, Lowering, range_of},
    table::{Kind, Type},
};
use crate::base::hints;

impl Lowering<'_> {
    /// The type under the references and boxes of something whose parts or methods are wanted.
    pub(super) fn known_kind(&mut self, expr: &Expr) -> Resolved<Kind> {
        match self.peeled_kind_of(expr) {
            Kind::Error => Err(Reported),
            Kind::Unknown => {
                self.error(ErrorKind::Type, self.span(expr), "the type of this value must be known at this point")
                    .help("write the type where the value is introduced: `let x: T = ..`");
                self.types.unify(self.type_of(expr), Type::ERROR);
                Err(Reported)
            }
            kind => Ok(kind),
        }
    }

    pub(super) fn field(&mut self, node: &ast::FieldExpr) -> Resolved<Expr> {
        let base = self.infer(node.receiver());
        let base = self.autoderef(base);
        let (name, name_range) = match (node.name_ref(), node.int_token()) {
            (Some(name), _) => (name.text(), range_of(&name)),
            (None, token) => self.required(token).map(|it| (it.text().into(), it.text_range())).ok_or(Reported)?,
        };
        let (position, ty) = match self.known_kind(&base)? {
            Kind::Struct(owner, at) => self.struct_field(&owner, &at, &name, name_range)?,
            Kind::Tuple(parts) if let Some(at) = node.tuple_index().filter(|at| (*at as usize) < parts.len()) => {
                (at, parts[at as usize])
            }
            other => return Err(self.report_missing_field(&base, &other, &name, name_range)),
        };
        let is_assigned = node
            .syntax()
            .parent()
            .and_then(ast::AssignStmt::cast)
            .and_then(|it| it.place())
            .is_some_and(|place| place.syntax() == node.syntax());
        if !is_assigned && self.is_erased(self.type_of(&base), position, name_range) {
            self.report_erased_read(&name, name_range);
            return Err(Reported);
        }
        Ok(self.node(range_of(node), ty, ExprKind::Field(Box::new(base), position)))
    }

    fn struct_field(&mut self, owner: &Name, at: &[Type], name: &Name, range: TextRange) -> Resolved<(u32, Type)> {
        let def = self.type_def(owner, range)?;
        let mut fields = def.variants.iter().flat_map(|variant| &variant.fields);
        let names: Vec<&Name> = fields.clone().map(|field| &field.name).collect();
        let Some((position, field)) = (0..).zip(&mut fields).find(|(_, field)| field.name == *name) else {
            let methods = self.method_names(&Kind::Struct(owner.clone(), at.into()));
            self.source_map
                .members
                .push((range.end(), Member::Missing(names.iter().copied().cloned().collect(), methods)));
            self.error(ErrorKind::Name, range, format!("`{owner}` has no field `{name}`"))
                .maybe_help(hints::choices(name, "fields", &names));
            return Err(Reported);
        };
        self.source_map.members.push((range.end(), Member::Field(owner.clone(), owner.clone())));
        self.require_transparent(&def, range, "shows no field");
        Ok((position, self.types.import_at(&field.ty, at)))
    }

    fn report_missing_field(&mut self, base: &Expr, kind: &Kind, name: &Name, range: TextRange) -> Reported {
        let (methods, fields) = (self.method_names(kind), if let Kind::Tuple(parts) = kind { parts.len() } else { 0 });
        let fields = (0..fields).map(|position| position.to_string().into()).collect();
        self.source_map.members.push((range.end(), Member::Missing(fields, methods.clone())));
        let help = match kind {
            _ if methods.contains(name) => Some(format!("it is a method: write `{name}()`")),
            Kind::Tuple(parts) if !parts.is_empty() => Some(format!("its last field is `{}`", parts.len() - 1)),
            Kind::Enum(..) | Kind::Option(_) | Kind::Result(..) => {
                Some("take it apart with `match` or `if let`".into())
            }
            _ => None,
        };
        let message = format!("`{}` has no field `{name}`", self.show_type_of(base));
        self.error(ErrorKind::Name, range, message).maybe_help(help);
        Reported
    }

    /// The element type of a sequence. In a spec a `String` is one too.
    pub(super) fn element_of(&mut self, sequence: &Expr) -> Resolved<Type> {
        let kind = self.known_kind(sequence)?;
        let element = if self.in_spec() { kind.spec_element() } else { kind.element() };
        element.ok_or_else(|| {
            let help = match kind {
                Kind::String => Some("write `s.byte_at(i)` or `s.slice(from, to)`"),
                Kind::Map(..) => Some("write `m.keys()`, or `forall_keys(m, |k| ..)` in a spec"),
                Kind::Set(_) => Some("write `s.contains(x)`, or `s.to_vec()` for its elements in order"),
                Kind::Tuple(_) => Some("write `t.0`"),
                Kind::Enum(..) => Some("over a list, use `for_all`, `exists` or `fold`"),
                _ => None,
            };
            let message = format!("expected a slice, an array or a `Vec`, found `{}`", self.show_type_of(sequence));
            self.error(ErrorKind::Type, self.span(sequence), message).maybe_help(help);
            Reported
        })
    }

    pub(super) fn index(&mut self, node: &ast::IndexExpr) -> Resolved<Expr> {
        let base = self.infer(node.base());
        let (index, range) = (node.index(), range_of(node));
        let base = self.autoderef(base);
        if let Kind::Map(key, value) = self.peeled_kind_of(&base) {
            let written = self.expr(index, Expect::Hint(key));
            let borrowed = self.read_only(written, key);
            let key = match borrowed.kind {
                _ if self.in_spec() => borrowed,
                ExprKind::Borrow(place) => *place,
                _ => self.deref(borrowed),
            };
            return Ok(self.node(range, value, ExprKind::Index(Box::new(base), Box::new(key))));
        }
        let Ok(element) = self.element_of(&base) else { return Err(self.salvage(index)) };
        let index = self.check(index, Type::USIZE);
        Ok(self.node(range, element, ExprKind::Index(Box::new(base), Box::new(index))))
    }

    pub(super) fn slice(&mut self, node: &ast::SliceExpr) -> Resolved<Expr> {
        let base = self.infer(node.base());
        let base = self.autoderef(base);
        let bounds = self.required(node.range()).ok_or(Reported)?;
        let bounds = [bounds.start(), bounds.end()];
        let Ok(element) = self.element_of(&base) else { return Err(self.salvage(bounds.into_iter().flatten())) };
        let [from, to] = bounds.map(|bound| bound.map(|bound| Box::new(self.check(Some(bound), Type::USIZE))));
        let is_string = self.peeled_kind_of(&base) == Kind::String;
        let ty = if is_string { Type::STRING } else { self.types.add(Kind::Slice(element)) };
        Ok(self.node(range_of(node), ty, ExprKind::Slice(Box::new(base), from, to)))
    }

    pub(super) fn written_borrow(&mut self, node: &ast::RefExpr, expect: Expect) -> Resolved<Expr> {
        let range = range_of(node);
        let place = self.expr(node.expr(), expect.weakened());
        if self.in_spec() {
            return Ok(place);
        }
        if node.is_mut() {
            if expect.ty().is_none_or(|ty| self.types.kind(ty) != Kind::Error) {
                self.error(ErrorKind::Type, range, "`&mut` stands only as the argument for a `&mut` parameter")
                    .help("write to the place itself, or borrow it with `&` to read it");
            }
            return Err(Reported);
        }
        let place = if self.is_bare_mut_parameter(&place) { self.deref(place) } else { place };
        let ty = self.types.add(Kind::Ref(self.type_of(&place)));
        Ok(self.node(range, ty, ExprKind::Borrow(Box::new(place))))
    }

    pub(super) fn written_deref(&mut self, operand: Expr, range: TextRange) -> Resolved<Expr> {
        if self.in_spec() {
            return Ok(operand);
        }
        if !matches!(self.kind_of(&operand), Kind::Ref(_) | Kind::Box(_)) {
            self.known_kind(&operand)?;
            let message = format!("`{}` is neither a reference nor a box", self.show_type_of(&operand));
            self.error(ErrorKind::Type, range, message).help("remove the `*`");
            return Err(Reported);
        }
        let place = self.deref(operand);
        self.drafts[place.id.0 as usize].range = range;
        Ok(place)
    }
}
