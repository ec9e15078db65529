//! Solver processes: one that dies costs one query, and none outlives `forge`.

use std::{
    fs,
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use thermite_ladder::solver::{Isolated, Outcome, Query, Solver, Strategy, Z3};

use crate::sandbox::Sandbox;

const FERMAT: &str = "lemma cubes(x: nat, y: nat, z: nat) req x > 0 && y > 0 ens x * x * x + y * y * y != z * z * z {}";

/// Its budget and its backstop are both out of reach.
fn query(text: &str, strategy: Strategy) -> Query {
    Query { text: text.into(), strategy, seed: 0, budget: 1 << 40, probes: 0, profile: false, is_quick: false }
}

fn easy() -> Query {
    query("(declare-const x Int) (assert (< x x))", Strategy::Core)
}

fn distributivity(bits: u32) -> Query {
    let constants = ["a", "b", "c"].map(|name| format!("(declare-const {name} (_ BitVec {bits}))")).concat();
    let claim = "(= (bvmul a (bvadd (bvor b c) (bvand b c))) (bvadd (bvmul a b) (bvmul a c)))";
    query(&format!("{constants} (assert (not {claim}))"), Strategy::BitBlast)
}

/// Each worker adds its process id to the file `workers`.
fn pool(sandbox: &Sandbox, megabytes: u32) -> Isolated {
    sandbox.write("workers", "");
    let log = sandbox.path("workers");
    let command = move || {
        let mut shell = Command::new("sh");
        shell.args(["-c", "echo $$ >> \"$1\" && exec \"$0\" solver-worker", env!("CARGO_BIN_EXE_forge")]).arg(&log);
        shell
    };
    Isolated::new(Z3::new().unwrap(), None, command, megabytes)
}

fn workers(sandbox: &Sandbox) -> Vec<i32> {
    sandbox.read("workers").lines().map(|line| line.parse().unwrap()).collect()
}

struct Process {
    parent: i32,
    ticks: u64,
}

/// `None` once it has ended.
fn process(id: i32) -> Option<Process> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    (fields[0] != "Z").then(|| Process { parent: fields[1].parse().unwrap(), ticks: fields[11].parse().unwrap() })
}

fn busy_child_of(parent: i32) -> Option<i32> {
    let mut ids = fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    ids.find(|&id| process(id).is_some_and(|it| it.parent == parent && it.ticks > 10))
}

fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let looks = (0..6_000).map(|_| thread::sleep(Duration::from_millis(20))).find_map(|()| look());
    looks.unwrap_or_else(|| panic!("gave up waiting for {what}"))
}

fn pid(id: i32) -> Pid {
    Pid::from_raw(id).unwrap()
}

#[test]
fn a_worker_starts_on_demand_serves_many_queries_and_ends_with_its_pool() {
    let sandbox = Sandbox::new(&[]);
    let pool = pool(&sandbox, 500);
    let in_process = pool.solve(&Query { is_quick: true, ..easy() });
    assert_eq!((&in_process.outcome, workers(&sandbox).len()), (&Outcome::Unsat, 0));
    assert_eq!([pool.solve(&easy()), pool.solve(&easy())], [in_process.clone(), in_process]);
    let [worker] = workers(&sandbox)[..] else { panic!("one worker should do") };
    drop(pool);
    assert!(process(worker).is_none());
}

#[test]
fn a_killed_worker_costs_only_the_query_that_it_was_on() {
    let sandbox = Sandbox::new(&[]);
    let pool = pool(&sandbox, 1_000);
    thread::scope(|scope| {
        let endless = scope.spawn(|| pool.solve(&distributivity(64)));
        let is_busy = |id: &i32| process(*id).is_some_and(|it| it.ticks > 10);
        let worker = eventually("a busy worker", || workers(&sandbox).pop().filter(is_busy));
        kill_process(pid(worker), Signal::KILL).unwrap();
        assert_eq!(endless.join().unwrap().outcome, Outcome::Stopped);
    });
    assert_eq!((pool.solve(&easy()).outcome, workers(&sandbox).len()), (Outcome::Unsat, 2));
}

#[test]
fn the_memory_cap_costs_only_the_query_that_meets_it() {
    let sandbox = Sandbox::new(&[]);
    let pool = pool(&sandbox, 100);
    assert_eq!(pool.solve(&distributivity(2_048)).outcome, Outcome::Stopped);
    assert_eq!((pool.solve(&easy()).outcome, workers(&sandbox).len()), (Outcome::Unsat, 2));
}

#[test]
fn a_stopped_query_times_its_item_out_and_is_not_cached() {
    let next = "fn next(x: u8) -> u8 req x < 9 ens result == x + 1 fx pure { x + 1 }";
    let sandbox = Sandbox::new(&[("a.th", &format!("{FERMAT}\n{next}"))]);
    for _ in 0..2 {
        let report = sandbox.forge("check a.th --json --no-battery --budget 3 --solver-memory 1").json();
        let [lemma, next] = [&report["items"][0], &report["items"][1]];
        assert_eq!([&lemma["status"], &lemma["findings"][0]["kind"], &next["level"]], ["failed", "budget", "L3"]);
        assert_eq!(lemma["timed_out"], true);
        assert_ne!(report["stats"]["solver_queries"], 0);
    }
}

/// The second run shares the first one's cache, and must not find the interrupted work there as finished.
#[test]
fn no_solver_outlives_an_interrupted_or_a_killed_forge() {
    let sandbox = Sandbox::new(&[("a.th", FERMAT)]);
    for signal in [Signal::INT, Signal::KILL] {
        let mut command = sandbox.command("check a.th --budget 100000");
        // A shell's background job ignores SIGINT, and hands that down.
        // SAFETY: `signal` may be called between a fork and an exec.
        unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGINT, libc::SIG_DFL))) };
        let mut forge = command.stdout(Stdio::null()).process_group(0).spawn().unwrap();
        let id = forge.id().try_into().unwrap();
        let solver = eventually("a busy solver", || busy_child_of(id));
        kill_process_group(pid(id), signal).unwrap();
        assert_eq!(forge.wait().unwrap().signal(), Some(signal.as_raw()));
        eventually("the solver to end", || process(solver).is_none().then_some(()));
    }
}
