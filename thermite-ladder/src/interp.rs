//! The interpreter, which is the definition of the language: the prover is tested against it.
//!
//! It performs no I/O. A run is bounded in steps and depth, and records every obligation of its subject that it sees
//! broken. It shares no arithmetic with the prover, so that a mistake in one shows against the other.

mod blame;
mod builtins;
mod calls;
mod eval;
mod guessing;
mod ints;
mod loops;
mod patterns;
mod places;
mod prelude;
pub(crate) mod sample;
mod specs;
mod subject;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

#[cfg(feature = "testing")]
pub(crate) use self::ints::exact_shift;
pub(crate) use self::{
    blame::{Blame, Descent, Observed, Turn},
    eval::compare,
    ints::{apply, bits},
    subject::{Judgement, entry_of, run, run_as_assumed, run_blaming, run_checking, trace, watch_loops},
};
use crate::ir::{Body, BvTag, Definitions, Expr, Local, Name, NodeId, Obligation, ObligationKind, Ty, Value};

const MAX_DEPTH: u32 = 12_000;

/// All that decides a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Trial {
    pub(crate) args: Vec<Value>,
    /// Each is used once, on the next visit to its site.
    pub(crate) choices: Vec<Choice>,
}

/// At a loop: a state to jump to, as the `for` counter and then each written local. At a call that stands for its
/// contract: the result and then each `&mut` argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Choice {
    pub(crate) site: NodeId,
    pub(crate) values: Vec<Value>,
}

/// A choice as a run used it.
#[derive(Clone, Debug)]
pub(crate) struct Chosen {
    pub(crate) choice: Choice,
    /// What each value is called, and its type.
    pub(crate) slots: Vec<(String, Ty)>,
}

/// What a run may look at.
#[derive(Clone, Copy)]
pub(crate) struct World<'a> {
    pub(crate) definitions: &'a Definitions,
    /// A callee that is not here stands for its contract.
    pub(crate) bodies: &'a BTreeMap<Name, Arc<Body>>,
    /// The clauses worth executing, if not all. Traps are always seen.
    pub(crate) watched: Option<&'a BTreeSet<Obligation>>,
    pub(crate) steps: u64,
}

pub(crate) struct Run<'a> {
    /// The first violation of each obligation, in the order met.
    pub(crate) violations: Vec<Violation<'a>>,
    pub(crate) chosen: Vec<Chosen>,
    /// Whether the arguments fit their types and satisfied `req`.
    pub(crate) admitted: bool,
    /// The result and each `final` value, if the subject returned.
    pub(crate) outcome: Option<Vec<Value>>,
    pub(crate) steps: u64,
    /// Whether it ended for want of steps or depth, and whether by a `panic`.
    pub(crate) ran_away: bool,
    pub(crate) panicked: bool,
    /// The first callee that failed, of those that [`run_checking`] was given.
    pub(crate) failed_callee: Option<Name>,
    /// The most rounds of one loop, or levels of the subject's recursion.
    pub(crate) rounds: u32,
    /// The nodes of the subject's body that were evaluated. Only [`trace`] fills this.
    pub(crate) reached: FxHashSet<NodeId>,
    /// Only [`watch_loops`] fills this.
    pub(crate) heads: Vec<Head>,
}

/// The subject's state at the head of a loop.
#[derive(Clone, Debug)]
pub(crate) struct Head {
    pub(crate) site: NodeId,
    /// How many rounds have ended.
    pub(crate) round: u32,
    /// Whether the run jumped here.
    pub(crate) is_chosen: bool,
    pub(crate) values: Vec<Option<Value>>,
    pub(crate) entry: Vec<Value>,
}

impl Head {
    /// Before any loop: only the arguments have values.
    pub(crate) fn of_entry(args: &[Value]) -> Head {
        let values = args.iter().cloned().map(Some).collect();
        Head { site: NodeId(0), round: 0, is_chosen: false, values, entry: args.to_vec() }
    }
}

impl<'a> Run<'a> {
    pub(crate) fn violation(&self, obligation: Obligation) -> Option<&Violation<'a>> {
        self.violations.iter().find(|violation| violation.obligation == obligation)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Violation<'a> {
    pub(crate) obligation: Obligation,
    pub(crate) evidence: Evidence<'a>,
    /// Whether the run had by then taken a value that only an annotation vouches for.
    pub(crate) hypothetical: bool,
    /// Whether it had by then made up what a file, the clock or the like gives.
    pub(crate) after_io: bool,
    /// How many choices it had used by then.
    pub(crate) choices: usize,
    /// The branches that it had taken since the last loop's head. Only [`run_blaming`] fills this.
    pub(crate) turns: Vec<Turn>,
    /// The values on the way, of each loop only those of its last round. Likewise.
    pub(crate) trace: Vec<Observed<'a>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence<'a> {
    pub(crate) unspecified: Option<Unspecified<'a>>,
    /// The conjunct that was false.
    pub(crate) culprit: Option<Excerpt<'a>>,
    /// The part of that which was. Only [`run_blaming`] fills this.
    pub(crate) blame: Option<Box<Blame<'a>>>,
    /// Where control was: the `return`, or the use of a broken struct.
    pub(crate) at: Option<NodeId>,
    /// The operands, the results or the measures, each with what to call it.
    pub(crate) values: Vec<(String, Ty, Value)>,
}

/// An expression of any item, with what it takes to print it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Excerpt<'a> {
    pub(crate) expr: &'a Expr,
    pub(crate) locals: &'a [Local],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Unspecified<'a> {
    pub(crate) source: Excerpt<'a>,
    pub(crate) why: &'static str,
}

/// Why an expression gave no value.
#[derive(Clone, Debug)]
enum Stop<'a> {
    Break,
    Continue,
    Return(Value, NodeId),
    Unspecified(Unspecified<'a>),
    /// The run is over: a trap, a `panic`, a hole, a choice that is not allowed, or no steps left.
    Halt,
}

type Eval<'a, T = Value> = Result<T, Stop<'a>>;

struct Machine<'a> {
    world: World<'a>,
    /// The fn or spec fn under test, and its call cycle.
    subject: Option<(&'a Name, &'a BTreeSet<Name>)>,
    /// The callees whose obligations are checked as the subject's are.
    checked: Option<&'a BTreeSet<Name>>,
    steps_left: u64,
    depth: u32,
    /// How many clauses are being executed.
    depth_of_clauses: u32,
    pending: Vec<Choice>,
    chosen: Vec<Chosen>,
    hypothetical: bool,
    violations: Vec<Violation<'a>>,
    /// Whether the run ends where it cannot tell that what a proof assumes is true.
    keeps_to_assumptions: bool,
    /// Seeds what callees give.
    seed: u64,
    record: Record,
}

/// What is noted for [`Run`] along the way.
#[derive(Default)]
struct Record {
    outcome: Option<Vec<Value>>,
    ran_away: bool,
    panicked: bool,
    did_io: bool,
    failed_callee: Option<Name>,
    rounds: u32,
    recursion: u32,
    reached: Option<FxHashSet<NodeId>>,
    heads: Option<Vec<Head>>,
    turns: Option<Vec<Turn>>,
}

/// One activation: of a fn, a contract, a spec fn or an invariant.
struct Frame<'a> {
    locals: &'a [Local],
    /// A `let` in a spec may hold an unspecified value, which does no harm until it is read.
    values: Vec<Option<Result<Value, Unspecified<'a>>>>,
    entry: Vec<Value>,
    /// Whether what goes wrong here is a violation of the subject's.
    is_subject: bool,
    /// A checked callee is run as the subject is, but what goes wrong in it is noted under this name.
    callee: Option<&'a Name>,
    /// The subject's measure on entry, if it has one.
    measure: Option<Eval<'a>>,
    in_spec: bool,
    tag: Option<BvTag>,
    /// Whether the clause being read has wrapped under `nowrap`.
    wrapped: bool,
    broken: Vec<places::Broken>,
    trace: Vec<Observed<'a>>,
}

impl<'a> Frame<'a> {
    fn new(locals: &'a [Local], args: Vec<Value>) -> Frame<'a> {
        let mut values: Vec<_> = args.iter().cloned().map(|arg| Some(Ok(arg))).collect();
        values.resize(locals.len(), None);
        let (is_subject, callee, measure, tag, wrapped, broken, trace) = Default::default();
        Frame { locals, values, entry: args, is_subject, callee, measure, in_spec: true, tag, wrapped, broken, trace }
    }

    fn excerpt(&self, expr: &'a Expr) -> Excerpt<'a> {
        Excerpt { expr, locals: self.locals }
    }

    fn unspecified<T>(&self, expr: &'a Expr, why: &'static str) -> Eval<'a, T> {
        Err(Stop::Unspecified(Unspecified { source: self.excerpt(expr), why }))
    }
}

impl<'a> Machine<'a> {
    fn new(world: World<'a>) -> Machine<'a> {
        Machine {
            world,
            subject: None,
            checked: None,
            steps_left: world.steps,
            depth: 0,
            depth_of_clauses: 0,
            pending: Vec::new(),
            chosen: Vec::new(),
            hypothetical: false,
            violations: Vec::new(),
            keeps_to_assumptions: false,
            seed: 0,
            record: Record::default(),
        }
    }

    fn spend(&mut self, steps: u64) -> Eval<'a, ()> {
        let left = self.steps_left.checked_sub(steps);
        self.steps_left = left.unwrap_or(0);
        self.record.ran_away |= left.is_none();
        left.map(drop).ok_or(Stop::Halt)
    }

    /// Pays for looking at all of a value, which sharing can make far larger than the steps that built it.
    fn spend_on(&mut self, value: &Value) -> Eval<'a, ()> {
        self.spend(value.size(self.steps_left.saturating_add(1)))
    }

    fn watches(&self, frame: &Frame, site: NodeId, kind: ObligationKind) -> bool {
        frame.is_subject && self.world.watched.is_none_or(|watched| watched.contains(&Obligation { site, kind }))
    }

    fn violate(&mut self, frame: &Frame<'a>, site: NodeId, kind: ObligationKind, evidence: Evidence<'a>) {
        let obligation = Obligation { site, kind };
        if let Some(callee) = frame.callee {
            self.record.failed_callee.get_or_insert_with(|| callee.clone());
        } else if frame.is_subject && self.violations.iter().all(|earlier| earlier.obligation != obligation) {
            let (hypothetical, after_io, choices) = (self.hypothetical, self.record.did_io, self.chosen.len());
            let (turns, trace) = (self.record.turns.clone().unwrap_or_default(), frame.trace.clone());
            self.violations.push(Violation { obligation, evidence, hypothetical, after_io, choices, turns, trace });
        }
    }

    /// An operation outside its domain: a trap in a body, and unspecified in a spec.
    fn fault<T>(&mut self, frame: &Frame<'a>, expr: &'a Expr, fault: Fault) -> Eval<'a, T> {
        if frame.in_spec {
            return frame.unspecified(expr, fault.why);
        }
        self.violate(frame, expr.id, fault.kind, Evidence { values: fault.values, ..Evidence::default() });
        Err(Stop::Halt)
    }
}

struct Fault {
    kind: ObligationKind,
    why: &'static str,
    values: Vec<(String, Ty, Value)>,
}

impl Fault {
    fn new<const N: usize>(kind: ObligationKind, why: &'static str, values: [(&str, crate::ir::Int); N]) -> Fault {
        let values = values.into_iter().map(|(name, value)| (name.to_owned(), Ty::INT, Value::Int(value))).collect();
        Fault { kind, why, values }
    }
}

const CONSTANT_STEPS: u64 = 20_000_000;

/// The value of a const, or of an array length: a body that calls nothing. `None` if it traps or takes too long;
/// [`crate::ladder`] then says why. Struct invariants are not looked at.
pub fn evaluate_constant(body: &Body) -> Option<Value> {
    let (definitions, bodies) = (Definitions::default(), BTreeMap::new());
    let mut machine =
        Machine::new(World { definitions: &definitions, bodies: &bodies, watched: None, steps: CONSTANT_STEPS });
    let mut frame = Frame { in_spec: false, ..Frame::new(&body.locals, Vec::new()) };
    let value = machine.eval(&mut frame, &body.expr).ok()?;
    machine.spend_on(&value).ok().map(|()| value)
}
