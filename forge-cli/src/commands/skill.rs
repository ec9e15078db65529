//! `forge skill`.

use serde::Serialize;

use crate::{
    output::answer::{Answer, Fault},
    services::models::SKILL,
};

#[derive(Serialize)]
pub struct Skill {
    schema: &'static str,
    text: &'static str,
}

pub fn run() -> Skill {
    Skill { schema: "thermite/skill/1", text: SKILL }
}

impl Answer for Skill {
    fn text(&self) -> String {
        self.text.to_owned()
    }

    fn fault(&self) -> Option<Fault> {
        None
    }
}
