//! What the later passes rely on: implied borrows are written out, and operators carry the type they work at.

use expect_test::{Expect, expect};
use thermite_db::testing::unit_and_program;
use thermite_ladder::ir::{Expr, ExprKind, Local, Stmt, Subject};

use crate::snapshot;

fn show(expr: &Expr, locals: &[Local]) -> String {
    let head = match &expr.kind {
        ExprKind::Local(local) => return locals[local.index()].name.to_string(),
        ExprKind::Int(value) => return format!("{value}:{}", expr.ty),
        ExprKind::Call(name, _) => name.to_string(),
        ExprKind::Builtin(builtin, _) => format!("{builtin:?}"),
        ExprKind::Binary(op, ..) => format!("{op:?}"),
        other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    let mut children = Vec::new();
    expr.each_child(|child| children.push(show(child, locals)));
    format!("{head}<{}>({})", expr.ty, children.join(", "))
}

/// Shows each statement of the fn `f`, and of an `assert` the left side.
#[track_caller]
fn lowers(source: &str, expected: Expect) {
    let (unit, _) = unit_and_program(&snapshot(&[("test.th", source)]), "f").unwrap().expect("`f` should lower");
    let Subject::Callable { body, .. } = &unit.subject else { panic!("`f` should be a fn") };
    let ExprKind::Block(statements, _) = &body.expr.kind else { panic!("a body is a block") };
    let shown = statements.iter().map(|statement| match statement {
        Stmt::Assert(Expr { kind: ExprKind::Binary(_, expr, _), .. }) => show(expr, &body.locals),
        Stmt::Let(_, expr) | Stmt::Expr(expr) | Stmt::Assert(expr) | Stmt::SpecLet(_, expr) => show(expr, &body.locals),
        Stmt::Assign { place, value, .. } => format!("{} = {}", show(place, &body.locals), show(value, &body.locals)),
    });
    expected.assert_eq(&shown.map(|line| line + "\n").collect::<String>());
}

#[test]
fn implied_borrows_and_dereferences_are_written_out() {
    lowers(
        "fn read(xs: &[u8]) -> () $ { }
        fn write(xs: &mut [u8]) -> () $ { }
        fn f(v: &mut Vec<u8>, r: &Box<Vec<u8>>, x: &u8) -> () % {
            read(v); read(r); write(v); v.push(x + 1); v.contains(x); r.len(); v[0] = r[1]; args().pop();
            write(&mut [1]);
        }",
        expect![[r#"
            read<()>(Borrow<&[u8]>(v))
            read<()>(Borrow<&[u8]>(Deref<Vec<u8>>(Deref<Box<Vec<u8>>>(r))))
            write<()>(BorrowMut<[u8]>(v))
            Push<()>(BorrowMut<Vec<u8>>(v), Arith(Add)<u8>(Deref<u8>(x), 1:u8))
            Contains<bool>(Borrow<&Vec<u8>>(v), x)
            Len<usize>(Borrow<&Vec<u8>>(Deref<Vec<u8>>(Deref<Box<Vec<u8>>>(r))))
            Index<u8>(v, 0:usize) = Index<u8>(Deref<Vec<u8>>(Deref<Box<Vec<u8>>>(r)), 1:usize)
            Block<Option<String>>(builtin::args<Vec<String>>(), Pop<Option<String>>(BorrowMut<Vec<String>>(temporary)))
            Block<()>(Array<[u8; 1]>(1:u8), write<()>(BorrowMut<[u8]>(temporary)))
        "#]],
    );
}

#[test]
fn bit_operators_in_a_spec_work_at_a_machine_type() {
    lowers(
        "fn f(a: u8, b: u32) -> () $ {
            assert a & b == 0; assert a | 256 == 0; assert (a + b) ^ 1 == 0; assert (b + 1) & a == 0; assert !0 == a;
            assert (a + 1) << b == 0; assert 1 << a == 0; assert (a + 1).wrapping_add(b) == 0; assert a.bit_set(1) == 0;
        }",
        expect![[r#"
            Bit(And)<u32>(a, b)
            Bit(Or)<u8>(a, 256:int)
            Bit(Xor)<u32>(Arith(Add)<int>(a, b), 1:int)
            Bit(And)<u32>(Arith(Add)<int>(b, 1:int), a)
            Unary<u8>(0:int)
            Shift(Left)<u8>(Arith(Add)<int>(a, 1:int), b)
            Shift(Left)<int>(1:int, a)
            WrappingAdd<u8>(Cast<u8>(Arith(Add)<int>(a, 1:int)), b)
            BitSet<u64>(Block<u64>(a), 1:int)
        "#]],
    );
}

#[test]
fn a_while_may_test_a_variant() {
    lowers(
        "fn f(o: Option<u8>) -> () % { while o is Some inv true { } }",
        expect![[r#"
            Loop<()>(Is<bool>(o), Bool<bool>(), Block<()>())
        "#]],
    );
}
