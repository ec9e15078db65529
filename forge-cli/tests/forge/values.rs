//! The values of generated Rust: deep ones, and sealed and opaque structs.

use std::process::Command;

use crate::sandbox::{Run, Sandbox};

fn rustc(sandbox: &Sandbox, arguments: &str) -> Run {
    Run::of(
        Command::new("rustc").args(["--edition=2024", "-L."]).args(arguments.split(' ')).current_dir(sandbox.path("")),
    )
}

#[test]
fn no_value_is_too_deep_for_the_stack_of_a_librarys_caller() {
    let files =
        [("src/values.th", include_str!("../deep/values.th")), ("caller.rs", include_str!("../deep/caller.rs"))];
    let sandbox = Sandbox::package("", &files);
    sandbox.write("demo.rs", sandbox.ok("emit --to rust").stdout);
    assert_eq!(rustc(&sandbox, "-Dwarnings --crate-type=lib demo.rs").all(), "[0] ");
    assert_eq!(rustc(&sandbox, "--extern=demo caller.rs").all(), "[0] ");
    assert_eq!(sandbox.run("caller", &[]).all(), "[0] ");
}

const TOKENS: &str = r#"
#[sealed("login")] struct Admin {}
#[sealed("issue")] struct Ticket { seat: u8 }
#[sealed] struct Device {}
#[opaque] struct Proof {}
fn login(pin: u32) -> Option<Admin> req true ens (result is Some) == (pin == 1) fx pure { if pin == 1 { Some(Admin {}) } else { None } }
fn issue(seat: u8) -> Ticket req true ens result.seat == seat fx pure { Ticket { seat } }
#[boundary("host::open")] fn open() -> Option<Device> req true ens result is Some fx pure;
"#;

const HOST: &str = "pub fn open() -> Option<crate::Device> { Some(crate::Device {}) }\n";

/// Each is a line of Rust that must not compile.
const FORGERIES: [&str; 7] = [
    "fn a() { let _ = demo::Admin {}; }",
    "fn b() { let _ = demo::Admin { seal: () }; }",
    "fn c(admin: demo::Admin) { let _ = demo::Admin { ..admin }; }",
    "fn d() { let _ = demo::Proof {}; }",
    "fn e() { let _ = demo::Ticket { seat: 1 }; }",
    "fn f() { demo::issue(1).seat = 2; }",
    "fn g() { let _: demo::Admin = Default::default(); }",
];

#[test]
fn only_the_owner_of_a_sealed_or_opaque_struct_builds_one() {
    let sandbox = Sandbox::package("", &[("src/tokens.th", TOKENS), ("src/host.rs", HOST)]);
    sandbox.write("demo.rs", sandbox.ok("emit --to rust").stdout);
    let check = |arguments: &str| {
        rustc(&sandbox, &format!("--crate-type=lib --emit=metadata --error-format=short {arguments}"))
    };
    sandbox.write("host.rs", HOST);
    assert_eq!(check("-Dwarnings demo.rs").all(), "[0] ");
    for forgery in FORGERIES.into_iter().chain(["fn h() { let _ = demo::Device {}; }"]) {
        sandbox.write("user.rs", forgery);
        assert!(check("-Awarnings --extern=demo user.rs").stderr.starts_with("user.rs:1:"), "{forgery}");
    }
    // rustc looks at the privacy of a literal's fields only where all types are right.
    for forgeries in [&[0, 3, 5, 6][..], &[1, 2, 4]] {
        let lines: Vec<_> = forgeries.iter().map(|at| FORGERIES[*at].replace("demo::", "crate::")).collect();
        sandbox.write("host.rs", lines.join("\n") + "\n" + HOST);
        let errors = check("demo.rs").stderr;
        let is_refused =
            |line| errors.lines().any(|it| it.starts_with(&format!("host.rs:{line}:")) && it.contains("error"));
        assert!((1..=lines.len()).all(is_refused), "{errors}");
    }
}

const SECRETS: &str = r#"
#[opaque] struct Secret { key: u64 } inv key > 0
#[opaque] struct Ring { key: u64, next: Option<Box<Ring>> }
struct Holder { secret: Secret, ring: Ring }
#[slag(reason = "a test", owner = "tests", review = "none")]
fn spoil(secret: &mut Secret) -> () req true ens final(secret).key == old(secret).key fx pure { secret.key = 7732; }
#[boundary("log::debug")] fn debug(holder: &Holder) -> String req true ens result.len() > 0 fx alloc;
#[slag(reason = "a test", owner = "tests", review = "none")]
fn main(fails: bool) -> (Holder, String, String) req true ens result.1.len() > 0 fx alloc {
  let mut holder = Holder { secret: Secret { key: 7731 }, ring: Ring { key: 7731, next: None } };
  if fails { spoil(&mut holder.secret); }
  let (debugged, own) = (debug(&holder), Secret { key: 1 }.to_string());
  (holder, debugged, own)
}
"#;

#[test]
fn only_its_own_file_shows_the_fields_of_an_opaque_struct() {
    let shim = "pub fn debug(holder: &crate::Holder) -> String { format!(\"{holder:?}\") }";
    let sandbox = Sandbox::package("", &[("src/a.th", SECRETS), ("src/log.rs", shim), ("log.rs", shim)]);
    sandbox.write("a.rs", sandbox.ok("emit --to rust --entry main").stdout);
    assert_eq!(rustc(&sandbox, "-Dwarnings a.rs").all(), "[0] ");
    let holder = "Holder { secret: Secret { .. }, ring: Ring { .. } }";
    assert_eq!(sandbox.run("a", &["false"]).stdout, format!("({holder}, \"{holder}\", \"Secret {{ key: 1 }}\")\n"));
    let failed = sandbox.run("a", &["true"]).stderr;
    assert!(failed.contains("final(secret) = Secret { .. }") && !failed.contains("773"), "{failed}");

    sandbox.write("src/b.th", "fn leak(all: &[Holder]) -> String req true ens true fx alloc { all.to_string() }");
    let run = sandbox.forge("check");
    assert!(run.code == 1 && run.stdout.contains("`to_string` would show the fields of"), "{}", run.all());
}
