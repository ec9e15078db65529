//! `forge.toml` and `forge.lock`.

use std::{collections::BTreeMap, ops::Range, path::Path};

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{Binding, LOCK, Loaded, MANIFEST, has_entry, source};
use crate::{Finding, FindingKind, Level, check::position::Cursor, policy::Policy, spelling};

/// The newest version of both files. Every older one stays readable.
pub(super) const FORMAT: u32 = 1;

const STREAMS: [&str; 3] = ["stdin", "stdout", "stderr"];

type Checked<T> = Result<T, Box<Finding>>;

/// Fills in what the two files say. The lock may be absent.
pub(super) fn read(root: &Path, loaded: &mut Loaded) -> Checked<()> {
    read_manifest(Document { name: MANIFEST, text: &source::read_member(root, MANIFEST)? }, loaded)?;
    if has_entry(&root.join(LOCK)) {
        loaded.package.seed = read_lock(Document { name: LOCK, text: &source::read_member(root, LOCK)? })?;
    }
    Ok(())
}

fn read_manifest(document: Document, Loaded { package, policy, .. }: &mut Loaded) -> Checked<()> {
    let entries = document.parse()?;
    let top = document.top(&entries, &["format", "package", "policy", "resources"])?;
    let about = top.required("package")?.table()?;
    about.allow_only(&["name", "version", "description"])?;
    package.name = about.required("name")?.string()?.into();
    for value in ["version", "description"].into_iter().filter_map(|key| about.get(key)) {
        value.string()?;
    }
    if let Some(resources) = top.get("resources") {
        package.resources = read_resources(&resources.table()?)?;
    }
    if let Some(table) = top.get("policy") {
        *policy = read_policy(&table.table()?)?;
    }
    Ok(())
}

fn read_policy(table: &Table) -> Checked<Policy> {
    table.allow_only(&["min-level", "mutation-floor", "max-slag", "max-loose"])?;
    Ok(Policy {
        min_level: table.get("min-level").map(|value| value.level()).transpose()?,
        mutation_floor: table.get("mutation-floor").map(|value| value.share()).transpose()?,
        max_slag: table.get("max-slag").map(|value| value.number()).transpose()?,
        max_loose: table.get("max-loose").map(|value| value.number()).transpose()?,
    })
}

fn read_resources(resources: &Table) -> Checked<BTreeMap<String, Binding>> {
    let document = resources.document;
    let mut bindings = BTreeMap::new();
    for (key, value) in resources.entries {
        let name: &str = key.get_ref();
        if STREAMS.contains(&name) {
            return Err(document.fault(key.span(), format!("`{name}` is a stream, and cannot be bound")).into());
        }
        if name.starts_with(|first: char| first.is_ascii_digit()) || !is_word(name, &['_']) {
            return Err(document
                .fault(key.span(), format!("`{name}` is not a name that an effect row can hold"))
                .into());
        }
        let misshapen = || {
            let fault = document.fault(value.span(), format!("`{name}` must be bound to one path or one host"));
            fault.suggesting(format!("write `{name} = {{ path = \"..\" }}` or `{name} = {{ host = \"..\" }}`"))
        };
        let target = Value { document, key: name, value }.table().map_err(|_| misshapen())?;
        target.allow_only(&["path", "host"])?;
        let binding = match (target.get("path"), target.get("host")) {
            (Some(path), None) => Binding::Path(path.string()?.into()),
            (None, Some(host)) => Binding::Host(host.string()?.into()),
            _ => return Err(misshapen().into()),
        };
        bindings.insert(name.into(), binding);
    }
    Ok(bindings)
}

pub(super) fn is_word(text: &str, punctuation: &[char]) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(&c))
}

/// The seed. The versions are a record of what wrote the lock: no proof is ever shared between toolchains.
fn read_lock(document: Document) -> Checked<u32> {
    let entries = document.parse()?;
    let top = document.top(&entries, &["format", "toolchain", "solver", "seed"])?;
    top.required("toolchain")?.string()?;
    top.required("solver")?.string()?;
    top.required("seed")?.number()
}

#[derive(Clone, Copy)]
struct Document<'a> {
    name: &'a str,
    text: &'a str,
}

impl<'a> Document<'a> {
    fn fault(self, span: Range<usize>, message: String) -> Finding {
        Finding::new(FindingKind::Package, message).at(Cursor::new(self.name, self.text).locate(span))
    }

    fn parse(self) -> Checked<DeTable<'a>> {
        DeTable::parse(self.text).map(Spanned::into_inner).map_err(|error| {
            let span = error.span().unwrap_or_default();
            // An empty span stands just before what was not expected.
            let end = self.text.ceil_char_boundary(span.end.max(span.start + 1));
            let cause = match self.text.get(span.start..end).unwrap_or_default() {
                text if text.contains('\u{a0}') => "it has a no-break space in place of an ordinary one",
                text if text.contains(['“', '”', '‘', '’']) => "it has curly quotes in place of straight ones",
                _ => error.message(),
            };
            self.fault(span, format!("{} is not valid TOML: {cause}", self.name)).into()
        })
    }

    /// The version is read before the keys are, since a newer format may have keys that this one lacks.
    fn top(self, entries: &'a DeTable<'a>, keys: &[&str]) -> Checked<Table<'a>> {
        let top = Table { document: self, title: self.name.into(), span: 0..0, entries };
        let Some(format) = top.get("format") else {
            top.allow_only(keys)?;
            let fault = self.fault(0..0, format!("{} does not say which `format` it has", self.name));
            return Err(fault.suggesting(format!("start it with `format = {FORMAT}`")).into());
        };
        match format.number()? {
            1..=FORMAT => top.allow_only(keys).map(|()| top),
            0 => Err(format.fault("formats are numbered from 1".into()).into()),
            newer => {
                let known = format!("toolchain {} reads up to format {FORMAT}", crate::VERSION);
                let fault = format.fault(format!("{} has format {newer}, but {known}", self.name));
                Err(fault.suggesting("update the toolchain").into())
            }
        }
    }
}

struct Table<'a> {
    document: Document<'a>,
    title: String,
    span: Range<usize>,
    entries: &'a DeTable<'a>,
}

impl<'a> Table<'a> {
    fn get(&self, key: &'a str) -> Option<Value<'a>> {
        self.entries.get(key).map(|value| Value { document: self.document, key, value })
    }

    fn required(&self, key: &'a str) -> Checked<Value<'a>> {
        self.get(key)
            .ok_or_else(|| self.document.fault(self.span.clone(), format!("{} has no `{key}`", self.title)).into())
    }

    fn allow_only(&self, keys: &[&str]) -> Checked<()> {
        let unknown = self.entries.keys().filter(|key| !keys.contains(&key.get_ref().as_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else { return Ok(()) };
        let suggestion = match spelling::closest(key.get_ref(), keys.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("the keys here are `{}`", keys.join("`, `")),
        };
        let message = format!("`{}` is not a key of {}", key.get_ref(), self.title);
        Err(self.document.fault(key.span(), message).suggesting(suggestion).into())
    }
}

struct Value<'a> {
    document: Document<'a>,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    fn fault(&self, message: String) -> Finding {
        self.document.fault(self.value.span(), message)
    }

    fn must_be(&self, what: &str) -> Box<Finding> {
        self.fault(format!("`{}` must be {what}", self.key)).into()
    }

    fn table(&self) -> Checked<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.must_be("a table"))?;
        Ok(Table { document: self.document, title: format!("`{}`", self.key), span: self.value.span(), entries })
    }

    fn string(&self) -> Checked<&'a str> {
        self.value
            .get_ref()
            .as_str()
            .filter(|text| !text.is_empty())
            .ok_or_else(|| self.must_be("a string, and not empty"))
    }

    fn level(&self) -> Checked<Level> {
        let name = self.value.get_ref().as_str().unwrap_or_default();
        let level = Level::ALL.iter().find(|level| level.name().eq_ignore_ascii_case(name));
        level.copied().ok_or_else(|| self.must_be("one of \"L0\" to \"L4\""))
    }

    fn share(&self) -> Checked<f64> {
        let fraction = self.value.get_ref().as_float().and_then(|float| float.as_str().parse().ok());
        let share = fraction.or_else(|| self.number().ok().map(f64::from));
        share.filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| self.must_be("a number from 0 to 1"))
    }

    fn number(&self) -> Checked<u32> {
        let integer = self.value.get_ref().as_integer();
        let number = integer.and_then(|integer| u32::from_str_radix(integer.as_str(), integer.radix()).ok());
        number.ok_or_else(|| self.must_be(&format!("a whole number from 0 to {}", u32::MAX)))
    }
}
