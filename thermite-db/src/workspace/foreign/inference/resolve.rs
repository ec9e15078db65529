//! What a path means in a scope.

use std::collections::{BTreeMap, BTreeSet};

use syn::Type;

use super::{
    catalog,
    modules::{
        Body, Impl, Meaning, Member, Namespace, Program, Reach, Resolved, SHIMS, ScopeId, Spelling, Target,
        type_parameters,
    },
};

/// How many imports one path may lead through.
const MAX_IMPORTS: usize = 1_000;

/// Each round finds the globs whose own path starts with a name from a glob of the round before.
const GLOB_ROUNDS: usize = 4;

impl Program<'_> {
    pub fn link_globs(&mut self) {
        for _ in 0..GLOB_ROUNDS {
            for scope in 0..self.scopes.len() {
                for index in 0..self.scopes[scope].globs.len() {
                    // A glob cannot supply its own first segment.
                    self.scopes[scope].globs[index].source = Resolved::certain(Target::Constructor);
                    let source = self.resolve(scope, &self.scopes[scope].globs[index].path, Namespace::Type);
                    self.scopes[scope].globs[index].source = source;
                }
            }
        }
    }

    pub fn link_impl(&mut self, block: Impl, provided: &BTreeMap<Target, Vec<Member>>) {
        let Impl { scope, item, mut members, is_certain } = block;
        if let Some((path, _)) = &item.trait_ {
            let implemented = self.resolve(scope, &Spelling::of(path), Namespace::Type);
            // A macro in the impl may override any of them.
            let is_certain = is_certain
                && implemented.is_certain
                && !item.items.iter().any(|member| matches!(member, syn::ImplItem::Macro(_)));
            for default in provided.get(&implemented.target).into_iter().flatten() {
                if members.iter().all(|member| member.name != default.name) {
                    members.push(Member { is_certain: is_certain && default.is_certain, ..default.clone() });
                }
            }
        }
        let owner = match &*item.self_ty {
            Type::Path(ty) if !type_parameters(&item.generics).iter().any(|name| ty.path.is_ident(name)) => {
                self.resolve(scope, &Spelling::of(&ty.path), Namespace::Type)
            }
            _ => Resolved::UNKNOWN,
        };
        for mut member in members {
            self.method_names.insert(member.name.clone());
            // On a type that is not local, an inherent fn of the same name would win unseen.
            member.is_certain &= owner.is_certain && !matches!(owner.target, Target::External(_));
            if owner.target != Target::Unknown {
                self.members.entry((owner.target.clone(), member.name.clone())).or_default().push(member);
            }
        }
    }

    /// `None` if the path is not local.
    pub fn resolve_boundary(&self, path: &str) -> Option<Resolved> {
        let segments: Vec<String> = path.split("::").map(|part| part.trim_start_matches("r#").to_owned()).collect();
        let is_shim = |name: &String| self.scopes[SHIMS].names.contains_key(&(Namespace::Type, name.clone()));
        let is_local = match &segments[..] {
            [first, second, ..] if first == "crate" => is_shim(second),
            [first, ..] => is_shim(first) || self.dependencies.contains_key(&(SHIMS, first.clone())),
            [] => false,
        };
        is_local.then(|| self.resolve(SHIMS, &Spelling { is_global: false, segments }, Namespace::Value))
    }

    pub fn resolve(&self, scope: ScopeId, path: &Spelling, namespace: Namespace) -> Resolved {
        Lookup::new(self).path(scope, path, namespace).unwrap_or(Resolved::UNKNOWN)
    }

    /// Like `resolve`, where `Self` and type parameters are in scope.
    pub fn resolve_in(&self, body: &Body, scope: ScopeId, path: &Spelling, namespace: Namespace) -> Resolved {
        let is_parameter = |name| body.parameters.contains(name);
        match (&path.segments[..], body.self_type) {
            ([first, ..], _) if is_parameter(first) => Resolved::UNKNOWN,
            ([first, rest @ ..], Some(Type::Path(ty))) if first == "Self" => {
                let owner = Spelling::of(&ty.path);
                if ty.qself.is_some() || owner.segments.iter().any(is_parameter) {
                    return Resolved::UNKNOWN;
                }
                let owner = self.resolve(body.scope, &owner, Namespace::Type);
                Lookup::new(self).descend(owner, rest, namespace).unwrap_or(Resolved::UNKNOWN)
            }
            _ => self.resolve(scope, path, namespace),
        }
    }

    /// An inherent member wins. Among several impls only the types could choose.
    pub fn member(&self, owner: &Target, name: &str, of_trait: Option<&str>) -> Option<Resolved> {
        let all = self.members.get(&(owner.clone(), name.to_owned()))?;
        let mut rivals: Vec<&Member> = all.iter().filter(|member| member.of_trait.as_deref() == of_trait).collect();
        if rivals.is_empty() && of_trait.is_none() {
            rivals = all.iter().collect();
        }
        let first = rivals.first()?;
        Some(Resolved { target: Target::Body(first.body), is_certain: first.is_certain && rivals.len() == 1 })
    }

    fn sees(&self, viewer: ScopeId, reach: Reach) -> bool {
        let mut around = std::iter::successors(Some(viewer), |scope| self.scopes[*scope].parent);
        reach.within.is_none_or(|module| around.any(|scope| scope == module))
    }

    fn may_hide_names(&self, scope: ScopeId) -> bool {
        let is_unread = |source: &Target| match source {
            Target::External(path) => !catalog::is_std(path),
            _ => *source == Target::Unknown,
        };
        let scope = &self.scopes[scope];
        scope.has_unseen_items || scope.globs.iter().any(|glob| is_unread(&glob.source.target))
    }
}

/// The resolution of one path. `None` means that there is no such name in the namespace.
struct Lookup<'p, 'a> {
    program: &'p Program<'a>,
    /// The imports being followed, none of which may supply a name to itself.
    following: Vec<&'p Spelling>,
    imports_left: usize,
}

impl<'p, 'a> Lookup<'p, 'a> {
    fn new(program: &'p Program<'a>) -> Self {
        Self { program, following: Vec::new(), imports_left: MAX_IMPORTS }
    }

    fn path(&mut self, scope: ScopeId, path: &Spelling, namespace: Namespace) -> Option<Resolved> {
        let (first, rest) = path.segments.split_first()?;
        let here = &self.program.scopes[scope];
        let first_namespace = if rest.is_empty() { namespace } else { Namespace::Type };
        let start = match first.as_str() {
            "crate" => Resolved::certain(Target::Module(here.root)),
            "self" => Resolved::certain(Target::Module(here.module)),
            "super" => self.parent(here.module)?,
            _ if path.is_global => self.outside(here.root, first, first_namespace)?,
            _ => self.lexical(scope, first, first_namespace)?,
        };
        self.descend(start, rest, namespace)
    }

    fn descend(&mut self, mut at: Resolved, segments: &[String], last: Namespace) -> Option<Resolved> {
        for (index, name) in segments.iter().enumerate() {
            let namespace = if index + 1 == segments.len() { last } else { Namespace::Type };
            let member = self.program.member(&at.target, name, None);
            let next = member.or_else(|| self.child(&at.target, name, namespace))?;
            at = next.certain_if(at.is_certain);
        }
        Some(at)
    }

    fn child(&mut self, owner: &Target, name: &str, namespace: Namespace) -> Option<Resolved> {
        match owner {
            Target::Module(module) if name == "super" => self.parent(*module),
            Target::Module(module) => self.inside(*module, name, namespace).or_else(|| match namespace {
                Namespace::Type | Namespace::Value if *module == SHIMS && is_capitalised(name) => {
                    Some(Resolved::certain(Target::Thermite(name.to_owned())))
                }
                Namespace::Value if *module == SHIMS => Some(Resolved::UNKNOWN),
                _ => self.program.may_hide_names(*module).then_some(Resolved::UNKNOWN),
            }),
            Target::Type(variants) => self.inside(*variants, name, namespace),
            Target::External(path) => catalog::child(path, name, namespace).map(external),
            Target::Thermite(_) => Some(Resolved::certain(Target::Constructor)),
            Target::Body(_) | Target::Constructor | Target::Unknown => Some(Resolved::UNKNOWN),
        }
    }

    fn parent(&self, module: ScopeId) -> Option<Resolved> {
        let scopes = &self.program.scopes;
        Some(Resolved::certain(Target::Module(scopes[scopes[module].parent?].module)))
    }

    fn lexical(&mut self, mut scope: ScopeId, name: &str, namespace: Namespace) -> Option<Resolved> {
        let mut is_certain = true;
        let mut sees_thermite = false;
        loop {
            if let Some(found) = self.inside(scope, name, namespace) {
                return Some(found.certain_if(is_certain));
            }
            let here = &self.program.scopes[scope];
            sees_thermite |= here.globs.iter().any(|glob| glob.source.target == Target::Module(SHIMS));
            let Some(outer) = here.parent.filter(|_| here.module != scope) else { break };
            is_certain &= !self.program.may_hide_names(scope);
            scope = outer;
        }
        let thermite = || Resolved::certain(Target::Thermite(name.to_owned()));
        let prelude = catalog::prelude(name, namespace).map(external);
        let found = prelude.or_else(|| self.outside(self.program.scopes[scope].root, name, namespace));
        found.or_else(|| (sees_thermite && is_capitalised(name)).then(thermite))
    }

    /// Another crate.
    fn outside(&self, root: ScopeId, name: &str, namespace: Namespace) -> Option<Resolved> {
        let local = self.program.dependencies.get(&(root, name.to_owned())).cloned();
        let published = || (!is_capitalised(name)).then(|| external(catalog::crate_name(name).to_owned()));
        local.or_else(published).filter(|_| namespace == Namespace::Type)
    }

    /// A name that the scope declares or imports. Two globs with different answers would not compile, so any will do.
    fn inside(&mut self, start: ScopeId, name: &str, namespace: Namespace) -> Option<Resolved> {
        let program = self.program;
        let mut seen = BTreeSet::from([start]);
        let mut pending = vec![(start, start, true)];
        while let Some((scope, viewer, is_certain)) = pending.pop() {
            if let Some((found, reach)) = self.named(scope, name, namespace) {
                if program.sees(viewer, reach) {
                    return Some(found.certain_if(is_certain));
                }
                continue;
            }
            let is_certain = is_certain && !program.scopes[scope].has_unseen_items;
            for glob in program.scopes[scope].globs.iter().filter(|glob| program.sees(viewer, glob.reach)) {
                let is_certain = is_certain && glob.reach.is_certain && glob.source.is_certain;
                match &glob.source.target {
                    Target::Module(source) | Target::Type(source) if seen.insert(*source) => {
                        pending.push((*source, scope, is_certain));
                    }
                    Target::External(path) => {
                        if let Some(path) = catalog::child(path, name, namespace).filter(|it| catalog::exists(it)) {
                            return Some(external(path).certain_if(is_certain));
                        }
                    }
                    _ => {}
                }
            }
        }
        None
    }

    fn named(&mut self, scope: ScopeId, name: &str, namespace: Namespace) -> Option<(Resolved, Reach)> {
        let here = &self.program.scopes[scope];
        if namespace == Namespace::Macro && self.program.macros.contains(&(here.root, name.to_owned())) {
            return Some((Resolved::UNKNOWN, Reach { within: None, is_certain: true }));
        }
        let bindings = here.names.get(&(namespace, name.to_owned()))?;
        // An import from another crate is entered in every namespace, so it yields to an item.
        let item = bindings.iter().find(|binding| matches!(binding.meaning, Meaning::Item(_)));
        item.into_iter().chain(bindings).find_map(|binding| {
            let found = match &binding.meaning {
                Meaning::Item(target) => Resolved::certain(target.clone()),
                Meaning::Import(path) => self.follow(scope, path, namespace)?,
            };
            Some((found.certain_if(binding.reach.is_certain), binding.reach))
        })
    }

    fn follow(&mut self, scope: ScopeId, path: &'p Spelling, namespace: Namespace) -> Option<Resolved> {
        if self.following.iter().any(|other| std::ptr::eq(*other, path)) {
            return None;
        }
        let Some(imports_left) = self.imports_left.checked_sub(1) else { return Some(Resolved::UNKNOWN) };
        self.imports_left = imports_left;
        self.following.push(path);
        let found = self.path(scope, path, namespace);
        self.following.pop();
        found
    }
}

fn external(path: String) -> Resolved {
    Resolved::certain(Target::External(path))
}

pub(super) fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
