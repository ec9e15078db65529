//! What a target checks while it runs, and each gap in that which this package has.

use thermite_ladder::{
    ir::grants::{Grants, RESOLVER_PATHS},
    ir::{Effect, Effects, Name, Resource},
};

use super::{AuditedItem, Enforcement, Gap, Trusted, TrustedKind};
use crate::{
    build::compile::Target,
    findings::foreign_effects,
    queries::{
        db::{Db, Def, Inputs},
        parts,
    },
};

struct Row<'a> {
    item: &'a str,
    effects: &'a Effects,
    grants: Grants,
    trust: Option<TrustedKind>,
    /// Whether it has a name that `forge.toml` does not bind for that verb.
    is_unbound: bool,
}

impl Row<'_> {
    fn is_foreign(&self) -> bool {
        self.trust == Some(TrustedKind::Boundary)
    }
}

type Rule = (&'static str, fn(&Row) -> bool, &'static str);

const EVERYWHERE: [Rule; 5] = [
    (
        "termination",
        |row| row.trust.is_some() && !row.effects.has(&Effect::Diverge),
        "A fn that is not proved may never return, whatever its row says.",
    ),
    (
        "allocation",
        |row| row.is_foreign() && !row.effects.has(&Effect::Alloc),
        "Foreign code can allocate without `alloc`.",
    ),
    (
        "panic",
        |row| row.trust.is_some() && !row.effects.has(&Effect::Panic),
        "A fn that is not proved can stop the program without `panic`: by a failed check, or by a panic in its Rust.",
    ),
    (
        "shared_memory",
        |row| row.is_foreign(),
        "Foreign code shares the program's memory and its open files. It can keep state between calls, and unsafe code can \
         undo any guarantee here. Build scripts and macros of dependencies run unconfined.",
    ),
    (
        "unbound_name",
        |row| row.is_unbound,
        "A name in the row is not bound in forge.toml, so it grants no path and no host.",
    ),
];

const IN_A_BINARY: [Rule; 5] = [
    ("unconfined", |row| row.grants.everything, "Under `fx *` an entry has no sandbox."),
    (
        "host_names",
        |row| row.is_foreign() && row.grants.names_a_remote_host(),
        "Foreign code whose row has a host's name can look up any name, reach port 53 of any address to do so, and reach \
         other hosts at that host's addresses.",
    ),
    (
        "clock",
        |row| row.is_foreign() && !row.grants.time,
        "Foreign code can read the clock without `time`, since that takes no system call.",
    ),
    (
        "randomness",
        |row| row.is_foreign() && !row.grants.rand,
        "Foreign code can find randomness without `rand`: in hash seeds, in addresses and in the processor.",
    ),
    (
        "file_metadata",
        |row| row.is_foreign() && (row.grants.has_paths() || row.grants.resolves_names()),
        "Foreign code that may open a file can see the existence, size and times of any.",
    ),
];

pub(super) fn of(db: &dyn Db, items: &[AuditedItem], trusted: &[Trusted], target: &Target) -> Enforcement {
    let rows = rows(db, items, trusted);
    let gap = |(what, applies, explanation): (&str, fn(&Row) -> bool, &str)| {
        let items: Vec<String> = rows.iter().filter(|row| applies(row)).map(|row| row.item.into()).collect();
        (!items.is_empty()).then(|| Gap { what: what.into(), explanation: explanation.into(), items })
    };
    let general =
        |what: &str, explanation: &str| Gap { what: what.into(), explanation: explanation.into(), items: Vec::new() };
    let mut enforced = vec![
        "`req` and struct invariants are checked wherever code that is not proved calls in.".to_owned(),
        "A fn that is not proved has its arithmetic, its `ens` and the struct invariants of its outcome checked."
            .to_owned(),
    ];
    let mut gaps: Vec<Gap> = EVERYWHERE.into_iter().filter_map(gap).collect();
    if *target != Target::Kernel {
        enforced.push("The built-ins refuse a path or a host outside the calling fn's own row.".into());
    }
    if matches!(target, Target::Binary { .. }) && cfg!(not(target_os = "linux")) {
        let explanation = "This system has no sandbox, so nothing holds foreign code to its row. A binary that has any refuses to \
            run, unless `require-sandbox` is false.";
        gaps.push(general("sandbox", explanation));
    } else if let Target::Binary { .. } = target {
        enforced
            .push("seccomp holds the entry and each boundary fn to its own row; leaving it is death by SIGSYS.".into());
        enforced.push("Landlock holds each boundary fn to the paths of its row.".into());
        gaps.extend(IN_A_BINARY.into_iter().filter_map(gap));
        let resolver = format!("Foreign code that may look up a host's name can read {}.", RESOLVER_PATHS.join(", "));
        gaps.extend(gap(("resolver_files", |row| row.is_foreign() && row.grants.resolves_names(), &resolver)));
        match Inputs::get(db).policy(db).requires_sandbox {
            Some(true) => enforced.push("The binary refuses to run on a system that cannot confine it.".into()),
            None => enforced
                .push("If the binary has foreign code, it refuses to run on a system that cannot confine that.".into()),
            Some(false) => {
                let explanation = "On a system without seccomp, or without Landlock where foreign code has paths, the binary \
                    runs without it, since `require-sandbox` is false.";
                gaps.push(general("system", explanation));
            }
        }
    } else {
        let explanation = "A crate runs in its caller's process, with no sandbox: nothing holds foreign code to its row, or keeps the \
            caller from changing the crate.";
        gaps.push(general("sandbox", explanation));
    }
    gaps.push(general("memory", "A program stops when its heap or its stack is used up."));
    Enforcement { enforced, not_enforced: gaps }
}

fn rows<'a>(db: &'a dyn Db, items: &'a [AuditedItem], trusted: &[Trusted]) -> Vec<Row<'a>> {
    let resources = foreign_effects::resources(db);
    let grants_nothing = |effect: &Effect| {
        let is_named = matches!(effect, Effect::Read(it) | Effect::Write(it) | Effect::Net(it) if matches!(it, Resource::Named(_)));
        is_named && Grants::of(&Effects::Row(vec![effect.clone()]), &resources) == Grants::default()
    };
    let row = |item: &'a AuditedItem| {
        let effects = &parts::signature(db, Def::of(db, &Name::new(&item.item)))?.effects;
        let trust = trusted.iter().find(|it| it.item == item.item && it.kind != TrustedKind::Loose).map(|it| it.kind);
        let is_unbound = matches!(effects, Effects::Row(row) if row.iter().any(grants_nothing));
        Some(Row { item: &item.item, effects, grants: Grants::of(effects, &resources), trust, is_unbound })
    };
    items.iter().filter(|item| !item.effects.is_empty()).filter_map(row).collect()
}
