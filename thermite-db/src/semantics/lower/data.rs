//! Structs, enums and consts.

use std::sync::Arc;

use rowan::TextRange;
use rustc_hash::FxHashMap;
use thermite_ladder::ir::{Body, Clause, Field, FieldStyle, Invariant, Name, TypeDef, Variant};
use thermite_syntax::ast;

use super::{
    ErrorKind,
    scope::Role,
    specs::bit_vector_tag,
    state::{Context, Lowering, range_of},
    table::Type,
};

impl Lowering<'_> {
    pub(super) fn require_distinct(&mut self, names: impl Iterator<Item = ast::Name>, noun: &str) {
        let mut seen: FxHashMap<Name, TextRange> = FxHashMap::default();
        for name in names.filter(|name| name.text() != "_") {
            let (text, range) = (name.text(), range_of(&name));
            let first = *seen.entry(text.clone()).or_insert(range);
            if first != range {
                self.error(ErrorKind::Name, range, format!("the {noun} `{text}` is declared twice"))
                    .note(first, "it is first declared here");
            }
        }
    }

    pub(super) fn lower_type_def(&mut self, item: &ast::Item) -> Option<TypeDef> {
        let attributes = self.attributes(item);
        let name = self.source.name.clone();
        let variants = match item {
            ast::Item::Struct(node) => {
                vec![Variant {
                    name: name.clone(),
                    style: FieldStyle::Named,
                    fields: self.named_fields(&node.field_list()?),
                }]
            }
            ast::Item::Enum(node) => {
                self.require_distinct(node.variants().filter_map(|variant| variant.name()), "variant");
                node.variants().map(|variant| self.declared_variant(&variant)).collect::<Option<_>>()?
            }
            ast::Item::Fn(_) | ast::Item::SpecFn(_) | ast::Item::Lemma(_) | ast::Item::Const(_) => return None,
        };
        let fields = variants.iter().flat_map(|it| &it.fields).filter(|field| !field.is_spec).map(|field| &field.ty);
        self.check_type_params(item, &Vec::from_iter(fields), "no field that is compiled");
        Some(TypeDef {
            name,
            params: self.type_params.clone(),
            variants,
            sealed: attributes.sealed,
            opaque: attributes.opaque,
        })
    }

    fn declared_variant(&mut self, node: &ast::Variant) -> Option<Variant> {
        let (style, fields) = match (node.field_list(), node.tuple_field_list()) {
            (Some(list), _) => (FieldStyle::Named, self.named_fields(&list)),
            (None, Some(list)) => {
                let fields = list
                    .types()
                    .enumerate()
                    .filter_map(|(at, ty)| self.declared_field(at.to_string().into(), Some(ty)));
                (FieldStyle::Positional, fields.collect())
            }
            (None, None) => (FieldStyle::Unit, Vec::new()),
        };
        Some(Variant { name: node.name()?.text(), style, fields })
    }

    fn named_fields(&mut self, list: &ast::FieldList) -> Vec<Field> {
        self.require_distinct(list.fields().filter_map(|field| field.name()), "field");
        let lower = |field: ast::Field| match field.spec_token() {
            Some(_) => self.spec_field(&field),
            None => self.declared_field(field.name()?.text(), field.ty()),
        };
        list.fields().filter_map(lower).collect()
    }

    fn declared_field(&mut self, name: Name, ty: Option<ast::Type>) -> Option<Field> {
        Some(Field { name, ty: self.stored_type(ty).ok()?, is_spec: false })
    }

    pub(super) fn lower_invariant(&mut self, item: &ast::Item) -> Option<Option<Arc<Invariant>>> {
        let range = range_of(&item.name()?);
        let def = self.type_def(self.source.name, range).ok()?;
        self.check_layout(&def, range);
        let ast::Item::Struct(node) = item else { return Some(None) };
        let Some(clause) = node.inv() else { return Some(None) };
        for (field, written) in def.variants.iter().flat_map(|variant| &variant.fields).zip(node.fields()) {
            let ty = self.types.import(&field.ty);
            let local = self.scope.declare(field.name.clone(), ty, Role::Ghost, range_of(&written));
            self.scope.reveal(local);
        }
        self.context = Context::Definition;
        let expr = self.check(clause.expr(), Type::BOOL);
        let clause = self.finish_clause(Clause { tag: bit_vector_tag(clause.tag()), expr });
        let same = self.same_clauses(item);
        Some(Some(Arc::new(Invariant { locals: self.finish_locals(), clause, same })))
    }

    pub(super) fn lower_constant(&mut self, item: &ast::Item) -> Option<Body> {
        let ast::Item::Const(node) = item else { return None };
        self.attributes(item);
        let ty = self.stored_type(node.ty()).map_or(Type::ERROR, |ty| self.types.import(&ty));
        Some(self.constant_body(node.value(), ty))
    }

    pub(super) fn constant_body(&mut self, node: Option<ast::Expr>, ty: Type) -> Body {
        let expr = self.check(node, ty);
        self.settle();
        let expr = self.finish(expr);
        Body { locals: self.finish_locals(), expr }
    }
}
