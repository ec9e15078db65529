//! The files of a release: a wheel that depends on Z3's, and an archive that holds Z3.

mod wheel;

use std::{env, fs, path::Path, process::Command};

use thermite_ladder::solver::Z3;

use crate::{Result, workspace_root};

const DOCUMENTS: [&str; 4] = ["README.md", "THERMITE.skill.md", "LICENSE-APACHE", "LICENSE-MIT"];

pub fn run() -> Result<()> {
    // In both, Z3 lies beside the program, which so needs no copy of its own.
    let forge = crate::build_release(&["--no-default-features", "--features=models,serve"])?;
    for (name, contents) in [wheel::pack(&fs::read(&forge)?)?, archive(&forge)?] {
        let path = crate::target_folder().join("dist").join(name);
        thermite_db::replace_file(&path, &contents)?;
        println!("wrote {}", fs::canonicalize(path)?.display());
    }
    Ok(())
}

/// Its name, and its contents.
fn archive(forge: &Path) -> Result<(String, Vec<u8>)> {
    let z3 = Z3::new()?;
    let z3 = z3.path().ok_or("there is no file of Z3 to pack; set THERMITE_Z3_DIR")?;
    let name = format!("thermite-{}-{}-{}", thermite_db::VERSION, env::consts::ARCH, env::consts::OS);
    let staging = tempfile::tempdir()?;
    let mut files =
        vec![(forge.into(), "bin/forge".to_owned()), (z3.into(), format!("lib/libz3{}", env::consts::DLL_SUFFIX))];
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
    let output =
        tar.args(["--owner=0", "--group=0", "--numeric-owner", "-cz", &name]).current_dir(&staging).output()?;
    if !output.status.success() {
        return Err(format!("tar failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok((format!("{name}.tar.gz"), output.stdout))
}

/// Z3 is under the MIT licence too, but its wheel does not carry the text.
fn licence_of_z3() -> Result<String> {
    let ours = fs::read_to_string(workspace_root().join("LICENSE-MIT"))?;
    let terms = &ours[ours.find("Permission is hereby granted").ok_or("LICENSE-MIT has lost its terms")?..];
    Ok(format!("libz3 is Z3.\nCopyright (c) Microsoft Corporation\n\n{terms}"))
}
