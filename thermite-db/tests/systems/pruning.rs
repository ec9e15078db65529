//! Pruned and whole searches reach the same states.

use std::collections::BTreeSet;

use thermite_db::machines::Verdict;

use crate::{explore, package};

/// Each with all the laws that it has.
const MERGES: [(&str, &str); 6] = [
    ("if a < b { b } else { a }", "commutative, associative, idempotent, monotonic"),
    ("if a < b { a } else { b }", "commutative, associative, idempotent, monotonic"),
    ("a | b", "commutative, associative, idempotent"),
    ("a ^ b", "commutative, associative"),
    ("b", "associative, idempotent, monotonic"),
    ("if b == 0 { a } else { b }", "associative, idempotent"),
];
/// What the receiver's other event makes of `x`. Some undo a merge, and some lower it.
const UPSETS: [&str; 4] = ["r.x", "0", "if r.x < 3 { r.x + 1 } else { r.x }", "if r.x == 2 { 1 } else { r.x }"];
const FAULTS: [&str; 5] = [
    "'duplicated'",
    "'reordered'",
    "'reordered', 'duplicated'",
    "'lost', 'reordered'",
    "'lost', 'duplicated', 'reordered'",
];

fn source((merge, laws): (&str, &str), upset: &str, [first, second, third]: [u8; 3], attribute: &str) -> String {
    let [merged, upset_spec] = [merge.replace('a', "r.x").replace('b', "m"), upset.into()];
    let properties = (0..TARGETS)
        .map(|it| format!("spec fn p{it}(r: Held) -> bool {{ !(r.x == {} && r.noted == {}) }}\n", it % 4, it / 4));
    format!(
        "struct Held {{ x: u8, noted: u8 }}
         enum Out {{ Say(u8), Idle }}
         enum In {{ Hear(u8), Upset }}
         {attribute} #[law({laws})] fn merge(a: u8, b: u8) -> u8 req true ens result == ({merge}) fx pure {{ {merge} }}
         fn say(n: u8, tick: ()) -> (u8, Out) req true ens result.0 >= n fx pure {{
           match n {{ 0 => (1, Out::Say({first})), 1 => (2, Out::Say({second})), 2 => (3, Out::Say({third})), _ => (n, Out::Idle) }}
         }}
         fn hear(r: Held, event: In) -> Held req true
           ens match event {{ In::Hear(m) => result.x == ({merged}) && result.noted == r.noted, In::Upset => result.x == ({upset_spec}) }} fx pure {{
           match event {{ In::Hear(m) => Held {{ x: merge(r.x, m), noted: r.noted }}, In::Upset => Held {{ x: {upset}, noted: r.x }} }}
         }}
         {}",
        properties.collect::<String>()
    )
}

/// The receiver's states, each of which one property rules out.
const TARGETS: u8 = 16;

fn declared(initial: u8, wire: &str) -> String {
    let system = |it| {
        format!(
            "[systems.s{it}]\nmachines = ['a', 'b']\nproperties = ['p{it}']\nwires = [{{ from = 'a.Say', to = 'b.Hear', {wire} }}]\n"
        )
    };
    let systems: String = (0..TARGETS).map(system).collect();
    format!(
        "[machines.a]\ninitial = '0'\nstep = 'say'\n[machines.b]\ninitial = 'Held {{ x: {initial}, noted: 0 }}'\nstep = 'hear'\n{systems}"
    )
}

#[test]
fn pruned_and_whole_searches_reach_the_same_verdict_by_a_trace_of_the_same_length() {
    let rounds = std::env::var("SOUNDNESS_CASES").map_or(30, |cases| cases.parse().unwrap());
    let (mut laws_used, mut verdicts, mut transitions) = (BTreeSet::new(), Vec::new(), [0, 0]);
    for round in 0..rounds {
        let mut random = fastrand::Rng::with_seed(round as u64);
        let text = source(
            MERGES[round % MERGES.len()],
            UPSETS[random.usize(..UPSETS.len())],
            [(); 3].map(|()| random.u8(..4)),
            "",
        );
        let capacity = if random.u8(..4) == 0 { ", capacity = 2" } else { "" };
        let wire = format!("delivery = [{}]{capacity}", FAULTS[round % FAULTS.len()]);
        let host = package(&declared(random.u8(..4), &wire), &text);
        for name in (0..TARGETS).map(|it| format!("s{it}")) {
            let both = [true, false].map(|pruning| explore(&host, &name, |it| it.pruning = pruning));
            let [pruned, whole] =
                both.each_ref().map(|it| (it.verdict, it.violation.as_ref().map(|it| it.trace.len())));
            assert!(pruned == whole && whole.0 != Verdict::Refused, "{name} {wire}\n{text}\n{both:#?}");
            assert!(both[1].pruning.is_empty());
            laws_used.extend(both[0].pruning.iter().filter(|it| it.count > 0).map(|it| it.law.clone()));
            verdicts.push(whole.0);
            transitions = [0, 1].map(|side| transitions[side] + both[side].transitions);
        }
    }
    let certified = verdicts.iter().filter(|it| **it == Verdict::Certified).count();
    println!("{} searches, {certified} certified; transitions pruned and whole: {transitions:?}", verdicts.len());
    assert_eq!(Vec::from_iter(laws_used), ["associative", "commutative", "idempotent", "monotonic"]);
    assert!(certified > 0 && verdicts.contains(&Verdict::Violated) && transitions[0] < transitions[1]);
}

#[test]
fn a_law_that_is_not_proved_prunes_nothing() {
    let slag = "#[slag(reason = \"fast\", owner = \"a team\", review = \"none\")]";
    let pruning = |merge, attribute| {
        let host =
            package(&declared(0, &format!("delivery = [{}]", FAULTS[4])), &source(merge, "r.x", [1, 2, 1], attribute));
        explore(&host, "s15", |_| {}).pruning.len()
    };
    assert_eq!([pruning(MERGES[0], ""), pruning(MERGES[0], slag), pruning((MERGES[3].0, MERGES[0].1), "")], [4, 0, 0]);
}

#[test]
fn a_step_that_may_panic_or_never_end_prunes_nothing() {
    let verdict = |row: &str, on_a_duplicate: &str| {
        let text = source(MERGES[0], "r.x", [1, 2, 3], "").replace(
            "fx pure {\n           match event { In::Hear(m) => Held { x: merge(r.x, m), noted: r.noted },",
            &format!(
                "fx {row} {{ match event {{
                   In::Hear(m) => {{ if m == r.x {{ {on_a_duplicate} }} Held {{ x: merge(r.x, m), noted: r.noted }} }}"
            ),
        );
        let declared = declared(0, "delivery = ['duplicated'], capacity = 1")
            .replace("properties = ['p0']", &format!("fx = '{row}'"))
            .replace("step = 'hear'", "step = 'hear'\nevents = []");
        let found = explore(&package(&declared, &text), "s0", |_| {});
        (found.verdict, found.pruning.len())
    };
    assert_eq!(verdict("pure", ""), (Verdict::Certified, 1));
    assert_eq!(verdict("panic", "panic(\"again\");"), (Verdict::Violated, 0));
    assert_eq!(verdict("diverge", "while true inv true {}"), (Verdict::NotExhaustive, 0));
}
