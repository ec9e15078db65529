//! Every axiom holds in the model that the interpreter defines.

use std::collections::BTreeSet;

use thermite_ladder::{
    Fact,
    testing::{test_axioms, test_ground_facts},
};

use crate::{bench::Bench, seeds, with_deep_stack};

const WANTED_HITS: u32 = 40;
const LEAST_HITS: u32 = 10;

#[test]
fn every_axiom_holds_on_seeded_values() {
    with_deep_stack(|| {
        let mut bench = Bench::new();
        bench.set("main.th", include_str!("symbols.th"));
        let unit = bench.valid_item("every_symbol", "").unit;
        let tests = test_axioms(&unit, seeds(1).start, WANTED_HITS);
        println!("{} clauses, {} evaluations", tests.len(), tests.iter().map(|test| test.hits).sum::<u32>());
        let faults = tests.iter().filter(|test| test.counterexample.is_some() || test.hits < LEAST_HITS);
        let faults: Vec<String> = faults
            .map(|test| {
                format!("{}, {} hits, false on {:?}:\n{}", test.about, test.hits, test.counterexample, test.clause)
            })
            .collect();
        assert!(faults.is_empty(), "{}", faults.join("\n\n"));

        let symbols = "BitClear BitSet BitTest Bits Concat Count CountOnes Delete ElementSet EmptyMap Filter First Fold \
                       KeySet Keys Len Literal Map MapRange Mismatch Permutation Put Rank Repeat Reverse Same Set Shift \
                       Size SpecFn TrailingZeros Typed Update WideBits WideShift Window";
        assert_eq!(heads(tests.iter().map(|test| test.about.clone())), symbols);
        let facts = unit.definitions.facts.values().flatten().map(|fact| match fact {
            Fact::Split { combiner, proper, .. } => format!("{}{combiner:?}", if *proper { "Proper" } else { "" }),
            _ => format!("{fact:?}"),
        });
        assert_eq!(
            heads(facts),
            "Accumulate Add AddModulo And AtLeast AtMost AtMostLength Bits Fits Max Monotone Mul Or Prefix ProperMin Satisfies"
        );
    });
}

#[test]
fn every_fact_about_particular_terms_holds_on_seeded_values() {
    with_deep_stack(|| {
        let mut bench = Bench::new();
        bench.set("main.th", include_str!("ground.th"));
        for name in ["products", "remainders", "reduced", "divisors", "digits", "shifts", "chain", "keys"] {
            let tests = test_ground_facts(&bench.valid_item(name, "").unit, seeds(1).start);
            println!("{name}: {} facts, {} evaluations", tests.facts, tests.hits);
            assert!(
                tests.faults.is_empty(),
                "{name}: {:?}\n{}",
                tests.faults[0].counterexample,
                tests.faults[0].clause
            );
            // Two are about the operators, whatever the terms.
            assert!(tests.facts > 2 && tests.hits > 10 * tests.facts as u32, "{name}: {tests:?}");
        }
    });
}

/// The distinct first words.
fn heads(texts: impl Iterator<Item = String>) -> String {
    let heads: BTreeSet<String> =
        texts.map(|text| text.chars().take_while(char::is_ascii_alphabetic).collect()).collect();
    Vec::from_iter(heads).join(" ")
}
