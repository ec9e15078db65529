//! `spec` fields. A body gives them values by specs, and never depends on what they hold, so they can be erased.

use rowan::TextRange;
use thermite_ladder::ir::{BinaryOp, Expr, ExprKind, Field, Stmt, Ty, builtin::Builtin, generics};
use thermite_syntax::ast::{self, AstNode};

use super::{
    ErrorKind,
    scope::Role,
    specs::SpecTask,
    state::{Context, Lowering, range_of},
    table::{Kind, Type},
};

impl Lowering<'_> {
    pub(super) fn spec_field(&mut self, node: &ast::Field) -> Option<Field> {
        let ty = self.in_context(Context::Definition, |this| this.written_type(node.ty())).ok()?;
        let (message, help) = if node.syntax().ancestors().any(|it| ast::Enum::can_cast(it.kind())) {
            ("only a struct has `spec` fields", "let the variant hold a struct")
        } else if ty.any(&|part| matches!(part, Ty::Ref(_) | Ty::Slice(_))) {
            (super::written_types::NO_STORED_REFERENCE, "write a sequence as `Vec<T>`")
        } else {
            return Some(Field { name: node.name()?.text(), ty, is_spec: true });
        };
        self.error(ErrorKind::Type, range_of(node), message).help(help);
        None
    }

    /// Whether a body gives the field of this type a spec for its value.
    pub(super) fn is_erased(&mut self, owner: Type, field: u32, range: TextRange) -> bool {
        let Kind::Struct(name, _) = self.types.peeled_kind(owner) else { return false };
        !self.in_spec() && self.type_def(&name, range).is_ok_and(|def| def.variants[0].fields[field as usize].is_spec)
    }

    pub(super) fn erased_value(&mut self, node: Option<ast::Expr>, ty: Type, range: TextRange) -> Expr {
        let range = node.as_ref().map_or(range, range_of);
        if self.context == Context::Constant || node.is_none() {
            let (message, help) = match node {
                None => ("a `spec` field has no shorthand", "write `name: value`"),
                Some(_) => ("a constant cannot have a `spec` field", "make it a fn"),
            };
            self.error(ErrorKind::Type, range, message).help(help);
            return self.invalid(range);
        }
        let local = self.scope.declare_inferred("value".into(), ty, Role::Ghost, range);
        let value = self.annotation_spec(node, SpecTask::FieldValue(local, ty));
        let read = self.node(range, ty, ExprKind::Local(local));
        let erased = self.node(range, ty, ExprKind::Builtin(Builtin::Erased, vec![read]));
        self.node(range, ty, ExprKind::Block(vec![Stmt::SpecLet(local, value)], Some(erased.into())))
    }

    pub(super) fn report_erased_read(&mut self, name: &str, range: TextRange) {
        self.error(ErrorKind::Cage, range, format!("`{name}` is a `spec` field, so a body cannot read it"))
            .help("read it in a spec or a `spec let`; to change it, assign it as a whole");
    }

    /// For a finished node of a body: nothing that may compare or show a value gets one with a `spec` field.
    pub(super) fn require_no_erased_use(&mut self, expr: &Expr, range: TextRange) {
        let keys = |ty: &Ty| ty.has_keys().then(|| ty.peeled().arguments()[0].clone());
        let (what, types) = match &expr.kind {
            ExprKind::Binary(BinaryOp::Compare(_), left, _) => ("compare", vec![left.ty.clone()]),
            ExprKind::Builtin(Builtin::Contains, args) => ("compare", vec![args[0].ty.clone()]),
            ExprKind::Builtin(Builtin::ToString, args) => ("show", vec![args[0].ty.clone()]),
            ExprKind::Builtin(Builtin::Erased, _) => return,
            ExprKind::Index(map, _) => ("use as a key", Vec::from_iter(keys(&map.ty))),
            ExprKind::Builtin(_, args) => {
                ("use as a key", args.iter().chain([expr]).filter_map(|it| keys(&it.ty)).collect())
            }
            ExprKind::Call(callee, _) if let Ok(it) = self.signature_of(callee, range) => {
                ("pass for a type parameter", generics::type_arguments(&it.params, &it.returns, expr))
            }
            _ => return,
        };
        let has_one = |this: &mut Self, part: &Ty| matches!(part, Ty::Struct(name, _) if this.type_def(name, range).is_ok_and(|def| def.has_spec_field()));
        if let Some(part) = types.iter().find_map(|ty| self.find_part(ty, range, has_one)) {
            self.error(
                ErrorKind::Type,
                range,
                format!("a body cannot {what} a `{part}`, since its `spec` field is erased"),
            )
            .help("use its other fields");
        }
    }
}
