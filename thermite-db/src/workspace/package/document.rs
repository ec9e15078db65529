//! TOML, read so that each fault has its place.

use std::ops::Range;

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::base::{
    position::Cursor,
    report::{Finding, FindingKind, Level},
    spelling,
};

pub(super) type Checked<T> = Result<T, Box<Finding>>;

#[derive(Clone, Copy)]
pub(super) struct Document<'a> {
    pub(super) name: &'a str,
    pub(super) text: &'a str,
}

impl<'a> Document<'a> {
    pub(super) fn fault(self, span: Range<usize>, message: String) -> Finding {
        Finding::new(FindingKind::Package, message).at(Cursor::new(self.name, self.text).locate(span))
    }

    pub(super) fn parse(self) -> Checked<DeTable<'a>> {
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
    pub(super) fn top(self, entries: &'a DeTable<'a>, newest: u32, keys: &[&str]) -> Checked<Table<'a>> {
        let top = Table { document: self, title: self.name.into(), span: 0..0, entries };
        let Some(format) = top.get("format") else {
            top.allow_only(keys)?;
            let fault = self.fault(0..0, format!("{} does not say which `format` it has", self.name));
            return Err(fault.suggesting(format!("start it with `format = {newest}`")).into());
        };
        match format.number()? {
            0 => Err(format.fault("formats are numbered from 1".into()).into()),
            known if known <= newest => top.allow_only(keys).map(|()| top),
            newer => {
                let known = format!("toolchain {} reads up to format {newest}", crate::VERSION);
                let fault = format.fault(format!("{} has format {newer}, but {known}", self.name));
                Err(fault.suggesting("update the toolchain").into())
            }
        }
    }
}

pub(super) struct Table<'a> {
    pub(super) document: Document<'a>,
    title: String,
    span: Range<usize>,
    pub(super) entries: &'a DeTable<'a>,
}

impl<'a> Table<'a> {
    pub(super) fn get(&self, key: &'a str) -> Option<Value<'a>> {
        self.entries.get(key).map(|value| Value { document: self.document, key, value })
    }

    pub(super) fn values(&self) -> impl Iterator<Item = Value<'a>> {
        self.entries.iter().map(|(key, value)| Value { document: self.document, key: key.get_ref(), value })
    }

    pub(super) fn required(&self, key: &'a str) -> Checked<Value<'a>> {
        self.get(key)
            .ok_or_else(|| self.document.fault(self.span.clone(), format!("{} has no `{key}`", self.title)).into())
    }

    pub(super) fn allow_only(&self, keys: &[&str]) -> Checked<()> {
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

pub(super) struct Value<'a> {
    pub(super) document: Document<'a>,
    pub(super) key: &'a str,
    pub(super) value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub(super) fn fault(&self, message: String) -> Finding {
        self.document.fault(self.value.span(), message)
    }

    pub(super) fn location(&self) -> crate::base::report::Location {
        Cursor::new(self.document.name, self.document.text).locate(self.value.span())
    }

    pub(super) fn elements(&self) -> Checked<Vec<Value<'a>>> {
        let all = self.value.get_ref().as_array().ok_or_else(|| self.must_be("a list"))?;
        Ok(all.iter().map(|value| Value { value, ..*self }).collect())
    }

    pub(super) fn must_be(&self, what: &str) -> Box<Finding> {
        self.fault(format!("`{}` must be {what}", self.key)).into()
    }

    pub(super) fn table(&self) -> Checked<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.must_be("a table"))?;
        Ok(Table { document: self.document, title: format!("`{}`", self.key), span: self.value.span(), entries })
    }

    pub(super) fn string(&self) -> Checked<&'a str> {
        self.value
            .get_ref()
            .as_str()
            .filter(|text| !text.is_empty())
            .ok_or_else(|| self.must_be("a string, and not empty"))
    }

    pub(super) fn flag(&self) -> Checked<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.must_be("true or false"))
    }

    pub(super) fn strings(&self) -> Checked<Vec<String>> {
        let strings = self
            .value
            .get_ref()
            .as_array()
            .and_then(|all| all.iter().map(|it| it.get_ref().as_str().map(String::from)).collect());
        strings.ok_or_else(|| self.must_be("a list of strings"))
    }

    pub(super) fn level(&self) -> Checked<Level> {
        let name = self.value.get_ref().as_str().unwrap_or_default();
        let level = Level::ALL.iter().find(|level| level.name().eq_ignore_ascii_case(name));
        level.copied().ok_or_else(|| self.must_be("one of \"L0\" to \"L4\""))
    }

    pub(super) fn share(&self) -> Checked<f64> {
        let fraction = self.value.get_ref().as_float().and_then(|float| float.as_str().parse().ok());
        let share = fraction.or_else(|| self.number().ok().map(f64::from));
        share.filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| self.must_be("a number from 0 to 1"))
    }

    pub(super) fn number(&self) -> Checked<u32> {
        let integer = self.value.get_ref().as_integer();
        let number = integer.and_then(|integer| u32::from_str_radix(integer.as_str(), integer.radix()).ok());
        number.ok_or_else(|| self.must_be(&format!("a whole number from 0 to {}", u32::MAX)))
    }
}
