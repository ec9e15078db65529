//! The simplifier against plain `i128` arithmetic, with no encoder, interpreter or solver between them.

use fastrand::Rng;

use super::{Func, Interval, Op, Sort, Term, Terms};
use crate::ir::{BitOp, Int, IntTy};

/// The values that the three unknowns take. The last has no interval.
const X: [i128; 7] = [-130, -128, -3, -1, 0, 2, 127];
const Y: [i128; 6] = [0, 1, 2, 7, 128, 255];
const Z: [i128; 5] = [-70_000, -1, 0, 3, 256];
const LITERALS: [i128; 12] = [-128, -4, -1, 0, 1, 2, 3, 4, 15, 128, 255, 256];

/// A term, with what the operations that built it give at each point. `None` is after a division by zero or an overflow.
#[derive(Clone)]
struct Built {
    term: Term,
    values: Vec<Option<i128>>,
    text: String,
}

type Build = fn(&mut Terms, Term, Term) -> Term;
type Operation = (&'static str, Build, fn(i128, i128) -> Option<i128>);

const ARITHMETIC: [Operation; 15] = [
    ("+", Terms::add, i128::checked_add),
    ("-", Terms::sub, i128::checked_sub),
    ("*", Terms::mul, i128::checked_mul),
    ("div", Terms::div, i128::checked_div_euclid),
    ("mod", Terms::modulo, i128::checked_rem_euclid),
    ("/", Terms::truncated_div, i128::checked_div),
    ("%", Terms::truncated_rem, i128::checked_rem),
    ("min", Terms::min, |a, b| Some(a.min(b))),
    ("max", Terms::max, |a, b| Some(a.max(b))),
    ("as u8, not", |terms, a, _| terms.wrap(a, IntTy::U8), |a, _| Some((a as u8).into())),
    ("as i8, not", |terms, a, _| terms.wrap(a, IntTy::I8), |a, _| Some((a as i8).into())),
    ("as u16, not", |terms, a, _| terms.wrap(a, IntTy::U16), |a, _| Some((a as u16).into())),
    ("&", |terms, a, b| terms.exact_bitwise(BitOp::And, a, b, IntTy::U8), |a, b| Some(a & b)),
    ("|", |terms, a, b| terms.exact_bitwise(BitOp::Or, a, b, IntTy::I8), |a, b| Some(a | b)),
    ("^", |terms, a, b| terms.exact_bitwise(BitOp::Xor, a, b, IntTy::U16), |a, b| Some(a ^ b)),
];
const COMPARISONS: [Operation; 3] = [
    ("<=", Terms::le, |a, b| Some((a <= b).into())),
    ("<", Terms::lt, |a, b| Some((a < b).into())),
    ("==", Terms::equal, |a, b| Some((a == b).into())),
];
const CONNECTIVES: [Operation; 4] = [
    ("&&", Terms::and, |a, b| Some(a & b)),
    ("||", Terms::or, |a, b| Some(a | b)),
    ("==>", Terms::implies, |a, b| Some((1 - a) | b)),
    ("<==>", Terms::equal, |a, b| Some((a == b).into())),
];

/// What SMT-LIB makes of a term, with 0 and 1 for the truth values. On the way it checks each interval.
fn evaluate(terms: &Terms, term: Term, point: &[(Term, i128)]) -> Option<i128> {
    let args = terms.args(term);
    let arg = |position: usize| evaluate(terms, args[position], point);
    let small = |int: &Int| i128::try_from(int).ok();
    let bitwise = |op: &BitOp, a: i128, b: i128| match op {
        BitOp::And => a & b,
        BitOp::Or => a | b,
        BitOp::Xor => a ^ b,
    };
    let value = match terms.op(term) {
        Op::Bool(value) => (*value).into(),
        Op::Int(value) => small(value)?,
        Op::Const(_) => point.iter().find(|(unknown, _)| *unknown == term)?.1,
        Op::Within(_) => arg(0)?,
        Op::Not => 1 - arg(0)?,
        Op::And => (0..args.len()).try_fold(1, |all, next| Some(all & arg(next)?))?,
        Op::Or => (0..args.len()).try_fold(0, |any, next| Some(any | arg(next)?))?,
        Op::Ite => arg(if arg(0)? == 1 { 1 } else { 2 })?,
        Op::Eq => (arg(0)? == arg(1)?).into(),
        Op::Le => (arg(0)? <= arg(1)?).into(),
        Op::Sum(factors) => (0..args.len()).try_fold(small(&factors[0])?, |sum, next| {
            sum.checked_add(small(&factors[next + 1])?.checked_mul(arg(next)?)?)
        })?,
        Op::Mul => (0..args.len()).try_fold(1i128, |product, next| product.checked_mul(arg(next)?))?,
        Op::Div => arg(0)?.checked_div_euclid(arg(1)?)?,
        Op::Mod => arg(0)?.checked_rem_euclid(arg(1)?)?,
        Op::Apply(Func::Bits(op, bits)) => bitwise(op, arg(0)?, arg(1)?).rem_euclid(2i128.checked_pow(*bits)?),
        Op::Apply(Func::WideBits(op)) => bitwise(op, arg(0)?, arg(1)?),
        other => panic!("no operation here should build {other:?}"),
    };
    assert!(Interval::new(value, value).is_within(terms.interval(term)), "{value} is outside {:?}", terms.op(term));
    Some(value)
}

fn combine(terms: &mut Terms, (name, build, meaning): Operation, a: &Built, b: &Built) -> Built {
    let values = a.values.iter().zip(&b.values).map(|(&a, &b)| meaning(a?, b?)).collect();
    Built { term: build(terms, a.term, b.term), values, text: format!("({} {name} {})", a.text, b.text) }
}

fn choose(terms: &mut Terms, test: &Built, a: &Built, b: &Built) -> Built {
    let value = |(at, test): (usize, &Option<i128>)| if (*test)? == 1 { a.values[at] } else { b.values[at] };
    let text = format!("if {} {{ {} }} else {{ {} }}", test.text, a.text, b.text);
    Built {
        term: terms.ite(test.term, a.term, b.term),
        values: test.values.iter().enumerate().map(value).collect(),
        text,
    }
}

#[test]
fn a_simplified_term_has_the_value_of_the_operations_that_built_it() {
    let points: Vec<[i128; 3]> = X.iter().flat_map(|&x| Y.iter().flat_map(move |&y| Z.map(|z| [x, y, z]))).collect();
    let (mut specified, mut compared) = (0, 0);
    for seed in 0..400 {
        let (mut terms, mut random) = (Terms::new(), Rng::with_seed(seed));
        let unknowns = [Interval::new(-130, 127), Interval::unsigned(8), Interval::ALL].map(|it| terms.constant_in(it));
        let unknown = |at: usize| {
            let values = points.iter().map(|point| Some(point[at])).collect();
            Built { term: unknowns[at], values, text: ["x", "y", "z"][at].into() }
        };
        let mut ints: Vec<Built> = (0..3).map(unknown).collect();
        for value in random.choose_multiple(LITERALS, 3) {
            ints.push(Built {
                term: terms.int(value),
                values: vec![Some(value); points.len()],
                text: value.to_string(),
            });
        }
        let mut bools: Vec<Built> = Vec::new();
        for step in 0..10 {
            let [a, b] = [(); 2].map(|()| &ints[random.usize(..ints.len())]);
            let kind = if step == 0 { 0 } else { random.u8(..8) };
            let [p, q] = [(); 2].map(|()| random.choice(&bools));
            let built = match (kind, p.zip(q)) {
                (0, _) => combine(&mut terms, random.choice(COMPARISONS).unwrap(), a, b),
                (1, Some((p, q))) => combine(&mut terms, random.choice(CONNECTIVES).unwrap(), p, q),
                (2, Some((p, _))) => choose(&mut terms, p, a, b),
                _ => combine(&mut terms, random.choice(ARITHMETIC).unwrap(), a, b),
            };
            for (point, expected) in points.iter().zip(&built.values).filter(|(_, it)| it.is_some()) {
                let found = evaluate(&terms, built.term, &[0, 1, 2].map(|at| (unknowns[at], point[at])));
                assert!(found.is_none() || found == *expected, "{} at {point:?} is {found:?}", built.text);
                specified += 1;
                compared += usize::from(found.is_some());
            }
            if terms.sort(built.term) == Sort::BOOL { bools.push(built) } else { ints.push(built) }
        }
    }
    assert!(compared * 10 > specified * 9, "only {compared} of {specified} values were compared");
}

#[test]
fn equal_sums_are_one_term() {
    let mut terms = Terms::new();
    let [a, b] = [(); 2].map(|()| terms.constant(Sort::INT));
    let (sum, twice) = (terms.add(a, b), terms.scale(a, 2));
    assert_eq!(terms.add(b, a), sum);
    assert_eq!(terms.sub(sum, b), a);
    assert_eq!(terms.add(a, a), twice);
}

#[test]
fn intervals_decide_just_the_comparisons_that_they_can() {
    let mut terms = Terms::new();
    let byte = terms.constant_in(Interval::unsigned(8));
    let [below, top] = [254, 255].map(|bound| terms.int(bound));
    assert_eq!(terms.le(byte, top), Term::TRUE);
    assert_eq!(terms.lt(top, byte), Term::FALSE);
    assert_eq!(terms.wrap(byte, IntTy::U8), byte);
    assert!(![Term::TRUE, Term::FALSE].contains(&terms.le(byte, below)));
}

#[test]
fn a_field_of_the_wrong_variant_is_not_read_through_a_choice() {
    let mut terms = Terms::new();
    let (is_some, value) = (terms.constant(Sort::BOOL), terms.constant(Sort::INT));
    let sort = terms.sorts.option(Sort::INT);
    let (some, none) = (terms.construct(sort, 1, &[value]), terms.construct(sort, 0, &[]));
    let option = terms.ite(is_some, some, none);
    let some = (0..2).find(|&variant| terms.is(option, variant) == is_some).unwrap();
    // Where the option is `None`, this would make the field of one `None` equal to every `value`.
    assert_ne!(terms.select(option, some, 0), value);
    assert_eq!(terms.destructure(option, some), (is_some, vec![value]));
}
