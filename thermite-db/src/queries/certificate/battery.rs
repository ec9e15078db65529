//! The battery's part in a verdict. The floor and `#[loose]` apply here, so that neither is part of what is stored.

use rowan::TextRange;
use thermite_ladder::{Assessment, Refusal, RefusalKind};
use thermite_syntax::{AstNode, ast};

use super::{
    Item, Verdict,
    mutant::{Mutant, MutantPrinter},
};
use crate::{
    base::report::{ContractQuality, FindingKind, Status},
    queries::{
        db::Inputs,
        items::{kind_of, name_range},
        parts, proof,
        remark::Remark,
    },
    semantics::lower::{DefKind, Trust},
};

const MAX_SURVIVORS_IN_A_FINDING: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Quality {
    /// Without its survivors, which have no place in a file yet.
    pub(crate) summary: ContractQuality,
    pub(crate) survivors: Vec<Mutant>,
}

impl Item<'_> {
    /// The steps that need no proof. A refusal by them wins over a failed one.
    pub(super) fn screen(&self, verdict: &mut Verdict) {
        if kind_of(self.db, self.def) != Some(DefKind::Fn) || !Inputs::get(self.db).battery(self.db) {
            return;
        }
        let screening = proof::screening(self.db, self.def).expect("the item has a unit");
        verdict.timed_out |= screening.timed_out;
        verdict.quality = Some(Quality::default());
        screening.value.refusal.iter().for_each(|refusal| self.refuse(refusal, verdict));
    }

    /// The steps that take a body that holds.
    pub(super) fn assess(&self, verdict: &mut Verdict) {
        let implementation = parts::implementation(self.db, self.def).map(|part| &part.value);
        let Some(implementation) = implementation.filter(|it| it.trust == Trust::Proved) else { return };
        let Some(quality) = &mut verdict.quality else { return };
        let assessment = proof::assessment(self.db, self.def).expect("the item has a unit");
        verdict.timed_out |= assessment.timed_out;
        let assessment = &assessment.value;
        *quality = self.quality(assessment);
        let floor = Inputs::get(self.db).policy(self.db).floor();
        let tried = f64::from(assessment.killed) + assessment.survivors.len() as f64;
        let is_weak = tried > 0.0 && f64::from(assessment.killed) / tried < floor;
        if let Some(refusal) = &assessment.refusal {
            self.refuse(refusal, verdict);
        } else if is_weak && implementation.loose.is_none() {
            let remark = self.weakness(assessment, &quality.survivors, floor);
            verdict.reject(remark);
        } else {
            verdict.remarks.extend(assessment.stronger.iter().map(|clause| self.advice(clause)));
        }
    }

    fn quality(&self, assessment: &Assessment) -> Quality {
        let tried = assessment.killed as usize + assessment.survivors.len();
        let summary = ContractQuality {
            mutants_killed: (tried > 0).then(|| format!("{}/{tried}", assessment.killed)),
            equivalent_mutants: assessment.equivalent,
            nothing_to_constrain: assessment.nothing_to_constrain,
            ..ContractQuality::default()
        };
        let source = MutantPrinter::new(self.parse, self.source_map());
        let mut survivors: Vec<Mutant> = assessment.survivors.iter().map(|survivor| source.mutant(survivor)).collect();
        survivors.sort_by_key(|survivor| survivor.range.start());
        Quality { summary, survivors }
    }

    fn refuse(&self, refusal: &Refusal, verdict: &mut Verdict) {
        let Refusal { kind, site, message, notes, suggested_move } = refusal.clone();
        let summary = &mut verdict.quality.get_or_insert_default().summary;
        summary.tautology = kind == RefusalKind::Tautology;
        summary.vacuous_precondition = kind == RefusalKind::VacuousReq;
        let row =
            || self.parse.syntax().descendants().find_map(ast::FxClause::cast).map(|row| row.syntax().text_range());
        let range = site.map(|site| self.source_map().range(site)).or_else(row);
        let remark = Remark::new(finding_kind(kind), range.unwrap_or_else(|| name_range(self.parse)), message);
        let notes = notes.into_iter().map(|(node, label)| (self.source_map().range(node), label)).collect();
        verdict.reject(Remark { notes, ..remark.suggesting(suggested_move) });
    }

    fn weakness(&self, assessment: &Assessment, survivors: &[Mutant], floor: f64) -> Remark {
        let (name, killed, tried) = (self.name, assessment.killed, assessment.killed as usize + survivors.len());
        let message = format!(
            "the contract of `{name}` catches {killed} of {tried} changes to its body, below the floor of {floor}"
        );
        let suggestion = match assessment.stronger.first() {
            Some(clause) => format!("add `ens {clause}`, which holds; `forge battery` lists every survivor"),
            None => {
                "add an `ens` that tells the body's outcome from the mutant's; `forge battery` lists every survivor"
                    .to_owned()
            }
        };
        // One with an input says the most.
        let mut shown: Vec<&Mutant> = survivors.iter().collect();
        shown.sort_by_key(|survivor| survivor.difference.is_none());
        Remark {
            survivors: shown.into_iter().take(MAX_SURVIVORS_IN_A_FINDING).cloned().collect(),
            ..Remark::new(FindingKind::WeakContract, self.last_ens(), message).suggesting(suggestion)
        }
    }

    fn advice(&self, clause: &str) -> Remark {
        let message = format!("`{clause}` holds too, and callers cannot tell that from the contract");
        Remark::new(FindingKind::StrongerContract, self.last_ens(), message).suggesting(format!("add `ens {clause}`"))
    }

    fn last_ens(&self) -> TextRange {
        let clause = self.parse.item().and_then(|item| item.ens_clauses().last());
        clause.map_or_else(|| name_range(self.parse), |clause| clause.syntax().text_range())
    }
}

fn finding_kind(kind: RefusalKind) -> FindingKind {
    match kind {
        RefusalKind::TrivialEns => FindingKind::TrivialEns,
        RefusalKind::EnsOmitsResult => FindingKind::EnsOmitsResult,
        RefusalKind::EnsImpliedByReq => FindingKind::EnsImpliedByReq,
        RefusalKind::MaximalEffects => FindingKind::MaximalEffects,
        RefusalKind::VacuousReq => FindingKind::VacuousReq,
        RefusalKind::Tautology => FindingKind::Tautology,
        RefusalKind::NeverReturns => FindingKind::NeverReturns,
    }
}

impl Verdict {
    /// Advice on a rung means nothing of an item that is on none.
    fn reject(&mut self, remark: Remark) {
        self.status = Status::Rejected;
        self.remarks = vec![remark];
    }
}
