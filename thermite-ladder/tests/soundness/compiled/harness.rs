//! Compiles a package twice, as if all of it were proved and as if none were, and runs both against the interpreter.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use thermite_db::testing::harness;
use thermite_ladder::{
    Value,
    testing::{Prediction, predict},
};

use crate::{
    bench::{Bench, Item},
    with_deep_stack,
};

/// A line in is a name and its arguments, with tabs between; a line out is what was printed, or `!` and why not.
const DRIVER: &str = r#"
#[allow(hidden_glob_reexports)]
fn main() {
    use std::io::Write;
    std::panic::set_hook(Box::new(|_| {}));
    let mut stdout = std::io::BufWriter::new(std::io::stdout());
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let (name, args) = line.split_once('\t').unwrap();
        let args: Vec<Vec<u8>> = args.split_terminator('\t').map(Vec::from).collect();
        let answer = match std::panic::catch_unwind(|| thermite::call(name)(&args)) {
            Ok(outcome) => outcome.unwrap_or_else(|usage| usage),
            Err(panic) => format!("!{}", panic.downcast_ref::<String>().map_or("", |it| it)),
        };
        writeln!(stdout, "{}", answer.replace('\n', "\t")).unwrap();
    }
}
"#;

#[derive(Debug, Default)]
pub struct Tally {
    pub fns: usize,
    pub returned: usize,
    pub stopped: usize,
}

fn rustc(folder: &Path, flags: &[&str]) -> Result<(), String> {
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "-Dwarnings", "src/lib.rs"]).args(flags).env("RUST_MIN_STACK", "536870912");
    let output = rustc.current_dir(folder).output().unwrap();
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).chars().take(5_000).collect())
    }
}

fn write(folder: &Path, path: &str, text: &str) {
    let path = folder.join("src").join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// The run-time library, compiled once for all packages.
fn runtime(files: &[(String, String)]) -> &'static Path {
    static LIBRARY: OnceLock<PathBuf> = OnceLock::new();
    LIBRARY.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("runtime");
        files
            .iter()
            .filter(|(path, _)| path.starts_with("thermite/rt"))
            .for_each(|(path, text)| write(&folder, path, text));
        write(&folder, "lib.rs", "extern crate alloc; mod thermite { pub mod rt; } pub use thermite::rt::*;");
        rustc(
            &folder,
            &["--crate-type=lib", "--crate-name=runtime", "-Awarnings", "-Copt-level=1", "-Coverflow-checks"],
        )
        .unwrap();
        folder.join("libruntime.rlib")
    })
}

/// The cases are each a fn's name and its prediction.
fn run(files: &[(String, String)], shims: &[(&str, &str)], cases: &[(&str, &Prediction)]) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    shims.iter().for_each(|(path, text)| write(folder, path, text));
    for (path, text) in files {
        match path.as_str() {
            "lib.rs" => write(folder, path, &format!("{text}{DRIVER}")),
            "thermite/rt.rs" => write(folder, path, "pub use runtime::*;"),
            _ => write(folder, path, text),
        }
    }
    // A shared standard library and one codegen unit make these many small builds cheaper.
    let runtime = format!("runtime={}", runtime(files).display());
    rustc(folder, &["--extern", &runtime, "-Cprefer-dynamic", "-Crpath", "-Ccodegen-units=1", "-o", "driver"])?;
    let line = |(name, case): &(&str, &Prediction)| {
        format!("{name}\t{}\n", case.args.iter().map(|it| format!("{it}\t")).collect::<String>())
    };
    fs::write(folder.join("cases"), cases.iter().map(line).collect::<String>()).unwrap();
    let output =
        Command::new(folder.join("driver")).stdin(fs::File::open(folder.join("cases")).unwrap()).output().unwrap();
    let mut answers = str::from_utf8(&output.stdout).unwrap().lines();
    for (name, Prediction { args, output }) in cases {
        let answer = answers.next().ok_or("the driver has died")?.replace('\t', "\n");
        let is_a_check =
            ["!contract violated: ", "!panic in ", "!index out of bounds"].iter().any(|it| answer.starts_with(it));
        if output.as_ref().map_or(!is_a_check, |output| *output != answer) {
            return Err(format!("{name}({}) gives {answer:?} compiled, and {output:?} interpreted", args.join(", ")));
        }
    }
    Ok(())
}

/// `shims` are the Rust files that the package was loaded with.
pub fn compare(
    bench: &Bench,
    shims: &[(&str, &str)],
    inputs: impl Fn(&str, &Item) -> Vec<Vec<Value>>,
) -> Result<Tally, String> {
    let build = |checks| harness(&bench.host.snapshot(), checks).map_err(|error| error.to_string());
    let ((unchecked, names), (checked, _)) = (build(false)?, build(true)?);
    let predictions = |name: &String| {
        let item = bench.item(name)?;
        let (definitions, contract) = (&item.unit.definitions, item.unit.subject.contract()?);
        // Compiled code has no text for a `spec` field, so these are only compiled.
        let is_erased = contract.locals.iter().any(|local| definitions.holds_spec_field(&local.ty));
        Some(predict(&item.unit, &item.program, &if is_erased { Vec::new() } else { inputs(name, &item) }))
    };
    let predictions: Vec<Vec<Prediction>> = names.iter().map(|name| predictions(name).unwrap()).collect();
    let all: Vec<_> =
        names.iter().zip(&predictions).flat_map(|(name, all)| all.iter().map(move |it| (name.as_str(), it))).collect();
    let returning: Vec<_> = all.iter().copied().filter(|(_, case)| case.output.is_some()).collect();
    run(&unchecked, shims, &returning).map_err(|fault| format!("without checks: {fault}"))?;
    run(&checked, shims, &all).map_err(|fault| format!("with checks: {fault}"))?;
    Ok(Tally { fns: names.len(), returned: returning.len(), stopped: all.len() - returning.len() })
}

/// Tries all, two at a time, and fails with every fault.
pub fn compare_each<T: Sync + std::fmt::Debug>(
    all: &[T],
    compare: impl Fn(&T) -> Result<Tally, String> + Sync,
) -> Tally {
    let (next, total, faults) = (AtomicUsize::new(0), Mutex::new(Tally::default()), Mutex::new(String::new()));
    let work = || {
        while let Some(each) = all.get(next.fetch_add(1, Ordering::Relaxed)) {
            match compare(each) {
                Ok(Tally { fns, returned, stopped }) => {
                    let mut total = total.lock().unwrap();
                    *total = Tally {
                        fns: total.fns + fns,
                        returned: total.returned + returned,
                        stopped: total.stopped + stopped,
                    };
                }
                Err(fault) => *faults.lock().unwrap() += &format!("{each:?}: {fault}\n\n"),
            }
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| with_deep_stack(work));
        with_deep_stack(work);
    });
    let (total, faults) = (total.into_inner().unwrap(), faults.into_inner().unwrap());
    assert!(faults.is_empty(), "\n{faults}");
    println!("{total:?}");
    total
}
