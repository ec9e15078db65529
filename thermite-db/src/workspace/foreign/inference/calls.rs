//! What a call, or a fn named as a value, amounts to.

use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, ReturnType};

use super::{
    Need, Site,
    catalog::{self, PATH, Rule},
    modules::{BodyId, Code, Namespace, Resolved, Spelling, Target},
    parse::name,
    resolve::is_capitalised,
    walk::{Value, Walker},
};

impl Walker<'_> {
    pub fn call(&mut self, call: &ExprCall) -> Value {
        let arguments: Vec<Value> = call.args.iter().map(|argument| self.evaluate(argument)).collect();
        let (what, site) = match &*call.func {
            Expr::Path(path) if self.variable(path).is_none() => {
                let callee = self.resolve(path);
                return self.apply(callee, path, &arguments);
            }
            Expr::Path(path) => (format!("{}()", spell(path)), self.path_site(path)),
            _ => {
                let parentheses = call.paren_token.span;
                ("(..)()".to_owned(), self.program.site(self.scope, parentheses.open(), parentheses.close()))
            }
        };
        if !matches!(self.evaluate(&call.func), Value::Callable) {
            self.unresolved(&what, &site);
        }
        Value::Unknown
    }

    /// A fn that is named is taken to be called, at run time even if a const names it.
    pub fn mention(&mut self, path: &ExprPath) -> Value {
        if let Some(value) = self.variable(path) {
            return value;
        }
        let named = self.resolve(path);
        let value = match &named.target {
            Target::Body(id) if named.is_certain => {
                let body = &self.program.bodies[*id];
                match body.code {
                    Code::Fn(..) => Value::Callable,
                    Code::Initialiser(ty, _) => self.annotated(body, body.scope, ty),
                }
            }
            Target::External(_) => Value::Callable,
            _ => Value::Unknown,
        };
        let result = self.at_compile_time(false, |this| this.apply(named.clone(), path, &[]));
        if named.target == Target::Constructor { result } else { value }
    }

    fn variable(&self, path: &ExprPath) -> Option<Value> {
        let wanted = name(path.path.get_ident().filter(|_| path.qself.is_none())?);
        self.variables.iter().rev().find(|(name, _)| *name == wanted).map(|(_, value)| value.clone())
    }

    fn resolve(&self, path: &ExprPath) -> Resolved {
        let spelling = Spelling::of(&path.path);
        let Some(qself) = &path.qself else {
            return self.program.resolve_in(self.body, self.scope, &spelling, Namespace::Value);
        };
        let of_trait = qself.position.checked_sub(1).and_then(|last| spelling.segments.get(last));
        let member = match (&*qself.ty, spelling.segments.get(qself.position..)) {
            (syn::Type::Path(_), Some([member])) => match self.annotated(self.body, self.scope, &qself.ty) {
                Value::Of(owner) => self.program.member(&owner, member, of_trait.map(String::as_str)),
                _ => None,
            },
            _ => None,
        };
        member.unwrap_or(Resolved::UNKNOWN)
    }

    fn apply(&mut self, callee: Resolved, path: &ExprPath, arguments: &[Value]) -> Value {
        let site = self.path_site(path);
        let is_constructor = path.path.segments.last().is_some_and(|last| is_camel_case(&name(&last.ident)));
        match callee.target {
            Target::Body(body) if callee.is_certain => return self.enter(body, &site),
            Target::External(external) => match catalog::rules(&external) {
                Some(rules) if callee.is_certain || rules.is_empty() => {
                    self.obey(rules, arguments, &external, &site);
                    return if callee.is_certain { result(&external, arguments) } else { Value::Unknown };
                }
                None if is_constructor => {}
                _ => self.unresolved(&external, &site),
            },
            // A tuple or unit struct has the name of its type.
            Target::Constructor => return self.instance(self.body, self.scope, &path.path),
            Target::Thermite(_) | Target::Type(_) => {}
            Target::Unknown if is_constructor => {}
            Target::Body(_) | Target::Module(_) | Target::Unknown => self.unresolved(&spell(path), &site),
        }
        Value::Unknown
    }

    fn enter(&mut self, id: BodyId, site: &Site) -> Value {
        self.reach(id, site);
        let body = &self.program.bodies[id];
        match body.code {
            Code::Fn(syn::Signature { asyncness: None, output: ReturnType::Type(_, ty), .. }, _) => {
                self.annotated(body, body.scope, ty)
            }
            Code::Fn(..) | Code::Initialiser(..) => Value::Unknown,
        }
    }

    fn obey(&mut self, rules: &[Rule], arguments: &[Value], what: &str, site: &Site) {
        let literal = |index: usize| match arguments.get(index) {
            Some(Value::Text(text) | Value::Path(text) | Value::Address(text)) => Some(text.clone()),
            _ => None,
        };
        for rule in rules {
            let need = match rule {
                Rule::Reads(index) => Need::Read(literal(*index)),
                Rule::Writes(index) => Need::Write(literal(*index)),
                Rule::Connects => Need::Net(literal(0)),
                Rule::Needs(need) => need.clone(),
            };
            self.need(need, what, site);
        }
    }

    pub fn method_call(&mut self, call: &ExprMethodCall) -> Value {
        let operands = std::iter::once(&*call.receiver).chain(&call.args);
        let arguments: Vec<Value> = operands.map(|operand| self.evaluate(operand)).collect();
        let method = name(&call.method);
        let site = self.program.site(self.scope, call.method.span(), call.method.span());
        if let Some(value) = self.evident_method(&method, &arguments, &site) {
            return value;
        }
        let what = format!(".{method}()");
        let is_published = matches!(&arguments[0], Value::Of(Target::External(ty)) if !catalog::is_std(ty));
        let is_from_std = !is_published && !self.program.method_names.contains(&method);
        if is_from_std && catalog::is_allocating_method(&method) {
            self.need(Need::Alloc, &what, &site);
        } else if !(is_from_std && catalog::is_pure_method(&method)) {
            self.unresolved(&what, &site);
        }
        Value::Unknown
    }

    /// `None` unless the receiver, which is the first argument, tells which fn this is.
    fn evident_method(&mut self, method: &str, arguments: &[Value], site: &Site) -> Option<Value> {
        let owner = match arguments.first()? {
            Value::OpenOptions { .. } => return self.open_options(method, arguments, site),
            Value::Path(_) => PATH,
            Value::Of(Target::External(ty)) if ty == "std::path::PathBuf" => PATH,
            Value::Of(Target::External(ty)) if ty == PATH || ty.starts_with("std::time::") => ty,
            Value::Of(owner) => {
                let Resolved { target: Target::Body(id), is_certain: true } =
                    self.program.member(owner, method, None)?
                else {
                    return None;
                };
                let is_method = matches!(self.program.bodies[id].code, Code::Fn(it, _) if it.receiver().is_some());
                return is_method.then(|| self.enter(id, site));
            }
            _ => return None,
        };
        let path = format!("{owner}::{method}");
        self.obey(catalog::rules(&path)?, arguments, &path, site);
        Some(Value::Unknown)
    }

    fn open_options(&mut self, method: &str, arguments: &[Value], site: &Site) -> Option<Value> {
        let [Value::OpenOptions { read, write, append }, ref argument] = *arguments else { return None };
        Some(match (method, argument) {
            ("read", &Value::Bool(read)) => Value::OpenOptions { read, write, append },
            ("write", &Value::Bool(write)) => Value::OpenOptions { read, write, append },
            ("append", &Value::Bool(append)) => Value::OpenOptions { read, write, append },
            // None of these gives access by itself.
            ("create" | "create_new" | "truncate" | "mode" | "custom_flags", _) => arguments[0].clone(),
            ("open", _) if read || write || append => {
                let rules = [read.then_some(Rule::Reads(1)), (write || append).then_some(Rule::Writes(1))];
                let rules: Vec<Rule> = rules.into_iter().flatten().collect();
                self.obey(&rules, arguments, "std::fs::OpenOptions::open", site);
                Value::Unknown
            }
            _ => return None,
        })
    }

    fn path_site(&self, path: &ExprPath) -> Site {
        let last = path.path.segments.last().map_or_else(proc_macro2::Span::call_site, |last| last.ident.span());
        let first = path.path.segments.first().map_or(last, |first| first.ident.span());
        self.program.site(self.scope, path.qself.as_ref().map_or(first, |qself| qself.lt_token.span), last)
    }
}

fn result(callee: &str, arguments: &[Value]) -> Value {
    match (callee, arguments) {
        ("std::fs::OpenOptions::new" | "std::fs::File::options", _) => {
            Value::OpenOptions { read: false, write: false, append: false }
        }
        ("std::path::Path::new", [Value::Text(path)]) => Value::Path(path.clone()),
        ("std::path::Path::new", _) => Value::Of(Target::External(PATH.to_owned())),
        _ => callee.strip_suffix("::now").map_or(Value::Unknown, |ty| Value::Of(Target::External(ty.to_owned()))),
    }
}

fn spell(path: &ExprPath) -> String {
    Spelling::of(&path.path).segments.join("::")
}

/// By convention a struct or a variant, where a name all in capitals may be a static that runs code.
fn is_camel_case(name: &str) -> bool {
    is_capitalised(name) && (name.len() == 1 || name.contains(char::is_lowercase)) && !name.contains('_')
}
