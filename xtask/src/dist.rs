//! An archive of `forge` with its Z3, which works wherever it is unpacked.

use std::{env, fs, path::Path, process::Command};

use thermite_ladder::solver::Z3;

use crate::{Result, workspace_root};

const DOCUMENTS: [&str; 4] = ["README.md", "THERMITE.skill.md", "LICENSE-APACHE", "LICENSE-MIT"];

pub fn run() -> Result<()> {
    let z3 = Path::new(Z3::LIBRARY.ok_or("this build has no Z3")?);
    let forge = crate::build_release(&[("THERMITE_Z3_LOADED_FROM", "$ORIGIN/../lib/libz3.so")])?;
    let name = format!("thermite-{}-{}-{}", thermite_db::VERSION, env::consts::ARCH, env::consts::OS);
    let (out, staging) = (crate::target_folder().join("dist"), tempfile::tempdir()?);
    let mut files = vec![(forge, "bin/forge".to_owned()), (z3.into(), "lib/libz3.so".into())];
    files.extend(DOCUMENTS.map(|document| (workspace_root().join(document), document.into())));
    for page in fs::read_dir(workspace_root().join("docs"))? {
        let page = page?;
        files.push((page.path(), format!("docs/{}", page.file_name().display())));
    }
    for (from, to) in files {
        let to = staging.path().join(&name).join(to);
        fs::create_dir_all(to.parent().expect("it is in the folder"))?;
        fs::copy(&from, to).map_err(|error| format!("{}: {error}", from.display()))?;
    }
    fs::write(staging.path().join(&name).join("lib/LICENSE-Z3"), licence_of_z3()?)?;
    if !Command::new(staging.path().join(&name).join("bin/forge"))
        .args(["doctor", "--no-cache"])
        .output()?
        .status
        .success()
    {
        return Err("the copy of forge does not work with the copy of Z3".into());
    }
    let mut tar = Command::new("tar");
    let output = tar
        .args(["--sort=name", "--owner=0", "--group=0", "--numeric-owner", "-cz", &name])
        .current_dir(&staging)
        .output()?;
    if !output.status.success() {
        return Err(format!("tar failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    let archive = out.join(format!("{name}.tar.gz"));
    thermite_db::replace_file(&archive, &output.stdout)?;
    println!("wrote {}", fs::canonicalize(archive)?.display());
    Ok(())
}

/// Z3 is under the MIT licence too, but its wheel does not carry the text.
fn licence_of_z3() -> Result<String> {
    let ours = fs::read_to_string(workspace_root().join("LICENSE-MIT"))?;
    let terms = &ours[ours.find("Permission is hereby granted").ok_or("LICENSE-MIT has lost its terms")?..];
    Ok(format!("libz3.so is Z3.\nCopyright (c) Microsoft Corporation\n\n{terms}"))
}
