//! A failing function with its witness, against its correct twin with the battery.

use std::fs;

use thermite_db::Origin;

use super::{
    Bench, medians,
    programs::{self, Language},
    report,
};
use crate::Result;

const RUNS: usize = 7;
/// The function's number, and what is replaced in it by what.
const FAULTS: [(usize, &str, &str); 8] = [
    (0, "mid + 1", "mid + 2"),
    (0, "hi = mid;", "hi = mid - 1;"),
    (0, "while lo < hi", "while lo + 1 < hi"),
    (0, "inv forall_from(a, hi, |x| x > key)", ""),
    (1, "i = i + 1", "i = i + 2"),
    (1, "while i <", "while i <="),
    (1, "inv s == ", "inv s >= "),
    (4, "req x <= 1_000_000", "req true"),
];

pub(super) fn run(bench: &Bench) -> Result<()> {
    let functions = programs::functions(0..5);
    for (number, (id, old, new)) in FAULTS.into_iter().enumerate() {
        let text = Language::Thermite.texts(&functions[id..=id]);
        let text = if text.contains("prefix") { Language::Thermite.head().to_owned() + &text } else { text };
        let [wrong, right] = ["wrong", "right"].map(|name| bench.folder.join(format!("{name}{number}.th")));
        fs::write(&wrong, text.replace(old, new))?;
        fs::write(&right, &text)?;
        let fail = || {
            let run = bench.check(&wrong, &[])?;
            let mut witnesses =
                run.report()?.items.into_iter().flat_map(|item| item.findings).flat_map(|it| it.witness);
            let has_witness = witnesses.any(|witness| witness.origin != Origin::None);
            if has_witness { Ok(run.time) } else { Err(format!("{} has no witness", wrong.display()).into()) }
        };
        report(
            &format!("`{new}` for `{old}`, against the twin"),
            medians(RUNS, [&fail, &|| Ok(bench.pass(&right, &[])?.time)])?,
        );
    }
    Ok(())
}
