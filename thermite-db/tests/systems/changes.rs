//! Two versions: how each contract has changed, what else is worse, and what is affected.

use expect_test::expect;
use thermite_db::diff::{Diff, Distinction};

use crate::package;

const OLD: &str = "
const LIMIT: u8 = 100;
struct Even { n: u8 } inv n % 2 == 0
#[opaque] struct Key { id: u8 }
#[boundary(\"host::trusted\")] fn trusted() -> u8 req true ens result > 0 fx pure;
spec fn fits(x: int) -> bool { x <= LIMIT }
spec fn is_fine(x: int) -> bool { fits(x) && x >= 0 }
spec fn total(n: nat) -> nat dec n { if n == 0 { 0 } else { n + total(n - 1) } }
fn clamp(x: u8) -> u8 req x < 200 ens is_fine(result) fx pure { if x > 50 { 50 } else { x } }
fn zero() -> Even req true ens result.n < 9 fx pure { Even { n: 0 } }
fn none(n: u8) -> u8 req n == 0 ens result == total(n) fx pure { 0 }
fn clear(xs: &mut [u8]) -> () req xs.len() > 0 ens final(xs)[0] == 0 fx pure { xs[0] = 0; }
#[law(idempotent)] fn outer(x: u8) -> u8 req x < 9 ens result <= 200 fx pure { let y = clamp(x); x }
";

fn summary(diff: &Diff) -> String {
    let shown = |sign: char, it: &Distinction| format!(" {sign}{} {:?}", it.clause, it.witness.values);
    let contracts = diff.contracts.iter().filter(|it| !it.identical).map(|it| {
        let inputs = it.lost.iter().map(|it| shown('-', it)).chain(it.gained.iter().map(|it| shown('+', it)));
        let more: String = it.through.iter().chain(&it.reason).map(|it| format!(" [{it}]")).chain(inputs).collect();
        format!("  {} {}{more}\n", it.item, it.relation)
    });
    let setbacks = diff.setbacks.iter().map(|it| format!("  {} {}: {}\n", it.item, it.kind, it.message));
    format!("{}\n{}", if diff.weakened { "weakened" } else { "fine" }, contracts.chain(setbacks).collect::<String>())
}

#[test]
fn each_change_gets_its_relation_and_values_that_tell_the_contracts_apart() {
    let changes = [
        (
            "fn clamp(x: u8) -> u8 req x < 200 ens is_fine(result) fx pure { if x > 50 { 50 } else { x } }",
            "// Moved.\nfn clamp(y: u8) -> u8 req y < 200 ens is_fine(result) fx pure { 0 }",
        ),
        ("req x < 200", "req x <= 199"),
        ("req x < 200", "req true"),
        ("req x < 200", "req x < 199"),
        ("req x < 200 ens is_fine(result)", "req x < 199 ens result <= 50"),
        ("x <= LIMIT", "x <= LIMIT || x == 177"),
        ("= 100", "= 101"),
        ("= 100", "= 99"),
        ("inv n % 2 == 0", "inv n % 2 == 0 || n == 7"),
        ("n + total(n - 1)", "total(n - 1) + n"),
        ("{ 0 } else { n + total", "{ 0 } else { 2 * n + total"),
        ("final(xs)[0] == 0", "final(xs)[0] <= 1"),
        ("fn zero()", "fn nought()"),
        ("fn none(n: u8)", "fn none(n: u16)"),
        ("ens result.n < 9", "ens result.m < 9"),
        ("fn zero()", "#[slag(reason = \"fast\", owner = \"a team\", review = \"none\")] fn zero()"),
        ("fn zero()", "#[loose(reason = \"any\")] fn zero()"),
        (
            "fn none(n: u8) -> u8 req n == 0 ens result == total(n) fx pure { 0 }",
            "#[boundary(\"host::none\")] fn none(n: u8) -> u8 req n == 0 ens result == total(n) fx pure;",
        ),
        ("fx pure { xs[0] = 0; }", "fx alloc, panic { xs[0] = 1; }"),
        ("#[law(idempotent)]", ""),
        ("total", "triangle"),
        ("#[opaque]", ""),
        ("let y = clamp(x)", "let y = trusted()"),
        ("host::trusted", "host::other"),
        ("const LIMIT", "} const LIMIT"),
    ];
    let old = package("", OLD);
    let compared = |(from, to): (&str, &str)| {
        assert!(OLD.contains(from), "{from}");
        let diff = package("", &OLD.replace(from, to)).snapshot().diff(&old.snapshot()).unwrap();
        format!("{:.40}: {}", to.replace('\n', " "), summary(&diff))
    };
    expect![[r#"
        // Moved. fn clamp(y: u8) -> u8 req y < : fine
        req x <= 199: fine
          clamp equivalent
        req true: fine
          clamp stronger +req {"x": "200"}
        req x < 199: weakened
          clamp weaker -req {"x": "199"}
        req x < 199 ens result <= 50: weakened
          clamp incomparable -req {"x": "199"} +ens {"x": "0", "result": "51"}
        x <= LIMIT || x == 177: weakened
          clamp weaker [fits] -ens {"x": "0", "result": "177"}
        = 101: weakened
          clamp weaker [LIMIT] -ens {"x": "0", "result": "101"}
        = 99: fine
          clamp stronger [LIMIT] +ens {"x": "0", "result": "100"}
        inv n % 2 == 0 || n == 7: weakened
          zero weaker [Even] -ens {"result": "Even { n: 7 }"}
          Even guard: its `inv` is not proved to say all that it did
        total(n - 1) + n: fine
          none equivalent [total]
        { 0 } else { 2 * n + total: fine
          none equivalent [total]
        final(xs)[0] <= 1: weakened
          clear weaker -ens {"xs": "[0]", "final(xs)": "[1]"}
        fn nought(): weakened
          nought added
          zero removed
        fn none(n: u16): weakened
          none undecided [its signature has changed]
        ens result.m < 9: weakened
          zero undecided [it has an error or a hole, or is blocked]
          zero level: it was L3, and is L0 (error)
        #[slag(reason = "fast", owner = "a team": weakened
          zero slag: it is newly `#[slag]`
          zero level: it was L3, and is L1
        #[loose(reason = "any")] fn zero(): weakened
          zero loose: it is newly `#[loose]`
        #[boundary("host::none")] fn none(n: u8): weakened
          none boundary: it is newly `#[boundary]`
          none level: it was L3, and is L1
        fx alloc, panic { xs[0] = 1; }: weakened
          clear effects: its row has gained `alloc`, `panic`
          clear level: it was L3, and is L0 (failed)
        : weakened
          outer law: it is no longer declared idempotent
        triangle: fine
        : weakened
          Key guard: it is no longer `#[opaque]` as it was
        let y = trusted(): weakened
          outer scope: it newly leans on `trusted`
        host::other: weakened
          trusted boundary: it called `host::trusted`, and calls `host::other`
        } const LIMIT: weakened
          src/main.th level: it has a new error: this `}` closes nothing
    "#]]
    .assert_eq(&changes.map(compared).concat());
}

#[test]
fn asking_less_in_forge_toml_or_in_a_property_is_a_weakening() {
    let source = "const START: u8 = 0; const LOUD: u8 = 9; spec fn low(n: u8) -> bool { n < 5 }
        fn step(n: u8, event: u8) -> u8 req true ens result == n fx pure { n }
        fn idle(n: u8, event: u8) -> u8 req true ens result == n fx write(db), write(spare) { n }";
    let declared = "policy.min-level = 'L3'\nresources.db.path = 'data'\n[machines.m]\ninitial = 'START'\nstep = 'step'
        properties = ['low']\nevents = ['0', 'LOUD']\n[machines.open]\ninitial = '0'\nstep = 'idle'";
    let changes = [
        ("n < 5", "n < 6"),
        ("['low']", "[]"),
        ("'L3'", "'L1'"),
        ("step = 'idle'", "events = ['0']\nstep = 'idle'"),
        ("= 9", "= 0"),
        ("u8 = 0", "u8 = 1"),
        ("'step'", "'idle'"),
        ("'data'", "'/'"),
        ("'data'", "'data'\nresources.spare.path = 'more'"),
        ("'data'", "'data/less'"),
        ("'LOUD'", "' LOUD', '1'"),
    ];
    let compared = |(from, to): (&str, &str)| {
        let new = package(&declared.replace(from, to), &source.replace(from, to));
        summary(&new.snapshot().diff(&package(declared, source).snapshot()).unwrap())
    };
    expect![[r#"
        weakened
          low weaker -ens {"n": "5"}
        weakened
          low removed
          m machine: it no longer has the property `low`
        weakened
          min-level policy: it asks less than it did
        weakened
          open machine: its events are newly limited to a list
        weakened
          m machine: the event `LOUD` is gone, or may have another value
        weakened
          m machine: its initial state may have changed
        weakened
          m machine: its step was `step`, and is `idle`
        weakened
          db effects: this resource now stands for `/`
        weakened
          spare effects: this resource now stands for `more`
        fine
        fine
    "#]]
    .assert_eq(&changes.map(compared).concat());
}

#[test]
fn a_change_affects_its_item_and_all_that_depends_on_it() {
    let affected = |from: &str, to: &str| {
        let report =
            package("", &OLD.replace(from, to)).snapshot().check_changes(&package("", OLD).snapshot(), |_| {}).unwrap();
        (report.items.iter().map(|it| &*it.item).collect::<Vec<_>>().join(" "), report.passed)
    };
    assert_eq!(affected("fn zero", "// Nothing.\nfn zero"), (String::new(), true));
    assert_eq!(affected("n: 0", "n: 1"), ("zero".into(), false));
    assert_eq!(affected("= 100", "= 99"), ("LIMIT fits is_fine clamp outer".into(), true));
    assert_eq!(affected("fn clamp", "fn clip"), ("clip outer".into(), false));
}

#[test]
fn a_partial_check_passes_nothing_that_rests_on_a_fault() {
    let old = "const ON: u8 = 1;
        lemma bad(x: u8) req true ens false {}
        fn leans(x: u8) -> u8 req true ens result == x + 1 fx pure { bad(x); x + 1 }
        fn is_on(x: u8) -> bool req true ens result == (x == 1) fx pure { match x { ON => true, _ => false } }
        #[loose(reason = \"any\")] fn one() -> u8 req true ens result > 0 fx pure { 1 }";
    let (declared, newer) = ("policy.max-loose = 1", |more: &str| format!("{old}\n{more}"));
    let older = package(declared, old);
    let affected = |source: &str| {
        let report = package(declared, source).snapshot().check_changes(&older.snapshot(), |_| {}).unwrap();
        (report.items.iter().map(|it| &*it.item).collect::<Vec<_>>().join(" "), report.passed)
    };
    let calling = newer("fn top(x: u8) -> u8 req true ens result == x + 1 fx pure { leans(x) }");
    assert_eq!(affected(&calling), ("bad top".into(), false));
    assert!(!package(declared, &calling).snapshot().check_items(&["top"], |_| {}).unwrap().passed);
    assert_eq!(affected(&old.replace("ON: u8 = 1", "ON: u8 = 2")), ("ON is_on".into(), false));
    let two = "fn two() -> u8 req true ens result > 0 fx pure { 2 }";
    assert_eq!(affected(&newer(two)), ("two".into(), true));
    assert_eq!(affected(&newer(&format!("#[loose(reason = \"any\")] {two}"))), ("two".into(), false));
}

#[test]
fn whatever_is_no_longer_said_of_a_machine_or_a_system_is_a_setback() {
    let source = "const MODE: u8 = 1; enum Out { Put(u8), Idle } enum In { Got(u8), Tick }
        spec fn is_low(n: u8) -> bool { n < 3 }
        spec fn safe(pump: u8) -> bool { pump < 5 }
        fn start() -> u8 req true ens result < 2 fx pure { let one: u8 = 1; match one { MODE => 0, _ => 1 } }
        fn rise(s: &mut u8, e: bool) -> Out req is_low(s) && (e || s > 0) ens final(s) == 2 fx pure { *s = 2; Out::Idle }
        fn stay(s: u8, e: In) -> u8 req s < 7 ens result == s fx pure { s }";
    let declared = "[machines.pump]\ninitial = 'start'\nstep = 'rise'\nsends = { Put = 'flow.source' }
        [machines.idle]\ninitial = '0'\nstep = 'stay'\nreceives = { Got = 'flow.sink' }
        [machines.extra]\ninitial = '0'\nstep = 'stay'
        [systems.s]\nmachines = ['pump', 'idle']\nproperties = ['safe']
        wires = [{ from = 'pump.Put', to = 'idle.Got' }]";
    let changes: [&[(&str, &str)]; 13] = [
        &[("safe(pump: u8) -> bool { pump", "safe(idle: u8) -> bool { idle")],
        &[("req s < 7", "req true")],
        &[("req s < 7", "req s <= 6")],
        &[("req s < 7", "req s < 7 || (e is Got && e is Tick)")],
        &[("n < 3", "n < 4")],
        &[("(e || s > 0)", "true")],
        &[("MODE: u8 = 1", "MODE: u8 = 2")],
        &[("receives = { Got = 'flow.sink' }", "")],
        &[("'flow.source'", "'other.source'")],
        &[("[systems.s]", "[systems.s]\nfx = 'panic'\nallow-cycles = true")],
        &[("'idle']", "'idle', 'extra']"), ("wires = [", "wires = [{ from = 'pump.Put', to = 'extra.Got' }, ")],
        &[
            ("'idle']", "'idle', 'extra']"),
            ("wires = [", "wires = [{ from = 'pump.Put', to = 'extra.Got', capacity = 1 }, "),
        ],
        &[("[machines.pump]", "policy.min-level = 'L2'\n[machines.pump]")],
    ];
    let old = package(declared, source);
    let compared = |edits: &[(&str, &str)]| {
        let edited = |text: &str| edits.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
        summary(&package(&edited(declared), &edited(source)).snapshot().diff(&old.snapshot()).unwrap())
    };
    expect![[r#"
        weakened
          s machine: `safe` is no longer said of `pump`
        weakened
          stay stronger +req {"s": "7", "e": "In::Tick"}
          extra machine: the `req` of `stay` no longer says all that it did of the state, which is a property of the machine
          idle machine: the `req` of `stay` no longer says all that it did of the state, which is a property of the machine
        fine
          stay equivalent
        weakened
          stay equivalent
          extra machine: the `req` of `stay` no longer says all that it did of the state, which is a property of the machine
          idle machine: the `req` of `stay` no longer says all that it did of the state, which is a property of the machine
        weakened
          rise stronger [is_low] +req {"s": "3", "e": "false"}
          pump machine: the `req` of `rise` no longer says all that it did of the state, which is a property of the machine
        fine
          rise stronger +req {"s": "0", "e": "false"}
        weakened
          pump machine: its initial state may have changed
        weakened
          idle machine: `receives` no longer lists `Got`
        weakened
          pump machine: `Put` is no longer `flow.source`
        weakened
          s machine: its `fx` has gained `panic`
          s machine: it newly allows cycles
        fine
        weakened
          s machine: `pump.Put` newly waits for room on the wire to `extra.Got`
        weakened
          min-level policy: it asks less than it did
    "#]].assert_eq(&changes.map(compared).concat());
}

#[test]
fn a_weaker_inv_is_a_setback_though_no_contract_loses_by_it() {
    let source = "struct Share { percent: u8 } inv percent <= 100
        fn read(share: &Share) -> u8 req true ens result == share.percent fx pure { share.percent }";
    let old = package("", source);
    let weakens = |inv| package("", &source.replace("inv percent <= 100", inv)).snapshot().diff(&old.snapshot());
    let invs = ["", "inv percent <= 200", "inv percent < 101"];
    assert_eq!(invs.map(|inv| weakens(inv).unwrap().weakened), [true, true, false]);

    let old = package("", "struct S { p: u8 } inv p <= 100");
    let versions = [
        "struct S { p: u8 } inv@bv8 p <= 200",
        "struct S { p: u8, q: u8 } inv true",
        "enum S { A }",
        "struct S { p: u16 } inv p <= 100",
        "struct S { q: u8, p: u8 } inv p <= 100",
    ];
    let weakens = |source| package("", source).snapshot().diff(&old.snapshot()).unwrap().weakened;
    assert_eq!(versions.map(weakens), [true, true, true, true, false]);
}
