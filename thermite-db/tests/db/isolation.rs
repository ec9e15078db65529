//! A solver process that never answers.

use std::{fs, path::Path, thread, time::Duration};

use thermite_db::{Error, Host, Isolation, Settings};

const FERMAT: &str = "lemma cubes(x: nat, y: nat, z: nat) req x > 0 && y > 0 ens x * x * x + y * y * y != z * z * z {}";

#[test]
fn a_change_kills_the_running_query() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let script = "echo $$ >> \"$0\" && exec sleep 100000";
    let mut isolation = Isolation::of_this_program(&["-c", script, log.path().to_str().unwrap()]).unwrap();
    isolation.program = "sh".into();
    let mut host = Host::isolated(Settings::default(), isolation).unwrap();
    host.set_file("main.th", FERMAT);
    let snapshot = host.snapshot();
    let reader = thread::spawn(move || snapshot.check());
    let workers = || fs::read_to_string(log.path()).unwrap();
    while !workers().ends_with('\n') {
        assert!(!reader.is_finished(), "the lemma should need a worker");
        thread::sleep(Duration::from_millis(10));
    }
    host.set_file("main.th", "const A: u8 = 1;");
    assert!(matches!(reader.join().unwrap(), Err(Error::Cancelled)));
    assert!(workers().lines().all(|id| !Path::new("/proc").join(id).exists()));
    assert!(host.snapshot().check().unwrap().passed);
}
