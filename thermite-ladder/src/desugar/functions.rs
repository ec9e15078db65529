//! The specs of other items, as functions with locals of their own.
//!
//! A function is trusted to have arguments that fit only where its user makes sure of that: by a test around the call,
//! or because they are a body's values.

use std::{cell::RefCell, sync::Arc};

use rustc_hash::FxHashMap;

use super::{Desugarer, Form, Intrinsic, Spec};
use crate::ir::{Clause, Contract, Definitions, Expr, Invariant, LocalId, Name, NodeId, SpecFn, Ty};

/// The text that a spec stands in. One [`Desugarer`] reads each, so this and a number name an unspecified value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    SpecFn(Name),
    /// By the name of its predicate, which no other fact has.
    Fact(Name),
    Invariant(Name),
    Contract(Name),
    Body(Name),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Function {
    pub(crate) owner: Owner,
    /// The local that takes each argument. If two take one local, it holds the later, and `Old` gives the earlier.
    pub(crate) params: Vec<LocalId>,
    /// Types that the first locals fit wherever the value is used.
    pub(crate) trusted: Arc<[Ty]>,
    pub(crate) locals: usize,
    pub(crate) body: Spec,
}

/// The values of the locals, in some logic.
pub(crate) struct Frame<Value> {
    pub(crate) owner: Owner,
    pub(crate) trusted: Arc<[Ty]>,
    pub(crate) values: Vec<Option<Value>>,
    pub(crate) entry: Vec<Value>,
}

impl<Value: Clone> Frame<Value> {
    pub(crate) fn new(owner: &Owner, trusted: &Arc<[Ty]>, locals: usize, params: &[LocalId], args: Vec<Value>) -> Self {
        let mut values = vec![None; locals];
        params.iter().zip(&args).for_each(|(param, arg)| values[param.index()] = Some(arg.clone()));
        Frame { owner: owner.clone(), trusted: trusted.clone(), values, entry: args }
    }

    pub(crate) fn get(&self, local: LocalId) -> Value {
        self.values[local.index()].clone().expect("a local is bound before it is read")
    }

    pub(crate) fn set(&mut self, local: LocalId, value: Value) {
        self.values[local.index()] = Some(value);
    }
}

impl Function {
    pub(crate) fn enter<Value: Clone>(&self, args: Vec<Value>) -> Frame<Value> {
        Frame::new(&self.owner, &self.trusted, self.locals, &self.params, args)
    }

    /// Another spec over the same locals.
    pub(crate) fn with_body(&self, body: Spec) -> Arc<Function> {
        let (owner, params, trusted) = (self.owner.clone(), self.params.clone(), self.trusted.clone());
        Arc::new(Function { owner, params, trusted, locals: self.locals, body })
    }

    pub(crate) fn on(self: &Arc<Self>, node: NodeId, args: impl IntoIterator<Item = Spec>) -> Spec {
        Spec::new(node, &self.body.ty, Form::Intrinsic(Intrinsic::Inline(self.clone()), args.into_iter().collect()))
    }
}

pub(crate) struct SpecFnText {
    /// For use only where the arguments fit.
    pub(crate) body: Arc<Function>,
    pub(crate) measure: Option<Arc<Function>>,
}

pub(crate) struct ClauseText {
    pub(crate) node: NodeId,
    pub(crate) holds: Arc<Function>,
    /// Under `nowrap`, if anything in it could wrap.
    pub(crate) never_wraps: Option<Arc<Function>>,
    pub(crate) is_tagged: bool,
}

/// For use only where the arguments fit. An `ens` takes the outcome after them.
pub(crate) struct ContractText {
    pub(crate) requires: Arc<Function>,
    pub(crate) ensures: Vec<ClauseText>,
    pub(crate) measure: Option<Arc<Function>>,
}

type Cache<Text> = RefCell<FxHashMap<Name, Arc<Text>>>;

/// Desugars definitions as they are wanted.
pub(crate) struct Library<'a> {
    pub(crate) definitions: &'a Definitions,
    spec_fns: Cache<SpecFnText>,
    invariants: Cache<ClauseText>,
    contracts: Cache<ContractText>,
}

impl<'a> Library<'a> {
    pub(crate) fn new(definitions: &'a Definitions) -> Self {
        let (spec_fns, invariants, contracts) = Default::default();
        Library { definitions, spec_fns, invariants, contracts }
    }

    pub(crate) fn spec_fn(&self, name: &Name) -> Arc<SpecFnText> {
        cached(&self.spec_fns, name, || {
            let SpecFn { params, locals, measure, body, .. } = &*self.definitions.spec_fns[name];
            let mut text = self.text(Owner::SpecFn(name.clone()), locals, params.len());
            // A call's measure is compared whether or not its arguments fit.
            let measure = measure.as_ref().map(|measure| text.spec(measure));
            text.trusted = params.iter().map(|param| param.ty.peeled().clone()).collect();
            SpecFnText { body: text.spec(body), measure }
        })
    }

    /// Of a [`crate::ir::Fact::Satisfies`]. Nothing is trusted of its arguments.
    pub(crate) fn predicate(&self, predicate: &SpecFn) -> Arc<Function> {
        self.text(Owner::Fact(predicate.name.clone()), &predicate.locals, predicate.params.len()).spec(&predicate.body)
    }

    /// A struct's own, on its fields.
    pub(crate) fn invariant(&self, ty: &Ty) -> Option<Arc<ClauseText>> {
        let Ty::Struct(name, _) = ty.peeled() else { return None };
        let (instance, invariant) = self.definitions.invariant_named(ty)?;
        let Invariant { locals, clause, same: _ } = &**invariant;
        let fields = self.definitions.types[name].variants[0].fields.len();
        Some(cached(&self.invariants, instance, || {
            self.text(Owner::Invariant(instance.clone()), locals, fields).clause(clause)
        }))
    }

    pub(crate) fn callee(&self, name: &Name) -> Arc<ContractText> {
        cached(&self.contracts, name, || self.contract(&self.definitions.contracts[name]))
    }

    pub(crate) fn contract(&self, contract: &Contract) -> ContractText {
        let mut text = self.text(Owner::Contract(contract.name.clone()), &contract.locals, contract.params.len());
        text.trusted = contract.params.iter().map(|param| param.ty.peeled().clone()).collect();
        let requires = Spec::all(NodeId(0), text.desugarer.specs(&contract.requires));
        let (requires, measure) = (text.function(requires), contract.measure.as_ref().map(|it| text.spec(it)));
        text.params.extend(contract.outcome());
        ContractText { requires, ensures: contract.ensures.iter().map(|it| text.clause(it)).collect(), measure }
    }

    fn text(&self, owner: Owner, locals: &[crate::ir::Local], arity: usize) -> Text<'a> {
        let params = (0..arity as u32).map(LocalId).collect();
        Text { desugarer: Desugarer::new(self.definitions, locals), owner, params, trusted: Arc::new([]) }
    }
}

fn cached<Text>(cache: &Cache<Text>, name: &Name, make: impl FnOnce() -> Text) -> Arc<Text> {
    cache.borrow_mut().entry(name.clone()).or_insert_with(|| Arc::new(make())).clone()
}

/// Makes the functions of one owner.
struct Text<'a> {
    desugarer: Desugarer<'a>,
    owner: Owner,
    params: Vec<LocalId>,
    trusted: Arc<[Ty]>,
}

impl Text<'_> {
    fn function(&self, body: Spec) -> Arc<Function> {
        let (owner, params, trusted) = (self.owner.clone(), self.params.clone(), self.trusted.clone());
        Arc::new(Function { owner, params, trusted, locals: self.desugarer.locals.len(), body })
    }

    fn spec(&mut self, expr: &Expr) -> Arc<Function> {
        let body = self.desugarer.spec(expr);
        self.function(body)
    }

    fn clause(&mut self, clause: &Clause) -> ClauseText {
        let holds = self.desugarer.clause(clause);
        let never_wraps = self.desugarer.never_wraps(clause, &holds).map(|it| self.function(it));
        ClauseText { node: clause.expr.id, holds: self.function(holds), never_wraps, is_tagged: clause.tag.is_some() }
    }
}
