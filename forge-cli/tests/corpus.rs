//! Every program in `test-data` gets the verdicts that it states. Each is a test, named by its path.

#[allow(dead_code, reason = "shared with the tests of the commands")]
#[path = "forge/cases.rs"]
mod cases;
#[allow(dead_code, reason = "shared with the tests of the commands")]
#[path = "forge/sandbox.rs"]
mod sandbox;

use std::fs;

use libtest_mimic::{Arguments, Trial};

const FOLDERS: [&str; 9] =
    ["battery", "components", "core", "gate", "kernel", "language", "machines", "regressions", "stretch"];

/// These are about proofs, and their contracts need not pass the battery.
const PROOFS: [&str; 2] = ["algorithms", "prover"];

/// A program of `machines`, some of its text, and a bug to put in that place.
const BUGS_IN_THE_DEEPEST_BRANCH: [[&str; 3]; 2] = [
    ["dma_queue.th", "vector & 0x3f", "vector & 0x1f"],
    ["tcp_connection.th", "(window as u32) << 7", "(window as u32) << 6"],
];

fn trial(name: String, source: String) -> Trial {
    let is_for_lean = name.starts_with("kernel/");
    let is_a_proof = PROOFS.iter().any(|folder| name.starts_with(folder));
    let flags = if is_for_lean {
        "--level l4"
    } else if is_a_proof {
        "--no-battery --level l3"
    } else {
        ""
    };
    Trial::test(name, move || {
        if is_for_lean && !sandbox::has_lean() {
            return Ok(());
        }
        let faults = cases::faults_under(flags, &source);
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
    })
}

/// Programs that are long and plain, each of which must be proved within the default budget.
fn large() -> [(&'static str, String); 3] {
    let many = |count: usize, each: &dyn Fn(usize) -> String| (0..count).map(each).collect::<String>();
    let variants = many(1_000, &|n| format!("V{n}, "));
    let arms = many(1_000, &|n| format!("Op::V{n} => {n},\n"));
    let loops = many(500, &|n| format!("for i in 0..2 inv total == 2 * {n} + i {{ total = total + 1; }}\n"));
    let pushes = many(40, &|n| format!("all.push({n});\n"));
    let wide = format!(
        "enum Op {{ {variants} }}\nfn code(op: Op) -> u32 req true ens result < 1000 fx pure {{ match op {{ {arms} }} }}"
    );
    let long =
        format!("fn count() -> u64 req true ens result == 1000 fx pure {{ let mut total: u64 = 0; {loops} total }}");
    let counted = "result.len() == 40 && forall_range(0, 40, |i| result[i] == i)";
    let filled = format!(
        "fn fill() -> Vec<u64> req true ens {counted} fx alloc {{ let mut all: Vec<u64> = Vec::new(); {pushes} all }}"
    );
    [("wide_match", wide), ("loops_in_sequence", long), ("many_pushes", filled)]
}

fn main() {
    let mut trials = Vec::new();
    for folder in FOLDERS.into_iter().chain(PROOFS) {
        for path in sandbox::cases(folder) {
            trials.push(trial(
                format!("{folder}/{}", path.file_name().unwrap().display()),
                fs::read_to_string(path).unwrap(),
            ));
        }
    }
    for [machine, right, wrong] in BUGS_IN_THE_DEEPEST_BRANCH {
        let source = fs::read_to_string(sandbox::in_workspace("test-data/machines").join(machine)).unwrap();
        assert_eq!(source.matches(right).count(), 1);
        let source = source.replace(right, wrong) + "//~ step failed ensures origin=input\n";
        trials.push(trial(format!("planted/{machine}"), source));
    }
    trials.extend(large().map(|(name, source)| trial(format!("prover/{name}"), source)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
