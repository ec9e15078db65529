//! The trust statement, the manifest, rechecking and sign-offs.

use std::fs;

use insta::assert_snapshot;
use serde_json::Value;

use crate::sandbox::{Run, Sandbox, in_workspace};

/// A package with one of everything, and the manifest that the first release wrote for it.
const SAMPLE: &str = "test-data/formats/manifest-v1";

fn sample_in(folders: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    folders.iter().for_each(|folder| sandbox.copy_from_workspace(SAMPLE, folder));
    sandbox
}

/// The kinds of drift, each once.
fn drift(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let run = sandbox.forge(&format!("audit --json {arguments}"));
    let mut kinds: Vec<String> =
        run.json()["drift"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap().into()).collect();
    kinds.dedup();
    assert_eq!(run.code, i32::from(!kinds.is_empty()), "{}", run.stdout);
    kinds
}

pub fn assert_fits_the_schema(manifest: &str) {
    // Closed, so that a field which it does not describe fails too.
    let schema = fs::read_to_string(in_workspace("docs/manifest.schema.json")).unwrap();
    let schema = schema.replace("\"properties\":", "\"additionalProperties\": false, \"properties\":");
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("manifest.json", serde_json::from_str(&schema).unwrap()).unwrap();
    let index = compiler.compile("manifest.json", &mut schemas).unwrap();
    let mut manifest: Value = serde_json::from_str(manifest).unwrap();
    schemas.validate(&manifest, index).unwrap_or_else(|error| panic!("{error:#}"));
    manifest["level"] = "L0".into();
    assert!(schemas.validate(&manifest, index).is_err());
}

#[test]
#[ignore = "it is slow"]
fn builds_in_different_folders_are_identical_and_recheck_names_each_change() {
    let sandbox = sample_in(&["one", "somewhere/else"]);
    sandbox.ok("build one --out first");
    let mut second = sandbox.command("build --no-cache --jobs 1 --out ../../second");
    assert_eq!(Run::of(second.current_dir(sandbox.path("somewhere/else")).env("RUSTFLAGS", "-Copt-level=1")).code, 0);
    let (binary, manifest) = (fs::read(sandbox.path("first")).unwrap(), sandbox.read("first.manifest.json"));
    assert!(binary == fs::read(sandbox.path("second")).unwrap());
    assert_eq!(manifest, sandbox.read("second.manifest.json"));
    assert_fits_the_schema(&manifest);
    assert_eq!(sandbox.run("first", &["20"]).all(), "[0] 41\n");
    assert_eq!(drift(&sandbox, "somewhere/else --recheck first.manifest.json"), [""; 0]);

    sandbox.write("second", [&binary[..], b"\0"].concat());
    assert_eq!(drift(&sandbox, "one --recheck second.manifest.json"), ["artifact"]);
    sandbox.write("second.manifest.json", manifest.replacen("\"L1\"", "\"L3\"", 1));
    assert_eq!(drift(&sandbox, "one --recheck second.manifest.json --artifact first"), ["manifest", "statement"]);
    sandbox.write("one/helper/src/lib.rs", "pub fn double(x: u32) -> u32 { x }\n");
    assert_eq!(drift(&sandbox, "one --recheck first.manifest.json"), ["source", "rebuild"]);
}

#[test]
fn a_library_is_reproducible_and_rechecked_file_by_file() {
    let sandbox = sample_in(&["one", "two"]);
    let [first, second] = ["one", "two"].map(|folder| {
        sandbox.ok(&format!("build {folder} --lib"));
        sandbox.read(&format!("{folder}/target/lib/sample/forge-manifest.json"))
    });
    assert_eq!(first, second);
    assert_fits_the_schema(&first);
    let recheck = "one --recheck two/target/lib/sample/forge-manifest.json";
    assert_eq!(drift(&sandbox, recheck), [""; 0]);
    let planted = "two/target/lib/sample/local/helper/build.rs";
    sandbox.write(planted, "fn main() {}");
    assert_eq!(drift(&sandbox, recheck), ["artifact"]);
    assert!(sandbox.forge("build two --lib").stderr.contains("build.rs exists, and is not a file that forge built"));
    fs::remove_file(sandbox.path(planted)).unwrap();
    sandbox.write("two/target/lib/sample/src/thermite/contracts.rs", "");
    sandbox.write("one/src/main.th", sandbox.read("one/src/main.th").replace("x + 1", "x + 2"));
    assert_eq!(drift(&sandbox, recheck), ["source", "artifact", "statement"]);
}

#[test]
fn the_sample_of_format_1_still_opens_and_its_sign_off_still_holds() {
    let sandbox = sample_in(&["sample"]);
    let manifest = sandbox.read("sample/sample.manifest.json");
    assert_fits_the_schema(&manifest);
    assert_eq!(serde_json::from_str::<thermite_db::Manifest>(&manifest).unwrap().to_json(), manifest);
    // Its binary is not kept, and another toolchain may well build another.
    let mut kinds = drift(&sandbox, "sample --recheck sample/sample.manifest.json");
    kinds.retain(|kind| kind != "tool" && kind != "rebuild");
    assert_eq!(kinds, ["artifact"]);

    for (text, cause) in
        [("{", "is not a manifest"), ("[]", "is not a manifest"), (r#"{"schema": "thermite/manifest/2"}"#, "update")]
    {
        sandbox.write("bad.json", text);
        let run = sandbox.forge("audit sample --recheck bad.json");
        assert!(run.code == 2 && run.stderr.contains(cause), "{}", run.all());
    }
}

#[test]
fn the_statement_shows_contracts_and_trust_and_no_body() {
    let text = sample_in(&["sample"]).ok("audit sample").stdout;
    assert_snapshot!(text[..text.find("Checked by").unwrap()]);
}

#[test]
fn a_sign_off_is_a_second_partys_and_is_tied_to_the_meaning() {
    let sandbox = sample_in(&["."]);
    let verdict = |file: &str, from: &str, to: &str| {
        let original = sandbox.read(file);
        assert!(original.contains(from));
        sandbox.write(file, original.replace(from, to));
        let report = sandbox.forge("check --json").json();
        sandbox.write(file, original);
        report["findings"][0]["message"].as_str().map(|message| message.replace("the slag fn `next` ", ""))
    };
    assert_eq!(verdict("src/main.th", "  x + 1\n", "  // One more.\n  x+1\n"), None);
    assert_eq!(verdict("src/main.th", "fn next(x: u32)", "fn next(\n  x: u32,\n)"), None);
    assert_eq!(verdict("src/main.th", "next(double(x))", "{ next(double(x)) }"), None);
    let changed = Some("has changed since security signed it off".to_owned());
    assert_eq!(verdict("src/main.th", "  x + 1\n", "  1 + x\n"), changed);
    assert_eq!(verdict("src/main.th", "LIMIT: u32 = 200", "LIMIT: u32 = 201"), changed);
    assert_eq!(verdict("forge.toml", "\"security\"", "\" Core\"").unwrap(), "is signed off by its own owner,  Core");
    assert_eq!(verdict("forge.toml", "next = ", "other = ").unwrap(), "has no sign-off");
}

#[test]
fn the_page_keeps_the_users_text_as_text() {
    let sandbox = sample_in(&["."]);
    sandbox.ok("audit --html audit.html");
    let page = sandbox.read("audit.html");
    assert!(!page.contains("<script") && !page.contains("src=") && !page.contains("next(double(x))"));

    let Some(document) = sandbox.browse(sandbox.path("audit.html").to_str().unwrap()) else { return };
    assert!(
        document.contains("<dd>kept \"short\" &lt;/script&gt;&lt;script&gt;alert(1)&lt;/script&gt;</dd>"),
        "{document}"
    );
    assert!(document.contains(r##"<a class="L1" href="#item-double"><title>double: pure</title><rect"##), "{document}");
    assert_eq!(document.matches("<path class=\"call\"").count(), 2);
}
