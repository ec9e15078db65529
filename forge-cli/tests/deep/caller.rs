//! Uses the library made from `values.th` on a small stack, and compares its traits with those that Rust derives.

use std::{collections::BTreeMap, hash::BuildHasher};

mod derived {
    use std::collections::BTreeMap;

    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub enum Deep {
        End,
        Boxed(Box<Deep>, u8),
        Wide(Vec<Deep>),
        Entries(BTreeMap<u8, Deep>),
        Keys(BTreeMap<Deep, Vec<u8>>),
        Maybe { inner: Option<Box<Deep>> },
        Either(Result<Box<Deep>, i8>),
        Both((bool, Box<Deep>), (u8,), ()),
        Row(Box<[Deep; 2]>),
        Through(Box<Node>),
    }

    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Node {
        pub size: u8,
        pub below: Deep,
        pub next: Option<Box<Node>>,
    }
}

const WAYS: usize = 10;

/// A value that goes `depth` levels down in one way, or in all by turns. `mark` stands at the bottom.
macro_rules! deep {
    ($module:ident, $way:expr, $depth:expr, $mark:expr) => {{
        use $module::{Deep::*, Node};
        (0..$depth).fold(Either(Err($mark)), |mut inner, level: usize| match if $way == WAYS { level % WAYS } else { $way } {
            0 => Boxed(Box::new(inner), 1),
            1 => Wide(vec![Wide(Vec::new()), inner, Maybe { inner: None }]),
            2 => Entries(BTreeMap::from([(1, inner), (2, Entries(BTreeMap::new()))])),
            3 => Keys(BTreeMap::from([(inner, b"a".to_vec())])),
            4 => Maybe { inner: Some(Box::new(inner)) },
            5 => Either(Ok(Box::new(inner))),
            6 => Both((true, Box::new(inner)), (1,), ()),
            7 => Row(Box::new([inner, End])),
            9 if let Through(node) = &mut inner => {
                let next = std::mem::replace(&mut **node, Node { size: 2, below: End, next: None });
                node.next = Some(Box::new(next));
                inner
            }
            _ => Through(Box::new(Node { size: 1, below: inner, next: None })),
        })
    }};
}

fn traits_are_those_that_rust_derives() {
    let cases = (0..=WAYS).flat_map(|way| [(way, 1, 0), (way, 1, -1), (way, 60, 0), (way, 60, 1), (way, 61, 0)]);
    let both = |(way, depth, mark)| (deep!(demo, way, depth, mark), deep!(derived, way, depth, mark));
    let all: Vec<_> = cases.map(both).collect();
    for (ours, theirs) in &all {
        assert_eq!(format!("{:?} {ours:#?}", ours.clone()), format!("{theirs:?} {theirs:#?}"));
        all.iter().for_each(|other| assert_eq!(ours.cmp(&other.0), theirs.cmp(&other.1)));
    }
}

fn nothing_recurses() {
    const DEPTH: usize = 5_000;
    let hasher = std::hash::RandomState::new();
    for way in 0..=WAYS {
        let (low, high) = (deep!(demo, way, DEPTH, 0), deep!(demo, way, DEPTH, 1));
        let copy = low.clone();
        assert!(copy == low && low < high && format!("{low:?}").len() > DEPTH);
        assert!(hasher.hash_one(&copy) == hasher.hash_one(&low) && hasher.hash_one(&low) != hasher.hash_one(&high));
        let (seen, text) = demo::examine(copy);
        assert!(seen[&low] == 2 && String::from_utf8(text).unwrap().contains("Deep::Either(Err(0))"));
    }
    assert_eq!((demo::chain(50_000), demo::on_a_large_array(3)), (50_000, 7));
}

fn main() {
    traits_are_those_that_rust_derives();
    std::thread::Builder::new().stack_size(64 << 10).spawn(nothing_recurses).unwrap().join().unwrap();
}
