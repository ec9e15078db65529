//! `forge new`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::output::{
    answer::{Answer, Failure, Fault},
    render::terminal::harmless,
};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make, which also names the package
    name: PathBuf,
}

#[derive(Serialize)]
pub struct Created {
    schema: &'static str,
    folder: String,
    files: Vec<String>,
    #[serde(skip)]
    next: String,
}

pub fn run(args: &Args) -> Result<Created, Failure> {
    let next = format!("forge check {}", args.name.display());
    Ok(Created::new(&args.name, &thermite_db::create_package(&args.name)?, next))
}

impl Created {
    pub fn new(folder: &Path, files: &[PathBuf], next: String) -> Created {
        let files = files.iter().map(|file| file.display().to_string()).collect();
        Created { schema: "thermite/new/1", folder: folder.display().to_string(), files, next }
    }
}

impl Answer for Created {
    fn text(&self) -> String {
        let created: String = self.files.iter().map(|file| format!("created {}\n", harmless(file))).collect();
        format!("{created}\nnext: {}\n", harmless(&self.next))
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
