//! Generated functions, each in Thermite, WhyML and Dafny. No two have the same obligations.

use std::{fs, ops::Range, path::Path};

use crate::Result;

/// Of every five functions, two search, two sum and one calls an earlier one.
#[derive(Clone, Copy)]
pub(super) enum Function {
    Search {
        id: usize,
        limit: usize,
        divisor: u8,
        tests_less_first: bool,
    },
    Sum {
        id: usize,
        limit: usize,
        start: usize,
        weight: u8,
    },
    /// It gives `slope * x + offset`, most of that by way of `callee`.
    Line {
        id: usize,
        slope: usize,
        offset: usize,
        callee: Option<(usize, usize, usize)>,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Language {
    Thermite,
    WhyMl,
    Dafny,
}

/// They call only one another.
pub(super) fn functions(ids: Range<usize>) -> Vec<Function> {
    let (mut random, mut lines) = (fastrand::Rng::with_seed(ids.start as u64), Vec::new());
    let function = |id: usize| match id % 5 {
        0 | 2 => {
            Function::Search { id, limit: 1_000_000 + id, divisor: random.u8(2..5), tests_less_first: random.bool() }
        }
        1 | 3 => Function::Sum { id, limit: 100_000 + id, start: random.usize(..1_000), weight: random.u8(1..4) },
        _ => {
            let callee: Option<(usize, usize, usize)> = lines.iter().rev().nth(random.usize(..10)).copied();
            let (slope, offset) = callee.map_or((0, 0), |(_, slope, offset)| (slope, offset));
            let (slope, offset) = (slope + random.usize(2..9), offset + id);
            lines.push((id, slope, offset));
            Function::Line { id, slope, offset, callee }
        }
    };
    ids.map(function).collect()
}

/// Writes a package with so many functions to a file.
pub(super) fn write_package(folder: &Path, functions: &[Function], to_a_file: usize) -> Result<()> {
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("forge.toml"), "format = 1\n[package]\nname = \"bench\"\n")?;
    for (number, chunk) in functions.chunks(to_a_file).enumerate() {
        let head = if number == 0 { Language::Thermite.head() } else { "" };
        fs::write(folder.join(file_name(number)), head.to_owned() + &Language::Thermite.texts(chunk))?;
    }
    Ok(())
}

pub(super) fn file_name(number: usize) -> String {
    format!("src/part{number:03}.th")
}

impl Language {
    /// What the functions need declared.
    pub(super) fn head(self) -> &'static str {
        match self {
            Language::Thermite => {
                "spec fn prefix(a: &[u32], n: nat) -> int dec n { if n == 0 { 0 } else { prefix(a, (n - 1) as nat) + a[n - 1] } }\n\n"
            }
            Language::WhyMl => include_str!("../../bench/peers/head.mlw"),
            Language::Dafny => include_str!("../../bench/peers/head.dfy"),
        }
    }

    pub(super) fn texts(self, functions: &[Function]) -> String {
        functions.iter().map(|function| self.text(*function) + "\n").collect()
    }

    fn text(self, function: Function) -> String {
        let [search, sum, line] = match self {
            Language::Thermite => parts(include_str!("../../bench/peers/functions.th.in")),
            Language::WhyMl => parts(include_str!("../../bench/peers/functions.mlw.in")),
            Language::Dafny => parts(include_str!("../../bench/peers/functions.dfy.in")),
        };
        let filled = |template: &str, numbers: &[(&str, usize)]| {
            numbers.iter().fold(template.to_owned(), |text, (name, number)| text.replace(name, &number.to_string()))
        };
        match function {
            Function::Search { id, limit, divisor, tests_less_first } => {
                let mut lines: Vec<&str> = search.lines().collect();
                let less = lines.iter().position(|line| line.contains("mid + 1")).expect("a search goes right");
                if !tests_less_first {
                    lines.swap(less, less + 1);
                }
                filled(&(lines.join("\n") + "\n"), &[("ID", id), ("LIMIT", limit), ("DIVISOR", divisor.into())])
            }
            Function::Sum { id, limit, start, weight } => {
                filled(sum, &[("ID", id), ("LIMIT", limit), ("START", start), ("WEIGHT", weight.into())])
            }
            Function::Line { id, slope, offset, callee } => {
                let (_, their_slope, their_offset) = callee.unwrap_or_default();
                let call = match (callee, self) {
                    (None, _) => "0".to_owned(),
                    (Some((callee, ..)), Language::WhyMl) => format!("line{callee} x"),
                    (Some((callee, ..)), _) => format!("line{callee}(x)"),
                };
                let numbers = [
                    ("ID", id),
                    ("SLOPE", slope),
                    ("OFFSET", offset),
                    ("RISE", slope - their_slope),
                    ("SHIFT", offset - their_offset),
                ];
                filled(&line.replace("CALL", &call), &numbers)
            }
        }
    }
}

fn parts(templates: &str) -> [&str; 3] {
    templates.split("----\n").collect::<Vec<_>>().try_into().expect("there are three templates")
}

#[cfg(test)]
mod tests {
    use thermite_db::{Host, Settings};

    use super::*;

    #[test]
    fn each_function_is_certified_and_needs_a_query_of_its_own() {
        let folder = tempfile::tempdir().unwrap();
        write_package(folder.path(), &functions(0..15), 4).unwrap();
        let mut settings = Settings::default();
        settings.battery = false;
        let mut host = Host::new(settings).unwrap();
        host.load(folder.path()).unwrap();
        let report = host.snapshot().check().unwrap();
        assert!(report.passed && report.items.len() == 16, "{report:?}");
        assert!(report.stats.solver_queries >= 15 && report.stats.cache_hits == 0, "{:?}", report.stats);
    }
}
