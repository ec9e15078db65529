//! A goal as a prompt that stands alone, and the verdicts that a move has changed.

use std::collections::BTreeMap;

use thermite_db::{
    Claim, FindingKind, Goal, Hole, HolePosition, Obligation, ObligationState, Shift, Status, Variable, ide::ProofState,
};

use super::{
    BAD, DOUBTFUL, GOOD, brief, count, finding, left_out,
    report::{headline, is_of_std},
    some_of,
    terminal::harmless,
};

/// Of each list; the JSON has them all.
const MAX_LISTED: usize = 100;
/// In characters: one finding in full, and a few more on a line each.
const AFTER_A_MOVE: [usize; 2] = [1, 1_000];

fn head(Goal { verdict, hash, .. }: &Goal) -> String {
    let score = verdict.contract_quality.as_ref().and_then(|it| it.mutants_killed.as_ref());
    let score = score.map(|killed| format!("; {killed} mutants killed")).unwrap_or_default();
    format!("{}{score}\n{}:{}, hash {hash}\n", headline(verdict), harmless(&verdict.file), verdict.line)
}

/// Of a goal, only the verdict and the first thing to do.
pub fn next_step(goal: &Goal) -> String {
    let mut verdict = goal.verdict.clone();
    verdict.findings.retain(|it| it.kind != FindingKind::Hole);
    let (findings, _) = brief::findings(&brief::causes(&verdict.findings, &[]), AFTER_A_MOVE);
    let later = goal.holes.get(1..).filter(|later| !later.is_empty());
    let later = later.map(|holes| format!("other holes: {}\n", some_of(holes.iter().map(|it| it.address.as_str()))));
    let first = goal.holes.first().map(hole).unwrap_or_default();
    format!("{}{}{first}{}", head(goal), findings.strip_suffix('\n').unwrap_or_default(), later.unwrap_or_default())
}

/// What is known and wanted at a place, and the obligations on its line.
pub fn proof_state(state: &ProofState, here: &[Obligation]) -> String {
    let given = if state.given.is_empty() {
        "given: nothing\n".into()
    } else {
        section("given", state.given.iter().map(claim))
    };
    let parts =
        [given, section("on this line", here.iter().map(obligation)), section("want", state.want.iter().map(claim))];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
}

pub fn goal(goal: &Goal) -> String {
    let (verdict, head) = (&goal.verdict, head(goal));
    let findings = verdict.findings.iter().filter(|it| it.kind != FindingKind::Hole || goal.holes.is_empty());
    let findings = findings.take(MAX_LISTED).map(|it| finding(it).trim_end().to_owned() + "\n");
    let mut parts = vec![head, numbered(&goal.source, verdict.line)];
    parts.extend(findings.chain(goal.holes.iter().take(MAX_LISTED).map(hole)));
    parts.push(section("obligations", goal.obligations.iter().map(obligation)));
    parts.push(section("proved by induction, for any arguments", goal.facts.iter().map(|it| lines(it))));
    parts.push(section("it mentions", goal.context.iter().map(|it| lines(&it.source))));
    if verdict.status != Status::Certified {
        parts.push(format!("addresses: {}\n", harmless(&goal.addresses.join(" "))));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn lines(text: &str) -> String {
    text.lines().map(harmless).collect::<Vec<_>>().join("\n")
}

fn numbered(source: &str, first: u32) -> String {
    let width = (first as usize + source.lines().count()).to_string().len();
    let line =
        |(line, number): (&str, u32)| format!("{number:>width$} | {}", harmless(line)).trim_end().to_owned() + "\n";
    source.lines().zip(first..).map(line).collect()
}

/// Nothing, if there is no entry.
fn section(title: &str, mut entries: impl Iterator<Item = String>) -> String {
    let shown: String = entries.by_ref().take(MAX_LISTED).map(|entry| indented(&entry)).collect();
    if shown.is_empty() { shown } else { format!("{title}:\n{shown}{}", left_out(entries.count(), "line")) }
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect()
}

pub fn hole(hole: &Hole) -> String {
    let what = match (hole.position, hole.ty.as_deref().map(harmless)) {
        (HolePosition::Statements, None) => "statements".to_owned(),
        (HolePosition::Statements, Some(ty)) if ty == "()" => "statements".to_owned(),
        (HolePosition::Statements, Some(ty)) => format!("statements that end in a value of type {ty}"),
        (HolePosition::Spec, ty) => format!("a spec{}", ty.map(|ty| format!(" of type {ty}")).unwrap_or_default()),
        (_, ty) => format!("an expression{}", ty.map(|ty| format!(" of type {ty}")).unwrap_or_default()),
    };
    let variables: Vec<String> = hole.variables.iter().map(variable).collect();
    let scope = if variables.is_empty() { String::new() } else { format!("in scope: {}\n", variables.join(", ")) };
    let body = scope + &section("given", hole.given.iter().map(claim)) + &section("want", hole.want.iter().map(claim));
    format!("{DOUBTFUL}hole{DOUBTFUL:#} {} (line {}): {what}\n{}", harmless(&hole.address), hole.line, indented(&body))
}

fn variable(Variable { name, ty, mutable, spec_only, .. }: &Variable) -> String {
    let prefix = [(*spec_only, "spec "), (*mutable, "mut ")].iter().find(|(is, _)| *is).map_or("", |(_, word)| word);
    harmless(&format!("{prefix}{name}{}", ty.as_ref().map(|ty| format!(": {ty}")).unwrap_or_default()))
}

fn claim(Claim { text, origin, .. }: &Claim) -> String {
    format!("{}    // {}", lines(text), harmless(origin))
}

fn obligation(Obligation { kind, line, text, state, .. }: &Obligation) -> String {
    let style = match state {
        ObligationState::Proved => GOOD,
        ObligationState::Failed => BAD,
        _ => DOUBTFUL,
    };
    format!("{style}{state:<9}{style:#} line {line}, {kind}: {}", harmless(text))
}

/// Each with what it was, and with its findings if it is no longer certified.
pub fn shifts(shifts: &[Shift]) -> String {
    let shift = |Shift { previous_status, previous_level, previous_scope, verdict, .. }: &Shift| {
        let before = match (previous_status, previous_level, previous_scope) {
            (Some(status), Some(level), Some(scope)) => format!("was {status} {level}, {scope}"),
            (Some(status), ..) => format!("was {status}"),
            _ => "new".into(),
        };
        let findings = verdict.findings.iter().filter(|_| verdict.status != Status::Certified).take(3).map(finding);
        format!("{} ({before})\n{}", headline(verdict), findings.collect::<String>())
    };
    section("other verdicts that changed", shifts.iter().map(shift))
}

/// The same, counted by what each has become, with the first finding of those that fail in themselves.
pub fn changed_verdicts(shifts: &[Shift]) -> String {
    let mut groups = BTreeMap::<_, Vec<&str>>::new();
    for Shift { verdict, .. } in shifts.iter().filter(|it| !is_of_std(&it.verdict)) {
        groups.entry((verdict.status, verdict.level, verdict.scope)).or_default().push(&verdict.item);
    }
    let line = |((status, level, scope), items): ((Status, _, Option<_>), Vec<&str>)| {
        let detail = scope.map(|scope| format!(" {level}, {scope}")).unwrap_or_default();
        format!("{} now {status}{detail}: {}\n", count(items.len(), "other item"), some_of(items))
    };
    let faulty =
        shifts.iter().map(|it| &it.verdict).filter(|it| !matches!(it.status, Status::Certified | Status::Blocked));
    let first = faulty.flat_map(|it| &it.findings).find(|it| it.kind != FindingKind::Hole);
    groups.into_iter().map(line).chain(first.map(|it| finding(it).trim_end().to_owned() + "\n")).collect()
}
