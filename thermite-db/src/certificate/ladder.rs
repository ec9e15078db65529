//! What a spent budget adds to a verdict: a lower rung, and where the work went.

use thermite_ladder::{
    Assurance, Failure, Proof, Spent,
    ir::{Name, builtin::PRELUDE_PREFIX, generics::item_of},
};
use thermite_syntax::address;

use super::{Item, address_of};
use crate::{
    base::report::{Bounds, FindingKind, Hottest, Level, Profile},
    findings::remark::{Remark, obligation_kind},
    queries::{
        db::{Def, Inputs, is_prelude},
        items::{name_range, parse_of},
        packages, parts,
    },
};

pub(super) fn bounds(thermite_ladder::Bounds { length, depth, magnitude }: thermite_ladder::Bounds) -> Bounds {
    Bounds { length, depth, magnitude }
}

pub(super) fn level(assurance: Assurance) -> Level {
    match assurance {
        Assurance::Proved => Level::L3,
        Assurance::Bounded(_) => Level::L2,
        Assurance::RunTime => Level::L1,
    }
}

impl Item<'_> {
    /// Whether `min-level` names the level of a fn that is not proved, or a lower one.
    pub(super) fn policy_accepts(&self, assurance: Assurance) -> bool {
        packages::policy(self.db, self.name).min_level.is_some_and(|least| least <= level(assurance))
    }

    pub(super) fn failure(&self, failure: &Failure, proof: &Proof) -> Remark {
        let mut remark = Remark::failure(failure, self.source_map());
        let params = crate::queries::unit::unit(self.db, self.def).map(|unit| unit.subject.type_params());
        if let Some(witness) = remark.witness.as_mut().filter(|witness| !witness.values.is_empty()) {
            witness.values.extend(params.into_iter().flatten().map(|param| (param.name.into(), "u8".into())));
        }
        if proof.is_contradicted() {
            let message = format!("the toolchain is at fault: it proved `{}`, but {}", self.name, remark.message);
            let help = "report this item and these values as a bug in Thermite, and rely on no proof of the item";
            return Remark { kind: FindingKind::Toolchain, message, ..remark.suggesting(help) };
        }
        match proof.spent().iter().find(|spent| failure.out_of_budget && spent.obligation == failure.obligation) {
            Some(spent) => self.profiled(remark, spent),
            None => remark,
        }
    }

    /// Nothing, if the fn is on the rung that was aimed for or above it.
    pub(super) fn degradations(&self, proof: &Proof, assurance: Assurance) -> Vec<Remark> {
        let name = self.name;
        let rung = match assurance {
            Assurance::Proved => return Vec::new(),
            Assurance::Bounded(_) if Inputs::get(self.db).proving(self.db).aims_at_bounded => return Vec::new(),
            Assurance::Bounded(within) => format!("`{name}` is L2, not proved: it was checked for {}", bounds(within)),
            Assurance::RunTime => format!("`{name}` is L1: it is neither proved nor checked within any bounds"),
        };
        if proof.spent().is_empty() {
            let remark = Remark::new(FindingKind::Degraded, name_range(self.parse), rung);
            return vec![remark.suggesting("check it at `--level l3`, or with a larger `--budget`")];
        }
        let remark = |spent: &Spent| {
            let range = self.source_map().range(spent.obligation.site);
            let remark = Remark::new(FindingKind::Degraded, range, format!("{}; {rung}", spent.message));
            self.profiled(remark, spent)
        };
        proof.spent().iter().map(remark).collect()
    }

    fn profiled(&self, remark: Remark, spent: &Spent) -> Remark {
        let hottest = spent.hottest.as_ref().map(|hottest| Hottest {
            what: hottest.what.trim_start_matches(PRELUDE_PREFIX).to_owned(),
            address: (self.address_in_package(hottest))
                .unwrap_or_else(|| hottest.item.trim_start_matches(PRELUDE_PREFIX).to_owned()),
            instances: hottest.instances,
        });
        let profile = Profile { obligation: obligation_kind(spent.obligation.kind), work: spent.work, hottest };
        Remark { profile: Some(profile), ..remark.suggesting(&spent.suggested_move) }
    }

    fn address_in_package(&self, hottest: &thermite_ladder::Hottest) -> Option<String> {
        let site = hottest.site.filter(|_| !is_prelude(&hottest.item))?;
        let item = Name::new(item_of(&hottest.item));
        let owner = Def::of(self.db, &item);
        // A callee's body may have an error, so take the first part that has the node: a later one only extends it.
        let range = parts::source_maps(self.db, owner).into_iter().find_map(|map| map.ranges.get(site.0 as usize))?;
        Some(address_of(*range, &item, &address::all(&parse_of(self.db, owner)?.item()?)))
    }
}
