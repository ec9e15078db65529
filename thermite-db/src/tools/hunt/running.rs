//! The lanes in rounds, each with its share of the time that is left, and each round with more effort.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use salsa::{Database as _, Setter};

use super::{Hunt, Lane, LaneKind, LaneState, lanes};
use crate::{
    base::{
        error::Error,
        report::{ItemReport, Report, Status},
        settings::Settings,
        workers,
    },
    driver,
    queries::{
        db::{Database, Db, Inputs},
        lean::Aim,
    },
    store::solver::lock,
    tools::{
        machines::{self, Limits, Verdict},
        trials::{Outcome, Suite, Trials},
    },
};

const FIRST_CASES: u32 = 64;
const MOST_CASES: u32 = 4_096;
const FIRST_STATES: u64 = 20_000;
const SEEDS: u32 = 10;

struct Hunter<'a> {
    /// A copy of the package, whose work is ended at `deadline`.
    db: Database,
    settings: &'a Settings,
    deadline: Arc<Mutex<Instant>>,
    report: Report,
    suite: Option<Suite>,
}

/// With no time, it only plans. The time starts after the check.
pub(crate) fn hunt(db: &Database, settings: &Settings, time: Option<Duration>) -> Result<Hunt, Error> {
    let report = driver::check(db, settings, &[], &mut |_| {})?;
    let mut lanes = lanes::plan(&report, &machines::names(db, &[])?);
    let Some(end) = time.map(|time| Instant::now() + time.min(Duration::from_secs(u32::MAX.into()))) else {
        return Ok(Hunt { lanes });
    };
    let is_tested =
        |item: &ItemReport| lanes.iter().any(|lane| lane.kind == LaneKind::Tests && lane.target == item.item);
    let suite = report
        .items
        .iter()
        .any(is_tested)
        .then(|| Suite::build(db, settings, &report, &is_tested, false))
        .transpose()?;
    let deadline = Arc::new(Mutex::new(end));
    let watched = deadline.clone();
    let copy = db.copy(crate::queries::solver::services_until(db, move || Instant::now() > *lock(&watched)));
    let mut hunter = Hunter { db: copy, settings, deadline, report, suite };
    let mut rounds = vec![0; lanes.len()];
    let is_open = |lane: &Lane| matches!(lane.state, LaneState::Planned | LaneState::OutOfTime);
    while lanes.iter().any(is_open) && Instant::now() < end {
        for position in 0..lanes.len() {
            let (now, weights) =
                (Instant::now(), lanes.iter().filter(|it| is_open(it)).map(|it| it.weight).sum::<u32>());
            let lane = &mut lanes[position];
            if !is_open(lane) || now >= end {
                continue;
            }
            // Most rounds end early, so each may take twice its share.
            let share = (end - now).mul_f64((2.0 * f64::from(lane.weight) / f64::from(weights)).min(1.0));
            (*lock(&hunter.deadline), lane.state) = (now + share, LaneState::OutOfTime);
            match workers::run(|| hunter.round(lane, rounds[position])) {
                Ok(()) => rounds[position] += 1,
                Err(Error::Cancelled) => db.unwind_if_revision_cancelled(),
                Err(error) => return Err(error),
            }
        }
    }
    Ok(Hunt { lanes })
}

impl Hunter<'_> {
    fn round(&mut self, lane: &mut Lane, round: u32) -> Result<(), Error> {
        let ended = match lane.kind {
            LaneKind::Tests => self.test(lane, round),
            LaneKind::Exploration => self.explore(lane, round),
            LaneKind::Mutation => self.mutate(lane),
            LaneKind::Stability => self.reseed(lane, round),
        };
        (lane.state, lane.note) = ended?.unwrap_or((lane.state, None));
        Ok(())
    }

    fn test(&self, lane: &mut Lane, round: u32) -> Ending {
        let suite = self.suite.as_ref().expect("a lane of tests has a suite");
        let position = suite.fns.iter().position(|(item, _)| item.item == lane.target).expect("it is in the suite");
        let cases = (FIRST_CASES << round.min(16)).min(MOST_CASES);
        let tested = suite.test(
            &self.db,
            position,
            &Trials { cases, seed: (round > 0).then_some(round), ..Trials::default() },
        )?;
        lane.effort += u64::from(tested.cases);
        let fault = suite.findings.first().map(|finding| format!(": {}", finding.message)).unwrap_or_default();
        Ok(match (tested.outcome, &tested.failure) {
            (_, Some(failure)) => {
                let note = failure.message.lines().next().map(String::from);
                lane.test = Some(tested);
                Some((LaneState::Found, note))
            }
            (Outcome::NotRun, _) => Some((LaneState::NotRun, tested.reason.map(|reason| reason + &fault))),
            _ => (tested.cases + tested.too_long + tested.panicked < cases)
                .then(|| (LaneState::Done, Some("no more inputs were found".into()))),
        })
    }

    fn explore(&self, lane: &mut Lane, round: u32) -> Ending {
        let states = FIRST_STATES << (2 * round).min(30);
        let limits = Limits { states, transitions: u64::MAX, ..Limits::default() };
        let exploration = machines::explore(&self.db, self.settings, &lane.target, &limits)?;
        let (state, note) = (exploration.verdict, Some(exploration.reason.clone()));
        lane.effort = exploration.states;
        Ok(match state {
            Verdict::NotExhaustive if exploration.states >= states => None,
            Verdict::NotExhaustive | Verdict::Certified => Some((LaneState::Done, note)),
            Verdict::Refused => Some((LaneState::NotRun, note)),
            Verdict::Violated => {
                lane.exploration = Some(exploration);
                Some((LaneState::Found, note))
            }
        })
    }

    fn mutate(&self, lane: &mut Lane) -> Ending {
        let report = driver::check(
            &self.under(true, |proving| proving.tries_all_mutants = true),
            self.settings,
            &[&lane.target],
            &mut |_| {},
        )?;
        let item = report.item(&lane.target).expect("it was checked");
        let score =
            item.contract_quality.as_ref().and_then(|quality| quality.mutants_killed.clone()).unwrap_or_default();
        lane.effort = lanes::mutants(item);
        Ok(Some(match item.status {
            Status::Certified | Status::Degraded => (LaneState::Done, Some(format!("{score} killed"))),
            _ => (LaneState::Found, Some(format!("{score} killed, which is below the floor"))),
        }))
    }

    fn reseed(&self, lane: &mut Lane, round: u32) -> Ending {
        let db = self.under(false, |proving| proving.seed = proving.seed.wrapping_add(round + 1));
        let (report, seed) = (driver::check(&db, self.settings, &[], &mut |_| {})?, Inputs::get(&db).proving(&db).seed);
        lane.effort += 1;
        let is_proved = |item: &ItemReport| item.level >= crate::base::report::Level::L3;
        let lost = self.report.items.iter().zip(&report.items).filter(|(was, is)| is_proved(was) && !is_proved(is));
        let lost: Vec<&str> = lost.map(|(item, _)| &*item.item).collect();
        Ok(match lost[..] {
            [] => (round + 1 == SEEDS).then_some((LaneState::Done, None)),
            _ => Some((
                LaneState::Found,
                Some(format!("with `seed = {seed}` in forge.lock, `{}` is not proved", lost.join("`, `"))),
            )),
        })
    }

    fn under(&self, battery: bool, change: impl FnOnce(&mut thermite_ladder::Settings)) -> Database {
        let mut db = self.db.copy(self.db.services().clone());
        let (inputs, mut proving) = (Inputs::get(&db), Inputs::get(&db).proving(&db).clone());
        change(&mut proving);
        inputs.set_proving(&mut db).to(proving);
        inputs.set_battery(&mut db).to(battery);
        inputs.set_aim(&mut db).to(Aim::Nothing);
        db
    }
}

/// The state and the note of a lane that is over.
type Ending = Result<Option<(LaneState, Option<String>)>, Error>;
