//! The mutants of a body whose specs have been taken out.

use crate::{
    analyses::quality::Edit,
    interp::World,
    ir::{
        ArithOp, BinaryOp, BitOp, Body, CompareOp, Contract, Definitions, Expr, ExprKind, LocalId, LogicOp, NodeId,
        ShiftOp, Stmt, Ty, Value,
    },
    print::{show, spelling},
    search::variant::made_up,
};

pub const MAX_MUTANTS: usize = 200;
const MAX_ZERO_DEPTH: u32 = 32;
const MAX_ZERO_ARRAY: u64 = 1 << 16;

#[derive(Clone)]
pub(super) struct Mutant {
    pub(super) site: NodeId,
    /// A node that a run must reach for the mutation to matter.
    pub(super) reached: NodeId,
    pub(super) edit: Edit,
    change: Change,
}

#[derive(Clone)]
enum Change {
    Replace(ExprKind),
    Operator(BinaryOp),
    Negate,
    Delete,
}

impl Mutant {
    pub(super) fn apply(&self, body: &Body) -> Body {
        body.edited(&|expr| match (&self.change, &mut expr.kind) {
            (Change::Delete, ExprKind::Block(statements, tail)) => {
                statements.retain(|statement| site_of(statement) != Some(self.site));
                tail.take_if(|tail| tail.id == self.site);
            }
            (Change::Negate, ExprKind::If(condition, then, otherwise)) if condition.id == self.site => {
                let nothing = || Box::new(made_up(Ty::unit(), ExprKind::Block(Vec::new(), None)));
                std::mem::swap(then, otherwise.get_or_insert_with(nothing));
            }
            (Change::Operator(new), ExprKind::Binary(op, ..)) if expr.id == self.site => *op = *new,
            (Change::Replace(new), kind) if expr.id == self.site => *kind = new.clone(),
            _ => {}
        })
    }
}

/// Of a statement that may be deleted.
fn site_of(statement: &Stmt) -> Option<NodeId> {
    match statement {
        Stmt::Assign { id, .. } => Some(*id),
        Stmt::Expr(expr) => is_call(expr).then_some(expr.id),
        Stmt::Let(..) | Stmt::Assert(_) | Stmt::SpecLet(..) => None,
    }
}

fn is_call(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Call(..) | ExprKind::Builtin(..))
}

/// In order of site; past [`MAX_MUTANTS`], a seeded sample.
pub(super) fn list(
    contract: &Contract,
    body: &Body,
    world: World,
    settings: &crate::verify::settings::Settings,
) -> Vec<Mutant> {
    let mut all = early_returns(contract, body, world);
    body.expr.walk(&mut |expr| {
        let mut add = |site, reached, edit, change| all.push(Mutant { site, reached, edit, change });
        match &expr.kind {
            ExprKind::Bool(value) => {
                add(expr.id, expr.id, Edit::Replace((!value).to_string()), Change::Replace(ExprKind::Bool(!value)))
            }
            ExprKind::Int(value) => {
                for moved in [value + 1, value - 1]
                    .into_iter()
                    .filter(|moved| expr.ty.as_int().is_some_and(|ty| ty.contains(moved)))
                {
                    add(expr.id, expr.id, Edit::Replace(moved.to_string()), Change::Replace(ExprKind::Int(moved)));
                }
            }
            ExprKind::Binary(op, left, right) => {
                let [from, to] = [*op, flipped(*op)].map(|op| spelling(op).0.to_owned());
                add(
                    expr.id,
                    expr.id,
                    Edit::Operator { left: left.id, right: right.id, from, to },
                    Change::Operator(flipped(*op)),
                );
            }
            ExprKind::If(condition, ..) => add(condition.id, condition.id, Edit::Negate, Change::Negate),
            ExprKind::Block(statements, tail) => {
                for (statement, site) in
                    statements.iter().filter_map(|statement| Some((statement, site_of(statement)?)))
                {
                    add(
                        site,
                        if let Stmt::Assign { value, .. } = statement { value.id } else { site },
                        Edit::Delete,
                        Change::Delete,
                    );
                }
                if let Some(call) = tail.as_ref().filter(|tail| tail.ty.is_unit() && is_call(tail)) {
                    add(call.id, call.id, Edit::Delete, Change::Delete);
                }
            }
            _ => {}
        }
    });
    if all.len() > MAX_MUTANTS && !settings.tries_all_mutants {
        fastrand::Rng::with_seed(settings.seed.into()).shuffle(&mut all);
        all.truncate(MAX_MUTANTS);
    }
    all.sort_by_key(|mutant| mutant.site);
    all
}

fn flipped(op: BinaryOp) -> BinaryOp {
    use BinaryOp::*;
    match op {
        Arith(ArithOp::Add) => Arith(ArithOp::Sub),
        Arith(ArithOp::Sub) => Arith(ArithOp::Add),
        Arith(ArithOp::Mul | ArithOp::Rem) => Arith(ArithOp::Div),
        Arith(ArithOp::Div) => Arith(ArithOp::Mul),
        Bit(BitOp::And) => Bit(BitOp::Or),
        Bit(BitOp::Or | BitOp::Xor) => Bit(BitOp::And),
        Shift(ShiftOp::Left) => Shift(ShiftOp::Right),
        Shift(ShiftOp::Right) => Shift(ShiftOp::Left),
        Compare(CompareOp::Eq) => Compare(CompareOp::Ne),
        Compare(CompareOp::Ne) => Compare(CompareOp::Eq),
        Compare(CompareOp::Lt) => Compare(CompareOp::Le),
        Compare(CompareOp::Le) => Compare(CompareOp::Lt),
        Compare(CompareOp::Gt) => Compare(CompareOp::Ge),
        Compare(CompareOp::Ge) => Compare(CompareOp::Gt),
        Logic(LogicOp::And) => Logic(LogicOp::Or),
        Logic(LogicOp::Or | LogicOp::Implies) => Logic(LogicOp::And),
    }
}

fn early_returns(contract: &Contract, body: &Body, world: World) -> Vec<Mutant> {
    let ty = &contract.returns;
    let zero = zero(ty, world.definitions, 0).filter(|zero| world.is_valid(zero, ty)).map(|zero| {
        let text = if ty.is_unit() { String::new() } else { show(&zero, ty, world.definitions) };
        (text.clone(), ExprKind::Const(text.into(), zero))
    });
    let params =
        (0..).zip(&contract.params).filter(|(_, param)| param.ty == *ty && !ty.is_unit()).map(|(local, param)| {
            (format!("{}{}", if param.mutable { "*" } else { "" }, param.name), ExprKind::Local(LocalId(local)))
        });
    let site = body.expr.id;
    let mutant =
        |(text, value)| Mutant { site, reached: site, edit: Edit::ReturnAtOnce(text), change: Change::Replace(value) };
    zero.into_iter().chain(params).map(mutant).collect()
}

/// Zeros, empty collections and first variants. There is none of a type that not every fn may build.
fn zero(ty: &Ty, definitions: &Definitions, depth: u32) -> Option<Value> {
    match ty.peeled() {
        _ if depth > MAX_ZERO_DEPTH => None,
        Ty::Bool => Some(Value::Bool(false)),
        Ty::Int(_) => Some(Value::int(0)),
        Ty::Array(element, length) if *length <= MAX_ZERO_ARRAY => {
            Some(Value::seq(vec![zero(element, definitions, depth + 1)?; *length as usize]))
        }
        Ty::Array(..) | Ty::Param(_) => None,
        Ty::Slice(_) | Ty::Vec(_) | Ty::String => Some(Value::seq(Vec::new())),
        Ty::Map(..) => Some(Value::Map(Default::default())),
        Ty::Struct(name, _) if definitions.types[name].sealed.is_some() => None,
        ty => {
            let ends = |fields: &Vec<Ty>| fields.iter().all(|field| !definitions.has_part(field, |part| part == ty));
            let variants = definitions.variants(ty);
            let variant = variants.iter().position(ends).unwrap_or(0);
            let fields = variants[variant].iter().map(|field| zero(field, definitions, depth + 1));
            Some(Value::data(variant as u32, fields.collect::<Option<_>>()?))
        }
    }
}
