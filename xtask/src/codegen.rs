//! Generates `SyntaxKind` and the typed AST of `thermite-syntax` from `thermite.ungram`.

mod emit;
mod model;
mod tokens;

use std::fs;

use crate::generated::{self, GeneratedFile};
use crate::{Result, workspace_root};

pub(crate) fn run() -> Result<()> {
    generated::write_stale(&generate()?)
}

fn generate() -> Result<[GeneratedFile; 2]> {
    let syntax_crate = workspace_root().join("thermite-syntax");
    let grammar = fs::read_to_string(syntax_crate.join("thermite.ungram"))?.replace("\r\n", "\n").parse()?;
    let ast = model::lower(&grammar)?;
    Ok([
        GeneratedFile { path: syntax_crate.join("src/syntax_kind/generated.rs"), text: emit::syntax_kinds(&ast) },
        GeneratedFile { path: syntax_crate.join("src/ast/generated.rs"), text: emit::typed_ast(&ast) },
    ])
}

#[cfg(test)]
mod tests {
    #[test]
    fn generated_files_are_fresh() {
        for file in super::generate().unwrap() {
            assert!(file.is_fresh(), "{} is stale: run `cargo xtask codegen`", file.path.display());
        }
    }
}
