use expect_test::expect;

use crate::{accepts, refuses};

#[test]
fn types_are_inferred_from_later_uses() {
    accepts(
        "enum List { Nil, Cons(u8, Box<List>) }
        fn vector() -> Vec<u8> % { let mut v = Vec::new(); v.push(1); v }
        fn option(x: i8) -> i8 $ { let mut o = None; if let Some(b) = o { return b + 1; } o = Some(x); 0 }
        fn map(k: String) -> Option<bool> % { let mut m = Map::new(); m.insert(k.clone(), true); m.get(&k) }
        fn list() -> List % { let mut l = Nil; l = Cons(1, Box::new(l)); l }
        fn method() -> i16 $ { let x = -3; let y = x.max(4).wrapping_add(1); let z = y as u8; y }
        fn shift(n: u8) -> u32 $ { let one = 1; one << n }",
    );
}

#[test]
fn what_never_ends_takes_any_type() {
    accepts(
        r#"fn returns(c: bool) -> u8 $ { if c { return 1; } else { return 2; } }
        fn panics(o: Option<u8>) -> u8 % { match o { Some(x) => x, None => { panic("none"); } } }
        fn spins() -> u8 % { loop inv true { continue; } }
        fn breaks(o: Option<u8>) -> () % { loop inv true { let x = match o { Some(x) => x, None => break }; } }"#,
    );
}

#[test]
fn references_coerce_as_in_rust() {
    accepts(
        "fn read(xs: &[u8]) -> u8 $ { 0 }
        fn write(xs: &mut [u8]) -> () $ { }
        fn all(v: &mut Vec<u8>, b: &Box<[u8; 2]>, c: bool) -> u8 % {
            write(v); write(&mut v[1..]); write(&mut *v); write(&mut [1, 2]);
            let either = if c { &*v } else { &b[..] };
            read(v) + read(b) + read(&&b) + read(&[]) + read(either)
        }
        fn operands(a: &u8, b: &Option<u8>, v: Vec<u8>, w: [u8; 1]) -> bool $ {
            match (b, &v[..]) { (Some(x), [y, ..]) => x + y * a == 3 && a < 4 && v == w, _ => false }
        }",
    );
}

#[test]
fn holes_take_any_type() {
    accepts(
        "fn write(n: u8, xs: &mut [u8]) -> () $ { }
        fn statement(x: u8) -> u8 $ { let y = x; ?0; }
        fn operands(x: u8) -> u8 $ { write(?0, ?1); if ?2 { ?3 + x } else { ?4 as u8 } }
        fn undecided() -> () % { let mut v = Vec::new(); ?0 assert forall_in(v, |x| x > 0); }",
    );
}

#[test]
fn mismatches_say_what_to_write() {
    refuses(
        "fn widths(a: u8, b: u32) -> u32 $ { b + a }
        fn compared(a: u8, b: usize) -> bool $ { a < b }
        fn semicolon(a: u8) -> u8 $ { a; }
        fn no_else(c: bool) -> u8 $ { if c { 1 } }
        fn unwrapped(a: u8) -> Option<u8> $ { a }
        fn borrowed(o: &Option<u8>) -> u8 $ { match o { Some(x) => x, None => 0 } }
        fn unborrowed(v: Vec<u8>) -> u8 $ { borrower(v) }
        fn borrower(xs: &[u8]) -> u8 $ { xs[0 as u32] }
        fn arity() -> u8 $ { widths(1) }
        fn leaves_a_loop() -> u8 % { loop inv true { break; } }
        fn bare_return() -> u8 $ { return; }",
        expect![[r#"
            widths Type: expected `u32`, found `u8` | convert it with `as u32`
            compared Type: cannot compare `u8` with `usize` | convert one side with `as`
            semicolon Type: expected `u8`, but this block ends without a value | to give the last expression's value, remove the `;` after it
            no_else Type: expected `u8`, but an `if` without `else` has no value | add an `else`
            unwrapped Type: expected `Option<u8>`, found `u8` | wrap it in `Some(..)`
            borrowed Type: expected `u8`, found `&u8` | dereference it with `*`, or `clone()` it
            unborrowed Type: expected `&[u8]`, found `Vec<u8>` | borrow it with `&`
            borrower Type: expected `usize`, found `u32` | convert it with `as usize`
            arity Type: `widths` takes 2 arguments, not 1 | write `widths(a, b)`
            leaves_a_loop Type: expected `u8`, but this block ends without a value | end the block with an expression
            bare_return Type: this `return` needs a value of type `u8`
        "#]],
    );
}

#[test]
fn literals_must_fit() {
    accepts("fn edges() -> (i8, u64, u8) $ { (-128, 18446744073709551615, 'é') }");
    refuses(
        "fn large() -> u8 $ { let x = 256; x }
        fn negative() -> bool $ { let x = -1; x < 0 }
        fn negated(x: u8) -> u8 $ { -x }
        fn pattern(x: u8) -> bool $ { match x { 300 => true, _ => false } }
        fn cast() -> u8 $ { 300 as u8 }
        fn huge() -> u64 $ { 0x1_0000_0000_0000_0000_0000_0000_0000_0000 }",
        expect![[r#"
            large Type: 256 does not fit in `u8` | `u8` holds 0 to 255
            negative Type: -1 does not fit in `u64` | `u64` holds 0 to 18446744073709551615; give it a signed type
            negated Type: `u8` has no negative values, so `-` does not apply | convert to a signed type first, or write `zero.wrapping_sub(x)`
            pattern Type: 300 does not fit in `u8` | `u8` holds 0 to 255
            cast Type: 300 does not fit in `u8` | `u8` holds 0 to 255
            huge Type: 340282366920938463463374607431768211456 does not fit in `u64` | `u64` holds 0 to 18446744073709551615
        "#]],
    );
}

#[test]
fn what_would_not_compile_is_refused() {
    refuses(
        "enum E { A, B }
        fn undecided() -> () % { let v = Vec::new(); }
        fn infinite() -> () % { let mut v = Vec::new(); v.push(v); }
        fn too_early() -> u8 $ { let mut o = None; match o { Some(p) => p.0, None => 0 } }
        fn ordered(a: Set<E>) -> bool $ { a < a }
        fn cast(a: E) -> u8 $ { a as u8 }
        fn exact(x: u8) -> u8 $ { let y = x as int; x }
        fn repeated(s: String) -> [String; 2] $ { [s; 2] }
        fn varying(n: usize) -> () $ { let a = [0; n]; }
        fn bare_slice(xs: &[u8]) -> () $ { let ys = xs[1..]; }
        fn stored(x: u8) -> () % { let mut v = Vec::new(); v.push(&x); }
        fn wrapped(x: u8) -> () $ { let o = Some(&x); }",
        expect![[r#"
            undecided Type: nothing decides the type of this value | write it out, as in `let v: Vec<u32> = Vec::new();`
            infinite Type: expected `_`, found `Vec<_>` | a type cannot contain itself
            too_early Type: the type of this value must be known at this point | write the type where the value is introduced: `let x: T = ..`
            ordered Type: `Set<E>` has no order | `Set<E>` has no order: compare a key of it
            cast Type: expected an integer or a `bool`, found `E` | give each variant its number with `match`
            exact Type: `int` exists only in specs | use a machine type, such as `i64`
            repeated Type: `[x; n]` copies its element, but `String` is moved | list the elements, or `push` them onto a `Vec`
            varying Type: an array's length is a constant, but `n` varies | use a `const`, or a `Vec`
            bare_slice Type: a slice is a value only behind a reference | borrow it: `&xs[i..j]`
            stored Type: this would have the type `Vec<&u8>` | a reference cannot be stored in a field or a container: copy the value with `*`, or `clone()` it
            wrapped Type: `o` would have the type `Option<&u8>` | a reference cannot be stored in a field or a container: copy the value with `*`, or `clone()` it
        "#]],
    );
}

#[test]
fn only_places_are_written() {
    refuses(
        "fn set(p: &mut u8) -> () $ { p = 1; }
        fn value(x: u8) -> () $ { x + 1 = 2; }
        fn local(x: u8) -> () $ { let mut y = x; let p = &mut y; }
        fn shared(x: u8) -> () $ { set(&x); }
        fn other(x: u16) -> () $ { let mut y = x; set(&mut y); }",
        expect![[r#"
            set Type: this assigns to the reference, not to what it points at | put `*` before the name
            value Type: this is not a place, so it cannot be assigned | a place is a `let mut` local or a `&mut` parameter, or a field or an element of one
            local Type: `&mut` stands only as the argument for a `&mut` parameter | write to the place itself, or borrow it with `&` to read it
            shared Type: expected `&mut u8`, found `&u8` | borrow it with `&mut`
            other Type: expected `&mut u8`, found `&mut u16`
        "#]],
    );
}

#[test]
fn patterns_fit_their_value() {
    refuses(
        "enum E { A(u8), B(bool), C { x: u8, y: u8 } }
        fn twice(t: (u8, u8)) -> u8 $ { let (a, a) = t; a }
        fn unbound(e: E) -> u8 $ { match e { A(x) | B(_) => x, _ => 0 } }
        fn mixed(e: E) -> u8 $ { match e { A(x) | B(x) => 1, _ => 0 } }
        fn omitted(e: E) -> u8 $ { match e { C { x } => x, _ => 0 } }
        fn style(e: E) -> u8 $ { match e { C(x, y) => x, A => 1, _ => 0 } }
        fn foreign(e: E) -> u8 $ { match e { Some(x) => x, _ => 0 } }
        fn boxed(e: Box<E>) -> u8 $ { match e { A(x) => x, _ => 0 } }
        fn vector(v: Vec<u8>) -> u8 $ { match v { [x, ..rest] => x, _ => 0 } }
        fn array(a: [u8; 2]) -> u8 $ { let [x, y, z] = a; x }",
        expect![[r#"
            twice Name: `a` is bound twice in one pattern | use two names, and compare them in a guard
            unbound Name: this alternative does not bind `x` | all alternatives must bind the same names
            mixed Type: expected `u8`, found `bool` | convert it with `as u8`
            omitted Type: `C` lacks the field `y` | name every field, or end with `..`
            style Type: `C` has named fields | write `C { x, y }`
            style Type: `A` has 1 field, not 0 | write `A(_)`
            foreign Type: this pattern is for `Option<_>`, but the value is `E`
            boxed Type: this pattern is for `E`, but the value is `Box<E>` | a pattern does not open a box: match on `*b`, or on `&**b` under a reference
            vector Type: a slice pattern does not match `Vec<u8>` | match on `&v[..]`
            array Type: this pattern has 3 elements, but the value is `[u8; 2]`
        "#]],
    );
}

#[test]
fn text_built_ins_are_lenient_about_references_and_widths() {
    accepts(
        r#"fn text(s: &String, n: i32) -> Option<String> % {
            print("a"); print(s); print(&s.concat(s).concat("b").concat(&n.to_string()).push_byte(n));
            if s.starts_with("a") && s.contains(&s) { s.trim().split(s.byte_at(n) as u8).pop() } else { None }
        }"#,
    );
}

#[test]
fn forms_of_other_languages_spoil_only_their_own_item() {
    refuses(
        "fn drain(o: Option<u8>) -> () % { while let Some(x) = o inv true { } }
        fn first(v: Vec<u8>) -> u8 $ { v.get(0) }
        fn top(v: &mut Vec<u8>) -> u8 $ { v.pop_last() }
        fn narrow(x: u8{x < 9}) -> u8 $ { x }
        fn positive() -> u8{result > 0} $ { 1 }
        prop fn small(x: u8) -> bool { x < 9 }
        spec fn down(a: nat) -> nat dec lex(a, a) { 0 }
        lemma tactics() req true ens true proof { omega }
        fn sound() -> () $ { }
        proof for sound { omega }",
        expect![[r#"
            drain Syntax: Thermite has no `while let` | write `while e is Variant`, or a `loop` with a `match` that breaks
            first Name: `Vec<u8>` has no method `get` | write `xs[i]` for an index below `xs.len()`, or `m[k]` for a key that `m` contains
            top Name: `Vec<u8>` has no method `pop_last` | the methods are `push`, `insert`, `pop`, `remove`, `extend_from_slice`, `truncate`, `clear`, `len`, ...
            narrow Syntax: a type takes no condition | state it in `req`, or test it with `if`
            positive Syntax: a type takes no condition | state it in `ens`
            small Syntax: Thermite has no `prop` before an item | write `spec fn` in place of `prop fn`
            down Name: cannot find the fn `lex`
            tactics Syntax: expected `{` to open the body, found `proof` | the clauses of a `lemma` are `req`, `ens` and `dec`, in that order; its body may be `{}`
        "#]],
    );
}
