//! Where the budget of an obligation went.

use serde::{Deserialize, Serialize};

use super::explain;
use crate::{
    desugar::Owner,
    ir::{CallableKind, Expr, ExprKind, Name, NodeId, Obligation, Unit},
    print::Printer,
    verify::{
        attempts::Session,
        encode::{Encoder, QuantifierOrigin},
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
    let is_a_lemma = unit.subject.contract().is_some_and(|it| it.kind == CallableKind::Lemma);
    let advice = match (hottest.as_ref().filter(|hottest| hottest.instances >= MANY_INSTANCES), is_a_lemma) {
        (Some(Hottest { what, site: None, .. }), true) => {
            format!("`assert` the one unfolding of `{what}` that is needed")
        }
        (Some(Hottest { what, site: None, .. }), false) => {
            format!("state the fact needed of `{what}` as a lemma, and call it here")
        }
        (Some(Hottest { what, .. }), true) => format!("`assert` the instance of that `{what}` which is needed"),
        (Some(Hottest { what, .. }), false) => {
            format!("`assert` the instance of that `{what}` which is needed, or move the step into a lemma")
        }
        (None, true) if script.has_products => {
            "`assert` the equations between products that lead to it, one at a time".into()
        }
        (None, false) if script.has_products => {
            "prove the step with products or variable divisors in a lemma of its own, or bound the factors".into()
        }
        (None, true) if script.has_bit_functions => {
            "`assert` what the bit operators give, apart from the arithmetic".into()
        }
        (None, false) if script.has_bit_functions => {
            "prove the step with bit operators in a lemma of its own, apart from the arithmetic".into()
        }
        (None, _) => "`assert` a step on the way".into(),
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
    let (owner, site) = match source {
        QuantifierOrigin::SpecFn(name) => {
            return Some(Hottest { what: name.to_string(), item: name.clone(), site: None, instances });
        }
        QuantifierOrigin::Node(owner, site) => (owner, *site),
    };
    let definitions = &unit.definitions;
    let (item, locals, roots): (_, &[_], Vec<&Expr>) = match owner {
        Owner::SpecFn(name) => (name, &definitions.spec_fns[name].locals, vec![&definitions.spec_fns[name].body]),
        Owner::Fact(_) => return None,
        Owner::Invariant(name) => {
            (name, &definitions.invariants[name].locals, vec![&definitions.invariants[name].clause.expr])
        }
        Owner::Contract(name) | Owner::Body(name) if unit.subject.contract().is_none_or(|own| own.name == *name) => {
            (name, unit.subject.locals(), unit.subject.roots())
        }
        Owner::Contract(name) | Owner::Body(name) => {
            let contract = &definitions.contracts[name];
            (
                name,
                &contract.locals,
                contract.requires.iter().chain(contract.ensures.iter().map(|it| &it.expr)).collect(),
            )
        }
    };
    let found = roots.into_iter().find_map(|root| root.path_to(site)?.pop())?;
    let what = match &found.kind {
        ExprKind::Builtin(builtin, _) => builtin.row().name.to_owned(),
        ExprKind::Quantifier(_) | ExprKind::Scheme(_) => {
            Printer::new(definitions, locals).expr(found).chars().take_while(|&c| c != '(' && c != ' ').collect()
        }
        // It is the generator's own, such as the one that says which elements a loop keeps.
        _ => return None,
    };
    Some(Hottest { what, item: item.clone(), site: Some(site), instances })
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
