//! Times the tools in `examples/` on 100 MB, and `std`'s sort and hash map, against the same in Rust.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use serde_json::json;

use super::{Bench, Run, compiled::output_of, medians, report};
use crate::{Result, workspace_root};

const SIZE: usize = 100_000_000;
const RUNS: usize = 15;

const MANIFEST: &str = "[package]\nname = \"by-hand\"\nedition = \"2024\"\n[dependencies]\nproved = { path = \"proved\" }\n\
    fastrand = \"2\"\nserde_json = \"1\"\n[profile.release]\ncodegen-units = 1\n[workspace]\n";

fn write_input(path: &Path, [start, end]: [&str; 2], mut piece: impl FnMut() -> Vec<u8>) -> Result<()> {
    let (mut file, mut size) = (BufWriter::new(File::create(path)?), 0);
    file.write_all(start.as_bytes())?;
    while size < SIZE {
        let piece = piece();
        file.write_all(&piece)?;
        size += piece.len();
    }
    Ok(file.write_all(end.as_bytes()).and_then(|()| file.flush())?)
}

fn write_inputs(folder: &Path) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    write_input(&folder.join("bytes"), ["", ""], || random.u128(..).to_le_bytes().into())?;
    write_input(&folder.join("records"), ["[", "null]"], || {
        let name: String = (0..random.u8(5..30)).map(|_| random.alphanumeric()).collect();
        let record = json!({
            "id": random.u32(..), "is_open": random.bool(), "name": name, "note": "a \"café\"\n",
            "place": {"x": f64::from(random.i16(..)) / 8.0, "y": null}, "tags": [random.u8(..), random.u8(..)],
        });
        format!("{record:#},\n").into_bytes()
    })?;
    let mut encode = Command::new("base64");
    Ok(encode.arg(folder.join("bytes")).stdout(File::create(folder.join("symbols"))?).status().map(drop)?)
}

/// Read once the program has been given all of its input. What `wait4` tells includes this process's own peak.
fn peak_memory(program: &mut Command, input: &Path) -> Result<String> {
    let mut child = program.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    io::copy(&mut File::open(input)?, child.stdin.as_mut().expect("it is piped"))?;
    let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
    child.wait()?;
    Ok(status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?.trim().into())
}

pub(super) fn run(bench @ Bench { forge, folder, .. }: &Bench) -> Result<()> {
    let build = |package: &str, flags: &[&str], out: &str| {
        let mut build = Command::new(forge);
        output_of(
            build
                .args(["build", "--no-cache", package, "--out"])
                .arg(folder.join(out))
                .args(flags)
                .current_dir(workspace_root()),
        )
    };
    build("xtask/bench/tools/collections", &["--lib"], "proved")?;
    fs::create_dir(folder.join("src"))?;
    fs::copy(workspace_root().join("xtask/bench/tools/by_hand.rs"), folder.join("src/main.rs"))?;
    fs::write(folder.join("Cargo.toml"), MANIFEST)?;
    output_of(Command::new("cargo").args(["build", "--release", "--target-dir", "target"]).current_dir(folder))?;
    let by_hand = folder.join("target/release/by-hand");
    for line in output_of(&mut Command::new(&by_hand))?.lines() {
        let [theirs, ours, name] = line.rsplitn(3, ':').collect::<Vec<_>>()[..] else { return Err(line.into()) };
        report(name, [ours.parse()?, theirs.parse()?].map(Duration::from_nanos));
    }

    write_inputs(folder)?;
    for tool in ["sha256sum", "base64", "json"] {
        println!("{tool} checks in {:.1?}", bench.pass(&workspace_root().join("examples").join(tool), &[])?.time);
        build(&format!("examples/{tool}"), &[], tool)?;
    }
    let jobs = [
        ("sha256sum", None, "bytes"),
        ("base64", None, "bytes"),
        ("base64", Some("-d"), "symbols"),
        ("json", None, "records"),
    ];
    for (tool, flag, input) in jobs {
        let ours = folder.join(tool);
        let run = |program: &Path, first: Option<&str>, output: &str| {
            let mut shell = Command::new("sh");
            shell.args(["-c", &format!("exec \"$@\" < {input} > {output}"), "sh"]).arg(program).args(first).args(flag);
            Run::of(shell.current_dir(folder))
        };
        run(&ours, None, "ours")?;
        run(&by_hand, Some(tool), "theirs")?;
        output_of(Command::new("cmp").args(["ours", "theirs"]).current_dir(folder))?;
        let time = |program: &Path, first| Ok(run(program, first, "/dev/null")?.time);
        let time_ours = || time(&ours, None);
        let name = Vec::from_iter([tool].into_iter().chain(flag)).join(" ");
        report(&format!("{name} against by hand"), medians(RUNS, [&time_ours, &|| time(&by_hand, Some(tool))])?);
        if tool != "json" {
            report(&format!("{name} against coreutils"), medians(RUNS, [&time_ours, &|| time(tool.as_ref(), None)])?);
        }
        println!("{name} peaks at {}", peak_memory(Command::new(&ours).args(flag), &folder.join(input))?);
    }
    Ok(())
}
