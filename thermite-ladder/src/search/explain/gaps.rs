//! What can be said of a clause that is neither proved nor refuted: which part of it is open, the fact that comes nearest
//! to that, and the kind of step that lies between them.

use std::{collections::BTreeSet, sync::Arc};

use super::message::{Site, quote};
use crate::{
    ir::{
        ArithOp, BinaryOp, Body, CallableKind, Clause, Definitions, Expr, ExprKind, Local, LogicOp, Name, NodeId,
        ObligationKind, QuantifierKind, SpecFn, Stmt, Subject, Unit, places::loop_writes,
    },
    print::Printer,
    search::variant::{build, truth},
    verify::{
        attempts::{Effort, Session},
        encode::is_recursive,
        questions::holds,
    },
};

const MAX_PARTS: usize = 16;
const MAX_CALLS: usize = 3;
/// The id of the clause that is added, to ask about one part.
const ASKED: NodeId = NodeId(u32::MAX / 2);

/// A claim that a clause makes, with no `&&` at its top.
pub(super) struct Part<'a> {
    expr: &'a Expr,
    locals: &'a [Local],
    /// The spec fns and the arms that it lies in, in words.
    within: Vec<String>,
    is_own: bool,
}

/// The operands through which a claim is true just if they are.
fn claims_of(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Logic(LogicOp::And), left, right) => vec![left, right],
        ExprKind::Binary(BinaryOp::Logic(LogicOp::Implies), _, right) => vec![right],
        ExprKind::Block(_, Some(tail)) => vec![tail],
        ExprKind::If(_, then, Some(otherwise)) => vec![then, otherwise],
        ExprKind::Match(_, arms) => arms.iter().map(|arm| &arm.body).collect(),
        _ => Vec::new(),
    }
}

fn opened<'d>(expr: &Expr, definitions: &'d Definitions, calls: usize) -> Option<&'d SpecFn> {
    let ExprKind::SpecCall(name, _) = &expr.kind else { return None };
    (calls < MAX_CALLS && !name.contains("::") && !is_recursive(name, definitions))
        .then(|| &*definitions.spec_fns[name])
}

fn parts<'a>(whole: Part<'a>, definitions: &'a Definitions, calls: usize, found: &mut Vec<Part<'a>>) {
    let Part { expr, locals, within, is_own } = &whole;
    let inside = |place: Option<String>| within.iter().cloned().chain(place).collect();
    if let Some(function) = opened(expr, definitions, calls) {
        let within = inside(Some(format!("in `{}`", function.name)));
        return parts(
            Part { expr: &function.body, locals: &function.locals, within, is_own: false },
            definitions,
            calls + 1,
            found,
        );
    }
    let claims = claims_of(expr);
    for (position, &claim) in claims.iter().enumerate().take(MAX_PARTS.saturating_sub(found.len())) {
        let arm = if let ExprKind::Match(_, arms) = &expr.kind { Some(&arms[position]) } else { None };
        let arm = arm.map(|arm| format!("in the arm {}", quote(&Printer::new(definitions, locals).pattern(&arm.pat))));
        parts(Part { expr: claim, locals, within: inside(arm), is_own: *is_own }, definitions, calls, found);
    }
    if claims.is_empty() {
        found.push(whole);
    }
}

/// A copy in which each part but one is `true`.
fn only(part: &Part, expr: &Expr, original: &Definitions, changed: &mut Definitions, calls: usize) -> Expr {
    if std::ptr::eq(expr, part.expr) {
        return expr.clone();
    }
    if let (Some(function), ExprKind::SpecCall(_, args)) = (opened(expr, original, calls), &expr.kind) {
        let body = only(part, &function.body, original, changed, calls + 1);
        let name = changed.add_spec_fn(&function.locals, function.params.len(), body);
        return Expr { kind: ExprKind::SpecCall(name, args.clone()), ..expr.clone() };
    }
    let masked: Vec<(NodeId, Expr)> =
        claims_of(expr).into_iter().map(|it| (it.id, only(part, it, original, changed, calls))).collect();
    if masked.is_empty() {
        return truth(true);
    }
    let mut copy = expr.clone();
    copy.each_child_mut(|child| {
        if let Some((_, new)) = masked.iter().find(|(id, _)| *id == child.id) {
            *child = new.clone();
        }
    });
    copy
}

/// The first part of an `ens`, an `inv` or an `assert` that has several, and is not proved alone.
pub(super) fn open_part<'a>(site: &Site<'a>, session: &Session) -> Option<Part<'a>> {
    use ObligationKind::{Assert, Ensures, InvariantEntry, InvariantStep};
    let (unit, kind) = (site.unit, site.obligation.kind);
    let clause = site.expr.filter(|_| matches!(kind, Ensures | Assert | InvariantEntry | InvariantStep))?;
    let (mut all, whole) =
        (Vec::new(), Part { expr: clause, locals: unit.subject.locals(), within: Vec::new(), is_own: true });
    parts(whole, &unit.definitions, 0, &mut all);
    if all.len() == 1 {
        return all.pop();
    }
    all.into_iter().find(|part| {
        let mut definitions = unit.definitions.clone();
        let claim = Expr { id: ASKED, ..only(part, clause, &unit.definitions, &mut definitions, 0) };
        let is_proved = |unit: Unit| holds(&unit, session, Effort::Glance, &|it| it.site == ASKED && it.kind == kind);
        !beside(&Unit { definitions, ..unit.clone() }, clause.id, claim).is_some_and(is_proved)
    })
}

/// The unit with one more clause, just before the one at `site`.
fn beside(unit: &Unit, site: NodeId, claim: Expr) -> Option<Unit> {
    let Subject::Callable { contract, body, claims } = &unit.subject else { return None };
    let add = |clauses: &mut Vec<Clause>| {
        let position = clauses.iter().position(|clause| clause.expr.id == site);
        position.into_iter().for_each(|at| clauses.insert(at, Clause { tag: clauses[at].tag, expr: claim.clone() }));
    };
    let mut contract = contract.clone();
    add(&mut Arc::make_mut(&mut contract).ensures);
    let body: Body = body.edited(&|expr| match &mut expr.kind {
        ExprKind::Loop(the_loop) => add(&mut the_loop.invariants),
        ExprKind::Block(statements, _) => {
            let position = statements.iter().position(|it| matches!(it, Stmt::Assert(it) if it.id == site));
            position.into_iter().for_each(|at| statements.insert(at, Stmt::Assert(claim.clone())));
        }
        _ => {}
    });
    Some(Unit { subject: Subject::Callable { contract, body: Arc::new(body), claims: claims.clone() }, ..unit.clone() })
}

/// The names of the locals and the spec fns in a spec. Those of the fns are marked, and count for more.
fn words<'e>(expr: &'e Expr, locals: &'e [Local]) -> BTreeSet<(bool, &'e Name)> {
    let word = |part: &'e Expr| match &part.kind {
        ExprKind::Local(local) | ExprKind::Old(local) => Some((false, &locals[local.index()].name)),
        ExprKind::SpecCall(name, _) => Some((true, name)),
        _ => None,
    };
    build::parts(expr).into_iter().filter_map(word).collect()
}

/// Something that is known at a site, and the node that gives it.
struct Known<'a> {
    expr: &'a Expr,
    locals: &'a [Local],
    node: NodeId,
    giver: Option<&'a Name>,
}

impl<'a> Site<'a> {
    pub(super) fn name_part(&self, part: &Part) -> Option<String> {
        let text = if part.is_own {
            self.text(part.expr)
        } else {
            Printer::new(self.definitions, part.locals).expr(part.expr)
        };
        let within = part.within.iter().map(|place| format!(", {place}")).collect::<String>();
        self.expr
            .filter(|&whole| !std::ptr::eq(whole, part.expr))
            .map(|_| format!("what is open is {}{within}", quote(&text)))
    }

    /// The clauses and calls that stand before the site. For an `ens`, that is all of them.
    fn known(&self) -> Vec<Known<'a>> {
        let (locals, mut all, mut is_past) = (self.unit.subject.locals(), Vec::new(), false);
        let own = |expr: &'a Expr| {
            expr.conjuncts().into_iter().map(|expr| Known { expr, locals, node: expr.id, giver: None })
        };
        all.extend(self.unit.subject.contract().into_iter().flat_map(|it| &it.requires).flat_map(own));
        let is_a_clause = |expr: &Expr| expr.id == self.obligation.site;
        for expr in self.unit.subject.body().into_iter().flat_map(|body| build::parts(&body.expr)) {
            is_past |= is_a_clause(expr) && self.obligation.kind != ObligationKind::InvariantStep;
            match &expr.kind {
                _ if is_past => break,
                ExprKind::Loop(the_loop)
                    if self.obligation.kind == ObligationKind::InvariantEntry
                        && the_loop.invariants.iter().any(|it| is_a_clause(&it.expr)) =>
                {
                    break;
                }
                ExprKind::Loop(the_loop) => all.extend(the_loop.invariants.iter().flat_map(|it| own(&it.expr))),
                ExprKind::Block(statements, _) => {
                    let asserted = statements
                        .iter()
                        .filter_map(|it| if let Stmt::Assert(claim) = it { Some(claim.claim()) } else { None });
                    all.extend(asserted.take_while(|claim| !is_a_clause(claim)).flat_map(own));
                }
                ExprKind::Call(name, _) | ExprKind::LemmaCall(name, _) => {
                    let callee = &self.definitions.contracts[name];
                    let given = callee.ensures.iter().flat_map(|it| it.expr.conjuncts());
                    all.extend(given.map(|it| Known {
                        expr: it,
                        locals: &callee.locals,
                        node: expr.id,
                        giver: Some(name),
                    }));
                }
                _ => {}
            }
        }
        all
    }

    /// A note on the nearest fact, if one shares a name with the claim, and what is missing.
    pub(super) fn gap(&self, part: Option<&Part>) -> Option<(Option<(NodeId, String)>, String)> {
        let (claim, locals) = part.map_or((self.expr?, self.unit.subject.locals()), |it| (it.expr, it.locals));
        let (wanted, known) = ([words(claim, locals), words(self.expr?, self.unit.subject.locals())], self.known());
        let shared = |fact: &Known| {
            let words = words(fact.expr, fact.locals);
            let score =
                wanted.iter().flat_map(|it| it.intersection(&words)).map(|(is_a_fn, _)| 1 + 3 * usize::from(*is_a_fn));
            score.sum::<usize>() + usize::from(build::has_combinator(fact.expr) && build::has_combinator(claim))
        };
        let nearest = known.iter().filter(|fact| shared(fact) > 0).max_by_key(|fact| shared(fact));
        let step = self.forgotten(&known).unwrap_or_else(|| self.missing_step(claim, locals));
        let Some(fact) = nearest else {
            return Some((None, format!("nothing that is known here speaks of it; {step}")));
        };
        if self.expr?.any(|part| part.id == fact.node) {
            return Some((None, format!("the nearest fact is that it held before the round; {step}")));
        }
        let text = quote(&Printer::new(self.definitions, fact.locals).expr(fact.expr));
        let from =
            fact.giver.map(|name| format!(", from `{}`", name.rsplit("::").next().unwrap_or(name))).unwrap_or_default();
        Some((Some((fact.node, "the nearest fact".into())), format!("the nearest fact is {text}{from}; {step}")))
    }

    /// A local of the claim that a loop writes, and that no invariant mentions.
    fn forgotten(&self, known: &[Known]) -> Option<String> {
        let (body, locals) = (self.unit.subject.body()?, self.unit.subject.locals());
        let is_mentioned =
            |local| known.iter().any(|it| it.giver.is_none() && build::free_locals(it.expr).contains(local));
        let loops = build::parts(&body.expr)
            .into_iter()
            .filter_map(|it| if let ExprKind::Loop(it) = &it.kind { Some(it) } else { None });
        let written: BTreeSet<_> = loops.flat_map(|it| loop_writes(it, locals, self.definitions).into_keys()).collect();
        let read = build::free_locals(self.expr?);
        let local = read.intersection(&written).find(|local| !is_mentioned(local))?;
        Some(format!("a loop writes `{}`, so add an `inv` that says what is true of it", locals[local.index()].name))
    }

    fn missing_step(&self, claim: &Expr, locals: &[Local]) -> String {
        let is_a_lemma = self.unit.subject.contract().is_some_and(|it| it.kind == CallableKind::Lemma);
        let find = |test: &dyn Fn(&ExprKind) -> bool| {
            let part = build::parts(claim).into_iter().find(|part| test(&part.kind));
            part.map(|part| quote(&Printer::new(self.definitions, locals).expr(part)))
        };
        let is_open = |operand: &Expr| !build::free_locals(operand).is_empty();
        let is_nonlinear = |kind: &ExprKind| match kind {
            ExprKind::Binary(BinaryOp::Arith(ArithOp::Mul), left, right) => is_open(left) && is_open(right),
            ExprKind::Binary(BinaryOp::Arith(ArithOp::Div | ArithOp::Rem), _, divisor) => is_open(divisor),
            _ => false,
        };
        let quantifies = |wanted| move |kind: &ExprKind| matches!(kind, ExprKind::Quantifier(it) if it.kind == wanted);
        let recurses =
            |kind: &ExprKind| matches!(kind, ExprKind::SpecCall(name, _) if is_recursive(name, self.definitions));
        let is_opaque =
            |kind: &ExprKind| matches!(kind, ExprKind::SpecCall(name, _) if self.definitions.opaque.contains(name));
        if let Some(call) = find(&is_opaque) {
            format!(
                "{call} is opaque here, so only contracts and lemmas tell of it: call a lemma of its file, or add one there"
            )
        } else if let Some(call) = find(&|kind| recurses(kind) || quantifies(QuantifierKind::Count)(kind)) {
            let how = if is_a_lemma {
                "give this lemma a `dec`, and call it on smaller arguments"
            } else {
                "state it as a lemma, whose empty body is tried by induction, and call that"
            };
            format!("{call} unfolds only a few times, so a step over any distance takes induction: {how}")
        } else if let Some(exists) = find(&quantifies(QuantifierKind::Exists)) {
            format!("no value was found for {exists}: `assert` its body of the value that you have in mind")
        } else if let Some(operation) = find(&is_nonlinear) {
            format!("the step about {operation} is not linear: `assert` the equation or the bound that leads to it")
        } else if find(&quantifies(QuantifierKind::Forall)).is_some() {
            "it is not shown for every value: `assert` it of those that have changed, and see what they need".to_owned()
        } else {
            "`assert` the instance of a fact that it needs, or a step between the two".to_owned()
        }
    }
}
