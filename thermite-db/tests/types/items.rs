use expect_test::expect;

use crate::{accepts, errors, refuses, snapshot};

#[test]
fn types_are_well_formed() {
    accepts(
        "struct Node { next: Option<Box<Node>>, children: Vec<Node> }
        enum Even { Zero, Next(Box<Odd>) }
        enum Odd { Next(Box<Even>) }",
    );
    refuses(
        "struct Infinite { next: Option<Infinite> }
        enum Endless { More(Box<Endless>) }
        enum Empty { }
        struct Holder { inner: Empty }
        struct Twice { a: u8, a: u8 }
        enum Again { A, A }
        struct Borrowing { r: &u8, v: Vec<&u8> }
        struct Exact { n: nat }
        struct Arguments { a: Vec, b: u8<u8> }
        fn parameters(a: u8, a: u8, _: u8, _: u8) -> () $ { }",
        expect![[r#"
            Infinite Type: `Infinite` holds itself, so its size is infinite | put the inner one in a box: `Box<Infinite>`
            Endless Type: `Endless` has no finite value | end the recursion with a variant that does not recurse, or with an `Option`
            Empty Type: `Empty` has no variant, so it has no value
            Twice Name: the field `a` is declared twice
            Again Name: the variant `A` is declared twice
            Borrowing Type: a reference cannot be stored in a field or a container | store the value itself, or an index
            Borrowing Type: a reference cannot be stored in a field or a container | store the value itself, or an index
            Exact Type: `nat` exists only in specs | use a machine type, such as `u64`
            Arguments Type: `Vec` takes 1 type argument | write `Vec<T>`
            Arguments Type: `u8` takes no type arguments
            parameters Name: the parameter `a` is declared twice
        "#]],
    );
}

#[test]
fn consts_serve_as_lengths_and_patterns() {
    accepts(
        "const HALF: usize = 2;
        const TABLE: [i8; HALF * 2] = [-1; 4];
        const ORIGIN: (u8, bool) = (0, true);
        fn f(a: [i8; 4], t: (u8, bool)) -> bool $ { match t { ORIGIN => a == TABLE, (u8::MAX, _) => true, _ => false } }",
    );
    refuses(
        "const NARROW: u8 = 2;
        const CALLS: u64 = now_ms();
        struct Narrow { a: [u8; NARROW] }
        struct Negative { a: [u8; 1 - 2] }",
        expect![[r#"
            CALLS Cage: a constant cannot call the fn `now_ms` | write the value out
            Narrow Type: expected `usize`, found `u8` | convert it with `as usize`
            Negative Type: this array length has no value | it must be a constant that neither overflows nor divides by zero
        "#]],
    );
}

#[test]
fn attributes_are_checked() {
    refuses(
        r#"#[slug] fn unknown() -> () $ { }
        #[opaque] enum Misplaced { A }
        #[loose(reason = "")] fn blank() -> () $ { }
        #[slag(reason = "a", owner = "b", review = "c")] #[boundary("a::b")] fn both() -> () $ { }
        #[boundary("a::b")] fn bodied() -> () $ { }
        #[boundary("a(); b")] fn code() -> () $;
        fn bodiless() -> () $;
        #[law(commutative, transitive)] fn unary(a: u8) -> u8 $ { a }
        #[law(idempotent)] fn impure(a: u8) -> u8 % { a }
        #[sealed("bodies")] struct Unbuilt { a: u8 }
        fn witnessed(a: u8) -> u8 $ { a } witness { inhabit(1, 2); inhabit(a); inhabit(true); }"#,
        expect![[r#"
            unknown Attribute: there is no attribute `slug` | did you mean `slag`?
            Misplaced Attribute: `#[opaque]` stands only on a struct or a spec fn
            blank Attribute: `reason` is blank | write `#[loose(reason = "..")]`
            both Attribute: a fn cannot be both `slag` and `boundary` | `slag` has a body that is not proved; `boundary` has its body in Rust
            bodied Attribute: a boundary fn has its body in Rust | replace the body with `;`
            code Attribute: `#[boundary]` takes the path of a Rust function | write `#[boundary("crate_name::function")]`
            bodiless Attribute: only a boundary fn goes without a body | write a body, `{ ?0 }` for one to come, or `#[boundary("crate_name::function")]`
            unary Attribute: the law `commutative` needs two parameters of one type
            unary Attribute: there is no such law | the laws are `commutative`, `associative`, `idempotent`, `monotonic`
            impure Attribute: the law `idempotent` needs `fx pure`
            Unbuilt Attribute: the argument of `#[sealed]` must name a fn | did you mean `bodied`?
            witnessed Type: `inhabit` takes 1 argument, not 2 | write `inhabit(a)`
            witnessed Name: cannot find the value `a`
            witnessed Type: expected `u8`, found `bool` | convert it with `as u8`
        "#]],
    );
}

#[test]
fn a_sealed_struct_is_neither_built_changed_nor_copied() {
    refuses(
        r#"#[sealed("issue")] struct Ticket { seats: Vec<u8> }
        fn issue() -> Ticket % { Ticket { seats: Vec::new() } }
        fn updated(t: Ticket) -> Ticket $ { Ticket { ..t } }
        fn written(t: &mut Ticket) -> () % { t.seats[0] = 1; t.seats.push(1); }
        fn replaced(t: &mut Ticket) -> u8 % { *t = issue(); t.seats[0] }
        fn copied(v: Vec<Ticket>, m: Map<u8, Ticket>) -> () % { v.clone(); v.last(); m.get(1); m.keys(); }"#,
        expect![[r#"
            updated Type: `Ticket` is sealed, so it has no literal | only `issue` may build one: call it
            written Type: `Ticket` is sealed, so no field can be assigned
            written Type: `Ticket` is sealed, so no field can be changed
            copied Type: `clone` would copy a `Ticket`, which is sealed or opaque | borrow the value, or move it
            copied Type: `last` would copy a `Ticket`, which is sealed or opaque | borrow the value, or move it
            copied Type: `get` would copy a `Ticket`, which is sealed or opaque | borrow the value, or move it
        "#]],
    );
}

#[test]
fn an_opaque_struct_is_open_only_in_its_file() {
    let inside = "#[opaque] struct Key { id: u8 } fn id(k: &Key) -> u8 $ { k.id }";
    let outside = "fn builds() -> Key $ { Key { id: 1 } }
        fn reads(k: Key) -> u8 req k.id > 0 ens true fx pure { id(&k) }
        fn matches(k: Key) -> u8 $ { let Key { id } = k; id }";
    let report = snapshot(&[("inside.th", inside), ("outside.th", outside)]).check().unwrap();
    expect![[r#"
        builds Type: `Key` is opaque, so outside its file it has no literal | go through a fn or a spec fn of the file that defines it
        reads Type: `Key` is opaque, so outside its file it shows no field | go through a fn or a spec fn of the file that defines it
        matches Type: `Key` is opaque, so outside its file it shows no field | go through a fn or a spec fn of the file that defines it
    "#]].assert_eq(&errors(&report));
}

#[test]
fn the_prelude_is_well_typed() {
    // A boundary fn cannot be generic.
    let prelude = thermite_ladder::ir::builtin::PRELUDE.replace("fn std_hash<T>(x: &T)", "fn std_hash(x: &u8)");
    accepts(&prelude.replace("\nfn ", "\n#[boundary(\"host::function\")] fn "));
}
