//! The macros of std and their arguments. No other macro is looked into: it may do anything with its tokens.

use syn::{
    Expr, Macro, Pat, Token,
    parse::{ParseStream, Result},
    visit::Visit,
};

use super::{
    Need,
    catalog::{self, Expansion},
    cfg::Built,
    modules::{Namespace, Spelling, Target},
    walk::{Value, Walker},
};

impl Walker<'_> {
    pub fn macro_call(&mut self, call: &Macro) -> Value {
        let spelling = Spelling::of(&call.path);
        let what = format!("{}!", spelling.segments.join("::"));
        let bang = call.bang_token.span;
        let site = self.program.site(self.scope, call.path.segments.first().map_or(bang, |it| it.ident.span()), bang);
        let resolved = self.program.resolve(self.scope, &spelling, Namespace::Macro);
        let path = match &resolved.target {
            Target::External(path) if resolved.is_certain => path.as_str(),
            _ => "",
        };
        let is_understood = match catalog::expansion(path) {
            Some(Expansion::Constant) if path == "std::cfg" => return Value::Configuration,
            Some(Expansion::Constant) => true,
            // An empty `vec![]` allocates nothing.
            Some(Expansion::Needs(Need::Alloc)) if call.tokens.is_empty() => true,
            Some(Expansion::Needs(need)) => {
                self.need(need, &what, &site);
                self.macro_arguments(call)
            }
            Some(Expansion::Nothing) => self.macro_arguments(call),
            Some(Expansion::DebugOnly) => self.under(Built::Maybe, |this| this.macro_arguments(call)) == Some(true),
            Some(Expansion::Matches) => self.matches(call),
            Some(Expansion::Writes) => {
                self.macro_arguments(call);
                false
            }
            None => false,
        };
        if !is_understood {
            self.unresolved(&what, &site);
        }
        Value::Unknown
    }

    /// Whether they parse.
    fn macro_arguments(&mut self, call: &Macro) -> bool {
        let Ok(arguments) = call.parse_body_with(expressions) else { return false };
        for argument in &arguments {
            // The name in `name = value` is the format string's.
            self.visit_expr(if let Expr::Assign(named) = argument { &named.right } else { argument });
        }
        true
    }

    fn matches(&mut self, call: &Macro) -> bool {
        let Ok((scrutinee, pattern, guard)) = call.parse_body_with(match_arguments) else { return false };
        self.visit_expr(&scrutinee);
        self.scoped(|this| {
            this.visit_pat(&pattern);
            guard.iter().for_each(|guard| this.visit_expr(guard));
        });
        true
    }
}

/// Separated by commas, or by the semicolon of `vec![value; count]`.
fn expressions(input: ParseStream) -> Result<Vec<Expr>> {
    let mut expressions = Vec::new();
    while !input.is_empty() {
        expressions.push(input.parse()?);
        if !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(expressions)
}

fn match_arguments(input: ParseStream) -> Result<(Expr, Pat, Option<Expr>)> {
    let scrutinee = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok((scrutinee, pattern, guard))
}
