//! Expressions: the dispatch on their form, and the atoms.

use rowan::TextRange;
use thermite_ladder::{
    Value,
    ir::{Expr, ExprKind, Int, IntTy, LocalId, Name},
};
use thermite_syntax::ast::{self, AstNode, IntValue, LiteralValue};

use super::{
    DefKind, ErrorKind,
    resolve::{Path, Reported, Resolved},
    scope::Role,
    state::{Context, Expect, Lowering, range_of},
    table::{Kind, Type},
    written_types::integer_type,
};

const MAX_LITERAL_DIGITS: usize = 1000;

pub(super) fn without_parentheses(mut node: Option<ast::Expr>) -> Option<ast::Expr> {
    while let Some(ast::Expr::ParenExpr(inner)) = node {
        node = inner.expr();
    }
    node
}

/// The name, if the expression is one and nothing more.
pub(super) fn lone_name(node: Option<ast::Expr>) -> Option<Name> {
    let ast::Expr::PathExpr(path) = without_parentheses(node)? else { return None };
    Some(path.path()?.as_single_name()?.text())
}

/// The integer or character literal under any parentheses.
pub(super) fn integer_literal(node: Option<ast::Expr>) -> Option<ast::Literal> {
    let ast::Expr::Literal(literal) = without_parentheses(node)? else { return None };
    literal.int_value().is_some().then_some(literal)
}

impl Lowering<'_> {
    pub(super) fn expr(&mut self, node: Option<ast::Expr>, expect: Expect) -> Expr {
        let Some(node) = self.required(node) else { return self.invalid(TextRange::default()) };
        let range = range_of(&node);
        let expr = self.uncoerced(node, expect).unwrap_or_else(|Reported| self.invalid(range));
        if let Expect::Exactly(ty) = expect { self.coerce(expr, ty) } else { expr }
    }

    pub(super) fn infer(&mut self, node: Option<ast::Expr>) -> Expr {
        self.expr(node, Expect::Nothing)
    }

    pub(super) fn check(&mut self, node: Option<ast::Expr>, ty: Type) -> Expr {
        self.expr(node, Expect::Exactly(ty))
    }

    pub(super) fn any_integer(&mut self, node: Option<ast::Expr>) -> Expr {
        let expr = self.infer(node);
        self.integer(expr)
    }

    /// Looks for errors in the operands of something that could not be lowered.
    pub(super) fn salvage(&mut self, nodes: impl IntoIterator<Item = ast::Expr>) -> Reported {
        for node in nodes {
            match node {
                ast::Expr::ClosureExpr(_) => {}
                ast::Expr::RefExpr(borrow) => drop(self.check(borrow.expr(), Type::ERROR)),
                other => drop(self.check(Some(other), Type::ERROR)),
            }
        }
        Reported
    }

    fn uncoerced(&mut self, node: ast::Expr, expect: Expect) -> Resolved<Expr> {
        let range = range_of(&node);
        match node {
            ast::Expr::Literal(literal) => self.literal(&literal),
            ast::Expr::PathExpr(path) => self.path(path.path()).and_then(|path| self.named_value(&path, expect)),
            ast::Expr::ParenExpr(inner) => Ok(self.expr(inner.expr(), expect)),
            ast::Expr::RecordExpr(record) => self.record(&record, expect),
            ast::Expr::TupleExpr(tuple) => Ok(self.tuple(tuple.elements().collect(), range, expect)),
            ast::Expr::ArrayExpr(array) => Ok(self.array(&array, expect)),
            ast::Expr::RepeatExpr(repeat) => self.repeat(&repeat, expect),
            ast::Expr::Block(block) => Ok(self.block(&block, expect)),
            ast::Expr::IfExpr(conditional) => self.conditional(&conditional, expect),
            ast::Expr::MatchExpr(selection) => Ok(self.selection(&selection, expect)),
            ast::Expr::ReturnExpr(exit) => self.return_expr(&exit),
            ast::Expr::BreakExpr(_) => self.jump(ExprKind::Break, range),
            ast::Expr::ContinueExpr(_) => self.jump(ExprKind::Continue, range),
            ast::Expr::QuantifierExpr(quantifier) => self.index_quantifier(&quantifier),
            ast::Expr::FieldExpr(field) => self.field(&field),
            ast::Expr::IndexExpr(index) => self.index(&index),
            ast::Expr::SliceExpr(slice) => self.slice(&slice),
            ast::Expr::RefExpr(borrow) => self.written_borrow(&borrow, expect),
            ast::Expr::MethodCallExpr(call) => self.method_call(&call),
            ast::Expr::CallExpr(call) => self.call(&call, expect),
            ast::Expr::PrefixExpr(prefix) => self.prefix(&prefix, expect),
            ast::Expr::CastExpr(cast) => self.cast(&cast),
            ast::Expr::IsExpr(test) => self.variant_test(test.expr(), test.path(), range),
            ast::Expr::BinExpr(binary) => self.binary(&binary),
            ast::Expr::HoleExpr(hole) => {
                self.has_hole = true;
                let ty = self.unknown();
                Ok(self.node(range, ty, ExprKind::Hole(hole.number().unwrap_or_default())))
            }
            ast::Expr::ClosureExpr(_) => {
                self.error(ErrorKind::Cage, range, "a closure stands only as the last argument of a combinator")
                    .help("give the computation a name, as a fn or a spec fn");
                Err(Reported)
            }
        }
    }

    fn literal(&mut self, node: &ast::Literal) -> Resolved<Expr> {
        let range = range_of(node);
        Ok(match self.required(node.value()).ok_or(Reported)? {
            LiteralValue::Bool(value) => self.node(range, Type::BOOL, ExprKind::Bool(value)),
            LiteralValue::String(bytes) => self.node(range, Type::STRING, ExprKind::Str(bytes)),
            LiteralValue::Int(_) | LiteralValue::Char(_) => {
                let value = self.integer_value(node)?;
                self.integer_node(value, range)
            }
        })
    }

    pub(super) fn integer_node(&mut self, value: Int, range: TextRange) -> Expr {
        let ty = if self.in_spec() { Type::INT } else { self.types.add(Kind::Integer) };
        self.node(range, ty, ExprKind::Int(value))
    }

    pub(super) fn integer_value(&mut self, node: &ast::Literal) -> Resolved<Int> {
        if let IntValue::Fits(value) = self.required(node.int_value()).ok_or(Reported)? {
            return Ok(value.into());
        }
        let text = node.syntax().to_string().replace('_', "");
        let (digits, radix) = match text.split_at_checked(2) {
            Some(("0x", digits)) => (digits, 16),
            Some(("0b", digits)) => (digits, 2),
            _ => (text.as_str(), 10),
        };
        let value = (digits.len() <= MAX_LITERAL_DIGITS).then(|| Int::from_str_radix(digits, radix).ok());
        value.flatten().ok_or_else(|| {
            self.error(ErrorKind::Type, range_of(node), format!("a literal has at most {MAX_LITERAL_DIGITS} digits"));
            Reported
        })
    }

    pub(super) fn named_value(&mut self, path: &Path, expect: Expect) -> Resolved<Expr> {
        if path.qualifier.is_none()
            && let Some(local) = self.scope.lookup(&path.name)
        {
            return self.local(local, path.range);
        }
        if let Some((name, ty, value)) = self.named_constant(path, expect.ty())? {
            return Ok(self.node(path.range, ty, ExprKind::Const(name, value)));
        }
        match self.variant(path, expect.ty())? {
            Some(variant) => self.unit_variant(variant, path.range),
            None => Err(self.report_missing_value(path, expect)),
        }
    }

    /// A `const`, or a bound of a machine type. A variant of the `wanted` enum wins over a const of its name.
    pub(super) fn named_constant(
        &mut self,
        path: &Path,
        wanted: Option<Type>,
    ) -> Resolved<Option<(Name, Type, Value)>> {
        if let Some(qualifier) = &path.qualifier {
            let int = integer_type(qualifier).filter(|int| int.bits().is_some());
            let bound = match path.name.as_str() {
                "MIN" => int.and_then(IntTy::lowest),
                "MAX" => int.and_then(IntTy::highest),
                _ => None,
            };
            let name = smol_str::format_smolstr!("{qualifier}::{}", path.name);
            return Ok(int.zip(bound).map(|(int, bound)| (name, self.types.add(Kind::Int(int)), Value::Int(bound))));
        }
        let Some((name, DefKind::Const)) = self.item(&path.name, path.range)? else { return Ok(None) };
        if let Some(Kind::Enum(owner, _)) = wanted.map(|ty| self.types.peeled_kind(ty))
            && self.type_def(&owner, path.range)?.variants.iter().any(|variant| variant.name == path.name)
        {
            return Ok(None);
        }
        let (ty, value) = self.value_of(&name, path.range)?;
        // Elsewhere the variant would win, so that the name would mean two things of one type.
        let is_a_variant = match self.types.peeled_kind(ty) {
            Kind::Enum(owner, _) => {
                self.type_def(&owner, path.range)?.variants.iter().any(|variant| variant.name == path.name)
            }
            Kind::Option(_) => path.name == "None",
            _ => false,
        };
        if is_a_variant {
            self.error(ErrorKind::Name, path.range, format!("`{name}` is both a const and a variant of its type"))
                .help("rename the const");
            return Err(Reported);
        }
        Ok(Some((name, ty, value)))
    }

    fn report_missing_value(&mut self, path: &Path, expect: Expect) -> Reported {
        if path.qualifier.is_none() && path.name == "result" {
            self.error(ErrorKind::Name, path.range, "`result` has no meaning here")
                .help("it names the returned value, in the `ens` of a fn");
            return Reported;
        }
        let mut others = self.item_names(|kind| kind == DefKind::Const, &path.name);
        others.extend(self.scope.latest_names());
        self.report_missing(path, "value", expect.ty(), others)
    }

    fn local(&mut self, local: LocalId, range: TextRange) -> Resolved<Expr> {
        let variable = self.scope.get(local);
        let (name, ty, role, declared) = (variable.name.clone(), variable.ty, variable.role, variable.range);
        if role == Role::Ghost && !self.in_spec() {
            self.error(ErrorKind::Cage, range, format!("`{name}` exists only in specs, so a body cannot read it"))
                .note(declared, "it is named by `spec let` here")
                .help("use a plain `let` for a value that the code needs");
            return Err(Reported);
        }
        if role == Role::MutParameter && self.context == Context::Ensures {
            self.error(ErrorKind::Name, range, format!("`{name}` is `&mut`, so `ens` must say which value it means"))
                .help(format!("write `old({name})` for its value on entry, or `final({name})` for that on return"));
            return Err(Reported);
        }
        let place = self.node(range, ty, ExprKind::Local(local));
        Ok(if role == Role::MutParameter { self.borrow(place) } else { place })
    }
}
