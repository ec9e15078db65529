//! A question about several fns at once, as a fn of its own that calls them and asserts what is asked.

use std::{collections::BTreeSet, sync::Arc};

use super::{build, made_up};
use crate::ir::{
    Body, CallableKind, Contract, Definitions, Effects, Expr, ExprKind, Local, LocalId, Name, NodeId, Param, Pat,
    PatKind, SpecFn, Stmt, Subject, Ty, Unit,
};

pub(crate) struct Question {
    pub(crate) definitions: Definitions,
    contract: Contract,
    locals: Vec<Local>,
    statements: Vec<Stmt>,
}

impl Question {
    /// About all values of these types.
    pub(crate) fn new<const N: usize>(definitions: &Definitions, params: [(&str, &Ty); N]) -> (Question, [Expr; N]) {
        let local = |(name, ty): (&str, &Ty)| Local { name: name.into(), ty: ty.clone(), mutable: false };
        let locals: Vec<Local> = params.into_iter().chain([("result", &Ty::unit())]).map(local).collect();
        let contract = Contract {
            name: "asked::question".into(),
            kind: CallableKind::Fn,
            params: params.map(|(name, ty)| Param { name: name.into(), ty: ty.clone(), mutable: false }).into(),
            returns: Ty::unit(),
            locals: locals.clone(),
            requires: Vec::new(),
            ensures: Vec::new(),
            same: Vec::new(),
            effects: Effects::All,
            measure: None,
        };
        let values = std::array::from_fn(|param| build::local(&locals, LocalId(param as u32)));
        (Question { definitions: definitions.clone(), contract, locals, statements: Vec::new() }, values)
    }

    /// About all arguments that a contract admits. Its specs may stand in the question, since it has their locals.
    pub(crate) fn about(definitions: &Definitions, about: &Contract) -> (Question, Vec<Expr>) {
        let (mut question, []) = Question::new(definitions, []);
        question.locals = about.locals.iter().map(|local| Local { mutable: false, ..local.clone() }).collect();
        question.locals[about.result().index()].ty = Ty::unit();
        question.contract.params = about.params.iter().map(|param| Param { mutable: false, ..param.clone() }).collect();
        (question.contract.locals, question.contract.requires) = (question.locals.clone(), about.requires.clone());
        let args = (0..about.result().0).map(|param| build::local(&question.locals, LocalId(param))).collect();
        (question, args)
    }

    pub(crate) fn assume(&mut self, claim: Expr) {
        self.contract.requires.push(claim);
    }

    pub(crate) fn assert(&mut self, claim: Expr) {
        self.statements.push(Stmt::Assert(claim));
    }

    /// A new local, and the pattern that binds it.
    pub(crate) fn binder(&mut self, ty: &Ty, mutable: bool) -> (Pat, Expr) {
        let id = LocalId(self.locals.len() as u32);
        self.locals.push(Local { name: format!("v{}", id.0).into(), ty: ty.clone(), mutable });
        (Pat { id: NodeId(u32::MAX), ty: ty.clone(), kind: PatKind::Bind(id) }, build::local(&self.locals, id))
    }

    fn bind(&mut self, value: Expr, mutable: bool) -> Expr {
        let (pattern, local) = self.binder(&value.ty, mutable);
        self.statements.push(Stmt::Let(pattern, value));
        local
    }

    /// The result and each `final` value, as far as the callee's contract tells them.
    pub(crate) fn call(&mut self, callee: &Contract, args: &[&Expr]) -> Vec<Expr> {
        let (mut passed, mut finals) = (Vec::new(), Vec::new());
        for (param, &arg) in callee.params.iter().zip(args) {
            finals.extend(param.mutable.then(|| self.bind(arg.clone(), true)));
            let borrowed = |copy: &Expr| made_up(param.ty.clone(), ExprKind::BorrowMut(Box::new(copy.clone())));
            passed.push(finals.last().filter(|_| param.mutable).map_or_else(|| arg.clone(), borrowed));
        }
        let result = self.bind(made_up(callee.returns.clone(), ExprKind::Call(callee.name.clone(), passed)), false);
        [vec![result], finals].concat()
    }

    pub(crate) fn unit(self) -> Unit {
        let Question { definitions, contract, locals, statements } = self;
        let body = Body { locals, expr: made_up(Ty::unit(), ExprKind::Block(statements, None)) };
        let subject = Subject::Trusted { contract: Arc::new(contract.clone()), body: None, claims: Arc::default() };
        Unit { subject, definitions, cycle: BTreeSet::new() }.with(contract, body)
    }
}

impl Definitions {
    pub(crate) fn add_predicate(&mut self, locals: &[Local], count: usize, claims: &[&Expr]) -> Name {
        self.add_spec_fn(locals, count, build::all(claims.iter().copied().cloned()))
    }

    /// Defines a spec fn of the first `count` of some locals. No item can have its name.
    pub(crate) fn add_spec_fn(&mut self, locals: &[Local], count: usize, body: Expr) -> Name {
        let name = Name::from(format!("asked::spec{}", self.spec_fns.len()));
        let param = |local: &Local| Param { name: local.name.clone(), ty: local.ty.clone(), mutable: false };
        let function = SpecFn {
            name: name.clone(),
            params: locals[..count].iter().map(param).collect(),
            returns: body.ty.clone(),
            locals: locals.iter().map(|local| Local { mutable: false, ..local.clone() }).collect(),
            measure: None,
            body,
        };
        self.spec_fns.insert(name.clone(), Arc::new(function));
        name
    }
}
