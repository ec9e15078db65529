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

/// A program of `machines`, some of its text, and a bug to put in that place.
const BUGS_IN_THE_DEEPEST_BRANCH: [[&str; 3]; 2] = [
    ["dma_queue.th", "vector & 0x3f", "vector & 0x1f"],
    ["tcp_connection.th", "(window as u32) << 7", "(window as u32) << 6"],
];

fn trial(name: String, source: String) -> Trial {
    let is_for_lean = name.starts_with("kernel/");
    Trial::test(name, move || {
        if is_for_lean && !sandbox::has_lean() {
            return Ok(());
        }
        let faults = cases::faults_under(if is_for_lean { "--level l4" } else { "" }, &source);
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
    })
}

fn main() {
    let mut trials = Vec::new();
    for folder in FOLDERS {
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
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
