//! `forge cache`.

use serde::Serialize;
use thermite_db::CacheUsage;

use crate::{
    options::Common,
    output::{
        answer::{Answer, Failure, Fault},
        render::{count, terminal::harmless},
    },
};

#[derive(clap::Args)]
pub struct Args {
    /// Empty it first
    #[arg(value_name = "clean", value_parser = ["clean"], hide_possible_values = true)]
    clean: Option<String>,
}

#[derive(Serialize)]
pub struct Cache {
    schema: &'static str,
    folder: String,
    #[serde(flatten)]
    usage: CacheUsage,
    cap_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    freed_bytes: Option<u64>,
}

pub fn run(args: &Args, common: &Common) -> Result<Cache, Failure> {
    let settings = common.settings();
    let folder = settings.cache_dir.ok_or_else(|| Failure::usage("there is no cache; name one with --cache-dir"))?;
    let before = CacheUsage::of(&folder);
    let after =
        args.clean.as_ref().map(|_| thermite_db::clean_cache(&folder).map(|()| CacheUsage::of(&folder))).transpose()?;
    let bytes = |usage: CacheUsage| usage.entry_bytes + usage.build_bytes;
    Ok(Cache {
        schema: "thermite/cache/1",
        folder: folder.display().to_string(),
        usage: after.unwrap_or(before),
        cap_bytes: settings.cache_bytes,
        freed_bytes: after.map(|after| bytes(before).saturating_sub(bytes(after))),
    })
}

impl Answer for Cache {
    fn text(&self) -> String {
        let megabytes = |bytes: u64| format!("{:.1} MB", bytes as f64 / f64::from(1 << 20));
        let freed = self.freed_bytes.map(|bytes| format!("freed {}\n", megabytes(bytes))).unwrap_or_default();
        let [stored, cap, built] = [self.usage.entry_bytes, self.cap_bytes, self.usage.build_bytes].map(megabytes);
        let results = count(self.usage.entries as usize, "result");
        format!("{freed}{}: {results} in {stored} of at most {cap}, and {built} of builds\n", harmless(&self.folder))
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
