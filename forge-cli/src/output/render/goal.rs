//! A goal as a prompt that stands alone, and the verdicts that a move has changed.

use thermite_db::{Claim, FindingKind, Goal, Hole, HolePosition, Obligation, ObligationState, Shift, Status, Variable};

use super::{BAD, DOUBTFUL, GOOD, finding, left_out, report::headline, terminal::harmless};

/// Of each list; the JSON has them all.
const MAX_LISTED: usize = 100;

pub fn goal(goal: &Goal) -> String {
    let verdict = &goal.verdict;
    let score = verdict.contract_quality.as_ref().and_then(|it| it.mutants_killed.as_ref());
    let score = score.map(|killed| format!("; {killed} mutants killed"));
    let head = format!(
        "{}{}\n{}:{}, hash {}\n",
        headline(verdict),
        score.unwrap_or_default(),
        harmless(&verdict.file),
        verdict.line,
        goal.hash
    );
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
