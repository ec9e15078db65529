//! Real binaries against their effect rows: foreign code under seccomp and Landlock, and the I/O built-ins.

use std::{
    collections::BTreeSet,
    fs,
    io::{Read, Write},
    net::{TcpListener, UdpSocket},
    os::unix::{fs::symlink, process::CommandExt},
    thread,
};

use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use crate::sandbox::{Run, Sandbox};

const KILLED: i32 = -libc::SIGSYS;

/// One Rust function that does as it is told. The macro keeps that from `forge check`.
const SHIM: &str = r#"
use std::{collections::HashMap, fs, io::{Read, Write}, net::*, os::unix::fs::{OpenOptionsExt, PermissionsExt}};

macro_rules! unseen { ($($code:tt)*) => { { $($code)* } } }

pub fn obey(action: &[u8], target: &[u8]) -> String {
    unseen! {
        let target = std::str::from_utf8(target).unwrap();
        let outcome: std::io::Result<String> = match action {
            b"read" => fs::read_to_string(target),
            b"write" => fs::write(target, "written").map(|()| "done".into()),
            b"print" => { print!("no line feed"); Ok("done".into()) }
            b"connect" => TcpStream::connect(target).and_then(|mut stream| {
                let mut answer = String::new();
                stream.write_all(b"ping")?;
                stream.shutdown(std::net::Shutdown::Write)?;
                stream.read_to_string(&mut answer).map(|_| answer)
            }),
            b"sleep" => { std::thread::sleep(std::time::Duration::from_millis(1)); Ok("done".into()) }
            b"spawn" => std::process::Command::new("true").status().map(|status| status.to_string()),
            b"exit" => std::process::exit(0),
            b"panic" => panic!("on purpose"),
            b"print on a thread" => { std::thread::spawn(|| println!("hello")).join().unwrap(); Ok("done".into()) }
            b"copy" => fs::copy("in/a.txt", target).map(|length| length.to_string()),
            b"cat" => fs::File::open(target).and_then(|mut it| std::io::copy(&mut it, &mut std::io::stdout())).map(|_| "!".into()),
            b"touch" => fs::File::open(target).and_then(|it| it.set_modified(std::time::UNIX_EPOCH)).map(|()| "done".into()),
            b"chmod" => fs::File::open(target).and_then(|it| it.set_permissions(fs::Permissions::from_mode(0o700))).map(|()| "done".into()),
            b"truncate" => fs::File::options().read(true).custom_flags(0o1000).open(target).map(|_| "done".into()),
            b"listen" => TcpListener::bind(target).and_then(|it| it.local_addr()).map(|own| own.ip().to_string()),
            b"datagram" => UdpSocket::bind("127.0.0.1:0").and_then(|it| it.send_to(b"ping", target)).map(|sent| sent.to_string()),
            // As libcap does when a name-service module loads it.
            b"probe" => Ok(unsafe { prctl(23, 0u64) }.to_string()),
            // As a timed wait does where the vDSO has no clock.
            b"clock" => Ok(unsafe { syscall(CLOCK_GETTIME, 1u64, &mut [0u64; 2]) }.to_string()),
            b"random" => Ok(unsafe { syscall(GETRANDOM, &mut [0u8; 8], 8u64, 0u64) }.to_string()),
            _ => Ok(std::thread::spawn(|| {
                let squares: HashMap<u64, Vec<u8>> = (0..300).map(|key| (key, vec![0; 100_000])).collect();
                squares.len().to_string()
            }).join().unwrap()),
        };
        outcome.unwrap_or_else(|error| format!("{:?}", error.kind()))
    }
}

unsafe extern "C" {
    fn prctl(option: i32, ...) -> i32;
    fn syscall(number: i64, ...) -> i64;
}
"#;

const ROWS: [(&str, &str); 13] = [
    ("pure_fn", "pure"),
    ("reader", "read(\"in\")"),
    ("writer", "write(out)"),
    ("one_file", "write(\"single.txt\")"),
    ("printer", "write(stdout)"),
    ("client", "net(\"127.0.0.1\"), net(\"localhost\")"),
    ("sleeper", "time"),
    ("copier", "read(\"in\"), read(out), write(out)"),
    ("cat", "read(\"in\"), write(stdout)"),
    ("one_port", "net(service)"),
    ("named_port", "net(named)"),
    ("anywhere", "net(\"*\")"),
    ("server", "net(\"127.0.0.1:0\")"),
];

/// Its `main` may do all that any of the boundary fns may, and calls the one that it is told to.
fn foreign_package(port: u16) -> Sandbox {
    let boundary = |(name, row): (&str, &str)| {
        format!(
            "#[boundary(\"host::obey\")] fn {name}(a: &String, t: &String) -> String req true ens result.len() > 0 fx {row};\n"
        )
    };
    let call = |(name, _): (&str, &str)| format!("if a[0] == \"{name}\" {{ print(&{name}(&a[1], &a[2])); }}\n");
    let effects: BTreeSet<&str> = ROWS[1..].iter().flat_map(|(_, row)| row.split(", ")).collect();
    let row = Vec::from_iter(effects).join(", ");
    let main = format!(
        "fn main() -> () req true ens true fx {row}, alloc {{ let a = args(); if a.len() == 3 {{ {} }} }}",
        ROWS.map(call).concat()
    );
    let source = ROWS.map(boundary).concat() + &main;
    let shim = SHIM
        .replace("CLOCK_GETTIME", &format!("{}", libc::SYS_clock_gettime))
        .replace("GETRANDOM", &format!("{}", libc::SYS_getrandom));
    let files = [
        ("src/main.th", &*source),
        ("src/host.rs", &*shim),
        ("in/a.txt", "inside"),
        ("out/old.txt", "old"),
        ("secret.txt", "secret"),
    ];
    // Only a lookup reads `127.1` as an address, and it asks no server to do so.
    let resources = format!(
        "[resources]\nout = {{ path = \"out\" }}\nservice = {{ host = \"127.0.0.1:{port}\" }}\n\
         named = {{ host = \"127.1:{port}\" }}\n"
    );
    let sandbox = Sandbox::package(&resources, &files);
    symlink("../secret.txt", sandbox.path("in/link.txt")).unwrap();
    sandbox.ok("build --out demo");
    sandbox
}

/// Answers each connection with what it was sent, in capitals. Gives its port.
fn shouting_server() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let mut request = String::new();
            stream.read_to_string(&mut request).unwrap();
            stream.write_all(request.to_uppercase().as_bytes()).unwrap();
        }
    });
    port
}

#[derive(Debug, Clone, Copy)]
enum Part {
    Landlock,
    Seccomp,
}

/// Runs `demo` as on a kernel that lacks a part of the sandbox.
fn without(part: Part, sandbox: &Sandbox, arguments: &[&str]) -> Run {
    let is_seccomp = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::PR_SET_SECCOMP as u64);
    let rule = match part {
        Part::Landlock => (libc::SYS_landlock_create_ruleset, Vec::new()),
        Part::Seccomp => (libc::SYS_prctl, vec![SeccompRule::new(vec![is_seccomp.unwrap()]).unwrap()]),
    };
    let (rules, absent) = ([rule].into(), SeccompAction::Errno(libc::ENOSYS as u32));
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, absent, std::env::consts::ARCH.try_into().unwrap());
    let filter: BpfProgram = filter.unwrap().try_into().unwrap();
    let mut command = sandbox.program("demo");
    // SAFETY: installing a filter makes two system calls, and takes no lock.
    unsafe {
        command.pre_exec(move || seccompiler::apply_filter(&filter).map_err(|_| std::io::ErrorKind::Other.into()))
    };
    Run::of(command.args(arguments))
}

#[test]
fn foreign_code_is_held_to_its_own_row_though_main_may_do_more() {
    let port = shouting_server();
    let (sandbox, other_port) = (foreign_package(port), format!("127.0.0.1:{}", shouting_server()));
    let (listener, socket) = (TcpListener::bind("127.0.0.2:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let [other_host, datagrams] = [listener.local_addr(), socket.local_addr()].map(|it| it.unwrap().to_string());
    let input = || fs::metadata(sandbox.path("in/a.txt")).map(|it| (it.modified().unwrap(), it.permissions())).unwrap();
    let input_before = input();
    let [address, name, looked_up] = ["127.0.0.1", "localhost", "127.1"].map(|host| format!("{host}:{port}"));
    let cases = [
        ("pure_fn", "compute", "", 0, "300"),
        ("pure_fn", "read", "in/a.txt", KILLED, ""),
        ("pure_fn", "write", "out/new.txt", KILLED, ""),
        ("pure_fn", "connect", &address, KILLED, ""),
        ("pure_fn", "print", "", KILLED, ""),
        ("pure_fn", "print on a thread", "", KILLED, ""),
        ("pure_fn", "sleep", "", KILLED, ""),
        ("pure_fn", "spawn", "", KILLED, ""),
        ("pure_fn", "exit", "", KILLED, ""),
        ("pure_fn", "panic", "", 101, ""),
        ("reader", "read", "in/a.txt", 0, "inside"),
        ("reader", "read", "secret.txt", 0, "PermissionDenied"),
        ("reader", "read", "in/link.txt", 0, "PermissionDenied"),
        ("reader", "read", "out/old.txt", 0, "PermissionDenied"),
        ("reader", "write", "in/a.txt", KILLED, ""),
        ("writer", "write", "out/made.txt", 0, "done"),
        ("writer", "write", "in/a.txt", 0, "PermissionDenied"),
        ("writer", "read", "out/old.txt", 0, "PermissionDenied"),
        ("writer", "print", "", KILLED, ""),
        ("one_file", "write", "single.txt", 0, "done"),
        ("one_file", "write", "secret.txt", 0, "PermissionDenied"),
        ("printer", "print", "", 0, "no line feeddone"),
        ("client", "connect", &address, 0, "PING"),
        ("client", "connect", &name, 0, "PING"),
        ("client", "read", "secret.txt", 0, "PermissionDenied"),
        ("sleeper", "sleep", "", 0, "done"),
        ("pure_fn", "clock", "", 0, "0"),
        ("pure_fn", "random", "", KILLED, ""),
        ("pure_fn", "probe", "", KILLED, ""),
        ("copier", "copy", "out/copy.txt", 0, "6"),
        ("cat", "cat", "in/a.txt", 0, "inside!"),
        ("reader", "cat", "in/a.txt", KILLED, ""),
        ("copier", "touch", "in/a.txt", 0, "PermissionDenied"),
        ("copier", "chmod", "in/a.txt", 0, "PermissionDenied"),
        ("copier", "truncate", "in/a.txt", 0, "PermissionDenied"),
        ("copier", "touch", "out/old.txt", 0, "done"),
        ("copier", "chmod", "out", 0, "done"),
        ("client", "probe", "", 0, "-1"),
        ("client", "print", "", KILLED, ""),
        ("client", "write", "out/new.txt", KILLED, ""),
        ("client", "sleep", "", KILLED, ""),
        ("client", "spawn", "", KILLED, ""),
        ("client", "exit", "", KILLED, ""),
        ("client", "connect", &other_host, 0, "PermissionDenied"),
        ("client", "listen", "127.0.0.1:0", 0, "PermissionDenied"),
        ("client", "datagram", &datagrams, 0, "4"),
        ("one_port", "connect", &address, 0, "PING"),
        ("one_port", "connect", &other_port, 0, "PermissionDenied"),
        ("one_port", "datagram", &datagrams, 0, "PermissionDenied"),
        ("one_port", "listen", "127.0.0.1:0", 0, "PermissionDenied"),
        ("named_port", "connect", &other_port, 0, "PermissionDenied"),
        ("named_port", "connect", &looked_up, 0, "PING"),
        ("named_port", "connect", &address, 0, "PermissionDenied"),
        ("anywhere", "connect", &other_port, 0, "PING"),
        ("anywhere", "listen", "127.0.0.1:0", 0, "PermissionDenied"),
        ("server", "listen", "127.0.0.1:0", 0, "127.0.0.1"),
        ("server", "listen", "127.0.0.2:0", 0, "PermissionDenied"),
    ];
    for (function, action, target, code, stdout) in cases {
        let run = sandbox.run("demo", &[function, action, target]);
        assert_eq!((run.code, &*run.stdout), (code, stdout), "{function} {action} {target}: {}", run.stderr);
    }
    assert!(!sandbox.path("out/new.txt").exists());
    assert_eq!(input(), input_before);
    assert_eq!(fs::metadata(sandbox.path("out/old.txt")).unwrap().modified().unwrap(), std::time::UNIX_EPOCH);
    assert_eq!(
        ["in/a.txt", "secret.txt", "out/made.txt"].map(|file| sandbox.read(file)),
        ["inside", "secret", "written"]
    );
    assert!(sandbox.run("demo", &["pure_fn", "panic", ""]).stderr.starts_with("panic at src/host.rs:22:"));

    for part in [Part::Landlock, Part::Seccomp] {
        let refused = without(part, &sandbox, &["reader", "read", "secret.txt"]);
        assert_eq!((refused.code, &*refused.stdout), (3, ""), "{part:?}");
        assert!(refused.stderr.contains("`require-sandbox = false`"), "{}", refused.stderr);
    }
}

#[test]
fn the_policy_can_let_foreign_code_run_unconfined() {
    let source =
        "#[boundary(\"std::convert::identity\")] fn same(x: u8) -> u8 req true ens result == x fx net(\"localhost\");";
    let sandbox = Sandbox::package("[policy]\nrequire-sandbox = false\n", &[("src/main.th", source)]);
    sandbox.ok("build --out demo");
    assert_eq!(
        [Part::Landlock, Part::Seccomp].map(|part| without(part, &sandbox, &["7"]).all()),
        [
            "[0] 7\nwarning: this system has no Landlock, so foreign code is not kept to its paths\n",
            "[0] 7\nwarning: this system has no seccomp, so effect rows are not enforced\n"
        ]
    );
}

const BUILT_INS: &str = r#"
fn show(outcome: Result<String, String>) -> () req true ens true fx write(stdout), write(stderr) {
  match outcome { Ok(text) => print(&text), Err(why) => eprint(&why) }
}
fn narrow(path: &String) -> () req true ens true fx read("data/public"), write(stdout), write(stderr), alloc { show(read_file(path)); }

fn main() -> ()
  req true
  ens true
  fx  read("data"), write("data/log.txt"), net("127.0.0.1"), read(stdin), write(stdout), write(stderr), time, rand, alloc
{
  let a = args();
  if a.len() < 3 { return; }
  if a[0] == "read" { show(read_file(&a[1])); }
  if a[0] == "narrow" { narrow(&a[1]); }
  if a[0] == "write" { if let Err(why) = write_file(&a[1], &a[2]) { eprint(&why); } }
  if a[0] == "send" { if let Some(port) = parse_u64(&a[2]) { show(tcp_exchange(&a[1], port as u16, &"ping")); } }
  if a[0] == "lines" { print(&(read_line(), read_line(), read_line()).to_string()); }
  if a[0] == "now" { print(&now_ms().to_string()); }
  if a[0] == "random" { print(&(random() != random()).to_string()); }
}
"#;

#[test]
fn the_built_ins_do_real_io_within_the_calling_fns_row() {
    let files = [
        ("src/main.th", BUILT_INS),
        ("data/own.txt", "own"),
        ("data/public/a.txt", "public"),
        ("database", "other"),
        ("lines", "a\r\nb"),
    ];
    let sandbox = Sandbox::package("", &files);
    symlink("../database", sandbox.path("data/link")).unwrap();
    sandbox.ok("build --out demo");
    let (port, absolute) = (shouting_server().to_string(), sandbox.path("data/own.txt").display().to_string());
    let [outside, narrower] =
        ["main", "narrow"].map(|owner| format!("permission denied: outside the effect row of `{owner}`"));
    let cases = [
        (["read", "data/own.txt", ""], "own"),
        (["read", &absolute, ""], "own"),
        (["read", "data/public/../own.txt", ""], "own"),
        (["read", "data/none", ""], "No such file or directory (os error 2)"),
        (["read", "database", ""], &outside),
        (["read", "data/../database", ""], &outside),
        (["read", "data/none/../../database", ""], &outside),
        (["read", "data/link", ""], &outside),
        (["narrow", "data/public/a.txt", ""], "public"),
        (["narrow", "data/own.txt", ""], &narrower),
        (["write", "data/log.txt", "first"], ""),
        (["write", "data/log.txt", "second"], ""),
        (["read", "data/log.txt", ""], "second"),
        (["write", "data/own.txt", "lost"], &outside),
        (["send", "127.0.0.1", &port], "PING"),
        (["send", "localhost", &port], &outside),
        (["random", "", ""], "true"),
    ];
    for (arguments, expected) in cases {
        assert_eq!(sandbox.run("demo", &arguments).all(), format!("[0] {expected}"), "{arguments:?}");
    }
    assert_eq!(fs::read_dir(sandbox.path("data")).unwrap().count(), 4, "a draft was left behind");
    for part in [Part::Landlock, Part::Seccomp] {
        assert_eq!(without(part, &sandbox, &["read", "data/link", ""]).all(), format!("[0] {outside}"));
    }

    let lines =
        Run::of(sandbox.program("demo").args(["lines", "", ""]).stdin(fs::File::open(sandbox.path("lines")).unwrap()));
    assert_eq!(lines.stdout, r#"(Some("a\r"), Some("b"), None)"#);
    let now = || std::time::UNIX_EPOCH.elapsed().unwrap().as_millis();
    let (before, told, after) = (now(), sandbox.run("demo", &["now", "", ""]).stdout.parse().unwrap(), now());
    assert!((before..=after).contains(&told));
}

#[test]
fn a_row_that_only_writes_can_write_and_the_policy_can_ask_a_sandbox_even_of_proved_code() {
    let source = "fn save(path: &String) -> () req true ens true fx write(\"out\"), write(stdout), alloc \
        { print(write_file(path, &\"saved\").to_string()); }";
    let sandbox = Sandbox::package("[policy]\nrequire-sandbox = true\n", &[("src/a.th", source), ("out/old", "")]);
    symlink("real", sandbox.path("out/link")).unwrap();
    symlink("../escaped", sandbox.path("out/way_out")).unwrap();
    sandbox.ok("build --out demo");
    assert_eq!(without(Part::Seccomp, &sandbox, &["\"out/refused\""]).code, 3);
    let save = |path: &str| sandbox.run("demo", &[&format!("{path:?}")]).stdout.starts_with("Ok");
    assert_eq!(["out/new", "out/link", "out/way_out", "out/folder/"].map(save), [true, true, false, false]);
    assert_eq!([sandbox.read("out/new"), sandbox.read("out/real")], ["saved"; 2]);
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 5);
}
