//! The package's own Rust: shims, local crates, the effects found in them, and whose fault an error is.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

fn boundary(path: &str, row: &str) -> String {
    format!("#[boundary(\"{path}\")]\nfn double(x: u32) -> u32\n  req x < 100\n  ens result == 2 * x\n  fx  {row};\n")
}

#[test]
fn a_chain_of_local_crates_is_built_hashed_and_checked_at_the_crossing() {
    let files = [
        (
            "rust/Cargo.toml",
            "[workspace]\nmembers = [\"*\"]\npackage.edition = \"2024\"\ndependencies.inner = { path = \"inner\" }\n",
        ),
        (
            "rust/outer/Cargo.toml",
            "[package]\nname = \"outer\"\nedition.workspace = true\n[dependencies]\ninner.workspace = true\n",
        ),
        ("rust/outer/src/lib.rs", "pub fn double(x: u32) -> u32 { inner::plus(x, x) }\n"),
        ("rust/inner/Cargo.toml", "[package]\nname = \"inner\"\nedition = \"2021\"\n"),
        ("rust/inner/src/lib.rs", "pub fn plus(a: u32, b: u32) -> u32 { if a == 3 { 7 } else { a + b } }\n"),
        (
            "demo/forge.toml",
            "format = 1\n[package]\nname = \"demo\"\n[dependencies]\nmy-math = { path = \"../rust/outer\", package = \"outer\" }\n",
        ),
        ("demo/src/main.th", &boundary("my_math::double", "pure")),
    ];
    let sandbox = Sandbox::new(&files);
    let built = sandbox.ok("build demo --out double --json").json();
    assert!(built["manifest"]["sources"]["../rust/inner/src/lib.rs"].is_string());
    assert_eq!(sandbox.run("double", &["4"]).all(), "[0] 8\n");
    assert_eq!(sandbox.run("double", &["3"]).code, 101);

    sandbox.write(
        "rust/inner/src/lib.rs",
        "pub fn plus(a: u32, b: u32) -> u32 {\n    eprintln!(\"{a}\");\n    a + b\n}\n",
    );
    assert_snapshot!(sandbox.forge("check demo").all());
}

#[test]
fn an_effect_that_is_found_must_be_in_the_row() {
    let shim = "pub fn double(x: u32) -> u32 {\n    let _ = std::fs::read(\"/data/a\");\n    other::thing(x)\n}\n";
    let sandbox = Sandbox::package(
        "[resources]\ndb = { path = \"/data\" }\nlogs = { path = \"/logs\" }\n",
        &[("src/host.rs", shim)],
    );
    let rows = [
        ("pure", false),
        ("write(\"/data\")", false),
        ("read(\"/logs\")", false),
        ("read(logs)", false),
        ("read(stdin)", false),
    ];
    for (row, is_covered) in
        rows.into_iter().chain([("read(\"/data\")", true), ("read(db)", true), ("read(unbound)", true)])
    {
        sandbox.write("src/main.th", boundary("host::double", row));
        let item = &sandbox.forge("check --json").json()["items"][0];
        let expected = if is_covered { ["certified", "unresolved_call"] } else { ["error", "effect"] };
        assert_eq!([&item["status"], &item["findings"][0]["kind"]], expected, "{row}");
    }
}

#[test]
fn an_error_of_rustcs_is_shown_against_the_users_own_line() {
    let cases = [
        ("host::double", "pub fn double(x: u32) -> u32 {\n    x + \"1\".missing\n}\n"),
        ("host::double", "pub fn double(x: u64) -> u32 {\n    2 * x as u32\n}\n"),
        ("crate::host::double", "fn double(x: u32) -> u32 {\n    2 * x\n}\n"),
        ("hots::double", ""),
    ];
    let sandbox = Sandbox::package("", &[]);
    for (path, shim) in cases {
        sandbox.write("src/main.th", format!("\n{}", boundary(path, "pure")));
        sandbox.write("src/host.rs", shim);
        let run = sandbox.forge("build --lib --json");
        let finding = &run.json()["report"]["findings"][0];
        let expected = match path {
            "host::double" if shim.contains("missing") => ("src/host.rs", 2),
            "host::double" => ("src/main.th", 3),
            _ => ("src/main.th", 2),
        };
        assert_eq!((run.code, &finding["kind"]), (1, &"rust".into()), "{}", run.stdout);
        assert_eq!((finding["file"].as_str().unwrap(), finding["line"].as_i64().unwrap()), expected, "{finding}");
    }
}

#[test]
fn a_faulty_dependency_or_shim_name_is_a_fault_of_the_package() {
    let cases = [
        ("[dependencies]\na = 1\n", "src/host.rs"),
        ("[dependencies]\na = { git = \"..\" }\n", "src/host.rs"),
        ("[dependencies]\n\"a b\" = \"1\"\n", "src/host.rs"),
        ("[dependencies]\na = { path = \"nowhere\" }\n", "src/host.rs"),
        ("", "src/main.rs"),
        ("", "src/my-host.rs"),
    ];
    let attempt = |(settings, shim)| {
        Sandbox::package(settings, &[("src/main.th", &boundary("host::double", "pure")), (shim, "")])
            .forge("build")
            .all()
    };
    assert_snapshot!(cases.map(attempt).concat());
    let unusable = attempt(("[dependencies]\na = \"not a version\"\n", "src/host.rs"));
    assert!(unusable.starts_with("[1] error[rust]") && unusable.contains("not a version"), "{unusable}");
}

#[test]
fn a_shim_includes_files_beside_it_and_hides_no_type() {
    let shim = "pub fn double(x: u32) -> u32 { include!(\"factor.txt\") * x }\n";
    let source = boundary("host::double", "pure");
    let sandbox = Sandbox::package("", &[("src/main.th", &source), ("src/host.rs", shim), ("src/factor.txt", "2")]);
    assert_eq!(sandbox.ok("run -- 21").stdout, "42\n");
    sandbox.write("src/types.th", "struct host { port: u16 }\n");
    let run = sandbox.forge("build --lib");
    assert!(run.code == 1 && run.stdout.contains("has the name of `src/host.rs`"), "{}", run.all());
}
