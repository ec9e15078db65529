use std::fmt::Write;

use expect_test::{Expect, expect};

use super::{Inferred, LocalCrate, Site, Sources, infer};

/// A fixture is the shim `s`, then more files, each after a line `//- path`. A file `src/NAME.rs` is a shim, and
/// `../NAME/src/lib.rs` is a crate that all may use.
fn check(fixture: &str, paths: &str, expected: Expect) {
    let mut sources = Sources::default();
    for file in format!("src/s.rs\n{fixture}").split("//- ") {
        let (path, text) = file.split_once('\n').unwrap();
        sources.files.insert(path.to_owned(), text.into());
        let between = |start, end| path.strip_prefix(start)?.strip_suffix(end).filter(|name| !name.contains('/'));
        if let Some(shim) = between("src/", ".rs") {
            sources.shims.insert(shim.to_owned(), path.to_owned());
        } else if let Some(name) = between("../", "/src/lib.rs") {
            sources.dependencies.insert(name.to_owned(), sources.crates.len());
            sources.crates.push(LocalCrate { root: path.to_owned(), dependencies: sources.dependencies.clone() });
        }
    }
    let paths: Vec<&str> = paths.split(' ').collect();
    let inferred = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(512 << 20);
        thread.spawn_scoped(scope, || infer(&sources, &paths)).unwrap().join().unwrap()
    });
    let text = |site: &Site| &sources.files[&site.file][site.range.clone()];
    let mut shown = String::new();
    for (path, inferred) in paths.iter().zip(inferred) {
        let Inferred::Found { site, detected, unresolved } = inferred else {
            writeln!(shown, "{path}: {inferred:?}").unwrap();
            continue;
        };
        writeln!(shown, "{path}: `{}` in {}", text(&site), site.file).unwrap();
        for it in detected {
            let through = it.through.join(" > ");
            writeln!(shown, "  {:?}: {} at `{}` in {through}", it.need, it.what, text(&it.site)).unwrap();
        }
        for it in unresolved {
            writeln!(shown, "  unresolved {} at `{}`", it.what, text(&it.site)).unwrap();
        }
    }
    expected.assert_eq(&shown);
}

#[test]
fn boundary_paths() {
    check(
        "pub fn f() {} pub struct T; impl T { pub fn g() {} } pub const C: u8 = 0;
//- src/broken.rs
fn f( {
//- ../s/src/lib.rs
pub fn f() { panic!() } pub fn only_here() {}
//- ../dep/src/lib.rs
pub mod a { pub fn f() {} }",
        "s::f crate::s::f s::T::g dep::a::f s::only_here s::C s broken::f crate::dep::a::f std::process::id ",
        expect![[r#"
            s::f: `f` in src/s.rs
            crate::s::f: `f` in src/s.rs
            s::T::g: `g` in src/s.rs
            dep::a::f: `f` in ../dep/src/lib.rs
            s::only_here: NotFound
            s::C: NotFound
            s: NotFound
            broken::f: NotFound
            crate::dep::a::f: NotLocal
            std::process::id: NotLocal
            : NotLocal
        "#]],
    );
}

#[test]
fn sites_count_bytes() {
    check(
        "\u{feff}#!/bin/é\r\n/* ü */ fn f() { let _ = \"→\"; println!(\"{}\", é::g()); }",
        "s::f",
        expect![[r#"
            s::f: `f` in src/s.rs
              Stdout: println! at `println!` in s::f
              unresolved é::g at `é::g`
        "#]],
    );
}

#[test]
fn files_and_hosts() {
    check(
        r#"use std::{fs::{self, File, OpenOptions}, net::*, path::Path};
        fn files(p: &Path) {
            fs::copy("a", "b"); File::create(p); Path::new("c").exists(); p.is_dir();
            let fixed = "d"; fs::read(fixed);
            let mut changed = "e"; changed = "f"; fs::read(changed);
        }
        fn options(flag: bool) {
            OpenOptions::new().read(true).write(false).open("r");
            File::options().create(true).append(true).open("w");
            OpenOptions::new().write(flag).open("unsure");
            let mut later = OpenOptions::new(); later.read(true); later.open("later");
        }
        fn net(port: u16) {
            TcpStream::connect("a.test:80"); TcpStream::connect(("b.test", 81)); UdpSocket::bind(("c.test", port));
            TcpListener::bind(std::net::SocketAddr::new(std::net::Ipv4Addr::LOCALHOST.into(), 1));
        }"#,
        "s::files s::options s::net",
        expect![[r#"
            s::files: `files` in src/s.rs
              Read(Some("a")): std::fs::copy at `fs::copy` in s::files
              Write(Some("b")): std::fs::copy at `fs::copy` in s::files
              Write(None): std::fs::File::create at `File::create` in s::files
              Read(Some("c")): std::path::Path::exists at `exists` in s::files
              Read(None): std::path::Path::is_dir at `is_dir` in s::files
              Read(Some("d")): std::fs::read at `fs::read` in s::files
            s::options: `options` in src/s.rs
              Read(Some("r")): std::fs::OpenOptions::open at `open` in s::options
              Write(Some("w")): std::fs::OpenOptions::open at `open` in s::options
              unresolved .write() at `write`
              unresolved .open() at `open`
              unresolved .read() at `read`
            s::net: `net` in src/s.rs
              Net(Some("a.test:80")): std::net::TcpStream::connect at `TcpStream::connect` in s::net
              Net(Some("b.test:81")): std::net::TcpStream::connect at `TcpStream::connect` in s::net
              Net(Some("c.test")): std::net::UdpSocket::bind at `UdpSocket::bind` in s::net
              Net(None): std::net::TcpListener::bind at `TcpListener::bind` in s::net
              unresolved .into() at `into`
        "#]],
    );
}

#[test]
fn the_other_needs() {
    check(
        r#"fn f() {
            std::io::stdin(); writeln!(std::io::stdout(), "{x}", x = rand::random::<u8>()); dbg!(vec![0; 2]);
            assert!(matches!(1, n if std::time::Instant::now() > n)); std::process::Command::new("ls");
        }
        fn x() { std::fs::read("never") }
        fn g(n: u8) { n.to_string(); ::core::todo!(); fastrand::u8(..); }
        fn seeded() { fastrand::Rng::with_seed(1); }"#,
        "s::f s::g s::seeded",
        expect![[r#"
            s::f: `f` in src/s.rs
              Stdin: std::io::stdin at `std::io::stdin` in s::f
              Stdout: std::io::stdout at `std::io::stdout` in s::f
              Rand: rand::random at `rand::random` in s::f
              Stderr: dbg! at `dbg!` in s::f
              Alloc: vec! at `vec!` in s::f
              Panic: assert! at `assert!` in s::f
              Time: std::time::Instant::now at `std::time::Instant::now` in s::f
              Process: std::process::Command::new at `std::process::Command::new` in s::f
              unresolved writeln! at `writeln!`
            s::g: `g` in src/s.rs
              Alloc: .to_string() at `to_string` in s::g
              Panic: core::todo! at `core::todo!` in s::g
              Rand: fastrand::u8 at `fastrand::u8` in s::g
            s::seeded: `seeded` in src/s.rs
              unresolved fastrand::Rng::with_seed at `fastrand::Rng::with_seed`
        "#]],
    );
}

#[test]
fn modules_imports_and_crates() {
    check(
        r#"mod flat; mod deep; #[path = "other/place.rs"] mod moved;
        use self::flat::{renamed as again, inline::*};
        pub fn f() { again(); globbed(); deep::leaf::f(); moved::f(); crate::t::f(); }
//- src/s/flat.rs
pub use top::time as renamed;
pub mod inline { pub fn globbed() { use std::fs::write as put; fn inner() { put("x", "") } inner() } }
//- src/s/deep/mod.rs
pub mod leaf; fn up() { eprintln!() }
//- src/s/deep/leaf.rs
pub fn f() { super::super::deep::up() }
//- src/other/place.rs
pub fn f() { Box::new(1); }
//- src/t.rs
pub fn f() { [1].map(g); } fn g(_: u8) { println!() }
//- ../base/src/lib.rs
mod clock; pub use crate::clock::*;
//- ../base/src/clock.rs
pub fn now() { std::time::SystemTime::now(); }
//- ../top/src/lib.rs
pub fn time() { base::now() }"#,
        "s::f",
        expect![[r#"
            s::f: `f` in src/s.rs
              Alloc: std::boxed::Box::new at `Box::new` in s::f > s::moved::f
              Time: std::time::SystemTime::now at `std::time::SystemTime::now` in s::f > top::time > base::clock::now
              Write(Some("x")): std::fs::write at `put` in s::f > s::flat::inline::globbed > s::flat::inline::inner
              Stderr: eprintln! at `eprintln!` in s::f > s::deep::leaf::f > s::deep::up
              Stdout: println! at `println!` in s::f > t::f > t::g
        "#]],
    );
}

#[test]
fn the_nearest_site_is_kept() {
    check(
        "fn f() { far(); near(); } fn far() { farther() } fn farther() { todo!() } fn near() { f(); panic!() }",
        "s::f",
        expect![[r#"
            s::f: `f` in src/s.rs
              Panic: panic! at `panic!` in s::f > s::near
        "#]],
    );
}

#[test]
fn methods_of_evident_types() {
    check(
        r#"struct Log { n: u8 } type Alias = Log; struct Unit;
        trait Say { fn say(&self) { println!() } fn hush(&self) { panic!() } }
        impl Say for Log { fn hush(&self) {} }
        impl Say for Unit {}
        impl Log {
            fn new() -> Self { Self { n: 0 } }
            fn open() -> Option<Self> { None }
            fn len(&self) { self.save() }
            fn save(&self) { Self::put() }
            fn put() { std::fs::write("log", ""); }
        }
        impl crate::Account { fn audit(&self) { eprintln!() } }
        fn made() { let log = Alias::new(); log.len(); log.hush(); Log { n: 1 }.say(); }
        fn given(account: &crate::Account) { account.audit(); <Unit as Say>::say(&Unit); Unit.hush(); }
        fn unsure(log: Log) { Log::open().len(); for log in other { log.save() } }
        fn generic<Log: Say>(log: Log) { log.say(); Log::put(); }
        impl From<u8> for Log { fn from(_: u8) -> Self { panic!() } }
        impl From<u16> for Log { fn from(_: u16) -> Self { Self::new() } }
        fn rivals() { Log::from(1u16); }"#,
        "s::made s::given s::unsure s::generic s::rivals",
        expect![[r#"
            s::made: `made` in src/s.rs
              Stdout: println! at `println!` in s::made > s::Say::say
              Write(Some("log")): std::fs::write at `std::fs::write` in s::made > s::Log::len > s::Log::save > s::Log::put
            s::given: `given` in src/s.rs
              Stderr: eprintln! at `eprintln!` in s::given > s::Account::audit
              Stdout: println! at `println!` in s::given > s::Say::say
              Panic: panic! at `panic!` in s::given > s::Say::hush
            s::unsure: `unsure` in src/s.rs
              unresolved .len() at `len`
              unresolved other at `other`
              unresolved .save() at `save`
            s::generic: `generic` in src/s.rs
              unresolved .say() at `say`
              unresolved Log::put at `Log::put`
            s::rivals: `rivals` in src/s.rs
              unresolved Log::from at `Log::from`
        "#]],
    );
}

#[test]
fn initialisers_count_for_what_they_leave_to_run() {
    check(
        r#"static TEXT: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| std::fs::read_to_string("t"));
        const TABLE: [fn(); 1] = [loud]; fn loud() { println!() }
        const SIZE: usize = { assert!(true); checked(1) }; const fn checked(n: usize) -> usize { assert!(n > 0); n }
        fn f() { TEXT.len(); TABLE[0](); [0; checked(SIZE)]; SIZE; const { assert!(true) } }"#,
        "s::f",
        expect![[r#"
            s::f: `f` in src/s.rs
              Read(Some("t")): std::fs::read_to_string at `std::fs::read_to_string` in s::f > s::TEXT
              Stdout: println! at `println!` in s::f > s::TABLE > s::loud
              unresolved (..)() at `()`
        "#]],
    );
}

#[test]
fn variables_shadow_fns() {
    check(
        "fn boom() { panic!() }
        fn shadowed(x: Option<u8>) {
            { let boom = || 1; boom(); }
            match x { Some(boom) if boom > 0 => boom, _ => 0 };
            if let Some(boom) = x && boom > 0 { boom; }
            while let Some(boom) = x { boom; }
            for boom in x { boom; }
            x.map(|boom| boom); matches!(x, Some(boom) if boom > 0);
            fn unused() { boom() }
        }
        fn pointer(boom: fn()) { boom() }
        fn ended(x: Option<u8>) { if let Some(boom) = x {} else { boom() } }
        fn not_yet() { let boom = boom(); }",
        "s::shadowed s::pointer s::ended s::not_yet",
        expect![[r#"
            s::shadowed: `shadowed` in src/s.rs
            s::pointer: `pointer` in src/s.rs
              unresolved boom() at `boom`
            s::ended: `ended` in src/s.rs
              Panic: panic! at `panic!` in s::ended > s::boom
            s::not_yet: `not_yet` in src/s.rs
              Panic: panic! at `panic!` in s::not_yet > s::boom
        "#]],
    );
}

#[test]
fn lookalikes_are_not_std() {
    check(
        r#"use std::fs::*; use published::{File, println}; use self::{hidden::*, open::*};
        mod hidden { fn pick() { panic!() } } mod open { pub fn pick() {} }
        mod fs { pub fn write() {} } fn read() {} struct Box; impl Box { fn new() {} fn to_vec(&self) {} }
        macro_rules! vec { ($($t:tt)*) => {} }
        fn boom() { panic!() }
        fn f(x: Other) {
            read(); fs::write(); pick(); Box::new(); x.to_vec(); File::open("a"); println!(); vec![boom()];
            stringify!(boom()); format_args!("{}", { fn boom() {} boom() });
            { use published::*; boom() }
        }"#,
        "s::f",
        expect![[r#"
            s::f: `f` in src/s.rs
              unresolved .to_vec() at `to_vec`
              unresolved published::File::open at `File::open`
              unresolved println! at `println!`
              unresolved vec! at `vec!`
              unresolved { .. } at `{ fn boom() {} boom() }`
              unresolved boom at `boom`
        "#]],
    );
}

#[test]
fn nothing_under_cfg_is_detected() {
    check(
        r#"#[cfg(test)] fn twin() { panic!() } #[cfg(unix)] fn twin() { println!() } #[cfg(test)] fn only_test() {}
        #[cfg(unix)] mod os { pub fn f() { panic!() } } #[cfg(unix)] use std::fs::read;
        fn loud() { println!() }
        fn f(n: u8) {
            twin(); os::f(); read("a");
            #[cfg(test)] unreachable!();
            #[cfg(unix)] loud();
            #[cfg(unix)] let _ = Box::new(1);
            match n { #[cfg(unix)] 0 => todo!(), _ => {} }
            if n > 0 && !cfg!(unix) { eprintln!() } else { print!("") }
            debug_assert!(format!("").is_empty());
            #[cfg(unix)] { return; }
            unimplemented!()
        }
//- src/gated.rs
#![cfg(unix)] pub fn f() { panic!() }"#,
        "s::f s::twin s::os::f s::only_test gated::f",
        expect![[r#"
            s::f: `f` in src/s.rs
              unresolved twin at `twin`
              unresolved os::f at `os::f`
              unresolved std::fs::read at `read`
              unresolved s::loud at `loud`
              unresolved std::boxed::Box::new at `Box::new`
              unresolved todo! at `todo!`
              unresolved eprintln! at `eprintln!`
              unresolved print! at `print!`
              unresolved format! at `format!`
              unresolved unimplemented! at `unimplemented!`
            s::twin: `twin` in src/s.rs
              unresolved s::twin at `twin`
            s::os::f: `f` in src/s.rs
              unresolved s::os::f at `f`
            s::only_test: NotFound
            gated::f: `f` in src/gated.rs
              unresolved gated::f at `f`
        "#]],
    );
}

#[test]
fn advice_leaves_out_what_is_plainly_pure() {
    check(
        r#"use super::*; use crate::Money; struct Pair(u8, u8); enum E { A(u8) } use E::*;
        unsafe extern "C" { fn getpid() -> i32; }
        fn pure(bytes: &[u8]) {
            Some(Pair(1, 2)); A(1); E::A(1); Money::Cents(crate::LIMIT); Verdict::of(MAX_SIZE); vec![]; Vec::new();
            bytes.iter().map(|b| u32::from(*b).wrapping_mul(u32::MAX)).sum(); core::mem::size_of::<u8>();
            std::str::from_utf8(bytes).is_ok(); std::time::Duration::from_secs(1); drop(std::cmp::min(1, 2));
        }
        fn advice(x: Option<u8>) {
            x.unwrap(); x.unwrap(); x.frobnicate(); crc32fast::hash(b""); my_macro!(); getpid(); std::env::var("A");
            crate::thermite_fn();
        }"#,
        "s::pure s::advice",
        expect![[r#"
            s::pure: `pure` in src/s.rs
            s::advice: `advice` in src/s.rs
              unresolved .unwrap() at `unwrap`
              unresolved .frobnicate() at `frobnicate`
              unresolved crc32fast::hash at `crc32fast::hash`
              unresolved my_macro! at `my_macro!`
              unresolved getpid at `getpid`
              unresolved std::env::var at `std::env::var`
              unresolved crate::thermite_fn at `crate::thermite_fn`
        "#]],
    );
}

#[test]
fn cycles_end() {
    check(
        r#"mod a { pub use super::b::*; pub use super::b::x; } mod b { pub use super::a::*; pub use super::a::x; }
        type T = U; type U = T; #[path = "s.rs"] mod again; const C: u8 = C;
        fn f() { a::x(); a::y(); T::g(); again::f(); C; super::super::f(); }"#,
        "s::f",
        expect![[r#"
            s::f: `f` in src/s.rs
              unresolved a::x at `a::x`
              unresolved a::y at `a::y`
              unresolved T::g at `T::g`
              unresolved again::f at `again::f`
              unresolved super::super::f at `super::super::f`
        "#]],
    );
}

#[test]
fn deep_nesting_is_refused() {
    let nest = |open: &str, close: &str, n| format!("fn f() {{ {}1{}; }}", open.repeat(n), close.repeat(n));
    let files = [
        ("fits", nest("(", ")", 490)),
        ("types", format!("fn f(_: {}u8) {{}}", "&".repeat(3_900))),
        ("table", format!("fn f() {{ [{}]; }}", "1, ".repeat(50_000))),
        ("brackets", nest("(", ")", 100_000)),
        ("prefixes", nest("!", "", 100_000)),
        ("sums", nest("1 + ", "", 100_000)),
        ("closures", nest("|a, b| ", "", 100_000)),
    ];
    let fixture: String = files.iter().map(|(name, text)| format!("//- src/{name}.rs\n{text}")).collect();
    check(
        &fixture,
        "fits::f types::f table::f brackets::f prefixes::f sums::f closures::f",
        expect![[r#"
            fits::f: `f` in src/fits.rs
            types::f: `f` in src/types.rs
            table::f: `f` in src/table.rs
            brackets::f: NotFound
            prefixes::f: NotFound
            sums::f: NotFound
            closures::f: NotFound
        "#]],
    );
}
