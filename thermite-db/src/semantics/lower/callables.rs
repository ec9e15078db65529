//! Fns, spec fns and lemmas: signatures, contracts and bodies.

use std::sync::Arc;

use rowan::TextRange;
use thermite_ladder::ir::{
    Body, CallableKind, Claims, Clause, Contract, Effect, Effects, Expr, ExprKind, LocalId, NodeId, Param, Resource,
    SpecFn, Ty, streams,
};
use thermite_syntax::ast::{self, EffectKind, EffectTarget};

use super::{
    ErrorKind, Implementation, Signature, Trust,
    calls::Call,
    scope::Role,
    specs::bit_vector_tag,
    state::{Context, Lowering, range_of},
    table::Type,
};

fn effect(node: &ast::Effect) -> Option<Effect> {
    let resource = node.target().map(|target| match target {
        EffectTarget::Name(name) => Resource::Named(name),
        EffectTarget::String(text) => Resource::Literal(text),
    });
    Some(match node.kind()? {
        EffectKind::Read => Effect::Read(resource?),
        EffectKind::Write => Effect::Write(resource?),
        EffectKind::Net => Effect::Net(resource?),
        EffectKind::Platform => Effect::Platform(resource?),
        EffectKind::Alloc => Effect::Alloc,
        EffectKind::Time => Effect::Time,
        EffectKind::Rand => Effect::Rand,
        EffectKind::Panic => Effect::Panic,
        EffectKind::Diverge => Effect::Diverge,
        EffectKind::Term => Effect::Term,
    })
}

/// In the order written, each effect once.
fn effects(node: &ast::FxClause) -> Option<Effects> {
    if node.is_everything() {
        return Some(Effects::All);
    }
    let mut row = Vec::new();
    for written in node.effects() {
        let effect = effect(&written)?;
        if !row.contains(&effect) {
            row.push(effect);
        }
    }
    Some(Effects::Row(row))
}

impl Lowering<'_> {
    pub(super) fn lower_signature(&mut self, item: &ast::Item) -> Option<Signature> {
        self.require_distinct(item.params().filter_map(|param| param.name()), "parameter");
        let params: Vec<Option<Param>> = item.params().map(|param| self.parameter(&param)).collect();
        let (returns, effects) = match item {
            ast::Item::Fn(node) => (self.written_type(node.ret_type()?.ty()).ok()?, effects(&node.fx()?)?),
            ast::Item::SpecFn(node) => (self.written_type(node.ret_type()?.ty()).ok()?, Effects::Row(Vec::new())),
            ast::Item::Lemma(_) => (Ty::unit(), Effects::Row(Vec::new())),
            ast::Item::Struct(_) | ast::Item::Enum(_) | ast::Item::Const(_) => return None,
        };
        let params: Vec<Param> = params.into_iter().collect::<Option<_>>()?;
        self.check_type_params(
            item,
            &Vec::from_iter(params.iter().map(|it| &it.ty).chain([&returns])),
            "no parameter and not in the result",
        );
        let lends = |param: &Param| param.mutable || matches!(param.ty, Ty::Ref(_));
        if matches!(returns, Ty::Ref(_)) && !self.in_spec() && !params.iter().any(lends) {
            self.error(ErrorKind::Ownership, range_of(&item.ret_type()?), "this reference has nothing to borrow from")
                .help("a returned reference borrows from the reference parameters: return the value itself");
        }
        Some(Signature { params, returns, effects })
    }

    fn parameter(&mut self, node: &ast::Param) -> Option<Param> {
        let (ty, mutable) = match node.ty() {
            Some(ast::Type::RefType(reference)) if reference.is_mut() && !self.in_spec() => {
                (self.referent_type(&reference), true)
            }
            other => (self.written_type(other), false),
        };
        Some(Param { name: node.name()?.text(), ty: ty.ok()?, mutable })
    }

    /// Brings the parameters into scope, as the first locals.
    fn enter(&mut self, item: &ast::Item) -> Option<Arc<Signature>> {
        let signature = self.signature_of(self.source.name, range_of(&item.name()?)).ok()?;
        for (param, written) in signature.params.iter().zip(item.params()) {
            let role = if param.mutable { Role::MutParameter } else { Role::Parameter };
            let ty = self.types.import(&param.ty);
            let local = self.scope.declare(param.name.clone(), ty, role, range_of(&written));
            self.scope.reveal(local);
        }
        self.returns = self.types.import(&signature.returns);
        self.may_diverge = signature.effects.has(&Effect::Diverge);
        Some(signature)
    }

    fn declare_result(&mut self, item: &ast::Item) -> LocalId {
        let range = item.ret_type().as_ref().map(range_of).unwrap_or_default();
        self.scope.declare("result".into(), self.returns, Role::Ghost, range)
    }

    pub(super) fn lower_contract(&mut self, item: &ast::Item) -> Option<Contract> {
        let signature = self.enter(item)?;
        let result = self.declare_result(item);
        let kind = if matches!(item, ast::Item::Lemma(_)) { CallableKind::Lemma } else { CallableKind::Fn };

        self.context = Context::Requires;
        let requires = vec![self.clause(item.req()?.expr(), None).expr];
        let measure = self.item_measure(item);

        self.context = Context::Ensures;
        if kind == CallableKind::Fn {
            self.scope.reveal(result);
        }
        let ensures = item.ens_clauses().map(|it| self.clause(it.expr(), it.tag())).collect();
        let same = self.same_clauses(item);

        let Signature { params, returns, effects } = Signature::clone(&signature);
        let (name, locals) = (self.source.name.clone(), self.finish_locals());
        Some(Contract { name, kind, params, returns, locals, requires, ensures, same, effects, measure })
    }

    pub(super) fn same_clauses(&mut self, item: &ast::Item) -> Vec<Expr> {
        let lower = |clause: ast::SameClause| {
            let value = self.infer(clause.expr());
            self.finish(value)
        };
        item.same_clauses().map(lower).collect()
    }

    fn clause(&mut self, node: Option<ast::Expr>, tag: Option<ast::BvTag>) -> Clause {
        let expr = self.check(node, Type::BOOL);
        self.finish_clause(Clause { tag: bit_vector_tag(tag), expr })
    }

    /// Off a call cycle a `dec` is ignored, so one of another type is dropped here, and reported only if it is needed.
    fn item_measure(&mut self, item: &ast::Item) -> Option<Expr> {
        let measure = self.infer(item.dec()?.expr());
        (self.is_measure(&measure) && !self.may_diverge).then(|| self.finish(measure))
    }

    fn report_dropped_measure(&mut self, item: &ast::Item, body: &Expr) {
        let is_recursive_call = |expr: &Expr| {
            matches!(&expr.kind, ExprKind::Call(name, _) | ExprKind::SpecCall(name, _) | ExprKind::LemmaCall(name, _)
                if name == self.source.name)
        };
        if let Some(measure) = item.dec().and_then(|dec| dec.expr())
            && !self.may_diverge
            && body.any(is_recursive_call)
        {
            self.report_bad_measure(range_of(&measure));
        }
    }

    pub(super) fn lower_spec_fn(&mut self, item: &ast::Item) -> Option<SpecFn> {
        self.attributes(item);
        let signature = self.enter(item)?;
        let measure = self.item_measure(item);
        let body = self.check(item.body().map(Into::into), self.returns);
        let body = self.finish(body);
        if measure.is_none() {
            self.report_dropped_measure(item, &body);
        }
        let Signature { params, returns, .. } = Signature::clone(&signature);
        Some(SpecFn { name: self.source.name.clone(), params, returns, locals: self.finish_locals(), measure, body })
    }

    pub(super) fn lower_implementation(
        &mut self,
        item: &ast::Item,
        contract: Option<&Contract>,
    ) -> Option<Implementation> {
        let attributes = self.attributes(item);
        let trust = attributes.trust.unwrap_or(Trust::Proved);
        self.require_body_to_match(item, &trust);
        if let Some(same) = item.same_clauses().next().filter(|_| attributes.loose.is_none()) {
            self.error(ErrorKind::Attribute, range_of(&same), "a fn with `same` leaves freedom, and must say why")
                .help("put `#[loose(reason = \"..\")]` before it");
        }

        let outside = self.scope.mark();
        let signature = self.enter(item)?;
        contract.into_iter().for_each(|contract| self.require_streams_to_fit(item, contract, &trust));
        self.declare_result(item);
        for local in contract.iter().flat_map(|contract| &contract.locals).skip(signature.params.len() + 1) {
            let ty = self.types.import(&local.ty);
            self.scope.declare(local.name.clone(), ty, Role::Ghost, TextRange::default());
        }
        let expr = self.code(item);
        if let Some(expr) = expr.as_ref().filter(|_| contract.is_some_and(|contract| contract.measure.is_none())) {
            self.report_dropped_measure(item, expr);
        }
        self.scope.restore(outside);

        let mut claims = self.in_context(Context::Definition, |this| this.witnesses(item, &signature));
        for (law, range) in attributes.laws {
            self.require_law_applies(law, &signature, range);
            claims.laws.push((self.final_id(range), law));
        }
        let locals = self.finish_locals();
        let body = expr.map(|expr| Arc::new(Body { locals, expr }));
        Some(Implementation { trust, loose: attributes.loose, body, claims: Arc::new(claims) })
    }

    /// Rust gets no stream, and a `main` that takes one must be an entry.
    fn require_streams_to_fit(&mut self, item: &ast::Item, contract: &Contract, trust: &Trust) {
        let range = item.name().as_ref().map(range_of).unwrap_or_default();
        let mut types = contract.params.iter().map(|param| &param.ty).chain([&contract.returns]);
        if matches!(trust, Trust::Boundary { .. })
            && types.any(|ty| self.find_part(ty, range, |_, part| part.is_stream()).is_some())
        {
            self.error(ErrorKind::Type, range, "a boundary fn cannot take or give a stream").help("pass the bytes");
        } else if let Some(Err(fault)) = streams::roles(contract).filter(|_| contract.name == "main") {
            self.error(ErrorKind::Type, range, fault.message).help(fault.help);
        }
    }

    fn require_body_to_match(&mut self, item: &ast::Item, trust: &Trust) {
        let ast::Item::Fn(node) = item else { return };
        let range = node.name().as_ref().map(range_of).unwrap_or_default();
        match (node.body(), trust) {
            (_, Trust::Boundary { .. }) if !self.type_params.is_empty() => {
                self.error(ErrorKind::Attribute, range, "a boundary fn cannot be generic")
                    .help("declare one for each type that Rust is to see");
            }
            (Some(_), Trust::Boundary { .. }) => {
                self.error(ErrorKind::Attribute, range, "a boundary fn has its body in Rust")
                    .help("replace the body with `;`");
            }
            (None, Trust::Proved | Trust::Slag { .. }) if !self.in_prelude() => {
                self.error(ErrorKind::Attribute, range, "only a boundary fn goes without a body")
                    .help("write a body, `{ ?0 }` for one to come, or `#[boundary(\"crate_name::function\")]`");
            }
            _ => {}
        }
    }

    fn code(&mut self, item: &ast::Item) -> Option<Expr> {
        let expr = self.check(Some(item.body()?.into()), self.returns);
        self.settle();
        Some(self.finish(expr))
    }

    fn witnesses(&mut self, item: &ast::Item, signature: &Signature) -> Claims {
        let mut claims = Claims::default();
        let ast::Item::Fn(node) = item else { return claims };
        for entry in node.witnesses().flat_map(|witness| witness.entries()) {
            match entry {
                ast::WitnessEntry::Inhabit(inhabit) => claims.inhabitants.extend(self.inhabitant(&inhabit, signature)),
                ast::WitnessEntry::Falsify(falsify) => {
                    let count = falsify.count().and_then(|count| self.integer_value(&count).ok()).unwrap_or_default();
                    claims.falsify = claims.falsify.saturating_add(u64::try_from(&count).unwrap_or(u64::MAX));
                }
            }
        }
        claims
    }

    fn inhabitant(&mut self, node: &ast::Inhabit, signature: &Signature) -> Option<(NodeId, Vec<Expr>)> {
        let call = Call { name: "inhabit".into(), arguments: node.args().collect(), range: range_of(node) };
        self.require_arguments_for(&call, &signature.params).ok()?;
        let id = self.final_id(call.range);
        let arguments = call.arguments.into_iter().zip(&signature.params).map(|(node, param)| {
            let argument = self.argument(node, param, &[]);
            self.finish(argument)
        });
        Some((id, arguments.collect()))
    }
}
