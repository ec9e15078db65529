//! One of several parts of a package's items, for a machine of its own.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::error::Error;

/// Written `I/N`, where `I` counts from 1. An item's shard depends on nothing but its name and `N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    number: u32,
    of: u32,
}

impl Shard {
    pub(crate) fn holds(self, item: &str) -> bool {
        let hash = blake3::hash(item.as_bytes());
        u32::from_le_bytes(*hash.as_bytes().first_chunk().expect("it has 32 bytes")) % self.of == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Shard, Error> {
        let parts = text.split_once('/').and_then(|(number, of)| number.parse().ok().zip(of.parse().ok()));
        let shard = parts.map(|(number, of)| Shard { number, of }).filter(|it| (1..=it.of).contains(&it.number));
        shard.ok_or_else(|| Error::Invalid("a shard is written I/N, with I from 1 to N, as in 2/4".into()))
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Shard, Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> String {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}
