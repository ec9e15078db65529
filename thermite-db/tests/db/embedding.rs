//! What an embedder relies on: no hang, deadlines, packages in memory, and a solver and a store of its own.

use std::{
    collections::HashMap,
    path::Path,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use thermite_db::{
    Cancel, Change, Edit, Error, Host, Level, Saving, Settings, Status,
    solver::{Answer, Outcome, Query, Solver, Strategy, Z3},
};
use walkdir::WalkDir;

use crate::fixture::{self, CHAIN, without_costs};

const NEXT: &str = "fn next(x: u8) -> u8 req x < 255 ens result == x + 1 fx pure { x + 1 }";

fn host(source: &str) -> Host {
    let mut host = Host::new(fixture::proofs_only()).unwrap();
    host.set_file("main.th", source);
    host
}

#[test]
fn a_snapshot_from_before_an_edit_is_the_older_side_of_a_diff() {
    let mut host = host(NEXT);
    let before = host.snapshot();
    host.edit(&Edit::new("next.req", Change::Replace("x < 9".into())), Saving::InMemory).unwrap();
    let apart = self::host(NEXT);
    let diff = host.snapshot().diff(&before).unwrap();
    assert_eq!(diff, host.snapshot().diff(&apart.snapshot()).unwrap());
    assert_ne!(diff, host.snapshot().diff(&host.snapshot()).unwrap());
    assert_eq!(host.snapshot().check_changes(&before, |_| {}).unwrap().items.len(), 1);
    assert_eq!(before.files(), [("main.th".into(), NEXT.into())]);
    assert!(matches!(before.check(), Err(Error::Cancelled)));
    assert!(matches!(before.editor("main.th").symbols(), Err(Error::Cancelled)));
}

#[test]
fn what_changes_nothing_cancels_nothing() {
    let mut host = host(NEXT);
    let (snapshot, revision) = (host.snapshot(), host.revision());
    host.set_file("main.th", NEXT);
    host.remove_file("other.th");
    host.set_settings(fixture::proofs_only());
    assert_eq!(host.revision(), revision);
    assert!(snapshot.check().unwrap().passed);
}

#[test]
fn a_check_may_change_its_own_host_from_a_callback() {
    let mut host = host(CHAIN);
    let snapshot = host.snapshot();
    let checked = snapshot.check_items(&[], |_| host.set_file("main.th", NEXT));
    assert!(matches!(checked, Err(Error::Cancelled)), "{checked:?}");
    host.set_file("more.th", "const A: u8 = 1;");
    assert_eq!(Vec::from_iter(host.snapshot().check().unwrap().items.iter().map(|it| &it.item)), ["next", "A"]);
}

/// Were it not interrupted, this would run for hours.
#[test]
fn z3_in_this_process_is_interrupted() {
    let text = "(declare-const x Int) (declare-const y Int) (declare-const z Int)
        (assert (and (> x 0) (> y 0) (= (+ (* x x x) (* y y y)) (* z z z))))";
    let (strategy, budget) = (Strategy::Nlsat, u32::MAX.into());
    let query = Query { text: text.into(), strategy, seed: 0, budget, probes: 0, profile: false, is_quick: false };
    let give_up = || std::panic::resume_unwind(Box::new("unwanted"));
    let outcome = std::panic::catch_unwind(|| Z3::new().unwrap().solve_watched(&query, &give_up));
    assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"unwanted"));
}

#[test]
fn a_deadline_ends_one_snapshot_and_leaves_no_verdict_behind() {
    let mut host =
        host("lemma cubes(x: nat, y: nat, z: nat) req x > 0 && y > 0 ens x * x * x + y * y * y != z * z * z {}");
    let mut settings = fixture::proofs_only();
    settings.budget = Duration::from_secs(4_000);
    host.set_settings(settings);
    host.set_file("next.th", NEXT);
    let until = |time| host.snapshot().until(&Cancel::after(time));
    assert!(matches!(until(Duration::from_millis(300)).check(), Err(Error::Cancelled)));
    assert!(matches!(until(Duration::ZERO).check_items(&["next"], |_| {}), Err(Error::Cancelled)));
    assert!(until(Duration::MAX).check_items(&["next"], |_| {}).unwrap().is_proved());
}

fn files_under(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let files = WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let read =
        |path: &Path| (path.strip_prefix(folder).unwrap().to_str().unwrap().into(), std::fs::read(path).unwrap());
    files.map(|entry| read(entry.path())).collect()
}

#[test]
fn a_workspace_in_memory_reads_as_it_does_on_disk() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let mut packages = 0;
    for (path, _) in files_under(&examples).iter().filter(|(path, _)| path.ends_with("/forge.toml")) {
        let folder = Path::new(path).parent().unwrap();
        let [mut on_disk, mut in_memory] = [(); 2].map(|()| Host::new(fixture::proofs_only()).unwrap());
        let read = on_disk.load(examples.join(folder)).unwrap();
        let given = in_memory.load_from_memory(folder, files_under(&examples)).unwrap();
        assert_eq!((read.name, read.seed, read.resources), (given.name, given.seed, given.resources));
        let [on_disk, in_memory] = [on_disk.snapshot(), in_memory.snapshot()];
        assert_eq!((on_disk.files(), on_disk.dependency_files()), (in_memory.files(), in_memory.dependency_files()));
        in_memory.require_readable().unwrap();
        // This one has shims, whose effects are inferred.
        if folder.ends_with("checksum") {
            assert_eq!(without_costs(on_disk.check().unwrap()), without_costs(in_memory.check().unwrap()));
        }
        packages += 1;
    }
    assert!(packages >= 10);
}

#[test]
fn a_workspace_in_memory_never_reaches_the_disk() {
    let manifest = |rest: &str| format!("format = 1\n[package]\nname = 'app'\n[dependencies]\n{rest}");
    let load = |host: &mut Host, rest: &str| {
        host.load_from_memory("", [("forge.toml", manifest(rest)), ("src/next.th", NEXT.into())]).unwrap();
    };
    let mut host = Host::new(fixture::proofs_only()).unwrap();
    let on_disk = format!("ledger = {{ path = '{}/../examples/ledger' }}", env!("CARGO_MANIFEST_DIR"));
    for (dependency, fault) in
        [(&*on_disk, "there is no package"), ("a = { git = '.', rev = 'v1' }", "fetches nothing")]
    {
        load(&mut host, dependency);
        let report = host.snapshot().check().unwrap();
        assert!(report.findings[0].message.contains(fault), "{:?}", report.findings);
    }
    load(&mut host, "");
    let edit = Edit::new("next.req", Change::Replace("x < 9".into()));
    for refusal in [host.edit(&edit, Saving::ToDisk).map(drop), host.snapshot().lock().map(drop)] {
        assert!(refusal.unwrap_err().to_string().contains("given in memory"));
    }
    assert!(host.edit(&edit, Saving::InMemory).unwrap().passed);
    assert!(host.load_from_memory("", [("../forge.toml", "")]).unwrap_err().to_string().contains("leads out"));
    assert!(host.load_from_memory("lib", [("forge.toml", "")]).unwrap_err().to_string().contains("lib/forge.toml"));
}

struct Counting(Option<Z3>, Arc<AtomicUsize>);

impl Solver for Counting {
    fn solve(&self, query: &Query) -> Answer {
        self.1.fetch_add(1, Relaxed);
        self.0.as_ref().map_or(Answer::bare(Outcome::GaveUp), |z3| z3.solve(query))
    }
}

#[test]
fn hosts_share_a_given_store_only_under_one_solver_and_a_damaged_entry_is_a_miss() {
    let storage = Arc::new(Mutex::new(HashMap::<[u8; 32], Vec<u8>>::new()));
    let check = |name, z3| {
        let queries = Arc::new(AtomicUsize::new(0));
        let mut host = Host::with_solver(fixture::proofs_only(), name, Counting(z3, queries.clone()));
        host.set_storage(storage.clone());
        host.set_settings(fixture::proofs_only());
        host.set_file("main.th", CHAIN);
        (host.snapshot().check().unwrap().is_proved(), queries.load(Relaxed) > 0)
    };
    assert_eq!(check("z3", Z3::new().ok()), (true, true));
    assert_eq!(check("z3", Z3::new().ok()), (true, false));
    assert_eq!(check("none", None), (false, true));
    storage.lock().unwrap().values_mut().for_each(|entry| *entry.last_mut().unwrap() ^= 1);
    assert_eq!(check("z3", Z3::new().ok()), (true, true));
}

struct Flaky(Z3, Arc<AtomicBool>);

impl Solver for Flaky {
    fn solve(&self, query: &Query) -> Answer {
        if self.1.load(Relaxed) { Answer::bare(Outcome::Stopped) } else { self.0.solve(query) }
    }
}

#[test]
fn a_verdict_that_was_cut_short_is_made_good_by_the_next_change() {
    let source = "fn vacuous(x: u32) -> u32 req x * 2 == 7 ens result == x fx pure { x }
        fn middle(a: u32, b: u32) -> u32 req a <= b ens result == (a + b) / 2 fx pure { a + (b - a) / 2 }";
    let is_down = Arc::new(AtomicBool::new(true));
    let mut host = Host::with_solver(Settings::default(), "flaky", Flaky(Z3::new().unwrap(), is_down.clone()));
    host.set_file("main.th", source);
    assert!(host.snapshot().check().unwrap().items.iter().all(|item| item.timed_out));
    is_down.store(false, Relaxed);
    for comment in ["// one", "// two"] {
        host.set_file("other.th", comment);
        let verdicts =
            Vec::from_iter(host.snapshot().check().unwrap().items.iter().map(|it| (it.status, it.timed_out)));
        assert_eq!(verdicts, [(Status::Rejected, false), (Status::Certified, false)]);
    }
}

#[test]
fn a_dependencys_file_is_not_taken_for_one_of_the_package() {
    let (root, text) = (Path::new("../examples/routes/paths"), "const UNUSED: u8 = 1;");
    let path = "../heap/src/heap.th";
    let mut host = Host::new(fixture::proofs_only()).unwrap();
    let refusal = |host: &Host| host.snapshot().require_readable().unwrap_err().to_string();
    host.load_with(root, &[(path, text)]).unwrap();
    assert!(refusal(&host).contains("belongs to a dependency"));
    host.load(root).unwrap();
    host.set_file(path, text);
    assert!(refusal(&host).contains("belongs to a dependency"));
}

#[test]
fn only_what_rests_on_proofs_alone_is_proved() {
    let report = fixture::check(format!(
        "{NEXT} #[boundary(\"a::b\")] fn b() -> bool req true ens result fx pure;
         fn c() -> bool req true ens result fx pure {{ b() }}"
    ));
    assert!(report.passed && !report.is_proved());
    assert_eq!(Vec::from_iter(report.items.iter().map(|it| it.is_proved())), [true, false, false]);

    let (mut host, mut bounded) = (host(NEXT), Settings::default());
    bounded.level = Level::L2;
    host.set_settings(bounded);
    assert!(!host.snapshot().check().unwrap().is_proved());
}
