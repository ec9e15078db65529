//! From a body to its graph: variables, scopes and the accesses themselves.
//!
//! Specs are left out, since they move and borrow nothing. Where a reference passes from one variable to another, the
//! receiver is written before the giver is read, so that at no point neither is live.

mod control;
mod operands;
mod patterns;

use rustc_hash::{FxHashMap, FxHashSet};
use thermite_ladder::ir::{Body, Local, LocalId, Name, NodeId, Param, Ty};

use super::{
    graph::{Access, Event, Graph, Loan, LoanKind, Point, PointId, Region, Var, VarKind},
    moves,
    place::{Place, Step, VarId},
};
use crate::semantics::{
    checks::{Checker, types::reference_depth},
    lower::{Diagnostic, ErrorKind},
};

/// The depth of the by-value parameters, the outermost variables to end with the call.
const FUNCTION_DEPTH: usize = 1;

/// An evaluated expression: the temporary that holds its references, if it has any.
type Held = Option<VarId>;

struct Builder<'a> {
    checker: &'a Checker<'a>,
    locals: &'a [Local],
    graph: Graph,
    errors: Vec<Diagnostic>,
    /// The points that lead to the next one. Empty in dead code.
    frontier: Vec<PointId>,
    depth: usize,
    loops: Vec<control::OpenLoop>,
    result: VarId,
    /// The temporaries that a `let` keeps to the end of its block, each with that block's depth.
    extended: FxHashMap<NodeId, usize>,
    /// The bindings of the arms whose guards are being evaluated.
    guarded: FxHashSet<VarId>,
    /// The borrowed keys of the maps in the place that is being written.
    keys: Vec<Held>,
}

/// Also gives the errors that do not depend on control flow.
pub(super) fn graph(checker: &Checker, body: &Body, params: &[Param]) -> (Graph, Vec<Diagnostic>) {
    let mut vars: Vec<Var> = body.locals.iter().enumerate().map(|(at, it)| local_var(it, params.get(at))).collect();
    let result = VarId(vars.len());
    vars.push(Var { name: Name::default(), kind: VarKind::Result, depth: 0, levels: reference_depth(&body.expr.ty) });
    let entry = Point { event: Event::Join, node: body.expr.id, predecessors: Vec::new(), successors: Vec::new() };
    let mut builder = Builder {
        checker,
        locals: &body.locals,
        graph: Graph { vars, points: vec![entry], ..Graph::default() },
        errors: Vec::new(),
        frontier: vec![0],
        depth: FUNCTION_DEPTH,
        loops: Vec::new(),
        result,
        extended: FxHashMap::default(),
        guarded: FxHashSet::default(),
        keys: Vec::new(),
    };
    for param in 0..params.len() {
        builder.access(Access::Write, builder.local(LocalId(param as u32)), body.expr.id);
    }
    builder.leave_function(Some(&body.expr), body.expr.id);
    (builder.graph, builder.errors)
}

fn local_var(local: &Local, param: Option<&Param>) -> Var {
    let (kind, depth) = match param {
        Some(param) if param.mutable => (VarKind::MutParameter, 0),
        Some(_) => (VarKind::Parameter, FUNCTION_DEPTH),
        None if local.mutable => (VarKind::Mutable, FUNCTION_DEPTH),
        None => (VarKind::Immutable, FUNCTION_DEPTH),
    };
    Var { name: local.name.clone(), kind, depth, levels: reference_depth(&local.ty) }
}

impl Builder<'_> {
    /// `None` in dead code.
    fn emit(&mut self, event: Event, node: NodeId) -> Option<PointId> {
        if self.frontier.is_empty() {
            return None;
        }
        let point = self.graph.points.len();
        self.graph.points.push(Point { event, node, predecessors: Vec::new(), successors: Vec::new() });
        self.jump_to(point);
        self.frontier.push(point);
        Some(point)
    }

    fn jump_to(&mut self, target: PointId) {
        for from in self.frontier.drain(..) {
            self.graph.points[from].successors.push(target);
            self.graph.points[target].predecessors.push(from);
        }
    }

    fn access(&mut self, access: Access, place: Place, node: NodeId) -> Option<PointId> {
        self.emit(Event::Access(access, place), node)
    }

    /// Runs `inside` in a scope of its own, which ends the variables and temporaries made in it.
    fn scoped<T>(&mut self, node: NodeId, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let outcome = inside(self);
        self.emit(Event::Leave(self.depth), node);
        self.depth -= 1;
        outcome
    }

    fn local(&self, local: LocalId) -> Place {
        Place { var: VarId(local.index()), steps: Vec::new(), ty: self.locals[local.index()].ty.clone() }
    }

    fn new_var(&mut self, var: Var) -> VarId {
        self.graph.vars.push(var);
        VarId(self.graph.vars.len() - 1)
    }

    /// A temporary for references alone. Nothing borrows it, so it needs no scope.
    fn holder(&mut self, levels: u32) -> Held {
        (levels > 0).then(|| self.new_var(Var { name: Name::default(), kind: VarKind::Temporary, depth: 0, levels }))
    }

    fn touch(&mut self, access: Access, held: Held, node: NodeId) -> Option<PointId> {
        self.access(access, Place { var: held?, steps: Vec::new(), ty: Ty::unit() }, node)
    }

    /// Lets the references in `to`, from `to_level` inward, be those in `from`, from `from_level` inward.
    fn flow(&mut self, from: VarId, from_level: u32, to: VarId, to_level: u32) {
        let levels = (from_level..self.graph.var(from).levels).zip(to_level..self.graph.var(to).levels);
        let flows =
            levels.map(|(source, target)| (Region { var: from, level: source }, Region { var: to, level: target }));
        self.graph.flows.extend(flows);
    }

    /// Uses up a value by writing it to a variable, or to a part of one.
    fn store(&mut self, value: Held, target: Place, node: NodeId) {
        if let Some(value) = value {
            self.flow(value, 0, target.var, 0);
        }
        self.access(Access::Write, target, node);
        self.touch(Access::Read, value, node);
    }

    /// Copies or moves the value out of a place.
    fn take(&mut self, place: Place, node: NodeId) -> Held {
        let is_moved = !self.checker.types.is_copied(&place.ty) && self.require_movable(&place, node);
        self.load(if is_moved { Access::Move } else { Access::Read }, place, node)
    }

    fn load(&mut self, access: Access, place: Place, node: NodeId) -> Held {
        let held = self.holder(reference_depth(&place.ty));
        if let Some(held) = held {
            self.flow(place.var, place.references_followed(), held, 0);
        }
        self.touch(Access::Write, held, node);
        self.access(access, place, node);
        held
    }

    /// Makes a reference to a place. What lies behind a shared reference cannot change, so it needs no loan.
    fn borrow(&mut self, kind: LoanKind, place: Place, node: NodeId) -> Held {
        if place.references_followed() == 0 {
            return self.lend(kind, place, node);
        }
        let holder = self.reference_to(&place, node);
        self.access(Access::Borrow, place, node);
        holder
    }

    /// Keeps a place, and the references on the way to it, as they are until the result is last used.
    fn lend(&mut self, kind: LoanKind, place: Place, node: NodeId) -> Held {
        let holder = self.reference_to(&place, node)?;
        let access = if kind == LoanKind::Exclusive { Access::BorrowMut } else { Access::Borrow };
        if let Some(start) = self.access(access, place.clone(), node) {
            self.graph.loans.push(Loan { kind, place, node, start, holder });
        }
        Some(holder)
    }

    /// It borrows all that the last reference on the way to the place does, and all that the place's own do.
    fn reference_to(&mut self, place: &Place, node: NodeId) -> Held {
        let holder = self.holder(reference_depth(&place.ty) + 1)?;
        match place.references_followed().checked_sub(1) {
            Some(last) => self.flow(place.var, last, holder, 0),
            None => self.flow(place.var, 0, holder, 1),
        }
        self.touch(Access::Write, Some(holder), node);
        Some(holder)
    }

    fn refuse(&mut self, node: NodeId, message: String, help: String) {
        self.errors.push(self.checker.error(ErrorKind::Ownership, node, message, help));
    }

    fn require_movable(&mut self, place: &Place, node: NodeId) -> bool {
        let kind = self.graph.var(place.var).kind;
        let mut help = moves::advice(self.checker, &place.ty);
        let obstacle = if place.steps.contains(&Step::Follow) {
            "from behind a shared reference"
        } else if place.is_indexed() {
            help += "; `remove`, `pop` and `swap` move elements";
            "out of its sequence"
        } else if kind == VarKind::MutParameter {
            "out of a `&mut` parameter"
        } else if kind == VarKind::Const {
            "out of a const"
        } else if self.guarded.contains(&place.var) {
            "in a guard, which may yet fail"
        } else {
            return true;
        };
        let message = format!("cannot move {} {obstacle}: a `{}` is not copied", self.graph.describe(place), place.ty);
        self.refuse(node, message, help);
        false
    }

    /// `action` completes "cannot ..".
    fn require_mutable(&mut self, place: &Place, node: NodeId, action: impl FnOnce(String) -> String) {
        let Var { name, kind, .. } = self.graph.var(place.var);
        let (reason, help) = match kind {
            _ if place.steps.contains(&Step::Follow) => (
                "it lies behind a shared reference".to_owned(),
                "write through the owner, or take a `&mut` parameter".to_owned(),
            ),
            VarKind::Immutable => (format!("`{name}` is not `mut`"), format!("declare it with `let mut {name}`")),
            VarKind::Parameter => (
                format!("the parameter `{name}` is not `&mut`"),
                format!("start with `let mut {name} = {name};`, or make it `&mut` if the caller should see the change"),
            ),
            VarKind::Const => (format!("`{name}` is a constant"), "copy it into a `let mut` first".to_owned()),
            VarKind::Mutable | VarKind::MutParameter | VarKind::Temporary | VarKind::Result => return,
        };
        self.refuse(node, format!("cannot {}: {reason}", action(self.graph.describe(place))), help);
    }
}
