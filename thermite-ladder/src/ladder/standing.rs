//! How far each obligation of a unit has come, and the facts about its spec fns, in the user's terms.

use std::collections::BTreeMap;

use super::verdict::{Assurance, Proof};
use crate::{
    ir::{
        BinaryOp, Combiner, Definitions, Expr, ExprKind, Fact, Obligation, ObligationKind, SpecFn,
        builtin::PRELUDE_PREFIX,
    },
    obligations::{Assertion, Command, Executor, Obligations, Strategy},
    print::{POSTFIX, Printer, spelling},
    search::explain::claim,
    verify::{
        encode::Encoder,
        symbolic::{Symbolic, goals_of},
        term::Term,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// On the assumption that those before it hold.
    Proved,
    /// It depends on a hole, and holds wherever it does not.
    Waiting,
    Failed,
    /// The budget ran out, or no proof was attempted.
    Undecided,
}

/// Every obligation that a path reaches, the plainly true ones too, and whether it waits for a hole.
#[derive(Default)]
struct Reached(BTreeMap<Obligation, bool>);

impl<'e, 'a> Strategy<Symbolic<'e, 'a>> for Reached {
    fn command(&mut self, executor: &mut Executor<Symbolic<'e, 'a>>, command: &Command) -> Option<()> {
        let Command::Assert(Assertion { obligation, claim, .. }) = command else { return executor.step(self, command) };
        let claim = executor.evaluate(claim);
        // `req true` is nothing to show.
        if claim != Term::TRUE || !matches!(obligation.kind, ObligationKind::Requires | ObligationKind::TypeInvariant) {
            let waits = claim != Term::TRUE && executor.logic.excuse(&executor.path, claim).is_some();
            *self.0.entry(*obligation).or_default() |= waits;
        }
        Some(())
    }
}

/// Each obligation, with what it asks. With no proof, none was attempted.
pub fn standings(obligations: &Obligations, proof: Option<&Proof>) -> Vec<(Obligation, String, Standing)> {
    let (unit, mut reached) = (obligations.unit(), Reached::default());
    let goals = goals_of(&mut Encoder::of_obligations(unit, &unit.definitions), obligations.procedures(), &mut reached);
    let mut all = goals.map(|_| reached.0).unwrap_or_default();
    let (unproved, spent) = proof.map(|proof| (proof.unproved(), &proof.spent[..])).unwrap_or_default();
    unproved.iter().for_each(|unproved| _ = all.entry(unproved.obligation).or_default());
    let was_attempted = proof.is_some_and(|it| {
        !it.too_large() && (it.assurance().is_none_or(|it| it == Assurance::Proved) || !spent.is_empty())
    });
    let standing = |(obligation, waits): (Obligation, bool)| {
        let standing = match unproved.iter().find(|unproved| unproved.obligation == obligation) {
            Some(unproved) if !unproved.out_of_budget => Standing::Failed,
            Some(_) => Standing::Undecided,
            None if !was_attempted || spent.iter().any(|spent| spent.obligation == obligation) => Standing::Undecided,
            None if waits => Standing::Waiting,
            None => Standing::Proved,
        };
        (obligation, claim(unit, obligation), standing)
    };
    all.into_iter().map(standing).collect()
}

/// As a formula over the function's own parameters, wherever one says it.
pub fn describe_fact(function: &SpecFn, fact: &Fact, definitions: &Definitions) -> String {
    let name = |param: usize| function.params[param].name.as_str();
    let call = |changed: &[(usize, &str)]| {
        let argument = |param| changed.iter().find(|(it, _)| *it == param).map_or(name(param), |(_, text)| text);
        let arguments: Vec<&str> = (0..function.params.len()).map(argument).collect();
        format!("{}({})", function.name.trim_start_matches(PRELUDE_PREFIX), arguments.join(", "))
    };
    let whole = call(&[]);
    let (param, combiner, proper) = match fact {
        Fact::Fits | Fact::FitsAt(..) => return format!("every integer in {whole} lies in its type"),
        Fact::AtLeast(least) => return format!("{whole} >= {least}"),
        Fact::AtMost(most) => return format!("{whole} <= {most}"),
        Fact::AtMostLength(param) => return format!("{whole} <= {}.len()", name(*param)),
        Fact::Prefix { sequence, end } => {
            return format!("{whole} depends only on {}[..{}]", name(*sequence), name(*end));
        }
        Fact::Monotone { param, rises, within } => {
            let end = within.map(|sequence| format!(" && later <= {}.len()", name(sequence))).unwrap_or_default();
            let (own, order) = (name(*param), if *rises { "<=" } else { ">=" });
            return format!("0 <= {own} && {own} <= later{end} ==> {whole} {order} {}", call(&[(*param, "later")]));
        }
        Fact::Satisfies(predicate) => {
            let is_value =
                |part: &Expr| matches!(part.kind, ExprKind::Local(it) if it.index() == function.params.len());
            let as_call = |part: &Expr| is_value(part).then(|| (whole.clone(), POSTFIX));
            return Printer::new(definitions, &predicate.locals).in_full().rewriting(&as_call).expr(&predicate.body);
        }
        Fact::Split { param, combiner, proper } => (*param, combiner, *proper),
    };
    let [front, back] = ["..cut", "cut.."].map(|range| format!("&{}[{range}]", name(param)));
    let (a, b) = (call(&[(param, &front)]), call(&[(param, &back)]));
    let combined = match combiner {
        Combiner::Add => format!("{a} + {b} - {}", call(&[(param, "[]")])),
        Combiner::Mul => format!("{a} * {b}"),
        Combiner::Min => format!("{a}.min({b})"),
        Combiner::Max => format!("{a}.max({b})"),
        Combiner::And => format!("({a} && {b})"),
        Combiner::Or => format!("({a} || {b})"),
        Combiner::AddModulo(modulus) => format!("({a} + {b}) % {modulus}"),
        Combiner::Bits(op, _) => format!("{a} {} {b}", spelling(BinaryOp::Bit(*op)).0),
        Combiner::Accumulate { param: so_far, forward: true } => call(&[(param, &back), (*so_far, &a)]),
        Combiner::Accumulate { param: so_far, forward: false } => call(&[(param, &front), (*so_far, &b)]),
    };
    let order = if proper { "<" } else { "<=" };
    format!("0 {order} cut && cut {order} {}.len() ==> {whole} == {combined}", name(param))
}
