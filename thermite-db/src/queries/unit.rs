//! An item together with all that its proof may look at, and what a replay may look at besides.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

use rustc_hash::FxHashSet;
use thermite_ladder::{
    Fact,
    ir::{CallableKind, Definitions, Name, NodeId, Program, Subject, Unit, builtin::PRELUDE_PREFIX, generics::Fault},
};

use super::{
    MAX_DEFINITIONS,
    cycles::{self, MeasureFault, Recursion},
    db::{Db, Def, is_prelude},
    items::{file_of, is_opaque, kind_of},
    lengths,
    mentions::{Mentions, Role},
    parts::{self, Part},
    proof,
};
use crate::semantics::lower::{DefKind, Trust};

/// A replay runs this many of the nearest bodies; those beyond stand for their contracts. Without a bound, a long
/// chain of failing fns would take quadratic time.
const MAX_REPLAYED_BODIES: usize = 256;

/// How an item comes to need another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Need {
    pub(crate) name: Name,
    /// The item on the way to it that the subject names itself, which may be the same.
    pub(crate) through: Name,
    /// Where the subject does so.
    pub(crate) site: Option<NodeId>,
}

/// Why an item is of no use to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Defect {
    /// The part that is needed has an error, or is blocked.
    Invalid,
    Hole,
    /// A spec fn whose termination is not proved.
    Termination,
    /// A const that is not certified.
    Const,
}

/// Why an item has no unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    /// A part of its own did not lower.
    NotLowered,
    Measure(MeasureFault),
    TooLarge,
    /// This member of its cycle is called at other types than its own parameters.
    GrowingRecursion(Name),
    Blocked(Vec<(Need, Defect)>),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Gathered {
    /// A type has none: there is nothing to prove of it.
    pub(crate) unit: Option<Arc<Unit>>,
    /// The same before its generic definitions were instantiated.
    pub(crate) generic: Option<Arc<Unit>>,
    /// What a type's invariant draws on. Any other item's are in its unit.
    of_type: Definitions,
    /// The consts whose values the unit holds. Whether they are certified is asked later, since a const's own
    /// proof may need a struct `inv` or a spec fn that names it.
    pub(crate) consts: Vec<Need>,
}

#[salsa::tracked]
pub(crate) fn gather<'db>(db: &'db dyn Db, def: Def<'db>) -> Result<Gathered, Obstacle> {
    let _span = tracing::debug_span!("query", name = "unit", item = %def.name(db)).entered();
    let subject = subject(db, def)?;
    let cycle = match cycles::recursion(db, def) {
        Recursion::None => BTreeSet::new(),
        Recursion::TooLarge => return Err(Obstacle::TooLarge),
        Recursion::Cycle(members) => match cycles::measure_fault(db, def, members) {
            Some(fault) => return Err(Obstacle::Measure(fault)),
            None => BTreeSet::clone(members),
        },
    };
    let mut closure = Closure::new(db, def, &cycle);
    closure.close()?;
    let Closure { definitions, consts, .. } = closure;
    let Some(subject) = subject else {
        return Ok(Gathered { unit: None, generic: None, of_type: definitions, consts });
    };
    let generic = Arc::new(Unit { subject, definitions, cycle });
    let unit = match generic.definitions.has_generics().then(|| generic.instantiated()) {
        None => generic.clone(),
        Some(Ok(unit)) => unit.into(),
        Some(Err(Fault::Recursion(member))) => return Err(Obstacle::GrowingRecursion(member)),
        Some(Err(Fault::TooLarge)) => return Err(Obstacle::TooLarge),
    };
    Ok(Gathered { unit: Some(unit), generic: Some(generic), of_type: Definitions::default(), consts })
}

/// As it is written, for code that stays generic.
pub(crate) fn generic_unit<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<&'db Arc<Unit>> {
    gather(db, def).as_ref().ok()?.generic.as_ref()
}

/// All that an item mentions, at any depth, unless it is not valid. They are not instantiated.
pub(crate) fn definitions<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<&'db Definitions> {
    let gathered = gather(db, def).as_ref().ok()?;
    Some(gathered.generic.as_ref().map_or(&gathered.of_type, |unit| &unit.definitions))
}

pub(crate) fn unit<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<&'db Arc<Unit>> {
    let own = gather(db, def).as_ref().ok()?.unit.as_ref()?;
    Some(own.subject.body().and_then(|_| lengths::with_long_lemmas(db, def)).unwrap_or(own))
}

fn subject<'db>(db: &'db dyn Db, def: Def<'db>) -> Result<Option<Subject>, Obstacle> {
    fn value<T>(part: Option<&Part<T>>) -> Result<Arc<T>, Obstacle> {
        part.map(|part| part.value.clone()).ok_or(Obstacle::NotLowered)
    }
    Ok(match kind_of(db, def).ok_or(Obstacle::NotLowered)? {
        DefKind::Struct | DefKind::Enum => value(parts::invariant(db, def)).map(|_| None)?,
        DefKind::Const => Some(Subject::Const(value(parts::constant(db, def))?)),
        DefKind::SpecFn => Some(Subject::SpecFn(value(parts::spec_fn(db, def))?)),
        DefKind::Fn | DefKind::Lemma => {
            let contract = value(parts::contract(db, def))?;
            let implementation = value(parts::implementation(db, def))?;
            let claims = implementation.claims.clone();
            Some(match (&implementation.trust, implementation.body.clone()) {
                (Trust::Proved, Some(body)) => Subject::Callable { contract, body, claims },
                (Trust::Proved, None) if !is_prelude(def.name(db)) => panic!("a fn to be proved has a body"),
                (_, body) => Subject::Trusted { contract, body, claims },
            })
        }
    })
}

/// What is known of a spec fn whose own recursive calls are proved to terminate.
#[salsa::tracked]
fn facts<'db>(db: &'db dyn Db, def: Def<'db>) -> Result<Vec<Fact>, Defect> {
    if parts::spec_fn(db, def).is_some_and(|part| part.mentions.has_hole) {
        return Err(Defect::Hole);
    }
    match (gather(db, def), proof::proof(db, def)) {
        (_, Some(proof)) if proof.is_complete() => Ok(proof.facts().to_vec()),
        (_, Some(proof)) if proof.too_large() => Err(Defect::Invalid),
        (Err(Obstacle::Measure(_)), _) | (_, Some(_)) => Err(Defect::Termination),
        (_, None) => Err(Defect::Invalid),
    }
}

pub(crate) fn facts_of<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<&'db [Fact]> {
    facts(db, def).as_deref().ok()
}

/// A breadth-first walk of all that the subject mentions, at any depth.
struct Closure<'db, 'a> {
    db: &'db dyn Db,
    subject: Def<'db>,
    cycle: &'a BTreeSet<Name>,
    /// A spec fn assumes no invariant. Were it to need them, it could depend on itself through one that calls it.
    takes_invariants: bool,
    seen: FxHashSet<Name>,
    pending: VecDeque<(Role, Need)>,
    definitions: Definitions,
    consts: Vec<Need>,
}

impl<'db, 'a> Closure<'db, 'a> {
    fn new(db: &'db dyn Db, subject: Def<'db>, cycle: &'a BTreeSet<Name>) -> Self {
        let kind = kind_of(db, subject).expect("a subject is defined once");
        let role = match kind {
            DefKind::Fn | DefKind::Lemma => Role::Callee,
            DefKind::SpecFn => Role::SpecFn,
            DefKind::Struct | DefKind::Enum => Role::Type,
            DefKind::Const => Role::Const,
        };
        let mut closure = Closure {
            db,
            subject,
            cycle,
            takes_invariants: kind != DefKind::SpecFn,
            seen: FxHashSet::default(),
            pending: VecDeque::new(),
            definitions: Definitions::default(),
            consts: Vec::new(),
        };
        let named = parts::mentions(db, subject).into_iter().flat_map(|mentions| &mentions.names);
        let named = named.map(|((role, name), site)| (*role, name, *site));
        let own = cycle.iter().chain([subject.name(db)]).map(|name| (role, name, None));
        for (role, name, site) in named.chain(own) {
            closure.want(role, Need { name: name.clone(), through: name.clone(), site });
        }
        closure
    }

    fn want(&mut self, role: Role, need: Need) {
        if self.seen.insert(need.name.clone()) {
            self.pending.push_back((role, need));
        }
    }

    fn close(&mut self) -> Result<(), Obstacle> {
        let limit = self.seen.len() + MAX_DEFINITIONS;
        let mut blockers = Vec::new();
        while let Some((role, need)) = self.pending.pop_front() {
            if self.seen.len() > limit {
                return Err(Obstacle::TooLarge);
            }
            if let Err(defect) = self.add(role, &need) {
                blockers.push((need, defect));
            }
        }
        if blockers.is_empty() { Ok(()) } else { Err(Obstacle::Blocked(blockers)) }
    }

    fn add(&mut self, role: Role, need: &Need) -> Result<(), Defect> {
        let def = Def::of(self.db, &need.name);
        match role {
            Role::Type => self.add_type(def, need)?,
            Role::SpecFn => self.add_spec_fn(def, need)?,
            Role::Callee => {
                let contract = parts::contract(self.db, def).ok_or(Defect::Invalid)?;
                self.follow(&contract.mentions, def, need)?;
                self.definitions.contracts.insert(need.name.clone(), contract.value.clone());
            }
            Role::Const if def != self.subject && kind_of(self.db, def) == Some(DefKind::Const) => {
                self.consts.push(need.clone());
            }
            Role::Const => {}
        }
        Ok(())
    }

    fn add_type(&mut self, def: Def<'db>, need: &Need) -> Result<(), Defect> {
        let shape = parts::type_def(self.db, def).ok_or(Defect::Invalid)?;
        let invariant = parts::invariant(self.db, def).ok_or(Defect::Invalid)?;
        self.follow(&shape.mentions, def, need)?;
        self.definitions.types.insert(need.name.clone(), shape.value.clone());
        if let Some(clause) = invariant.value.as_ref().as_ref().filter(|_| self.takes_invariants) {
            self.follow(&invariant.mentions, def, need)?;
            self.definitions.invariants.insert(need.name.clone(), clause.clone());
        }
        Ok(())
    }

    fn add_spec_fn(&mut self, def: Def<'db>, need: &Need) -> Result<(), Defect> {
        let spec_fn = parts::spec_fn(self.db, def).ok_or(Defect::Invalid)?;
        // The other members of its cycle are reached in turn, so the whole cycle is proved to terminate.
        if def != self.subject && !self.cycle.contains(&need.name) {
            let mut facts = facts(self.db, def).clone()?;
            if is_opaque(self.db, def) && file_of(self.db, def) != file_of(self.db, self.subject) {
                // Only what its signature says.
                let ty = spec_fn.value.returns.as_int();
                let of_its_type = |fact: &Fact| match fact {
                    Fact::Fits => Some(Fact::Fits),
                    Fact::AtLeast(least) => ty?.lowest().filter(|it| it <= least).map(Fact::AtLeast),
                    Fact::AtMost(most) => ty?.highest().filter(|it| most <= it).map(Fact::AtMost),
                    _ => None,
                };
                facts = facts.iter().filter_map(of_its_type).collect();
                self.definitions.opaque.insert(need.name.clone());
            }
            self.definitions.facts.insert(need.name.clone(), facts);
        } else if self.cycle.is_empty() && is_opaque(self.db, def) {
            // So that facts are sought for it, as for a recursive one.
            self.definitions.opaque.insert(need.name.clone());
        }
        self.follow(&spec_fn.mentions, def, need)?;
        self.definitions.spec_fns.insert(need.name.clone(), spec_fn.value.clone());
        Ok(())
    }

    /// A hole of the subject's own makes it open, not blocked.
    fn follow(&mut self, mentions: &Mentions, owner: Def<'db>, need: &Need) -> Result<(), Defect> {
        if mentions.has_hole && owner != self.subject {
            return Err(Defect::Hole);
        }
        for (role, name) in mentions.names.keys() {
            self.want(*role, Need { name: name.clone(), ..need.clone() });
        }
        Ok(())
    }
}

/// The bodies that an item calls, at any depth, but for those with an error or a hole. It is no query, since it is
/// large, and is wanted only when a proof fails.
pub(crate) fn program<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Program> {
    let (own, generic) = (unit(db, def)?, generic_unit(db, def)?);
    let mut program = Program { definitions: generic.definitions.clone(), ..Program::default() };
    let mut pending: VecDeque<&Name> = cycles::callees(db, def).iter().collect();
    let mut seen: FxHashSet<&Name> = pending.iter().copied().collect();
    while let Some(name) = pending.pop_front().filter(|_| program.bodies.len() < MAX_REPLAYED_BODIES) {
        let callee = Def::of(db, name);
        let Some(implementation) = parts::implementation(db, callee) else { continue };
        let (Some(body), Some(unit)) = (&implementation.value.body, generic_unit(db, callee)) else { continue };
        if !implementation.mentions.has_hole {
            program.bodies.insert(name.clone(), body.clone());
            merge(&mut program.definitions, unit.definitions.clone());
            pending.extend(cycles::callees(db, callee).iter().filter(|next| seen.insert(next)));
        }
    }
    program.definitions.opaque.clone_from(&generic.definitions.opaque);
    if program.definitions.has_generics() {
        let without_bodies = |_| Program { definitions: own.definitions.clone(), ..Program::default() };
        program = program.instantiated(generic).unwrap_or_else(without_bodies);
    }
    program.definitions.of_any_length.clone_from(&own.definitions.of_any_length);
    Some(program)
}

/// A fn with the bodies of all that it calls, if a run of it depends on its arguments alone.
pub(crate) fn closed_program(db: &dyn Db, name: &Name) -> Result<Program, String> {
    let def = Def::of(db, name);
    let mut program = program(db, def).expect("it has a unit");
    program.bodies.extend(unit(db, def).and_then(|it| Some((name.clone(), Arc::new(it.subject.body()?.clone())))));
    for (callee, contract) in program.definitions.contracts.iter().filter(|(_, it)| it.kind == CallableKind::Fn) {
        match callee.strip_prefix(PRELUDE_PREFIX) {
            Some(builtin) if builtin == "args" || !contract.effects.are_contained() => {
                return Err(format!(
                    "it calls `{builtin}`, which a search cannot run; pass that in an event or an action"
                ));
            }
            None if !program.bodies.contains_key(callee) => {
                return Err(format!(
                    "it reaches `{callee}`, which is a boundary fn or has an error or a hole, so a search cannot run it"
                ));
            }
            _ => {}
        }
    }
    Ok(program)
}

pub(crate) fn merge(
    into: &mut Definitions,
    Definitions { types, invariants, spec_fns, facts, contracts, of_any_length, opaque }: Definitions,
) {
    into.types.extend(types);
    into.invariants.extend(invariants);
    into.spec_fns.extend(spec_fns);
    into.facts.extend(facts);
    into.contracts.extend(contracts);
    into.of_any_length.extend(of_any_length);
    into.opaque.extend(opaque);
}
