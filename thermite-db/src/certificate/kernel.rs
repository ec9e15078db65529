//! The step from L3 to L4.

use thermite_ladder::{
    ir::Unit,
    lean::{self, BV_DECIDE_AXIOM, Reach, Replayed},
};
use thermite_syntax::address;

use super::{Item, KernelResult, Verdict, address_of};
use crate::{
    base::report::{Kernel, KernelObligation, Route, Trustee},
    findings::remark::obligation_kind,
    queries::{
        db::Inputs,
        lean::{Aim, version},
        proof, standard,
    },
};

impl Item<'_> {
    /// For an item that is proved. One with no unit is a type, which has no obligation.
    pub(super) fn kernel(&self, unit: Option<&Unit>, verdict: &mut Verdict) {
        let reach = match Inputs::get(self.db).aim(self.db) {
            Aim::Everything => Reach::EveryObligation,
            Aim::Invited if unit.is_some_and(lean::invites) && !standard::owns(self.name) => Reach::WholeItems,
            Aim::Invited | Aim::Nothing => return,
        };
        let mut kernel = Kernel { lean: None, needs: None, obligations: Vec::new() };
        let mut ranges = Vec::new();
        match version(self.db) {
            Ok(version) => kernel.lean = Some(version.to_owned()),
            Err(need) => kernel.needs = Some(need),
        }
        if let Some(replay) = unit.and(kernel.lean.as_ref()).and_then(|_| proof::replay(self.db, self.def, reach)) {
            let parts = self.parse.item().map(|item| address::all(&item)).unwrap_or_default();
            let range = |replayed: &Replayed| self.source_map().range(replayed.obligation.site);
            let mut all: Vec<&Replayed> = replay.value.obligations.iter().collect();
            all.sort_by_key(|replayed| (range(replayed).start(), replayed.obligation.kind));
            ranges = all.iter().map(|replayed| range(replayed)).collect();
            kernel.obligations = all.iter().map(|it| described(it, address_of(range(it), self.name, &parts))).collect();
            let open = all.iter().filter(|replayed| replayed.why_not.is_some()).count();
            kernel.needs = match open {
                _ if replay.value.too_large => Some("a smaller item: its theorems are too large to build".into()),
                0 => None,
                _ if replay.timed_out => {
                    Some(format!("an answer from Lean on {open} of its {} obligations", all.len()))
                }
                _ => Some(format!("a route for {open} of its {} obligations", all.len())),
            };
            verdict.timed_out |= replay.timed_out;
        }
        verdict.kernel = Some(KernelResult { kernel, ranges });
    }
}

fn described(replayed: &Replayed, address: String) -> KernelObligation {
    let routes = replayed.routes.iter().filter(|_| replayed.why_not.is_none()).map(|route| match route {
        lean::Route::Trivial => Route::Trivial,
        lean::Route::Linear => Route::Linear,
        lean::Route::Relation => Route::Relation,
        lean::Route::BitVector => Route::BitVector,
        lean::Route::Relax => Route::Relax,
    });
    let route = routes.max();
    let axioms = if route.is_some() { replayed.axioms.clone() } else { Vec::new() };
    let profile = [
        (route.is_some(), Trustee::Translation),
        (route > Some(Route::Trivial), Trustee::LeanKernel),
        (axioms.iter().any(|axiom| axiom == BV_DECIDE_AXIOM), Trustee::BvDecide),
        (route == Some(Route::Relax), Trustee::Nlsat),
    ];
    KernelObligation {
        kind: obligation_kind(replayed.obligation.kind),
        address,
        line: 0,
        route,
        trusts: profile.into_iter().filter_map(|(is_trusted, trustee)| is_trusted.then_some(trustee)).collect(),
        axioms,
        why_not: replayed.why_not.clone(),
        real_witness: replayed.real_witness.clone().map(|point| point.into_iter().collect()),
    }
}
