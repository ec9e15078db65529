//! The goal state of an item: all that it takes to make the next move, in the source's own words.

mod given;
mod text;
mod wanted;

use serde::{Deserialize, Serialize};
use thermite_ladder::{
    Proof, Standing,
    ir::{Expr, ExprKind, Name, Unit, builtin::PRELUDE_PREFIX},
};
use thermite_syntax::{
    Parse, SyntaxKind, SyntaxNode, TextRange, TextSize,
    address::{self, Address, Part},
};

use self::text::Text;
use super::{ProofState, scope};
use crate::{
    base::report::{FindingKind, ItemReport, Report, spelled},
    certificate::address_of,
    driver::{assemble::ItemStart, digest},
    findings::remark::obligation_kind,
    queries::{
        db::{Db, Def},
        items::{self, declaration},
        parts, proof, unit,
    },
};

/// Past this many, the rest of the context is left out.
const MAX_DECLARATIONS: usize = 60;

/// What is left to do in one item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Goal {
    /// Its entry in a check's report, with the findings and their witnesses.
    #[serde(flatten)]
    pub verdict: ItemReport,
    /// Of its exact text, for [`crate::ide::edit::Edit::expect`].
    pub hash: String,
    /// That text.
    pub source: String,
    /// In source order.
    pub holes: Vec<Hole>,
    /// In source order. There are none while the item has an error or is blocked.
    pub obligations: Vec<Obligation>,
    /// What the checker has proved by induction of the recursive spec fns in use, for any arguments.
    pub facts: Vec<String>,
    /// The types, consts, spec fns and contracts that the item mentions, at any depth.
    pub context: Vec<Declaration>,
    /// The parts of the item that an edit can name.
    pub addresses: Vec<String>,
}

/// A place to fill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hole {
    /// Such as `sum.?0`.
    pub address: String,
    /// Where it stands.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// What may stand there.
    pub position: HolePosition,
    /// The type of its value; absent while the item has an error.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    /// The variables in scope, oldest first.
    pub variables: Vec<Variable>,
    /// What is known there. The prover may know more: this leaves out what has no short statement.
    pub given: Vec<Claim>,
    /// What must be made to hold, by the hole and by the code between it and each claim.
    pub want: Vec<Claim>,
}

spelled! {
    /// What a hole stands for.
    HolePosition {
        /// Statements, which may end in the block's value.
        Statements = "statements",
        /// An expression of a body.
        Expression = "expression",
        /// A spec.
        Spec = "spec",
    }
}

/// A name that is in scope.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variable {
    /// The name.
    pub name: String,
    /// Its type, if that is known.
    #[serde(rename = "type")]
    pub ty: Option<String>,
    /// Whether it may be written.
    pub mutable: bool,
    /// Whether only specs may name it.
    pub spec_only: bool,
}

/// Something that is known, or wanted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claim {
    /// A spec, wherever one says it. `outer(x)` is the `x` that a later one hides.
    pub text: String,
    /// Where it comes from, or when it must hold: such as `sum.req`, or `sum.loop#1.inv#2, after the round`.
    pub origin: String,
}

/// One thing to be proved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Obligation {
    /// The kind of finding that its failure is.
    pub kind: FindingKind,
    /// The innermost part that holds it.
    pub address: String,
    /// Where it stands.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// What it asks.
    pub text: String,
    /// How far it has come.
    pub state: ObligationState,
}

spelled! {
    /// How far an obligation has come.
    ObligationState {
        /// It holds if those before it do.
        Proved = "proved",
        /// It depends on a hole.
        Waiting = "waiting",
        /// It was not proved; a finding says why.
        Failed = "failed",
        /// The budget ran out, or no proof was attempted.
        Undecided = "undecided",
        /// Its proof was not waited for.
        Pending = "pending",
    }
}

/// Another item, as a caller sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name.
    pub item: String,
    /// Its text, without the body of a fn or a lemma.
    pub source: String,
}

/// `report` holds the item.
pub(crate) fn goal(db: &dyn Db, name: &Name, report: &Report) -> Goal {
    let def = Def::of(db, name);
    let place = items::places(db, def).next().expect("the item is defined");
    let (source, parse) = (place.text(db).text(db), items::parse(db, place.text(db)));
    let addresses = parse.item().map(|item| address::all(&item)).unwrap_or_default();
    let unit = unit::unit(db, def).map(|unit| &**unit);
    let facts = unit.into_iter().map(|unit| &unit.definitions).flat_map(|all| {
        let facts = all.facts.iter().flat_map(|(name, facts)| facts.iter().map(move |fact| (name, fact)));
        facts.map(|(name, fact)| thermite_ladder::describe_fact(&all.spec_fns[name], fact, all))
    });
    Goal {
        verdict: report.item(name).expect("the report holds the item").clone(),
        hash: digest::of_source(source),
        source: source.into(),
        holes: addresses
            .iter()
            .filter(|(it, _)| matches!(it.part, Part::Hole(_)))
            .map(|(it, node)| hole(db, it, node))
            .collect(),
        obligations: obligations(db, name, proof::proof(db, def)),
        facts: facts.collect(),
        context: context(db, name),
        addresses: addresses.iter().map(|(address, _)| address.to_string()).collect(),
    }
}

/// It needs no proof of the item itself.
pub(crate) fn hole(db: &dyn Db, address: &Address, node: &SyntaxNode) -> Hole {
    let (def, range) = (Def::of(db, &address.item), node.text_range());
    let location = ItemStart::of(db, &address.item).locate(range);
    let position = match thermite_syntax::edit::statement_of(node) {
        _ if scope::is_in_spec(node) && !is_a_step_of_a_lemma(node) => HolePosition::Spec,
        Some(_) => HolePosition::Statements,
        None => HolePosition::Expression,
    };
    let variables = scope::visible(node).into_iter().rev().map(|binding| binding.variable(db, def)).collect();
    let (line, column, address_text) = (location.line, location.column, address.to_string());
    let mut hole = Hole {
        address: address_text,
        line,
        column,
        position,
        ty: None,
        variables,
        given: Vec::new(),
        want: Vec::new(),
    };
    if let Some(unit) = unit::unit(db, def) {
        describe(db, &address.item, unit, range, &mut hole);
    }
    hole
}

fn is_a_step_of_a_lemma(node: &SyntaxNode) -> bool {
    thermite_syntax::edit::statement_of(node).is_some() && node.ancestors().any(|it| it.kind() == SyntaxKind::LEMMA)
}

fn describe(db: &dyn Db, name: &Name, unit: &Unit, range: TextRange, hole: &mut Hole) {
    let text = Text::new(db, name);
    let mut site = None;
    for root in unit.subject.roots() {
        root.walk(&mut |expr| {
            site = site
                .or((matches!(expr.kind, ExprKind::Hole(_)) && text.range(expr).contains_range(range))
                    .then_some(expr.id))
        });
    }
    let Some(path) = site.and_then(|site| unit.subject.roots().into_iter().find_map(|root| root.path_to(site))) else {
        return;
    };
    hole.ty = path.last().map(|hole| hole.ty.to_string());
    ProofState { given: hole.given, want: hole.want } = state(db, unit, text, &path, None);
}

/// The offset is in the item's text. One outside its body stands for the body's start.
pub(super) fn state_at(db: &dyn Db, name: &Name, offset: TextSize) -> Option<ProofState> {
    let unit = unit::unit(db, Def::of(db, name))?;
    let text = Text::new(db, name);
    let mut path = vec![&unit.subject.body()?.expr];
    while let Some(&outer) = path.last() {
        let mut inner = None;
        outer.each_child(|child| {
            // Just before a block's brace is not yet in it, and just after is no longer.
            let (range, is_block) = (text.range(child), matches!(child.kind, ExprKind::Block(..)));
            inner = inner.or((range.contains(offset) && !(is_block && range.start() == offset)).then_some(child));
        });
        let Some(inner) = inner else { break };
        path.push(inner);
    }
    let is_a_branch = |step: &[&Expr]| match (&step[0].kind, &step[1].kind) {
        (_, ExprKind::Block(..)) => true,
        (ExprKind::Match(_, arms), _) => arms.iter().any(|arm| arm.body.id == step[1].id),
        _ => false,
    };
    path.truncate(path.windows(2).rposition(is_a_branch).map_or(1, |last| last + 2));
    // The core form does not know where a statement ends.
    let (root, block) = (items::parse_of(db, Def::of(db, name))?.syntax(), text.range(path.last()?));
    let mut statements =
        root.descendants().filter(|node| node.parent().is_some_and(|it| it.kind() == SyntaxKind::BLOCK));
    let is_at_hand = |range: TextRange| range != block && block.contains_range(range) && range.contains(offset);
    let start = statements.find(|it| is_at_hand(it.text_range())).map_or(offset, |it| it.text_range().start());
    let mut state = state(db, unit, text, &path, Some(start));
    state.given.retain(|claim| claim.text != "true");
    Some(state)
}

/// At the end of `path`; or if that is a block, at an offset in it.
fn state(db: &dyn Db, unit: &Unit, text: Text, path: &[&Expr], offset: Option<TextSize>) -> ProofState {
    let (_, bound) = given::along(db, unit, &text, path, offset);
    let text = text.seen_with(&bound, unit.subject.locals());
    ProofState {
        given: given::along(db, unit, &text, path, offset).0,
        want: wanted::after(db, unit, &text, path, offset),
    }
}

/// With no proof, each is pending.
pub(super) fn obligations(db: &dyn Db, name: &Name, proof: Option<&Proof>) -> Vec<Obligation> {
    let (def, start) = (Def::of(db, name), ItemStart::of(db, name));
    let (Some(all), Some(map)) = (proof::obligations(db, def), parts::source_maps(db, def).pop()) else {
        return Vec::new();
    };
    let addresses = &items::parse_of(db, def).and_then(Parse::item).map(|it| address::all(&it)).unwrap_or_default();
    let obligation = |(obligation, text, standing): (thermite_ladder::Obligation, String, Standing)| {
        let range = map.range(obligation.site);
        let state = match standing {
            _ if proof.is_none() => ObligationState::Pending,
            Standing::Proved => ObligationState::Proved,
            Standing::Waiting => ObligationState::Waiting,
            Standing::Failed => ObligationState::Failed,
            Standing::Undecided => ObligationState::Undecided,
        };
        let (location, address) = (start.locate(range), address_of(range, name, addresses));
        Obligation {
            kind: obligation_kind(obligation.kind),
            address,
            line: location.line,
            column: location.column,
            text,
            state,
        }
    };
    let mut all: Vec<Obligation> = thermite_ladder::standings(&all, proof).into_iter().map(obligation).collect();
    all.sort_by_key(|obligation| (obligation.line, obligation.column));
    all
}

/// The nearest first. It goes by the names in the text, so an item with an error has its context too.
fn context(db: &dyn Db, name: &Name) -> Vec<Declaration> {
    let own = items::places(db, Def::of(db, name)).next().map(|place| place.text(db).text(db)).unwrap_or_default();
    let mut found = vec![(name.clone(), own.to_owned())];
    let mut next = 0;
    while let Some((owner, source)) = found.get(next).cloned().filter(|_| found.len() <= MAX_DECLARATIONS) {
        let words = thermite_syntax::tokens(&source)
            .filter(|(kind, _)| *kind == SyntaxKind::IDENT)
            .map(|(_, range)| Name::new(&source[range]));
        // The enum of a bare variant, and a built-in spec fn, are not found by their names alone.
        let implied =
            parts::dependencies(db, Def::of(db, &owner)).into_iter().filter(|it| next == 0 || !is_callable(db, it));
        for other in words.filter(|word| !word.starts_with(PRELUDE_PREFIX)).chain(implied) {
            if items::kind_of(db, Def::of(db, &other)).is_some() && found.iter().all(|(known, _)| *known != other) {
                found.push((other.clone(), declaration(db, &other)));
            }
        }
        next += 1;
    }
    let declared =
        |(name, source): (Name, String)| Declaration { item: name.trim_start_matches(PRELUDE_PREFIX).into(), source };
    found.into_iter().skip(1).take(MAX_DECLARATIONS).map(declared).collect()
}

fn is_callable(db: &dyn Db, name: &Name) -> bool {
    parts::contract(db, Def::of(db, name)).is_some()
}
