//! Testing a compiled fn on generated inputs: its contract, its laws, and that it gives the same twice.
//!
//! The interpreter only chooses inputs here. What passes or fails is the compiled code, which a [`Runner`] runs.

mod inputs;

use std::collections::BTreeSet;

pub(crate) use self::inputs::boundaries;
use crate::{
    interp::{self, Trial, World},
    ir::{Bodies, Contract, Effect, Entry, Law, Program, Ty, Unit, Value, laws::Circuit, own_body},
    print::{read, show},
    search::witness::{Oracle, minimize},
    solver::Solver,
    verify::{attempts::Session, settings::Settings},
};

/// An input on which the interpreter needs more steps is left out, unless it is so small that the fn may never end.
const STEPS: u64 = 400_000;
const MAX_SHRINK_RUNS: u32 = 600;
/// What a run that does not end costs of those.
const RUNS_PER_TIMEOUT: u32 = 150;

pub trait Runner {
    /// Calls the fn on these literals.
    fn run(&mut self, args: &[String]) -> Ran;
}

pub enum Ran {
    /// What each call printed. There are two if the fn has no effect on the world.
    Returned(Vec<String>),
    /// A check failed, or the program panicked or crashed, with these words.
    Stopped(String),
    LeftItsRow,
    TimedOut,
    OutOfMemory,
}

pub struct Plan {
    pub cases: u32,
    /// Literals to run in the place of generated inputs.
    pub given: Option<Vec<String>>,
    /// Whether it is proved to end, so that a run that is too long is no failure.
    pub terminates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breach {
    Contract,
    Panic,
    Effect,
    Timeout,
    Nondeterminism,
    Law,
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub breach: Breach,
    pub message: String,
    /// Names with literals: the fn's parameters, or a law's variables.
    pub inputs: Vec<(String, String)>,
    /// How many smaller inputs were found, one after another.
    pub shrinks: u32,
}

#[derive(Default)]
pub struct Tested {
    pub cases: u32,
    /// The inputs that were left out, or whose run was ended, for their length.
    pub too_long: u32,
    pub panicked: u32,
    /// With the cases of each.
    pub laws: Vec<(Law, u32)>,
    pub failure: Option<Counterexample>,
}

/// What one input showed.
enum ClaimStatus {
    Held,
    /// As its row allows, so that nothing was checked.
    Panicked,
    NotAdmitted,
    TooLong,
    Failed(Breach, String),
}

struct Tester<'a> {
    unit: &'a Unit,
    contract: &'a Contract,
    world: World<'a>,
    plan: &'a Plan,
    runner: &'a mut dyn Runner,
}

/// The error says why the given literals are no input.
pub fn test(
    (unit, program): (&Unit, &Program),
    settings: &Settings,
    solver: &dyn Solver,
    plan: &Plan,
    runner: &mut dyn Runner,
) -> Result<Tested, String> {
    let contract = unit.subject.contract().expect("only a fn is tested");
    let bodies: Bodies = program.bodies.clone().into_iter().chain(own_body(unit)).collect();
    let ensures = contract
        .ensures
        .iter()
        .map(|it| crate::ir::Obligation { site: it.expr.id, kind: crate::ir::ObligationKind::Ensures });
    let (watched, session): (BTreeSet<_>, _) = (ensures.collect(), Session::new(settings, solver));
    let world = World { definitions: &program.definitions, bodies: &bodies, watched: Some(&watched), steps: STEPS };
    let mut tester = Tester { unit, contract, world, plan, runner };
    let laws = unit.subject.claims().into_iter().flat_map(|claims| &claims.laws);
    let entries: Vec<Entry> =
        [Entry::Subject].into_iter().chain(laws.map(|&(site, law)| Entry::Law(site, law))).collect();
    let mut tested = Tested::default();
    if let Some(given) = &plan.given {
        entries
            .iter()
            .for_each(|&entry| tester.try_all(entry, Vec::from_iter(tester.parse(entry, given)), &mut tested));
        let ran =
            tested.cases + tested.too_long + tested.panicked + tested.laws.iter().map(|(_, cases)| cases).sum::<u32>();
        let params: Vec<String> = contract.params.iter().map(|it| format!("{}: {}", it.name, it.ty)).collect();
        let why = || {
            format!("the inputs are no literals for `{}({})` that satisfy its `req`", contract.name, params.join(", "))
        };
        return if ran > 0 { Ok(tested) } else { Err(why()) };
    }
    let admitted = inputs::admitted(unit, world, &session, plan.cases as usize);
    for entry in entries {
        let inputs = match entry {
            Entry::Law(_, law) => inputs::of_law(&Circuit::of(law, contract), &admitted, settings.seed.into()),
            _ => admitted.clone(),
        };
        tester.try_all(entry, inputs, &mut tested);
    }
    Ok(tested)
}

impl Tester<'_> {
    fn parse(&self, entry: Entry, literals: &[String]) -> Option<Vec<Value>> {
        let params = Some(entry.params(self.unit)).filter(|params| params.len() == literals.len())?;
        params.iter().zip(literals).map(|((_, ty), text)| read(text, ty, self.world.definitions)).collect()
    }

    fn try_all(&mut self, entry: Entry, inputs: Vec<Vec<Value>>, tested: &mut Tested) {
        let mut cases = 0;
        for input in inputs {
            if cases == self.plan.cases || tested.failure.is_some() {
                break;
            }
            match self.judge(entry, &input) {
                ClaimStatus::NotAdmitted => {}
                ClaimStatus::TooLong => tested.too_long += 1,
                ClaimStatus::Panicked => tested.panicked += 1,
                ClaimStatus::Held => cases += 1,
                ClaimStatus::Failed(breach, message) => {
                    cases += 1;
                    tested.failure = Some(self.shrunk(entry, input, breach, message));
                }
            }
        }
        match entry {
            Entry::Law(_, law) => tested.laws.push((law, cases)),
            _ => tested.cases = cases,
        }
    }

    fn judge(&mut self, entry: Entry, input: &[Value]) -> ClaimStatus {
        match entry {
            Entry::Law(_, law) => self.law(law, input.to_vec()).err(),
            _ => self.call(input).err(),
        }
        .unwrap_or(ClaimStatus::Held)
    }

    /// What the fn printed, if it returned.
    fn call(&mut self, args: &[Value]) -> Result<String, ClaimStatus> {
        let run =
            interp::run(self.unit, self.world, Entry::Subject, &Trial { args: args.to_vec(), choices: Vec::new() });
        let may_be_long = self.plan.terminates || self.contract.effects.has(&Effect::Diverge);
        match (run.admitted, run.ran_away) {
            (false, _) => return Err(ClaimStatus::NotAdmitted),
            (_, true) if may_be_long || !args.iter().all(inputs::is_small) => return Err(ClaimStatus::TooLong),
            _ => {}
        }
        let literal = |(arg, param): (&Value, &crate::ir::Param)| show(arg, &param.ty, self.world.definitions);
        let failed = |breach, message: &str| Err(ClaimStatus::Failed(breach, message.trim_end().into()));
        match self.runner.run(&args.iter().zip(&self.contract.params).map(literal).collect::<Vec<_>>()) {
            Ran::Returned(outputs) => match &outputs[..] {
                [first, second] if first != second => failed(
                    Breach::Nondeterminism,
                    &format!("two calls gave different outcomes\n  first: {first}  then: {second}"),
                ),
                _ => Ok(outputs.into_iter().next().unwrap_or_default()),
            },
            Ran::Stopped(words) if words.starts_with("contract violated") => failed(Breach::Contract, &words),
            Ran::Stopped(words) if words.starts_with("panic") && self.contract.effects.has(&Effect::Panic) => {
                Err(ClaimStatus::Panicked)
            }
            Ran::Stopped(words) => failed(Breach::Panic, &words),
            Ran::LeftItsRow => failed(Breach::Effect, "it made a system call that its `fx` does not allow"),
            Ran::OutOfMemory if args.iter().all(inputs::is_small) => failed(Breach::Panic, "it ran out of memory"),
            Ran::OutOfMemory => Err(ClaimStatus::TooLong),
            Ran::TimedOut if may_be_long => Err(ClaimStatus::TooLong),
            Ran::TimedOut => failed(Breach::Timeout, "it did not return in time"),
        }
    }

    fn law(&mut self, law: Law, mut values: Vec<Value>) -> Result<(), ClaimStatus> {
        let (circuit, Contract { name, returns, .. }) = (Circuit::of(law, self.contract), self.contract);
        if circuit.ordered.iter().any(|&(low, high)| values[low] > values[high]) {
            return Err(ClaimStatus::NotAdmitted);
        }
        for application in &circuit.applications {
            let printed = self.call(&application.iter().map(|&arg| values[arg].clone()).collect::<Vec<_>>())?;
            let result =
                if returns.is_unit() { Some(Value::unit()) } else { read(&printed, returns, self.world.definitions) };
            values.push(result.ok_or(ClaimStatus::TooLong)?);
        }
        let (left, op, right) = circuit.claim;
        let side = |side| {
            format!("\n  {} = {}", circuit.spell(side, name), show(&values[side], returns, self.world.definitions))
        };
        let message = || format!("`{name}` is not {}{}{}", law.name(), side(left), side(right));
        interp::compare(op, &values[left], &values[right])
            .then_some(())
            .ok_or_else(|| ClaimStatus::Failed(Breach::Law, message()))
    }

    fn shrunk(&mut self, entry: Entry, input: Vec<Value>, breach: Breach, message: String) -> Counterexample {
        let (params, definitions) = (entry.params(self.unit), self.world.definitions);
        let runs_left = if self.plan.given.is_some() { 0 } else { MAX_SHRINK_RUNS };
        let mut shrinking = Shrinking { tester: self, entry, best: input, breach, message, shrinks: 0, runs_left };
        minimize(definitions, &mut shrinking);
        let Shrinking { best, message, shrinks, .. } = shrinking;
        let inputs = params.into_iter().zip(&best).map(|((name, ty), value)| (name, show(value, &ty, definitions)));
        Counterexample { breach, message, inputs: inputs.collect(), shrinks }
    }
}

struct Shrinking<'s, 'a> {
    tester: &'s mut Tester<'a>,
    entry: Entry,
    best: Vec<Value>,
    breach: Breach,
    message: String,
    shrinks: u32,
    runs_left: u32,
}

impl Oracle for Shrinking<'_, '_> {
    fn best(&self) -> Value {
        Value::data(0, self.best.clone())
    }

    fn ty(&self) -> Ty {
        Ty::Tuple(self.entry.params(self.tester.unit).into_iter().map(|(_, ty)| ty).collect())
    }

    fn is_spent(&self) -> bool {
        self.runs_left == 0
    }

    fn offer(&mut self, candidate: Value) -> bool {
        let verdict = self.tester.judge(self.entry, candidate.parts());
        let cost = if matches!(verdict, ClaimStatus::Failed(Breach::Timeout, _)) { RUNS_PER_TIMEOUT } else { 1 };
        self.runs_left = self.runs_left.saturating_sub(cost);
        let ClaimStatus::Failed(breach, message) = verdict else { return false };
        let is_the_same = breach == self.breach && site(&message) == site(&self.message);
        if is_the_same {
            (self.best, self.message, self.shrinks) = (candidate.parts().to_vec(), message, self.shrinks + 1);
        }
        is_the_same
    }
}

/// What names a failure without its values: a clause or an operation, or the place of a panic in Rust.
fn site(message: &str) -> &str {
    let line = message.lines().next().unwrap_or_default();
    line.split_once(": ").filter(|_| line.starts_with("panic at")).map_or(line, |(place, _)| place)
}
