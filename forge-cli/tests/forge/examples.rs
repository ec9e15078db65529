//! The programs in `examples/`, built and run.

use std::{fs::File, process::Command};

use crate::sandbox::{Run, Sandbox};

pub fn example(name: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy_from_workspace(&format!("examples/{name}"), ".");
    sandbox
}

fn fed(sandbox: &Sandbox, input: &str) -> String {
    Run::of(sandbox.command("run").stdin(File::open(sandbox.path(input)).unwrap())).all()
}

#[test]
#[ignore = "it is slow"]
fn wc_matches_coreutils_on_ascii_text() {
    let sandbox = example("wc");
    sandbox.ok("build --out wc");
    let mut random = fastrand::Rng::with_seed(1);
    let names: Vec<String> = (0..40).map(|number| format!("text{number}")).collect();
    for (number, name) in names.iter().enumerate() {
        let text: Vec<u8> = (0..number.pow(3)).map(|_| *random.choice(b"ab~0  \n\t\r\x0b\x0c").unwrap()).collect();
        sandbox.write(name, text);
    }
    let flags = ["-l", "-w", "-c", "-lw", "-cl"].map(|flag| vec![flag]);
    for flags in flags.into_iter().chain([vec![], vec![], vec!["-w", "-c"]]) {
        for files in names.chunks(1).chain(names.chunks(7)) {
            let arguments: Vec<&str> = flags.iter().copied().chain(files.iter().map(String::as_str)).collect();
            let theirs = Run::of(Command::new("wc").args(&arguments).env("LC_ALL", "C").current_dir(sandbox.path("")));
            assert_eq!(sandbox.run("wc", &arguments).all(), theirs.all(), "{arguments:?}");
        }
    }
}

#[test]
fn the_store_gives_its_recorded_replies() {
    let sandbox = example("store");
    assert_eq!(fed(&sandbox, "session.txt"), format!("[0] {}", sandbox.read("replies.txt")));
}

#[test]
#[ignore = "it is slow"]
fn the_checksum_comes_from_a_published_crate_at_its_locked_version() {
    let sandbox = example("checksum");
    let lock = sandbox.read("forge.crates.lock");
    sandbox.write("input", "123456789\n\n");
    assert_eq!(fed(&sandbox, "input"), "[0] cbf43926  123456789\n00000000  \n");
    let crates = sandbox.ok("build --json").json()["manifest"]["build"]["crates"].clone();
    let recorded = crates.as_array().unwrap().iter().find(|it| it["name"] == "crc32fast").unwrap();
    assert!(lock.contains(recorded["checksum"].as_str().unwrap()));
    assert_eq!(sandbox.read("forge.crates.lock"), lock);
    sandbox.ok("audit --recheck target/bin/checksum.manifest.json");
}

#[test]
#[ignore = "it is slow"]
fn three_packages_in_a_diamond_build_and_audit() {
    let sandbox = example("routes");
    sandbox.ok("build planner --out plan");
    assert_eq!(sandbox.run("plan", &[]).all(), "[0] 0 at 0\n2 at 2\n1 at 5\n3 at 6\n");
    let audit = sandbox.ok("audit planner --json").json();
    assert_eq!(audit["dependencies"].as_array().unwrap().len(), 2);
    sandbox.ok("check paths");
}

#[test]
fn a_rust_program_uses_the_library() {
    let sandbox = example("from_rust");
    assert_eq!(sandbox.cargo(".", "run -q").all(), "[0] 6 belongs at index 3\n");
    let unsorted = sandbox.cargo(".", "run -q -- --unsorted");
    assert!(unsorted.code == 101 && unsorted.stderr.contains("`sorted(xs)`"), "{}", unsorted.all());

    let source = sandbox.read("search/src/lib.th");
    sandbox.write("search/src/lib.th", source.replace("xs[mid] < key", "xs[mid] <= key"));
    let broken = sandbox.cargo(".", "run -q");
    assert!(broken.code != 0 && broken.stderr.contains("lower_bound"), "{}", broken.all());
}
