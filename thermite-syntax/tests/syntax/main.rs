//! Tests of the crate through its public API.

mod addresses;
mod errors;
mod formatting;
mod limits;
mod samples;
mod splitting;
mod strategies;
mod trees;
mod typed_ast;

/// A function with `body` between its braces.
fn in_body(body: &str) -> String {
    format!("fn f() -> () req true ens true fx pure {{ {body} }}")
}
