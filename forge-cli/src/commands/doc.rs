//! `forge doc`.

use std::path::Path;

use serde::Serialize;
use thermite_db::{Doc, Host, is_package_path};

use crate::{
    options::{self, Common},
    output::{
        answer::{Answer, Failure, Fault},
        render::terminal::harmless,
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// A dependency's name, `std`, `builtin`, a .th file or a package's folder [default: the package around the current folder]
    package: Option<String>,
    /// Only this item
    item: Option<String>,
}

#[derive(Serialize)]
pub struct Documentation {
    schema: &'static str,
    #[serde(flatten)]
    doc: Doc,
}

pub fn run(Args { package, item }: &Args, common: &Common) -> Result<Documentation, Failure> {
    let load = |path| options::load(path, common, common.settings()).map(|(host, _)| host);
    let (host, package, item) = match (package.as_deref(), item.as_deref()) {
        (Some(path), item) if is_package_path(Path::new(path)) => (load(Some(Path::new(path)))?, item, None),
        (Some(package), item) if matches!(package.split("::").next(), Some("builtin" | "std")) => {
            (std::mem::ManuallyDrop::new(Host::new(common.settings())?), Some(package), item)
        }
        (package, item) => (load(None)?, package, item),
    };
    Ok(Documentation::new(host.snapshot().doc(package, item)?))
}

impl Documentation {
    pub fn new(doc: Doc) -> Documentation {
        Documentation { schema: "thermite/doc/1", doc }
    }
}

impl Answer for Documentation {
    fn text(&self) -> String {
        let opening = Some(self.doc.comment.clone()).filter(|comment| !comment.is_empty());
        let items = self.doc.items.iter().map(|it| format!("{}{}\n", it.comment, it.declaration));
        let text = opening.into_iter().chain(items).collect::<Vec<_>>().join("\n");
        text.lines().map(|line| format!("{}\n", harmless(line))).collect()
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
