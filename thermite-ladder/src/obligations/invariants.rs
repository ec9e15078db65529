//! Struct invariants. A write may break one for a while, and it is asserted before anything can see the struct whole.
//!
//! Each write has a flag for each struct that it is inside of, which is set from the write until the invariant is
//! asserted. The rules for when that is due are the interpreter's, in [`Path`], with its comparisons of indices as
//! formulas. The generator lists the flags that may be set at each point; one that it does not list there is clear.

use super::{Command, Generator};
use crate::{
    desugar::Spec,
    ir::{
        CompareOp, LocalId, LogicOp, NodeId, ObligationKind, Ty,
        places::{Path, Step},
    },
};

/// A struct that may have been written to since its invariant was last asserted.
#[derive(Clone)]
pub(super) struct Pending {
    path: Path<Spec>,
    write: NodeId,
    flag: LocalId,
}

impl Pending {
    pub(super) fn merge(all: &mut Vec<Pending>, more: &[Pending]) {
        let known: rustc_hash::FxHashSet<LocalId> = all.iter().map(|it| it.flag).collect();
        all.extend(more.iter().filter(|it| !known.contains(&it.flag)).cloned());
    }

    /// Whether this and another place first differ at an index, so that they may be one; and whether they differ at a
    /// field. `None` if they are of different roots.
    fn compared_with(&self, other: &Path<Spec>) -> Option<(Option<Spec>, bool)> {
        let mut differs = None;
        for pair in (self.path.root == other.root).then(|| self.path.steps.iter().zip(&other.steps))? {
            let (Step::Index(mine), Step::Index(theirs)) = pair else {
                if pair.0 == pair.1 { continue } else { return Some((differs, true)) }
            };
            let here = mine.clone().compare(CompareOp::Ne, theirs.clone());
            differs = differs.into_iter().chain([here]).reduce(|a: Spec, b| a.logic(LogicOp::Or, b));
        }
        Some((differs, false))
    }
}

impl Generator<'_> {
    pub(super) fn require_invariant(&mut self, site: NodeId, when: Spec, value: Spec) {
        let Some(invariant) = self.library.invariant(&value.ty) else { return };
        let fields = self.desugarer.parts(&value, 0);
        if let Some(never_wraps) = &invariant.never_wraps {
            self.assert(site, ObligationKind::Overflow, when.clone().implies(never_wraps.on(site, fields.clone())));
        }
        self.require(site, ObligationKind::TypeInvariant, when.implies(invariant.holds.on(site, fields)));
    }

    /// Asserts the invariant, if it is pending and `is_due`, and then it no longer is.
    fn check(&mut self, Pending { path, write, flag }: &Pending, is_due: Spec) {
        let (is_set, value) = (self.read(*write, *flag), self.value_at(self.read(*write, path.root), &path.steps));
        self.require_invariant(*write, is_set.clone().and(is_due.clone()), value);
        self.emit(Command::Assign(*flag, is_set.and(is_due.not())));
    }

    pub(super) fn check_pending(&mut self) {
        std::mem::take(&mut self.pending).iter().for_each(|it| self.check(it, Spec::bool(it.write, true)));
    }

    /// Reading a part of a broken struct is allowed, if it is surely that struct.
    pub(super) fn before_reading(&mut self, used: &Path<Spec>) {
        for pending in std::mem::take(&mut self.pending) {
            match pending.compared_with(used) {
                Some((_, false)) if used.steps.len() <= pending.path.steps.len() => {
                    self.check(&pending, Spec::bool(pending.write, true));
                    continue;
                }
                Some((Some(may_alias), _)) => self.check(&pending, may_alias),
                Some((None, _)) | None => {}
            }
            self.pending.push(pending);
        }
    }

    pub(super) fn before_writing(&mut self, written: &Path<Spec>) {
        for pending in self.pending.clone() {
            if let Some((Some(may_alias), _)) = pending.compared_with(written) {
                self.check(&pending, may_alias);
            }
        }
    }

    pub(super) fn after_writing(&mut self, site: NodeId, written: &Path<Spec>) {
        // What is still pending on the way to the place, or inside it, has the same indices. So it has just been
        // overwritten, or it is among the structs below.
        self.forget_pending(site, |it| matches!(it.compared_with(written), Some((_, false))));
        let root = &self.declared[written.root.index()].ty;
        for (mut path, _) in written.enclosing_structs(root, self.library.definitions) {
            for step in &mut path.steps {
                // The name of an index stands for another value in another round of an unrolled loop.
                if let Step::Index(index) = step {
                    let kept = self.variable(&index.ty);
                    let index = std::mem::replace(index, self.read(site, kept));
                    self.emit(Command::Assign(kept, index));
                }
            }
            let flag = self.variable(&Ty::Bool);
            self.prologue.push(Command::Assign(flag, Spec::bool(site, false)));
            self.emit(Command::Assign(flag, Spec::bool(site, true)));
            self.pending.push(Pending { path, write: site, flag });
        }
    }

    pub(super) fn forget_pending(&mut self, node: NodeId, is_gone: impl Fn(&Pending) -> bool) {
        let gone: Vec<Pending> = self.pending.extract_if(.., |it| is_gone(it)).collect();
        gone.into_iter().for_each(|it| self.emit(Command::Assign(it.flag, Spec::bool(node, false))));
    }

    /// The variables past the first `scope` end here, and nobody will see them.
    pub(super) fn forget_pending_after(&mut self, scope: usize) {
        if let Some(first) = self.pending.first() {
            let ended = self.scope[scope..].to_vec();
            self.forget_pending(first.write, |it| ended.contains(&it.path.root));
        }
    }
}
