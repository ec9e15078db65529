//! Writing a procedure: names, assertions, branches and blocks.
//!
//! A function that gives an `Option` gives `None` if control does not come out of the code that it wrote.

use rustc_hash::FxHashSet;

use super::{Assertion, Block, Command, Procedure, invariants::Pending};
use crate::{
    desugar::{Desugarer, Form, Intrinsic, Library, Owner, Spec, Strength},
    ir::{Entry, Local, LocalId, NodeId, Obligation, ObligationKind, Param, Ty, Unit},
};

/// How many blocks lie around a block.
pub(super) type Label = usize;

struct OpenBlock {
    /// How many variables were in scope before it.
    scope: usize,
    /// What may be pending on some way out; absent while there is none.
    pending: Option<Vec<Pending>>,
}

pub(super) struct Generator<'a> {
    pub(super) unit: &'a Unit,
    pub(super) library: &'a Library<'a>,
    pub(super) desugarer: Desugarer<'a>,
    /// The locals of the source.
    pub(super) declared: &'a [Local],
    pub(super) is_lemma: bool,
    /// While a law runs the body, whose own obligations are asserted elsewhere.
    pub(super) is_muted: bool,
    /// The subject's measure on entry, if it is on a cycle.
    pub(super) measure: Option<Spec>,
    /// The expressions whose value is the body's, each of which is taken as a way out of its own.
    pub(super) tails: FxHashSet<NodeId>,
    /// Where a `return` goes, and where a `break` and a `continue` do.
    pub(super) returns_to: Label,
    pub(super) loops: Vec<(Label, Label)>,
    /// The mutable locals of the source that are in scope.
    pub(super) scope: Vec<LocalId>,
    pub(super) pending: Vec<Pending>,
    /// What the procedure starts with.
    pub(super) prologue: Vec<Command>,
    commands: Vec<Command>,
    blocks: Vec<OpenBlock>,
}

impl<'a> Generator<'a> {
    pub(super) fn new(unit: &'a Unit, library: &'a Library<'a>, declared: &'a [Local]) -> Self {
        let desugarer = Desugarer::new(library.definitions, declared);
        let (measure, tails, loops, scope, pending, prologue, commands, blocks) = Default::default();
        let (is_lemma, is_muted, returns_to) = (false, false, 0);
        Generator {
            unit,
            library,
            desugarer,
            declared,
            is_lemma,
            is_muted,
            measure,
            tails,
            returns_to,
            loops,
            scope,
            pending,
            prologue,
            commands,
            blocks,
        }
    }

    /// The first locals must hold `params` wherever they are read.
    pub(super) fn finish(mut self, entry: Entry, owner: Owner, inputs: &[LocalId], params: &[Param]) -> Procedure {
        let locals = &self.desugarer.locals;
        self.prologue.append(&mut self.commands);
        Procedure {
            entry,
            strength: match &owner {
                Owner::SpecFn(_) => Strength::Fits,
                Owner::Body(name) if self.library.definitions.of_any_length.contains(name) => Strength::AnyLength,
                _ => Strength::Valid,
            },
            owner,
            inputs: inputs.iter().map(|input| (*input, locals[input.index()].ty.clone())).collect(),
            trusted: params.iter().map(|param| param.ty.peeled().clone()).collect(),
            locals: locals.len(),
            variables: (0..).map(LocalId).zip(locals).filter(|(_, it)| it.mutable).map(|(local, _)| local).collect(),
            commands: self.prologue,
        }
    }

    pub(super) fn emit(&mut self, command: Command) {
        self.commands.push(command);
    }

    /// The commands that `write` gives, kept apart.
    pub(super) fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Vec<Command>, T) {
        let outer = std::mem::take(&mut self.commands);
        let result = write(self);
        (std::mem::replace(&mut self.commands, outer), result)
    }

    pub(super) fn read(&self, node: NodeId, local: LocalId) -> Spec {
        self.desugarer.read(node, local)
    }

    /// A name for the value as it is now. It is cheap to copy, and no later write changes it.
    pub(super) fn name(&mut self, value: Spec) -> Spec {
        match value.form {
            Form::Bool(_) | Form::Int(_) => return value,
            Form::Local(local) if !self.desugarer.locals[local.index()].mutable => return value,
            _ => {}
        }
        let (node, local) = (value.node, self.desugarer.fresh("", &value.ty));
        self.emit(Command::Assign(local, value));
        self.read(node, local)
    }

    /// Like [`Self::name`], of a value that a body has computed. Whatever could leave its type has an assertion.
    pub(super) fn computed(&mut self, value: Spec, ty: &Ty) -> Spec {
        self.name(value.intrinsic(Intrinsic::Computed, ty))
    }

    pub(super) fn variable(&mut self, ty: &Ty) -> LocalId {
        let local = self.desugarer.fresh("", ty);
        self.desugarer.locals[local.index()].mutable = true;
        local
    }

    pub(super) fn havoc(&mut self, node: NodeId, ty: &Ty) -> Spec {
        let local = self.desugarer.fresh("", ty);
        self.emit(Command::Havoc(local, ty.clone()));
        self.read(node, local)
    }

    pub(super) fn assume(&mut self, fact: Spec) {
        self.commands.extend((!fact.is_true()).then_some(Command::Assume(fact)));
    }

    pub(super) fn assert(&mut self, site: NodeId, kind: ObligationKind, claim: Spec) {
        self.assert_clause(site, kind, claim, false);
    }

    pub(super) fn assert_clause(&mut self, site: NodeId, kind: ObligationKind, claim: Spec, is_tagged: bool) {
        let assertion = Assertion { obligation: Obligation { site, kind }, claim, is_tagged };
        self.commands.extend((!self.is_muted).then_some(Command::Assert(assertion)));
    }

    /// An obligation without which the run does not go on.
    pub(super) fn require(&mut self, site: NodeId, kind: ObligationKind, claim: Spec) {
        let claim = self.name(claim);
        self.assert(site, kind, claim.clone());
        self.assume(claim);
    }

    pub(super) fn when(&mut self, condition: Spec, then: impl FnOnce(&mut Self) -> Option<()>) {
        let (passed, scope) = (self.pending.clone(), self.scope.len());
        let (commands, flow) = self.nested(then);
        let taken = std::mem::replace(&mut self.pending, passed);
        Pending::merge(&mut self.pending, flow.map_or(&[], |()| &taken));
        self.scope.truncate(scope);
        self.emit(Command::If(condition, commands));
    }

    /// A block whose ways out are joined. To come out of `body` is one of them.
    pub(super) fn block(
        &mut self,
        node: NodeId,
        ty: &Ty,
        body: impl FnOnce(&mut Self, Label) -> Option<Spec>,
    ) -> Option<Spec> {
        self.block_then(node, ty, usize::MAX, body, |_, _| {})
    }

    /// As [`Block`]. The value is of use afterwards only if all ways are joined.
    pub(super) fn block_then(
        &mut self,
        node: NodeId,
        ty: &Ty,
        together: usize,
        body: impl FnOnce(&mut Self, Label) -> Option<Spec>,
        after: impl FnOnce(&mut Self, Spec),
    ) -> Option<Spec> {
        let label = self.blocks.len();
        self.blocks.push(OpenBlock { scope: self.scope.len(), pending: None });
        let (body, _) = self.nested(|this| body(this, label).and_then(|value| this.exit::<()>(label, value)));
        let OpenBlock { scope, pending } = self.blocks.pop().expect("it was pushed");
        let (value, is_left) = (self.desugarer.fresh("", ty), pending.is_some());
        self.scope.truncate(scope);
        self.pending = pending.unwrap_or_default();
        let (after, _) = self.nested(|this| is_left.then(|| after(this, this.read(node, value))));
        self.emit(Command::Block(Box::new(Block { body, value, after, together })));
        is_left.then(|| self.read(node, value))
    }

    pub(super) fn exit<T>(&mut self, label: Label, value: Spec) -> Option<T> {
        self.forget_pending_after(self.blocks[label].scope);
        // The caller, or the head of a loop, sees every struct whole. Here fewer are pending than where the ways meet.
        if label == self.returns_to || self.loops.last().is_some_and(|&(_, again)| again == label) {
            self.check_pending();
        }
        Pending::merge(self.blocks[label].pending.get_or_insert_default(), &self.pending);
        self.emit(Command::Exit(label, value));
        None
    }
}
