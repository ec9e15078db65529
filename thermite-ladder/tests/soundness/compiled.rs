//! Generated Rust compiles without a warning, gives what the interpreter gives, and stops where that sees a failure.

mod harness;

use std::{fs, path::Path};

use thermite_ladder::{
    Value,
    ir::{Int, IntTy, builtin::Usage},
    testing::readings,
};

use self::harness::{compare, compare_each};
use crate::{
    bench::{Bench, Item},
    builtins::{self, Row},
    draft::SUBJECT,
    generate::{self, MACHINE_TYPES},
    seeds,
};

const INPUTS: usize = 60;
const PROGRAMS: u64 = 100;
const PROGRAMS_AT_ONCE: usize = 50;

/// For the boundary fns in `test-data`.
const SHIMS: [(&str, &str); 3] = [
    ("bank.rs", include_str!("../../../test-data/shims/bank.rs")),
    ("host.rs", include_str!("../../../test-data/shims/host.rs")),
    ("memory.rs", include_str!("../../../test-data/shims/memory.rs")),
];

fn seeded(_: &str, item: &Item) -> Vec<Vec<Value>> {
    item.inputs(seeds(1).start, INPUTS)
}

fn bench_of(source: &str) -> Bench {
    let mut bench = Bench::new();
    bench.set("main.th", source);
    bench
}

#[test]
fn every_program_in_test_data() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../test-data");
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    // The cases of the gate are about contracts, and add no construct.
    let files = files
        .filter(|path| !["gate", "inference", "prover"].iter().any(|folder| path.parent().unwrap().ends_with(folder)));
    let files: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|it| it == "th")).step_by(crate::stride()).collect();
    let tally = compare_each(&files, |file| {
        let (source, package) = (fs::read(file).unwrap(), tempfile::tempdir().unwrap());
        let names = |(shim, _): &(&str, &str)| {
            String::from_utf8_lossy(&source).contains(&format!("(\"{}::", shim.trim_end_matches(".rs")))
        };
        let shims: Vec<_> = SHIMS.into_iter().filter(names).collect();
        fs::create_dir(package.path().join("src")).unwrap();
        fs::write(package.path().join("forge.toml"), "format = 1\n[package]\nname = \"case\"\n").unwrap();
        fs::write(package.path().join("src/case.th"), &source).unwrap();
        shims.iter().for_each(|(name, text)| fs::write(package.path().join("src").join(name), text).unwrap());
        let mut bench = Bench::new();
        bench.host.load(package.path()).unwrap();
        compare(&bench, &shims, seeded)
    });
    let [fns, returned, stopped] = [500, 10_000, 5_000].map(|least| least / crate::stride());
    assert!(tally.fns > fns && tally.returned > returned && tally.stopped > stopped, "{tally:?}");
}

#[test]
fn generated_programs() {
    let seeds: Vec<u64> = seeds(PROGRAMS).collect();
    let batches: Vec<&[u64]> = seeds.chunks(PROGRAMS_AT_ONCE).collect();
    let tally = compare_each(&batches, |batch| {
        // A false clause would hide all that come after it, so each program keeps just one.
        let program = |seed: &u64| {
            let mut draft = generate::draft(*seed);
            let kept = *seed as usize % draft.ensures.len();
            draft.ensures = vec![draft.ensures.swap_remove(kept)];
            draft.source().replace(SUBJECT, &format!("{SUBJECT}_{seed}"))
        };
        compare(&bench_of(&(generate::library() + &batch.iter().map(program).collect::<String>())), &[], seeded)
    });
    assert!(tally.fns >= seeds.len() && tally.returned >= seeds.len() && tally.stopped >= seeds.len(), "{tally:?}");
}

#[test]
fn what_the_ownership_checker_accepts_compiles() {
    let cases = include_str!("../../../thermite-db/tests/checks/ownership_cases.txt").lines();
    let accepted: Vec<_> = cases
        .filter_map(|line| line.strip_prefix("accepted ").or(line.strip_prefix("looser   "))?.split_once(": "))
        .collect();
    let function = |(name, body): &(&str, &str)| {
        let returns = if name.starts_with("returns_") { "&[u32]" } else { "()" };
        format!(
            "fn {name}(c: bool, n: u32, p: &mut Vec<u32>, a: &Vec<u32>) -> {returns} req true ens true fx alloc, panic {{ {body} }}\n"
        )
    };
    let source = include_str!("../../../thermite-db/tests/checks/ownership_helpers.th").to_owned()
        + &accepted.iter().map(function).collect::<String>();
    let tally = compare_each(&["the cases"], |_| compare(&bench_of(&source), &[], seeded));
    assert!(tally.fns > accepted.len() && tally.returned > 1_000, "{tally:?}");
}

/// A row that only a spec may hold becomes a `req`, which is given the interpreter's value to compare with.
fn item_for((number, Row { text, returns, usage }): (usize, &Row)) -> String {
    let (params, wanted) = (builtins::params_of(text), if *returns == "int" { "i64" } else { returns });
    let clause = match usage {
        Usage::Both => format!("result == ({text})"),
        Usage::Body | Usage::Mutating => "true".into(),
        Usage::Spec => {
            return format!(
                "spec fn value_f{number}({params}) -> {returns} {{ {text} }}\n\
                 fn f{number}({params}wanted: {wanted}) -> () req wanted == ({text}) ens true fx pure {{}}\n"
            );
        }
    };
    format!("fn f{number}({params}) -> {returns} req true ens {clause} fx alloc, panic {{ {text} }}\n")
}

#[test]
fn every_operator_cast_and_built_in_at_the_edges_of_each_type() {
    let tally = compare_each(&MACHINE_TYPES, |ty| {
        let rows = builtins::rows(*ty);
        let bench = bench_of(&rows.iter().enumerate().map(item_for).collect::<String>().replace("INT", ty.name()));
        let tally = compare(&bench, &[], |name, item| {
            let Some(twin) = bench.item(&format!("value_{name}")) else { return at_the_edges(item) };
            let (inputs, otherwise) = (at_the_edges(&twin), item.inputs(0, 1)[0].last().unwrap().clone());
            let is_typed = |value: &Value| !matches!(value, Value::Int(value) if !IntTy::I64.contains(value));
            let values = readings(&twin.unit, &inputs)
                .into_iter()
                .map(|it| it.interpreted.filter(is_typed).unwrap_or(otherwise.clone()));
            inputs
                .iter()
                .zip(values)
                .flat_map(|(args, value)| [value, otherwise.clone()].map(|it| [&args[..], &[it]].concat()))
                .collect()
        })?;
        assert_eq!(tally.fns, rows.len());
        Ok(tally)
    });
    assert!(tally.returned > 20_000 && tally.stopped > 5_000, "{tally:?}");
}

/// Seeded inputs, with each edge of the first parameter's type, and each pair of them if the second has it too.
fn at_the_edges(item: &Item) -> Vec<Vec<Value>> {
    let mut inputs = builtins::inputs_for(item);
    let Some(ty) = item.unit.subject.params().first().and_then(|param| param.ty.as_int()) else { return inputs };
    let powers = [0, 7, 8, 15, 16, 31, 32, 63, 64].map(|exponent| Int::ONE << exponent);
    let edges =
        powers.into_iter().flat_map(|power| [-&power - 1, -&power, &power - 1, power]).filter(|edge| ty.contains(edge));
    let with_edge = |edge| [&[Value::Int(edge)], &inputs[0][1..]].concat();
    inputs.extend(edges.map(with_edge).collect::<Vec<_>>());
    inputs
}

#[test]
#[ignore = "it is slow"]
fn every_operator_and_cast_on_all_values_of_8_bits() {
    let total = "(a & b, a | b, a ^ b, !a, (a == b, a != b, a < b, a <= b, a > b, a >= b))";
    let casts = MACHINE_TYPES.map(|to| format!("a as {}", to.name())).join(", ");
    let mut rows = vec![
        (total.to_owned(), "(INT, INT, INT, INT, (bool, bool, bool, bool, bool, bool))".to_owned()),
        (format!("({casts})"), format!("({})", MACHINE_TYPES.map(IntTy::name).join(", "))),
        ("-a".into(), "INT".into()),
    ];
    rows.extend(["+", "-", "*", "/", "%", "<<", ">>"].map(|operator| (format!("a {operator} b"), "INT".to_owned())));
    let tally = compare_each(&[IntTy::U8, IntTy::I8], |ty| {
        let function = |(number, (text, returns)): (usize, &(String, String))| {
            format!(
                "fn f{number}({}) -> {returns} req true ens result == ({text}) fx pure {{ {text} }}\n",
                builtins::params_of(text)
            )
        };
        let source = rows.iter().enumerate().map(function).collect::<String>().replace("INT", ty.name());
        let values = || (0..256).map(|bits: u32| Value::Int(ty.wrap(&bits.into())));
        compare(&bench_of(&source), &[], |_, item| match item.unit.subject.params().len() {
            1 => values().map(|a| vec![a]).collect(),
            _ => values().flat_map(|a| values().map(move |b| vec![a.clone(), b])).collect(),
        })
    });
    // `u8` has no `-a`.
    assert_eq!(tally.returned + tally.stopped, 2 * 8 * 256 * 256 + 3 * 256);
}
