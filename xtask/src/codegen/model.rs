//! Reads the grammar as a list of structs with accessors, and enums over them.

use ungrammar::{Grammar, Rule};

use super::tokens;
use crate::Result;

#[derive(Default)]
pub(super) struct Ast {
    pub(super) structs: Vec<Struct>,
    pub(super) enums: Vec<Enum>,
}

pub(super) struct Struct {
    pub(super) name: String,
    pub(super) accessors: Vec<Accessor>,
}

pub(super) struct Enum {
    pub(super) name: String,
    pub(super) variants: Vec<String>,
}

#[derive(PartialEq)]
pub(super) enum Accessor {
    Token { kind: String },
    Child { name: String, ty: String },
    Children { name: String, ty: String },
}

pub(super) fn lower(grammar: &Grammar) -> Result<Ast> {
    let mut ast = Ast::default();
    for node in grammar.iter() {
        let name = grammar[node].name.clone();
        let rule = &grammar[node].rule;
        if let Some(variants) = variants(grammar, rule) {
            ast.enums.push(Enum { name, variants });
        } else {
            let mut accessors = Vec::new();
            collect(grammar, rule, None, &mut accessors)?;
            ast.structs.push(Struct { name, accessors });
        }
    }
    ast.structs.sort_by(|a, b| a.name.cmp(&b.name));
    ast.enums.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(ast)
}

/// A rule that is only a choice between nodes is an enum.
fn variants(grammar: &Grammar, rule: &Rule) -> Option<Vec<String>> {
    let Rule::Alt(choices) = rule else { return None };
    choices
        .iter()
        .map(|choice| if let Rule::Node(node) = choice { Some(grammar[*node].name.clone()) } else { None })
        .collect()
}

fn collect(grammar: &Grammar, rule: &Rule, label: Option<&str>, out: &mut Vec<Accessor>) -> Result<()> {
    if let Some(element) = list_element(rule) {
        let ty = grammar[element].name.clone();
        let name = label.map_or_else(|| format!("{}s", snake_case(&ty)), str::to_owned);
        out.push(Accessor::Children { name, ty });
        return Ok(());
    }
    match rule {
        Rule::Labeled { label, .. } if label.starts_with("manual_") => {}
        Rule::Labeled { label, rule } => collect(grammar, rule, Some(label), out)?,
        Rule::Opt(rule) | Rule::Rep(rule) => collect(grammar, rule, label, out)?,
        Rule::Seq(rules) | Rule::Alt(rules) => {
            for rule in rules {
                collect(grammar, rule, label, out)?;
            }
        }
        Rule::Node(node) => {
            let ty = grammar[*node].name.clone();
            out.push(Accessor::Child { name: label.map_or_else(|| snake_case(&ty), str::to_owned), ty });
        }
        Rule::Token(token) => {
            let spelling = &grammar[*token].name;
            let kind = tokens::kind_of(spelling).ok_or_else(|| format!("the token '{spelling}' has no kind"))?;
            let accessor = Accessor::Token { kind };
            if !out.contains(&accessor) {
                out.push(accessor);
            }
        }
    }
    Ok(())
}

/// The `T` of `T*`, `(T ','?)*` or `T (',' T)* ','?`, whatever the separator.
fn list_element(rule: &Rule) -> Option<ungrammar::Node> {
    match rule {
        Rule::Rep(repeated) => match &**repeated {
            Rule::Node(node) => Some(*node),
            Rule::Seq(parts) => match parts[..] {
                [Rule::Node(node), Rule::Opt(_)] | [Rule::Token(_), Rule::Node(node)] => Some(node),
                _ => None,
            },
            _ => None,
        },
        Rule::Seq(parts) => match &parts[..] {
            [Rule::Node(first), rest] | [Rule::Node(first), rest, Rule::Opt(_)] => {
                list_element(rest).filter(|element| element == first)
            }
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn snake_case(name: &str) -> String {
    let mut out = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() && !out.is_empty() {
            out.push('_');
        }
        out.push(c.to_ascii_lowercase());
    }
    out
}
