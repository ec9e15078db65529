//! Walks one body, keeping track of its variables and of whether the code at hand is sure to be built and run.

use syn::{
    Arm, Attribute, Block, Expr, ExprClosure, ExprIf, ExprLit, ExprTuple, FieldValue, FnArg, Item, Lit, Local, Pat,
    PatIdent, Signature, Stmt, StmtMacro, Type,
    visit::{self, Visit},
};

use super::{
    Need, Site, Unresolved,
    catalog::PATH,
    cfg::{Built, built, expr_attributes},
    modules::{Body, BodyId, Code, Namespace, Program, Resolved, ScopeId, Spelling, Target},
    parse::name,
};

pub(super) enum Finding {
    Needs(Need, String, Site),
    Reaches(BodyId),
    Unresolved(Unresolved),
}

/// What is evident about the value of an expression, references aside.
#[derive(Clone)]
pub(super) enum Value {
    Unknown,
    /// A closure or fn whose effects were counted where it was written or named.
    Callable,
    Of(Target),
    Bool(bool),
    Text(String),
    /// A host and a port, as a tuple.
    Address(String),
    Path(String),
    OpenOptions {
        read: bool,
        write: bool,
        append: bool,
    },
    /// The answer of a `cfg!`.
    Configuration,
}

pub(super) struct Walker<'p> {
    pub program: &'p Program<'p>,
    pub body: &'p Body<'p>,
    pub scope: ScopeId,
    pub variables: Vec<(String, Value)>,
    /// The compiler evaluates this, so only the closures and fns that it leaves behind can have effects.
    pub is_compile_time: bool,
    is_conditional: bool,
    /// A `return` under a `#[cfg]` makes all that follows depend on the configuration.
    may_have_returned: bool,
    findings: Vec<Finding>,
}

pub(super) fn findings(program: &Program, body: BodyId) -> Vec<Finding> {
    let body = &program.bodies[body];
    let mut walker = Walker {
        program,
        body,
        scope: body.scope,
        variables: Vec::new(),
        is_compile_time: matches!(body.code, Code::Initialiser(..)),
        is_conditional: false,
        may_have_returned: false,
        findings: Vec::new(),
    };
    match body.code {
        Code::Fn(signature, block) => {
            walker.bind_parameters(signature);
            walker.visit_block(block);
        }
        Code::Initialiser(_, expr) => walker.visit_expr(expr),
    }
    walker.findings
}

impl Walker<'_> {
    pub fn need(&mut self, need: Need, what: &str, site: &Site) {
        self.record(Finding::Needs(need, what.to_owned(), site.clone()), what, site);
    }

    pub fn reach(&mut self, body: BodyId, site: &Site) {
        self.record(Finding::Reaches(body), &self.program.bodies[body].label, site);
    }

    pub fn unresolved(&mut self, what: &str, site: &Site) {
        if !self.is_compile_time {
            self.findings.push(Finding::Unresolved(Unresolved { what: what.to_owned(), site: site.clone() }));
        }
    }

    /// The only way to a detection.
    fn record(&mut self, finding: Finding, what: &str, site: &Site) {
        if self.is_conditional || self.may_have_returned {
            self.unresolved(what, site);
        } else if !self.is_compile_time {
            self.findings.push(finding);
        }
    }

    pub fn under<T>(&mut self, built: Built, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outer = self.is_conditional;
        self.is_conditional |= built == Built::Maybe;
        let result = (built != Built::Never).then(|| walk(self));
        self.is_conditional = outer;
        result
    }

    pub fn at_compile_time<T>(&mut self, is_compile_time: bool, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_compile_time, is_compile_time);
        let result = walk(self);
        self.is_compile_time = outer;
        result
    }

    pub fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let (scope, variables) = (self.scope, self.variables.len());
        walk(self);
        self.scope = scope;
        self.variables.truncate(variables);
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Value {
        self.under(built(expr_attributes(expr)), |this| this.evaluate_bare(expr)).unwrap_or(Value::Unknown)
    }

    fn evaluate_bare(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Path(path) => self.mention(path),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Closure(closure) => self.closure(closure),
            Expr::Tuple(tuple) => self.tuple(tuple),
            Expr::Paren(inner) => self.evaluate(&inner.expr),
            Expr::Reference(inner) if inner.mutability.is_some() => self.evaluate(&inner.expr).once_changed(),
            Expr::Reference(inner) => self.evaluate(&inner.expr),
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Value::Text(text.value()),
            Expr::Lit(ExprLit { lit: Lit::Bool(flag), .. }) => Value::Bool(flag.value),
            Expr::Unary(unary) => configuration([self.evaluate(&unary.expr)]),
            Expr::Binary(binary) => {
                let left = self.evaluate(&binary.left);
                let right = self.under(left.guards(), |this| this.evaluate(&binary.right));
                configuration([left].into_iter().chain(right))
            }
            Expr::Struct(literal) => {
                visit::visit_expr_struct(self, literal);
                self.instance(self.body, self.scope, &literal.path)
            }
            _ => {
                self.control(expr);
                Value::Unknown
            }
        }
    }

    fn control(&mut self, expr: &Expr) {
        match expr {
            Expr::If(branch) => self.branch(branch),
            Expr::While(_) => self.scoped(|this| visit::visit_expr(this, expr)),
            Expr::Let(test) => {
                self.visit_expr(&test.expr);
                self.visit_pat(&test.pat);
            }
            Expr::ForLoop(each) => {
                self.visit_expr(&each.expr);
                self.scoped(|this| {
                    this.visit_pat(&each.pat);
                    this.visit_block(&each.body);
                });
            }
            Expr::Const(constant) => self.at_compile_time(true, |this| this.visit_block(&constant.block)),
            Expr::Repeat(array) => self.visit_expr(&array.expr),
            Expr::Return(_) => {
                visit::visit_expr(self, expr);
                self.may_have_returned |= self.is_conditional;
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn branch(&mut self, branch: &ExprIf) {
        let mut built = Built::Always;
        self.scoped(|this| {
            built = this.evaluate(&branch.cond).guards();
            this.under(built, |this| this.visit_block(&branch.then_branch));
        });
        if let Some((_, otherwise)) = &branch.else_branch {
            self.under(built, |this| this.visit_expr(otherwise));
        }
    }

    fn closure(&mut self, closure: &ExprClosure) -> Value {
        let may_have_returned = self.may_have_returned;
        self.scoped(|this| {
            closure.inputs.iter().for_each(|input| this.bind(input, Value::Unknown));
            this.at_compile_time(false, |this| this.visit_expr(&closure.body));
        });
        self.may_have_returned = may_have_returned;
        Value::Callable
    }

    fn tuple(&mut self, tuple: &ExprTuple) -> Value {
        let values: Vec<Value> = tuple.elems.iter().map(|element| self.evaluate(element)).collect();
        match (&values[..], tuple.elems.last()) {
            ([Value::Text(host), _], Some(Expr::Lit(ExprLit { lit: Lit::Int(port), .. }))) if !host.contains(':') => {
                Value::Address(format!("{host}:{}", port.base10_digits()))
            }
            ([Value::Text(host), _], _) if !host.contains(':') => Value::Address(host.clone()),
            _ => Value::Unknown,
        }
    }

    fn bind_parameters(&mut self, signature: &Signature) {
        for input in &signature.inputs {
            match input {
                FnArg::Receiver(_) => {
                    let path = Spelling { is_global: false, segments: vec!["Self".to_owned()] };
                    let owner = self.program.resolve_in(self.body, self.scope, &path, Namespace::Type);
                    self.variables.push(("self".to_owned(), Value::of(owner)));
                }
                FnArg::Typed(typed) if built(&typed.attrs) != Built::Always => self.visit_pat(&typed.pat),
                FnArg::Typed(typed) => self.bind(&typed.pat, self.annotated(self.body, self.scope, &typed.ty)),
            }
        }
    }

    fn bind(&mut self, pattern: &Pat, value: Value) {
        match pattern {
            Pat::Type(typed) if matches!(value, Value::Unknown | Value::Of(_)) => {
                self.bind(&typed.pat, self.annotated(self.body, self.scope, &typed.ty));
            }
            Pat::Type(typed) => self.bind(&typed.pat, value),
            Pat::Ident(variable) if variable.subpat.is_none() => {
                let value = if variable.mutability.is_some() { value.once_changed() } else { value };
                self.variables.push((name(&variable.ident), value));
            }
            _ => self.visit_pat(pattern),
        }
    }

    /// A value of a type that is written in `body`.
    pub fn annotated(&self, body: &Body, scope: ScopeId, ty: &Type) -> Value {
        match ty {
            Type::Reference(reference) => self.annotated(body, scope, &reference.elem),
            Type::Path(ty) if ty.qself.is_none() => self.instance(body, scope, &ty.path),
            _ => Value::Unknown,
        }
    }

    pub fn instance(&self, body: &Body, scope: ScopeId, path: &syn::Path) -> Value {
        Value::of(self.program.resolve_in(body, scope, &Spelling::of(path), Namespace::Type))
    }
}

impl<'ast> Visit<'ast> for Walker<'_> {
    fn visit_expr(&mut self, expr: &'ast Expr) {
        self.evaluate(expr);
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.scoped(|this| {
            if let Some(scope) = this.program.blocks.get(&std::ptr::from_ref(block)) {
                this.scope = *scope;
            } else if block.stmts.iter().any(|statement| matches!(statement, Stmt::Item(_))) {
                // Items in the arguments of a macro were never collected, so any name here might mean one of them.
                let braces = block.brace_token.span;
                return this.unresolved("{ .. }", &this.program.site(this.scope, braces.open(), braces.close()));
            }
            visit::visit_block(this, block);
        });
    }

    fn visit_local(&mut self, local: &'ast Local) {
        let built = built(&local.attrs);
        self.under(built, |this| {
            let value = local.init.as_ref().map_or(Value::Unknown, |init| this.evaluate(&init.expr));
            if let Some((_, otherwise)) = local.init.as_ref().and_then(|init| init.diverge.as_ref()) {
                this.visit_expr(otherwise);
            }
            if built == Built::Always { this.bind(&local.pat, value) } else { this.visit_pat(&local.pat) }
        });
    }

    fn visit_arm(&mut self, arm: &'ast Arm) {
        self.under(built(&arm.attrs), |this| this.scoped(|this| visit::visit_arm(this, arm)));
    }

    fn visit_field_value(&mut self, field: &'ast FieldValue) {
        self.under(built(&field.attrs), |this| this.visit_expr(&field.expr));
    }

    fn visit_stmt_macro(&mut self, statement: &'ast StmtMacro) {
        self.under(built(&statement.attrs), |this| this.macro_call(&statement.mac));
    }

    fn visit_pat_ident(&mut self, variable: &'ast PatIdent) {
        self.variables.push((name(&variable.ident), Value::Unknown));
        visit::visit_pat_ident(self, variable);
    }

    // None of these runs where it stands.
    fn visit_item(&mut self, _: &'ast Item) {}
    fn visit_type(&mut self, _: &'ast Type) {}
    fn visit_path(&mut self, _: &'ast syn::Path) {}
    fn visit_attribute(&mut self, _: &'ast Attribute) {}
}

impl Value {
    fn of(ty: Resolved) -> Self {
        match ty.target {
            Target::Type(_) | Target::Thermite(_) | Target::External(_) if ty.is_certain => Self::Of(ty.target),
            _ => Self::Unknown,
        }
    }

    /// What stays evident after an assignment: the type.
    fn once_changed(self) -> Self {
        match self {
            Self::Of(_) | Self::Callable | Self::Configuration => self,
            Self::Path(_) => Self::Of(Target::External(PATH.to_owned())),
            Self::Unknown | Self::Bool(_) | Self::Text(_) | Self::Address(_) | Self::OpenOptions { .. } => {
                Self::Unknown
            }
        }
    }

    /// Whether code that runs only on this condition is part of every build.
    fn guards(&self) -> Built {
        if matches!(self, Self::Configuration) { Built::Maybe } else { Built::Always }
    }
}

fn configuration(operands: impl IntoIterator<Item = Value>) -> Value {
    operands.into_iter().find(|operand| matches!(operand, Value::Configuration)).unwrap_or(Value::Unknown)
}
