//! The language of obligations.

use std::sync::Arc;

use crate::{
    desugar::{Owner, Spec, Strength},
    ir::{Entry, LocalId, Name, NodeId, Obligation, Ty},
};

#[derive(Debug)]
pub(crate) struct Procedure {
    pub(crate) entry: Entry,
    pub(crate) owner: Owner,
    pub(crate) inputs: Vec<(LocalId, Ty)>,
    /// What is known of the inputs.
    pub(crate) strength: Strength,
    /// Types that the first locals always fit.
    pub(crate) trusted: Arc<[Ty]>,
    pub(crate) locals: usize,
    /// The locals that may change after a branch. Any other is assigned before each stretch of code that reads it.
    pub(crate) variables: Vec<LocalId>,
    pub(crate) commands: Vec<Command>,
}

#[derive(Debug)]
pub(crate) enum Command {
    Assign(LocalId, Spec),
    /// Gives a local any valid value of the type.
    Havoc(LocalId, Ty),
    Assume(Spec),
    /// An `Assume` of what an `assert` or a lemma gives. The real code goes on whether it holds or not.
    Hint(Spec),
    /// Nothing is learned from it.
    Assert(Assertion),
    If(Spec, Vec<Command>),
    Block(Box<Block>),
    /// Leaves the block that lies within so many others, and gives its value.
    Exit(usize, Spec),
    /// `assume false`: the program has stopped with a `panic`.
    Stop,
    Call(Box<Call>),
    Loop(Box<Loop>),
    /// Marks where a hole stands. It proves nothing, and only lets what depends on the hole wait.
    Hole(Hole),
}

#[derive(Debug)]
pub(crate) struct Assertion {
    pub(crate) obligation: Obligation,
    pub(crate) claim: Spec,
    /// Whether it is a `@bv` clause, which a prover may want to try on bit-vectors first.
    pub(crate) is_tagged: bool,
}

/// Means `body`, which ends only by `Exit`, and then `after`.
#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) body: Vec<Command>,
    pub(crate) value: LocalId,
    pub(crate) after: Vec<Command>,
    /// How many ways out to join before `after` is run. Fewer give more and simpler goals, with the same meaning.
    pub(crate) together: usize,
}

/// Commands that stand for code which is not looked into.
#[derive(Debug)]
pub(crate) struct Summary {
    /// Absent for the application of a law, which is no node.
    pub(crate) site: Option<NodeId>,
    pub(crate) commands: Vec<Command>,
    /// What they leave unknown.
    pub(crate) unknowns: Vec<(LocalId, Ty)>,
}

/// Means its `contract`, whose unknowns are the result and then the final value of each `&mut` argument.
#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) callee: Name,
    pub(crate) args: Vec<Spec>,
    pub(crate) contract: Summary,
}

/// Means its `head`, which stands for any number of rounds, then one `round`, and then `assume false`.
#[derive(Debug)]
pub(crate) struct Loop {
    pub(crate) head: Summary,
    pub(crate) round: Vec<Command>,
    /// Of a `for`: whether it has another round.
    pub(crate) counts_on: Option<Spec>,
}

#[derive(Debug)]
pub(crate) struct Hole {
    /// Only its filling will tell their values.
    pub(crate) unknowns: Vec<LocalId>,
    /// Whether control has passed it, and has not just come to the head of a loop that holds it.
    pub(crate) is_passed: bool,
    /// A statement with nothing to write can only prove something or leave, so all that follows waits for it.
    pub(crate) holds_up_all: bool,
}
