//! The encoder and the interpreter agree on every operator, cast and built-in, and on where each is defined.

use std::collections::BTreeSet;

use thermite_ladder::{
    Value,
    ir::{
        IntTy,
        builtin::{Builtin, PRELUDE, PRELUDE_PREFIX, Usage},
    },
    solver::Outcome,
    testing::{broken_in_the_model, native_keeps_contract, readings, solve_pinned},
};

use crate::{
    bench::{Bench, Item},
    generate::MACHINE_TYPES,
    seeds, with_deep_stack,
};

const INPUTS: usize = 60;
const PINNED_INPUTS: usize = 2;

/// The parameters that an expression may name, with their types. It gets those that it names.
const PARAMS: [(&str, &str); 15] = [
    ("a", "INT"),
    ("b", "INT"),
    ("n", "u32"),
    ("word", "u64"),
    ("i", "usize"),
    ("j", "usize"),
    ("p", "bool"),
    ("q", "bool"),
    ("s", "Vec<INT>"),
    ("t", "Vec<INT>"),
    ("m", "Map<INT, INT>"),
    ("x", "Set<INT>"),
    ("y", "Set<INT>"),
    ("text", "String"),
    ("other", "String"),
];

/// The statements for Lean leave these unspecified.
pub const TOO_WIDE_FOR_LEAN: [&str; 3] = ["(a << 70) ^ (b - 3)", "(a << (n % 200)) >> 3", "a & !(1 << (n % 70))"];

/// An expression, its type, and where it may stand.
pub struct Row {
    pub text: String,
    pub returns: &'static str,
    pub usage: Usage,
}

/// A use of a built-in. One that writes to its receiver gives that too.
fn row_of(builtin: Builtin) -> Row {
    use Builtin::*;
    let (form, returns) = match builtin {
        Min | Max | WrappingAdd | WrappingSub | WrappingMul => ("a.NAME(b)", "INT"),
        SaturatingAdd | SaturatingSub | SaturatingMul => ("a.NAME(b)", "INT"),
        CheckedAdd | CheckedSub | CheckedMul | CheckedDiv => ("a.NAME(b)", "Option<INT>"),
        RotateLeft | RotateRight => ("(a.NAME(n), a.NAME(0), a.NAME(3), a.NAME(64))", "(INT, INT, INT, INT)"),
        CountOnes | CountZeros | LeadingZeros | LeadingOnes | TrailingOnes | TrailingZeros => ("a.NAME()", "u32"),
        BitTest => ("word.NAME(a)", "bool"),
        BitSet | BitClear => ("word.NAME(a)", "u64"),
        Clone => ("s.NAME()", "Vec<INT>"),
        ToString => ("(p.NAME(), text.NAME())", "(String, String)"),
        Len => ("s.NAME()", "usize"),
        Contains => ("s.NAME(a)", "bool"),
        Last => ("s.NAME()", "INT"),
        Concat => ("s.NAME(t)", "Vec<INT>"),
        With => ("s.NAME(a, b)", "Vec<INT>"),
        Sorted => ("NAME(s)", "bool"),
        PermutationOf | Disjoint => ("NAME(s, t)", "bool"),
        VecNew => ("{ let new: Vec<INT> = Vec::NAME(); (a, new) }", "(INT, Vec<INT>)"),
        Swap => ("{ let mut v = s; v.NAME(i, j); v }", "Vec<INT>"),
        Push => ("{ let mut v = s; v.NAME(a); v }", "Vec<INT>"),
        Insert => ("{ let mut v = s; v.NAME(i, a); v }", "Vec<INT>"),
        Pop => ("{ let mut v = s; (v.NAME(), v) }", "(Option<INT>, Vec<INT>)"),
        Remove => ("{ let mut v = s; (v.NAME(i), v) }", "(INT, Vec<INT>)"),
        WithCapacity => ("{ let new: Vec<INT> = Vec::NAME(i); (a, new) }", "(INT, Vec<INT>)"),
        Extend | CopyFrom => ("{ let mut v = s; v.NAME(&t); v }", "Vec<INT>"),
        Truncate => ("{ let mut v = s; v.NAME(i); v }", "Vec<INT>"),
        Clear => ("{ let mut v = s; v.NAME(); v }", "Vec<INT>"),
        Reverse => ("NAME(s[i..])", "Vec<INT>"),
        ToSet => ("s[..i].NAME()", "Set<INT>"),
        KeysInOrder => ("m.NAME()", "Vec<INT>"),
        KeySet => ("m.NAME()", "Set<INT>"),
        MapEmpty => ("{ let new: Map<INT, INT> = Map::NAME(); new.with(a, b) }", "Map<INT, INT>"),
        SetNew => ("{ let new: Set<INT> = Set::NAME(); (a, new) }", "(INT, Set<INT>)"),
        SetInsert | SetRemove => ("{ let mut v = x; (v.NAME(a), v) }", "(bool, Set<INT>)"),
        SetToVec => ("x.NAME()", "Vec<INT>"),
        SetContains => ("x.NAME(a)", "bool"),
        IsSubset => ("x.NAME(y)", "bool"),
        Union | Intersection | Difference => ("x.NAME(y)", "Set<INT>"),
        SetWith | SetWithout => ("x.NAME(a)", "Set<INT>"),
        Erased => ("a", "INT"),
        BoxNew => ("Box::NAME(a)", "Box<INT>"),
        MapNew => ("{ let new: Map<INT, INT> = Map::NAME(); (a, new) }", "(INT, Map<INT, INT>)"),
        MapInsert => ("{ let mut v = m; v.NAME(a, b); v }", "Map<INT, INT>"),
        MapRemove => ("{ let mut v = m; (v.NAME(a), v) }", "(Option<INT>, Map<INT, INT>)"),
        MapKeys => ("m.NAME()", "Vec<INT>"),
        MapLen => ("m.NAME()", "usize"),
        MapContainsKey => ("m.NAME(a)", "bool"),
        MapGet => ("m.NAME(a)", "Option<INT>"),
        MapWith => ("m.NAME(a, b)", "Map<INT, INT>"),
        MapWithout => ("m.NAME(a)", "Map<INT, INT>"),
        StringNew => ("(a, String::NAME())", "(INT, String)"),
        StringFromByte => ("String::NAME(a)", "String"),
        StringLen => ("text.NAME()", "u64"),
        ByteAt => ("text.NAME(a)", "u64"),
        PushByte => ("text.NAME(a)", "String"),
        StringConcat => ("text.NAME(&other)", "String"),
        StringSlice => ("text.NAME(a, b)", "String"),
        Panic => ("if p { NAME(\"stop\") } else { a }", "INT"),
    };
    Row { text: form.replace("NAME", builtin.row().name), returns, usage: builtin.row().usage }
}

/// A row about integers alone is there at every type, and any other at two.
pub fn rows(ty: IntTy) -> Vec<Row> {
    let row = |text: String, returns| Row { text, returns, usage: Usage::Both };
    let mut rows: Vec<Row> = Builtin::ALL.iter().copied().map(row_of).collect();
    for operator in ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"] {
        rows.extend(["b", "1", "7", "85"].map(|right| row(format!("a {operator} {right}"), "INT")));
        rows.push(row(format!("(1 as INT) {operator} b"), "INT"));
    }
    for operator in ["==", "!=", "<", "<=", ">", ">="] {
        let text = format!("(a {operator} b, p {operator} q, (a, p) {operator} (b, q), text {operator} other)");
        rows.push(row(text, "(bool, bool, bool, bool)"));
    }
    rows.extend(["p && q", "p || q", "p & q", "p | q", "p ^ q", "!p"].map(|text| row(text.to_owned(), "bool")));
    rows.extend(MACHINE_TYPES.map(|to| row(format!("a as {}", to.name()), to.name())));
    rows.extend(
        ["!a", "p as INT", "s[i]", "s[i..j][0]", "a * b - a * (a / b)"].map(|text| row(text.to_owned(), "INT")),
    );
    rows.push(row("m[a]".to_owned(), "INT"));
    rows.push(Row { usage: Usage::Body, ..row("{ let mut v = m; v[a] = b; v }".to_owned(), "Map<INT, INT>") });
    let comprehensions =
        ["filter(s[i..], |e| e < a)", "map(s[i..], |e| e.min(a))", "map_range(i, j % 9, |k| s[k].max(a))"];
    rows.extend(comprehensions.map(|text| Row { usage: Usage::Spec, ..row(text.to_owned(), "Vec<INT>") }));
    let nearby_counts = "(a.count_ones(), (a & a.wrapping_sub(1)).count_ones(), (a >> 1).count_ones())";
    rows.push(row(nearby_counts.to_owned(), "(u32, u32, u32)"));
    rows.extend(ty.is_signed().then(|| row("-a".to_owned(), "INT")));
    let only_in_specs = [
        "a as nat",
        "a as int",
        "s[a]",
        "s[a..b].len()",
        "(a - b) & (a * 3)",
        "(a + b) >> n",
        "(a - b) | (b << 9)",
        "(a << 50) ^ (b - 3)",
        "((a << 5) | b) as INT",
        "(a << (n % 64)) >> 3",
        "a & !(1 << (n % 64))",
        "!((a - b) as int)",
        "(a * 3 - b).bit_set(n % 70) + (a << 9).bit_clear(n % 70)",
        "(a + b).saturating_sub(b)",
        "first_where(i, j % 9, |k| s[k] >= a)",
        "[3, 1, a][i]",
        "a / ((1 as u64) << (n % 7))",
        "a % ((1 as u64) << (n % 7))",
    ];
    let only_in_specs = only_in_specs.into_iter().chain(TOO_WIDE_FOR_LEAN);
    rows.extend(only_in_specs.map(|text| Row { usage: Usage::Spec, ..row(text.to_owned(), "int") }));
    rows.retain(|row| {
        let params = params_of(&row.text);
        matches!(ty, IntTy::U8 | IntTy::I64) || (params.contains("INT") && !params.contains(['<', 'S']))
    });
    rows
}

pub fn params_of(text: &str) -> String {
    let words: BTreeSet<&str> = text.split(|next: char| !next.is_alphanumeric() && next != '_').collect();
    PARAMS.iter().filter(|(name, _)| words.contains(name)).map(|(name, ty)| format!("{name}: {ty}, ")).collect()
}

/// Hands `test` each row as an item called `f`.
fn for_each_item(spell: impl Fn(&Row) -> Option<String> + Sync, mut test: impl FnMut(&Bench, &Item, &str) + Send) {
    with_deep_stack(|| {
        let mut bench = Bench::new();
        for ty in MACHINE_TYPES {
            for source in rows(ty).iter().filter_map(&spell) {
                let source = source.replace("INT", ty.name());
                bench.set("main.th", &source);
                test(&bench, &bench.valid_item("f", &source), &source);
            }
        }
    });
}

fn as_spec_fn(row: &Row) -> Option<String> {
    matches!(row.usage, Usage::Spec | Usage::Both)
        .then(|| format!("spec fn f({}) -> {} {{ {} }}", params_of(&row.text), row.returns, row.text))
}

/// Seeded inputs, and each pair of edge values for the first two parameters if those are integers of one type.
pub fn inputs_for(item: &Item) -> Vec<Vec<Value>> {
    let mut inputs = item.inputs(seeds(1).start, INPUTS);
    if let [first, second, ..] = item.unit.subject.params()
        && let Some(ty) = first.ty.as_int().filter(|_| first.ty == second.ty)
    {
        let width = ty.bits().unwrap();
        let edges =
            [ty.lowest().unwrap(), ty.highest().unwrap(), (width - 1).into(), width.into(), 0.into(), (-1).into()];
        let edges = || edges.iter().filter(|edge| ty.contains(edge)).cloned().map(Value::Int);
        let rest = inputs[0][2..].to_vec();
        inputs
            .extend(edges().flat_map(|a| edges().map(move |b| [a.clone(), b])).map(|pair| [&pair[..], &rest].concat()));
    }
    inputs
}

fn assert_same_breaches(item: &Item, inputs: &[Vec<Value>], source: &str) {
    for (run, broken) in item.run(inputs).iter().zip(broken_in_the_model(&item.unit, inputs)) {
        let breaches: BTreeSet<_> = run.breaches.iter().map(|breach| breach.obligation).collect();
        assert_eq!(broken, breaches, "{source}\non {:?}", run.args);
    }
}

#[test]
fn in_a_spec_each_has_the_value_that_the_interpreter_gives() {
    let (mut unspecified, mut evaluated) = (0, 0);
    for_each_item(as_spec_fn, |_, item, source| {
        let inputs = inputs_for(item);
        for (reading, args) in readings(&item.unit, &inputs).iter().zip(&inputs) {
            assert_eq!(reading.encoded, reading.interpreted, "{source}\non {args:?}");
            assert!(reading.evaluated.is_none() || reading.evaluated == reading.interpreted, "{source}\non {args:?}");
            unspecified += usize::from(reading.interpreted.is_none());
            evaluated += usize::from(reading.evaluated.is_some());
        }
    });
    assert!(evaluated > unspecified, "only {evaluated} values were evaluated");
    assert!(unspecified > 1000, "only {unspecified} values were unspecified");
}

#[test]
fn in_a_body_each_has_the_value_and_the_traps_that_the_interpreter_gives() {
    let as_fn = |Row { text, returns, usage }: &Row| {
        let head = format!("fn f({}wanted: {returns}) -> {returns}", params_of(text));
        (*usage != Usage::Spec)
            .then(|| format!("{head} req true ens result == wanted fx alloc, panic {{ let it = {text}; it }}"))
    };
    let (mut returned, mut trapped) = (0, 0);
    for_each_item(as_fn, |_, item, source| {
        let mut inputs = inputs_for(item);
        for run in item.run(&inputs) {
            let Some(outcome) = run.outcome else {
                trapped += 1;
                continue;
            };
            returned += 1;
            inputs.push([&run.args[..run.args.len() - 1], &outcome].concat());
        }
        assert_same_breaches(item, &inputs, source);
    });
    assert!(returned > 10_000 && trapped > 1000, "{returned} runs returned and {trapped} trapped");
}

#[test]
fn under_a_tag_each_operator_has_the_value_that_the_interpreter_gives() {
    let as_tagged = |Row { text, returns, usage }: &Row| {
        let clauses = ["@bv8", "@bv16(nowrap)", "@bv32", "@bv64(nowrap)"]
            .map(|tag| format!("ens{tag} ({text}) <= wanted ens{tag} ({text}) % 3 == 0 "));
        let is_total = *usage == Usage::Both && *returns == "INT" && !params_of(text).contains('<');
        is_total
            .then(|| format!("fn f({}wanted: u64) -> () req true {} fx pure {{}}", params_of(text), clauses.concat()))
    };
    for_each_item(as_tagged, |_, item, source| assert_same_breaches(item, &inputs_for(item)[INPUTS / 2..], source));
}

/// The lemmas about products and the bit-vector readings are added to a finished query, so they are tested there.
#[test]
fn the_solver_refutes_no_value_that_the_interpreter_gives() {
    let (mut seed, mut outcomes) = (seeds(1).start, Vec::new());
    for_each_item(as_spec_fn, |bench, item, source| {
        seed += 1;
        if !seed.is_multiple_of(crate::stride() as u64) {
            return;
        }
        let inputs = item.inputs(seed, PINNED_INPUTS);
        for outcome in solve_pinned(&item.unit, &inputs, &bench.z3) {
            assert!(!matches!(outcome, Outcome::Unsat | Outcome::Refused(_)), "{outcome:?}: {source}\non {inputs:?}");
            outcomes.push(outcome);
        }
    });
    let satisfied = outcomes.iter().filter(|outcome| **outcome == Outcome::Sat).count();
    println!("{satisfied} of {} queries are satisfied", outcomes.len());
    assert!(satisfied > outcomes.len() / 2, "only {satisfied} of {} queries are satisfied", outcomes.len());
}

#[test]
fn the_code_of_each_prelude_fn_keeps_its_contract() {
    with_deep_stack(|| {
        let (bench, mut without_code) = (Bench::new(), Vec::new());
        let texts = ["18446744073709551615", "18446744073709551616", "+1", "007", "\t\r\n a \x0c\t\r\n", "\x0b"];
        for name in PRELUDE.lines().filter_map(|line| line.strip_prefix("fn ")?.split(['(', '<']).next()) {
            let item = bench.item(&format!("{PRELUDE_PREFIX}{name}")).unwrap();
            let mut inputs = item.inputs(seeds(1).start, 10 * INPUTS);
            if let [Value::Seq(_)] = inputs[0][..] {
                inputs.extend(texts.map(|text| vec![Value::string(text.as_bytes())]));
            }
            for args in &inputs {
                assert_ne!(native_keeps_contract(&item.unit, args), Some(false), "{name} on {args:?}");
            }
            without_code.extend(native_keeps_contract(&item.unit, &inputs[0]).is_none().then_some(name));
        }
        let of_the_world = "read_line read_file write_file tcp_exchange args now_ms random \
            reader_close writer_sync writer_close open_file create_file append_file";
        assert_eq!(without_code.join(" "), of_the_world);
    });
}
