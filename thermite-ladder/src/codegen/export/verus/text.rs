//! Verus is not Rust, so no Rust printer lays it out. Of the user's text only identifiers and numbers come this way.

use std::fmt;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use crate::codegen::{export::indented, layout};

/// Verus reads these as syntax, or the generated code needs them for itself.
const TAKEN: &str = "any atomically inner_mask outer_mask no_abort assert assume assume_specification axiom broadcast by choose closed decreases default_ensures \
    ensures exec exists forall ghost global group has hasnt hide implies invariant invariant_ensures \
    invariant_except_break is isnt matches no_unwind none old open opens_invariants proof proof_fn recommends requires \
    returns reveal reveal_with_fuel spec spec_fn tracked trigger uninterp via when \
    int nat Ghost Tracked FnSpec Seq Modelled lemmas operations verifier verus vstd";

/// Starts the names of the variables that are made up in specs.
const MADE_UP: &str = "the_";

const WIDTH: usize = 80;

/// A name that is taken gets a `_` more, and so does each that differs from it only by those.
fn avoiding(name: Ident) -> Ident {
    let text = name.to_string();
    let is_taken = text.starts_with(MADE_UP) || TAKEN.split_whitespace().any(|it| it == text.trim_end_matches('_'));
    if is_taken { Ident::new(&format!("{text}_"), name.span()) } else { name }
}

/// Of a name that the compiler has chosen.
pub(super) fn word(name: Ident) -> String {
    avoiding(name).to_string()
}

/// Does to each name in the compiler's tokens what [`word`] does.
pub(super) fn respelt(tokens: TokenStream) -> TokenStream {
    let respell = |tree| if let TokenTree::Ident(name) = tree { avoiding(name).into() } else { within(tree, respelt) };
    tokens.into_iter().map(respell).collect()
}

/// Changes what a group holds.
pub(super) fn within(tree: TokenTree, change: fn(TokenStream) -> TokenStream) -> TokenTree {
    if let TokenTree::Group(group) = &tree {
        Group::new(group.delimiter(), change(group.stream())).into()
    } else {
        tree
    }
}

/// A type of the compiler's.
pub(super) fn of_type(ty: impl ToTokens) -> String {
    let alias = layout::text(respelt(quote!(type T = #ty;)));
    alias.trim_start_matches("type T =").trim().trim_end_matches(';').into()
}

/// A doc comment that shows source text.
pub(super) fn quoting(source: &str) -> String {
    let doc = layout::quoting(source);
    layout::text(quote!(#doc struct T;)).trim_end_matches("struct T;\n").into()
}

pub(super) fn list<T: fmt::Display>(parts: impl IntoIterator<Item = T>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")
}

pub(super) fn tuple<T: fmt::Display>(parts: impl IntoIterator<Item = T>) -> String {
    let parts: Vec<T> = parts.into_iter().collect();
    if let [only] = &parts[..] { format!("({only},)") } else { format!("({})", list(parts)) }
}

pub(super) fn block(lines: impl IntoIterator<Item = String>) -> String {
    let lines: Vec<String> = lines.into_iter().collect();
    if lines.is_empty() { "{}".into() } else { format!("{{\n{}\n}}", indented(&lines.join("\n"))) }
}

/// On one line if it is short.
pub(super) fn braced(value: &Text) -> String {
    let is_short = value.text.len() < WIDTH / 2 && !value.text.contains('{');
    match value.level {
        Level::Block => value.text.clone(),
        _ if is_short => format!("{{ {value} }}"),
        _ => block([value.text.clone()]),
    }
}

/// Such as `requires` and what follows it, on lines of their own; nothing if there is no clause.
pub(super) fn clauses(keyword: &str, clauses: impl IntoIterator<Item = Text>) -> String {
    let lines: Vec<String> = clauses.into_iter().map(|clause| format!("{},", clause.operand(Level::Cast))).collect();
    if lines.is_empty() {
        String::new()
    } else {
        indented(&format!("{keyword}\n{}", indented(&lines.join("\n")))) + "\n"
    }
}

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Block,
    /// It has braces of its own, or reaches as far right as it can.
    Open,
    /// It binds tightly, but a `<` after it would open a type's arguments.
    Cast,
    Implies,
    Or,
    And,
    Compare,
    Sum,
    Product,
    Prefix,
    Atom,
}

#[derive(Clone)]
pub(super) struct Text {
    text: String,
    level: Level,
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Text {
    pub(super) fn new(level: Level, text: impl Into<String>) -> Text {
        Text { text: text.into(), level }
    }

    pub(super) fn atom(text: impl Into<String>) -> Text {
        Text::new(Level::Atom, text)
    }

    pub(super) fn call<T: fmt::Display>(function: &str, args: impl IntoIterator<Item = T>) -> Text {
        Text::atom(format!("{function}({})", list(args)))
    }

    /// In parentheses if it is looser than `level`.
    pub(super) fn operand(&self, level: Level) -> String {
        if self.level < level { format!("({self})") } else { self.text.clone() }
    }

    /// With a field, a method call or an index after it.
    pub(super) fn then(&self, postfix: impl fmt::Display) -> Text {
        Text::atom(format!("{}{postfix}", self.operand(Level::Atom)))
    }

    pub(super) fn after(&self, prefix: &str) -> Text {
        Text::new(Level::Prefix, format!("{prefix}{}", self.operand(Level::Atom)))
    }

    pub(super) fn as_int(&self) -> Text {
        Text::new(Level::Cast, format!("{} as int", self.operand(Level::Prefix)))
    }

    pub(super) fn infix(&self, symbol: &str, right: &Text) -> Text {
        let (level, of_left, of_right) = match symbol {
            "==>" => (Level::Implies, Level::Or, Level::Or),
            "||" => (Level::Or, Level::Or, Level::And),
            "&&" => (Level::And, Level::And, Level::Compare),
            "+" | "-" => (Level::Sum, Level::Sum, Level::Product),
            "*" => (Level::Product, Level::Product, Level::Prefix),
            _ => (Level::Compare, Level::Sum, Level::Sum),
        };
        let (left, right) = (self.operand(of_left), right.operand(of_right));
        let is_long = level <= Level::And && left.len() + right.len() > WIDTH;
        Text::new(level, format!("{left}{}{symbol} {right}", if is_long { "\n    " } else { " " }))
    }

    pub(super) fn all(conjuncts: impl IntoIterator<Item = Text>) -> Option<Text> {
        conjuncts.into_iter().reduce(|all, next| all.infix("&&", &next))
    }

    pub(super) fn select(&self, then: &Text, otherwise: &Text) -> Text {
        Text::new(
            Level::Open,
            format!("if {} {} else {}", self.operand(Level::Implies), braced(then), braced(otherwise)),
        )
    }

    pub(super) fn select_arm(&self, arms: impl IntoIterator<Item = (String, Text)>) -> Text {
        let arms = arms.into_iter().map(|(pattern, body)| format!("{pattern} => {body},"));
        Text::new(Level::Open, format!("match {} {}", self.operand(Level::Implies), block(arms)))
    }

    /// After `let`s.
    pub(super) fn given(&self, bindings: Vec<String>) -> Text {
        if bindings.is_empty() {
            return self.clone();
        }
        Text::new(Level::Block, block(bindings.into_iter().chain([self.operand(Level::Open)])))
    }

    /// `binder` has its type.
    pub(super) fn quantified(&self, quantifier: &str, binder: &str, triggers: &[Text]) -> Text {
        let triggers: String = triggers.iter().map(|trigger| format!(" #![trigger {trigger}]")).collect();
        Text::new(Level::Open, format!("{quantifier}|{binder}|{triggers}\n{}", indented(&self.text)))
    }
}
