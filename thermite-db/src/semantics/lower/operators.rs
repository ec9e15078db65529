//! Prefix and binary operators, casts and `is`.

use rowan::TextRange;
use thermite_ladder::ir::{
    ArithOp, BinaryOp, BitOp, CompareOp, Expr, ExprKind, IntTy, LogicOp, ShiftOp, Ty, UnaryOp, builtin::Builtin,
};
use thermite_syntax::{AstNode, ast};

use super::{
    ErrorKind,
    expr::{integer_literal, lone_name, without_parentheses},
    resolve::{Reported, Resolved},
    state::{Expect, Lowering, range_of},
    table::{Kind, Type},
};

fn core_operator(op: ast::BinaryOp) -> BinaryOp {
    match op {
        ast::BinaryOp::Add => BinaryOp::Arith(ArithOp::Add),
        ast::BinaryOp::Sub => BinaryOp::Arith(ArithOp::Sub),
        ast::BinaryOp::Mul => BinaryOp::Arith(ArithOp::Mul),
        ast::BinaryOp::Div => BinaryOp::Arith(ArithOp::Div),
        ast::BinaryOp::Rem => BinaryOp::Arith(ArithOp::Rem),
        ast::BinaryOp::Shl => BinaryOp::Shift(ShiftOp::Left),
        ast::BinaryOp::Shr => BinaryOp::Shift(ShiftOp::Right),
        ast::BinaryOp::BitAnd => BinaryOp::Bit(BitOp::And),
        ast::BinaryOp::BitOr => BinaryOp::Bit(BitOp::Or),
        ast::BinaryOp::BitXor => BinaryOp::Bit(BitOp::Xor),
        ast::BinaryOp::Eq => BinaryOp::Compare(CompareOp::Eq),
        ast::BinaryOp::Ne => BinaryOp::Compare(CompareOp::Ne),
        ast::BinaryOp::Lt => BinaryOp::Compare(CompareOp::Lt),
        ast::BinaryOp::Le => BinaryOp::Compare(CompareOp::Le),
        ast::BinaryOp::Gt => BinaryOp::Compare(CompareOp::Gt),
        ast::BinaryOp::Ge => BinaryOp::Compare(CompareOp::Ge),
        ast::BinaryOp::And => BinaryOp::Logic(LogicOp::And),
        ast::BinaryOp::Or => BinaryOp::Logic(LogicOp::Or),
        ast::BinaryOp::Implies => BinaryOp::Logic(LogicOp::Implies),
    }
}

/// At equal widths the unsigned type wins, so that the order of the operands does not matter.
fn widest(types: impl Iterator<Item = IntTy>) -> Option<IntTy> {
    types.max_by_key(|int| (int.bits(), !int.is_signed(), *int != IntTy::Usize))
}

/// Whether the operand of a cast is a number, which as in Rust takes the type it is cast to.
fn is_number(node: Option<ast::Expr>) -> bool {
    match without_parentheses(node) {
        Some(ast::Expr::Literal(literal)) => literal.int_token().is_some(),
        Some(ast::Expr::PrefixExpr(prefix)) => prefix.op() != Some(ast::UnaryOp::Deref) && is_number(prefix.expr()),
        _ => false,
    }
}

impl Lowering<'_> {
    pub(super) fn prefix(&mut self, node: &ast::PrefixExpr, expect: Expect) -> Resolved<Expr> {
        let range = range_of(node);
        let (op, operand, ty) = match self.required(node.op()).ok_or(Reported)? {
            ast::UnaryOp::Deref => {
                let operand = self.expr(node.expr(), expect.weakened());
                return self.written_deref(operand, range);
            }
            ast::UnaryOp::Neg if let Some(literal) = integer_literal(node.expr()) => {
                let value = self.integer_value(&literal)?;
                return Ok(self.integer_node(-value, range));
            }
            ast::UnaryOp::Neg => {
                let operand = self.any_integer(node.expr());
                let ty = if self.in_spec() { Type::INT } else { self.type_of(&operand) };
                (UnaryOp::Neg, operand, ty)
            }
            ast::UnaryOp::Not => {
                let operand = self.bits(node.expr());
                let is_exact = self.in_spec() && self.peeled_kind_of(&operand).is_integer();
                let has_no_width = is_exact && self.own_machine_type(&operand).is_none();
                let mut heads = node.syntax().ancestors().flat_map(|it| it.first_child());
                if is_exact && heads.any(|it| ast::BvTag::can_cast(it.kind())) {
                    self.tagged_complements.insert(range);
                }
                let ty = if has_no_width { Type::INT } else { self.bitwise_type(&[&operand]) };
                (UnaryOp::Not, operand, ty)
            }
        };
        Ok(self.node(range, ty, ExprKind::Unary(op, Box::new(operand))))
    }

    pub(super) fn binary(&mut self, node: &ast::BinExpr) -> Resolved<Expr> {
        let range = range_of(node);
        let op = core_operator(self.required(node.op()).ok_or(Reported)?);
        let (left, right, ty) = match op {
            BinaryOp::Arith(_) => {
                let (left, right) = (self.any_integer(node.lhs()), self.any_integer(node.rhs()));
                let ty = self.common_type(&left, &right);
                (left, right, if self.in_spec() { Type::INT } else { ty })
            }
            BinaryOp::Bit(_) => {
                let (left, right) = (self.bits(node.lhs()), self.bits(node.rhs()));
                let is_sound = self.common_type(&left, &right) != Type::ERROR;
                let ty = if is_sound { self.bitwise_type(&[&left, &right]) } else { Type::ERROR };
                if op == BinaryOp::Bit(BitOp::And) && self.in_spec() {
                    self.widen_complement(&left);
                    self.widen_complement(&right);
                } else {
                    self.adopt_width(&left, &right);
                    self.adopt_width(&right, &left);
                }
                (left, right, ty)
            }
            BinaryOp::Shift(_) => {
                let (left, right) = (self.any_integer(node.lhs()), self.any_integer(node.rhs()));
                let ty = self.bitwise_type(&[&left]);
                (left, right, ty)
            }
            BinaryOp::Compare(op) => {
                let (left, right) = self.comparands(node);
                return Ok(self.comparison(op, left, right, range));
            }
            BinaryOp::Logic(op) => {
                if op == LogicOp::Implies && !self.in_spec() {
                    self.error(ErrorKind::Cage, range, "`==>` stands only in specs").help("write `!a || b`");
                }
                let left = self.check(node.lhs(), Type::BOOL);
                let (right, _) = self.branch(|this| this.check(node.rhs(), Type::BOOL));
                (left, right, Type::BOOL)
            }
        };
        Ok(self.node(range, ty, ExprKind::Binary(op, Box::new(left), Box::new(right))))
    }

    fn common_type(&mut self, left: &Expr, right: &Expr) -> Type {
        let ty = self.type_of(left);
        if self.require_type(self.type_of(right), ty, self.span(right)) { ty } else { Type::ERROR }
    }

    /// An operand of `&`, `|`, `^` or `!`: a `bool` or an integer.
    fn bits(&mut self, node: Option<ast::Expr>) -> Expr {
        let operand = self.infer(node);
        let operand = self.strip_references(operand);
        let kind = if self.in_spec() { self.peeled_kind_of(&operand) } else { self.kind_of(&operand) };
        if matches!(kind, Kind::Bool | Kind::Unknown) { operand } else { self.integer(operand) }
    }

    fn bitwise_type(&mut self, operands: &[&Expr]) -> Type {
        if self.in_spec() && self.peeled_kind_of(operands[0]).is_integer() {
            self.machine_type(operands).map_or(Type::INT, |int| self.types.add(Kind::Int(int)))
        } else if self.in_spec() {
            self.types.peel(self.type_of(operands[0]))
        } else {
            self.type_of(operands[0])
        }
    }

    /// In `a & !(b << n)`, the mask clears its bits and keeps all others, however wide `a` is.
    fn widen_complement(&mut self, mask: &Expr) {
        fn is_shifted(expr: &Expr) -> bool {
            match &expr.kind {
                ExprKind::Binary(BinaryOp::Shift(op), value, _) => *op == ShiftOp::Left || is_shifted(value),
                ExprKind::Binary(BinaryOp::Bit(_), a, b) => is_shifted(a) || is_shifted(b),
                ExprKind::Unary(UnaryOp::Not, a) | ExprKind::Block(_, Some(a)) => is_shifted(a),
                _ => false,
            }
        }
        if matches!(&mask.kind, ExprKind::Unary(UnaryOp::Not, cleared) if is_shifted(cleared)) {
            self.drafts[mask.id.0 as usize].ty = Type::INT;
        }
    }

    /// In a spec, `!0` beside a `u8` is 255, as in a body. A `!` that stands deeper in the operand takes no width: it may
    /// be a mask, and else it is refused.
    fn adopt_width(&mut self, complement: &Expr, peer: &Expr) {
        fn is_of_literals(expr: &Expr) -> bool {
            match &expr.kind {
                ExprKind::Int(_) => true,
                ExprKind::Binary(BinaryOp::Shift(_), value, _) => is_of_literals(value),
                ExprKind::Binary(BinaryOp::Bit(_), a, b) => is_of_literals(a) && is_of_literals(b),
                _ => false,
            }
        }
        if self.in_spec()
            && matches!(&complement.kind, ExprKind::Unary(UnaryOp::Not, operand) if is_of_literals(operand))
            && let Some(width) = self.own_machine_type(peer)
        {
            self.drafts[complement.id.0 as usize].ty = self.types.add(Kind::Int(width));
        }
    }

    /// The widest machine type that went into any of these operands of a spec.
    pub(super) fn machine_type(&self, operands: &[&Expr]) -> Option<IntTy> {
        widest(operands.iter().filter_map(|operand| self.leaf_type(operand)))
    }

    pub(super) fn own_machine_type(&self, expr: &Expr) -> Option<IntTy> {
        if let Kind::Int(int) = self.peeled_kind_of(expr) { int.bits().map(|_| int) } else { None }
    }

    fn leaf_type(&self, expr: &Expr) -> Option<IntTy> {
        // A `!` may have its type from a peer, and then that did not go into it.
        if let ExprKind::Unary(_, operand) = &expr.kind {
            return self.leaf_type(operand);
        }
        self.own_machine_type(expr).or_else(|| {
            let parts: Vec<&Expr> = match &expr.kind {
                ExprKind::Binary(BinaryOp::Arith(_), a, b) | ExprKind::If(_, a, Some(b)) => vec![a, b],
                ExprKind::Block(_, Some(a)) => vec![a],
                ExprKind::Match(_, arms) => arms.iter().map(|arm| &arm.body).collect(),
                ExprKind::Builtin(Builtin::Min | Builtin::Max, operands) => operands.iter().collect(),
                _ => Vec::new(),
            };
            widest(parts.into_iter().filter_map(|part| self.leaf_type(part)))
        })
    }

    /// Each side helps to resolve a bare variant on the other.
    fn comparands(&mut self, node: &ast::BinExpr) -> (Expr, Expr) {
        if lone_name(node.lhs()).is_some_and(|name| self.scope.lookup(&name).is_none()) {
            let right = self.infer(node.rhs());
            return (self.expr(node.lhs(), Expect::Hint(self.type_of(&right))), right);
        }
        let left = self.infer(node.lhs());
        let right = self.expr(node.rhs(), Expect::Hint(self.type_of(&left)));
        (left, right)
    }

    /// A reference compares as what it points at, and slices, arrays and `Vec`s with one another.
    fn comparison(&mut self, op: CompareOp, left: Expr, right: Expr, range: TextRange) -> Expr {
        let (left, right) = (self.strip_references(left), self.strip_references(right));
        self.adopt_width(&left, &right);
        self.adopt_width(&right, &left);
        let (left_kind, right_kind) = (self.kind_of(&left), self.kind_of(&right));
        let are_arrays = matches!((&left_kind, &right_kind), (Kind::Array(..), Kind::Array(..)));
        let agrees = match left_kind.element().zip(right_kind.element()) {
            Some((a, b)) if !are_arrays => self.agree(a, b),
            _ => self.agree(self.type_of(&left), self.type_of(&right)),
        };
        if !agrees {
            let (a, b) = (self.show_type_of(&left), self.show_type_of(&right));
            let help = (left_kind.is_integer() && right_kind.is_integer()).then_some("convert one side with `as`");
            self.error(ErrorKind::Type, range, format!("cannot compare `{a}` with `{b}`")).maybe_help(help);
        }
        self.node(range, Type::BOOL, ExprKind::Binary(BinaryOp::Compare(op), Box::new(left), Box::new(right)))
    }

    pub(super) fn cast(&mut self, node: &ast::CastExpr) -> Resolved<Expr> {
        let range = range_of(node);
        let operand = self.infer(node.expr());
        let target = match self.written_type(node.ty())? {
            Ty::Int(int) => int,
            other => {
                self.error(ErrorKind::Type, range, format!("`as` converts to an integer type, not to `{other}`"))
                    .maybe_help((other == Ty::Bool).then_some("compare instead: `x != 0`"));
                return Err(Reported);
            }
        };
        let cast = self.cast_to(operand, target, range);
        if let ExprKind::Cast(operand, _) = &cast.kind
            && (is_number(node.expr()) || matches!(operand.kind, ExprKind::Hole(_)))
        {
            self.agree(self.type_of(operand), self.type_of(&cast));
        }
        Ok(cast)
    }

    pub(super) fn cast_to(&mut self, operand: Expr, target: IntTy, range: TextRange) -> Expr {
        let ty = self.types.add(Kind::Int(target));
        self.node(range, ty, ExprKind::Cast(Box::new(operand), target))
    }

    pub(super) fn variant_test(
        &mut self,
        operand: Option<ast::Expr>,
        path: Option<ast::Path>,
        range: TextRange,
    ) -> Resolved<Expr> {
        let operand = self.infer(operand);
        let operand = self.autoderef(operand);
        let path = self.path(path)?;
        let variant = self.require_variant(&path, Some(self.type_of(&operand)))?;
        self.require_type(variant.ty, self.type_of(&operand), path.range);
        Ok(self.node(range, Type::BOOL, ExprKind::Is(Box::new(operand), variant.variant)))
    }
}
