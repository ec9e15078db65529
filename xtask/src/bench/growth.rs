//! How a function's queries grow with the number of branches in sequence.

use std::{fs, process::Command};

use super::{Bench, Run};
use crate::Result;

const BRANCHES: usize = 20;

fn source(branches: usize) -> String {
    let branch = |number: usize| {
        format!("  if flags[{number}] {{ total = total + {}; }} else {{ total = total + 1; }}\n", number % 7 + 2)
    };
    format!(
        "fn count(flags: &[bool]) -> u64\n  req flags.len() >= {branches}\n  ens {branches} <= result && result <= 8 * {branches}\n  \
         fx  pure\n{{\n  let mut total: u64 = 0;\n{}  total\n}}\n",
        (0..branches).map(branch).collect::<String>()
    )
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let bytes = |branches: usize| -> Result<[usize; 2]> {
        let file = bench.folder.join(format!("{branches}.th"));
        fs::write(&file, source(branches))?;
        bench.pass(&file, &["--no-battery", "--min-level", "l3"])?;
        let script = Run::of(Command::new(&bench.forge).args(["emit", "--no-cache", "--to", "smt"]).arg(file))?.output;
        let sizes: Vec<usize> = script.split_inclusive("(check-sat)").map(str::len).collect();
        Ok([sizes.iter().copied().max().unwrap_or(0), sizes.iter().sum()])
    };
    let (many, few) = (bytes(10 * BRANCHES)?, bytes(BRANCHES)?);
    for (what, (many, few)) in ["the largest query", "all queries"].into_iter().zip(many.into_iter().zip(few)) {
        println!(
            "{} branches against {BRANCHES}, {what}: {many} / {few} bytes = {:.2}",
            10 * BRANCHES,
            many as f64 / few as f64
        );
    }
    Ok(())
}
