//! Attributes: which item each may stand on, and what its arguments say.

use rowan::TextRange;
use thermite_ladder::ir::{Effects, Law, Name, Seal, Ty, path::qualified};
use thermite_syntax::{ItemKind, ast};

use super::{
    DefKind, ErrorKind, Lookup, Signature, Trust,
    state::{Lowering, range_of},
};
use crate::base::hints;

pub(crate) const FOR_FNS: [&str; 4] = ["slag", "boundary", "loose", "law"];
pub(crate) const FOR_STRUCTS: [&str; 2] = ["sealed", "opaque"];

#[derive(Default)]
pub(super) struct Attributes {
    /// From `slag` or `boundary`.
    pub(super) trust: Option<Trust>,
    pub(super) loose: Option<String>,
    pub(super) laws: Vec<(Law, TextRange)>,
    pub(super) sealed: Option<Seal>,
    pub(super) opaque: bool,
}

/// The text of `#[name("text")]`.
fn lone_string(attr: &ast::Attr) -> Option<String> {
    let arguments: Vec<_> = attr.args().collect();
    let [argument] = arguments.as_slice() else { return None };
    argument.string().filter(|_| argument.key().is_none())
}

/// The path is printed into Rust code, so it must be nothing more.
fn is_rust_path(path: &str) -> bool {
    path.split("::").all(|segment| {
        segment.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && segment.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && segment != "_"
    })
}

/// What a fn lacks for a law to make sense of it.
fn unmet_need(law: Law, signature: &Signature, mut is_ordered: impl FnMut(&Ty) -> bool) -> Option<&'static str> {
    let Signature { params, returns, effects } = signature;
    let is_closed = params.iter().all(|param| param.ty == *returns);
    let (is_met, need) = match law {
        _ if *effects != Effects::Row(Vec::new()) => (false, "`fx pure`"),
        _ if params.iter().any(|param| param.mutable) => (false, "a fn with no `&mut` parameter"),
        Law::Commutative => (matches!(params.as_slice(), [a, b] if a.ty == b.ty), "two parameters of one type"),
        Law::Associative => (params.len() == 2 && is_closed, "two parameters of the result's type"),
        Law::Idempotent => (matches!(params.len(), 1 | 2) && is_closed, "one or two parameters of the result's type"),
        Law::Monotonic => (
            !params.is_empty() && is_ordered(returns) && params.iter().all(|param| is_ordered(&param.ty)),
            "parameters and a result that `<=` applies to",
        ),
    };
    (!is_met).then_some(need)
}

impl Lowering<'_> {
    pub(super) fn attributes(&mut self, item: &ast::Item) -> Attributes {
        let mut attributes = Attributes::default();
        let mut seen: Vec<Name> = Vec::new();
        for attr in item.attrs() {
            let (name, range) = (attr.name().unwrap_or_default(), range_of(&attr));
            if !self.require_applicable(&name, item.kind(), range) {
                continue;
            }
            if name != "law" && seen.contains(&name) {
                self.error(ErrorKind::Attribute, range, format!("`#[{name}]` is given twice"));
                continue;
            }
            self.attribute(&name, &attr, &mut attributes);
            seen.push(name);
        }
        attributes
    }

    fn require_applicable(&mut self, name: &str, item: ItemKind, range: TextRange) -> bool {
        let (wanted, noun) = if FOR_FNS.contains(&name) {
            (ItemKind::Fn, "a fn")
        } else if FOR_STRUCTS.contains(&name) {
            (ItemKind::Struct, "a struct")
        } else {
            let help = match name {
                "derive" => Some("every type has `==` and `clone()` already".into()),
                _ => hints::choices(name, "attributes", &[FOR_FNS.as_slice(), &FOR_STRUCTS].concat()),
            };
            self.error(ErrorKind::Attribute, range, format!("there is no attribute `{name}`")).maybe_help(help);
            return false;
        };
        let is_applicable = item == wanted || (name, item) == ("opaque", ItemKind::SpecFn);
        let noun = if name == "opaque" { "a struct or a spec fn" } else { noun };
        if !is_applicable {
            self.error(ErrorKind::Attribute, range, format!("`#[{name}]` stands only on {noun}"));
        }
        is_applicable
    }

    fn attribute(&mut self, name: &str, attr: &ast::Attr, attributes: &mut Attributes) {
        let range = range_of(attr);
        match name {
            "slag" | "boundary" if attributes.trust.is_some() => {
                self.error(ErrorKind::Attribute, range, "a fn cannot be both `slag` and `boundary`")
                    .help("`slag` has a body that is not proved; `boundary` has its body in Rust");
            }
            "slag" => {
                let [reason, owner, review] = self.justification(name, attr, ["reason", "owner", "review"]);
                attributes.trust = Some(Trust::Slag { reason, owner, review });
            }
            "boundary" => attributes.trust = Some(Trust::Boundary { path: self.rust_path(attr) }),
            "loose" => attributes.loose = self.justification(name, attr, ["reason"]).into_iter().next(),
            "law" => self.laws(attr, &mut attributes.laws),
            "sealed" => attributes.sealed = Some(Seal { builder: self.builder(attr) }),
            _ => {
                attributes.opaque = true;
                if attr.args().next().is_some() {
                    self.error(ErrorKind::Attribute, range, "`#[opaque]` takes no arguments");
                }
            }
        }
    }

    /// The texts of `key = ".."` arguments, each of which must be given once and say something.
    fn justification<const N: usize>(&mut self, name: &str, attr: &ast::Attr, keys: [&str; N]) -> [String; N] {
        let form = format!("write `#[{name}({})]`", keys.map(|key| format!("{key} = \"..\"")).join(", "));
        let mut texts: [Option<String>; N] = [const { None }; N];
        for argument in attr.args() {
            let key = argument.key().map(|key| key.text()).unwrap_or_default();
            let text = argument.string().unwrap_or_default();
            let problem = match keys.iter().position(|known| *known == key) {
                None => format!("`#[{name}]` takes no such argument"),
                Some(at) if texts[at].replace(text.clone()).is_some() => format!("`{key}` is given twice"),
                Some(_) if text.trim().is_empty() => format!("`{key}` is blank"),
                Some(_) => continue,
            };
            self.error(ErrorKind::Attribute, range_of(&argument), problem).help(&form);
        }
        for (key, _) in keys.iter().zip(&texts).filter(|(_, text)| text.is_none()) {
            self.error(ErrorKind::Attribute, range_of(attr), format!("`#[{name}]` lacks its `{key}`")).help(&form);
        }
        texts.map(Option::unwrap_or_default)
    }

    fn rust_path(&mut self, attr: &ast::Attr) -> String {
        lone_string(attr).filter(|path| is_rust_path(path)).unwrap_or_else(|| {
            self.error(ErrorKind::Attribute, range_of(attr), "`#[boundary]` takes the path of a Rust function")
                .help("write `#[boundary(\"crate_name::function\")]`");
            String::new()
        })
    }

    fn builder(&mut self, attr: &ast::Attr) -> Option<Name> {
        attr.args().next()?;
        let builder = lone_string(attr).filter(|name| !name.contains(':')).map(|name| qualified(self.package(), &name));
        let found = builder.as_ref().map(|builder| self.source.world.lookup(builder));
        if !matches!(found, Some(Lookup::Found(DefKind::Fn) | Lookup::Duplicate)) {
            let near = builder
                .as_ref()
                .and_then(|it| hints::did_you_mean(it, self.item_names(|kind| kind == DefKind::Fn, it)));
            self.error(ErrorKind::Attribute, range_of(attr), "the argument of `#[sealed]` must name a fn").help(
                near.unwrap_or("write `#[sealed(\"f\")]`, where `f` is the one fn that builds the struct".into()),
            );
        }
        builder
    }

    fn laws(&mut self, attr: &ast::Attr, laws: &mut Vec<(Law, TextRange)>) {
        let names = Law::ALL.map(Law::name);
        if attr.args().next().is_none() {
            self.error(ErrorKind::Attribute, range_of(attr), "`#[law]` names no law")
                .maybe_help(hints::choices("", "laws", &names));
        }
        for argument in attr.args() {
            let (name, range) = (argument.key().map(|key| key.text()).unwrap_or_default(), range_of(&argument));
            match Law::ALL.into_iter().find(|law| law.name() == name && argument.value().is_none()) {
                Some(law) if laws.iter().any(|(known, _)| *known == law) => {}
                Some(law) => laws.push((law, range)),
                None => {
                    self.error(ErrorKind::Attribute, range, "there is no such law")
                        .maybe_help(hints::choices(&name, "laws", &names));
                }
            }
        }
    }

    pub(super) fn require_law_applies(&mut self, law: Law, signature: &Signature, range: TextRange) {
        if let Some(need) = unmet_need(law, signature, |ty| self.unordered_part(ty, range).is_none()) {
            self.error(ErrorKind::Attribute, range, format!("the law `{}` needs {need}", law.name()));
        }
    }
}
