//! What a package asks of its report, beyond every item being certified.

use crate::{Finding, FindingKind, ItemReport, Level, Report, Settings};

const DEFAULT_FLOOR: f64 = 0.6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Policy {
    pub(crate) min_level: Option<Level>,
    pub(crate) mutation_floor: Option<f64>,
    pub(crate) max_slag: Option<u32>,
    pub(crate) max_loose: Option<u32>,
}

impl Policy {
    /// What the caller has set wins over the manifest.
    pub(crate) fn under(self, settings: &Settings) -> Policy {
        Policy {
            min_level: settings.min_level.or(self.min_level),
            mutation_floor: settings.mutation_floor.or(self.mutation_floor),
            ..self
        }
    }

    pub(crate) fn floor(self) -> f64 {
        self.mutation_floor.unwrap_or(DEFAULT_FLOOR)
    }

    pub(crate) fn enforce(self, report: &mut Report) {
        let breaches = [
            self.min_level.and_then(|least| below_level(report, least)),
            self.max_slag.and_then(|most| too_many(report, "slag", most, |item| item.slag)),
            self.max_loose.and_then(|most| too_many(report, "loose", most, |item| item.loose)),
        ];
        report.findings.extend(breaches.into_iter().flatten());
        report.passed &= report.findings.is_empty();
    }
}

fn below_level(report: &Report, least: Level) -> Option<Finding> {
    let mut below = report.items.iter().filter(|item| item.level < least);
    let first = below.next()?;
    let others = match below.count() {
        0 => String::new(),
        1 => ", and so is 1 other item".into(),
        count => format!(", and so are {count} other items"),
    };
    let message = format!("`{}` is below the least level asked for, {least}{others}", first.item);
    Some(Finding::new(FindingKind::Policy, message))
}

fn too_many(report: &Report, attribute: &str, most: u32, has_it: fn(&ItemReport) -> bool) -> Option<Finding> {
    const MAX_NAMED: usize = 5;
    let names: Vec<&str> = report.items.iter().filter(|item| has_it(item)).map(|item| item.item.as_str()).collect();
    let (count, more) = (names.len(), if names.len() > MAX_NAMED { ", ..." } else { "" });
    (count > most as usize).then(|| {
        let named = names[..count.min(MAX_NAMED)].join("`, `");
        let message = format!("`max-{attribute}` is {most}, but `#[{attribute}]` is on {count}: `{named}`{more}");
        Finding::new(FindingKind::Policy, message)
    })
}
