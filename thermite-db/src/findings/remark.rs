//! Findings whose ranges are still relative to their item, and the words for those that the queries raise.

use rowan::TextRange;
use serde::{Deserialize, Serialize};
use thermite_ladder::{
    Failure, ObligationKind,
    ir::{Name, builtin::PRELUDE_PREFIX},
};
use thermite_syntax::SyntaxError;

use super::mutant::Mutant;
use crate::{
    base::{
        hints::Mend,
        report::{FindingKind, Note, Origin, Profile, Witness},
    },
    queries::{MAX_DEFINITIONS, cycles::MeasureFault, unit::Defect},
    semantics::lower::{DefKind, Diagnostic, ErrorKind, Lookup, SourceMap},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Remark {
    pub(crate) kind: FindingKind,
    pub(crate) range: TextRange,
    pub(crate) address: Option<String>,
    pub(crate) message: String,
    pub(crate) notes: Vec<(TextRange, String)>,
    /// The notes that point into Rust code.
    pub(crate) elsewhere: Vec<Note>,
    pub(crate) witness: Option<Witness>,
    pub(crate) survivors: Vec<Mutant>,
    pub(crate) profile: Option<Profile>,
    pub(crate) trace: Vec<(TextRange, String)>,
    pub(crate) through: Option<String>,
    pub(crate) suggested_move: Option<String>,
    pub(crate) mends: Vec<Mend>,
}

impl Remark {
    pub(crate) fn new(kind: FindingKind, range: TextRange, message: String) -> Remark {
        Remark {
            kind,
            range,
            address: None,
            message,
            notes: Vec::new(),
            elsewhere: Vec::new(),
            witness: None,
            survivors: Vec::new(),
            profile: None,
            trace: Vec::new(),
            through: None,
            suggested_move: None,
            mends: Vec::new(),
        }
    }

    pub(crate) fn suggesting(self, suggestion: impl Into<String>) -> Remark {
        Remark { suggested_move: Some(suggestion.into()), ..self }
    }

    pub(crate) fn syntax(error: &SyntaxError) -> Remark {
        let kind = match error.kind {
            thermite_syntax::ErrorKind::Syntax | thermite_syntax::ErrorKind::BareLoop => FindingKind::Syntax,
            thermite_syntax::ErrorKind::Limit => FindingKind::Limit,
        };
        Remark { suggested_move: error.help.clone(), ..Remark::new(kind, error.range, error.message.clone()) }
    }

    pub(crate) fn lowering(error: &Diagnostic) -> Remark {
        let kind = match error.kind {
            ErrorKind::Name => FindingKind::Name,
            ErrorKind::Type => FindingKind::Type,
            ErrorKind::Ownership => FindingKind::Ownership,
            ErrorKind::Exhaustiveness => FindingKind::Exhaustiveness,
            ErrorKind::Effect => FindingKind::Effect,
            ErrorKind::Cage => FindingKind::Cage,
            ErrorKind::Attribute => FindingKind::Attribute,
            ErrorKind::Limit => FindingKind::Limit,
        };
        let Diagnostic { range, message, help, notes, .. } = error.clone();
        let (suggested_move, mend) = help.map(|help| (help.text, help.mend)).unzip();
        Remark { notes, suggested_move, mends: Vec::from_iter(mend.flatten()), ..Remark::new(kind, range, message) }
    }

    pub(crate) fn failure(failure: &Failure, source_map: &SourceMap) -> Remark {
        let Failure { obligation, out_of_budget, message, notes, witness, trace, suggested_move, mends, through } =
            failure.clone();
        let mend = |mend| match mend {
            thermite_ladder::Mend::Require(condition) => Mend::Require(condition),
            thermite_ladder::Mend::Rewrite(node, code) => Mend::Rewrite(source_map.range(node), code),
        };
        let kind = if out_of_budget { FindingKind::Budget } else { obligation_kind(obligation.kind) };
        Remark {
            notes: notes.into_iter().map(|(node, label)| (source_map.range(node), label)).collect(),
            witness: Some(self::witness(&witness)),
            trace: trace.into_iter().map(|(node, text)| (source_map.range(node), text)).collect(),
            through: through.map(String::from),
            suggested_move,
            mends: mends.into_iter().map(mend).collect(),
            ..Remark::new(kind, source_map.range(obligation.site), message)
        }
    }

    pub(crate) fn hole(number: u32, range: TextRange) -> Remark {
        Remark::new(FindingKind::Hole, range, format!("the hole `?{number}` is not filled"))
    }

    pub(crate) fn termination(item: &Name, fault: &MeasureFault, range: TextRange) -> Remark {
        let (message, suggestion) = match fault {
            MeasureFault::Missing(member) if member == item => (
                format!("`{item}` is recursive, but has no `dec`"),
                "add `dec` before the body, with a value that every recursive call makes smaller".to_owned(),
            ),
            MeasureFault::Missing(member) => (
                format!("`{item}` is on a call cycle with `{member}`, which has no `dec`"),
                format!("give `{member}` a `dec` of the same shape as this one"),
            ),
            MeasureFault::Differs { own, other, theirs } => (
                format!("`{item}` and `{other}` are on one call cycle, but their `dec`s differ: {own} and {theirs}"),
                "make every `dec` on the cycle an integer, an enum value, or a tuple of one shape".to_owned(),
            ),
        };
        Remark::new(FindingKind::Termination, range, message).suggesting(suggestion)
    }

    pub(crate) fn too_many_definitions(item: &Name, range: TextRange) -> Remark {
        let message = format!("`{item}` draws on more than {MAX_DEFINITIONS} types, spec fns and members of its cycle");
        Remark::new(FindingKind::Limit, range, message).suggesting("shorten the chain of definitions under it")
    }

    pub(crate) fn too_large(item: &Name, range: TextRange) -> Remark {
        Remark::new(FindingKind::Limit, range, format!("`{item}` is too large to check"))
            .suggesting("move parts of it into items of their own")
    }

    /// `culprit` is what is unusable, and `through` what the item names on the way to it.
    pub(crate) fn dependency(culprit: &Name, what: Lookup, defect: Defect, through: &Name, range: TextRange) -> Remark {
        let [culprit, through] = [culprit, through].map(|name| name.trim_start_matches(PRELUDE_PREFIX));
        let needed = match what {
            Lookup::Found(DefKind::Fn | DefKind::Lemma) => format!("the contract of `{culprit}`"),
            _ => format!("`{culprit}`"),
        };
        let route = if culprit == through { String::new() } else { format!(" (by way of `{through}`)") };
        let reason = match (what, defect) {
            (Lookup::Duplicate, _) => "which is defined more than once",
            (_, Defect::Const) | (Lookup::Found(DefKind::Const), _) => "which is not certified",
            (_, Defect::Invalid) => "which has an error or is blocked",
            (_, Defect::Hole) => "which has a hole",
            (_, Defect::Termination) => "whose termination is not proved",
        };
        let remark = Remark::new(FindingKind::Dependency, range, format!("this needs {needed}{route}, {reason}"));
        Remark { through: Some(culprit.into()), ..remark.suggesting(format!("fix `{culprit}` first")) }
    }
}

pub(crate) fn witness(witness: &thermite_ladder::Witness) -> Witness {
    let origin = match witness.origin {
        thermite_ladder::Origin::Input => Origin::Input,
        thermite_ladder::Origin::State | thermite_ladder::Origin::Environment => Origin::State,
        thermite_ladder::Origin::None => Origin::None,
    };
    Witness { origin, values: witness.values.iter().cloned().collect() }
}

pub(crate) fn obligation_kind(kind: ObligationKind) -> FindingKind {
    match kind {
        ObligationKind::Ensures => FindingKind::Ensures,
        ObligationKind::Requires => FindingKind::Requires,
        ObligationKind::Overflow => FindingKind::Overflow,
        ObligationKind::Division => FindingKind::Division,
        ObligationKind::Shift => FindingKind::Shift,
        ObligationKind::Bounds => FindingKind::Bounds,
        ObligationKind::InvariantEntry => FindingKind::InvariantEntry,
        ObligationKind::InvariantStep => FindingKind::InvariantStep,
        ObligationKind::Decreases => FindingKind::Decreases,
        ObligationKind::TypeInvariant => FindingKind::TypeInvariant,
        ObligationKind::Assert => FindingKind::Assert,
        ObligationKind::Law => FindingKind::Law,
    }
}
