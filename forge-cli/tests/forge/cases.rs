//! Holds a program to the verdicts that it states.
//!
//! A line `//~ ITEM STATUS [KIND] [level=..] [scope=..] [origin=..]` states one, and `a|b` allows either. An item
//! with no such line must be certified at L3 or above.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::sandbox::Sandbox;

const MARK: &str = "//~";

pub fn faults(source: &str) -> Vec<String> {
    faults_under("", source)
}

pub fn faults_under(flags: &str, source: &str) -> Vec<String> {
    let stated: BTreeMap<_, _> = source.lines().filter_map(|line| line.strip_prefix(MARK)).map(Stated::parse).collect();
    // The checker never sees what it is expected to say.
    let hidden: String =
        source.split_inclusive('\n').map(|line| if line.starts_with(MARK) { "\n" } else { line }).collect();
    let run = Sandbox::new(&[("case.th", &hidden)]).forge(&format!("check case.th --json --no-cache {flags}"));
    let report = run.json();
    let Some(items) = report["items"].as_array().filter(|items| !items.is_empty()) else {
        return vec![format!("no item is reported: {report}")];
    };

    let unlisted = stated.keys().filter(|name| items.iter().all(|item| item["item"] != **name));
    let mut faults: Vec<_> = unlisted.map(|name| format!("{name} is not in the report")).collect();
    let (_, certified) = Stated::parse("_ certified");
    for item in items {
        let name = item["item"].as_str().unwrap();
        faults.extend(stated.get(name).unwrap_or(&certified).mismatch(item).map(|why| format!("{name}: {why}")));
    }
    let code = i32::from(items.iter().any(|item| item["status"] != "certified"));
    faults.extend((run.code != code).then(|| format!("the exit code is {}, not {code}", run.code)));
    faults
}

/// The values that each key may have.
struct Stated<'a>(BTreeMap<&'a str, Vec<&'a str>>);

impl<'a> Stated<'a> {
    fn parse(line: &'a str) -> (&'a str, Stated<'a>) {
        let mut words = line.split_whitespace();
        let item = words.next().expect("a stated verdict names its item");
        let mut positional = ["status", "kind"].into_iter();
        let keyed = words.map(|word| word.split_once('=').unwrap_or_else(|| (positional.next().unwrap(), word)));
        let mut allowed: BTreeMap<_, Vec<_>> = keyed.map(|(key, values)| (key, values.split('|').collect())).collect();
        if allowed["status"] == ["certified"] {
            allowed.entry("level").or_insert(vec!["L3", "L4"]);
        }
        (item, Stated(allowed))
    }

    fn allows(&self, key: &str, value: &Value) -> bool {
        self.0.get(key).is_none_or(|allowed| allowed.iter().any(|allowed| value == allowed))
    }

    fn mismatch(&self, item: &Value) -> Option<String> {
        let findings = item["findings"].as_array().unwrap();
        let of_the_kind = || findings.iter().filter(|finding| self.allows("kind", &finding["kind"]));
        let holds = |key: &str| match key {
            "kind" => of_the_kind().next().is_some(),
            "origin" => of_the_kind().any(|finding| self.allows(key, &finding["witness"]["origin"])),
            _ => self.allows(key, &item[key]),
        };
        let (key, allowed) = self.0.iter().find(|(key, _)| !holds(key))?;
        let seen =
            findings.iter().map(|it| format!("\n    {} {} {}", it["kind"], it["witness"]["origin"], it["message"]));
        let verdict = format!("{} {} {}", item["status"], item["level"], item["scope"]);
        Some(format!("{key} should be {}; got {verdict}{}", allowed.join("|"), seen.collect::<String>()))
    }
}
