//! From the syntax tree. Each gives `None` for a part that is missing, and for what no spec may hold.

use thermite_syntax::{
    AstNode,
    ast::{self, IntValue, LiteralValue, UnaryOp},
};

use super::{Arm, Expr, Int, Let, Param, Pattern, Type, Value};

pub(crate) fn expr(node: ast::Expr) -> Option<Expr> {
    use ast::Expr as E;
    Some(match node {
        E::Literal(it) => Expr::Literal(literal(&it)?),
        E::PathExpr(it) => Expr::Name(path(it.path())?),
        E::ParenExpr(it) => expr(it.expr()?)?,
        E::RefExpr(it) => Expr::Unary { op: if it.is_mut() { "&mut" } else { "&" }, operand: boxed(it.expr())? },
        E::PrefixExpr(it) => {
            let op = match it.op()? {
                UnaryOp::Deref => "*",
                UnaryOp::Not => "!",
                UnaryOp::Neg => "-",
            };
            Expr::Unary { op, operand: boxed(it.expr())? }
        }
        E::BinExpr(it) => Expr::Binary { op: it.op()?.spelling(), lhs: boxed(it.lhs())?, rhs: boxed(it.rhs())? },
        E::CallExpr(it) => {
            let Expr::Name(name) = expr(it.callee()?)? else { return None };
            Expr::Call { name, args: all(it.args(), expr)? }
        }
        E::MethodCallExpr(it) => Expr::Method {
            receiver: boxed(it.receiver())?,
            name: it.name_ref()?.text().into(),
            args: all(it.args(), expr)?,
        },
        E::FieldExpr(it) => {
            let name = it.name_ref().map(|name| name.text().into()).or_else(|| Some(it.tuple_index()?.to_string()))?;
            Expr::Field { base: boxed(it.receiver())?, name }
        }
        E::IndexExpr(it) => Expr::Index { base: boxed(it.base())?, index: boxed(it.index())? },
        E::SliceExpr(it) => {
            let [start, end] = [it.range()?.start(), it.range()?.end()].map(|it| optional(it, |it| boxed(Some(it))));
            Expr::Slice { base: boxed(it.base())?, start: start?, end: end? }
        }
        E::CastExpr(it) => Expr::Cast { value: boxed(it.expr())?, ty: ty(it.ty()?)? },
        E::IsExpr(it) => Expr::Is { value: boxed(it.expr())?, variant: path(it.path())? },
        E::TupleExpr(it) => Expr::Tuple(all(it.elements(), expr)?),
        E::ArrayExpr(it) => Expr::Array(all(it.elements(), expr)?),
        E::RepeatExpr(it) => Expr::Repeat { value: boxed(it.value())?, length: boxed(it.length())? },
        E::RecordExpr(it) => {
            let field = |field: ast::RecordExprField| {
                let name = String::from(field.name_ref()?.text());
                Some((name.clone(), field.expr().map_or(Some(Expr::Name(name)), expr)?))
            };
            let base = optional(it.base(), |base| boxed(Some(base)))?;
            Expr::Record { name: path(it.path())?, fields: all(it.fields(), field)?, base }
        }
        E::ClosureExpr(it) => {
            Expr::Closure { params: it.params().map(|name| name.text().into()).collect(), body: boxed(it.body())? }
        }
        E::QuantifierExpr(it) => Expr::Quantifier {
            is_forall: it.quantifier() == ast::Quantifier::Forall,
            param: param(it.param()?)?,
            domain: boxed(it.domain())?,
            body: boxed(it.body())?,
        },
        E::IfExpr(it) => Expr::If {
            pattern: optional(it.condition()?.pat(), pattern)?,
            condition: boxed(it.condition()?.expr())?,
            then: boxed(it.then_branch().map(E::from))?,
            otherwise: optional(it.else_branch(), |branch| match branch {
                ast::ElseBranch::If(chained) => boxed(Some(chained.into())),
                ast::ElseBranch::Block(block) => boxed(Some(block.into())),
            })?,
        },
        E::MatchExpr(it) => {
            let arm = |arm: ast::MatchArm| {
                let guard = optional(arm.guard(), |guard| expr(guard.expr()?))?;
                Some(Arm { pattern: pattern(arm.pat()?)?, guard, body: expr(arm.body()?)? })
            };
            Expr::Match { scrutinee: boxed(it.scrutinee())?, arms: all(it.arms(), arm)? }
        }
        E::Block(it) => {
            let binding = |statement| {
                let ast::Stmt::LetStmt(it) = statement else { return None };
                Some(Let { pattern: pattern(it.pat()?)?, ty: optional(it.ty(), ty)?, value: expr(it.value()?)? })
            };
            let (lets, tail) = (all(it.stmts(), binding)?, it.tail().map_or(Some(Expr::Tuple(Vec::new())), expr)?);
            if lets.is_empty() { tail } else { Expr::Block { lets, tail: tail.into() } }
        }
        E::HoleExpr(_) | E::ReturnExpr(_) | E::BreakExpr(_) | E::ContinueExpr(_) => return None,
    })
}

fn pattern(node: ast::Pat) -> Option<Pattern> {
    use ast::Pat as P;
    Some(match node {
        P::WildcardPat(_) => Pattern::Wildcard,
        P::LiteralPat(it) => Pattern::Literal(match literal(&it.literal()?)? {
            Value::Int(value) if it.is_negative() => Value::Int(-value),
            other => other,
        }),
        P::BindingPat(it) => Pattern::Name(it.name()?.text().into()),
        P::PathPat(it) => Pattern::Name(path(it.path())?),
        P::TupleVariantPat(it) => Pattern::Variant { name: path(it.path())?, fields: all(it.pats(), pattern)? },
        P::RecordPat(it) => {
            let field = |field: ast::RecordPatField| {
                let name = String::from(field.name_ref()?.text());
                Some((name.clone(), field.pat().map_or(Some(Pattern::Name(name)), pattern)?))
            };
            Pattern::Record { name: path(it.path())?, fields: all(it.fields(), field)? }
        }
        P::ParenPat(it) => pattern(it.pat()?)?,
        P::TuplePat(it) => Pattern::Tuple(all(it.pats(), pattern)?),
        P::SlicePat(it) => Pattern::Slice(all(it.pats(), pattern)?),
        P::RestPat(it) => Pattern::Rest(it.name().map(|name| name.text().into())),
        P::OrPat(it) => Pattern::Or(all(it.pats(), pattern)?),
    })
}

pub(crate) fn ty(node: ast::Type) -> Option<Type> {
    use ast::Type as T;
    Some(match node {
        T::PathType(it) => Type::Named { name: path(it.path())?, args: all(it.args(), ty)? },
        T::TupleType(it) => Type::Tuple(all(it.types(), ty)?),
        T::ParenType(it) => ty(it.ty()?)?,
        T::ArrayType(it) => Type::Array { element: ty(it.ty()?)?.into(), length: boxed(it.length())? },
        T::SliceType(it) => Type::Slice(ty(it.ty()?)?.into()),
        T::RefType(it) => Type::Ref { is_mut: it.is_mut(), to: ty(it.ty()?)?.into() },
    })
}

pub(crate) fn param(node: ast::Param) -> Option<Param> {
    Some(Param { name: node.name()?.text().into(), ty: ty(node.ty()?)? })
}

fn literal(node: &ast::Literal) -> Option<Value> {
    Some(match node.value()? {
        LiteralValue::Bool(value) => Value::Bool(value),
        LiteralValue::Char(value) => Value::Int(value.into()),
        LiteralValue::String(bytes) => Value::String(bytes),
        LiteralValue::Int(IntValue::Fits(value)) => Value::Int(value.into()),
        LiteralValue::Int(IntValue::TooLarge) => {
            Value::Int(Int::from_str_with_radix_prefix(node.syntax().first_token()?.text()).ok()?.0)
        }
    })
}

fn path(node: Option<ast::Path>) -> Option<String> {
    Some(Vec::from_iter(node?.segments().map(|segment| segment.text())).join("::"))
}

fn boxed(node: Option<ast::Expr>) -> Option<Box<Expr>> {
    expr(node?).map(Box::new)
}

fn all<N, T>(nodes: impl Iterator<Item = N>, read: impl Fn(N) -> Option<T>) -> Option<Vec<T>> {
    nodes.map(read).collect()
}

fn optional<N, T>(node: Option<N>, read: impl FnOnce(N) -> Option<T>) -> Option<Option<T>> {
    node.map_or(Some(None), |node| read(node).map(Some))
}
