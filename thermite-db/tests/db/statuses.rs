//! How a fault in one item bears on the others.

use expect_test::{Expect, expect};
use thermite_db::{FindingKind, Scope, Status, testing};

use crate::fixture::{self, Project, describe, verdicts};

#[track_caller]
fn check(source: &str, expected: Expect) {
    expected.assert_eq(&verdicts(&fixture::check(source)));
}

#[test]
fn a_broken_header_blocks_callers_and_a_broken_body_does_not() {
    check(
        "fn header(x: u8) -> u8 req true fx pure { x }
         fn contract(x: u8) -> u8 req y ens result == x fx pure { x }
         fn body(x: u8) -> u8 req true ens result == x fx pure { x x }
         fn a(x: u8) -> u8 req true ens result == x fx pure { header(x) }
         fn b(x: u8) -> u8 req true ens result == x fx pure { contract(x) }
         fn c(x: u8) -> u8 req true ens result == x fx pure { body(x) }
         fn d(x: u8) -> u8 req true ens result == x fx pure { b(x) }",
        expect![[r#"
            header error L0 syntax
            contract error L0 name
            body error L0 syntax
            a blocked L0 dependency
            b blocked L0 dependency
            c certified L3 conditional(body)
            d certified L3 conditional(b contract)
        "#]],
    );
}

#[test]
fn each_definition_of_a_duplicate_is_an_error_that_points_at_another() {
    let report = fixture::check(
        "const A: u8 = 1;
         struct A { x: u8 }
         fn user() -> u8 req true ens result == 1 fx pure { A }",
    );
    expect![[r#"
            A error L0 name
            A error L0 name
            user blocked L0 dependency
        "#]]
    .assert_eq(&verdicts(&report));
    let noted_line = |index: usize| report.items[index].findings[0].notes[0].location.line;
    assert_eq!([noted_line(0), noted_line(1)], [2, 1]);
}

#[test]
fn a_hole_blocks_only_where_others_can_see_it() {
    check(
        "spec fn open_spec(x: u8) -> bool { ?0 }
         struct Open { x: u8 } inv ?0
         const OPEN: u8 = ?0;
         fn open_contract(x: u8) -> u8 req ?0 ens result == x fx pure { x }
         fn open_body(x: u8) -> u8 req true ens result == x fx pure { let y = x + 1; let z: u8 = ?0; x }
         fn a(x: u8) -> u8 req open_spec(x) ens result == x fx pure { x }
         fn b(o: Open) -> u8 req true ens result == o.x fx pure { o.x }
         fn c() -> u8 req true ens result >= 0 fx pure { OPEN }
         fn d(x: u8) -> u8 req true ens result == x fx pure { open_contract(x) }
         fn e(x: u8) -> u8 req true ens result == x fx pure { open_body(x) }",
        expect![[r#"
            open_spec open L0 hole
            Open open L0 hole
            OPEN open L0 hole
            open_contract open L0 hole
            open_body open L0 hole overflow
            a blocked L0 dependency
            b blocked L0 dependency
            c blocked L0 dependency
            d blocked L0 dependency
            e certified L3 conditional(open_body)
        "#]],
    );
}

#[test]
fn a_cycle_needs_measures_of_one_shape() {
    check(
        "fn a(n: u8) -> u8 req true ens result == 0 fx pure dec n { if n == 0 { 0 } else { b(n - 1) } }
         fn b(n: u8) -> u8 req true ens result == 0 fx pure dec (n, 0) { if n == 0 { 0 } else { a(n - 1) } }
         fn c(n: u8) -> u8 req true ens result == 0 fx pure dec n { if n == 0 { 0 } else { d(n - 1) } }
         fn d(n: u8) -> u8 req true ens result == 0 fx pure { c(n) }
         fn spins(n: u8) -> u8 req true ens result == 0 fx diverge { spins(n) }
         lemma circular(n: u8) req true ens false { circular(n); }
         fn user(n: u8) -> u8 req true ens result == 0 fx pure { a(n) }",
        expect![[r#"
            a error L0 termination
            b error L0 termination
            c error L0 termination
            d error L0 termination
            spins certified L3
            circular error L0 termination
            user certified L3 conditional(a b)
        "#]],
    );
}

#[test]
fn a_spec_fn_is_usable_only_if_its_whole_cycle_terminates() {
    check(
        "spec fn good(n: nat) -> bool dec n { if n == 0 { true } else { bad(n - 1) } }
         spec fn bad(n: nat) -> bool dec n { !good(n + 1) }
         spec fn ping(n: nat) -> bool dec n { pong(n) }
         spec fn pong(n: nat) -> bool dec n { ping(n) }
         fn user(n: u8) -> bool req true ens result == good(0) fx pure { true }",
        expect![[r#"
            good blocked L0 dependency
            bad failed L0 decreases
            ping failed L0 decreases
            pong failed L0 decreases
            user blocked L0 dependency
        "#]],
    );
}

#[test]
fn consts_and_array_lengths_may_not_depend_on_themselves() {
    check(
        "const A: usize = B + 1;
         const B: usize = A;
         const OWN: usize = OWN;
         const LENGTH: usize = if (Row { cells: [0; 2] }).cells[0] == 0 { 2 } else { 3 };
         struct Row { cells: [u8; LENGTH] }
         const USER: usize = A;",
        expect![[r#"
            A error L0 type
            B error L0 type
            OWN error L0 type
            LENGTH error L0 type
            Row error L0 type
            USER blocked L0 dependency
        "#]],
    );
}

#[test]
fn types_invariants_spec_fns_and_consts_may_name_each_other() {
    check(
        "const WIDTH: usize = 2;
         enum Tree { Leaf([u8; WIDTH]), Node(Box<Forest>) }
         enum Forest { Nil, Cons(Tree, Box<Forest>) }
         struct Small { x: u8 } inv x < 9 && (x == ZERO.x || x > 0) && fits(Small { x: x })
         spec fn fits(s: Small) -> bool { s.x < 10 + ZERO.x }
         const ZERO: Small = Small { x: 0 };
         fn get(s: Small) -> u8 req true ens result < 9 fx pure { s.x }",
        expect![[r#"
            WIDTH certified L3
            Tree certified L3
            Forest certified L3
            Small certified L3
            fits certified L3
            ZERO certified L3
            get certified L3
        "#]],
    );
}

#[test]
fn a_const_that_fails_blocks_its_users() {
    check(
        "struct Small { x: u8 } inv x < 9
         const TRAPS: u8 = 255 + 1;
         const BIG: Small = Small { x: 10 };
         const COPY: Small = BIG;
         fn a() -> u8 req true ens result == 0 fx pure { TRAPS }
         fn b() -> u8 req true ens result < 9 fx pure { COPY.x }",
        expect![[r#"
            Small certified L3
            TRAPS failed L0 overflow
            BIG failed L0 type_invariant
            COPY blocked L0 dependency
            a blocked L0 dependency
            b blocked L0 dependency
        "#]],
    );
}

#[test]
fn a_blocked_item_names_the_cause_and_the_way_to_it() {
    let report = fixture::check(
        "spec fn forever(n: nat) -> bool { forever(n) }
fn callee(n: u8) -> u8 req forever(n) ens result == n fx pure { n }
fn caller(n: u8) -> u8 req true ens result == n fx pure { callee(n) }",
    );
    expect![[r#"
            main.th:3:59 dependency: this needs `forever` (by way of `callee`), whose termination is not proved [fix `forever` first]
        "#]].assert_eq(&describe(&report.item("caller").unwrap().findings[0]));
}

#[test]
fn scopes_reach_to_any_depth_and_leave_the_prelude_out() {
    check(
        "#[boundary(\"clock::ticks\")] fn ticks() -> u8 req true ens result < 9 fx pure;
         fn wrong() -> u8 req true ens result < 9 fx pure { 9 }
         fn near() -> u8 req true ens result < 9 fx pure { ticks() }
         fn far() -> u8 req true ens result < 9 fx pure { near() }
         fn both() -> u8 req true ens result < 18 fx pure { far() + wrong() }
         fn dice() -> u64 req pow10(0) == 1 ens result < 6 fx rand { random() % 6 }",
        expect![[r#"
            ticks certified L1 to_boundary(ticks)
            wrong failed L0 ensures
            near certified L3 to_boundary(ticks)
            far certified L3 to_boundary(ticks)
            both certified L3 conditional(wrong)
            dice certified L3
        "#]],
    );
}

#[test]
fn a_unit_holds_contracts_and_a_program_holds_the_sound_bodies() {
    let project = Project::new(
        "struct Deep { x: u8 } inv x < 9
         fn top() -> u8 req true ens result < 9 fx pure { middle() }
         fn middle() -> u8 req true ens result < 9 fx pure { if open() < 1 { broken() } else { bottom() } }
         fn bottom() -> u8 req true ens result < 9 fx pure { let deep = Deep { x: 1 }; deep.x }
         fn open() -> u8 req true ens result < 9 fx pure { ?0 }
         fn broken() -> u8 req true ens result < 9 fx pure { true }",
    );
    let (unit, program) = testing::unit_and_program(&project.observed.host.snapshot(), "top").unwrap().unwrap();
    assert_eq!(Vec::from_iter(unit.definitions.contracts.keys()), ["middle", "top"]);
    assert!(unit.definitions.types.is_empty());
    assert_eq!(Vec::from_iter(program.bodies.keys()), ["bottom", "middle"]);
    assert_eq!(Vec::from_iter(program.definitions.invariants.keys()), ["Deep"]);
    assert_eq!(program.definitions.contracts.len(), 5);
}

#[test]
#[ignore = "it is slow"]
fn a_chain_of_ten_thousand_calls_is_checked_to_its_end() {
    let link = |n| format!("fn f{n}() -> bool req true ens result fx pure {{ f{}() }}\n", n + 1);
    let last = "fn f10000() -> bool req true ens result fx pure { ?0 }";
    let report = fixture::check((0..10_000).map(link).collect::<String>() + last);
    let first = &report.items[0];
    assert_eq!((first.status, first.scope), (Status::Certified, Some(Scope::Conditional)));
    assert_eq!(first.via, ["f10000"]);
}

#[test]
fn a_long_list_of_causes_is_cut_short() {
    let link = |n| format!("fn f{n}() -> bool req true ens result fx pure {{ g{n}() && f{}() }}\n", n + 1);
    let leaf = |n| format!("#[boundary(\"a::g\")] fn g{n}() -> bool req true ens result fx pure;\n");
    let last = "fn f120() -> bool req true ens result fx pure { true }";
    let report = fixture::check((0..120).map(link).chain((0..120).map(leaf)).collect::<String>() + last);
    let cut = |name| report.item(name).map(|item| (item.via.len(), item.via_truncated)).unwrap();
    assert_eq!([cut("f0"), cut("f19"), cut("f20")], [(100, true), (100, true), (100, false)]);
}

#[test]
fn a_misspelt_name_gets_a_suggestion_in_a_large_package() {
    let filler: String = (0..900).map(|n| format!("const A{n}: u8 = 0;\n")).collect();
    let report = fixture::check(filler + "const LIMIT: u8 = 1; const USER: u8 = LIMTI;");
    assert_eq!(report.item("USER").unwrap().findings[0].suggested_move.as_deref(), Some("did you mean `LIMIT`?"));
}

#[test]
fn an_endless_chain_of_consts_meets_a_limit() {
    let link = |n| format!("const C{n}: u8 = C{};\n", n + 1);
    let report = fixture::check((0..1_100).map(link).collect::<String>() + "const C1100: u8 = 1;");
    assert_eq!(report.item("C0").unwrap().findings[0].kind, FindingKind::Limit);
    assert_eq!(report.item("C200").unwrap().status, Status::Certified);
}
