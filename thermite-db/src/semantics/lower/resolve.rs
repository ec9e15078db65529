//! What a name that is not a local means: an item of the package, one of the prelude, or a variant.

use std::{rc::Rc, sync::Arc};

use rowan::TextRange;
use thermite_ladder::{
    Value,
    ir::{
        FieldStyle, Name, TypeDef,
        builtin::{PRELUDE_PREFIX, is_for_std, method_name},
        path::{package_of, qualified, relative_to, unqualified},
    },
};
use thermite_syntax::ast;

use super::{
    DefKind, ErrorKind, Lookup, Member, Signature,
    state::{Lowering, range_of},
    table::{Kind, Type},
};
use crate::base::hints::{self, Help};

/// Only the first errors of an item get a suggestion that takes a search of the whole package.
const MAX_SEARCHES: usize = 8;

/// The problem has been recorded, as an error or as a blocker.
pub(super) struct Reported;

pub(super) type Resolved<T> = Result<T, Reported>;

pub(super) fn prelude_name(name: &str) -> Name {
    smol_str::format_smolstr!("{PRELUDE_PREFIX}{name}")
}

impl DefKind {
    pub(super) fn noun(self) -> &'static str {
        match self {
            DefKind::Fn => "a fn",
            DefKind::SpecFn => "a spec fn",
            DefKind::Lemma => "a lemma",
            DefKind::Struct => "a struct",
            DefKind::Enum => "an enum",
            DefKind::Const => "a const",
        }
    }
}

/// `name` or `qualifier::name`. The first of them may start with a package, as a core name does.
pub(super) struct Path {
    pub(super) qualifier: Option<Name>,
    pub(super) name: Name,
    pub(super) range: TextRange,
}

/// A struct or a variant, as something to build or to match.
pub(super) struct Constructor {
    pub(super) name: Name,
    pub(super) ty: Type,
    pub(super) variant: u32,
    pub(super) style: FieldStyle,
    pub(super) fields: Vec<(Name, Type)>,
    /// Absent for `Option` and `Result`, whose arguments are fresh variables.
    pub(super) def: Option<Arc<TypeDef>>,
}

fn built_in_enum_of(variant: &str) -> Option<&'static str> {
    match variant {
        "None" | "Some" => Some("Option"),
        "Ok" | "Err" => Some("Result"),
        _ => None,
    }
}

impl Lowering<'_> {
    pub(super) fn path(&mut self, node: Option<ast::Path>) -> Resolved<Path> {
        let node = self.required(node).ok_or(Reported)?;
        let range = range_of(&node);
        let mut segments: Vec<Name> = node.segments().map(|segment| segment.text()).collect();
        if let [first, second, ..] = &segments[..]
            && let Some(package) = self.source.world.dependencies().get(first)
            && (segments.len() > 2
                || self.source.world.lookup(&qualified(self.package(), first)) != Lookup::Found(DefKind::Enum))
        {
            let item = qualified(package, second);
            segments.splice(..2, [item]);
        }
        let name = self.required(segments.pop()).ok_or(Reported)?;
        if segments.len() > 1 {
            let help = self
                .dependency_help(&segments[0])
                .unwrap_or("there are no modules: an item is `name` or `package::name`".into());
            self.error(ErrorKind::Name, range, format!("cannot find `{}::{name}`", segments.join("::"))).help(help);
            return Err(Reported);
        }
        Ok(Path { qualifier: segments.pop(), name, range })
    }

    /// For a word before `::` that may have been meant as a package.
    fn dependency_help(&self, word: &str) -> Option<Help> {
        let is_likely = !word.contains(':') && word.starts_with(|first: char| first.is_ascii_lowercase());
        let add = || {
            format!("if `{word}` is a package, put `{word} = {{ path = \"..\" }}` under `[dependencies]` in forge.toml")
        };
        is_likely
            .then(|| hints::did_you_mean(word, self.source.world.dependencies().keys()).unwrap_or_else(|| add().into()))
    }

    /// For a bare name that a dependency has.
    pub(super) fn qualifier_help(&self, name: &str) -> Option<String> {
        let world = self.source.world;
        let has_it = |package| {
            Some(qualified(package, name))
                .is_some_and(|it| world.lookup(&it) != Lookup::Missing && world.is_public(&it))
        };
        let (key, _) = world.dependencies().iter().find(|(_, package)| has_it(package))?;
        Some(format!("write `{key}::{name}`: another package's items are always qualified"))
    }

    /// The package's own item wins over the prelude's. Gives its core name.
    pub(super) fn item(&mut self, name: &Name, range: TextRange) -> Resolved<Option<(Name, DefKind)>> {
        let is_bare = package_of(name).is_empty();
        let core = if is_bare { qualified(self.package(), name) } else { name.clone() };
        match self.source.world.lookup(&core) {
            Lookup::Found(kind) => {
                self.require_visible(&core, range);
                Ok(Some((core, kind)))
            }
            Lookup::Duplicate => {
                self.block_on(&core, range);
                Err(Reported)
            }
            Lookup::Missing if !is_bare || self.is_hidden_in_the_prelude(name) => Ok(None),
            Lookup::Missing => {
                let name = prelude_name(name);
                Ok(if let Lookup::Found(kind) = self.source.world.lookup(&name) { Some((name, kind)) } else { None })
            }
        }
    }

    fn is_hidden_in_the_prelude(&self, name: &str) -> bool {
        // Every package depends on `std`, but for `std`.
        method_name(name).is_some() || (is_for_std(name) && self.source.world.dependencies().contains_key("std"))
    }

    /// The struct or enum of this name.
    pub(super) fn type_item(&mut self, name: &Name, range: TextRange) -> Resolved<Option<(Name, DefKind)>> {
        Ok(self.item(name, range)?.filter(|(_, kind)| matches!(kind, DefKind::Struct | DefKind::Enum)))
    }

    fn usable<T>(&mut self, found: Option<T>, name: &Name, range: TextRange) -> Resolved<T> {
        found.ok_or_else(|| {
            self.block_on(name, range);
            Reported
        })
    }

    pub(super) fn type_def(&mut self, name: &Name, range: TextRange) -> Resolved<Arc<TypeDef>> {
        let world = self.source.world;
        let found = self.type_defs.entry(name.clone()).or_insert_with(|| world.type_def(name)).clone();
        self.usable(found, name, range)
    }

    pub(super) fn signature_of(&mut self, name: &Name, range: TextRange) -> Resolved<Arc<Signature>> {
        self.usable(self.source.world.signature(name), name, range)
    }

    pub(super) fn value_of(&mut self, name: &Name, range: TextRange) -> Resolved<(Type, Value)> {
        let (ty, value) = self.usable(self.source.world.constant(name), name, range)?;
        Ok((self.types.import(&ty), value))
    }

    /// The items that a program can name, that pass `wanted` and that resemble `near`, for suggestions.
    pub(super) fn item_names(&self, wanted: impl Fn(DefKind) -> bool, near: &str) -> Vec<Name> {
        if self.errors.len() >= MAX_SEARCHES {
            return Vec::new();
        }
        let world = self.source.world;
        let names = world.all_names().into_iter().filter_map(|core| {
            let (name, is_hidden) = match core.strip_prefix(PRELUDE_PREFIX) {
                Some(name) => (name, self.is_hidden_in_the_prelude(name)),
                None => {
                    (relative_to(self.package(), &core), package_of(&core) != self.package() && !world.is_public(&core))
                }
            };
            let is_near = !is_hidden && hints::has_similar_letters(near, name);
            (is_near && matches!(world.lookup(&core), Lookup::Found(kind) if wanted(kind))).then(|| name.into())
        });
        names.collect()
    }

    /// The variant that `path` names, if it names one. `wanted` chooses among the enums that share a bare name.
    pub(super) fn variant(&mut self, path: &Path, wanted: Option<Type>) -> Resolved<Option<Constructor>> {
        if let Some(qualifier) = &path.qualifier {
            return self.qualified_variant(qualifier, path);
        }
        let built_in = built_in_enum_of(&path.name);
        let wanted = wanted.map(|ty| self.types.peeled_kind(ty));
        if let Some(Kind::Enum(name, _)) = &wanted
            && let Some(found) = self.variant_of(name, path)?
        {
            return Ok(Some(found));
        }
        if let Some(owner) = built_in {
            let is_wanted = matches!(wanted, Some(Kind::Option(_) | Kind::Result(..)));
            if is_wanted || self.type_item(&owner.into(), path.range)?.is_none() {
                return Ok(self.built_in_variant(&path.name));
            }
        }
        let owners = self.source.world.enums_with_variant(&path.name);
        match owners.as_slice() {
            [] => Ok(self.built_in_variant(&path.name)),
            [owner] => {
                self.require_visible(owner, path.range);
                self.variant_of(owner, path)
            }
            _ if wanted == Some(Kind::Error) => Err(Reported),
            [first, second, ..] => {
                let (name, first, second) = (&path.name, unqualified(first), unqualified(second));
                self.error(ErrorKind::Name, path.range, format!("`{name}` is a variant of more than one enum"))
                    .help(format!("write `{first}::{name}` or `{second}::{name}`"));
                Err(Reported)
            }
        }
    }

    fn qualified_variant(&mut self, owner: &Name, path: &Path) -> Resolved<Option<Constructor>> {
        match self.type_item(owner, path.range)? {
            Some((owner, DefKind::Enum)) => self.variant_of(&owner, path),
            None if built_in_enum_of(&path.name) == Some(owner) => Ok(self.built_in_variant(&path.name)),
            _ => Ok(None),
        }
    }

    fn variant_of(&mut self, owner: &Name, path: &Path) -> Resolved<Option<Constructor>> {
        let def = self.type_def(owner, path.range)?;
        let position = def.variants.iter().position(|variant| variant.name == path.name);
        self.source_map.members.extend(position.map(|_| (path.range.end(), Member::Variant(owner.clone()))));
        Ok(position.map(|position| self.constructor(Kind::Enum, def, position)))
    }

    fn constructor(&mut self, kind: fn(Name, Rc<[Type]>) -> Kind, def: Arc<TypeDef>, position: usize) -> Constructor {
        let at = self.unknown_arguments(def.params.len());
        let variant = &def.variants[position];
        let fields =
            variant.fields.iter().map(|field| (field.name.clone(), self.types.import_at(&field.ty, &at))).collect();
        let (name, style) = (variant.name.clone(), variant.style);
        Constructor {
            name,
            ty: self.types.add(kind(def.name.clone(), at)),
            variant: position as u32,
            style,
            fields,
            def: Some(def),
        }
    }

    fn built_in_variant(&mut self, name: &Name) -> Option<Constructor> {
        let (a, b) = (self.unknown(), self.unknown());
        let (kind, variant, payload) = match name.as_str() {
            "None" => (Kind::Option(a), 0, None),
            "Some" => (Kind::Option(a), 1, Some(a)),
            "Ok" => (Kind::Result(a, b), 0, Some(a)),
            "Err" => (Kind::Result(a, b), 1, Some(b)),
            _ => return None,
        };
        let style = if payload.is_some() { FieldStyle::Positional } else { FieldStyle::Unit };
        let fields = payload.map(|ty| ("0".into(), ty)).into_iter().collect();
        Some(Constructor { name: name.clone(), ty: self.types.add(kind), variant, style, fields, def: None })
    }

    pub(super) fn require_variant(&mut self, path: &Path, wanted: Option<Type>) -> Resolved<Constructor> {
        self.variant(path, wanted)?.ok_or_else(|| self.report_missing(path, "variant", wanted, Vec::new()))
    }

    /// The struct or variant before `{`, in an expression or a pattern.
    pub(super) fn record_constructor(&mut self, path: &Path, wanted: Option<Type>) -> Resolved<Constructor> {
        if path.qualifier.is_none()
            && let Some((name, DefKind::Struct)) = self.type_item(&path.name, path.range)?
            && (!name.starts_with(PRELUDE_PREFIX) || self.source.world.enums_with_variant(&path.name).is_empty())
        {
            if let Some(Kind::Enum(owner, _)) = wanted.map(|ty| self.types.peeled_kind(ty))
                && let Some(variant) = self.variant_of(&owner, path)?.filter(|found| found.style == FieldStyle::Named)
            {
                return Ok(variant);
            }
            let def = self.type_def(&name, path.range)?;
            return Ok(self.constructor(Kind::Struct, def, 0));
        }
        self.variant(path, wanted)?.ok_or_else(|| {
            let structs = self.item_names(|kind| kind == DefKind::Struct, &path.name);
            self.report_missing(path, "struct or variant", wanted, structs)
        })
    }

    fn variant_names(&mut self, kind: &Kind, range: TextRange) -> Vec<Name> {
        match kind {
            Kind::Enum(name, _) => {
                let def = self.type_def(name, range).ok();
                def.iter().flat_map(|def| &def.variants).map(|variant| variant.name.clone()).collect()
            }
            Kind::Option(_) => vec!["None".into(), "Some".into()],
            Kind::Result(..) => vec!["Ok".into(), "Err".into()],
            _ => Vec::new(),
        }
    }

    /// Reports a path that names no `noun`. It may have meant one of `others`, or a variant of `wanted`.
    pub(super) fn report_missing(
        &mut self,
        path: &Path,
        noun: &str,
        wanted: Option<Type>,
        mut others: Vec<Name>,
    ) -> Reported {
        let Path { qualifier, name, range } = path;
        if let Some(qualifier) = qualifier {
            return self.report_missing_member(qualifier, name, *range);
        }
        let wanted = wanted.map_or(Kind::Unknown, |ty| self.types.peeled_kind(ty));
        let variants = self.variant_names(&wanted, *range);
        others.extend_from_slice(&variants);
        let help = match noun {
            "variant" => hints::choices(name, "variants", &variants),
            "fn" => hints::for_function(name).map(Help::from).or_else(|| hints::did_you_mean(name, others)),
            _ => hints::did_you_mean(name, others),
        };
        let message = match self.item(name, *range) {
            Ok(Some((_, kind))) => format!("`{name}` is {}, not a {noun}", kind.noun()),
            Ok(None) => format!("cannot find the {noun} `{name}`"),
            Err(reported) => return reported,
        };
        let help = self.qualifier_help(name).map(Help::from).or(help);
        self.error(ErrorKind::Name, *range, message).maybe_help(help);
        Reported
    }

    pub(super) fn report_missing_member(&mut self, owner: &Name, name: &Name, range: TextRange) -> Reported {
        let (message, help) = match self.type_item(owner, range) {
            Ok(Some((core, DefKind::Enum))) => {
                let variants = self.variant_names(&Kind::Enum(core, Rc::new([])), range);
                (format!("`{owner}` has no variant `{name}`"), hints::choices(name, "variants", &variants))
            }
            Ok(Some(_)) => {
                let help = format!("a struct has no items of its own: write a plain fn, or `{owner} {{ .. }}`");
                (format!("cannot find `{owner}::{name}`"), Some(help.into()))
            }
            Ok(None) => {
                let enums = self.item_names(|kind| kind == DefKind::Enum, owner);
                let known = hints::for_type(owner).or_else(|| hints::for_function(name)).map(Help::from);
                (
                    format!("cannot find `{owner}::{name}`"),
                    known.or_else(|| hints::did_you_mean(owner, enums)).or_else(|| self.dependency_help(owner)),
                )
            }
            Err(reported) => return reported,
        };
        self.error(ErrorKind::Name, range, message).maybe_help(help);
        Reported
    }
}
