//! `forge new`.

use std::path::PathBuf;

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
}

pub fn run(args: &Args) -> Result<Created, Failure> {
    let files = thermite_db::create_package(&args.name)?.iter().map(|file| file.display().to_string()).collect();
    Ok(Created { schema: "thermite/new/1", folder: args.name.display().to_string(), files })
}

impl Answer for Created {
    fn text(&self) -> String {
        let created: String = self.files.iter().map(|file| format!("created {}\n", harmless(file))).collect();
        format!("{created}\nnext: forge check {}\n", harmless(&self.folder))
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
