//! What the package's exposed fns are seen to do. A contract can pass every check and still not be the one that was meant.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use thermite_ladder::{
    analyses::examples::{Bindings, examples},
    ir::{
        Effect, Effects, Name,
        streams::{self, Role},
    },
};

use crate::{
    base::report::{Determinacy, ItemKind, ItemReport, Level, Report, spelled},
    build::compile::Target,
    findings::helpers,
    queries::{
        db::{Db, Def, Inputs},
        parts, unit,
    },
};

const MAX_COMMENT_LINES: usize = 8;

/// A fn that is no helper, as a reader meets it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Exposed {
    /// Its name.
    pub item: String,
    /// The comment above it, which nothing checks.
    pub comment: Option<String>,
    /// Whether its contract allows one outcome for each input.
    pub determinacy: Option<Determinacy>,
    /// Real runs. There are none if it reaches a boundary fn or the outside world.
    pub runs: Vec<Example>,
    /// Each conjunct of its `req`, and of its parameters' `inv`.
    pub excluded: Vec<Exclusion>,
    /// If it takes one byte and answers with a `bool` or a variant: what it gives for every input, in ranges.
    #[serde(default)]
    pub ranges: Vec<String>,
    /// What a reader should look at twice, in sentences.
    pub flags: Vec<String>,
}

/// A run of a fn, as equations such as `x = 1`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Example {
    /// The arguments.
    pub input: Vec<String>,
    /// The result and each `final` value; absent if it panics.
    pub outcome: Option<Vec<String>>,
}

/// An input of which nothing is promised.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Exclusion {
    /// A conjunct of `req`.
    pub conjunct: String,
    /// An input that it is the first to exclude, if one was found.
    pub input: Option<Vec<String>>,
}

spelled! {
    /// How much of what a binary writes, and of its exit code, follows from its entry's contract.
    Output {
        /// All of it.
        Specified = "specified",
        /// The contract may leave some freedom, is not proved, or the row lets the program write elsewhere too.
        PartlySpecified = "partly_specified",
        /// None of it.
        Unspecified = "unspecified",
    }
}

pub(super) fn output(db: &dyn Db, report: &Report, target: &Target) -> Option<Output> {
    let Target::Binary { entry: Some(entry) } = target else { return None };
    let (item, contract) = (report.item(entry)?, parts::contract(db, Def::of(db, &Name::new(entry))));
    let Some(contract) = contract.map(|it| &it.value).filter(|_| item.level > Level::L0) else {
        return Some(Output::Unspecified);
    };
    let is_spoken_of = match streams::roles(contract) {
        Some(roles) => {
            !contract.returns.is_unit()
                || roles.is_ok_and(|it| it.contains(&Role::Output) || it.contains(&Role::Errors))
        }
        None => contract.has_an_outcome(),
    };
    let writes_elsewhere = match &contract.effects {
        Effects::All => true,
        Effects::Row(row) => row.iter().any(|it| matches!(it, Effect::Write(_) | Effect::Net(_) | Effect::Platform(_))),
    };
    let determinacy = item.contract_quality.as_ref().and_then(|quality| quality.determinacy);
    let is_fixed = determinacy == Some(Determinacy::Determined);
    Some(match (is_spoken_of, is_fixed && !writes_elsewhere && item.level >= Level::L3) {
        (false, _) => Output::Unspecified,
        (true, false) => Output::PartlySpecified,
        (true, true) => Output::Specified,
    })
}

/// The comment that opens `main.th` or `lib.th`, or else the first file.
pub(super) fn purpose(db: &dyn Db) -> Option<String> {
    let files = Inputs::get(db).files(db);
    let is_main = |path: &str| matches!(path.rsplit('/').next(), Some("main.th" | "lib.th"));
    let file = files.iter().find(|file| is_main(file.path(db))).or(files.first())?;
    let mut lines = file.text(db).trim_start_matches('\u{feff}').lines();
    let comment: Vec<&str> = lines.clone().map_while(|line| line.strip_prefix("//")).collect();
    // With no gap after it, it speaks of the first item.
    lines.nth(comment.len()).filter(|line| line.trim().is_empty()).and_then(|_| joined(&comment))
}

fn joined(comment: &[&str]) -> Option<String> {
    let lines = comment.iter().take(MAX_COMMENT_LINES).map(|line| line.trim_start_matches('/'));
    let words: Vec<&str> = lines.flat_map(str::split_whitespace).collect();
    (!words.is_empty()).then(|| words.join(" "))
}

pub(super) fn exposed(db: &dyn Db, report: &Report) -> Vec<Exposed> {
    let files = Inputs::get(db).files(db).iter();
    let lines: FxHashMap<&str, Vec<&str>> = files.map(|it| (&it.path(db)[..], it.text(db).lines().collect())).collect();
    let comment = |item: &ItemReport| {
        let above = lines.get(&item.file[..])?.get(..(item.line as usize).checked_sub(1)?)?.iter().rev();
        let above =
            above.map(|line| line.trim_start_matches('\u{feff}').trim()).skip_while(|line| line.starts_with("#["));
        let mut comment: Vec<&str> = above.map_while(|line| line.strip_prefix("//")).collect();
        comment.reverse();
        joined(&comment)
    };
    report
        .items
        .iter()
        .filter(|item| item.kind == ItemKind::Fn && crate::queries::packages::is_own(&item.item))
        .filter_map(|item| of_fn(db, item, comment(item)))
        .collect()
}

fn of_fn(db: &dyn Db, item: &ItemReport, comment: Option<String>) -> Option<Exposed> {
    let name = Name::new(&item.item);
    let def = Some(Def::of(db, &name)).filter(|def| !helpers::is_helper(db, *def))?;
    let (unit, contract) = (unit::unit(db, def)?, &parts::contract(db, def)?.value);
    let has_an_outcome = contract.has_an_outcome();
    let program = has_an_outcome.then(|| unit::closed_program(db, &name).ok()).flatten();
    let seen = examples(unit, program.as_ref(), Inputs::get(db).proving(db).seed.into());
    let determinacy = item.contract_quality.as_ref().and_then(|quality| quality.determinacy);

    let mut flags = Vec::new();
    let mut flag = |is_so: bool, sentence: &str| flags.extend(is_so.then(|| sentence.to_owned()));
    flag(!has_an_outcome, "Nothing is promised of what it does or prints, but that it keeps to its `fx` row.");
    flag(
        determinacy == Some(Determinacy::WhollyFree),
        "Its contract allows many outcomes, and no `same` speaks of them.",
    );
    flag(contract.effects.has(&Effect::Panic), "It may panic, and its contract does not say when.");
    flag(contract.effects.has(&Effect::Diverge), "It may never return, and its contract does not say when.");
    flags.extend(
        seen.constant_over.map(|runs| format!("It gave the same answer on all {runs} inputs that were tried.")),
    );
    flags.extend(
        seen.shares_nothing.then(|| "Its `same` had one value in every run, so it may rule out nothing.".into()),
    );
    flags.extend(
        seen.free_structs.iter().map(|name| format!("Only what the `same` of `{name}` names is promised of one.")),
    );
    let listed = |values: Bindings| {
        values.iter().map(|(name, value)| format!("`{name} = {value}`")).collect::<Vec<_>>().join(", ")
    };
    flags.extend(seen.also_allowed.map(|it| it.map(listed)).map(|[input, real, other]| {
        let given = if input.is_empty() { "It".to_owned() } else { format!("For {input} it") };
        format!("{given} gives {real}, but its contract also allows {other}.")
    }));
    flags.extend(seen.ignored.iter().map(|part| format!("Changing {part} changed its outcome in no run.")));
    flags.extend(
        seen.untaken
            .iter()
            .map(|(condition, value)| format!("No run shows what it does when `{condition}` is {value}.")),
    );
    flags.extend(seen.confined.iter().map(|(what, count)| {
        format!("Its `req` admits only {count} value{} of `{what}`.", if *count == 1 { "" } else { "s" })
    }));
    flags.extend(
        seen.repeating
            .map(|spec| format!("`{spec}` repeats the code of the body, so a bug would be in both. Check the runs.")),
    );

    let equations = |values: Bindings| values.into_iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let run = |(input, outcome): (_, Option<_>)| Example { input: equations(input), outcome: outcome.map(equations) };
    let exclusion = |(conjunct, input): (_, Option<_>)| Exclusion { conjunct, input: input.map(equations) };
    let (runs, excluded) =
        (seen.runs.into_iter().map(run).collect(), seen.excluded.into_iter().map(exclusion).collect());
    let ranges = seen.ranges.into_iter().map(|(inputs, answer)| format!("{inputs} gives `{answer}`")).collect();
    Some(Exposed { item: item.item.clone(), comment, determinacy, runs, excluded, ranges, flags })
}
