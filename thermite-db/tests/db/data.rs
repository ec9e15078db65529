//! Contracts and witnesses, read as data.

use std::path::Path;

use expect_test::expect;
use serde_json::json;
use thermite_db::{Host, Settings, data::Value};
use walkdir::WalkDir;

use crate::fixture;

#[test]
fn a_contract_is_a_tree() {
    let mut host = Host::new(Settings::default()).unwrap();
    host.set_file(
        "main.th",
        "fn top<T>(xs: &mut Vec<T>) -> Option<u8> req (xs.len() + 1) * 2 > 0
           ens match result { Some(0 | 1) => true, _ => !false } fx read(\"a\"), alloc { ?0 }
         fn open() -> u8 req ?0 ens true fx pure { 0 }",
    );
    let contract = host.snapshot().contract("top").unwrap();
    let parts =
        [json!(contract.params), json!(contract.requires), json!(contract.ensures[0].expr), json!(contract.effects)];
    expect![[r#"
        [{"name":"xs","ty":{"ref":{"is_mut":true,"to":{"named":{"args":[{"named":{"args":[],"name":"T"}}],"name":"Vec"}}}}}]
        {"bits":null,"expr":{"binary":{"lhs":{"binary":{"lhs":{"binary":{"lhs":{"method":{"args":[],"name":"len","receiver":{"name":"xs"}}},"op":"+","rhs":{"literal":{"int":"1"}}}},"op":"*","rhs":{"literal":{"int":"2"}}}},"op":">","rhs":{"literal":{"int":"0"}}}},"text":"(xs.len() + 1) * 2 > 0"}
        {"match":{"arms":[{"body":{"literal":{"bool":true}},"guard":null,"pattern":{"variant":{"fields":[{"or":[{"literal":{"int":"0"}},{"literal":{"int":"1"}}]}],"name":"Some"}}},{"body":{"unary":{"op":"!","operand":{"literal":{"bool":false}}}},"guard":null,"pattern":"wildcard"}],"scrutinee":{"name":"result"}}}
        [{"name":"read","target":{"literal":{"string":[97]}}},{"name":"alloc","target":null}]
    "#]].assert_eq(&parts.map(|part| format!("{part}\n")).concat());
    assert!(host.snapshot().contract("open").unwrap_err().to_string().contains("no spec may hold"));
}

#[test]
fn every_contract_of_the_examples_and_of_std_can_be_read() {
    let (root, mut count) = (Path::new(env!("CARGO_MANIFEST_DIR")), 0);
    let entries =
        ["../examples", "../test-data/language", "std"].into_iter().flat_map(|it| WalkDir::new(root.join(it)));
    let mut host = Host::new(Settings::default()).unwrap();
    for entry in entries.flatten().filter(|entry| entry.path().extension().is_some_and(|it| it == "th")) {
        let text = std::fs::read_to_string(entry.path()).unwrap();
        if !text.contains(" error ") && !text.contains("?0") {
            host.set_file("main.th", text);
            for symbol in host.snapshot().symbols().unwrap() {
                host.snapshot().contract(&symbol.name).unwrap_or_else(|it| panic!("{:?}: {it}", entry.path()));
                count += 1;
            }
        }
    }
    assert!(count > 500, "{count}");
}

#[test]
fn a_witness_gives_each_kind_of_value() {
    let report = fixture::check(
        "struct P { x: i8, on: bool } enum E { A, B(u8) }
         lemma no(p: P, e: E, s: String, t: (u8, Option<u8>), xs: [u8; 5], m: Map<u8, u8>, set: Set<u8>, big: int)
           req p.x == -3 && p.on && e == E::B(7) && s == \"a\\xff\" && t == (1, None) && xs == [9; 5]
             && m == Map::new().with(1, 2) && set == [4].to_set() && big == -pow10(40)
           ens false {}",
    );
    let finding = &report.item("no").unwrap().findings[0];
    let witness = finding.witness.as_ref().unwrap_or_else(|| panic!("{finding:?}"));
    let int = |value: i32| Value::Int(value.into());
    let data = |name: &str, fields: &[(&str, Value)]| Value::Data {
        name: name.into(),
        fields: fields.iter().map(|(name, value)| (name.to_string(), value.clone())).collect(),
    };
    let expected = [
        ("p", data("P", &[("x", int(-3)), ("on", Value::Bool(true))])),
        ("e", data("E::B", &[("0", int(7))])),
        ("s", Value::String(vec![b'a', 0xff])),
        ("t", Value::Tuple(vec![int(1), data("None", &[])])),
        ("xs", Value::Seq(vec![int(9); 5])),
        ("m", Value::Map(vec![(int(1), int(2))])),
        ("set", Value::Set(vec![int(4)])),
        ("big", Value::Int(-thermite_db::data::Int::from(10).pow(40))),
    ];
    for (name, value) in expected {
        assert_eq!(witness.value(name), Some(value), "{witness:?}");
    }
    assert_eq!(witness.value("other"), None);
}
