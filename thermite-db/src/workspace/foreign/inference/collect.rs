//! Finds the files of the modules, and enters their items in the program.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use syn::{
    Attribute, Block, Expr, ExprLit, Fields, ForeignItem, Ident, ImplItem, Item, ItemImpl, ItemMod, ItemTrait, Lit,
    Stmt, TraitItem, Type, UseTree, Visibility,
    visit::{self, Visit},
};

use super::{
    Sources,
    cfg::{Built, built, item_attributes},
    modules::{
        Binding, Body, BodyId, Code, Glob, Impl, Meaning, Member, Namespace, Program, Reach, Resolved, SHIMS, Scope,
        ScopeId, Spelling, Target, type_parameters,
    },
    parse::{Files, name},
};

pub(super) struct Collector<'a> {
    pub program: Program<'a>,
    pub impls: Vec<Impl<'a>>,
    /// The fns that each trait has a body for.
    pub provided: BTreeMap<Target, Vec<Member>>,
    files: &'a Files<'a>,
    /// A crate mounts a file only once, which ends cycles of `#[path]`.
    mounted: BTreeSet<(ScopeId, &'a str)>,
    pending: VecDeque<(Place, &'a [Item])>,
    place: Place,
}

#[derive(Clone, Default)]
struct Place {
    scope: ScopeId,
    /// Where the file of a `mod name;` is, and what a `#[path]` is relative to.
    directory: String,
    path_base: String,
    is_conditional: bool,
}

impl<'a> Collector<'a> {
    pub fn collect(sources: &Sources, files: &'a Files<'a>) -> Self {
        let (program, impls, provided, mounted, pending, place) = Default::default();
        let mut collector = Self { program, impls, provided, files, mounted, pending, place };
        collector.program.scopes.push(Scope::default());
        for (shim, file) in &sources.shims {
            let Resolved { target, is_certain } = collector.mount(Some(SHIMS), shim, file, nested_directory(file));
            collector.declare(Namespace::Type, shim.clone(), target, Reach { within: None, is_certain });
        }
        collector.mount_crates(sources);
        while let Some((place, items)) = collector.pending.pop_front() {
            collector.place = place;
            items.iter().for_each(|item| collector.item(item));
        }
        collector
    }

    fn mount_crates(&mut self, sources: &Sources) {
        let all = || sources.dependencies.iter().chain(sources.crates.iter().flat_map(|local| &local.dependencies));
        let mut roots = Vec::new();
        let mut dependents = vec![(SHIMS, &sources.dependencies)];
        for (index, local) in sources.crates.iter().enumerate() {
            let label = all().find(|(_, named)| **named == index).map_or("crate", |(label, _)| label);
            let root = self.mount(None, label, &local.root, directory(&local.root));
            if let Target::Module(scope) = root.target {
                dependents.push((scope, &local.dependencies));
            }
            roots.push(root);
        }
        for (dependent, dependencies) in dependents {
            for (label, index) in dependencies {
                let root = roots.get(*index).cloned().unwrap_or(Resolved::UNKNOWN);
                self.program.dependencies.insert((dependent, label.clone()), root);
            }
        }
    }

    fn mount(&mut self, parent: Option<ScopeId>, label: &str, file: &str, nested: &str) -> Resolved {
        let Some((file, tree)) = self.files.get(file) else { return Resolved::UNKNOWN };
        let scope = self.module(parent, label);
        let built = built(&tree.attrs);
        if built == Built::Never || !self.mounted.insert((self.program.scopes[scope].root, file)) {
            return Resolved::UNKNOWN;
        }
        self.program.scopes[scope].file = file;
        let is_conditional = self.place.is_conditional || built == Built::Maybe;
        let place =
            Place { scope, directory: nested.to_owned(), path_base: directory(file).to_owned(), is_conditional };
        self.pending.push_back((place, &tree.items));
        Resolved::certain(Target::Module(scope)).certain_if(!is_conditional)
    }

    fn module(&mut self, parent: Option<ScopeId>, label: &str) -> ScopeId {
        let id = self.program.scopes.len();
        let (label, file, root) = match parent.map(|parent| &self.program.scopes[parent]) {
            Some(parent) => (qualify(&parent.label, label), parent.file, parent.root),
            None => (label.to_owned(), "", id),
        };
        self.program.scopes.push(Scope { label, file, root, module: id, parent, ..Scope::default() });
        id
    }

    fn scope(&mut self) -> &mut Scope<'a> {
        &mut self.program.scopes[self.place.scope]
    }

    fn reach(&self, visibility: &Visibility) -> Reach {
        let scopes = &self.program.scopes;
        let Scope { module, root, .. } = scopes[self.place.scope];
        let within = match visibility {
            Visibility::Public(_) => None,
            Visibility::Restricted(to) if to.path.is_ident("super") => {
                scopes[module].parent.map(|up| scopes[up].module)
            }
            Visibility::Restricted(to) if !to.path.is_ident("self") => Some(root),
            Visibility::Restricted(_) | Visibility::Inherited => Some(module),
        };
        Reach { within, is_certain: !self.place.is_conditional }
    }

    fn bind(&mut self, namespace: Namespace, name: String, meaning: Meaning, reach: Reach) {
        self.scope().names.entry((namespace, name)).or_default().push(Binding { meaning, reach });
    }

    fn declare(&mut self, namespace: Namespace, name: String, target: Target, reach: Reach) {
        self.bind(namespace, name, Meaning::Item(target), reach);
    }

    fn item(&mut self, item: &'a Item) {
        self.under(item_attributes(item), |this| match item {
            Item::Fn(item) => this.value(&item.vis, &item.sig.ident, Code::Fn(&item.sig, &item.block)),
            Item::Const(item) => this.value(&item.vis, &item.ident, Code::Initialiser(&item.ty, &item.expr)),
            Item::Static(item) => this.value(&item.vis, &item.ident, Code::Initialiser(&item.ty, &item.expr)),
            Item::Struct(item) => {
                this.data_type(&item.vis, &item.ident, []);
                if !matches!(item.fields, Fields::Named(_)) {
                    this.declare(Namespace::Value, name(&item.ident), Target::Constructor, this.reach(&item.vis));
                }
            }
            Item::Enum(item) => _ = this.data_type(&item.vis, &item.ident, item.variants.iter().map(|it| &it.ident)),
            Item::Union(item) => _ = this.data_type(&item.vis, &item.ident, []),
            Item::Type(item) => {
                let meaning = match &*item.ty {
                    Type::Path(ty) if ty.qself.is_none() => Meaning::Import(Spelling::of(&ty.path)),
                    _ => Meaning::Item(Target::Unknown),
                };
                this.bind(Namespace::Type, name(&item.ident), meaning, this.reach(&item.vis));
            }
            Item::Trait(item) => this.trait_(item),
            Item::Impl(item) => this.impl_(item),
            Item::Mod(item) => this.child_module(item),
            Item::Use(item) => {
                let prefix = Spelling { is_global: item.leading_colon.is_some(), segments: Vec::new() };
                this.import(&item.tree, prefix, this.reach(&item.vis));
            }
            Item::ExternCrate(item) => {
                let path = Spelling { is_global: item.ident != "self", segments: vec![name(&item.ident)] };
                let alias = item.rename.as_ref().map_or(&item.ident, |(_, alias)| alias);
                this.bind(Namespace::Type, name(alias), Meaning::Import(path), this.reach(&item.vis));
            }
            Item::ForeignMod(block) => block.items.iter().for_each(|item| this.foreign(item)),
            Item::Macro(item) => match &item.ident {
                Some(ident) => {
                    _ = this.program.macros.insert((this.program.scopes[this.place.scope].root, name(ident)))
                }
                None => this.scope().has_unseen_items |= !item.mac.path.is_ident("thread_local"),
            },
            _ => {}
        });
    }

    fn under(&mut self, attributes: &[Attribute], enter: impl FnOnce(&mut Self)) {
        let (built, was_conditional) = (built(attributes), self.place.is_conditional);
        if built != Built::Never {
            self.place.is_conditional |= built == Built::Maybe;
            enter(self);
            self.place.is_conditional = was_conditional;
        }
    }

    fn value(&mut self, visibility: &Visibility, ident: &Ident, code: Code<'a>) {
        let body = self.body(&name(ident), code, Vec::new(), None);
        self.declare(Namespace::Value, name(ident), Target::Body(body), self.reach(visibility));
    }

    fn foreign(&mut self, item: &ForeignItem) {
        let (visibility, ident) = match item {
            ForeignItem::Fn(item) => (&item.vis, &item.sig.ident),
            ForeignItem::Static(item) => (&item.vis, &item.ident),
            _ => return,
        };
        self.declare(Namespace::Value, name(ident), Target::Unknown, self.reach(visibility));
    }

    fn body(
        &mut self,
        label: &str,
        code: Code<'a>,
        mut parameters: Vec<String>,
        self_type: Option<&'a Type>,
    ) -> BodyId {
        match code {
            Code::Fn(signature, block) => {
                parameters.extend(type_parameters(&signature.generics));
                self.visit_block(block);
            }
            Code::Initialiser(_, expr) => self.visit_expr(expr),
        }
        let label = qualify(&self.scope().label, label);
        self.program.bodies.push(Body { label, scope: self.place.scope, code, parameters, self_type });
        self.program.bodies.len() - 1
    }

    fn data_type(
        &mut self,
        visibility: &Visibility,
        ident: &Ident,
        variants: impl IntoIterator<Item = &'a Ident>,
    ) -> Target {
        let scope = self.module(Some(self.place.scope), &name(ident));
        for variant in variants {
            let reach = Reach { within: None, is_certain: true };
            let binding = Binding { meaning: Meaning::Item(Target::Constructor), reach };
            self.program.scopes[scope].names.insert((Namespace::Value, name(variant)), vec![binding]);
        }
        self.declare(Namespace::Type, name(ident), Target::Type(scope), self.reach(visibility));
        Target::Type(scope)
    }

    fn trait_(&mut self, item: &'a ItemTrait) {
        let target = self.data_type(&item.vis, &item.ident, []);
        for member in &item.items {
            let TraitItem::Fn(function) = member else { continue };
            let Some(block) = &function.default else { continue };
            self.under(&function.attrs, |this| {
                let (name, owner) = (name(&function.sig.ident), name(&item.ident));
                let code = Code::Fn(&function.sig, block);
                let body = this.body(&qualify(&owner, &name), code, type_parameters(&item.generics), None);
                let member = Member { name, body, of_trait: Some(owner), is_certain: !this.place.is_conditional };
                this.provided.entry(target.clone()).or_default().push(member);
            });
        }
    }

    fn impl_(&mut self, item: &'a ItemImpl) {
        let last = |path: &syn::Path| path.segments.last().map(|segment| name(&segment.ident));
        let owner = if let Type::Path(ty) = &*item.self_ty { last(&ty.path) } else { None }.unwrap_or_default();
        let of_trait = item.trait_.as_ref().and_then(|(path, _)| last(path));
        let mut members = Vec::new();
        for member in &item.items {
            let (attributes, name, code) = match member {
                ImplItem::Fn(it) => (&it.attrs, name(&it.sig.ident), Code::Fn(&it.sig, &it.block)),
                ImplItem::Const(it) => (&it.attrs, name(&it.ident), Code::Initialiser(&it.ty, &it.expr)),
                _ => continue,
            };
            self.under(attributes, |this| {
                let body =
                    this.body(&qualify(&owner, &name), code, type_parameters(&item.generics), Some(&item.self_ty));
                members.push(Member { name, body, of_trait: of_trait.clone(), is_certain: !this.place.is_conditional });
            });
        }
        self.impls.push(Impl { scope: self.place.scope, item, members, is_certain: !self.place.is_conditional });
    }

    fn child_module(&mut self, item: &'a ItemMod) {
        let (label, parent) = (name(&item.ident), Some(self.place.scope));
        let usual = join(&self.place.directory, &label);
        let chosen = item.attrs.iter().find_map(path_attribute).map(|path| join(&self.place.path_base, &path));
        let module = if let Some((_, items)) = &item.content {
            let (scope, directory) = (self.module(parent, &label), chosen.unwrap_or(usual));
            let place = Place { scope, path_base: directory.clone(), directory, ..self.place };
            self.pending.push_back((place, items));
            Resolved::certain(Target::Module(scope))
        } else if let Some(file) = chosen {
            self.mount(parent, &label, &file, directory(&file))
        } else {
            let flat = Some(format!("{usual}.rs")).filter(|file| self.files.get(file).is_some());
            self.mount(parent, &label, &flat.unwrap_or_else(|| format!("{usual}/mod.rs")), &usual)
        };
        let mut reach = self.reach(&item.vis);
        reach.is_certain &= module.is_certain;
        self.declare(Namespace::Type, label, module.target, reach);
    }

    fn import(&mut self, tree: &UseTree, mut path: Spelling, reach: Reach) {
        let (ident, alias) = match tree {
            UseTree::Path(step) => {
                path.segments.push(name(&step.ident));
                return self.import(&step.tree, path, reach);
            }
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.import(tree, path.clone(), reach)),
            UseTree::Glob(_) => return self.scope().globs.push(Glob { path, reach, source: Resolved::UNKNOWN }),
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(name(&leaf.rename))),
        };
        let mut namespaces = &[Namespace::Type, Namespace::Value, Namespace::Macro][..];
        if ident == "self" && !path.segments.is_empty() {
            namespaces = &[Namespace::Type];
        } else {
            path.segments.push(name(ident));
        }
        let alias = alias.or_else(|| path.segments.last().cloned()).unwrap_or_default();
        for namespace in namespaces {
            self.bind(*namespace, alias.clone(), Meaning::Import(path.clone()), reach);
        }
    }
}

impl<'a> Visit<'a> for Collector<'a> {
    fn visit_item(&mut self, item: &'a Item) {
        self.item(item);
    }

    fn visit_block(&mut self, block: &'a Block) {
        let outer = self.place.scope;
        if block.stmts.iter().any(|statement| matches!(statement, Stmt::Item(_))) {
            let Scope { ref label, file, root, module, .. } = self.program.scopes[outer];
            let scope = Scope { label: label.clone(), file, root, module, parent: Some(outer), ..Scope::default() };
            self.place.scope = self.program.scopes.len();
            self.program.scopes.push(scope);
            self.program.blocks.insert(block, self.place.scope);
        }
        visit::visit_block(self, block);
        self.place.scope = outer;
    }
}

fn qualify(owner: &str, name: &str) -> String {
    if owner.is_empty() { name.to_owned() } else { format!("{owner}::{name}") }
}

fn path_attribute(attribute: &Attribute) -> Option<String> {
    match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) if attribute.path().is_ident("path") => Some(path.value()),
        _ => None,
    }
}

fn directory(file: &str) -> &str {
    file.rsplit_once('/').map_or("", |(directory, _)| directory)
}

fn nested_directory(file: &str) -> &str {
    file.strip_suffix("/mod.rs").or_else(|| file.strip_suffix(".rs")).unwrap_or(file)
}

fn join(directory: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in directory.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
