//! `forge skill`.

use serde::Serialize;

use crate::answer::{Answer, Fault};

pub const SKILL: &str = include_str!("../../../THERMITE.skill.md");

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
