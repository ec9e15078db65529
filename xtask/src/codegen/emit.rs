//! Prints the two generated files. They call macros that `thermite-syntax` defines, which keeps them short.

use super::model::{Accessor, Ast, Enum, Struct, snake_case};
use super::tokens::{CLASSES, CONTEXTUAL_WORDS, PUNCTUATION, RESERVED_WORDS, keyword_kind};

const HEADER: &str = "//! Generated from `thermite.ungram` by `cargo xtask codegen`. Do not edit.\n\n";

pub(super) fn syntax_kinds(ast: &Ast) -> String {
    let spelled = |kind: &str, text: &str| format!("{kind} = {text:?}");
    let words = |words: &[&str]| words.iter().map(|word| spelled(&keyword_kind(word), word)).collect();
    let nodes = ast.structs.iter().map(|node| node_kind(&node.name)).chain(["ERROR".to_owned()]);
    let sections: [(&str, Vec<String>); 5] = [
        ("punctuation", PUNCTUATION.iter().map(|(text, kind)| spelled(kind, text)).collect()),
        ("reserved", words(RESERVED_WORDS)),
        ("contextual", words(CONTEXTUAL_WORDS)),
        ("classes", CLASSES.iter().map(|class| (*class).to_owned()).collect()),
        ("nodes", nodes.collect()),
    ];
    let mut out = format!("{HEADER}syntax_kinds! {{\n");
    for (title, entries) in sections {
        out += &format!("    {title} {{\n");
        out.extend(entries.iter().map(|entry| format!("        {entry},\n")));
        out += "    }\n";
    }
    out + "}\n"
}

pub(super) fn typed_ast(ast: &Ast) -> String {
    let mut out = format!("{HEADER}use super::{{AstChildren, AstNode, support}};\n");
    out += "use crate::{SyntaxKind, SyntaxNode, SyntaxToken, ThermiteLanguage};\n";
    out.extend(ast.enums.iter().map(ast_enum));
    out.extend(ast.structs.iter().map(ast_struct));
    out
}

fn ast_enum(Enum { name, variants }: &Enum) -> String {
    let variants: String =
        variants.iter().map(|variant| format!("    {variant} = {},\n", node_kind(variant))).collect();
    format!("\nast_enum!({name} {{\n{variants}}});\n")
}

fn ast_struct(Struct { name, accessors }: &Struct) -> String {
    let methods: String =
        accessors.iter().enumerate().map(|(index, accessor)| method(accessor, &accessors[..index])).collect();
    format!("\nast_struct!({name} = {});\nimpl {name} {{\n{methods}}}\n", node_kind(name))
}

fn method(accessor: &Accessor, earlier: &[Accessor]) -> String {
    let (name, result, body) = match accessor {
        Accessor::Token { kind } => (
            format!("{}_token", kind.trim_end_matches("_KW").to_lowercase()),
            "Option<SyntaxToken>".to_owned(),
            format!("support::token(&self.0, SyntaxKind::{kind})"),
        ),
        Accessor::Children { name, ty } => {
            (name.clone(), format!("AstChildren<{ty}>"), "support::children(&self.0)".to_owned())
        }
        Accessor::Child { name, ty } => {
            let same_type = |other: &&Accessor| matches!(other, Accessor::Child { ty: other, .. } if other == ty);
            let body = match earlier.iter().filter(same_type).count() {
                0 => "support::child(&self.0)".to_owned(),
                position => format!("support::children(&self.0).nth({position})"),
            };
            (name.clone(), format!("Option<{ty}>"), body)
        }
    };
    format!("    pub fn {name}(&self) -> {result} {{ {body} }}\n")
}

fn node_kind(name: &str) -> String {
    snake_case(name).to_uppercase()
}
