//! What patterns read, move and borrow.

use std::mem;

use indexmap::IndexSet;
use thermite_ladder::ir::{Arm, Expr, LocalId, Pat, PatKind, Ty};

use super::{Builder, Held};
use crate::semantics::checks::{
    ownership::{
        graph::{Access, Event, LoanKind},
        place::{Place, Step, VarId},
    },
    types::reference_depth,
};

/// The parts of a scrutinee that patterns look at.
#[derive(Default)]
struct Footprint {
    tested: IndexSet<Place>,
    bound: IndexSet<Place>,
}

impl Builder<'_> {
    /// Puts a pattern's bindings in the current scope.
    pub(super) fn declare(&mut self, pat: &Pat) {
        for var in bindings(pat) {
            self.graph.vars[var.0].depth = self.depth;
        }
    }

    pub(super) fn bind_let(&mut self, pat: &Pat, value: &Expr) {
        let place = self.place(value);
        if let PatKind::Bind(local) = pat.kind {
            // In `let w = v;` it is `v` that a message should point at.
            return self.bind(&Pat { id: value.id, ty: pat.ty.clone(), kind: PatKind::Bind(local) }, place);
        }
        self.test([pat], &place, value);
        self.bind(pat, place);
    }

    pub(super) fn match_arms(&mut self, expr: &Expr, scrutinee: &Expr, arms: &[Arm]) -> Held {
        let joined = self.holder(reference_depth(&expr.ty));
        let place = self.place(scrutinee);
        self.access(Access::Mention, place.clone(), scrutinee.id);
        let footprint = self.test(arms.iter().map(|arm| &arm.pat), &place, scrutinee);
        let mut ends = Vec::new();
        for arm in arms {
            let mut unmatched = Vec::from_iter(self.emit(Event::Join, arm.pat.id));
            self.scoped(arm.body.id, |this| {
                this.declare(&arm.pat);
                if let Some(guard) = &arm.guard {
                    this.guard(&arm.pat, guard, &place, &footprint, scrutinee);
                    unmatched.extend(this.fail_guard(guard));
                }
                this.bind(&arm.pat, place.clone());
                this.alternative(&arm.body, joined);
            });
            ends.extend(mem::replace(&mut self.frontier, unmatched));
        }
        self.frontier = ends;
        joined
    }

    /// A guard sees its bindings before anything is moved into them. It must leave alone all that any arm looks at:
    /// the prover reads the scrutinee once, and compiled code reads it arm by arm.
    fn guard(&mut self, pat: &Pat, guard: &Expr, place: &Place, footprint: &Footprint, scrutinee: &Expr) {
        let watched = footprint.tested.union(&footprint.bound);
        let loans: Vec<Held> = watched.map(|part| self.lend(LoanKind::Matched, part.clone(), scrutinee.id)).collect();
        let vars = bindings(pat);
        self.guarded.extend(&vars);
        self.bind(pat, place.clone());
        self.condition(guard);
        self.guarded.retain(|var| !vars.contains(var));
        for loan in loans {
            self.touch(Access::Read, loan, guard.id);
        }
    }

    /// The way from a false guard to the next arm.
    fn fail_guard(&mut self, guard: &Expr) -> Option<usize> {
        let passed = self.frontier.clone();
        let failed = self.emit(Event::Leave(self.depth), guard.id);
        self.frontier = passed;
        failed
    }

    /// Reads all that decides which of the patterns match.
    fn test<'p>(&mut self, pats: impl IntoIterator<Item = &'p Pat>, place: &Place, scrutinee: &Expr) -> Footprint {
        let mut footprint = Footprint::default();
        pats.into_iter().for_each(|pat| self.trace(pat, place.clone(), &mut footprint));
        for part in &footprint.tested {
            self.access(Access::Read, part.clone(), scrutinee.id);
        }
        footprint
    }

    fn trace(&self, pat: &Pat, place: Place, footprint: &mut Footprint) {
        let is_tested = match &pat.kind {
            PatKind::Wild | PatKind::Or(_) => false,
            PatKind::Bind(_) => {
                footprint.bound.insert(place);
                return;
            }
            PatKind::Value(_) => true,
            PatKind::Construct { .. } => !matches!(place.ty.peeled(), Ty::Tuple(_) | Ty::Struct(..)),
            PatKind::Slice { .. } => !matches!(place.ty.peeled(), Ty::Array(..)),
        };
        if is_tested {
            footprint.tested.insert(place.clone().peeled());
        }
        self.subpatterns(pat, place).into_iter().for_each(|(part, place)| self.trace(part, place, footprint));
    }

    fn bind(&mut self, pat: &Pat, place: Place) {
        match &pat.kind {
            PatKind::Bind(local) => self.bind_local(*local, place, pat),
            PatKind::Or(alternatives) => {
                let fork = Vec::from_iter(self.emit(Event::Join, pat.id));
                let mut ends = Vec::new();
                for alternative in alternatives {
                    self.bind(alternative, place.clone());
                    ends.extend(mem::replace(&mut self.frontier, fork.clone()));
                }
                self.frontier = ends;
            }
            PatKind::Wild | PatKind::Value(_) | PatKind::Construct { .. } | PatKind::Slice { .. } => {
                self.subpatterns(pat, place).into_iter().for_each(|(part, place)| self.bind(part, place));
            }
        }
    }

    fn bind_local(&mut self, local: LocalId, place: Place, pat: &Pat) {
        let binding = self.local(local);
        let value = if reference_depth(&binding.ty) > reference_depth(&place.ty) {
            self.borrow(LoanKind::Shared, place, pat.id)
        } else if self.guarded.contains(&binding.var) {
            self.load(Access::Read, place, pat.id)
        } else {
            self.take(place, pat.id)
        };
        self.store(value, binding, pat.id);
    }

    /// The patterns directly inside one, each with the place that it is matched against.
    fn subpatterns<'p>(&self, pat: &'p Pat, place: Place) -> Vec<(&'p Pat, Place)> {
        match &pat.kind {
            PatKind::Wild | PatKind::Bind(_) | PatKind::Value(_) => Vec::new(),
            PatKind::Or(alternatives) => alternatives.iter().map(|alternative| (alternative, place.clone())).collect(),
            PatKind::Construct { variant, fields } => {
                let whole = place.peeled();
                let declared = self.checker.types.fields(&whole.ty, *variant);
                let part = |position: u32| Some(whole.field(*variant, declared.get(position as usize)?));
                fields.iter().filter_map(|(position, field)| Some((field, part(*position)?))).collect()
            }
            PatKind::Slice { prefix, rest, suffix } => elements(&place.peeled(), prefix, rest.as_deref(), suffix),
        }
    }
}

fn elements<'p>(whole: &Place, prefix: &'p [Pat], rest: Option<&'p Pat>, suffix: &'p [Pat]) -> Vec<(&'p Pat, Place)> {
    let Some(element) = whole.ty.element() else { return Vec::new() };
    let Ty::Array(shared, length) = &whole.ty else {
        let singles = prefix.iter().chain(suffix).map(|pat| (pat, whole.indexed(element.clone())));
        return singles.chain(rest.map(|pat| (pat, whole.indexed(Ty::Slice(element.clone().into()))))).collect();
    };
    let middle = prefix.len() as u64..length.saturating_sub(suffix.len() as u64);
    let singles = prefix.iter().zip(0..).chain(suffix.iter().zip(middle.end..));
    let singles = singles.map(|(pat, at)| (pat, whole.then(Step::Elements(at..at + 1), element.clone())));
    let rest_ty = Ty::Array(shared.clone(), middle.end.saturating_sub(middle.start));
    singles.chain(rest.map(|pat| (pat, whole.then(Step::Elements(middle.clone()), rest_ty)))).collect()
}

fn bindings(pat: &Pat) -> Vec<VarId> {
    let mut vars = Vec::new();
    pat.walk(&mut |part| {
        if let PatKind::Bind(local) = part.kind {
            vars.push(VarId(local.index()));
        }
    });
    vars
}
