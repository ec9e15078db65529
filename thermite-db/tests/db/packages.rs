//! Packages on disk, in every format.

use std::{fs, os::unix::fs::symlink, path::Path, process::Command};

use expect_test::expect;
use tempfile::TempDir;
use thermite_db::{Binding, Error, Host, Package, Report, Settings, create_package, enclosing_package};

use crate::fixture::{CHAIN, Project, verdicts};

const MANIFEST: &str = "format = 1\n[package]\nname = \"p\"\n";

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn load(path: &Path) -> (Package, Report) {
    let mut host = Host::new(Settings::default()).unwrap();
    let package = host.load(path).unwrap();
    (package, host.snapshot().check().unwrap())
}

fn sample(name: &str) -> (Package, Report) {
    load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../test-data/formats").join(name))
}

#[test]
fn the_sample_of_format_1_is_read_in_full() {
    let (package, report) = sample("v1");
    assert!(report.passed);
    assert_eq!((package.name.as_str(), package.seed), ("sample", 7));
    assert_eq!(package.resources["db"], Binding::Path("/var/lib/sample".into()));
    assert_eq!(package.resources["api"], Binding::Host("example.com".into()));
}

#[test]
fn the_sample_of_the_second_lock_format_pins_its_dependency() {
    let (package, report) = sample("lock-v2");
    assert!(report.passed && report.item("limits::MOST").is_some(), "{}", verdicts(&report));
    assert_eq!(package.seed, 7);
}

#[test]
fn all_sources_share_one_namespace_in_sorted_order() {
    let package = folder(&[
        ("forge.toml", MANIFEST),
        ("src/z.th", "const Z: u8 = 1;"),
        ("src/deep/er/m.th", "const M: u8 = Z;"),
        ("src/a.th", "const A: u8 = M;"),
        ("src/empty.th", ""),
        ("src/.a.th", "a backup"),
        ("src/notes.txt", "prose"),
        ("outside.th", "no source"),
    ]);
    expect![[r#"
        A certified L3
        M certified L3
        Z certified L3
    "#]]
    .assert_eq(&verdicts(&load(package.path()).1));
    assert_eq!(enclosing_package(&package.path().join("src/deep")).as_deref(), Some(package.path()));
}

#[test]
fn a_broken_manifest_or_lock_names_its_line() {
    let manifests = [
        "format = 1\n[package\n",
        "format = 1\n[pakage]\nname = \"p\"\n",
        "format = 1\n[package]\nnmae = \"p\"\n",
        "format = 1\n[package]\nname = 3\n",
        "format = 1\n[package]\n",
        "[package]\nname = \"p\"\n",
        "# From the future.\nformat = 2\nnovelty = true\n",
        "format = 1\npackage.name = \"p\"\n[resources]\nstdin = { path = \"/a\" }\n",
        "format = 1\npackage.name = \"p\"\n[resources]\ndb = \"/a\"\n",
        "format = 1\npackage.name = \"p\"\n[resources]\ndb = { paht = \"/a\" }\n",
        "format = 1\npackage.name =\u{a0}\"p\"\n",
        "format = 1\npackage.name = “p”\n",
    ];
    let locks = ["format = 9\n", "format = 1\ntoolchain = \"0\"\nsolver = \"z\"\nseed = -1\n"];
    let packages = (manifests.iter().map(|text| folder(&[("forge.toml", text)])))
        .chain(locks.iter().map(|text| folder(&[("forge.toml", MANIFEST), ("forge.lock", text)])))
        .chain([folder(&[("forge.toml", &format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n")))])]);
    let findings: String = packages.map(|package| verdicts(&load(package.path()).1)).collect();
    expect![[r#"
        forge.toml:2:9 package: forge.toml is not valid TOML: unclosed table, expected `]`
        forge.toml:2:2 package: `pakage` is not a key of forge.toml [did you mean `package`?]
        forge.toml:3:1 package: `nmae` is not a key of `package` [did you mean `name`?]
        forge.toml:3:8 package: `name` must be a string, and not empty
        forge.toml:2:1 package: `package` has no `name`
        forge.toml:1:1 package: forge.toml does not say which `format` it has [start it with `format = 1`]
        forge.toml:2:10 package: forge.toml has format 2, but toolchain VERSION reads up to format 1 [update the toolchain]
        forge.toml:4:1 package: `stdin` is a stream, and cannot be bound
        forge.toml:4:6 package: `db` must be bound to one path or one host [write `db = { path = ".." }` or `db = { host = ".." }`]
        forge.toml:4:8 package: `paht` is not a key of `db` [did you mean `path`?]
        forge.toml:2:15 package: forge.toml is not valid TOML: it has a no-break space in place of an ordinary one
        forge.toml:2:16 package: forge.toml is not valid TOML: it has curly quotes in place of straight ones
        forge.lock:1:10 package: forge.lock has format 9, but toolchain VERSION reads up to format 2 [update the toolchain]
        forge.lock:4:8 package: `seed` must be a whole number from 0 to 4294967295
        src:1:1 package: cannot read `src`: No such file or directory (os error 2)
    "#]].assert_eq(&findings.replace(thermite_db::VERSION, "VERSION"));
}

#[test]
fn the_seed_in_the_lock_reaches_the_solver() {
    let lock = |seed| format!("format = 1\ntoolchain = \"0\"\nsolver = \"z\"\nseed = {seed}\n");
    let package = folder(&[("forge.toml", MANIFEST), ("src/main.th", CHAIN)]);
    let mut project = Project::new("");
    let proved = [1, 1, 2].map(|seed| {
        fs::write(package.path().join("forge.lock"), lock(seed)).unwrap();
        project.observed.host.load(package.path()).unwrap();
        project.check().items_sent_to_the_solver.len()
    });
    assert_eq!(proved, [3, 0, 3]);
}

#[test]
fn what_cannot_be_read_is_a_finding_and_the_rest_is_checked() {
    let package = folder(&[("forge.toml", MANIFEST), ("src/fine.th", "const FINE: u8 = 1;")]);
    let src = package.path().join("src");
    symlink(&src, src.join("loop")).unwrap();
    symlink("nowhere", src.join("dangling.th")).unwrap();
    fs::File::create(src.join("huge.th")).unwrap().set_len(1 << 36).unwrap();
    assert!(Command::new("mkfifo").arg(src.join("pipe.th")).status().unwrap().success());
    expect![[r#"
        FINE certified L3
        src/dangling.th:1:1 package: cannot read `src/dangling.th`: No such file or directory (os error 2)
        src/loop:1:1 package: cannot read `src/loop`: it links to a folder that holds it
        src/huge.th:1:1 limit: this file is larger than 64 MB [split it into several files]
        src/pipe.th:1:1 package: cannot read `src/pipe.th`: it is not a regular file
    "#]]
    .assert_eq(&verdicts(&load(package.path()).1));

    let mut host = Host::new(Settings::default()).unwrap();
    assert!(matches!(host.load(src.join("pipe.th")), Err(Error::Invalid(_))));
    assert!(matches!(host.load(&src), Err(Error::Invalid(_))));
    assert!(matches!(host.load(src.join("dangling.th")), Err(Error::Io { .. })));
}

#[test]
fn a_new_package_checks_and_overwrites_nothing() {
    let parent = tempfile::tempdir().unwrap();
    let path = parent.path().join("demo");
    assert_eq!(create_package(&path).unwrap().len(), 3);
    let (package, report) = load(&path);
    assert!(report.passed && package.name == "demo");
    assert!(matches!(create_package(&path), Err(Error::Invalid(_))));
    assert!(matches!(create_package(parent.path().join("a\"b")), Err(Error::Invalid(_))));
}
