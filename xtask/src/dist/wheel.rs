//! A Python wheel whose one script is `forge`.

use std::{
    env::consts::{ARCH, OS},
    fs,
    io::{Cursor, Write},
};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};
use thermite_db::VERSION;
use thermite_ladder::solver::Z3;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{Result, workspace_root};

const NAME: &str = "thermite_forge";

/// Its name, and its contents.
pub(super) fn pack(forge: &[u8]) -> Result<(String, Vec<u8>)> {
    let (tag, info) = (format!("py3-none-{}", platform(forge)?), format!("{NAME}-{VERSION}.dist-info"));
    let metadata = format!(
        "Metadata-Version: 2.4\nName: {}\nVersion: {VERSION}\n\
         Summary: forge, the toolchain that proves Thermite programs\nLicense-Expression: {}\n\
         License-File: LICENSE-APACHE\nLicense-File: LICENSE-MIT\nRequires-Dist: z3-solver=={}\n",
        NAME.replace('_', "-"),
        env!("CARGO_PKG_LICENSE"),
        Z3::RELEASE,
    );
    let wheel = format!("Wheel-Version: 1.0\nGenerator: cargo xtask dist\nRoot-Is-Purelib: false\nTag: {tag}\n");
    let mut files = vec![(format!("{NAME}-{VERSION}.data/scripts/forge"), forge.to_vec())];
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        files.push((format!("{info}/licenses/{licence}"), fs::read(workspace_root().join(licence))?));
    }
    files.extend([(format!("{info}/METADATA"), metadata.into()), (format!("{info}/WHEEL"), wheel.into())]);
    let line = |(path, contents): &(String, Vec<u8>)| {
        format!("{path},sha256={},{}\n", URL_SAFE_NO_PAD.encode(Sha256::digest(contents)), contents.len())
    };
    let record = files.iter().map(line).collect::<String>() + &format!("{info}/RECORD,,\n");
    files.push((format!("{info}/RECORD"), record.into()));

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, contents) in files {
        let mode = if path.ends_with("/forge") { 0o755 } else { 0o644 };
        zip.start_file(path, SimpleFileOptions::default().unix_permissions(mode))?;
        zip.write_all(&contents)?;
    }
    Ok((format!("{NAME}-{VERSION}-{tag}.whl"), zip.finish()?.into_inner()))
}

/// So that an installer refuses the wheel where the program would not start.
fn platform(forge: &[u8]) -> Result<String> {
    match (OS, ARCH) {
        ("linux", _) => Ok(format!("manylinux_2_{}_{ARCH}", newest_glibc(forge).ok_or("forge does not use glibc")?)),
        // Z3's wheel needs that version.
        ("macos", "aarch64") => Ok("macosx_13_0_arm64".into()),
        _ => Err(format!("there is no wheel for {OS} on {ARCH}").into()),
    }
}

/// The 34 of `GLIBC_2.34`, among the names in a program's table of strings.
fn newest_glibc(program: &[u8]) -> Option<u32> {
    let minor = |name: &[u8]| str::from_utf8(name.strip_prefix(b"GLIBC_2.")?).ok()?.split('.').next()?.parse().ok();
    program.split(|byte| *byte == 0).filter_map(minor).max()
}

#[cfg(test)]
mod tests {
    use std::{os::unix::fs::PermissionsExt, process::Command};

    use super::*;

    #[test]
    fn the_tag_names_the_newest_glibc_that_is_needed() {
        assert_eq!(newest_glibc(b"\0GLIBC_2.2.5\0GLIBC_2.34\0GLIBC_2.9\0GLIBC_PRIVATE\0a GLIBC_2.99\0"), Some(34));
    }

    #[test]
    fn pip_installs_the_program_as_a_script() {
        let (folder, program) = (tempfile::tempdir().unwrap(), b"\0GLIBC_2.17\0");
        let (name, contents) = pack(program).unwrap();
        fs::write(folder.path().join(&name), contents).unwrap();
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--target", "into", &name]);
        let output = pip.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let script = folder.path().join("into/bin/forge");
        assert_eq!(fs::read(&script).unwrap(), program);
        assert_ne!(script.metadata().unwrap().permissions().mode() & 0o100, 0);
    }
}
