//! Guesses about the length and the elements of a sequence that a recursive spec fn builds.

use std::sync::Arc;

use crate::{
    ir::{
        ArithOp, CompareOp, Domain, Expr, ExprKind, Fact, Int, Local, LocalId, Param, PatKind, Quantifier,
        QuantifierKind, SpecFn, Stmt, Ty, Value, builtin::Builtin,
    },
    search::variant::{build, made_up},
};

const MAX_ELEMENTS: usize = 4;
/// A `let` is written out only in fewer nodes than this.
const MAX_INLINED: usize = 200;

/// Makes predicates over a function's parameters, then its value, an index and an element.
struct Guesser<'f> {
    function: &'f SpecFn,
    locals: Vec<Local>,
    made: usize,
}

/// An element that the text lists, and the conditions under which it does.
struct Listed {
    element: Expr,
    conditions: Vec<Expr>,
}

/// Groups of rivals. Lengths come first, since the facts about elements need them.
pub(super) fn guesses(function: &SpecFn, samples: &[(Vec<Value>, Value)]) -> Vec<Vec<Fact>> {
    let Some(mut guesser) = Guesser::of(function) else { return Vec::new() };
    let mut listed = Vec::new();
    find_listed(&function.body, &[], &mut listed);
    listed.retain(|it| guesser.is_over_params(&it.element));
    listed.truncate(MAX_ELEMENTS);
    let groups = [vec![guesser.lengths(samples), guesser.positions(&listed)], guesser.properties(&listed)].concat();
    groups.into_iter().map(|claims| claims.into_iter().map(|claim| guesser.fact(claim)).collect()).collect()
}

/// That it always has the length that the samples have.
pub(super) fn fixed_length(function: &SpecFn, samples: &[(Vec<Value>, Value)]) -> Option<Fact> {
    let (mut guesser, length) = (Guesser::of(function)?, samples.first()?.1.count());
    let claim = build::equal(&build::length(&guesser.own()[0]), &build::number(length));
    samples.iter().all(|(_, value)| value.count() == length).then(|| guesser.fact(claim))
}

fn find_listed(expr: &Expr, conditions: &[Expr], found: &mut Vec<Listed>) {
    match &expr.kind {
        ExprKind::Array(elements) => found
            .extend(elements.iter().map(|it| Listed { element: it.peeled().clone(), conditions: conditions.to_vec() })),
        ExprKind::If(condition, then, Some(otherwise)) => {
            for (condition, branch) in [(Expr::clone(condition), then), (build::not(condition), otherwise)] {
                find_listed(branch, &[conditions, &[condition]].concat(), found);
            }
        }
        ExprKind::Block(statements, Some(tail)) => {
            let inlined = statements.iter().rfold(Expr::clone(tail), |rest, statement| match statement {
                Stmt::Let(pattern, value) if build::size(&rest) < MAX_INLINED => {
                    let is_it = |part: &Expr| matches!((&part.kind, &pattern.kind), (ExprKind::Local(a), PatKind::Bind(b)) if a == b);
                    build::replaced(&rest, &|part| is_it(part).then(|| value.clone()))
                }
                _ => rest,
            });
            find_listed(&inlined, conditions, found);
        }
        _ => expr.each_child(|child| find_listed(child, conditions, found)),
    }
}

impl Guesser<'_> {
    /// `None` unless it gives a sequence.
    fn of(function: &SpecFn) -> Option<Guesser<'_>> {
        let own = [("value", &function.returns), ("i", &Ty::INT), ("x", function.returns.element()?)];
        let own = own.map(|(name, ty)| Local { name: name.into(), ty: ty.peeled().clone(), mutable: false });
        Some(Guesser { function, locals: [&function.locals[..function.params.len()], &own].concat(), made: 0 })
    }

    /// The value, the index and the element.
    fn own(&self) -> [Expr; 3] {
        [0, 1, 2].map(|position| build::local(&self.locals, LocalId((self.function.params.len() + position) as u32)))
    }

    fn params(&self) -> impl Iterator<Item = Expr> {
        (0..self.function.params.len() as u32).map(|param| build::local(&self.locals, LocalId(param)))
    }

    /// Whether it can stand in a predicate: it binds nothing, and does not recurse.
    fn is_over_params(&self, expr: &Expr) -> bool {
        !expr.any(|part| match &part.kind {
            ExprKind::Local(local) => local.index() >= self.function.params.len(),
            ExprKind::SpecCall(callee, _) => *callee == self.function.name,
            ExprKind::Match(..) | ExprKind::Quantifier(_) | ExprKind::Scheme(_) => true,
            ExprKind::Block(statements, _) => !statements.is_empty(),
            _ => false,
        })
    }

    fn fact(&mut self, body: Expr) -> Fact {
        self.made += 1;
        let params = self.locals[..=self.function.params.len()].iter();
        Fact::Satisfies(Arc::new(SpecFn {
            name: format!("{}::fact{}", self.function.name, self.made).into(),
            params: params.map(|it| Param { name: it.name.clone(), ty: it.ty.clone(), mutable: false }).collect(),
            returns: Ty::Bool,
            locals: self.locals.clone(),
            measure: None,
            body,
        }))
    }

    /// The length as a line through the samples over a size of the arguments, or else as at most such a size.
    fn lengths(&self, samples: &[(Vec<Value>, Value)]) -> Vec<Expr> {
        let length = build::length(&self.own()[0]);
        let size_of =
            |value: &Value| if let Value::Int(int) = value { int.clone() } else { value.parts().len().into() };
        let mut sizes: Vec<(Expr, Vec<Int>)> = Vec::new();
        for (at, param) in
            self.params().enumerate().filter(|(_, it)| it.ty.element().is_some() || build::is_integer(it))
        {
            let size = if build::is_integer(&param) { param } else { build::length(&param) };
            sizes.push((size, samples.iter().map(|(args, _)| size_of(&args[at])).collect()));
        }
        let (mut equations, mut bounds) = (Vec::new(), Vec::new());
        for (at, (size, seen)) in sizes.iter().enumerate() {
            let points = || seen.iter().zip(samples).map(|(size, (_, value))| (size, size_of(value)));
            let at_size = |wanted: Int| points().find(|(size, _)| **size == wanted).map(|(_, length)| length);
            if let Some((first, second)) = at_size(Int::ONE).zip(at_size(2.into())) {
                let (slope, start) = (&second - &first, Int::from(2) * first - second);
                let scaled =
                    if slope.is_one() { size.clone() } else { build::arith(&build::number(slope), ArithOp::Mul, size) };
                equations.push(if start.is_zero() {
                    scaled
                } else {
                    build::arith(&scaled, ArithOp::Add, &build::number(start))
                });
            }
            for (other, _) in &sizes[..at] {
                equations.push(build::arith(other, ArithOp::Add, size));
                equations.extend(
                    [(size, other), (other, size)].map(|(a, b)| at_least_zero(&build::arith(a, ArithOp::Sub, b))),
                );
                equations.push(build::builtin(Ty::INT, Builtin::Min, &[other, size]));
            }
            equations.push(at_least_zero(size));
            bounds.extend([size.clone(), at_least_zero(size)]);
        }
        let is_equal = equations.iter().map(|size| build::equal(&length, size));
        let is_bounded = bounds.iter().map(|size| build::compare(&length, CompareOp::Le, size));
        is_equal.chain(is_bounded).chain([build::compare(&length, CompareOp::Ge, &build::number(1))]).collect()
    }

    /// That each element is the listed one, of the arguments at that depth of the recursion, counted from either end.
    fn positions(&self, listed: &[Listed]) -> Vec<Expr> {
        let [value, index, _] = self.own();
        let (length, one) = (build::length(&value), build::number(1));
        let from_the_back = build::arith(&build::arith(&length, ArithOp::Sub, &one), ArithOp::Sub, &index);
        let mut calls = Vec::new();
        self.function.body.walk(&mut |part| match &part.kind {
            ExprKind::SpecCall(callee, args) if *callee == self.function.name => calls.push(args),
            _ => {}
        });
        let (Some(args), ExprKind::Local(binder)) = (calls.first(), &index.kind) else { return Vec::new() };
        let mut claims = Vec::new();
        for (Listed { element, .. }, depth) in listed.iter().flat_map(|it| [(it, &index), (it, &from_the_back)]) {
            let deeper: Vec<Expr> =
                self.params().zip(*args).map(|(param, arg)| after(&param, arg.peeled(), depth)).collect();
            let there = build::replaced(element, &|part| match part.kind {
                ExprKind::Local(param) => Some(deeper[param.index()].clone()),
                _ => None,
            });
            let is_there = build::equal(&build::element(&value, &index), &there);
            claims.push(build::forall_range(*binder, &build::number(0), &length, &is_there));
        }
        claims
    }

    /// That all elements pass the test under which one is listed, and are elements of an argument.
    fn properties(&self, listed: &[Listed]) -> Vec<Vec<Expr>> {
        let [value, _, each] = self.own();
        let ExprKind::Local(binder) = each.kind else { return Vec::new() };
        let of_all = |body: Expr| {
            let all =
                Quantifier { kind: QuantifierKind::Forall, domain: Domain::Elements(value.clone()), binder, body };
            vec![made_up(Ty::Bool, ExprKind::Quantifier(Box::new(all)))]
        };
        let mut tests = Vec::new();
        for Listed { element, conditions } in listed {
            let printed = |expr: &Expr| anonymous(expr.peeled());
            let is_element = |part: &Expr| printed(part) == printed(element);
            let about =
                conditions.iter().flat_map(Expr::conjuncts).filter(|it| self.is_over_params(it) && it.any(is_element));
            tests.extend(
                about.map(|test| anonymous(&build::replaced(test, &|part| is_element(part).then(|| each.clone())))),
            );
        }
        build::distinct(tests).into_iter().map(of_all).collect()
    }
}

fn at_least_zero(size: &Expr) -> Expr {
    build::builtin(Ty::INT, Builtin::Max, &[size, &build::number(0)])
}

/// A copy that equals that of any expression written the same way.
fn anonymous(expr: &Expr) -> Expr {
    let mut copy = made_up(expr.ty.clone(), expr.kind.clone());
    copy.each_child_mut(|child| *child = anonymous(child));
    copy
}

/// What a parameter has become after `depth` calls, each of which passes `arg` for it.
fn after(param: &Expr, arg: &Expr, depth: &Expr) -> Expr {
    match &arg.kind {
        ExprKind::Slice(_, Some(_), None) => build::slice(param, Some(depth), None),
        ExprKind::Slice(_, None, Some(_)) => {
            build::slice(param, None, Some(&build::arith(&build::length(param), ArithOp::Sub, depth)))
        }
        ExprKind::Binary(crate::ir::BinaryOp::Arith(op @ (ArithOp::Add | ArithOp::Sub)), _, step)
            if matches!(step.kind, ExprKind::Int(_)) =>
        {
            build::arith(param, *op, &build::arith(step, ArithOp::Mul, depth))
        }
        ExprKind::Cast(inner, _) => after(param, inner, depth),
        _ => param.clone(),
    }
}
