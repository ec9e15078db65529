//! Places: what a loop may write, and which structs lie around a place. The interpreter and the prover both ask here.

use std::collections::{BTreeMap, BTreeSet};

use super::{Definitions, Expr, ExprKind, Local, LocalId, Loop, LoopHead, Stmt, Ty, builtin::Builtin};

/// A place whose indices have been evaluated, to values or to terms.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Path<I> {
    pub(crate) root: LocalId,
    pub(crate) steps: Vec<Step<I>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Step<I> {
    Field(u32),
    Index(I),
}

impl<I: Clone + PartialEq> Path<I> {
    pub(crate) fn of(root: LocalId) -> Path<I> {
        Path { root, steps: Vec::new() }
    }

    pub(crate) fn is_within(&self, outer: &Path<I>) -> bool {
        self.root == outer.root && self.steps.starts_with(&outer.steps)
    }

    /// Whether the two first differ at an index, so that they may be one place.
    pub(crate) fn may_alias(&self, other: &Path<I>) -> bool {
        let difference = self.steps.iter().zip(&other.steps).find(|(mine, theirs)| mine != theirs);
        self.root == other.root && matches!(difference, Some((Step::Index(_), _)))
    }

    /// Whether reading `used` may see the struct at `self` whole.
    pub(crate) fn is_exposed_by(&self, used: &Path<I>) -> bool {
        self.is_within(used) || self.may_alias(used)
    }

    /// The structs with an invariant that a write here is inside of, innermost first.
    pub(crate) fn enclosing_structs(&self, root_ty: &Ty, definitions: &Definitions) -> Vec<(Path<I>, Ty)> {
        let mut found = Vec::new();
        let mut ty = root_ty.peeled().clone();
        for (depth, step) in self.steps.iter().enumerate() {
            if definitions.invariant_of(&ty).is_some() {
                found.push((Path { root: self.root, steps: self.steps[..depth].to_vec() }, ty.clone()));
            }
            ty = match step {
                Step::Field(field) => definitions.variants(&ty)[0][*field as usize].peeled().clone(),
                Step::Index(_) => ty.indexed().expect("only sequences and maps are indexed").peeled().clone(),
            };
        }
        found.reverse();
        found
    }
}

/// The parts of one value that may be written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Writes {
    Whole,
    Fields(BTreeMap<u32, Writes>),
    /// Parts of any element. The length stays.
    Elements(Box<Writes>),
    /// Any values of a map. The keys stay.
    Values,
}

impl Writes {
    /// What a callee may do to a `&mut` parameter of this type.
    pub(crate) fn through(param: &Ty) -> Writes {
        if matches!(param, Ty::Slice(_)) { Writes::Elements(Box::new(Writes::Whole)) } else { Writes::Whole }
    }

    fn merge(self, other: Writes) -> Writes {
        match (self, other) {
            (Writes::Fields(mut fields), Writes::Fields(more)) => {
                more.into_iter().for_each(|(field, writes)| add(&mut fields, field, writes));
                Writes::Fields(fields)
            }
            (Writes::Elements(a), Writes::Elements(b)) => Writes::Elements(Box::new(a.merge(*b))),
            (Writes::Values, Writes::Values) => Writes::Values,
            (Writes::Whole | Writes::Fields(_) | Writes::Elements(_) | Writes::Values, _) => Writes::Whole,
        }
    }
}

fn add<K: Ord>(all: &mut BTreeMap<K, Writes>, key: K, writes: Writes) {
    let merged = match all.remove(&key) {
        Some(earlier) => earlier.merge(writes),
        None => writes,
    };
    all.insert(key, merged);
}

/// What one round of a loop may write, its condition included, of the locals declared outside it.
pub(crate) fn loop_writes(the_loop: &Loop, locals: &[Local], definitions: &Definitions) -> BTreeMap<LocalId, Writes> {
    let mut written = BTreeMap::new();
    let mut visit = |expr: &Expr| match &expr.kind {
        ExprKind::Block(statements, _) => {
            for statement in statements {
                match statement {
                    Stmt::Assign { place, .. } => record(place, Writes::Whole, &mut written),
                    Stmt::Let(..) | Stmt::Expr(_) | Stmt::Assert(_) | Stmt::SpecLet(..) => {}
                }
            }
        }
        ExprKind::Call(callee, args) => {
            for (arg, param) in args.iter().zip(&definitions.contracts[callee].params) {
                if let ExprKind::BorrowMut(place) = &arg.kind {
                    record(place, Writes::through(&param.ty), &mut written);
                }
            }
        }
        ExprKind::Builtin(builtin, args) => {
            if let Some(Expr { kind: ExprKind::BorrowMut(place), .. }) = args.first() {
                let elements = Writes::Elements(Box::new(Writes::Whole));
                record(
                    place,
                    if matches!(builtin, Builtin::Swap | Builtin::CopyFrom) { elements } else { Writes::Whole },
                    &mut written,
                );
            }
        }
        // These write only through their parts, which are visited too. A `&mut` stands only in a call.
        ExprKind::Bool(_)
        | ExprKind::Int(_)
        | ExprKind::Str(_)
        | ExprKind::Const(..)
        | ExprKind::Old(_)
        | ExprKind::Borrow(_)
        | ExprKind::BorrowMut(_)
        | ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::Cast(..)
        | ExprKind::Is(..)
        | ExprKind::Construct { .. }
        | ExprKind::Array(_)
        | ExprKind::Repeat(..)
        | ExprKind::SpecCall(..)
        | ExprKind::LemmaCall(..)
        | ExprKind::Quantifier(_)
        | ExprKind::Scheme(_)
        | ExprKind::If(..)
        | ExprKind::Match(..)
        | ExprKind::Loop(_)
        | ExprKind::Break
        | ExprKind::Continue
        | ExprKind::Return(_)
        | ExprKind::Hole(_)
        | ExprKind::Local(_)
        | ExprKind::Field(..)
        | ExprKind::Index(..)
        | ExprKind::Slice(..)
        | ExprKind::Deref(_) => {}
    };
    let mut inner = BTreeSet::new();
    for part in rounds_of(the_loop) {
        part.walk(&mut visit);
        part.walk(&mut |expr| inner.extend(declared_by(expr)));
    }
    // What the loop's clauses name is meant to change, so their strength can be judged before its holes are filled.
    let clauses = the_loop.invariants.iter().map(|clause| &clause.expr).chain(&the_loop.measure);
    for clause in clauses.filter(|_| has_statement_hole(the_loop)) {
        clause.walk(&mut |part| {
            if let ExprKind::Local(local) = part.kind
                && locals[local.index()].mutable
            {
                add(&mut written, local, Writes::through(&locals[local.index()].ty));
            }
        });
    }
    written.retain(|local, _| !inner.contains(local));
    written
}

pub(crate) fn has_statement_hole(the_loop: &Loop) -> bool {
    the_loop.body.any(|part| match &part.kind {
        ExprKind::Hole(_) => part.ty.is_unit(),
        ExprKind::Block(_, Some(tail)) => matches!(tail.kind, ExprKind::Hole(_)),
        _ => false,
    })
}

fn rounds_of(the_loop: &Loop) -> Vec<&Expr> {
    match &the_loop.head {
        LoopHead::While(condition) => vec![condition, &the_loop.body],
        LoopHead::Forever | LoopHead::For { .. } => vec![&the_loop.body],
    }
}

/// The locals that the `let`s of a block bind. Only these and `&mut` parameters can be written.
pub(crate) fn declared_by(expr: &Expr) -> Vec<LocalId> {
    let mut locals = Vec::new();
    let ExprKind::Block(statements, _) = &expr.kind else { return locals };
    for statement in statements {
        if let Stmt::Let(pat, _) = statement {
            locals.extend(pat.bindings());
        }
    }
    locals
}

fn record(place: &Expr, writes: Writes, written: &mut BTreeMap<LocalId, Writes>) {
    match &place.kind {
        ExprKind::Local(local) => add(written, *local, writes),
        ExprKind::Field(base, field) => record(base, Writes::Fields(BTreeMap::from([(*field, writes)])), written),
        ExprKind::Index(map, _) if map.ty.has_keys() => record(map, Writes::Values, written),
        ExprKind::Index(base, _) => record(base, Writes::Elements(Box::new(writes)), written),
        ExprKind::Slice(base, ..) | ExprKind::Deref(base) => record(base, writes, written),
        // A `&mut` of a temporary: nobody sees the write.
        ExprKind::Bool(_)
        | ExprKind::Int(_)
        | ExprKind::Str(_)
        | ExprKind::Const(..)
        | ExprKind::Old(_)
        | ExprKind::Borrow(_)
        | ExprKind::BorrowMut(_)
        | ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::Cast(..)
        | ExprKind::Is(..)
        | ExprKind::Construct { .. }
        | ExprKind::Array(_)
        | ExprKind::Repeat(..)
        | ExprKind::SpecCall(..)
        | ExprKind::LemmaCall(..)
        | ExprKind::Quantifier(_)
        | ExprKind::Scheme(_)
        | ExprKind::If(..)
        | ExprKind::Match(..)
        | ExprKind::Loop(_)
        | ExprKind::Break
        | ExprKind::Continue
        | ExprKind::Return(_)
        | ExprKind::Hole(_)
        | ExprKind::Block(..)
        | ExprKind::Call(..)
        | ExprKind::Builtin(..) => {}
    }
}
