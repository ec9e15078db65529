//! Tokens to text, and modules to files.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};

use super::{GENERATED, Package, Target, names};
use crate::ir::path::{package_of, unqualified};

macro_rules! runtime {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("runtime/", $name, ".rs")))),*] };
}
const CORE_RUNTIME: [(&str, &str); 13] = runtime!("builtins" "calls" "checks" "collections" "hash" "int" "logic" "nested" "numbers" "reflect" "shape" "show" "val");
const HOSTED_RUNTIME: [(&str, &str); 6] = runtime!("outside" "streams" "literal" "plan" "process" "signals");
/// A binary is for the system that builds it.
const SANDBOX: &[(&str, &str)] = if cfg!(target_os = "linux") {
    &runtime!("hosts" "sandbox" "traps")
} else {
    &[("sandbox", include_str!("runtime/unconfined.rs"))]
};

pub struct Module {
    name: String,
    /// What stands before the declarations of its children, and what after.
    head: String,
    body: String,
    children: Vec<Module>,
}

impl Module {
    pub(super) fn new(name: &str, purpose: &str, items: impl IntoIterator<Item = TokenStream>) -> Module {
        let body: Vec<String> = items.into_iter().filter(|item| !item.is_empty()).map(text).collect();
        Module { name: name.into(), head: format!("//! {purpose}\n"), body: body.join("\n"), children: Vec::new() }
    }

    /// A module that stands in its parent's file.
    pub(super) fn nesting(mut self, visibility: &str, inner: &Module) -> Module {
        let indented = |line: &str| if line.is_empty() { "\n".into() } else { format!("    {line}\n") };
        let lines: String = inner.in_one_file().lines().map(indented).collect();
        self.body += &format!("\n{visibility} mod {} {{\n{lines}}}\n", inner.name);
        self
    }

    fn text(&self, declare: impl Fn(&Module) -> String) -> String {
        let parts = [self.head.clone(), self.body.clone(), self.children.iter().map(declare).collect()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }

    pub fn in_one_file(&self) -> String {
        self.text(|child| format!("mod {} {{\n{}}}\n\n", child.name, child.in_one_file()))
    }

    /// A library's root as a module of another crate, for `include!`. That crate need not name `alloc`.
    pub fn as_included(&self, name: &str) -> String {
        fn naming_alloc(module: &Module) -> String {
            module.text(|child| format!("mod {} {{\n{}\nextern crate alloc;\n}}\n\n", child.name, naming_alloc(child)))
        }
        let name = names::of_type(&name.replace('-', "_"));
        format!("#[allow(unused_extern_crates)]\npub mod {name} {{\n{}}}\n", naming_alloc(self))
    }

    /// Of a crate's root: each file's path under `src`, and its text.
    pub fn files(&self) -> Vec<(String, String)> {
        self.children.iter().flat_map(Module::files_with_folder).chain([self.own_file()]).collect()
    }

    fn own_file(&self) -> (String, String) {
        (format!("{}.rs", self.name), self.text(|child| format!("mod {};\n", child.name)))
    }

    /// Its children's files lie in a folder of its name.
    fn files_with_folder(&self) -> Vec<(String, String)> {
        let below = self.children.iter().flat_map(Module::files_with_folder);
        below.map(|(path, text)| (format!("{}/{path}", self.name), text)).chain([self.own_file()]).collect()
    }

    /// The line on which the first of its items starts.
    pub(super) const FIRST_LINE: usize = 3;
}

/// The printers put every operand in parentheses. Without them, prettyplease writes those that precedence needs.
struct Unwrap;

impl VisitMut for Unwrap {
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        while let syn::Expr::Paren(paren) = expr {
            *expr = std::mem::replace(&mut paren.expr, syn::Expr::PLACEHOLDER);
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

pub(super) fn text(items: TokenStream) -> String {
    let mut file: syn::File = syn::parse2(items).expect("generated items parse");
    Unwrap.visit_file_mut(&mut file);
    prettyplease::unparse(&file)
}

/// For the arguments of a macro, which [`text`] does not look into.
pub(super) fn tidy(expr: TokenStream) -> TokenStream {
    let mut expr: syn::Expr = syn::parse2(expr).expect("a generated expression parses");
    Unwrap.visit_expr_mut(&mut expr);
    expr.into_token_stream()
}

/// rustc refuses a comment that holds a character which reorders text.
fn doc_line(line: &str) -> String {
    let is_refused = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    format!(" {}", line.replace(is_refused, " "))
}

/// A doc comment that shows source text.
pub(super) fn quoting(source: &str) -> TokenStream {
    // A line of the source may start with backticks, in a string, and must not end the block.
    let fence = "`".repeat(source.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let lines = [format!("{fence}text")].into_iter().chain(source.lines().map(String::from)).chain([fence]);
    let lines = lines.map(|line| doc_line(&line));
    quote!(#(#[doc = #lines])*)
}

/// A user's comment as a doc comment. Its code spans stay; nothing else becomes HTML, a link or a doctest.
pub(super) fn prose(comment: &str) -> TokenStream {
    let escaped = |text: &str| -> String {
        text.chars().flat_map(|c| "\\<>[]`~*_#".contains(c).then_some('\\').into_iter().chain([c])).collect()
    };
    let line = |line: &str| {
        let line = doc_line(line);
        let parts: Vec<&str> = line.split('`').collect();
        let has_spans = parts.len() % 2 == 1 && !line.contains("``");
        let part = |(at, part): (usize, &&str)| if at % 2 == 1 { format!("`{part}`") } else { escaped(part) };
        let line = if has_spans { parts.iter().enumerate().map(part).collect() } else { escaped(&line) };
        // Four spaces start a block of code, even after the mark of a list.
        doc_line(&line.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    let lines = comment.lines().map(line).chain((!comment.is_empty()).then(String::new));
    quote!(#(#[doc = #lines])*)
}

pub(super) fn root(package: &Package, target: &Target, mut modules: Vec<Module>) -> Module {
    modules.push(runtime(target));
    let (name, exports) = match target {
        Target::Binary { .. } | Target::Trials { .. } => (
            "main",
            quote!(
                pub use self::{entry::start, rt::Allocator};
            ),
        ),
        Target::Library | Target::Kernel => ("lib", quote!()),
        Target::Harness => (
            "lib",
            quote!(
                pub use self::entry::call;
            ),
        ),
    };
    let functions = (name == "lib").then(|| {
        quote!(
            pub use super::program::checked::*;
        )
    });
    let dependencies = dependency_modules(package);
    let interface = quote!(pub mod interface { pub use super::{rt::{Map, Text}, types::*}; #functions #dependencies });
    let generated =
        Module::new(GENERATED, "Generated by forge from the Thermite source: do not edit.", [interface, exports]);
    let generated = Module { head: generated.head.clone() + "\n" + &allowed_lints(), children: modules, ..generated };

    let start = quote! {
        #[global_allocator]
        static ALLOCATOR: thermite::Allocator = thermite::Allocator;
        fn main() { thermite::start() }
    };
    let shims = package.shims.iter().map(|shim| names::as_it_is(shim));
    let items = [
        if *target == Target::Kernel { quote!(#![no_std]) } else { quote!() },
        quote!(extern crate alloc; #[allow(unused_imports)] pub use self::thermite::interface::*; #(#[allow(hidden_glob_reexports)] mod #shims;)*),
        if name == "main" { start } else { quote!() },
    ];
    let purpose = "A Thermite package, compiled to Rust (edition 2024). What was not proved is checked at run time.";
    Module { children: vec![generated], ..Module::new(name, purpose, items) }
}

/// Rust names a dependency's types as Thermite does.
fn dependency_modules(package: &Package) -> TokenStream {
    let mut modules = BTreeMap::<&str, TokenStream>::new();
    let shown = package.definitions.types.keys().filter(|name| !package.hidden.contains(*name));
    for name in shown.filter(|name| !package_of(name).is_empty()) {
        let (full, own) = (names::of_type(name), names::of_type(unqualified(name)));
        modules.entry(package_of(name)).or_default().extend(quote!(pub use super::super::types::#full as #own;));
    }
    let module = |(name, uses)| Some(names::of_type(name)).map(|name| quote!(pub mod #name { #uses }));
    modules.into_iter().filter_map(module).collect()
}

/// Each judges the style of the Thermite source, or code that is never reached.
pub(super) fn allowed_lints() -> String {
    text(quote! {
        #![allow(
            arithmetic_overflow, bindings_with_variant_name, clippy::all, clippy::pedantic, const_item_mutation,
            dead_code, double_negations, irrefutable_let_patterns, non_shorthand_field_patterns, nonstandard_style,
            noop_method_call, private_interfaces, suspicious_double_ref_op, unconditional_panic, unconditional_recursion, unreachable_code,
            unreachable_patterns, unused_allocation, unused_assignments, unused_braces, unused_comparisons,
            unused_imports, unused_labels, unused_mut, unused_variables, while_true
        )]
    })
}

fn runtime(target: &Target) -> Module {
    let hosted = match target {
        Target::Kernel => 0,
        Target::Library => 2,
        Target::Harness => 3,
        Target::Binary { .. } | Target::Trials { .. } => HOSTED_RUNTIME.len(),
    };
    let of_library = runtime!("stack");
    let files = CORE_RUNTIME
        .iter()
        .chain(&HOSTED_RUNTIME[..hosted])
        .chain(SANDBOX.iter().filter(|_| hosted == HOSTED_RUNTIME.len()));
    let files = files.chain(of_library.iter().filter(|_| *target == Target::Library));
    let names = files.clone().map(|(name, _)| names::as_it_is(name));
    let file = |(name, text): &(&str, &str)| Module {
        name: name.to_string(),
        head: text.to_string(),
        body: String::new(),
        children: Vec::new(),
    };
    let module = Module::new("rt", "The run-time library.", [quote!(pub use self::{#(#names::*),*};)]);
    Module { children: files.map(file).collect(), ..module }
}
