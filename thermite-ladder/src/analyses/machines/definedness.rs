//! Well-definedness conditions: when a spec meets no bad index, no division by zero and the like.
//!
//! The prover gives such an operation an unknown value, so it proves `10 / n == 10 / n`. A search counts a property
//! with no value as broken, and induction has to agree with it. Each condition here is sufficient, and reads `&&` and
//! `||` from left to right.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    ir::{
        ArithOp, Arm, BinaryOp, CompareOp, Definitions, Domain, Expr, ExprKind, IntTy, LocalId, LogicOp, MAX_SHIFT,
        Name, NodeId, Pat, PatKind, Quantifier, QuantifierKind, Scheme, SchemeKind, ShiftOp, SpecFn, Stmt, Ty, Unit,
        builtin::Builtin,
    },
    search::variant::{build, made_up, truth},
    verify::{attempts::Session, questions},
};

/// `None` if there is always a value.
type Condition = Option<Expr>;

/// For each predicate, defines one that holds only where it has a value and that is `true`.
pub(super) fn strict_versions(unit: &mut Unit, predicates: &[&Name], session: &Session) -> BTreeMap<Name, Name> {
    let functions = reached(&unit.definitions, predicates);
    let (mut recursive, direct): (Vec<_>, Vec<_>) = functions.iter().partition(|it| it.measure.is_some());
    direct.iter().for_each(|it| define(unit, domain_of(&it.name), it, condition_of(it)));
    // Most recursive spec fns have a value for all arguments. They terminate, so that follows by induction if each has
    // one whenever the calls in it do.
    recursive.iter().for_each(|it| define(unit, domain_of(&it.name), it, None));
    while let Some(partial) = recursive.iter().position(|it| !is_total(unit, it, session)) {
        let function = recursive.remove(partial);
        define(unit, domain_of(&function.name), function, condition_of(function));
    }
    let strict = |name: &&Name| {
        let function = unit.definitions.spec_fns[*name].clone();
        let Some(condition) = condition_of(&function) else { return (function.name.clone(), function.name.clone()) };
        let strict = Name::from(format!("strict::{name}"));
        define(unit, strict.clone(), &function, all([Some(condition), Some(function.body.clone())]));
        (function.name.clone(), strict)
    };
    predicates.iter().map(strict).collect()
}

fn reached(definitions: &Definitions, roots: &[&Name]) -> Vec<Arc<SpecFn>> {
    let (mut found, mut pending) = (BTreeMap::new(), roots.to_vec());
    while let Some(name) = pending.pop() {
        let function = &definitions.spec_fns[name];
        if found.insert(name, function.clone()).is_none() {
            let parts = build::parts(&function.body).into_iter();
            pending.extend(
                parts.filter_map(|it| if let ExprKind::SpecCall(name, _) = &it.kind { Some(name) } else { None }),
            );
        }
    }
    found.into_values().collect()
}

/// The predicate that says where a spec fn has a value. It has the same parameters, so it cannot be proved of an
/// argument outside their types either.
fn domain_of(function: &str) -> Name {
    format!("defined::{function}").into()
}

fn define(unit: &mut Unit, name: Name, like: &SpecFn, body: Condition) {
    let function = SpecFn { name: name.clone(), returns: Ty::Bool, body: or_true(body), ..like.clone() };
    unit.definitions.spec_fns.insert(name, Arc::new(function));
}

fn is_total(unit: &Unit, function: &SpecFn, session: &Session) -> bool {
    let (mut unit, [condition, always]) = (unit.clone(), ["asked::total", "asked::always"].map(Name::new));
    define(&mut unit, condition.clone(), function, condition_of(function));
    define(&mut unit, always.clone(), function, None);
    questions::spec_fns_agree(&unit, [&condition, &always], session)
}

fn condition_of(function: &SpecFn) -> Condition {
    Conditions::default().of(&function.body)
}

fn or_true(condition: Condition) -> Expr {
    condition.unwrap_or_else(|| truth(true))
}

fn all(conditions: impl IntoIterator<Item = Condition>) -> Condition {
    conditions.into_iter().flatten().reduce(|all, next| build::logic(&all, LogicOp::And, &next))
}

fn when(guard: &Expr, condition: Condition) -> Condition {
    condition.map(|it| build::logic(guard, LogicOp::Implies, &it))
}

fn ascending(bounds: &[&Expr]) -> Condition {
    let lows = [build::number(0)].into_iter().chain(bounds.iter().copied().cloned());
    all(lows.zip(bounds).map(|(low, high)| Some(build::compare(&low, CompareOp::Le, high))))
}

fn below(index: &Expr, end: &Expr) -> Condition {
    all([ascending(&[index]), Some(build::compare(index, CompareOp::Lt, end))])
}

/// False if no arm matches.
fn matching(value: &Expr, mut arms: Vec<Arm>) -> Expr {
    let pat = Pat { id: NodeId(u32::MAX), ty: value.ty.clone(), kind: PatKind::Wild };
    arms.push(Arm { pat, guard: None, body: truth(false) });
    made_up(Ty::Bool, ExprKind::Match(Box::new(value.clone()), arms))
}

#[derive(Default)]
struct Conditions {
    /// A `let` with no value does no harm until it is read.
    of_locals: BTreeMap<LocalId, Expr>,
}

impl Conditions {
    fn of(&mut self, expr: &Expr) -> Condition {
        use ExprKind::*;
        let own = match &expr.kind {
            Local(local) => return self.of_locals.get(local).cloned(),
            Binary(BinaryOp::Logic(op), left, right) => {
                let goes_on = if *op == LogicOp::Or { build::not(left) } else { Expr::clone(left) };
                return all([self.of(left), when(&goes_on, self.of(right))]);
            }
            If(test, then, otherwise) => {
                let otherwise = otherwise.as_ref().and_then(|it| self.of(it));
                return all([self.of(test), when(test, self.of(then)), when(&build::not(test), otherwise)]);
            }
            Match(value, arms) => return all([self.of(value), Some(self.of_arms(value, arms))]),
            Block(statements, tail) => return self.of_block(statements, tail.as_deref()),
            Quantifier(quantifier) => return self.of_quantifier(quantifier),
            Scheme(scheme) => return self.of_scheme(scheme),
            Index(map, key) if map.ty.has_keys() => Some(build::has_key(map, key)),
            Index(sequence, index) => below(index, &build::length(sequence)),
            Slice(sequence, from, to) => {
                let length = build::length(sequence);
                ascending(&Vec::from_iter(from.as_deref().into_iter().chain(to.as_deref()).chain([&length])))
            }
            Binary(BinaryOp::Arith(ArithOp::Div | ArithOp::Rem), _, divisor) => {
                Some(build::compare(divisor, CompareOp::Ne, &build::number(0)))
            }
            Binary(BinaryOp::Shift(ShiftOp::Left), _, amount) => ascending(&[amount, &build::number(MAX_SHIFT)]),
            Binary(BinaryOp::Shift(ShiftOp::Right), _, amount) => ascending(&[amount]),
            Cast(operand, IntTy::Nat) if build::is_integer(operand) => ascending(&[operand]),
            SpecCall(callee, args) => Some(build::holds(&domain_of(callee), &Vec::from_iter(args))),
            Builtin(builtin, args) => of_builtin(*builtin, args),
            Bool(_) | Int(_) | Str(_) | Const(..) | Old(_) | Field(..) | Borrow(_) | Deref(_) | Unary(..) => None,
            Binary(BinaryOp::Arith(_) | BinaryOp::Bit(_) | BinaryOp::Compare(_), ..) => None,
            Cast(..) | Is(..) | Construct { .. } | Array(_) | Repeat(..) => None,
            BorrowMut(_) | Call(..) | LemmaCall(..) | Loop(_) | Break | Continue | Return(_) | Hole(_) => {
                Some(truth(false))
            }
        };
        let mut operands = Vec::new();
        expr.each_child(|operand| operands.push(self.of(operand)));
        all(operands.into_iter().chain([own]))
    }

    fn of_arms(&mut self, value: &Expr, arms: &[Arm]) -> Expr {
        let mut conditions = Vec::new();
        for arm in arms {
            let no_guard = arm.guard.as_ref().and_then(|guard| self.of(guard)).map(|it| build::not(&it));
            conditions.extend(no_guard.map(|it| Arm { pat: arm.pat.clone(), guard: Some(it), body: truth(false) }));
            conditions.push(Arm { body: or_true(self.of(&arm.body)), ..arm.clone() });
        }
        matching(value, conditions)
    }

    fn of_block(&mut self, statements: &[Stmt], tail: Option<&Expr>) -> Condition {
        for statement in statements {
            let (bound, condition) = match statement {
                Stmt::Let(pat, value) => {
                    let arm = Arm { pat: pat.clone(), guard: None, body: truth(true) };
                    let matches = (!pat.is_total_in_spec()).then(|| matching(value, vec![arm]));
                    (build::bound_by(pat), all([self.of(value), matches]))
                }
                Stmt::SpecLet(local, value) => (vec![*local], self.of(value)),
                Stmt::Expr(_) | Stmt::Assert(_) | Stmt::Assign { .. } => continue,
            };
            self.of_locals.extend(bound.into_iter().filter_map(|local| Some((local, condition.clone()?))));
        }
        Some(made_up(Ty::Bool, ExprKind::Block(statements.to_vec(), Some(Box::new(self.of(tail?)?)))))
    }

    fn of_quantifier(&mut self, quantifier: &Quantifier) -> Condition {
        let of_domain = match &quantifier.domain {
            Domain::Elements(over) | Domain::Indices(over) | Domain::Keys(over) => self.of(over),
            Domain::Below(a, b) | Domain::From(a, b) | Domain::Range(a, b) => all([self.of(a), self.of(b)]),
        };
        let each = |body| Quantifier { kind: QuantifierKind::Forall, body, ..quantifier.clone() };
        all([of_domain, self.of(&quantifier.body).map(|it| made_up(Ty::Bool, ExprKind::Quantifier(each(it).into())))])
    }

    fn of_scheme(&mut self, scheme: &Scheme) -> Condition {
        let (of_start, accumulator) = match &scheme.kind {
            SchemeKind::Fold { start, accumulator } => (self.of(start), Some(accumulator)),
            SchemeKind::Traverse { accumulator } => (None, Some(accumulator)),
            SchemeKind::Map | SchemeKind::ForAll | SchemeKind::Exists => (None, None),
        };
        let each = |body: Expr| match accumulator.is_some_and(|it| build::free_locals(&body).contains(it)) {
            true => truth(false),
            false => {
                made_up(Ty::Bool, ExprKind::Scheme(Scheme { kind: SchemeKind::ForAll, body, ..scheme.clone() }.into()))
            }
        };
        all([self.of(&scheme.list), of_start, self.of(&scheme.body).map(each)])
    }
}

/// The other built-ins that can fail stand only in bodies.
fn of_builtin(builtin: Builtin, args: &[Expr]) -> Condition {
    match (builtin, args) {
        (Builtin::ByteAt | Builtin::With, [sequence, index, ..]) => below(index, &build::length(sequence)),
        (Builtin::StringSlice, [text, from, to]) => ascending(&[from, to, &build::length(text)]),
        (Builtin::Last, [sequence]) => below(&build::number(0), &build::length(sequence)),
        _ => None,
    }
}
