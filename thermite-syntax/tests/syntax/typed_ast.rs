//! The typed view of the tree.

use expect_test::expect;
use thermite_syntax::ast::{self, AstNode, BinaryOp, ElseBranch, IntValue, LiteralValue};
use thermite_syntax::{ThermiteLanguage, parse_file};

use crate::in_body;
use crate::strategies::EVERY_FORM;

fn all<N: AstNode<Language = ThermiteLanguage>>(text: &str) -> Vec<N> {
    let parse = parse_file(text);
    assert_eq!(parse.errors(), []);
    parse.syntax().descendants().filter_map(N::cast).collect()
}

fn text(node: Option<impl AstNode>) -> String {
    node.map(|node| node.syntax().to_string()).unwrap_or_default()
}

#[test]
fn literal_values() {
    let body = format!(r#"[1_0, 0xfF, 0b11, {0}, {0}0, '\'', '\xff', 'é', "é\0\x80\"", true]"#, u128::MAX);
    let values: Vec<_> = all::<ast::Literal>(&in_body(&body)).iter().skip(2).map(|it| it.value().unwrap()).collect();
    let int = |value| LiteralValue::Int(IntValue::Fits(value));
    let expected = [
        int(10),
        int(255),
        int(3),
        int(u128::MAX),
        LiteralValue::Int(IntValue::TooLarge),
        LiteralValue::Char(39),
        LiteralValue::Char(255),
        LiteralValue::Char(233),
        LiteralValue::String(vec![0xc3, 0xa9, 0, 0x80, b'"']),
        LiteralValue::Bool(true),
    ];
    assert_eq!(values, expected);
}

#[test]
fn operands_and_operators() {
    let sum = &all::<ast::BinExpr>(&in_body("a // why\n >> { b }"))[0];
    assert_eq!((text(sum.lhs()), sum.op(), text(sum.rhs())), ("a".into(), Some(BinaryOp::Shr), "{ b }".into()));
}

#[test]
fn branches() {
    let chain = all::<ast::IfExpr>(&in_body("if { a } { b } else if c { d } else { e } if f {}"));
    assert_eq!(text(chain[0].then_branch()), "{ b }");
    assert_eq!(chain[0].else_branch(), Some(ElseBranch::If(chain[1].clone())));
    assert!(matches!(chain[1].else_branch(), Some(ElseBranch::Block(block)) if text(block.tail()) == "e"));
    assert_eq!(chain[2].else_branch(), None);
}

#[test]
fn range_ends() {
    let ranges = all::<ast::Range>(&in_body("x[a..b][a..][..b][..]"));
    let ends: Vec<_> = ranges.iter().map(|range| [text(range.start()), text(range.end())]).collect();
    assert_eq!(ends, [["a", "b"], ["a", ""], ["", "b"], ["", ""]]);
}

#[test]
fn tags_effects_and_attribute_arguments() {
    let tags = all::<ast::BvTag>(EVERY_FORM).into_iter().map(|it| format!("{:?} {}\n", it.width(), it.is_nowrap()));
    let effects = all::<ast::Effect>(EVERY_FORM).into_iter().map(|it| format!("{:?} {:?}\n", it.kind(), it.target()));
    let args =
        all::<ast::AttrArg>(EVERY_FORM).into_iter().map(|it| format!("{:?} {:?}\n", text(it.key()), it.string()));
    expect![[r#"
        Some(32) true
        Some(8) false
        Some(Read) Some(String("/a"))
        Some(Write) Some(Name("stdout"))
        Some(Alloc) None
        Some(Diverge) None
        "" Some("make")
        "reason" Some("slow")
        "owner" Some("core")
        "review" Some("required")
        "commutative" None
        "" Some("host::now")
    "#]]
    .assert_eq(&tags.chain(effects).chain(args).collect::<String>());
}
