//! What is known at a place: the clauses, conditions and definitions on the way to it, less those that a write has
//! outdated. It is a reading aid, and no proof rests on it.

use thermite_ladder::ir::{
    Arm, BinaryOp, CallableKind, Clause, Domain, Expr, ExprKind, LocalId, LogicOp, Loop, LoopHead, Pat, PatKind, Stmt,
    Unit,
};
use thermite_syntax::TextSize;

use super::{
    Claim,
    text::{Substitution, Text},
};
use crate::queries::db::Db;

/// A local, and the fields under it up to the first subscript.
#[derive(Clone)]
struct Path {
    root: LocalId,
    fields: Vec<u32>,
    /// Whether it is read only for its length, or written only in its elements.
    keeps_length: bool,
}

impl Path {
    fn of(place: &Expr) -> Option<Path> {
        match &place.peeled().kind {
            ExprKind::Local(root) => Some(Path { root: *root, fields: Vec::new(), keeps_length: false }),
            ExprKind::Field(base, field) => Path::of(base).map(|mut path| {
                path.fields.extend((!path.keeps_length).then_some(field));
                path
            }),
            ExprKind::Index(base, _) | ExprKind::Slice(base, ..) => {
                Path::of(base).map(|path| Path { keeps_length: true, ..path })
            }
            _ => None,
        }
    }

    fn is_outdated_by(&self, write: &Path) -> bool {
        let overlaps = self.root == write.root && self.fields.iter().zip(&write.fields).all(|(a, b)| a == b);
        overlaps && !(self.keeps_length && write.keeps_length && self.fields == write.fields)
    }
}

fn reads(expr: &Expr, found: &mut Vec<Path>) {
    let is_plain = |place: &Expr| !place.any(|part| matches!(part.kind, ExprKind::Index(..) | ExprKind::Slice(..)));
    let path = |place: &Expr| Path::of(place).filter(|_| is_plain(place));
    match &expr.kind {
        ExprKind::Builtin(thermite_ladder::ir::builtin::Builtin::Len, args) if let Some(path) = path(&args[0]) => {
            found.push(Path { keeps_length: true, ..path });
        }
        _ if let Some(path) = path(expr) => found.push(path),
        _ => expr.each_child(|part| reads(part, found)),
    }
}

struct Fact {
    claim: Claim,
    reads: Vec<Path>,
    /// What is left of it after a write: a `req` still holds of the entry values.
    of_old: Option<String>,
}

struct Walk<'a> {
    db: &'a dyn Db,
    unit: &'a Unit,
    text: &'a Text<'a>,
    facts: Vec<Fact>,
    /// In the order in which they came into scope.
    bound: Vec<LocalId>,
}

const AS_IT_IS: Substitution = &|_| None;

/// `path` leads from a clause or the body down to a hole, or to the block that `offset` is in. Also gives the locals that
/// come into scope on the way.
pub(super) fn along(
    db: &dyn Db,
    unit: &Unit,
    text: &Text,
    path: &[&Expr],
    offset: Option<TextSize>,
) -> (Vec<Claim>, Vec<LocalId>) {
    let bound = (0..unit.subject.params().len() as u32).map(LocalId).collect();
    let mut walk = Walk { db, unit, text, facts: Vec::new(), bound };
    let requires = unit.subject.contract().map_or(&[][..], |contract| &contract.requires);
    if !requires.iter().any(|requirement| requirement.id == path[0].id) {
        requires.iter().flat_map(Expr::conjuncts).for_each(|requirement| walk.require(requirement));
    }
    path.windows(2).for_each(|step| walk.enter(step[0], step[1]));
    if let (Some(offset), Some(ExprKind::Block(statements, _))) = (offset, path.last().map(|it| &it.kind)) {
        let has_ended = |statement: &&Stmt| {
            let (Stmt::Let(_, last)
            | Stmt::Expr(last)
            | Stmt::Assert(last)
            | Stmt::SpecLet(_, last)
            | Stmt::Assign { value: last, .. }) = statement;
            text.range(last).end() <= offset
        };
        statements.iter().take_while(has_ended).for_each(|statement| walk.pass(statement));
    }
    (walk.facts.into_iter().map(|fact| fact.claim).collect(), walk.bound)
}

/// Whether a body's expression reads as a spec with the same value.
fn is_plain(expr: &Expr) -> bool {
    !expr.any(|part| match &part.kind {
        ExprKind::Builtin(builtin, _) => builtin.row().usage == thermite_ladder::ir::builtin::Usage::Body,
        ExprKind::Block(statements, _) => !statements.is_empty(),
        kind => matches!(kind, ExprKind::Call(..) | ExprKind::BorrowMut(_) | ExprKind::Hole(_)) || is_a_jump(kind),
    })
}

fn is_a_jump(kind: &ExprKind) -> bool {
    matches!(
        kind,
        ExprKind::Return(_)
            | ExprKind::Break
            | ExprKind::Continue
            | ExprKind::Builtin(thermite_ladder::ir::builtin::Builtin::Panic, _)
    )
}

pub(super) fn last_of(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Block(_, Some(last)) => last_of(last),
        ExprKind::Block(statements, None) if let Some(Stmt::Expr(last)) = statements.last() => last_of(last),
        _ => expr,
    }
}

fn breaks_out(expr: &Expr) -> bool {
    let mut found = expr.kind == ExprKind::Break;
    if !matches!(expr.kind, ExprKind::Loop(_)) {
        expr.each_child(|part| found |= breaks_out(part));
    }
    found
}

impl Walk<'_> {
    fn add<'e>(&mut self, text: String, origin: impl Into<String>, about: impl IntoIterator<Item = &'e Expr>) {
        let mut paths = Vec::new();
        about.into_iter().for_each(|expr| reads(expr, &mut paths));
        self.facts.push(Fact { claim: Claim { text, origin: origin.into() }, reads: paths, of_old: None });
    }

    /// The last fact is also about these locals.
    fn also_about(&mut self, locals: impl IntoIterator<Item = LocalId>) {
        let paths = locals.into_iter().map(|root| Path { root, fields: Vec::new(), keeps_length: false });
        self.facts.last_mut().expect("a fact was just added").reads.extend(paths);
    }

    fn name(&self, local: LocalId) -> String {
        self.text.hidden(local).unwrap_or_else(|| self.unit.subject.locals()[local.index()].name.to_string())
    }

    fn require(&mut self, requirement: &Expr) {
        self.add(self.text.of(requirement), self.text.address(requirement), [requirement]);
        let as_old = |part: &Expr| match part.kind {
            ExprKind::Local(local) if self.unit.subject.params().get(local.index())?.mutable => {
                Some(format!("old({})", self.name(local)))
            }
            _ => None,
        };
        let of_old = self.text.with(requirement, &as_old);
        self.facts.last_mut().expect("a fact was just added").of_old = Some(of_old);
    }

    fn assume(&mut self, condition: &Expr, holds: bool, origin: &str) {
        match (&condition.kind, holds) {
            (ExprKind::Binary(BinaryOp::Logic(LogicOp::And), a, b), true)
            | (ExprKind::Binary(BinaryOp::Logic(LogicOp::Or), a, b), false) => {
                [a, b].into_iter().for_each(|part| self.assume(part, holds, origin));
            }
            (ExprKind::Bool(_), _) => {}
            _ if !is_plain(condition) => {
                self.outdate(condition);
                self.add(format!("`{}` gave {holds}", self.text.of(condition)), origin, [condition]);
            }
            (_, true) => self.add(self.text.of(condition), origin, [condition]),
            (_, false) => self.add(self.text.denial(condition, AS_IT_IS), origin, [condition]),
        }
    }

    fn write(&mut self, write: &Path) {
        self.facts.retain_mut(|fact| {
            if fact.reads.iter().any(|read| read.is_outdated_by(write)) {
                let Some(of_old) = fact.of_old.take() else { return false };
                fact.claim.text = of_old;
                fact.reads.retain(|read| !self.unit.subject.locals()[read.root.index()].mutable);
            }
            true
        });
    }

    /// Forgets all that `expr` may change.
    fn outdate(&mut self, expr: &Expr) {
        let mut writes = Vec::new();
        expr.walk(&mut |part| match &part.kind {
            ExprKind::Block(statements, _) => {
                writes.extend(
                    statements
                        .iter()
                        .filter_map(|it| if let Stmt::Assign { place, .. } = it { Path::of(place) } else { None }),
                );
            }
            ExprKind::BorrowMut(place) => {
                let is_slice = matches!(part.ty, thermite_ladder::ir::Ty::Slice(_));
                writes.extend(Path::of(place).map(|path| Path { keeps_length: path.keeps_length || is_slice, ..path }));
            }
            ExprKind::Hole(_) if part.ty.is_unit() => {
                let locals = (0..).map(LocalId).zip(self.unit.subject.locals()).filter(|(_, local)| local.mutable);
                writes.extend(locals.map(|(root, local)| Path {
                    root,
                    fields: Vec::new(),
                    keeps_length: matches!(local.ty, thermite_ladder::ir::Ty::Slice(_)),
                }));
            }
            _ => {}
        });
        writes.iter().for_each(|write| self.write(write));
    }

    fn bind(&mut self, pat: &Pat) -> Vec<LocalId> {
        let start = self.bound.len();
        pat.walk(&mut |part| self.bound.extend(if let PatKind::Bind(local) = part.kind { Some(local) } else { None }));
        self.bound[start..].to_vec()
    }

    fn enter(&mut self, outer: &Expr, inner: &Expr) {
        match &outer.kind {
            ExprKind::Block(statements, _) => {
                let holds = |statement: &&Stmt| match statement {
                    Stmt::Let(_, it) | Stmt::Expr(it) | Stmt::Assert(it) | Stmt::SpecLet(_, it) => it.id == inner.id,
                    Stmt::Assign { place, value, .. } => place.id == inner.id || value.id == inner.id,
                };
                statements.iter().take_while(|statement| !holds(statement)).for_each(|statement| self.pass(statement));
            }
            ExprKind::If(condition, then, _) if condition.id != inner.id => {
                self.assume(condition, then.id == inner.id, "branch")
            }
            ExprKind::Binary(BinaryOp::Logic(op), left, _) if left.id != inner.id => {
                self.assume(left, *op != LogicOp::Or, "branch")
            }
            ExprKind::Match(scrutinee, arms) if scrutinee.id != inner.id => self.enter_arm(scrutinee, arms, inner),
            ExprKind::Loop(the_loop) => self.enter_loop(outer, the_loop, inner),
            ExprKind::Quantifier(quantifier) if quantifier.body.id == inner.id => {
                self.bound.push(quantifier.binder);
                if let Domain::Range(from, to) = &quantifier.domain {
                    self.in_range(quantifier.binder, from, to, "<", "range");
                }
            }
            _ => {
                let mut is_before = true;
                outer.each_child(|part| {
                    is_before &= part.id != inner.id;
                    if is_before && !matches!(part.kind, ExprKind::BorrowMut(_)) {
                        self.outdate(part);
                    }
                });
            }
        }
    }

    fn in_range(&mut self, counter: LocalId, from: &Expr, to: &Expr, order: &str, origin: &str) {
        let (name, [first, end]) = (self.name(counter), [from, to].map(|bound| self.text.compared(bound, AS_IT_IS)));
        self.add(format!("{first} <= {name} && {name} {order} {end}"), origin, [from, to]);
        self.also_about([counter]);
    }

    fn enter_arm(&mut self, scrutinee: &Expr, arms: &[Arm], inner: &Expr) {
        self.outdate(scrutinee);
        let subject = self.text.of(scrutinee);
        for arm in arms {
            let pattern = self.text.pattern(&arm.pat);
            if arm.body.id != inner.id && arm.guard.as_ref().is_none_or(|guard| guard.id != inner.id) {
                arm.guard.iter().for_each(|guard| self.outdate(guard));
                let guard = arm.guard.as_ref().map(|guard| format!(" if {}", self.text.of(guard))).unwrap_or_default();
                self.add(
                    format!("`{subject}` does not match `{pattern}{guard}`"),
                    "match",
                    arm.guard.iter().chain([scrutinee]),
                );
                continue;
            }
            let bindings = self.bind(&arm.pat);
            if !matches!(arm.pat.kind, PatKind::Wild) {
                // Another variant's arm then says nothing more.
                if matches!(arm.pat.kind, PatKind::Construct { .. })
                    && self.unit.definitions.variants(&arm.pat.ty).len() == arms.len()
                {
                    self.facts.retain(|fact| !fact.claim.text.starts_with(&format!("`{subject}` does not match")));
                }
                self.add(format!("`{subject}` matches `{pattern}`"), "match", [scrutinee]);
                self.also_about(bindings);
            }
            self.outcome_of(scrutinee, &format!("`{subject}`"), None);
            return arm
                .guard
                .iter()
                .filter(|guard| guard.id != inner.id)
                .for_each(|guard| self.assume(guard, true, "guard"));
        }
    }

    fn invariants(&mut self, invariants: &[Clause], substitution: Substitution) {
        for invariant in invariants.iter().filter(|it| {
            it.expr.kind != ExprKind::Bool(true) && !it.expr.any(|part| matches!(part.kind, ExprKind::Hole(_)))
        }) {
            let parts = if invariant.tag.is_some() { vec![&invariant.expr] } else { invariant.expr.conjuncts() };
            for part in parts {
                let text = self.text.clause(&Clause { tag: invariant.tag, expr: part.clone() }, substitution);
                self.add(text, self.text.address(&invariant.expr), [part]);
            }
        }
    }

    fn enter_loop(&mut self, whole: &Expr, the_loop: &Loop, inner: &Expr) {
        let is_in_body = the_loop.body.id == inner.id;
        if let LoopHead::For { from, to, .. } = &the_loop.head
            && (from.id == inner.id || to.id == inner.id)
        {
            return;
        }
        let origin = self.text.address(whole);
        if let LoopHead::For { counter, from, to } = &the_loop.head {
            self.bound.push(*counter);
            if is_in_body && is_plain(from) && is_plain(to) {
                self.in_range(*counter, from, to, "<", &origin);
            }
        }
        self.outdate(whole);
        if !the_loop.invariants.iter().any(|invariant| invariant.expr.id == inner.id) {
            self.invariants(&the_loop.invariants, AS_IT_IS);
        }
        if let (LoopHead::While(condition), true) = (&the_loop.head, is_in_body) {
            self.assume(condition, true, &origin);
        }
    }

    fn pass(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Let(pat, value) => {
                self.outdate(value);
                let (bindings, name) = (self.bind(pat), self.text.pattern(pat));
                if is_plain(value) && !bindings.is_empty() {
                    self.add(format!("{name} == {}", self.text.compared(value, AS_IT_IS)), "let", [value]);
                    self.also_about(bindings);
                } else if let PatKind::Bind(local) = pat.kind {
                    self.outcome_of(value, &name, Some(local));
                }
            }
            Stmt::SpecLet(local, value) => {
                self.bound.push(*local);
                self.add(
                    format!("{} == {}", self.name(*local), self.text.compared(value, AS_IT_IS)),
                    "spec let",
                    [value],
                );
                self.also_about([*local]);
            }
            Stmt::Assign { place, value, .. } => {
                let (written, mut read) = (Path::of(place), Vec::new());
                [value, place].into_iter().for_each(|part| self.outdate(part));
                written.iter().for_each(|write| self.write(write));
                reads(value, &mut read);
                if is_plain(value)
                    && written
                        .is_some_and(|write| !write.keeps_length && !read.iter().any(|it| it.is_outdated_by(&write)))
                {
                    self.add(
                        format!("{} == {}", self.text.of(place), self.text.compared(value, AS_IT_IS)),
                        "assignment",
                        [place, value],
                    );
                }
            }
            Stmt::Assert(claim) if claim.any(|part| matches!(part.kind, ExprKind::Hole(_))) => {}
            Stmt::Assert(proof) => {
                let claim = proof.claim();
                self.add(self.text.of(claim), self.text.address(claim), [claim])
            }
            Stmt::Expr(expr) => self.pass_over(expr),
        }
    }

    fn pass_over(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::If(condition, then, None) if is_a_jump(&last_of(then).kind) => {
                self.assume(condition, false, "branch")
            }
            ExprKind::Loop(the_loop) => {
                self.outdate(expr);
                match &the_loop.head {
                    _ if breaks_out(&the_loop.body) => {}
                    LoopHead::While(condition) => {
                        self.invariants(&the_loop.invariants, AS_IT_IS);
                        self.assume(condition, false, &self.text.address(expr));
                    }
                    LoopHead::For { counter, from, to } if is_plain(from) && is_plain(to) => {
                        self.leave_for(expr, the_loop, *counter, [from, to])
                    }
                    LoopHead::For { .. } | LoopHead::Forever => {}
                }
            }
            _ => {
                self.outdate(expr);
                self.outcome_of(expr, "()", None);
            }
        }
    }

    /// The invariants hold of the last value of the counter, which is told by the bounds if the loop leaves those alone.
    fn leave_for(&mut self, whole: &Expr, the_loop: &Loop, counter: LocalId, bounds: [&Expr; 2]) {
        let (known, [first, end]) = (self.facts.len(), bounds.map(|bound| self.text.tight(bound, AS_IT_IS)));
        self.add(String::new(), "", bounds);
        self.outdate(whole);
        let Some(probe) = self.facts.drain(known..).next() else { return };
        let last = if first == "0" && bounds[1].ty.as_int().is_some_and(|ty| !ty.is_signed()) {
            end
        } else {
            format!("{end}.max({first})")
        };
        self.invariants(&the_loop.invariants, &|part| (part.kind == ExprKind::Local(counter)).then(|| last.clone()));
        self.facts[known..].iter_mut().for_each(|fact| fact.reads.extend(probe.reads.clone()));
    }

    /// What a callee's `ens` says, with the arguments for its parameters. A clause about `old` has no such form.
    fn outcome_of(&mut self, call: &Expr, result: &str, local: Option<LocalId>) {
        let (ExprKind::Call(callee, args) | ExprKind::LemmaCall(callee, args)) = &call.kind else { return };
        let is_usable = |arg: &Expr| is_plain(if let ExprKind::BorrowMut(place) = &arg.kind { place } else { arg });
        let mut written = Vec::new();
        args.iter()
            .filter(|arg| matches!(arg.kind, ExprKind::BorrowMut(_)))
            .for_each(|arg| written.extend(Path::of(arg)));
        let is_outdated = |arg: &Expr| {
            let mut read = Vec::new();
            reads(arg, &mut read);
            !matches!(arg.kind, ExprKind::BorrowMut(_))
                && read.iter().any(|it| written.iter().any(|write| it.is_outdated_by(write)))
        };
        if !args.iter().all(is_usable) || args.iter().any(is_outdated) {
            return;
        }
        let (contract, theirs) = (&self.unit.definitions.contracts[callee], Text::new(self.db, callee));
        let substitution = |part: &Expr| match part.kind {
            ExprKind::Local(it) if it == contract.result() && contract.kind == CallableKind::Fn => {
                Some(result.to_owned())
            }
            ExprKind::Local(it) => args.get(it.index()).map(|arg| self.text.tight(arg, AS_IT_IS)),
            _ => None,
        };
        let is_usable = |it: &&Clause| {
            it.expr.kind != ExprKind::Bool(true) && !it.expr.any(|part| matches!(part.kind, ExprKind::Old(_)))
        };
        let promises: Vec<_> = contract
            .ensures
            .iter()
            .filter(is_usable)
            .map(|it| (theirs.clause(it, &substitution), theirs.address(&it.expr)))
            .collect();
        for (text, origin) in promises {
            self.add(text, origin, args);
            self.also_about(local);
        }
    }
}
