//! The tools in `examples/`, against other programs that do the same.

use std::{
    fs::File,
    os::{fd::OwnedFd, unix::net::UnixDatagram},
    process::{Command, Output, Stdio},
};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{examples::example, sandbox::Sandbox};

const LONGEST_CHUNKS: [usize; 3] = [1, 70, 5000];

/// Each read of a datagram socket gives one chunk, and an empty one reads as the end.
fn in_chunks(mut command: Command, input: &[u8], longest: usize, random: &mut Rng) -> Output {
    let (ours, theirs) = UnixDatagram::pair().unwrap();
    let child = command.stdin(OwnedFd::from(theirs)).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(command);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut rest = input;
            while let Some(chunk) = rest.split_off(..random.usize(1..=longest).min(rest.len())) {
                // A tool that has found a fault reads no further.
                if ours.send(chunk).is_err() || chunk.is_empty() {
                    break;
                }
            }
        });
        child.wait_with_output().unwrap()
    })
}

fn of_file(sandbox: &Sandbox, mut command: Command, input: &[u8]) -> Output {
    sandbox.write("input", input);
    command.stdin(File::open(sandbox.path("input")).unwrap()).output().unwrap()
}

/// What the built tool does, which must not depend on the chunks.
fn ours(sandbox: &Sandbox, arguments: &[&str], input: &[u8], random: &mut Rng) -> Output {
    let command = || {
        let mut command = sandbox.program("tool");
        command.args(arguments);
        command
    };
    let whole = of_file(sandbox, command(), input);
    for longest in LONGEST_CHUNKS.into_iter().filter(|longest| input.len() < longest * 2000) {
        assert_eq!(in_chunks(command(), input, longest, random), whole, "{longest}: {}", input.escape_ascii());
    }
    whole
}

fn coreutils(sandbox: &Sandbox, program: &str, arguments: &[&str], input: &[u8]) -> Output {
    let mut command = Command::new(program);
    command.args(arguments).env("LC_ALL", "C");
    of_file(sandbox, command, input)
}

fn built(name: &str) -> (Sandbox, Rng) {
    let sandbox = example(name);
    let manifest = sandbox.ok("build --out tool --json").json();
    assert_eq!(manifest["report"]["level"], "L3");
    (sandbox, Rng::with_seed(7))
}

/// Every length around a block and a line, and some around a buffer.
fn random_inputs(random: &mut Rng) -> Vec<Vec<u8>> {
    let lengths = (0..135).chain([767, 768, 769, 65_535, 65_536, 65_537, 200_001]);
    lengths.map(|length| (0..length).map(|_| random.u8(..)).collect()).collect()
}

fn damaged(text: &[u8], alphabet: &[u8], random: &mut Rng) -> Vec<u8> {
    let (mut text, byte) = (text.to_vec(), *random.choice(alphabet).unwrap());
    let at = random.usize(..=text.len());
    match random.u8(..4) {
        0 if at < text.len() => text[at] = byte,
        1 if at < text.len() => _ = text.remove(at),
        2 => text.truncate(at),
        _ => text.insert(at, byte),
    }
    text
}

/// Plants a bug in the body of `main`, which must be refused with an input.
fn assert_refuses(sandbox: &Sandbox, right: &str, wrong: &str) {
    let source = sandbox.read("src/main.th");
    let (front, back) = source.rsplit_once(right).unwrap();
    sandbox.write("src/main.th", format!("{front}{wrong}{back}"));
    let report = sandbox.forge("check . main --json --no-battery").json();
    let main = report["items"].as_array().unwrap().iter().find(|it| it["item"] == "main").unwrap();
    let witness = &main["findings"][0]["witness"];
    assert!(witness["origin"] == "input" && witness["values"]["input"].is_string(), "{main:#}");
}

#[test]
fn sha256sum_agrees_with_coreutils() {
    let (sandbox, mut random) = built("sha256sum");
    for input in random_inputs(&mut random) {
        assert_eq!(ours(&sandbox, &[], &input, &mut random), coreutils(&sandbox, "sha256sum", &[], &input));
    }
    assert_refuses(&sandbox, r#""  -\n""#, r#"" -\n""#);
}

#[test]
fn base64_agrees_with_coreutils() {
    let (sandbox, mut random) = built("base64");
    let mut refused = 0;
    for input in random_inputs(&mut random) {
        let encoded = ours(&sandbox, &[], &input, &mut random);
        assert_eq!(encoded, coreutils(&sandbox, "base64", &[], &input));
        assert_eq!(ours(&sandbox, &["-d"], &encoded.stdout, &mut random).stdout, input);
        let text = damaged(&encoded.stdout, b"=\n\r Az/-\0\xff", &mut random);
        let (found, expected) =
            (ours(&sandbox, &["-d"], &text, &mut random), coreutils(&sandbox, "base64", &["-d"], &text));
        // From 9.5 on, coreutils takes a missing `=` and refuses stray bits, both of which RFC 4648 leaves open.
        let symbols: Vec<u8> = text.iter().copied().filter(|&byte| byte != b'\n').collect();
        if symbols.contains(&b'=')
            || (!symbols.len().is_multiple_of(4) && symbols.iter().all(|it| !b"\r -\0\xff".contains(it)))
        {
            assert_eq!(found.stdout, expected.stdout, "{}", text.escape_ascii());
        } else {
            assert_eq!(found, expected, "{}", text.escape_ascii());
        }
        refused += usize::from(!found.status.success());
    }
    assert!(refused > 50);
    assert_refuses(&sandbox, "    1\n", "    0\n");
}

fn random_json(depth: u32, random: &mut Rng) -> Value {
    let text = |random: &mut Rng| -> String {
        (0..random.u8(..6))
            .map(|_| *random.choice(&['a', ' ', '"', '\\', '\n', '\u{1}', 'é', '€', '😀', '[']).unwrap())
            .collect()
    };
    match random.u8(..if depth == 0 { 5 } else { 9 }) {
        0 => Value::Null,
        1 => json!(random.bool()),
        2 => json!(random.i64(-1000..1000)),
        3 => json!(f64::from(random.i8(..)) * [0.25, 1e30, 1e-30][random.usize(..3)]),
        4 => json!(text(random)),
        5 | 6 => (0..random.u8(..4)).map(|_| random_json(depth - 1, random)).collect(),
        _ => (0..random.u8(..4)).map(|_| (text(random), random_json(depth - 1, random))).collect(),
    }
}

/// A raw value is held to the grammar alone, and not to the range of a float or to pairs of surrogates.
fn is_json(text: &[u8]) -> bool {
    str::from_utf8(text).is_ok_and(|text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok())
}

#[test]
#[ignore = "it is slow"]
fn json_agrees_with_serde_json() {
    let (sandbox, mut random) = built("json");
    let mut refused = 0;
    for _ in 0..60 {
        let value = random_json(4, &mut random);
        let text = format!(" \t{value:#}\r\n");
        let found = ours(&sandbox, &[], text.as_bytes(), &mut random);
        assert_eq!((found.status.code(), found.stdout), (Some(0), value.to_string().into_bytes()));
        for _ in 0..3 {
            let text = damaged(text.as_bytes(), b"\"\\,:[]{}0-.eE+u \n\x0c\0\x80\xc0\xed\xf4", &mut random);
            let found = ours(&sandbox, &[], &text, &mut random);
            assert_eq!(found.status.code(), Some(i32::from(!is_json(&text))), "{}", text.escape_ascii());
            assert_eq!(found.stderr.starts_with(b"json: invalid at offset "), !is_json(&text));
            refused += usize::from(!is_json(&text));
        }
    }
    assert!((40..175).contains(&refused), "{refused}");

    let nested = |depth: usize| ["[", "]"].map(|it| it.repeat(depth)).concat().into_bytes();
    assert_eq!(ours(&sandbox, &[], &nested(10_000), &mut random).stdout, nested(10_000));
    assert_eq!(ours(&sandbox, &[], &nested(10_001), &mut random).stderr, b"json: invalid at offset 10000\n");
    assert_refuses(&sandbox, "is_a_value && c.next < 0", "is_a_value");
}
