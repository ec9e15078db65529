//! Calls by name: of fns, spec fns, lemmas, variants and free built-ins.

use rowan::TextRange;
use thermite_ladder::ir::{
    Expr, ExprKind, Name, Param, Ty,
    builtin::{Builtin, Owner, PRELUDE_PREFIX},
};
use thermite_syntax::ast;

use super::{
    DefKind, ErrorKind,
    combinators::Combinator,
    expr::without_parentheses,
    resolve::{Path, Reported, Resolved},
    specs::SpecTask,
    state::{Context, Expect, Lowering, range_of},
    table::Type,
};
use crate::base::hints;

/// The syntax of a call, apart from any receiver.
pub(super) struct Call {
    /// As written.
    pub(super) name: Name,
    pub(super) arguments: Vec<ast::Expr>,
    pub(super) range: TextRange,
}

fn built_in_functions(path: &Path) -> impl Iterator<Item = Builtin> {
    Builtin::ALL.iter().copied().filter(|builtin| {
        let row = builtin.row();
        row.name == path.name
            && match &path.qualifier {
                Some(qualifier) => matches!(row.owner, Owner::Path(owner) if owner == qualifier),
                None => row.owner == Owner::Free,
            }
    })
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, node: &ast::CallExpr, expect: Expect) -> Resolved<Expr> {
        let range = range_of(node);
        let Some(ast::Expr::PathExpr(callee)) = without_parentheses(node.callee()) else {
            self.error(ErrorKind::Type, range, "only a name can be called").help("functions are not values");
            return Err(Reported);
        };
        let path = self.path(callee.path())?;
        let call = Call { name: path.name.clone(), arguments: node.args().collect(), range };
        if path.qualifier.is_none() {
            match self.item(&path.name, path.range)? {
                Some((name, DefKind::Fn)) => return self.fn_call(name, None, call),
                Some((name, DefKind::SpecFn)) => return self.spec_call(name, call),
                Some((name, DefKind::Lemma)) => return self.lemma_call(name, call),
                Some((_, DefKind::Struct | DefKind::Enum | DefKind::Const)) | None => {}
            }
        }
        if let Some(variant) = self.variant(&path, expect.ty())? {
            return self.positional_variant(variant, call.arguments, range, expect);
        }
        match (&path.qualifier, built_in_functions(&path).min_by_key(|builtin| !self.may_use(*builtin))) {
            (None, Some(builtin)) => self.builtin_function(builtin, call, expect),
            (Some(owner), Some(builtin)) if self.type_item(owner, path.range)?.is_none() => {
                self.builtin_function(builtin, call, expect)
            }
            (None, None) if let Some(combinator) = Combinator::named(&path.name) => self.combinator(combinator, call),
            (None, None) if path.name == "old" => self.entry_value(&call),
            (None, None) if path.name == "final" => self.final_value(&call),
            _ => Err(self.report_missing_function(&path, expect)),
        }
    }

    fn report_missing_function(&mut self, path: &Path, expect: Expect) -> Reported {
        if path.qualifier.is_none() && self.scope.lookup(&path.name).is_some() {
            self.error(ErrorKind::Type, path.range, format!("`{}` is a variable, so it cannot be called", path.name));
            return Reported;
        }
        let is_callable = |kind| matches!(kind, DefKind::Fn | DefKind::SpecFn | DefKind::Lemma);
        let mut others = self.item_names(is_callable, &path.name);
        let free = Builtin::ALL.iter().map(|builtin| builtin.row()).filter(|row| row.owner == Owner::Free);
        others.extend(free.map(|row| row.name).chain(Combinator::names()).map(Name::from));
        self.report_missing(path, "fn", expect.ty(), others)
    }

    pub(super) fn require_arity<S: AsRef<str>>(&mut self, call: &Call, parameters: &[S]) -> Resolved<()> {
        if call.arguments.len() == parameters.len() {
            return Ok(());
        }
        let (name, wanted) = (&call.name, hints::count(parameters.len(), "argument"));
        let parameters: Vec<_> = parameters.iter().map(AsRef::as_ref).collect();
        self.error(ErrorKind::Type, call.range, format!("`{name}` takes {wanted}, not {}", call.arguments.len()))
            .help(format!("write `{name}({})`", parameters.join(", ")));
        Err(Reported)
    }

    pub(super) fn require_arguments_for(&mut self, call: &Call, params: &[Param]) -> Resolved<()> {
        self.require_arity(call, &params.iter().map(|param| &param.name).collect::<Vec<_>>())
    }

    /// `receiver` is given for the prelude fns that are written as methods.
    pub(super) fn fn_call(&mut self, name: Name, receiver: Option<Expr>, call: Call) -> Resolved<Expr> {
        if self.context != Context::Body {
            let (text, help) = match self.context {
                Context::Constant => ("a constant", "write the value out"),
                _ => ("a spec", "say the same with a spec fn"),
            };
            self.error(ErrorKind::Cage, call.range, format!("{text} cannot call the fn `{}`", call.name)).help(help);
            return Err(Reported);
        }
        let Ok(signature) = self.signature_of(&name, call.range) else { return Err(self.salvage(call.arguments)) };
        let params = signature.params.get(usize::from(receiver.is_some())..).unwrap_or_default();
        self.require_arguments_for(&call, params)?;
        let at = &self.fresh_arguments(&signature, call.range);
        let (mut arguments, mut temporaries) = (Vec::from_iter(receiver), Vec::new());
        for (node, param) in call.arguments.into_iter().zip(params) {
            let (argument, temporary) = if param.mutable {
                let referent = self.types.import_at(&param.ty, at);
                self.mutable_argument(node, referent, &arguments)
            } else if name.starts_with(PRELUDE_PREFIX) && at.is_empty() {
                (self.prelude_argument(node, param), None)
            } else {
                (self.argument(node, param, at), None)
            };
            arguments.push(argument);
            temporaries.extend(temporary);
        }
        let ty = self.types.import_at(&signature.returns, at);
        let call = self.node(call.range, ty, ExprKind::Call(name, arguments));
        Ok(self.after_temporaries(temporaries, call))
    }

    /// `at` are the call's type arguments.
    pub(super) fn argument(&mut self, node: ast::Expr, param: &Param, at: &[Type]) -> Expr {
        let ty = self.types.import_at(&param.ty, at);
        self.check(Some(node), ty)
    }

    /// A built-in takes text with or without `&`.
    fn prelude_argument(&mut self, node: ast::Expr, param: &Param) -> Expr {
        match &param.ty {
            Ty::Ref(referent) if referent.element().is_some() => {
                let wanted = self.types.import(referent);
                let text = self.expr(Some(node), Expect::Hint(wanted));
                self.read_only(text, wanted)
            }
            _ => self.argument(node, param, &[]),
        }
    }

    fn spec_call(&mut self, name: Name, call: Call) -> Resolved<Expr> {
        if !self.in_spec() {
            self.error(ErrorKind::Cage, call.range, format!("a body cannot call the spec fn `{}`", call.name))
                .help("compute the value with a fn, and tie the two together in its `ens`");
            return Err(Reported);
        }
        let Ok(signature) = self.signature_of(&name, call.range) else { return Err(self.salvage(call.arguments)) };
        self.require_arguments_for(&call, &signature.params)?;
        let at = &self.fresh_arguments(&signature, call.range);
        let pairs = call.arguments.into_iter().zip(&signature.params);
        let arguments = pairs.map(|(node, param)| self.argument(node, param, at)).collect();
        let ty = self.types.import_at(&signature.returns, at);
        Ok(self.node(call.range, ty, ExprKind::SpecCall(name, arguments)))
    }

    fn lemma_call(&mut self, name: Name, call: Call) -> Resolved<Expr> {
        if !self.context.has_proof_steps() {
            self.report_misplaced_lemma(&name, call.range);
            return Err(Reported);
        }
        let signature = self.signature_of(&name, call.range)?;
        self.require_arguments_for(&call, &signature.params)?;
        let mut arguments = Vec::new();
        let at = &self.in_context(Context::Annotation, |this| this.fresh_arguments(&signature, call.range));
        for (node, param) in call.arguments.into_iter().zip(&signature.params) {
            let ty = self.types.import_at(&param.ty, at);
            arguments.push(self.annotation_spec(Some(node), SpecTask::OfType(ty)));
        }
        Ok(self.node(call.range, Type::UNIT, ExprKind::LemmaCall(name, arguments)))
    }

    pub(super) fn report_misplaced_lemma(&mut self, name: &Name, range: TextRange) {
        self.error(ErrorKind::Cage, range, format!("the lemma `{name}` has no value"))
            .help("call it as a statement, in the body of a fn or a lemma");
    }
}
