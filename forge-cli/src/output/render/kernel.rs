//! What Lean made of the items.

use std::collections::BTreeSet;

use thermite_db::{ItemReport, Kernel, KernelObligation, Route, Trustee};

use super::{left_out, terminal::harmless};

/// The routes of an item at L4, and what they trust besides Lean's kernel and the translation.
pub(super) fn profile(kernel: &Kernel) -> Option<String> {
    let has_a_theorem = kernel.obligations.iter().any(|it| it.route > Some(Route::Trivial));
    let routes =
        kernel.obligations.iter().filter_map(|it| it.route).filter(|route| *route != Route::Trivial || !has_a_theorem);
    let trusted = kernel.obligations.iter().flat_map(|it| &it.trusts).filter(|it| **it > Trustee::LeanKernel);
    let routes: Vec<&str> = BTreeSet::from_iter(routes).into_iter().map(Route::name).collect();
    let trusted: Vec<&str> = BTreeSet::from_iter(trusted).into_iter().map(|trustee| trustee.name()).collect();
    let trust = if trusted.is_empty() { String::new() } else { format!(" (trusts {})", trusted.join(" and ")) };
    (kernel.needs.is_none() && !routes.is_empty()).then(|| format!("by {}{trust}", routes.join(" + ")))
}

/// What L4 would need. What several items need alike, which is Lean itself, is said once.
pub(super) fn notes(items: &[ItemReport], most: usize) -> String {
    let mut notes = Vec::new();
    for (item, kernel) in items.iter().filter_map(|item| Some((item, item.kernel.as_ref()?))) {
        let Some(needs) = &kernel.needs else { continue };
        let mut open = kernel.obligations.iter().filter(|obligation| obligation.why_not.is_some());
        let whose = if kernel.lean.is_some() { format!(" of `{}`", item.item) } else { String::new() };
        let note = format!("note: L4{whose} needs {needs}");
        let reasons: String =
            open.by_ref().take(3).map(|obligation| format!("  {}\n", harmless(&reason(obligation)))).collect();
        let note = format!("{}\n{reasons}{}", harmless(&note), if open.next().is_some() { "  ...\n" } else { "" });
        if notes.last() != Some(&note) {
            notes.push(note);
        }
    }
    let rest = left_out(notes.len().saturating_sub(most), "note");
    notes.truncate(most);
    if notes.is_empty() { rest } else { format!("{}{rest}\n", notes.concat()) }
}

fn reason(obligation: &KernelObligation) -> String {
    let KernelObligation { kind, address, line, why_not, real_witness, .. } = obligation;
    let point: Vec<String> = real_witness.iter().flatten().map(|(name, value)| format!("{name} = {value}")).collect();
    let point = if point.is_empty() { String::new() } else { format!("; real_witness: {}", point.join(", ")) };
    format!("{address}, {kind} at line {line}: {}{point}", why_not.as_deref().unwrap_or_default())
}
