//! The layers of each crate, and the size of those that a certificate rests on.
//!
//! The one list of a crate's layers is the table in its `lib.rs`, so the documentation cannot drift from the rule.

use std::{fs, path::Path};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

const CRATES: [&str; 3] = ["thermite-ladder", "thermite-db", "forge-cli"];
/// Test support may import anything.
const TESTING: &str = "testing";
/// Layers that may import only some of those above them.
const NARROWED: [(&str, &[&str]); 1] = [("codegen", &["ir", "print", "desugar"])];

struct Layer {
    name: String,
    is_trusted: bool,
}

/// The rows of the table that look like ``//! | `name` * | job |``.
fn layers(lib: &str) -> Vec<Layer> {
    let layer = |line: &str| {
        let cell = line.strip_prefix("//! |")?.split('|').next()?;
        Some(Layer { name: cell.split('`').nth(1)?.to_owned(), is_trusted: cell.contains('*') })
    };
    lib.lines().filter_map(layer).collect()
}

/// The first name of each path that starts at the crate's root, in code that is `depth` modules below that root.
/// Tokens are read rather than items, so that paths in macro calls count too.
fn roots(tokens: TokenStream, depth: usize, found: &mut Vec<String>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is_word = |at: usize, word: &str| matches!(tokens.get(at), Some(TokenTree::Ident(it)) if it == word);
    let is_colon = |at: usize| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if it.as_char() == ':');
    for (at, token) in tokens.iter().enumerate() {
        // What `quote!` holds is the code of another crate.
        if let TokenTree::Group(group) = token
            && !(at >= 2 && is_word(at - 2, "quote"))
        {
            let is_module = at >= 2 && is_word(at - 2, "mod");
            roots(group.stream(), depth + usize::from(is_module), found);
        }
        let ups = (0..).take_while(|up| is_word(at + 3 * up, "super") && is_colon(at + 3 * up + 1)).count();
        let first = match () {
            () if is_word(at, "crate") && is_colon(at + 1) => at + 3,
            () if ups == depth => at + 3 * ups,
            () => continue,
        };
        match tokens.get(first) {
            Some(TokenTree::Group(list)) if list.delimiter() == Delimiter::Brace => {
                let list: Vec<TokenTree> = list.stream().into_iter().collect();
                let paths = list.split(|it| matches!(it, TokenTree::Punct(it) if it.as_char() == ','));
                found.extend(paths.filter_map(|path| Some(path.first()?.to_string())));
            }
            other => found.extend(other.map(ToString::to_string)),
        }
    }
}

/// What a file of `layer` imports and may not. A name that the root re-exports is such, since it hides its layer.
fn forbidden(layers: &[Layer], layer: &str, depth: usize, text: &str) -> Vec<String> {
    let mut allowed: Vec<&str> = layers.iter().map(|it| it.name.as_str()).take_while(|it| *it != layer).collect();
    if let Some((_, only)) = NARROWED.iter().find(|(name, _)| *name == layer) {
        allowed.retain(|it| only.contains(it));
    }
    let mut found = Vec::new();
    roots(text.parse().expect("the workspace's Rust is made of tokens"), depth, &mut found);
    let is_constant = |name: &str| !name.chars().any(char::is_lowercase) && name != "*";
    found.retain(|it| it != layer && it != TESTING && !is_constant(it) && !allowed.contains(&it.as_str()));
    found
}

pub(crate) fn run() -> crate::Result<()> {
    let faults = check(&crate::workspace_root());
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

/// Prints the lines of each layer, tests aside, and gives the imports that go against the order.
fn check(root: &Path) -> Vec<String> {
    let (mut faults, mut all, mut trusted) = (Vec::new(), 0, 0);
    for name in CRATES {
        let src = root.join(name).join("src");
        let layers = layers(&fs::read_to_string(src.join("lib.rs")).expect("each crate has a lib.rs"));
        let mut sizes = vec![0; layers.len()];
        for entry in WalkDir::new(&src).sort_by_file_name() {
            let path = entry.expect("the sources can be listed").into_path();
            let module = path.strip_prefix(&src).expect("it is under src").with_extension("");
            let layer = module.iter().next().map(|it| it.to_string_lossy()).unwrap_or_default();
            if path.extension().is_none_or(|it| it != "rs") || ["lib", "main", TESTING].contains(&&*layer) {
                continue;
            }
            let Some(index) = layers.iter().position(|it| it.name == layer) else {
                faults.push(format!("{name}: `{layer}` is no row of the table in lib.rs"));
                continue;
            };
            let text = fs::read_to_string(&path).expect("the sources can be read");
            let imports = forbidden(&layers, &layer, module.iter().count(), &text);
            faults.extend(imports.iter().map(|it| format!("{name}/src/{}.rs imports `{it}`", module.display())));
            if !module.iter().any(|it| it == "tests") {
                sizes[index] += text.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default().lines().count();
            }
        }
        for (layer, size) in layers.iter().zip(sizes) {
            println!("{size:>6} {} {name}::{}", if layer.is_trusted { '*' } else { ' ' }, layer.name);
            all += size;
            trusted += if layer.is_trusted { size } else { 0 };
        }
    }
    println!("{trusted:>6} * trusted, of {all} lines");
    faults
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_import_goes_against_the_order() {
        assert_eq!(check(&crate::workspace_root()), Vec::<String>::new());
    }

    #[test]
    fn each_way_to_import_a_later_layer_is_seen() {
        let layers = layers("//! | `ir` * | a |\n//! | [`mid`] | b |\n//! | `codegen` | c |\n//! | `top` | d |");
        let seen = |layer, text| forbidden(&layers, layer, 2, text).join(" ");
        assert_eq!(seen("mid", "use crate::{ir::{a, top}, mid::b, top::c};"), "top");
        assert_eq!(seen("mid", "fn f() { m!(crate::top::g()); quote!(crate::rt) }"), "top");
        assert_eq!(seen("mid", "use super::super::top; use super::codegen;"), "top");
        assert_eq!(seen("mid", "mod inner { use super::super::codegen; use super::super::super::top; }"), "top");
        assert_eq!(seen("mid", "use crate::Reexported; pub(crate) const A: &str = \"crate::top\";"), "Reexported");
        assert_eq!(seen("codegen", "use crate::{ir, mid};"), "mid");
    }
}
