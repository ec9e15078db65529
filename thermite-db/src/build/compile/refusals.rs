//! What a certified package may hold, and a target may not.

use thermite_ladder::{
    codegen::{
        Function, Package, Target,
        erasure::{self, Lost},
    },
    ir::{Effect, Effects, ExprKind, Name, Ty, builtin::PRELUDE_PREFIX, streams},
};

use crate::{
    base::report::{Finding, FindingKind},
    driver::assemble::finding_in,
    findings::remark::Remark,
    queries::{
        db::{Db, Def, Inputs},
        items::{name_range, parse_of},
        packages,
    },
};

pub(super) fn find(db: &dyn Db, package: &Package, target: &Target) -> Vec<Finding> {
    let shims = &Inputs::get(db).rust(db).sources.shims;
    let hidden = package.definitions.types.keys().filter_map(|name| {
        let message = format!("the type `{name}` has the name of `{}`, which would hide it", shims.get(name.as_str())?);
        Some(finding(db, name, FindingKind::Name, message, "rename the type or the file"))
    });
    let foreign = package.functions.iter().filter(|(name, it)| it.body().is_none() && !packages::is_own(name)).map(
        |(name, _)| {
            let message = format!("`{name}` is a boundary fn of a dependency, whose Rust a build does not take");
            finding(
                db,
                name,
                FindingKind::Rust,
                message,
                "declare the boundary fn in the package that is built, and pass its results in",
            )
        },
    );
    let lost = erasure::lost_checks(package, target).into_iter().map(|(name, lost)| {
        let (check, help) = match lost {
            Lost::Requires => {
                ("its `req`".into(), "state the `req` by fields that are not erased, or let only proved fns call it")
            }
            Lost::Ensures => ("its `ens`".into(), "prove the fn, or state the `ens` by fields that are not erased"),
            Lost::Invariant(of) => {
                (format!("the `inv` of `{of}`"), "make the struct `#[opaque]`, and let only proved fns handle it")
            }
        };
        let message =
            format!("`{name}` needs {check} checked at run time, but that reads a `spec` field, which is erased");
        finding(db, &name, FindingKind::Type, message, help)
    });
    hidden.chain(foreign).chain(lost).chain(for_target(db, package, target)).collect()
}

fn finding(db: &dyn Db, item: &Name, kind: FindingKind, message: String, help: &str) -> Finding {
    let range = parse_of(db, Def::of(db, item)).map(name_range).unwrap_or_default();
    finding_in(db, item, &Remark::new(kind, range, message).suggesting(help))
}

fn for_target(db: &dyn Db, package: &Package, target: &Target) -> Vec<Finding> {
    match target {
        Target::Kernel => {
            let refusal = |function: &Function| {
                let message = format!(
                    "`{}` needs {}, which a kernel crate does not have",
                    function.contract.name,
                    ambient(function)?
                );
                let help = "a kernel's fns may have only `alloc`, `panic`, `diverge` and `platform`; reach hardware through a boundary fn";
                Some(finding(db, &function.contract.name, FindingKind::Effect, message, help))
            };
            let holds_a_stream = |ty: &Ty| package.definitions.has_part(ty, Ty::is_stream);
            let contracts = package.functions.values().map(|it| &it.contract);
            let takers =
                contracts.filter(|it| it.params.iter().any(|param| holds_a_stream(&param.ty))).map(|it| &it.name);
            let holders = package.definitions.types.values();
            let holders =
                holders.filter(|def| def.variants.iter().flat_map(|it| &it.fields).any(|it| holds_a_stream(&it.ty)));
            let streams = takers.chain(holders.map(|def| &def.name)).map(|name| {
                let message = format!("`{name}` has a stream, which a kernel crate does not have");
                finding(db, name, FindingKind::Effect, message, "pass slices of bytes")
            });
            package.functions.values().filter_map(refusal).chain(streams).collect()
        }
        Target::Binary { entry, .. } => {
            let contract = &package.functions[entry].contract;
            let roles = streams::roles(contract);
            let forged =
                contract.params.iter().filter(|param| roles.is_none() && package.definitions.holds_guarded(&param.ty));
            let refusal = |param: &thermite_ladder::ir::Param| {
                let message = format!(
                    "`{entry}` cannot be the entry: `{}` holds a sealed or opaque struct, which no literal builds",
                    param.name
                );
                finding(db, entry, FindingKind::Type, message, "choose an entry that builds the value itself")
            };
            let generic = (!contract.type_params().is_empty()).then(|| {
                finding(
                    db,
                    entry,
                    FindingKind::Type,
                    format!("`{entry}` cannot be the entry: it is generic"),
                    "call it from a fn that chooses the types",
                )
            });
            let found: Vec<Finding> = forged.map(refusal).chain(generic).collect();
            let fault =
                roles.and_then(Result::err).map(|it| finding(db, entry, FindingKind::Type, it.message, &it.help));
            found.into_iter().chain(fault).collect()
        }
        Target::Library | Target::Trials { .. } | Target::Harness => Vec::new(),
    }
}

fn ambient(function: &Function) -> Option<&'static str> {
    let Effects::Row(row) = &function.contract.effects else { return Some("an operating system (`fx *`)") };
    let need = |effect: &Effect| match effect {
        Effect::Read(_) | Effect::Write(_) => Some("files or streams (`read`, `write`)"),
        Effect::Net(_) => Some("a network (`net`)"),
        Effect::Time => Some("a clock (`time`)"),
        Effect::Rand => Some("a source of randomness (`rand`)"),
        Effect::Term => Some("a terminal (`term`)"),
        Effect::Alloc | Effect::Panic | Effect::Diverge | Effect::Platform(_) => None,
    };
    let is_args = |expr: &thermite_ladder::ir::Expr| matches!(&expr.kind, ExprKind::Call(name, _) if name.strip_prefix(PRELUDE_PREFIX) == Some("args"));
    row.iter().find_map(need).or_else(|| function.body()?.expr.any(is_args).then_some("a command line (`args`)"))
}
