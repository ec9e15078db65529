//! Whether the effects found in the package's own Rust keep to each boundary fn's row.

use thermite_ladder::ir::path::package_of;
use thermite_ladder::{
    ir::grants::{Grants, Resources},
    ir::{Effect, Effects, Resource},
};
use thermite_syntax::{AstNode, ast};

use super::remark::Remark;
use crate::{
    base::{
        position::Cursor,
        report::{FindingKind, Note},
    },
    queries::{
        db::{Db, Def, Inputs},
        items::parse_of,
        packages, parts,
    },
    semantics::{checks::effects::path_covers, lower::Trust},
    workspace::{
        foreign::inference::{self, Detected, Inferred, Need, Site},
        package::Binding,
    },
};

const MAX_UNRESOLVED_SHOWN: usize = 5;

pub(crate) fn resources(db: &dyn Db) -> Resources {
    let mut resources = Resources::default();
    for (name, binding) in Inputs::get(db).about(db).package.resources.clone() {
        match binding {
            Binding::Path(path) => resources.paths.insert(name, path),
            Binding::Host(host) => resources.hosts.insert(name, host),
        };
    }
    resources
}

#[salsa::tracked(returns(as_ref))]
fn inferred<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Inferred> {
    let Trust::Boundary { path } = &parts::implementation(db, def)?.value.trust else { return None };
    inference::infer(&packages::rust(db, package_of(def.name(db))).sources, &[path]).pop()
}

/// The calls of a boundary fn's Rust whose effects are not known; `None` if its Rust was not read at all.
pub(crate) fn unresolved<'db>(db: &'db dyn Db, def: Def<'db>) -> Option<Vec<String>> {
    let Inferred::Found { unresolved, .. } = inferred(db, def)? else { return None };
    Some(unresolved.iter().map(|call| call.what.clone()).collect())
}

/// An error for each effect outside the row, and one piece of advice for the calls that were not resolved.
pub(crate) fn remarks<'db>(db: &'db dyn Db, def: Def<'db>) -> Vec<Remark> {
    let Some(Inferred::Found { detected, unresolved, .. }) = inferred(db, def) else { return Vec::new() };
    let (Some(signature), Some(ast::Item::Fn(item))) =
        (parts::signature(db, def), parse_of(db, def).and_then(|it| it.item()))
    else {
        return Vec::new();
    };
    let (name, sources) = (def.name(db), &packages::rust(db, package_of(def.name(db))).sources);
    let range = item.fx().map(|fx| fx.syntax().text_range()).unwrap_or_default();
    let note = |site: &Site, message: String| Note {
        message,
        location: Cursor::new(&site.file, &sources.files[&site.file]).locate(site.range.clone()),
    };
    let breach = |Detected { need, what, site, through }: &Detected| {
        let message = format!(
            "the Rust of `{name}` uses `{what}`, which needs {}, and its `fx` does not cover that",
            describe(need)
        );
        let elsewhere = vec![note(site, format!("in `{}`", through.join("`, which calls `")))];
        Remark {
            elsewhere,
            ..Remark::new(FindingKind::Effect, range, message)
                .suggesting("add the effect to the row, or take it out of the Rust")
        }
    };
    let resources = resources(db);
    let mut remarks: Vec<Remark> =
        detected.iter().filter(|it| !covers(&signature.effects, &resources, &it.need)).map(breach).collect();
    if !unresolved.is_empty() {
        let shown = &unresolved[..unresolved.len().min(MAX_UNRESOLVED_SHOWN)];
        let listed = shown.iter().map(|call| format!("`{}`", call.what)).collect::<Vec<_>>().join(", ");
        let more = if unresolved.len() > shown.len() {
            format!(" and {} more", unresolved.len() - shown.len())
        } else {
            String::new()
        };
        let message = format!("the effects of {listed}{more}, in the Rust of `{name}`, are not known");
        let remark = Remark::new(FindingKind::UnresolvedCall, range, message)
            .suggesting("this proves nothing either way: only a binary's sandbox holds them to the row");
        remarks.push(Remark {
            elsewhere: shown.iter().map(|call| note(&call.site, "not resolved".into())).collect(),
            ..remark
        });
    }
    remarks
}

/// What depends on the folder that the program runs in, or on a name that is not bound, is left to the sandbox.
fn covers(effects: &Effects, resources: &Resources, need: &Need) -> bool {
    let Effects::Row(row) = effects else { return true };
    let grants = Grants::of(effects, resources);
    let is_open = |resource: &Resource| {
        matches!(resource, Resource::Named(name) if !["stdin", "stdout", "stderr"].contains(&name.as_str())
        && !resources.paths.contains_key(name.as_str()) && !resources.hosts.contains_key(name.as_str()))
    };
    let on_path = |root: &String, path: &str| root.starts_with('/') != path.starts_with('/') || path_covers(root, path);
    let host_of = |address: &str| address.rsplit_once(':').map_or(address, |(host, _)| host).to_ascii_lowercase();
    match need {
        Need::Read(path) => {
            grants.read.iter().any(|root| path.as_ref().is_none_or(|path| on_path(root, path)))
                || row.iter().any(|effect| matches!(effect, Effect::Read(it) if is_open(it)))
        }
        Need::Write(path) => {
            grants.write.iter().any(|root| path.as_ref().is_none_or(|path| on_path(root, path)))
                || row.iter().any(|effect| matches!(effect, Effect::Write(it) if is_open(it)))
        }
        Need::Net(address) => {
            grants.hosts.iter().any(|host| {
                address.as_ref().is_none_or(|it| it.contains('[') || [&*host_of(it), "*"].contains(&&*host_of(host)))
            }) || row.iter().any(|effect| matches!(effect, Effect::Net(it) if is_open(it)))
        }
        Need::Stdin => grants.stdin,
        Need::Stdout => grants.stdout,
        Need::Stderr => grants.stderr,
        Need::Alloc => effects.has(&Effect::Alloc),
        Need::Time => grants.time,
        Need::Rand => grants.rand,
        Need::Panic => grants.exit,
        Need::Process => false,
    }
}

fn describe(need: &Need) -> String {
    let on = |verb: &str, resource: &Option<String>| match resource {
        Some(resource) => format!("`{verb}({resource:?})`"),
        None => format!("a `{verb}`"),
    };
    match need {
        Need::Read(path) => on("read", path),
        Need::Write(path) => on("write", path),
        Need::Net(host) => on("net", host),
        Need::Stdin => "`read(stdin)`".into(),
        Need::Stdout => "`write(stdout)`".into(),
        Need::Stderr => "`write(stderr)`".into(),
        Need::Alloc => "`alloc`".into(),
        Need::Time => "`time`".into(),
        Need::Rand => "`rand`".into(),
        Need::Panic => "`panic`".into(),
        Need::Process => "to run another program".into(),
    }
}
