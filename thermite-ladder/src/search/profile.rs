//! Where the budget of an obligation went.

use serde::{Deserialize, Serialize};

use super::explain;
use crate::{
    ir::{Expr, ExprKind, Name, NodeId, Obligation, Unit, print::Printer},
    verify::{
        attempts::Session,
        encode::{Address, Encoder, QuantifierOrigin},
        goals::Exhausted,
        query::{self, Tuning},
    },
};

/// With fewer instances than this, quantifiers are not what the budget went on.
const MANY_INSTANCES: u64 = 200;

/// Runs the obligation's first query again, counting instances.
pub(crate) fn profile(unit: &Unit, encoder: &mut Encoder, session: &Session, exhausted: Exhausted) -> Spent {
    let Exhausted { goal, formula, work } = exhausted;
    let script = query::build(encoder, formula, &[], Tuning { labels: true, ..Tuning::BASIC });
    let instances = if script.has_quantifiers { session.count_instances(&script.text) } else { Vec::new() };
    let located = instances.into_iter().filter_map(|(label, count)| locate(unit, encoder.source(label)?, count));
    let mut totals: Vec<Hottest> = Vec::new();
    for found in located {
        match totals.iter_mut().find(|total| (&total.item, total.site) == (&found.item, found.site)) {
            Some(total) => total.instances += found.instances,
            None => totals.push(found),
        }
    }
    let hottest = totals.into_iter().max_by_key(|total| total.instances);
    let advice = match hottest.as_ref().filter(|hottest| hottest.instances >= MANY_INSTANCES) {
        Some(Hottest { what, site: None, .. }) => {
            format!("state the fact needed of `{what}` as a lemma, and call it here")
        }
        Some(Hottest { what, .. }) => {
            format!("`assert` the instance of that `{what}` which is needed, or move the step into a lemma")
        }
        None if script.has_products => {
            "prove the step with products or variable divisors in a lemma of its own, or bound the factors".into()
        }
        None if script.has_bit_functions => {
            "prove the step with bit operators in a lemma of its own, apart from the arithmetic".into()
        }
        None => "`assert` a step on the way, or split the function".into(),
    };
    let message = explain::budget_message(unit, goal.obligation);
    Spent {
        obligation: goal.obligation,
        work,
        message,
        hottest,
        suggested_move: format!("{advice}; or raise `--budget`"),
    }
}

fn locate(unit: &Unit, source: &QuantifierOrigin, instances: u64) -> Option<Hottest> {
    let address = match source {
        QuantifierOrigin::SpecFn(name) => {
            return Some(Hottest { what: name.to_string(), item: name.clone(), site: None, instances });
        }
        QuantifierOrigin::Expr(address) => *address,
    };
    let definitions = &unit.definitions;
    let own = unit.subject.contract().map(|contract| (&contract.name, unit.subject.locals(), unit.subject.roots()));
    let contracts = definitions.contracts.iter().map(|(name, contract)| {
        (
            name,
            &contract.locals[..],
            contract.requires.iter().chain(contract.ensures.iter().map(|clause| &clause.expr)).collect(),
        )
    });
    let spec_fns =
        definitions.spec_fns.iter().map(|(name, function)| (name, &function.locals[..], vec![&function.body]));
    let invariants = definitions.invariants.iter().map(|(name, inv)| (name, &inv.locals[..], vec![&inv.clause.expr]));
    own.into_iter().chain(contracts).chain(spec_fns).chain(invariants).find_map(
        |(item, locals, roots): (&Name, _, Vec<&Expr>)| {
            let mut found = None;
            roots.into_iter().for_each(|root| {
                root.walk(&mut |expr| found = found.or((Address::of(expr) == address).then_some(expr)))
            });
            let what = match &found?.kind {
                ExprKind::Builtin(builtin, _) => builtin.row().name.to_owned(),
                _ => Printer::new(definitions, locals)
                    .expr(found?)
                    .chars()
                    .take_while(|&c| c != '(' && c != ' ')
                    .collect(),
            };
            Some(Hottest { what, item: item.clone(), site: Some(found?.id), instances })
        },
    )
}

/// The profile of an obligation whose budget ran out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Spent {
    pub obligation: Obligation,
    pub work: u64,
    /// What could not be proved, in the user's terms.
    pub message: String,
    /// Absent if no quantifier was instantiated.
    pub hottest: Option<Hottest>,
    pub suggested_move: String,
}

/// The combinator or spec fn that the solver instantiated most, in a short run of the obligation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hottest {
    /// Such as `forall_range`, or a spec fn's name.
    pub what: String,
    /// The item that it stands in, and where; a spec fn is its own item and has no node.
    pub item: Name,
    pub site: Option<NodeId>,
    pub instances: u64,
}
