fn main() {
    let forge = std::process::Command::new("forge").args(["build", "search", "--build-script"]).status();
    assert!(forge.expect("forge is on PATH").success());
}
