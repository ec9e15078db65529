//! Generic items: the type arguments of a call, and the instances that a proof or a run looks at.
//!
//! A generic item is proved once, with each type parameter as a sort of which only `==` and `<` can be asked. The prover
//! takes the unbounded integers for it, and that proves the item of every type. For all quantifiers are bounded and all
//! spec fns end, so a breach of an obligation touches finitely many values of the parameter. Those map to integers in a
//! way that keeps `==` and the order, and nothing else can be done to them: no arithmetic, no `to_string`, no `@bv` tag.
//! So a breach at any type is a breach at the integers. A bounded type would not do, since it can run out of values.
//!
//! A caller gets a copy of each generic definition that it reaches, under a name such as `push<u32>`. So the rest of the
//! crate meets type arguments only in structs and enums.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    Body, Claims, Contract, Definitions, Expr, ExprKind, Fact, Invariant, Local, Name, Param, Pat, PatKind, Program,
    SpecFn, Stmt, Subject, Ty, TypeParam, Unit, path::package_of, streams::is_stream_name,
};

/// Generic items that call each other at ever larger types could need exponentially many.
pub const MAX_INSTANCES: usize = 4_096;
const MAX_NAME_BYTES: usize = 4_096;

/// Why a unit has no instances.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A member of the subject's cycle, which is called at other types than the subject's own parameters.
    Recursion(Name),
    TooLarge,
}

/// A struct may have the name of a built-in type, so the package's own types are marked.
pub fn instance_name(name: &Name, arguments: &[Ty]) -> Name {
    fn marked(ty: &Ty) -> Ty {
        match ty.map(marked) {
            Ty::Struct(name, at) | Ty::Enum(name, at) if package_of(&name).is_empty() || is_stream_name(&name) => {
                Ty::Struct(smol_str::format_smolstr!("::{name}"), at)
            }
            other => other,
        }
    }
    // The item's name stays whole, where a type's would be shown without the prelude's prefix.
    smol_str::format_smolstr!("{name}{}", Ty::Struct(Name::default(), arguments.iter().map(marked).collect()))
}

/// The item of which this may be an instance.
pub fn item_of(name: &str) -> &str {
    name.split_once('<').map_or(name, |(item, _)| item)
}

/// The type with all that a spec can pass for this one. Specs take their instances at it, so that they mix as usual.
pub fn widest(ty: &Ty) -> Ty {
    match ty.peeled() {
        Ty::Int(_) => Ty::INT,
        ty => ty.element().map_or_else(|| ty.map(widest), |element| Ty::Slice(widest(element).into())),
    }
}

/// The type parameters of a fn, a spec fn or a lemma, in order. Each stands in its signature.
pub fn type_params(params: &[Param], returns: &Ty) -> Vec<TypeParam> {
    let (mut found, mut pending) =
        (BTreeSet::new(), Vec::from_iter(params.iter().map(|param| &param.ty).chain([returns])));
    while let Some(ty) = pending.pop() {
        found.extend(if let Ty::Param(param) = ty { Some(param.clone()) } else { None });
        pending.extend(ty.arguments());
    }
    found.into_iter().collect()
}

/// Of a call that is well typed, in order. The front end checks their bounds.
pub fn type_arguments(params: &[Param], returns: &Ty, call: &Expr) -> Vec<Ty> {
    fn bind(declared: &Ty, given: &Ty, is_spec: bool, found: &mut BTreeMap<u32, Ty>) {
        let (declared, given) = if is_spec { (declared.peeled(), given.peeled()) } else { (declared, given) };
        match (declared, declared.element().zip(given.element())) {
            (Ty::Param(param), _) => _ = found.entry(param.position).or_insert_with(|| given.clone()),
            (Ty::Slice(_) | Ty::Array(..) | Ty::Vec(_), Some((declared, given))) => {
                bind(declared, given, is_spec, found)
            }
            _ => declared.arguments().into_iter().zip(given.arguments()).for_each(|(a, b)| bind(a, b, is_spec, found)),
        }
    }
    let (ExprKind::Call(_, args) | ExprKind::SpecCall(_, args) | ExprKind::LemmaCall(_, args)) = &call.kind else {
        panic!("only a call has type arguments")
    };
    let (is_spec, mut found) = (!matches!(call.kind, ExprKind::Call(..)), BTreeMap::new());
    let pairs = params.iter().map(|param| &param.ty).zip(args.iter().map(|arg| &arg.ty)).chain([(returns, &call.ty)]);
    pairs
        .filter(|(declared, _)| declared.has_param())
        .for_each(|(declared, given)| bind(declared, given, is_spec, &mut found));
    found.into_values().collect()
}

impl Contract {
    pub fn type_params(&self) -> Vec<TypeParam> {
        type_params(&self.params, &self.returns)
    }
}

impl Subject {
    pub fn type_params(&self) -> Vec<TypeParam> {
        match self {
            Subject::Callable { contract, .. } | Subject::Trusted { contract, .. } => contract.type_params(),
            Subject::SpecFn(function) => type_params(&function.params, &function.returns),
            Subject::Const(_) => Vec::new(),
        }
    }
}

impl Definitions {
    pub fn has_generics(&self) -> bool {
        self.types.values().any(|def| !def.params.is_empty())
            || self.spec_fns.keys().chain(self.contracts.keys()).any(|name| !self.params_of(name).is_empty())
    }

    fn signature(&self, name: &Name) -> (&[Param], &Ty) {
        let of_a_contract = || (&self.contracts[name].params[..], &self.contracts[name].returns);
        self.spec_fns.get(name).map_or_else(of_a_contract, |it| (&it.params, &it.returns))
    }

    fn params_of(&self, name: &Name) -> Vec<TypeParam> {
        let (params, returns) = self.signature(name);
        type_params(params, returns)
    }

    /// With a contract that is not among them, and which is changed to name its instances.
    pub fn instantiated_for(&self, contract: &mut Contract) -> Result<Definitions, Fault> {
        let no_bodies = BTreeMap::new();
        let mut instances = Instances::new(self, &no_bodies, None);
        *contract = instances.contract(contract, &contract.name, &[]);
        Ok(instances.close()?.definitions)
    }
}

impl Unit {
    /// The subject and its cycle keep their names, and stand at the subject's own parameters.
    pub fn instantiated(&self) -> Result<Unit, Fault> {
        let no_bodies = BTreeMap::new();
        let mut instances = Instances::new(&self.definitions, &no_bodies, Some(self));
        let subject = instances.subject(&self.subject);
        Ok(Unit { subject, definitions: instances.close()?.definitions, cycle: self.cycle.clone() })
    }
}

impl Program {
    /// For a unit that is not instantiated itself.
    pub fn instantiated(&self, unit: &Unit) -> Result<Program, Fault> {
        let mut instances = Instances::new(&self.definitions, &self.bodies, Some(unit));
        instances.subject(&unit.subject);
        instances.close()
    }
}

struct Instances<'a> {
    generic: &'a Definitions,
    bodies: &'a BTreeMap<Name, Arc<Body>>,
    /// The subject and its cycle, and the subject's parameters.
    own: (BTreeSet<Name>, Vec<Ty>),
    /// Each with its item and its type arguments.
    pending: Vec<(Name, Name, Vec<Ty>)>,
    wanted: BTreeSet<Name>,
    opened: BTreeSet<Ty>,
    /// The instances of spec fns, each with its item and the type arguments of a call before they were widened.
    narrow: BTreeSet<(Name, Name, Vec<Ty>)>,
    fault: Option<Fault>,
    done: Program,
}

impl<'a> Instances<'a> {
    fn new(generic: &'a Definitions, bodies: &'a BTreeMap<Name, Arc<Body>>, unit: Option<&Unit>) -> Instances<'a> {
        let own = unit.map(|unit| {
            let of_spec_fn = if let Subject::SpecFn(function) = &unit.subject { Some(&function.name) } else { None };
            let name = of_spec_fn.or(unit.subject.contract().map(|contract| &contract.name));
            (
                unit.cycle.iter().chain(name).cloned().collect(),
                unit.subject.type_params().into_iter().map(Ty::Param).collect(),
            )
        });
        let (pending, wanted, opened, narrow, fault, done) = Default::default();
        Instances { generic, bodies, own: own.unwrap_or_default(), pending, wanted, opened, narrow, fault, done }
    }

    /// Makes all that is not generic, and every instance that is named on the way.
    fn close(mut self) -> Result<Program, Fault> {
        let generic = self.generic;
        self.done.definitions.types.clone_from(&generic.types);
        for def in generic.types.values().filter(|def| def.params.is_empty()) {
            def.variants.iter().flat_map(|variant| &variant.fields).for_each(|field| self.open(&field.ty));
            self.pending.push((def.name.clone(), def.name.clone(), Vec::new()));
        }
        for name in generic.spec_fns.keys().chain(generic.contracts.keys()) {
            let count = generic.params_of(name).len();
            if self.own.0.contains(name) && count != self.own.1.len() {
                return Err(Fault::Recursion(name.clone()));
            } else if self.own.0.contains(name) || count == 0 {
                self.want(name, self.own.1[..count].to_vec());
            }
        }
        while let Some((name, item, at)) = self.pending.pop().filter(|_| self.fault.is_none()) {
            self.make(name, &item, &at);
        }
        for (name, item, at) in &self.narrow {
            if let Some(facts) = self.done.definitions.facts.get_mut(name).filter(|it| it.contains(&Fact::Fits)) {
                let (params, returns) = generic.signature(item);
                facts.push(Fact::FitsAt(params.iter().map(|param| param.ty.at(at)).collect(), returns.at(at)));
            }
        }
        self.fault.map_or(Ok(self.done), Err)
    }

    fn make(&mut self, name: Name, item: &Name, at: &[Ty]) {
        let generic = self.generic;
        if let Some(Invariant { locals, clause, same }) = generic.invariants.get(item).map(|it| &**it) {
            let mut invariant =
                Invariant { locals: self.locals(locals, at), clause: clause.clone(), same: same.clone() };
            [&mut invariant.clause.expr].into_iter().chain(&mut invariant.same).for_each(|it| self.expr(it, at));
            self.done.definitions.invariants.insert(name, invariant.into());
        } else if let Some(function) = generic.spec_fns.get(item) {
            let function = self.spec_fn(function, &name, at);
            if let Some(facts) = generic.facts.get(item) {
                let instance = |fact: &Fact| match fact {
                    Fact::Satisfies(it) => Fact::Satisfies(self.spec_fn(it, &instance_name(&it.name, at), at).into()),
                    other => other.clone(),
                };
                let facts = facts.iter().map(instance).collect();
                self.done.definitions.facts.insert(name.clone(), facts);
            }
            self.done.definitions.opaque.extend(generic.opaque.contains(item).then(|| name.clone()));
            self.done.definitions.spec_fns.insert(name, function.into());
        } else if let Some(contract) = generic.contracts.get(item) {
            let (contract, body) =
                (self.contract(contract, &name, at), self.bodies.get(item).map(|it| self.body(it, at)));
            self.done.bodies.extend(body.map(|body| (name.clone(), body)));
            self.done.definitions.contracts.insert(name, contract.into());
        }
    }

    /// Gives the name of the instance.
    fn want(&mut self, item: &Name, at: Vec<Ty>) -> Name {
        let is_own = self.own.0.contains(item);
        if is_own && at != self.own.1 {
            // The measure of a cycle is compared at one instance.
            self.fault = Some(Fault::Recursion(item.clone()));
        }
        let name = if is_own { item.clone() } else { instance_name(item, &at) };
        if !at.is_empty()
            && (self.wanted.len() > self.generic.spec_fns.len() + self.generic.contracts.len() + MAX_INSTANCES
                || name.len() > MAX_NAME_BYTES)
        {
            self.fault.get_or_insert(Fault::TooLarge);
        } else if self.wanted.insert(name.clone()) {
            self.pending.push((name.clone(), item.clone(), at));
        }
        name
    }

    /// Wants the invariant of each generic struct in a type.
    fn open(&mut self, ty: &Ty) {
        ty.arguments().into_iter().for_each(|argument| self.open(argument));
        if ty.is_instance()
            && self.fault.is_none()
            && let ty = widest(ty)
            && self.opened.insert(ty.clone())
        {
            let (Ty::Struct(name, at) | Ty::Enum(name, at)) = &ty else { unreachable!("it is an instance") };
            self.want(name, at.to_vec());
            self.generic.variants(&ty).iter().flatten().for_each(|field| self.open(field));
        }
    }

    fn ty(&mut self, ty: &Ty, at: &[Ty]) -> Ty {
        let ty = ty.at(at);
        self.open(&ty);
        ty
    }

    fn locals(&mut self, locals: &[Local], at: &[Ty]) -> Vec<Local> {
        locals.iter().map(|local| Local { ty: self.ty(&local.ty, at), ..local.clone() }).collect()
    }

    fn params(&mut self, params: &[Param], at: &[Ty]) -> Vec<Param> {
        params.iter().map(|param| Param { ty: self.ty(&param.ty, at), ..param.clone() }).collect()
    }

    fn spec_fn(&mut self, function: &SpecFn, name: &Name, at: &[Ty]) -> SpecFn {
        let (params, returns) = (self.params(&function.params, at), self.ty(&function.returns, at));
        let mut it = SpecFn {
            name: name.clone(),
            params,
            returns,
            locals: self.locals(&function.locals, at),
            ..function.clone()
        };
        it.measure.iter_mut().chain([&mut it.body]).for_each(|expr| self.expr(expr, at));
        it
    }

    fn contract(&mut self, contract: &Contract, name: &Name, at: &[Ty]) -> Contract {
        let (params, returns) = (self.params(&contract.params, at), self.ty(&contract.returns, at));
        let mut it = Contract {
            name: name.clone(),
            params,
            returns,
            locals: self.locals(&contract.locals, at),
            ..contract.clone()
        };
        let clauses = it.requires.iter_mut().chain(it.ensures.iter_mut().map(|clause| &mut clause.expr));
        clauses.chain(&mut it.same).chain(&mut it.measure).for_each(|expr| self.expr(expr, at));
        it
    }

    fn body(&mut self, body: &Body, at: &[Ty]) -> Arc<Body> {
        let mut body = Body { locals: self.locals(&body.locals, at), expr: body.expr.clone() };
        self.expr(&mut body.expr, at);
        body.into()
    }

    fn subject(&mut self, subject: &Subject) -> Subject {
        let mut claims = subject.claims().cloned().unwrap_or_else(Claims::default);
        claims.inhabitants.iter_mut().flat_map(|(_, arguments)| arguments).for_each(|it| self.expr(it, &[]));
        let (claims, contract) = (claims.into(), subject.contract().map(|it| self.contract(it, &it.name, &[]).into()));
        match (subject, contract, subject.body().map(|body| self.body(body, &[]))) {
            (Subject::SpecFn(function), ..) => Subject::SpecFn(self.spec_fn(function, &function.name, &[]).into()),
            (Subject::Callable { .. }, Some(contract), Some(body)) => Subject::Callable { contract, body, claims },
            (_, Some(contract), body) => Subject::Trusted { contract, body, claims },
            (_, None, body) => Subject::Const(body.expect("a const has a value")),
        }
    }

    fn expr(&mut self, expr: &mut Expr, at: &[Ty]) {
        let (ExprKind::Call(callee, _) | ExprKind::SpecCall(callee, _) | ExprKind::LemmaCall(callee, _)) = &expr.kind
        else {
            return self.inside(expr, at);
        };
        let ((params, returns), runs) = (self.generic.signature(callee), matches!(expr.kind, ExprKind::Call(..)));
        let given: Vec<Ty> = type_arguments(params, returns, expr).into_iter().map(|ty| ty.at(at)).collect();
        let taken: Vec<Ty> = given.iter().map(|ty| if runs { ty.clone() } else { widest(ty) }).collect();
        let (is_widened, instance) = (taken != given, self.want(callee, taken));
        self.narrow.extend(is_widened.then(|| (instance.clone(), callee.clone(), given)));
        if let ExprKind::Call(callee, _) | ExprKind::SpecCall(callee, _) | ExprKind::LemmaCall(callee, _) =
            &mut expr.kind
        {
            *callee = instance;
        }
        self.inside(expr, at);
    }

    fn inside(&mut self, expr: &mut Expr, at: &[Ty]) {
        expr.ty = self.ty(&expr.ty, at);
        match &mut expr.kind {
            ExprKind::Match(_, arms) => arms.iter_mut().for_each(|arm| self.pat(&mut arm.pat, at)),
            ExprKind::Block(statements, _) => statements.iter_mut().for_each(|statement| {
                if let Stmt::Let(pat, _) = statement {
                    self.pat(pat, at);
                }
            }),
            _ => {}
        }
        expr.each_child_mut(|child| self.expr(child, at));
    }

    fn pat(&mut self, pat: &mut Pat, at: &[Ty]) {
        pat.ty = self.ty(&pat.ty, at);
        match &mut pat.kind {
            PatKind::Wild | PatKind::Bind(_) | PatKind::Value(_) => {}
            PatKind::Construct { fields, .. } => fields.iter_mut().for_each(|(_, field)| self.pat(field, at)),
            PatKind::Slice { prefix, rest, suffix } => {
                prefix.iter_mut().chain(rest.as_deref_mut()).chain(suffix).for_each(|part| self.pat(part, at));
            }
            PatKind::Or(alternatives) => alternatives.iter_mut().for_each(|alternative| self.pat(alternative, at)),
        }
    }
}
