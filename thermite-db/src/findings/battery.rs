//! The battery's part in a verdict. The floor and `#[loose]` apply here, so that neither is part of what is stored.

use rowan::TextRange;
use thermite_ladder::{self as ladder, Assessment, Other, Refusal, RefusalKind, is_wholly_free};
use thermite_syntax::{AstNode, Parse, ast};

use super::{helpers, second_outcome};
use super::{
    mutant::{Mutant, MutantPrinter},
    remark::Remark,
};
use crate::{
    base::{
        hints::Mend,
        report::{Comparison, ContractQuality, Determinacy, FindingKind},
    },
    queries::{
        db::{Db, Def, Inputs},
        items::{kind_of, name_range, parse_of},
        packages, parts,
        proof::{self, Timed},
        standard,
    },
    semantics::lower::{DefKind, SourceMap, Trust},
};

const MAX_SURVIVORS_IN_A_FINDING: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Quality {
    /// Without its survivors, which have no place in a file yet.
    pub(crate) summary: ContractQuality,
    pub(crate) survivors: Vec<Mutant>,
}

/// What a step of the battery makes of a fn.
#[derive(Default)]
pub(crate) struct Review {
    pub(crate) quality: Quality,
    pub(crate) refusal: Option<Remark>,
    pub(crate) advice: Vec<Remark>,
    pub(crate) timed_out: bool,
}

/// Of a fn that has a unit.
pub(crate) struct Battery<'db> {
    db: &'db dyn Db,
    def: Def<'db>,
    parse: &'db Parse,
    source_map: &'db SourceMap,
}

impl<'db> Battery<'db> {
    /// `None` unless it is to run on this item.
    pub(crate) fn of(db: &'db dyn Db, def: Def<'db>) -> Option<Battery<'db>> {
        let (parse, source_map) = parse_of(db, def).zip(parts::diagnostics(db, def).source_map)?;
        let runs = kind_of(db, def) == Some(DefKind::Fn)
            && Inputs::get(db).battery(db)
            && !standard::is_taken_as_checked(db, def.name(db));
        runs.then_some(Battery { db, def, parse, source_map })
    }

    /// The steps that need no proof.
    pub(crate) fn screen(&self) -> Review {
        let screening = proof::screening(self.db, self.def).expect("the item has a unit");
        let mut review = Review { timed_out: screening.timed_out, ..Review::default() };
        screening.value.refusal.iter().for_each(|refusal| self.refuse(refusal, &mut review));
        review
    }

    /// The steps that take a body that holds. `None` if the body is not proved.
    pub(crate) fn assess(&self) -> Option<Review> {
        let implementation =
            Some(&parts::implementation(self.db, self.def)?.value).filter(|it| it.trust == Trust::Proved)?;
        let Timed { value: assessment, timed_out } = proof::assessment(self.db, self.def).expect("the item has a unit");
        let mut review = Review { quality: self.quality(assessment), timed_out: *timed_out, ..Review::default() };
        let floor = packages::policy(self.db, self.def.name(self.db)).floor();
        let tried = f64::from(assessment.killed) + assessment.survivors.len() as f64;
        let is_weak = tried > 0.0 && f64::from(assessment.killed) / tried < floor;
        let is_loose = implementation.loose.is_some();
        let is_free = is_loose && is_wholly_free(&parts::contract(self.db, self.def)?.value);
        let (determinacy, second) = match &assessment.determinacy {
            _ if is_free => (Determinacy::WhollyFree, None),
            ladder::Determinacy::Refuted(second) => (Determinacy::Undetermined, Some(second)),
            _ if assessment.declares_freedom => (Determinacy::FreeAsDeclared, None),
            ladder::Determinacy::Proved => (Determinacy::Determined, None),
            ladder::Determinacy::Unrefuted => (Determinacy::Unrefuted, None),
        };
        let was_asked = assessment.refusal.is_none() && !assessment.nothing_to_constrain;
        review.quality.summary.determinacy = was_asked.then_some(determinacy);
        if let Some(refusal) = &assessment.refusal {
            self.refuse(refusal, &mut review);
        } else if let Some(second) = second {
            let mut remark = second_outcome::remark(self.def.name(self.db), second, assessment, self.last_ens());
            remark.mends = assessment.stronger.iter().cloned().map(Mend::Ensure).collect();
            // No contract of a caller's can show that a helper does not return.
            if matches!(second.other, Other::Outcome(_)) && helpers::is_helper(self.db, self.def) {
                remark.kind = FindingKind::StrongerContract;
                review.advice.push(remark);
            } else {
                remark.survivors = review.quality.survivors.iter().take(MAX_SURVIVORS_IN_A_FINDING).cloned().collect();
                review.refusal = Some(remark);
            }
        } else if is_weak && !is_loose {
            review.refusal = Some(self.weakness(assessment, &review.quality.survivors, floor));
        } else {
            review.advice = assessment.stronger.iter().map(|clause| self.advice(clause)).collect();
        }
        Some(review)
    }

    fn quality(&self, assessment: &Assessment) -> Quality {
        let tried = assessment.killed as usize + assessment.survivors.len();
        let summary = ContractQuality {
            mutants_killed: (tried > 0).then(|| format!("{}/{tried}", assessment.killed)),
            equivalent_mutants: assessment.equivalent,
            equivalent_within: assessment.equivalent_within.map(|(length, rounds)| Comparison { length, rounds }),
            undecided_mutants: assessment.undecided,
            nothing_to_constrain: assessment.nothing_to_constrain,
            ..ContractQuality::default()
        };
        let source = MutantPrinter::new(self.parse, self.source_map);
        let mut survivors: Vec<Mutant> = assessment.survivors.iter().map(|survivor| source.mutant(survivor)).collect();
        survivors.sort_by_key(|survivor| survivor.range.start());
        Quality { summary, survivors }
    }

    fn refuse(&self, refusal: &Refusal, review: &mut Review) {
        let Refusal { kind, site, message, notes, suggested_move } = refusal.clone();
        let summary = &mut review.quality.summary;
        summary.tautology = kind == RefusalKind::Tautology;
        summary.vacuous_precondition = kind == RefusalKind::VacuousReq;
        let row =
            || self.parse.syntax().descendants().find_map(ast::FxClause::cast).map(|row| row.syntax().text_range());
        let range = site.map(|site| self.source_map.range(site)).or_else(row);
        let remark = Remark::new(finding_kind(kind), range.unwrap_or_else(|| name_range(self.parse)), message);
        let notes = notes.into_iter().map(|(node, label)| (self.source_map.range(node), label)).collect();
        review.refusal = Some(Remark { notes, ..remark.suggesting(suggested_move) });
    }

    fn weakness(&self, assessment: &Assessment, survivors: &[Mutant], floor: f64) -> Remark {
        let (name, killed, tried) =
            (self.def.name(self.db), assessment.killed, assessment.killed as usize + survivors.len());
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
        Remark {
            survivors: survivors.iter().take(MAX_SURVIVORS_IN_A_FINDING).cloned().collect(),
            mends: assessment.stronger.iter().take(1).cloned().map(Mend::Ensure).collect(),
            ..Remark::new(FindingKind::WeakContract, self.last_ens(), message).suggesting(suggestion)
        }
    }

    fn advice(&self, clause: &str) -> Remark {
        let message = format!("`{clause}` holds too, and callers cannot tell that from the contract");
        let remark = Remark::new(FindingKind::StrongerContract, self.last_ens(), message);
        Remark { mends: vec![Mend::Ensure(clause.into())], ..remark.suggesting(format!("add `ens {clause}`")) }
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
