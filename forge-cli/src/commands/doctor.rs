//! `forge doctor`.

use serde::Serialize;
use thermite_db::Facility;

use crate::{
    options::Common,
    output::{
        answer::{Answer, Fault},
        render::terminal::harmless,
    },
};

#[derive(Serialize)]
pub struct Examined {
    schema: &'static str,
    version: &'static str,
    facilities: Vec<Facility>,
}

pub fn run(common: &Common) -> Examined {
    let facilities = thermite_db::examine(common.settings().cache_dir.as_deref());
    Examined { schema: "thermite/doctor/1", version: thermite_db::VERSION, facilities }
}

impl Answer for Examined {
    fn text(&self) -> String {
        let line = |Facility { name, usable, detail, purpose, remedy, .. }: &Facility| {
            let advice = remedy.as_ref().map(|remedy| format!("{:17} it is for {purpose}; to get it, {remedy}\n", ""));
            format!(
                "{name:<9}{:<8} {}\n{}",
                if *usable { "ok" } else { "missing" },
                harmless(detail),
                advice.unwrap_or_default()
            )
        };
        format!("forge {}\n{}", self.version, self.facilities.iter().map(line).collect::<String>())
    }

    fn fault(&self) -> Option<Fault> {
        self.facilities.iter().any(|facility| facility.required && !facility.usable).then_some(Fault::Toolchain)
    }
}
