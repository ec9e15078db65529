//! The words for a contract that allows two outcomes for one input.

use rowan::TextRange;
use thermite_ladder::{Assessment, Other, SecondOutcome};

use super::remark::Remark;
use crate::base::report::FindingKind;

pub(super) fn remark(name: &str, second: &SecondOutcome, assessment: &Assessment, range: TextRange) -> Remark {
    let given = if second.input.is_empty() { String::new() } else { format!("for {}, ", equations(&second.input)) };
    let (message, suggestion) = match &second.other {
        Other::Outcome(other) => {
            let lead = match &second.trivial {
                Some(trivial) => format!("{trivial} meets the contract of `{name}`"),
                None if assessment.declares_freedom => {
                    format!("the contract of `{name}` is freer than its `same` says")
                }
                None => format!("the contract of `{name}` does not determine its outcome"),
            };
            let freedom = "if both are right, add `#[loose(reason = \"..\")]`, and a `same` for what they must share";
            let suggestion = match assessment.stronger.first() {
                Some(clause) => {
                    format!("add `ens {clause}`, which holds, and whatever else rules out the wrong one; {freedom}")
                }
                None => format!("add an `ens` that rules out the wrong one; {freedom}"),
            };
            (
                format!("{lead}: {given}it allows {}, and also {}", equations(&second.first), equations(other)),
                suggestion,
            )
        }
        stop => {
            let does = if *stop == Other::Panic { "panics" } else { "never returns" };
            let suggestion = "rule that input out in `req`, or return a value for it, such as `None`";
            (format!("{given}`{name}` {does}, and its contract does not say so"), suggestion.to_owned())
        }
    };
    Remark::new(FindingKind::WeakContract, range, message).suggesting(suggestion)
}

fn equations(values: &[(String, String)]) -> String {
    values.iter().map(|(name, value)| format!("`{name} = {value}`")).collect::<Vec<_>>().join(" and ")
}
