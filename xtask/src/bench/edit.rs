//! One body edit and then `forge check` in a new process, among 10,000 functions and among 10.

use std::{cell::Cell, fs};

use super::{Bench, medians, programs, report};
use crate::Result;

const FUNCTIONS: usize = 10_000;
const EDITS: usize = 21;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let cache = bench.folder.join("cache");
    let cache = cache.to_str().ok_or("the target folder's name is not UTF-8")?;
    let shapes = [("small", 10, 10), ("files", FUNCTIONS, 100), ("file", FUNCTIONS, FUNCTIONS)];
    let flags = ["--no-battery", "--cache-dir", cache];
    for (name, count, to_a_file) in shapes {
        programs::write_package(&bench.folder.join(name), &programs::functions(0..count), to_a_file)?;
        bench.pass(&bench.folder.join(name), &flags)?;
    }
    // No two edits give the same query. Each adds a line, which moves all that follows.
    let divisor = Cell::new(10);
    let [small, files, file] = shapes.map(|(name, ..)| {
        let (package, divisor) = (bench.folder.join(name), &divisor);
        move || {
            let path = package.join(programs::file_name(0));
            let text = fs::read_to_string(&path)?;
            let (before, rest) = text.split_once("let mid").ok_or("the first function is a search")?;
            let (_, after) = rest.split_once(';').ok_or("a statement ends")?;
            fs::write(
                &path,
                format!("{before}let mid = lo + (hi - lo) / {};\n{after}", divisor.replace(divisor.get() + 1)),
            )?;
            let run = bench.pass(&package, &flags)?;
            if run.report()?.stats.solver_queries == 0 { Err("the edit was not proved".into()) } else { Ok(run.time) }
        }
    });
    let [small, files, file] = medians(EDITS, [&small, &files, &file])?;
    report("an edit among 10,000 functions in 100 files, against 10", [files, small]);
    report("an edit among 10,000 functions in one file, against 10", [file, small]);
    Ok(())
}
