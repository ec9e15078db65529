//! What the text of a fn gives to guess from: its loops, what each can see, and what must be proved.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    build::{self, bound_by, distinct, element, length, parts},
    import::{Importer, Table, destructure},
};
use crate::{
    interp::{Head, World},
    ir::{
        Body, Contract, Definitions, Expr, ExprKind, Local, LocalId, Loop, LoopHead, Name, NodeId, Stmt, Ty, Value,
        builtin::Builtin,
        places::{Writes, loop_writes},
    },
    search::variant::made_up,
};

/// How many spec fns are opened, one inside another, to find more goals.
const UNFOLDINGS: usize = 2;
const MAX_GOALS: usize = 48;
const MAX_GOAL_SIZE: usize = 90;
const MAX_INLINED_SIZE: usize = 80;

#[derive(Clone)]
pub(super) struct FunctionInfo<'a> {
    pub(super) definitions: &'a Definitions,
    pub(super) contract: &'a Contract,
    pub(super) source: &'a Body,
    pub(super) table: Table,
    /// Outer before inner.
    pub(super) loops: Vec<Outline<'a>>,
    /// The contract, the asserts, and the conditions of calls and of structs.
    pub(super) goals: Vec<Expr>,
    pub(super) returned: Vec<Expr>,
    /// The conjuncts of `req`.
    pub(super) required: Vec<Expr>,
    /// The value of each local that is never written.
    pub(super) lets: BTreeMap<LocalId, Expr>,
    /// The numbers and consts that the item and its definitions mention.
    pub(super) literals: Vec<(crate::ir::Int, Expr)>,
    /// The parameters that a local hides, with their own names. `table` has another for each.
    pub(super) hidden: Vec<(LocalId, Name)>,
    /// The binder of the ranges that are guessed.
    pub(super) index: LocalId,
}

#[derive(Clone)]
pub(super) struct Outline<'a> {
    pub(super) site: NodeId,
    pub(super) the_loop: &'a Loop,
    pub(super) outer: Vec<usize>,
    pub(super) visible: BTreeSet<LocalId>,
    pub(super) written: BTreeMap<LocalId, Writes>,
    pub(super) snapshots: Vec<Snapshot>,
    /// The conjuncts of a `while`'s condition, or a `for`'s comparison with its end.
    pub(super) guards: Vec<Expr>,
    /// These and the rest are of inner loops too.
    pub(super) conditions: Vec<Expr>,
    pub(super) subscripts: Vec<Expr>,
    /// Places with the values that they are given.
    pub(super) stores: Vec<(Expr, Expr)>,
}

/// A `spec let` before a loop, which keeps the first value of something that the loop writes.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) local: LocalId,
    pub(super) of: LocalId,
    pub(super) value: Expr,
}

impl<'a> FunctionInfo<'a> {
    pub(super) fn new(definitions: &'a Definitions, contract: &'a Contract, body: &'a Body) -> FunctionInfo<'a> {
        let mut declared: Vec<LocalId> = (0..=contract.result().0).map(LocalId).collect();
        body.expr.walk(&mut |expr| declared.extend(introduced_by(expr)));
        let names = declared.iter().map(|local| body.locals[local.index()].name.clone());
        let mut table = Table::new(body.locals.clone(), names.chain(definitions.spec_fns.keys().cloned()).collect());
        let index = table.add(table.free_name("k"), &Ty::INT);
        let (loops, goals, returned, required, lets, literals, hidden) = Default::default();
        let mut function = FunctionInfo {
            definitions,
            contract,
            source: body,
            table,
            loops,
            goals,
            returned,
            required,
            lets,
            literals,
            hidden,
            index,
        };
        for clause in contract.ensures.iter().map(|clause| &clause.expr) {
            function.add_goal(clause);
        }
        function.visit(&body.expr, &mut (0..contract.result().0).map(LocalId).collect(), &[]);
        let required = contract.requires.iter().flat_map(Expr::conjuncts);
        function.required = required.filter_map(|requirement| function.spec(requirement)).collect();
        function.goals.extend(function.required.clone());
        let mut tails = Default::default();
        crate::obligations::find_tails(&body.expr, &mut tails);
        for tail in parts(&body.expr).into_iter().filter(|part| tails.contains(&part.id)) {
            let value = function.spec(tail);
            function.returned.extend(value);
        }
        function.unfold_goals();
        function.gather_literals();
        function
    }

    pub(super) fn locals(&self) -> &[Local] {
        &self.table.locals
    }

    /// Whether the fn names a field of this struct, which it may only if the struct is not opaque to it.
    pub(super) fn opens(&self, ty: &Ty) -> bool {
        self.source.expr.any(|part| matches!(&part.kind, ExprKind::Field(base, _) if base.ty.peeled() == ty))
    }

    /// The snapshots and hidden parameters that these specs name, each of which takes a `spec let`.
    pub(super) fn needed_for<'e>(&self, specs: impl IntoIterator<Item = &'e Expr>) -> BTreeSet<LocalId> {
        let snapshots = || self.loops.iter().flat_map(|outline| &outline.snapshots);
        let mut named: BTreeSet<LocalId> = specs.into_iter().flat_map(build::free_locals).collect();
        let taken: Vec<&Snapshot> = snapshots().filter(|snapshot| named.contains(&snapshot.local)).collect();
        named.extend(taken.iter().flat_map(|snapshot| build::free_locals(&snapshot.value)));
        let all = snapshots().map(|snapshot| snapshot.local).chain(self.hidden.iter().map(|(param, _)| *param));
        all.filter(|local| named.contains(local)).collect()
    }

    pub(super) fn spec(&mut self, expr: &Expr) -> Option<Expr> {
        Importer::new(self.definitions, &mut self.table, &self.source.locals, &[]).spec(expr)
    }

    /// A callee's `req`, of these arguments.
    pub(super) fn requirements(&mut self, callee: &Name, args: &[Expr]) -> Option<Vec<Expr>> {
        let (callee, args) = (&self.definitions.contracts[callee], self.specs(args)?);
        let mut importer = Importer::new(self.definitions, &mut self.table, &callee.locals, &args);
        callee.requires.iter().map(|claim| importer.spec(claim)).collect()
    }

    /// With the value of each local that `is_wanted` in the place of its name, as far as that stays small.
    pub(super) fn inlining(&self, expr: &Expr, is_wanted: &dyn Fn(LocalId) -> bool) -> Expr {
        let value = |part: &Expr| match part.kind {
            ExprKind::Local(local) if is_wanted(local) => self.lets.get(&local).cloned(),
            _ => None,
        };
        let mut expr = expr.clone();
        while build::size(&expr) <= MAX_INLINED_SIZE && expr.any(|part| value(part).is_some()) {
            expr = build::replaced(&expr, &value);
        }
        expr
    }

    /// With the body of each spec fn that does not recurse in the place of its call.
    pub(super) fn opened(&mut self, claim: &Expr) -> Expr {
        let (definitions, mut claim) = (self.definitions, claim.clone());
        for _ in 0..UNFOLDINGS {
            for call in parts(&claim.clone()) {
                if let ExprKind::SpecCall(name, args) = &call.kind
                    && let Some(function) = definitions.spec_fns.get(name).filter(|it| it.measure.is_none())
                    && let Some(body) =
                        Importer::new(definitions, &mut self.table, &function.locals, args).spec(&function.body)
                {
                    claim = build::substituted(&claim, call, &body);
                }
            }
        }
        claim
    }

    /// The parameters and the `let`s that are declared before a node, or before the end of the body.
    pub(super) fn in_sight_at(&self, node: Option<NodeId>) -> Vec<LocalId> {
        let mut scope: Vec<LocalId> = (0..self.contract.result().0).map(LocalId).collect();
        let holds_it = |expr: &Expr| expr.any(|part| Some(part.id) == node);
        for around in node.and_then(|node| self.source.expr.path_to(node)).unwrap_or(vec![&self.source.expr]) {
            let ExprKind::Block(statements, _) = &around.kind else {
                scope.extend(
                    matches!(around.kind, ExprKind::Loop(_)).then(|| introduced_by(around)).into_iter().flatten(),
                );
                continue;
            };
            for statement in statements {
                match statement {
                    Stmt::Let(pat, value) if !holds_it(value) => scope.extend(bound_by(pat)),
                    Stmt::SpecLet(local, _) => scope.push(*local),
                    Stmt::Expr(it) | Stmt::Assert(it) | Stmt::Assign { value: it, .. } if !holds_it(it) => {}
                    _ => break,
                }
            }
        }
        let by_name: BTreeMap<&Name, LocalId> = scope.iter().map(|&it| (&self.locals()[it.index()].name, it)).collect();
        by_name.into_values().collect()
    }

    fn add_goal(&mut self, claim: &Expr) {
        let imported: Vec<Expr> = claim.conjuncts().into_iter().filter_map(|part| self.spec(part)).collect();
        self.goals.extend(imported);
    }

    fn add_foreign_goal(&mut self, claim: &Expr, source: &[Local], args: &[Expr]) {
        let mut importer = Importer::new(self.definitions, &mut self.table, source, args);
        self.goals.extend(importer.spec(claim).iter().flat_map(Expr::conjuncts).cloned());
    }

    fn visit(&mut self, expr: &'a Expr, scope: &mut Vec<LocalId>, within: &[usize]) {
        let outer_scope = scope.len();
        self.take_clues(expr, within);
        match &expr.kind {
            ExprKind::Block(statements, tail) => {
                statements.iter().for_each(|statement| self.visit_statement(statement, scope, within));
                tail.iter().for_each(|tail| self.visit(tail, scope, within));
            }
            ExprKind::Match(scrutinee, arms) => {
                self.visit(scrutinee, scope, within);
                for arm in arms {
                    scope.extend(bound_by(&arm.pat));
                    arm.guard.iter().chain([&arm.body]).for_each(|part| self.visit(part, scope, within));
                    scope.truncate(outer_scope);
                }
            }
            ExprKind::Loop(the_loop) => self.visit_loop(expr.id, the_loop, scope, within),
            _ => expr.each_child(|child| self.visit(child, scope, within)),
        }
        scope.truncate(outer_scope);
    }

    fn visit_statement(&mut self, statement: &'a Stmt, scope: &mut Vec<LocalId>, within: &[usize]) {
        match statement {
            Stmt::Let(pat, value) => {
                self.visit(value, scope, within);
                let values = self.spec(value).and_then(|value| destructure(pat, value)).unwrap_or_default();
                self.lets.extend(values.into_iter().filter(|(local, _)| !self.source.locals[local.index()].mutable));
                scope.extend(bound_by(pat));
            }
            Stmt::SpecLet(local, value) => {
                let value = self.spec(value);
                self.lets.extend(value.map(|value| (*local, value)));
                scope.push(*local);
            }
            Stmt::Assign { place, value, .. } => {
                [value, place].into_iter().for_each(|part| self.visit(part, scope, within));
                let store = match &value.kind {
                    ExprKind::Builtin(Builtin::PushByte, args) => self.spec(place).map(at_end).zip(self.spec(&args[1])),
                    _ => self.spec(place).zip(self.spec(value)),
                };
                within.iter().for_each(|&each| self.loops[each].stores.extend(store.clone()));
            }
            Stmt::Expr(expr) => self.visit(expr, scope, within),
            Stmt::Assert(claim) => self.add_goal(claim.claim()),
        }
    }

    fn take_clues(&mut self, expr: &Expr, within: &[usize]) {
        let (mut conditions, mut subscripts, mut stores) = (Vec::new(), Vec::new(), Vec::new());
        let definitions = self.definitions;
        match &expr.kind {
            ExprKind::If(condition, ..) => conditions.extend(self.spec(condition)),
            ExprKind::Index(base, index) if !base.ty.has_keys() => subscripts.extend(self.spec(index)),
            ExprKind::Builtin(Builtin::ByteAt, args) => subscripts.extend(self.spec(&args[1])),
            ExprKind::Builtin(Builtin::Push, args) => {
                stores.extend(self.spec(&args[0]).map(at_end).zip(self.spec(&args[1])));
            }
            ExprKind::Builtin(Builtin::Swap, args) if let Some([sequence, a, b]) = self.specs(args).as_deref() => {
                stores.extend([(a, b), (b, a)].map(|(to, from)| (element(sequence, to), element(sequence, from))));
                subscripts.extend([a.clone(), b.clone()]);
            }
            ExprKind::Return(Some(value)) => {
                let value = self.spec(value);
                self.returned.extend(value);
            }
            ExprKind::Call(callee, args) | ExprKind::LemmaCall(callee, args) if let Some(args) = self.specs(args) => {
                let callee = &definitions.contracts[callee];
                callee.requires.iter().for_each(|claim| self.add_foreign_goal(claim, &callee.locals, &args));
            }
            ExprKind::Construct { fields, base: None, .. } if let Some(held) = definitions.invariant_of(&expr.ty) => {
                let in_order: BTreeMap<u32, Expr> = fields.iter().cloned().collect();
                if let Some(args) = self.specs(&in_order.into_values().collect::<Vec<_>>()) {
                    self.add_foreign_goal(&held.clause.expr, &held.locals, &args);
                }
            }
            _ => {}
        }
        for &each in within {
            self.loops[each].conditions.extend(conditions.clone());
            self.loops[each].subscripts.extend(subscripts.clone());
            self.loops[each].stores.extend(stores.clone());
        }
    }

    fn specs(&mut self, exprs: &[Expr]) -> Option<Vec<Expr>> {
        exprs.iter().map(|expr| self.spec(expr)).collect()
    }

    fn visit_loop(&mut self, site: NodeId, the_loop: &'a Loop, scope: &mut Vec<LocalId>, within: &[usize]) {
        let mut written = loop_writes(the_loop, &self.source.locals, self.definitions);
        let mut firsts: Vec<_> = written.keys().map(|&of| (of, Some(build::local(self.locals(), of)))).collect();
        let guards = match &the_loop.head {
            LoopHead::Forever => Vec::new(),
            LoopHead::While(condition) => condition.conjuncts().into_iter().filter_map(|it| self.spec(it)).collect(),
            LoopHead::For { counter, from, to } => {
                scope.push(*counter);
                written.insert(*counter, Writes::Whole);
                firsts.push((*counter, self.spec(from)));
                let counter = build::local(self.locals(), *counter);
                Vec::from_iter(self.spec(to).map(|to| build::compare(&counter, crate::ir::CompareOp::Lt, &to)))
            }
        };
        let mut visible = self.visible(scope);
        let mut snapshots = Vec::new();
        for (of, value) in firsts.into_iter().filter(|(of, _)| visible.contains(of)) {
            let Local { name, ty, .. } = self.locals()[of.index()].clone();
            let name = self.table.reserve(&format!("{name}_at_loop{}", self.loops.len() + 1));
            snapshots.extend(value.map(|value| Snapshot { local: self.table.add(name, &ty), of, value }));
        }
        let around = within.iter().flat_map(|&each| &self.loops[each].snapshots);
        visible.extend(snapshots.iter().chain(around).map(|snapshot| snapshot.local));
        within.iter().for_each(|&each| self.loops[each].conditions.extend(guards.clone()));
        let (outer, conditions, subscripts, stores) = (within.to_vec(), guards.clone(), Vec::new(), Vec::new());
        let within = [within, &[self.loops.len()]].concat();
        let outline =
            Outline { site, the_loop, outer, visible, written, snapshots, guards, conditions, subscripts, stores };
        self.loops.push(outline);
        the_loop.invariants.iter().for_each(|invariant| self.add_goal(&invariant.expr));
        if let LoopHead::While(condition) = &the_loop.head {
            self.visit(condition, scope, &within);
        }
        self.visit(&the_loop.body, scope, &within);
    }

    /// The last local of each name, and each parameter that can be kept under another.
    fn visible(&mut self, scope: &[LocalId]) -> BTreeSet<LocalId> {
        let source = &self.source.locals;
        let by_name: BTreeMap<&Name, LocalId> = scope.iter().map(|&it| (&source[it.index()].name, it)).collect();
        let mut visible: BTreeSet<LocalId> = by_name.into_values().collect();
        for (param, declared) in (0..).map(LocalId).zip(&self.contract.params).filter(|(_, it)| !it.mutable) {
            if visible.insert(param) && self.hidden.iter().all(|(other, _)| *other != param) {
                self.table.locals[param.index()].name = self.table.reserve(&format!("{}_given", declared.name));
                self.hidden.push((param, declared.name.clone()));
            }
        }
        visible
    }

    fn unfold_goals(&mut self) {
        let (definitions, mut done) = (self.definitions, 0);
        for _ in 0..UNFOLDINGS {
            self.goals = distinct(std::mem::take(&mut self.goals));
            let fresh = self.goals[done..].to_vec();
            done = self.goals.len();
            for call in fresh.iter().flat_map(parts) {
                if let ExprKind::SpecCall(name, args) = &call.kind
                    && let Some(function) = definitions.spec_fns.get(name).filter(|it| it.measure.is_none())
                {
                    self.add_foreign_goal(&function.body, &function.locals, args);
                }
            }
        }
        self.goals.retain(|goal| build::size(goal) <= MAX_GOAL_SIZE && !matches!(goal.kind, ExprKind::Bool(_)));
        self.goals.truncate(MAX_GOALS);
    }

    fn gather_literals(&mut self) {
        let own = self.contract.requires.iter().chain(&self.goals).chain([&self.source.expr]);
        let of_structs = self.definitions.invariants.values().map(|invariant| &invariant.clause.expr);
        let of_callees = self.definitions.contracts.values().flat_map(|it| &it.ensures).map(|clause| &clause.expr);
        for part in own.chain(of_structs).chain(of_callees).flat_map(parts) {
            if let ExprKind::Int(value) | ExprKind::Const(_, Value::Int(value)) = &part.kind
                && self.literals.iter().all(|(other, _)| other != value)
            {
                let ty = if matches!(part.kind, ExprKind::Int(_)) { Ty::INT } else { part.ty.clone() };
                self.literals.push((value.clone(), made_up(ty, part.kind.clone())));
            }
        }
        // Such as `u32::MAX / 4`.
        let is_closed_sum = |part: &&Expr| {
            let is_plain = |it: &Expr| matches!(it.kind, ExprKind::Int(_) | ExprKind::Const(..) | ExprKind::Binary(..));
            matches!(part.kind, ExprKind::Binary(..)) && build::is_integer(part) && !part.any(|it| !is_plain(it))
        };
        let (bodies, nowhere) = (BTreeMap::new(), Head::of_entry(&[]));
        let world = World { definitions: self.definitions, bodies: &bodies, watched: None, steps: 1_000 };
        for sum in self.goals.iter().flat_map(parts).filter(is_closed_sum) {
            if let Some(Value::Int(value)) = world.evaluate(&[], &nowhere, None, sum).0
                && self.literals.iter().all(|(other, _)| *other != value)
            {
                self.literals.push((value, sum.clone()));
            }
        }
    }

    /// The body with these annotations, and a `spec let` for each snapshot.
    pub(super) fn annotated(&self, annotate: &dyn Fn(usize, &mut Loop)) -> Body {
        let mut body = self.source.edited(&|expr| {
            let position = self.loops.iter().position(|outline| outline.site == expr.id);
            if let (ExprKind::Loop(the_loop), Some(position)) = (&mut expr.kind, position) {
                annotate(position, the_loop);
            }
        });
        self.take_snapshots(&mut body.expr);
        Body { locals: self.locals().to_vec(), expr: body.expr }
    }

    fn take_snapshots(&self, expr: &mut Expr) {
        expr.each_child_mut(|child| self.take_snapshots(child));
        if let Some(outline) = self.loops.iter().find(|outline| outline.site == expr.id) {
            let taken = outline.snapshots.iter().map(|it| Stmt::SpecLet(it.local, it.value.clone())).collect();
            *expr = made_up(expr.ty.clone(), ExprKind::Block(taken, Some(Box::new(expr.clone()))));
        }
    }
}

fn at_end(sequence: Expr) -> Expr {
    element(&sequence, &length(&sequence))
}

/// The locals that a block, a `match` or a `for` brings into scope.
fn introduced_by(expr: &Expr) -> Vec<LocalId> {
    match &expr.kind {
        ExprKind::Block(statements, _) => {
            let ghosts =
                statements.iter().filter_map(|it| if let Stmt::SpecLet(it, _) = it { Some(*it) } else { None });
            ghosts.chain(crate::ir::places::declared_by(expr)).collect()
        }
        ExprKind::Match(_, arms) => arms.iter().flat_map(|arm| bound_by(&arm.pat)).collect(),
        ExprKind::Loop(the_loop) if let LoopHead::For { counter, .. } = the_loop.head => vec![counter],
        _ => Vec::new(),
    }
}
