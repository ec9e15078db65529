//! The built-ins that are written in Thermite.

use thermite_ladder::ir::builtin::{PRELUDE, is_for_std, method_name};
use thermite_syntax::{AstNode, ast};

pub(super) fn list() -> Vec<String> {
    let (mut specs, mut methods, mut functions) = (Vec::new(), Vec::new(), Vec::new());
    for item in thermite_syntax::parse_file(PRELUDE).tree().items() {
        let name = item.name().map(|name| name.text()).unwrap_or_default();
        let params: Vec<String> = item.params().map(|param| argument(&item, &param)).collect();
        // The streams have a section of their own.
        let is_of_streams = ["Reader", "Writer"].iter().any(|it| item.syntax().to_string().contains(it));
        match (&item, method_name(&name)) {
            (_, Some("to_string")) => {}
            _ if is_of_streams || is_for_std(&name) => {}
            (ast::Item::Fn(node), Some(method)) => methods.push(describe(node, method, &params[1..])),
            (ast::Item::Fn(node), None) => functions.push(describe(node, &name, &params)),
            _ => specs.push(format!("{name}({})", params.join(","))),
        }
    }
    vec![
        format!("- String, bodies only: {}", methods.join("; ")),
        format!("- Functions, bodies only: {}", functions.join("; ")),
        format!("- Text, specs only: `{}`", specs.join(" ")),
    ]
}

fn argument(item: &ast::Item, param: &ast::Param) -> String {
    let is_borrowed = matches!((item, param.ty()), (ast::Item::Fn(_), Some(ast::Type::RefType(_))));
    format!("{}{}", if is_borrowed { "&" } else { "" }, param.name().map(|name| name.text()).unwrap_or_default())
}

fn describe(node: &ast::Fn, name: &str, params: &[String]) -> String {
    let returns = node.ret_type().and_then(|returns| returns.ty()).map(|ty| ty.syntax().to_string().replace(' ', ""));
    let returns = returns.filter(|ty| ty != "()" && ty != "bool").map_or(String::new(), |ty| format!("->{ty}"));
    let effects = node.fx().into_iter().flat_map(|row| row.effects());
    let effects: String = effects.map(|effect| format!(" {}", effect.syntax())).collect();
    format!("`{name}({}){returns}`{effects}", params.join(","))
}

pub(super) fn text() -> Vec<String> {
    PRELUDE.lines().take_while(|line| !line.contains("Only `std`")).map(str::to_owned).collect()
}
