//! Which fns can be tested, the one binary that runs them, and the tests of each.

use std::{collections::BTreeMap, sync::Mutex};

use thermite_ladder::solver::Solver as _;
use thermite_ladder::{
    analyses::trials::{self, Counterexample, Plan},
    ir::{Name, Ty, TypeDef},
};

use super::{
    Breach, Failure, Outcome, Tested, Tests, Trials,
    runner::{Binary, Run},
};
use crate::{
    base::{
        error::Error,
        report::{Finding, ItemKind, ItemReport, Level, Report, Scope, Status},
        settings::Settings,
        workers::Pool,
    },
    build::compile,
    driver::{self, digest},
    queries::{
        db::{Database, Def, Inputs},
        solver::ItemSolver,
        unit::{self, unit},
    },
    store::solver::lock,
};

const MAX_CASES: u32 = 1_000_000;

pub(crate) struct Suite {
    binary: Option<Binary>,
    /// Each fn, and why it cannot be run if it cannot.
    pub(crate) fns: Vec<(ItemReport, Option<String>)>,
    pub(crate) findings: Vec<Finding>,
}

pub(crate) fn test(db: &Database, settings: &Settings, trials: &Trials) -> Result<Tests, Error> {
    if !(1..=MAX_CASES).contains(&trials.cases) {
        return Err(Error::Invalid(format!("the number of cases must be from 1 to {MAX_CASES}")));
    }
    if trials.inputs.is_some() && trials.items.len() != 1 {
        return Err(Error::Invalid("inputs are for one fn; name it, and no other".into()));
    }
    let names: Vec<&str> = trials.items.iter().map(String::as_str).collect();
    let report = driver::check(db, settings, &names, &mut |_| {})?;
    if let Some(other) = names.iter().find(|name| report.item(name).is_some_and(|item| item.kind != ItemKind::Fn)) {
        return Err(Error::Invalid(format!("`{other}` is no fn, so it does not run")));
    }
    let suite = Suite::build(
        db,
        settings,
        &report,
        &|item| {
            if names.is_empty() { crate::queries::packages::is_own(&item.item) } else { names.contains(&&*item.item) }
        },
        !names.is_empty(),
    )?;
    let (positions, results) = (Vec::from_iter(0..suite.fns.len()), Mutex::new(BTreeMap::new()));
    Pool::new(settings.threads().min(positions.len()))?.for_each(db, &positions, |db, &at| {
        let tested = suite.test(db, at, trials);
        lock(&results).insert(at, tested);
    })?;
    let items = std::mem::take(&mut *lock(&results)).into_values().collect::<Result<Vec<Tested>, Error>>()?;
    let is_fine = |it: &Tested| it.outcome == Outcome::Passed || (it.outcome == Outcome::NotRun && names.is_empty());
    Ok(Tests { passed: suite.findings.is_empty() && items.iter().all(is_fine), items, findings: suite.findings })
}

impl Suite {
    /// Every fn is compiled with all its checks, proved or not.
    pub(crate) fn build(
        db: &Database,
        settings: &Settings,
        report: &Report,
        is_wanted: &dyn Fn(&ItemReport) -> bool,
        may_touch_the_world: bool,
    ) -> Result<Suite, Error> {
        let package = compile::runnable(db, report);
        let wanted = report.items.iter().filter(|item| item.kind == ItemKind::Fn && is_wanted(item));
        let obstacle = |item: &ItemReport| {
            let Some(function) = package.functions.get(item.item.as_str()) else {
                return Some("it, or a fn that it calls, has an error or a hole".into());
            };
            // A test keeps its streams in memory.
            let has = |ty: &Ty, test: fn(&TypeDef) -> bool| {
                let is_it = |part: &Ty| matches!(part, Ty::Struct(name, _) if test(&package.definitions.types[name]));
                package.definitions.has_part(ty, |part| is_it(part) && !part.is_stream())
            };
            match function.contract.params.iter().find(|param| has(&param.ty, TypeDef::is_guarded)) {
                Some(param) => Some(format!(
                    "`{}: {}` cannot be generated: it holds a sealed or opaque struct",
                    param.name, param.ty
                )),
                None if function
                    .contract
                    .params
                    .iter()
                    .map(|param| &param.ty)
                    .chain([&function.contract.returns])
                    .any(|ty| has(ty, TypeDef::has_spec_field)) =>
                {
                    Some("it takes or gives a `spec` field, which compiled code lacks".into())
                }
                None if may_touch_the_world || function.contract.effects.are_contained() => None,
                None => Some(format!("it has `fx {}`, so it runs only when it is named", item.effects.join(", "))),
            }
        };
        let mut fns: Vec<_> = wanted.map(|item| (item.clone(), obstacle(item))).collect();
        let invalid =
            report.items.iter().filter(|item| item.status == Status::Error).flat_map(|item| item.findings.clone());
        let outside =
            report.findings.iter().filter(|finding| finding.kind != crate::base::report::FindingKind::Policy).cloned();
        let mut findings: Vec<Finding> = outside.chain(invalid).collect();
        let entries: Vec<Name> =
            fns.iter().filter(|(_, why)| why.is_none()).map(|(item, _)| Name::new(&item.item)).collect();
        let compiled =
            if entries.is_empty() { None } else { Some(compile::for_trials(db, settings, package, entries)?) };
        let binary = match compiled {
            Some(Ok(bytes)) => Some(Binary::new(&bytes, settings.cache_dir.as_deref())?),
            Some(Err(faults)) => {
                findings.extend(faults);
                fns.iter_mut()
                    .for_each(|(_, why)| _ = why.get_or_insert_with(|| "the package does not compile".into()));
                None
            }
            None => None,
        };
        Ok(Suite { binary, fns, findings })
    }

    pub(crate) fn test(&self, db: &Database, position: usize, trials: &Trials) -> Result<Tested, Error> {
        let (item, obstacle) = &self.fns[position];
        let (name, level) = (Name::new(&item.item), item.level);
        let own_seed =
            || u32::from_str_radix(&digest::of_contract(db, &name)[..8], 16).expect("a digest is hexadecimal");
        let (seed, def) = (trials.seed.unwrap_or_else(own_seed), Def::of(db, &name));
        let (item_name, outcome, reason) = (item.item.clone(), Outcome::NotRun, obstacle.clone());
        let (cases, too_long, panicked, laws, failure) = Default::default();
        let not_run =
            Tested { item: item_name, level, outcome, reason, seed, cases, too_long, panicked, laws, failure };
        let (None, Some(binary), Some(unit), Some(program)) =
            (obstacle, &self.binary, unit(db, def), unit::program(db, def))
        else {
            return Ok(not_run);
        };
        let (solver, proving) = (
            ItemSolver::new(db, name.clone()),
            thermite_ladder::Settings { seed, ..Inputs::get(db).proving(db).clone() },
        );
        let terminates = level >= Level::L3 && item.scope == Some(Scope::EndToEnd);
        let plan = Plan { cases: trials.cases, given: trials.inputs.clone(), terminates };
        let mut run =
            Run { binary, entry: &name, timeout: trials.timeout, checkpoint: &|| solver.checkpoint(), fault: None };
        let tested = trials::test((unit, &program), &proving, &solver, &plan, &mut run);
        run.fault.map_or(Ok(()), Err)?;
        let trials::Tested { cases, too_long, panicked, laws, failure } = tested.map_err(Error::Invalid)?;
        let (outcome, reason) = match (&failure, cases + laws.iter().map(|(_, cases)| cases).sum::<u32>(), too_long) {
            (Some(_), ..) => (Outcome::Failed, None),
            (None, 0, _) if panicked > 0 => {
                (Outcome::NotRun, Some("it panics on each input, as its row allows, so nothing was checked".into()))
            }
            (None, 0, 0) => (Outcome::NotRun, Some("no input that satisfies its `req` and its types was found".into())),
            (None, 0, _) => (Outcome::NotRun, Some("a run is too long on each input that was found".into())),
            (None, ..) => (Outcome::Passed, None),
        };
        let laws = laws.into_iter().map(|(law, cases)| (law.name().into(), cases)).collect();
        Ok(Tested { outcome, reason, cases, too_long, panicked, laws, failure: failure.map(described), ..not_run })
    }
}

fn described(Counterexample { breach, message, inputs, shrinks }: Counterexample) -> Failure {
    let kind = match breach {
        trials::Breach::Contract => Breach::Contract,
        trials::Breach::Panic => Breach::Panic,
        trials::Breach::Effect => Breach::Effect,
        trials::Breach::Timeout => Breach::Timeout,
        trials::Breach::Nondeterminism => Breach::Nondeterminism,
        trials::Breach::Law => Breach::Law,
    };
    Failure { kind, message, inputs: inputs.into_iter().collect(), shrinks }
}
