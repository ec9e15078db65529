//! The routes to try for a sequent, and the theorem of each.

use super::{
    Route, bit_vectors, instances,
    integers::Printer,
    logic::{Logic, Op},
    relax::Relaxation,
    sequent::Sequent,
    theorem::Theorem,
};
use crate::{
    ir::Value,
    solver::{Outcome, Query, Solver, Strategy},
    verify::settings::Settings,
};

/// About as many as Lean gets through in a second.
const HEARTBEATS_PER_SECOND: u64 = 3_000;
const GRIND: &str = "grind (splits := 400) (ematch := 12) (gen := 12) (instances := 4000)";
/// With quantifiers, a longer search mostly splits on instances that do not matter.
const BRIEF_GRIND: &str = "grind (splits := 24)";
const UNFOLD: &str = "Formula.holds, Poly.value, List.getD_cons_zero, List.getD_cons_succ, Int.cast_eq";

/// Names with fractions.
pub(super) type RealPoint = Vec<(String, String)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tactic {
    BitVectors,
    /// With no quantified hypothesis.
    Ground,
    Quantified,
    /// With instances for quantifiers, in so many rounds, as bit-vectors if all is bounded.
    Instances(u32),
    Reals,
}

/// In order. Those that trust least come first, unless the sequent plainly calls for bit-vectors.
pub(super) fn attempts(logic: &Logic, sequent: &Sequent, is_tagged: bool) -> Vec<Tactic> {
    let (claim, all) = (logic.traits(sequent.claim), sequent.traits(logic));
    let wants_bits = is_tagged || claim.bits;
    let ground = sequent.retaining(|formula| !logic.traits(formula).quantified).traits(logic);
    let candidates = [
        (wants_bits, Tactic::BitVectors),
        (!claim.quantified, Tactic::Ground),
        (!wants_bits && ground.bits, Tactic::BitVectors),
        (ground.nonlinear, Tactic::Reals),
        (all.quantified, Tactic::Quantified),
        (all.quantified, Tactic::Instances(1)),
        (all.quantified, Tactic::Instances(2)),
        // A quantifier over a short array has been unrolled, and `grind` may not split on the index.
        (!wants_bits && !ground.bits && !ground.nonlinear && !all.quantified, Tactic::BitVectors),
    ];
    candidates.into_iter().filter_map(|(applies, attempt)| applies.then_some(attempt)).collect()
}

pub(super) struct Prover<'a> {
    pub(super) logic: &'a mut Logic,
    pub(super) settings: &'a Settings,
    pub(super) solver: &'a dyn Solver,
}

impl Prover<'_> {
    fn seconds(&self) -> u64 {
        self.settings.budget.div_ceil(Settings::WORK_PER_SECOND).min(100_000)
    }

    /// The error tells that this route does not apply, perhaps with a point where the claim fails over the reals.
    pub(super) fn theorem(&mut self, sequent: &Sequent, attempt: Tactic) -> Result<Theorem, Option<RealPoint>> {
        let effort = self.seconds() * HEARTBEATS_PER_SECOND;
        match attempt {
            Tactic::Quantified => Ok(self.over_integers(Route::Relation, sequent, BRIEF_GRIND, effort / 5)),
            Tactic::Instances(rounds) => {
                let instances = instances::instantiated(self.logic, sequent, rounds).ok_or(None)?;
                let as_bits = self.over_bits(Route::Relation, &instances, effort);
                Ok(as_bits.unwrap_or_else(|| self.over_integers(Route::Relation, &instances, GRIND, effort)))
            }
            Tactic::Ground => {
                let ground = sequent.retaining(|it| !self.logic.traits(it).quantified);
                Ok(self.over_integers(Route::Linear, &ground, &format!("{GRIND} | (intros; omega)"), effort))
            }
            Tactic::BitVectors => self.over_bits(Route::BitVector, sequent, effort).ok_or(None),
            Tactic::Reals => self.relaxed(sequent, effort),
        }
    }

    fn over_integers(&self, route: Route, sequent: &Sequent, tactics: &str, effort: u64) -> Theorem {
        let statement = Printer::new(self.logic).statement(sequent);
        Theorem::new(route, &statement, "", &format!("first | {tactics} | fail"), effort)
    }

    fn over_bits(&mut self, route: Route, sequent: &Sequent, effort: u64) -> Option<Theorem> {
        let ground = sequent.ground(self.logic)?;
        let (statement, _) = bit_vectors::statement(self.logic, &ground)?;
        let proof = format!("intros; bv_decide (config := {{ timeout := {} }})", self.seconds());
        Some(Theorem { uses_sat: true, ..Theorem::new(route, &statement, "", &proof, effort) })
    }

    fn relaxed(&mut self, sequent: &Sequent, effort: u64) -> Result<Theorem, Option<RealPoint>> {
        let ground = sequent.ground(self.logic).ok_or(None)?;
        let relaxation = Relaxation::of(self.logic, &ground).ok_or(None)?;
        let answer = self.solver.solve(&Query {
            text: relaxation.smtlib(),
            strategy: Strategy::Nlsat,
            seed: self.settings.seed,
            budget: self.settings.budget.div_ceil(4),
            probes: relaxation.atoms.len(),
            profile: false,
            is_quick: false,
        });
        if answer.outcome != Outcome::Unsat {
            return Err(self.real_point(&relaxation, &answer.model).filter(|_| answer.outcome == Outcome::Sat));
        }
        let mut printer = Printer::new(self.logic);
        let mut statement = printer.statement(&ground);
        let atoms: Vec<String> = relaxation.atoms.iter().map(|&atom| printer.term(atom)).collect();
        statement.uses_definitions = true;
        let premise = format!("\n    (nlsat : Formula.HoldsInARing {})", relaxation.lean());
        let proof = format!(
            "have carried := transfer nlsat [{}]\n  clear nlsat\n  simp only [{UNFOLD}] at carried\n  first | {GRIND} | fail",
            atoms.join(", ")
        );
        Ok(Theorem::new(Route::Relax, &statement, &premise, &proof, effort))
    }

    /// Only a point that the user can check by hand: it gives every input, and one of them is no integer.
    fn real_point(&self, relaxation: &Relaxation, model: &[Option<Value>]) -> Option<RealPoint> {
        let coordinates = relaxation.atoms.iter().zip(model).map(|(&atom, value)| {
            let Op::Unknown(symbol) = self.logic.op(atom) else { return None };
            let spelt = match value {
                Some(Value::Int(whole)) => whole.to_string(),
                Some(fraction) => String::from_utf8(fraction.bytes()).ok()?,
                None => "0".to_owned(),
            };
            Some((symbol, self.logic.symbols[*symbol].name.clone()?, spelt))
        });
        let mut point: Vec<_> = coordinates.collect::<Option<_>>()?;
        point.sort();
        let is_fractional = model.iter().any(|value| matches!(value, Some(Value::Seq(_))));
        (relaxation.is_whole && is_fractional)
            .then(|| point.into_iter().map(|(_, name, value)| (name, value)).collect())
    }
}
