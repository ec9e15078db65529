//! A new host takes from the last check what an edit cannot have touched, and nothing else.

use std::path::Path;

use thermite_db::{Settings, testing::Observation};

use crate::fixture::{Project, verdicts, without_costs};

const MAIN: &str = r#"
const MOST: u8 = 9;
struct Digit { value: u8 } inv value <= MOST
#[sealed("tok\x65n")]
struct Token { id: u8 }
enum Cell { Empty, Full(Digit) }
spec fn twice(x: nat) -> nat { 2 * x }
spec fn four_times(x: nat) -> nat { twice(twice(x)) }
lemma grows(x: nat) req true ens twice(x) >= x {}
fn token() -> Token req true ens result.id == 1 fx pure { Token { id: 1 } }
fn double(x: u8) -> u8 req x <= 100 ens result == twice(x) fx pure { grows(x); x + x }
fn quadruple(x: u8) -> u8 req x <= 50 ens result == four_times(x) fx pure { double(double(x)) }
fn ping(n: u8) -> u8 req true ens result == 0 fx pure { pong(n) }
fn pong(n: u8) -> u8 req true ens result == 0 fx pure { n - n }
fn small(x: u8) -> u8 req true ens result <= 1 fx pure { x % 2 }
fn zero(x: u8) -> u8 req true ens result == 0 fx pure { small(x) / 2 }
fn pick(x: u8) -> u8 req true ens result == (if x == 9 { 1 } else { 0 }) fx pure { match x { MOST => 1, _ => 0 } }
fn is_full() -> bool req true ens result fx pure { match Empty { Full(_) => false, _ => true } }
fn seven(k: u8) -> u8 req k == 7 ens result == 7 fx pure { let spare = k; spare }
fn wrong(x: u8) -> u8 req x < 9 ens result == 1 fx pure { seven(7) + x }
"#;

/// Each is made to [`MAIN`], and undone.
const EDITS: [(&str, &str); 17] = [
    ("x + x }", "x + x + 1 }"),
    ("x + x }", "x +\n\n x }"),
    ("x + x }", "x + }"),
    ("req x <= 100", "req x <= 10"),
    ("{ 2 * x }", "{ 3 * x }"),
    ("ens twice(x) >= x {}", "ens twice(x) > x {}"),
    ("{ n - n }", "{ ping(n) }"),
    ("small(x) / 2", "x - x"),
    ("u8 = 9", "u8 = 8"),
    ("value: u8 }", "value: Nothing }"),
    ("Cell { Empty,", "Cell { Vacant,"),
    ("fn token(", "fn other("),
    ("fn small(", "pub fn small("),
    ("fn wrong(", "fn pong() -> u8 req true ens result == 0 fx pure { 0 }\nfn wrong("),
    ("fn wrong(", "const spare: u8 = 3;\nfn wrong("),
    ("fn wrong(", "enum Other { Empty }\nfn wrong("),
    ("fn pong(", "#[slag(reason = \"r\", owner = \"o\", review = \"required\")]\nfn pong("),
];

fn check(cache: Option<&Path>, source: &str) -> Observation {
    let mut settings = Settings::default();
    settings.cache_dir = cache.map(Into::into);
    Project::with(settings, source).check()
}

#[test]
fn after_any_edit_the_report_is_that_of_a_check_from_nothing() {
    let cache = tempfile::tempdir().unwrap();
    let first = check(Some(cache.path()), MAIN).report;
    assert_eq!(verdicts(&first).lines().filter(|line| !line.contains("certified")).count(), 1, "{}", verdicts(&first));
    let unedited = without_costs(check(None, &format!("//\n{MAIN}")).report);
    for (round, (old, new)) in EDITS.into_iter().enumerate() {
        assert!(MAIN.contains(old), "{old}");
        // A new comment keeps the whole report from being found.
        let [edited, undone] = [MAIN.replace(old, new), MAIN.into()].map(|text| format!("// {round}\n{text}"));
        let expected = without_costs(check(None, &edited).report);
        assert_ne!(expected, unedited, "`{new}` changes nothing");
        assert_eq!(without_costs(check(Some(cache.path()), &edited).report), expected, "after `{new}`");
        assert_eq!(without_costs(check(Some(cache.path()), &undone).report), unedited, "before `{new}`");
    }
}

#[test]
fn an_edit_of_a_body_costs_the_same_among_many_callers() {
    let caller =
        |n| format!("fn f{n}(x: u8) -> u8 req x < 9 ens result == x + {} fx pure {{ next(x) + {n} }}\n", n + 1);
    let work = |callers: u8| {
        let (cache, callers) = (tempfile::tempdir().unwrap(), String::from_iter((0..callers).map(caller)));
        let source =
            |body| format!("fn next(x: u8) -> u8 req x < 9 ens result == x + 1 fx pure {{ {body} }}\n{callers}");
        check(Some(cache.path()), &source("x + 1"));
        let after = check(Some(cache.path()), &source("x + 2"));
        assert!(verdicts(&after.report).ends_with("certified L3 conditional(next)\n"));
        (after.executions_of("certificate"), after.executed_queries.len())
    };
    assert_eq!([work(2).0, work(30).1], [1, work(2).1]);
}
