//! The audit's plain words, which its text and its page share.

use thermite_db::{Audit, AuditedItem, Determinacy, Exposed, TrustedKind};

use super::{audit::target, count, finding::shortened};

const MAX_NAMES: usize = 12;
pub(super) const TERMS: [(&str, &str); 10] = [
    ("L3", "Proved to meet its contract on every input. That does not make it the right contract."),
    ("mutant", "The body with one small change. It is killed if the contract notices."),
    ("req", "What a caller must make true. Nothing is promised of any other input."),
    ("ens", "What is true when the fn returns. `result` is what it returns."),
    ("old", "The value that a `&mut` parameter had before the call."),
    ("final", "The value that it has after the call."),
    ("same", "What all allowed outcomes share. The rest may be anything that `ens` allows."),
    ("fx", "All that the fn may do besides computing. `pure` is nothing."),
    ("inv", "What is true of every value of a struct."),
    ("dec", "What gets smaller with each recursive call, so that it ends."),
];

fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(MAX_NAMES).map(|name| format!("`{name}`")).collect();
    let rest = Some(names.count()).filter(|rest| *rest > 0).map(|rest| format!(" and {rest} more"));
    (!shown.is_empty()).then(|| shown.join(", ") + &rest.unwrap_or_default())
}

/// Each question that a reader has first, with its answer.
pub(super) fn summary(audit: &Audit) -> Vec<(&'static str, String)> {
    let statement = &audit.statement;
    let purpose = audit
        .purpose
        .as_ref()
        .map_or("Its source does not say.".into(), |it| format!("\"{it}\" Nothing checks this comment."));
    let mut rows: Vec<&String> =
        statement.items.iter().flat_map(|item| &item.effects).filter(|it| *it != "pure").collect();
    rows.sort();
    rows.dedup();
    let gaps = statement.enforcement.not_enforced.iter().map(|gap| &gap.what);
    let touches = match names(rows) {
        None => "Nothing but its arguments.".to_owned(),
        Some(rows) => format!(
            "Its `fx` clauses allow {rows}. Not enforced in {}: {}.",
            target(statement),
            names(gaps).unwrap_or("nothing".into())
        ),
    };
    let of_kind = |kind, what: &str| {
        names(statement.trusted.iter().filter(|it| it.kind == kind).map(|it| &it.item))
            .map(|names| format!("{what} {names}."))
    };
    let crates: Vec<String> = audit.crates.iter().map(|it| format!("{} {}", it.name, it.version)).collect();
    let is_free_by_a_struct = |it: &&Exposed| {
        it.determinacy == Some(Determinacy::FreeAsDeclared)
            && statement.trusted.iter().all(|other| other.item != it.item)
    };
    let trusted = [
        of_kind(TrustedKind::Slag, "The unproved code of"),
        of_kind(TrustedKind::Boundary, "The Rust behind"),
        names(&crates).map(|names| format!("The crates {names}.")),
        of_kind(TrustedKind::Unproved, "The unfinished proofs of"),
        of_kind(TrustedKind::Loose, "The freedom declared by"),
        names(audit.exposed.iter().filter(is_free_by_a_struct).map(|it| &it.item))
            .map(|names| format!("The freedom that structs declare, in {names}.")),
    ];
    let trusted: Vec<String> = trusted.into_iter().flatten().collect();
    let signed = statement
        .trusted
        .iter()
        .filter_map(|it| Some(format!("{} signed off `{}`.", it.signed_off_by.as_ref()?, it.item)));
    let opinions =
        (!audit.reviews.is_empty()).then(|| format!("{} recorded below.", count(audit.reviews.len(), "opinion")));
    let reviewed: Vec<String> = signed.take(MAX_NAMES).chain(opinions).collect();
    let or =
        |sentences: Vec<String>, none: &str| if sentences.is_empty() { none.to_owned() } else { sentences.join(" ") };
    vec![
        ("For", purpose),
        ("Promises", promises(audit)),
        ("Touches", touches),
        ("Trusts", or(trusted, "Only the toolchain.")),
        ("Reviewed", or(reviewed, "By nobody, as far as is recorded.")),
        (
            "Look twice",
            names(audit.exposed.iter().filter(|it| !it.flags.is_empty()).map(|it| &it.item))
                .map_or("Nothing is flagged.".into(), |it| format!("At the flags below on {it}.")),
        ),
    ]
}

fn promises(audit: &Audit) -> String {
    let is_silent = |item: &&AuditedItem| item.contract_quality.as_ref().is_some_and(|it| it.nothing_to_constrain);
    let silent = names(audit.statement.items.iter().filter(is_silent).map(|item| &item.item));
    let with = |wanted: &[Determinacy]| {
        names(
            audit.exposed.iter().filter(|it| it.determinacy.is_some_and(|it| wanted.contains(&it))).map(|it| &it.item),
        )
    };
    let sentences = [
        silent.map(|it| format!("Nothing about what {it} does or prints.")),
        with(&[Determinacy::Determined]).map(|it| format!("One outcome for each input of {it}.")),
        with(&[Determinacy::Unrefuted]).map(|it| format!("One outcome, as far as a search can tell, for {it}.")),
        with(&[Determinacy::FreeAsDeclared]).map(|it| format!("One outcome, up to a declared freedom, for {it}.")),
        with(&[Determinacy::WhollyFree, Determinacy::Undetermined])
            .map(|it| format!("Only part of the outcome of {it}.")),
    ];
    let sentences: Vec<String> = sentences.into_iter().flatten().collect();
    if sentences.is_empty() { "Nothing that was proved of an exposed fn.".into() } else { sentences.join(" ") }
}

/// Its comment, its runs, and what its `req` excludes.
pub(super) fn observations(exposed: &Exposed) -> Vec<String> {
    let equations =
        |values: &[String]| shortened(&values.iter().map(|it| format!("`{it}`")).collect::<Vec<_>>().join(", "));
    let runs = exposed.runs.iter().map(|run| {
        let input = if run.input.is_empty() { "it".into() } else { equations(&run.input) };
        run.outcome
            .as_ref()
            .map_or(format!("{input} panics"), |outcome| format!("{input} gives {}", equations(outcome)))
    });
    let excluded = exposed.excluded.iter().map(|it| match &it.input {
        Some(input) => {
            format!("nothing is promised for {}, which `{}` excludes", equations(input), shortened(&it.conjunct))
        }
        None => format!("nothing is promised unless `{}`", shortened(&it.conjunct)),
    });
    let comment = exposed.comment.iter().map(|it| format!("its comment, which nothing checks: {it}"));
    let ranges = (!exposed.ranges.is_empty()).then(|| format!("of all its inputs, {}", exposed.ranges.join("; ")));
    comment.chain(runs).chain(ranges).chain(excluded).collect()
}
