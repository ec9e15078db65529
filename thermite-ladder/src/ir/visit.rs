//! Walking the core form.

use super::{
    BinaryOp, Domain, Expr, ExprKind, LocalId, LogicOp, LoopHead, NodeId, Pat, PatKind, Quantifier, QuantifierKind,
    SchemeKind, Stmt,
};

/// Lists the direct subexpressions once, for both kinds of reference.
macro_rules! each_child {
    ($kind:expr, $visit:ident, $($reference:tt)+) => {
        match $kind {
            ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Str(_)
            | ExprKind::Const(..)
            | ExprKind::Local(_)
            | ExprKind::Old(_)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Hole(_) => {}
            ExprKind::Field(a, _)
            | ExprKind::Borrow(a)
            | ExprKind::Deref(a)
            | ExprKind::BorrowMut(a)
            | ExprKind::Unary(_, a)
            | ExprKind::Cast(a, _)
            | ExprKind::Is(a, _)
            | ExprKind::Repeat(a, _) => $visit(a),
            ExprKind::Index(a, b) | ExprKind::Binary(_, a, b) => {
                $visit(a);
                $visit(b);
            }
            ExprKind::Slice(a, from, to) => {
                $visit(a);
                [from, to].into_iter().flatten().for_each(|bound| $visit(bound));
            }
            ExprKind::Construct { fields, base, .. } => {
                for (_, field) in fields {
                    $visit(field);
                }
                if let Some(base) = base {
                    $visit(base);
                }
            }
            ExprKind::Array(all)
            | ExprKind::Call(_, all)
            | ExprKind::SpecCall(_, all)
            | ExprKind::LemmaCall(_, all)
            | ExprKind::Builtin(_, all) => {
                for each in all {
                    $visit(each);
                }
            }
            ExprKind::Quantifier(quantifier) => {
                match $($reference)+ quantifier.domain {
                    Domain::Elements(a) | Domain::Indices(a) | Domain::Keys(a) => $visit(a),
                    Domain::Below(a, b) | Domain::From(a, b) | Domain::Range(a, b) => {
                        $visit(a);
                        $visit(b);
                    }
                }
                $visit($($reference)+ quantifier.body);
            }
            ExprKind::Scheme(scheme) => {
                $visit($($reference)+ scheme.list);
                if let SchemeKind::Fold { start, .. } = $($reference)+ scheme.kind {
                    $visit(start);
                }
                $visit($($reference)+ scheme.body);
            }
            ExprKind::Block(statements, tail) => {
                for statement in statements {
                    match statement {
                        Stmt::Let(_, a) | Stmt::Expr(a) | Stmt::Assert(a) | Stmt::SpecLet(_, a) => $visit(a),
                        Stmt::Assign { place, value, .. } => {
                            $visit(value);
                            $visit(place);
                        }
                    }
                }
                if let Some(tail) = tail {
                    $visit(tail);
                }
            }
            ExprKind::If(condition, then, otherwise) => {
                $visit(condition);
                $visit(then);
                if let Some(otherwise) = otherwise {
                    $visit(otherwise);
                }
            }
            ExprKind::Match(scrutinee, arms) => {
                $visit(scrutinee);
                for arm in arms {
                    if let Some(guard) = $($reference)+ arm.guard {
                        $visit(guard);
                    }
                    $visit($($reference)+ arm.body);
                }
            }
            ExprKind::Loop(the_loop) => {
                match $($reference)+ the_loop.head {
                    LoopHead::Forever => {}
                    LoopHead::While(condition) => $visit(condition),
                    LoopHead::For { from, to, .. } => {
                        $visit(from);
                        $visit(to);
                    }
                }
                for invariant in $($reference)+ the_loop.invariants {
                    $visit($($reference)+ invariant.expr);
                }
                if let Some(measure) = $($reference)+ the_loop.measure {
                    $visit(measure);
                }
                $visit($($reference)+ the_loop.body);
            }
            ExprKind::Return(value) => {
                if let Some(value) = value {
                    $visit(value);
                }
            }
        }
    };
}

pub enum Given<'e> {
    /// Any value of a `forall`'s domain.
    Variable(&'e Quantifier),
    Premise(&'e Expr),
}

impl Expr {
    /// The bytes of a string literal, which may be borrowed, as itself or as a slice.
    pub fn string_literal(&self) -> Option<&[u8]> {
        match &self.peeled().kind {
            ExprKind::Str(bytes) => Some(bytes),
            ExprKind::Slice(whole, None, None) => whole.string_literal(),
            _ => None,
        }
    }

    /// The operands of a chain of `&&`, in order.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        let (mut all, mut pending) = (Vec::new(), vec![self]);
        while let Some(part) = pending.pop() {
            match &part.kind {
                ExprKind::Binary(BinaryOp::Logic(LogicOp::And), left, right) => pending.extend([&**right, left]),
                _ => all.push(part),
            }
        }
        all
    }

    /// The steps and the claim of `assert claim by steps`, which is the block `{ steps; claim }`. In the steps, the
    /// variables of the claim's [leading](Expr::leading) `forall`s are in scope.
    pub fn as_proof(&self) -> Option<(&Expr, &Expr)> {
        let ExprKind::Block(statements, Some(claim)) = &self.kind else { return None };
        if let [Stmt::Expr(steps)] = &statements[..] { Some((steps, claim)) } else { None }
    }

    /// What an `assert` of this claims.
    pub fn claim(&self) -> &Expr {
        self.as_proof().map_or(self, |(_, claim)| claim)
    }

    /// What a proof of this may take as given, and what it must then show.
    pub fn leading(&self) -> Option<(Given<'_>, &Expr)> {
        match &self.kind {
            ExprKind::Quantifier(it) if it.kind == QuantifierKind::Forall => Some((Given::Variable(it), &it.body)),
            ExprKind::Binary(BinaryOp::Logic(LogicOp::Implies), premise, rest) => Some((Given::Premise(premise), rest)),
            _ => None,
        }
    }

    /// Visits the direct subexpressions, specs included.
    pub fn each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        each_child!(&self.kind, visit, &);
    }

    pub fn each_child_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        each_child!(&mut self.kind, visit, &mut);
    }

    /// Visits this expression and all inside it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.each_child(|child| child.walk(visit));
    }

    pub fn any(&self, mut test: impl FnMut(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |expr| found = found || test(expr));
        found
    }

    /// The expressions from this one down to the one with this id. An assignment's id leads to its place.
    pub fn path_to(&self, site: NodeId) -> Option<Vec<&Expr>> {
        let mut below = (self.id == site).then(Vec::new);
        if let ExprKind::Block(statements, _) = &self.kind {
            let assigned = statements.iter().find_map(|statement| match statement {
                Stmt::Assign { id, place, .. } if *id == site => Some(vec![place]),
                _ => None,
            });
            below = below.or(assigned);
        }
        self.each_child(|child| below = below.take().or_else(|| child.path_to(site)));
        below.map(|below| [self].into_iter().chain(below).collect())
    }

    /// The local at the root of a place.
    pub fn place_root(&self) -> Option<LocalId> {
        match &self.kind {
            ExprKind::Local(local) => Some(*local),
            ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Slice(base, ..) | ExprKind::Deref(base) => {
                base.place_root()
            }
            _ => None,
        }
    }

    /// This expression without the `&`, `&mut` and `*` around it.
    pub fn peeled(&self) -> &Expr {
        match &self.kind {
            ExprKind::Borrow(inner) | ExprKind::Deref(inner) | ExprKind::BorrowMut(inner) => inner.peeled(),
            _ => self,
        }
    }
}

impl Pat {
    /// The locals that it binds, each once.
    pub fn bindings(&self) -> Vec<LocalId> {
        let mut locals = Vec::new();
        self.walk(&mut |part| locals.extend(if let PatKind::Bind(local) = part.kind { Some(local) } else { None }));
        locals.sort_unstable();
        locals.dedup();
        locals
    }

    /// Visits this pattern and all inside it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Pat)) {
        visit(self);
        match &self.kind {
            PatKind::Wild | PatKind::Bind(_) | PatKind::Value(_) => {}
            PatKind::Construct { fields, .. } => fields.iter().for_each(|(_, field)| field.walk(visit)),
            PatKind::Slice { prefix, rest, suffix } => {
                prefix.iter().chain(rest.as_deref()).chain(suffix).for_each(|part| part.walk(visit));
            }
            PatKind::Or(alternatives) => alternatives.iter().for_each(|alternative| alternative.walk(visit)),
        }
    }
}
